//! How large a rewritten model may grow before it is refused.

use alnico_ir::{CommandError, Span};

/// How many terms a printed model may have, counting each time that one is written.
pub const MAX_PRINTED_TERMS: usize = 2_000_000;

pub fn too_long(span: Span) -> CommandError {
    CommandError { message: format!("the port would have more than the limit of {MAX_PRINTED_TERMS} terms"), span }
}

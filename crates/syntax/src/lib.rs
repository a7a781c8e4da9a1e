//! Source files, diagnostics, and the Alloy grammar as parts that each notation extends.

mod diagnostic;
mod source;

pub use alnico_span::{FileId, Span};
pub use diagnostic::*;
pub use source::*;

//! The `lsp` verb.

use crate::status::Status;
use crate::terminal;

pub fn run() -> Status {
    let Err(error) = alnico_lsp::serve_stdio() else { return Status::AsExpected };
    terminal::eprint(&format!("error: {error}\n"));
    // The protocol asks for status 1 from a server that was not shut down.
    Status::Unexpected
}

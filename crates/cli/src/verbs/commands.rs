//! The `commands` verb.

use alnico_analyzer::Notation;
use anyhow::Result;

use crate::options::input::Input;
use crate::options::selection::{listed, select};
use crate::status::Status;
use crate::terminal;

pub fn run(input: &Input, notation: Option<Notation>) -> Result<Status> {
    let spec = input.load(notation)?;
    if !input.quiet {
        terminal::show_diagnostics(&spec.frame_warnings(&select(spec, &[])?), spec.sources());
    }
    terminal::print(&listed(spec))?;
    Ok(Status::AsExpected)
}

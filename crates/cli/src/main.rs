//! The command line: its verbs, and the terminal that they speak to.

mod evaluator;
mod interrupts;
mod options;
mod output;
mod program;
mod status;
mod terminal;
mod verbs;

use std::io;
use std::process::ExitCode;

use crate::program::Program;
use crate::status::{AlreadyReported, Status};
use crate::verbs::Verb;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().collect();
    let program = Program::take_from(&mut arguments);
    let verb = Verb::parse_or_exit(program, arguments);
    let outcome = alnico_analyzer::with_large_stack(|| verb.run(program));
    ExitCode::from(outcome.unwrap_or_else(report).code())
}

fn report(error: anyhow::Error) -> Status {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return Status::BrokenPipe;
    }
    if !error.is::<AlreadyReported>() {
        terminal::eprint(&format!("error: {error:#}\n"));
    }
    Status::Error
}

//! The front end for DynAlloy: Alloy with actions, programs and partial-correctness assertions.
//!
//! [`load`] parses and checks a file. Each command is then lowered on its own: its calls are inlined into one
//! [`flat::Flat`] program, which is executed symbolically, either unrolled to the loop bound or as an automaton.

pub mod ast;
mod check;
mod export;
pub mod flat;
mod inline;
mod liveness;
mod lower;
mod notes;
mod parse;
mod print;
pub mod program;
mod retell;
mod terms;

use std::path::Path;

use alnico_alloy::{Checked, Purpose};
use alnico_ir::Arena;
use alnico_syntax::{Diagnostic, Loader, Sources};

pub use self::inline::{MAX_CALL_DEPTH, MAX_INLINED_STATEMENTS};
pub use self::lower::{Lowered, MAX_UNROLLED_TERMS, Reading};
pub use self::parse::parse;
pub use self::print::print;
use self::program::{Query, Routine, RoutineId};
pub use self::retell::Narrator;

/// A checked DynAlloy file.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The Alloy part. Its model also holds the variables and formulas of the routines; its commands are not used.
    pub alloy: Checked,
    pub routines: Arena<RoutineId, Routine>,
    /// Every command, the plain Alloy ones included.
    pub commands: Vec<Query>,
}

/// Reads, parses and checks a model. Returns `None` exactly when it reports an error.
///
/// A mistake inside an action, program or assertion is only a warning here, and fails the commands that reach it.
pub fn load(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Loaded> {
    load_for(Purpose::Solving, path, loader, sources, diagnostics)
}

/// As much of a model as an editor can use, with its index. Returns `None` only if the file cannot be read.
pub fn inspect(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Checked> {
    load_for(Purpose::Editing, path, loader, sources, diagnostics).map(|loaded| loaded.alloy)
}

fn load_for(
    purpose: Purpose,
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Loaded> {
    alnico_alloy::load(path, loader, sources, diagnostics, purpose, parse, |tree, file, sources, diagnostics| {
        check::check(tree, file, purpose, loader, sources, diagnostics)
    })
}

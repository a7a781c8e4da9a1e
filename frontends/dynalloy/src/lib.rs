//! The front end for DynAlloy: Alloy with actions, programs and partial-correctness assertions.
//!
//! [`load`] parses and checks a file. Each command is then lowered on its own: its calls are inlined into one
//! [`flat::Flat`] program, which is executed symbolically, either unrolled to the loop bound or as an automaton.

pub mod ast;
mod check;
pub mod flat;
mod inline;
mod lower;
mod notes;
mod parse;
pub mod program;
mod retell;
mod terms;

use std::path::Path;

use alnico_alloy::Checked;
use alnico_ir::Arena;
use alnico_syntax::{Diagnostic, Loader, Sources};

pub use self::check::check;
pub use self::inline::{MAX_CALL_DEPTH, MAX_INLINED_STATEMENTS};
pub use self::lower::{Lowered, MAX_UNROLLED_TERMS, Reading};
pub use self::parse::parse;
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
    let mut found = Vec::new();
    let is_sound = |found: &[Diagnostic]| !found.iter().any(Diagnostic::is_error);
    let loaded = alnico_alloy::read(path, loader, sources, &mut found).and_then(|file| {
        let tree = parse(sources, file, &mut found);
        is_sound(&found).then(|| check(tree, file, false, loader, sources, &mut found))
    });
    let loaded = loaded.filter(|_| is_sound(&found));
    diagnostics.append(&mut found);
    loaded
}

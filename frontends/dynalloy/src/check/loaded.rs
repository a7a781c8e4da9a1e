//! What checking a file yields.

use alnico_alloy::Checked;
use alnico_ir::Arena;

use crate::program::{Query, Routine, RoutineId};

/// A checked DynAlloy file.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The Alloy part. Its model also holds the variables and formulas of the routines; its commands are not used.
    pub alloy: Checked,
    pub routines: Arena<RoutineId, Routine>,
    /// Every command, the plain Alloy ones included.
    pub commands: Vec<Query>,
}

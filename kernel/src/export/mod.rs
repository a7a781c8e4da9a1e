//! A translated command as another solver's input. Each format carries a map from its variables to the model's tuples.

mod aiger;
mod dimacs;
mod parts;
mod smv;

use std::sync::Arc;

use alnico_ir::Model;

use self::parts::gates;
use crate::circuit::Gate;
use crate::engines::prove::Safety;
use crate::translate::names::Names;
use crate::translate::system::{Goal, System};
use crate::{Control, Limit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Satisfiable exactly when the command has a trace within its `steps`.
    Dimacs,
    /// Binary AIGER with one output, for traces of any length. Where the goal is to reach some step, the output
    /// says that a path does; that is a trace only if it can go on for ever. Otherwise as [`Format::AigerLasso`].
    Aiger,
    /// Binary AIGER whose one output can become true exactly when the command has a trace of any length.
    AigerLasso,
    /// One specification, false exactly when the command has a trace of any length.
    Smv,
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("DIMACS needs a bound on the number of steps")]
    Unbounded,
    #[error("a property over the snapshots of a finite path can be exported only as DIMACS")]
    FinitePath,
    #[error(transparent)]
    Stopped(#[from] Limit),
}

pub(crate) fn export(
    system: &Arc<System>,
    model: &Model,
    format: Format,
    symmetry: u32,
    control: &Control,
) -> Result<Vec<u8>, ExportError> {
    let names = Names::new(model, &system.circuit, &system.layout);
    let has_snapshots = || gates(system, []).any(|gate| matches!(system.circuit.gate(gate), Gate::At(_)));
    // Any other milestone only promises the rest of the goal, so reaching it says little.
    let is_one_step = system.constraints.milestone.is_some_and(|milestone| milestone.is_local);
    Ok(match (format, system.goal) {
        (Format::Dimacs, goal) => {
            let longest = goal.lengths().1.ok_or(ExportError::Unbounded)?;
            dimacs::write(system, longest, &names, symmetry, control)?.into_bytes()
        }
        (_, Goal::Path(states)) if states > 1 || has_snapshots() => return Err(ExportError::FinitePath),
        (Format::Smv, _) => smv::write(system, &names).into_bytes(),
        (_, Goal::Lasso(_)) if format == Format::AigerLasso || !is_one_step => {
            aiger::write(&Safety::fair_loop(system, 0), &names)
        }
        _ => aiger::write(&Safety::direct(system, 0).unwrap_or_else(|| Safety::fair_loop(system, 0)), &names),
    })
}

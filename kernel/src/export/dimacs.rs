//! The clauses that the bounded search would solve, for every length at once.

use std::fmt::Write;
use std::sync::Arc;

use super::{ExportError, gates, one_line};
use crate::Control;
use crate::circuit::Gate;
use crate::engines::bounded::Encoding;
use crate::sat::Sat;
use crate::translate::names::Names;
use crate::translate::system::{Goal, System};

pub fn write(system: &Arc<System>, names: &Names, symmetry: u32, control: &Control) -> Result<String, ExportError> {
    let (shortest, Some(longest)) = system.goal.lengths() else { return Err(ExportError::Unbounded) };
    let mut encoding = Encoding::new(Arc::clone(system), Sat::recording(None), symmetry, control)?;
    // The longest lasso stands for the shorter ones.
    let shortest = if let Goal::Lasso(_) = system.goal { shortest.max(longest) } else { shortest };
    let ends = (shortest..=longest).map(|states| encoding.trace(states, control)).collect::<Result<Vec<_>, _>>()?;
    encoding.unrolling.sat.add(&ends);

    let mut text = String::new();
    for input in gates(system, []).filter(|&gate| system.circuit.gate(gate) == Gate::Input) {
        let Some(name) = names.of(input) else { continue };
        let is_frozen = system.circuit.is_frozen(input);
        for state in 0..if is_frozen { 1 } else { longest } {
            let when = if is_frozen { String::new() } else { format!(" in state {state}") };
            if let Some(literal) = encoding.unrolling.known(input, state) {
                _ = writeln!(text, "c {literal} {}{when}", one_line(&name));
            }
        }
    }
    if let (Goal::Lasso(_), false) = (system.goal, ends.is_empty()) {
        (0..longest).for_each(|state| {
            _ = writeln!(text, "c {} the last state steps to state {state}", encoding.loops_to(state))
        });
    }
    Ok(text + &encoding.unrolling.sat.dimacs(&[]))
}

//! The clauses that the bounded search would solve, for every length at once.

use std::fmt::Write;
use std::sync::Arc;

use super::parts::{gates, one_line};
use crate::circuit::Gate;
use crate::engines::bounded::Encoding;
use crate::sat::Sat;
use crate::translate::names::Names;
use crate::translate::system::{Goal, System};
use crate::{Control, Limit};

pub fn write(
    system: &Arc<System>,
    longest: usize,
    names: &Names,
    symmetry: u32,
    control: &Control,
) -> Result<String, Limit> {
    let shortest = system.goal.lengths().0;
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
    if matches!(system.goal, Goal::Lasso(_)) && !ends.is_empty() {
        for state in 0..longest {
            _ = writeln!(text, "c {} the last state steps to state {state}", encoding.loops_to(state));
        }
    }
    Ok(text + &encoding.unrolling.sat.dimacs())
}

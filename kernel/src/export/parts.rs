//! What every format writes.

use crate::circuit::Lit;
use crate::translate::system::System;

/// The gates that the system and `more` read, operands first.
pub fn gates(system: &System, more: impl IntoIterator<Item = Lit>) -> impl Iterator<Item = Lit> {
    let is_read = system.circuit.cone(system.roots().chain(more));
    (1..is_read.len()).filter(move |&gate| is_read[gate]).map(Lit::of_gate)
}

/// A name as the text of a one-line comment.
pub fn one_line(name: &str) -> String {
    name.replace(char::is_control, " ")
}

//! The transition system in the language of NuSMV and nuXmv.

use std::fmt::Write;

use itertools::Itertools;

use super::parts::{gates, one_line};
use crate::circuit::{Gate, Lit};
use crate::translate::names::Names;
use crate::translate::system::{Goal, System};

fn term(lit: Lit) -> String {
    match lit {
        Lit::TRUE => "TRUE".into(),
        Lit::FALSE => "FALSE".into(),
        _ => format!("{}v{}", if lit.is_negated() { "!" } else { "" }, lit.gate()),
    }
}

pub fn write(system: &System, names: &Names) -> String {
    let (circuit, constraints) = (&system.circuit, &system.constraints);
    let mut text = String::from("MODULE main\n");
    for gate in gates(system, []) {
        let operands: Vec<_> = circuit.operands(gate).iter().map(|&operand| term(operand)).collect();
        let definition = match circuit.gate(gate) {
            Gate::Input => {
                let keyword = if circuit.is_frozen(gate) { "FROZENVAR" } else { "VAR" };
                let comment = names.of(gate).map(|name| format!(" -- {}", one_line(&name))).unwrap_or_default();
                _ = writeln!(text, "{keyword} {} : boolean;{comment}", term(gate));
                continue;
            }
            Gate::And => operands.join(" & "),
            Gate::Xor => operands.join(" xor "),
            Gate::Ite => format!("{} ? {} : {}", operands[0], operands[1], operands[2]),
            Gate::Next => format!("next({})", operands[0]),
            _ => operands[0].clone(),
        };
        _ = writeln!(text, "DEFINE {} := {definition};", term(gate));
    }
    let sections = [
        ("INIT", &constraints.frozen),
        ("INIT", &constraints.initial),
        ("INVAR", &constraints.invariant),
        ("TRANS", &constraints.step),
    ];
    for (keyword, lits) in sections {
        lits.iter().filter(|&&lit| lit != Lit::TRUE).for_each(|&lit| _ = writeln!(text, "{keyword} {};", term(lit)));
    }
    // A condition on a step is stated through a variable that implies it.
    let conditions =
        constraints.fair.iter().map(|lit| ("G F", lit)).chain(constraints.persistent.iter().map(|lit| ("F G", lit)));
    let mut recurring = vec!["TRUE".to_owned()];
    for (index, (operators, &lit)) in conditions.enumerate() {
        _ = writeln!(text, "VAR met{index} : boolean;\nTRANS met{index} -> {};", term(lit));
        recurring.push(format!("({operators} met{index})"));
    }
    _ = match system.goal {
        Goal::Path(_) => writeln!(text, "INVARSPEC FALSE;"),
        Goal::Reach(end, _) => writeln!(text, "INVARSPEC {};", term(!end)),
        Goal::Lasso(_) => writeln!(text, "LTLSPEC !({});", recurring.iter().join(" & ")),
    };
    text
}

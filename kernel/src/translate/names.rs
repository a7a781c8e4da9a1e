//! The inputs of a system, in the model's own words.

use alnico_ir::{Arena, Atom, AtomKind, Model, SigId, SigKind};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Gate, Lit};
use crate::translate::ground::Layout;

pub struct Names {
    /// The tuple and the relation that an input is a cell of.
    cells: FxHashMap<Lit, (String, String)>,
    /// The relations that have one value throughout, with that value.
    constants: Vec<String>,
}

impl Names {
    pub fn new(model: &Model, circuit: &Circuit, layout: &Layout) -> Names {
        let atoms = atom_names(model, layout);
        let sigs = layout
            .sigs
            .iter()
            .filter(|&(id, _)| model.sigs[id].kind != SigKind::Builtin)
            .map(|(id, cells)| (model.sigs[id].name.text.clone(), cells));
        let fields = layout.fields.iter().map(|(id, cells)| (model.fields[id].name.text.clone(), cells));
        let witnesses = layout.witnesses.iter().map(|witness| {
            (witness.label.clone().unwrap_or_else(|| format!("${}", model.vars[witness.var].name)), &witness.cells)
        });
        let (mut cells, mut constants) = (FxHashMap::default(), Vec::new());
        for (name, relation) in sigs.chain(fields).chain(witnesses) {
            if !relation.cells.is_empty() && relation.lits().all(Lit::is_constant) {
                let mut tuples =
                    relation.cells.iter().map(|cell| relation.atoms(cell.0).map(|atom| &atoms[atom]).join("->"));
                constants.push(format!("{name} = {}", tuples.join(" + ")));
            }
            for &(tuple, cell) in &relation.cells {
                // The cell of a `var` child is the atom's frozen place in it, and the parent's cell.
                let place = circuit.operands(cell).iter().copied().find(|&part| circuit.is_frozen(part));
                let input = if circuit.gate(cell) == Gate::Input { Some(cell) } else { place };
                if let Some(input) = input {
                    cells
                        .entry(input)
                        .or_insert_with(|| (relation.atoms(tuple).map(|atom| &atoms[atom]).join("->"), name.clone()));
                }
            }
        }
        Names { cells, constants }
    }

    pub fn configuration(&self) -> String {
        self.constants.join(", ")
    }

    /// `A$0->B$1 in f` or `A$0->B$1 not in f`, unless the translation made the input up.
    pub fn of(&self, lit: Lit) -> Option<String> {
        let (tuple, relation) = self.cells.get(&lit.unsigned())?;
        Some(format!("{tuple} {}in {relation}", if lit.is_negated() { "not " } else { "" }))
    }

    pub fn of_any(&self, lit: Lit) -> String {
        self.of(lit).unwrap_or_else(|| format!("{}$aux{}", if lit.is_negated() { "not " } else { "" }, lit.gate()))
    }
}

/// Each atom is numbered within the smallest signature that always holds it.
fn atom_names(model: &Model, layout: &Layout) -> Arena<Atom, String> {
    let mut homes: FxHashMap<Atom, SigId> = FxHashMap::default();
    let children = layout.sigs.iter().filter(|&(id, _)| matches!(model.sigs[id].kind, SigKind::Extends(_)));
    for (id, relation) in children.sorted_by_key(|(_, relation)| std::cmp::Reverse(relation.cells.len())) {
        homes.extend(relation.cells.iter().filter(|cell| cell.1 == Lit::TRUE).map(|cell| (Atom(cell.0 as u32), id)));
    }
    let mut counts: FxHashMap<SigId, usize> = FxHashMap::default();
    let name = |(atom, kind): (Atom, &AtomKind)| match kind {
        AtomKind::Int(value) => value.to_string(),
        AtomKind::Str(text) => format!("{text:?}"),
        AtomKind::Object(top) => {
            let home = *homes.get(&atom).unwrap_or(top);
            let count = counts.entry(home).or_default();
            *count += 1;
            format!("{}${}", model.sigs[home].name.text, *count - 1)
        }
    };
    layout.universe.iter().map(name).collect()
}

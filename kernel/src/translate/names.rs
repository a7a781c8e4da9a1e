//! The inputs of a system, in the model's own words.

use alnico_ir::{AtomNames, Model, Relation, SigId, SigKind, TupleSet};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Gate, Lit};
use crate::translate::ground::{FIRST_BIT, HAS_WORD, Layout, Matrix};

pub struct Names {
    /// The tuple and the relation that an input is a cell of.
    cells: FxHashMap<Lit, (String, String)>,
    /// The relations that have one value throughout, with that value.
    constants: Vec<String>,
}

impl Names {
    pub fn new(model: &Model, circuit: &Circuit, layout: &Layout) -> Names {
        let atoms = AtomNames::new(model, &layout.universe, |relation| certain(model, layout, relation));
        let element_name = |element| match layout.atom(element) {
            Some(atom) => atoms.name(atom).to_owned(),
            None if element == HAS_WORD => "$value".to_owned(),
            None => format!("$bit{}", element - FIRST_BIT),
        };
        let tuple_name = |relation: &Matrix, tuple| relation.elements(tuple).map(element_name).join("->");
        let sigs = layout.sigs.iter().filter(|&(id, _)| model.sigs[id].kind != SigKind::Builtin);
        let sigs = sigs.map(|(id, cells)| (model.qualified(&model.sigs[id].name), cells));
        let field_names = model.field_names();
        let fields = layout.fields.iter().map(|(id, cells)| (field_names[id].clone(), cells));
        let witnesses = layout.witnesses.iter().map(|witness| {
            (witness.label.clone().unwrap_or_else(|| format!("${}", model.vars[witness.var].name)), &witness.cells)
        });
        let (mut cells, mut constants) = (FxHashMap::default(), Vec::new());
        for (name, relation) in sigs.chain(fields).chain(witnesses) {
            if !relation.cells.is_empty() && relation.lits().all(Lit::is_constant) {
                let mut tuples = relation.cells.iter().map(|cell| tuple_name(relation, cell.0));
                constants.push(format!("{name} = {}", tuples.join(" + ")));
            }
            for &(tuple, cell) in &relation.cells {
                // The cell of a `var` child is the atom's frozen place in it, and the parent's cell.
                let place = circuit.operands(cell).iter().copied().find(|&part| circuit.is_frozen(part));
                let input = if circuit.gate(cell) == Gate::Input { Some(cell) } else { place };
                if let Some(input) = input {
                    cells.entry(input).or_insert_with(|| (tuple_name(relation, tuple), name.clone()));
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

/// The tuples that a relation holds in every instance that has their atoms.
fn certain(model: &Model, layout: &Layout, relation: Relation) -> TupleSet {
    let (matrix, rivals) = match relation {
        // Which atoms are in use is open, so they are numbered as if all were.
        Relation::Sig(SigId::UNIV) => return TupleSet::empty(1),
        Relation::Field(field) => (&layout.fields[field], None),
        Relation::Sig(sig) => match model.sigs[sig].kind {
            SigKind::Extends(parent)
                if model.sigs[parent].is_abstract && model.sigs[parent].kind == SigKind::TopLevel =>
            {
                (&layout.sigs[sig], Some(model.children(parent).filter(move |&other| other != sig).collect_vec()))
            }
            _ => (&layout.sigs[sig], None),
        },
    };
    // An atom of an abstract signature is in the only child that may hold it.
    let is_unrivalled = |tuple| {
        rivals.as_ref().is_some_and(|rivals| rivals.iter().all(|&other| layout.sigs[other].get(tuple) == Lit::FALSE))
    };
    let cells = matrix.map(|tuple, lit| Lit::constant(lit == Lit::TRUE || is_unrivalled(tuple)));
    layout.value(&cells, |cell| cell == Lit::TRUE)
}

//! Facts that fix tuples, folded into the matrices so that what is grounded later shrinks.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use alnico_ir::{BinaryOp, Multiplicity, Relation, with_stack};
use rustc_hash::FxHashSet;

use super::Grounder;
use crate::circuit::{Gate, Lit};
use crate::translate::logic::{FieldShape, Node, Ref};

/// A static fact `field = value`, or `owner.field = value` for a `one` signature.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    owner: Option<Ref>,
    value: Ref,
}

impl Grounder<'_> {
    pub(super) fn note_definition(&mut self, conjunct: Ref) {
        let (a, b) = match (self.logic.node(conjunct).clone(), conjunct.is_negated()) {
            _ if self.logic.facts(conjunct).is_dynamic => return,
            (Node::Equal(a, b), false) => (a, b),
            (Node::Some(set), true) => (set, self.logic.empty(self.logic.arity(set))),
            _ => return,
        };
        for (defined, value) in [(a, b), (b, a)] {
            let (field, owner) = match *self.logic.node(defined) {
                Node::Binary(BinaryOp::Join, owner, field) => match *self.logic.node(owner) {
                    Node::Relation(Relation::Sig(sig), _) if self.model.sigs[sig].multiplicity == Multiplicity::One => {
                        (field, Some(owner))
                    }
                    _ => continue,
                },
                _ => (defined, None),
            };
            if let Node::Relation(Relation::Field(field), _) = *self.logic.node(field) {
                self.definitions.entry(field).or_default().push(Definition { owner, value });
            }
        }
    }

    /// A set that may hold every tuple of the field. A relation that facts spell out costs no more than its tuples.
    pub(super) fn ceiling(&mut self, shape: FieldShape) -> Ref {
        let mut definitions = self.definitions.remove(&shape.field).unwrap_or_default();
        definitions.retain(|definition| self.is_ready(definition.value, &mut FxHashSet::default()));
        if let Some(whole) = definitions.iter().find(|definition| definition.owner.is_none()) {
            return whole.value;
        }
        let Some(owners) = shape.owners else { return shape.row };
        let logic = &mut self.logic;
        let (mut defined_owners, mut defined) = (logic.empty(1), logic.empty(logic.arity(shape.row) + 1));
        for (owner, value) in
            definitions.into_iter().filter_map(|definition| Some((definition.owner?, definition.value)))
        {
            let row = logic.binary(BinaryOp::Product, owner, value);
            (defined_owners, defined) =
                (logic.binary(BinaryOp::Union, defined_owners, owner), logic.binary(BinaryOp::Union, defined, row));
        }
        let other_owners = logic.binary(BinaryOp::Difference, owners, defined_owners);
        let others = logic.gather(0, other_owners, shape.row);
        logic.binary(BinaryOp::Union, others, defined)
    }

    /// Whether grounding the node declares no further field.
    fn is_ready(&self, node: Ref, seen: &mut FxHashSet<Ref>) -> bool {
        match self.logic.node(node) {
            _ if !seen.insert(node) => true,
            &Node::Relation(relation @ Relation::Field(_), _) => self.relations.contains_key(&(relation, 0)),
            Node::Skolem(_) => false,
            other => other.children().into_iter().all(|child| with_stack(|| self.is_ready(child, seen))),
        }
    }

    /// Says whether they are all that the constraint asks for.
    pub(super) fn note_units(&mut self, constraint: Lit, holds_always: bool) -> bool {
        let mut is_all = true;
        for unit in self.circuit.conjuncts(constraint) {
            if self.circuit.gate(unit) != Gate::Input || !(holds_always || self.circuit.is_frozen(unit)) {
                is_all = false;
            } else if let Entry::Vacant(place) = self.units.entry(unit.unsigned()) {
                place.insert(!unit.is_negated());
                self.fresh_units += 1;
            }
        }
        is_all
    }

    /// Replaces the fixed cells by constants. That takes a pass over every cell, so unless `is_due` it waits until
    /// there are enough to pay for it.
    pub(super) fn absorb_units(&mut self, is_due: bool) {
        const GATES_PER_UNIT: usize = 256;
        if self.fresh_units == 0
            || !is_due && self.fresh_units * GATES_PER_UNIT < self.circuit.len() + self.relations.len()
        {
            return;
        }
        let value = |lit: Lit| self.units.get(&lit.unsigned()).map(|&value| Lit::constant(value != lit.is_negated()));
        self.relations.retain(|&(_, ahead), _| ahead != 1);
        for matrix in self.relations.values_mut().chain(self.skolems.values_mut()) {
            if matrix.lits().any(|lit| value(lit).is_some()) {
                *matrix = Rc::new(matrix.map(|_, lit| value(lit).unwrap_or(lit)));
            }
        }
        self.forget_cached();
        self.fresh_units = 0;
    }
}

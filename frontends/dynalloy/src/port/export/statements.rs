//! The statements of an edge as one formula over the variables before and after it.

use alnico_ir::{Arena, Bound, Decl, Model, Quantifier, Term, TermId, VarId, Variable};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::automaton::{Automaton, Edge, Statement, is_bindable, is_needless};
use crate::flat::{Flat, Origin, SlotId};
use crate::terms::substitute;

/// For each slot that lasts from one state to the next, its variable.
pub type Stored = Arena<SlotId, Option<TermId>>;

enum Piece {
    Holds(TermId),
    Some(Decl),
    Let(VarId, TermId),
}

struct Writer<'w> {
    model: &'w mut Model,
    flat: &'w Flat,
    stored: &'w Stored,
    values: FxHashMap<VarId, TermId>,
    pieces: Vec<Piece>,
}

/// The slots that need a variable. A local that lives within one edge does not, if a binder can stand for it.
pub fn stored_slots(model: &Model, flat: &Flat, automaton: &Automaton) -> FxHashSet<SlotId> {
    let lasts = |slot: &SlotId| matches!(flat.slots[*slot].origin, Origin::Parameter | Origin::Field(_));
    let mut stored: FxHashSet<SlotId> = flat.slots.ids().filter(lasts).collect();
    for Edge { statements, .. } in automaton.all_edges() {
        for (at, Statement { step, .. }) in statements.iter().enumerate() {
            let is_given = |slot: &SlotId| statements[..at].iter().all(|earlier| !earlier.step.writes().contains(slot));
            stored.extend(
                flat.step_reads(model, step).filter(|(_, is_next)| !is_next).map(|(slot, _)| slot).filter(is_given),
            );
            stored.extend(step.writes().filter(|slot| !is_bindable(model, flat, *slot, step, &statements[at + 1..])));
        }
    }
    stored
}

/// It gives the next value of each variable that the statements write, and says nothing of the others.
pub fn formula(model: &mut Model, flat: &Flat, stored: &Stored, statements: &[Statement]) -> TermId {
    let values = stored.iter().filter_map(|(slot, value)| Some((flat.slots[slot].now, (*value)?))).collect();
    let mut writer = Writer { model, flat, stored, values, pieces: Vec::new() };
    for (at, statement) in statements.iter().enumerate() {
        writer.statement(statement, &statements[at + 1..]);
    }
    let Writer { model, pieces, .. } = writer;
    let mut parts = Vec::new();
    for piece in pieces.into_iter().rev() {
        let mut rest = |model: &mut Model| model.conjoin(parts.drain(..).rev().collect());
        let part = match piece {
            Piece::Holds(formula) => formula,
            Piece::Let(var, value) => {
                let body = rest(model);
                model.generate(Term::Let(var, value, body))
            }
            Piece::Some(decl) => {
                let body = rest(model);
                match model.terms[body].clone() {
                    Term::Quantified(Quantifier::Some, inner, body) => {
                        model.quantified(Quantifier::Some, [vec![decl], inner].concat(), body)
                    }
                    _ => model.quantified(Quantifier::Some, vec![decl], body),
                }
            }
        };
        parts.push(part);
    }
    model.conjoin(parts.into_iter().rev().collect())
}

impl Writer<'_> {
    fn statement(&mut self, Statement { step, .. }: &Statement, rest: &[Statement]) {
        let flat = self.flat;
        let guards = self.model.conjuncts(step.guard, |_, _| false).into_iter();
        let (before, after): (Vec<_>, Vec<_>) =
            guards.partition(|guard| flat.reads(self.model, *guard).all(|(_, is_next)| !is_next));
        for guard in before {
            self.require(guard);
        }
        let definitions = step.defined.iter().map(|(slot, value)| (*slot, Some(*value)));
        for (slot, value) in step.chosen.iter().map(|slot| (*slot, None)).chain(definitions) {
            let value = value.map(|value| self.read(value));
            let is_last = rest.iter().all(|later| !later.step.writes().contains(&slot));
            let written = match self.stored[slot].filter(|_| is_last) {
                Some(variable) => Some(self.store(slot, variable, value)),
                None if is_needless(self.model, flat, slot, step, rest) => None,
                None => Some(self.bind(slot, value)),
            };
            self.values.extend(written.map(|written| (flat.slots[slot].next, written)));
        }
        for guard in after {
            self.require(guard);
        }
        for slot in step.writes().map(|slot| &flat.slots[slot]) {
            let written = self.values.remove(&slot.next);
            self.values.extend(written.map(|written| (slot.now, written)));
        }
    }

    fn store(&mut self, slot: SlotId, variable: TermId, value: Option<TermId>) -> TermId {
        let next = self.model.generate(Term::Prime(variable));
        let holds = match value {
            Some(value) => self.model.equal(next, value),
            None => self.model.generate(Term::Conforms(next, self.flat.slots[slot].bound.clone())),
        };
        self.pieces.push(Piece::Holds(holds));
        next
    }

    fn bind(&mut self, slot: SlotId, value: Option<TermId>) -> TermId {
        if let Some(name) = value.filter(|value| matches!(self.model.terms[*value], Term::Var(_) | Term::Field(_))) {
            return name;
        }
        let (bound, variable): (&Bound, _) =
            (&self.flat.slots[slot].bound, &self.model.vars[self.flat.slots[slot].now]);
        let stem = variable.name.split('#').next().unwrap_or_default();
        let name = if self.stored[slot].is_some() { format!("{stem}_new") } else { stem.to_owned() };
        let var = self.model.vars.push(Variable { name, ..variable.clone() });
        self.pieces.push(match value {
            Some(value) => Piece::Let(var, value),
            None => Piece::Some(Decl { vars: vec![var], disjoint: false, bound: bound.clone() }),
        });
        self.model.generate(Term::Var(var))
    }

    fn require(&mut self, formula: TermId) {
        let formula = self.read(formula);
        self.pieces.push(Piece::Holds(formula));
    }

    fn read(&mut self, term: TermId) -> TermId {
        substitute(self.model, term, |var| self.values.get(&var).copied())
    }
}

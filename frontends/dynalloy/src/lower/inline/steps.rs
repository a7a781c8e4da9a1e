//! Actions and assignments as steps.

use alnico_ir::{BinaryOp, CompareOp, Model, Term, TermId};
use itertools::Itertools;

use super::{Frame, Inliner};
use crate::flat::{Label, Node, Origin, SlotId, Step};
use crate::program::{Routine, RoutineKind};
use crate::terms::inner_conjuncts;

impl Inliner<'_> {
    /// A conjunct `x' = e` of the post defines `x`, which then needs no relation of its own.
    pub(super) fn action(&mut self, action: &Routine, mut frame: Frame, label: Label) -> Node {
        let RoutineKind::Action { pre, post } = action.kind else { unreachable!("only an action has a step") };
        let mut open = Vec::new();
        for ((var, &primed), _) in action
            .parameter_variables()
            .zip(&action.primed)
            .zip(&action.is_written)
            .filter(|(_, is_written)| **is_written)
        {
            let slot = self.slot_of(frame[&var]).expect("what is written is passed by reference");
            frame.insert(primed, self.next(slot));
            open.push(slot);
        }
        let mut open = open.into_iter().unique().collect_vec();
        let post = self.read(post, &frame);
        let reads_next = |model: &Model, term| self.flat.reads(model, term).any(|(_, is_next)| is_next);
        let parts = inner_conjuncts(self.model, post, &reads_next);
        let (mut chosen, mut defined, mut guards) = (Vec::new(), Vec::new(), vec![self.read(pre, &frame)]);
        for part in parts {
            let Some((slot, value)) = self.definition(part, &open) else {
                guards.push(part);
                continue;
            };
            // What the value reads must be known first, so it can no longer be defined.
            let read =
                self.flat.reads(self.model, value).filter(|(_, is_next)| *is_next).map(|(slot, _)| slot).collect_vec();
            chosen.extend(open.extract_if(.., |other| read.contains(other)));
            open.retain(|&other| other != slot);
            defined.push((slot, value));
            guards.push(self.is_within_bound(slot));
        }
        chosen.append(&mut open);
        self.step(label, chosen, defined, guards)
    }

    pub(super) fn assignment(&mut self, slot: SlotId, row: Option<TermId>, value: TermId, label: Label) -> Node {
        let Some(row) = row else {
            let guard = self.is_within_bound(slot);
            return self.step(label, Vec::new(), vec![(slot, value)], vec![guard]);
        };
        // An override would keep the old row where the value is empty.
        let old = self.now(slot);
        let old_rows = self.model.binary(BinaryOp::Domain, row, old);
        let kept = self.model.binary(BinaryOp::Difference, old, old_rows);
        let new_rows = self.model.terms.add(Term::Binary(BinaryOp::Product, row, value), label.span);
        let whole = self.model.binary(BinaryOp::Union, kept, new_rows);
        let guard = match self.flat.slots[slot].origin {
            Origin::Field(field) => self.obeys_field_declaration(field, slot, row),
            _ => self.is_within_bound(slot),
        };
        self.step(label, Vec::new(), vec![(slot, whole)], vec![guard])
    }

    /// That the `disj` declarations of `slots` hold, where those in `written` have their next values.
    pub(super) fn disjointness(&mut self, written: &[SlotId], slots: &[SlotId]) -> TermId {
        let groups = self
            .disjoint_groups
            .iter()
            .filter(|group| group.iter().any(|slot| slots.contains(slot)))
            .cloned()
            .collect_vec();
        let mut holds = |group: Vec<SlotId>| {
            let values = group
                .into_iter()
                .map(|slot| if written.contains(&slot) { self.next(slot) } else { self.now(slot) })
                .collect();
            self.model.generate(Term::Disjoint(values))
        };
        let formulas = groups.into_iter().map(&mut holds).collect_vec();
        self.model.all_of(formulas)
    }

    fn step(
        &mut self,
        label: Label,
        chosen: Vec<SlotId>,
        defined: Vec<(SlotId, TermId)>,
        mut guards: Vec<TermId>,
    ) -> Node {
        let mut step = Step { label: Some(label), chosen, defined, guard: self.flat.pre };
        let written = step.writes().collect_vec();
        guards.push(self.disjointness(&written, &written));
        step.guard = self.model.all_of(guards);
        Node::Step(step)
    }

    pub(super) fn is_within_bound(&mut self, slot: SlotId) -> TermId {
        let value = self.next(slot);
        self.model.generate(Term::Conforms(value, self.flat.slots[slot].bound.clone()))
    }

    /// The slot among `open` that a formula equates with a value that does not read it.
    fn definition(&self, formula: TermId, open: &[SlotId]) -> Option<(SlotId, TermId)> {
        let Term::Compare(CompareOp::Equal, left, right) = self.model.terms[formula] else { return None };
        [(left, right), (right, left)].into_iter().find_map(|(name, value)| {
            let slot = *open.iter().find(|&&slot| self.model.terms[name] == Term::Var(self.flat.slots[slot].next))?;
            self.flat.reads(self.model, value).all(|read| read != (slot, true)).then_some((slot, value))
        })
    }
}

//! Fields that a program assigns, which become state, and the defined fields and functions that follow them.

use alnico_ir::{
    BinaryOp, Bound, CompareOp, Decl, Field, FieldId, FieldValue, FunctionId, Multiplicity, Quantifier, Term, TermId,
    Variable, with_stack,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Inliner;
use crate::flat::{Origin, SlotId};
use crate::program::{Place, RoutineId, StatementKind};
use crate::terms::{subterms, variables};

/// The term for each assigned field's current value, in the order of `assigned_fields`.
type Current<'c> = &'c [TermId];

impl Inliner<'_> {
    pub(super) fn declare_assigned_fields(&mut self, root: RoutineId) {
        let (mut pending, mut seen) = (vec![root], FxHashSet::default());
        while let Some(id) = pending.pop() {
            for statement in self.routines[id].body().into_iter().flat_map(|body| body.descendants()) {
                match statement.kind {
                    StatementKind::Invoke(callee, _) if seen.insert(callee) => pending.push(callee),
                    StatementKind::Assign { place: Place::Field(id), .. } if self.slot_of_field(id).is_none() => {
                        let field = &self.model.fields[id];
                        let variable =
                            Variable { name: field.name.text.clone(), span: field.name.span, ty: field.ty.clone() };
                        let bound = self.whole_bound(id).unwrap_or_else(|| self.model.bound_of(&variable.ty));
                        let slot = self.add_slot(variable, Origin::Field(id), bound);
                        self.assigned_fields.push((id, slot));
                    }
                    _ => {}
                }
            }
        }
    }

    pub(super) fn slot_of_field(&self, field: FieldId) -> Option<SlotId> {
        self.assigned_fields.iter().find(|(assigned, _)| *assigned == field).map(|(_, slot)| *slot)
    }

    /// The term with each assigned field read from its slot, also inside the functions and defined fields that it uses.
    pub(super) fn with_current_fields(&mut self, term: TermId) -> TermId {
        let current = self.assigned_fields.clone().into_iter().map(|(_, slot)| self.now(slot)).collect_vec();
        if current.is_empty() { term } else { self.redirect(term, &current, &mut FxHashMap::default()) }
    }

    /// The value that each primed field of an assertion's `post` has at the end of a run.
    pub(super) fn last_values(&mut self, post: TermId) -> FxHashMap<TermId, TermId> {
        let last = self.assigned_fields.clone().into_iter().map(|(_, slot)| self.next(slot)).collect_vec();
        let operand = |term: &Term| if let Term::Prime(field) = term { Some(*field) } else { None };
        let primed = subterms(self.model, post).filter_map(operand).collect_vec();
        let mut done = FxHashMap::default();
        primed.into_iter().map(|field| (field, self.redirect(field, &last, &mut done))).collect()
    }

    /// That the next value of an assigned field, of which only `rows` have changed, is as declared.
    pub(super) fn obeys_field_declaration(&mut self, id: FieldId, slot: SlotId, rows: TermId) -> TermId {
        let field = self.model.fields[id].clone();
        let (Some(owner), FieldValue::Within(bound)) = (field.owner, &field.value) else {
            unreachable!("no other field is assigned")
        };
        let bound = bound.map_terms(&mut |term| self.with_current_fields(term));
        let value = self.next(slot);
        let [this, owners] = [Term::Var(owner.this), Term::Sig(owner.sig)].map(|term| self.model.generate(term));
        let own_row = self.model.binary(BinaryOp::Join, this, value);
        let mut of_row = vec![self.model.generate(Term::Conforms(own_row, bound))];
        if field.is_disjoint_across_owners {
            let others = self.model.binary(BinaryOp::Difference, owners, this);
            let other_rows = self.model.binary(BinaryOp::Join, others, value);
            of_row.push(self.model.generate(Term::Disjoint(vec![own_row, other_rows])));
        }
        let changed = self.model.binary(BinaryOp::Intersection, rows, owners);
        let each = vec![Decl { vars: vec![owner.this], disjoint: false, bound: Bound::Of(Multiplicity::One, changed) }];
        let of_row = self.model.all_of(of_row);
        let owned = self.model.binary(BinaryOp::Domain, owners, value);
        let mut rules =
            vec![Term::Quantified(Quantifier::All, each, of_row), Term::Compare(CompareOp::In, value, owned)];
        let is_sibling = |(other, declared): &(FieldId, &Field)| {
            field.disjoint_from.contains(other) || declared.disjoint_from.contains(&id)
        };
        for other in self.model.fields.iter().filter(is_sibling).map(|(other, _)| other).collect_vec() {
            let other = self.model.generate(Term::Field(other));
            rules.push(Term::Disjoint(vec![value, self.with_current_fields(other)]));
        }
        let rules = rules.into_iter().map(|rule| self.model.generate(rule)).collect_vec();
        self.model.all_of(rules)
    }

    /// `Owner -> m bound`, for a field whose bound is the same for all owners and at all times.
    fn whole_bound(&mut self, id: FieldId) -> Option<Bound> {
        let field = &self.model.fields[id];
        let (owner, FieldValue::Within(Bound::Of(multiplicity, term))) = (field.owner?, field.value.clone()) else {
            return None;
        };
        let reads_field =
            self.model.reachable([term]).into_iter().any(|term| matches!(self.model.terms[term], Term::Field(_)));
        if reads_field || variables(self.model, term).any(|var| var == owner.this) {
            return None;
        }
        let [owners, values] =
            [self.model.generate(Term::Sig(owner.sig)), term].map(|term| Box::new(Bound::Of(Multiplicity::Set, term)));
        Some(Bound::Arrow(owners, Multiplicity::Set, multiplicity, values))
    }

    fn redirect(&mut self, id: TermId, current: Current, done: &mut FxHashMap<TermId, TermId>) -> TermId {
        if let Some(&known) = done.get(&id) {
            return known;
        }
        let mut term =
            with_stack(|| self.model.terms[id].clone().map_children(|child| self.redirect(child, current, done)));
        match &mut term {
            Term::Field(field) => {
                let value = self.current_field(*field, current, done).unwrap_or(id);
                done.insert(id, value);
                return value;
            }
            Term::Call(function, arguments) => {
                if let Some(copy) = self.specialise(*function) {
                    *function = copy;
                    arguments.extend(current);
                }
            }
            _ => {}
        }
        let new = self.model.terms.add(term, self.model.terms.span(id));
        done.insert(id, new);
        new
    }

    /// `None` if the field keeps its first value.
    fn current_field(&mut self, id: FieldId, current: Current, done: &mut FxHashMap<TermId, TermId>) -> Option<TermId> {
        if let Some(at) = self.assigned_fields.iter().position(|(assigned, _)| *assigned == id) {
            return Some(current[at]);
        }
        let Field { owner, value: FieldValue::Defined(row), ty, .. } = self.model.fields[id].clone() else {
            return None;
        };
        if !self.reads_assigned_field(row) {
            return None;
        }
        let definition = owner.map_or(row, |owner| self.model.all_rows(owner, row, &ty));
        Some(with_stack(|| self.redirect(definition, current, done)))
    }

    /// Also through calls and the definitions of other fields.
    fn reads_assigned_field(&self, root: TermId) -> bool {
        let (mut roots, mut seen) = (vec![root], FxHashSet::default());
        while !roots.is_empty() {
            for term in self.model.reachable(std::mem::take(&mut roots)) {
                let Term::Field(field) = self.model.terms[term] else { continue };
                if self.slot_of_field(field).is_some() {
                    return true;
                }
                if let FieldValue::Defined(definition) = self.model.fields[field].value
                    && seen.insert(field)
                {
                    roots.push(definition);
                }
            }
        }
        false
    }

    fn specialise(&mut self, function: FunctionId) -> Option<FunctionId> {
        if let Some(&known) = self.specialised.get(&function) {
            return known;
        }
        let mut copy = self.model.functions[function].clone();
        if !self.reads_assigned_field(copy.body) {
            self.specialised.insert(function, None);
            return None;
        }
        let mut current = Vec::new();
        for (_, slot) in &self.assigned_fields {
            let slot = &self.flat.slots[*slot];
            let var = self.model.vars.push(self.model.vars[slot.now].clone());
            copy.parameters.push(Decl { vars: vec![var], disjoint: false, bound: slot.bound.clone() });
            current.push(self.model.generate(Term::Var(var)));
        }
        let (body, id) = (copy.body, self.model.functions.push(copy));
        self.specialised.insert(function, Some(id));
        self.model.functions[id].body = self.redirect(body, &current, &mut FxHashMap::default());
        Some(id)
    }
}

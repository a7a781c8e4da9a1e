//! Symbolic execution of the statements that both readings treat alike.
//!
//! A value that a step leaves alone stays the same term, and one that it defines is the defining term. Only a value
//! that is chosen needs a new relation, and branches that exclude each other share those. So the result is linear in
//! the number of statements executed.

use alnico_ir::{
    Arena, BinaryOp, Bound, CommandError, Field, FieldId, FieldValue, Model, Multiplicity, Name, Quantifier, Scopes,
    Sig, SigId, SigKind, Span, Term, TermId, Type, with_stack,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::flat::{Flat, Label, LoopId, Node, Origin, SlotId, Step};
use crate::terms::{may_be_number, or_empty, substitute};

/// How many terms a command may have once its loops are unrolled.
pub const MAX_UNROLLED_TERMS: usize = 2_000_000;

pub(crate) struct Execution<'f> {
    pub model: Model,
    pub flat: &'f Flat,
    /// What must hold for the runs that `Flow`s describe to exist.
    pub constraints: Vec<TermId>,
    /// What happens on each path, in the order of the program.
    pub log: Vec<(TermId, Event)>,
    /// Whether new relations are chosen anew in every state.
    pub chooses_per_state: bool,
    pub is_enumerable: bool,
    /// The Booleans that send a loop round again, each with the number of iterations before it.
    pub continuations: Vec<(u32, FieldId)>,
    /// The relation for the n-th value chosen for a slot.
    chosen: FxHashMap<(SlotId, u32), TermId>,
    /// The paths on which each new relation matters, if the execution is enumerable.
    uses: Vec<(TermId, TermId)>,
    /// A set of one atom. A Boolean is a subset of it.
    unit: (TermId, SigId),
    first_field: usize,
    command: Span,
    statements: usize,
}

/// The runs that have come to some point of the program.
#[derive(Clone)]
pub(crate) struct Flow {
    /// Whether a run is among them. It depends on choices and conditions only, not on guards.
    pub path: TermId,
    pub values: Arena<SlotId, TermId>,
    /// How many values have been chosen for each slot.
    pub versions: Arena<SlotId, u32>,
}

#[derive(Clone, Debug)]
pub(crate) enum Event {
    Start(Vec<(SlotId, TermId)>),
    Step(Label, Vec<(SlotId, TermId)>),
    /// The run goes on according to this relation.
    Decide(FieldId),
    Enter(Label),
    Iterate(Span),
    /// Ends the last `Enter` or `Iterate`, and with it these slots.
    Leave(Vec<SlotId>),
}

/// How a reading executes a loop.
pub(crate) trait Loops {
    fn run(
        &mut self,
        execution: &mut Execution,
        id: LoopId,
        condition: Option<TermId>,
        body: &Node,
        flow: Flow,
    ) -> Result<Flow, CommandError>;
}

impl<'f> Execution<'f> {
    pub fn new(
        mut model: Model,
        flat: &'f Flat,
        scopes: &Scopes,
        command: Span,
    ) -> Result<Execution<'f>, CommandError> {
        let message = "a program needs `1 Int` or more, unless the model has a `one sig`".to_owned();
        let unit = unit(&mut model, scopes).ok_or(CommandError { message, span: command })?;
        let (constraints, log, chosen, uses) = Default::default();
        let first_field = model.fields.len();
        Ok(Execution {
            model,
            flat,
            constraints,
            log,
            chooses_per_state: false,
            is_enumerable: false,
            continuations: Vec::new(),
            chosen,
            uses,
            unit,
            first_field,
            command,
            statements: 0,
        })
    }

    /// Every run at its start, with the precondition required. `given` may supply the first value of a parameter.
    pub fn start(&mut self, given: impl Fn(SlotId) -> Option<TermId>) -> Flow {
        let flat = self.flat;
        let first_value = |(id, slot): (SlotId, &crate::flat::Slot)| match slot.origin {
            Origin::Parameter => {
                given(id).unwrap_or_else(|| self.slot_relation(id, slot.name.clone(), slot.bound.clone()).1)
            }
            Origin::Field(field) => self.model.generate(Term::Field(field)),
            Origin::Local | Origin::Copy => self.model.generate(Term::Empty(self.model.vars[slot.now].ty.arity)),
        };
        let values = flat.slots.iter().map(first_value).collect();
        let flow = Flow { path: self.model.all_of([]), values, versions: flat.slots.ids().map(|_| 0).collect() };
        for &value in flow.values.values() {
            self.note_decision(value, flow.path);
        }
        let pre = self.evaluate(flat.pre, &flow.values, &flow.values);
        self.require(flow.path, pre);
        let shown =
            flow.values.iter().filter(|(id, _)| matches!(flat.slots[*id].origin, Origin::Parameter | Origin::Field(_)));
        self.log.push((flow.path, Event::Start(shown.map(|(id, value)| (id, *value)).collect())));
        flow
    }

    pub fn run(&mut self, node: &Node, mut flow: Flow, loops: &mut dyn Loops) -> Result<Flow, CommandError> {
        self.statements += 1;
        // A flow is copied at each branch, so wide states count too.
        if self.model.terms.len().max(self.statements * (1 + flow.values.len() / 64)) > MAX_UNROLLED_TERMS {
            let message = format!(
                "unrolled, the program has more than the limit of {MAX_UNROLLED_TERMS} terms; lower `lurs`, or use `--unbounded`"
            );
            return Err(CommandError { message, span: self.command });
        }
        with_stack(|| match node {
            Node::Step(step) => Ok(if self.is_dead(&flow) { flow } else { self.step(step, flow) }),
            Node::Sequence(parts) => parts.iter().try_fold(flow, |flow, part| self.run(part, flow, loops)),
            Node::Choice(parts) => {
                let (whole, mut branches) = (flow.path, Vec::new());
                for (position, part) in parts.iter().enumerate() {
                    let taken = if position + 1 < parts.len() { self.split(&mut flow, None) } else { flow.clone() };
                    branches.push((taken.path, self.run(part, taken, loops)?));
                }
                Ok(self.rejoin(whole, branches))
            }
            Node::If(condition, label, parts) => {
                let whole = flow.path;
                let then = self.split(&mut flow, Some(*condition));
                let mut branches = Vec::new();
                for (taken, part, outcome) in [(then, &parts[0], "true"), (flow, &parts[1], "false")] {
                    self.record(
                        &taken,
                        Event::Step(Label { text: format!("{}: {outcome}", label.text), ..label.clone() }, Vec::new()),
                    );
                    branches.push((taken.path, self.run(part, taken, loops)?));
                }
                Ok(self.rejoin(whole, branches))
            }
            Node::Loop(id, condition, body) => loops.run(self, *id, *condition, body, flow),
            Node::Call(label, locals, body) => {
                let label = self.evaluate_label(label, &flow);
                self.record(&flow, Event::Enter(label));
                let flow = self.run(body, flow, loops)?;
                self.record(&flow, Event::Leave(locals.clone()));
                Ok(flow)
            }
        })
    }

    /// One iteration of a loop.
    pub fn iterate(
        &mut self,
        id: LoopId,
        body: &Node,
        flow: Flow,
        loops: &mut dyn Loops,
    ) -> Result<Flow, CommandError> {
        self.record(&flow, Event::Iterate(self.flat.loops[id].span));
        let flow = self.run(body, flow, loops)?;
        self.record(&flow, Event::Leave(Vec::new()));
        Ok(flow)
    }

    /// Takes out of `flow` the runs in which `condition` holds, or without one any part of them.
    pub fn split(&mut self, flow: &mut Flow, condition: Option<TermId>) -> Flow {
        if self.is_dead(flow) {
            return flow.clone();
        }
        let is_taken = match condition {
            Some(condition) => self.evaluate(condition, &flow.values, &flow.values),
            None => {
                let (relation, is_set) = self.boolean(format!("choice#{}", self.model.fields.len()));
                self.note_use(relation, flow.path);
                is_set
            }
        };
        let is_left = self.model.negation(is_taken);
        if condition.is_some() {
            // Where arithmetic leaves the condition undefined, the run goes neither way.
            let is_defined = self.model.any_of([is_taken, is_left]);
            self.require(flow.path, is_defined);
        }
        let taken = Flow { path: self.model.all_of([flow.path, is_taken]), ..flow.clone() };
        flow.path = self.model.all_of([flow.path, is_left]);
        taken
    }

    /// Merges flows that have no run in common.
    pub fn merge(&mut self, mut flows: Vec<Flow>) -> Flow {
        let path = self.model.any_of(flows.iter().map(|flow| flow.path));
        let last = flows.iter().rposition(|flow| !self.is_dead(flow)).unwrap_or(0);
        let mut merged = Flow { path, ..flows.swap_remove(last) };
        flows.retain(|flow| !self.is_dead(flow));
        for flow in flows.iter().rev() {
            for (slot, &value) in flow.values.iter() {
                if value != merged.values[slot] {
                    merged.values[slot] = self.model.generate(Term::If(flow.path, value, merged.values[slot]));
                }
                merged.versions[slot] = merged.versions[slot].max(flow.versions[slot]);
            }
        }
        merged
    }

    /// Merges the parts that `whole` was split into, each given with the path it started on.
    pub fn rejoin(&mut self, whole: TermId, branches: Vec<(TermId, Flow)>) -> Flow {
        let is_whole = branches.iter().all(|(start, flow)| *start == flow.path);
        let merged = self.merge(branches.into_iter().map(|(_, flow)| flow).collect());
        if is_whole { Flow { path: whole, ..merged } } else { merged }
    }

    pub fn is_dead(&self, flow: &Flow) -> bool {
        self.model.terms[flow.path] == Term::Bool(false)
    }

    /// A term of the flat program, with these values for the `now` and `next` of each slot.
    pub fn evaluate(&mut self, term: TermId, now: &Arena<SlotId, TermId>, next: &Arena<SlotId, TermId>) -> TermId {
        let value =
            |var| self.flat.by_variable.get(&var).map(|&(slot, is_next)| if is_next { next[slot] } else { now[slot] });
        substitute(&mut self.model, term, value)
    }

    /// The conjunction of `goal` and the constraints so far, which are then forgotten with the relations chosen.
    pub fn conclude(&mut self, goal: impl IntoIterator<Item = TermId>) -> TermId {
        self.chosen.clear();
        let uses = std::mem::take(&mut self.uses).into_iter().into_group_map();
        for (relation, mut paths) in uses.into_iter().sorted() {
            paths.push(self.model.generate(Term::Test(Quantifier::No, relation)));
            self.constraints.push(self.model.any_of(paths));
        }
        self.model.all_of(std::mem::take(&mut self.constraints).into_iter().chain(goal))
    }

    /// The relations that only encode the program.
    pub fn new_fields(&self) -> impl Iterator<Item = FieldId> {
        self.model.fields.ids().skip(self.first_field)
    }

    /// A new relation that is empty or not, and the formula that it is not.
    pub fn boolean(&mut self, name: String) -> (TermId, TermId) {
        let (unit, sig) = self.unit;
        let ty = Type { arity: 1, products: vec![vec![sig]] };
        let (_, relation) = self.relation(Name::new(name, Span::default()), Bound::Of(Multiplicity::Set, unit), ty);
        (relation, self.model.generate(Term::Test(Quantifier::Some, relation)))
    }

    /// The value of a [`Execution::boolean`] that is true where `formula` is.
    pub fn as_relation(&mut self, formula: TermId) -> TermId {
        let none = self.model.generate(Term::Empty(1));
        // A number would equal the relation that holds it, but could not be a frame's definition.
        let unit = self.model.binary(BinaryOp::Union, self.unit.0, none);
        self.model.generate(Term::If(formula, unit, none))
    }

    pub fn slot_relation(&mut self, slot: SlotId, name: String, bound: Bound) -> (FieldId, TermId) {
        let variable = self.model.vars[self.flat.slots[slot].now].clone();
        self.relation(Name::new(name, variable.span), bound, variable.ty)
    }

    fn relation(&mut self, name: Name, bound: Bound, ty: Type) -> (FieldId, TermId) {
        let (value, is_var) = (FieldValue::Within(bound), self.chooses_per_state);
        let field =
            Field { name, owner: None, value, ty, is_var, is_disjoint_across_owners: false, disjoint_from: Vec::new() };
        let id = self.model.fields.push(field);
        (id, self.model.generate(Term::Field(id)))
    }

    fn step(&mut self, step: &Step, mut flow: Flow) -> Flow {
        let label = step.label.as_ref().map(|label| self.evaluate_label(label, &flow));
        let mut next = flow.values.clone();
        for &slot in &step.chosen {
            flow.versions[slot] += 1;
            next[slot] = self.choose(slot, flow.versions[slot], flow.path);
        }
        for &(slot, value) in &step.defined {
            next[slot] = self.evaluate(value, &flow.values, &next);
            // A variable holds atoms. A number that stayed one would grow wider with every step.
            let is_atom = matches!(self.model.terms[next[slot]], Term::Field(_) | Term::Sig(_) | Term::Binary(..));
            if !is_atom && may_be_number(&self.model.vars[self.flat.slots[slot].now].ty) {
                let (none, span) = (self.model.generate(Term::Empty(1)), self.model.terms.span(value));
                next[slot] = self.model.terms.add(Term::Binary(BinaryOp::Union, next[slot], none), span);
            }
        }
        let guard = self.evaluate(step.guard, &flow.values, &next);
        self.require(flow.path, guard);
        let shown = step.writes().filter(|&slot| self.flat.slots[slot].origin != Origin::Copy);
        if let Some(label) = label {
            self.record(&flow, Event::Step(label, shown.map(|slot| (slot, next[slot])).collect()));
        }
        Flow { values: next, ..flow }
    }

    fn choose(&mut self, id: SlotId, version: u32, path: TermId) -> TermId {
        let slot = &self.flat.slots[id];
        // A declaration holds whether or not the run comes here, so it must be one that can hold.
        let bound = if slot.is_inhabited && !self.is_enumerable { slot.bound.clone() } else { or_empty(&slot.bound) };
        let is_weakened = bound != slot.bound;
        let relation = match self.chosen.get(&(id, version)) {
            Some(&relation) => relation,
            None => self.slot_relation(id, format!("{}#{}", slot.name, self.model.fields.len()), bound).1,
        };
        self.chosen.insert((id, version), relation);
        self.note_use(relation, path);
        if is_weakened {
            let is_within = self.model.generate(Term::Conforms(relation, slot.bound.clone()));
            self.require(path, is_within);
        }
        relation
    }

    fn evaluate_label(&mut self, label: &Label, flow: &Flow) -> Label {
        let mut label = label.clone();
        for (_, value) in &mut label.arguments {
            *value = self.evaluate(*value, &flow.values, &flow.values);
        }
        label
    }

    fn require(&mut self, path: TermId, formula: TermId) {
        match (&self.model.terms[path], &self.model.terms[formula]) {
            (_, Term::Bool(true)) => {}
            (Term::Bool(true), _) => self.constraints.push(formula),
            _ => self.constraints.push(self.model.generate(Term::Implies(path, formula))),
        }
    }

    fn note_use(&mut self, relation: TermId, path: TermId) {
        if self.is_enumerable {
            self.uses.push((relation, path));
            self.note_decision(relation, path);
        }
    }

    fn note_decision(&mut self, relation: TermId, path: TermId) {
        if let Term::Field(field) = self.model.terms[relation] {
            self.log.push((path, Event::Decide(field)));
        }
    }

    fn record(&mut self, flow: &Flow, event: Event) {
        if !self.is_dead(flow) {
            self.log.push((flow.path, event));
        }
    }
}

/// A set of one atom that the model already has, and its type. A new signature would add an atom to `univ`.
pub(crate) fn unit(model: &mut Model, scopes: &Scopes) -> Option<(TermId, SigId)> {
    if scopes.bitwidth != Some(0) {
        return Some((model.generate(Term::Number(0)), SigId::INT));
    }
    let is_single = |sig: &Sig| sig.multiplicity == Multiplicity::One && !matches!(sig.kind, SigKind::Subset { .. });
    let (sig, _) = model.sigs.iter().find(|(_, sig)| is_single(sig))?;
    Some((model.generate(Term::Sig(sig)), sig))
}

//! Every command of a file as a question about lassos, for the ports.
//!
//! A program becomes a machine with a program counter, whose variables are its slots. It stutters once it has ended, so
//! the complete runs are exactly the lassos. A counter for each loop keeps `lurs`, and tests are merged into the step that
//! follows them, which keeps the traces short.

use alnico_ir::port::{Document, Order, Ported};
use alnico_ir::{
    BinaryOp, Bound, Command, FieldId, Id, Model, Multiplicity, Name, Paragraph, Relation, SigId, SigKind, Span, Steps,
    TemporalOp, Term, TermId, Time, Type, VarId,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Loaded;
use crate::automaton::{Automaton, Count, DONE, Edge};
use crate::flat::{Flat, Origin};
use crate::program::{Query, RoutineId, Subject};

struct Exporter<'l> {
    loaded: &'l Loaded,
    model: Model,
    /// Programs share the variables that have the same name and type, and either both change or both do not.
    variables: FxHashMap<(String, Type, bool), FieldId>,
    locations: Vec<SigId>,
    counts: Option<(SigId, Order)>,
    programs: FxHashMap<(RoutineId, bool), (TermId, Automaton)>,
}

/// The terms for the state of one program.
struct State {
    now: Vec<(VarId, TermId)>,
    /// For each slot, whether it changes, and its value now.
    slots: Vec<(bool, TermId)>,
    counter: TermId,
    iterations: Vec<TermId>,
}

impl Loaded {
    /// With the commands at `indices`.
    pub fn document(&self, indices: &[usize]) -> Document {
        let queries = indices.iter().map(|index| &self.commands[*index]);
        let (variables, locations, counts, programs) = Default::default();
        let model = self.alloy.model.clone();
        let tops = model.top_level_sigs().collect_vec();
        let mut exporter = Exporter { loaded: self, model, variables, locations, counts, programs };
        let mut commands = queries.clone().map(|query| exporter.command(query)).collect_vec();
        let has_state = !exporter.programs.is_empty();
        for (command, query) in
            commands.iter_mut().zip(queries).filter_map(|(it, query)| Some((it.as_mut().ok()?, query)))
        {
            let iterations = if let Subject::Routine { lurs, .. } = query.subject { lurs.count } else { 0 };
            exporter.counts.iter().for_each(|(sig, _)| command.add_scope(*sig, iterations.saturating_add(1)));
            if has_state && command.time == Time::Static {
                command.time = Time::Lasso(Steps { min: 1, max: Some(1) });
            }
        }
        let mut document = Document { model: exporter.model, commands };
        if has_state {
            document.spell_out_univ(&tops);
        }
        document
    }
}

impl Exporter<'_> {
    fn command(&mut self, query: &Query) -> Ported<Command> {
        let (routine, scopes, lurs) = match &query.subject {
            Subject::Alloy(command) => return Ok(command.clone()),
            Subject::Routine { routine, scopes, lurs } => (*routine, scopes.clone(), *lurs),
        };
        if !self.programs.contains_key(&(routine, lurs.is_exact)) {
            let flat = crate::inline::flatten(&mut self.model, &self.loaded.routines, routine)?;
            let automaton = Automaton::new(&mut self.model, &flat);
            let goal = self.program(&self.loaded.routines[routine].name, &flat, &automaton, lurs.is_exact);
            self.programs.insert((routine, lurs.is_exact), (goal, automaton));
        }
        let (formula, automaton) = &self.programs[&(routine, lurs.is_exact)];
        let time = Time::Lasso(Steps { min: 1, max: Some(automaton.longest_run(lurs.count).saturating_add(1)) });
        Ok(Command {
            name: query.name.clone(),
            kind: query.kind,
            formula: *formula,
            scopes,
            time,
            expect: query.expect,
        })
    }

    /// Defines the machine, and gives the goal.
    fn program(&mut self, name: &Name, flat: &Flat, automaton: &Automaton, is_exact: bool) -> TermId {
        let state = self.state(flat, automaton);
        let places: FxHashMap<usize, usize> =
            [DONE].into_iter().chain(automaton.locations()).unique().zip(0..).collect();
        let mut steps = Vec::new();
        for location in automaton.locations().into_iter().filter(|location| *location != DONE) {
            for edge in automaton.edges(location) {
                steps.push(self.step(flat, &state, edge, [places[&location], places[&edge.target]], is_exact));
            }
        }
        let rest = self.step(flat, &state, &Edge::to(DONE), [0, 0], is_exact);
        let (mut start, mut first_values) = (vec![self.is_at(&state, places[&automaton.start])], Vec::new());
        let read_first: FxHashSet<_> = flat.post.iter().flat_map(|post| flat.reads(&self.model, *post)).collect();
        for ((id, slot), &(is_var, value)) in flat.slots.iter().zip(&state.slots) {
            match slot.origin {
                Origin::Parameter => start.push(self.model.generate(Term::Conforms(value, slot.bound.clone()))),
                Origin::Field(field) => {
                    let field = self.model.generate(Term::Field(field));
                    start.push(self.model.equal(value, field));
                }
                Origin::Local | Origin::Copy => {}
            }
            let mut first = value;
            if is_var && read_first.contains(&(id, false)) {
                first = self.variable(
                    generated(format!("{}_first", slot.name)),
                    self.model.vars[slot.now].ty.clone(),
                    false,
                );
                start.push(self.model.equal(first, value));
            }
            first_values.extend([(slot.now, first), (slot.next, value)]);
        }
        start.extend(
            self.counts
                .iter()
                .cartesian_product(&state.iterations)
                .map(|((_, order), count)| self.model.equal(*count, order.first)),
        );
        start.push(flat.pre);
        let model = &mut self.model;
        let start = model.conjoin(start);
        let (start, step) = (model.substitute(start, &state.now), model.disjoin([steps, vec![rest]].concat()));
        let [start, step] = [("start", start), ("step", step)]
            .map(|(role, body)| model.add_function(generated(format!("{}_{role}", name.text)), None, body));
        let always = model.generate(Term::Temporal(TemporalOp::Always, step));
        let (runs, is_done) = (model.conjoin(vec![start, always]), self.is_at(&state, 0));
        let model = &mut self.model;
        let Some(post) = flat.post else {
            let ends = model.generate(Term::Temporal(TemporalOp::Eventually, is_done));
            let body = model.conjoin(vec![runs, ends]);
            return model.add_function(name.clone(), None, body);
        };
        let post = model.substitute(post, &first_values);
        let at_the_end = model.generate(Term::Implies(is_done, post));
        let holds = model.generate(Term::Temporal(TemporalOp::Always, at_the_end));
        let body = model.generate(Term::Implies(runs, holds));
        model.assertions.push(Paragraph { name: name.clone(), body });
        body
    }

    fn state(&mut self, flat: &Flat, automaton: &Automaton) -> State {
        let edges = automaton.locations().into_iter().flat_map(|location| automaton.edges(location));
        let written: FxHashSet<_> =
            edges.filter_map(|edge| edge.step.as_ref()).flat_map(|step| step.writes()).collect();
        let (mut now, mut slots) = (Vec::new(), Vec::new());
        for (id, slot) in flat.slots.iter() {
            let (variable, is_var) = (self.model.vars[slot.now].clone(), written.contains(&id));
            let value = self.variable(Name::new(&slot.name, variable.span), variable.ty, is_var);
            now.extend([
                (slot.now, value),
                (slot.next, if is_var { self.model.generate(Term::Prime(value)) } else { value }),
            ]);
            slots.push((is_var, value));
        }
        self.location(0);
        let places = self.model.ancestors(self.locations[0]).last().expect("it has a parent");
        let counter = self.control("pc".into(), places);
        if !flat.loops.is_empty() && self.counts.is_none() {
            let sig = self.model.add_sig("Count", SigKind::TopLevel, Multiplicity::Set);
            self.model.sigs[sig].name.comment =
                Some("The iterations that a loop has made. Its scope is one more than `lurs`.".into());
            self.counts = Some((sig, self.model.add_order(sig, "counts")));
        }
        let loops = flat.loops.ids().cartesian_product(self.counts.map(|(sig, _)| sig));
        let iterations = loops.map(|(id, sig)| self.control(format!("loop{}", id.0 + 1), sig)).collect();
        State { now, slots, counter, iterations }
    }

    /// The call of a new predicate for an edge between two places.
    fn step(&mut self, flat: &Flat, state: &State, edge: &Edge, [from, to]: [usize; 2], is_exact: bool) -> TermId {
        let (source, target) = (self.is_at(state, from), self.location(to));
        let model = &mut self.model;
        let becomes = |model: &mut Model, variable, value| {
            let next = model.generate(Term::Prime(variable));
            model.equal(next, value)
        };
        let mut parts = [vec![source], edge.tests.clone()].concat();
        if let Some(step) = &edge.step {
            parts.extend(step.defined.iter().map(|(slot, value)| becomes(model, state.slots[slot.index()].1, *value)));
            parts.push(step.guard);
            for slot in step.chosen.iter().map(|slot| &flat.slots[*slot]) {
                let next = model.generate(Term::Var(slot.next));
                parts.push(model.generate(Term::Conforms(next, slot.bound.clone())));
            }
        }
        let is_written =
            |slot: usize| edge.step.iter().flat_map(|step| step.writes()).any(|written| written.index() == slot);
        let kept = state.slots.iter().enumerate().filter(|(slot, (is_var, _))| *is_var && !is_written(*slot));
        parts.extend(kept.map(|(_, (_, value))| becomes(model, *value, *value)));
        for ((id, _), (&count, (_, order))) in
            flat.loops.iter().zip(state.iterations.iter().cartesian_product(&self.counts))
        {
            let next = match edge.counts.iter().find(|(of, _)| *of == id) {
                None => count,
                Some((_, Count::Iterate)) => model.binary(BinaryOp::Join, count, order.next),
                Some((_, Count::Leave)) => {
                    parts.extend((is_exact && !flat.loops[id].is_while).then(|| model.equal(count, order.last)));
                    order.first
                }
            };
            parts.push(becomes(model, count, next));
        }
        parts.push(becomes(model, state.counter, target));
        let body = model.conjoin(parts);
        let body = model.substitute(body, &state.now);
        let name = self.edge_name(flat, edge, from);
        self.model.add_function(name, None, body)
    }

    fn edge_name(&self, flat: &Flat, edge: &Edge, from: usize) -> Name {
        let label = edge.step.as_ref().and_then(|step| step.label.as_ref());
        let head = label.and_then(|label| label.text.split('[').next());
        let action = self.loaded.routines.values().find(|routine| Some(routine.name.text.as_str()) == head);
        let text = match (action, edge.step.as_ref().and_then(|step| step.writes().next()), edge.counts.last()) {
            (Some(action), ..) => {
                return Name { comment: action.name.comment.clone(), ..generated(action.name.text.clone()) };
            }
            (_, Some(slot), _) => format!("set_{}", flat.slots[slot].name),
            (_, _, Some((id, Count::Leave))) => format!("leave_loop{}", id.0 + 1),
            _ if from == 0 => "stay".into(),
            _ => "go_on".into(),
        };
        Name { comment: label.map(|label| label.text.clone()), ..generated(text) }
    }

    fn is_at(&mut self, state: &State, place: usize) -> TermId {
        let location = self.location(place);
        self.model.equal(state.counter, location)
    }

    /// Place 0 is the end of every program.
    fn location(&mut self, place: usize) -> TermId {
        if self.locations.is_empty() {
            self.locations = self.model.add_constants("Location", ["Done".into()]).1;
        }
        while self.locations.len() <= place {
            let (name, kind) = (format!("L{}", self.locations.len()), self.model.sigs[self.locations[0]].kind.clone());
            self.locations.push(self.model.add_sig(&name, kind, Multiplicity::One));
        }
        self.model.generate(Term::Sig(self.locations[place]))
    }

    fn control(&mut self, name: String, sig: SigId) -> TermId {
        let variable = self.variable(generated(name), self.model.type_of(Relation::Sig(sig)), true);
        if let Term::Field(id) = self.model.terms[variable] {
            self.model.fields[id].value =
                alnico_ir::FieldValue::Within(Bound::Of(Multiplicity::One, self.model.generate(Term::Sig(sig))));
        }
        variable
    }

    /// It is declared with its type alone, since its multiplicity must not bind the commands that do not use it.
    fn variable(&mut self, name: Name, ty: Type, is_var: bool) -> TermId {
        let field = *self.variables.entry((name.text.clone(), ty.clone(), is_var)).or_insert_with(|| {
            let bound = Bound::Of(Multiplicity::Set, self.model.extent_of(&ty));
            self.model.add_variable(name, ty, bound, is_var)
        });
        self.model.generate(Term::Field(field))
    }
}

fn generated(text: String) -> Name {
    Name::new(text, Span::default())
}

//! Every command of a file as a question about lassos, for the ports.
//!
//! A program becomes a machine with a program counter, whose variables are its slots. It stutters once it has ended, so
//! the complete runs are exactly the lassos. A counter for each loop keeps `lurs`.

mod automaton;
mod statements;
mod variables;

use alnico_ir::{
    BinaryOp, Bound, Command, Model, Multiplicity, Name, Order, Paragraph, Relation, SigId, SigKind, Span, Steps,
    TemporalOp, Term, TermId, Time, VarId,
};
use alnico_transform::port::{Document, MAX_PRINTED_TERMS, Ported, too_long};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::automaton::{Automaton, Count, DONE, Edge, is_action};
use self::statements::{Stored, stored_slots};
use self::variables::Variables;
use crate::Loaded;
use crate::flat::{Flat, Origin, Slot, SlotId};
use crate::program::{Query, RoutineId, Subject};

/// Each step says `x' = x` of each variable, or more.
const TERMS_PER_FRAME: usize = 4;

struct Exporter<'l> {
    loaded: &'l Loaded,
    model: Model,
    variables: Variables,
    locations: Vec<SigId>,
    counts: Option<(SigId, Order)>,
    programs: FxHashMap<(RoutineId, bool), (TermId, Automaton)>,
}

/// The terms for the state of one program.
struct State {
    stored: Stored,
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
        for (command, query) in
            commands.iter_mut().zip(queries).filter_map(|(it, query)| Some((it.as_mut().ok()?, query)))
        {
            let iterations = if let Subject::Routine { lurs, .. } = query.subject { lurs.count } else { 0 };
            if let Some((sig, _)) = &exporter.counts {
                command.add_scope(*sig, iterations.saturating_add(1));
            }
        }
        let plain = commands.iter().flatten().filter(|command| !command.is_lasso()).count();
        let mut document = Document { has_ample_steps: true, ..Document::new(exporter.model, commands) };
        document.port_commands(|_, command| command.within_limits());
        if !exporter.programs.is_empty() {
            exporter.variables.declare(&mut document, exporter.programs.len() + plain);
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
            let mut flat = crate::lower::inline::flatten(&mut self.model, &self.loaded.routines, routine)?;
            let mut automaton = Automaton::new(&mut self.model, &flat);
            let opening = automaton.take_opening().into_iter().flat_map(|edge| edge.statements);
            flat.pre = self.model.conjoin([flat.pre].into_iter().chain(opening.map(|it| it.step.guard)).collect());
            let (name, stored) = (&self.loaded.routines[routine].name, stored_slots(&self.model, &flat, &automaton));
            if automaton.all_edges().count() * (stored.len() + flat.loops.len()) * TERMS_PER_FRAME > MAX_PRINTED_TERMS {
                return Err(too_long(name.span));
            }
            let state = self.state(&flat, &automaton, &stored);
            let goal = self.program(name, &flat, &automaton, &state, lurs.is_exact);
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
    fn program(&mut self, name: &Name, flat: &Flat, automaton: &Automaton, state: &State, is_exact: bool) -> TermId {
        let places: FxHashMap<usize, usize> =
            [DONE].into_iter().chain(automaton.locations()).unique().zip(0..).collect();
        let mut steps = Vec::new();
        for location in automaton.locations() {
            for edge in automaton.edges(location) {
                steps.push(self.step(flat, state, edge, [places[&location], places[&edge.target]], is_exact));
            }
        }
        steps.push(self.step(flat, state, &Edge::to(DONE), [0, 0], is_exact));
        let (start, ends) = self.start(flat, state, places[&automaton.start]);
        let (is_done, model) = (self.is_at(state, 0), &mut self.model);
        let [start, step] = [("start", start), ("step", model.disjoin(steps))]
            .map(|(role, body)| model.add_function(generated(format!("{}_{role}", name.text)), None, body));
        let always = model.generate(Term::Temporal(TemporalOp::Always, step));
        let runs = model.conjoin(vec![start, always]);
        let Some(post) = flat.post else {
            let ends = model.generate(Term::Temporal(TemporalOp::Eventually, is_done));
            let body = model.conjoin(vec![runs, ends]);
            return model.add_function(name.clone(), None, body);
        };
        let post = model.substitute(post, &ends);
        let at_the_end = model.generate(Term::Implies(is_done, post));
        let holds = model.generate(Term::Temporal(TemporalOp::Always, at_the_end));
        let body = model.generate(Term::Implies(runs, holds));
        model.assertions.push(Paragraph { name: name.clone(), body });
        body
    }

    /// The initial condition, and the terms that stand for the first and last values in the postcondition.
    fn start(&mut self, flat: &Flat, state: &State, place: usize) -> (TermId, Vec<(VarId, TermId)>) {
        let (mut parts, mut ends) = (vec![self.is_at(state, place)], Vec::new());
        let read: FxHashSet<_> = flat.post.iter().flat_map(|post| flat.reads(&self.model, *post)).collect();
        for (id, slot) in flat.slots.iter() {
            let Some(value) = state.stored[id] else { continue };
            match slot.origin {
                Origin::Parameter => parts.push(self.model.generate(Term::Conforms(value, slot.bound.clone()))),
                Origin::Field(field) => {
                    let field = self.model.generate(Term::Field(field));
                    parts.push(self.model.equal(value, field));
                }
                Origin::Local | Origin::Copy => {}
            }
            let mut first = value;
            if self.is_var(value) && read.contains(&(id, false)) {
                // Variables are shared by name. No declared one has a `#`, and printers leave it out.
                first = self.variable(generated(format!("{}#_first", slot.name)), slot, false);
                parts.push(self.model.equal(first, value));
            }
            ends.extend([(slot.now, first), (slot.next, value)]);
        }
        let counts = self.counts.iter().cartesian_product(&state.iterations);
        parts.extend(counts.map(|((_, order), count)| self.model.equal(*count, order.first)));
        let now = state.stored.iter().filter_map(|(id, value)| Some((flat.slots[id].now, (*value)?))).collect_vec();
        parts.push(self.model.substitute(flat.pre, &now));
        (self.model.conjoin(parts), ends)
    }

    fn state(&mut self, flat: &Flat, automaton: &Automaton, stored: &FxHashSet<SlotId>) -> State {
        let written: FxHashSet<_> = automaton.all_edges().flat_map(Edge::writes).collect();
        let store = |(id, slot): (_, &Slot)| {
            let name = Name::new(&slot.name, self.model.vars[slot.now].span);
            stored.contains(&id).then(|| self.variable(name, slot, written.contains(&id)))
        };
        let stored = flat.slots.iter().map(store).collect();
        if !flat.loops.is_empty() && self.counts.is_none() {
            let sig = self.model.add_sig("Count", SigKind::TopLevel, Multiplicity::Set);
            self.model.sigs[sig].name.comment =
                Some("The iterations that a loop has made. Its scope is one more than `lurs`.".into());
            self.counts = Some((sig, self.model.add_order(sig, "counts")));
        }
        self.location(0);
        let places = self.model.ancestors(self.locations[0]).last().expect("it has a parent");
        let counter = self.control("pc".into(), places);
        let loops = flat.loops.ids().cartesian_product(self.counts.map(|(sig, _)| sig));
        let iterations = loops.map(|(id, sig)| self.control(format!("loop{}", id.0 + 1), sig)).collect();
        State { stored, counter, iterations }
    }

    /// The call of a new predicate for an edge between two places.
    fn step(&mut self, flat: &Flat, state: &State, edge: &Edge, [from, to]: [usize; 2], is_exact: bool) -> TermId {
        let (source, target) = (self.is_at(state, from), self.location(to));
        let kept = state.stored.iter().filter(|(slot, _)| !edge.writes().contains(slot));
        let kept = kept.filter_map(|(_, value)| value.filter(|value| self.is_var(*value)));
        let mut moves = kept.map(|value| (value, value)).collect_vec();
        let model = &mut self.model;
        let mut parts = vec![source, statements::formula(model, flat, &state.stored, &edge.statements)];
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
            moves.push((count, next));
        }
        for (variable, value) in moves.into_iter().chain([(state.counter, target)]) {
            let next = model.generate(Term::Prime(variable));
            parts.push(model.equal(next, value));
        }
        let body = model.conjoin(parts);
        let name = self.edge_name(flat, edge, from);
        self.model.add_function(name, None, body)
    }

    /// That of its action, or else of the outermost program that it is a part of. The comment quotes its statements.
    fn edge_name(&self, flat: &Flat, edge: &Edge, from: usize) -> Name {
        let routines = &self.loaded.routines;
        let labelled = || edge.statements.iter().filter_map(|it| Some((it, it.step.label.as_ref()?)));
        let calls = labelled().filter_map(|(it, label)| Some((is_action(&self.model, flat, &it.step), label.routine?)));
        if let Some((_, action)) = calls.max_by_key(|(is_proper, _)| *is_proper) {
            let name = &routines[action].name;
            return Name { comment: name.comment.clone(), ..generated(name.text.clone()) };
        }
        // The start of some locals says little about what follows.
        let written = || labelled().filter(|(it, _)| it.step.chosen.is_empty());
        let program = written().filter_map(|(it, _)| it.within).min();
        let text = match (program, edge.writes().last(), edge.counts.last()) {
            (Some((_, program)), ..) => routines[program].name.text.clone(),
            (_, Some(slot), _) => format!("set_{}", flat.slots[slot].name),
            (_, _, Some((id, Count::Leave))) => format!("leave_loop{}", id.0 + 1),
            _ if from == 0 => "stay".into(),
            _ => "go_on".into(),
        };
        let quoted = written().map(|(_, label)| &label.text).join("\n");
        Name { comment: Some(quoted).filter(|quoted| !quoted.is_empty()), ..generated(text) }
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
        let (ty, all) = (self.model.type_of(Relation::Sig(sig)), self.model.generate(Term::Sig(sig)));
        self.variables.control(&mut self.model, generated(name), ty, Bound::Of(Multiplicity::One, all))
    }

    fn variable(&mut self, name: Name, slot: &Slot, is_var: bool) -> TermId {
        let ty = self.model.vars[slot.now].ty.clone();
        self.variables.get(&mut self.model, name, ty, is_var, (slot.bound.clone(), slot.is_inhabited))
    }

    fn is_var(&self, variable: TermId) -> bool {
        self.model.terms[variable].as_relation().is_some_and(|relation| self.model.is_var(relation))
    }
}

fn generated(text: String) -> Name {
    Name::new(text, Span::default())
}

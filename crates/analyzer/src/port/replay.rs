//! Retraces an instance of one version in the other, by asking for an instance with the same values.

use alnico_electrum::Unrolled;
use alnico_eval::{Env, Evaluator};
use alnico_ir::{
    Atom, BinaryOp, Command, CommandKind, FieldId, Model, Quantifier, Relation, Retelling, SigId, Step, Steps,
    TemporalOp, Term, TermId, Time, Trace, TupleSet, declared, with_stack,
};
use alnico_kernel::{Control, Move, Options};
use alnico_syntax::Diagnostic;
use alnico_transform::port::Document;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::pairs::{Pairing, Place};
use crate::{Fault, Finding, Instance, Notation, Problem, Solver};

/// What an instance shows of the paired relations.
struct Run {
    /// By state, then by pair.
    states: Vec<Vec<Option<TupleSet>>>,
    loop_to: Option<usize>,
}

/// Turns the values of a [`Run`] into formulas of the other version.
struct Pins<'a> {
    model: &'a mut Model,
    names: FxHashMap<Atom, TermId>,
    sig_variables: FxHashMap<SigId, FieldId>,
    places: Vec<Place>,
    unrolled: Option<Unrolled>,
}

impl Pairing<'_> {
    /// Whether the other side has an instance like this one of `side`.
    pub fn replay(
        &self,
        side: usize,
        instance: &Instance,
        options: &Options,
        control: &Control,
    ) -> Result<bool, Fault> {
        let run = self.observe(side, instance)?;
        let (other, mut document) = (1 - side, self.sides[1 - side].document.clone());
        let tops = document.model.top_level_sigs().collect_vec();
        if tops.iter().any(|sig| document.model.sigs[*sig].is_var) {
            document.spell_out_univ(&tops);
        }
        let sig_variables = document.separate_variables();
        let Document { mut model, mut commands, .. } = document;
        let mut command = commands.remove(0)?;
        let unrolled = self.unrolled(other, &mut model, &command)?;
        let (decls, goal) = unrolled.as_ref().map_or((Vec::new(), command.formula), |it| it.binders.clone());
        let goal = if command.kind == CommandKind::Check { model.negation(goal) } else { goal };

        let universe = &instance.trace().universe;
        let atoms = run.states.iter().flatten().flatten().flat_map(|value| value.atoms()).copied().sorted().dedup();
        let host = |top: SigId| self.tops.iter().find(|pair| pair[side] == top).map(|pair| pair[other]);
        let names = model.name_atoms(atoms.map(|atom| (atom, &universe[atom])), host);
        let places = self.pairs.iter().map(|pair| pair[other]).collect();
        let mut pins = Pins { model: &mut model, names, sig_variables, places, unrolled };
        // A program has states between those of the other notations, and ends where they go on.
        let is_lockstep = self.sides.iter().all(|side| side.notation != Notation::DynAlloy);
        let (fixed, moving) = (pins.state(&run.states[0], None), pins.retrace(&run, is_lockstep, command.is_lasso()));
        if let (Time::Lasso(Steps { max: Some(max), .. }), true) = (&mut command.time, is_lockstep) {
            *max = (*max).max(run.states.len() as u32 + 1);
        }
        for scope in &mut command.scopes.sigs {
            scope.size = scope
                .growth
                .take()
                .map_or(scope.size, |_| instance_size(instance, self, side, scope.sig).unwrap_or(scope.size))
        }
        let body = model.conjoin(vec![goal, fixed, moving]);
        let command =
            Command { kind: CommandKind::Run, formula: model.quantified(Quantifier::Some, decls, body), ..command };
        let finding =
            Solver::new(Problem::from_ir(model, command, options)?, options.clone()).find(Move::Next, control)?;
        Ok(matches!(finding, Finding::Instance(_)))
    }

    fn observe(&self, side: usize, instance: &Instance) -> Result<Run, Fault> {
        let (problem, trace, declared_in) = (instance.problem(), instance.trace(), &self.sides[side].document.model);
        let places = || self.pairs.iter().map(|pair| pair[side]);
        let stored = |place: Place, state: usize| match place {
            Place::Relation(relation) => Some(trace.states[state][relation].clone()),
            Place::Housed(field) => Some(without_first_column(&trace.states[state].fields[field])),
            Place::Unrolled(_) => None,
        };
        if self.sides[side].notation == Notation::DynAlloy {
            let Retelling { moments, steps, .. } = instance.listing().story;
            let value = |place: Place, moment: &alnico_ir::Moment| match place {
                Place::Relation(Relation::Field(id)) if declared_in.fields[id].owner.is_none() => {
                    // A local is in sight only for a while, and not always under one name.
                    let is_it = |named: &&alnico_ir::NamedValue| named.name == declared_in.fields[id].name.text;
                    moments[0]
                        .values
                        .iter()
                        .find(is_it)
                        .and(moment.values.iter().find(is_it))
                        .map(|it| it.value.clone())
                }
                _ => stored(place, moment.state),
            };
            let shown = [0].into_iter().chain(loop_heads(&steps)).chain([moments.len() - 1]);
            let states = shown.map(|at| places().map(|place| value(place, &moments[at])).collect());
            return Ok(Run { states: states.collect(), loop_to: None });
        }
        let mut model = problem.model().clone();
        let Some(Unrolled { values, is_head, binders }) = self.unrolled(side, &mut model, problem.command())? else {
            let states = (0..trace.states.len()).map(|state| places().map(|place| stored(place, state)).collect());
            return Ok(Run { states: states.collect(), loop_to: trace.loop_to });
        };
        let env = witnessed(trace, declared(&binders.0));
        let mut evaluator = Evaluator::new(&model, problem.command(), problem.sizes(), problem.semantics(), trace);
        let loop_to = is_head.iter().position(|is_head| evaluator.holds(*is_head, &env, 0) == Ok(true));
        let mut value = |place: Place, terms: &[TermId]| match place {
            Place::Unrolled(variable) => evaluator.tuples(terms[variable], &env, 0).ok(),
            _ => stored(place, 0),
        };
        Ok(Run {
            states: values.iter().map(|terms| places().map(|place| value(place, terms)).collect()).collect(),
            loop_to,
        })
    }

    fn unrolled(&self, side: usize, model: &mut Model, command: &Command) -> Result<Option<Unrolled>, Fault> {
        let Some(layout) = self.layout.filter(|_| side == 1) else { return Ok(None) };
        let length = if let Time::Lasso(steps) = self.sides[0].command.time { steps.max.unwrap_or(1) } else { 1 };
        let lost =
            || Fault::Error(Diagnostic::error(command.name.span, "internal error: the port has lost its states"));
        layout.unrolled(model, command, length as usize).map(Some).ok_or_else(lost)
    }
}

impl Pins<'_> {
    fn retrace(&mut self, run: &Run, is_lockstep: bool, is_lasso: bool) -> TermId {
        let length = run.states.len();
        if let Some(written) = self.unrolled.as_ref().map(|unrolled| unrolled.values.len()) {
            let Some(head) = run.loop_to else {
                let ends =
                    vec![self.state(&run.states[0], Some(0)), self.state(&run.states[length - 1], Some(written - 1))];
                return self.model.conjoin(ends);
            };
            let lap = (0..length).chain((head..length).cycle()).take(written).enumerate();
            let mut parts = lap.map(|(at, state)| self.state(&run.states[state], Some(at))).collect_vec();
            parts.extend(
                self.unrolled.iter().filter_map(|unrolled| unrolled.is_head.get(written.checked_sub(length - head)?)),
            );
            return self.model.conjoin(parts);
        }
        let closing = run.loop_to.filter(|_| is_lockstep);
        let order = (0..length).chain(closing).take(if is_lasso { usize::MAX } else { 1 });
        let mut states = order.map(|state| self.state(&run.states[state], Some(0))).collect_vec();
        if !is_lockstep {
            states.dedup();
        }
        let op = if is_lockstep { TemporalOp::After } else { TemporalOp::Eventually };
        let nested = states.into_iter().rev().reduce(|later, now| {
            let later = self.model.generate(Term::Temporal(op, later));
            self.model.conjoin(vec![now, later])
        });
        nested.expect("a run has a state")
    }

    /// That the relations that change have these values at `position`; or with `None`, those that do not change.
    fn state(&mut self, values: &[Option<TupleSet>], position: Option<usize>) -> TermId {
        let mut parts = Vec::new();
        for (place, value) in self.places.clone().into_iter().zip(values) {
            let is_named = |value: &&TupleSet| value.atoms().iter().all(|atom| self.names.contains_key(atom));
            if let Some((value, term)) = value.as_ref().filter(is_named).zip(self.term(place, position)) {
                let literal = self.model.literal(value, &self.names);
                parts.push(self.model.equal(term, literal));
            }
        }
        self.model.conjoin(parts)
    }

    fn term(&mut self, place: Place, position: Option<usize>) -> Option<TermId> {
        let (relation, is_housed) = match place {
            Place::Unrolled(variable) => return Some(self.unrolled.as_ref()?.values[position?][variable]),
            Place::Housed(field) => (Relation::Field(field), true),
            Place::Relation(Relation::Sig(sig)) => match self.sig_variables.get(&sig) {
                Some(variable) => (Relation::Field(*variable), false),
                // Below a `var` signature it stands for the atoms that it may ever have.
                None if self.model.ancestors(sig).any(|above| self.sig_variables.contains_key(&above)) => return None,
                None => (Relation::Sig(sig), false),
            },
            Place::Relation(relation) => (relation, false),
        };
        (self.model.is_var(relation) == position.is_some()).then_some(())?;
        let whole = self.model.relation_term(relation);
        let holder = self.model.type_of(relation).products.first().filter(|_| is_housed).map(|product| product[0]);
        Some(holder.map_or(whole, |holder| {
            let holder = self.model.generate(Term::Sig(holder));
            self.model.binary(BinaryOp::Join, holder, whole)
        }))
    }
}

/// The moments at which an iteration starts. One step of a port may span all that lies between two of them.
fn loop_heads(steps: &[Step]) -> Vec<usize> {
    let within =
        |step: &Step| [Vec::from_iter(step.is_iteration.then_some(step.from)), loop_heads(&step.inner)].concat();
    with_stack(|| steps.iter().flat_map(within).collect())
}

/// The size that a growing scope of the other side had reached in the instance.
fn instance_size(instance: &Instance, pairing: &Pairing, side: usize, sig: SigId) -> Option<u32> {
    pairing.pairs.iter().find_map(|pair| match (pair[side], pair[1 - side]) {
        (Place::Relation(Relation::Sig(own)), Place::Relation(other)) if other == Relation::Sig(sig) => {
            Some(instance.problem().sizes().sigs[own].atoms)
        }
        _ => None,
    })
}

fn witnessed(trace: &Trace, vars: impl Iterator<Item = alnico_ir::VarId>) -> Env {
    let values = vars.filter_map(|var| trace.witnesses.iter().find(|witness| witness.var == var));
    values.fold(Env::default(), |env, witness| env.with(witness.var, witness.value.clone()))
}

fn without_first_column(value: &TupleSet) -> TupleSet {
    TupleSet::from_unsorted(value.arity() - 1, value.tuples().flat_map(|tuple| &tuple[1..]).copied().collect())
}

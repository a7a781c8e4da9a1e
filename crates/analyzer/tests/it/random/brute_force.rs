//! Every trace that could be an instance.

use std::sync::Arc;

use alnico_analyzer::Problem;
use alnico_analyzer::ir::{Atom, AtomKind, Model, Relation, SigId, SigKind, State, Time, Trace, TupleSet, Universe};
use itertools::Itertools;

const MAX_TRACES: usize = 6000;

/// The same for all lassos that unroll alike: the states of the shortest, and the head of its loop.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(Vec<Vec<TupleSet>>, usize);

impl Key {
    pub fn len(&self) -> usize {
        self.0.len()
    }
}

pub fn key(model: &Model, trace: &Trace) -> Key {
    // The kernel may order the top-level signatures' atoms as it likes.
    let top = |atom: &Atom| if let AtomKind::Object(sig) = trace.universe[*atom] { Some(sig) } else { None };
    let order: Vec<Atom> = trace.universe.ids().sorted_by_key(top).collect();
    let renamed = |value: &TupleSet| {
        let atoms = value.atoms().iter().map(|atom| Atom(order.iter().position(|it| it == atom).unwrap() as u32));
        TupleSet::from_unsorted(value.arity(), atoms.collect())
    };
    let values =
        |state: &State| model.relations().filter(|&it| !model.is_defined(it)).map(|it| renamed(&state[it])).collect();
    let mut states: Vec<Vec<TupleSet>> = trace.states.iter().map(values).collect();
    let mut head = trace.loop_to.unwrap();
    let lap = &states[head..];
    let period = (1..).find(|&period| (0..lap.len()).all(|at| lap[at] == lap[(at + period) % lap.len()])).unwrap();
    states.truncate(head + period);
    while head > 0 && states[head - 1] == states[states.len() - 1] {
        states.pop();
        head -= 1;
    }
    Key(states, head)
}

/// `None` if there are too many.
pub fn traces(problem: &Problem) -> Option<Vec<Trace>> {
    let (model, sizes) = (problem.model(), problem.sizes());
    let objects = model.top_level_sigs().flat_map(|sig| vec![AtomKind::Object(sig); sizes.sigs[sig].atoms as usize]);
    let universe: Arc<Universe> = Arc::new(sizes.integers().map(AtomKind::Int).chain(objects).collect());
    let max_states = if let Time::Lasso(steps) = problem.command().time { steps.max? } else { 1 };
    let fixed =
        |state: &State| model.relations().filter(|&it| !model.is_var(it)).map(|it| state[it].clone()).collect_vec();

    let mut traces = Vec::new();
    for states in states(problem, &universe)?.into_iter().into_group_map_by(fixed).into_values() {
        for length in 1..=max_states as usize {
            if traces.len() + length * states.len().pow(length as u32) > MAX_TRACES {
                return None;
            }
            for (states, head) in
                vec![states.clone(); length].into_iter().multi_cartesian_product().cartesian_product(0..length)
            {
                traces.push(Trace {
                    universe: Arc::clone(&universe),
                    states,
                    loop_to: Some(head),
                    witnesses: Vec::new(),
                });
            }
        }
    }
    Some(traces)
}

/// Each relation takes every subset of what the ones before it allow.
fn states(problem: &Problem, universe: &Universe) -> Option<Vec<State>> {
    let model = problem.model();
    let atoms = |keep: &dyn Fn(&AtomKind) -> bool| {
        TupleSet::from_sorted(1, universe.iter().filter(|(_, kind)| keep(kind)).map(|(atom, _)| atom).collect())
    };
    let mut blank = State {
        sigs: model.sigs.ids().map(|_| TupleSet::empty(1)).collect(),
        fields: model.fields.values().map(|field| TupleSet::empty(field.ty.arity)).collect(),
    };
    blank.sigs[SigId::INT] = atoms(&|kind| matches!(kind, AtomKind::Int(_)));
    blank.sigs[SigId::SEQ_INT] =
        atoms(&|kind| matches!(kind, AtomKind::Int(n) if (0..problem.sizes().max_seq.into()).contains(n)));
    let mut states = vec![blank];
    for relation in model.relations().filter(|&relation| !model.is_defined(relation)) {
        let mut extended = Vec::new();
        for state in &states {
            let product =
                |sigs: &Vec<SigId>| sigs.iter().map(|&sig| state.sigs[sig].clone()).reduce(|a, b| a.product(&b));
            let union = |sets: Vec<TupleSet>| sets.into_iter().reduce(|a, b| a.union(&b)).unwrap();
            let upper = match relation {
                Relation::Field(field) => union(model.fields[field].ty.products.iter().filter_map(product).collect()),
                Relation::Sig(sig) => match &model.sigs[sig].kind {
                    SigKind::Extends(parent) => state.sigs[*parent].clone(),
                    SigKind::Subset { parents, .. } => {
                        union(parents.iter().map(|&it| state.sigs[it].clone()).collect())
                    }
                    _ => atoms(&|kind| *kind == AtomKind::Object(sig)),
                },
            };
            if extended.len() + 2usize.saturating_pow(upper.len() as u32) > MAX_TRACES {
                return None;
            }
            for tuples in upper.tuples().powerset() {
                let (mut state, value) = (state.clone(), TupleSet::from_sorted(upper.arity(), tuples.concat()));
                match relation {
                    Relation::Sig(sig) => state.sigs[sig] = value,
                    Relation::Field(field) => state.fields[field] = value,
                }
                extended.push(state);
            }
        }
        states = extended;
    }
    for state in &mut states {
        let everything =
            model.top_level_sigs().fold(state.sigs[SigId::INT].clone(), |all, sig| all.union(&state.sigs[sig]));
        state.sigs[SigId::UNIV] = everything;
    }
    Some(states)
}

//! The instances of a command, found by putting every trace that could be one to the evaluator.

use std::sync::Arc;

use alnico_analyzer::Problem;
use alnico_analyzer::ir::{
    Atom, AtomKind, FieldId, Gap, Model, Multiplicity, Relation, SigId, SigKind, State, Time, Trace, TupleSet, Universe,
};
use itertools::Itertools;

use super::keys::shortest_lasso;

const MAX_TRACES: usize = 6000;

/// The shortest come first. `None` if there are too many traces to try, or the evaluator cannot tell.
pub fn instances(problem: &Problem) -> Option<Vec<Trace>> {
    let mut instances = Vec::new();
    for trace in traces(problem)? {
        match problem.evaluator(&trace).check() {
            Ok(()) => instances.push(trace),
            Err(violation) if violation.gap == Some(Gap::Unknown) => return None,
            Err(_) => {}
        }
    }
    instances.sort_by_key(|trace| trace.states.len());
    Some(instances)
}

/// The signature that the field orders, if it belongs to `util/ordering`.
pub fn ordered_by(model: &Model, field: FieldId) -> Option<SigId> {
    let module = &model.modules[model.fields[field].name.module];
    (module.path == "util/ordering").then(|| module.arguments[0])
}

/// A lasso that unrolls like a shorter one among them is left out.
fn traces(problem: &Problem) -> Option<Vec<Trace>> {
    let (model, sizes) = (problem.model(), problem.sizes());
    let objects = model.top_level_sigs().flat_map(|sig| vec![AtomKind::Object(sig); sizes.sigs[sig].atoms as usize]);
    let universe: Arc<Universe> = Arc::new(sizes.integers().map(AtomKind::Int).chain(objects).collect());
    let (least, most) = match problem.command().time {
        Time::Lasso(steps) => (steps.min.max(1) as usize, steps.max? as usize),
        _ => (1, 1),
    };
    let fixed =
        |state: &State| model.relations().filter(|&it| !model.is_var(it)).map(|it| state[it].clone()).collect_vec();
    let configurations = states(problem, &universe)?.into_iter().into_group_map_by(fixed).into_values().collect_vec();
    let lassos =
        |states: &Vec<State>| (least..=most).map(|length| length * states.len().pow(length as u32)).sum::<usize>();
    if configurations.iter().map(lassos).sum::<usize>() > MAX_TRACES {
        return None;
    }

    let mut traces = Vec::new();
    for (states, length) in configurations.iter().cartesian_product(least..=most) {
        for (path, head) in
            vec![0..states.len(); length].into_iter().multi_cartesian_product().cartesian_product(0..length)
        {
            if length == least || shortest_lasso(&path, head).0 == length {
                traces.push(Trace {
                    universe: Arc::clone(&universe),
                    states: path.iter().map(|&at| states[at].clone()).collect(),
                    loop_to: Some(head),
                    witnesses: Vec::new(),
                });
            }
        }
    }
    Some(traces)
}

/// Each relation takes every value that the ones before it allow.
fn states(problem: &Problem, universe: &Universe) -> Option<Vec<State>> {
    let model = problem.model();
    let mut blank = State {
        sigs: model.sigs.ids().map(|_| TupleSet::empty(1)).collect(),
        fields: model.fields.values().map(|field| TupleSet::empty(field.ty.arity)).collect(),
    };
    let indices = 0..i64::from(problem.sizes().max_seq);
    blank.sigs[SigId::INT] = atoms(universe, |kind| matches!(kind, AtomKind::Int(_)));
    blank.sigs[SigId::SEQ_INT] = atoms(universe, |kind| matches!(kind, AtomKind::Int(n) if indices.contains(n)));
    let mut states = vec![blank];
    for relation in model.relations().filter(|&relation| !model.is_defined(relation)) {
        let mut extended = Vec::new();
        for state in &states {
            let values = match relation {
                Relation::Sig(sig) => sig_values(problem, universe, state, sig)?,
                Relation::Field(field) => field_values(model, state, field)?,
            };
            for value in values {
                let mut state = state.clone();
                match relation {
                    Relation::Sig(sig) => state.sigs[sig] = value,
                    Relation::Field(field) => state.fields[field] = value,
                }
                extended.push(state);
            }
            if extended.len() > MAX_TRACES {
                return None;
            }
        }
        states = extended;
    }
    for state in &mut states {
        state.sigs[SigId::UNIV] = union(state, model.top_level_sigs().chain([SigId::INT]));
    }
    Some(states)
}

fn sig_values(problem: &Problem, universe: &Universe, state: &State, id: SigId) -> Option<Vec<TupleSet>> {
    let (model, size) = (problem.model(), problem.sizes().sigs[id]);
    let sig = &model.sigs[id];
    let upper = match &sig.kind {
        SigKind::Extends(parent) => {
            let siblings = model.sigs.ids().filter(|&other| model.sigs[other].kind == sig.kind);
            state.sigs[*parent].difference(&union(state, siblings))
        }
        SigKind::Subset { parents, .. } => union(state, parents.iter().copied()),
        _ => atoms(universe, |kind| *kind == AtomKind::Object(id)),
    };
    let mut values = subsets(&upper)?;
    values.retain(|value| match sig.multiplicity {
        Multiplicity::One => value.len() == 1,
        Multiplicity::Lone => value.len() <= 1,
        _ => sig.kind != SigKind::TopLevel || !size.is_exact || value.len() == size.atoms as usize,
    });
    Some(values)
}

fn field_values(model: &Model, state: &State, id: FieldId) -> Option<Vec<TupleSet>> {
    let field = &model.fields[id];
    let owners = &state.sigs[field.owner?.sig];
    // Every labelling of the rest is tried, so one order stands for all. An enum's is that of its members.
    if let Some(ordered) = ordered_by(model, id) {
        let atoms: Vec<Atom> = match model.sigs[ordered].is_enum {
            true => model.children(ordered).flat_map(|member| state.sigs[member].atoms().to_vec()).collect(),
            false => state.sigs[ordered].atoms().to_vec(),
        };
        let value = match field.ty.arity {
            2 => TupleSet::from_sorted(1, atoms.iter().take(1).copied().collect()),
            _ => TupleSet::from_unsorted(2, atoms.windows(2).flatten().copied().collect()),
        };
        return Some(vec![owners.product(&value)]);
    }
    let product = |sigs: &Vec<SigId>| sigs[1..].iter().fold(owners.clone(), |all, &sig| all.product(&state.sigs[sig]));
    subsets(&field.ty.products.iter().map(product).reduce(|a, b| a.union(&b))?)
}

/// `None` if there are too many.
fn subsets(upper: &TupleSet) -> Option<Vec<TupleSet>> {
    let each = upper.tuples().powerset().map(|tuples| TupleSet::from_sorted(upper.arity(), tuples.concat()));
    (2usize.saturating_pow(upper.len() as u32) <= MAX_TRACES).then(|| each.collect())
}

fn union(state: &State, sigs: impl Iterator<Item = SigId>) -> TupleSet {
    sigs.fold(TupleSet::empty(1), |all, sig| all.union(&state.sigs[sig]))
}

fn atoms(universe: &Universe, keep: impl Fn(&AtomKind) -> bool) -> TupleSet {
    let kept: Vec<Atom> = universe.iter().filter(|(_, kind)| keep(kind)).map(|(atom, _)| atom).collect();
    TupleSet::from_sorted(1, kept)
}

//! When two traces are the same instance.

use alnico_analyzer::ir::{Atom, AtomKind, Model, State, Trace, TupleSet};
use itertools::Itertools;

/// The same for all lassos that unroll alike: the states of the shortest, and the head of its loop.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(Vec<Vec<TupleSet>>, usize);

pub fn key(model: &Model, trace: &Trace) -> Key {
    key_in_order(model, trace, &interchangeable_atoms(trace).concat())
}

/// The same also for traces that differ only in the names of their atoms.
pub fn class(model: &Model, trace: &Trace) -> Key {
    let groups = interchangeable_atoms(trace);
    let orders = groups.iter().map(|group| group.iter().copied().permutations(group.len())).multi_cartesian_product();
    orders.map(|order| key_in_order(model, trace, &order.concat())).min().unwrap()
}

/// The length and the head of the shortest lasso that unrolls like this one.
pub fn shortest_lasso<T: PartialEq>(states: &[T], mut head: usize) -> (usize, usize) {
    let lap = &states[head..];
    let period = (1..).find(|&period| (0..lap.len()).all(|at| lap[at] == lap[(at + period) % lap.len()])).unwrap();
    while head > 0 && states[head - 1] == states[head + period - 1] {
        head -= 1;
    }
    (head + period, head)
}

/// The atoms of each top-level signature, which the kernel may order as it likes.
fn interchangeable_atoms(trace: &Trace) -> Vec<Vec<Atom>> {
    let objects = trace.universe.iter().filter_map(|(atom, kind)| match kind {
        AtomKind::Object(sig) => Some((*sig, atom)),
        _ => None,
    });
    objects.into_group_map().into_iter().sorted().map(|(_, atoms)| atoms).collect()
}

fn key_in_order(model: &Model, trace: &Trace, order: &[Atom]) -> Key {
    let renamed = |value: &TupleSet| {
        let name =
            |atom: &Atom| order.iter().position(|it| it == atom).map_or(*atom, |place| Atom(u64::MAX - place as u64));
        TupleSet::from_unsorted(value.arity(), value.atoms().iter().map(name).collect())
    };
    let values =
        |state: &State| model.relations().filter(|&it| !model.is_defined(it)).map(|it| renamed(&state[it])).collect();
    let mut states: Vec<Vec<TupleSet>> = trace.states.iter().map(values).collect();
    let (length, head) = shortest_lasso(&states, trace.loop_to.unwrap());
    states.truncate(length);
    Key(states, head)
}

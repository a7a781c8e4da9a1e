//! Random machines over three sets of three atoms, as text and as plain Rust.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;

pub const SETS: [&str; 3] = ["A", "B", "C"];

/// A mask for each set.
pub type State = [u8; 3];

/// A formula about sets `X` and `Y` and the argument, with its meaning on their masks.
type Guard = (&'static str, fn(u8, u8, u8) -> bool);

/// The same with the next value of `X` first.
type Update = (&'static str, fn(u8, u8, u8, u8) -> bool);

const GUARDS: [Guard; 6] = [
    ("p in X", |x, _, p| x & p != 0),
    ("p not in X", |x, _, p| x & p == 0),
    ("p not in X", |x, _, p| x & p == 0),
    ("X in Y", |x, y, _| x & !y == 0),
    ("lone X", |x, _, _| x.count_ones() <= 1),
    ("p in X - Y", |x, y, p| x & !y & p != 0),
];

const UPDATES: [Update; 8] = [
    ("X' = X", |next, x, _, _| next == x),
    ("X' = X", |next, x, _, _| next == x),
    ("X' = X + p", |next, x, _, p| next == x | p),
    ("X' = X + p", |next, x, _, p| next == x | p),
    ("X' = X - p", |next, x, _, p| next == x & !p),
    ("X' = Y", |next, _, y, _| next == y),
    ("X' in X + Y", |next, x, y, _| next & !(x | y) == 0),
    ("p in X'", |next, _, _, p| next & p != 0),
];

struct Action {
    guard: (Guard, usize, usize),
    /// For each set, with the other one that it reads.
    updates: [(Update, usize); 3],
}

pub struct Machine {
    /// How many of the sets start empty. The others start anyhow.
    empty: usize,
    actions: Vec<Action>,
}

impl Machine {
    pub fn random(rng: &mut Rng) -> Machine {
        let action = |rng: &mut Rng| Action {
            guard: (GUARDS[rng.usize(..GUARDS.len())], rng.usize(..3), rng.usize(..3)),
            updates: [(); 3].map(|()| (UPDATES[rng.usize(..UPDATES.len())], rng.usize(..3))),
        };
        Machine { empty: [0, 2, 3, 3][rng.usize(..4)], actions: (0..rng.usize(2..5)).map(|_| action(rng)).collect() }
    }

    pub fn actions(&self) -> std::ops::Range<usize> {
        0..self.actions.len()
    }

    /// It can always rest, so any finite run starts a trace.
    pub fn text(&self) -> String {
        let about = |text: &str, x: usize, y: usize| text.replace('X', SETS[x]).replace('Y', SETS[y]);
        let predicates = self.actions.iter().enumerate().map(|(number, Action { guard: (guard, x, y), updates })| {
            let mut updates = updates.iter().enumerate().map(|(x, (update, y))| about(update.0, x, *y));
            format!("pred a{number}[p: P] {{ {} and {} }}", about(guard.0, *x, *y), updates.join(" and "))
        });
        format!(
            "sig P {{}} var sig A, B, C in P {{}}
            {}
            pred rest {{ A' = A and B' = B and C' = C }}
            fact {{ {} always (rest or some p: P | {}) }}
            check {{ always (A != P or B != P) }} for exactly 3 P, 1.. steps",
            predicates.format("\n"),
            SETS[..self.empty].iter().map(|set| format!("no {set} and")).join(" "),
            self.actions().map(|number| format!("a{number}[p]")).join(" or "),
        )
    }

    pub fn initial(&self) -> BTreeSet<State> {
        all_states().filter(|state| state[..self.empty].iter().all(|&set| set == 0)).collect()
    }

    pub fn successors(&self, state: State, action: usize, atom: usize) -> BTreeSet<State> {
        let (Action { guard: (guard, x, y), updates }, p) = (&self.actions[action], 1 << atom);
        if !guard.1(state[*x], state[*y], p) {
            return BTreeSet::new();
        }
        let values = updates
            .iter()
            .zip(state)
            .map(|((update, y), x)| (0..8).filter(|&next| update.1(next, x, state[*y], p)).collect_vec());
        values.multi_cartesian_product().map(|sets| [sets[0], sets[1], sets[2]]).collect()
    }

    pub fn reachable(&self) -> BTreeSet<State> {
        let mut seen = self.initial();
        let mut pending = seen.iter().copied().collect_vec();
        while let Some(state) = pending.pop() {
            for (action, atom) in self.actions().cartesian_product(0..3) {
                pending.extend(self.successors(state, action, atom).into_iter().filter(|&next| seen.insert(next)));
            }
        }
        seen
    }
}

fn all_states() -> impl Iterator<Item = State> {
    itertools::iproduct!(0..8, 0..8, 0..8).map(State::from)
}

//! Random counters in the three notations, against a search over the machine's integers.

use std::collections::BTreeSet;

use alnico_analyzer::{Caveat, Settings, Verdict};
use fastrand::Rng;
use itertools::Itertools;

use crate::{load_as, seeds, solve};

const NAMES: [&str; 2] = ["x", "y"];
/// How many actions a run takes at most.
const LENGTH: usize = 4;

type State = [i64; 2];

/// `source < limit`, or `source > limit`.
struct Test {
    source: usize,
    is_upper: bool,
    limit: i64,
}

/// `target := operation[source, amount]`
struct Action {
    guard: Option<Test>,
    target: usize,
    operation: &'static str,
    source: usize,
    amount: i64,
}

struct Machine {
    start: State,
    actions: Vec<Action>,
    invariant: Test,
}

impl Test {
    fn random(rng: &mut Rng, reach: i64) -> Test {
        let (source, is_upper) = (rng.usize(..2), rng.bool());
        Test { source, is_upper, limit: rng.i64(1..=reach) * if is_upper { 1 } else { -1 } }
    }

    fn holds(&self, state: State) -> bool {
        if self.is_upper { state[self.source] < self.limit } else { state[self.source] > self.limit }
    }

    fn text(&self, prefix: &str, suffix: &str) -> String {
        format!("{prefix}{}{suffix} {} {}", NAMES[self.source], if self.is_upper { "<" } else { ">" }, self.limit)
    }
}

impl Action {
    fn random(rng: &mut Rng) -> Action {
        let (guard, operation) =
            (rng.bool().then(|| Test::random(rng, 6)), rng.choice(["plus", "minus", "mul"]).unwrap());
        Action { guard, target: rng.usize(..2), operation, source: rng.usize(..2), amount: rng.i64(1..4) }
    }

    fn after(&self, mut state: State) -> Option<State> {
        let is_enabled = self.guard.as_ref().is_none_or(|guard| guard.holds(state));
        state[self.target] = match self.operation {
            "plus" => state[self.source] + self.amount,
            "minus" => state[self.source] - self.amount,
            _ => state[self.source] * self.amount,
        };
        is_enabled.then_some(state)
    }

    /// The guard, the target and the value.
    fn texts(&self, prefix: &str) -> (String, &'static str, String) {
        let guard = self.guard.as_ref().map_or("0 = 0".to_owned(), |guard| guard.text(prefix, ""));
        (guard, NAMES[self.target], format!("{}[{prefix}{}, {}]", self.operation, NAMES[self.source], self.amount))
    }
}

impl Machine {
    fn reachable(&self, length: usize) -> BTreeSet<State> {
        (0..length).fold([self.start].into(), |states, _| {
            let next =
                states.iter().cartesian_product(&self.actions).filter_map(|(&state, action)| action.after(state));
            next.chain(states.iter().copied()).collect()
        })
    }

    fn electrum(&self, rng: &mut Rng) -> String {
        let action = |action: &Action| {
            let ((guard, target, value), other) = (action.texts("C."), NAMES[1 - action.target]);
            let effect = match rng.u8(..4) {
                0 => format!("{guard} and C.{target}' = {value}"),
                1 => format!("{guard} and {target}' = {target} ++ C -> {value}"),
                2 => format!("({guard} implies C.{target}' = {value}) and ({guard} or {target}' = {target})"),
                _ => format!("(some v: Int | {guard} and v = {value} and C.{target}' = v)"),
            };
            format!("({effect} and {other}' = {other})")
        };
        let (actions, [x, y]) = (self.actions.iter().map(action).join(" or "), self.start);
        format!(
            "one sig C {{ var x, y: Int }}
             fact {{ C.x = {x} and C.y = {y} and always ({actions} or x' = x and y' = y) }}
             check {{ always {} }} for {} steps",
            self.invariant.text("C.", ""),
            LENGTH + 1
        )
    }

    fn dynalloy(&self) -> String {
        let action = |action: &Action| {
            let (guard, target, value) = action.texts("");
            format!("([{guard}]?; {target} := {value})")
        };
        let (actions, [x, y]) = (self.actions.iter().map(action).join(" + "), self.start);
        format!(
            "assertCorrectness safe[x, y: Int] {{ pre {{ x = {x} and y = {y} }} program {{ ({actions})* }} post {{ {} }} }}
             check safe lurs {LENGTH}",
            self.invariant.text("", "'")
        )
    }

    fn dash(&self) -> String {
        let transition = |(number, action): (usize, &Action)| {
            let (guard, target, value) = action.texts("");
            format!("trans t{number} {{ when {guard} do {target}' = {value} }}")
        };
        let (transitions, [x, y]) = (self.actions.iter().enumerate().map(transition).join(" "), self.start);
        format!(
            "state S {{ x: one Int  y: one Int  init {{ x = {x} and y = {y} }} default state A {{ {transitions} trans idle {{}} }} }}
             check {{ all s: DshSnapshot | {} }} for exactly {} DshSnapshot",
            self.invariant.text("s.S_", ""),
            LENGTH + 1
        )
    }
}

#[test]
fn random_counters_pass_cleanly_only_if_they_hold_of_all_integers() {
    for seed in seeds(0..60) {
        let rng = &mut Rng::with_seed(seed);
        let actions = (0..rng.usize(1..4)).map(|_| Action::random(rng)).collect();
        let machine = Machine { start: [rng.i64(-3..4), rng.i64(-3..4)], actions, invariant: Test::random(rng, 14) };
        let reachable = machine.reachable(LENGTH);
        let holds = reachable.iter().all(|&state| machine.invariant.holds(state));
        // The last snapshot of a Dash+ path may take one step more, back into the path.
        let attempted = machine.reachable(LENGTH + 1);
        let fits =
            |bits: u32| attempted.iter().flatten().all(|value| (-1 << (bits - 1)..1 << (bits - 1)).contains(value));
        for (path, text) in
            [("m.als", machine.electrum(rng)), ("m.dals", machine.dynalloy()), ("m.dsh", machine.dash())]
        {
            let (_, answer, _) = solve(&load_as(path, &text), &Settings { notes: false, ..Settings::default() });
            let context = format!("seed {seed}: {answer:?}\n{text}");
            match (answer.verdict, &answer.caveats[..]) {
                (Verdict::Sat, []) => assert!(!holds, "{context}"),
                (Verdict::Unsat, []) => assert!(holds, "{context}"),
                (Verdict::Unsat, [Caveat::LimitedByWidth]) => assert!(!fits(answer.bitwidth.unwrap()), "{context}"),
                _ => panic!("{context}"),
            }
            assert!(answer.widened_from.is_none() || !fits(4), "{context}");
            let is_proof = answer.verdict == Verdict::Unsat && answer.is_complete && answer.caveats.is_empty();
            assert!(
                !is_proof || machine.reachable(12).iter().all(|&state| machine.invariant.holds(state)),
                "{context}"
            );
        }
    }
}

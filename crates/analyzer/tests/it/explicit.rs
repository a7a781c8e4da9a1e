//! The engine that visits the reachable states, against counts and distances that are known.

use alnico_analyzer::{Control, Finding, Levers, Move, Options};

/// The length of a shortest trace, or else the number of states that were visited to show that there is none.
fn search(text: &str) -> Result<usize, Option<usize>> {
    let levers = crate::going_first(Levers::EXPLICIT, Levers::ALL);
    let mut solver = crate::load(text).solver(0, &Options { levers, symmetry: 0, ..Options::default() }).unwrap();
    match solver.find(Move::Next, &Control::default()).unwrap() {
        Finding::Instance(instance) => Ok(instance.trace().states.len()),
        _ => Err(solver.proof().and_then(|proof| proof.states_visited)),
    }
}

const PEGS: &str = "open util/ordering[Disc] enum Peg { A, B, C } sig Disc { var on: Peg }
    pred move[d: Disc, to: Peg] { no d.prevs & on.(d.on + to) and on' = on ++ d -> to }
    fact { Disc.on = A and always (on' = on or some d: Disc, to: Peg | move[d, to]) }";

#[test]
fn it_finds_a_shortest_trace() {
    assert_eq!(search(&format!("{PEGS} run {{ eventually Disc.on = C }} for 5 but 40 steps")), Ok(32));
    assert!(search(&format!("{PEGS} run {{ eventually Disc.on = C }} for 5 but 31 steps")).is_err());
}

#[test]
fn it_visits_each_reachable_state_once() {
    assert_eq!(search(&format!("{PEGS} check {{ always lone on - on' }} for 5 but 40 steps")), Err(Some(243)));
}

#[test]
fn it_picks_every_value_that_a_step_leaves_open() {
    let shrinking = "sig A {} var sig S, T in A {} fact { S = A and no T and always (S' in S and T' in A - S) }";
    assert_eq!(search(&format!("{shrinking} check {{ always no S & T }} for exactly 4 A")), Err(Some(81)));
}

#[test]
fn it_leaves_out_what_the_goal_does_not_depend_on() {
    let noise = "sig A { var noise: set A } fact { always noise' != noise }";
    let flags = "var sig S, T in A {} fact { no S + T and always (S' = A and T' = S) }";
    assert_eq!(search(&format!("{noise} {flags} check {{ always T in S }} for exactly 6 A")), Err(Some(3)));
}

#[test]
fn a_path_that_leads_nowhere_is_no_trace() {
    let dead_end = "one sig C { var n: Int } fact { C.n = 0 and always (C.n < 2 and C.n' in 0 + 1 + 2) }";
    assert!(search(&format!("{dead_end} check {{ always C.n != 2 }}")).is_err());
}

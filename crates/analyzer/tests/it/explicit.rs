//! The engine that visits the reachable states, against counts and distances that are known.

use alnico_analyzer::{Control, Finding, Levers, Move, Options};

/// The length of a shortest trace, or else the number of states that were visited to show that there is none.
fn search(text: &str) -> Result<usize, Option<usize>> {
    search_with(text, Options { symmetry: 0, ..Options::default() })
}

fn search_with(text: &str, options: Options) -> Result<usize, Option<usize>> {
    let levers = crate::going_first(Levers::EXPLICIT, options.levers);
    let mut solver = crate::load(text).solver(0, &Options { levers, ..options }).unwrap();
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

const STAGES: &str = "sig P {} var sig A, B in P {}
    fact { no A + B and always (A' = A and B' = B or some p: P | A' = A + p and B' = B or p in A and A' = A and B' = B + p) }";

#[test]
fn it_visits_one_state_for_all_its_renamings() {
    let text = format!("{STAGES} check {{ always B in A }} for exactly 6 P, 20 steps");
    assert_eq!([search(&text), search_with(&text, Options::default())], [Err(Some(729)), Err(Some(28))]);
}

#[test]
fn a_path_through_renamed_states_is_a_trace() {
    let text = format!("{STAGES} run {{ eventually (B = P) }} for exactly 30 P, 70 steps");
    let options = Options { levers: Levers::ALL.without(Levers::WALKS), ..Options::default() };
    assert_eq!(search_with(&text, options), Ok(61));
}

#[test]
fn a_walk_finds_a_goal_that_one_kind_of_action_spoils() {
    let text = "sig P {} var sig Done, Lost in P {}
        fact { no Done + Lost and always some p: P | Done' = Done + p and Lost' = Lost or Done' = Done and Lost' = Lost + p }
        run { eventually (Done = P and no Lost) } for exactly 40 P, 1.. steps";
    assert_eq!(search_with(text, Options { symmetry: 0, shortest: false, ..Options::default() }), Ok(41));
}

#[test]
fn it_leaves_out_a_variable_that_the_actions_only_write() {
    let text = "sig P { var log: set P } var sig On in P {}
        fact { no On + log.P and always some p: P | On' = p and log' = log + On -> p or no On' and log' = log + p -> p }
        check { always lone On } for exactly 6 P";
    assert_eq!(search(text), Err(Some(7)));
}

#[test]
fn it_decides_liveness() {
    let ring = "open util/ordering[P] sig P {} var one sig At in P {}
        fact { At = first and always (At' = At or At' = At.(next + last -> first)) }";
    let fair = "(always eventually At' != At) implies";
    let check = |property: &str| search(&format!("{ring} check {{ {fair} {property} }} for 40 but 1.. steps"));
    assert!(matches!(check("always eventually At = last"), Err(Some(_))));
    assert_eq!(check("eventually always At != last"), Ok(40));
}

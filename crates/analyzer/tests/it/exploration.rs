//! Moves between instances, none of which repeats or skips one.

use alnico_analyzer::{Control, Exploration, Explorer, LoadOptions, Memory, Options, Settings, Spec};
use itertools::Itertools;

use crate::load;

fn start(text: &str) -> Explorer {
    let settings = Settings { options: Options { symmetry: 0, ..Options::default() }, ..Settings::default() };
    Explorer::start(&load(text), 0, &settings, &Control::default()).1.unwrap()
}

/// The values of these rows at a position of the present trace.
fn at(explorer: &Explorer, names: &[&str], position: usize) -> String {
    let listing = explorer.current().unwrap();
    names
        .iter()
        .map(|name| listing.format(listing.row(name).unwrap().at(listing.moment_at(position)).unwrap(), false))
        .join(" ")
}

/// What `look` sees at first and after each move, until the move leads nowhere.
fn exhaust(explorer: &mut Explorer, exploration: Exploration, look: impl Fn(&Explorer) -> String) -> Vec<String> {
    let mut seen = vec![look(explorer)];
    while explorer.explore(exploration, &Control::default()).unwrap() {
        seen.push(look(explorer));
    }
    seen
}

const SWITCHES: &str = "abstract sig Switch {} one sig X, Y extends Switch {} sig Wired in Switch {}
    var sig On in Switch {} run {} for 2 but 3 steps";

#[test]
fn each_configuration_comes_once() {
    let seen = exhaust(&mut start(SWITCHES), Exploration::NewConfiguration, |it| at(it, &["Wired"], 0));
    assert!(seen.len() == 4 && seen.iter().all_unique(), "{seen:?}");
}

#[test]
fn each_initial_state_comes_once() {
    let mut explorer = start("var sig Car {} var sig Taxi extends Car {} run {} for 2");
    let raw = |it: &Explorer| format!("{:?}", it.current().unwrap().instance.trace().states[0]);
    let seen = exhaust(&mut explorer, Exploration::NewInitialState, raw);
    assert!(seen.len() == 9 && seen.iter().all_unique(), "{seen:?}");
}

#[test]
fn a_fork_keeps_the_past_and_tries_each_next_state() {
    let mut explorer = start(SWITCHES);
    let past = |it: &Explorer| at(it, &["Wired", "On"], 0) + &at(it, &["On"], 1);
    let before = past(&explorer);
    let seen = exhaust(&mut explorer, Exploration::Fork(1), |it| {
        assert_eq!(past(it), before);
        at(it, &["On"], 2)
    });
    assert!(seen.len() == 4 && seen.iter().all_unique(), "{seen:?}");
}

#[test]
fn going_back_loses_no_instance() {
    let mut explorer = start("abstract sig A {} one sig X, Y extends A {} sig S in A {} run {}");
    let first = at(&explorer, &["S"], 0);
    let moves = [Exploration::Back, Exploration::Next, Exploration::Next, Exploration::Back, Exploration::Back];
    assert_eq!(moves.map(|it| explorer.explore(it, &Control::default()).unwrap()), [false, true, true, true, true]);
    let seen = exhaust(&mut explorer, Exploration::Next, |it| at(it, &["S"], 0));
    assert!(seen[0] == first && seen.len() == 4 && seen.iter().all_unique(), "{seen:?}");
}

#[test]
fn a_program_forks_at_its_next_choice() {
    let text = "abstract sig V {} one sig P, Q, R extends V {}
        program walk[x: V] { assume x = P; x := Q; (x := P + x := R); (x := Q)* }
        run walk for 1 lurs 2";
    let spec = Spec::load(&["m.dals".into()], &Memory(&[("m.dals", text)]), &LoadOptions::default()).unwrap();
    let start = || Explorer::start(&spec, 0, &Settings::default(), &Control::default()).1.unwrap();
    let run =
        |it: &Explorer| (0..it.current().unwrap().story.moments.len()).map(|moment| at(it, &["x"], moment)).join("");
    let sorted =
        |runs: Vec<String>| runs.iter().map(|run| run.replace(['{', '}', '$', '0'], "")).sorted().collect_vec();

    let branches = sorted(exhaust(&mut start(), Exploration::Fork(0), run));
    assert_eq!(branches.iter().map(|run| &run[..3]).collect_vec(), ["PQP", "PQR"]);
    let endings = sorted(exhaust(&mut start(), Exploration::Fork(2), run));
    assert!(endings.len() == 2 && endings[0].len() == 3 && endings[1].starts_with(&endings[0]), "{endings:?}");
    assert_eq!(sorted(exhaust(&mut start(), Exploration::Next, run)), ["PQP", "PQPQ", "PQPQQ", "PQR", "PQRQ", "PQRQQ"]);
    assert_eq!(exhaust(&mut start(), Exploration::NewInitialState, run).len(), 1);
}

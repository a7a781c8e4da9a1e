//! The engines that run beside the bounded search, each made to answer first.

use std::collections::BTreeSet;

use alnico_analyzer::{Control, Finding, Levers, Move, Options, Settings, Spec};
use fastrand::Rng;

/// Processes that mark one another along a static graph. Whether the property holds depends on the graph.
fn network(rng: &mut Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let graph =
        pick(&["all p: P | one p.link", "link = ~link", "no ^link & iden", "all p: P | P in p.^link", "lone link"]);
    let start = pick(&["On = Root", "no On", "On in Root + Root.link"]);
    let action = pick(&[
        "p in On and On' = On + p.link",
        "p in On and On' = On - p + p.link",
        "some p.link & On and On' = On + p",
        "p.link in On and On' = On + p",
    ]);
    let idle = pick(&["or On' = On", ""]);
    let property = pick(&[
        "always lone On",
        "always On in Root.*link",
        "always On in *link.Root",
        "always (some On implies always some On)",
        "eventually always On' = On",
        "always (On = P implies once some Root & On)",
    ]);
    format!(
        "sig P {{ link: set P }} one sig Root in P {{}} var sig On in P {{}}
         fact {{ ({graph}) and {start} and always ((some p: P | {action}) {idle}) }}
         check {{ {property} }} for 3 but 9 steps"
    )
}

/// The length of the first trace, or else whether there is none of any length.
fn first(spec: &Spec, levers: Levers, jobs: usize) -> Result<usize, bool> {
    match spec.solver(0, &Options { levers, jobs, ..Options::default() }).unwrap().find(Move::Next, &Control::default())
    {
        Ok(Finding::Instance(instance)) => Ok(instance.trace().states.len()),
        Ok(finding) => Err(matches!(finding, Finding::None)),
        Err(fault) => panic!("{fault}"),
    }
}

#[test]
fn proofs_of_each_kind_agree_with_the_plain_search() {
    let mut proofs = [0; 3];
    for seed in crate::seeds(0..40) {
        let text = network(&mut Rng::with_seed(seed));
        let spec = crate::load(&text);
        let plain = first(&spec, Levers::NONE, 1);
        for (engine, proofs) in crate::ENGINES.into_iter().zip(&mut proofs) {
            let answer = first(&spec, crate::going_first(engine, Levers::ALL), 1 + seed as usize % 4);
            assert_eq!(answer.ok(), plain.ok(), "{text}");
            *proofs += usize::from(answer == Err(true));
        }
    }
    assert!(proofs.iter().all(|&count| count > 0), "an engine never answered: {proofs:?}");
}

#[test]
fn an_instance_found_without_symmetry_breaking_is_one_of_the_usual_ones() {
    let spec = crate::load("sig N { e: set N } run { some n: N | one n.e and no e.n and no ^e & iden } for 3");
    let all = |levers| {
        let mut solver = spec.solver(0, &Options { levers, ..Options::default() }).unwrap();
        let found: Vec<_> =
            std::iter::from_fn(|| solver.next_instance().unwrap()).map(|it| format!("{:?}", it.trace())).collect();
        (found.len(), BTreeSet::from_iter(found))
    };
    assert_eq!(all(Levers::ALL.without(Levers::HEAD_START)), all(Levers::ALL.without(Levers::RIVAL)));
}

/// The pigeons take one step each to settle, and to show that they cannot be quicker is hard.
fn pigeons(count: usize) -> String {
    format!(
        "sig Pigeon {{}} var sig Settled in Pigeon {{}}
         fact {{ no Settled and always lone Settled' - Settled }}
         run {{ eventually always Settled = Pigeon }} for exactly {count} Pigeon, 200 steps"
    )
}

#[test]
fn a_trace_that_takes_too_long_to_shorten_is_given_and_says_so() {
    let options = Options { shortest: false, symmetry: 0, ..Options::default() };
    let settings = Settings { options, timeout: Some(std::time::Duration::from_secs(30)), ..Settings::default() };
    let solve = |count| crate::solve(&crate::load(&pigeons(count)), &settings).1;
    let (easy, hard) = (solve(3), solve(15));
    assert_eq!((easy.states, easy.is_shortest), (Some(4), Some(true)));
    assert_eq!((hard.states >= Some(16), hard.is_shortest), (true, Some(false)));
}

#[test]
fn a_search_that_is_cut_short_says_how_far_it_got() {
    let options = Options { symmetry: 0, ..Options::default() };
    let mut solver = crate::load(&pigeons(30)).solver(0, &options).unwrap();
    assert!(solver.find(Move::Next, &Control::default().with_budget(100_000)).is_err());
    assert!(solver.checked_steps().is_some_and(|steps| (3..=30).contains(&steps)), "{:?}", solver.checked_steps());
}

#[test]
fn a_run_whose_iterations_take_too_long_to_cut_down_says_so() {
    let text = "sig Pigeon {}
        act settle[s: set Pigeon] { pre {} post { s in s' and lone s' - s } }
        assertCorrectness slow[s: set Pigeon] { pre { no s } program { (settle[s])* } post { s' != Pigeon } }
        check slow for exactly 16 Pigeon lurs 32";
    let options = Options { shortest: false, symmetry: 0, ..Options::default() };
    let settings = Settings { options, timeout: Some(std::time::Duration::from_secs(30)), ..Settings::default() };
    assert_eq!(crate::solve(&crate::load_as("m.dals", text), &settings).1.is_shortest, Some(false));
}

#[test]
fn the_path_that_pdr_finds_becomes_a_shortest_trace() {
    let counter = "one sig C { var n: Int } fact { C.n = 0 and always C.n' in C.n + C.n.next + 0 }";
    for (property, states) in [("always C.n < 6", 7), ("(always C.n' != C.n) implies eventually always C.n < 4", 5)] {
        let spec = crate::load(&format!("{counter} check {{ {property} }} for 1.. steps"));
        let levers = crate::going_first(Levers::PROOFS, Levers::ALL);
        let mut solver = spec.solver(0, &Options { levers, ..Options::default() }).unwrap();
        assert_eq!(solver.next_instance().unwrap().unwrap().trace().states.len(), states);
        assert_eq!(solver.statistics().variables, 0, "the bounded search never began");
    }
}

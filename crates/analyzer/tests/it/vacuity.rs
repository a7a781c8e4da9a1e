//! Passes that a deadlock or contradictory facts account for, and actions that never happen.

use std::collections::BTreeSet;

use alnico_analyzer::{Answer, Caveat, Options, Settings, Verdict};
use fastrand::Rng;
use itertools::Itertools;

use crate::{load, load_as, seeds, solve};

fn examine(path: &str, text: &str) -> (Answer, Vec<String>) {
    let (_, answer, remarks) = solve(&load_as(path, text), &Settings::default());
    (answer, remarks.notes.iter().map(|note| format!("{}: {}", note.code, note.message)).collect())
}

fn is_vacuous(path: &str, text: &str) -> bool {
    let (answer, _) = examine(path, text);
    assert_eq!(answer.verdict, Verdict::Unsat, "{text}");
    answer.caveats.contains(&Caveat::Vacuous)
}

#[test]
fn a_vacuous_pass_is_as_expected_only_with_an_expect() {
    let model = "sig A {} fact { some A and no A } check { one A }";
    let (bare, expecting) = (examine("m.als", model).0, examine("m.als", &format!("{model} expect 0")).0);
    assert_eq!((bare.verdict, bare.is_expected(), expecting.is_expected()), (Verdict::Unsat, false, true));
    assert_eq!(expecting.caveats, [Caveat::Vacuous]);
    let program = "assertCorrectness p[x: Int] { pre {} program { [x != x]? } post { x' = 0 } } check p";
    assert!(is_vacuous("m.dals", program));
}

#[test]
fn a_premise_that_never_holds_is_only_noted() {
    assert!(examine("m.als", "sig A {} fact { no A } check { all a: A | a != a }").0.is_expected());
}

#[test]
fn a_run_that_fairness_or_a_premise_sets_aside_is_no_deadlock() {
    let model = "var lone sig Lost {} fact { no Lost and always (Lost' = Lost or no Lost and some Lost') }";
    assert!(!is_vacuous("m.als", &format!("{model} fact {{ always eventually no Lost }} check {{ always no Lost }}")));
    let forced =
        "var lone sig A, B {} fact { no A + B and always (B' = B and (some A implies some B') or some A and some B') }";
    assert!(!is_vacuous("m.als", &format!("{forced} check {{ (always no B) implies always no A }}")));
    assert!(!is_vacuous("m.als", &format!("{forced} check {{ always (some A implies eventually some B) }}")));
}

#[test]
fn a_dead_end_is_found_beside_fairness_and_in_a_signature_fact() {
    let model =
        "var lone sig Lost, Tick {} fact { no Lost and always (no Lost and Tick' != Tick or some Tick' & Lost) }";
    assert!(is_vacuous("m.als", &format!("{model} fact {{ always eventually some Tick }} check {{ always no Lost }}")));
    let stuck = "one sig M { var lost: lone M } { no lost or no lost' & lost and some lost' } fact { no lost }";
    assert!(is_vacuous("m.als", &format!("{stuck} check {{ always no lost }}")));
}

#[test]
fn a_path_that_ends_early_hides_a_counterexample_only_if_it_cannot_go_on() {
    let chart = |action: &str| {
        format!(
            "state S {{ n: one Int  default state A {{ trans left {{ goto B }} trans right {{ goto C }} }}
             state B {{ trans on {{ do {action} goto C }} }} state C {{}} }}"
        )
    };
    let check = |formula| format!("check {{ {formula} }} for exactly 4 DshSnapshot");
    let (avoids, arrives) = ("no s: DshSnapshot | S_B in s.dsh_conf0", "some s: DshSnapshot | S_C in s.dsh_conf0");
    assert!(is_vacuous("m.dsh", &(chart("n' != n'") + &check(avoids))));
    assert!(!is_vacuous("m.dsh", &(chart("n' = n") + &check(arrives))));
}

#[test]
fn a_transition_that_is_never_taken_is_named() {
    let chart = "state S { n: one Int  init { n = 0 } default state A { trans stay {} trans leave { when n = 1 } } }";
    for check in ["check { always n = 0 }", "check { all s: DshSnapshot | s.S_n = 0 } for exactly 3 DshSnapshot"] {
        let notes = examine("m.dsh", &format!("{chart} {check}")).1;
        assert!(matches!(&notes[..], [note] if note.starts_with("dead-action") && note.contains("leave")), "{notes:?}");
    }
}

#[test]
fn a_question_that_is_too_hard_is_said_to_be_open() {
    let text =
        "sig Hole {} sig Bird { nest: disj one Hole } check { nest in Bird -> Hole } for exactly 15 Bird, 14 Hole";
    let settings = Settings { options: Options { symmetry: 0, ..Options::default() }, ..Settings::default() };
    let (_, answer, remarks) = solve(&load(text), &settings);
    assert_eq!((answer.verdict, &answer.caveats[..]), (Verdict::Unsat, &[Caveat::PerhapsVacuous][..]));
    assert_eq!(remarks.notes[0].code, "undecided");
}

const NODES: usize = 5;

/// Each says that a run from node 0 never comes to the last node.
const SAFETY: [&str; 8] = [
    "always At != BAD",
    "not eventually At = BAD",
    "always At' != BAD",
    "always (At != BAD implies after At != BAD)",
    "always historically At != BAD",
    "(no At) releases At != BAD",
    "all n: Node | always (At = n implies n != BAD)",
    "(always some At) and not (some At until At = BAD)",
];

#[test]
fn random_graphs_are_vacuous_exactly_where_the_bad_node_leads_nowhere() {
    for seed in seeds(0..120) {
        let mut rng = Rng::with_seed(seed);
        let edges = (0..rng.usize(3..9)).map(|_| (rng.usize(..NODES), rng.usize(..NODES))).unique().collect_vec();
        let later = |start: usize| {
            (0..NODES).fold(BTreeSet::new(), |nodes, _| {
                edges.iter().filter(|(from, _)| *from == start || nodes.contains(from)).map(|edge| edge.1).collect()
            })
        };
        let goes_on = |node| later(node).into_iter().any(|other| later(other).contains(&other));
        let (bad, reached) = (NODES - 1, later(0));

        let name = |&(from, to): &(usize, usize)| format!("go{from}{to}");
        let text = format!(
            "enum Node {{ {} }} var one sig At in Node {{}} {} fact {{ At = N0 and always ({}) }} check {{ {} }} for {}",
            (0..NODES).map(|node| format!("N{node}")).join(", "),
            edges
                .iter()
                .map(|edge| format!("pred {} {{ At = N{} and At' = N{} }}", name(edge), edge.0, edge.1))
                .join(" "),
            edges.iter().map(name).join(" or "),
            rng.choice(SAFETY).unwrap().replace("BAD", &format!("N{bad}")),
            rng.choice(["1.. steps", "12 steps"]).unwrap()
        );
        let (answer, notes) = examine("m.als", &text);
        let context = format!("seed {seed}: {notes:?}\n{text}");
        let fails = reached.contains(&bad) && goes_on(bad);
        assert_eq!(answer.verdict, if fails { Verdict::Sat } else { Verdict::Unsat }, "{context}");
        let is_vacuous = !fails && (reached.contains(&bad) || !goes_on(0));
        assert_eq!(answer.caveats, Vec::from_iter(is_vacuous.then_some(Caveat::Vacuous)), "{context}");
        for edge in edges.iter().filter(|_| !fails && !is_vacuous && edges.len() > 1) {
            let is_named = notes.iter().any(|note| note.starts_with("dead-action") && note.contains(&name(edge)));
            assert_eq!(is_named, edge.0 != 0 && !reached.contains(&edge.0), "{context}");
        }
    }
}

#[test]
fn a_step_that_looks_two_ahead_still_binds_the_next_state() {
    let model = "var lone sig A, B {} fact { no A + B and always (A' = A and B' = B or no A' and some B'') }";
    assert!(!is_vacuous("m.als", &format!("{model} check {{ always no A }}")));
}

//! Dash+: what the random statecharts do not reach.

mod chart;
mod ctl;
mod ctl_checker;
mod ctl_random;
mod generate;
mod interpreter;
pub mod random;
mod text;

use alnico_analyzer::{Settings, Spec};
use expect_test::{Expect, expect};
use itertools::Itertools;

use crate::{load_as, solve};

/// Each command comes out as its `expect` says.
fn holds(text: &str) -> Spec {
    let spec = load_as("m.dsh", text);
    for heading in spec.commands() {
        let found = spec.solver(heading.index, &Default::default()).unwrap().next_instance().unwrap();
        assert_eq!(found.is_some(), heading.expects_instance(), "{heading} (command {})", heading.index);
    }
    spec
}

fn findings(text: &str, expected: Expect) {
    let (_, answer, remarks) = solve(&load_as("m.dsh", text), &Settings::default());
    assert!(answer.is_expected());
    let length = |finding: &alnico_analyzer::Discovery| {
        finding.run.as_ref().map(|run| format!(" ({})", run.trace().states.len()))
    };
    let lines = remarks
        .findings
        .iter()
        .map(|it| format!("{}: {}{}", it.note.code, it.note.message, length(it).unwrap_or_default()));
    // Whether the proof or the bounded search answers first is a race.
    let text = lines.sorted().join("\n").replace(" in any run at this scope", "").replace(" within 10 snapshots", "");
    expected.assert_eq(&text);
}

#[test]
fn the_example_of_the_manual_comes_out_as_it_says() {
    let page = include_str!("../../../../../docs/dash.md");
    let spec = holds(page.split("```alloy").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!((spec.commands().len(), spec.warnings().len()), (3, 0));
}

#[test]
fn properties_name_things_as_the_model_does() {
    holds(
        "sig Id {}
        state R {
          max: lone Id  init { no max }
          conc P [Id] {
            env event go {}
            default state A { trans t { on go goto B do max' = thisP } }
            state B {}
          }
        }
        check { always all i: Id | P[i]/t implies (P[i]/B and not P[i]/A and max = i and before P[i]/go) } for 2
        check { always all i: Id | enabled[P[i]/t] implies (P[i]/A and P[i]/go) } for 2
        check { always (max' != max implies after t) } for 2
        check { always stable } for 2 expect 1
        check { always (stable iff dsh_stable = True) } for 2
        run { some i: Id | P[i] and R_P_A_t[i] } for 2",
    );
}

#[test]
fn each_command_has_its_own_method() {
    holds(
        "state R { default state A { trans t { goto B } } state B {} }
        check { eventually B }
        check { R_B in DshSnapshot/last.dsh_conf0 } for 2 DshSnapshot
        check { all s: Snapshot | R_A_t_pre[s] iff R_A in s.conf } for 3 Snapshot, 2 EventLabel
        run { some s, sn: DshSnapshot | R_A_t[s, sn] } for 2 DshSnapshot
        check { dsh_reachability implies ag (A implies ax B) } for 3 DshSnapshot
        check { ag R/A in conf } for 2 DshSnapshot expect 1",
    );
}

#[test]
fn ctl_variants_restrict_the_paths() {
    let chart = "state R { default state A { trans stay {} trans go { goto B } } state B {} }
        fun atB: set DshSnapshot { dsh_conf0.R_B }";
    holds(&format!(
        "open util/tcmcfc[DshSnapshot] {chart} check {{ fc = atB implies ctlfc_mc[af[atB]] }} for 4 DshSnapshot"
    ));
    for variant in ["path", "subgraph"] {
        for scope in ["3", "3 but 3 DshSnapshot"] {
            holds(&format!(
                "open util/tcmc_{variant}[DshSnapshot] {chart} check {{ ctl_mc[af[atB]] }} for {scope} expect 1"
            ));
        }
    }
}

#[test]
fn entry_and_exit_write_only_when_they_apply() {
    holds(
        "one sig V {}
        state R {
          env event e {}
          lit, left: lone V  init { no left }
          default state Off { enter { no lit } exit { some left } trans t { on e goto On } }
          state On { enter { some lit } trans again {} }
        }
        check { always (On iff some lit) }
        check { always (On iff some left) }
        run { eventually again }",
    );
}

#[test]
fn buffers_take_their_scopes_by_name() {
    holds(
        "sig M {}
        state R {
          requests, messages: buf[M]  init { no requests + messages }
          trans a { do some m: M | requests.add[m] }
          trans b { do some m: M | add[messages, messages', m] }
        }
        run { eventually (#requests = 1 and #messages = 2) } for 1 requests, 2 messages
        run { eventually #requests = 2 } for 1 requests, 2 messages expect 0",
    );
}

#[test]
fn older_dialects_mean_the_same() {
    holds(
        "{escape} one sig V {} {/escape}
        conc state [Id] P {
          env event go {}
          x: lone Id  init { no x }
          action mark [x' = this] {}  condition fresh [no x] {}
          def trans Move [to: State, e: Event] { on e when fresh do mark goto to }
          default state A { trans first { Move[B, go] } }
          state B {}  state C {}
          trans drop { from B, C goto A }
        }
        conc state Q { default state D {} state E {} trans { from * goto E } }
        check { always all i: Id | P[i]/B implies P[i]/x = i } for 2
        run { eventually drop_B and eventually Q/E } for 2
        run { eventually drop_C } for 2 expect 0",
    );
}

#[test]
fn a_bound_may_name_another_variable() {
    holds(
        "sig M {}
        state R {
          members: set M
          conc P [M] { peer: lone members - thisP  rank: members -> one members  trans t { do some peer' } }
        }
        check { always all m: M | P[m]/peer in members - m and P[m]/rank.M = members } for 2
        run { some peer } for 2",
    );
}

#[test]
fn a_path_that_always_ends_early_is_noted() {
    let text = "state R { default state A { trans t { goto B } } state B { trans stuck { do some none } } }
        check { no DshSnapshot } for 3 DshSnapshot";
    let (_, _, remarks) = solve(&load_as("m.dsh", text), &Settings::default());
    assert_eq!(remarks.notes.iter().map(|note| note.code).collect_vec(), ["deadlock"]);
}

#[test]
fn a_survey_finds_what_is_never_reached() {
    findings(
        "sig Id {}
        state R { conc P [Id] {
          default state A { trans never { when some none goto B } trans idle {} }
          state B { default state Inner {} }
        } }",
        expect![[r#"
            unfired-transition: the transition `P/A/never` is not taken by any copy
            unreached-state: the state `P/B` is not reached by any copy"#]],
    );
}

#[test]
fn a_survey_tells_dead_ends_from_actions_that_are_only_hard_to_read() {
    findings(
        "sig V {}
        state R {
          x: set V  n: Int  init { no x and n = 5 }
          trans count { do n' = plus[n, 1] }
          trans grow { when some V - x do x in x' and one x' - x }
          trans shrink { when x = V do #x' < #x }
        }",
        expect![[r#"
            dead-end: `count` is enabled at the end of this run, but its action cannot be met (3)
            dead-end: `shrink` is enabled at the end of this run, but its action cannot be met (1)"#]],
    );
}

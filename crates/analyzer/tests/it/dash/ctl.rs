//! CTL on all reachable snapshots: the forms that it takes, its evidence, and what it leaves unknown.

use alnico_analyzer::{Control, ExportFormat, Graphs, Instance, Options, Resize, Settings, Verdict};
use expect_test::{Expect, expect};
use itertools::Itertools;

use super::holds;
use crate::{load_as, solve};

const RING: &str = "state Ring {
  default state A { trans ab { goto B } }
  state B { trans bc { goto C } }
  state C { trans cd { goto D } }
  state D { trans de { goto E }  trans off { goto Off } }
  state E { trans ea { goto A } }
  state Off {}
}\n";

const LOCK: &str = "sig Node {}
state Lock {
  holder: lone Node  init { no holder }
  conc Client [Node] {
    env event want {}
    default state Idle { trans ask { on want goto Waiting } }
    state Waiting { trans start { when no holder goto Working do holder' = thisClient } }
    state Working { trans leave { goto Idle do no holder' } }
  }
}\n";

/// The verdict of the first command, with its reason, caveats, notes and paths.
fn tells(model: &str, command: &str, expected: Expect) {
    let spec = load_as("m.dsh", &format!("{model}{command}"));
    let (instances, answer, remarks) = solve(&spec, &Settings::default());
    let text = |span| spec.sources().snippet(span);
    let path = |instance: &Instance| {
        let listing = instance.listing();
        let steps = listing.innermost_steps().iter().map(|step| step.name.rsplit('/').next().unwrap()).join(" ");
        let head = listing.story.loop_to.map(|head| format!(", back to {head}")).unwrap_or_default();
        let blame =
            listing.story.blame.as_ref().map(|it| format!(": `{}` is {} at {}", text(it.span), it.is_true, it.moment));
        format!("[{steps}]{head}{}", blame.unwrap_or_default())
    };
    let mut lines = vec![answer.verdict.name().to_owned()];
    lines.extend(answer.fault.iter().map(|fault| format!("`{}`: {fault}", text(fault.span().unwrap()))));
    lines.extend(answer.caveats.iter().map(|caveat| format!("caveat {}", caveat.name())));
    lines.extend(remarks.notes.iter().map(|note| format!("note {}", note.code)));
    lines.extend(instances.iter().chain(remarks.findings.iter().filter_map(|it| it.run.as_ref())).map(path));
    expected.assert_eq(&lines.join("\n"));
}

#[test]
fn a_graph_larger_than_the_default_scope_is_seen_whole() {
    holds(&format!(
        "{RING}
        check {{ ag not E }} expect 1
        check {{ ef E }} expect 0
        check {{ af D }} expect 0
        check {{ af E }} expect 1
        check {{ eg not Off }} expect 0
        check {{ ag (A implies ax B) }} expect 0
        run {{ ef ag Off }} expect 1
        run {{ ag ef A }} expect 0
        check {{ ag not E }} for 3 DshSnapshot expect 0
        check {{ ef E }} for 3 DshSnapshot expect 1"
    ));
}

#[test]
fn the_ctl_example_of_the_manual_comes_out_as_it_says() {
    let page = include_str!("../../../../../docs/dash.md");
    let spec = holds(page.split("```alloy").nth(2).unwrap().split("```").next().unwrap());
    assert_eq!((spec.commands().len(), spec.warnings().len()), (4, 0));
}

#[test]
fn quantifiers_and_definitions_may_stand_around_the_operators() {
    holds(&format!(
        "{LOCK}
        fun holding[n: Node]: set DshSnapshot {{ Lock_holder.n }}
        pred canHold[n: Node] {{ ctl_mc[ag[ef[holding[n]]]] }}
        check {{ all n: Node | ag (Client[n]/Waiting implies ef Client[n]/Working) }} expect 0
        check {{ all n: Node | ef Client[n]/want }} expect 0
        check {{ all n: Node | af Client[n]/Working }} expect 1
        check {{ ag all n: holder | ef n not in holder }} expect 0
        check {{ ag all n: holder | ag n in holder }} expect 1
        check {{ all disj a, b: Node | ef (Client[a]/Working and Client[b]/Waiting) }} expect 0
        check {{ all a, b: Node | ef (Client[a]/Working and Client[b]/Waiting) }} expect 1
        check {{ ag ((ef Working) iff some Node) }} expect 0
        check {{ all n: Node | canHold[n] }} expect 0
        run canHold expect 1
        check {{ dsh_reachability implies all s: DshSnapshot | lone s.Lock_holder and s.dsh_stable in Bool }} expect 0
        check {{ DshSnapshot in ef[ks_s0] }} expect 0
        check {{ DshSnapshot in ex[ks_s0] }} expect 1
        check {{ ctl_mc[ag[{{ s: DshSnapshot | all n: Node | Lock_Client_Working_leave_pre[s, n] implies s.Lock_holder = n }}]] }} expect 0"
    ));
}

#[test]
fn a_run_asks_for_a_configuration_in_which_every_initial_snapshot_will_do() {
    holds(
        "sig V {}
        state R { x: one V  trans t {} }
        run { some v: V | ag x = v } for exactly 2 V expect 1
        run { some v: V | ctl_mc[ag[R_x.v]] } for exactly 2 V expect 0
        run { some v: V | ctl_mc[ag[R_x.v]] } for 2 V expect 1
        check { some v: V | ctl_mc[R_x.v] } for exactly 2 V expect 1
        check { all v: V | not ctl_mc[not_ctl[R_x.v]] } for exactly 3 V expect 0",
    );
}

#[test]
fn assumptions_about_each_snapshot_narrow_the_graph() {
    holds(&format!(
        "{LOCK}
        check {{ ag lone n: Node | Client[n]/want }} expect 1
        check {{ dsh_single_event implies ag lone n: Node | Client[n]/want }} expect 0
        check {{ dsh_single_event implies ag not Working }} expect 1"
    ));
    holds(&format!(
        "{RING} fact {{ no s: DshSnapshot | Ring_Off in s.dsh_conf0 }}
        check {{ af E }} expect 0
        check {{ ag not E }} expect 1"
    ));
}

#[test]
fn a_guard_over_static_relations_is_never_taken_for_false() {
    holds(
        "sig N { edge: set N }
        state R { default state A { trans t { when some n: N | n in n.^edge goto B } } state B {} }
        check { (some n: N | n in n.^edge) implies ex B } for 2 expect 0
        check { ex B } for 2 expect 1",
    );
}

#[test]
fn a_string_that_only_the_property_names_is_an_atom() {
    holds(
        "state R { env x: lone String  trans t {} }  check { ef x = \"a\" } expect 0  check { ag no x & \"a\" } expect 1",
    );
}

#[test]
fn the_evidence_is_a_path_to_where_the_formula_fails() {
    tells(
        RING,
        "check { ag not E }",
        expect![[r#"
        sat
        [ab bc cd de]: `not E` is false at 4"#]],
    );
    tells(
        RING,
        "check { ag ef A }",
        expect![[r#"
        sat
        [ab bc cd off]: `ef A` is false at 4"#]],
    );
    tells(
        RING,
        "check { af Off }",
        expect![[r#"
        sat
        [ab bc cd de ea ab], back to 1: `af Off` is false at 0"#]],
    );
    tells(
        RING,
        "check { ag (C implies af E) }",
        expect![[r#"
        sat
        [ab bc cd off stutter stutter], back to 5: `af E` is false at 2"#]],
    );
    tells(
        RING,
        "check { ag (D implies (ax E) or (ax Off)) }",
        expect![[r#"
        sat
        [ab bc cd de]: `Off` is false at 4
        [ab bc cd off]: `E` is false at 4"#]],
    );
    tells(
        RING,
        "run { ef Off }",
        expect![[r#"
        sat
        [ab bc cd off]"#]],
    );
}

#[test]
fn only_fair_paths_count() {
    let model = format!("open util/tcmcfc[DshSnapshot] {RING}");
    tells(&model, "fact { fc = dsh_conf0.Ring_Off }  check { af Off }", expect!["unsat"]);
    tells(&model, "fact { fc = dsh_conf0.Ring_E }  check { ag not Off }", expect!["unsat"]);
    tells(
        &model,
        "fact { fc = dsh_conf0.Ring_Off }  check { ag not B }",
        expect![[r#"
        sat
        [ab bc cd off stutter stutter], back to 5: `not B` is false at 1"#]],
    );
    tells(
        &model,
        "check { fc = none implies ag A }",
        expect![[r#"
        unsat
        caveat vacuous
        note deadlock"#]],
    );
    tells(
        &model,
        "check Open { af Off }",
        expect![[r#"
        unknown
        `Open`: no fact or premise `fc = ...` says which snapshots are fair; a `DshSnapshot` scope asks about the graphs of that size"#]],
    );
}

#[test]
fn a_pass_for_the_wrong_reason_says_so() {
    let stuck = "state R { default state A { trans t { do some none } } state B {} }";
    tells(
        stuck,
        "check { af B }",
        expect![[r#"
        unsat
        note dead-end"#]],
    );
    tells(
        "state R { init { some none } trans t {} }",
        "check { ag not R }",
        expect![[r#"
        unsat
        caveat vacuous
        note no-instance"#]],
    );
    tells(
        RING,
        "check { ctl_mc[ag[none]] implies ctl_mc[none] }",
        expect![[r#"
        unsat
        note premise"#]],
    );
}

#[test]
fn steps_that_do_not_fit_the_bit_width_make_no_counterexample() {
    let counter =
        |guard: &str| format!("state R {{ n: Int  init {{ n = 0 }}  trans up {{ {guard} do n' = plus[n, 1] }} }}");
    tells(&counter("when n < 20"), "check { ef n = 20 }", expect!["unsat"]);
    tells(
        &counter(""),
        "check { ef n = 200 }",
        expect![[r#"
        unknown
        `plus[n, 1]`: this number may not fit the bit width, and the answer depends on the steps that are left out for that"#]],
    );
    tells(
        &counter(""),
        "check { ag n >= 0 }",
        expect![[r#"
        unsat
        caveat limited-by-width
        note overflow"#]],
    );
    tells(
        &counter(""),
        "check { ag n < 2 }",
        expect![[r#"
        sat
        [up up]: `n < 2` is false at 2"#]],
    );
    tells(
        &counter(""),
        "check { ag div[1, n] < 2 }",
        expect![[r#"
        unknown
        `div[1, n] < 2`: this is undefined in some reachable snapshot"#]],
    );
}

#[test]
fn a_part_of_a_large_graph_shows_paths_but_never_their_absence() {
    // Each snapshot has 2^13 successors.
    let model = "sig V {}  state R { env x: set V  init { no x }  default state A { trans t { goto B } } state B {} }";
    let verdict = |formula: &str| {
        solve(&load_as("m.dsh", &format!("{model} check {{ {formula} }} for exactly 13 V")), &Settings::default())
            .1
            .verdict
    };
    assert_eq!(["ag A", "ag (A or B)", "ag ex B"].map(verdict), [Verdict::Sat, Verdict::Unknown, Verdict::Unknown]);
}

#[test]
fn what_is_not_ctl_is_unknown() {
    tells(
        RING,
        "check { no s: DshSnapshot | s->s in ks_sigma }",
        expect![[r#"
        unknown
        `s->s`: this is not CTL, so it is not decided on all reachable snapshots; a `DshSnapshot` scope asks about the graphs of that size"#]],
    );
    tells(
        RING,
        "check { #DshSnapshot < 9 and ctl_mc[DshSnapshot] }",
        expect![[r#"
        unknown
        `#DshSnapshot < 9`: this is not CTL, so it is not decided on all reachable snapshots; a `DshSnapshot` scope asks about the graphs of that size"#]],
    );
    tells(
        RING,
        "run Enough { dsh_reachability and dsh_enough_operations }",
        expect![[r#"
        unknown
        `dsh_enough_operations`: this is not CTL, so it is not decided on all reachable snapshots; a `DshSnapshot` scope asks about the graphs of that size"#]],
    );
    tells(
        RING,
        "sig Marked in DshSnapshot {}  check { ctl_mc[ef[Marked]] }",
        expect![[r#"
        unknown
        `Marked`: `Marked` is declared over the snapshots, which needs them as atoms; a `DshSnapshot` scope asks about the graphs of that size"#]],
    );
    tells(
        LOCK,
        "check { ag let first = holder | ef holder != first }",
        expect![[r#"
        unknown
        `holder`: this is not CTL, so it is not decided on all reachable snapshots; a `DshSnapshot` scope asks about the graphs of that size"#]],
    );
    let doubling = (1..40).map(|n| format!("fun p{n}: set DshSnapshot {{ eu[p{0}, p{0}] }}\n", n - 1)).join("");
    let spec =
        load_as("m.dsh", &format!("{RING} fun p0: set DshSnapshot {{ ks_s0 }} {doubling} check {{ ctl_mc[p39] }}"));
    assert_eq!(solve(&spec, &Settings::default()).1.verdict, Verdict::Unknown);
}

#[test]
fn a_command_keeps_its_graphs_unless_it_is_given_a_scope_of_snapshots() {
    let graphs = |spec: &_| solve(spec, &Settings::default()).1.graphs;
    let mut spec = load_as("m.dsh", &format!("{LOCK} check {{ ag ef no holder }} for 1"));
    assert_eq!(graphs(&spec), Some(Graphs::Whole));
    let (options, control) = (Options::default(), Control::default());
    assert!(spec.problem(0, &options).unwrap().export(ExportFormat::Dimacs, &options, &control).is_err());
    spec.resize(Resize { scope: Some(2), steps: Some(4) });
    assert_eq!(graphs(&spec), Some(Graphs::Whole));
    let spec = spec.rescoped(&[0], "exactly 2 DshSnapshot").unwrap();
    assert_eq!(graphs(&spec), Some(Graphs::Partial { snapshots: 2, is_exact: true }));
}

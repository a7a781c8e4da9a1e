//! Proofs for every scope, counterexamples beyond the command's, and counterexamples to induction.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use alnico_analyzer::{Caveat, Control, Fault, Generality, Proved, Proving, Settings, SolverCommand, Spec, Verdict};
use expect_test::expect;

use crate::tools::{Z3, is_installed, z3_answers};
use crate::{load, load_as};

/// A token passes between desks, by way of a tray.
const TOKEN: &str = "
    sig Desk {}
    var sig Has, Tray in Desk {}
    pred pass[from, to: Desk] { from in Has and Has' = Has - from and Tray' = Tray + to }
    pred take[d: Desk] { d in Tray and Has' = Has + d and Tray' = Tray - d }
    fact { one Has and no Tray and always some a, b: Desk | pass[a, b] or take[a] }
    check Single { always lone Has }
    pred Counted { lone Tray and (no Has or no Tray) }
    pred Weak { no Has & Tray }
    assert Wrong { always no Tray }
";

fn prove_with(spec: &Spec, index: usize, proving: &Proving) -> Proved {
    let mut settings = Settings { timeout: Some(Duration::from_secs(30)), ..Settings::default() };
    settings.options.jobs = 2;
    spec.prove(index, &settings, proving, &Control::default())
}

#[track_caller]
fn proof(spec: &Spec, proving: &Proving) -> Generality {
    let Proved { answer, .. } = prove_with(spec, 0, proving);
    assert_eq!((answer.verdict, &answer.caveats[..]), (Verdict::Unsat, &[][..]), "{:?}", answer.fault);
    answer.generality.unwrap()
}

#[track_caller]
fn assert_proved(model: &str) {
    proof(&load(model), &Proving::default());
}

#[track_caller]
fn scope_of_counterexample(spec: &Spec) -> String {
    let Proved { answer, instance, .. } = prove_with(spec, 0, &Proving::default());
    instance.unwrap_or_else(|| panic!("{answer:?}")).scope().unwrap().to_owned()
}

/// Why the prover gives up.
fn obstacle(model: &str, proving: &Proving) -> Fault {
    match load(model).conditions(0, &Settings::default(), proving, &Control::default()) {
        Ok((_, gap)) => gap.expect("there is no proof"),
        Err(fault) => fault,
    }
}

/// Whether the first check is proved within a moment, with no search for a counterexample beside it.
pub fn is_soon_proved(spec: &Spec) -> bool {
    let settings = Settings { timeout: Some(Duration::from_millis(250)), ..Settings::default() };
    matches!(spec.conditions(0, &settings, &Proving::default(), &Control::default()), Ok((_, None)))
}

fn by_hand(lemmas: &[&str]) -> Proving {
    Proving { lemmas: lemmas.iter().map(|&it| it.to_owned()).collect(), is_by_induction: true, ..Proving::default() }
}

fn with_z3() -> Option<Proving> {
    is_installed(Z3)
        .then(|| Proving { solver: Some(Arc::new(Z3.parse::<SolverCommand>().unwrap())), ..Proving::default() })
}

/// Proves the first check, and then again by induction from the invariant as it was printed.
#[track_caller]
fn assert_pastes_back(path: &str, model: &str, parameters: &str) -> Vec<String> {
    let Generality { invariant, .. } = proof(&load_as(path, model), &Proving::default());
    let pasted = format!("{model}\npred Pasted{parameters} {{\n{}\n}}", invariant.join("\n"));
    proof(&load_as(path, &pasted), &by_hand(&["Pasted"]));
    invariant
}

#[test]
fn static_laws_need_no_solver() {
    assert_proved("sig A { f, g: set A } check { (f & g).f in f.f & g.f and ~(f ++ g) in ~f + ~g }");
    assert_proved("sig A { f: lone A } check { all s: set A | #s <= 1 implies lone s.f }");
    assert_proved("sig A { f, g: set A } check { f in g implies ^f in ^g }");
    assert_proved("sig A { f: set B } sig B { g: set A } check { f.g.f in ^(f + g) and (no g implies ^(f + g) = f) }");
    assert_proved("sig A { f: set A } sig Red in A {} check { Red.f in Red implies Red.^f in Red }");
    assert_proved("open util/ordering[T] sig T {} check { all s: some T | one max[s] }");
    assert_proved("open util/ordering[T] sig T {} sig On in T {} check { first + On.next in On implies On = T }");
    assert_proved("enum E { X, Y, Z } sig A { e: one E } check { all a: A | a.e.next = Z implies a.e = Y }");
    assert_proved("sig A {} sig P, Q in A {} check { #P > div[#A, 2] and #Q > div[#A, 2] implies some P & Q }");
    assert_proved("sig A { f: one A } check { (all a: A | lone f.a) implies A in A.f }");
}

#[test]
fn an_invariant_is_inferred_and_can_be_pasted_back() {
    expect![[r#"
        [
            "lone Has",
            "some Has implies no Tray",
            "all d1, d2: Desk | d1 in Tray and d2 in Tray implies d1 = d2",
        ]
    "#]]
    .assert_debug_eq(&assert_pastes_back("m.als", TOKEN, ""));
}

#[test]
fn a_guard_gives_a_lemma_its_quorum() {
    let model = "
        sig Bill {} sig Member { var signed: lone Bill } var sig Law in Bill {}
        pred sign[m: Member, b: Bill] { no m.signed and signed' = signed + m -> b and Law' = Law }
        pred enact[b: Bill] { mul[2, #signed.b] > #Member and Law' = Law + b and signed' = signed }
        fact { no signed and no Law and always some b: Bill | enact[b] or some m: Member | sign[m, b] }
        check { always lone Law }";
    assert!(assert_pastes_back("m.als", model, "").iter().any(|lemma| lemma.contains("mul[2, #")));
}

#[test]
fn lemmas_speak_of_orders() {
    let model = "
        open util/ordering[Ticket] open util/ordering[Guest]
        sig Ticket {} sig Guest { var holds: set Ticket } one sig Roll { var top: one Ticket }
        pred draw[g: Guest, t: Ticket] { gt[t, Roll.top] and Roll.top' = t and holds' = holds + g -> t }
        fact { no holds and always (holds' = holds and top' = top or some g: Guest, t: Ticket | draw[g, t]) }
        check { always all t: Ticket | lone holds.t }";
    assert!(assert_pastes_back("m.als", model, "").len() > 1);
}

#[test]
fn safety_may_look_back_and_ahead() {
    let system = "sig A {} var sig Seen, Done in A {}
        fact { no Seen + Done and always some a: A | Seen' = Seen + a and Done' in Done + Seen and Done in Done' }";
    for assertion in [
        "always all a: Done | once a in Seen",
        "all a: A | always (a in Done implies always a in Seen)",
        "all a: A | a in Seen releases a not in Done",
        "always Seen in Seen'",
        "after one Seen",
    ] {
        assert_proved(&format!("{system} check {{ {assertion} }}"));
    }
}

#[test]
fn a_program_and_a_statechart_have_invariants_in_their_own_words() {
    let program = "
        sig Job {}
        act finish[todo, done: set Job] { pre { some todo } post { some j: todo | todo' = todo - j and done' = done + j } }
        assertCorrectness All[todo, done: set Job] {
          pre { no done } program { while (some todo) do { finish[todo, done] } } post { done' = todo }
        }
        check All for 2 lurs 2";
    assert!(
        assert_pastes_back("m.dals", program, "[todo, done, old_todo: set Job]")
            .iter()
            .any(|it| it.contains("old_todo"))
    );
    let chart = "
        sig Car {}
        state Bridge {
          load: set Car
          init { no load }
          conc Driver [Car] {
            env event go {}
            default state Off { trans enter { on go when no load goto On do load' = this } }
            state On { trans leave { on go goto Off do no load' } }
          }
        }
        check { always lone c: Car | Driver[c]/On }";
    assert!(assert_pastes_back("m.dsh", chart, "").len() > 1);
}

#[test]
fn the_guard_of_a_loop_need_not_hold_at_its_end() {
    let program = "
        sig A {}
        assertCorrectness Ends[s: set A] { pre { no none } program { while (some s) do { s := none } } post { some s' } }
        check Ends";
    assert!(!is_soon_proved(&load_as("m.dals", program)));
    assert_eq!(scope_of_counterexample(&load_as("m.dals", program)), "1 lurs 0");
}

#[test]
fn three_cases_of_the_corpus_are_proved_in_each_notation() {
    for (case, check) in [("cache", "ReadsSeeLastWrite"), ("mutex-order", "Exclusive"), ("inodes", "NoDanglingName")] {
        for extension in ["als", "dals", "dsh"] {
            let spec = Spec::open(
                Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../corpus/{case}/{case}.{extension}")),
            )
            .unwrap();
            let index = spec.commands().iter().position(|heading| heading.name == check).unwrap();
            let Proved { answer, .. } = prove_with(&spec, index, &Proving::default());
            assert_eq!(answer.verdict, Verdict::Unsat, "{case}.{extension}: {:?}", answer.fault);
        }
    }
}

#[test]
fn a_counterexample_comes_with_its_scope() {
    let scope = |model: &str| scope_of_counterexample(&load(model));
    assert_eq!(scope("sig A {} lone sig Bug {} check { #A < 9 } for 2 but 0 Bug"), "9 but 0 Bug, 5 Int");
    assert_eq!(scope("one sig C { n: one Int } check { C.n < 20 }"), "3 but 6 Int");
    assert_eq!(scope("open util/ordering[A] sig A {} sig B {} check { #B = 3 implies #A != 2 }"), "3 but 2 A");
    assert_eq!(
        scope("sig A {} var sig S in A {} fact { no S and always lone S' - S } check { always #S < 4 }"),
        "4 but 5 steps"
    );
}

#[test]
fn a_scope_of_zero_stays_and_others_may_be_kept() {
    assert_eq!(proof(&load("sig A, B {} check { no B } for 2 but 0 B"), &Proving::default()).kept, ["0 B"]);
    let spec = load("sig A, B {} check { no disj x, y, z: A | some B } for 2");
    assert_eq!(proof(&spec, &Proving { kept: vec!["A".into()], ..Proving::default() }).kept, ["2 A"]);
    assert_eq!(scope_of_counterexample(&spec), "3");
}

#[test]
fn a_counterexample_to_induction_is_smallest_and_names_its_action() {
    let Proved { answer, .. } = prove_with(&load(TOKEN), 0, &by_hand(&["Weak"]));
    assert_eq!(answer.verdict, Verdict::Unknown);
    let stumble = answer.generality.unwrap().stumble.unwrap();
    let listing = stumble.instance.listing();
    let sizes = ["Desk", "Has", "Tray"].map(|name| listing.row(name).unwrap().at(0).unwrap().len());
    assert_eq!((&*stumble.broken, sizes), ("Single", [2, 1, 1]));
    assert_eq!(listing.story.steps.iter().map(|step| &step.name).collect::<Vec<_>>(), ["take"]);
    assert_eq!(listing.story.blame.unwrap().moment, 1);
    proof(&load(TOKEN), &by_hand(&["Counted"]));
}

#[test]
fn a_counterexample_to_induction_keeps_the_static_facts() {
    let model = "sig N { next: lone N } var sig Seen in N {} fact { all n: N | N in n.*next }
        fact { no Seen and always Seen' = Seen.*next } check { always lone Seen }";
    let stumble = prove_with(&load(model), 0, &by_hand(&[])).answer.generality.unwrap().stumble.unwrap();
    assert_eq!(stumble.instance.listing().row("next").unwrap().at(0).unwrap().len(), 2);
}

#[test]
fn lemmas_do_not_prove_each_other() {
    let model =
        "sig A {} var sig S in A {} fact { no S } pred P { lone S } pred Q { no S or one S } check { always lone S }";
    assert_ne!(prove_with(&load(model), 0, &by_hand(&["P", "Q"])).answer.verdict, Verdict::Unsat);
}

#[test]
fn induction_also_runs_down_an_order() {
    let model =
        "open util/ordering[N] sig N { up: set N } one sig Top in N {} fact { all n: N - Top | some n.up & n.nexts }
        check { all n: N | Top in n.*up }";
    proof(&load(model), &Proving::default());
}

#[test]
fn the_paths_of_a_function_are_lines_and_loops() {
    for law in ["y + z in x.^f implies y in z.*f or z in y.*f", "x + y in x.^f implies x in y.^f"] {
        proof(&load(&format!("sig N {{ f: lone N }} check {{ all x, y, z: N | {law} }}")), &Proving::default());
    }
}

#[test]
fn a_lemma_is_never_assumed() {
    let Proved { answer, .. } = prove_with(&load(TOKEN), 0, &by_hand(&["Wrong"]));
    assert_eq!(answer.generality.unwrap().stumble.unwrap().broken, "Wrong");
    let helped = Proving { is_by_induction: false, ..by_hand(&["Wrong"]) };
    assert!(obstacle(TOKEN, &helped).to_string().starts_with("`Wrong` seems false"));
    assert!(
        obstacle("sig A {} pred Few { lone A } check { lone A }", &by_hand(&["Few"])).to_string().starts_with("`Few`")
    );
    assert!(matches!(obstacle(TOKEN, &by_hand(&["Missing"])), Fault::Error(_)));
}

#[test]
fn what_cannot_be_proved_says_why() {
    let reason = |model: &str| obstacle(model, &Proving::default());
    let shift = reason("sig A { n: one Int } check { all a: A | a.n >> 0 = a.n }");
    assert!(shift.to_string().contains("a shift") && shift.span().is_some(), "{shift}");
    assert!(
        reason("var lone sig A {} fact { always (no A iff some A') } check { always eventually some A }")
            .to_string()
            .contains("liveness")
    );
    assert!(reason("sig A { n: one Int } check { all a: A | plus[a.n, 1] > a.n }").to_string().contains("install z3"));
}

#[test]
fn a_vacuous_proof_is_marked() {
    let Proved { answer, .. } =
        prove_with(&load("sig A {} fact { some A and no A } check { one A }"), 0, &Proving::default());
    assert_eq!((answer.verdict, &answer.caveats[..]), (Verdict::Unsat, &[Caveat::Vacuous][..]));
}

#[test]
fn arithmetic_goes_to_the_smt_solver() {
    let Some(proving) = with_z3() else { return };
    for model in [
        "sig A { n: one Int } check { all a: A | a.n < 0 implies rem[a.n, 3] <= 0 and div[a.n, -2] >= 0 }",
        "sig A { n, m: one Int } check { (all a: A | a.n <= a.m) implies (sum a: A | a.n) <= (sum a: A | a.m) }",
        "sig A {} sig P, Q in A {} check { no P & Q implies plus[#P, #Q] = #(P + Q) }",
        "sig A {} one sig L { s: seq A } check { some L.s implies one L.s.last and one L.s.first }",
        "one sig C { var a, b: one Int } fact { C.a = 0 and C.b = 0 and always (C.a' = plus[C.a, 1] and C.b' = plus[C.b, C.a] or a' = a and b' = b) }
         check { always C.b >= 0 }",
    ] {
        assert!(proof(&load(model), &proving).trusts_solver, "{model}");
    }
    let by_zero = "sig A { n: one Int } check { all a: A | mul[div[0, a.n], 0] = 0 }";
    assert!(matches!(obstacle(by_zero, &proving), Fault::Unproved { .. }));
}

#[test]
fn another_solver_can_check_the_conditions() {
    let Some(_) = with_z3() else { return };
    let answers = |lemma| {
        z3_answers(&load(TOKEN).conditions(0, &Settings::default(), &by_hand(&[lemma]), &Control::default()).unwrap().0)
    };
    assert!(answers("Counted").len() > 3 && answers("Counted").iter().all(|answer| answer == "unsat"));
    assert!(answers("Weak").contains(&"sat".to_owned()));
    let odd =
        "sig and_\u{e9} { assert_: set and_\u{e9} } check { all x: and_\u{e9} | x.assert_ in x.^assert_ + \"a|b)\" }";
    assert_eq!(
        z3_answers(&load(odd).conditions(0, &Settings::default(), &Proving::default(), &Control::default()).unwrap().0),
        ["unsat"]
    );
}

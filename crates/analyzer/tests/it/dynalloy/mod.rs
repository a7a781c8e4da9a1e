//! DynAlloy from text to verdicts, logs and notes.

pub mod generate;
mod interpret;

use alnico_analyzer::ir::Step;
use alnico_analyzer::{Levers, Listing, Options, Settings, Spec, Verdict};
use expect_test::{Expect, expect};

fn load(text: &str) -> Spec {
    crate::load_as("m.dals", text)
}

fn settings(unbounded: bool) -> Settings {
    Settings { options: Options { unbounded, ..Options::default() }, ..Settings::default() }
}

/// The unrolled program, with and without a proof beside it, and the automaton.
#[test]
fn random_programs_agree_with_an_interpreter() {
    let mut verdicts = [0, 0];
    for seed in crate::seeds(0..300) {
        let case = generate::case(seed);
        let (count, is_exact) = (seed as u32 % 3, seed % 5 == 0);
        let text = format!("{}check claim lurs {} {count}", case.text(), if is_exact { "exactly" } else { "" });
        let spec = load(&text);
        let bounded = Some((count, is_exact));
        let explicit = crate::going_first(Levers::EXPLICIT, Levers::ALL);
        for (bound, levers) in [
            (bounded, Levers::ALL),
            (bounded, Levers::NONE),
            (None, Levers::ALL),
            (bounded, explicit),
            (None, explicit),
        ] {
            let options = Options { unbounded: bound.is_none(), levers, ..Options::default() };
            let (instances, answer, _) =
                crate::solve(&spec, &Settings { options, notes: false, ..Settings::default() });
            let expected = interpret::has_counterexample(&case, bound);
            assert_eq!(
                answer.verdict,
                if expected { Verdict::Sat } else { Verdict::Unsat },
                "seed {seed}, {bound:?}, {:?}\n{text}",
                answer.fault
            );
            assert!(
                expected || !answer.is_complete || !interpret::has_counterexample(&case, None),
                "seed {seed}: a false proof\n{text}"
            );
            assert!(instances.iter().all(|instance| instance.listing().story.blame.is_some()));
            verdicts[usize::from(expected)] += 1;
        }
    }
    assert!(verdicts[0] < 5 * verdicts[1] && verdicts[1] < 5 * verdicts[0], "{verdicts:?}");
}

#[test]
fn random_programs_that_are_proved_for_every_scope_have_no_counterexample() {
    let mut proofs = 0;
    for seed in crate::seeds(0..100) {
        let case = generate::case(seed);
        let text = format!("{}check claim lurs 1", case.text());
        if crate::every_scope::is_soon_proved(&load(&text)) {
            assert!(!interpret::has_counterexample(&case, None), "seed {seed}: a false proof\n{text}");
            proofs += 1;
        }
    }
    println!("{proofs} proofs");
    assert!(proofs >= 5, "{proofs}");
}

fn write_steps(listing: &Listing, steps: &[Step], depth: usize, log: &mut String) {
    for step in steps {
        let [before, after] = [step.from, step.to].map(|moment| &listing.story.moments[moment].values);
        let changes = after.iter().filter(|value| step.inner.is_empty() && !before.contains(value));
        let shown = step.arguments.iter().map(|value| (value, "=")).chain(changes.map(|value| (value, ":=")));
        let values: String =
            shown.map(|(it, sign)| format!(" | {} {sign} {}", it.name, listing.format(&it.value, true))).collect();
        *log += &format!("{}{}{values}\n", "  ".repeat(depth), step.name);
        write_steps(listing, &step.inner, depth + 1, log);
    }
}

/// Both readings tell the same run.
fn check_log(text: &str, expected: Expect) {
    let spec = load(text);
    let [bounded, unbounded] = [false, true].map(|unbounded| {
        let (listing, mut log) = (crate::solve(&spec, &settings(unbounded)).0[0].listing(), String::new());
        write_steps(&listing, &listing.story.steps, 0, &mut log);
        log.extend(
            listing.story.blame.as_ref().map(|blame| format!("fails: {}\n", spec.sources().snippet(blame.span))),
        );
        log
    });
    assert_eq!(bounded, unbounded);
    expected.assert_eq(&bounded);
}

const COUNTER: &str = "act grow[n: Int, by: Int] { pre { by > 0 } post { n' = add[n, by] } }\n";

#[test]
fn a_counterexample_is_a_short_log() {
    let text = "program advance[n: Int] var [step: Int] { [step = 1]?; grow[n, step]; if n > 2 { grow[n, 1] } }
        assert small[n: Int] { pre { n = 1 } program { (call advance[n])* } post { n' > 0 and n' < 4 } }
        check small lurs 40";
    check_log(
        &format!("{COUNTER}{text}"),
        expect![[r#"
        iteration 1
          call advance[n]
            var [step] | step := 1
            [step = 1]?
            grow | by = 1 | n := 2
            if n > 2: false
        iteration 2
          call advance[n]
            var [step]
            [step = 1]?
            grow | by = 1 | n := 3
            if n > 2: true
            grow[n, 1] | n := 4
        fails: n' < 4
    "#]],
    );
}

#[test]
fn nested_loops_and_assigned_fields_in_a_log() {
    let text = "one sig C { n: Int }
        program count[i: Int] { [i = 0 and C.n = 0]?; while i < 2 do { grow[i, 1]; while C.n < i do { C.n := add[C.n, 1] } } }
        run count";
    check_log(
        &format!("{COUNTER}{text}"),
        expect![[r#"
        [i = 0 and C.n = 0]?
        iteration 1
          grow[i, 1] | i := 1
          iteration 1
            C.n := add[C.n, 1] | n := {C$0->1}
        iteration 2
          grow[i, 1] | i := 2
          iteration 1
            C.n := add[C.n, 1] | n := {C$0->2}
    "#]],
    );
}

fn notes(program: &str, post: &str, unbounded: bool) -> Vec<&'static str> {
    let text = format!(
        "{COUNTER}assert a[n: Int] {{ pre {{ n = 0 }} program {{ {program} }} post {{ {post} }} }} check a lurs 2"
    );
    let (_, answer, remarks) = crate::solve(&load(&text), &settings(unbounded));
    assert_eq!(answer.verdict, Verdict::Unsat);
    remarks.notes.iter().map(|note| note.code).filter(|&code| code != "overflow").collect()
}

#[test]
fn a_check_that_says_little_has_a_note() {
    for unbounded in [false, true] {
        assert_eq!(notes("grow[n, 1]*", "n' >= 0", unbounded), [""; 0]);
        assert_eq!(notes("grow[n, 1]*", "n >= 0", unbounded), ["no-prime"]);
        assert_eq!(notes("grow[n, 1]*; grow[n, 0]", "n' < 0", unbounded), ["no-run"]);
        assert_eq!(notes("grow[n, 1]*; grow[n, 0]*", "n' >= 0", unbounded), ["dead-loop"]);
    }
    assert_eq!(notes("while n < 2 do { grow[n, 1] }", "n' = 2", false), [""; 0]);
    assert_eq!(notes("while n < 3 do { grow[n, 1] + grow[n, 2] }", "n' > 2", false), ["cut-off"]);
    assert_eq!(notes("while n < 3 do { grow[n, 1] }", "n' = 3", false), ["no-run", "cut-off"]);
    assert_eq!(notes("while n < 3 do { grow[n, 1] }", "n' = 3", true), [""; 0]);
}

#[test]
fn each_run_is_listed_once() {
    let text = "abstract sig V {} one sig P, Q extends V {} act pick[x: V] { pre {} post { x' in V } }
        program p[x: V] { [x = P]?; (pick[x] + skip)* } run p lurs 2";
    let settings =
        Settings { repeat: usize::MAX, options: Options { symmetry: 0, ..Options::default() }, ..Settings::default() };
    assert_eq!(crate::solve(&load(text), &settings).1.count, 1 + 3 + 3 * 3);
}

#[test]
fn rules() {
    crate::language::check_expectations("m.dals", include_str!("rules.dals"));
}

#[test]
fn a_mistake_fails_only_the_commands_that_reach_it() {
    let text = "sig A { f: A }
        act move[x: A] { pre { x' = x } post { x' != x } }
        act pick[x: A] { pre {} post { some x' } }
        program fine[x: A] { pick[x] }
        program indirect[x: A] { move[x] }
        program byValue[x: A] { pick[x.f] }
        program endless[x: A] { skip + endless[x] }
        program miscounted[x: A] { pick[x, x] }
        program constant[x: A] { A := x }
        program dependent[x: A, y: x.f] { skip }
        run fine run indirect run byValue run endless run miscounted run constant run dependent";
    let spec = load(text);
    let outcome = |index| {
        spec.problem(index, &Options::default()).map_or_else(|fault| format!("{fault}\n"), |_| "fine\n".to_owned())
    };
    expect![[r#"
        fine
        cannot find the name `x'`
        `pick` writes `x`, so this argument must be a variable
        `endless` calls itself, and a program cannot be recursive
        the number of arguments of `pick` is 1, not 2
        only a parameter, a local or `set.field` can be assigned
        a declaration cannot mention the variable `x`
    "#]]
    .assert_eq(&(0..spec.commands().len()).map(outcome).collect::<String>());
    assert_eq!(spec.warnings().len(), 6);
}

#[test]
fn expansion_is_limited() {
    let refusal = |text: &str| load(text).problem(0, &Options::default()).err().unwrap().to_string();
    let doubling: String = (1..40).map(|n| format!("program p{n}[] {{ p{0}[]; p{0}[] }}\n", n - 1)).collect();
    assert!(refusal(&format!("program p0[] {{ skip }}\n{doubling}run p39")).contains("limit of 100000 statements"));
    let chain: String = (1..5000).map(|n| format!("program p{n}[] {{ p{}[] }}\n", n - 1)).collect();
    assert!(refusal(&format!("program p0[] {{ skip }}\n{chain}run p4999")).contains("limit of 1000 statements"));
    assert!(refusal("program p[] { skip** } run p lurs exactly 2000000000").contains("limit of 2000000 terms"));
}

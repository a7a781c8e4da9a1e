//! Random statecharts have the same initial snapshots and successors under each method as in the interpreter.

use std::collections::BTreeSet;

use alnico_analyzer::{Options, Settings, Verdict};
use fastrand::Rng;
use itertools::Itertools;

use super::chart::Chart;
use super::generate::random_chart;
use super::interpreter::Snapshot;
use super::text::{buffer_scopes, describe, generated, model_text};
use crate::{load_as, seeds, solve};

#[test]
fn random_statecharts_agree_with_the_interpreter() {
    for seed in seeds(0..120) {
        let rng = &mut Rng::with_seed(seed);
        let chart = random_chart(rng);
        let (mut path, mut next) = (Vec::new(), BTreeSet::from_iter(chart.initial()));
        for _ in 0..rng.usize(0..7) {
            // Most inputs enable nothing, so a walk prefers the snapshots that lead somewhere.
            let candidates = rng.choose_multiple(next.iter().cloned(), 3).into_iter();
            let Some(chosen) = candidates.max_by_key(|it| chart.successors(it).iter().any(|then| then.taken.is_some()))
            else {
                break;
            };
            next = chart.successors(&chosen);
            path.push(chosen);
        }
        compare(&chart, &path, &next, seed);
    }
}

#[test]
fn a_transition_that_is_proved_dead_for_every_scope_is_never_taken() {
    let mut proofs = 0;
    for seed in seeds(0..40) {
        let rng = &mut Rng::with_seed(seed);
        let chart = random_chart(rng);
        let wanted = rng.usize(..chart.transitions.len());
        let owner = chart.transitions[wanted].owner;
        let taken = format!("dsh_taken{} :> {}_t{wanted}", chart.copies(owner).len(), generated(&chart, owner));
        let text =
            format!("{}\ncheck {{ always no {taken} }} for 3 but 8 steps{}", model_text(&chart), buffer_scopes(&chart));
        let spec = load_as("m.dsh", &text);
        if crate::every_scope::is_soon_proved(&spec) {
            let (_, answer, _) = solve(&spec, &Settings { notes: false, ..Settings::default() });
            assert_eq!(answer.verdict, Verdict::Unsat, "seed {seed}: a false proof\n{text}");
            proofs += 1;
        }
    }
    println!("{proofs} proofs");
    assert!(proofs >= 2, "{proofs}");
}

/// A statechart, and for each method a command that asks whether one of its transitions is taken.
pub fn with_each_method(rng: &mut Rng) -> String {
    let chart = random_chart(rng);
    let (model, wanted) = (model_text(&chart), rng.usize(..chart.transitions.len()));
    let owner = chart.transitions[wanted].owner;
    let (atom, level) = (format!("{}_t{wanted}", generated(&chart, owner)), chart.copies(owner).len());
    let is_taken = |at: &str| format!("some {at}dsh_taken{level} :> {atom}");
    let [now, then] = ["", "s."].map(is_taken);
    let (size, buffers) = (rng.u8(2..5), buffer_scopes(&chart));
    format!(
        "{model}
        check {{ all s: DshSnapshot | not {then} }} for {size} DshSnapshot{buffers}
        run {{ eventually {now} }} for 3 but {size} steps{buffers}
        run {{ dsh_reachability and ctl_mc[ef[{{ s: DshSnapshot | {then} }}]] }} for {size} DshSnapshot{buffers}"
    )
}

/// `next` are the snapshots that can follow `path`.
fn compare(chart: &Chart, path: &[Snapshot], next: &BTreeSet<Snapshot>, seed: u64) {
    let (model, buffers) = (model_text(chart), buffer_scopes(chart));
    let settings = Settings {
        repeat: usize::MAX,
        notes: false,
        options: Options { symmetry: 0, ..Options::default() },
        ..Settings::default()
    };
    let expect = |command: String, count: usize| {
        let text = format!("{model}\n{command}");
        let (_, answer, _) = solve(&load_as("m.dsh", &text), &settings);
        let verdict = if count == 0 { Verdict::Unsat } else { Verdict::Sat };
        assert_eq!((answer.verdict, answer.count), (verdict, count), "seed {seed}: {:?}\n{text}", answer.fault);
    };
    let is_next =
        |at: &str| next.iter().map(|snapshot| describe(chart, snapshot, at)).chain(["some none".into()]).join("\n or ");
    let at = |position: usize| format!("DshSnapshot/first{}.", ".(DshSnapshot/next)".repeat(position));
    let prefix =
        path.iter().enumerate().map(|(position, snapshot)| describe(chart, snapshot, &at(position))).join("\n");
    let scope = format!("for {} DshSnapshot{buffers}", path.len() + 1);
    expect(format!("run {{ {prefix} no DshSnapshot/back }} {scope}"), next.len());
    expect(format!("check {{ {{ {prefix} }} implies ({}) }} {scope}", is_next(&at(path.len()))), 0);
    if let Some(last) = path.last() {
        let (now, then) = (describe(chart, last, "s."), is_next("sn."));
        expect(
            format!(
                "check {{ all s, sn: DshSnapshot | {now} implies (s -> sn in ks_sigma iff ({then})) }} for 3 DshSnapshot{buffers}"
            ),
            0,
        );
        expect(
            format!(
                "check {{ always ({} implies after ({})) }} for 3 but 8 steps{buffers}",
                describe(chart, last, ""),
                is_next("")
            ),
            0,
        );
    }
}

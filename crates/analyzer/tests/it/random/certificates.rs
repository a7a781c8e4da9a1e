//! A search under a certifier, against one without. Its refutations must stand alone, and fall if a step is changed.

use alnico_analyzer::{Certifier, Levers, Options, Refutation, Spec};
use fastrand::Rng;
use itertools::Itertools;

use super::{Features, Judged, any_semantics, first_length, require, try_models};

#[test]
fn certified_answers_are_the_same_and_their_proofs_stand() {
    let tally = try_models(0..300, Features::of_seed, compare);
    tally.assert_common(&["trace", "refutation", "changed step"], 20);
}

fn compare(spec: &Spec, rng: &mut Rng) -> Judged {
    let (plain, certifier) = (Options { semantics: any_semantics(rng), ..Options::default() }, Certifier::keeping());
    let levers = if rng.bool() { Levers::ALL } else { Levers::ALL.without(Levers::HEAD_START) };
    let certified = Options { certifier: Some(certifier.clone()), levers, ..plain.clone() };
    let problem = spec.problem(0, &plain)?;
    let (expected, found) = (first_length(&problem, &plain)?, first_length(&problem, &certified)?);
    require(expected == found, "a certifier changes the answer", || format!("{expected:?} becomes {found:?}"))?;
    let refutations = certifier.take_refutations();
    require(found.is_some() || !refutations.is_empty(), "there is no refutation", String::new)?;

    let mut words = vec![if found.is_some() { "trace" } else { "refutation" }];
    for refutation in &refutations {
        require(refutation.check().is_ok(), "a refutation does not stand alone", || format!("{refutation:?}"))?;
        if let Some(changed) = with_a_step_changed(refutation, rng) {
            require(changed.check().is_err(), "a changed refutation passes", || format!("{changed:?}"))?;
            words.push("changed step");
        }
    }
    Ok(words.into_iter().unique().collect())
}

/// Keeps only the first hint of a step, which then forces a literal and comes to no conflict.
fn with_a_step_changed(refutation: &Refutation, rng: &mut Rng) -> Option<Refutation> {
    let mut lines = refutation.lrat.lines().map(str::to_owned).collect_vec();
    let hints = |line: &str| line.split_once(" 0 ").map_or(0, |(_, hints)| hints.split(' ').count() - 1);
    let position = rng.choice(lines.iter().positions(|line| hints(line) > 1).collect_vec())?;
    let (clause, hints) = lines[position].split_once(" 0 ")?;
    lines[position] = format!("{clause} 0 {} 0", hints.split(' ').next()?);
    Some(Refutation { lrat: lines.join("\n"), ..refutation.clone() })
}

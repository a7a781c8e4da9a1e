//! Seeded random models of each notation, against their ports.

use alnico_analyzer::{Control, Options, Settings, Spec, Target};
use fastrand::Rng;

use super::{DASH, DYNALLOY, ELECTRUM, IDIOMS};
use crate::random::{Failure, Features, Judged, any_semantics, require, try_models};
use crate::{load, load_as};

/// A refusal is fine, but a changed verdict is not, nor a trace that does not replay.
fn judge(spec: &Spec, targets: &[Target], options: &Options) -> Judged {
    let (settings, mut words) = (Settings { options: options.clone(), ..Settings::default() }, Vec::new());
    for &target in targets {
        let port = match spec.port(target) {
            Ok(port) => port,
            Err(errors) => {
                let is_internal = errors.iter().any(|error| error.message.contains("internal error"));
                require(!is_internal, "the port does not load", || format!("{target:?}: {errors:?}"))?;
                words.push("refused");
                continue;
            }
        };
        for index in 0..port.origins.len() {
            let found = port.verify(spec, index, &settings, &Control::default());
            let details = || {
                let verdicts = [&found.original, &found.ported].map(|it| (it.verdict, &it.fault));
                format!("{target:?}, command {index}: {verdicts:?}, {:?}\n{options:?}\n{}", found.replays, port.text)
            };
            require(found.agrees() != Some(false), "the port disagrees", details)?;
            require(found.agrees().is_some() == found.original.verdict.is_decided(), "the port is undecided", details)?;
            words.push(found.original.verdict.name());
        }
        words.push(target.extension());
    }
    Ok(words)
}

/// Ports each model to each target that takes it. Most must be taken, and both verdicts must be common.
fn compare(seeds: std::ops::Range<u64>, case: impl Fn(&mut Rng) -> (String, Spec, Vec<Target>)) {
    let mut words = Vec::new();
    for seed in crate::seeds(seeds) {
        let (text, spec, targets) = case(&mut Rng::with_seed(seed));
        match judge(&spec, &targets, &Options::default()) {
            Ok(more) => words.extend(more),
            Err(Failure { what, details }) => panic!("seed {seed}: {what}\n\n{text}\n{details}"),
        }
    }
    let [sat, unsat, refused] = ["sat", "unsat", "refused"].map(|word| words.iter().filter(|it| **it == word).count());
    assert!(sat.min(unsat) * 8 > sat + unsat + refused, "{sat} sat, {unsat} unsat, {refused} refused");
}

#[test]
fn every_construct_keeps_its_meaning_in_every_target() {
    let targets = [[ELECTRUM, DYNALLOY, DASH].as_slice(), &IDIOMS].concat();
    let tally = try_models(0..400, Features::of_seed, |spec, rng| {
        judge(spec, &targets, &Options { semantics: any_semantics(rng), ..Options::default() })
    });
    tally.assert_common(&["sat", "unsat", "als", "dals", "dsh"], 10);
}

#[test]
fn machines_keep_their_verdicts_right_at_the_bound() {
    compare(0..80, |rng| {
        let is_safety = rng.u8(..4) == 0;
        let text = crate::proofs::systems::system(rng, is_safety).text(&rng.u8(1..=4).to_string());
        (text.clone(), load(&text), [[DASH, DYNALLOY].as_slice(), &IDIOMS].concat())
    });
}

#[test]
fn programs_keep_their_runs() {
    compare(0..120, |rng| {
        let bound = format!("{} {}", if rng.u8(..5) == 0 { "exactly" } else { "" }, rng.u8(..3));
        let text = format!("{}check claim lurs {bound}", crate::dynalloy::generate::case(rng.u64(..)).text());
        let other = rng.choice([DASH, IDIOMS[0], IDIOMS[1], IDIOMS[2]]).unwrap();
        (text.clone(), load_as("m.dals", &text), vec![ELECTRUM, other])
    });
}

#[test]
fn statecharts_keep_their_verdicts_under_each_method() {
    compare(0..25, |rng| {
        let text = crate::dash::random::with_each_method(rng);
        let other = rng.choice([DYNALLOY, IDIOMS[0], IDIOMS[1], IDIOMS[2]]).unwrap();
        (text.clone(), load_as("m.dsh", &text), vec![ELECTRUM, other])
    });
}

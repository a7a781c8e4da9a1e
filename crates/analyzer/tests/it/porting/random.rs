//! Seeded random models of each notation, against their ports.

use alnico_analyzer::{Control, Settings, Spec, Target, Verdict};
use fastrand::Rng;

use super::{DASH, DYNALLOY, ELECTRUM, IDIOMS};
use crate::random::generator::{Features, model};
use crate::{load, load_as};

/// Ports each model to each target that takes it. Most must be taken, and both verdicts must be common.
fn compare(seeds: std::ops::Range<u64>, case: impl Fn(&mut Rng) -> (String, Spec, Vec<Target>)) {
    let (mut verdicts, mut open) = ([0, 0], 0);
    for seed in crate::seeds(seeds) {
        let (text, spec, targets) = case(&mut Rng::with_seed(seed));
        for target in targets {
            let port = match spec.port(target) {
                Ok(port) => port,
                Err(errors) => {
                    let is_internal = errors.iter().any(|error| error.message.contains("internal error"));
                    assert!(!is_internal, "seed {seed}, {target:?}: {errors:?}\n{text}");
                    open += 1;
                    continue;
                }
            };
            for index in 0..port.origins.len() {
                let found = port.verify(&spec, index, &Settings::default(), &Control::default());
                let is_decided = matches!(found.original.verdict, Verdict::Sat | Verdict::Unsat);
                let outcome = ([&found.original, &found.ported].map(|it| (it.verdict, &it.fault)), &found.replays);
                assert!(
                    found.agrees() == is_decided.then_some(true),
                    "seed {seed}, {target:?}, command {index}: {outcome:?}\n{text}\n{}",
                    port.text
                );
                verdicts[usize::from(found.original.verdict == Verdict::Sat)] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|count| count * 8 > verdicts[0] + verdicts[1] + open), "{verdicts:?}, {open} open");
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
fn formulas_keep_their_meaning() {
    compare(0..150, |rng| {
        let future = rng.u8(..4) > 0;
        let features = Features { integers: rng.bool(), future, past: future && rng.bool(), ..Features::default() };
        let text = model(rng, features);
        (text.clone(), load(&text), vec![ELECTRUM, rng.choice(IDIOMS).unwrap()])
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

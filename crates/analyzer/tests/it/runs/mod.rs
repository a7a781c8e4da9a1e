//! Simulation, the stepper and logs, against machines that the tests run themselves.

mod machines;

use std::collections::BTreeSet;

use alnico_analyzer::{
    Control, Entry, Instance, Levers, Options, Sampling, Settings, Simulation, Spec, Strategy, Validator, Verdict,
};
use fastrand::Rng;
use itertools::Itertools;

use self::machines::{Machine, SETS, State};
use crate::{load, seeds};

fn machines() -> impl Iterator<Item = (Machine, Spec, Rng)> {
    seeds(0..40).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let machine = Machine::random(&mut rng);
        let spec = load(&machine.text());
        (machine, spec, rng)
    })
}

fn simulate(spec: &Spec, strategy: Strategy, levers: Levers) -> (Simulation, Vec<Instance>) {
    let settings = Settings { options: Options { symmetry: 0, levers, ..Options::default() }, ..Settings::default() };
    let mut shown = Vec::new();
    (spec.simulate(0, strategy, &settings, &Control::default(), &mut |run| shown.push(run)), shown)
}

/// With the compiled step, and with the solver in its place.
const BOTH_WAYS: [Levers; 2] = [Levers::ALL, Levers::ALL.difference(Levers::EXPLICIT)];

/// Atoms count in the order of the universe.
fn states(instance: &Instance) -> Vec<State> {
    let listing = instance.listing();
    let value = |name, moment| listing.row(name).unwrap().at(moment).unwrap().atoms();
    let mask =
        |name, moment| value("P", 0).iter().positions(|it| value(name, moment).contains(it)).map(|at| 1 << at).sum();
    (0..instance.trace().states.len()).map(|moment| SETS.map(|name| mask(name, moment))).collect()
}

fn is_bad(state: &State) -> bool {
    state[0] & state[1] == 7
}

#[test]
fn all_states_are_counted_and_judged() {
    let mut verdicts = BTreeSet::new();
    for (machine, spec, _) in machines() {
        let reachable = machine.reachable();
        let holds = !reachable.iter().any(is_bad);
        for levers in BOTH_WAYS {
            let Simulation { answer, distinct_states, .. } = simulate(&spec, Strategy::All, levers).0;
            assert_eq!(answer.verdict, if holds { Verdict::Unsat } else { Verdict::Sat }, "{}", machine.text());
            assert!(!holds || distinct_states == Some(reachable.len()), "{distinct_states:?} in {}", machine.text());
        }
        verdicts.insert(holds);
    }
    assert_eq!(verdicts.len(), 2);
}

#[test]
fn random_runs_take_the_steps_that_they_name() {
    let mut steps = 0;
    for (machine, spec, mut rng) in machines() {
        let strategy = Strategy::Random(Sampling { runs: 4, steps: 4, seed: rng.u64(..), kept: 4 });
        for levers in BOTH_WAYS {
            let (simulation, runs) = simulate(&spec, strategy, levers);
            assert_ne!(simulation.answer.verdict, Verdict::Unsat);
            let again = simulate(&spec, strategy, levers).1;
            assert_eq!(runs.iter().map(states).collect_vec(), again.iter().map(states).collect_vec());
            for run in runs {
                let states = states(&run);
                assert!(machine.initial().contains(&states[0]) && !states.iter().any(is_bad), "{}", machine.text());
                for step in &run.listing().story.steps {
                    let (from, to) = (states[step.from], states[step.to]);
                    let is_right = match step.name.strip_prefix('a') {
                        Some(action) => {
                            (0..3).any(|p| machine.successors(from, action.parse().unwrap(), p).contains(&to))
                        }
                        None => from == to,
                    };
                    assert!(is_right, "{} from {from:?} to {to:?} in {}", step.name, machine.text());
                    steps += 1;
                }
            }
        }
    }
    assert!(steps > 200);
}

#[test]
fn a_cover_takes_just_the_actions_that_can_happen() {
    for (machine, spec, _) in machines() {
        let (reachable, coverage) = (machine.reachable(), simulate(&spec, Strategy::Cover, Levers::ALL).0.coverage);
        for action in machine.actions() {
            let mut places = reachable.iter().cartesian_product(0..3);
            let can_happen = places.any(|(&state, atom)| !machine.successors(state, action, atom).is_empty());
            assert_eq!(coverage[&format!("a{action}")] > 0, can_happen, "a{action} in {}", machine.text());
        }
    }
}

#[test]
fn the_stepper_offers_every_step_and_no_other() {
    for (machine, spec, mut rng) in machines() {
        let mut stepper = spec.stepper(0, &Options::default(), &Control::default()).unwrap();
        let first = stepper.initial().unwrap();
        assert_eq!(first.len(), machine.initial().len(), "{}", machine.text());
        let from = rng.choice(first).unwrap();
        let (view, mut found) = (stepper.view(&from), BTreeSet::new());
        let atoms = view.listing().row("P").unwrap().at(0).unwrap().atoms().to_vec();
        for offer in stepper.enabled(&from).unwrap().iter().filter(|offer| offer.name != "rest") {
            let atom = atoms.iter().position(|&atom| offer.arguments[0].value.atoms() == [atom]).unwrap();
            let next = stepper.take(&from, offer).unwrap();
            found.extend(next.iter().map(|to| (offer.name.clone(), atom, states(&stepper.view(to))[0])));
        }
        let expected = machine.actions().cartesian_product(0..3).flat_map(|(action, atom)| {
            let next = machine.successors(states(&view)[0], action, atom);
            next.into_iter().map(move |to| (format!("a{action}"), atom, to))
        });
        assert_eq!(found, expected.collect(), "{}", machine.text());
    }
}

/// A random entry with gaps, and the states that it leads to from `fitting`. It mostly tells the truth of some run.
fn entry(machine: &Machine, fitting: &BTreeSet<State>, rng: &mut Rng) -> (Entry, BTreeSet<State>) {
    let (action, atom) = (rng.usize(machine.actions()), rng.usize(..3));
    let names = |mask: u8| (0..3).filter(|at| mask >> at & 1 == 1).map(|at| vec![format!("n{at}")]).collect_vec();
    let mut entry = Entry { action: Some(format!("a{action}")), ..Entry::default() };
    let atoms = if rng.bool() { 0..3 } else { atom..atom + 1 };
    if atoms.len() == 1 {
        entry.arguments.push(("p".to_owned(), names(1 << atom)));
    }
    let places = fitting.iter().cartesian_product(atoms);
    let mut next: BTreeSet<_> = places.flat_map(|(&state, atom)| machine.successors(state, action, atom)).collect();
    let told = rng.choice(&next).filter(|_| rng.usize(..8) > 0).copied().unwrap_or([rng.u8(..8); 3]);
    let is_whole = rng.usize(..6) == 0;
    for set in (0..3).filter(|_| is_whole || rng.usize(..5) == 0) {
        entry.state.push((SETS[set].to_owned(), names(told[set])));
        next.retain(|state| state[set] == told[set]);
    }
    (entry, next)
}

#[test]
fn a_log_fails_at_the_first_entry_that_no_run_follows() {
    let (mut verdicts, mut most_fitting) = (BTreeSet::new(), 0);
    for (machine, spec, mut rng) in machines() {
        let mut validator = Validator::new(spec.stepper(0, &Options::default(), &Control::default()).unwrap());
        let mut fitting = machine.initial();
        for _ in 0..20 {
            let (entry, next) = entry(&machine, &fitting, &mut rng);
            assert_eq!(validator.step(&entry).unwrap().is_some(), next.is_empty(), "{entry:?} in {}", machine.text());
            verdicts.insert(next.is_empty());
            most_fitting = most_fitting.max(next.len());
            fitting = if next.is_empty() { fitting } else { next };
        }
    }
    assert!(verdicts.len() == 2 && most_fitting > 100);
}

#[test]
fn a_run_into_a_dead_end_is_no_counterexample() {
    let spec =
        load("var sig S {} pred grow { no S and some S' } fact { no S and always grow } check { always no S } for 1");
    let simulation = simulate(&spec, Strategy::All, Levers::ALL).0;
    assert_eq!((simulation.answer.verdict, simulation.notes[0].code), (Verdict::Unknown, "undecided"));
}

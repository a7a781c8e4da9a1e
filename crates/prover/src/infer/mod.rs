//! Finds lemmas that make the claims inductive at small sizes.
//!
//! A counterexample to induction is answered with the shortest lemma that is false in its first state and true in the
//! samples, which come from random runs (after Yao, Tao, Gu and Nieh, OSDI 2022). If there is none, no invariant of the
//! language excludes that state. Its successor then becomes a sample, and the lemmas that are false there are dropped, as
//! in Houdini. So the search finds an invariant if the language has one, and else goes on to a larger language.
//!
//! Lemmas and samples mean the same at every size, so both are kept when the sizes grow. None of this is a proof.

mod candidates;
mod features;
mod finite;
mod instance;
mod lemma;
mod samples;
mod simulate;
mod template;

use std::rc::Rc;

use alnico_kernel::{Control, Limit, SatLit};
use fastrand::Rng;
use itertools::Itertools;

pub use self::candidates::{Candidate, candidates};
pub use self::features::Feature;
pub use self::instance::Sizes;
use self::instance::{Instance, Moment, State};
pub use self::lemma::Lemma;
use self::samples::{Language, Samples};
use crate::conditions::Consequences;
use crate::system::System;

const LANGUAGES: [Language; 3] = [
    Language { variables: 3, weight: 8 },
    Language { variables: 4, weight: 10 },
    Language { variables: 5, weight: 13 },
];

/// Random steps before the first lemma is guessed, and after each guess.
const FIRST_STEPS: usize = 150;
const STEPS_PER_GUESS: usize = 20;
/// What one question to the solver may take: about a tenth of a second.
const QUERY_WORK: u64 = 30_000;
/// The length of a random walk.
const WALK: usize = 12;

pub enum Inferred {
    /// With these, the claims are inductive at the present sizes.
    Lemmas(Vec<Lemma>),
    /// The claim at this position is false in a state that a run reaches.
    Broken(usize),
    /// No language has such lemmas.
    Nothing,
}

/// A claim or a lemma.
struct Guess {
    lemma: Option<Lemma>,
    /// To assume for it to hold before the step.
    holds: SatLit,
    /// One of them is true where it fails after the step.
    fails: Vec<SatLit>,
    is_dropped: bool,
    /// The guesses that it is known to follow from, after a step.
    support: Option<Vec<usize>>,
}

pub struct Inference<'a> {
    instance: Instance,
    samples: Samples,
    language: usize,
    /// The claims come first.
    guesses: Vec<Guess>,
    /// Reachable samples of the present sizes, to walk on from.
    frontier: Vec<Rc<State>>,
    rng: Rng,
    control: &'a Control,
}

/// Why the search does not go on as it was.
enum Break {
    /// A claim is false in a sample, which is reachable or not.
    Claim(usize, bool),
    Stopped(Limit),
}

impl From<Limit> for Break {
    fn from(limit: Limit) -> Break {
        Break::Stopped(limit)
    }
}

impl<'a> Inference<'a> {
    pub fn new(system: &mut System, sizes: Sizes, control: &'a Control) -> Result<Inference<'a>, Limit> {
        let (instance, samples) = (Instance::new(system, sizes, control)?, Samples::new(system, LANGUAGES[0]));
        let (guesses, frontier, rng) = (Vec::new(), Vec::new(), Rng::with_seed(0));
        let mut inference = Inference { instance, samples, language: 0, guesses, frontier, rng, control };
        inference.pose_claims();
        Ok(inference)
    }

    pub fn sizes(&self) -> &Sizes {
        &self.instance.sizes
    }

    /// Goes on at other sizes, with the lemmas that are needed so far.
    pub fn resize(&mut self, system: &mut System, sizes: Sizes) -> Result<(), Limit> {
        let lemmas = self.lemmas();
        self.instance = Instance::new(system, sizes, self.control)?;
        self.frontier.clear();
        self.pose_claims();
        for lemma in lemmas {
            self.guess(lemma);
        }
        Ok(())
    }

    pub fn run(&mut self, system: &mut System) -> Result<Inferred, Limit> {
        loop {
            match self.search(system) {
                Ok(()) => return Ok(Inferred::Lemmas(self.lemmas())),
                Err(Break::Stopped(limit)) => return Err(limit),
                Err(Break::Claim(claim, true)) => return Ok(Inferred::Broken(claim)),
                Err(Break::Claim(_, false)) => {
                    self.language += 1;
                    let Some(&language) = LANGUAGES.get(self.language) else { return Ok(Inferred::Nothing) };
                    tracing::debug!(?language, guesses = self.guesses.len(), "widening");
                    self.samples.widen(system, language);
                }
            }
        }
    }

    /// For each claim that the lemmas seem to imply in any state, those that it takes.
    pub fn consequences(&mut self) -> Result<Consequences, Limit> {
        let lemmas = self.needed().into_iter().sorted().filter(|&position| self.guesses[position].lemma.is_some());
        let given = lemmas.map(|position| self.guesses[position].holds).collect_vec();
        let mut consequences = Consequences::default();
        for (position, claim) in self.instance.claims.iter().enumerate().filter(|_| !given.is_empty()) {
            let control = self.control.with_budget(QUERY_WORK);
            match self.instance.finite.gates.sat.refute(&given, Some(&[-claim.before]), &control) {
                Ok(None) => {}
                Ok(Some(needed)) => _ = consequences.insert(position, needed),
                Err(Limit::Work) => _ = consequences.insert(position, (0..given.len()).collect()),
                Err(limit) => return Err(limit),
            }
        }
        Ok(consequences)
    }

    fn pose_claims(&mut self) {
        let guess = |(claim, fails): (&instance::Pair, &Vec<_>)| Guess {
            lemma: None,
            holds: claim.before,
            fails: fails.clone(),
            is_dropped: false,
            support: None,
        };
        self.guesses = self.instance.claims.iter().zip(&self.instance.failures).map(guess).collect();
    }

    fn search(&mut self, system: &System) -> Result<(), Break> {
        for position in 0..self.guesses.len() {
            self.check_initiation(system, position)?;
        }
        let mut has_simulated = false;
        while let Some(position) = self.needed().into_iter().rfind(|&position| !self.is_supported(position)) {
            let live = (0..self.guesses.len()).filter(|&position| !self.guesses[position].is_dropped).collect_vec();
            if let Some(support) = self.try_to_break(position, &live)? {
                self.guesses[position].support = Some(support);
                continue;
            }
            self.guesses[position].support = None;
            let [before, after] = [Moment::Before, Moment::After].map(|moment| self.instance.state(moment));
            self.simulate(
                system,
                if std::mem::replace(&mut has_simulated, true) { STEPS_PER_GUESS } else { FIRST_STEPS },
            )?;
            if self.guesses[position].is_dropped {
                continue;
            }
            match self.samples.separate(system, &before, self.control)? {
                Some(lemma) => {
                    self.guess(lemma);
                    self.check_initiation(system, self.guesses.len() - 1)?;
                }
                None => self.walk(system, after, false, WALK).map(drop)?,
            }
        }
        tracing::debug!(guesses = self.guesses.len(), needed = self.needed().len(), "inductive");
        Ok(self.minimise(system)?)
    }

    fn guess(&mut self, lemma: Lemma) {
        tracing::trace!(?lemma);
        let (holds, fails) = (self.instance.assuming(&lemma), self.instance.denying(&lemma, Moment::After));
        self.guesses.push(Guess { lemma: Some(lemma), holds, fails, is_dropped: false, support: None });
    }

    /// The claims, and the guesses that they rest on as far as is known.
    fn needed(&self) -> Vec<usize> {
        let (mut needed, mut next) = (indexmap::IndexSet::<usize>::from_iter(0..self.instance.claims.len()), 0);
        while let Some(&position) = needed.get_index(next) {
            if self.is_supported(position) {
                needed.extend(self.guesses[position].support.iter().flatten());
            }
            next += 1;
        }
        needed.into_iter().collect()
    }

    fn lemmas(&self) -> Vec<Lemma> {
        self.needed().into_iter().sorted().filter_map(|position| self.guesses[position].lemma.clone()).collect()
    }

    fn is_supported(&self, position: usize) -> bool {
        self.guesses[position]
            .support
            .as_ref()
            .is_some_and(|it| it.iter().all(|&other| !self.guesses[other].is_dropped))
    }

    /// Some of `given` that seem to make a guess true after each step. Otherwise the solver holds a step, among as few
    /// atoms as it takes, after which the guess is false.
    fn try_to_break(&mut self, position: usize, given: &[usize]) -> Result<Option<Vec<usize>>, Limit> {
        let mut support = Vec::new();
        for size in 2..=self.instance.sizes.values().copied().max().unwrap_or(0).max(2) {
            match self.support(position, given, size) {
                Ok(None) => return Ok(None),
                Ok(Some(found)) => support = found,
                // A counterexample is seldom hard to find, so what sufficed for fewer atoms is taken to suffice.
                Err(Limit::Work) if size > 2 => break,
                Err(Limit::Work) => return Ok(Some(given.to_vec())),
                Err(limit) => return Err(limit),
            }
        }
        Ok(Some(support))
    }

    /// The same, for signatures of up to `size` atoms. It gives up with [`Limit::Work`].
    fn support(&mut self, position: usize, given: &[usize], size: usize) -> Result<Option<Vec<usize>>, Limit> {
        let holding = given.iter().map(|&other| self.guesses[other].holds);
        let assumptions = holding.chain([self.instance.steps]).chain(self.instance.within(size)).collect_vec();
        let (fails, control) = (&self.guesses[position].fails, self.control.with_budget(QUERY_WORK));
        let needed = self.instance.finite.gates.sat.refute(&assumptions, Some(fails), &control)?;
        Ok(needed.map(|needed| needed.into_iter().filter_map(|at| given.get(at).copied()).collect()))
    }

    /// If a guess is false in a first state, makes that a sample.
    fn check_initiation(&mut self, system: &System, position: usize) -> Result<(), Break> {
        let fails = match &self.guesses[position] {
            Guess { is_dropped: true, .. } => return Ok(()),
            Guess { lemma: Some(lemma), .. } => self.instance.denying(lemma, Moment::Before),
            Guess { holds, .. } => vec![-holds],
        };
        let sat = &mut self.instance.finite.gates.sat;
        let start = sat.refute(&[self.instance.starts], Some(&fails), self.control)?.is_none();
        let start = start.then(|| self.instance.state(Moment::Before));
        if self.guesses[position].lemma.is_some() {
            self.retire(&fails);
        }
        start.map_or(Ok(()), |start| self.walk(system, start, true, WALK).map(drop))
    }

    fn retire(&mut self, lits: &[SatLit]) {
        for &lit in lits {
            self.instance.finite.gates.sat.add(&[-lit]);
        }
    }

    /// Takes about this many random steps, from first states and from the samples that showed something new last.
    fn simulate(&mut self, system: &System, mut steps: usize) -> Result<(), Break> {
        while steps > 0 {
            let start = match self.frontier.len() {
                known if known == 0 || self.rng.u32(..5) == 0 => {
                    self.instance.any_start(&mut self.rng, self.control)?
                }
                known => {
                    let from = &self.frontier[self.rng.usize(..known).max(self.rng.usize(..known))];
                    self.instance.any_step(from, &mut self.rng, self.control)?
                }
            };
            let taken = start.map_or(Ok(1), |start| self.walk(system, start, true, WALK.min(steps)))?;
            steps = steps.saturating_sub(taken);
        }
        Ok(())
    }

    /// Makes samples of a state and of some that follow, and drops the lemmas that are false in them. Gives their number.
    fn walk(&mut self, system: &System, start: State, is_reachable: bool, length: usize) -> Result<usize, Break> {
        let mut state = Rc::new(start);
        for count in 1..=length {
            if let Some(claim) = state.broken {
                return Err(Break::Claim(claim, is_reachable));
            }
            let is_refuted = |guess: &Guess| {
                !guess.is_dropped && guess.lemma.as_ref().is_some_and(|it| !it.holds(&system.features, &state))
            };
            let refuted = self.guesses.iter().positions(is_refuted).collect_vec();
            if self.samples.offer(system, &state, is_reachable, !refuted.is_empty()) && is_reachable {
                self.frontier.push(Rc::clone(&state));
            }
            for position in refuted {
                let guess = &mut self.guesses[position];
                guess.is_dropped = true;
                let lits = [std::mem::take(&mut guess.fails), vec![guess.holds]].concat();
                self.retire(&lits);
            }
            match if count < length { self.instance.any_step(&state, &mut self.rng, self.control)? } else { None } {
                Some(next) => state = Rc::new(next),
                None => return Ok(count),
            }
        }
        Ok(length)
    }

    /// Does without each lemma that the others can do without, the longest first.
    fn minimise(&mut self, system: &System) -> Result<(), Limit> {
        let length = |position: &usize| self.guesses[*position].lemma.as_ref().map(|it| it.size(&system.features));
        let longest_first =
            self.needed().into_iter().filter(|it| length(it).is_some()).sorted_by_key(length).rev().collect_vec();
        'lemmas: for spare in longest_first {
            let others = self.needed().into_iter().filter(|&other| other != spare).collect_vec();
            let mut supports = Vec::new();
            for &position in &others {
                if self.guesses[position].support.iter().flatten().contains(&spare) {
                    let Some(support) = self.try_to_break(position, &others)? else { continue 'lemmas };
                    supports.push((position, support));
                }
            }
            for (position, support) in supports {
                self.guesses[position].support = Some(support);
            }
        }
        Ok(())
    }
}

//! IC3, also called PDR (Bradley, VMCAI 2011; Eén, Mishchenko and Brayton, FMCAD 2011).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::certificate::{Certificate, Cube};
use super::frames::Frames;
use super::lemma::Lemma;
use super::lifting::Lifter;
use super::safety::Safety;
use crate::circuit::{Gate, Lit};
use crate::sat::symmetry;
use crate::{Control, Levers, Limit};

/// How many images of one lemma are tried.
const MOST_PEERS: usize = 200;

pub struct Pdr<'a> {
    frames: Frames<'a>,
    /// Dropped once it has led to a path that may not exist.
    lifter: Option<Lifter>,
    /// How each swap of two atoms renames the inputs.
    swaps: Vec<FxHashMap<Lit, Lit>>,
    /// How often each input has been in a lemma lately.
    activity: FxHashMap<Lit, f32>,
    bump: f32,
    families: u32,
}

impl<'a> Pdr<'a> {
    pub fn new(safety: &Safety, control: &'a Control) -> Result<Pdr<'a>, Limit> {
        let system = &safety.system;
        let renaming = |swap: symmetry::Swap| {
            let pairs = swap.frozen.into_iter().chain(swap.changing);
            let inputs =
                pairs.filter(|pair| [pair.0, pair.1].iter().all(|&cell| system.circuit.gate(cell) == Gate::Input));
            inputs.flat_map(|(a, b)| [(a, b), (b, a), (!a, !b), (!b, !a)]).collect()
        };
        let swaps =
            if system.levers.has(Levers::SYMMETRIC_LEMMAS) { symmetry::swaps(system, usize::MAX) } else { Vec::new() };
        Ok(Pdr {
            frames: Frames::new(safety, control)?,
            lifter: system.levers.has(Levers::LIFTING).then(|| Lifter::new(safety)),
            swaps: swaps.into_iter().flatten().map(renaming).collect(),
            activity: FxHashMap::default(),
            bump: 1.0,
            families: 0,
        })
    }

    /// `None` if some path ends in a bad step. `is_trace` hears of the states of each that seems to.
    pub fn run(
        mut self,
        mut is_trace: impl FnMut(Vec<Cube>) -> Result<bool, Limit>,
    ) -> Result<Option<Certificate>, Limit> {
        if self.frames.can_be_bad(0)? {
            return Ok(None);
        }
        self.frames.add_frame();
        loop {
            let top = self.frames.top();
            self.frames.control.report(|progress| progress.frames = top);
            while self.frames.can_be_bad(top)? {
                let cube = self.predecessor(None);
                if let Some(path) = self.block(cube)?
                    && (is_trace(path)? || self.lifter.take().is_none())
                {
                    return Ok(None);
                }
            }
            self.frames.add_frame();
            let fixed_point = self.propagate()?;
            let sizes: Vec<_> = self.frames.blocked.iter().map(Vec::len).collect();
            tracing::debug!(?sizes, queries = self.frames.queries, lifts = self.lifter.is_some(), "frames");
            if let Some(level) = fixed_point {
                let unreachable =
                    self.frames.blocked[level..].iter().flatten().map(|lemma| lemma.cube.clone()).collect();
                return Ok(Some(Certificate { safety: self.frames.safety.clone(), unreachable, depth: 0 }));
            }
        }
    }

    /// States like the one just found, which step into `target` or else take a bad step.
    fn predecessor(&mut self, target: Option<&[Lit]>) -> Cube {
        let mut state = self.frames.last_state();
        if let Some(lifter) = &mut self.lifter {
            lifter.lift(self.frames.last_step(), self.frames.safety.bad, target, &mut state);
        }
        state
    }

    /// Removes `cube` from the top frame, or gives a path to it from an initial state.
    fn block(&mut self, cube: Cube) -> Result<Option<Vec<Cube>>, Limit> {
        let top = self.frames.top();
        // Each cube, with the place of the one that it steps into.
        let mut cubes: Vec<(Cube, Option<usize>)> = vec![(cube, None)];
        let mut obligations = BinaryHeap::from([(Reverse(top), 0, 0)]);
        let mut serial = 0;
        while let Some((Reverse(level), _, place)) = obligations.pop() {
            serial += 1;
            let cube = &cubes[place].0;
            let blocked_at = match self.frames.covering_level(cube, level) {
                Some(level) => level,
                None if level == 0 || self.frames.never_initial(cube)?.is_none() => {
                    let places = std::iter::successors(Some(place), |&place| cubes[place].1);
                    return Ok(Some(places.map(|place| cubes[place].0.clone()).collect()));
                }
                None => match self.shrink(cube, level)? {
                    Some(core) => self.learn(core, level)?,
                    None => {
                        obligations
                            .extend([(Reverse(level - 1), serial, cubes.len()), (Reverse(level), serial, place)]);
                        cubes.push((self.predecessor(Some(cube)), Some(place)));
                        continue;
                    }
                },
            };
            if blocked_at < top {
                obligations.push((Reverse(blocked_at + 1), serial, place));
            }
        }
        Ok(None)
    }

    /// The literals most worth keeping first: those of changing inputs that other lemmas use.
    fn by_worth(&self, cube: &[Lit]) -> Vec<Lit> {
        let circuit = &self.frames.safety.system.circuit;
        let worth = |lit: &Lit| {
            (
                !circuit.is_frozen(*lit),
                self.activity.get(lit).map_or(0, |activity| activity.to_bits()),
                !lit.is_negated(),
            )
        };
        let mut lits = cube.to_vec();
        lits.sort_by_cached_key(|lit| Reverse(worth(lit)));
        lits
    }

    /// If `cube`, which holds no initial state, can be blocked at `level`: a part of it that can be too.
    fn shrink(&mut self, cube: &[Lit], level: usize) -> Result<Option<Cube>, Limit> {
        let lits = self.by_worth(cube);
        let Some(mut core) = self.frames.never_entered(&lits, level - 1)? else { return Ok(None) };
        if self.frames.never_initial(&core)?.is_none() {
            core.extend(self.frames.never_initial(&lits)?.unwrap_or(lits));
            core.sort_unstable();
            core.dedup();
        }
        Ok(Some(core))
    }

    /// Generalises a cube that can be blocked at `level`, and blocks it as high as it goes, which it gives.
    ///
    /// Blocking the counterexamples to generalisation as well costs more queries than it saves on relational models.
    fn learn(&mut self, mut cube: Cube, mut level: usize) -> Result<usize, Limit> {
        let mut kept = Vec::new();
        for lit in self.by_worth(&cube).into_iter().rev() {
            if let Ok(position) = cube.binary_search(&lit) {
                let smaller = [&cube[..position], &cube[position + 1..]].concat();
                match self.descend(smaller, level, &kept)? {
                    Some(smaller) => cube = smaller,
                    None => kept.push(lit),
                }
            }
        }
        while level < self.frames.top()
            && let Some(smaller) = self.shrink(&cube, level + 1)?
        {
            (cube, level) = (smaller, level + 1);
        }
        self.bump *= 1.02;
        if self.bump > 1e20 {
            for activity in self.activity.values_mut() {
                *activity /= self.bump;
            }
            self.bump = 1.0;
        }
        for &lit in &cube {
            *self.activity.entry(lit).or_default() += self.bump;
        }
        self.families += 1;
        self.frames.block(Lemma::new(cube.clone(), self.families), 1, level);
        self.block_peers(cube, level)?;
        Ok(level)
    }

    /// Looks for a blockable part of `cube` that has all of `kept`, by taking in each state that enters it.
    fn descend(&mut self, mut cube: Cube, level: usize, kept: &[Lit]) -> Result<Option<Cube>, Limit> {
        while self.frames.never_initial(&cube)?.is_some() {
            if let Some(smaller) = self.shrink(&cube, level)? {
                return Ok(Some(smaller));
            }
            let state = self.frames.last_state();
            if cube.iter().any(|lit| kept.contains(lit) && state.binary_search(lit).is_err()) {
                break;
            }
            cube.retain(|lit| state.binary_search(lit).is_ok());
        }
        Ok(None)
    }

    /// What holds of one process is likely to hold of the others. Each image is checked like any lemma.
    fn block_peers(&mut self, cube: Cube, level: usize) -> Result<(), Limit> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([cube.clone()]), std::collections::VecDeque::from([cube]));
        while let Some(cube) = pending.pop_front() {
            for swap in 0..self.swaps.len() {
                let mut image: Cube = cube.iter().map(|lit| *self.swaps[swap].get(lit).unwrap_or(lit)).collect();
                image.sort_unstable();
                if seen.len() > MOST_PEERS || !seen.insert(image.clone()) {
                    continue;
                }
                if self.frames.covering_level(&image, level).is_some() {
                    pending.push_back(image);
                } else if self.frames.never_initial(&image)?.is_some()
                    && self.frames.never_entered(&image, level - 1)?.is_some()
                {
                    self.frames.block(Lemma::new(image.clone(), self.families), 1, level);
                    pending.push_back(image);
                }
            }
        }
        Ok(())
    }

    /// Moves each lemma up as far as it holds. Gives the level of a frame that equals the one below it.
    fn propagate(&mut self) -> Result<Option<usize>, Limit> {
        for level in 1..self.frames.top() {
            // If one image of a lemma cannot move, the others are unlikely to.
            let mut stuck = FxHashSet::default();
            let cubes: Vec<_> = self.frames.blocked[level].iter().map(|lemma| lemma.cube.clone()).collect();
            for cube in cubes {
                let Some(position) = self.frames.blocked[level].iter().position(|lemma| lemma.cube == cube) else {
                    continue;
                };
                let Lemma { family, ref obstacle, .. } = self.frames.blocked[level][position];
                if stuck.contains(&family)
                    || obstacle.as_ref().is_some_and(|state| self.frames.covering_level(state, level).is_none())
                {
                    stuck.insert(family);
                } else if let Some(smaller) = self.shrink(&cube, level + 1)? {
                    let from = if smaller.len() < cube.len() { 1 } else { level + 1 };
                    self.frames.block(Lemma::new(smaller, family), from, level + 1);
                } else {
                    self.frames.blocked[level][position].obstacle = Some(self.frames.last_state());
                    stuck.insert(family);
                }
            }
            if self.frames.blocked[level].is_empty() {
                return Ok(Some(level + 1));
            }
        }
        Ok(None)
    }
}

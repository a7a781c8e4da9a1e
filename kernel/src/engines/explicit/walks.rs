//! Random walks, one in each lane, for a goal that lies too deep for a search of all the states before it.
//!
//! Each walk leaves out some kinds of action and makes others rare (swarm testing; Groce, Zhang, Eide, Chen and Regehr,
//! ISSTA 2012). With all of them alike, some abort or restart would undo nearly every long run.

use fastrand::Rng;
use itertools::Itertools;

use super::program::{LANES, Lanes, Machine, Program, ones};
use super::states::{State, States, bit, packed};
use crate::{Control, Limit};

const FEWEST_STEPS: usize = 32;
const MOST_RECORDED_BYTES: usize = 32 << 20;

/// Shortening ends after this many batches in a row that gain nothing.
const FRUITLESS_BATCHES: usize = 6;

pub struct Walks<'a> {
    goal: &'a Program,
    step: &'a Program,
    initial: States,
    /// For each action, a number that it shares with those that change the same relations.
    kinds: Vec<usize>,
    /// For each action, the latches that it may flip and in which lanes it just did.
    latches: Vec<Vec<usize>>,
    flips: Vec<Vec<Lanes>>,
    most_steps: usize,
    batches: usize,
    rng: Rng,
    /// Whether a walk takes some step whenever there is one, and now and then one that changes nothing.
    is_faithful: bool,
}

/// A path, with the action of each step.
pub struct Walk {
    pub states: Vec<State>,
    pub actions: Vec<usize>,
}

/// What became of a batch of walks.
#[derive(Default)]
pub struct Record {
    /// At each moment, every bit of the states.
    states: Vec<Vec<Lanes>>,
    /// After each moment, the actions that were taken and where.
    pub taken: Vec<Vec<(usize, Lanes)>>,
    /// The lanes that have met the goal.
    arrived: Lanes,
}

impl<'a> Walks<'a> {
    /// `relations` has a number for each bit of a state, which those of one relation share.
    pub fn new(
        goal: &'a Program,
        step: &'a Program,
        initial: States,
        relations: &[usize],
        longest: Option<usize>,
    ) -> Self {
        let latches = step.actions().map(|action| action.flips.iter().map(|flip| flip.0).collect_vec()).collect_vec();
        let changed =
            |latches: &Vec<usize>| latches.iter().map(|&latch| relations[latch]).sorted().dedup().collect_vec();
        let known = latches.iter().map(changed).sorted().dedup().collect_vec();
        let kinds = latches.iter().map(|latches| known.partition_point(|kind| *kind < changed(latches))).collect();
        let recordable = MOST_RECORDED_BYTES / (size_of::<Lanes>() * (relations.len() + 16));
        // A walk that is too long may be shortened to fit.
        let most_steps = longest.map_or(recordable, |longest| recordable.min(2 * longest));
        let flips = vec![Vec::new(); latches.len()];
        Walks {
            goal,
            step,
            initial,
            kinds,
            latches,
            flips,
            most_steps,
            batches: 0,
            rng: Rng::with_seed(0),
            is_faithful: false,
        }
    }

    /// The same walks as a simulation takes them, where the model names the kind of each action.
    pub fn faithful(self, kinds: Vec<usize>, seed: u64) -> Self {
        Walks { kinds, rng: Rng::with_seed(seed), is_faithful: true, ..self }
    }

    pub fn count(&self) -> usize {
        self.batches * LANES
    }

    /// Takes a batch of walks, and gives their [arrival](Walks::arrival).
    pub fn advance(&mut self, machine: &mut Machine, control: &Control) -> Result<Option<Walk>, Limit> {
        // Each length gets a share of the time, which falls as the length grows.
        let steps = FEWEST_STEPS << ((self.batches + 1).trailing_zeros() * 3).div_ceil(4).min(16);
        let record = self.batch(machine, LANES, steps.min(self.most_steps), control)?;
        self.arrival(&record, machine, control)
    }

    /// The shortest walk of a batch that met the goal, without the steps that it can do without.
    pub fn arrival(
        &mut self,
        record: &Record,
        machine: &mut Machine,
        control: &Control,
    ) -> Result<Option<Walk>, Limit> {
        record.shortest().map(|walk| self.shortened(walk, machine, control)).transpose()
    }

    /// Takes so many walks of at most so many steps. They stand still once they have met the goal, and unless they are
    /// faithful all end with the first that does.
    pub fn batch(
        &mut self,
        machine: &mut Machine,
        walks: usize,
        steps: usize,
        control: &Control,
    ) -> Result<Record, Limit> {
        self.batches += 1;
        let kinds = self.kinds.iter().max().map_or(0, |last| last + 1);
        let leaving_out = self.coin() | self.coin();
        let allowed = (0..kinds).map(|_| !(leaving_out & self.coin() & self.coin())).collect_vec();
        let usual = (0..kinds).map(|_| self.coin() | self.coin()).collect_vec();
        machine.load((0..walks).map(|_| self.initial.words(self.rng.usize(..self.initial.len()))));

        let mut record = Record::default();
        while (self.observe(machine, &mut record, control)? == 0 || self.is_faithful) && record.taken.len() < steps {
            let taken = self.choose(machine, !record.arrived, &allowed, &usual);
            // An action whose picks came out badly may work at the next try.
            if taken.is_empty() && self.step.actions().all(|action| action.picks.is_empty() || !self.is_faithful) {
                break;
            }
            self.take(taken, machine, &mut record, control)?;
        }
        Ok(record)
    }

    fn coin(&mut self) -> Lanes {
        self.rng.u128(..)
    }

    /// Records the present states, and gives the lanes that have met the goal by now.
    fn observe(&self, machine: &mut Machine, record: &mut Record, control: &Control) -> Result<Lanes, Limit> {
        record.states.push(machine.state().to_vec());
        record.arrived |= machine.enabled(self.goal, control)?;
        Ok(record.arrived)
    }

    /// One action for each of the lanes that can move.
    fn choose(
        &mut self,
        machine: &mut Machine,
        lanes: Lanes,
        allowed: &[Lanes],
        usual: &[Lanes],
    ) -> Vec<(usize, Lanes)> {
        machine.prepare(self.step);
        let may_idle = if self.is_faithful { self.coin() & self.coin() & self.coin() } else { 0 };
        let (mut candidates, mut undecided) = (Vec::new(), lanes);
        for (action, flips) in self.flips.iter_mut().enumerate() {
            let enabled = machine.attempt(self.step, action, |_| self.rng.u128(..), flips) & lanes;
            if enabled != 0 {
                let moves = flips.iter().fold(may_idle, |any, flip| any | flip);
                candidates.push((action, enabled, moves));
            }
        }
        self.rng.shuffle(&mut candidates);
        // All lanes meet the actions in one order, so each passes over most of them at first.
        let mut taken = Vec::new();
        for pass in 0..if self.is_faithful { 5 } else { 3 } {
            for &(action, enabled, moves) in &candidates {
                let (allowed, usual) = (allowed[self.kinds[action]] & moves, usual[self.kinds[action]]);
                let takers = match pass {
                    _ if enabled & undecided == 0 => continue,
                    0 => allowed & self.coin() & self.coin() & (usual | self.coin() & self.coin() & self.coin()),
                    1 => allowed & usual,
                    2 => allowed,
                    3 => moves,
                    _ => Lanes::MAX,
                };
                taken.extend(Some((action, enabled & undecided & takers)).filter(|taken| taken.1 != 0));
                undecided &= !(enabled & takers);
            }
        }
        taken
    }

    fn take(
        &self,
        taken: Vec<(usize, Lanes)>,
        machine: &mut Machine,
        record: &mut Record,
        control: &Control,
    ) -> Result<(), Limit> {
        let mut effort = 4 * self.kinds.len();
        for &(action, lanes) in &taken {
            for (&latch, flips) in self.latches[action].iter().zip(&self.flips[action]) {
                machine.state()[latch] ^= flips & lanes;
            }
            effort += 10 + self.latches[action].len();
        }
        record.taken.push(taken);
        machine.spend(effort, control)
    }

    /// Each lane takes the walk's actions again but for a stretch of them, and passes over those that it then cannot.
    fn shortened(&mut self, mut walk: Walk, machine: &mut Machine, control: &Control) -> Result<Walk, Limit> {
        let mut fruitless = 0;
        while fruitless < FRUITLESS_BATCHES && !walk.actions.is_empty() {
            let mut skipping: Vec<Lanes> = vec![0; walk.actions.len()];
            for lane in 0..LANES {
                let longest = if lane % 2 == 0 { 1 } else { 1 << self.rng.u32(..=walk.actions.len().ilog2()) };
                let (first, length) = (self.rng.usize(..walk.actions.len()), self.rng.usize(1..=longest));
                for skips in skipping.iter_mut().skip(first).take(length) {
                    *skips |= 1 << lane;
                }
            }
            machine.load(std::iter::repeat_n(&walk.states[0][..], LANES));
            let mut record = Record::default();
            for ((&action, next), skips) in walk.actions.iter().zip(&walk.states[1..]).zip(skipping) {
                let arrived = self.observe(machine, &mut record, control)?;
                machine.prepare(self.step);
                let as_before = |latch| Lanes::from(bit(next, latch)).wrapping_neg();
                let lanes = machine.attempt(self.step, action, as_before, &mut self.flips[action]);
                let lanes = lanes & self.flips[action].iter().fold(0, |any, flip| any | flip);
                self.take(vec![(action, lanes & !skips & !arrived)], machine, &mut record, control)?;
            }
            self.observe(machine, &mut record, control)?;
            (walk, fruitless) = record.shortest().map_or((walk, fruitless + 1), |shorter| (shorter, 0));
        }
        Ok(walk)
    }
}

impl Record {
    fn shortest(&self) -> Option<Walk> {
        ones(self.arrived).min_by_key(|&lane| self.steps(lane).count()).map(|lane| self.walk(lane))
    }

    pub fn walk(&self, lane: usize) -> Walk {
        let state = |moment: usize| packed(&self.states[moment].iter().map(|bits| bits >> lane & 1 == 1).collect_vec());
        let (moments, actions): (Vec<_>, _) = self.steps(lane).unzip();
        Walk { states: [0].into_iter().chain(moments).map(state).collect(), actions }
    }

    /// The moment that each step of a lane leads to, and its action.
    fn steps(&self, lane: usize) -> impl Iterator<Item = (usize, usize)> {
        let own = move |taken: &Vec<(usize, Lanes)>| taken.iter().find(|it| it.1 >> lane & 1 == 1).map(|it| it.0);
        (1..).zip(&self.taken).filter_map(move |(moment, taken)| Some((moment, own(taken)?)))
    }
}

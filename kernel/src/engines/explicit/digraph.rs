//! The steps between numbered states, and the fixed points and paths in them.
//!
//! A set of states is a `bool` for each. The states that start a fair path are a greatest fixed point (Emerson and Lei,
//! LICS 1986): each can go on, among them, to a state that meets any one of the conditions.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::{Control, Limit};

/// Following this many steps takes one unit of work.
pub const STEPS_PER_WORK: usize = 30;

pub struct Digraph {
    forward: Neighbours,
    backward: Neighbours,
}

/// For each state some others, in order.
struct Neighbours {
    starts: Vec<u32>,
    states: Vec<u32>,
}

/// A path whose last state steps back to one of its own.
pub struct Lasso {
    pub states: Vec<u32>,
    pub head: usize,
}

impl Digraph {
    /// `steps` are sorted and distinct.
    pub(super) fn new(states: usize, steps: &[(u32, u32)]) -> Digraph {
        let forward = Neighbours::new(states, steps.iter().copied());
        Digraph { forward, backward: Neighbours::new(states, steps.iter().map(|&(from, to)| (to, from))) }
    }

    pub fn successors(&self, state: u32) -> &[u32] {
        self.forward.of(state)
    }

    /// The states with a step into `goal`.
    pub fn before(&self, goal: &[bool]) -> Vec<bool> {
        (0..goal.len() as u32).map(|state| self.successors(state).iter().any(|&next| goal[next as usize])).collect()
    }

    /// The states from which one step or more lead to `goal`, each from a state of `among`.
    pub fn leading_to(&self, goal: &[bool], among: &[bool]) -> Vec<bool> {
        let mut leads = vec![false; among.len()];
        let mut pending: Vec<u32> = members(goal).collect();
        while let Some(state) = pending.pop() {
            for &earlier in self.backward.of(state) {
                if among[earlier as usize] && !leads[earlier as usize] {
                    leads[earlier as usize] = true;
                    pending.push(earlier);
                }
            }
        }
        leads
    }

    /// The states that start an endless path within `among`, which meets each of the conditions again and again.
    pub fn fair(&self, mut among: Vec<bool>, conditions: &[Vec<bool>], control: &Control) -> Result<Vec<bool>, Limit> {
        loop {
            self.trim(&mut among);
            let before = among.clone();
            for condition in conditions {
                let goal: Vec<_> = condition.iter().zip(&among).map(|(&meets, &is_left)| meets && is_left).collect();
                among = self.leading_to(&goal, &among);
                control.spend(1 + self.forward.states.len() / STEPS_PER_WORK)?;
            }
            if among == before {
                return Ok(among);
            }
        }
    }

    /// A fair cycle and the way to it from `start`. `fair` is what [`Digraph::fair`] gives for the conditions, of which
    /// there is one at least, and has `start`.
    pub fn lasso(
        &self,
        start: u32,
        fair: &[bool],
        conditions: &[Vec<bool>],
        control: &Control,
    ) -> Result<Lasso, Limit> {
        let is_fair = |state: u32| fair[state as usize];
        // Each round meets every condition, so the cycle is fair once two rounds start alike.
        let (mut states, mut starts) = (vec![start], FxHashMap::default());
        loop {
            let round = states.len();
            if let Some(head) = starts.insert(states[round - 1], round - 1) {
                states.pop();
                return Ok(Lasso { states, head });
            }
            for condition in conditions {
                let meets = |state: u32| is_fair(state) && condition[state as usize];
                if !states[round..].iter().any(|&state| meets(state)) {
                    let way = self.way_to(&states[states.len() - 1..], meets, is_fair);
                    states.extend(&way.expect("each of the states leads to each condition")[1..]);
                }
            }
            control.spend(conditions.len())?;
        }
    }

    /// A shortest path of one step or more from one of `sources` to the goal. The states between are `among`.
    pub fn way_to(&self, sources: &[u32], goal: impl Fn(u32) -> bool, among: impl Fn(u32) -> bool) -> Option<Vec<u32>> {
        let mut parents: FxHashMap<u32, Option<u32>> = sources.iter().map(|&source| (source, None)).collect();
        let mut pending: VecDeque<u32> = sources.iter().copied().collect();
        while let Some(state) = pending.pop_front() {
            for &next in self.successors(state) {
                if goal(next) {
                    let earlier = std::iter::successors(Some(state), |state| parents[state]);
                    let mut way: Vec<_> = [next].into_iter().chain(earlier).collect();
                    way.reverse();
                    return Some(way);
                }
                if let (true, Entry::Vacant(parent)) = (among(next), parents.entry(next)) {
                    parent.insert(Some(state));
                    pending.push_back(next);
                }
            }
        }
        None
    }

    /// Drops the states that start no endless path. A round of the fixed point would drop only the last of a chain.
    fn trim(&self, among: &mut [bool]) {
        let exits_of = |state| self.successors(state).iter().filter(|&&next| among[next as usize]).count() as u32;
        let mut exits: Vec<u32> = (0..among.len() as u32).map(exits_of).collect();
        let mut pending: Vec<u32> = members(among).filter(|&state| exits[state as usize] == 0).collect();
        while let Some(state) = pending.pop() {
            among[state as usize] = false;
            for &earlier in self.backward.of(state) {
                exits[earlier as usize] -= 1;
                if exits[earlier as usize] == 0 && among[earlier as usize] {
                    pending.push(earlier);
                }
            }
        }
    }
}

impl Neighbours {
    fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Neighbours {
        let mut starts = vec![0; count + 1];
        for (state, _) in pairs.clone() {
            starts[state as usize + 1] += 1;
        }
        for state in 0..count {
            starts[state + 1] += starts[state];
        }
        let (mut states, mut free) = (vec![0; starts[count] as usize], starts.clone());
        for (state, neighbour) in pairs {
            states[free[state as usize] as usize] = neighbour;
            free[state as usize] += 1;
        }
        Neighbours { starts, states }
    }

    fn of(&self, state: u32) -> &[u32] {
        &self.states[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }
}

fn members(set: &[bool]) -> impl Iterator<Item = u32> {
    (0..set.len() as u32).filter(|&state| set[state as usize])
}

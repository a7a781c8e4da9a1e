//! Fair cycles in the graph of all reachable states.
//!
//! The states that start a fair path are a greatest fixed point (Emerson and Lei, LICS 1986): each can go on, among them,
//! to a state that meets any one of the conditions.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::breadth::{MOST_BYTES, apply};
use super::compiled::Compiled;
use super::program::LANES;
use super::states::{State, States, bit};
use crate::{Control, Limit};

const STEPS_PER_WORK: usize = 300;

/// Bits of a state.
pub struct Fairness {
    /// Each is set in some state of a fair cycle.
    pub recurring: Vec<usize>,
    /// Set in all of them.
    pub persistent: usize,
}

pub struct Graph {
    pub states: States,
    /// Each is sorted, and has the states at the start and at the end of each step in one order or the other.
    forward: Vec<(u32, u32)>,
    backward: Vec<(u32, u32)>,
}

impl Graph {
    /// `None` if it is too large.
    pub fn of(compiled: &Compiled, control: &Control) -> Result<Option<Graph>, Limit> {
        let (mut states, mut machine, mut forward) = (compiled.initial.clone(), compiled.machine(), Vec::new());
        let mut visited = 0;
        while visited < states.len() {
            let batch = visited..states.len().min(visited + LANES);
            machine.load(batch.clone().map(|state| states.words(state)));
            let mut steps = Vec::new();
            let reach = |lane, difference: &mut [u64]| {
                let from = batch.start + lane;
                apply(difference, states.words(from));
                steps.push((from as u32, states.add(difference, Some(from)) as u32));
            };
            machine.steps(&compiled.step, true, reach, control)?;
            control.spend(10 * steps.len() / STEPS_PER_WORK)?;
            steps.sort_unstable();
            steps.dedup();
            forward.append(&mut steps);
            visited = batch.end;
            control.report(|progress| progress.states = states.len());
            if states.bytes() + 2 * size_of_val(&forward[..]) > MOST_BYTES {
                return Ok(None);
            }
        }
        let mut backward: Vec<_> = forward.iter().map(|&(from, to)| (to, from)).collect();
        backward.sort_unstable();
        Ok(Some(Graph { states, forward, backward }))
    }

    /// A path from an initial state whose last state steps back to one of its own, round a fair cycle.
    pub fn fair_lasso(&self, fairness: &Fairness, control: &Control) -> Result<Option<Vec<State>>, Limit> {
        let conditions = [&fairness.recurring[..], &[fairness.persistent]].concat();
        let mut is_fair: Vec<_> = (0..self.states.len() as u32).map(|it| self.has(it, fairness.persistent)).collect();
        loop {
            let before = is_fair.clone();
            for &condition in &conditions {
                is_fair = self.leading_to(condition, &is_fair);
                control.spend(1 + 10 * self.forward.len() / STEPS_PER_WORK)?;
            }
            if is_fair == before {
                break;
            }
        }
        let Some(nearest) = is_fair.iter().position(|&is_fair| is_fair) else { return Ok(None) };
        let mut path: Vec<u32> = self.states.path_to(nearest).into_iter().map(|state| state as u32).collect();
        // Each round meets every condition, so the cycle is fair once two rounds start alike.
        let mut starts = Vec::new();
        while let Some(&start) = path.last().filter(|last| !starts.contains(*last)) {
            starts.push(start);
            let round = path.len();
            for &condition in &conditions {
                if !path[round..].iter().any(|&state| self.has(state, condition)) {
                    path.extend(self.way_to(condition, path[path.len() - 1], &is_fair));
                }
            }
            control.spend(conditions.len())?;
        }
        path.pop();
        Ok(Some(path.into_iter().map(|state| self.states.words(state as usize).to_vec()).collect()))
    }

    fn has(&self, state: u32, condition: usize) -> bool {
        bit(self.states.words(state as usize), condition)
    }

    /// Those of the states from which one step or more, among them, meet the condition.
    fn leading_to(&self, condition: usize, among: &[bool]) -> Vec<bool> {
        let mut leads = vec![false; among.len()];
        let mut pending: Vec<_> =
            (0..among.len() as u32).filter(|&it| among[it as usize] && self.has(it, condition)).collect();
        while let Some(state) = pending.pop() {
            let is_new =
                |&earlier: &u32| among[earlier as usize] && !std::mem::replace(&mut leads[earlier as usize], true);
            pending.extend(neighbours(&self.backward, state).filter(is_new));
        }
        leads
    }

    /// A shortest such way, without the state that it starts from.
    fn way_to(&self, condition: usize, from: u32, among: &[bool]) -> Vec<u32> {
        let (mut parents, mut pending) = (FxHashMap::default(), VecDeque::from([from]));
        while let Some(state) = pending.pop_front() {
            for next in neighbours(&self.forward, state).filter(|&next| among[next as usize]) {
                if self.has(next, condition) {
                    let earlier = std::iter::successors(Some(state), |state| parents.get(state).copied());
                    let mut way: Vec<_> = [next].into_iter().chain(earlier.take_while(|&it| it != from)).collect();
                    way.reverse();
                    return way;
                }
                if next != from && !parents.contains_key(&next) {
                    parents.insert(next, state);
                    pending.push_back(next);
                }
            }
        }
        unreachable!("each of the states leads to each condition")
    }
}

fn neighbours(steps: &[(u32, u32)], state: u32) -> impl Iterator<Item = u32> {
    let later = &steps[steps.partition_point(|step| step.0 < state)..];
    later.iter().take_while(move |step| step.0 == state).map(|step| step.1)
}

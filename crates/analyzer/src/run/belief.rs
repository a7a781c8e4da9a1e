//! What is known of the state that a log has come to.
//!
//! While few states fit, they are all kept, so a log that shows the whole state needs no memory of its past. Beyond that one
//! is kept as a guess, with the trail that leads to it. If the guess gets stuck, the solver looks along the trail for another.

use alnico_kernel::{Control, Limit, Pin, Runner, Snapshot, Trail, Way};
use itertools::Itertools;

const MOST_KEPT: usize = 64;

pub(super) struct Belief {
    states: Vec<Snapshot>,
    /// Without one, no other state fits.
    trail: Option<Trail>,
}

impl Belief {
    /// `None` if no first state fits the pins.
    pub fn start(runner: &mut Runner, pins: &[Pin], control: &Control) -> Result<Option<Belief>, Limit> {
        let (mut states, mut trail) = (runner.initial(pins, MOST_KEPT, control)?, None);
        if states.len() > MOST_KEPT {
            states.truncate(1);
            trail = Some(Trail::from_start(runner, pins, control)?);
        }
        Ok((!states.is_empty()).then_some(Belief { states, trail }))
    }

    pub fn some_state(&self) -> &Snapshot {
        &self.states[0]
    }

    pub fn allows(&mut self, runner: &mut Runner, ways: &[Way], control: &Control) -> Result<bool, Limit> {
        Ok(!self.successors(runner, ways, 0, control)?.is_empty())
    }

    /// Takes a step in one of the ways, if it can.
    pub fn advance(&mut self, runner: &mut Runner, ways: &[Way], control: &Control) -> Result<bool, Limit> {
        let is_settled = ways.iter().all(|way| runner.is_settled_by(&way.pins));
        let wants_one = self.trail.is_some() || is_settled && self.states.len() == 1;
        let mut next = self.successors(runner, ways, if wants_one { 0 } else { MOST_KEPT }, control)?;
        if next.is_empty() {
            return Ok(false);
        }
        if next.len() > MOST_KEPT {
            next.truncate(1);
            self.trail = Some(Trail::from_states(runner, &self.states, control)?);
        }
        self.states = next;
        if let Some(trail) = &mut self.trail {
            trail.extend(runner, ways);
            // The log may have left few states by now. Asking takes longer as the trail grows.
            if is_settled && trail.steps().is_power_of_two() {
                let ends = trail.ends(runner, None, MOST_KEPT, control)?;
                if ends.len() <= MOST_KEPT {
                    *self = Belief { states: ends, trail: None };
                }
            }
        }
        Ok(true)
    }

    /// All of them, or more than `most`.
    fn successors(
        &mut self,
        runner: &mut Runner,
        ways: &[Way],
        most: usize,
        control: &Control,
    ) -> Result<Vec<Snapshot>, Limit> {
        let next = successors_of(&self.states, runner, ways, most, control)?;
        match &mut self.trail {
            Some(trail) if next.is_empty() => {
                let better = trail.ends(runner, Some(ways), 0, control)?;
                successors_of(&better, runner, ways, most, control)
            }
            _ => Ok(next),
        }
    }
}

fn successors_of(
    states: &[Snapshot],
    runner: &mut Runner,
    ways: &[Way],
    most: usize,
    control: &Control,
) -> Result<Vec<Snapshot>, Limit> {
    let mut next = Vec::new();
    for (state, way) in states.iter().cartesian_product(ways) {
        next.extend(runner.successors(state, &[way.action], &way.pins, most, control)?);
        next.sort_unstable();
        next.dedup();
        if next.len() > most {
            break;
        }
    }
    Ok(next)
}

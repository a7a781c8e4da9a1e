//! Random first states and steps, from the solver.

use alnico_kernel::{Control, Limit};
use fastrand::Rng;
use itertools::Itertools;

use super::instance::{Instance, Moment, State};
use crate::gates::having;

/// How many cells of a first state are picked at random. The solver tends to leave the others as they were.
const RANDOM_CELLS: usize = 16;

impl Instance {
    /// `None` if there is no first state.
    pub fn any_start(&mut self, rng: &mut Rng, control: &Control) -> Result<Option<State>, Limit> {
        let members =
            self.members.values().flatten().map(|member| having(member.before, rng.u32(..12) > 0)).collect_vec();
        let cells = self.statics.iter().copied().chain(self.latches.iter().flatten().map(|cell| cell.before));
        let cells = rng.choose_multiple(cells, RANDOM_CELLS).into_iter().map(|cell| having(cell, rng.bool()));
        let mut assumptions = [self.starts].into_iter().chain(members).chain(cells).collect_vec();
        while let Some(needed) = self.finite.gates.sat.refute(&assumptions, None, control)? {
            match needed.last() {
                Some(&position @ 1..) => assumptions.remove(position),
                _ => return Ok(None),
            };
        }
        Ok(Some(self.state(Moment::Before)))
    }

    /// A next state that differs, if there is one. Each relation is as likely to be the one that must change.
    pub fn any_step(&mut self, from: &State, rng: &mut Rng, control: &Control) -> Result<Option<State>, Limit> {
        let assumptions = [&from.pins[..], &[self.steps]].concat();
        let mut values = from.pins[self.statics.len()..].iter();
        let mut flip = |cell: &super::instance::Pair| having(cell.after, values.next() != Some(&cell.before));
        let mut flips = self.latches.iter().map(|cells| cells.iter().map(&mut flip).collect_vec()).collect_vec();
        rng.shuffle(&mut flips);
        let some = flips.iter().take(3).map(|flips| flips.iter().copied().filter(|_| rng.u32(..3) == 0).collect_vec());
        let widening = (1..=flips.len()).filter(|&count| count.is_power_of_two() || count == flips.len());
        for clause in some.chain(widening.map(|count| flips[..count].concat())).filter(|clause| !clause.is_empty()) {
            if self.finite.gates.sat.refute(&assumptions, Some(&clause), control)?.is_none() {
                return Ok(Some(self.state(Moment::After)));
            }
        }
        Ok(None)
    }
}

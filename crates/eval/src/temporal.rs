//! Past and future LTL on the unrolled trace.
//!
//! On a finite trace the future ends with the last state: `after` is false there.

use alnico_ir::{TemporalBinaryOp, TemporalOp, Term, TermId};

use crate::formulas::connect;
use crate::{Env, Evaluated, Evaluator};

impl Evaluator<'_> {
    pub(crate) fn compute_temporal(&mut self, term: TermId, env: &Env, time: usize) -> Evaluated<bool> {
        let future = time..self.horizon(time, self.past_depth(term, env));
        let past = (0..=time).rev();
        match self.model.terms[term] {
            Term::Temporal(op, operand) => {
                let next = self.next(time);
                let mut at = |time| self.truth(operand, env, time);
                match op {
                    TemporalOp::Always => connect(false, future.map(at)),
                    TemporalOp::Eventually => connect(true, future.map(at)),
                    TemporalOp::After => next.map_or(Ok(false), at),
                    TemporalOp::Historically => connect(false, past.map(at)),
                    TemporalOp::Once => connect(true, past.map(at)),
                    TemporalOp::Before => Ok(time > 0 && at(time - 1)?),
                }
            }
            Term::TemporalBinary(op, left, right) => match op {
                TemporalBinaryOp::Until => self.until(true, left, right, env, future),
                TemporalBinaryOp::Releases => self.until(false, left, right, env, future),
                TemporalBinaryOp::Since => self.until(true, left, right, env, past),
                TemporalBinaryOp::Triggered => self.until(false, left, right, env, past),
            },
            _ => unreachable!("not a temporal operator"),
        }
    }

    /// `left until right` along `times`. With `sign` false it is the dual, `not (not left until not right)`.
    fn until(
        &mut self,
        sign: bool,
        left: TermId,
        right: TermId,
        env: &Env,
        times: impl Iterator<Item = usize>,
    ) -> Evaluated<bool> {
        let mut at = |term, time| self.truth(term, env, time).map(|truth| truth == sign);
        let (mut has_arrived, mut has_held) = (Ok(false), Ok(true));
        for time in times {
            has_arrived = connect(true, [has_arrived, connect(false, [has_held, at(right, time)])]);
            if has_arrived == Ok(true) {
                break;
            }
            has_held = connect(false, [has_held, at(left, time)]);
            if has_held == Ok(false) {
                break;
            }
        }
        has_arrived.map(|truth| truth == sign)
    }

    pub(crate) fn next(&self, time: usize) -> Option<usize> {
        (self.trace.loop_to.is_some() || time + 1 < self.trace.states.len()).then_some(time + 1)
    }

    /// The earliest time at which a term of this past depth has the value it has at `time`.
    pub(crate) fn fold(&self, time: usize, past_depth: u32) -> usize {
        match self.steady_lap(past_depth) {
            Some((start, period)) if time >= start + period => start + (time - start) % period,
            _ => time,
        }
    }

    /// From `time` up to here, a term of this past depth takes every value it ever will.
    pub(crate) fn horizon(&self, time: usize, past_depth: u32) -> usize {
        self.steady_lap(past_depth).map_or(self.trace.states.len(), |(start, period)| start.max(time) + period)
    }

    /// The start and length of the lap from which a term of this past depth repeats.
    fn steady_lap(&self, past_depth: u32) -> Option<(usize, usize)> {
        let head = self.trace.loop_to?;
        let period = self.trace.states.len() - head;
        Some((head + past_depth as usize * period, period))
    }
}

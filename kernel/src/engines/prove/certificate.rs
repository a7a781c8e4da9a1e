//! Why a bad step cannot happen, in a form that a fresh solver can check.

use super::safety::Safety;
use crate::circuit::Lit;
use crate::sat::unrolling::Unrolling;
use crate::sat::{Sat, SatLit, Tuning};
use crate::{Certifier, Control, Limit};

/// A conjunction of input literals, sorted.
pub type Cube = Vec<Lit>;

#[derive(Clone)]
pub struct Certificate {
    pub safety: Safety,
    /// No reachable state is in any of these: none is initial, and no step enters one from outside them all.
    pub unreachable: Vec<Cube>,
    /// Outside those states, no bad step follows this many good ones, nor comes sooner from an initial state.
    pub depth: usize,
}

/// The first condition that a certificate does not meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// An initial state is said to be unreachable.
    Initiation,
    /// A step enters a state that is said to be unreachable.
    Consecution,
    /// A bad step comes early from an initial state, so it does happen.
    BaseCase,
    /// A bad step can follow the good ones.
    StepCase,
}

impl Certificate {
    /// `None` if the certificate is valid.
    pub fn flaw(&self, certifier: Option<&Certifier>, control: &Control) -> Result<Option<Flaw>, Limit> {
        let safety = &self.safety;
        let mut from_initial = safety.initial_states(Sat::certified_by(certifier, Tuning::Queries), control)?;
        if self.can_be_unreachable(&mut from_initial, 0, control)? {
            return Ok(Some(Flaw::Initiation));
        }
        let mut from_anywhere = safety.paths(1, Sat::certified_by(certifier, Tuning::Queries), control)?;
        for cube in &self.unreachable {
            let clause: Vec<_> = cube.iter().map(|&lit| from_anywhere.implying(!lit, 0)).collect();
            from_anywhere.sat.add(&clause);
        }
        if self.can_be_unreachable(&mut from_anywhere, 1, control)? {
            return Ok(Some(Flaw::Consecution));
        }
        for state in 0..self.depth {
            safety.add_step(&mut from_initial, state, control)?;
            if can_be_bad(safety, &mut from_initial, state, control)? {
                return Ok(Some(Flaw::BaseCase));
            }
            from_anywhere.require(&[], &[!safety.bad], state, control)?;
            safety.add_step(&mut from_anywhere, state + 1, control)?;
        }
        Ok(can_be_bad(safety, &mut from_anywhere, self.depth, control)?.then_some(Flaw::StepCase))
    }

    fn can_be_unreachable(&self, unrolling: &mut Unrolling, state: usize, control: &Control) -> Result<bool, Limit> {
        for cube in &self.unreachable {
            let assumptions: Vec<SatLit> = cube.iter().map(|&lit| unrolling.implying(lit, state)).collect();
            if unrolling.sat.solve(&assumptions, control)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn can_be_bad(safety: &Safety, unrolling: &mut Unrolling, state: usize, control: &Control) -> Result<bool, Limit> {
    let bad = unrolling.implying(safety.bad, state);
    unrolling.sat.solve(&[bad], control)
}

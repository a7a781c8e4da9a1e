//! What a transition system asks of its paths.

use crate::circuit::Lit;

#[derive(Clone, Default)]
pub struct Constraints {
    pub frozen: Vec<Lit>,
    pub initial: Vec<Lit>,
    pub invariant: Vec<Lit>,
    pub step: Vec<Lit>,
    /// Each holds of infinitely many steps.
    pub fair: Vec<Lit>,
    /// Each holds of all but finitely many steps.
    pub persistent: Vec<Lit>,
    /// Holds of some step of every fair path.
    pub milestone: Option<Milestone>,
    /// The step changes some latch. A step that does not can be cut from a path.
    pub moves: Option<Lit>,
}

#[derive(Clone, Copy)]
pub struct Milestone {
    pub reached: Lit,
    /// It speaks of one step alone, so a lasso reaches it before its second lap.
    pub is_local: bool,
}

impl Constraints {
    pub fn lists(&self) -> [&Vec<Lit>; 6] {
        [&self.frozen, &self.initial, &self.invariant, &self.step, &self.fair, &self.persistent]
    }

    pub(super) fn map(&mut self, mut map: impl FnMut(Lit) -> Lit) {
        let lists = [
            &mut self.frozen,
            &mut self.initial,
            &mut self.invariant,
            &mut self.step,
            &mut self.fair,
            &mut self.persistent,
        ];
        let milestone = self.milestone.iter_mut().map(|milestone| &mut milestone.reached);
        for lit in lists.into_iter().flatten().chain(milestone).chain(&mut self.moves) {
            *lit = map(*lit);
        }
    }
}

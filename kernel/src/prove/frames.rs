//! The frames of PDR, and the questions that it asks of them.
//!
//! Frame 0 is the initial states. Frame `i` includes every state within `i` steps: it is what remains outside the
//! cubes blocked at level `i` or above.

use rustc_hash::FxHashSet;

use super::certificate::Cube;
use super::safety::Safety;
use crate::circuit::{Gate, Lit};
use crate::sat::{Sat, SatLit, Tuning};
use crate::unrolling::Unrolling;
use crate::{Control, Limit, knob};

pub struct Frames<'a> {
    pub safety: Safety,
    control: &'a Control,
    pub state_inputs: Vec<Lit>,
    /// The cubes by the highest level that they are known to be blocked at.
    pub blocked: Vec<Vec<Cube>>,
    /// One step from each frame.
    solvers: Vec<Option<(Unrolling, usize)>>,
    last_solver: usize,
    initial: Unrolling,
    /// Literals that every initial state has.
    initial_units: FxHashSet<Lit>,
    pub queries: usize,
}

pub fn is_subset(small: &[Lit], large: &[Lit]) -> bool {
    let mut large = large.iter();
    small.len() <= large.len() && small.iter().all(|lit| large.find(|other| *other >= lit) == Some(lit))
}

impl<'a> Frames<'a> {
    pub fn new(safety: &Safety, control: &'a Control) -> Result<Frames<'a>, Limit> {
        let circuit = &safety.system.circuit;
        let conjuncts = safety.system.constraints.initial.iter().flat_map(|&initial| circuit.conjuncts(initial));
        Ok(Frames {
            safety: safety.clone(),
            control,
            state_inputs: safety.state_inputs(),
            blocked: vec![Vec::new()],
            solvers: vec![None],
            last_solver: 0,
            initial: safety.initial_states(Sat::new(Tuning::Queries), control)?,
            initial_units: conjuncts.filter(|&lit| circuit.gate(lit) == Gate::Input).collect(),
            queries: 0,
        })
    }

    pub fn top(&self) -> usize {
        self.blocked.len() - 1
    }

    pub fn add_frame(&mut self) {
        self.blocked.push(Vec::new());
        self.solvers.push(None);
    }

    fn solver(&mut self, level: usize) -> Result<&mut Unrolling, Limit> {
        let slot = &mut self.solvers[level];
        if slot.as_ref().is_none_or(|(_, uses)| *uses > knob("RECYCLE", 2000) as usize) {
            let mut unrolling = self.safety.paths(1, Sat::new(Tuning::Queries), self.control)?;
            if level == 0 {
                unrolling.require(&[], &self.safety.system.constraints.initial, 0, self.control)?;
            }
            self.blocked[level..].iter().flatten().for_each(|cube| exclude(&mut unrolling, cube));
            *slot = Some((unrolling, 0));
        }
        (self.last_solver, self.queries) = (level, self.queries + 1);
        let (unrolling, uses) = slot.as_mut().expect("just filled");
        *uses += 1;
        Ok(unrolling)
    }

    pub fn can_be_bad(&mut self, level: usize) -> Result<bool, Limit> {
        let (bad, control) = (self.safety.bad, self.control);
        let unrolling = self.solver(level)?;
        let bad = unrolling.implying(bad, 0);
        unrolling.sat.solve(&[bad], control)
    }

    /// If no step from frame `level` enters `lits` from outside, those of them that suffice to show it. Earlier
    /// literals are the likelier to be kept.
    pub fn never_entered(&mut self, lits: &[Lit], level: usize) -> Result<Option<Cube>, Limit> {
        let control = self.control;
        let unrolling = self.solver(level)?;
        let assumptions: Vec<SatLit> = lits.iter().map(|&lit| unrolling.implying(lit, 1)).collect();
        let outside: Vec<SatLit> = lits.iter().map(|&lit| unrolling.implying(!lit, 0)).collect();
        Ok(unrolling.sat.refute(&assumptions, Some(&outside), control)?.map(|core| {
            let mut cube: Cube = core.into_iter().map(|position| lits[position]).collect();
            cube.sort_unstable();
            cube
        }))
    }

    /// The step that the last question found.
    pub fn last_step(&self) -> &Unrolling {
        &self.solvers[self.last_solver].as_ref().expect("a question was asked").0
    }

    /// The state that step starts in.
    pub fn last_state(&self) -> Cube {
        let step = self.last_step();
        self.state_inputs
            .iter()
            .filter_map(|&input| Some(input.negated_if(!step.sat.value(step.known(input, 0)?))))
            .collect()
    }

    /// If no initial state has all of `lits`, some of them that none has.
    pub fn never_initial(&mut self, lits: &[Lit]) -> Result<Option<Cube>, Limit> {
        if let Some(&lit) = lits.iter().find(|&&lit| self.initial_units.contains(&!lit)) {
            return Ok(Some(vec![lit]));
        }
        let assumptions: Vec<SatLit> = lits.iter().map(|&lit| self.initial.implying(lit, 0)).collect();
        let core = self.initial.sat.refute(&assumptions, None, self.control)?;
        Ok(core.map(|core| core.into_iter().map(|position| lits[position]).collect()))
    }

    /// The highest level, from `level` up, at which some blocked cube covers `cube`.
    pub fn covering_level(&self, cube: &[Lit], level: usize) -> Option<usize> {
        (level..self.blocked.len()).rev().find(|&level| self.blocked[level].iter().any(|known| is_subset(known, cube)))
    }

    /// Blocks `cube` at `level`; the frames below `from` exclude it already.
    pub fn block(&mut self, cube: Cube, from: usize, level: usize) {
        self.blocked[1..=level].iter_mut().for_each(|cubes| cubes.retain(|known| !is_subset(&cube, known)));
        self.solvers[from..=level].iter_mut().flatten().for_each(|(unrolling, _)| exclude(unrolling, &cube));
        self.blocked[level].push(cube);
    }
}

fn exclude(unrolling: &mut Unrolling, cube: &[Lit]) {
    let clause: Vec<_> = cube.iter().map(|&lit| unrolling.implying(!lit, 0)).collect();
    unrolling.sat.add(&clause);
}

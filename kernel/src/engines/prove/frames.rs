//! The frames of PDR, and the questions that it asks of them.
//!
//! Frame 0 is the initial states. Frame `i` includes every state within `i` steps: it is what remains outside the
//! cubes blocked at level `i` or above.

use rustc_hash::FxHashSet;

use super::certificate::Cube;
use super::lemma::{Lemma, Signature};
use super::safety::Safety;
use crate::circuit::{Gate, Lit};
use crate::sat::unrolling::Unrolling;
use crate::sat::{Sat, SatLit, Tuning};
use crate::{Control, Limit};

/// Each question leaves a dead variable behind, and subsumed lemmas pile up, so a solver is replaced in time.
const QUESTIONS_PER_SOLVER: usize = 2000;
/// Past this many clauses in all, a frame that needs a solver takes the place of a distant one.
const MOST_CLAUSES: usize = 1_000_000;

pub struct Frames<'a> {
    pub safety: Safety,
    pub control: &'a Control,
    pub state_inputs: Vec<Lit>,
    /// The cubes by the highest level that they are known to be blocked at.
    pub blocked: Vec<Vec<Lemma>>,
    /// One step from each frame. One solver for them all is slower.
    solvers: Vec<Option<Solver>>,
    last_solver: usize,
    initial: Unrolling,
    /// Literals that every initial state has.
    initial_units: FxHashSet<Lit>,
    pub queries: usize,
}

struct Solver {
    step: Unrolling,
    questions: usize,
}

impl Solver {
    fn exclude(&mut self, cube: &[Lit]) {
        let clause: Vec<_> = cube.iter().map(|&lit| self.step.implying(!lit, 0)).collect();
        self.step.sat.add(&clause);
    }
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
        if self.solvers[level].is_none()
            && self.solvers.iter().flatten().map(|solver| solver.step.sat.clauses()).sum::<usize>() > MOST_CLAUSES
        {
            let in_use = self.solvers.iter_mut().enumerate().filter(|(_, solver)| solver.is_some());
            if let Some((_, farthest)) = in_use.max_by_key(|(other, _)| other.abs_diff(level)) {
                *farthest = None;
            }
        }
        let slot = &mut self.solvers[level];
        if slot.as_ref().is_none_or(|solver| solver.questions > QUESTIONS_PER_SOLVER) {
            let step = self.safety.paths(1, Sat::new(Tuning::Queries), self.control)?;
            let solver = slot.insert(Solver { step, questions: 0 });
            if level == 0 {
                solver.step.require(&[], &self.safety.system.constraints.initial, 0, self.control)?;
            } else {
                for lemma in self.blocked[level..].iter().flatten() {
                    solver.exclude(&lemma.cube);
                }
            }
        }
        let solver = slot.as_mut().expect("just filled");
        solver.questions += 1;
        self.queries += 1;
        self.last_solver = level;
        Ok(&mut solver.step)
    }

    pub fn can_be_bad(&mut self, level: usize) -> Result<bool, Limit> {
        let (bad, control) = (self.safety.bad, self.control);
        let step = self.solver(level)?;
        let bad = step.implying(bad, 0);
        step.sat.solve(&[bad], control)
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
        &self.solvers[self.last_solver].as_ref().expect("a question was asked").step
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
        let signature = Signature::of(cube);
        (level..self.blocked.len())
            .rev()
            .find(|&level| self.blocked[level].iter().any(|lemma| lemma.covers(cube, signature)))
    }

    /// Blocks a cube at `level`; the frames below `from` exclude it already.
    pub fn block(&mut self, lemma: Lemma, from: usize, level: usize) {
        for lemmas in &mut self.blocked[from.max(2) - 1..=level] {
            lemmas.retain(|known| !lemma.subsumes(known));
        }
        for solver in self.solvers[from..=level].iter_mut().flatten() {
            solver.exclude(&lemma.cube);
        }
        self.blocked[level].push(lemma);
    }
}

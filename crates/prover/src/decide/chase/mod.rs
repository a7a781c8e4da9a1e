//! Refutes first-order formulas by instantiating their quantifiers, on the kernel's SAT solver.
//!
//! The solver proposes values for the ground formulas so far, and they are read as a small structure. A universal
//! formula that is false there gets the instances that show it. When none is, an existential one that is false gets a new
//! constant as its witness, the shallowest first (Ge and de Moura, CAV 2009; Fagin et al., TCS 2005). Every clause
//! that is added is valid or names a witness, so a refutation holds in all structures.
//!
//! Where no sort leads back to itself through alternating quantifiers, there are only so many witnesses. That is the
//! fragment with a small-model bound, and there this is a decision procedure. Numbers are mere names to it.

mod equality;
mod ground;
mod structure;

use alnico_kernel::{Control, Limit};

use self::ground::Ground;
use self::structure::{Relevant, Structure};
use crate::logic::{Formula, Logic};

/// The work of one conflict of the SAT solver, in evaluations of a formula.
const WORK_PER_CONFLICT: u64 = 200;
/// Witnesses that are named before the solver is asked again.
const WITNESSES_PER_ROUND: usize = 12;

/// A closed formula, and a weight from 1. The higher that is, the longer its witnesses wait for those of others.
pub type Weighted = (Formula, u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chased {
    Refuted,
    /// They hold in a structure with this many elements in each sort.
    Satisfied(Vec<usize>),
    OutOfWork,
}

/// `work` counts evaluations of a formula, some twenty to a microsecond.
pub fn chase(logic: &Logic, formulas: &[Weighted], mut work: u64, control: &Control) -> Result<Chased, Limit> {
    let mut ground = Ground::new(logic, formulas);
    while work > 0 {
        let conflicts = (work / WORK_PER_CONFLICT).try_into().unwrap_or(u32::MAX);
        match ground.gates.sat.solve_within(&[], Some(conflicts), control)? {
            Some(false) => return Ok(Chased::Refuted),
            Some(true) => {}
            None => break,
        }
        work = work.saturating_sub(ground.gates.sat.variables() as u64);
        let relevant = Relevant::of(&ground);
        let Some(representatives) = equality::classes(&mut ground, &relevant) else { continue };
        let mut structure = Structure::new(&mut ground, &relevant, representatives, work, control);
        if !structure.instantiate(&relevant.universals)? {
            let unmet = structure.unmet(&relevant.existentials)?;
            if structure.work == 0 {
                break;
            }
            if unmet.is_empty() {
                return Ok(Chased::Satisfied(structure.sizes()));
            }
            for &quantifier in unmet.iter().take(WITNESSES_PER_ROUND) {
                structure.ground.name_witness(quantifier);
            }
        }
        work = structure.work;
    }
    tracing::trace!(elements = ground.elements.len(), depth = ?ground.elements.values().map(|it| it.depth).max(), "out of work");
    Ok(Chased::OutOfWork)
}

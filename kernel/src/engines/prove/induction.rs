//! k-induction (Sheeran, Singh and Stålmarck, FMCAD 2000), as a quick first try. PDR takes what it leaves.

use super::certificate::Certificate;
use super::safety::Safety;
use crate::sat::{Sat, Tuning};
use crate::{Control, Limit};

const DEEPEST: usize = 2;
const CONFLICTS: u32 = 500;

/// The step case at the least depth that works within a small budget. Checking the certificate is the base case.
pub fn by_induction(safety: &Safety, control: &Control) -> Result<Option<Certificate>, Limit> {
    let mut unrolling = safety.paths(0, Sat::new(Tuning::Search), control)?;
    for depth in 0..=DEEPEST {
        safety.add_step(&mut unrolling, depth, control)?;
        let bad = unrolling.implying(safety.bad, depth);
        match unrolling.sat.solve_within(&[bad], Some(CONFLICTS), control)? {
            Some(false) => return Ok(Some(Certificate { safety: safety.clone(), unreachable: Vec::new(), depth })),
            Some(true) => unrolling.require(&[], &[!safety.bad], depth, control)?,
            None => break,
        }
    }
    Ok(None)
}

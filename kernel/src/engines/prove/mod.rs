//! Proofs that a system has no trace of any length.

mod certificate;
mod frames;
mod induction;
mod lemma;
mod lifting;
mod pdr;
mod safety;
#[cfg(test)]
mod tests;

use alnico_ir::Model;
use itertools::Itertools;

pub use self::certificate::Certificate;
use self::certificate::Flaw;
use self::pdr::Pdr;
pub use self::safety::Safety;
use crate::translate::names::Names;
use crate::translate::system::{Goal, System};
use crate::{Control, Limit, ProofSummary};

/// A checked certificate.
#[derive(Clone)]
pub struct Proof {
    pub certificate: Certificate,
    /// The goal's milestone can be reached, but only on paths that end or are unfair.
    pub needs_liveness: bool,
}

/// `None` when there is a trace, which is for the bounded search to find.
pub fn prove(system: &System, symmetry: u32, control: &Control) -> Result<Option<Proof>, Limit> {
    let direct = Safety::direct(system, symmetry);
    if let Some(safety) = &direct
        && let Some(certificate) = decide(safety, control)?
    {
        return Ok(Some(Proof { certificate, needs_liveness: false }));
    }
    let Goal::Lasso(_) = system.goal else { return Ok(None) };
    let certificate = decide(&Safety::fair_loop(system, symmetry), control)?;
    Ok(certificate.map(|certificate| Proof { certificate, needs_liveness: direct.is_some() }))
}

pub fn summarise(proofs: &[Proof], model: &Model) -> ProofSummary {
    let mut lemmas = Vec::new();
    for (case, Proof { certificate, .. }) in (1..).zip(proofs) {
        let system = &certificate.safety.system;
        let names = Names::new(model, &system.circuit, &system.layout);
        let clauses =
            certificate.unreachable.iter().map(|cube| cube.iter().map(|&lit| names.of_any(!lit)).join(" or "));
        if proofs.len() > 1 {
            lemmas.push(format!("-- configuration {case} of {}: {}", proofs.len(), names.configuration()));
        }
        lemmas.extend(clauses.sorted());
    }
    ProofSummary {
        lemmas,
        depth: proofs.iter().map(|proof| proof.certificate.depth).max().unwrap_or(0),
        needs_liveness: proofs.iter().any(|proof| proof.needs_liveness),
        states_visited: None,
    }
}

fn decide(safety: &Safety, control: &Control) -> Result<Option<Certificate>, Limit> {
    let candidate = match induction::by_induction(safety, control)? {
        Some(certificate) => Some(certificate),
        None => Pdr::new(safety, control)?.run()?,
    };
    candidate.map_or(Ok(None), |certificate| rechecked(certificate, control))
}

/// `None` if the bad step happens. Induction leaves its base case to this check; any other flaw is an engine's fault.
fn rechecked(certificate: Certificate, control: &Control) -> Result<Option<Certificate>, Limit> {
    match certificate.flaw(control)? {
        None => Ok(Some(certificate)),
        Some(Flaw::BaseCase) => Ok(None),
        Some(flaw) => panic!("a proof failed its re-check: {flaw:?}"),
    }
}

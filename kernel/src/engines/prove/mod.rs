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
use self::certificate::{Cube, Flaw};
use self::pdr::Pdr;
pub use self::safety::Safety;
use super::bounded::Ending;
use crate::translate::names::Names;
use crate::translate::system::{Goal, System};
use crate::{Certifier, Control, Limit, ProofSummary};

/// A checked certificate.
#[derive(Clone)]
pub struct Proof {
    pub certificate: Certificate,
    /// The goal's milestone can be reached, but only on paths that end or are unfair.
    pub needs_liveness: bool,
}

/// Hears of the states of a path to the goal or its milestone, or else round a fair loop. Says whether that made a trace.
pub type Follow<'a> = dyn FnMut(Vec<Cube>, Ending) -> Result<bool, Limit> + 'a;

/// `None` when there is a trace.
pub fn prove(
    system: &System,
    symmetry: u32,
    certifier: Option<&Certifier>,
    follow: &mut Follow,
    control: &Control,
) -> Result<Option<Proof>, Limit> {
    let (direct, mut has_trace) = (Safety::direct(system, symmetry), false);
    let to_target = |path| follow(path, Ending::Target).inspect(|&is_trace| has_trace = is_trace);
    if let Some(safety) = &direct
        && let Some(certificate) = decide(safety, certifier, to_target, control)?
    {
        return Ok(Some(Proof { certificate, needs_liveness: false }));
    }
    let (Goal::Lasso(_), false) = (system.goal, has_trace) else { return Ok(None) };
    let certificate =
        decide(&Safety::fair_loop(system, symmetry), certifier, |path| follow(path, Ending::Last), control)?;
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

fn decide(
    safety: &Safety,
    certifier: Option<&Certifier>,
    is_trace: impl FnMut(Vec<Cube>) -> Result<bool, Limit>,
    control: &Control,
) -> Result<Option<Certificate>, Limit> {
    let candidate = match induction::by_induction(safety, control)? {
        Some(certificate) => Some(certificate),
        None => Pdr::new(safety, control)?.run(is_trace)?,
    };
    candidate.map_or(Ok(None), |certificate| rechecked(certificate, certifier, control))
}

/// `None` if the bad step happens. Induction leaves its base case to this check; any other flaw is an engine's fault.
fn rechecked(
    certificate: Certificate,
    certifier: Option<&Certifier>,
    control: &Control,
) -> Result<Option<Certificate>, Limit> {
    match certificate.flaw(certifier, control)? {
        None => Ok(Some(certificate)),
        Some(Flaw::BaseCase) => Ok(None),
        Some(flaw) => panic!("a proof failed its re-check: {flaw:?}"),
    }
}

//! Proofs that a system has no trace of any length.

mod certificate;
mod frames;
mod induction;
mod lemma;
mod lifting;
mod pdr;
mod safety;

use std::sync::Arc;

use alnico_ir::Model;
use itertools::Itertools;

pub use self::certificate::Certificate;
use self::pdr::{Answer, Pdr};
pub use self::safety::Safety;
use crate::names::Names;
use crate::system::{Goal, System};
use crate::{Control, Limit, ProofSummary, knob};

/// A checked certificate.
#[derive(Clone)]
pub struct Proof {
    pub certificate: Certificate,
    /// The goal's milestone can be reached, but only on paths that end or are unfair.
    pub needs_liveness: bool,
}

/// How a property that is not plain safety is made into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Liveness {
    Loops,
    Rounds,
}

/// `None` when there is a trace, which is for the bounded search to find.
pub fn prove(
    system: &Arc<System>,
    symmetry: u32,
    liveness: Liveness,
    control: &Control,
) -> Result<Option<Proof>, Limit> {
    let symmetry = symmetry * knob("PSYM", 1) as u32;
    let direct = Safety::direct(system, symmetry);
    if let Some(certificate) = direct.as_ref().map(|safety| decide(safety, control)).transpose()?.flatten() {
        return Ok(Some(Proof { certificate, needs_liveness: false }));
    }
    let certificate = match (system.goal, liveness) {
        (Goal::Lasso(_), Liveness::Loops) => decide(&Safety::fair_loop(system, symmetry), control)?,
        (Goal::Lasso(_), Liveness::Rounds) => Some(count_rounds(system, symmetry, control)?),
        _ => None,
    };
    Ok(certificate.map(|certificate| Proof { certificate, needs_liveness: direct.is_some() }))
}

pub fn summarise(proofs: &[Proof], model: &Model) -> ProofSummary {
    let mut lemmas = Vec::new();
    for (case, Proof { certificate, .. }) in (1..).zip(proofs) {
        let system = &certificate.safety.system;
        let names = Names::new(model, &system.circuit, &system.layout);
        let clauses =
            certificate.unreachable.iter().map(|cube| cube.iter().map(|&lit| names.of_any(!lit)).join(" or "));
        match proofs.len() {
            1 => lemmas.extend(clauses.sorted()),
            cases => {
                lemmas.push(format!("-- configuration {case} of {cases}: {}", names.configuration()));
                lemmas.extend(clauses.sorted());
            }
        }
    }
    ProofSummary {
        lemmas,
        depth: proofs.iter().map(|proof| proof.certificate.depth).max().unwrap_or(0),
        needs_liveness: proofs.iter().any(|proof| proof.needs_liveness),
    }
}

fn decide(safety: &Safety, control: &Control) -> Result<Option<Certificate>, Limit> {
    if let Some(certificate) = induction::by_induction(safety, control)? {
        // Only its base case can fail, and then the bad step happens.
        return Ok(certificate.is_valid(control)?.then_some(certificate));
    }
    match Pdr::new(safety, control)?.run(safety.bad)? {
        Answer::Safe(certificate) => checked(certificate, control).map(Some),
        Answer::Unsafe => Ok(None),
    }
}

/// Never returns if there is a fair path.
fn count_rounds(system: &System, symmetry: u32, control: &Control) -> Result<Certificate, Limit> {
    let mut refuted = 0;
    loop {
        let questions = Safety::fair_rounds(system, (refuted * 4).max(12), symmetry);
        let mut pdr = Pdr::new(&questions[questions.len() - 1], control)?;
        for question in &questions[refuted..] {
            if let Answer::Safe(certificate) = pdr.run(question.bad)? {
                return checked(certificate, control);
            }
            refuted += 1;
            tracing::debug!(refuted, "rounds");
        }
    }
}

fn checked(certificate: Certificate, control: &Control) -> Result<Certificate, Limit> {
    assert!(certificate.is_valid(control)?, "internal error: an invariant failed its re-check");
    Ok(certificate)
}

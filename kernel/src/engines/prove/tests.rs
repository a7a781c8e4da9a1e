//! The re-check of a proof, on certificates that were tampered with.

use super::certificate::{Certificate, Flaw};
use super::{Safety, rechecked};
use crate::Control;
use crate::circuit::Lit;
use crate::samples::shift_register;

/// The claim that the last of three latches is never set, with what `unreachable` makes of the latches.
fn certificate(starts_set: bool, depth: usize, unreachable: fn(&[Lit]) -> Vec<Vec<Lit>>) -> Certificate {
    let system = shift_register(starts_set);
    let latches: Vec<Lit> = system.layout.fields.values().take(3).flat_map(|field| field.lits()).collect();
    let unreachable = unreachable(&latches);
    Certificate { safety: Safety::direct(&system, 0).unwrap(), unreachable, depth }
}

fn flaw(certificate: &Certificate) -> Option<Flaw> {
    certificate.flaw(None, &Control::default()).unwrap()
}

fn each_set(latches: &[Lit]) -> Vec<Vec<Lit>> {
    latches.iter().map(|&latch| vec![latch]).collect()
}

#[test]
fn a_true_invariant_passes() {
    assert_eq!(flaw(&certificate(false, 0, each_set)), None);
}

#[test]
fn a_corrupted_invariant_is_rejected() {
    assert_eq!(flaw(&certificate(true, 0, each_set)), Some(Flaw::Initiation));
    assert_eq!(flaw(&certificate(false, 0, |latches| each_set(&latches[1..]))), Some(Flaw::Consecution));
    assert_eq!(flaw(&certificate(false, 0, |_| Vec::new())), Some(Flaw::StepCase));
}

#[test]
fn a_failed_base_case_is_a_trace() {
    assert!(rechecked(certificate(true, 3, |_| Vec::new()), None, &Control::default()).unwrap().is_none());
}

#[test]
#[should_panic(expected = "failed its re-check")]
fn a_failed_step_case_is_an_internal_error() {
    _ = rechecked(certificate(false, 1, |_| Vec::new()), None, &Control::default());
}

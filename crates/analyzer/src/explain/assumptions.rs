//! What a temporal check takes for granted, apart from what it claims.

use alnico_ir::{Behaviour, Command, Decl, Model, Quantifier, TemporalOp, Term, TermId};

/// Calls and `let`s are opened this many times at most, which ends recursion.
const MAX_UNFOLDINGS: u32 = 100;

/// A negated assertion, read as `some witnesses | premises and violations`.
#[derive(Default)]
pub(crate) struct Claim {
    pub witnesses: Vec<Decl>,
    pub premises: Vec<TermId>,
    pub violations: Vec<TermId>,
}

impl Claim {
    pub fn of(model: &mut Model, command: &Command) -> Claim {
        let (mut claim, mut unfoldings) = (Claim::default(), 0);
        let mut pending = vec![(command.formula, false)];
        while let Some((term, sign)) = pending.pop() {
            match (model.terms[term].clone(), sign) {
                (Term::Not(operand), _) => pending.push((operand, !sign)),
                (Term::And(parts) | Term::Or(parts), _) if parts.len() == 1 => pending.push((parts[0], sign)),
                (Term::And(parts), true) | (Term::Or(parts), false) => {
                    pending.extend(parts.into_iter().map(|part| (part, sign)));
                }
                (Term::Implies(premise, conclusion), false) => {
                    claim.premises.push(premise);
                    pending.push((conclusion, false));
                }
                (
                    Term::Quantified(quantifier @ (Quantifier::Some | Quantifier::All | Quantifier::No), decls, body),
                    _,
                ) if sign == (quantifier == Quantifier::Some) && claim.is_new(&decls) => {
                    claim.witnesses.extend(decls);
                    pending.push((body, quantifier != Quantifier::All));
                }
                (Term::Call(..) | Term::Let(..), _) if unfoldings < MAX_UNFOLDINGS => {
                    unfoldings += 1;
                    pending.push((model.unfold(term), sign));
                }
                (Term::Temporal(TemporalOp::Always, _), true) => claim.premises.push(term),
                (_, true) => claim.violations.push(term),
                (_, false) => claim.violations.push(model.negation(term)),
            }
        }
        claim
    }

    /// A predicate that is called twice would bind its variables twice.
    fn is_new(&self, decls: &[Decl]) -> bool {
        decls.iter().all(|decl| self.witnesses.iter().all(|witness| witness.vars != decl.vars))
    }

    pub fn behaviour_of_premises(&self, model: &mut Model) -> Behaviour {
        Behaviour::of(model, &self.premises.iter().map(|&premise| (premise, true)).collect::<Vec<_>>())
    }
}

/// `some frozen | initial and always lasting and others`, with the variables and initial condition of `behaviour`.
pub(super) fn assemble(model: &mut Model, behaviour: &Behaviour, lasting: &[TermId], others: &[TermId]) -> TermId {
    let lasting = model.conjoin(lasting.to_vec());
    let always = model.generate(Term::Temporal(TemporalOp::Always, lasting));
    let body = model.conjoin([&behaviour.initial[..], &[always], others].concat());
    model.quantified(Quantifier::Some, behaviour.frozen.clone(), body)
}

/// The same declarations, with one fact in place of the model's.
pub(super) fn with_only_fact(mut model: Model, fact: TermId) -> Model {
    model.facts.clear();
    model.add_fact("", fact);
    model
}

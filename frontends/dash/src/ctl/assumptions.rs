//! The facts and premises that say which graph is meant, and are not asked of it.

use alnico_ir::{
    Bound, Command, CommandError, CommandKind, CompareOp, Decl, Multiplicity, Quantifier, Term, TermId, with_stack,
};

use super::Formula;
use super::reader::{Read, Reader, needing_a_scope};
use crate::lower::system::is_behaviour;

#[derive(Default)]
pub(super) struct Assumptions {
    /// Conditions on a state. The graph has only the snapshots that meet them.
    pub invariants: Vec<TermId>,
    /// Each set that `fc` is said to equal.
    fair: Vec<TermId>,
}

/// Where a formula is taken for granted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Fact,
    Premise,
    /// A conjunct of what a run asks for.
    Request,
}

impl Reader<'_> {
    /// Takes the facts about snapshots out of the model, and gives those that are no assumptions.
    pub(super) fn take_facts(&mut self, assumptions: &mut Assumptions) -> Read<Vec<TermId>> {
        let mut others = Vec::new();
        for fact in std::mem::take(&mut self.model.facts) {
            if is_behaviour(&fact.name) || self.is_ctl_module(fact.name.module) {
                continue;
            }
            if self.speaks_of_snapshots(fact.body) {
                self.assume(fact.body, Place::Fact, assumptions, &mut others)?;
            } else {
                self.model.facts.push(fact);
            }
        }
        Ok(others)
    }

    /// The formula of a command, less the assumptions in the premises of a check or among the conjuncts of a run.
    pub(super) fn without_assumptions(
        &mut self,
        term: TermId,
        kind: CommandKind,
        assumptions: &mut Assumptions,
    ) -> Read<TermId> {
        if !self.speaks_of_snapshots(term) {
            return Ok(term);
        }
        self.spend(term)?;
        let (span, mut others) = (self.model.terms.span(term), Vec::new());
        let mut inner = |this: &mut Self, term| with_stack(|| this.without_assumptions(term, kind, assumptions));
        let rest = match (self.model.terms[term].clone(), self.known_call(term)) {
            // A CTL prefix puts the whole formula here, with its premises.
            (Term::Call(function, arguments), Some((name, _))) if name == "ctl_mc" || name == "ctlfc_mc" => {
                let Term::Comprehension(decls, body) = self.model.terms[arguments[0]].clone() else { return Ok(term) };
                let set = Term::Comprehension(decls, inner(self, body)?);
                Term::Call(function, vec![self.model.terms.add(set, self.model.terms.span(arguments[0]))])
            }
            (Term::Call(..) | Term::Let(..), None) => {
                let body = self.model.unfold(term);
                return inner(self, body);
            }
            (Term::And(parts), _) if parts.len() == 1 => return inner(self, parts[0]),
            (Term::Implies(premise, claim), _) if kind == CommandKind::Check => {
                let claim = inner(self, claim)?;
                self.assume(premise, Place::Premise, assumptions, &mut others)?;
                if others.is_empty() {
                    return Ok(claim);
                }
                Term::Implies(self.model.terms.add(Term::And(others), self.model.terms.span(premise)), claim)
            }
            (Term::And(_), _) if kind == CommandKind::Run => {
                self.assume(term, Place::Request, assumptions, &mut others)?;
                Term::And(others)
            }
            _ => return Ok(term),
        };
        Ok(self.model.terms.add(rest, span))
    }

    /// With fairness, the formula of the snapshots in `fc`.
    pub(super) fn fair_snapshots(&mut self, assumptions: &Assumptions, command: &Command) -> Read<Option<Formula>> {
        let set = match assumptions.fair[..] {
            _ if !self.has_fairness => return Ok(None),
            [set] => set,
            [] => {
                let reason = "no fact or premise `fc = ...` says which snapshots are fair";
                return Err(CommandError { message: needing_a_scope(reason), span: command.name.span });
            }
            [_, second, ..] => return self.refuse(second, "this is a second value for `fc`"),
        };
        let (fair, mut reads_graph) = (self.members(set)?, false);
        fair.visit(true, &mut |operator, _| reads_graph |= operator.reads_graph());
        if reads_graph { self.refuse(set, "`fc` is defined by CTL, which depends on `fc`") } else { Ok(Some(fair)) }
    }

    /// Adds each conjunct to the assumptions, or else to the `others`.
    fn assume(
        &mut self,
        term: TermId,
        place: Place,
        assumptions: &mut Assumptions,
        others: &mut Vec<TermId>,
    ) -> Read<()> {
        self.spend(term)?;
        let is_fc = |this: &Self, term| this.known_call(term).is_some_and(|(name, _)| name == "fc");
        let known = self.known_call(term).map(|(name, _)| name);
        match (self.model.terms[term].clone(), known.as_deref()) {
            _ if !self.speaks_of_snapshots(term) => others.push(term),
            (_, Some("dsh_reachability")) => {}
            // These ask that a part of the graph be large enough to stand for the whole.
            (_, Some("dsh_enough_operations" | "dsh_complete_big_steps")) if place != Place::Request => {}
            (_, Some("dsh_single_event")) => {
                let body = self.model.unfold(term);
                self.assume(body, Place::Fact, assumptions, others)?;
            }
            (Term::Call(..) | Term::Let(..), None) => {
                let body = self.model.unfold(term);
                with_stack(|| self.assume(body, place, assumptions, others))?;
            }
            (Term::And(parts), _) => {
                for part in parts {
                    with_stack(|| self.assume(part, place, assumptions, others))?;
                }
            }
            (Term::Compare(CompareOp::Equal, fc, set), _) | (Term::Compare(CompareOp::Equal, set, fc), _)
                if is_fc(self, fc) =>
            {
                assumptions.fair.push(set);
            }
            _ if place == Place::Fact
                && let Some(invariant) = self.invariant(term)? =>
            {
                assumptions.invariants.push(invariant)
            }
            _ => others.push(term),
        }
        Ok(())
    }

    /// Reads `all s: DshSnapshot | ...`, if that speaks of `s` alone.
    fn invariant(&mut self, term: TermId) -> Read<Option<TermId>> {
        let Term::Quantified(quantifier @ (Quantifier::All | Quantifier::No), mut decls, body) =
            self.model.terms[term].clone()
        else {
            return Ok(None);
        };
        let all = Term::Sig(self.snapshots);
        let is_snapshot = |decl: &Decl| {
            decl.vars.len() == 1
                && matches!(decl.bound, Bound::Of(Multiplicity::One, set) if self.model.terms[set] == all)
        };
        let Some(position) = decls.iter().position(is_snapshot) else { return Ok(None) };
        let now = decls.remove(position).vars[0];
        let body = if quantifier == Quantifier::No { self.model.negation(body) } else { body };
        let rest = self.model.quantified(Quantifier::All, decls, body);
        self.local(rest, Some(now))
    }
}

//! Sorts the conjuncts of a command by what they say about time.

use super::Reads;
use crate::{Command, CommandKind, Decl, Model, Quantifier, TemporalOp, Term, TermId};

/// A conjunction, sorted by what each part says about time. It means
/// `some frozen | initial and always (invariants and steps) and others`.
#[derive(Clone, Debug, Default)]
pub struct Behaviour {
    /// Existential variables that are chosen in the first state, and free in the formulas below.
    pub frozen: Vec<Decl>,
    /// About one state.
    pub initial: Vec<TermId>,
    /// About one state, and true in each.
    pub invariants: Vec<TermId>,
    /// About a state and the next, and true of each such pair.
    pub steps: Vec<TermId>,
    /// Fairness, the negation of an assertion, and whatever else.
    pub others: Vec<TermId>,
}

impl Behaviour {
    /// Of the facts. Adds terms to the model, and changes nothing else.
    pub fn of_facts(model: &mut Model) -> Behaviour {
        let facts: Vec<_> = model.facts.iter().map(|fact| (fact.body, true)).collect();
        Behaviour::of(model, &facts)
    }

    /// Of the facts and the goal, which for a `check` is the negated assertion.
    pub fn of_command(model: &mut Model, command: &Command) -> Behaviour {
        let goal = (command.formula, command.kind == CommandKind::Run);
        let roots: Vec<_> = model.facts.iter().map(|fact| (fact.body, true)).chain([goal]).collect();
        Behaviour::of(model, &roots)
    }

    /// Of these formulas, each with the value it has.
    pub fn of(model: &mut Model, roots: &[(TermId, bool)]) -> Behaviour {
        let mut sorter = Sorter { model, reads: Reads::default(), behaviour: Behaviour::default(), unfoldings: 0 };
        for &(root, sign) in roots {
            sorter.sort(root, sign, &Context::default());
        }
        sorter.behaviour
    }
}

/// Calls and `let`s are opened this many times at most, which ends recursion.
pub(super) const MAX_UNFOLDINGS: u32 = 500;

/// What stands above a subformula.
#[derive(Clone, Default)]
struct Context {
    is_always: bool,
    universals: Vec<Decl>,
}

struct Sorter<'a> {
    model: &'a mut Model,
    reads: Reads,
    behaviour: Behaviour,
    unfoldings: u32,
}

impl Sorter<'_> {
    fn sort(&mut self, term: TermId, sign: bool, context: &Context) {
        let usage = self.reads.of(self.model, term);
        let is_conjunction = matches!((&self.model.terms[term], sign), (Term::And(_), true) | (Term::Or(_), false));
        if !usage.is_temporal && !is_conjunction {
            return self.file(term, sign, context);
        }
        if let Some(parts) = self.model.terms[term].demands(sign) {
            for (part, sign) in parts {
                self.sort(part, sign, context);
            }
            return;
        }
        match (self.model.terms[term].clone(), sign) {
            (Term::Temporal(TemporalOp::Always, operand), true)
            | (Term::Temporal(TemporalOp::Eventually, operand), false) => {
                self.sort(operand, sign, &Context { is_always: true, ..context.clone() });
            }
            // `all` commutes with `always` when its bound stays put.
            (Term::Quantified(Quantifier::All, decls, body), true) if self.are_static(&decls) => {
                let universals = [context.universals.clone(), decls].concat();
                self.sort(body, true, &Context { universals, ..*context });
            }
            (Term::Quantified(quantifier @ (Quantifier::Some | Quantifier::All | Quantifier::No), decls, body), _)
                if sign == (quantifier == Quantifier::Some) && self.may_freeze(&decls, context) =>
            {
                self.behaviour.frozen.extend(decls);
                self.sort(body, quantifier != Quantifier::All, context);
            }
            (Term::Call(..) | Term::Let(..), _) if self.unfoldings < MAX_UNFOLDINGS => {
                self.unfoldings += 1;
                let body = self.model.unfold(term);
                self.sort(body, sign, context);
            }
            _ => self.file(term, sign, context),
        }
    }

    fn are_static(&mut self, decls: &[Decl]) -> bool {
        let mut bounds = decls.iter().flat_map(|decl| decl.bound.terms());
        bounds.all(|bound| self.reads.of(self.model, bound).is_static())
    }

    /// A predicate that is called twice would bind its variables twice.
    fn may_freeze(&self, decls: &[Decl], context: &Context) -> bool {
        let is_new = |decl: &Decl| self.behaviour.frozen.iter().all(|frozen| frozen.vars != decl.vars);
        !context.is_always && context.universals.is_empty() && decls.iter().all(is_new)
    }

    fn file(&mut self, term: TermId, sign: bool, context: &Context) {
        let span = self.model.terms.span(term);
        let mut part = if sign { term } else { self.model.terms.add(Term::Not(term), span) };
        if !context.universals.is_empty() {
            part = self.model.terms.add(Term::Quantified(Quantifier::All, context.universals.clone(), part), span);
        }
        let usage = self.reads.of(self.model, part);
        match (usage.is_temporal, usage.lookahead(), context.is_always) {
            (false, 0, false) => self.behaviour.initial.push(part),
            (false, 0, true) => self.behaviour.invariants.push(part),
            (false, 1, true) => self.behaviour.steps.push(part),
            (_, _, false) => self.behaviour.others.push(part),
            (_, _, true) => {
                let always = self.model.terms.add(Term::Temporal(TemporalOp::Always, part), span);
                self.behaviour.others.push(always);
            }
        }
    }
}

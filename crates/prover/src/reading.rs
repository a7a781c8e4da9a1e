//! Reads a check as a transition system and some things that must never happen, still in the IR.
//!
//! A trace that breaks the assertion passes a *breach*: a formula that looks only at the present, the next state and
//! the past. So where no breach is reachable the assertion holds. What would have to follow the breach is ignored, and
//! so is fairness. That can cost a proof, but never gives a false one.

use alnico_ir::{
    Behaviour, Bound, Decl, IntMode, Model, Multiplicity, Quantifier, Reads, TemporalBinaryOp, TemporalOp, Term,
    TermId, Time, with_stack,
};

use crate::{Obstacle, Subject, Task};

/// Calls and `let`s are opened this many times at most, which ends recursion.
const MAX_UNFOLDINGS: u32 = 500;

pub struct Reading {
    /// The task's, with more terms.
    pub model: Model,
    pub facts: Behaviour,
    /// What the negated assertion asks of a trace, besides its breach.
    pub premises: Behaviour,
    /// The lemmas' come before the assertion's.
    pub breaches: Vec<Breach>,
}

pub struct Breach {
    pub subject: Subject,
    pub term: TermId,
    /// It counts only in the first state.
    pub is_initial: bool,
}

impl Reading {
    pub fn of(task: &Task) -> Result<Reading, Obstacle> {
        let (mut model, command) = (task.model.clone(), task.command);
        let mut facts = Behaviour::of_facts(&mut model);
        if task.semantics.ints == IntMode::Exact {
            facts.invariants.extend(crate::axioms::lengths(&mut model));
        }
        let mut reader = Reader::new(&mut model, &facts.frozen);
        let mut breaches = Vec::new();
        for (position, &lemma) in task.lemmas.iter().enumerate() {
            let is_initial = command.time == Time::Static;
            let term = reader.breach_of_lemma(lemma);
            breaches.push(Breach { subject: Subject::Lemma(position), term, is_initial });
        }
        let (premises, term, is_initial) = match command.time {
            Time::Static => (Behaviour::default(), reader.model.negation(command.formula), true),
            Time::Lasso(_) => reader.assertion(command.formula),
            Time::Run { step, end, .. } => {
                let start = reader.model.negation(command.formula);
                (Behaviour { initial: vec![start], steps: vec![step], ..Behaviour::default() }, end, false)
            }
            Time::Path { .. } => {
                let what = "a path of snapshots; state the property with `always`".to_owned();
                return Err(Obstacle::Untranslatable { what, span: command.name.span });
            }
        };
        breaches.push(Breach { subject: Subject::Assertion, term, is_initial });
        Ok(Reading { model, facts, premises, breaches })
    }
}

/// Whether it has an operator that looks arbitrarily far ahead.
pub fn speaks_of_the_future(model: &Model, term: TermId) -> bool {
    model.reachable([term]).into_iter().any(|part| {
        matches!(
            model.terms[part],
            Term::Temporal(TemporalOp::Always | TemporalOp::Eventually, _)
                | Term::TemporalBinary(TemporalBinaryOp::Until | TemporalBinaryOp::Releases, ..)
        )
    })
}

struct Reader<'a> {
    model: &'a mut Model,
    reads: Reads,
    unfoldings: u32,
    /// Those of the facts come first.
    frozen: Vec<Decl>,
    /// True in the first state alone.
    at_first: TermId,
}

impl<'a> Reader<'a> {
    fn new(model: &'a mut Model, frozen: &[Decl]) -> Reader<'a> {
        let truth = model.conjoin(Vec::new());
        let has_past = model.generate(Term::Temporal(TemporalOp::Before, truth));
        let at_first = model.negation(has_past);
        Reader { model, reads: Reads::default(), unfoldings: 0, frozen: frozen.to_vec(), at_first }
    }

    /// A lemma that does not speak of the future is meant of every state.
    fn breach_of_lemma(&mut self, lemma: TermId) -> TermId {
        self.passed(lemma, false, &[self.at_first]).unwrap_or_else(|| self.model.negation(lemma))
    }

    /// The premises, the breach, and whether that is about the first state.
    fn assertion(&mut self, assertion: TermId) -> (Behaviour, TermId, bool) {
        let of_facts = self.frozen.len();
        let (mut pending, mut premises, mut events) = (vec![(assertion, false)], Vec::new(), Vec::new());
        while let Some((term, sign)) = pending.pop() {
            let term = self.opened(term);
            if let Some(parts) = self.model.terms[term].demands(sign) {
                pending.extend(parts);
            } else if let Some((decls, body)) = self.as_existential(term, sign)
                && (!self.may_move(&decls) || self.has_premise(body))
                && self.is_new(&decls)
            {
                self.frozen.extend(decls);
                pending.push(body);
            } else if let Some(event) = self.passed(term, sign, &[self.at_first]) {
                events.push(event);
            } else {
                premises.push((term, sign));
            }
        }
        let mut behaviour = Behaviour::of(self.model, &premises);
        if !self.is_new(&behaviour.frozen) {
            // One variable would stand for two values.
            let others = premises.into_iter().map(|(term, sign)| self.signed(term, sign)).collect();
            behaviour = Behaviour { others, ..Behaviour::default() };
        }
        behaviour.frozen.splice(..0, self.frozen.split_off(of_facts));
        let is_initial = events.is_empty();
        (behaviour, self.after_all(events), is_initial)
    }

    /// Where `term` has the value `sign` at a moment that satisfies all of `when`, the result holds at some moment.
    /// `None` if `term` promises nothing about the future.
    fn passed(&mut self, term: TermId, sign: bool, when: &[TermId]) -> Option<TermId> {
        if !speaks_of_the_future(self.model, term) {
            return None;
        }
        let term = self.opened(term);
        if let Some(parts) = self.model.terms[term].demands(sign) {
            return with_stack(|| self.passed_by_all(parts, when));
        }
        if let Some((decls, (body, sign))) = self.as_existential(term, sign) {
            let event = self.may_move(&decls).then(|| self.passed(body, sign, when))??;
            return Some(self.model.quantified(Quantifier::Some, decls, event));
        }
        match (self.model.terms[term].clone(), sign) {
            (Term::Or(parts), true) | (Term::And(parts), false) => {
                Some(self.passed_by_any(parts.into_iter().map(|part| (part, sign)), when))
            }
            (Term::Implies(premise, conclusion), true) => {
                Some(self.passed_by_any([(premise, false), (conclusion, true)], when))
            }
            (Term::Temporal(TemporalOp::Eventually, operand), true)
            | (Term::Temporal(TemporalOp::Always, operand), false) => {
                let when = self.ever_since(when);
                Some(self.passed_or_now(operand, sign, &when))
            }
            (Term::Temporal(TemporalOp::After, operand), _) => {
                let moment = self.model.conjoin(when.to_vec());
                let next = self.model.generate(Term::Temporal(TemporalOp::Before, moment));
                self.passed(operand, sign, &[next])
            }
            (Term::TemporalBinary(TemporalBinaryOp::Until, meanwhile, operand), true)
            | (Term::TemporalBinary(TemporalBinaryOp::Releases, meanwhile, operand), false) => {
                let (moment, meanwhile) = (self.model.conjoin(when.to_vec()), self.signed(meanwhile, sign));
                let start = self.model.conjoin(vec![moment, meanwhile]);
                let waited = self.model.generate(Term::TemporalBinary(TemporalBinaryOp::Since, meanwhile, start));
                let waited = self.model.generate(Term::Temporal(TemporalOp::Before, waited));
                let is_due = self.model.disjoin(vec![moment, waited]);
                Some(self.passed_or_now(operand, sign, &[is_due]))
            }
            _ => None,
        }
    }

    fn passed_or_now(&mut self, term: TermId, sign: bool, when: &[TermId]) -> TermId {
        with_stack(|| self.passed(term, sign, when)).unwrap_or_else(|| {
            let now = self.signed(term, sign);
            self.model.conjoin([when, &[now]].concat())
        })
    }

    fn passed_by_any(&mut self, parts: impl IntoIterator<Item = (TermId, bool)>, when: &[TermId]) -> TermId {
        let events = parts.into_iter().map(|(part, sign)| self.passed_or_now(part, sign, when)).collect();
        self.model.disjoin(events)
    }

    fn passed_by_all(&mut self, parts: Vec<(TermId, bool)>, when: &[TermId]) -> Option<TermId> {
        let (later, now): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|part| speaks_of_the_future(self.model, part.0));
        let mut when = when.to_vec();
        when.extend(now.into_iter().map(|(part, sign)| self.signed(part, sign)));
        let events: Vec<_> = later.into_iter().filter_map(|(part, sign)| self.passed(part, sign, &when)).collect();
        (!events.is_empty()).then(|| self.after_all(events))
    }

    /// Holds at the last of the events.
    fn after_all(&mut self, mut events: Vec<TermId>) -> TermId {
        if events.len() > 1 {
            events = events.into_iter().map(|it| self.model.generate(Term::Temporal(TemporalOp::Once, it))).collect();
        }
        self.model.conjoin(events)
    }

    /// Conjuncts that hold at the moment `when` and at all later ones.
    fn ever_since(&mut self, when: &[TermId]) -> Vec<TermId> {
        let (mut lasting, passing): (Vec<_>, Vec<_>) =
            when.iter().partition(|&&part| !self.reads.of(self.model, part).is_timed());
        if passing.iter().any(|&part| part != self.at_first) {
            let moment = self.model.conjoin(passing);
            lasting.push(self.model.generate(Term::Temporal(TemporalOp::Once, moment)));
        }
        lasting
    }

    /// The variables and the signed body, if `term` has the value `sign` exactly when some binding gives the body its.
    fn as_existential(&self, term: TermId, sign: bool) -> Option<(Vec<Decl>, (TermId, bool))> {
        match (&self.model.terms[term], sign) {
            (Term::Quantified(Quantifier::Some, decls, body), true)
            | (Term::Quantified(Quantifier::No, decls, body), false) => Some((decls.clone(), (*body, true))),
            (Term::Quantified(Quantifier::All, decls, body), false) => Some((decls.clone(), (*body, false))),
            _ => None,
        }
    }

    /// Whether the variables are atoms, and range over the same ones in every state.
    fn may_move(&mut self, decls: &[Decl]) -> bool {
        decls.iter().all(|decl| match decl.bound {
            Bound::Of(Multiplicity::One, set) => {
                self.model.arity(set) == 1 && !self.reads.of(self.model, set).is_timed()
            }
            _ => false,
        })
    }

    /// Whether a conjunct of the signed formula speaks of the future without promising an event, as `always` does.
    fn has_premise(&mut self, (term, sign): (TermId, bool)) -> bool {
        if !speaks_of_the_future(self.model, term) {
            return false;
        }
        let term = self.opened(term);
        match (self.model.terms[term].demands(sign), self.as_existential(term, sign)) {
            (Some(parts), _) => parts.into_iter().any(|part| with_stack(|| self.has_premise(part))),
            (_, Some((decls, body))) => !self.may_move(&decls) || self.has_premise(body),
            _ => self.passed(term, sign, &[]).is_none(),
        }
    }

    /// A predicate that is called twice would bind its variables twice.
    fn is_new(&self, decls: &[Decl]) -> bool {
        decls.iter().all(|decl| self.frozen.iter().all(|frozen| frozen.vars != decl.vars))
    }

    fn opened(&mut self, mut term: TermId) -> TermId {
        while matches!(self.model.terms[term], Term::Call(..) | Term::Let(..))
            && self.unfoldings < MAX_UNFOLDINGS
            && speaks_of_the_future(self.model, term)
        {
            self.unfoldings += 1;
            term = self.model.unfold(term);
        }
        term
    }

    fn signed(&mut self, term: TermId, sign: bool) -> TermId {
        if sign { term } else { self.model.negation(term) }
    }
}

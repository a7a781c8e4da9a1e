//! Reads what a command asks of a lasso, beyond its steps, as things that must happen in some order.

use alnico_ir::{
    Bound, CommandError, Decl, FieldId, Model, Multiplicity, Name, Quantifier, Reads, Span, TemporalOp, Term, TermId,
    VarId, declared,
};
use alnico_transform::port::Ported;

const MAX_UNFOLDINGS: u32 = 500;

pub const LIVENESS: &str = "DynAlloy speaks of finite runs, so it cannot say liveness, fairness or the past";

/// A condition that holds in some state, from its start on.
pub struct Milestone {
    pub condition: TermId,
    pub start: Start,
}

/// The first state in which something may happen.
#[derive(Clone, Copy, Default)]
pub struct Start {
    /// That of this milestone, or else the first of all.
    pub parent: Option<usize>,
    /// Whether it is the state after that one.
    pub is_later: bool,
}

pub struct Goals<'m> {
    model: &'m mut Model,
    reads: Reads,
    /// Parents come first.
    pub milestones: Vec<Milestone>,
    unfoldings: u32,
}

impl<'m> Goals<'m> {
    pub fn new(model: &'m mut Model) -> Goals<'m> {
        Goals { model, reads: Reads::as_written(), milestones: Vec::new(), unfoldings: 0 }
    }

    /// The operand of `always`, if `term` is that and has no other temporal operator.
    pub fn invariant(&mut self, term: TermId) -> Option<TermId> {
        let Term::Temporal(TemporalOp::Always, operand) = self.model.terms[term] else { return None };
        (!self.is_temporal(operand)).then_some(operand)
    }

    /// What `term` having the value `sign` asks of the present. What it asks of the future becomes milestones.
    pub fn demand(&mut self, term: TermId, sign: bool, start: Start) -> Ported<TermId> {
        if !self.is_temporal(term) {
            return Ok(if sign { term } else { self.model.negation(term) });
        }
        let anything = self.model.conjoin(Vec::new());
        if let Some(condition) = self.as_eventually(term, sign) {
            self.milestones.push(Milestone { condition, start });
            return Ok(anything);
        }
        let parts = match (self.model.terms[term].clone(), sign) {
            (node, _) if let Some(parts) = node.demands(sign) => parts,
            (Term::Temporal(TemporalOp::Eventually, operand), true)
            | (Term::Temporal(TemporalOp::Always, operand), false) => {
                let own = self.milestones.len();
                self.milestones.push(Milestone { condition: anything, start });
                self.milestones[own].condition =
                    self.demand(operand, sign, Start { parent: Some(own), is_later: false })?;
                return Ok(anything);
            }
            (Term::Temporal(TemporalOp::After, operand), _) if !start.is_later => {
                let parent = start.parent.or_else(|| {
                    self.milestones.push(Milestone { condition: anything, start });
                    Some(self.milestones.len() - 1)
                });
                let then = self.demand(operand, sign, Start { parent, is_later: true })?;
                let asks_nothing = self.model.terms[then] == Term::Bool(true);
                return Ok(if asks_nothing {
                    then
                } else {
                    self.model.generate(Term::Temporal(TemporalOp::After, then))
                });
            }
            (Term::Quantified(quantifier, decls, body), _) if is_existential(quantifier, sign) => {
                let (values, fits) = self.freeze(&decls);
                vec![(fits, true), (self.model.substitute(body, &values), quantifier != Quantifier::All)]
            }
            (Term::Call(..) | Term::Let(..), _) if self.may_unfold() => vec![(self.model.unfold(term), sign)],
            _ => return Err(CommandError { message: LIVENESS.into(), span: self.place(term) }),
        };
        let parts = parts.into_iter().map(|(part, sign)| self.demand(part, sign, start)).collect::<Ported<_>>()?;
        Ok(self.model.conjoin(parts))
    }

    /// A variable that no action changes for each that `decls` declare, and the formula that says that they fit.
    pub fn freeze(&mut self, decls: &[Decl]) -> (Vec<(VarId, TermId)>, TermId) {
        let (mut values, mut parts) = (Vec::new(), Vec::new());
        for decl in decls {
            let own: Vec<TermId> =
                declared(std::slice::from_ref(decl)).map(|var| self.frozen(var, &decl.bound)).collect();
            parts.extend(own.iter().map(|value| self.model.generate(Term::Conforms(*value, decl.bound.clone()))));
            parts.extend((decl.disjoint && own.len() > 1).then(|| self.model.generate(Term::Disjoint(own.clone()))));
            values.extend(decl.vars.iter().copied().zip(own));
        }
        let fits = self.model.conjoin(parts);
        let fits = self.model.substitute(fits, &values);
        (values, fits)
    }

    fn frozen(&mut self, var: VarId, bound: &Bound) -> TermId {
        let variable = self.model.vars[var].clone();
        let multiplicity =
            if let Bound::Of(Multiplicity::One, _) = bound { Multiplicity::One } else { Multiplicity::Set };
        let bound = Bound::Of(multiplicity, self.model.extent_of(&variable.ty));
        let field: FieldId =
            self.model.add_variable(Name::new(variable.name, Span::default()), variable.ty, bound, true);
        self.model.generate(Term::Field(field))
    }

    /// A formula without temporal operators that holds at some time exactly if `term` has the value `sign`.
    fn as_eventually(&mut self, term: TermId, sign: bool) -> Option<TermId> {
        match (self.model.terms[term].clone(), sign) {
            (Term::Temporal(TemporalOp::Eventually, operand), true)
            | (Term::Temporal(TemporalOp::Always, operand), false) => {
                let signed = if sign { operand } else { self.model.negation(operand) };
                (!self.is_temporal(operand)).then_some(signed)
            }
            (Term::Not(operand), _) => self.as_eventually(operand, !sign),
            (Term::Or(parts), true) | (Term::And(parts), false) => {
                let parts = parts.into_iter().map(|part| self.as_eventually(part, sign)).collect::<Option<_>>()?;
                Some(self.model.disjoin(parts))
            }
            (Term::Quantified(quantifier, decls, body), _) if is_existential(quantifier, sign) => {
                let mut bounds = decls.iter().flat_map(|decl| decl.bound.terms());
                if bounds.any(|bound| self.reads.of(self.model, bound).is_timed()) {
                    return None;
                }
                let body = self.as_eventually(body, quantifier != Quantifier::All)?;
                Some(self.model.quantified(Quantifier::Some, decls, body))
            }
            (Term::Call(..) | Term::Let(..), _) if self.is_temporal(term) && self.may_unfold() => {
                let body = self.model.unfold(term);
                self.as_eventually(body, sign)
            }
            _ => None,
        }
    }

    /// Generated terms have no place, so it is that of the first one inside that has.
    fn place(&self, term: TermId) -> Span {
        let mut spans = self.model.reachable([term]).into_iter().map(|term| self.model.terms.span(term));
        spans.find(|span| !span.is_generated()).unwrap_or_default()
    }

    fn is_temporal(&mut self, term: TermId) -> bool {
        self.reads.of(self.model, term).is_temporal
    }

    fn may_unfold(&mut self) -> bool {
        self.unfoldings += 1;
        self.unfoldings <= MAX_UNFOLDINGS
    }
}

fn is_existential(quantifier: Quantifier, sign: bool) -> bool {
    matches!((quantifier, sign), (Quantifier::Some, true) | (Quantifier::All | Quantifier::No, false))
}

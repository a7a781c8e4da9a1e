//! An instant is an atom of a state signature, and each `var` relation is a field of that signature.

use rustc_hash::FxHashMap;

use super::{Retimed, Retimer, Timeline};
use crate::{
    BinaryOp, FieldId, FunctionId, Quantifier, Relation, SigId, TemporalBinaryOp, TemporalOp, Term, TermId, UnaryOp,
};

pub struct StateAtoms {
    pub sig: SigId,
    /// For each `var` relation, the field that has its value in each state.
    pub fields: FxHashMap<Relation, FieldId>,
    /// If the states form a lasso, the relation from each to the next. Temporal operators need it.
    pub successor: Option<TermId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateInstant {
    pub now: TermId,
    pub next: Option<TermId>,
}

impl StateInstant {
    pub fn at(now: TermId) -> StateInstant {
        StateInstant { now, next: None }
    }
}

impl Timeline for StateAtoms {
    type Instant = StateInstant;

    fn read(pass: &mut Retimer<Self>, relation: Relation, at: StateInstant) -> Retimed<TermId> {
        let field = pass.model.generate(Term::Field(pass.timeline.fields[&relation]));
        Ok(pass.model.binary(BinaryOp::Join, at.now, field))
    }

    fn in_next(pass: &mut Retimer<Self>, operand: TermId, at: StateInstant) -> Retimed<TermId> {
        let next = pass.following(operand, at)?;
        pass.term(operand, StateInstant::at(next))
    }

    fn call(pass: &mut Retimer<Self>, id: FunctionId, arguments: Vec<TermId>, at: StateInstant) -> Retimed<TermId> {
        let footprint = pass.footprints.of_function(pass.model, id);
        let is_step = footprint.lookahead == 1 && !footprint.is_temporal;
        let copy = pass.copy(id, None, |pass| {
            let states = pass.model.generate(Term::Sig(pass.timeline.sig));
            let (mut decl, now) = pass.model.declare_atom("s", pass.timeline.sig, states);
            let next = is_step.then(|| pass.model.declare_atom("sn", pass.timeline.sig, states));
            decl.vars.extend(next.iter().flat_map(|(second, _)| &second.vars));
            (vec![decl], StateInstant { now, next: next.map(|(_, next)| next) })
        })?;
        let mut instant = vec![at.now];
        if is_step {
            instant.push(pass.following(pass.model.functions[id].body, at)?);
        }
        Ok(pass.model.generate(Term::Call(copy, [instant, arguments].concat())))
    }

    fn temporal(pass: &mut Retimer<Self>, term: TermId, at: StateInstant) -> Retimed<TermId> {
        let successor = pass.timeline.successor.ok_or_else(|| pass.refuse(term, "this needs an infinite trace"))?;
        let future = pass.reached(at.now, successor);
        match pass.model.terms[term] {
            Term::Temporal(TemporalOp::Always, operand) => pass.over(Quantifier::All, future, operand),
            Term::Temporal(TemporalOp::Eventually, operand) => pass.over(Quantifier::Some, future, operand),
            Term::TemporalBinary(op @ (TemporalBinaryOp::Until | TemporalBinaryOp::Releases), left, right) => {
                let is_until = op == TemporalBinaryOp::Until;
                let (decl, end) = pass.model.declare_atom("end", pass.timeline.sig, future);
                let start = pass.model.binary(BinaryOp::Difference, at.now, end);
                let others = pass.model.binary(BinaryOp::Difference, future, end);
                let steps = pass.model.binary(BinaryOp::Range, successor, others);
                let earlier = pass.reached(start, steps);
                let parts = vec![
                    pass.term(right, StateInstant::at(end))?,
                    pass.over(if is_until { Quantifier::All } else { Quantifier::Some }, earlier, left)?,
                ];
                let body = pass.model.generate(if is_until { Term::And(parts) } else { Term::Or(parts) });
                Ok(pass.model.quantified(if is_until { Quantifier::Some } else { Quantifier::All }, vec![decl], body))
            }
            _ => Err(pass.refuse(term, super::NO_PAST)),
        }
    }
}

impl Retimer<'_, StateAtoms> {
    /// `formula` in all or some of `states`.
    pub fn over(&mut self, quantifier: Quantifier, states: TermId, formula: TermId) -> Retimed<TermId> {
        let (decl, state) = self.model.declare_atom("s", self.timeline.sig, states);
        let body = self.term(formula, StateInstant::at(state))?;
        Ok(self.model.quantified(quantifier, vec![decl], body))
    }

    fn following(&mut self, term: TermId, at: StateInstant) -> Retimed<TermId> {
        let next = at.next.or_else(|| Some(self.model.binary(BinaryOp::Join, at.now, self.timeline.successor?)));
        next.ok_or_else(|| self.refuse(term, "this looks further ahead than is possible here"))
    }

    fn reached(&mut self, start: TermId, steps: TermId) -> TermId {
        let closure = self.model.generate(Term::Unary(UnaryOp::ReflexiveClosure, steps));
        self.model.binary(BinaryOp::Join, start, closure)
    }
}

//! The walk over a term, which leaves each question about time to a [`Timeline`].

use std::hash::Hash;

use alnico_ir::{
    Bound, CommandError, Decl, Function, FunctionId, MAX_LAPS, Model, Reads, Relation, Span, TemporalBinaryOp,
    TemporalOp, Term, TermId, with_stack,
};
use rustc_hash::FxHashMap;

use crate::limit::{MAX_PRINTED_TERMS, too_long};

/// How many calls and `let`s may be replaced by their bodies, which can double with each level of calls.
const MAX_INLINED: usize = 100_000;

pub type Retimed<T> = Result<T, CommandError>;

pub trait Timeline: Sized {
    type Instant: Copy + Eq + Hash;

    fn read(pass: &mut Retimer<Self>, relation: Relation, at: Self::Instant) -> Retimed<TermId>;

    /// The operand of a prime or `after`.
    fn in_next(pass: &mut Retimer<Self>, operand: TermId, at: Self::Instant) -> Retimed<TermId>;

    /// A call of a function that depends on time. The arguments are already static.
    fn call(
        pass: &mut Retimer<Self>,
        function: FunctionId,
        arguments: Vec<TermId>,
        at: Self::Instant,
    ) -> Retimed<TermId>;

    /// The operand of `before`.
    fn in_previous(pass: &mut Retimer<Self>, operand: TermId, at: Self::Instant) -> Retimed<TermId>;

    fn sweep(pass: &mut Retimer<Self>, sweep: Sweep, at: Self::Instant) -> Retimed<TermId>;

    /// The same state, on a lap no later than `last`.
    fn within_laps(at: Self::Instant, last: u32) -> Self::Instant;
}

/// A temporal operator that ranges over the instants from now on, or from now back.
#[derive(Clone, Copy)]
pub struct Sweep {
    pub term: TermId,
    pub is_past: bool,
    /// Whether `goal` must hold of each instant, as far as the first where `meanwhile` does. Otherwise it must hold of some
    /// instant, and `meanwhile` of all on the way there.
    pub is_universal: bool,
    pub meanwhile: Option<TermId>,
    pub goal: TermId,
    /// Later laps are like this one.
    pub last_lap: u32,
}

pub struct Retimer<'m, T: Timeline> {
    pub model: &'m mut Model,
    pub timeline: T,
    pub reads: Reads,
    most_terms: usize,
    done: FxHashMap<(TermId, T::Instant), TermId>,
    inlined: FxHashMap<TermId, TermId>,
    copies: FxHashMap<(FunctionId, Option<T::Instant>), FunctionId>,
}

impl<'m, T: Timeline> Retimer<'m, T> {
    pub fn new(model: &'m mut Model, timeline: T) -> Self {
        let (done, inlined, copies) = Default::default();
        Retimer { model, timeline, reads: Reads::as_written(), most_terms: usize::MAX, done, inlined, copies }
    }

    /// Gives up once the result is too long to print. About half of that is the static operands, which it leaves alone.
    pub fn for_printing(self) -> Self {
        Retimer { most_terms: MAX_PRINTED_TERMS / 2, ..self }
    }

    pub fn term(&mut self, term: TermId, at: T::Instant) -> Retimed<TermId> {
        let usage = self.reads.of(self.model, term);
        if !usage.is_timed() {
            return Ok(term);
        }
        if usage.laps == MAX_LAPS {
            return Err(self.refuse(term, &format!("past operators nest {MAX_LAPS} deep here, which is the limit")));
        }
        let at = T::within_laps(at, usage.laps);
        if let Some(&done) = self.done.get(&(term, at)) {
            return Ok(done);
        }
        if self.done.len() > self.most_terms {
            return Err(too_long(self.model.terms.span(term)));
        }
        let retimed = with_stack(|| self.rewrite(term, at))?;
        self.done.insert((term, at), retimed);
        Ok(retimed)
    }

    pub fn bound(&mut self, bound: &Bound, at: T::Instant) -> Retimed<Bound> {
        let mut terms =
            bound.terms().into_iter().map(|term| self.term(term, at)).collect::<Retimed<Vec<_>>>()?.into_iter();
        Ok(bound.map_terms(&mut |term| terms.next().unwrap_or(term)))
    }

    pub fn decls(&mut self, decls: &[Decl], at: T::Instant) -> Retimed<Vec<Decl>> {
        decls.iter().map(|decl| Ok(Decl { bound: self.bound(&decl.bound, at)?, ..decl.clone() })).collect()
    }

    /// The static copy of a function, one for each `variant`. `formal` gives the parameters that it gains, in front of
    /// its own, and the instant that they make up.
    pub fn copy(
        &mut self,
        id: FunctionId,
        variant: Option<T::Instant>,
        formal: impl FnOnce(&mut Self) -> (Vec<Decl>, T::Instant),
    ) -> Retimed<FunctionId> {
        if let Some(&copy) = self.copies.get(&(id, variant)) {
            return Ok(copy);
        }
        let original = self.model.functions[id].clone();
        let copy = self.model.functions.push(original.clone());
        self.copies.insert((id, variant), copy);
        let (mut parameters, at) = formal(self);
        let filled: Retimed<Function> = (|| {
            parameters.extend(self.decls(&original.parameters, at)?);
            let result = original.result.map(|(bound, ty)| Retimed::Ok((self.bound(&bound, at)?, ty))).transpose()?;
            Ok(Function { name: original.name, parameters, result, body: self.term(original.body, at)? })
        })();
        if filled.is_err() {
            self.copies.remove(&(id, variant));
        }
        self.model.functions[copy] = filled?;
        Ok(copy)
    }

    pub fn refuse(&self, term: TermId, message: &str) -> CommandError {
        CommandError { message: message.into(), span: self.model.terms.span(term) }
    }

    pub(super) fn connect(&mut self, is_all: bool, formulas: Vec<TermId>) -> TermId {
        if is_all { self.model.conjoin(formulas) } else { self.model.disjoin(formulas) }
    }

    fn rewrite(&mut self, id: TermId, at: T::Instant) -> Retimed<TermId> {
        if self.reads.moves_a_value(self.model, id) {
            let inlined = self.inlined(id)?;
            return self.term(inlined, at);
        }
        let (term, span) = (self.model.terms[id].clone(), self.model.terms.span(id));
        let last_lap = self.reads.of(self.model, id).laps;
        let sweep = |is_universal, meanwhile, goal| Sweep {
            term: id,
            is_past: term.is_past(),
            is_universal,
            meanwhile,
            goal,
            last_lap,
        };
        match term {
            Term::Sig(sig) => T::read(self, Relation::Sig(sig), at),
            Term::Field(field) => T::read(self, Relation::Field(field), at),
            Term::Prime(operand) | Term::Temporal(TemporalOp::After, operand) => T::in_next(self, operand, at),
            Term::Temporal(TemporalOp::Before, operand) => T::in_previous(self, operand, at),
            Term::Temporal(op, goal) => {
                T::sweep(self, sweep(matches!(op, TemporalOp::Always | TemporalOp::Historically), None, goal), at)
            }
            Term::TemporalBinary(op, left, goal) => {
                let is_universal = matches!(op, TemporalBinaryOp::Releases | TemporalBinaryOp::Triggered);
                T::sweep(self, sweep(is_universal, Some(left), goal), at)
            }
            _ => self.rebuild(&term, span, at),
        }
    }

    /// The body of a `let` or call, with its values in place.
    fn inlined(&mut self, term: TermId) -> Retimed<TermId> {
        if let Some(&known) = self.inlined.get(&term) {
            return Ok(known);
        }
        // A recursive call that passes its argument on would be its own body again.
        let is_recursive = matches!(self.model.terms[term], Term::Call(callee, _) if self.reads.is_recursive(callee));
        if is_recursive || self.inlined.len() >= MAX_INLINED {
            return Err(self.refuse(term, "this call reads its argument in other states, and is too deep to expand"));
        }
        let inlined = self.model.unfold(term);
        self.inlined.insert(term, inlined);
        Ok(inlined)
    }

    fn rebuild(&mut self, term: &Term, span: Span, at: T::Instant) -> Retimed<TermId> {
        let children: Vec<TermId> =
            term.children().into_iter().map(|child| self.term(child, at)).collect::<Retimed<_>>()?;
        if let Term::Call(function, _) = *term
            && self.reads.of_function(self.model, function).is_timed()
        {
            return T::call(self, function, children, at);
        }
        let mut children = children.into_iter();
        Ok(self.model.terms.add(term.map_children(|child| children.next().unwrap_or(child)), span))
    }
}

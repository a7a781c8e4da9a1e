//! The core logic of single terms, for every size of every signature and every bit width from a least one.

use alnico_ir::{Arena, BinaryOp, Decl, Model, Quantifier, Semantics, SigId, Sizes, Span, TermId, VarId};

use super::lower::{Lowered, Lowering};
use super::value::Value;
use super::{Declarations, Level, Logic, Node, Ref, SkolemId};
use crate::{Control, Hazard};

/// Lowers the terms of one model into one [`Logic`].
pub struct Unscoped<'a> {
    lowering: Lowering<'a>,
    /// The variables that keep one value throughout a trace, each with the tuples that it may hold.
    frozen: Arena<SkolemId, (VarId, Ref)>,
}

impl<'a> Unscoped<'a> {
    /// Of `sizes`, only the strings and the bit width count.
    pub fn new(model: &'a Model, sizes: &'a Sizes, semantics: Semantics, control: &'a Control) -> Unscoped<'a> {
        let mut lowering = Lowering::new(model, sizes, semantics, None, control);
        lowering.is_of_any_width = true;
        Unscoped { lowering, frozen: Arena::default() }
    }

    pub fn logic(&self) -> &Logic {
        &self.lowering.logic
    }

    pub fn declarations(&mut self) -> Lowered<Declarations> {
        Declarations::of(&mut self.lowering)
    }

    /// The variable behind a [`Node::Skolem`], and the tuples that it may hold.
    pub fn frozen(&self, skolem: SkolemId) -> (VarId, Ref) {
        self.frozen[skolem]
    }

    /// Makes the variables static relations in all later formulas. Gives what their bounds ask of the first state.
    pub fn freeze(&mut self, decls: &[Decl]) -> Lowered<Ref> {
        let (bindings, frozen, mut variables) = (self.frozen_bindings(), &mut self.frozen, Vec::new());
        let mut name = |lowering: &mut Lowering, var, shape: &_| {
            let ceiling = lowering.ceiling(shape);
            Ok(lowering.logic.intern(Node::Skolem(frozen.push((var, ceiling))), lowering.logic.arity(ceiling)))
        };
        self.lowering.with(bindings, |lowering| lowering.declare(decls, &mut name, &mut variables, &mut |_| Ok(())))?;
        let mut demands = Vec::new();
        for variable in variables {
            if !variable.is_higher_order {
                demands.push(self.lowering.test(Quantifier::One, variable.node));
                demands.push(self.lowering.logic.subset(variable.node, variable.range));
            }
            demands.push(variable.guard);
        }
        Ok(self.lowering.logic.and(demands))
    }

    /// Where `term` is definitely true. The parameters are single atoms, at the levels from 0.
    pub fn definitely(&mut self, term: TermId, parameters: &[VarId]) -> Lowered<Ref> {
        let mut bindings = self.frozen_bindings();
        for (level, &var) in parameters.iter().enumerate() {
            bindings.push((var, Value::set(self.lowering.logic.var(level as Level, 1), Ref::FALSE)));
        }
        Ok(self.lowering.with(bindings, |lowering| lowering.formula(term))?.must)
    }

    /// Where `term` is true or undefined.
    pub fn possibly(&mut self, term: TermId) -> Lowered<Ref> {
        let bindings = self.frozen_bindings();
        Ok(self.lowering.with(bindings, |lowering| lowering.formula(term))?.may)
    }

    /// A call that went past the recursion depth, in any term so far.
    pub fn cut_off_call(&self) -> Option<Span> {
        self.lowering.sites.iter().find(|(site, _)| site.hazard == Hazard::Recursion).map(|(site, _)| site.span)
    }

    fn frozen_bindings(&mut self) -> Vec<(VarId, Value)> {
        let logic = &mut self.lowering.logic;
        let bind =
            |(id, &(var, ceiling))| (var, Value::set(logic.intern(Node::Skolem(id), logic.arity(ceiling)), Ref::FALSE));
        self.frozen.iter().map(bind).collect()
    }
}

impl Lowering<'_> {
    /// The greatest or least integer atom, as the one without a neighbour on that side.
    pub(super) fn extreme(&mut self, is_greatest: bool) -> Value {
        let (integers, next) = (self.sig(SigId::INT), self.logic.intern(Node::IntNext, 2));
        let (left, right) = if is_greatest { (next, integers) } else { (integers, next) };
        let others = self.logic.binary(BinaryOp::Join, left, right);
        let extreme = self.logic.binary(BinaryOp::Difference, integers, others);
        Value::number(self.logic.scalar(Node::SumOf(extreme)), Ref::FALSE)
    }
}

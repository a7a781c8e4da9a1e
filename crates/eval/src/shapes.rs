//! What the value of each term depends on.

use std::ops::Index;

use alnico_ir::{
    Field, FieldValue, FunctionId, Id, Model, Semantics, SigId, TemporalBinaryOp, TemporalOp, Term, TermId, VarId,
    with_stack,
};
use smallvec::SmallVec;

use crate::env::CALLS;

#[derive(Clone, Default)]
pub(crate) struct Shape {
    /// Sorted.
    pub free: SmallVec<[VarId; 4]>,
    /// Whether it moves in time when its free variables do not.
    pub varies: bool,
    /// No fewer than the laps of a loop after which its values repeat.
    pub past_depth: u32,
    /// Whether it works out a number, and so may be undefined.
    pub has_numbers: bool,
    /// Whether it may be asked for twice under the same bindings.
    pub is_read_often: bool,
    has_reader: bool,
    is_analysed: bool,
}

pub(crate) struct Shapes<'a> {
    model: &'a Model,
    semantics: Semantics,
    shapes: Vec<Shape>,
    /// The functions whose bodies are being analysed.
    open: Vec<FunctionId>,
}

impl Shape {
    pub fn is_recursive(&self) -> bool {
        self.free.last() == Some(&CALLS)
    }

    fn absorb(&mut self, part: &Shape) {
        self.varies |= part.varies;
        self.has_numbers |= part.has_numbers;
        self.past_depth = self.past_depth.max(part.past_depth);
        self.free.extend_from_slice(&part.free);
    }
}

impl<'a> Shapes<'a> {
    pub fn new(model: &'a Model, semantics: Semantics) -> Shapes<'a> {
        Shapes { model, semantics, shapes: vec![Shape::default(); model.terms.len()], open: Vec::new() }
    }

    pub fn analyse(&mut self, term: TermId) {
        if self[term].is_analysed {
            return;
        }
        let node = &self.model.terms[term];
        let children = node.children();
        for &child in &children {
            with_stack(|| self.analyse(child));
        }
        let mut shape = self.combine(node, &children);
        shape.free.sort_unstable();
        shape.free.dedup();

        let is_temporal = matches!(node, Term::Temporal(..) | Term::TemporalBinary(..));
        for child in children {
            self.add_reader(child, is_temporal || (shape.varies && !self[child].varies));
        }
        let slot = &mut self.shapes[term.index()];
        *slot = Shape { is_analysed: true, is_read_often: slot.is_read_often, has_reader: slot.has_reader, ..shape };
    }

    fn add_reader(&mut self, term: TermId, reads_often: bool) {
        let shape = &mut self.shapes[term.index()];
        shape.is_read_often |= reads_often || shape.has_reader;
        shape.has_reader = true;
    }

    fn combine(&mut self, node: &Term, children: &[TermId]) -> Shape {
        let mut shape = Shape::default();
        match node {
            Term::Sig(sig) => shape.varies = self.model.sigs[*sig].is_var,
            Term::Field(field) => match self.model.fields[*field] {
                Field { value: FieldValue::Defined(definition), owner, .. } => {
                    self.analyse(definition);
                    shape.varies = self[definition].varies || owner.is_some_and(|it| self.model.sigs[it.sig].is_var);
                    shape.past_depth = self[definition].past_depth;
                    shape.has_numbers = self[definition].has_numbers;
                }
                Field { is_var, .. } => shape.varies = is_var,
            },
            Term::Var(var) => shape.free.push(*var),
            Term::Comprehension(decls, body) | Term::Sum(decls, body) | Term::Quantified(_, decls, body) => {
                shape.absorb(&self[*body]);
                for decl in decls.iter().rev() {
                    shape.free.retain(|var| !decl.vars.contains(var));
                    for term in decl.bound.terms() {
                        shape.absorb(&self[term]);
                    }
                }
            }
            Term::Let(var, value, body) => {
                shape.absorb(&self[*body]);
                shape.free.retain(|free| free != var);
                shape.absorb(&self[*value]);
                shape.past_depth = self[*body].past_depth.saturating_add(self[*value].past_depth);
            }
            _ => {
                for &child in children {
                    shape.absorb(&self[child]);
                }
            }
        }
        match node {
            Term::Call(function, _) => self.add_body(*function, &mut shape),
            Term::Number(_) | Term::Count(_) | Term::SumOf(_) | Term::Sum(..) | Term::Arithmetic(..) => {
                shape.has_numbers = true;
            }
            Term::History(_) => shape.varies = false,
            Term::Prime(_) | Term::Temporal(..) | Term::TemporalBinary(..) => {
                shape.varies = true;
                shape.past_depth = shape.past_depth.saturating_add(looks_back(node).into());
            }
            // These read `univ`, which moves with the `var` signatures.
            Term::Unary(alnico_ir::UnaryOp::ReflexiveClosure, _) | Term::Iden | Term::Sig(SigId::UNIV) => {
                let is_operand_moving = children.iter().any(|&child| self[child].varies);
                shape.varies = is_operand_moving || self.model.sigs.values().any(|sig| sig.is_var);
            }
            _ => {}
        }
        shape
    }

    fn add_body(&mut self, function: FunctionId, call: &mut Shape) {
        let body = self.model.functions[function].body;
        if self.open.contains(&function) {
            // The body has no shape yet, so assume the worst.
            let terms = &self.model.terms;
            let past_operators = terms.ids().filter(|&term| looks_back(&terms[term])).count() as u32;
            let activations = self.semantics.unrolls.unwrap_or(0).saturating_add(1);
            call.past_depth = call.past_depth.saturating_add(past_operators.saturating_mul(activations));
            call.varies = true;
            call.free.push(CALLS);
            return;
        }
        self.open.push(function);
        self.analyse(body);
        self.open.pop();
        self.add_reader(body, call.varies);
        call.varies |= self[body].varies;
        call.has_numbers |= self[body].has_numbers;
        call.past_depth = call.past_depth.saturating_add(self[body].past_depth);
        call.free.extend(self[body].is_recursive().then_some(CALLS));
    }
}

fn looks_back(node: &Term) -> bool {
    matches!(
        node,
        Term::Temporal(TemporalOp::Before | TemporalOp::Once | TemporalOp::Historically, _)
            | Term::TemporalBinary(TemporalBinaryOp::Since | TemporalBinaryOp::Triggered, ..)
    )
}

impl Index<TermId> for Shapes<'_> {
    type Output = Shape;

    fn index(&self, term: TermId) -> &Shape {
        &self.shapes[term.index()]
    }
}

//! Finds the [`Usage`] of terms. A call or `let` counts as its body with the values put in.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::usage::{Reach, Usage};
use crate::{
    FieldValue, FunctionId, Model, Relation, SigId, SigKind, TemporalOp, Term, TermId, UnaryOp, VarId, declared,
    with_stack,
};

/// Finds and remembers the [`Usage`] of the terms of one model. The default says what the value of a term depends on.
#[derive(Default)]
pub struct Reads {
    view: View,
    terms: FxHashMap<TermId, Rc<Usage>>,
    functions: FxHashMap<FunctionId, Rc<Usage>>,
    /// For each function being analysed, what is known of it so far.
    unfinished: FxHashMap<FunctionId, Rc<Usage>>,
    recursive: FxHashSet<FunctionId>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum View {
    /// A defined field reads what its definition does, `univ` varies if a top-level signature does, and a recursive
    /// call counts as temporal.
    #[default]
    Value,
    /// Only the relations that are named count, but also those in unused arguments and in the bounds of functions.
    Text,
}

impl Reads {
    /// Says what the text of a term names, all of which a pass must rewrite to take time out of it.
    pub fn as_written() -> Reads {
        Reads { view: View::Text, ..Reads::default() }
    }

    pub fn of(&mut self, model: &Model, term: TermId) -> Rc<Usage> {
        if let Some(known) = self.terms.get(&term) {
            return Rc::clone(known);
        }
        let usage = Rc::new(with_stack(|| self.work_out(model, term)));
        self.terms.insert(term, Rc::clone(&usage));
        usage
    }

    /// The parameters are free in it.
    pub fn of_function(&mut self, model: &Model, id: FunctionId) -> Rc<Usage> {
        if let Some(known) = self.functions.get(&id) {
            return Rc::clone(known);
        }
        if let Some(so_far) = self.unfinished.get(&id) {
            self.recursive.insert(id);
            return Rc::clone(so_far);
        }
        let function = &model.functions[id];
        let (mut terms, mut assumed) = (Vec::new(), Usage::default());
        match self.view {
            View::Value => {
                assumed.is_temporal = true;
                for parameter in declared(&function.parameters) {
                    assumed.add_var(parameter, Reach::NOW);
                }
            }
            View::Text => {
                terms.extend(function.parameters.iter().flat_map(|decl| decl.bound.terms()));
                terms.extend(function.result.iter().flat_map(|(bound, _)| bound.terms()));
            }
        }
        terms.push(function.body);
        // The text of a recursive function is read again until nothing more turns up.
        let mut usage = Usage::default();
        loop {
            self.unfinished.insert(id, Rc::new(assumed.clone()));
            for &term in &terms {
                usage.absorb(&self.of(model, term), Reach::NOW);
            }
            if self.view == View::Value || !self.is_recursive(id) || usage == assumed {
                break;
            }
            assumed = usage.clone();
            self.terms.clear();
            self.functions.clear();
        }
        self.unfinished.remove(&id);
        let usage = Rc::new(usage);
        self.functions.insert(id, Rc::clone(&usage));
        usage
    }

    /// Of a function that has been analysed.
    pub fn is_recursive(&self, function: FunctionId) -> bool {
        self.recursive.contains(&function)
    }

    /// Whether it is a `let` or a call with a value that varies and is used in other states, and so cannot be passed.
    pub fn moves_a_value(&mut self, model: &Model, term: TermId) -> bool {
        let Some((body, values)) = model.bindings(term) else { return false };
        let inner = self.of_callee(model, term, body);
        values.into_iter().any(|(var, value)| {
            inner.reach_of(var).is_some_and(|reach| reach.is_moved) && self.of(model, value).is_timed()
        })
    }

    fn of_callee(&mut self, model: &Model, term: TermId, body: TermId) -> Rc<Usage> {
        match model.terms[term] {
            Term::Call(function, _) => self.of_function(model, function),
            _ => self.of(model, body),
        }
    }

    fn work_out(&mut self, model: &Model, term: TermId) -> Usage {
        if let Some((body, values)) = model.bindings(term) {
            return self.substituted(model, term, body, &values);
        }
        let node = &model.terms[term];
        let (mut usage, mut reach) = (Usage::default(), Reach::NOW);
        if let Some(relation) = node.as_relation().filter(|relation| model.is_var(*relation)) {
            usage.add_relation(relation);
        }
        match *node {
            Term::Var(var) => usage.add_var(var, Reach::NOW),
            Term::Field(field) if self.view == View::Value => {
                if let FieldValue::Defined(definition) = model.fields[field].value {
                    usage.absorb(&self.of(model, definition), Reach::NOW);
                    usage.bind_all();
                }
            }
            Term::Sig(SigId::UNIV) | Term::Iden | Term::Unary(UnaryOp::ReflexiveClosure, _)
                if self.view == View::Value
                    && model.sigs.values().any(|sig| sig.is_var && sig.kind == SigKind::TopLevel) =>
            {
                usage.add_relation(Relation::Sig(SigId::UNIV));
            }
            Term::Prime(_) | Term::Temporal(TemporalOp::After, _) => reach = Reach::NEXT,
            Term::Temporal(..) | Term::TemporalBinary(..) => {
                usage.is_temporal = true;
                reach = Reach::swept(node.is_past());
            }
            _ => {}
        }
        node.for_each_child(|child| usage.absorb(&self.of(model, child), reach));
        if let Term::Quantified(_, decls, _) | Term::Comprehension(decls, _) | Term::Sum(decls, _) = node {
            for var in declared(decls) {
                usage.bind(var);
            }
        }
        usage
    }

    /// Of a call or `let`.
    fn substituted(&mut self, model: &Model, term: TermId, body: TermId, values: &[(VarId, TermId)]) -> Usage {
        let callee = self.of_callee(model, term, body);
        let is_recursive = matches!(model.terms[term], Term::Call(function, _) if self.is_recursive(function));
        // What moves a value can only be rewritten as its body, so its bounds and unused values drop out.
        let is_unfolded = self.view == View::Text && !is_recursive && self.moves_a_value(model, term);
        let inner = if is_unfolded { self.of(model, body) } else { callee };
        let mut usage = Usage::clone(&inner);
        for &(var, _) in values {
            usage.bind(var);
        }
        for &(var, value) in values {
            match inner.reach_of(var) {
                // No pass unfolds a recursive call, so its arguments stay where they are written.
                Some(reach) if self.view == View::Text && is_recursive => {
                    usage.absorb(&self.of(model, value), reach.in_place());
                }
                Some(reach) => usage.absorb(&self.of(model, value), reach),
                None if self.view == View::Text && !is_unfolded => usage.absorb(&self.of(model, value), Reach::NOW),
                None => {}
            }
        }
        usage
    }
}

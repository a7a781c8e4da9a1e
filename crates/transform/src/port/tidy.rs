//! Takes out of a document what a person would not have written: copies of one definition, predicates that say nothing,
//! and those that only pass their parameters on. Every term keeps its meaning, and every relation its id.

use alnico_ir::{Function, FunctionId, Model, ModuleId, TemporalOp, Term, TermId, VarId, declared, with_stack};
use rustc_hash::FxHashMap;

use super::Document;

#[derive(Default)]
struct Tidier {
    terms: FxHashMap<TermId, TermId>,
    /// For each function, the one to call in its place.
    functions: FxHashMap<FunctionId, FunctionId>,
    first_of_shape: FxHashMap<(String, ModuleId, bool, TermId), FunctionId>,
    shapes: Shapes,
}

/// Numbers the terms so that two get the same number if only their places and the names of their variables differ.
#[derive(Default)]
pub(super) struct Shapes {
    numbers: FxHashMap<Term, TermId>,
    seen: FxHashMap<TermId, TermId>,
    vars: FxHashMap<VarId, VarId>,
}

impl Document {
    pub fn tidy(&mut self) {
        let mut tidier = Tidier::default();
        for id in self.model.functions.ids() {
            tidier.function(&mut self.model, id);
        }
        self.rewrite(true, &mut |model, term, _| tidier.term(model, term));
    }
}

impl Tidier {
    fn term(&mut self, model: &mut Model, id: TermId) -> TermId {
        if let Some(&done) = self.terms.get(&id) {
            return done;
        }
        let is_true = |model: &Model, term: TermId| model.terms[term] == Term::Bool(true);
        let tidied = match with_stack(|| model.terms[id].clone().map_children(|child| self.term(model, child))) {
            Term::Call(function, arguments) => {
                let function = with_stack(|| self.function(model, function));
                let Function { name, body, .. } = &model.functions[function];
                let says_nothing = name.span.is_generated() && is_true(model, *body);
                if says_nothing { Term::Bool(true) } else { Term::Call(function, arguments) }
            }
            Term::And(parts) if parts.is_empty() || parts.iter().any(|part| is_true(model, *part)) => {
                let rest = model.conjoin(parts);
                model.terms[rest].clone()
            }
            Term::Temporal(TemporalOp::After, operand) if is_true(model, operand) => Term::Bool(true),
            other => other,
        };
        let tidied = model.terms.add(tidied, model.terms.span(id));
        self.terms.insert(id, tidied);
        tidied
    }

    fn function(&mut self, model: &mut Model, id: FunctionId) -> FunctionId {
        if let Some(&done) = self.functions.get(&id) {
            return done;
        }
        // A recursive call stays, and so tells the function from its copies.
        self.functions.insert(id, id);
        let Function { name, parameters, result, body } = model.functions[id].clone();
        let body = self.term(model, body);
        model.functions[id].body = body;
        let passed: Vec<_> = declared(&parameters).map(Term::Var).collect();
        let kept = match &model.terms[body] {
            Term::Call(callee, arguments)
                if name.span.is_generated()
                    && model.functions[*callee].name.text == name.text
                    && arguments.iter().map(|argument| &model.terms[*argument]).eq(&passed) =>
            {
                *callee
            }
            _ => {
                let is_predicate = result.is_none();
                let value = result.map_or(body, |(bound, _)| model.generate(Term::Conforms(body, bound)));
                // Any binder will do, to have the parameters in the shape.
                let whole = model.generate(Term::Sum(parameters, value));
                let whole = self.term(model, whole);
                *self
                    .first_of_shape
                    .entry((name.text, name.module, is_predicate, self.shapes.of(model, whole)))
                    .or_insert(id)
            }
        };
        self.functions.insert(id, kept);
        kept
    }
}

impl Shapes {
    pub fn of(&mut self, model: &Model, term: TermId) -> TermId {
        (self.seen, self.vars) = Default::default();
        self.number(model, term)
    }

    fn number(&mut self, model: &Model, id: TermId) -> TermId {
        if let Some(&seen) = self.seen.get(&id) {
            return seen;
        }
        let shape = with_stack(|| model.terms[id].map_children(|child| self.number(model, child))).map_vars(|var| {
            let next = VarId(self.vars.len() as u32);
            *self.vars.entry(var).or_insert(next)
        });
        let next = TermId(self.numbers.len() as u32);
        let number = *self.numbers.entry(shape).or_insert(next);
        self.seen.insert(id, number);
        number
    }
}

//! Substitution.

use rustc_hash::FxHashMap;

use crate::{Model, Relation, Term, TermId, VarId, declared, with_stack};

impl Model {
    /// The body of a call or `let`, with the values put in. Any other term stays as it is.
    pub fn unfold(&mut self, term: TermId) -> TermId {
        self.bindings(term).map_or(term, |(body, values)| self.substitute(body, &values))
    }

    /// The body of a call or `let`, and the value of each of its variables.
    pub fn bindings(&self, term: TermId) -> Option<(TermId, Vec<(VarId, TermId)>)> {
        match &self.terms[term] {
            Term::Let(var, value, body) => Some((*body, vec![(*var, *value)])),
            Term::Call(function, arguments) => {
                let function = &self.functions[*function];
                Some((function.body, declared(&function.parameters).zip(arguments.iter().copied()).collect()))
            }
            _ => None,
        }
    }

    /// Replaces variables by terms, whose own free variables must not be bound inside `term`.
    pub fn substitute(&mut self, term: TermId, values: &[(VarId, TermId)]) -> TermId {
        let value = |term: &Term| values.iter().find(|(var, _)| *term == Term::Var(*var)).map(|(_, value)| *value);
        if values.is_empty() { term } else { self.replace(term, &mut |_, term| value(term)) }
    }

    /// `term` with the outermost subterms replaced that `with` has something for. Called bodies are left alone.
    pub fn replace(&mut self, term: TermId, with: &mut dyn FnMut(&mut Model, &Term) -> Option<TermId>) -> TermId {
        self.replace_within(term, with, &mut FxHashMap::default())
    }

    fn replace_within(
        &mut self,
        id: TermId,
        with: &mut dyn FnMut(&mut Model, &Term) -> Option<TermId>,
        done: &mut FxHashMap<TermId, TermId>,
    ) -> TermId {
        if let Some(&replaced) = done.get(&id) {
            return replaced;
        }
        let term = self.terms[id].clone();
        let replaced = with(self, &term).unwrap_or_else(|| {
            let changed = with_stack(|| term.map_children(|child| self.replace_within(child, with, done)));
            if changed == term { id } else { self.terms.add(changed, self.terms.span(id)) }
        });
        done.insert(id, replaced);
        replaced
    }
}

impl Term {
    pub fn as_relation(&self) -> Option<Relation> {
        match *self {
            Term::Sig(sig) => Some(Relation::Sig(sig)),
            Term::Field(field) => Some(Relation::Field(field)),
            _ => None,
        }
    }
}

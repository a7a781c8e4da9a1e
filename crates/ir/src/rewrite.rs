//! Building terms from other terms.

use rustc_hash::FxHashMap;

use crate::{Model, Relation, Term, TermId, VarId, with_stack};

impl Model {
    /// The conjunction of `parts`; a single part stands for itself.
    pub fn conjoin(&mut self, parts: Vec<TermId>) -> TermId {
        match parts[..] {
            [] => self.generate(Term::Bool(true)),
            [only] => only,
            _ => self.generate(Term::And(parts)),
        }
    }

    /// The body of a call or `let`, with the values put in. Any other term stays as it is.
    pub fn unfold(&mut self, term: TermId) -> TermId {
        match self.terms[term].clone() {
            Term::Let(var, value, body) => self.substitute(body, &[(var, value)]),
            Term::Call(function, arguments) => {
                let function = &self.functions[function];
                let parameters = function.parameters.iter().flat_map(|decl| decl.vars.iter().copied());
                let values: Vec<_> = parameters.zip(arguments).collect();
                self.substitute(function.body, &values)
            }
            _ => term,
        }
    }

    /// Replaces variables by terms, whose own free variables must not be bound inside `term`.
    pub fn substitute(&mut self, term: TermId, values: &[(VarId, TermId)]) -> TermId {
        if values.is_empty() { term } else { self.substitute_once(term, values, &mut FxHashMap::default()) }
    }

    fn substitute_once(
        &mut self,
        term: TermId,
        values: &[(VarId, TermId)],
        done: &mut FxHashMap<TermId, TermId>,
    ) -> TermId {
        if let Term::Var(var) = self.terms[term] {
            return values.iter().find(|(other, _)| *other == var).map_or(term, |&(_, value)| value);
        }
        if let Some(&result) = done.get(&term) {
            return result;
        }
        let node = self.terms[term].clone();
        let changed = with_stack(|| node.map_children(|child| self.substitute_once(child, values, done)));
        let result = if changed == node { term } else { self.terms.add(changed, self.terms.span(term)) };
        done.insert(term, result);
        result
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

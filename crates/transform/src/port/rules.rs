//! Actions for the notations in which predicates cannot see the variables, and a variable that is not primed is kept.

use alnico_ir::{Action, FieldId, Model, Name, Quantifier, Relation, Term, TermId, declared};
use itertools::Itertools;

use super::Ported;
use crate::retime::{Passed, PassedValues, Retimer};

/// Predicates are opened this deep to see whether they only keep variables.
const MAX_DEPTH: u32 = 8;

/// Its terms read variables only directly, as `x` and `x'`.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Name,
    /// About the present state alone.
    pub guard: TermId,
    /// Primes exactly the variables that may change.
    pub effect: TermId,
}

pub struct Rules<'m> {
    pub pass: Retimer<'m, PassedValues>,
}

impl<'m> Rules<'m> {
    pub fn new(model: &'m mut Model) -> Rules<'m> {
        Rules { pass: Retimer::new(model, PassedValues::default()) }
    }

    /// The instant at which each variable is `read`, given how many states ahead that is, up to `lookahead`.
    pub fn instant(
        &mut self,
        lookahead: u32,
        mut read: impl FnMut(&mut Model, FieldId, u32) -> Option<TermId>,
    ) -> Passed {
        let model = &mut *self.pass.model;
        let variables = model.variables().filter(|id| model.fields[*id].is_var).collect_vec();
        let places = variables.into_iter().cartesian_product(0..=lookahead);
        let values = places.filter_map(|(id, ahead)| Some(((Relation::Field(id), ahead), read(model, id, ahead)?)));
        self.pass.timeline.instant(values.collect_vec())
    }

    /// A formula about one state, with the variables passed to the predicates that read them.
    pub fn now(&mut self, formula: TermId) -> Ported<TermId> {
        let at = self.instant(0, |model, id, _| Some(model.generate(Term::Field(id))));
        self.pass.term(formula, at)
    }

    pub fn rule(&mut self, action: &Action) -> Ported<Rule> {
        let at = self.instant(1, |model, id, ahead| {
            let now = model.generate(Term::Field(id));
            Some(if ahead == 1 && action.changes.contains(&Relation::Field(id)) {
                model.generate(Term::Prime(now))
            } else {
                now
            })
        });
        let (mut guards, mut effects) = (Vec::new(), Vec::new());
        for part in self.parts(action) {
            let usage = self.pass.reads.of(self.pass.model, part);
            let is_guard = usage.prime_depth == 0 && declared(&action.parameters).all(|var| !usage.has_free(var));
            if is_guard { &mut guards } else { &mut effects }.push(self.pass.term(part, at)?);
        }
        let (parameters, effect) = (self.pass.decls(&action.parameters, at)?, self.pass.model.conjoin(effects));
        let effect = self.pass.model.quantified(Quantifier::Some, parameters, effect);
        let read = self.pass.reads.of(self.pass.model, effect).relations();
        let model = &mut *self.pass.model;
        let mut parts = vec![effect];
        for &free in action.changes.iter().filter(|relation| !read.contains(&(**relation, 1))) {
            let now = model.relation_term(free);
            let next = model.generate(Term::Prime(now));
            parts.push(model.equal(next, next));
        }
        Ok(Rule { name: action.name.clone(), guard: model.conjoin(guards), effect: model.conjoin(parts) })
    }

    /// Whether the action can always be taken and changes nothing.
    pub fn is_stutter(&mut self, action: &Action) -> bool {
        action.parameters.is_empty() && self.parts(action).is_empty()
    }

    /// The conjuncts of the action, its own predicate opened, without those that only keep variables.
    fn parts(&mut self, action: &Action) -> Vec<TermId> {
        let model = &mut *self.pass.model;
        let mut is_opened = false;
        let mut parts = model.conjuncts(action.body, |model, term| {
            let Term::Call(function, _) = model.terms[term] else { return false };
            let opens = !is_opened && model.functions[function].name.text == action.name.text;
            is_opened |= opens;
            opens
        });
        parts.retain(|&part| !only_keeps(model, part, &action.changes, 0));
        parts
    }
}

fn only_keeps(model: &mut Model, term: TermId, changes: &[Relation], depth: u32) -> bool {
    match model.terms[term].clone() {
        Term::Bool(value) => value,
        Term::And(parts) => parts.into_iter().all(|part| only_keeps(model, part, changes, depth)),
        Term::Call(..) | Term::Let(..) if depth < MAX_DEPTH => {
            let body = model.unfold(term);
            only_keeps(model, body, changes, depth + 1)
        }
        _ => model.kept_by(term).is_some_and(|relation| !changes.contains(&relation)),
    }
}

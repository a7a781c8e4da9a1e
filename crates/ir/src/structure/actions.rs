//! Splits the step relation of a [`Behaviour`] into named actions.

use super::{Behaviour, MAX_UNFOLDINGS, Reads};
use crate::{
    Action, Decl, FieldValue, Machine, Model, Name, Quantifier, Relation, SigId, SigKind, TemporalOp, Term, TermId,
};

/// An action that says nothing about the next value of some `var` relations.
#[derive(Clone, Debug)]
pub struct Unconstrained {
    pub action: Name,
    pub relations: Vec<Relation>,
}

/// One disjunct of a step: `some parameters | body`.
#[derive(Clone)]
struct Choice {
    parameters: Vec<Decl>,
    body: TermId,
    /// The predicate that does the work, if one does.
    name: Option<Name>,
}

impl Behaviour {
    /// The actions are the disjuncts of the step that has most; any other steps are conjoined to each.
    ///
    /// The machine leaves out `invariants` and `others`, and its terms may use the `frozen` variables. `None` if nothing
    /// relates a state to the next. Adds terms to the model.
    pub fn machine(&self, model: &mut Model) -> Option<Machine> {
        let mut splitter = Splitter { model, reads: Reads::default(), unfoldings: 0 };
        let splits = self.steps.iter().map(|&step| (step, splitter.split(step, &[])));
        let (main, choices) = splits.rev().max_by_key(|(_, choices)| (choices.len(), choices[0].name.is_some()))?;
        let shared: Vec<TermId> = self.steps.iter().copied().filter(|&step| step != main).collect();
        let actions = choices.into_iter().enumerate().map(|(index, choice)| splitter.action(index, choice, &shared));
        let actions = actions.collect();
        Some(Machine { init: model.conjoin(self.initial.clone()), actions })
    }

    /// The likely slips: relations that may take any value after an action, with nothing else to say what they are.
    pub fn unconstrained(&self, model: &Model, machine: &Machine) -> Vec<Unconstrained> {
        let mut reads = Reads::default();
        let sig_facts = model.sigs.values().filter_map(|sig| sig.fact.as_ref()).map(|fact| fact.body);
        let standing: Vec<_> = self.invariants.iter().copied().chain(sig_facts).map(|t| reads.of(model, t)).collect();
        let is_always = |term: &&TermId| matches!(model.terms[**term], Term::Temporal(TemporalOp::Always, _));
        let others: Vec<_> = self.others.iter().filter(is_always).map(|&term| reads.of(model, term)).collect();
        let steps: Vec<_> = machine.actions.iter().map(|action| reads.of(model, action.body)).collect();
        let is_free = |&relation: &Relation| {
            let is_stepped = steps.iter().any(|step| step.primes(relation));
            // What no action sets is derived from the rest, or is an input, if anything speaks of it.
            let is_used = || standing.iter().chain(&others).chain(&steps).any(|usage| usage.mentions(relation));
            can_move_alone(model, relation)
                && !standing.iter().any(|usage| usage.primes(relation))
                && (is_stepped || !is_used())
        };
        let free: Vec<Relation> = model.relations().filter(is_free).collect();
        let slips = machine.actions.iter().zip(&steps).map(|(action, step)| {
            let is_left_out = |&relation: &Relation| !family(model, relation).any(|relative| step.primes(relative));
            Unconstrained { action: action.name.clone(), relations: free.iter().copied().filter(is_left_out).collect() }
        });
        slips.filter(|slip| !slip.relations.is_empty()).collect()
    }
}

struct Splitter<'a> {
    model: &'a mut Model,
    reads: Reads,
    unfoldings: u32,
}

impl Splitter<'_> {
    fn split(&mut self, term: TermId, parameters: &[Decl]) -> Vec<Choice> {
        let whole = |name| vec![Choice { parameters: parameters.to_vec(), body: term, name }];
        match self.model.terms[term].clone() {
            Term::Or(parts) if !parts.is_empty() => {
                parts.into_iter().flat_map(|part| self.split(part, parameters)).collect()
            }
            Term::Quantified(Quantifier::Some, decls, body) => self.split(body, &[parameters, &decls].concat()),
            Term::And(parts) => {
                let (moving, guards): (Vec<TermId>, _) = parts.iter().partition(|&&part| self.looks_ahead(part));
                let mut calls = moving.iter().filter_map(|&part| self.called(part));
                let name = calls.next().filter(|_| calls.next().is_none());
                let [only] = moving[..] else { return whole(name) };
                let span = self.model.terms.span(term);
                let mut choices = self.split(only, parameters);
                for choice in choices.iter_mut().filter(|_| !guards.is_empty()) {
                    choice.body = self.model.terms.add(Term::And([&guards[..], &[choice.body]].concat()), span);
                }
                choices
            }
            Term::Call(..) | Term::Let(..) if self.unfoldings < MAX_UNFOLDINGS => {
                self.unfoldings += 1;
                let body = self.model.unfold(term);
                let inner = self.split(body, parameters);
                // A predicate that only chooses among others is no action itself.
                let is_menu = inner.len() > 1 && inner.iter().any(|choice| choice.name.is_some());
                match self.called(term) {
                    Some(name) if !is_menu => whole(Some(name)),
                    _ => inner,
                }
            }
            _ => whole(self.called(term)),
        }
    }

    fn looks_ahead(&mut self, term: TermId) -> bool {
        self.reads.of(self.model, term).lookahead() > 0
    }

    fn called(&self, term: TermId) -> Option<Name> {
        match self.model.terms[term] {
            Term::Call(function, _) => Some(self.model.functions[function].name.clone()),
            _ => None,
        }
    }

    fn action(&mut self, index: usize, choice: Choice, shared: &[TermId]) -> Action {
        let span = self.model.terms.span(choice.body);
        let name = choice.name.unwrap_or_else(|| Name::new(format!("action{}", index + 1), span));
        let body = self.model.conjoin([&[choice.body], shared].concat());
        let kept = self.framed(body);
        let changes =
            self.model.relations().filter(|relation| self.model.is_var(*relation) && !kept.contains(relation));
        Action { name, parameters: choice.parameters, body, changes: changes.collect() }
    }

    /// The relations `r` for which `r' = r` is a conjunct.
    fn framed(&mut self, body: TermId) -> Vec<Relation> {
        let mut unfoldings = 0;
        let parts = self.model.conjuncts(body, |model, term| {
            let opens = unfoldings < MAX_UNFOLDINGS && self.reads.of(model, term).lookahead() > 0;
            unfoldings += u32::from(opens);
            opens
        });
        parts.into_iter().filter_map(|part| self.model.kept_by(part)).collect()
    }
}

/// Whether it is `var`, and no declaration derives it from something else.
fn can_move_alone(model: &Model, relation: Relation) -> bool {
    model.is_var(relation)
        && match relation {
            Relation::Field(field) => matches!(model.fields[field].value, FieldValue::Within(_)),
            Relation::Sig(sig) => {
                matches!(model.sigs[sig].kind, SigKind::TopLevel | SigKind::Subset { is_equal: false, .. })
            }
        }
}

/// The relation, and for a signature those that extend it: a frame condition on the children is one on the parent.
fn family(model: &Model, relation: Relation) -> impl Iterator<Item = Relation> {
    let descends = move |sig: SigId| {
        let parent = |&sig: &SigId| match model.sigs[sig].kind {
            SigKind::Extends(parent) => Some(parent),
            _ => None,
        };
        std::iter::successors(Some(sig), parent).any(|ancestor| Relation::Sig(ancestor) == relation)
    };
    model.sigs.ids().filter(move |&sig| descends(sig)).map(Relation::Sig).chain([relation])
}

//! A command without some of the user's constraints.
//!
//! A constraint is a place in the source. Dropping it replaces each formula from that place by the truth value that
//! helps most, which can only add instances.

use alnico_ir::{
    Bound, Command, CommandKind, FieldId, FieldValue, FunctionId, Model, Multiplicity, Name, Quantifier, SigFact, Span,
    TemporalOp, Term, TermId, Time, with_stack,
};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Problem;
use crate::explain::flag;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Kept,
    Dropped,
    /// It counts where a new field says so. The declaration of a field is kept instead, since the encoding rests on it.
    Switched,
}

pub struct Weakened {
    pub model: Model,
    pub command: Command,
    /// All that there are.
    pub constraints: Vec<Span>,
    pub switches: IndexMap<Span, FieldId>,
}

/// Copies a command with some constraints dropped, and lists all that it comes across.
pub struct Weakener<'a> {
    problem: &'a Problem,
    fate: &'a dyn Fn(Span) -> Fate,
    model: Model,
    constraints: Vec<Span>,
    switches: IndexMap<Span, FieldId>,
    terms: FxHashMap<(TermId, bool), TermId>,
    /// `None` while the function is being copied, so that recursion is left whole.
    functions: FxHashMap<(FunctionId, bool), Option<FunctionId>>,
}

impl<'a> Weakener<'a> {
    pub fn new(problem: &'a Problem, fate: &'a dyn Fn(Span) -> Fate) -> Self {
        let (constraints, switches, terms, functions) = Default::default();
        Weakener { problem, fate, model: problem.model().clone(), constraints, switches, terms, functions }
    }

    pub fn run(mut self) -> Weakened {
        let original = self.problem.model();
        let is_users = |name: &Name| !original.modules[name.module].is_library;
        let mut command = self.problem.command().clone();
        command.formula = self.weaken(command.formula, command.kind == CommandKind::Run);
        if let Time::Path { step, .. } | Time::Run { step, .. } = &mut command.time {
            *step = self.weaken(*step, true);
        }
        if let Time::Run { end, .. } = &mut command.time {
            *end = self.weaken(*end, true);
        }
        for (index, fact) in original.facts.iter().enumerate().filter(|(_, fact)| is_users(&fact.name)) {
            self.model.facts[index].body = self.weaken(fact.body, true);
        }
        for (id, sig) in original.sigs.iter().filter(|(_, sig)| is_users(&sig.name)) {
            if let Some(fact) = &sig.fact {
                self.model.sigs[id].fact = Some(SigFact { body: self.weaken(fact.body, true), ..*fact });
            }
        }
        for (id, field) in original.fields.iter().filter(|(_, field)| is_users(&field.name)) {
            let FieldValue::Within(bound) = &field.value else { continue };
            let loose = without_multiplicities(bound);
            let is_constrained = loose != *bound || field.is_disjoint_across_owners || !field.disjoint_from.is_empty();
            if is_constrained
                && field.owner.is_some()
                && !field.name.span.is_generated()
                && self.fate(field.name.span) == Fate::Dropped
            {
                let field = &mut self.model.fields[id];
                (field.value, field.is_disjoint_across_owners) = (FieldValue::Within(loose), false);
                field.disjoint_from.clear();
            }
        }
        // A stated machine promises more than the weaker facts do.
        self.model.machine = None;
        let constraints = self.constraints.into_iter().unique().collect();
        Weakened { model: self.model, command, constraints, switches: self.switches }
    }

    fn fate(&mut self, constraint: Span) -> Fate {
        self.constraints.push(constraint);
        (self.fate)(constraint)
    }

    /// A formula that has the value `wanted` wherever `term` does.
    fn weaken(&mut self, term: TermId, wanted: bool) -> TermId {
        if let Some(&done) = self.terms.get(&(term, wanted)) {
            return done;
        }
        let span = self.model.terms.span(term);
        let weaker = match with_stack(|| self.weaken_parts(term, wanted)) {
            Some(node) => self.model.terms.add(node, span),
            None if span.is_generated() => term,
            None => match self.fate(span) {
                Fate::Kept => term,
                Fate::Dropped => self.model.generate(Term::Bool(wanted)),
                Fate::Switched => {
                    let is_on = self.switch(span);
                    self.model.generate(if wanted { Term::Implies(is_on, term) } else { Term::And(vec![is_on, term]) })
                }
            },
        };
        self.terms.insert((term, wanted), weaker);
        weaker
    }

    /// That the switch of a constraint is on.
    fn switch(&mut self, constraint: Span) -> TermId {
        let switch =
            *self.switches.entry(constraint).or_insert_with(|| flag(&mut self.model, self.problem.sizes(), false));
        let switch = self.model.generate(Term::Field(switch));
        self.model.generate(Term::Test(Quantifier::Some, switch))
    }

    /// `None` for a formula that is kept or dropped whole.
    fn weaken_parts(&mut self, term: TermId, wanted: bool) -> Option<Term> {
        let node = &self.problem.model().terms[term];
        if !self.is_divisible(term, wanted, 0) {
            return None;
        }
        Some(match *node {
            Term::Not(operand) => Term::Not(self.weaken(operand, !wanted)),
            Term::Implies(premise, rest) => Term::Implies(self.weaken(premise, !wanted), self.weaken(rest, wanted)),
            Term::If(condition, a, b) => Term::If(condition, self.weaken(a, wanted), self.weaken(b, wanted)),
            Term::Let(var, value, body) => Term::Let(var, value, self.weaken(body, wanted)),
            Term::Quantified(quantifier, ref decls, body) => {
                Term::Quantified(quantifier, decls.clone(), self.weaken(body, wanted != (quantifier == Quantifier::No)))
            }
            Term::Call(function, ref arguments) => {
                Term::Call(self.weaken_function(function, wanted)?, arguments.clone())
            }
            _ => node.map_children(|part| self.weaken(part, wanted)),
        })
    }

    fn weaken_function(&mut self, function: FunctionId, wanted: bool) -> Option<FunctionId> {
        if let Some(&copy) = self.functions.get(&(function, wanted)) {
            return copy;
        }
        self.functions.insert((function, wanted), None);
        let mut copy = self.model.functions[function].clone();
        copy.body = self.weaken(copy.body, wanted);
        let copy = Some(self.model.functions.push(copy));
        self.functions.insert((function, wanted), copy);
        copy
    }

    /// Whether the formula is scaffolding, or asks for several things that the user may think of apart.
    fn is_divisible(&self, term: TermId, wanted: bool, depth: u32) -> bool {
        let model = self.problem.model();
        let is_generated = model.terms.span(term).is_generated();
        let inner = |part, wanted| is_generated || (depth < 16 && self.is_divisible(part, wanted, depth + 1));
        match (&model.terms[term], wanted) {
            (Term::Bool(_), _) => is_generated,
            (Term::And(_), true) | (Term::Or(_) | Term::Implies(..), false) => true,
            (Term::Or(parts), true) => is_generated || parts.iter().any(|&part| inner(part, true)),
            (Term::And(parts), false) => is_generated || matches!(parts[..], [only] if inner(only, false)),
            (Term::Not(operand), _) => inner(*operand, !wanted),
            (Term::Quantified(Quantifier::No, _, body), _) => inner(*body, !wanted),
            (Term::Quantified(Quantifier::All | Quantifier::Some, _, body) | Term::Let(_, _, body), _)
            | (Term::Temporal(TemporalOp::Always | TemporalOp::Eventually | TemporalOp::After, body), _) => {
                inner(*body, wanted)
            }
            (Term::Implies(..) | Term::If(..) | Term::Temporal(..) | Term::TemporalBinary(..), _) => is_generated,
            (Term::Call(function, _), _) => {
                let function = &model.functions[*function];
                !model.modules[function.name.module].is_library
                    && !is_recursive(model, function.body)
                    && inner(function.body, wanted)
            }
            _ => false,
        }
    }
}

fn is_recursive(model: &Model, body: TermId) -> bool {
    let calls_back =
        |&term: &TermId| matches!(model.terms[term], Term::Call(function, _) if model.functions[function].body == body);
    model.reachable([body]).iter().any(calls_back)
}

fn without_multiplicities(bound: &Bound) -> Bound {
    match bound {
        Bound::Of(_, term) => Bound::Of(Multiplicity::Set, *term),
        Bound::Arrow(left, _, _, right) => {
            let (left, right) = (without_multiplicities(left), without_multiplicities(right));
            Bound::Arrow(Box::new(left), Multiplicity::Set, Multiplicity::Set, Box::new(right))
        }
        Bound::Seq(_) => bound.clone(),
    }
}

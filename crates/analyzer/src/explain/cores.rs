//! A minimal set of the user's constraints that has no instance.
//!
//! A constraint is a place in the source. Dropping it replaces each formula from that place by the truth value that
//! helps most, which can only add instances. The set is found by QuickXplain (Junker, AAAI 2004).

use alnico_ir::{
    Bound, Command, CommandKind, FieldValue, FunctionId, Model, Multiplicity, Quantifier, SigFact, Span, TemporalOp,
    Term, TermId, Time, with_stack,
};
use alnico_kernel::{Control, Options};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Problem;
use crate::solve::has_instance;

/// Constraints that together, with the signatures and the scope, leave no instance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Core {
    /// In source order. None at all means that the signatures and the scope are enough.
    pub members: Vec<Span>,
    /// Whether dropping any one member is known to give an instance. A time-out may leave that open.
    pub is_minimal: bool,
}

pub(crate) fn minimal(problem: &Problem, options: &Options, control: &Control) -> Core {
    let candidates = Weakener::new(problem, &|_| true).run().2;
    let mut is_minimal = true;
    let mut is_contradictory = |kept: &[Span]| {
        let found = control.check().ok().and_then(|()| has_instance(problem.keeping(kept), options, control));
        is_minimal &= found.is_some();
        found == Some(false)
    };
    let mut members = explain(&mut Vec::new(), true, &candidates, &mut is_contradictory);
    members.sort();
    Core { members, is_minimal }
}

/// The fewest `candidates` that contradict `given`, as all of them together do.
fn explain(
    given: &mut Vec<Span>,
    is_untested: bool,
    candidates: &[Span],
    is_contradictory: &mut impl FnMut(&[Span]) -> bool,
) -> Vec<Span> {
    if candidates.is_empty() || (is_untested && is_contradictory(given)) {
        return Vec::new();
    }
    if candidates.len() == 1 {
        return candidates.to_vec();
    }
    let (front, back) = candidates.split_at(candidates.len() / 2);
    let mut assuming = |more: &[Span], candidates| {
        given.extend(more);
        let needed = explain(given, !more.is_empty(), candidates, is_contradictory);
        given.truncate(given.len() - more.len());
        needed
    };
    let from_back = assuming(front, back);
    [assuming(&from_back, front), from_back].concat()
}

impl Problem {
    /// The same command with only these of the constraints that a [`Core`] may hold.
    pub fn keeping(&self, constraints: &[Span]) -> Result<Problem, crate::Fault> {
        let kept: FxHashSet<Span> = constraints.iter().copied().collect();
        let (model, command, _) = Weakener::new(self, &|span| kept.contains(&span)).run();
        self.variant(model, command)
    }
}

/// Copies a command with some constraints dropped, and lists all that it comes across.
struct Weakener<'a> {
    problem: &'a Problem,
    keeps: &'a dyn Fn(Span) -> bool,
    model: Model,
    constraints: Vec<Span>,
    terms: FxHashMap<(TermId, bool), TermId>,
    /// `None` while the function is being copied, so that recursion is left whole.
    functions: FxHashMap<(FunctionId, bool), Option<FunctionId>>,
}

impl<'a> Weakener<'a> {
    fn new(problem: &'a Problem, keeps: &'a dyn Fn(Span) -> bool) -> Self {
        let (terms, functions) = Default::default();
        Weakener { problem, keeps, model: problem.model().clone(), constraints: Vec::new(), terms, functions }
    }

    fn run(mut self) -> (Model, Command, Vec<Span>) {
        let original = self.problem.model();
        let is_users = |name: &alnico_ir::Name| !original.modules[name.module].is_library;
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
                && !self.keeps(field.name.span)
            {
                let field = &mut self.model.fields[id];
                (field.value, field.is_disjoint_across_owners) = (FieldValue::Within(loose), false);
                field.disjoint_from.clear();
            }
        }
        // A stated machine promises more than the weaker facts do.
        self.model.machine = None;
        (self.model, command, self.constraints.into_iter().unique().collect())
    }

    fn keeps(&mut self, constraint: Span) -> bool {
        self.constraints.push(constraint);
        (self.keeps)(constraint)
    }

    /// A formula that has the value `wanted` wherever `term` does.
    fn weaken(&mut self, term: TermId, wanted: bool) -> TermId {
        if let Some(&done) = self.terms.get(&(term, wanted)) {
            return done;
        }
        let span = self.model.terms.span(term);
        let weaker = match with_stack(|| self.weaken_parts(term, wanted)) {
            Some(node) => self.model.terms.add(node, span),
            None if span.is_generated() || self.keeps(span) => term,
            None => self.model.generate(Term::Bool(wanted)),
        };
        self.terms.insert((term, wanted), weaker);
        weaker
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

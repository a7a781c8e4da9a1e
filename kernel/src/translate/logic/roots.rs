//! A command as a list of conjuncts, with the existentials at its root made free relations.

use alnico_ir::{
    Arena, Command, CommandKind, Decl, Model, Quantifier, Semantics, Sizes, Term, TermId, Time, VarId, with_stack,
};
use rustc_hash::FxHashSet;

use super::declarations::Shape;
use super::lower::{Lowered, Lowering};
use super::probe::{Formulas, Parts};
use super::standing::{Declarations, Order};
use super::value::{Truth, Value};
use super::{FieldShape, Logic, Node, Ref, SkolemId};
use crate::{Control, Probe, Site};

pub struct Requirements {
    pub logic: Logic,
    pub formulas: Formulas,
    /// Every place where a hazard might occur.
    pub sites: Vec<(Site, Option<Ref>)>,
    pub fields: Vec<FieldShape>,
    pub skolems: Arena<SkolemId, Skolem>,
    pub orders: Vec<Order>,
}

pub struct Skolem {
    pub var: VarId,
    pub label: String,
    pub ceiling: Ref,
    pub determined: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Fact,
    Premise,
    /// Of a `check`. What it needs true is a premise too.
    Assertion,
}

struct Roots<'a> {
    command: &'a Command,
    parts: Parts,
    /// Of what is being split.
    role: Role,
    /// How many conjuncts and bindings there have been.
    splits: usize,
    skolems: Arena<SkolemId, Skolem>,
    labels: FxHashSet<String>,
    /// The terms already split outside any binding; a term may be shared many times over.
    seen: FxHashSet<(TermId, bool)>,
    binding_depth: usize,
}

impl Requirements {
    pub fn new(
        model: &Model,
        command: &Command,
        sizes: &Sizes,
        semantics: Semantics,
        probe: Option<Probe>,
        control: &Control,
    ) -> Lowered<Self> {
        let mut lowering = Lowering::new(model, sizes, semantics, probe, control);
        let mut roots = Roots {
            command,
            parts: Parts::default(),
            role: Role::Fact,
            splits: 0,
            skolems: Arena::default(),
            labels: FxHashSet::default(),
            seen: FxHashSet::default(),
            binding_depth: 0,
        };
        let Declarations { invariant, fields, orders } = Declarations::of(&mut lowering)?;
        for fact in &model.facts {
            roots.split(&mut lowering, fact.body, true)?;
        }
        let is_run = command.kind == CommandKind::Run;
        roots.role = if is_run { Role::Premise } else { Role::Assertion };
        roots.split(&mut lowering, command.formula, is_run)?;
        let mut required = |term| lowering.formula(term).map(|truth| lowering.required(truth));
        let (step, end) = match command.time {
            Time::Static | Time::Lasso(_) => (Ref::TRUE, Ref::TRUE),
            Time::Path { step, .. } => (required(step)?, Ref::TRUE),
            Time::Run { step, end, .. } => (required(step)?, required(end)?),
        };
        let (Roots { parts, skolems, .. }, Lowering { mut logic, sites, .. }) = (roots, lowering);
        let formulas = match probe {
            None => Formulas { initial: [parts.facts, parts.premises].concat(), invariant, step, end },
            Some(probe) => {
                let (parts, integers) = (Parts { standing: invariant, ..parts }, sizes.integers());
                probe.formulas(&mut logic, parts, [step, end], command.time, [integers.start, integers.end - 1])
            }
        };
        Ok(Requirements { logic, formulas, sites: sites.into_iter().collect(), fields, skolems, orders })
    }
}

impl Roots<'_> {
    /// Requires that `term` be definitely `wanted`.
    fn split(&mut self, lowering: &mut Lowering, term: TermId, wanted: bool) -> Lowered<()> {
        if self.binding_depth == 0 && !self.seen.insert((term, wanted)) {
            return Ok(());
        }
        with_stack(|| match (&lowering.model.terms[term], wanted) {
            (Term::Not(operand), _) => self.split(lowering, *operand, !wanted),
            (Term::And(parts), true) | (Term::Or(parts), false) => {
                parts.iter().try_for_each(|&part| self.split(lowering, part, wanted))
            }
            (Term::And(parts) | Term::Or(parts), _) if parts.len() == 1 => self.split(lowering, parts[0], wanted),
            (Term::Implies(premise, conclusion), false) => {
                let role = self.role;
                self.role = if role == Role::Fact { role } else { Role::Premise };
                self.split(lowering, *premise, true)?;
                self.role = role;
                self.split(lowering, *conclusion, false)
            }
            (Term::Let(var, value, body), _) => {
                let value = lowering.value(*value)?;
                lowering.with([(*var, value)], |lowering| self.split_bound(lowering, *body, wanted))
            }
            (Term::Call(function, arguments), _) => {
                let split = lowering
                    .in_call(*function, arguments, |lowering, body| self.split_bound(lowering, body, wanted))?;
                if split.is_none()
                    && let Value::Formula(truth) = lowering.cut_off(*function)
                {
                    self.require(lowering, truth, wanted);
                }
                Ok(())
            }
            (Term::Quantified(Quantifier::Some, decls, body), true)
            | (Term::Quantified(Quantifier::No, decls, body), false) => self.skolemize(lowering, decls, *body, true),
            (Term::Quantified(Quantifier::All, decls, body), false) => self.skolemize(lowering, decls, *body, false),
            _ => lowering.formula(term).map(|truth| self.require(lowering, truth, wanted)),
        })
    }

    fn require(&mut self, lowering: &Lowering, truth: Truth, wanted: bool) {
        let formula = lowering.required(if wanted { truth } else { !truth });
        // Only a probe tells the conclusions from the premises.
        if self.role == Role::Assertion && !wanted && lowering.probe.is_some() {
            self.parts.conclusions.push(formula);
        } else {
            self.assume(formula);
        }
    }

    fn assume(&mut self, formula: Ref) {
        self.splits += 1;
        if self.role == Role::Fact { &mut self.parts.facts } else { &mut self.parts.premises }.push(formula);
    }

    fn split_bound(&mut self, lowering: &mut Lowering, term: TermId, wanted: bool) -> Lowered<()> {
        // Calls can multiply a term exponentially; past this many conjuncts it stays whole, where it is shared.
        const SPLIT_LIMIT: usize = 1 << 16;
        if self.splits > SPLIT_LIMIT {
            return lowering.formula(term).map(|truth| self.require(lowering, truth, wanted));
        }
        self.binding_depth += 1;
        self.splits += 1;
        let result = self.split(lowering, term, wanted);
        self.binding_depth -= 1;
        result
    }

    fn skolemize(&mut self, lowering: &mut Lowering, decls: &[Decl], body: TermId, wanted: bool) -> Lowered<()> {
        let mut variables = Vec::new();
        let is_skipping = matches!(lowering.probe, Some(Probe::Undefined(_))) && lowering.skips_undefined(decls);
        let starts = [self.parts.premises.len(), self.parts.conclusions.len()];
        let roots = std::cell::RefCell::new(&mut *self);
        lowering.declare(
            decls,
            &mut |lowering, var, shape| Ok(roots.borrow_mut().new_skolem(lowering, var, shape)),
            &mut variables,
            &mut |lowering| roots.borrow_mut().split_bound(lowering, body, wanted),
        )?;
        if is_skipping {
            // A binding with an undefined body is no witness, so it leaves the goal defined.
            for formula in self.parts.premises[starts[0]..].iter_mut().chain(&mut self.parts.conclusions[starts[1]..]) {
                *formula = lowering.logic.strictly(*formula);
            }
        }
        for variable in variables {
            if !variable.is_higher_order {
                self.assume(lowering.test(Quantifier::One, variable.node));
                self.assume(lowering.logic.subset(variable.node, variable.range));
            }
            self.assume(variable.guard);
            self.assume(lowering.required_value(variable.undefined));
        }
        Ok(())
    }

    fn new_skolem(&mut self, lowering: &mut Lowering, var: VarId, shape: &Shape) -> Ref {
        let model = lowering.model;
        let context = lowering.calls.last().map_or(&self.command.name, |&function| &model.functions[function].name);
        let mut label = match context.text.contains('$') {
            true => format!("${}", model.vars[var].name),
            false => format!("${}_{}", context.text, model.vars[var].name),
        };
        while !self.labels.insert(label.clone()) {
            label.insert(0, '$');
        }
        let (ceiling, determined) = (lowering.ceiling(shape), shape.determined(&lowering.logic));
        let id = self.skolems.push(Skolem { var, label, ceiling, determined });
        lowering.logic.intern(Node::Skolem(id), lowering.logic.arity(ceiling))
    }
}

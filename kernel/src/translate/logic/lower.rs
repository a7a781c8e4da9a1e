//! From IR terms to core nodes.

use std::rc::Rc;

use alnico_ir::{
    ArithmeticOp, BinaryOp, CommandError, FieldId, FieldValue, FunctionId, Id, IntMode, Model, Quantifier, Relation,
    Semantics, SigId, Sizes, Span, TemporalBinaryOp, TemporalOp, Term, TermId, UnaryOp, VarId, with_stack,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::value::{Expression, Partial, Truth, Value};
use super::{Level, Levels, Logic, Node, Ref};
use crate::{Control, Failure, Hazard, Limit, Probe, Site, limits};

pub(super) type Lowered<T> = Result<T, Failure>;

pub(super) struct Lowering<'a> {
    pub model: &'a Model,
    pub sizes: &'a Sizes,
    pub semantics: Semantics,
    /// Under a probe, [`Truth::may`] has a [`Node::Waiver`] wherever it is more than [`Truth::must`].
    pub probe: Option<Probe>,
    /// The bit width of `sizes` is only the least that is meant.
    pub is_of_any_width: bool,
    pub logic: Logic,
    /// Every place where a hazard might occur.
    /// Each with the number that is at stake there, if any.
    pub sites: IndexSet<(Site, Option<Ref>), FxBuildHasher>,
    /// The functions being inlined, outermost first.
    pub calls: Vec<FunctionId>,
    control: &'a Control,
    bindings: Vec<Option<Value>>,
    free_vars: FxHashMap<TermId, Rc<[VarId]>>,
    known: FxHashMap<Occurrence, Value>,
    /// `None` while the definition is being lowered.
    defined_fields: FxHashMap<FieldId, Option<Value>>,
    univ: Option<Ref>,
}

/// All that a term's value depends on. The calls matter only when recursion is unrolled.
#[derive(PartialEq, Eq, Hash)]
struct Occurrence {
    term: TermId,
    free_values: SmallVec<[Value; 2]>,
    calls: Vec<FunctionId>,
}

impl<'a> Lowering<'a> {
    pub fn new(
        model: &'a Model,
        sizes: &'a Sizes,
        semantics: Semantics,
        probe: Option<Probe>,
        control: &'a Control,
    ) -> Self {
        let sigs = model.sigs.iter().filter(|(_, sig)| sig.is_var).map(|(id, _)| Relation::Sig(id));
        let fields = model.fields.iter().filter(|(_, field)| field.is_var).map(|(id, _)| Relation::Field(id));
        Lowering {
            model,
            sizes,
            semantics,
            probe,
            control,
            is_of_any_width: false,
            sites: IndexSet::default(),
            logic: Logic::new(sigs.chain(fields)),
            calls: Vec::new(),
            bindings: vec![None; model.vars.len()],
            free_vars: FxHashMap::default(),
            known: FxHashMap::default(),
            defined_fields: FxHashMap::default(),
            univ: None,
        }
    }

    pub fn formula(&mut self, term: TermId) -> Lowered<Truth> {
        match self.value(term)? {
            Value::Formula(truth) => Ok(truth),
            Value::Expression(_) => Err(error("a formula is needed here", self.model.terms.span(term))),
        }
    }

    pub fn expression(&mut self, term: TermId) -> Lowered<Expression> {
        match self.value(term)? {
            Value::Expression(expression) => Ok(expression),
            Value::Formula(_) => Err(error("an expression is needed here", self.model.terms.span(term))),
        }
    }

    pub fn set(&mut self, term: TermId) -> Lowered<Partial> {
        let expression = self.expression(term)?;
        Ok(self.as_set(expression))
    }

    pub fn number(&mut self, term: TermId) -> Lowered<Partial> {
        let expression = self.expression(term)?;
        Ok(self.as_number(expression))
    }

    /// Runs `inside` with the variables bound.
    pub fn with<T>(
        &mut self,
        bindings: impl IntoIterator<Item = (VarId, Value)>,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let hidden: SmallVec<[_; 4]> =
            bindings.into_iter().map(|(var, value)| (var, self.bindings[var.index()].replace(value))).collect();
        let result = inside(self);
        for (var, value) in hidden.into_iter().rev() {
            self.bindings[var.index()] = value;
        }
        result
    }

    /// Runs `inside` on the body of a call, or gives `None` past the recursion depth.
    pub fn in_call<T>(
        &mut self,
        function: FunctionId,
        arguments: &[TermId],
        inside: impl FnOnce(&mut Self, TermId) -> Lowered<T>,
    ) -> Lowered<Option<T>> {
        let callee = &self.model.functions[function];
        let depth = self.calls.iter().filter(|&&caller| caller == function).count();
        match self.semantics.unrolls {
            None if depth > 0 => {
                let message = format!("`{}` calls itself; give a recursion depth with --unrolls", callee.name.text);
                return Err(error(message, self.logic.span));
            }
            Some(unrolls) if depth > unrolls as usize => return Ok(None),
            _ => {}
        }
        let values: Vec<_> = arguments.iter().map(|&argument| self.value(argument)).collect::<Lowered<_>>()?;
        let parameters = callee.parameters.iter().flat_map(|decl| decl.vars.iter().copied());
        self.calls.push(function);
        let result = self.with(parameters.zip(values), |lowering| inside(lowering, callee.body));
        self.calls.pop();
        result.map(Some)
    }

    /// The lowest level that binds none of `nodes`' free variables.
    pub fn level_above(&self, nodes: impl IntoIterator<Item = Ref>) -> Level {
        let free = nodes.into_iter().fold(0, |free, node| free | self.logic.facts(node).free);
        (Levels::BITS - free.leading_zeros()) as Level
    }

    pub fn checked_level(&self, level: Level) -> Lowered<Level> {
        if u32::from(level) < Levels::BITS {
            return Ok(level);
        }
        let message = format!("more than {} quantified variables are nested here", Levels::BITS);
        Err(Limit::Size { message, span: self.logic.span }.into())
    }

    pub fn sig(&mut self, sig: SigId) -> Ref {
        if sig != SigId::UNIV {
            return self.logic.relation(Relation::Sig(sig), 1);
        }
        if let Some(univ) = self.univ {
            return univ;
        }
        let parts = [SigId::INT, SigId::STRING].into_iter().chain(self.model.top_level_sigs());
        let univ = self.union_of(parts);
        *self.univ.insert(univ)
    }

    pub fn union_of(&mut self, sigs: impl IntoIterator<Item = SigId>) -> Ref {
        let empty = self.logic.empty(1);
        sigs.into_iter().fold(empty, |union, sig| {
            let sig = self.sig(sig);
            self.logic.binary(BinaryOp::Union, union, sig)
        })
    }

    pub fn value(&mut self, term: TermId) -> Lowered<Value> {
        let span = self.model.terms.span(term);
        if let Term::Var(var) = self.model.terms[term] {
            return self.bindings[var.index()].ok_or_else(|| error("this variable is not bound here", span));
        }
        let occurrence = Occurrence {
            term,
            free_values: self.free_vars(term).iter().filter_map(|var| self.bindings[var.index()]).collect(),
            calls: if self.semantics.unrolls.is_some() { self.calls.clone() } else { Vec::new() },
        };
        if let Some(&known) = self.known.get(&occurrence) {
            return Ok(known);
        }
        self.check_limits(span)?;
        let outer_span = self.logic.span;
        if !span.is_generated() && !self.is_in_library() {
            self.logic.span = span;
        }
        let level = self.level_above(occurrence.free_values.iter().flat_map(|value| value.nodes()));
        let value = with_stack(|| self.lower(term, level))?;
        self.logic.span = outer_span;
        self.known.insert(occurrence, value);
        Ok(value)
    }

    /// What goes wrong inside a `util/` module is blamed on the user's call.
    fn is_in_library(&self) -> bool {
        self.calls.last().is_some_and(|&callee| self.model.modules[self.model.functions[callee].name.module].is_library)
    }

    fn check_limits(&self, span: Span) -> Lowered<()> {
        if self.known.len().is_multiple_of(4096) {
            self.control.check()?;
        }
        if self.known.len().max(self.logic.len()) > limits::TERMS {
            let message = format!("inlining the calls here gives more than {} terms", limits::TERMS);
            return Err(Limit::Size { message, span }.into());
        }
        Ok(())
    }

    fn free_vars(&mut self, term: TermId) -> Rc<[VarId]> {
        if let Some(known) = self.free_vars.get(&term) {
            return Rc::clone(known);
        }
        let node = &self.model.terms[term];
        let mut free = Vec::new();
        for child in node.children() {
            free.extend_from_slice(&with_stack(|| self.free_vars(child)));
        }
        match node {
            Term::Var(var) => free.push(*var),
            Term::Let(var, value, _) => {
                free.retain(|other| other != var);
                free.extend_from_slice(&self.free_vars(*value));
            }
            Term::Comprehension(decls, _) | Term::Sum(decls, _) | Term::Quantified(_, decls, _) => {
                free.retain(|var| !decls.iter().any(|decl| decl.vars.contains(var)));
            }
            _ => {}
        }
        free.sort_unstable();
        free.dedup();
        Rc::clone(self.free_vars.entry(term).or_insert(free.into()))
    }

    /// `level` is the first that the term's own binders may use.
    fn lower(&mut self, term: TermId, level: Level) -> Lowered<Value> {
        let total = |set| Value::set(set, Ref::FALSE);
        Ok(match &self.model.terms[term] {
            Term::Var(_) => self.value(term)?,
            Term::Sig(sig) => total(self.sig(*sig)),
            Term::Field(field) => self.field(*field)?,
            Term::Empty(arity) => total(self.logic.empty(*arity)),
            Term::Iden => total(self.iden()),
            Term::Str(text) => total(match self.sizes.strings.iter().position(|atom| atom == text) {
                Some(index) => self.logic.intern(Node::Str(index as u32), 1),
                None => self.logic.empty(1),
            }),
            Term::IntNext => total(self.logic.intern(Node::IntNext, 2)),
            Term::Unary(op, operand) => {
                let operand = self.set(*operand)?;
                Value::set(self.unary(*op, operand.node), operand.undefined)
            }
            Term::Binary(op, left, right) => {
                let (left, right) = (self.set(*left)?, self.set(*right)?);
                Value::set(self.binary(*op, left.node, right.node), self.logic.or([left.undefined, right.undefined]))
            }
            Term::Prime(operand) => self.value(*operand)?.primed(&mut self.logic),
            Term::History(operand) => {
                let operand = self.set(*operand)?.node;
                total(self.logic.intern(Node::History(operand), self.logic.arity(operand) + 1))
            }
            Term::Comprehension(decls, body) => self.comprehension(decls, *body, level)?,
            Term::Number(value) => self.constant(*value),
            extreme @ (Term::IntMin | Term::IntMax) if self.is_of_any_width => self.extreme(*extreme == Term::IntMax),
            Term::IntMin => self.constant(self.sizes.integers().start),
            Term::IntMax => self.constant((self.sizes.integers().end - 1).max(0)),
            Term::Count(set) => {
                let set = self.set(*set)?;
                Value::number(self.logic.scalar(Node::Count(set.node)), set.undefined)
            }
            Term::SumOf(set) => self.number(*set).map(|sum| Value::number(sum.node, sum.undefined))?,
            Term::Sum(decls, body) => self.sum(decls, *body, level)?,
            Term::Arithmetic(op, left, right) => self.arithmetic(*op, *left, *right)?,
            Term::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.formula(*condition)?, self.value(*then)?, self.value(*otherwise)?);
                self.conditional(condition, then, otherwise)
            }
            Term::Let(var, value, body) => {
                let value = self.value(*value)?;
                self.with([(*var, value)], |lowering| lowering.value(*body))?
            }
            Term::Call(function, arguments) => match self.in_call(*function, arguments, Self::value)? {
                Some(value) => value,
                None => self.cut_off(*function),
            },
            formula => Value::Formula(self.lower_formula(formula, level)?),
        })
    }

    /// The value of a call past the recursion depth: false, 0 or empty. A probe for such calls has it undefined.
    pub fn cut_off(&mut self, function: FunctionId) -> Value {
        let span = self.logic.span;
        self.sites.insert((Site { hazard: Hazard::Recursion, span, is_equation: false }, None));
        let undefined = if self.probes(Hazard::Recursion) { self.logic.scalar(Node::CutOff(span)) } else { Ref::FALSE };
        match &self.model.functions[function].result {
            None => Value::Formula(self.unless_undefined(Truth::definite(Ref::FALSE), [undefined])),
            Some((_, ty)) if ty.is_integer() => Value::number(self.logic.scalar(Node::Constant(0)), undefined),
            Some((_, ty)) => Value::set(self.logic.empty(ty.arity), undefined),
        }
    }

    pub fn probes(&self, hazard: Hazard) -> bool {
        self.probe.and_then(Probe::hazard) == Some(hazard)
    }

    /// Notes that a hazard might befall this number.
    pub fn note_site(&mut self, hazard: Hazard, number: Ref, is_equation: bool) {
        self.sites.insert((Site { hazard, span: self.logic.facts(number).span, is_equation }, Some(number)));
    }

    fn lower_formula(&mut self, term: &Term, level: Level) -> Lowered<Truth> {
        Ok(match term {
            Term::Bool(value) => Truth::definite(Ref::FALSE.negated_if(*value)),
            Term::Not(operand) => !self.formula(*operand)?,
            Term::And(conjuncts) => {
                let conjuncts: Vec<_> = conjuncts.iter().map(|&part| self.formula(part)).collect::<Lowered<_>>()?;
                self.conjunction(&conjuncts)
            }
            Term::Or(disjuncts) => {
                let negated: Vec<_> = disjuncts.iter().map(|&part| Ok(!self.formula(part)?)).collect::<Lowered<_>>()?;
                !self.conjunction(&negated)
            }
            Term::Implies(premise, conclusion) => {
                let counterexample = [self.formula(*premise)?, !self.formula(*conclusion)?];
                !self.conjunction(&counterexample)
            }
            Term::Iff(left, right) => {
                let (left, right) = (self.formula(*left)?, self.formula(*right)?);
                let same = Truth::definite(self.logic.scalar(Node::Iff(left.must, right.must)));
                let undefined = [self.where_undefined(left), self.where_undefined(right)];
                self.unless_undefined(same, undefined)
            }
            Term::Compare(op, left, right) => {
                let (left, right) = (self.expression(*left)?, self.expression(*right)?);
                self.compare(*op, left, right)
            }
            Term::Test(quantifier, set) => {
                let set = self.set(*set)?;
                let holds = self.test(*quantifier, set.node);
                self.unless_undefined(Truth::definite(holds), [set.undefined])
            }
            Term::Conforms(set, bound) => {
                let set = self.set(*set)?;
                let (shape, undefined) = self.shape(bound)?;
                let holds = self.conforms(set.node, &shape)?;
                self.unless_undefined(Truth::definite(holds), [set.undefined, undefined])
            }
            Term::Disjoint(sets) => self.on_sets(sets, |lowering, sets| Ok(lowering.disjoint(sets)))?,
            Term::TotalOrder { set, first, next } => {
                self.on_sets(&[*set, *first, *next], |lowering, sets| lowering.total_order(sets[0], sets[1], sets[2]))?
            }
            Term::Quantified(quantifier, decls, body) => self.quantified(*quantifier, decls, *body, level)?,
            Term::Temporal(op, operand) => self.formula(*operand)?.map(|operand| match op {
                TemporalOp::Always => self.logic.always(operand),
                TemporalOp::Eventually => self.logic.until(Ref::TRUE, operand),
                TemporalOp::After => self.logic.after(operand),
                TemporalOp::Historically => !self.logic.since(Ref::TRUE, !operand),
                TemporalOp::Once => self.logic.since(Ref::TRUE, operand),
                TemporalOp::Before => self.logic.before(operand),
            }),
            Term::TemporalBinary(op, left, right) => self.formula(*left)?.zip(self.formula(*right)?, |a, b| match op {
                TemporalBinaryOp::Until => self.logic.until(a, b),
                TemporalBinaryOp::Releases => !self.logic.until(!a, !b),
                TemporalBinaryOp::Since => self.logic.since(a, b),
                TemporalBinaryOp::Triggered => !self.logic.since(!a, !b),
            }),
            _ => unreachable!("expressions are lowered by the caller"),
        })
    }

    fn on_sets(&mut self, sets: &[TermId], test: impl FnOnce(&mut Self, &[Ref]) -> Lowered<Ref>) -> Lowered<Truth> {
        let sets: Vec<_> = sets.iter().map(|&set| self.set(set)).collect::<Lowered<_>>()?;
        let holds = test(self, &sets.iter().map(|set| set.node).collect::<Vec<_>>())?;
        Ok(self.unless_undefined(Truth::definite(holds), sets.iter().map(|set| set.undefined)))
    }

    pub fn test(&mut self, quantifier: Quantifier, set: Ref) -> Ref {
        match quantifier {
            Quantifier::Some | Quantifier::All => self.logic.some(set),
            Quantifier::No => !self.logic.some(set),
            Quantifier::Lone => self.logic.scalar(Node::Lone(set)),
            Quantifier::One => {
                let both = [Quantifier::Some, Quantifier::Lone].map(|half| self.test(half, set));
                self.logic.and(both)
            }
        }
    }

    fn constant(&mut self, value: i64) -> Value {
        Value::number(self.logic.scalar(Node::Constant(value)), Ref::FALSE)
    }

    fn iden(&mut self) -> Ref {
        let univ = self.sig(SigId::UNIV);
        self.logic.intern(Node::Diagonal(univ), 2)
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Ref) -> Ref {
        match (op, self.logic.node(operand)) {
            (UnaryOp::Transpose, &Node::Transpose(inner)) => inner,
            (UnaryOp::Transpose, _) => self.logic.intern(Node::Transpose(operand), 2),
            // One closure then serves a relation and its transpose.
            (UnaryOp::Closure, &Node::Transpose(inner)) => {
                let closure = self.unary(op, inner);
                self.unary(UnaryOp::Transpose, closure)
            }
            (UnaryOp::Closure, _) => self.logic.intern(Node::Closure(operand), 2),
            (UnaryOp::ReflexiveClosure, _) => {
                let (closure, iden) = (self.unary(UnaryOp::Closure, operand), self.iden());
                self.logic.binary(BinaryOp::Union, closure, iden)
            }
        }
    }

    /// Distributes a join over `r + iden`, so that the identity on all of `univ` is never built for it.
    fn binary(&mut self, op: BinaryOp, left: Ref, right: Ref) -> Ref {
        let reflexive = |side| match *self.logic.node(side) {
            Node::Binary(BinaryOp::Union, a, b) if op == BinaryOp::Join => {
                [a, b].iter().any(|&part| matches!(self.logic.node(part), Node::Diagonal(_))).then_some([a, b])
            }
            _ => None,
        };
        let [a, b] = match (reflexive(left), reflexive(right)) {
            (_, Some(parts)) => parts.map(|part| self.logic.binary(op, left, part)),
            (Some(parts), _) => parts.map(|part| self.logic.binary(op, part, right)),
            _ => return self.logic.binary(op, left, right),
        };
        self.logic.binary(BinaryOp::Union, a, b)
    }

    fn arithmetic(&mut self, op: ArithmeticOp, left: TermId, right: TermId) -> Lowered<Value> {
        let (left, right) = (self.number(left)?, self.number(right)?);
        let divides = matches!(op, ArithmeticOp::Divide | ArithmeticOp::Remainder);
        let mut by_zero = Ref::FALSE;
        if divides && self.semantics.ints == IntMode::Exact {
            self.note_site(Hazard::ZeroDivisor, right.node, false);
            by_zero = !self.logic.scalar(Node::Divides(right.node));
        }
        let result = self.logic.scalar(Node::Arithmetic(op, left.node, right.node));
        Ok(Value::number(result, self.logic.or([left.undefined, right.undefined, by_zero])))
    }

    pub fn field(&mut self, id: FieldId) -> Lowered<Value> {
        let field = &self.model.fields[id];
        let FieldValue::Defined(definition) = field.value else {
            return Ok(Value::set(self.logic.relation(Relation::Field(id), field.ty.arity), Ref::FALSE));
        };
        if let Some(known) = self.defined_fields.get(&id) {
            return known.ok_or_else(|| error(format!("`{}` is defined by itself", field.name.text), field.name.span));
        }
        self.defined_fields.insert(id, None);
        let callers = std::mem::take(&mut self.calls);
        let value = match field.owner {
            None => self.value(definition)?,
            Some(owner) => {
                let (owners, this) = (self.sig(owner.sig), self.logic.var(0, 1));
                let row =
                    self.with([(owner.this, Value::set(this, Ref::FALSE))], |lowering| lowering.set(definition))?;
                Value::set(self.logic.gather(0, owners, row.node), self.logic.exists(0, owners, row.undefined))
            }
        };
        self.calls = callers;
        self.defined_fields.insert(id, Some(value));
        Ok(value)
    }
}

pub(super) fn error(message: impl Into<String>, span: Span) -> Failure {
    CommandError { message: message.into(), span }.into()
}

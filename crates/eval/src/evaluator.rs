//! The questions that an evaluator answers, and how it reads variables and calls.

use std::rc::Rc;

use alnico_ir::{
    Command, Decl, FieldId, FieldValue, FunctionId, Model, Relation, Semantics, Sizes, Term, TermId, Trace, TupleSet,
    VarId, with_stack,
};
use rustc_hash::FxHashMap;

use crate::env::{Binding, CALLS, Memo};
use crate::plan::{Plan, PlanKey};
use crate::shapes::Shapes;
use crate::{Env, Evaluated, Gap, Value};

/// How many values of higher-order variables one question may enumerate.
const ENUMERATION_BUDGET: usize = 1 << 17;

/// Reads terms on one trace, and remembers what it has worked out.
pub struct Evaluator<'a> {
    pub(crate) model: &'a Model,
    pub(crate) command: &'a Command,
    pub(crate) sizes: &'a Sizes,
    pub(crate) semantics: Semantics,
    pub(crate) trace: &'a Trace,
    pub(crate) shapes: Shapes<'a>,
    pub(crate) plans: FxHashMap<PlanKey, Rc<Plan>>,
    pub(crate) witnesses: FxHashMap<VarId, Vec<Rc<TupleSet>>>,
    pub(crate) relations: FxHashMap<(Relation, usize), Rc<TupleSet>>,
    closed_terms: Memo,
    pub(crate) defined_fields: FxHashMap<(FieldId, usize, bool), Evaluated<Rc<TupleSet>>>,
    /// `None` on the first attempt at a question, which relies on witnesses alone.
    pub(crate) enumeration_budget: Option<usize>,
    relies_on_witnesses: bool,
    pub(crate) should_stop: Option<&'a dyn Fn() -> bool>,
    pub(crate) bindings_tried: u32,
    pub(crate) is_stopped: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        model: &'a Model,
        command: &'a Command,
        sizes: &'a Sizes,
        semantics: Semantics,
        trace: &'a Trace,
    ) -> Evaluator<'a> {
        let mut witnesses: FxHashMap<VarId, Vec<Rc<TupleSet>>> = FxHashMap::default();
        for witness in &trace.witnesses {
            let candidates = witnesses.entry(witness.var).or_default();
            if !candidates.iter().any(|candidate| **candidate == witness.value) {
                candidates.push(Rc::new(witness.value.clone()));
            }
        }
        Evaluator {
            model,
            command,
            sizes,
            semantics,
            trace,
            shapes: Shapes::new(model, semantics),
            plans: FxHashMap::default(),
            witnesses,
            relations: FxHashMap::default(),
            closed_terms: Memo::default(),
            defined_fields: FxHashMap::default(),
            enumeration_budget: None,
            relies_on_witnesses: false,
            should_stop: None,
            bindings_tried: 0,
            is_stopped: false,
        }
    }

    pub fn sizes(&self) -> &'a Sizes {
        self.sizes
    }

    /// Quantifiers give up with [`Gap::Unknown`] once `should_stop` says so.
    pub fn stop_when(mut self, should_stop: &'a dyn Fn() -> bool) -> Self {
        self.should_stop = Some(should_stop);
        self
    }

    /// Until told otherwise, gives up with [`Gap::Unknown`] where it would have to try every set or every wide integer.
    pub fn rely_on_witnesses(&mut self, relies: bool) {
        self.relies_on_witnesses = relies;
    }

    /// `env` binds the term's free variables; `&Env::default()` suits a closed term.
    pub fn value(&mut self, term: TermId, env: &Env, time: usize) -> Evaluated<Value> {
        self.ask(&[term], |this| this.eval(term, env, time))
    }

    pub fn holds(&mut self, formula: TermId, env: &Env, time: usize) -> Evaluated<bool> {
        self.ask(&[formula], |this| this.truth(formula, env, time))
    }

    /// The value of an expression, with a number as its atom.
    pub fn tuples(&mut self, term: TermId, env: &Env, time: usize) -> Evaluated<TupleSet> {
        self.ask(&[term], |this| this.set(term, env, time)).map(Rc::unwrap_or_clone)
    }

    /// The value of a field. A defined one is worked out from its definition, whatever the trace holds for it.
    pub fn field_value(&mut self, field: FieldId, time: usize) -> Evaluated<TupleSet> {
        let roots = match self.model.fields[field].value {
            FieldValue::Defined(definition) => vec![definition],
            FieldValue::Within(_) => Vec::new(),
        };
        self.ask(&roots, |this| this.field(field, time)).map(Rc::unwrap_or_clone)
    }

    /// Up to `limit` bindings of `decls` under which `body` is `wanted`: `env` with the variables added.
    ///
    /// Fails only if it finds none and there may be some.
    pub fn solutions(
        &mut self,
        (decls, body): (&[Decl], TermId),
        wanted: bool,
        limit: usize,
        env: &Env,
        time: usize,
    ) -> Evaluated<Vec<Env>> {
        let roots: Vec<TermId> = decls.iter().flat_map(|decl| decl.bound.terms()).chain([body]).collect();
        self.ask(&roots, |this| {
            let (found, gap) = this.search((decls, body), wanted, limit, env, time);
            gap.filter(|_| found.is_empty()).map_or(Ok(found), Err)
        })
    }

    /// `env`, where `var` also stands for `term`, as in a `let`.
    pub fn substitute(&mut self, var: VarId, term: TermId, env: &Env) -> Env {
        self.shapes.analyse(term);
        self.bind_by_name(env, var, term, env)
    }

    /// The bindings under which a call made in `env` reads its function's body; `None` past the recursion depth.
    pub fn enter(&mut self, function: FunctionId, arguments: &[TermId], env: &Env) -> Option<Env> {
        let definition = &self.model.functions[function];
        self.shapes.analyse(definition.body);
        let mut inner = Env::default();
        if self.shapes[definition.body].is_recursive() {
            let mut active = env.active_calls().to_vec();
            if active.iter().filter(|&&call| call == function).count() > self.semantics.unrolls.unwrap_or(0) as usize {
                return None;
            }
            active.push(function);
            inner = inner.push(CALLS, Binding::Calls(active), false, 0);
        }
        for (&var, &argument) in definition.parameters.iter().flat_map(|decl| &decl.vars).zip(arguments) {
            self.shapes.analyse(argument);
            inner = self.bind_by_name(&inner, var, argument, env);
        }
        Some(inner)
    }

    /// How many times round its loop the trace must go before the values of `term` repeat.
    pub fn laps_to_settle(&mut self, term: TermId) -> u32 {
        self.shapes.analyse(term);
        self.shapes[term].past_depth
    }

    /// Enumerating higher-order variables is costly and usually needless, so it waits for a second attempt.
    pub(crate) fn ask<T>(&mut self, roots: &[TermId], question: impl Fn(&mut Self) -> Evaluated<T>) -> Evaluated<T> {
        for &root in roots.iter() {
            self.shapes.analyse(root);
        }
        let mut answer = question(self);
        if matches!(answer, Err(Gap::Unknown)) && !self.relies_on_witnesses {
            self.enumeration_budget = Some(ENUMERATION_BUDGET);
            answer = question(self);
            self.enumeration_budget = None;
        }
        answer
    }

    pub(crate) fn eval(&mut self, term: TermId, env: &Env, time: usize) -> Evaluated<Value> {
        match self.model.terms[term] {
            Term::Sig(sig) => Ok(self.sig(sig, time)),
            Term::Field(field) => self.field(field, time).map(Value::Set),
            Term::Var(var) => self.variable(var, env, time),
            Term::Number(number) => Ok(Value::Number(self.wrapped(number.into()))),
            Term::Bool(truth) => Ok(Value::Bool(truth)),
            _ => self.eval_compound(term, env, time, false),
        }
    }

    /// A value is remembered with the innermost variable it depends on, and so outlives the loops inside that.
    pub(crate) fn eval_compound(&mut self, term: TermId, env: &Env, time: usize, will_recur: bool) -> Evaluated<Value> {
        let shape = &self.shapes[term];
        let home = env.innermost_of(&shape.free);
        let time = if shape.varies || home.varies() { self.fold(time, self.past_depth(term, home)) } else { 0 };
        if !will_recur && !shape.is_read_often && home.is(env) {
            return self.compute(term, home, time);
        }
        let key = (term, time as u32, self.enumeration_budget.is_some());
        if let Some(known) = home.memo().unwrap_or(&self.closed_terms).get(key) {
            return known;
        }
        let value = self.compute(term, home, time);
        home.memo().unwrap_or(&self.closed_terms).insert(key, value.clone());
        value
    }

    fn compute(&mut self, term: TermId, env: &Env, time: usize) -> Evaluated<Value> {
        use Term::*;
        let node = &self.model.terms[term];
        with_stack(|| match node {
            Sig(_) | Field(_) | Var(_) | Number(_) | Bool(_) => self.eval(term, env, time),
            Empty(_) | Iden | Str(_) | IntNext | Unary(..) | Binary(..) | Comprehension(..) | History(_) => {
                self.compute_relation(node, env, time)
            }
            IntMin | IntMax | Count(_) | SumOf(_) | Sum(..) | Arithmetic(..) => {
                self.compute_number(node, env, time).map(|number| Value::Number(self.wrapped(number)))
            }
            Prime(operand) => self.eval(*operand, env, self.next(time).ok_or(Gap::Undefined)?),
            Temporal(..) | TemporalBinary(..) => self.compute_temporal(term, env, time).map(Value::Bool),
            If(condition, then, otherwise) => {
                let branch = if self.truth(*condition, env, time)? { then } else { otherwise };
                self.eval(*branch, env, time)
            }
            Let(var, value, body) => self.eval(*body, &self.bind_by_name(env, *var, *value, env), time),
            Call(function, arguments) => self.call(*function, arguments, env, time),
            _ => self.compute_formula(node, env, time).map(Value::Bool),
        })
    }

    fn call(&mut self, function: FunctionId, arguments: &[TermId], env: &Env, time: usize) -> Evaluated<Value> {
        let definition = &self.model.functions[function];
        match (self.enter(function, arguments, env), &definition.result) {
            (Some(inner), _) => self.eval(definition.body, &inner, time),
            (None, _) if self.semantics.unrolls.is_none() => Err(Gap::Unknown),
            (None, None) => Ok(Value::Bool(false)),
            (None, Some((_, ty))) if ty.is_integer() => Ok(Value::Number(0)),
            (None, Some((_, ty))) => Ok(Value::Set(Rc::new(TupleSet::empty(ty.arity)))),
        }
    }

    fn bind_by_name(&self, target: &Env, var: VarId, term: TermId, env: &Env) -> Env {
        let shape = &self.shapes[term];
        let home = env.innermost_of(&shape.free);
        let binding = Binding::Term { term, env: home.clone(), last: Default::default() };
        target.push(var, binding, shape.varies || home.varies(), self.past_depth(term, home))
    }

    pub(crate) fn variable(&mut self, var: VarId, env: &Env, time: usize) -> Evaluated<Value> {
        match env.lookup(var).ok_or(Gap::Unknown)? {
            Binding::Value(set) => Ok(Value::Set(Rc::clone(set))),
            Binding::Sig(sig) => Ok(Value::Set(self.relation(Relation::Sig(*sig), time))),
            Binding::Term { term, env, last } => {
                let varies = self.shapes[*term].varies || env.varies();
                let time = if varies { time } else { 0 };
                if let Some((_, value)) = last.borrow().as_ref().filter(|(then, _)| *then == time) {
                    return Ok(value.clone());
                }
                let value = self.eval_compound(*term, env, time, varies)?;
                last.replace(Some((time, value.clone())));
                Ok(value)
            }
            Binding::Calls(_) => unreachable!("no term names the call stack"),
        }
    }

    pub(crate) fn relation(&mut self, relation: Relation, time: usize) -> Rc<TupleSet> {
        let state = self.trace.state_at(time);
        let value = || Rc::new(self.trace.states[state][relation].clone());
        Rc::clone(self.relations.entry((relation, state)).or_insert_with(value))
    }

    pub(crate) fn past_depth(&self, term: TermId, env: &Env) -> u32 {
        self.shapes[term].past_depth.saturating_add(env.past_depth())
    }
}

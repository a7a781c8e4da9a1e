//! Expressions whose value is a set of tuples.

use std::rc::Rc;

use alnico_ir::{
    Atom, AtomKind, BinaryOp, FieldId, FieldValue, Relation, SigId, Term, TermId, Time, TupleSet, UnaryOp,
};

use crate::region::apply;
use crate::{Env, Evaluated, Evaluator, Gap, Region, Value};

/// How many levels of an expression a [`Region`] leaves unevaluated. A term is a DAG, so this must be small.
const REGION_DEPTH: u32 = 6;

impl Evaluator<'_> {
    pub(crate) fn set(&mut self, term: TermId, env: &Env, time: usize) -> Evaluated<Rc<TupleSet>> {
        let value = self.eval(term, env, time)?;
        self.to_set(value)
    }

    pub(crate) fn to_set(&self, value: Value) -> Evaluated<Rc<TupleSet>> {
        match value {
            Value::Set(set) => Ok(set),
            Value::Vast(region) => region.build(),
            Value::Number(number) => self.number_as_set(number).map(Rc::new),
            Value::Bool(_) => unreachable!("a formula stands where a set is needed"),
        }
    }

    pub(crate) fn to_region(&self, value: Value) -> Evaluated<Region> {
        match value {
            Value::Vast(region) => Ok(Rc::unwrap_or_clone(region)),
            other => self.to_set(other).map(Region::Set),
        }
    }

    pub(crate) fn sig(&mut self, sig: SigId, time: usize) -> Value {
        let (listed, integers) = (self.relation(Relation::Sig(sig), time), self.trace.universe.unlisted());
        match sig {
            SigId::INT if integers > 0 => Region::Integers(0..integers).into(),
            SigId::UNIV if integers > 0 => {
                Region::Combined(BinaryOp::Union, Rc::new(Region::Integers(0..integers)), Rc::new(Region::Set(listed)))
                    .into()
            }
            _ => Value::Set(listed),
        }
    }

    pub(crate) fn field(&mut self, id: FieldId, time: usize) -> Evaluated<Rc<TupleSet>> {
        let field = &self.model.fields[id];
        let FieldValue::Defined(definition) = field.value else { return Ok(self.relation(Relation::Field(id), time)) };
        let shape = &self.shapes[definition];
        let varies = shape.varies || field.owner.is_some_and(|owner| self.model.sigs[owner.sig].is_var);
        let time = if varies { self.fold(time, shape.past_depth) } else { 0 };
        let key = (id, time, self.enumeration_budget.is_some());
        if let Some(known) = self.defined_fields.get(&key) {
            return known.clone();
        }
        let value = match field.owner {
            None => self.set(definition, &Env::default(), time),
            Some(owner) => {
                let owners = self.relation(Relation::Sig(owner.sig), time);
                let value_for = |&atom| {
                    let env = Env::default().with(owner.this, TupleSet::singleton(atom));
                    Ok((atom, self.set(definition, &env, time)?))
                };
                let values: Evaluated<Vec<_>> = owners.atoms().iter().map(value_for).collect();
                values.map(|values| Rc::new(prefixed(field.ty.arity, &values)))
            }
        };
        self.defined_fields.insert(key, value.clone());
        value
    }

    pub(crate) fn region(&mut self, term: TermId, env: &Env, time: usize) -> Evaluated<Region> {
        self.region_within(REGION_DEPTH, term, env, time)
    }

    fn region_within(&mut self, depth: u32, term: TermId, env: &Env, time: usize) -> Evaluated<Region> {
        match self.model.terms[term] {
            Term::Binary(op, left, right) if depth > 0 && self.is_worth_deferring(term) => {
                let left = self.region_within(depth - 1, left, env, time)?;
                let right = self.region_within(depth - 1, right, env, time)?;
                Ok(Region::Combined(op, Rc::new(left), Rc::new(right)))
            }
            _ => self.eval(term, env, time).and_then(|value| self.to_region(value)),
        }
    }

    pub(crate) fn is_worth_deferring(&self, term: TermId) -> bool {
        let is_product = |term| matches!(self.model.terms[term], Term::Binary(BinaryOp::Product, ..));
        match self.model.terms[term] {
            Term::Binary(BinaryOp::Union | BinaryOp::Difference, left, right) => is_product(left) || is_product(right),
            _ => is_product(term),
        }
    }

    pub(crate) fn compute_relation(&mut self, node: &Term, env: &Env, time: usize) -> Evaluated<Value> {
        let set = match *node {
            Term::Empty(arity) => TupleSet::empty(arity),
            Term::Iden => return self.iden(time).map(Value::from),
            Term::Str(ref text) => {
                let mut atoms = self.trace.universe.iter();
                let found = atoms.find(|(_, kind)| matches!(kind, AtomKind::Str(other) if other == text));
                TupleSet::singleton(found.ok_or(Gap::Undefined)?.0)
            }
            Term::IntNext => {
                let integers = self.sizes.integers();
                let next = Region::Successor { count: integers.end.abs_diff(integers.start), is_transitive: false };
                return if self.trace.universe.unlisted() > 0 { Ok(next.into()) } else { next.build().map(Value::Set) };
            }
            Term::Unary(op, operand) => {
                let relation = self.eval(operand, env, time).and_then(|value| self.to_region(value))?;
                return Ok(Value::from(match op {
                    UnaryOp::Transpose => relation.transposed(),
                    UnaryOp::Closure => relation.closure()?,
                    UnaryOp::ReflexiveClosure => {
                        Region::combine(BinaryOp::Union, &Rc::new(relation.closure()?), &Rc::new(self.iden(time)?))?
                    }
                }));
            }
            Term::Binary(op @ (BinaryOp::Intersection | BinaryOp::Difference), left, right)
                if self.is_worth_deferring(right) =>
            {
                let left = self.eval(left, env, time).and_then(|value| self.to_region(value))?;
                return Region::combine(op, &Rc::new(left), &Rc::new(self.region(right, env, time)?)).map(Value::from);
            }
            Term::Binary(op, left, right) => match (self.eval(left, env, time)?, self.eval(right, env, time)?) {
                (Value::Set(left), Value::Set(right)) => apply(op, &left, &right)?,
                (left, right) => {
                    let (left, right) = (Rc::new(self.to_region(left)?), Rc::new(self.to_region(right)?));
                    return Region::combine(op, &left, &right).map(Value::from);
                }
            },
            Term::Comprehension(ref decls, body) => self.comprehension(decls, body, env, time)?,
            Term::History(operand) => self.history(operand, env)?,
            _ => unreachable!("not a relational operator"),
        };
        Ok(Value::Set(Rc::new(set)))
    }

    fn iden(&mut self, time: usize) -> Evaluated<Region> {
        Ok(match self.sig(SigId::UNIV, time) {
            Value::Vast(univ) => Region::Identity(univ),
            univ => Region::Set(Rc::new(self.to_set(univ)?.identity())),
        })
    }

    fn history(&mut self, operand: TermId, env: &Env) -> Evaluated<TupleSet> {
        let Time::Path { snapshots, .. } = self.command.time else { return Err(Gap::Undefined) };
        let snapshots = self.trace.states[0].sigs[snapshots].atoms().iter().enumerate();
        let values = snapshots.map(|(state, &snapshot)| Ok((snapshot, self.set(operand, env, state)?)));
        let values: Vec<_> = values.collect::<Evaluated<_>>()?;
        Ok(prefixed(values.first().ok_or(Gap::Undefined)?.1.arity() + 1, &values))
    }
}

/// Each value with its atom in front. The atoms ascend.
fn prefixed(arity: u32, values: &[(Atom, Rc<TupleSet>)]) -> TupleSet {
    let tuples =
        values.iter().flat_map(|(atom, value)| value.tuples().map(move |rest| std::iter::once(atom).chain(rest)));
    TupleSet::from_sorted(arity, tuples.flatten().copied().collect())
}

//! Expressions whose value is a set of tuples.

use std::rc::Rc;

use alnico_ir::{
    Atom, AtomKind, BinaryOp, FieldId, FieldValue, Relation, SigId, Term, TermId, Time, TupleSet, UnaryOp,
};

use crate::{Env, Evaluated, Evaluator, Gap, Value};

/// The most atoms that one product may hold.
const MAX_PRODUCT: usize = 1 << 26;

/// How many levels of an expression a [`Region`] leaves unevaluated. A term is a DAG, so this must be small.
const REGION_DEPTH: u32 = 6;

/// A relation that is only asked what it contains, so its products need not be built.
pub(crate) enum Region {
    Set(Rc<TupleSet>),
    Combined(BinaryOp, Box<Region>, Box<Region>),
}

impl Region {
    pub fn arity(&self) -> usize {
        match self {
            Region::Set(set) => set.arity() as usize,
            Region::Combined(BinaryOp::Product, left, right) => left.arity() + right.arity(),
            Region::Combined(_, left, _) => left.arity(),
        }
    }

    pub fn contains(&self, tuple: &[Atom]) -> bool {
        match self {
            Region::Set(set) => set.contains(tuple),
            Region::Combined(BinaryOp::Product, left, right) => {
                let (front, back) = tuple.split_at(left.arity());
                left.contains(front) && right.contains(back)
            }
            Region::Combined(BinaryOp::Union, left, right) => left.contains(tuple) || right.contains(tuple),
            Region::Combined(_, left, right) => left.contains(tuple) && !right.contains(tuple),
        }
    }

    pub fn build(&self) -> Evaluated<Rc<TupleSet>> {
        match self {
            Region::Set(set) => Ok(Rc::clone(set)),
            Region::Combined(op, left, right) => apply(*op, &*left.build()?, &*right.build()?).map(Rc::new),
        }
    }
}

impl Evaluator<'_> {
    pub(crate) fn set(&mut self, term: TermId, env: &Env, time: usize) -> Evaluated<Rc<TupleSet>> {
        let value = self.eval(term, env, time)?;
        self.to_set(value)
    }

    pub(crate) fn to_set(&self, value: Value) -> Evaluated<Rc<TupleSet>> {
        match value {
            Value::Set(set) => Ok(set),
            Value::Number(number) => self.number_as_set(number).map(Rc::new),
            Value::Bool(_) => unreachable!("a formula stands where a set is needed"),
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
                Ok(Region::Combined(op, Box::new(left), Box::new(right)))
            }
            _ => self.set(term, env, time).map(Region::Set),
        }
    }

    pub(crate) fn is_worth_deferring(&self, term: TermId) -> bool {
        let is_product = |term| matches!(self.model.terms[term], Term::Binary(BinaryOp::Product, ..));
        match self.model.terms[term] {
            Term::Binary(BinaryOp::Union | BinaryOp::Difference, left, right) => is_product(left) || is_product(right),
            _ => is_product(term),
        }
    }

    pub(crate) fn compute_relation(&mut self, node: &Term, env: &Env, time: usize) -> Evaluated<TupleSet> {
        Ok(match *node {
            Term::Empty(arity) => TupleSet::empty(arity),
            Term::Iden => self.iden(time),
            Term::Str(ref text) => {
                let mut atoms = self.trace.universe.iter();
                let found = atoms.find(|(_, kind)| matches!(kind, AtomKind::Str(other) if other == text));
                TupleSet::singleton(found.ok_or(Gap::Undefined)?.0)
            }
            Term::IntNext => {
                let integers = self.trace.states[0].sigs[SigId::INT].atoms();
                TupleSet::from_sorted(2, integers.windows(2).flatten().copied().collect())
            }
            Term::Unary(op, operand) => {
                let relation = self.set(operand, env, time)?;
                match op {
                    UnaryOp::Transpose => relation.rotate(1),
                    UnaryOp::Closure => relation.closure(),
                    UnaryOp::ReflexiveClosure => relation.closure().union(&self.iden(time)),
                }
            }
            Term::Binary(op @ (BinaryOp::Intersection | BinaryOp::Difference), left, right)
                if self.is_worth_deferring(right) =>
            {
                let (left, right) = (self.set(left, env, time)?, self.region(right, env, time)?);
                left.filter(|tuple| right.contains(tuple) == (op == BinaryOp::Intersection))
            }
            Term::Binary(op, left, right) => apply(op, &*self.set(left, env, time)?, &*self.set(right, env, time)?)?,
            Term::Comprehension(ref decls, body) => self.comprehension(decls, body, env, time)?,
            Term::History(operand) => self.history(operand, env)?,
            _ => unreachable!("not a relational operator"),
        })
    }

    fn iden(&mut self, time: usize) -> TupleSet {
        self.relation(Relation::Sig(SigId::UNIV), time).identity()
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

fn apply(op: BinaryOp, left: &TupleSet, right: &TupleSet) -> Evaluated<TupleSet> {
    Ok(match op {
        BinaryOp::Union => left.union(right),
        BinaryOp::Intersection => left.intersection(right),
        BinaryOp::Difference => left.difference(right),
        BinaryOp::Override => left.overridden_by(right),
        BinaryOp::Join => left.join(right),
        BinaryOp::Product if left.len() * right.len() * (left.arity() + right.arity()) as usize > MAX_PRODUCT => {
            return Err(Gap::Unknown);
        }
        BinaryOp::Product => left.product(right),
        BinaryOp::Domain => right.filter(|tuple| left.contains(&tuple[..1])),
        BinaryOp::Range => left.filter(|tuple| right.contains(&tuple[tuple.len() - 1..])),
    })
}

//! What bounds, multiplicities and the declarations of fields ask of a relation.

use alnico_ir::BinaryOp::{Difference, Join, Product, Union};
use alnico_ir::{
    Bound, FieldId, FieldValue, Multiplicity, Owner, Quantifier, Relation, SigId, SigKind, UnaryOp, VarId,
};

use super::lower::{Lowered, Lowering};
use super::value::Value;
use super::{FieldShape, Logic, Node, Ref};

/// A [`Bound`] over core nodes.
pub(super) enum Shape {
    Of(Multiplicity, Ref),
    Arrow(Box<Shape>, Multiplicity, Multiplicity, Box<Shape>),
    /// The arrow of a `seq`, whose indices also have no gap.
    Gapless(Box<Shape>),
}

fn is_at_most_one(multiplicity: Multiplicity) -> bool {
    matches!(multiplicity, Multiplicity::Lone | Multiplicity::One)
}

impl Shape {
    pub fn arity(&self, logic: &Logic) -> u32 {
        match self {
            Shape::Of(_, set) => logic.arity(*set),
            Shape::Arrow(left, _, _, right) => left.arity(logic) + right.arity(logic),
            Shape::Gapless(arrow) => arrow.arity(logic),
        }
    }

    pub fn is_one_atom(&self, logic: &Logic) -> bool {
        matches!(self, Shape::Of(Multiplicity::One, set) if logic.arity(*set) == 1)
    }

    /// The columns that the other columns of a tuple determine.
    pub fn determined(&self, logic: &Logic) -> u32 {
        let side = |shape: &Shape, multiplicity| match is_at_most_one(multiplicity) {
            true => u32::MAX >> 32u32.saturating_sub(shape.arity(logic)),
            false => shape.determined(logic),
        };
        match self {
            Shape::Of(multiplicity, _) if is_at_most_one(*multiplicity) => side(self, *multiplicity),
            Shape::Of(..) => 0,
            Shape::Arrow(left, m, n, right) => side(left, *m) | side(right, *n).unbounded_shl(left.arity(logic)),
            Shape::Gapless(arrow) => arrow.determined(logic),
        }
    }

    fn is_plain(&self) -> bool {
        match self {
            Shape::Of(multiplicity, _) => *multiplicity == Multiplicity::Set,
            Shape::Arrow(left, Multiplicity::Set, Multiplicity::Set, right) => left.is_plain() && right.is_plain(),
            _ => false,
        }
    }
}

impl Lowering<'_> {
    /// Also gives where the bound has no value.
    pub(super) fn shape(&mut self, bound: &Bound) -> Lowered<(Shape, Ref)> {
        Ok(match bound {
            Bound::Of(multiplicity, term) => {
                let set = self.set(*term)?;
                (Shape::Of(*multiplicity, set.node), set.undefined)
            }
            Bound::Arrow(left, m, n, right) => {
                let ((left, a), (right, b)) = (self.shape(left)?, self.shape(right)?);
                (Shape::Arrow(left.into(), *m, *n, right.into()), self.logic.or([a, b]))
            }
            Bound::Seq(element) => {
                let indices = Shape::Of(Multiplicity::Set, self.sig(SigId::SEQ_INT));
                let (element, undefined) = self.shape(element)?;
                let arrow = Shape::Arrow(indices.into(), Multiplicity::Set, Multiplicity::Lone, element.into());
                (Shape::Gapless(arrow.into()), undefined)
            }
        })
    }

    /// The bound without its multiplicities.
    pub(super) fn ceiling(&mut self, shape: &Shape) -> Ref {
        match shape {
            Shape::Of(_, set) => *set,
            Shape::Arrow(left, _, _, right) => {
                let (left, right) = (self.ceiling(left), self.ceiling(right));
                self.logic.binary(Product, left, right)
            }
            Shape::Gapless(arrow) => self.ceiling(arrow),
        }
    }

    pub(super) fn conforms(&mut self, set: Ref, shape: &Shape) -> Lowered<Ref> {
        let ceiling = self.ceiling(shape);
        let parts = [self.logic.subset(set, ceiling), self.multiplicities(set, shape)?];
        Ok(self.logic.and(parts))
    }

    pub(super) fn multiplicity(&mut self, multiplicity: Multiplicity, set: Ref) -> Ref {
        match multiplicity {
            Multiplicity::Set => Ref::TRUE,
            Multiplicity::Lone => self.test(Quantifier::Lone, set),
            Multiplicity::One => self.test(Quantifier::One, set),
            Multiplicity::Some => self.test(Quantifier::Some, set),
        }
    }

    fn multiplicities(&mut self, set: Ref, shape: &Shape) -> Lowered<Ref> {
        let parts = match shape {
            Shape::Of(multiplicity, _) => return Ok(self.multiplicity(*multiplicity, set)),
            Shape::Arrow(left, m, n, right) => {
                [self.slices(set, left, *n, right, true)?, self.slices(set, right, *m, left, false)?]
            }
            Shape::Gapless(arrow) => {
                let (used, next) = (self.first_column(set), self.logic.intern(Node::IntNext, 2));
                let indices = self.sig(SigId::SEQ_INT);
                let previous = self.logic.binary(Join, next, used);
                let previous = self.logic.binary(alnico_ir::BinaryOp::Intersection, previous, indices);
                [self.multiplicities(set, arrow)?, self.logic.subset(previous, used)]
            }
        };
        Ok(self.logic.and(parts))
    }

    /// For each tuple of `keys`, what `set` has after it (or before it) has the multiplicity and obeys `rest`.
    fn slices(
        &mut self,
        set: Ref,
        keys: &Shape,
        multiplicity: Multiplicity,
        rest: &Shape,
        after: bool,
    ) -> Lowered<Ref> {
        if multiplicity == Multiplicity::Set && rest.is_plain() {
            return Ok(Ref::TRUE);
        }
        let (mut keys, rest_ceiling) = (self.ceiling(keys), self.ceiling(rest));
        let first_level = self.level_above([set, keys, rest_ceiling]);
        let (mut slice, mut binders) = (set, Vec::new());
        for column in 0..self.logic.arity(keys) {
            let level = self.checked_level(first_level + column as u8)?;
            let atom = self.logic.var(level, 1);
            let strip = |logic: &mut Logic, from| match after {
                true => logic.binary(Join, atom, from),
                false => logic.binary(Join, from, atom),
            };
            binders.push((level, if after { self.first_column(keys) } else { self.last_column(keys) }));
            slice = strip(&mut self.logic, slice);
            if self.logic.arity(keys) > 1 {
                keys = strip(&mut self.logic, keys);
            }
        }
        let parts = [self.multiplicity(multiplicity, slice), self.multiplicities(slice, rest)?];
        let body = self.logic.and(parts);
        Ok(binders.into_iter().rev().fold(body, |body, (level, set)| self.logic.all(level, set, body)))
    }

    fn first_column(&mut self, set: Ref) -> Ref {
        let everything = self.logic.relation(Relation::Sig(SigId::UNIV), 1);
        (1..self.logic.arity(set)).fold(set, |set, _| self.logic.binary(Join, set, everything))
    }

    fn last_column(&mut self, set: Ref) -> Ref {
        let everything = self.logic.relation(Relation::Sig(SigId::UNIV), 1);
        (1..self.logic.arity(set)).fold(set, |set, _| self.logic.binary(Join, everything, set))
    }

    pub(super) fn total_order(&mut self, set: Ref, first: Ref, next: Ref) -> Lowered<Ref> {
        let level = self.checked_level(self.level_above([set, first, next]))?;
        let (atom, closure) = (self.logic.var(level, 1), self.unary(UnaryOp::Closure, next));
        let [later, before_first, not_last, predecessors, successors, beyond] =
            [(first, closure), (next, first), (next, set), (next, atom), (atom, next), (atom, closure)]
                .map(|(left, right)| self.logic.binary(Join, left, right));
        let (reached, last) = (self.logic.binary(Union, first, later), self.logic.binary(Difference, set, not_last));
        let [has_predecessor, has_successor] = [(first, predecessors), (last, successors)].map(|(exempt, links)| {
            let either = [self.logic.equal(atom, exempt), self.test(Quantifier::One, links)];
            self.logic.or(either)
        });
        let is_on_cycle = self.logic.subset(atom, beyond);
        let is_linked = self.logic.and([has_predecessor, has_successor, !is_on_cycle]);
        let parts =
            [self.logic.subset(set, reached), !self.logic.some(before_first), self.logic.all(level, set, is_linked)];
        Ok(self.logic.and(parts))
    }

    /// `all this: sig | body`. In a `one` signature `this` is the signature, and so moves with it.
    pub(super) fn for_each_atom(
        &mut self,
        sig: SigId,
        this: VarId,
        body: impl FnOnce(&mut Self, Ref) -> Lowered<Ref>,
    ) -> Lowered<Ref> {
        let (atoms, is_one) = (self.sig(sig), self.model.sigs[sig].multiplicity == Multiplicity::One);
        let atom = if is_one { atoms } else { self.logic.var(0, 1) };
        let body = self.with([(this, Value::set(atom, Ref::FALSE))], |lowering| body(lowering, atom))?;
        Ok(if is_one { body } else { self.logic.all(0, atoms, body) })
    }

    /// What a subset signature's declaration and any signature's multiplicity ask of every state.
    pub(super) fn sig_declaration(&mut self, id: SigId) -> Ref {
        let (sig, atoms) = (&self.model.sigs[id], self.sig(id));
        let mut parts = vec![self.multiplicity(sig.multiplicity, atoms)];
        if let SigKind::Subset { parents, is_equal } = &sig.kind {
            let parents = self.union_of(parents.iter().copied());
            parts.push(if *is_equal { self.logic.equal(atoms, parents) } else { self.logic.subset(atoms, parents) });
        }
        self.logic.and(parts)
    }

    /// What a stored field's declaration asks of every state.
    pub(super) fn field_declaration(&mut self, id: FieldId) -> Lowered<Option<(FieldShape, Ref)>> {
        let field = &self.model.fields[id];
        let FieldValue::Within(bound) = &field.value else { return Ok(None) };
        self.logic.span = field.name.span;
        let whole = self.logic.relation(Relation::Field(id), field.ty.arity);
        let obeys = |lowering: &mut Self, row| -> Lowered<Ref> {
            let (shape, undefined) = lowering.shape(bound)?;
            let parts = [lowering.conforms(row, &shape)?, lowering.required_value(undefined)];
            Ok(lowering.logic.and(parts))
        };
        let mut parts = Vec::new();
        let (owners, row, determined) = match field.owner {
            None => {
                parts.push(obeys(self, whole)?);
                let (shape, _) = self.shape(bound)?;
                (None, self.ceiling(&shape), shape.determined(&self.logic))
            }
            Some(Owner { sig, this }) => {
                let (owners, atom, used) = (self.sig(sig), self.logic.var(0, 1), self.first_column(whole));
                parts.push(self.logic.subset(used, owners));
                parts.push(self.for_each_atom(sig, this, |lowering, atom| {
                    // The owner is grounded even in a `var one` signature: the encodings trust this constraint.
                    let level = lowering.level_above([atom]);
                    let owner = lowering.logic.var(level, 1);
                    let row = lowering.logic.binary(Join, owner, whole);
                    let body = obeys(lowering, row)?;
                    Ok(lowering.logic.all(level, atom, body))
                })?);
                if field.is_disjoint_across_owners {
                    parts.push(self.owners_are_apart(owners, whole));
                }
                let (shape, _) = self.with([(this, Value::set(atom, Ref::FALSE))], |lowering| lowering.shape(bound))?;
                (Some(owners), self.ceiling(&shape), shape.determined(&self.logic) << 1)
            }
        };
        for &other in &field.disjoint_from {
            if let Value::Expression(other) = self.field(other)? {
                parts.push(self.disjoint(&[other.set, whole]));
            }
        }
        Ok(Some((FieldShape { field: id, owners, row, determined }, self.logic.and(parts))))
    }

    fn owners_are_apart(&mut self, owners: Ref, field: Ref) -> Ref {
        let [a, b] = [0, 1].map(|level| self.logic.var(level, 1));
        let rows = [a, b].map(|owner| self.logic.binary(Join, owner, field));
        let (apart, others) = (self.disjoint(&rows), self.logic.binary(Difference, owners, a));
        let inner = self.logic.all(1, others, apart);
        self.logic.all(0, owners, inner)
    }
}

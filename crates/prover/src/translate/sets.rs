//! The formula that a tuple is in a set.

use alnico_ir::{BinaryOp, FieldId, Multiplicity, Relation, SigId, SigKind};
use alnico_kernel::logic::{Node, Ref};

use super::columns::common;
use super::{Atom, Binding, Kind, Origin, Translated, Translator};
use crate::logic::{Formula, Meaning, Operator};

impl Translator<'_> {
    pub(super) fn member(&mut self, set: Ref, tuple: &[Atom]) -> Translated<Formula> {
        self.remembered_formula((set, None), tuple, |this| {
            let columns = this.columns(set);
            let fits = columns.iter().zip(tuple).all(|(column, atom)| column.binary_search(&atom.kind).is_ok());
            if fits { this.member_anew(set, tuple) } else { Ok(Formula::FALSE) }
        })
    }

    pub(super) fn same(&mut self, left: Atom, right: Atom) -> Formula {
        match (left.term, right.term) {
            (Some(a), Some(b)) if left.kind == right.kind => self.logic.equal(a, b),
            _ => Formula::constant(left == right),
        }
    }

    /// That the atom is in the signature, in the present state.
    pub(super) fn in_sig(&mut self, sig: SigId, atom: Atom) -> Formula {
        let origin = |sig| Origin::Relation(Relation::Sig(sig));
        let is_subset = matches!(self.model.sigs[sig].kind, SigKind::Subset { .. });
        match (sig, atom.kind, atom.term) {
            _ if !self.kinds.of(sig).contains(&atom.kind) => Formula::FALSE,
            // The core logic spells `univ` out. This one only drops a column.
            (SigId::UNIV | SigId::STRING, ..) => Formula::TRUE,
            (SigId::INT, _, Some(number)) => self.is_integer_atom(number),
            (SigId::SEQ_INT, _, Some(number)) => {
                let zero = self.logic.number(0);
                let bounds = [self.logic.at_most(zero, number), self.logic.less(number, self.kinds.longest)];
                self.logic.and(bounds)
            }
            (_, Kind::Sig(own), _) if !is_subset => match self.model.sigs[own].multiplicity {
                Multiplicity::One => Formula::TRUE,
                _ => self.predicate(origin(own), &[], &[]),
            },
            _ => self.predicate(origin(sig), &[], &[atom]),
        }
    }

    fn member_anew(&mut self, set: Ref, tuple: &[Atom]) -> Translated<Formula> {
        Ok(match *self.core.node(set) {
            Node::Relation(relation, ahead) => {
                let now = match relation {
                    Relation::Sig(sig) => self.in_sig(sig, tuple[0]),
                    Relation::Field(field) => self.in_field(field, tuple)?,
                };
                (0..ahead).fold(now, |formula, _| self.logic.shifted(formula))
            }
            Node::Skolem(skolem) => self.predicate(Origin::Frozen(skolem), &[], tuple),
            Node::Var(level, _) => match self.bindings[usize::from(level)].clone() {
                Binding::Atom(atom) => self.same(atom, tuple[0]),
                Binding::Set(family, arguments) => self.predicate(Origin::Family(family), &arguments, tuple),
            },
            Node::Str(_) => Formula::TRUE,
            Node::IntNext => {
                let ([from, to], one) = (numbers(tuple), self.logic.number(1));
                let next = self.logic.arithmetic(Operator::Add, from, one);
                let parts = [self.logic.equal(to, next), self.is_integer_atom(from), self.is_integer_atom(to)];
                self.logic.and(parts)
            }
            Node::Atom(number) => {
                let ([atom], number) = (numbers(tuple), self.number(number)?);
                let parts = [self.logic.equal(atom, number), self.is_integer_atom(number)];
                self.logic.and(parts)
            }
            Node::Diagonal(atoms) => {
                let parts = [self.same(tuple[0], tuple[1]), self.member(atoms, &tuple[..1])?];
                self.logic.and(parts)
            }
            Node::Transpose(pairs) => self.member(pairs, &[tuple[1], tuple[0]])?,
            Node::Closure(pairs) => self.in_closure(pairs, [tuple[0], tuple[1]])?,
            Node::Binary(op, left, right) => self.in_binary(op, left, right, tuple)?,
            Node::Gather(binder) => {
                let is_in_range = self.member(binder.set, &tuple[..1])?;
                let rest = self.bound(binder.level, Binding::Atom(tuple[0]), |this| match tuple.len() {
                    1 => this.formula(binder.body),
                    _ => this.member(binder.body, &tuple[1..]),
                })?;
                self.logic.and([is_in_range, rest])
            }
            Node::If(condition, then, otherwise) => {
                let branches = (self.formula(condition)?, self.member(then, tuple)?, self.member(otherwise, tuple)?);
                self.logic.branch(branches.0, branches.1, branches.2)
            }
            _ => unreachable!("no tuple fits the columns of any other set"),
        })
    }

    fn in_binary(&mut self, op: BinaryOp, left: Ref, right: Ref, tuple: &[Atom]) -> Translated<Formula> {
        let split = self.core.arity(left) as usize;
        let (of_left, of_right) = match op {
            BinaryOp::Join => return self.in_join(left, right, tuple.split_at(split - 1)),
            BinaryOp::Product => tuple.split_at(split),
            BinaryOp::Domain => (&tuple[..1], tuple),
            BinaryOp::Range => (tuple, &tuple[split - 1..]),
            _ => (tuple, tuple),
        };
        let (in_left, in_right) = (self.member(left, of_left)?, self.member(right, of_right)?);
        Ok(match op {
            BinaryOp::Union => self.logic.or([in_left, in_right]),
            BinaryOp::Difference => self.logic.and([in_left, !in_right]),
            BinaryOp::Override => {
                let rest = self.columns(right);
                let is_overridden =
                    self.some_tuple(&rest[1..], &mut |this, rest| this.member(right, &[&tuple[..1], rest].concat()))?;
                let is_kept = self.logic.and([in_left, !is_overridden]);
                self.logic.or([in_right, is_kept])
            }
            _ => self.logic.and([in_left, in_right]),
        })
    }

    fn in_join(&mut self, left: Ref, right: Ref, (before, after): (&[Atom], &[Atom])) -> Translated<Formula> {
        let mut through = |this: &mut Self, middle: &[Atom]| {
            let in_left = this.member(left, &[before, middle].concat())?;
            if in_left == Formula::FALSE {
                return Ok(in_left);
            }
            let in_right = this.member(right, &[middle, after].concat())?;
            Ok(this.logic.and([in_left, in_right]))
        };
        if let Some(atom) = self.as_atom(left).or(self.as_atom(right)) {
            return through(self, &[atom]);
        }
        let middle = common(&self.columns(left)[before.len()], &self.columns(right)[0]);
        self.some_tuple(&[middle], &mut through)
    }

    pub(super) fn as_atom(&self, set: Ref) -> Option<Atom> {
        match self.core.node(set) {
            Node::Var(level, _) if let Binding::Atom(atom) = self.bindings[usize::from(*level)] => Some(atom),
            _ => None,
        }
    }

    fn in_field(&mut self, field: FieldId, tuple: &[Atom]) -> Translated<Formula> {
        if !self.kinds.admits(&self.model.fields[field].ty, tuple) {
            return Ok(Formula::FALSE);
        }
        if let Some(order) = self.order_with(field) {
            return self.in_order_field(order, tuple);
        }
        let (relation, last) = (Relation::Field(field), tuple.len() - 1);
        let shape = self.declarations.fields.iter().find(|shape| shape.field == field);
        let is_function = shape.is_some_and(|shape| shape.determined.unbounded_shr(last as u32) & 1 == 1);
        let (Kind::INTEGER, Some(number), true) = (tuple[last].kind, tuple[last].term, is_function) else {
            return Ok(self.predicate(Origin::Relation(relation), &[], tuple));
        };
        // A solver does far better with a function to the integers than with a relation.
        let key = [&tuple[..last], &[Atom { term: None, ..tuple[last] }]].concat();
        let (function, arguments) = self.symbol(Origin::ValueOf(relation), &[], &key);
        let value = self.logic.apply(function, &arguments);
        let parts = [self.predicate(Origin::Relation(relation), &[], &key), self.logic.equal(number, value)];
        Ok(self.logic.and(parts))
    }

    /// The position of the order that the field is part of, if that is translated as one.
    pub(super) fn order_with(&self, field: FieldId) -> Option<usize> {
        let orders = &self.declarations.orders;
        let position = orders.iter().position(|order| [order.first, order.next].contains(&field))?;
        let order = orders[position];
        let shares_a_field = |other: &&_| {
            let &&alnico_kernel::logic::Order { first, next, .. } = other;
            first == order.first || next == order.next
        };
        let (sig, owner) = (&self.model.sigs[order.sig], &self.model.sigs[order.owner]);
        let is_given = sig.is_enum && self.model.is_library(&owner.name);
        let is_open =
            matches!(self.kinds.of(order.sig), [Kind::Open(_)]) && sig.kind != SigKind::Builtin && !sig.is_var;
        let is_alone = orders.iter().filter(shares_a_field).count() == 1;
        (is_alone && (is_given || is_open)).then_some(position)
    }

    /// The first atom and the successors, in terms of the whole order.
    fn in_order_field(&mut self, position: usize, tuple: &[Atom]) -> Translated<Formula> {
        let order = self.declarations.orders[position];
        let is_in_place = match tuple[1..] {
            [from, to] => self.precedes(position, from, to),
            _ => self.in_sig(order.sig, tuple[1]),
        };
        let is_displaced = self.some_tuple(&[self.kinds.of(order.sig).to_vec()], &mut |this, other| {
            let mut parts = vec![this.precedes(position, other[0], tuple[tuple.len() - 1])];
            if let [_, from, _] = *tuple {
                parts.push(this.precedes(position, from, other[0]));
            }
            Ok(this.logic.and(parts))
        })?;
        let is_owned = self.in_sig(order.owner, tuple[0]);
        Ok(self.logic.and([is_owned, is_in_place, !is_displaced]))
    }

    pub(super) fn precedes(&mut self, order: usize, from: Atom, to: Atom) -> Formula {
        if from.term.is_none() {
            // The members of an enum are in the order of their declarations.
            return Formula::constant(from.kind < to.kind);
        }
        let (symbol, arguments) = self.symbol(Origin::Order(order), &[], &[from, to]);
        if self.logic.symbols[symbol].meaning == Meaning::Free {
            let first = self.logic.variable(self.logic.symbols[symbol].parameters()[0]);
            let members = self.in_sig(self.declarations.orders[order].sig, Atom { term: Some(first), ..from });
            self.logic.symbols[symbol].meaning = Meaning::Order { members };
        }
        self.logic.holds(symbol, &arguments)
    }

    fn in_closure(&mut self, pairs: Ref, ends: [Atom; 2]) -> Translated<Formula> {
        if *self.core.node(pairs) == Node::IntNext {
            let [from, to] = numbers(&ends);
            let parts = [self.logic.less(from, to), self.is_integer_atom(from), self.is_integer_atom(to)];
            return Ok(self.logic.and(parts));
        }
        if let Node::Binary(BinaryOp::Join, owner, next) = *self.core.node(pairs)
            && let Node::Relation(Relation::Field(next), _) = *self.core.node(next)
            && let Some(order) = self.order_with(next)
            && *self.core.node(owner) == Node::Relation(Relation::Sig(self.declarations.orders[order].owner), 0)
        {
            return Ok(self.precedes(order, ends[0], ends[1]));
        }
        let columns = self.columns(pairs);
        self.path(pairs, &common(&columns[0], &columns[1]), ends)
    }

    /// A path whose inner atoms are of these kinds. As in Kleene's algorithm, the kinds are allowed one after another.
    fn path(&mut self, pairs: Ref, inner: &[Kind], ends: [Atom; 2]) -> Translated<Formula> {
        let Some((&pivot, earlier)) = inner.split_last() else { return self.member(pairs, &ends) };
        self.remembered_formula((pairs, Some(inner.len())), &ends, |this| {
            let avoids = if ends.iter().any(|end| end.kind == pivot) {
                Formula::FALSE
            } else {
                this.path(pairs, earlier, ends)?
            };
            let passes = this.some_tuple(&[vec![pivot], vec![pivot]], &mut |this, visits| {
                let (first, last) = (visits[0], visits[1]);
                let mut leg = |from: Atom, to: Atom, end: Atom| match end.kind == pivot {
                    true => Ok(this.same(from, to)),
                    false => this.path(pairs, earlier, [from, to]),
                };
                let (enters, leaves) = (leg(ends[0], first, ends[0])?, leg(last, ends[1], ends[1])?);
                let mut stays = this.path_within(pairs, earlier, [first, last])?;
                if ends.iter().any(|end| end.kind != pivot) {
                    let once = this.same(first, last);
                    stays = this.logic.or([once, stays]);
                }
                Ok(this.logic.and([enters, stays, leaves]))
            })?;
            Ok(this.logic.or([avoids, passes]))
        })
    }

    /// A path between atoms of one kind, whose inner atoms are of that kind or of the `earlier` ones.
    fn path_within(&mut self, pairs: Ref, earlier: &[Kind], ends: [Atom; 2]) -> Translated<Formula> {
        let (Some(from), Some(to)) = (ends[0].term, ends[1].term) else { return self.path(pairs, earlier, ends) };
        self.with_atoms(&[ends[0].kind; 2], |this, step, variables| {
            let edge = this.path(pairs, earlier, [step[0], step[1]])?;
            Ok(this.logic.closure([variables[0], variables[1]], edge, [from, to]))
        })
    }
}

fn numbers<const N: usize>(tuple: &[Atom]) -> [crate::logic::Term; N] {
    std::array::from_fn(|column| tuple[column].term.expect("an integer is a term"))
}

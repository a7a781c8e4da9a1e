//! Relations that are only asked what they contain, so that they need not be built.

use std::ops::Range;
use std::rc::Rc;

use alnico_ir::{Atom, BinaryOp, TupleSet};

use crate::{Evaluated, Gap};

/// The most atoms that one product may hold.
const MAX_PRODUCT: usize = 1 << 26;

/// The most integers that are ever listed.
const MAX_INTEGERS: u64 = 1 << 20;

/// The integers are the first atoms, in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Region {
    Set(Rc<TupleSet>),
    /// These atoms, which are integers.
    Integers(Range<u64>),
    /// Relates each of the first `count` atoms to the next, or if `is_transitive` to all later ones.
    Successor {
        count: u64,
        is_transitive: bool,
    },
    Identity(Rc<Region>),
    Transposed(Rc<Region>),
    /// A union, intersection, difference or product.
    Combined(BinaryOp, Rc<Region>, Rc<Region>),
}

impl Region {
    pub fn arity(&self) -> usize {
        match self {
            Region::Set(set) => set.arity() as usize,
            Region::Integers(_) => 1,
            Region::Successor { .. } | Region::Identity(_) | Region::Transposed(_) => 2,
            Region::Combined(BinaryOp::Product, left, right) => left.arity() + right.arity(),
            Region::Combined(_, left, _) => left.arity(),
        }
    }

    pub fn contains(&self, tuple: &[Atom]) -> bool {
        match self {
            Region::Set(set) => set.contains(tuple),
            Region::Integers(atoms) => atoms.contains(&tuple[0].0),
            Region::Successor { count, is_transitive } => {
                tuple[0] < tuple[1] && tuple[1].0 < *count && (*is_transitive || tuple[1].0 == tuple[0].0 + 1)
            }
            Region::Identity(set) => tuple[0] == tuple[1] && set.contains(&tuple[..1]),
            Region::Transposed(relation) => relation.contains(&[tuple[1], tuple[0]]),
            Region::Combined(BinaryOp::Product, left, right) => {
                let (front, back) = tuple.split_at(left.arity());
                left.contains(front) && right.contains(back)
            }
            Region::Combined(BinaryOp::Union, left, right) => left.contains(tuple) || right.contains(tuple),
            Region::Combined(BinaryOp::Intersection, left, right) => left.contains(tuple) && right.contains(tuple),
            Region::Combined(_, left, right) => left.contains(tuple) && !right.contains(tuple),
        }
    }

    /// Whether building it would list integers that the universe does not.
    pub(crate) fn is_vast(&self) -> bool {
        match self {
            Region::Set(_) => false,
            Region::Integers(_) | Region::Successor { .. } => true,
            Region::Identity(inner) | Region::Transposed(inner) => inner.is_vast(),
            Region::Combined(_, left, right) => left.is_vast() || right.is_vast(),
        }
    }

    pub fn build(&self) -> Evaluated<Rc<TupleSet>> {
        let listed = |atoms: Range<u64>| match atoms.end.saturating_sub(atoms.start) <= MAX_INTEGERS {
            true => Ok(atoms.map(Atom)),
            false => Err(Gap::Unknown),
        };
        Ok(Rc::new(match self {
            Region::Set(set) => return Ok(Rc::clone(set)),
            Region::Integers(atoms) => TupleSet::from_sorted(1, listed(atoms.clone())?.collect()),
            Region::Successor { count, is_transitive: false } => {
                TupleSet::from_sorted(2, listed(1..*count)?.flat_map(|atom| [Atom(atom.0 - 1), atom]).collect())
            }
            Region::Successor { count, is_transitive: true } => {
                let integers = Region::Integers(0..*count).build()?;
                apply(BinaryOp::Product, &integers, &integers)?.filter(|pair| pair[0] < pair[1])
            }
            Region::Identity(set) => set.build()?.identity(),
            Region::Transposed(relation) => relation.build()?.rotate(1),
            Region::Combined(op, left, right) => apply(*op, &*left.build()?, &*right.build()?)?,
        }))
    }

    /// The operator on two regions, building as little as it can.
    pub(crate) fn combine(op: BinaryOp, left: &Rc<Region>, right: &Rc<Region>) -> Evaluated<Region> {
        use BinaryOp::*;
        let last = |tuple: &[Atom]| [tuple[tuple.len() - 1]];
        let set = match (op, &**left, &**right) {
            (_, Region::Set(left), Region::Set(right)) => apply(op, left, right)?,
            (Intersection, Region::Set(set), other) | (Intersection, other, Region::Set(set)) => {
                set.filter(|tuple| other.contains(tuple))
            }
            (Difference, Region::Set(set), other) => set.filter(|tuple| !other.contains(tuple)),
            (Domain, firsts, Region::Set(set)) => set.filter(|tuple| firsts.contains(&tuple[..1])),
            (Range, Region::Set(set), lasts) => set.filter(|tuple| lasts.contains(&last(tuple))),
            (Union | Intersection | Difference | Product, ..) => {
                return Ok(Region::Combined(op, Rc::clone(left), Rc::clone(right)));
            }
            (Join, Region::Set(set), other) if let Some(image) = other.image(set)? => return Ok(image),
            // `r.s` is `s` read backwards and joined to the transpose of `r`, with its new column moved to the front.
            (Join, other, Region::Set(set)) if other.arity() <= 2 => {
                let (backwards, set) = (other.transposed(), set.rotate(1));
                match backwards.image(&set)? {
                    Some(Region::Set(image)) if other.arity() == 2 => image.rotate(image.arity() as usize - 1),
                    Some(image) if other.arity() == 1 || set.arity() == 1 => return Ok(image),
                    _ => apply(op, &*left.build()?, &*right.build()?)?,
                }
            }
            _ => apply(op, &*left.build()?, &*right.build()?)?,
        };
        Ok(Region::Set(Rc::new(set)))
    }

    /// A set is its own transpose.
    pub(crate) fn transposed(&self) -> Region {
        match self {
            _ if self.arity() == 1 => self.clone(),
            Region::Set(relation) => Region::Set(Rc::new(relation.rotate(1))),
            Region::Transposed(relation) => Region::clone(relation),
            Region::Identity(_) => self.clone(),
            Region::Combined(op, left, right) if *op != BinaryOp::Product => {
                Region::Combined(*op, Rc::new(left.transposed()), Rc::new(right.transposed()))
            }
            _ => Region::Transposed(Rc::new(self.clone())),
        }
    }

    pub(crate) fn closure(&self) -> Evaluated<Region> {
        Ok(match self {
            Region::Successor { count, .. } => Region::Successor { count: *count, is_transitive: true },
            Region::Transposed(relation) => relation.closure()?.transposed(),
            _ => Region::Set(Rc::new(self.build()?.closure())),
        })
    }

    /// `set.self`, if there is a way to it that does not build this region.
    fn image(&self, set: &TupleSet) -> Evaluated<Option<Region>> {
        let width = set.arity() as usize;
        let with_last = |replace: &dyn Fn(u64) -> Option<u64>| {
            let moved = |tuple: &[Atom]| Some([&tuple[..width - 1], &[Atom(replace(tuple[width - 1].0)?)]].concat());
            Region::Set(Rc::new(TupleSet::from_unsorted(
                set.arity(),
                set.tuples().filter_map(moved).flatten().collect(),
            )))
        };
        let (relation, is_backwards) = match self {
            Region::Transposed(relation) => (&**relation, true),
            _ => (self, false),
        };
        let mut atoms = set.atoms().iter().map(|atom| atom.0);
        Ok(Some(match (relation, is_backwards) {
            _ if self.arity() == 1 => {
                let kept = set.tuples().filter(|tuple| self.contains(&tuple[width - 1..]));
                let fronts = kept.flat_map(|tuple| &tuple[..width - 1]).copied().collect();
                Region::Set(Rc::new(TupleSet::from_unsorted(set.arity() - 1, fronts)))
            }
            (Region::Set(relation), false) => Region::Set(Rc::new(set.join(relation))),
            (Region::Identity(domain), _) => with_last(&|atom| domain.contains(&[Atom(atom)]).then_some(atom)),
            (&Region::Successor { count, is_transitive: false }, false) => {
                with_last(&|atom| (atom + 1 < count).then_some(atom + 1))
            }
            (&Region::Successor { count, is_transitive: false }, true) => {
                with_last(&|atom| atom.checked_sub(1).filter(|_| atom < count))
            }
            (&Region::Successor { count, .. }, false) if width == 1 => {
                Region::Integers(atoms.next().map_or(count, |least| count.min(least + 1))..count)
            }
            (&Region::Successor { count, .. }, true) if width == 1 => {
                Region::Integers(0..atoms.rfind(|&atom| atom < count).unwrap_or(0))
            }
            (Region::Combined(BinaryOp::Union, left, right), false) => match (left.image(set)?, right.image(set)?) {
                (Some(left), Some(right)) => Region::combine(BinaryOp::Union, &Rc::new(left), &Rc::new(right))?,
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }
}

pub(crate) fn apply(op: BinaryOp, left: &TupleSet, right: &TupleSet) -> Evaluated<TupleSet> {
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

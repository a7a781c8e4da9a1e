//! Bounds with multiplicities.

use std::rc::Rc;

use alnico_ir::{Atom, BinaryOp, Bound, Multiplicity, Relation, SigId, TupleSet};
use itertools::Itertools;

use crate::{Env, Evaluated, Evaluator, Region};

/// A [`Bound`] with its expressions evaluated.
pub(crate) enum Extent {
    Of(Multiplicity, Region),
    Arrow { left: Box<Extent>, before: Multiplicity, after: Multiplicity, right: Box<Extent>, is_seq: bool },
}

impl Evaluator<'_> {
    pub(crate) fn extent(&mut self, bound: &Bound, env: &Env, time: usize) -> Evaluated<Extent> {
        Ok(match bound {
            Bound::Of(multiplicity, term) => Extent::Of(*multiplicity, self.region(*term, env, time)?),
            Bound::Arrow(left, before, after, right) => Extent::Arrow {
                left: Box::new(self.extent(left, env, time)?),
                before: *before,
                after: *after,
                right: Box::new(self.extent(right, env, time)?),
                is_seq: false,
            },
            Bound::Seq(element) => Extent::Arrow {
                left: Box::new(Extent::Of(
                    Multiplicity::Set,
                    Region::Set(self.relation(Relation::Sig(SigId::SEQ_INT), time)),
                )),
                before: Multiplicity::Set,
                after: Multiplicity::Lone,
                right: Box::new(self.extent(element, env, time)?),
                is_seq: true,
            },
        })
    }
}

pub(crate) fn allows(multiplicity: Multiplicity, count: usize) -> bool {
    match multiplicity {
        Multiplicity::Set => true,
        Multiplicity::Lone => count <= 1,
        Multiplicity::One => count == 1,
        Multiplicity::Some => count >= 1,
    }
}

impl Extent {
    pub fn arity(&self) -> usize {
        match self {
            Extent::Of(_, region) => region.arity(),
            Extent::Arrow { left, right, .. } => left.arity() + right.arity(),
        }
    }

    pub fn is_vast(&self) -> bool {
        match self {
            Extent::Of(_, region) => region.is_vast(),
            Extent::Arrow { left, right, .. } => left.is_vast() || right.is_vast(),
        }
    }

    /// Every tuple that a value may hold.
    pub fn build(&self) -> Evaluated<Rc<TupleSet>> {
        match self {
            Extent::Of(_, region) => region.build(),
            Extent::Arrow { left, right, .. } => {
                let side = |side: &Extent| side.build().map(|set| Rc::new(Region::Set(set)));
                Region::Combined(BinaryOp::Product, side(left)?, side(right)?).build()
            }
        }
    }

    pub fn admits(&self, value: &TupleSet) -> Evaluated<bool> {
        Ok(value.arity() as usize == self.arity()
            && value.tuples().all(|tuple| self.contains(tuple))
            && self.is_counted_right(value)?)
    }

    fn contains(&self, tuple: &[Atom]) -> bool {
        match self {
            Extent::Of(_, region) => region.contains(tuple),
            Extent::Arrow { left, right, .. } => {
                let (front, back) = tuple.split_at(left.arity());
                left.contains(front) && right.contains(back)
            }
        }
    }

    fn counts_anything(&self) -> bool {
        match self {
            Extent::Of(multiplicity, _) => *multiplicity != Multiplicity::Set,
            Extent::Arrow { left, before, after, right, .. } => {
                [*before, *after] != [Multiplicity::Set; 2] || left.counts_anything() || right.counts_anything()
            }
        }
    }

    fn is_counted_right(&self, value: &TupleSet) -> Evaluated<bool> {
        match self {
            Extent::Of(multiplicity, _) => Ok(allows(*multiplicity, value.len())),
            Extent::Arrow { left, before, after, right, is_seq } => {
                let is_free =
                    |multiplicity, side: &Extent| multiplicity == Multiplicity::Set && !side.counts_anything();
                Ok((is_free(*after, right) || slices_fit(value, left, *after, right)?)
                    && (is_free(*before, left) || slices_fit(&value.rotate(left.arity()), right, *before, left)?)
                    && (!is_seq || left.build()?.atoms().starts_with(value.column(0).atoms())))
            }
        }
    }
}

/// Whether what follows each tuple of `keys` in `value` has the multiplicity and obeys the arrows in `rest`.
fn slices_fit(value: &TupleSet, keys: &Extent, multiplicity: Multiplicity, rest: &Extent) -> Evaluated<bool> {
    let fits = |slice: &TupleSet| Ok(allows(multiplicity, slice.len()) && rest.is_counted_right(slice)?);
    let mut keys_in_use = 0;
    for key in value.tuples().map(|tuple| &tuple[..keys.arity()]).dedup() {
        keys_in_use += 1;
        if !fits(&value.after(key))? {
            return Ok(false);
        }
    }
    Ok(fits(&TupleSet::empty(rest.arity() as u32))? || keys_in_use == keys.build()?.len())
}

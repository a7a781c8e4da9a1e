//! Types while names are still overloaded: unions of products of signatures, possibly of several arities.
//!
//! After Edwards, Jackson and Torlak, "A type system for object models" (FSE 2004).

use alnico_ir::{Arena, BinaryOp, SigId, Type};
use itertools::{Itertools, iproduct};
use smallvec::{SmallVec, smallvec};

/// Fills every column of the product that stands for the empty relation of some arity.
const NONE: SigId = SigId(u32::MAX);

/// A type of more products than this is widened along the hierarchy, which keeps every operation cheap.
const MANY_PRODUCTS: usize = 48;

/// Past this many even top-level signatures are widened, to `univ`.
const TOO_MANY_PRODUCTS: usize = 256;

pub(crate) type Product = SmallVec<[SigId; 4]>;

/// No product contains another. With neither products nor `is_formula` it is the type of an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ty {
    pub is_formula: bool,
    products: SmallVec<[Product; 1]>,
}

/// The `extends` tree: the parent of each signature.
#[derive(Clone, Debug)]
pub(crate) struct Hierarchy {
    pub parents: Arena<SigId, SigId>,
}

impl Ty {
    pub fn formula() -> Ty {
        Ty { is_formula: true, products: SmallVec::new() }
    }

    pub fn of(columns: &[SigId]) -> Ty {
        Ty { is_formula: false, products: smallvec![Product::from_slice(columns)] }
    }

    pub fn int() -> Ty {
        Ty::of(&[SigId::INT])
    }

    pub fn empty(arity: usize) -> Ty {
        Ty::of(&vec![NONE; arity])
    }

    pub fn is_error(&self) -> bool {
        !self.is_formula && self.products.is_empty()
    }

    pub fn is_relation(&self) -> bool {
        !self.products.is_empty()
    }

    pub fn has_tuples(&self) -> bool {
        self.tuples().next().is_some()
    }

    /// The products that are not empty.
    pub fn tuples(&self) -> impl Iterator<Item = &Product> + Clone {
        self.products.iter().filter(|product| product[0] != NONE)
    }

    pub fn products(&self) -> std::slice::Iter<'_, Product> {
        self.products.iter()
    }

    pub fn arities(&self) -> impl Iterator<Item = usize> {
        self.products.iter().map(|product| product.len()).sorted().dedup()
    }

    /// The greatest arity; a resolved relation has no other.
    pub fn arity(&self) -> usize {
        self.products.iter().map(|product| product.len()).max().unwrap_or(0)
    }

    pub fn has_arity(&self, arity: usize) -> bool {
        self.products.iter().any(|product| product.len() == arity)
    }

    pub fn shares_arity(&self, other: &Ty) -> bool {
        self.products.iter().any(|product| other.has_arity(product.len()))
    }

    pub fn of_arity(&self, arity: usize) -> Ty {
        self.filter(|product| product.len() == arity)
    }

    pub fn of_arities_in(&self, other: &Ty) -> Ty {
        self.filter(|product| other.has_arity(product.len()))
    }

    pub fn filter(&self, keep: impl Fn(&Product) -> bool) -> Ty {
        Ty { is_formula: false, products: self.products.iter().filter(|product| keep(product)).cloned().collect() }
    }

    pub fn without_formula(&self) -> Ty {
        self.filter(|_| true)
    }

    /// The steps that combining the two takes, beyond those of any node.
    pub fn cost_with(&self, other: &Ty) -> usize {
        ((self.products.len() + 2) * (other.products.len() + 2) / 4).saturating_sub(2)
    }

    pub fn transposed(&self) -> Ty {
        let mut ty = self.of_arity(2);
        for product in &mut ty.products {
            product.reverse();
        }
        ty
    }

    pub fn is_integer(&self) -> bool {
        self.has_tuples() && self.tuples().all(|product| matches!(product[..], [SigId::INT | SigId::SEQ_INT]))
    }

    pub fn to_ir(&self) -> Type {
        Type { arity: self.arity() as u32, products: self.tuples().map(|product| product.to_vec()).collect() }
    }
}

impl From<&Type> for Ty {
    fn from(ty: &Type) -> Ty {
        match ty.arity {
            0 => Ty::formula(),
            arity if ty.products.is_empty() => Ty::empty(arity as usize),
            _ => Ty { is_formula: false, products: ty.products.iter().map(|product| product[..].into()).collect() },
        }
    }
}

impl Default for Hierarchy {
    fn default() -> Hierarchy {
        Hierarchy { parents: [SigId::UNIV, SigId::UNIV, SigId::INT, SigId::UNIV].into_iter().collect() }
    }
}

impl Hierarchy {
    pub fn is_within(&self, mut sig: SigId, ancestor: SigId) -> bool {
        if sig == NONE || ancestor == SigId::UNIV {
            return true;
        }
        while sig != ancestor && sig != SigId::UNIV {
            sig = self.parents[sig];
        }
        sig == ancestor
    }

    /// The signature of the atoms that two may share.
    pub fn meet(&self, a: SigId, b: SigId) -> Option<SigId> {
        let lower = if self.is_within(a, b) { Some(a) } else { self.is_within(b, a).then_some(b) };
        lower.filter(|&sig| sig != NONE)
    }

    pub fn meet_products(&self, a: &[SigId], b: &[SigId]) -> Option<Product> {
        if a.len() != b.len() {
            return None;
        }
        a.iter().zip(b).map(|(&a, &b)| self.meet(a, b)).collect()
    }

    pub fn overlap(&self, a: &Ty, b: &Ty) -> bool {
        iproduct!(a.tuples(), b.tuples()).any(|(a, b)| self.meet_products(a, b).is_some())
    }

    pub fn contains(&self, outer: &Ty, inner: &Ty) -> bool {
        inner.tuples().all(|inner| outer.tuples().any(|outer| self.contains_product(outer, inner)))
    }

    /// Whether `value` may be passed for `parameter`.
    pub fn fits(&self, value: &Ty, parameter: &Ty) -> bool {
        value.shares_arity(parameter)
            && (!value.has_tuples() || !parameter.has_tuples() || self.overlap(value, parameter))
    }

    pub fn collect(&self, products: impl IntoIterator<Item = Product>) -> Ty {
        self.extend(Ty::default(), products)
    }

    /// What is in either, whatever its arity.
    pub fn merge(&self, a: Ty, b: &Ty) -> Ty {
        self.extend(Ty { is_formula: a.is_formula || b.is_formula, ..a }, b.products().cloned())
    }

    pub fn intersect(&self, a: &Ty, b: &Ty) -> Ty {
        let pairs = iproduct!(a.products(), b.products()).filter(|(a, b)| a.len() == b.len());
        self.collect(pairs.map(|(a, b)| or_empty(self.meet_products(a, b), a.len())))
    }

    pub fn closure(&self, ty: &Ty) -> Ty {
        let step = ty.of_arity(2);
        let mut closure = step.clone();
        loop {
            let longer = self.binary(BinaryOp::Join, &closure, &step);
            if self.contains(&closure, &longer) {
                return closure;
            }
            closure = self.merge(closure, &longer);
        }
    }

    /// The type of `a op b`, which is an error if no arities fit.
    pub fn binary(&self, op: BinaryOp, a: &Ty, b: &Ty) -> Ty {
        match op {
            BinaryOp::Union | BinaryOp::Override => self.merge(a.of_arities_in(b), &b.of_arities_in(a)),
            BinaryOp::Intersection => self.intersect(a, b),
            BinaryOp::Difference => a.of_arities_in(b),
            _ => self.collect(iproduct!(a.products(), b.products()).filter_map(|(a, b)| {
                let arity = combined_arity(op, a.len(), b.len())?;
                Some(or_empty(self.combine(op, a, b), arity))
            })),
        }
    }

    /// The product that a join, arrow or restriction makes of two, unless it is empty.
    pub fn combine(&self, op: BinaryOp, a: &[SigId], b: &[SigId]) -> Option<Product> {
        let ((&last, front), (&first, back)) = (a.split_last()?, b.split_first()?);
        let chain = |parts: [&[SigId]; 3]| parts.into_iter().flatten().copied().collect();
        match op {
            BinaryOp::Product => (last != NONE && first != NONE).then(|| chain([a, &[], b])),
            BinaryOp::Join => self.meet(last, first).map(|_| chain([front, &[], back])),
            _ => self.meet(last, first).map(|shared| chain([front, &[shared], back])),
        }
    }

    fn contains_product(&self, outer: &[SigId], inner: &[SigId]) -> bool {
        outer.len() == inner.len() && inner.iter().zip(outer).all(|(&inner, &outer)| self.is_within(inner, outer))
    }

    fn extend(&self, mut ty: Ty, products: impl IntoIterator<Item = Product>) -> Ty {
        for product in products {
            if self.insert(&mut ty, product) && ty.products.len() > MANY_PRODUCTS {
                self.widen(&mut ty);
            }
        }
        ty
    }

    fn insert(&self, ty: &mut Ty, product: Product) -> bool {
        let is_new = !ty.products.iter().any(|known| self.contains_product(known, &product));
        if is_new {
            ty.products.retain(|known| !self.contains_product(&product, known));
            ty.products.push(product);
        }
        is_new
    }

    fn widen(&self, ty: &mut Ty) {
        let is_huge = ty.products.len() > TOO_MANY_PRODUCTS;
        let lift = |sig: SigId| match sig {
            NONE => sig,
            _ if self.parents[sig] == SigId::UNIV && !is_huge => sig,
            _ => self.parents[sig],
        };
        if ty.products.iter().flatten().any(|&sig| lift(sig) != sig) {
            for product in std::mem::take(&mut ty.products) {
                self.insert(ty, product.into_iter().map(lift).collect());
            }
        }
    }
}

/// The arity of a join, arrow or restriction, if it takes operands of these arities.
pub(crate) fn combined_arity(op: BinaryOp, left: usize, right: usize) -> Option<usize> {
    match op {
        BinaryOp::Join => Some(left + right - 2).filter(|&arity| arity > 0),
        BinaryOp::Domain => (left == 1).then_some(right),
        BinaryOp::Range => (right == 1).then_some(left),
        _ => Some(left + right),
    }
}

fn or_empty(product: Option<Product>, arity: usize) -> Product {
    product.unwrap_or_else(|| smallvec![NONE; arity])
}

//! Turns the defined fields that depend on time into functions. Every term keeps its meaning.
//!
//! Such a field is no part of the state: it is worked out where it is read, in that state, as a call is.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Document;
use crate::retime::Footprints;
use crate::{
    BinaryOp, Bound, CompareOp, Decl, FieldId, FieldValue, Model, Multiplicity, Owner, Relation, SigId, Term, TermId,
    Type,
};

impl Document {
    /// Afterwards a defined field has the same value in every state.
    pub(super) fn call_timed_definitions(&mut self) {
        // A definition that reads one of these fields is seen to depend on time once it calls the function instead.
        loop {
            let calls = self.model.functions_for_timed_definitions();
            if calls.is_empty() {
                return;
            }
            let mut call = |_: &mut Model, term: &Term| match term {
                Term::Field(id) => calls.get(id).copied(),
                _ => None,
            };
            self.rewrite(true, &mut |model, term, _| model.replace(term, &mut call));
        }
    }
}

impl Model {
    /// Retires each such field, and gives the call that stands for it.
    fn functions_for_timed_definitions(&mut self) -> FxHashMap<FieldId, TermId> {
        let (mut footprints, mut calls) = (Footprints::default(), FxHashMap::default());
        for id in self.fields.ids() {
            let field = &self.fields[id];
            let (&FieldValue::Defined(row), Some(owner)) = (&field.value, field.owner) else { continue };
            if field.is_var || self.sigs[owner.sig].is_var || footprints.of(self, row).is_timed() {
                let (name, ty) = (self.fields[id].name.clone(), self.fields[id].ty.clone());
                let body = self.all_rows(owner, row, &ty);
                let result = (self.bound_of(&ty), ty);
                calls.insert(id, self.add_function(name, Some(result), body));
                self.retire(Relation::Field(id));
            }
        }
        calls
    }

    /// The relation of type `ty` that has each owner followed by its `row`.
    pub fn all_rows(&mut self, owner: Owner, row: TermId, ty: &Type) -> TermId {
        let owners = self.generate(Term::Sig(owner.sig));
        let sig = &self.sigs[owner.sig];
        if sig.multiplicity == Multiplicity::One && !sig.is_var {
            let row = self.substitute(row, &[(owner.this, owners)]);
            return self.binary(BinaryOp::Product, owners, row);
        }
        let mut decls =
            vec![Decl { vars: vec![owner.this], disjoint: false, bound: Bound::Of(Multiplicity::One, owners) }];
        let mut tuple = Vec::new();
        for column in 1..ty.arity as usize {
            let column = self.lasting_column(ty, column);
            // A row that is a number becomes an atom as a bound, where `in` would only compare it.
            let atoms = if ty.arity == 2 { row } else { self.extent_of(&column) };
            let (decl, atom) = self.declare("x", column, Bound::Of(Multiplicity::One, atoms));
            decls.push(decl);
            tuple.push(atom);
        }
        let is_in_row =
            if ty.arity == 2 { Term::Bool(true) } else { Term::Compare(CompareOp::In, self.product_of(tuple), row) };
        let is_in_row = self.generate(is_in_row);
        self.generate(Term::Comprehension(decls, is_in_row))
    }

    /// A type for one column that also holds the atoms of other states, which a definition with a prime may have.
    fn lasting_column(&self, ty: &Type, column: usize) -> Type {
        let lasting = |sig: SigId| if self.sigs[sig].is_var { SigId::UNIV } else { sig };
        Type { arity: 1, products: ty.products.iter().map(|product| vec![lasting(product[column])]).unique().collect() }
    }
}

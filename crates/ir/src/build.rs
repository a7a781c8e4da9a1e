//! Shorthands for generated terms.

use itertools::Itertools;

use crate::{
    BinaryOp, Bound, CompareOp, Decl, Model, Multiplicity, Owner, Quantifier, Relation, SigId, SigKind, Span, Term,
    TermId, Type, VarId, Variable,
};

impl Model {
    pub fn relation_term(&mut self, relation: Relation) -> TermId {
        self.generate(match relation {
            Relation::Sig(sig) => Term::Sig(sig),
            Relation::Field(field) => Term::Field(field),
        })
    }

    pub fn binary(&mut self, op: BinaryOp, left: TermId, right: TermId) -> TermId {
        self.generate(Term::Binary(op, left, right))
    }

    pub fn equal(&mut self, left: TermId, right: TermId) -> TermId {
        self.generate(Term::Compare(CompareOp::Equal, left, right))
    }

    pub fn negation(&mut self, formula: TermId) -> TermId {
        match self.terms[formula] {
            Term::Not(inner) => inner,
            Term::Bool(value) => self.generate(Term::Bool(!value)),
            _ => self.generate(Term::Not(formula)),
        }
    }

    pub fn conjoin(&mut self, formulas: Vec<TermId>) -> TermId {
        self.connective(formulas, true, Term::And)
    }

    pub fn disjoin(&mut self, formulas: Vec<TermId>) -> TermId {
        self.connective(formulas, false, Term::Or)
    }

    /// [`Model::conjoin`], but just `false` if a part is. The other parts are then lost to a reader.
    pub fn all_of(&mut self, formulas: impl IntoIterator<Item = TermId>) -> TermId {
        let formulas = self.unless_decided(formulas, false);
        self.conjoin(formulas)
    }

    /// [`Model::disjoin`], but just `true` if a part is.
    pub fn any_of(&mut self, formulas: impl IntoIterator<Item = TermId>) -> TermId {
        let formulas = self.unless_decided(formulas, true);
        self.disjoin(formulas)
    }

    /// Without declarations, `all` and `some` are their body.
    pub fn quantified(&mut self, quantifier: Quantifier, decls: Vec<Decl>, body: TermId) -> TermId {
        if decls.is_empty() { body } else { self.generate(Term::Quantified(quantifier, decls, body)) }
    }

    pub fn union_of(&mut self, terms: Vec<TermId>, arity: u32) -> TermId {
        let union = terms.into_iter().tree_reduce(|a, b| self.binary(BinaryOp::Union, a, b));
        union.unwrap_or_else(|| self.generate(Term::Empty(arity)))
    }

    /// Of one or more terms.
    pub fn product_of(&mut self, terms: Vec<TermId>) -> TermId {
        terms.into_iter().rev().reduce(|right, left| self.binary(BinaryOp::Product, left, right)).expect("not empty")
    }

    /// Every tuple of a type.
    pub fn extent_of(&mut self, ty: &Type) -> TermId {
        let mut products = Vec::new();
        for product in &ty.products {
            let columns = product.iter().map(|sig| self.generate(Term::Sig(*sig))).collect();
            products.push(self.product_of(columns));
        }
        self.union_of(products, ty.arity)
    }

    /// Any relation of a type.
    pub fn bound_of(&mut self, ty: &Type) -> Bound {
        Bound::Of(Multiplicity::Set, self.extent_of(ty))
    }

    pub fn type_of(&self, relation: Relation) -> Type {
        match relation {
            Relation::Field(field) => self.fields[field].ty.clone(),
            Relation::Sig(sig) => match &self.sigs[sig].kind {
                SigKind::Subset { parents, .. } => {
                    let products = parents.iter().flat_map(|parent| self.type_of(Relation::Sig(*parent)).products);
                    Type { arity: 1, products: products.unique().collect() }
                }
                _ => Type { arity: 1, products: vec![vec![sig]] },
            },
        }
    }

    /// 0 for a formula.
    pub fn arity(&self, term: TermId) -> u32 {
        let of = |term: &TermId| crate::with_stack(|| self.arity(*term));
        match &self.terms[term] {
            Term::Field(field) => self.fields[*field].ty.arity,
            Term::Var(var) => self.vars[*var].ty.arity,
            Term::Call(function, _) => self.functions[*function].result.as_ref().map_or(0, |(_, ty)| ty.arity),
            Term::Empty(arity) => *arity,
            Term::Iden | Term::IntNext | Term::Unary(..) => 2,
            Term::Binary(BinaryOp::Join, left, right) => of(left) + of(right) - 2,
            Term::Binary(BinaryOp::Product, left, right) => of(left) + of(right),
            Term::Binary(BinaryOp::Domain, _, like) | Term::Binary(_, like, _) => of(like),
            Term::Prime(like) | Term::If(_, like, _) | Term::Let(_, _, like) => of(like),
            Term::History(operand) => of(operand) + 1,
            Term::Comprehension(decls, _) => declared(decls).count() as u32,
            Term::Sig(_) | Term::Str(_) | Term::Number(_) | Term::IntMin | Term::IntMax => 1,
            Term::Count(_) | Term::SumOf(_) | Term::Sum(..) | Term::Arithmetic(..) => 1,
            _ => 0,
        }
    }

    /// A new variable: its declaration, and a term for it.
    pub fn declare(&mut self, name: impl Into<String>, ty: Type, bound: Bound) -> (Decl, TermId) {
        let var = self.vars.push(Variable { name: name.into(), span: Span::default(), ty });
        (Decl { vars: vec![var], disjoint: false, bound }, self.generate(Term::Var(var)))
    }

    /// A new variable for one atom of `set`, which is a part of `sig`.
    pub fn declare_atom(&mut self, name: impl Into<String>, sig: SigId, set: TermId) -> (Decl, TermId) {
        self.declare(name, self.type_of(Relation::Sig(sig)), Bound::Of(Multiplicity::One, set))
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

    fn unless_decided(&self, formulas: impl IntoIterator<Item = TermId>, decisive: bool) -> Vec<TermId> {
        let formulas = formulas.into_iter().collect_vec();
        match formulas.iter().find(|&&formula| self.terms[formula] == Term::Bool(decisive)) {
            Some(&constant) => vec![constant],
            None => formulas,
        }
    }

    fn connective(&mut self, mut formulas: Vec<TermId>, unit: bool, make: fn(Vec<TermId>) -> Term) -> TermId {
        formulas.retain(|formula| self.terms[*formula] != Term::Bool(unit));
        match formulas[..] {
            [] => self.generate(Term::Bool(unit)),
            [only] => only,
            _ => self.generate(make(formulas)),
        }
    }
}

/// The variables of some declarations, in order.
pub fn declared(decls: &[Decl]) -> impl Iterator<Item = VarId> {
    decls.iter().flat_map(|decl| decl.vars.iter().copied())
}

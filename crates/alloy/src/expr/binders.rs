//! Quantifiers, comprehensions, sums and `let`.

use std::rc::Rc;

use alnico_ir::{BinaryOp, Bound, CompareOp, Decl, Multiplicity, Quantifier, SigId, Span, Term, TermId};
use alnico_syntax::Diagnostic;
use alnico_syntax::ast::{self, Binder, Expr, Ident};

use super::{CheckedBound, Kind, MAX_ARITY, Node, Typed};
use crate::Checker;
use crate::checker::Value;
use crate::types::Ty;

impl Checker<'_> {
    pub(super) fn infer_let(&mut self, name: &Ident, value: &Expr, body: &Expr, span: Span) -> Rc<Node> {
        let node = self.infer(value);
        let value = self.resolve(&node, &node.ty);
        let outer = self.frame.locals.len();
        let var = self.push_variable(name, &value.ty);
        if self.wants_warnings() {
            self.let_values.insert(var, (node, Ty::default()));
        }
        let body = self.infer(body);
        self.leave(outer, true);
        match self.require_valid(&body) {
            true => Node::new(Kind::Let(var, value.term, body.clone()), body.ty.clone(), span),
            false => Node::error(span),
        }
    }

    pub(super) fn infer_binder(&mut self, binder: Binder, decls: &[ast::Decl], body: &Expr, span: Span) -> Rc<Node> {
        let outer = self.frame.locals.len();
        let (mut checked, mut columns) = (Vec::new(), Vec::new());
        for decl in decls {
            let CheckedBound { bound, ty } = self.variable_bound(decl);
            let atom_set =
                if let (&Bound::Of(Multiplicity::One, set), 1) = (&bound, ty.arity()) { Some(set) } else { None };
            if let (Some(set), [name], 1) = (atom_set, &decl.names[..], decls.len())
                && matches!(binder, Binder::All | Binder::Some | Binder::Comprehension)
                && let Some(atoms) = self.meta_atoms(&ty)
            {
                return self.expand_over_meta(binder, name, Typed { term: set, ty }, &atoms, body, span);
            }
            if atom_set.is_none() && !ty.is_error() && matches!(binder, Binder::Comprehension | Binder::Sum) {
                self.error(decl.bound.span, "a comprehension or `sum` binds single atoms, so this must be a plain set");
            }
            if binder == Binder::Comprehension {
                columns.extend(decl.names.iter().map(|_| ty.clone()));
            }
            let vars = decl.names.iter().map(|name| self.push_variable(name, &ty)).collect();
            checked.push(Decl { vars, disjoint: decl.is_disjoint, bound });
        }
        let node = self.infer(body);
        let is_plain = !decls.iter().any(|decl| decl.is_disjoint);
        self.leave(outer, is_plain && !matches!(binder, Binder::Comprehension | Binder::Sum));
        let quantifier = match binder {
            Binder::All => Quantifier::All,
            Binder::No => Quantifier::No,
            Binder::Some => Quantifier::Some,
            Binder::One => Quantifier::One,
            Binder::Lone => Quantifier::Lone,
            Binder::Sum => {
                let term = Term::Sum(checked, self.resolve_number(&node));
                return self.finish(term, Ty::int(), span);
            }
            Binder::Comprehension => {
                let term = Term::Comprehension(checked, self.resolve_formula(&node));
                let product = |left: Ty, right: Ty| self.environment.hierarchy.binary(BinaryOp::Product, &left, &right);
                let ty = columns.into_iter().take(MAX_ARITY + 1).reduce(product);
                return self.finish(term, ty.unwrap_or_default(), span);
            }
        };
        let term = Term::Quantified(quantifier, checked, self.resolve_formula(&node));
        self.finish(term, Ty::formula(), span)
    }

    /// Takes the locals after the first `outer` out of scope.
    fn leave(&mut self, outer: usize, must_be_used: bool) {
        for local in self.frame.locals.split_off(outer) {
            if must_be_used && !local.is_used && !local.name.starts_with('_') {
                self.warn(Diagnostic::warning(local.span, format!("`{}` is never used", local.name)));
            }
        }
    }

    /// The meta atoms of a type that holds nothing else.
    fn meta_atoms(&self, ty: &Ty) -> Option<Vec<SigId>> {
        let (roots, hierarchy) = (&self.environment.meta_roots, &self.environment.hierarchy);
        let is_meta = |sig| roots.iter().any(|&root| hierarchy.is_within(sig, root));
        (!roots.is_empty() && ty.has_tuples() && ty.tuples().all(|product| is_meta(product[0]))).then(|| {
            let atoms = roots.iter().flat_map(|&root| self.model.children(root));
            atoms.filter(|&atom| hierarchy.overlap(ty, &Ty::of(&[atom]))).collect()
        })
    }

    /// Checks the body once per atom, since the type of `name.value` differs between them.
    fn expand_over_meta(
        &mut self,
        binder: Binder,
        name: &Ident,
        set: Typed,
        atoms: &[SigId],
        body: &Expr,
        span: Span,
    ) -> Rc<Node> {
        let none = self.term(Term::Empty(1), span);
        let mut cases = Vec::new();
        // As in a macro, the body is written for many types.
        self.frame.macro_depth += 1;
        for &sig in atoms {
            self.push_local(name, Value::Node(self.sig_node(sig, name.span)));
            let holds = self.formula(body);
            self.frame.locals.pop();
            let atom = self.term(Term::Sig(sig), name.span);
            let is_member = self.term(Term::Compare(CompareOp::In, atom, set.term), span);
            let case = match binder {
                Binder::All => Term::Implies(is_member, holds),
                Binder::Some => Term::And(vec![is_member, holds]),
                _ => Term::If(self.term(Term::And(vec![is_member, holds]), span), atom, none),
            };
            cases.push(self.term(case, span));
        }
        self.frame.macro_depth -= 1;
        match binder {
            Binder::All => self.finish(Term::And(cases), Ty::formula(), span),
            Binder::Some => self.finish(Term::Or(cases), Ty::formula(), span),
            _ => Node::done(Typed { term: self.union_of(cases, span), ty: set.ty }, span),
        }
    }

    /// The union of some sets.
    pub(crate) fn union_of(&mut self, sets: Vec<TermId>, span: Span) -> TermId {
        let union = sets.into_iter().reduce(|union, set| self.term(Term::Binary(BinaryOp::Union, union, set), span));
        union.unwrap_or_else(|| self.term(Term::Empty(1), span))
    }
}

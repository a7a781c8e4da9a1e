//! Bounding expressions: the right side of a declaration, or of `in` when it has multiplicities.

use alnico_ir::{BinaryOp, Bound, Decl, Multiplicity, SigId, Span, Term, TermId, with_stack};
use alnico_syntax::{Diagnostic, ast};

use super::{Kind, Node, Typed};
use crate::Checker;
use crate::types::Ty;

pub(crate) struct CheckedBound {
    pub bound: Bound,
    pub ty: Ty,
}

pub(crate) fn multiplicity(written: ast::Multiplicity) -> Multiplicity {
    match written {
        ast::Multiplicity::Set => Multiplicity::Set,
        ast::Multiplicity::Lone => Multiplicity::Lone,
        ast::Multiplicity::One => Multiplicity::One,
        ast::Multiplicity::Some => Multiplicity::Some,
    }
}

impl Checker<'_> {
    /// The bound of a declaration. Without a keyword, a set means `one`.
    pub(crate) fn declared_bound(&mut self, expr: &ast::Expr) -> CheckedBound {
        let node = self.infer(expr);
        let mut checked = self.resolve_bound(&node, None);
        if let Bound::Of(multiplicity, _) = &mut checked.bound
            && checked.ty.arity() == 1
            && !matches!(node.kind, Kind::Counted(..))
        {
            *multiplicity = Multiplicity::One;
        }
        checked
    }

    /// Checks a declaration of parameters or bound variables, and brings them into scope.
    pub(crate) fn declare_variables(&mut self, decl: &ast::Decl) -> Decl {
        let CheckedBound { bound, ty } = self.variable_bound(decl);
        let vars = decl.names.iter().map(|name| self.push_variable(name, &ty)).collect();
        Decl { vars, disjoint: decl.is_disjoint, bound }
    }

    pub(super) fn variable_bound(&mut self, decl: &ast::Decl) -> CheckedBound {
        let only_fields = [
            (decl.is_var, "be `var`"),
            (decl.is_private, "be `private`"),
            (decl.is_defined, "be declared with `=`"),
            (decl.has_disjoint_values, "have `disj` after the colon"),
        ];
        for (_, what) in only_fields.into_iter().filter(|(is_used, _)| *is_used) {
            self.error(
                decl.names.first().map_or(decl.bound.span, |name| name.span),
                format!("only a field can {what}"),
            );
        }
        self.declared_bound(&decl.bound)
    }

    /// The body of a function, where multiplicities mean nothing. Its `result` decides only what is otherwise ambiguous.
    pub(crate) fn function_body(&mut self, expr: &ast::Expr, result: &Ty) -> Typed {
        let node = self.infer(expr);
        if !node.has_multiplicity() {
            let declared = self.environment.hierarchy.intersect(&node.ty, result);
            if declared.has_tuples() && !self.is_resolvable(&node) {
                return self.resolve(&node, &declared);
            }
            return self.resolve_relation(&node);
        }
        let CheckedBound { bound, ty } = self.resolve_bound(&node, None);
        Typed { term: self.extent(&bound, node.span), ty }
    }

    fn extent(&mut self, bound: &Bound, span: Span) -> TermId {
        let (left, right) = match bound {
            Bound::Of(_, term) => return *term,
            Bound::Arrow(left, _, _, right) => (self.extent(left, span), right),
            Bound::Seq(element) => (self.term(Term::Sig(SigId::SEQ_INT), span), element),
        };
        let right = self.extent(right, span);
        self.term(Term::Binary(BinaryOp::Product, left, right), span)
    }

    /// `left in right`, where `right` has multiplicities.
    pub(super) fn conforms(&mut self, left: &Node, right: &Node, span: Span) -> Term {
        let extent = if let Kind::Counted(_, operand) = &right.kind { &operand.ty } else { &right.ty };
        if !(self.require_relation(left) && self.same_arity(&left.ty, extent, span)) {
            return Term::Bool(true);
        }
        let overlap = self.environment.hierarchy.intersect(&left.ty, extent);
        let value = self.resolve(left, &left.ty.of_arities_in(extent));
        // The multiplicities count tuples outside the left side's type too, so nothing on the right is irrelevant.
        let bound = self.resolve_bound(right, Some(&overlap).filter(|_| right.is_open));
        self.same_arity(&value.ty, &bound.ty, span);
        Term::Conforms(value.term, bound.bound)
    }

    fn resolve_bound(&mut self, node: &Node, relevant: Option<&Ty>) -> CheckedBound {
        match &node.kind {
            Kind::Counted(multiplicity, operand) => {
                let checked = match multiplicity {
                    Multiplicity::Set => self.resolve_factor(operand, relevant),
                    _ if operand.ty.has_arity(1) => {
                        self.resolve_factor(operand, relevant.or(Some(&operand.ty.of_arity(1))))
                    }
                    _ => {
                        let message =
                            format!("`one`, `lone` and `some` need a set, but this is {}", self.describe(&operand.ty));
                        let help = "put the multiplicity beside an arrow, as in `A -> lone B`";
                        self.report(Diagnostic::error(operand.span, message).with_help(help));
                        CheckedBound { bound: Bound::Of(*multiplicity, self.failure().term), ty: Ty::default() }
                    }
                };
                match checked.bound {
                    Bound::Of(_, term) => CheckedBound { bound: Bound::Of(*multiplicity, term), ..checked },
                    _ => checked,
                }
            }
            _ => self.resolve_factor(node, relevant),
        }
    }

    /// A bound with no multiplicity at its top.
    fn resolve_factor(&mut self, node: &Node, relevant: Option<&Ty>) -> CheckedBound {
        let indices = Ty::of(&[SigId::SEQ_INT]);
        let mut operands = |left: Option<&Node>, right: &Node| {
            let left_ty = left.map_or(&indices, |left| &left.ty);
            let parts = relevant
                .map(|part| self.environment.hierarchy.relevant_operands(BinaryOp::Product, left_ty, &right.ty, part));
            let (for_left, for_right) = parts.unzip();
            let left = left.map(|left| with_stack(|| self.resolve_factor(left, for_left.as_ref())));
            let right = with_stack(|| self.resolve_factor(right, for_right.as_ref()));
            let ty = self.environment.hierarchy.binary(
                BinaryOp::Product,
                left.as_ref().map_or(&indices, |left| &left.ty),
                &right.ty,
            );
            (left.map(|left| Box::new(left.bound)), Box::new(right.bound), ty)
        };
        let (m, n, (left, right, ty)) = match &node.kind {
            Kind::Arrow(left, m, n, right) => (*m, *n, operands(Some(left), right)),
            Kind::Seq(element) => (Multiplicity::Set, Multiplicity::Set, operands(None, element)),
            _ => {
                let value = match relevant {
                    Some(relevant) => self.resolve(node, relevant),
                    None => self.resolve_relation(node),
                };
                return CheckedBound { bound: Bound::Of(Multiplicity::Set, value.term), ty: value.ty };
            }
        };
        let bound = match left {
            Some(left) => Bound::Arrow(left, m, n, right),
            None => Bound::Seq(right),
        };
        CheckedBound { bound, ty }
    }
}

//! The upward pass over operators.

use std::rc::Rc;

use alnico_ir::{
    ArithmeticOp, BinaryOp, CompareOp, Multiplicity, Quantifier, SigId, Span, TemporalBinaryOp, TemporalOp, Term,
    TermId, UnaryOp, with_stack,
};
use alnico_syntax::Diagnostic;
use alnico_syntax::ast::{self, Comparison, Expr, ExprKind};

use super::{Kind, MAX_ARITY, MAX_HEIGHT, Node, Typed, multiplicity};
use crate::Checker;
use crate::types::Ty;

impl Checker<'_> {
    pub(crate) fn infer(&mut self, expr: &Expr) -> Rc<Node> {
        if !self.spend(1, expr.span) {
            return Node::error(expr.span);
        }
        let node = with_stack(|| self.infer_kind(expr));
        let excess = match () {
            _ if node.height > MAX_HEIGHT => format!("this expands to more than the limit of {MAX_HEIGHT} levels"),
            _ if node.ty.arity() > MAX_ARITY => format!("this has more than the limit of {MAX_ARITY} columns"),
            _ => return node,
        };
        self.error(expr.span, excess);
        Node::error(expr.span)
    }

    fn infer_kind(&mut self, expr: &Expr) -> Rc<Node> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Name(name) => self.infer_name(name, false),
            ExprKind::Global(name) => self.infer_name(name, true),
            ExprKind::Number(value) => self.finish(Term::Number(*value), Ty::int(), span),
            ExprKind::Str(text) => self.finish(Term::Str(text.clone()), Ty::of(&[SigId::STRING]), span),
            ExprKind::Unary(op, operand) => self.infer_unary(*op, operand, span),
            ExprKind::Binary(op, left, right) => self.infer_binary(*op, left, right, span),
            ExprKind::Arrow(left, m, n, right) => {
                let (left, right) = (self.infer(left), self.infer(right));
                self.arrow(left, multiplicity(*m), multiplicity(*n), right, span)
            }
            ExprKind::Apply(target, arguments) => {
                let target = self.infer(target);
                arguments.iter().fold(target, |target, argument| {
                    let argument = self.infer(argument);
                    self.apply(argument, target, span)
                })
            }
            ExprKind::Block(members) => match &members[..] {
                [] => self.finish(Term::Bool(true), Ty::formula(), span),
                [only] => self.infer(only),
                _ => {
                    self.warn_of_juxtaposition(members);
                    self.connect(Term::And, members, span)
                }
            },
            ExprKind::And(members) => self.connect(Term::And, members, span),
            ExprKind::Or(members) => self.connect(Term::Or, members, span),
            ExprKind::If(condition, then, otherwise) => self.infer_conditional(condition, then, otherwise, span),
            ExprKind::Let(name, value, body) => self.infer_let(name, value, body, span),
            ExprKind::Binder(binder, decls, body) => self.infer_binder(*binder, decls, body, span),
            ExprKind::Foreign(..) => {
                self.error(span, "this form cannot be used here");
                Node::error(span)
            }
        }
    }

    pub(super) fn finish(&mut self, term: Term, ty: Ty, span: Span) -> Rc<Node> {
        Node::done(Typed { term: self.term(term, span), ty }, span)
    }

    fn connect(&mut self, connective: fn(Vec<TermId>) -> Term, members: &[Expr], span: Span) -> Rc<Node> {
        let members = members.iter().map(|member| self.formula(member)).collect();
        self.finish(connective(members), Ty::formula(), span)
    }

    fn infer_unary(&mut self, op: ast::UnaryOp, operand: &Expr, span: Span) -> Rc<Node> {
        use ast::UnaryOp as Op;
        let operand = self.infer(operand);
        let (term, ty) = match op {
            Op::Not => (Term::Not(self.resolve_formula(&operand)), Ty::formula()),
            Op::Always => self.temporal(TemporalOp::Always, &operand),
            Op::Eventually => self.temporal(TemporalOp::Eventually, &operand),
            Op::After => self.temporal(TemporalOp::After, &operand),
            Op::Historically => self.temporal(TemporalOp::Historically, &operand),
            Op::Once => self.temporal(TemporalOp::Once, &operand),
            Op::Before => self.temporal(TemporalOp::Before, &operand),
            Op::No => (Term::Test(Quantifier::No, self.resolve_relation(&operand).term), Ty::formula()),
            Op::Count => (Term::Count(self.resolve_relation(&operand).term), Ty::int()),
            Op::SumOf => return self.sum_of(&operand, span),
            _ if !self.require_relation(&operand) => return Node::error(span),
            Op::Multiplicity(m) => {
                let ty = if m == ast::Multiplicity::Set { operand.ty.without_formula() } else { Ty::formula() };
                return Node::new(Kind::Counted(multiplicity(m), operand), ty, span);
            }
            Op::Seq => {
                let ty = self.environment.hierarchy.binary(BinaryOp::Product, &Ty::of(&[SigId::SEQ_INT]), &operand.ty);
                return Node::new(Kind::Seq(operand), ty, span);
            }
            Op::Prime => return Node::new(Kind::Prime(operand.clone()), operand.ty.without_formula(), span),
            Op::Transpose => return self.relational_unary(UnaryOp::Transpose, operand, span),
            Op::Closure => return self.relational_unary(UnaryOp::Closure, operand, span),
            Op::ReflexiveClosure => return self.relational_unary(UnaryOp::ReflexiveClosure, operand, span),
        };
        self.finish(term, ty, span)
    }

    fn temporal(&mut self, op: TemporalOp, operand: &Node) -> (Term, Ty) {
        (Term::Temporal(op, self.resolve_formula(operand)), Ty::formula())
    }

    fn relational_unary(&mut self, op: UnaryOp, operand: Rc<Node>, span: Span) -> Rc<Node> {
        if !self.spend(operand.ty.cost_with(&operand.ty), span) {
            return Node::error(span);
        }
        let ty = self.unary_type(op, &operand.ty);
        if ty.is_error() {
            self.error(
                span,
                format!("this needs a binary relation, but its operand is {}", self.describe(&operand.ty)),
            );
            return Node::error(span);
        }
        Node::new(Kind::Unary(op, operand), ty, span)
    }

    pub(super) fn unary_type(&self, op: UnaryOp, operand: &Ty) -> Ty {
        match op {
            UnaryOp::Transpose => operand.transposed(),
            UnaryOp::ReflexiveClosure if operand.has_arity(2) => Ty::of(&[SigId::UNIV; 2]),
            _ => self.environment.hierarchy.closure(operand),
        }
    }

    fn infer_binary(&mut self, op: ast::BinaryOp, left: &Expr, right: &Expr, span: Span) -> Rc<Node> {
        use ast::BinaryOp as Op;
        let literals = (&left.kind, &right.kind);
        let (left, right) = (self.infer(left), self.infer(right));
        let mut logical = |connective: &dyn Fn(&mut Self, TermId, TermId) -> Term| {
            let (left, right) = (self.resolve_formula(&left), self.resolve_formula(&right));
            let term = connective(self, left, right);
            self.finish(term, Ty::formula(), span)
        };
        match op {
            Op::Then => {
                logical(&|this, a, b| Term::And(vec![a, this.term(Term::Temporal(TemporalOp::After, b), right.span)]))
            }
            Op::Iff => logical(&|_, a, b| Term::Iff(a, b)),
            Op::Implies => logical(&|_, a, b| Term::Implies(a, b)),
            Op::Until => logical(&|_, a, b| Term::TemporalBinary(TemporalBinaryOp::Until, a, b)),
            Op::Releases => logical(&|_, a, b| Term::TemporalBinary(TemporalBinaryOp::Releases, a, b)),
            Op::Since => logical(&|_, a, b| Term::TemporalBinary(TemporalBinaryOp::Since, a, b)),
            Op::Triggered => logical(&|_, a, b| Term::TemporalBinary(TemporalBinaryOp::Triggered, a, b)),
            Op::Compare { op, is_negated } => {
                let comparison = self.compare(op, is_negated, &left, &right, span);
                let term = if is_negated { Term::Not(self.term(comparison, span)) } else { comparison };
                self.finish(term, Ty::formula(), span)
            }
            Op::ShiftLeft => self.arithmetic(ArithmeticOp::ShiftLeft, &left, &right, span),
            Op::ShiftRight => self.arithmetic(ArithmeticOp::ShiftRight, &left, &right, span),
            Op::ShiftRightUnsigned => self.arithmetic(ArithmeticOp::ShiftRightUnsigned, &left, &right, span),
            Op::Add => self.arithmetic(ArithmeticOp::Add, &left, &right, span),
            Op::Subtract => self.arithmetic(ArithmeticOp::Subtract, &left, &right, span),
            Op::Multiply => self.arithmetic(ArithmeticOp::Multiply, &left, &right, span),
            Op::Divide => self.arithmetic(ArithmeticOp::Divide, &left, &right, span),
            Op::Remainder => self.arithmetic(ArithmeticOp::Remainder, &left, &right, span),
            Op::Difference => {
                let difference = self.relational(BinaryOp::Difference, left, right, span);
                match literals {
                    (ExprKind::Number(0), &ExprKind::Number(half)) if half > 0 && half.count_ones() == 1 => {
                        self.minimum_if_half_range(half, &difference)
                    }
                    _ => difference,
                }
            }
            Op::Union => self.relational(BinaryOp::Union, left, right, span),
            Op::Override => self.relational(BinaryOp::Override, left, right, span),
            Op::Intersection => self.relational(BinaryOp::Intersection, left, right, span),
            Op::Domain => self.relational(BinaryOp::Domain, left, right, span),
            Op::Range => self.relational(BinaryOp::Range, left, right, span),
            Op::Join => self.apply(left, right, span),
        }
    }

    /// The text `0 - 8` is the least integer at bit width 4, and a set difference at any other.
    fn minimum_if_half_range(&mut self, half: i64, difference: &Node) -> Rc<Node> {
        let span = difference.span;
        let [below, greatest, least] =
            [Term::Number(half - 1), Term::IntMax, Term::IntMin].map(|term| self.term(term, span));
        let is_half_range = self.term(Term::Compare(CompareOp::Equal, below, greatest), span);
        let difference = self.resolve_relation(difference).term;
        self.finish(Term::If(is_half_range, least, difference), Ty::int(), span)
    }

    fn arithmetic(&mut self, op: ArithmeticOp, left: &Node, right: &Node, span: Span) -> Rc<Node> {
        let term = Term::Arithmetic(op, self.resolve_number(left), self.resolve_number(right));
        self.finish(term, Ty::int(), span)
    }

    fn compare(&mut self, op: Comparison, is_negated: bool, left: &Node, right: &Node, span: Span) -> Term {
        let op = match op {
            Comparison::In if !is_negated && (right.has_multiplicity() || matches!(right.kind, Kind::Counted(..))) => {
                return self.conforms(left, right, span);
            }
            Comparison::In => return self.compare_sets(CompareOp::In, left, right, span),
            Comparison::Equal => return self.compare_sets(CompareOp::Equal, left, right, span),
            Comparison::Less => CompareOp::Less,
            Comparison::LessEqual => CompareOp::LessEqual,
            Comparison::Greater => CompareOp::Greater,
            Comparison::GreaterEqual => CompareOp::GreaterEqual,
        };
        Term::Compare(op, self.resolve_number(left), self.resolve_number(right))
    }

    fn compare_sets(&mut self, op: CompareOp, left: &Node, right: &Node, span: Span) -> Term {
        if op == CompareOp::Equal && left.ty == Ty::formula() && right.ty == Ty::formula() {
            self.report(Diagnostic::error(span, "`=` compares sets, not formulas").with_help("write `iff`"));
            return Term::Bool(true);
        }
        if !(self.require_relation(left) & self.require_relation(right) && self.same_arity(&left.ty, &right.ty, span)) {
            return Term::Bool(true);
        }
        let overlap = self.environment.hierarchy.intersect(&left.ty, &right.ty);
        let (for_left, for_right) = match op {
            CompareOp::Equal if overlap.has_tuples() => (overlap.clone(), overlap),
            CompareOp::Equal => (left.ty.of_arities_in(&right.ty), right.ty.of_arities_in(&left.ty)),
            _ => (left.ty.of_arities_in(&right.ty), overlap),
        };
        let (left, right) = (self.resolve(left, &for_left), self.resolve(right, &for_right));
        if self.same_arity(&left.ty, &right.ty, span) {
            self.warn_of_comparison(&left, &right, span);
        }
        Term::Compare(op, left.term, right.term)
    }

    /// Whether two types share an arity. If not, and neither is an error, that is reported.
    pub(super) fn same_arity(&mut self, left: &Ty, right: &Ty, span: Span) -> bool {
        let is_same = left.shares_arity(right);
        if !is_same && !left.is_error() && !right.is_error() {
            let (left, right) = (self.describe(left), self.describe(right));
            self.error(
                span,
                format!("the two sides need the same number of columns, but one is {left} and the other {right}"),
            );
        }
        is_same
    }

    fn arrow(&mut self, left: Rc<Node>, m: Multiplicity, n: Multiplicity, right: Rc<Node>, span: Span) -> Rc<Node> {
        let is_plain =
            (m, n) == (Multiplicity::Set, Multiplicity::Set) && !left.has_multiplicity() && !right.has_multiplicity();
        let product = self.relational(BinaryOp::Product, left.clone(), right.clone(), span);
        if is_plain || product.ty.is_error() {
            return product;
        }
        Node::new(Kind::Arrow(left, m, n, right), product.ty.clone(), span)
    }

    fn relational(&mut self, op: BinaryOp, left: Rc<Node>, right: Rc<Node>, span: Span) -> Rc<Node> {
        if !(self.require_relation(&left) & self.require_relation(&right)
            && self.spend(left.ty.cost_with(&right.ty), span))
        {
            return Node::error(span);
        }
        let ty = self.environment.hierarchy.binary(op, &left.ty, &right.ty);
        if ty.is_error() {
            self.report_arities(op, &left.ty, &right.ty, span);
            return Node::error(span);
        }
        Node::new(Kind::Binary(op, left, right), ty, span)
    }

    /// Says why `op` does not take operands of these types.
    pub(super) fn report_arities(&mut self, op: BinaryOp, left: &Ty, right: &Ty, span: Span) {
        let (a, b) = (self.describe(left), self.describe(right));
        let mut error = match op {
            BinaryOp::Join => Diagnostic::error(span, format!("cannot join {a} with {b}: one side must be a relation")),
            BinaryOp::Domain => Diagnostic::error(span, format!("the left of `<:` must be a set, not {a}")),
            BinaryOp::Range => Diagnostic::error(span, format!("the right of `:>` must be a set, not {b}")),
            _ => {
                self.same_arity(left, right, span);
                return;
            }
        };
        if op == BinaryOp::Join && matches!(self.frame.place, crate::checker::Place::SigBody(_)) {
            error = error.with_help("here a field `f` of the signature means `this.f`; write `@f` for the whole field");
        }
        self.report(error);
    }

    fn infer_conditional(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr, span: Span) -> Rc<Node> {
        let condition = self.formula(condition);
        let (then, otherwise) = (self.infer(then), self.infer(otherwise));
        if !(self.require_valid(&then) & self.require_valid(&otherwise)) {
            return Node::error(span);
        }
        let ty = self.conditional_type(&then.ty, &otherwise.ty, span);
        if ty.is_error() { Node::error(span) } else { Node::new(Kind::If(condition, then, otherwise), ty, span) }
    }

    pub(super) fn conditional_type(&mut self, then: &Ty, otherwise: &Ty, span: Span) -> Ty {
        let mut ty = self.environment.hierarchy.binary(BinaryOp::Union, then, otherwise);
        ty.is_formula = then.is_formula && otherwise.is_formula;
        if ty.is_error() && !then.is_error() && !otherwise.is_error() {
            let (then, otherwise) = (self.describe(then), self.describe(otherwise));
            self.error(span, format!("the branches do not match: one is {then} and the other {otherwise}"));
        }
        ty
    }
}

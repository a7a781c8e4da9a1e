//! What is legal in an expression but probably not meant. None of it changes a verdict.

use alnico_ir::{BinaryOp, Span, Term, TermId, UnaryOp, VarId, with_stack};
use alnico_syntax::ast::Expr;
use alnico_syntax::{Diagnostic, Dialect, PRIMES};
use itertools::Itertools;

use super::{Kind, Node, Typed};
use crate::Checker;
use crate::types::Ty;

impl Checker<'_> {
    pub(super) fn warn_of_binary(
        &mut self,
        op: BinaryOp,
        left: &Typed,
        right: &Typed,
        ty: &Ty,
        relevant: &Ty,
        span: Span,
    ) {
        if !self.wants_warnings() {
            return;
        }
        if !left.ty.has_tuples() || !right.ty.has_tuples() {
            if op == BinaryOp::Product && left.ty.has_tuples() != right.ty.has_tuples() {
                let (idle, empty) = if left.ty.has_tuples() { ("left", "right") } else { ("right", "left") };
                let message = format!("the {idle} of this `->` cannot matter, since the {empty} is always empty");
                self.warn(Diagnostic::warning(span, message));
            }
            return;
        }
        let types = |this: &Self| format!("{} and {}", this.describe(&left.ty), this.describe(&right.ty));
        let message = match op {
            BinaryOp::Join if !ty.has_tuples() => format!("this join of {} is always empty", types(self)),
            _ if !ty.has_tuples() => format!("this is always empty, since its operands are {}", types(self)),
            BinaryOp::Union | BinaryOp::Difference if self.is_arithmetic(left, right) => {
                let (symbol, name, function) =
                    if op == BinaryOp::Union { ("+", "union", "plus") } else { ("-", "difference", "minus") };
                let warning = Diagnostic::warning(span, format!("`{symbol}` is set {name}, also between numbers"));
                return self.warn(warning.with_help(format!("for arithmetic write `{function}[a, b]`")));
            }
            BinaryOp::Difference if !self.environment.hierarchy.overlap(&left.ty, &right.ty) => {
                format!("this removes nothing, since its operands are {}", types(self))
            }
            BinaryOp::Union | BinaryOp::Override => {
                let spans = [left, right].map(|operand| self.model.terms.span(operand.term));
                if self.environment.hierarchy.overlap(ty, relevant) {
                    // The right side of `++` takes tuples away, whether or not its own matter.
                    self.warn_if_irrelevant(&left.ty, relevant, spans[0]);
                    self.warn_if_irrelevant(&right.ty, if op == BinaryOp::Union { relevant } else { ty }, spans[1]);
                }
                return;
            }
            _ => return,
        };
        self.warn(Diagnostic::warning(span, message));
    }

    pub(super) fn warn_if_irrelevant(&mut self, ty: &Ty, relevant: &Ty, span: Span) {
        if self.wants_warnings()
            && ty.has_tuples()
            && relevant.has_tuples()
            && !self.environment.hierarchy.overlap(ty, relevant)
        {
            let message =
                format!("this is {}, which cannot matter where {} does", self.describe(ty), self.describe(relevant));
            self.warn(Diagnostic::warning(span, message));
        }
    }

    /// Notes that `relevant` can matter where `var` is used, if it is the variable of a `let`.
    pub(super) fn note_use(&mut self, var: VarId, relevant: &Ty) {
        if let Some((_, so_far)) = self.let_values.get_mut(&var).filter(|_| !self.is_trial) {
            *so_far = self.environment.hierarchy.merge(std::mem::take(so_far), relevant);
        }
    }

    /// Once the body of a `let` is resolved, warns of the parts of its value that can matter to none of its uses.
    pub(super) fn warn_of_let_value(&mut self, var: VarId) {
        if !self.is_trial
            && let Some((value, relevant)) = self.let_values.remove(&var)
            && self.environment.hierarchy.overlap(&value.ty, &relevant)
        {
            self.warn_of_irrelevant_parts(&value, &relevant);
        }
    }

    fn warn_of_irrelevant_parts(&mut self, node: &Node, relevant: &Ty) {
        if !self.environment.hierarchy.overlap(&node.ty, relevant) {
            return self.warn_if_irrelevant(&node.ty, relevant, node.span);
        }
        let parts = match &node.kind {
            Kind::If(_, a, b) | Kind::Binary(BinaryOp::Union, a, b) => vec![a, b],
            Kind::Prime(a) | Kind::Let(_, _, a) | Kind::Binary(BinaryOp::Override | BinaryOp::Difference, a, _) => {
                vec![a]
            }
            _ => Vec::new(),
        };
        for part in parts {
            with_stack(|| self.warn_of_irrelevant_parts(part, relevant));
        }
    }

    pub(super) fn warn_of_closure(&mut self, op: UnaryOp, operand: &Ty, span: Span) {
        if op != UnaryOp::Transpose
            && self.wants_warnings()
            && operand.has_tuples()
            && !self.environment.hierarchy.binary(BinaryOp::Join, operand, operand).has_tuples()
        {
            let message =
                format!("this closure finds no longer path, since {} cannot follow itself", self.describe(operand));
            self.warn(Diagnostic::warning(span, message));
        }
    }

    pub(super) fn warn_of_comparison(&mut self, left: &Typed, right: &Typed, span: Span) {
        if !self.wants_warnings() {
            return;
        }
        let text = |value: &Typed| self.sources.snippet(self.model.terms.span(value.term));
        if left.ty.has_tuples() && right.ty.has_tuples() && !self.environment.hierarchy.overlap(&left.ty, &right.ty) {
            let message = format!(
                "the two sides have nothing in common: {} and {}",
                self.describe(&left.ty),
                self.describe(&right.ty)
            );
            self.warn(Diagnostic::warning(span, message));
        } else if text(left) == text(right) && self.is_same(left.term, right.term, &mut 64) {
            // In DynAlloy, `x' = x'` is how an action lets `x` take any value.
            if self.environment.dialect != Dialect::Alloy5 || !text(left).ends_with(PRIMES) {
                self.warn(Diagnostic::warning(span, "the two sides are the same"));
            }
        }
    }

    pub(super) fn warn_of_juxtaposition(&mut self, members: &[Expr]) {
        for (first, second) in members.iter().tuple_windows().filter(|(a, b)| a.span.file == b.span.file) {
            let gap = Span { start: first.span.end, end: second.span.start, ..first.span };
            // Two or more spaces, or a closing brace, show that the author meant two formulas.
            if gap.end >= gap.start && gap.end - gap.start <= 1 && !first.span.is_generated() {
                let is_apart = self.sources.snippet(gap).contains(['\n', '\r', '\t'])
                    || self.sources.snippet(first.span).ends_with('}');
                if !is_apart {
                    let warning = Diagnostic::warning(
                        second.span,
                        "this is a second formula on the line, joined to the first by `and`",
                    );
                    self.warn(warning.with_help("write `and`, or the operator that is missing"));
                }
            }
        }
    }

    /// Whether both are integers, and look more like numbers than like sets of them.
    fn is_arithmetic(&self, left: &Typed, right: &Typed) -> bool {
        let (a, b) = (&self.model.terms[left.term], &self.model.terms[right.term]);
        let is_computed =
            |term: &Term| matches!(term, Term::Count(_) | Term::SumOf(_) | Term::Sum(..) | Term::Arithmetic(..));
        let is_single = |term: &Term| matches!(term, Term::Var(_) | Term::Binary(BinaryOp::Join, ..));
        let is_step = is_single(a) && matches!(b, Term::Number(1..));
        left.ty.is_integer() && right.ty.is_integer() && (is_computed(a) || is_computed(b) || is_step)
    }

    /// Whether two terms are equal apart from their places. It gives up after `budget` nodes.
    fn is_same(&self, a: TermId, b: TermId, budget: &mut u32) -> bool {
        let (a, b) = (&self.model.terms[a], &self.model.terms[b]);
        *budget = budget.saturating_sub(1);
        *budget > 0
            && a.map_children(|_| TermId(0)) == b.map_children(|_| TermId(0))
            && a.children().into_iter().zip(b.children()).all(|(a, b)| self.is_same(a, b, budget))
    }
}

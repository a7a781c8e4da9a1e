//! The downward pass: nodes in, terms out.

use std::rc::Rc;

use alnico_ir::{BinaryOp, Multiplicity, Quantifier, Span, Term, TermId, with_stack};
use alnico_syntax::Diagnostic;

use super::{Call, Kind, Node, Typed};
use crate::Checker;
use crate::types::Ty;

/// Past this, the relevant types of operands are worked out only to pick readings, and not for warnings.
const MAX_WARNING_COST: usize = 256;

impl Checker<'_> {
    /// Picks the readings in `node` that suit `relevant`. If the result's type is an error, that has been reported.
    pub(crate) fn resolve(&mut self, node: &Node, relevant: &Ty) -> Typed {
        if self.is_trial && !self.spend(1, node.span) {
            return self.failure();
        }
        self.penalty = self.penalty.saturating_add(node.own_penalty);
        let value = with_stack(|| self.resolve_kind(node, relevant));
        self.note_type(node.span, &value.ty);
        value
    }

    pub(crate) fn resolve_formula(&mut self, node: &Node) -> TermId {
        if node.ty.is_formula {
            return self.resolve(node, &Ty::formula()).term;
        }
        if self.require_valid(node) {
            let message = format!("a formula is needed here, but this is {}", self.describe(&node.ty));
            let help = "compare it with something, or put `some` or `no` before it";
            self.report(Diagnostic::error(node.span, message).with_help(help));
        }
        self.failure().term
    }

    /// Resolves a relation that nothing narrows.
    pub(crate) fn resolve_relation(&mut self, node: &Node) -> Typed {
        if self.require_relation(node) { self.resolve(node, &node.ty.without_formula()) } else { self.failure() }
    }

    pub(super) fn resolve_of_arity(&mut self, node: &Node, arity: usize) -> Typed {
        if node.ty.has_arity(arity) {
            return self.resolve(node, &node.ty.of_arity(arity));
        }
        if self.require_relation(node) {
            let wanted = if arity == 1 { "a set" } else { "a binary relation" };
            self.error(node.span, format!("{wanted} is needed here, but this is {}", self.describe(&node.ty)));
        }
        self.failure()
    }

    pub(super) fn resolve_number(&mut self, node: &Node) -> TermId {
        if self.environment.hierarchy.overlap(&node.ty, &Ty::int()) {
            return self.resolve(node, &Ty::int()).term;
        }
        if self.require_valid(node) {
            let mut error = Diagnostic::error(
                node.span,
                format!("an integer is needed here, but this is {}", self.describe(&node.ty)),
            );
            if node.ty.is_relation() {
                error = error.with_help("`#e` counts a set, and `util/ordering` compares atoms with `lt` and `gt`");
            }
            self.report(error);
        }
        self.failure().term
    }

    /// Whether the node has some reading. If not, that is reported.
    pub(super) fn require_valid(&mut self, node: &Node) -> bool {
        if node.ty.is_error() {
            self.resolve(node, &node.ty);
        }
        !node.ty.is_error()
    }

    /// Whether the node has a reading that is a relation. If not, that is reported.
    pub(crate) fn require_relation(&mut self, node: &Node) -> bool {
        if !node.ty.is_relation() && self.require_valid(node) {
            self.error(node.span, "a set or relation is needed here, but this is a formula");
        }
        node.ty.is_relation()
    }

    /// What stands in for an expression with an error.
    pub(crate) fn failure(&mut self) -> Typed {
        self.typed(Term::Bool(true), Ty::default(), Span::default())
    }

    pub(super) fn typed(&mut self, term: Term, ty: Ty, span: Span) -> Typed {
        Typed { term: self.term(term, span), ty }
    }

    fn resolve_kind(&mut self, node: &Node, relevant: &Ty) -> Typed {
        let (term, ty) = match &node.kind {
            Kind::Error => return self.failure(),
            Kind::Done(term) => return Typed { term: *term, ty: node.ty.clone() },
            Kind::Leaf(term, definition) => {
                if !matches!(term, Term::Var(var) if self.model.vars[*var].name == "this") {
                    self.refer(node.span, *definition);
                }
                if let Term::Var(var) = term {
                    self.note_use(*var, relevant);
                }
                (term.clone(), node.ty.clone())
            }
            Kind::Unary(op, operand) => {
                let operand =
                    self.resolve(operand, &self.environment.hierarchy.relevant_operand(*op, &operand.ty, relevant));
                self.warn_of_closure(*op, &operand.ty, node.span);
                (
                    Term::Unary(*op, operand.term),
                    if node.is_open { self.unary_type(*op, &operand.ty) } else { node.ty.clone() },
                )
            }
            Kind::Prime(operand) => {
                let operand = self.resolve(operand, relevant);
                (Term::Prime(operand.term), operand.ty)
            }
            Kind::Binary(op, left, right) => return self.resolve_binary(node, *op, left, right, relevant),
            Kind::Counted(Multiplicity::Lone, operand) => self.test(Quantifier::Lone, operand),
            Kind::Counted(Multiplicity::One, operand) => self.test(Quantifier::One, operand),
            Kind::Counted(Multiplicity::Some, operand) => self.test(Quantifier::Some, operand),
            Kind::Counted(Multiplicity::Set, _) | Kind::Arrow(..) | Kind::Seq(_) => {
                self.error(node.span, "a multiplicity can stand only in a declaration or to the right of `in`");
                return self.failure();
            }
            Kind::If(condition, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|branch| {
                    let mut part = self.environment.hierarchy.intersect(&branch.ty, relevant);
                    part.is_formula = relevant.is_formula && node.ty.is_formula;
                    let value = self.resolve(branch, &part);
                    self.warn_if_irrelevant(&value.ty, relevant, branch.span);
                    value
                });
                (
                    Term::If(*condition, then.term, otherwise.term),
                    self.conditional_type(&then.ty, &otherwise.ty, node.span),
                )
            }
            Kind::Let(var, value, body) => {
                let body = self.resolve(body, relevant);
                self.warn_of_let_value(*var);
                (Term::Let(*var, *value, body.term), body.ty)
            }
            Kind::Call(call) if node.ty.is_error() => {
                self.report_call(call, node.span);
                return self.failure();
            }
            Kind::Call(call) => self.resolve_call(call),
            Kind::Partial(callee, arguments) if node.ty.is_error() => {
                self.report_partial(*callee, arguments.len(), node.span);
                return self.failure();
            }
            Kind::Partial(_, arguments) => (self.disjoint(arguments, node.span), Ty::formula()),
            Kind::Choice(name, readings) => return self.resolve_choice(node, *name, readings, relevant),
        };
        self.typed(term, ty, node.span)
    }

    fn test(&mut self, quantifier: Quantifier, operand: &Node) -> (Term, Ty) {
        (Term::Test(quantifier, self.resolve_relation(operand).term), Ty::formula())
    }

    fn resolve_binary(&mut self, node: &Node, op: BinaryOp, left: &Node, right: &Node, relevant: &Ty) -> Typed {
        if node.ty.is_error() {
            if right.ty.is_relation() {
                self.report_arities(op, &left.ty, &right.ty, node.span);
            } else {
                self.error(node.span, "this is a formula, so it takes no more arguments and cannot be joined");
            }
            return self.failure();
        }
        let (a, b) = match node.is_open || self.wants_warnings() && node.ty.cost_with(relevant) < MAX_WARNING_COST {
            true => {
                let (for_left, for_right) =
                    self.environment.hierarchy.relevant_operands(op, &left.ty, &right.ty, relevant);
                (self.resolve(left, &for_left), self.resolve(right, &for_right))
            }
            false => (self.resolve(left, &left.ty), self.resolve(right, &right.ty)),
        };
        if a.ty.is_error() || b.ty.is_error() {
            return self.failure();
        }
        let ty = if node.is_open { self.environment.hierarchy.binary(op, &a.ty, &b.ty) } else { node.ty.clone() };
        match ty.is_error() {
            true => self.report_arities(op, &a.ty, &b.ty, node.span),
            false => self.warn_of_binary(op, &a, &b, &ty, relevant, node.span),
        }
        self.typed(Term::Binary(op, a.term, b.term), ty, node.span)
    }

    fn resolve_call(&mut self, call: &Call) -> (Term, Ty) {
        self.refer(call.name, self.model.functions[call.function].name.span);
        let mut arguments = Vec::with_capacity(call.arguments.len());
        for (position, argument) in call.arguments.iter().enumerate() {
            let wanted = self.environment.signatures[call.function].parameters[position].1.clone();
            let value = self.resolve(argument, &wanted);
            if !self.same_arity(&value.ty, &wanted, argument.span) {
                return (Term::Bool(true), Ty::default());
            }
            arguments.push(value);
        }
        let ty = self.result_type(call.function, arguments.iter().map(|argument| &argument.ty));
        (Term::Call(call.function, arguments.iter().map(|argument| argument.term).collect()), ty)
    }

    fn disjoint(&mut self, arguments: &[Rc<Node>], span: Span) -> Term {
        let mut operands = Vec::new();
        let mut common = arguments[0].ty.clone();
        for argument in arguments {
            if !(self.require_relation(argument) && self.same_arity(&common, &argument.ty, span)) {
                return Term::Bool(true);
            }
            common = self.environment.hierarchy.binary(BinaryOp::Union, &common, &argument.ty);
        }
        for argument in arguments {
            let operand = self.resolve(argument, &common);
            common =
                if self.same_arity(&common, &operand.ty, span) { common.of_arities_in(&operand.ty) } else { common };
            operands.push(operand.term);
        }
        Term::Disjoint(operands)
    }
}

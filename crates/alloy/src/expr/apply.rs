//! `a.f` and `f[a]`, each of which may be a join, a call or the use of a macro.

use std::rc::Rc;

use alnico_ir::{BinaryOp, Bound, FunctionId, SigId, Span, Term, TermId, VarId};
use alnico_syntax::Diagnostic;

use super::{Call, Callee, Kind, MAX_MACRO_DEPTH, MAX_WORK, Node};
use crate::Checker;
use crate::checker::{Frame, Place, Value};
use crate::types::Ty;

impl Checker<'_> {
    pub(super) fn apply(&mut self, argument: Rc<Node>, target: Rc<Node>, span: Span) -> Rc<Node> {
        match &target.kind {
            Kind::Error => Node::error(span),
            Kind::Partial(callee, earlier) => self.supply(*callee, [&earlier[..], &[argument]].concat(), span),
            _ if !self.require_relation(&argument)
                || !self.spend(target.breadth() + argument.ty.cost_with(&target.ty), span) =>
            {
                Node::error(span)
            }
            Kind::Leaf(Term::Sig(SigId::INT), _) if self.environment.hierarchy.overlap(&argument.ty, &Ty::int()) => {
                argument
            }
            Kind::Choice(name, readings) => {
                let readings =
                    readings.iter().map(|reading| self.apply_reading(argument.clone(), reading, span)).collect();
                self.choice(*name, readings, span)
            }
            _ => self.apply_reading(argument, &target, span),
        }
    }

    fn apply_reading(&mut self, argument: Rc<Node>, reading: &Rc<Node>, span: Span) -> Rc<Node> {
        match &reading.kind {
            Kind::Call(call) if call.arguments.len() < self.environment.signatures[call.function].parameters.len() => {
                let arguments = [&call.arguments[..], &[argument]].concat();
                self.call(Call { arguments, ..*call }, span, reading.own_penalty)
            }
            // The first thing that went wrong with a reading is the one to report.
            _ if reading.ty.is_error() => reading.clone(),
            _ => self.join(argument, reading.clone(), span),
        }
    }

    pub(super) fn join(&self, left: Rc<Node>, right: Rc<Node>, span: Span) -> Rc<Node> {
        let ty = self.environment.hierarchy.binary(BinaryOp::Join, &left.ty, &right.ty);
        Node::new(Kind::Binary(BinaryOp::Join, left, right), ty, span)
    }

    pub(super) fn call(&self, call: Call, span: Span, penalty: u32) -> Rc<Node> {
        let parameters = &self.environment.signatures[call.function].parameters;
        let fits = |(argument, (_, ty)): (&Rc<Node>, &(VarId, Ty))| self.environment.hierarchy.fits(&argument.ty, ty);
        let ty = match call.arguments.len() == parameters.len() && call.arguments.iter().zip(parameters).all(fits) {
            true => self.result_type(call.function, call.arguments.iter().map(|argument| &argument.ty)),
            false => Ty::default(),
        };
        Node::penalised(Kind::Call(call), ty, span, penalty)
    }

    /// The declared result, typed anew with the types of the arguments in place of the parameters'.
    pub(super) fn result_type<'t>(&self, function: FunctionId, arguments: impl Iterator<Item = &'t Ty>) -> Ty {
        let signature = &self.environment.signatures[function];
        let result = self.model.functions[function].result.as_ref().filter(|_| signature.is_generic);
        let retyped = result.and_then(|(bound, _)| {
            let pairs = signature.parameters.iter().zip(arguments);
            let given: Vec<_> = pairs.map(|((var, declared), ty)| (*var, ty.of_arities_in(declared))).collect();
            self.retype_bound(bound, &given)
        });
        retyped.filter(|ty| ty.shares_arity(&signature.result)).unwrap_or_else(|| signature.result.clone())
    }

    fn retype_bound(&self, bound: &Bound, given: &[(VarId, Ty)]) -> Option<Ty> {
        let (left, right) = match bound {
            Bound::Of(_, term) => return self.retype(*term, given, &mut 256),
            Bound::Arrow(left, _, _, right) => (self.retype_bound(left, given)?, right),
            Bound::Seq(element) => (Ty::of(&[SigId::SEQ_INT]), element),
        };
        Some(self.environment.hierarchy.binary(BinaryOp::Product, &left, &self.retype_bound(right, given)?))
    }

    /// Gives up on anything but relational operators, or after `budget` nodes.
    fn retype(&self, term: TermId, given: &[(VarId, Ty)], budget: &mut u32) -> Option<Ty> {
        *budget = budget.checked_sub(1)?;
        Some(match self.model.terms[term] {
            Term::Var(var) => given.iter().find(|(parameter, _)| *parameter == var)?.1.clone(),
            Term::Sig(sig) => self.environment.sig_types[sig].clone(),
            Term::Field(field) => self.environment.field_types[field].clone(),
            Term::Unary(op, operand) => self.unary_type(op, &self.retype(operand, given, budget)?),
            Term::Binary(op, left, right) => {
                let (left, right) = (self.retype(left, given, budget)?, self.retype(right, given, budget)?);
                self.environment.hierarchy.binary(op, &left, &right)
            }
            _ => return None,
        })
    }

    fn supply(&mut self, callee: Callee, arguments: Vec<Rc<Node>>, span: Span) -> Rc<Node> {
        match (callee, &arguments[..]) {
            (Callee::Macro(id), _) => self.expand(id, arguments, span),
            (Callee::SumOf, [operand]) => self.sum_of(operand, span),
            (Callee::TotalOrder, [set, first, next]) => {
                let set = self.resolve_of_arity(set, 1);
                let pairs = self.environment.hierarchy.binary(BinaryOp::Product, &set.ty, &set.ty);
                let [first, next] = [(first, 1, &set.ty), (next, 2, &pairs)].map(|(node, arity, relevant)| match node
                    .ty
                    .shares_arity(relevant)
                {
                    true => self.resolve(node, relevant).term,
                    false => self.resolve_of_arity(node, arity).term,
                });
                let order = self.total_order(set.term, first, next, span);
                self.finish(order, Ty::formula(), span)
            }
            (Callee::Disjoint, _) => Node::new(Kind::Partial(callee, arguments), Ty::formula(), span),
            _ => Node::new(Kind::Partial(callee, arguments), Ty::default(), span),
        }
    }

    pub(super) fn sum_of(&mut self, operand: &Node, span: Span) -> Rc<Node> {
        let holds_integers = self.environment.hierarchy.overlap(&operand.ty, &Ty::int());
        let set = if holds_integers { self.resolve(operand, &Ty::int()) } else { self.resolve_of_arity(operand, 1) };
        if !holds_integers && !set.ty.is_error() {
            let message = format!("this sum is always 0: {} holds no integers", self.describe(&set.ty));
            self.warn(Diagnostic::warning(span, message));
        }
        self.finish(Term::SumOf(set.term), Ty::int(), span)
    }

    /// The body of a macro if it has all its arguments. The body sees its own module and none of the caller's locals.
    pub(super) fn expand(&mut self, id: usize, arguments: Vec<Rc<Node>>, span: Span) -> Rc<Node> {
        let (module, definition) = self.environment.macros[id].clone();
        if arguments.len() < definition.parameters.len() {
            return Node::new(Kind::Partial(Callee::Macro(id), arguments), Ty::default(), span);
        }
        if self.frame.macro_depth >= MAX_MACRO_DEPTH {
            let message = format!("macros nest deeper than the limit of {MAX_MACRO_DEPTH} here");
            self.report(Diagnostic::error(span, message).with_help("a macro cannot use itself"));
            // Every other path through the recursion would end the same way, and there may be very many.
            self.work = self.work.max(MAX_WORK + 1);
            return Node::error(span);
        }
        let arguments: Vec<_> = arguments.into_iter().map(|argument| self.settle(argument)).collect();
        let inner = Frame { macro_depth: self.frame.macro_depth + 1, ..Frame::new(module, Place::Body) };
        let outer = std::mem::replace(&mut self.frame, inner);
        for (parameter, argument) in definition.parameters.iter().zip(arguments) {
            self.push_local(parameter, Value::Node(argument));
        }
        let reported = self.diagnostics.len();
        let mut body = self.infer(&definition.body);
        // What is odd in the body must not be blamed on this use, so it is resolved here unless the context may matter.
        if !body.is_open {
            body = self.settle(body);
        }
        self.frame = outer;
        if self.frame.macro_depth == 0 {
            for diagnostic in &mut self.diagnostics[reported..] {
                diagnostic.related.push((span, format!("in this use of `{}`", definition.name.text)));
            }
        }
        body
    }

    /// Over a signature and plain relations, Alloy also asks that the chain start and stay inside the signature.
    fn total_order(&mut self, set: TermId, first: TermId, next: TermId, span: Span) -> Term {
        let order = Term::TotalOrder { set, first, next };
        let terms = &self.model.terms;
        let is_plain = |term: TermId| match terms[term] {
            Term::Binary(BinaryOp::Join, owner, field) => {
                let Term::Field(field) = terms[field] else { return false };
                let is_one = |sig: SigId| self.model.sigs[sig].multiplicity == alnico_ir::Multiplicity::One;
                matches!(terms[owner], Term::Sig(_) | Term::Var(_))
                    && self.model.fields[field].owner.is_some_and(|owner| is_one(owner.sig))
            }
            ref other => matches!(other, Term::Sig(_) | Term::Field(_)),
        };
        if ![set, first, next].into_iter().all(is_plain) {
            return order;
        }
        let successors = self.term(Term::Binary(BinaryOp::Join, set, next), span);
        let inside = |part| Term::Compare(alnico_ir::CompareOp::In, part, set);
        let parts = [order, Term::Test(alnico_ir::Quantifier::One, first), inside(first), inside(successors)];
        Term::And(parts.map(|part| self.term(part, span)).into())
    }

    /// Resolves a node without a context, unless it awaits arguments or may become a bound.
    fn settle(&mut self, node: Rc<Node>) -> Rc<Node> {
        if node.ty.is_error() || node.has_multiplicity() || matches!(node.kind, Kind::Counted(..)) {
            return node;
        }
        Node::done(self.resolve(&node, &node.ty), node.span)
    }
}

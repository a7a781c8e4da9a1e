//! What the passes over an expression share.

use std::rc::Rc;

use alnico_ir::{BinaryOp, FunctionId, Multiplicity, Span, Term, TermId, UnaryOp, VarId};

use crate::types::Ty;

/// How deep macros may expand inside one another.
pub const MAX_MACRO_DEPTH: u32 = 20;

/// How many steps checking a model may take. A step is about one node, once macros are expanded and modules copied.
pub const MAX_WORK: u32 = 4_000_000;

/// How many columns a relation may have.
pub const MAX_ARITY: usize = 64;

/// How tall an expression may grow through macros.
pub(super) const MAX_HEIGHT: u32 = 2 * alnico_syntax::grammar::MAX_HEIGHT;

pub(crate) struct Node {
    pub(super) kind: Kind,
    pub ty: Ty,
    pub span: Span,
    /// Among readings that fit, the least penalty wins.
    pub(super) penalty: u32,
    /// The part of `penalty` that is not its operands'.
    pub(super) own_penalty: u32,
    pub(super) height: u32,
    /// Whether a reading is still to be picked inside it.
    pub(super) is_open: bool,
}

pub(super) enum Kind {
    /// Already reported.
    Error,
    Done(TermId),
    /// A name, with the place of its declaration.
    Leaf(Term, Span),
    Unary(UnaryOp, Rc<Node>),
    Prime(Rc<Node>),
    /// Its type is an error if it is a reading whose arities do not fit.
    Binary(BinaryOp, Rc<Node>, Rc<Node>),
    /// A product with a multiplicity on it or inside it.
    Arrow(Rc<Node>, Multiplicity, Multiplicity, Rc<Node>),
    /// A multiplicity at the top of a bound; elsewhere a test.
    Counted(Multiplicity, Rc<Node>),
    Seq(Rc<Node>),
    If(TermId, Rc<Node>, Rc<Node>),
    Let(VarId, TermId, Rc<Node>),
    /// Its type is an error while arguments are missing or if they do not fit.
    Call(Call),
    /// A macro or built-in function that may take more arguments.
    Partial(Callee, Vec<Rc<Node>>),
    /// The readings of the name at the span.
    Choice(Span, Vec<Rc<Node>>),
}

#[derive(Clone)]
pub(super) struct Call {
    pub(super) function: FunctionId,
    pub(super) arguments: Vec<Rc<Node>>,
    pub(super) name: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Callee {
    Macro(usize),
    SumOf,
    Disjoint,
    TotalOrder,
}

/// A term and its type, which has one arity.
pub(crate) struct Typed {
    pub term: TermId,
    pub ty: Ty,
}

impl Node {
    pub(super) fn new(kind: Kind, ty: Ty, span: Span) -> Rc<Node> {
        Node::penalised(kind, ty, span, 0)
    }

    pub(super) fn penalised(kind: Kind, ty: Ty, span: Span, own_penalty: u32) -> Rc<Node> {
        let (mut penalty, mut height, mut is_open) = (own_penalty, 0, false);
        let mut add = |child: &Rc<Node>| {
            penalty = penalty.saturating_add(child.penalty);
            height = height.max(child.height + 1);
            is_open |= child.is_open;
        };
        match &kind {
            Kind::Error | Kind::Done(_) | Kind::Leaf(..) => {}
            Kind::Unary(_, a) | Kind::Prime(a) | Kind::Counted(_, a) | Kind::Seq(a) | Kind::Let(_, _, a) => add(a),
            Kind::Binary(_, a, b) | Kind::Arrow(a, _, _, b) | Kind::If(_, a, b) => [a, b].into_iter().for_each(add),
            Kind::Call(Call { arguments, .. }) | Kind::Partial(_, arguments) => arguments.iter().for_each(add),
            Kind::Choice(_, readings) => {
                penalty =
                    readings.iter().filter(|node| !node.ty.is_error()).map(|node| node.penalty).min().unwrap_or(0);
                height = readings.iter().map(|node| node.height).max().unwrap_or(0);
                is_open = true;
            }
        }
        Rc::new(Node { kind, ty, span, penalty, own_penalty, height, is_open })
    }

    pub(super) fn error(span: Span) -> Rc<Node> {
        Node::new(Kind::Error, Ty::default(), span)
    }

    pub(super) fn done(value: Typed, span: Span) -> Rc<Node> {
        if value.ty.is_error() { Node::error(span) } else { Node::new(Kind::Done(value.term), value.ty, span) }
    }

    /// How many readings it has.
    pub(super) fn breadth(&self) -> usize {
        if let Kind::Choice(_, readings) = &self.kind { readings.len() } else { 1 }
    }

    /// Whether it can only be a bound.
    pub(super) fn has_multiplicity(&self) -> bool {
        matches!(self.kind, Kind::Arrow(..) | Kind::Seq(_) | Kind::Counted(Multiplicity::Set, _))
    }
}

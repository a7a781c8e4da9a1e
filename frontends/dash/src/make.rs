//! Generated Alloy syntax. It has no place in the source, so the checker warns of nothing in it.

use alnico_syntax::Span;
use alnico_syntax::ast::{
    BinaryOp, Binder, Comparison, Decl, Expr, ExprKind, Function, Ident, Macro, Multiplicity, Open, Paragraph,
    ParagraphKind, UnaryOp,
};
use itertools::Itertools;

pub fn ident(text: &str) -> Ident {
    Ident::new(text, Span::default())
}

pub fn expr(kind: ExprKind) -> Expr {
    Expr::new(kind, Span::default())
}

pub fn name(text: &str) -> Expr {
    Expr::name(ident(text))
}

/// A name that no local variable can hide.
pub fn global(text: &str) -> Expr {
    expr(ExprKind::Global(ident(text)))
}

pub fn call(function: &str, arguments: Vec<Expr>) -> Expr {
    if arguments.is_empty() { name(function) } else { expr(ExprKind::Apply(Box::new(name(function)), arguments)) }
}

pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
    Expr::unary(op, operand, Span::default())
}

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    expr(ExprKind::Binary(op, Box::new(left), Box::new(right)))
}

pub fn join(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Join, left, right)
}

pub fn minus(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Difference, left, right)
}

pub fn meet(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Intersection, left, right)
}

/// `left -> multiplicity right`
pub fn arrow(left: Expr, multiplicity: Multiplicity, right: Expr) -> Expr {
    expr(ExprKind::Arrow(Box::new(left), Multiplicity::Set, multiplicity, Box::new(right)))
}

/// The tuples of a control relation: the innermost index comes first and `last` last.
pub fn tuples(indices: impl IntoIterator<Item = Expr>, last: Expr) -> Expr {
    indices.into_iter().fold(last, |rest, index| arrow(index, Multiplicity::Set, rest))
}

/// The part of a variable that belongs to one copy: its outermost index comes first.
pub fn select(indices: impl IntoIterator<Item = Expr>, relation: Expr) -> Expr {
    indices.into_iter().fold(relation, |rest, index| join(index, rest))
}

/// The empty control relation of a level.
pub fn none(level: usize) -> Expr {
    tuples((0..level).map(|_| name("none")), name("none"))
}

pub fn union(parts: impl IntoIterator<Item = Expr>) -> Option<Expr> {
    parts.into_iter().tree_reduce(|left, right| binary(BinaryOp::Union, left, right))
}

pub fn choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    expr(ExprKind::If(Box::new(condition), Box::new(then), Box::new(otherwise)))
}

pub fn bind(variable: &str, value: Expr, body: Expr) -> Expr {
    expr(ExprKind::Let(ident(variable), Box::new(value), Box::new(body)))
}

pub fn equal(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Compare { op: Comparison::Equal, is_negated: false }, left, right)
}

pub fn within(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Compare { op: Comparison::In, is_negated: false }, left, right)
}

pub fn counted(multiplicity: Multiplicity, operand: Expr) -> Expr {
    unary(UnaryOp::Multiplicity(multiplicity), operand)
}

pub fn some(operand: Expr) -> Expr {
    counted(Multiplicity::Some, operand)
}

pub fn not(operand: Expr) -> Expr {
    unary(UnaryOp::Not, operand)
}

pub fn implies(premise: Expr, conclusion: Expr) -> Expr {
    binary(BinaryOp::Implies, premise, conclusion)
}

pub fn all_of(parts: impl IntoIterator<Item = Expr>) -> Expr {
    let parts: Vec<Expr> = parts.into_iter().collect();
    parts.into_iter().exactly_one().unwrap_or_else(|parts| expr(ExprKind::Block(parts.collect())))
}

pub fn any_of(parts: impl IntoIterator<Item = Expr>) -> Expr {
    match parts.into_iter().at_most_one() {
        Ok(only) => only.unwrap_or_else(|| not(all_of([]))),
        Err(parts) => expr(ExprKind::Or(parts.collect())),
    }
}

pub fn decl(variable: &str, bound: Expr) -> Decl {
    Decl::new(vec![ident(variable)], bound)
}

/// Without declarations, `all` and `some` are their body.
pub fn binder(binder: Binder, decls: Vec<Decl>, body: Expr) -> Expr {
    if decls.is_empty() { body } else { expr(ExprKind::Binder(binder, decls, Box::new(body))) }
}

pub fn paragraph(kind: ParagraphKind) -> Paragraph {
    Paragraph::new(kind, Span::default())
}

pub fn function(name: Ident, parameters: Vec<Decl>, result: Option<Expr>, body: Expr) -> Paragraph {
    paragraph(ParagraphKind::Function(Function { name, parameters, result, body }))
}

pub fn fact(name: &str, body: Expr) -> Paragraph {
    paragraph(ParagraphKind::Fact { name: Some(ident(name)), body })
}

pub fn abbreviation(name: &str, body: Expr) -> Paragraph {
    paragraph(ParagraphKind::Macro(Macro { name: ident(name), parameters: Vec::new(), body }))
}

pub fn open(path: &str, arguments: Vec<Ident>, alias: &str) -> Open {
    Open { path: ident(path), arguments, alias: Some(ident(alias)), is_private: false }
}

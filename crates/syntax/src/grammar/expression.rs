//! The operands of expressions, blocks and declarations.

use chumsky::prelude::*;

use super::operators::Operators;
use super::*;
use crate::Kind;
use crate::ast::{Binder, ExprKind};

pub(super) fn expression(extension: Extension<'_>) -> Part<'_, Expr> {
    recursive(|expr| {
        let expr = expr.boxed();
        let block = block(&expr);
        let decls = decl(&expr).separated_by(token(Kind::Comma)).at_least(1).allow_trailing().collect().boxed();
        let body = token(Kind::Bar).ignore_then(expr.clone()).or(block.clone());
        let comprehension = between(Kind::LeftBrace, decls.clone().then(body.or_not()).boxed(), Kind::RightBrace)
            .map_with(|(decls, body), extra| {
                let span = span_of(extra.slice());
                let body = body.unwrap_or(Expr::new(ExprKind::Block(Vec::new()), span));
                Expr::new(ExprKind::Binder(Binder::Comprehension, decls, Box::new(body)), span)
            });
        let group = between(Kind::LeftParen, expr.clone(), Kind::RightParen)
            .map_with(|inner, extra| Expr { span: span_of(extra.slice()), ..inner });
        let arguments = expr.clone().separated_by(token(Kind::Comma)).collect().boxed();
        let binding = name().then_ignore(token(Kind::Equal)).then(expr.clone());
        let operators = Operators {
            foreign: extension.operand.map(|operand| operand(expr)),
            ends_before: extension.ends_before,
            group: group.boxed(),
            comprehension: comprehension.boxed(),
            arguments: between(Kind::LeftBracket, arguments, Kind::RightBracket),
            bindings: binding.separated_by(token(Kind::Comma)).at_least(1).collect().boxed(),
            block,
            decls,
        };
        custom(move |input| operators.expression(input)).boxed()
    })
    .boxed()
}

pub(super) fn block<'a>(expr: &Part<'a, Expr>) -> Part<'a, Expr> {
    between(Kind::LeftBrace, expr.clone().repeated().collect().boxed(), Kind::RightBrace)
        .map_with(|members, extra| Expr::new(ExprKind::Block(members), span_of(extra.slice())))
        .boxed()
}

pub(super) fn decl<'a>(expr: &Part<'a, Expr>) -> Part<'a, Decl> {
    let qualifiers = token_if("", |tokens| matches!(tokens[0].kind, Kind::Var | Kind::Private | Kind::Disj));
    let separator = token_if("`:`", |tokens| matches!(tokens[0].kind, Kind::Colon | Kind::Equal));
    let disjoint_values = token_if("", |tokens| tokens[0].kind == Kind::Disj && tokens[1].kind != Kind::LeftBracket);
    group((qualifiers.repeated().to_slice(), names(), separator, disjoint_values.or_not(), expr.clone()))
        .map(|(qualifiers, names, separator, disjoint_values, bound)| {
            let has = |kind| qualifiers.iter().any(|token: &Token| token.kind == kind);
            Decl {
                names,
                bound,
                is_var: has(Kind::Var),
                is_private: has(Kind::Private),
                is_disjoint: has(Kind::Disj),
                has_disjoint_values: disjoint_values.is_some(),
                is_defined: separator.kind == Kind::Equal,
            }
        })
        .boxed()
}

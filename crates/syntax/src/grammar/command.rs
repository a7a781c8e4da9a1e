//! Commands and their scopes.

use chumsky::prelude::*;

use super::*;
use crate::ast::{Command, Ident, Scope, ScopeEntry, Target};
use crate::{Kind, kind_at};

/// `label: run target for scope expect 1`, and any commands chained to it by `=>`.
pub fn command<'a>(grammar: &Grammar<'a>) -> Part<'a, Command> {
    let label = ahead(is_label).ignore_then(name()).then_ignore(token(Kind::Colon));
    let second_name = ahead(|tokens| !is_label(tokens)).ignore_then(path());
    let target = grammar.block.clone().map(Target::Block).or(second_name.map(Target::Named)).boxed();
    let is_body_next = ahead(|tokens| kind_at(tokens, 0) != Kind::LeftBrace);
    let named = path().then(target.map(Some).or(is_body_next.to(None))).map(|(first, target)| match target {
        Some(target) => (Some(first), target),
        None => (None, Target::Named(first)),
    });
    let subject = grammar.block.clone().map(|body| (None, Target::Block(body))).or(named);
    let keyword = token(Kind::Run).or(token(Kind::Check));
    let single = group((label.or_not(), keyword, subject.boxed(), scope(), expectation()))
        .map(|(outer, keyword, (inner, target), scope, expect)| Command {
            is_check: keyword.kind == Kind::Check,
            keyword: keyword.span,
            label: outer.or(inner),
            target,
            scope,
            expect,
            follow_ups: Vec::new(),
        })
        .boxed();
    let follow_up = token_if("", |tokens| tokens[0].kind == Kind::Implies).ignore_then(single.clone());
    single.then(follow_up.repeated().collect()).map(|(first, follow_ups)| Command { follow_ups, ..first }).boxed()
}

/// `for ...`, or nothing.
pub fn scope<'a>() -> Part<'a, Scope> {
    let entries = scope_entry().separated_by(token(Kind::Comma)).at_least(1).collect().boxed();
    let overall = number()
        .then(token(Kind::But).ignore_then(entries.clone()).or_not())
        .map(|(overall, entries)| Scope { overall: Some(overall), entries: entries.unwrap_or_default() });
    let listed = entries.map(|entries| Scope { overall: None, entries });
    token(Kind::For).ignore_then(listed.or(overall)).or_not().map(Option::unwrap_or_default).boxed()
}

/// `expect N`, or nothing.
pub fn expectation<'a>() -> Part<'a, Option<bool>> {
    token(Kind::Expect).ignore_then(number()).map(|count| count > 0).or_not().boxed()
}

fn scope_entry<'a>() -> Part<'a, ScopeEntry> {
    let dot = token_if("", |tokens| tokens[0].kind == Kind::Dot);
    let range = dot.then(token(Kind::Dot)).ignore_then(number().or_not());
    let step = token_if("", |tokens| tokens[0].kind == Kind::Colon).ignore_then(number());
    let keyword = token_if("", |tokens| matches!(tokens[0].kind, Kind::Int | Kind::Seq | Kind::Steps))
        .map(|token| (Ident::new(token.text, token.span), token.kind == Kind::Steps));
    let sig = ahead(|tokens| !is_label(tokens)).ignore_then(path()).map(|path| (path, false));
    group((flag(Kind::Exactly), number(), range.or_not(), step.or_not(), sig.or(keyword).boxed()))
        .map_with(|(is_exact, size, range, step, (subject, is_steps)), extra| ScopeEntry {
            subject,
            is_steps,
            // `n..n` means `exactly n`.
            is_exact: is_exact || range == Some(Some(size)),
            size,
            last: range.unwrap_or(step.is_none().then_some(size)),
            step,
            span: span_of(extra.slice()),
        })
        .boxed()
}

/// Whether the name here labels the next command.
fn is_label(tokens: &[Token]) -> bool {
    kind_at(tokens, 1) == Kind::Colon && matches!(kind_at(tokens, 2), Kind::Run | Kind::Check)
}

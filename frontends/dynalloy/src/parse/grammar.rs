//! The grammar of both dialects, on top of that of Alloy 5. The added words are keywords only where they are expected.

use std::rc::Rc;

use alnico_syntax::ast::{self as alloy, BinaryOp, Expr, ExprKind, Ident, ParagraphKind};
use alnico_syntax::grammar::{self, *};
use alnico_syntax::{Diagnostic, Dialect, FileId, Kind, Sources, Token, kind_at, lex};
use chumsky::prelude::*;
use rustc_hash::FxHashSet;

use crate::ast::{Body, Command, File, Lurs, Routine, Statement, StatementKind};

/// How many `*` may follow one statement. Each is a loop of its own.
const MAX_STARS: usize = 4;

enum Item {
    Alloy(alloy::Paragraph),
    Routine(Routine),
    Command(Command),
}

/// After a syntax error the tree holds the paragraphs that could be read.
pub fn parse(sources: &Sources, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> File {
    let text = &sources[file].text;
    let mut tokens = lex(text, file, Dialect::Alloy5, diagnostics);
    join_double_equals(&mut tokens);
    let routines = mark_keywords(&mut tokens);
    let mut tree =
        grammar::parse(&whole_file(text, routines), &tokens, Dialect::Alloy5, diagnostics).unwrap_or_default();
    tree.module.dialect = Dialect::Alloy5;
    tree
}

/// Parses a file that holds only the `for ... lurs N` of a command.
pub fn parse_bounds(
    sources: &Sources,
    file: FileId,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<(alloy::Scope, Lurs)> {
    let mut tokens = lex(&sources[file].text, file, Dialect::Alloy5, diagnostics);
    mark_keywords(&mut tokens);
    grammar::parse(&scope().then(lurs()).boxed(), &tokens, Dialect::Alloy5, diagnostics)
}

/// The name under which `\pre[x]` is looked up.
pub(crate) fn entry_name(variable: &str) -> String {
    format!("\\pre[{variable}]")
}

/// Older versions of TACO write `==` for `=`.
fn join_double_equals(tokens: &mut Vec<Token>) {
    tokens.dedup_by(|second, first| {
        (first.kind, second.kind) == (Kind::Equal, Kind::Equal) && first.span.end == second.span.start
    });
}

/// Marks the words that would otherwise continue a command, and returns the names of the routines.
fn mark_keywords<'a>(tokens: &mut [Token<'a>]) -> FxHashSet<&'a str> {
    let mut routines = FxHashSet::default();
    let mut depth = 0;
    for at in 0..tokens.len() {
        depth += i32::from(tokens[at].kind == Kind::LeftBrace) - i32::from(tokens[at].kind == Kind::RightBrace);
        if starts_routine(&tokens[at..]) && (depth <= 0 || tokens[at].kind == Kind::Assert) {
            routines.insert(tokens[at + 1].text);
            tokens[at].kind = Kind::Keyword;
        } else if tokens[at].text == "lurs"
            && depth <= 0
            && matches!(kind_at(tokens, at + 1), Kind::Number | Kind::Exactly)
        {
            tokens[at].kind = Kind::Keyword;
        }
    }
    routines
}

fn starts_routine(tokens: &[Token]) -> bool {
    matches!(tokens[0].text, "act" | "action" | "prog" | "program" | "assert" | "assertCorrectness")
        && (kind_at(tokens, 1), kind_at(tokens, 2)) == (Kind::Name, Kind::LeftBracket)
}

fn whole_file<'a>(text: &'a str, routines: FxHashSet<&'a str>) -> Part<'a, File> {
    let alloy = Grammar::default();
    let items = choice([
        routine(&alloy, statement(routines)).map(Item::Routine).boxed(),
        bounded_command(&alloy).map(Item::Command).boxed(),
        alloy.paragraph().map(Item::Alloy).boxed(),
    ]);
    let item = commented(text, expecting("a paragraph such as `sig`, `action`, `program` or `check`", items.boxed()));
    let items = recovering(item, |tokens| starts_paragraph(tokens) || starts_routine(tokens));
    let file = alloy.preamble().then(items).map(|(module, items)| {
        let mut file = File { module, ..File::default() };
        for (comment, item) in items {
            match item {
                Item::Alloy(alloy::Paragraph { kind: ParagraphKind::Command(alloy), span, .. }) => {
                    file.commands.push(Command { alloy, lurs: Lurs::default(), span, comment });
                }
                Item::Alloy(paragraph) => file.module.paragraphs.push(alloy::Paragraph { comment, ..paragraph }),
                Item::Routine(routine) => file.routines.push(Routine { comment, ..routine }),
                Item::Command(command) => file.commands.push(Command { comment, ..command }),
            }
        }
        file
    });
    file.boxed()
}

fn bounded_command<'a>(alloy: &Grammar<'a>) -> Part<'a, Command> {
    group((command(alloy), lurs(), expectation()))
        .map_with(|(alloy, lurs, expect), extra| Command {
            alloy: alloy::Command { expect: alloy.expect.or(expect), ..alloy },
            lurs,
            span: span_of(extra.slice()),
            comment: None,
        })
        .boxed()
}

/// `lurs N`, or nothing.
fn lurs<'a>() -> Part<'a, Lurs> {
    let stated = word("lurs").ignore_then(flag(Kind::Exactly)).then(number());
    stated.map(|(is_exact, count)| Lurs { count, is_exact }).or_not().map(Option::unwrap_or_default).boxed()
}

fn routine<'a>(alloy: &Grammar<'a>, statement: Part<'a, Statement>) -> Part<'a, Routine> {
    let either =
        |long: &'static str, short: &'static str| token_if(long, move |tokens| [long, short].contains(&tokens[0].text));
    let head = |long, short| {
        let keyword = ahead(starts_routine).ignore_then(either(long, short));
        keyword.ignore_then(name()).then(alloy.parameters.clone()).boxed()
    };
    let part = |keyword| word(keyword).then(flag(Kind::Equal)).ignore_then(alloy.block.clone()).boxed();
    let action = braces(part("pre").then(part("post")).map(|(pre, post)| Body::Action { pre, post }).boxed());
    let locals = word("var").ignore_then(alloy.parameters.clone()).or_not().map(Option::unwrap_or_default);
    let program = locals.then(braces(statement.clone())).map(|(locals, statement)| Body::Program { locals, statement });
    let checked = braces(statement.clone()).or(between(Kind::LeftParen, statement, Kind::RightParen));
    let checked = either("program", "prog").then(flag(Kind::Equal)).ignore_then(checked).boxed();
    let assertion = group((part("pre"), checked, part("post"))).map(|(pre, statement, post)| Body::Assertion {
        pre,
        statement,
        post,
    });
    choice([
        head("action", "act").then(action).boxed(),
        head("program", "prog").then(program).boxed(),
        head("assertCorrectness", "assert").then(braces(assertion.boxed())).boxed(),
    ])
    .map_with(|((name, parameters), body), extra| Routine {
        name,
        parameters,
        body,
        span: span_of(extra.slice()),
        comment: None,
    })
    .boxed()
}

fn statement<'a>(routines: FxHashSet<&'a str>) -> Part<'a, Statement> {
    let enclosed = Grammar::new(Extension { operand: Some(Box::new(|_| entry_value())), ends_before: None }).expr;
    // Outside brackets, a `+` before a statement is a choice.
    let group = between(Kind::LeftParen, enclosed.clone(), Kind::RightParen)
        .map_with(|inner, extra| Expr { span: span_of(extra.slice()), ..inner });
    let operand = ahead(|tokens| kind_at(tokens, 0) == Kind::LeftParen).ignore_then(group).or(entry_value()).boxed();
    let is_choice = move |tokens: &[Token]| tokens[0].kind == Kind::Plus && starts_statement(&tokens[1..], &routines);
    let open =
        Grammar::new(Extension { operand: Some(Box::new(|_| operand)), ends_before: Some(Rc::new(is_choice)) }).expr;
    recursive(|statement| {
        let statement = nested(statement.boxed());
        let simple = simple_statement(&statement, &enclosed, &open);
        let simple = simple.or(between(Kind::LeftParen, statement, Kind::RightParen));
        let stars = token(Kind::Star).repeated().at_most(MAX_STARS).count();
        let iterated = expecting("a statement", simple.boxed()).then(stars).map_with(|(body, stars), extra| {
            let span = span_of(extra.slice());
            (0..stars).fold(body, |body, _| Statement { kind: StatementKind::Loop(None, Box::new(body)), span })
        });
        joined(joined(iterated.boxed(), Kind::Semicolon, StatementKind::Sequence), Kind::Plus, StatementKind::Choice)
    })
    .boxed()
}

/// `enclosed` parses an expression in brackets, and `open` one that a `+` may end.
fn simple_statement<'a>(
    statement: &Part<'a, Statement>,
    enclosed: &Part<'a, Expr>,
    open: &Part<'a, Expr>,
) -> Part<'a, Statement> {
    let body = braces(statement.clone()).map(Box::new).boxed();
    let label = token_if("", |tokens| matches!(tokens[0].text, "lblpos" | "lblneg")).then(token(Kind::Name));
    let condition = open.clone().then_ignore(label.or_not()).boxed();
    let names = path().map(Expr::name);
    let target = names.clone().foldl(token(Kind::Dot).ignore_then(names).repeated().at_most(64), |owner, field| {
        Expr::binary(BinaryOp::Join, owner, field)
    });
    let assignment =
        ahead(starts_assignment).ignore_then(target).then_ignore(token(Kind::Colon).then(token(Kind::Equal)));
    let arguments = between(Kind::LeftBracket, comma_list(enclosed.clone()), Kind::RightBracket);
    let call = token_if("", |tokens| tokens[0].text == "call" && tokens[1].kind == Kind::Name);
    let otherwise = token(Kind::Else).ignore_then(body.clone()).or_not();
    let keyword = |text| word(text).then(ahead(|tokens| kind_at(tokens, 0) != Kind::LeftBracket));
    choice([
        assignment.then(open.clone()).map(|(target, value)| StatementKind::Assign(target, value)).boxed(),
        between(Kind::LeftBracket, enclosed.clone(), Kind::RightBracket)
            .then_ignore(token(Kind::Question))
            .map(StatementKind::Assume)
            .boxed(),
        keyword("skip").map(|_| StatementKind::Skip).boxed(),
        keyword("assume").ignore_then(condition.clone()).map(StatementKind::Assume).boxed(),
        group((keyword("if"), condition.clone(), body.clone(), otherwise))
            .map(|(_, condition, then, otherwise)| StatementKind::If(condition, then, otherwise))
            .boxed(),
        group((keyword("while"), condition, word("do"), body.clone()))
            .map(|(_, condition, _, body)| StatementKind::Loop(Some(condition), body))
            .boxed(),
        keyword("repeat").ignore_then(body).map(|body| StatementKind::Loop(None, body)).boxed(),
        call.or_not()
            .ignore_then(name())
            .then(arguments)
            .map(|(name, arguments)| StatementKind::Invoke(name, arguments))
            .boxed(),
    ])
    .map_with(|kind, extra| Statement { kind, span: span_of(extra.slice()) })
    .boxed()
}

fn joined<'a>(
    part: Part<'a, Statement>,
    separator: Kind,
    join: fn(Vec<Statement>) -> StatementKind,
) -> Part<'a, Statement> {
    let parts = part.separated_by(token(separator)).at_least(1).collect::<Vec<_>>();
    let whole = parts.map_with(move |parts, extra| match <[Statement; 1]>::try_from(parts) {
        Ok([only]) => only,
        Err(parts) => Statement { kind: join(parts), span: span_of(extra.slice()) },
    });
    whole.boxed()
}

/// `\pre[x]`
fn entry_value<'a>() -> Part<'a, Expr> {
    let backslash = token_if("", |tokens| tokens[0].kind == Kind::Backslash);
    (backslash.then(word("pre")).ignore_then(between(Kind::LeftBracket, name(), Kind::RightBracket)))
        .map_with(|variable, extra| {
            let span = span_of(extra.slice());
            Expr::new(ExprKind::Name(Ident::new(entry_name(&variable.text), span)), span)
        })
        .boxed()
}

fn braces<'a, T: 'a>(inner: Part<'a, T>) -> Part<'a, T> {
    between(Kind::LeftBrace, inner, Kind::RightBrace)
}

fn starts_assignment(tokens: &[Token]) -> bool {
    let mut at = 0;
    while kind_at(tokens, at) == Kind::Name && matches!(kind_at(tokens, at + 1), Kind::Dot | Kind::Slash) {
        at += 2;
    }
    [at, at + 1, at + 2].map(|at| kind_at(tokens, at)) == [Kind::Name, Kind::Colon, Kind::Equal]
}

fn starts_statement(tokens: &[Token], routines: &FxHashSet<&str>) -> bool {
    let tokens = &tokens[tokens.iter().take_while(|token| token.kind == Kind::LeftParen).count()..];
    let Some(first) = tokens.first() else { return false };
    first.kind == Kind::LeftBracket
        || matches!(first.text, "skip" | "call" | "assume" | "if" | "while" | "repeat")
        || routines.contains(first.text) && kind_at(tokens, 1) == Kind::LeftBracket
        || starts_assignment(tokens)
}

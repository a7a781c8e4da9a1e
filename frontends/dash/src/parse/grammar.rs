//! The grammar of Dash+: Alloy's, with states as paragraphs and two more operands.
//!
//! No word is reserved. An expression ends where no operator follows, so a clause or item keyword ends it by itself.

use alnico_syntax::ast::{Expr, ExprKind, Ident, Paragraph};
use alnico_syntax::grammar::{self, *};
use alnico_syntax::{Diagnostic, Dialect, FileId, Kind, Sources, Token, kind_at, lex};
use chumsky::prelude::*;

use crate::parse::tree::{Body, Clause, File, Item, Reference, State, When};

const CTL_PREFIXES: [&str; 6] = ["ag", "af", "ax", "eg", "ef", "ex"];

enum Top {
    State(State),
    Alloy(Paragraph),
}

pub fn parse(sources: &Sources, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Option<File> {
    let text = sources[file].text.as_str();
    let tokens = without_escapes(&lex(text, file, Dialect::Alloy6, diagnostics));
    if let Some(error) = too_deep(&tokens) {
        diagnostics.push(error);
        return None;
    }
    let prefixes: Vec<&str> = CTL_PREFIXES.into_iter().filter(|word| !is_declared(&tokens, word)).collect();
    let operand = Box::new(move |expr| operand(expr, prefixes));
    let grammar = Grammar::new(Extension { operand: Some(operand), ends_before: None });
    let alloy = commented(text, grammar.paragraph()).map(|(comment, item)| Top::Alloy(Paragraph { comment, ..item }));
    let top = ahead(starts_state).ignore_then(state(&grammar, text)).map(Top::State).or(alloy);
    // A `pred` or `let` may stand inside a state, where reading cannot start again.
    let restarts = |tokens: Tokens| starts_paragraph(tokens) && !matches!(tokens[0].kind, Kind::Pred | Kind::Let);
    let whole = grammar.preamble().then(recovering(top.boxed(), restarts)).boxed();
    let (module, tops) = grammar::parse(&whole, &tokens, Dialect::Alloy6, diagnostics)?;
    let mut file = File { module, states: Vec::new() };
    for top in tops {
        match top {
            Top::State(state) => file.states.push(state),
            Top::Alloy(paragraph) => file.module.paragraphs.push(paragraph),
        }
    }
    Some(file)
}

/// One formula or expression that is all of a file.
pub fn parse_expression(sources: &Sources, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Option<Expr> {
    let tokens = lex(&sources[file].text, file, Dialect::Alloy6, diagnostics);
    let operand = Box::new(|expr| operand(expr, Vec::new()));
    let grammar = Grammar::new(Extension { operand: Some(operand), ends_before: None });
    grammar::parse(&grammar.expr, &tokens, Dialect::Alloy6, diagnostics)
}

fn state<'a>(grammar: &Grammar<'a>, text: &'a str) -> Part<'a, State> {
    let index = between(Kind::LeftBracket, path(), Kind::RightBracket);
    let is_second_keyword = |tokens: Tokens| tokens[0].text == "state" && kind_at(tokens, 1) != Kind::LeftBrace;
    let kind = word("state").to(false).or(word("conc").then(token_if("", is_second_keyword).or_not()).to(true));
    let head = group((word("default").or_not(), kind, index.clone().or_not(), declared(), index.or_not()));
    recursive(|state| {
        let item = commented(text, expecting("a declaration such as `state` or `trans`", item(grammar, state.boxed())));
        let items = between(Kind::LeftBrace, item.repeated().collect().boxed(), Kind::RightBrace);
        head.then(items).map(|((default, is_concurrent, before, name, after), items)| State {
            name,
            is_default: default.is_some(),
            is_concurrent,
            index: after.or(before),
            items,
        })
    })
    .boxed()
}

fn item<'a>(grammar: &Grammar<'a>, state: Part<'a, State>) -> Part<'a, Item> {
    let names = declared().separated_by(token(Kind::Comma)).at_least(1).collect::<Vec<_>>().boxed();
    let env = token_if("", |tokens| tokens[0].text == "env" && tokens[1].is_word()).or_not().map(|env| env.is_some());
    let empty = token(Kind::LeftBrace).then(token(Kind::RightBrace));
    let variables = group((env, ahead(starts_variables), names.clone(), token(Kind::Colon), grammar.expr.clone()))
        .then_ignore(flag(Kind::Comma))
        .map(|(is_env, _, names, _, bound)| Item::Variables { names, is_env, bound });
    let events = group((env, word("event"), names, empty)).map(|(is_env, _, names, _)| Item::Events { names, is_env });
    let pred = word("pred").ignore_then(declared()).then(grammar.block.clone());
    let formulas = grammar.expr.clone().repeated().collect().boxed();
    let bracketed = between(Kind::LeftBracket, formulas, Kind::RightBracket)
        .map_with(|members, extra| Expr::new(ExprKind::Block(members), span_of(extra.slice())));
    let named_formula = word("action").or(word("condition")).ignore_then(declared()).then(bracketed).then_ignore(empty);
    let when = choice((
        word("init").to(When::Initially),
        word("invariant").to(When::Always),
        word("enter").to(When::OnEntry),
        word("exit").to(When::OnExit),
    ));
    let constraint = when.then_ignore(declared().or_not()).then(grammar.block.clone());
    choice([
        variables.boxed(),
        state.map(Item::State).boxed(),
        transition(grammar),
        events.boxed(),
        pred.or(named_formula).map(|(name, body)| Item::Pred { name, body }).boxed(),
        constraint.map(|(when, formula)| Item::Constraint(when, formula)).boxed(),
    ])
    .boxed()
}

fn transition<'a>(grammar: &Grammar<'a>) -> Part<'a, Item> {
    let reference = reference(&grammar.expr);
    let references = reference.clone().separated_by(token(Kind::Comma)).at_least(1).collect::<Vec<_>>().boxed();
    let clause = |keyword, operand: Part<'a, Clause>| word(keyword).map(|token| token.span).then(operand).boxed();
    let clauses = choice([
        clause("from", token(Kind::Star).to(Vec::new()).or(references.clone()).map(Clause::From).boxed()),
        clause("on", reference.clone().map(Clause::On).boxed()),
        clause("when", grammar.expr.clone().map(Clause::When).boxed()),
        clause("do", grammar.expr.clone().map(Clause::Do).boxed()),
        clause("goto", reference.clone().map(Clause::Goto).boxed()),
        clause("send", reference.map(Clause::Send).boxed()),
    ]);
    let clauses = clauses.repeated().collect::<Vec<_>>().boxed();
    let instance = ahead(|tokens| kind_at(tokens, 1) == Kind::LeftBracket)
        .ignore_then(segments())
        .then(between(Kind::LeftBracket, references, Kind::RightBracket))
        .map(|(template, arguments)| Body::Template(template, arguments));
    let body = between(Kind::LeftBrace, instance.or(clauses.clone().map(Body::Clauses)).boxed(), Kind::RightBrace);
    let transition = group((word("trans"), declared().or_not(), body))
        .map(|(keyword, name, body)| Item::Transition { name: name.unwrap_or(Ident::new("", keyword.span)), body });
    let kind = token(Kind::Colon).then(word("State").or(word("Event")));
    let group_of = declared().separated_by(token(Kind::Comma)).at_least(1).collect::<Vec<_>>().then_ignore(kind);
    let parameters = between(Kind::LeftBracket, comma_list(group_of.boxed()), Kind::RightBracket);
    let template = group((
        word("def"),
        word("trans"),
        declared(),
        parameters,
        between(Kind::LeftBrace, clauses, Kind::RightBrace),
    ))
    .map(|(_, _, name, groups, clauses)| Item::Template { name, parameters: groups.concat(), clauses });
    transition.or(template).boxed()
}

/// A path after `from`, `goto`, `on` or `send`, where indices may also follow the last segment.
fn reference<'a>(expr: &Part<'a, Expr>) -> Part<'a, Reference> {
    let piece = segments().then(indices(expr).or_not().map(Option::unwrap_or_default));
    let slash = token_if("", |tokens| tokens[0].kind == Kind::Slash);
    (piece.separated_by(slash).at_least(1).collect::<Vec<_>>())
        .map_with(|pieces, extra| joined(pieces, extra.slice()))
        .boxed()
}

fn operand<'a>(expr: Part<'a, Expr>, prefixes: Vec<&'a str>) -> Part<'a, Expr> {
    let indexed = ahead(starts_indexed_path).ignore_then(segments()).then(indices(&expr));
    let pieces = indexed.then_ignore(token(Kind::Slash)).repeated().at_least(1).collect::<Vec<_>>();
    let reference = pieces.then(segments()).map_with(|(mut pieces, last), extra| {
        pieces.push((last, Vec::new()));
        let Reference { path, indices } = joined(pieces, extra.slice());
        Expr { span: path.span, kind: ExprKind::Foreign(vec![path], indices) }
    });
    let is_prefix = move |tokens: Tokens| {
        let starts_formula = matches!(kind_at(tokens, 1), Kind::Name | Kind::LeftParen | Kind::LeftBrace | Kind::Not)
            || matches!(kind_at(tokens, 1), Kind::All | Kind::Some | Kind::No | Kind::One | Kind::Lone | Kind::Hash)
            || kind_at(tokens, 1) == Kind::Let;
        starts_formula && prefixes.contains(&tokens[0].text)
    };
    let ctl = ahead(is_prefix).ignore_then(path()).then(expr).map_with(|(operator, operand), extra| {
        Expr::new(ExprKind::Foreign(Vec::new(), vec![Expr::name(operator), operand]), span_of(extra.slice()))
    });
    reference.or(ctl).boxed()
}

fn indices<'a>(expr: &Part<'a, Expr>) -> Part<'a, Vec<Expr>> {
    let list = expr.clone().separated_by(token(Kind::Comma)).at_least(1).collect().boxed();
    list.delimited_by(token_if("", |tokens| tokens[0].kind == Kind::LeftBracket), token(Kind::RightBracket)).boxed()
}

/// Words with slashes between them.
fn segments<'a>() -> Part<'a, Ident> {
    let slash = token_if("", |tokens| tokens[0].kind == Kind::Slash);
    (token_if("a name", |tokens| tokens[0].is_word()).separated_by(slash).at_least(1).to_slice())
        .map(|tokens: Tokens| Ident::new(tokens.iter().map(|token| token.text).collect::<String>(), span_of(tokens)))
        .boxed()
}

/// A name being declared. It may be a word of Alloy, as in `trans open`.
fn declared<'a>() -> Part<'a, Ident> {
    let checked = segments().map_with(|name, extra| {
        if name.text.contains(['/', '$', '"']) {
            let error = Diagnostic::error(name.span, "a declared name cannot contain `/`, `$` or `\"`");
            extra.state().diagnostics.push(error);
        }
        name
    });
    checked.boxed()
}

fn joined(pieces: Vec<(Ident, Vec<Expr>)>, tokens: Tokens) -> Reference {
    let (paths, indices): (Vec<_>, Vec<_>) = pieces.into_iter().map(|(path, indices)| (path.text, indices)).unzip();
    Reference { path: Ident::new(paths.join("/"), span_of(tokens)), indices: indices.into_iter().flatten().collect() }
}

fn starts_state(tokens: Tokens) -> bool {
    matches!(tokens[0].text, "state" | "conc" | "default") && kind_at(tokens, 1) != Kind::Colon
}

fn starts_variables(tokens: Tokens) -> bool {
    matches!(kind_at(tokens, 1), Kind::Colon | Kind::Comma)
}

/// `a/b[...]/`, which no expression of Alloy starts with.
fn starts_indexed_path(tokens: Tokens) -> bool {
    let bracket = (1..).step_by(2).find(|&at| kind_at(tokens, at) != Kind::Slash).unwrap_or(0);
    if kind_at(tokens, 0) != Kind::Name || kind_at(tokens, bracket) != Kind::LeftBracket {
        return false;
    }
    let mut depth = 0;
    let close = tokens[bracket..].iter().position(|token| {
        depth += i32::from(token.kind == Kind::LeftBracket) - i32::from(token.kind == Kind::RightBracket);
        depth == 0
    });
    close.is_some_and(|close| kind_at(tokens, bracket + close + 1) == Kind::Slash)
}

/// Whether the file uses `word` as a name of its own, judging by the neighbours of each occurrence.
fn is_declared(tokens: Tokens, word: &str) -> bool {
    tokens.windows(3).any(|near| {
        near[1].text == word
            && (matches!(near[2].kind, Kind::Colon | Kind::Comma | Kind::Equal)
                || matches!(near[0].kind, Kind::Sig | Kind::Pred | Kind::Fun | Kind::Let | Kind::Comma)
                || matches!(near[0].text, "state" | "conc" | "event" | "trans"))
    })
}

/// Drops the markers `{escape}` and `{/escape}`, which once set Alloy apart from Dash.
fn without_escapes<'a>(mut tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let starts_with = |tokens: &[Token], marker: &[&str]| {
        tokens.len() > marker.len() && tokens.iter().zip(marker).all(|(token, text)| token.text == *text)
    };
    let markers: [&[&str]; 2] = [&["{", "escape", "}"], &["{", "/", "escape", "}"]];
    let has_markers = (0..tokens.len()).any(|at| starts_with(&tokens[at..], markers[1]));
    let mut kept = Vec::with_capacity(tokens.len());
    while let Some(first) = tokens.first() {
        let marker = markers.iter().find(|marker| has_markers && starts_with(tokens, marker));
        kept.extend(marker.is_none().then_some(*first));
        tokens = &tokens[marker.map_or(1, |marker| marker.len())..];
    }
    kept
}

fn too_deep(tokens: Tokens) -> Option<Diagnostic> {
    let mut depth = 0u32;
    let deepest = tokens.iter().find(|token| {
        depth += u32::from(matches!(token.kind, Kind::LeftBrace | Kind::LeftBracket));
        depth = depth.saturating_sub(u32::from(matches!(token.kind, Kind::RightBrace | Kind::RightBracket)));
        depth > MAX_NESTING
    });
    Some(Diagnostic::error(deepest?.span, format!("this is nested deeper than the limit of {MAX_NESTING} levels")))
}

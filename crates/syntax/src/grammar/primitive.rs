//! Single tokens, the state of a parse, and its errors.

use chumsky::error::EmptyErr;
use chumsky::extra::{Full, SimpleState};
use chumsky::input::InputRef;
use chumsky::prelude::*;

use crate::ast::Ident;
use crate::lexer::number_value;
use crate::{Diagnostic, Dialect, Kind, Span, Token, comment_before, kind_at};

/// The number of syntax errors reported for one file.
pub const MAX_ERRORS: usize = 20;

pub type Tokens<'a> = &'a [Token<'a>];
pub type Extra = Full<EmptyErr, SimpleState<State>, ()>;
pub type Part<'a, T> = Boxed<'a, 'a, Tokens<'a>, T, Extra>;
pub(super) type Input<'a, 'p> = InputRef<'a, 'p, Tokens<'a>, Extra>;
pub(super) type Parsed<T> = Result<T, EmptyErr>;

#[derive(Default)]
pub struct State {
    /// Errors that do not stop the parse.
    pub diagnostics: Vec<Diagnostic>,
    pub(super) dialect: Dialect,
    pub(super) nesting: u32,
    /// Of the tallest expression finished since it was last reset.
    pub(super) height: u32,
    /// Says better than `expected` why the parse failed.
    pub(super) cause: Option<Diagnostic>,
    furthest: usize,
    expected: Vec<&'static str>,
}

/// Runs a parser that must take all the tokens. It is not run if `diagnostics` already holds a lexical error in them.
pub fn parse<'a, T>(
    parser: &Part<'a, T>,
    tokens: Tokens<'a>,
    dialect: Dialect,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<T> {
    let file = tokens.first()?.span.file;
    if diagnostics.iter().any(|diagnostic| diagnostic.is_error() && diagnostic.span.file == file) {
        return None;
    }
    let mut state = SimpleState(State { dialect, ..State::default() });
    let output = parser.then_ignore(token(Kind::End)).parse_with_state(tokens, &mut state).into_output();
    if output.is_none() {
        state.report(tokens);
    }
    diagnostics.append(&mut state.diagnostics);
    output
}

/// Items up to the end of the file. After an error it goes on at the next token that `starts_item`.
pub fn recovering<'a, T: 'a>(item: Part<'a, T>, starts_item: impl Fn(Tokens<'a>) -> bool + 'a) -> Part<'a, Vec<T>> {
    custom(move |input: &mut Input<'a, '_>| {
        let tokens = input.full_slice();
        let mut items = Vec::new();
        while kind_at(tokens, position(input)) != Kind::End {
            let (start, checkpoint) = (position(input), input.save());
            if let Ok(item) = input.parse(&item) {
                items.push(item);
                continue;
            }
            input.rewind(checkpoint);
            let stuck = input.state().furthest.max(start + 1);
            input.state().report(tokens);
            let gives_up = input.state().diagnostics.len() >= MAX_ERRORS;
            let mut depth = 0;
            for at in start..tokens.len() - 1 {
                // A `let` inside braces is no macro.
                let is_start = starts_item(&tokens[at..]) && (depth <= 0 || tokens[at].kind != Kind::Let);
                if at >= stuck && is_start && !gives_up {
                    break;
                }
                depth += i32::from(tokens[at].kind == Kind::LeftBrace) - i32::from(tokens[at].kind == Kind::RightBrace);
                input.skip();
            }
        }
        Ok(items)
    })
    .boxed()
}

/// An item and the comment before it in `text`.
pub fn commented<'a, T: 'a>(text: &'a str, item: Part<'a, T>) -> Part<'a, (Option<String>, T)> {
    custom(move |input: &mut Input<'a, '_>| {
        let (tokens, at) = (input.full_slice(), position(input));
        let item = input.parse(&item)?;
        let start = at.checked_sub(1).map_or(0, |previous| tokens[previous].span.end as usize);
        Ok((text.get(start..tokens[at].span.start as usize).and_then(|gap| comment_before(gap, at == 0)), item))
    })
    .boxed()
}

/// One token, if `accepts` the tokens that start with it. A message says that `expected` was wanted, unless that is empty.
pub fn token_if<'a>(
    expected: &'static str,
    accepts: impl Fn(Tokens<'a>) -> bool + Copy,
) -> impl Parser<'a, Tokens<'a>, Token<'a>, Extra> + Copy {
    custom(move |input: &mut Input<'a, '_>| match rest(input) {
        tokens @ [first, ..] if accepts(tokens) => {
            input.skip();
            Ok(*first)
        }
        _ => Err(refuse(input, expected)),
    })
}

pub fn token<'a>(kind: Kind) -> impl Parser<'a, Tokens<'a>, Token<'a>, Extra> + Copy {
    token_if(kind.description(), move |tokens| tokens[0].kind == kind)
}

/// Whether the token is there. A message does not offer it.
pub fn flag<'a>(kind: Kind) -> impl Parser<'a, Tokens<'a>, bool, Extra> + Copy {
    custom(move |input: &mut Input<'a, '_>| Ok(eat(input, kind)))
}

/// A token with this text, whatever its kind.
pub fn word<'a>(text: &'static str) -> impl Parser<'a, Tokens<'a>, Token<'a>, Extra> + Copy {
    token_if(text, move |tokens| tokens[0].text == text)
}

/// Takes nothing, and fails unless `accepts` the tokens that are left.
pub fn ahead<'a>(accepts: impl Fn(Tokens<'a>) -> bool + Clone) -> impl Parser<'a, Tokens<'a>, (), Extra> + Clone {
    custom(move |input: &mut Input<'a, '_>| if accepts(rest(input)) { Ok(()) } else { Err(refuse(input, "")) })
}

/// If `parser` fails at its first token, a message says that `expected` was wanted, and not what `parser` tried.
pub fn expecting<'a, T: 'a>(expected: &'static str, parser: Part<'a, T>) -> Part<'a, T> {
    custom(move |input: &mut Input<'a, '_>| {
        let start = position(input);
        let state = input.state();
        let known = if state.furthest == start { state.expected.len() } else { 0 };
        input.parse(&parser).inspect_err(|_| {
            let state = input.state();
            if state.furthest == start {
                state.expected.truncate(known);
                state.expected.push(expected);
            }
        })
    })
    .boxed()
}

/// A name being declared.
pub fn name<'a>() -> Part<'a, Ident> {
    let name = token(Kind::Name).map_with(|token, extra| {
        if token.text.contains('$') {
            extra.state().diagnostics.push(Diagnostic::error(token.span, "a declared name cannot contain `$`"));
        }
        Ident::new(token.name(), token.span)
    });
    name.boxed()
}

/// One or more names with commas between them.
pub fn names<'a>() -> Part<'a, Vec<Ident>> {
    name().separated_by(token(Kind::Comma)).at_least(1).collect().boxed()
}

/// A name that is used: `a`, `a/b`, `this/a`, `seq/a` or a built-in one.
pub fn path<'a>() -> Part<'a, Ident> {
    custom(|input: &mut Input<'a, '_>| take_path(input).ok_or_else(|| refuse(input, Kind::Name.description()))).boxed()
}

pub fn number<'a>() -> Part<'a, u32> {
    token(Kind::Number).map(|token| number_value(token.text).unwrap_or(0)).boxed()
}

/// `item`s with commas between them, and stray ones anywhere.
pub fn comma_list<'a, T: 'a>(item: Part<'a, T>) -> Part<'a, Vec<T>> {
    let commas = token(Kind::Comma).repeated();
    item.separated_by(commas.at_least(1)).collect().padded_by(commas).boxed()
}

pub fn between<'a, T: 'a>(left: Kind, inner: Part<'a, T>, right: Kind) -> Part<'a, T> {
    inner.delimited_by(token(left), token(right)).boxed()
}

/// The place of some tokens, such as those of `extra.slice()` in `map_with`.
pub fn span_of(tokens: &[Token]) -> Span {
    tokens.first().zip(tokens.last()).map_or_else(Span::default, |(first, last)| first.span.to(last.span))
}

pub(super) fn take_path(input: &mut Input) -> Option<Ident> {
    let tokens = rest(input);
    let goes_on = |at: usize| kind_at(tokens, at) == Kind::Slash && tokens[at + 1].is_word();
    match kind_at(tokens, 0) {
        Kind::Name | Kind::Builtin | Kind::This => {}
        Kind::Seq if goes_on(1) => {}
        _ => return None,
    }
    let mut path = Ident::new(tokens[0].name(), tokens[0].span);
    input.skip();
    for at in (1..).step_by(2).take_while(|&at| goes_on(at)) {
        path.text.extend(["/", &tokens[at + 1].name()]);
        path.span = path.span.to(tokens[at + 1].span);
        input.skip();
        input.skip();
    }
    Some(path)
}

pub(super) fn position(input: &Input) -> usize {
    *input.cursor().inner()
}

pub(super) fn rest<'a>(input: &mut Input<'a, '_>) -> Tokens<'a> {
    &input.full_slice()[position(input)..]
}

pub(super) fn eat(input: &mut Input, kind: Kind) -> bool {
    let is_there = kind_at(rest(input), 0) == kind;
    if is_there {
        input.skip();
    }
    is_there
}

/// Notes that the next token is not what was `expected`.
pub(super) fn refuse(input: &mut Input, expected: &'static str) -> EmptyErr {
    let at = position(input);
    let state = input.state();
    if at > state.furthest {
        state.furthest = at;
        state.expected.clear();
    }
    if at == state.furthest && !expected.is_empty() {
        state.expected.push(expected);
    }
    EmptyErr::default()
}

impl State {
    /// Records why the parse failed, and forgets the failure.
    fn report(&mut self, tokens: &[Token]) {
        let at = self.furthest.min(tokens.len() - 1);
        let error = self.cause.take().unwrap_or_else(|| unexpected(tokens, at, &self.expected));
        if self.diagnostics.last().is_none_or(|last| last.span != error.span) {
            self.diagnostics.push(error);
        }
        self.expected.clear();
        self.furthest = 0;
    }
}

fn unexpected(tokens: &[Token], at: usize, expected: &[&str]) -> Diagnostic {
    let found = tokens[at];
    let mut wanted: Vec<String> = Vec::new();
    for text in expected {
        let text = if text.contains(['`', ' ']) { text.to_string() } else { format!("`{text}`") };
        if !wanted.contains(&text) {
            wanted.push(text);
        }
    }
    let subject = match found.kind {
        Kind::End | Kind::Str => found.kind.description().to_owned(),
        _ => format!("`{}`", found.text),
    };
    let message = match wanted.split_last() {
        None => format!("did not expect {subject}"),
        Some((only, [])) => format!("expected {only}, found {subject}"),
        Some((last, others)) => format!("expected {} or {last}, found {subject}", others.join(", ")),
    };
    let mut error = Diagnostic::error(found.span, message);
    error.help = hint(tokens, at, expected);
    let is_boundary = matches!(found.kind, Kind::End | Kind::RightBrace | Kind::RightBracket | Kind::RightParen)
        || found.kind != Kind::Let && super::starts_paragraph(&tokens[at..]);
    match unclosed(&tokens[..at]) {
        Some((open, close)) if is_boundary && close != found.kind => error.with_related(open, "this is not closed"),
        _ => error,
    }
}

/// The innermost bracket still open after `tokens`, and what would close it.
fn unclosed(tokens: &[Token]) -> Option<(Span, Kind)> {
    let mut depth = 0;
    tokens.iter().rev().find_map(|token| {
        let close = match token.kind {
            Kind::LeftBrace => Kind::RightBrace,
            Kind::LeftBracket => Kind::RightBracket,
            Kind::LeftParen => Kind::RightParen,
            kind => {
                depth += i32::from(matches!(kind, Kind::RightBrace | Kind::RightBracket | Kind::RightParen));
                return None;
            }
        };
        depth -= 1;
        (depth < 0).then_some((token.span, close))
    })
}

fn hint(tokens: &[Token], at: usize, expected: &[&str]) -> Option<String> {
    let (found, previous) = (tokens[at], kind_at(tokens, at.wrapping_sub(1)));
    let wants = |kind: Kind| expected.contains(&kind.description());
    let hint = match found.kind {
        Kind::Open => "move every `open` above the first signature, fact, function or command",
        Kind::Module => "`module` must come before the first paragraph, and only once",
        Kind::Equal if previous == Kind::Equal => "equality is written `=`",
        Kind::Star => "multiplication is written `mul[a, b]`",
        Kind::Slash => "division is written `div[a, b]`",
        Kind::Minus if !wants(Kind::Name) => "`-` can stand only before a literal; write `negate[e]`",
        Kind::Else => "`else` belongs to `=>`; put the branch before it in parentheses",
        Kind::Name if wants(Kind::Comma) && kind_at(tokens, at + 1) == Kind::Colon => "put a `,` between declarations",
        Kind::Semicolon if wants(Kind::Comma) => "put a `,` between declarations",
        Kind::Comma if wants(Kind::RightBrace) => "formulas in a block need nothing between them; a call is `p[a, b]`",
        Kind::Comma if wants(Kind::RightParen) => "a call takes brackets: `p[a, b]`",
        _ if previous == Kind::Semicolon && found.kind == Kind::RightBrace => "remove the `;` before it",
        Kind::Name | Kind::Keyword => return None,
        _ if found.is_word() && wants(Kind::Name) => return Some(format!("`{}` is a reserved word", found.text)),
        _ => return None,
    };
    Some(hint.to_owned())
}

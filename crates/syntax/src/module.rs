//! Parses a whole file, and tells which version of the language it is in.

use crate::ast::{Module, Scope};
use crate::grammar::{self, Grammar};
use crate::{Diagnostic, Dialect, FileId, Kind, PRIMES, Severity, Sources, Token, is_in_path, kind_at, lex, markdown};

/// Parses a file of plain Alloy or Electrum, in the dialect that its name and its text show.
///
/// After a syntax error the tree holds the paragraphs that could be read.
pub fn parse_module(sources: &Sources, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Module {
    let source = &sources[file];
    let text = markdown::code(source, file, diagnostics);
    let mut errors = Vec::new();
    let mut tokens = lex(&text, file, Dialect::Alloy6, &mut errors);
    let is_electrum = source.path.extension().is_some_and(|extension| extension == "ele");
    let dialect = if is_electrum { respell_electrum(&mut tokens) } else { Dialect::Alloy6 };
    let module = parse(&text, &tokens, dialect, &mut errors);
    if !errors.is_empty()
        && let Some(legacy) = parse_legacy(&text, file, &errors, diagnostics)
    {
        return legacy;
    }
    diagnostics.append(&mut errors);
    Module { is_electrum, ..module }
}

/// Parses a file that holds only the `for ...` of a command.
pub fn parse_scope(sources: &Sources, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Option<Scope> {
    let tokens = lex(&sources[file].text, file, Dialect::Alloy6, diagnostics);
    grammar::parse(&grammar::scope(), &tokens, Dialect::Alloy6, diagnostics)
}

fn parse(text: &str, tokens: &[Token], dialect: Dialect, diagnostics: &mut Vec<Diagnostic>) -> Module {
    let module = Grammar::default().module(text);
    Module { dialect, ..grammar::parse(&module, tokens, dialect, diagnostics).unwrap_or_default() }
}

/// Reads the file as Alloy 5, if Alloy 6 stumbled over the declaration of a name that only Alloy 5 allows.
fn parse_legacy(text: &str, file: FileId, errors: &[Diagnostic], diagnostics: &mut Vec<Diagnostic>) -> Option<Module> {
    let mut legacy_errors = Vec::new();
    let tokens = lex(text, file, Dialect::Alloy5, &mut legacy_errors);
    let is_reserved = |token: &Token| token.kind == Kind::Name && Kind::of_word(token.text).is_temporal_word();
    let is_old_name = |token: &Token| is_reserved(token) || token.kind == Kind::Name && token.text.contains(PRIMES);
    let declared: Vec<&Token> = (0..tokens.len())
        .filter(|&at| is_old_name(&tokens[at]) && !is_in_path(&tokens, at) && is_declared_at(&tokens, at))
        .map(|at| &tokens[at])
        .collect();
    let first = declared.first()?;
    if errors.iter().all(|error| error.span.end < first.span.start) && errors.len() < grammar::MAX_ERRORS {
        return None;
    }
    let mut old_words: Vec<&str> = declared.iter().filter(|token| is_reserved(token)).map(|token| token.text).collect();
    old_words.sort_unstable();
    old_words.dedup();
    let is_variable = |at: usize| tokens[at].text == "var" && tokens[at + 1].kind == Kind::Sig;
    let is_operator = |at: usize| is_reserved(&tokens[at]) && !old_words.contains(&tokens[at].text);
    let is_temporal = |&at: &usize| is_variable(at) || is_operator(at) && !is_in_path(&tokens, at);
    let module = parse(text, &tokens, Dialect::Alloy5, &mut legacy_errors);
    let name = first.text;
    match (0..tokens.len()).find(is_temporal).map(|at| tokens[at]) {
        Some(modern) => {
            let fix = if is_reserved(first) { format!("{name}_") } else { name.replace(PRIMES, "\"") };
            let error = Diagnostic::error(first.span, format!("`{name}` can be a name only in Alloy 4 and 5"))
                .with_related(modern.span, "but this needs Alloy 6")
                .with_help(format!("rename it, for example to `{fix}`"));
            diagnostics.push(error);
        }
        None => {
            let message = format!("reading this file as Alloy 5, since it declares the name `{name}`");
            diagnostics.push(Diagnostic::new(Severity::Note, first.span, message));
            diagnostics.append(&mut legacy_errors);
        }
    }
    Some(module)
}

/// Whether the word at `at` is being declared, judging by its neighbours alone.
pub fn is_declared_at(tokens: &[Token], at: usize) -> bool {
    // Long lists are cut short, so that a whole file takes linear time.
    const MAX_LIST: usize = 64;
    let kind = |at: usize| kind_at(tokens, at);
    let is_listed = |at: usize| kind(at) == Kind::Comma && tokens.get(at + 1).is_some_and(Token::is_word);
    let after = (0..MAX_LIST).map(|n| at + 1 + 2 * n).find(|&next| !is_listed(next)).unwrap_or(at);
    let before = (0..MAX_LIST).map(|n| at.wrapping_sub(1 + 2 * n)).find(|&last| !is_listed(last)).unwrap_or(at);
    let previous = kind(at.wrapping_sub(1));
    let is_receiver = previous == Kind::Dot && matches!(kind(at.wrapping_sub(3)), Kind::Pred | Kind::Fun);
    let is_constant = kind(before) == Kind::LeftBrace && kind(before.wrapping_sub(2)) == Kind::Enum;
    let is_parameter = matches!(kind(before), Kind::LeftBracket | Kind::LeftParen)
        && matches!(kind(before.wrapping_sub(2)), Kind::Let | Kind::Module);
    // In `a: A, b: B` the bound `A` looks like the first name of a list.
    let starts_list =
        matches!(previous, Kind::Comma | Kind::LeftBrace | Kind::LeftBracket | Kind::LeftParen | Kind::Disj)
            || matches!(previous, Kind::All | Kind::No | Kind::Sum | Kind::Private | Kind::Var)
            || matches!(previous, Kind::Some | Kind::One | Kind::Lone) && kind(at.wrapping_sub(2)) != Kind::Colon
            || at > 0 && tokens[at - 1].text == "var";
    starts_list && kind(after) == Kind::Colon
        || kind(before) == Kind::Sig
        || previous == Kind::Comma && kind(at + 1) == Kind::Equal
        || matches!(previous, Kind::Pred | Kind::Fun | Kind::Let | Kind::Fact | Kind::Assert | Kind::Enum | Kind::As)
        || matches!(previous, Kind::Run | Kind::Check | Kind::Module)
        || is_receiver
        || is_parameter
        || is_constant
}

/// Lets a `.ele` file use the words of Electrum 1 or of Alloy 6: each is an operator unless the file declares it.
fn respell_electrum(tokens: &mut [Token]) -> Dialect {
    let words = [
        ("previous", Kind::Before),
        ("release", Kind::Releases),
        ("trigger", Kind::Triggered),
        ("before", Kind::Before),
        ("releases", Kind::Releases),
        ("triggered", Kind::Triggered),
        ("steps", Kind::Steps),
    ];
    let mut dialect = Dialect::Electrum1;
    for (word, operator) in words {
        let places: Vec<usize> =
            (0..tokens.len()).filter(|&at| tokens[at].text == word && !is_in_path(tokens, at)).collect();
        let is_applied = |at: usize| matches!(kind_at(tokens, at + 1), Kind::LeftBracket | Kind::Dot);
        let is_name = places.iter().any(|&at| is_declared_at(tokens, at) || is_applied(at));
        if !places.is_empty() && is_name != (Kind::of_word(word) == operator) {
            dialect = Dialect::Alloy6;
        }
        for at in places {
            tokens[at].kind = if is_name { Kind::Name } else { operator };
        }
    }
    dialect
}

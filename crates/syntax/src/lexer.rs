//! Text in, tokens out. Comments and white space are dropped.

use crate::{Diagnostic, Dialect, FileId, Kind, PRIMES, Span, Token, is_in_path, starts_name};

/// After this many errors the text is plainly no model, and the lexer stops.
const MAX_ERRORS: usize = 10;

/// The tokens of `text`, the last of which is [`Kind::End`].
pub fn lex<'a>(text: &'a str, file: FileId, dialect: Dialect, diagnostics: &mut Vec<Diagnostic>) -> Vec<Token<'a>> {
    let tokens = Vec::with_capacity(text.len() / 4);
    let mut lexer = Lexer { text, file, dialect, at: 0, tokens, errors: Vec::new() };
    while lexer.at < text.len() && lexer.errors.len() < MAX_ERRORS {
        let start = lexer.at;
        if let Some(kind) = lexer.advance() {
            lexer.push(Token { kind, text: &text[start..lexer.at], span: lexer.span_from(start) });
        }
    }
    let end = lexer.tokens.last().map_or(lexer.span_from(lexer.at), |last| last.span);
    lexer.tokens.push(Token { kind: Kind::End, text: "", span: end });
    diagnostics.append(&mut lexer.errors);
    name_words_in_paths(&mut lexer.tokens);
    lexer.tokens
}

/// A module that is older than Alloy 6 may be called `steps`, and stays within reach of one that is not.
fn name_words_in_paths(tokens: &mut [Token]) {
    for at in 0..tokens.len() {
        if tokens[at].kind.is_temporal_word() && is_in_path(tokens, at) {
            tokens[at].kind = Kind::Name;
        }
    }
}

/// Whether the character is what is left of bytes that were no text.
pub(crate) fn is_undecoded(c: char) -> bool {
    matches!(c, '\0' | '\u{fffd}')
}

pub(crate) fn not_utf8(span: Span) -> Diagnostic {
    Diagnostic::error(span, "the file is not UTF-8 text").with_help("save it with the encoding UTF-8")
}

/// The value of a [`Kind::Number`], unless it is malformed or too large.
pub(crate) fn number_value(text: &str) -> Option<u32> {
    let value = match text.split_at_checked(2) {
        Some(("0x", digits)) => i32::from_str_radix(&digits.replace('_', ""), 16),
        Some(("0b", digits)) => i32::from_str_radix(&digits.replace('_', ""), 2),
        _ => text.parse(),
    };
    value.ok().map(i32::unsigned_abs)
}

/// The text of a [`Kind::Str`] without its quotes and escapes, unless an escape is unknown.
pub(crate) fn string_value(text: &str) -> Option<String> {
    let mut chars = text.strip_prefix('"')?.strip_suffix('"')?.chars();
    let mut value = String::new();
    while let Some(c) = chars.next() {
        value.push(match c {
            '\\' => match chars.next()? {
                'n' => '\n',
                escaped @ ('\\' | '"') => escaped,
                _ => return None,
            },
            _ => c,
        });
    }
    Some(value)
}

struct Lexer<'a> {
    text: &'a str,
    file: FileId,
    dialect: Dialect,
    at: usize,
    tokens: Vec<Token<'a>>,
    errors: Vec<Diagnostic>,
}

impl<'a> Lexer<'a> {
    /// Passes one token, comment or run of white space.
    fn advance(&mut self) -> Option<Kind> {
        let start = self.at;
        let rest = &self.text[start..];
        let first = rest.chars().next()?;
        match rest.as_bytes() {
            _ if first.is_whitespace() || first == '\u{feff}' => self.skip(|c| c.is_whitespace() || c == '\u{feff}'),
            _ if starts_name(first) => return Some(self.word()),
            [b'-', b'-', ..] | [b'/', b'/', ..] => self.skip(|c| c != '\n' && c != '\r'),
            [b'/', b'*', ..] => self.block_comment(),
            [b'0'..=b'9', ..] => return Some(self.number()),
            [b'"', ..] => return Some(self.string()),
            _ => {
                let symbol = symbol(rest);
                self.at += symbol.map_or(first.len_utf8(), |(_, length)| length);
                if symbol.is_none() {
                    self.stray(first, start);
                }
                return symbol.map(|(kind, _)| kind);
            }
        }
        None
    }

    fn word(&mut self) -> Kind {
        let start = self.at;
        let is_legacy = self.dialect == Dialect::Alloy5;
        let is_accent = |c| ('\u{300}'..='\u{36f}').contains(&c);
        let is_prime = |c| PRIMES.contains(&c);
        self.skip(|c| c.is_alphanumeric() || matches!(c, '_' | '$' | '"') || is_accent(c) || is_legacy && is_prime(c));
        match &self.text[start..self.at] {
            "univ" | "iden" | "none" | "Int" | "String" => Kind::Builtin,
            word => match Kind::of_word(word) {
                kind if is_legacy && kind.is_temporal_word() => Kind::Name,
                kind => kind,
            },
        }
    }

    fn number(&mut self) -> Kind {
        let start = self.at;
        self.skip(|c| c.is_alphanumeric() || c == '_');
        let text = &self.text[start..self.at];
        if number_value(text).is_none() {
            let message = match text.bytes().all(|byte| byte.is_ascii_digit()) {
                true => format!("this number is larger than the limit of {}", i32::MAX),
                false => "this is not a number, and a name cannot start with a digit".to_owned(),
            };
            self.errors.push(Diagnostic::error(self.span_from(start), message));
        }
        Kind::Number
    }

    fn string(&mut self) -> Kind {
        let start = self.at;
        self.at += 1;
        let mut is_escaped = false;
        self.skip(|c| {
            let goes_on = c != '\n' && c != '\r' && (c != '"' || is_escaped);
            is_escaped = c == '\\' && !is_escaped;
            goes_on
        });
        let is_closed = self.text[self.at..].starts_with('"');
        self.at += usize::from(is_closed);
        let message = match string_value(&self.text[start..self.at]) {
            _ if !is_closed => "this string does not end on its line",
            None => r#"a string may only use the escapes \n, \" and \\"#,
            Some(value) if value.is_empty() => "a string cannot be empty",
            Some(_) => return Kind::Str,
        };
        self.errors.push(Diagnostic::error(self.span_from(start), message));
        Kind::Str
    }

    fn block_comment(&mut self) {
        let start = self.at;
        self.at += 2;
        match self.text[self.at..].find("*/") {
            Some(length) => self.at += length + 2,
            None => {
                let error = Diagnostic::error(self.span_from(start), "this comment is never closed");
                self.errors.push(error.with_help("end it with `*/`"));
                self.at = self.text.len();
            }
        }
    }

    fn stray(&mut self, c: char, start: usize) {
        let span = self.span_from(start);
        if is_undecoded(c) {
            self.errors.push(not_utf8(span));
            self.at = self.text.len();
            return;
        }
        let mut error = Diagnostic::error(span, format!("unexpected character `{}`", c.escape_debug()));
        let spelling = match c {
            '“' | '”' => "\"",
            '–' | '—' | '−' => "-",
            '→' => "->",
            '⇒' => "=>",
            '∧' => "and",
            '∨' => "or",
            '¬' => "not",
            '≠' => "!=",
            '≤' => "<=",
            '≥' => ">=",
            '∈' | '⊆' => "in",
            '%' => "rem[a, b]",
            _ => "",
        };
        error.help = (!spelling.is_empty()).then(|| format!("write `{spelling}`"));
        self.errors.push(error);
    }

    /// Adds a token, joining it to the two before it where they spell one operator or constant.
    fn push(&mut self, token: Token<'a>) {
        if let [.., first @ Token { kind: Kind::Fun | Kind::Pred | Kind::Seq, .. }, Token { kind: Kind::Slash, .. }] =
            self.tokens[..]
            && let Some((kind, text)) = compound(first.kind, token.text)
        {
            self.tokens.truncate(self.tokens.len() - 2);
            return self.tokens.push(Token { kind, text, span: first.span.to(token.span) });
        }
        // Before Alloy 6.2, `disjoint` was a spelling of `disj`.
        if matches!(token.kind, Kind::Comma | Kind::Colon)
            && let [.., keyword @ Token { text: "disjoint", .. }, Token { kind: Kind::Name, .. }] = &mut self.tokens[..]
        {
            keyword.kind = Kind::Disj;
        }
        self.tokens.push(token);
    }

    fn skip(&mut self, mut goes_on: impl FnMut(char) -> bool) {
        let rest = &self.text[self.at..];
        self.at += rest.find(|c| !goes_on(c)).unwrap_or(rest.len());
    }

    fn span_from(&self, start: usize) -> Span {
        Span { file: self.file, start: start as u32, end: self.at as u32 }
    }
}

fn compound(first: Kind, last: &str) -> Option<(Kind, &'static str)> {
    Some(match (first, last) {
        (Kind::Fun, "add") => (Kind::FunAdd, "fun/add"),
        (Kind::Fun, "sub") => (Kind::FunSub, "fun/sub"),
        (Kind::Fun, "mul") => (Kind::FunMul, "fun/mul"),
        (Kind::Fun, "div") => (Kind::FunDiv, "fun/div"),
        (Kind::Fun, "rem") => (Kind::FunRem, "fun/rem"),
        (Kind::Fun, "min") => (Kind::Builtin, "fun/min"),
        (Kind::Fun, "max") => (Kind::Builtin, "fun/max"),
        (Kind::Fun, "next") => (Kind::Builtin, "fun/next"),
        (Kind::Pred, "totalOrder") => (Kind::Builtin, "pred/totalOrder"),
        (Kind::Seq, "Int") => (Kind::Builtin, "seq/Int"),
        _ => return None,
    })
}

/// The symbol at the start of `text`, and its length.
fn symbol(text: &str) -> Option<(Kind, usize)> {
    Some(match text.as_bytes() {
        [b'<', b'=', b'>', ..] => (Kind::Iff, 3),
        [b'>', b'>', b'>', ..] => (Kind::ShiftRightUnsigned, 3),
        [b'>', b'>', ..] => (Kind::ShiftRight, 2),
        [b'<', b'<', ..] => (Kind::ShiftLeft, 2),
        [b'<', b'=', ..] | [b'=', b'<', ..] => (Kind::LessEqual, 2),
        [b'>', b'=', ..] => (Kind::GreaterEqual, 2),
        [b'=', b'>', ..] => (Kind::Implies, 2),
        [b'-', b'>', ..] => (Kind::Arrow, 2),
        [b'<', b':', ..] => (Kind::Domain, 2),
        [b':', b'>', ..] => (Kind::Range, 2),
        [b':', b':', ..] => (Kind::Dot, 2),
        [b'+', b'+', ..] => (Kind::Override, 2),
        [b'&', b'&', ..] => (Kind::And, 2),
        [b'|', b'|', ..] => (Kind::Or, 2),
        _ if text.starts_with(['‘', '’']) => (Kind::Prime, '’'.len_utf8()),
        bytes => (punctuation(*bytes.first()?)?, 1),
    })
}

fn punctuation(byte: u8) -> Option<Kind> {
    Some(match byte {
        b'(' => Kind::LeftParen,
        b')' => Kind::RightParen,
        b'[' => Kind::LeftBracket,
        b']' => Kind::RightBracket,
        b'{' => Kind::LeftBrace,
        b'}' => Kind::RightBrace,
        b',' => Kind::Comma,
        b':' => Kind::Colon,
        b';' => Kind::Semicolon,
        b'|' => Kind::Bar,
        b'.' => Kind::Dot,
        b'/' => Kind::Slash,
        b'@' => Kind::At,
        b'#' => Kind::Hash,
        b'~' => Kind::Tilde,
        b'^' => Kind::Caret,
        b'*' => Kind::Star,
        b'\'' => Kind::Prime,
        b'+' => Kind::Plus,
        b'-' => Kind::Minus,
        b'&' => Kind::Ampersand,
        b'=' => Kind::Equal,
        b'<' => Kind::Less,
        b'>' => Kind::Greater,
        b'!' => Kind::Not,
        b'?' => Kind::Question,
        b'\\' => Kind::Backslash,
        _ => return None,
    })
}

//! The words and symbols of Alloy.

use crate::Span;

/// The ways to write a prime. Word processors make the curly ones.
pub const PRIMES: [char; 3] = ['\'', '‘', '’'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As written; a string keeps its quotes.
    pub text: &'a str,
    pub span: Span,
}

macro_rules! kinds {
    (other { $($(#[$doc:meta])* $other:ident = $description:literal,)* } words { $($word:ident = $text:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($(#[$doc])* $other,)*
            $($word,)*
        }

        impl Kind {
            /// The reserved words of Alloy 6.
            pub const WORDS: &[&str] = &[$($text,)*];

            /// How a message names it.
            pub fn description(self) -> &'static str {
                match self {
                    $(Kind::$other => $description,)*
                    $(Kind::$word => concat!("`", $text, "`"),)*
                }
            }

            /// The kind of a word in Alloy 6.
            pub fn of_word(text: &str) -> Kind {
                match text {
                    $($text => Kind::$word,)*
                    _ => Kind::Name,
                }
            }
        }
    };
}

kinds! {
    other {
        Name = "a name",
        /// A word that a notation reserves at this place. The lexer makes none: the notation marks them.
        Keyword = "a keyword",
        /// `univ`, `iden`, `none`, `String`, `fun/min` and the like.
        Builtin = "a built-in name",
        Number = "a number",
        Str = "a string",
        End = "the end of the file",
        LeftParen = "`(`", RightParen = "`)`", LeftBracket = "`[`", RightBracket = "`]`", LeftBrace = "`{`",
        RightBrace = "`}`", Comma = "`,`", Colon = "`:`", Semicolon = "`;`", Bar = "`|`", Dot = "`.`", Slash = "`/`",
        At = "`@`", Hash = "`#`", Tilde = "`~`", Caret = "`^`", Star = "`*`", Prime = "`'`", Plus = "`+`",
        Minus = "`-`", Ampersand = "`&`", Override = "`++`", Arrow = "`->`", Domain = "`<:`", Range = "`:>`",
        Equal = "`=`", Less = "`<`", Greater = "`>`", LessEqual = "`<=`", GreaterEqual = "`>=`", ShiftLeft = "`<<`",
        ShiftRight = "`>>`", ShiftRightUnsigned = "`>>>`", FunAdd = "`fun/add`", FunSub = "`fun/sub`",
        FunMul = "`fun/mul`", FunDiv = "`fun/div`", FunRem = "`fun/rem`", Question = "`?`", Backslash = "`\\`",
    }
    words {
        Abstract = "abstract", All = "all", And = "and", As = "as", Assert = "assert", But = "but", Check = "check",
        Disj = "disj", Else = "else", Enum = "enum", Exactly = "exactly", Expect = "expect", Extends = "extends",
        Fact = "fact", For = "for", Fun = "fun", Iff = "iff", Implies = "implies", In = "in", Int = "int", Let = "let",
        Lone = "lone", Module = "module", No = "no", Not = "not", One = "one", Open = "open", Or = "or", Pred = "pred",
        Private = "private", Run = "run", Seq = "seq", Set = "set", Sig = "sig", Some = "some", Sum = "sum",
        This = "this", Var = "var", Steps = "steps", Always = "always", Eventually = "eventually", After = "after",
        Historically = "historically", Once = "once", Before = "before", Until = "until", Releases = "releases",
        Since = "since", Triggered = "triggered",
    }
}

impl Kind {
    /// Whether Alloy 6 was the first to reserve the word.
    pub fn is_temporal_word(self) -> bool {
        (Kind::Var as u8..=Kind::Triggered as u8).contains(&(self as u8))
    }
}

impl Token<'_> {
    /// Whether it is spelled like a name, reserved or not.
    pub fn is_word(&self) -> bool {
        self.text.starts_with(starts_name)
    }

    /// The name that it spells, with every prime a straight one.
    pub fn name(&self) -> String {
        if self.text.is_ascii() { self.text.to_owned() } else { self.text.replace(PRIMES, "'") }
    }
}

/// The kind of the token at `index`; past either end, [`Kind::End`].
pub fn kind_at(tokens: &[Token], index: usize) -> Kind {
    tokens.get(index).map_or(Kind::End, |token| token.kind)
}

/// Whether the word at `at` is a segment of a path, or all of a module's.
pub(crate) fn is_in_path(tokens: &[Token], at: usize) -> bool {
    matches!(kind_at(tokens, at.wrapping_sub(1)), Kind::Slash | Kind::Open | Kind::Module)
        || kind_at(tokens, at + 1) == Kind::Slash
}

pub(crate) fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_' || c == '$'
}

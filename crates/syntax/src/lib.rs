//! Source files, diagnostics, and the Alloy grammar as parts that each notation extends.
//!
//! [`parse_module`] reads a plain Alloy or Electrum file. A notation that adds to the language calls [`lex`], marks
//! its own keywords among the tokens, combines its parsers with those of a [`grammar::Grammar`] and runs the result
//! with [`grammar::parse`].

pub mod ast;
mod comment;
mod diagnostic;
mod dialect;
pub mod grammar;
mod lexer;
mod markdown;
mod module;
mod precedence;
mod size;
mod source;
mod token;

pub use alnico_span::{FileId, Span};
pub use comment::comment_before;
pub use diagnostic::*;
pub use dialect::Dialect;
pub use lexer::lex;
pub use module::{is_declared_at, parse_module, parse_scope};
pub use precedence::Level;
pub use size::TextSize;
pub use source::*;
pub use token::*;

//! The Alloy grammar, as chumsky parsers over tokens.
//!
//! Alternatives are told apart by looking ahead over tokens and never by parsing twice, so time is linear. A parser
//! that fails says nothing itself: the furthest token that any parser refused, and what they wanted there, is kept in
//! the [`State`], and [`parse`] or [`recovering`] turns it into a diagnostic. So build on [`token`], [`word`] and
//! [`token_if`], and not on chumsky's `just` or `select`.

mod command;
mod expression;
mod operators;
mod paragraph;
mod primitive;

use std::rc::Rc;

use chumsky::Parser;

pub use self::command::{command, expectation, scope};
pub use self::operators::{MAX_HEIGHT, MAX_NESTING, nested};
pub use self::paragraph::{header, open, starts_paragraph};
pub use self::primitive::*;
use crate::Token;
use crate::ast::{Decl, Expr, Module, Paragraph};

/// The parsers that depend on what an expression is.
#[derive(Clone)]
pub struct Grammar<'a> {
    pub expr: Part<'a, Expr>,
    /// `{ a b }`
    pub block: Part<'a, Expr>,
    /// `disj a, b: bound`
    pub decl: Part<'a, Decl>,
    /// Declarations in brackets or parentheses.
    pub parameters: Part<'a, Vec<Decl>>,
}

/// Makes a parser of further operands from the parser of expressions.
pub type Operands<'a> = Box<dyn FnOnce(Part<'a, Expr>) -> Part<'a, Expr> + 'a>;

/// A test of the tokens from some place to the end of the file.
pub type Lookahead<'a> = Rc<dyn Fn(&[Token<'a>]) -> bool + 'a>;

/// How a notation changes expressions.
#[derive(Default)]
pub struct Extension<'a> {
    /// Tried before Alloy's operands. It must refuse, with [`ahead`], before it parses a nested expression.
    pub operand: Option<Operands<'a>>,
    /// Whether the expression ends before these tokens, though the first is an infix or postfix operator.
    pub ends_before: Option<Lookahead<'a>>,
}

impl Default for Grammar<'_> {
    fn default() -> Self {
        Grammar::new(Extension::default())
    }
}

impl<'a> Grammar<'a> {
    pub fn new(extension: Extension<'a>) -> Grammar<'a> {
        let expr = expression::expression(extension);
        let decl = expression::decl(&expr);
        Grammar { block: expression::block(&expr), parameters: paragraph::parameters(&decl), decl, expr }
    }

    /// Any Alloy paragraph, without its comment: [`commented`] finds that.
    pub fn paragraph(&self) -> Part<'a, Paragraph> {
        paragraph::paragraph(self)
    }

    /// A whole file of plain Alloy, whose text is `text`.
    pub fn module(&self, text: &'a str) -> Part<'a, Module> {
        let paragraph =
            commented(text, self.paragraph()).map(|(comment, paragraph)| Paragraph { comment, ..paragraph });
        paragraph::preamble()
            .then(recovering(paragraph.boxed(), starts_paragraph))
            .map(|(module, paragraphs)| Module { paragraphs, ..module })
            .boxed()
    }

    /// The header and the `open`s, as a module without paragraphs.
    pub fn preamble(&self) -> Part<'a, Module> {
        paragraph::preamble()
    }
}

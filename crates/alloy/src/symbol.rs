//! One declaration, as an editor lists it.

use alnico_ir::Span;
use alnico_syntax::ast::{self, Ident};

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: Ident,
    pub kind: SymbolKind,
    /// Of the whole declaration.
    pub span: Span,
    pub comment: Option<String>,
    pub children: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Sig,
    Enum,
    Constant,
    Field,
    Function,
    Macro,
    Fact,
    Assertion,
    /// An action, program or transition.
    Action,
    State,
    Event,
    /// With its position among the model's commands.
    Command {
        index: usize,
        is_check: bool,
    },
}

impl Symbol {
    pub fn new(name: &Ident, kind: SymbolKind, span: Span) -> Symbol {
        Symbol { name: name.clone(), kind, span, comment: None, children: Vec::new() }
    }

    /// One for each name that `decls` declare.
    pub fn of_fields(decls: &[ast::Decl]) -> Vec<Symbol> {
        let names =
            decls.iter().flat_map(|decl| decl.names.iter().map(move |name| (name, name.span.to(decl.bound.span))));
        names.map(|(name, span)| Symbol::new(name, SymbolKind::Field, span)).collect()
    }
}

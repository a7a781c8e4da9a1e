//! The declarations of a file, as an editor lists them.

use alnico_ir::Span;
use alnico_syntax::ast::{self, Ident, ParagraphKind};

use crate::Checker;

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
    Command(usize),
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

    pub fn of_command(command: &ast::Command, position: usize, span: Span) -> Symbol {
        let name = Checker::command_name(command, position);
        Symbol::new(&Ident::new(name.text, name.span), SymbolKind::Command(position), span)
    }
}

pub fn outline(module: &ast::Module) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    let mut commands = 0..;
    for ast::Paragraph { kind, span, comment, .. } in &module.paragraphs {
        let symbol = |name, kind| Symbol { comment: comment.clone(), ..Symbol::new(name, kind, *span) };
        let unnamed =
            |word: &str| Ident::new(word, Span { end: span.end.min(span.start + word.len() as u32), ..*span });
        let (fact, assert) = (unnamed("fact"), unnamed("assert"));
        match kind {
            ParagraphKind::Sig(sig) => {
                symbols.extend(
                    sig.names.iter().map(|name| Symbol {
                        children: Symbol::of_fields(&sig.fields),
                        ..symbol(name, SymbolKind::Sig)
                    }),
                );
            }
            ParagraphKind::Enum { name, constants } => {
                let children =
                    constants.iter().map(|name| Symbol::new(name, SymbolKind::Constant, name.span)).collect();
                symbols.push(Symbol { children, ..symbol(name, SymbolKind::Enum) });
            }
            ParagraphKind::Fact { name, .. } => symbols.push(symbol(name.as_ref().unwrap_or(&fact), SymbolKind::Fact)),
            ParagraphKind::Assert { name, .. } => {
                symbols.push(symbol(name.as_ref().unwrap_or(&assert), SymbolKind::Assertion))
            }
            ParagraphKind::Function(function) => symbols.push(symbol(&function.name, SymbolKind::Function)),
            ParagraphKind::Macro(definition) => symbols.push(symbol(&definition.name, SymbolKind::Macro)),
            ParagraphKind::Command(command) => {
                symbols.extend(commands.next().map(|position| Symbol::of_command(command, position, *span)))
            }
        }
    }
    symbols.retain(|symbol| !symbol.span.is_generated());
    symbols
}

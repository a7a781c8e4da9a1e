//! The declarations of a file, as an editor lists them.

use alnico_ir::Span;
use alnico_syntax::ast::{self, Ident, ParagraphKind};

use crate::{Checker, Symbol, SymbolKind};

impl Symbol {
    pub fn of_command(command: &ast::Command, position: usize, span: Span) -> Symbol {
        let name = Checker::command_name(command, position);
        Symbol::new(
            &Ident::new(name.text, name.span),
            SymbolKind::Command { index: position, is_check: command.is_check },
            span,
        )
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

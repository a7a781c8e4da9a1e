//! The name that a paragraph declares.

use alnico_ir::{ModuleId, Name, Span};
use alnico_syntax::{Diagnostic, ast};

pub(super) fn name_of(name: &ast::Ident, module: ModuleId, paragraph: &ast::Paragraph) -> Name {
    let (is_private, comment) = (paragraph.is_private, paragraph.comment.clone());
    Name { text: name.text.clone(), module, span: name.span, is_private, comment }
}

pub(super) fn declared_twice(name: &str, span: Span, earlier: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{name}` is declared twice")).with_related(earlier, "first here")
}

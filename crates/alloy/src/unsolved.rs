//! What a file says that no command solves. A run that leaves it out would otherwise look like a success.

use alnico_ir::{FileId, Scopes, Span};
use alnico_syntax::ast::{self, ParagraphKind};
use alnico_syntax::{Diagnostic, Sources};

use crate::Checker;

/// The error for a file that holds nothing but comments or prose.
pub fn no_model(sources: &Sources, file: FileId) -> Diagnostic {
    let source = &sources[file];
    let start = Span { file, start: 0, end: source.text.ceil_char_boundary(1) as u32 };
    Diagnostic::error(start, format!("there is no model in {}", source.path.display()))
}

/// A warning for each assertion of a module that has no command.
pub fn unchecked_assertions(module: &ast::Module) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for paragraph in &module.paragraphs {
        let warning = match &paragraph.kind {
            ParagraphKind::Command(_) => return Vec::new(),
            ParagraphKind::Assert { name: Some(name), .. } => {
                Diagnostic::warning(name.span, format!("nothing checks `{}`, since the file has no command", name.text))
                    .with_help(format!("add `check {}`", name.text))
            }
            ParagraphKind::Assert { name: None, .. } => {
                Diagnostic::warning(paragraph.span, "nothing checks this assertion, since the file has no command")
                    .with_help("write `check` in place of `assert`")
            }
            _ => continue,
        };
        warnings.push(warning);
    }
    warnings
}

impl Checker<'_> {
    /// Warns of the rest of a command's chain, and of the further sizes of a `run`. Neither bears on the verdict.
    pub fn warn_of_unsolved(&mut self, command: &ast::Command, scopes: &Scopes) {
        for follow_up in &command.follow_ups {
            let name = Self::command_name(follow_up, 0);
            let subject =
                if name.span == follow_up.keyword { "this command".into() } else { format!("`{}`", name.text) };
            let message = format!("{subject} is not solved: the first command of a chain decides the verdict");
            self.warn(Diagnostic::warning(name.span, message).with_help("remove the `=>` to solve it too"));
        }
        for scope in scopes.sigs.iter().filter(|scope| scope.growth.is_some() && !command.is_check) {
            let name = &self.model.sigs[scope.sig].name.text;
            let message =
                format!("only the size {} is tried for `{name}`: a `run` does not grow its scope", scope.size);
            self.warn(
                Diagnostic::warning(scope.span, message).with_help("write the largest size alone to try them all"),
            );
        }
    }
}

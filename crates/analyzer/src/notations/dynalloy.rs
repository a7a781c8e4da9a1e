//! DynAlloy, where each command is lowered to a model of its own.

use std::path::Path;
use std::sync::Arc;

use alnico_dynalloy::program::Subject;
use alnico_dynalloy::{Loaded, Reading};
use alnico_eval::Evaluator;
use alnico_ir::{Command, Model, Retelling, Trace, Type};
use alnico_syntax::{Diagnostic, FileId, Loader, Sources};
use alnico_transform::port::{Part, Ported};

use super::{Expression, Frontend, Lowered, Program};
use crate::{Heading, Resize};

struct DynAlloy(Arc<Loaded>);

pub(super) fn load(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Box<dyn Frontend>> {
    Some(Box::new(DynAlloy(Arc::new(alnico_dynalloy::load(path, loader, sources, diagnostics)?))))
}

impl Frontend for DynAlloy {
    fn headings(&self) -> Vec<Heading> {
        let heading = |(index, query): (usize, &alnico_dynalloy::program::Query)| Heading {
            index,
            name: query.name.text.clone(),
            kind: query.kind,
            expect: query.expect,
            span: query.name.span,
        };
        self.0.commands.iter().enumerate().map(heading).collect()
    }

    fn resize(&mut self, resize: Resize) {
        let Loaded { alloy, commands, .. } = Arc::make_mut(&mut self.0);
        for query in commands {
            match &mut query.subject {
                Subject::Alloy(command) => resize.command(&alloy.model, command, None),
                Subject::Routine { scopes, lurs, .. } => {
                    resize.scopes(&alloy.model, scopes, None);
                    lurs.count = resize.steps.map_or(lurs.count, |states| states.saturating_sub(1));
                }
            }
        }
    }

    fn rescope(&mut self, indices: &[usize], file: FileId, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) {
        let Some((scope, new_lurs)) = alnico_dynalloy::parse_bounds(sources, file, diagnostics) else { return };
        let Loaded { alloy, commands, .. } = Arc::make_mut(&mut self.0);
        let mut checker = alloy.checker(sources, diagnostics);
        for &index in indices {
            commands[index].expect = None;
            match &mut commands[index].subject {
                Subject::Alloy(command) => {
                    (command.scopes, command.time) = checker.bounds(command.formula, &scope);
                    command.expect = None;
                }
                Subject::Routine { scopes, lurs, .. } => (*scopes, *lurs) = (checker.scopes(&scope).0, new_lurs),
            }
        }
    }

    fn parts(&self, indices: &[usize]) -> Ported<Vec<Part>> {
        Ok(Part::whole(self.0.document(indices), indices))
    }

    fn lower(&self, index: usize, unbounded: bool) -> Result<Arc<dyn Lowered>, Diagnostic> {
        let reading = if unbounded { Reading::Automaton } else { Reading::Unrolled };
        Ok(Arc::new(Program::lower(&self.0, index, reading)?))
    }
}

impl Lowered for Program {
    fn model(&self) -> &Model {
        &self.lowered.model
    }

    fn command(&self) -> &Command {
        &self.lowered.command
    }

    fn retell(&self, trace: &Trace, evaluator: &mut Evaluator) -> Option<Retelling> {
        Some(self.lowered.narrator.as_ref()?.retell(evaluator, trace.states.len()))
    }

    fn program(&self) -> Option<&Program> {
        // A DynAlloy file may have plain Alloy commands too.
        self.lowered.narrator.is_some().then_some(self)
    }

    fn expression(
        &self,
        text: &str,
        names: &[(String, Type)],
        sources: &mut Sources,
    ) -> Result<Expression, Vec<Diagnostic>> {
        let mut checked = self.loaded.alloy.clone();
        checked.model.clone_from(&self.lowered.model);
        Expression::checked_by(checked, names, |checked, names| checked.check_expression(text, names, sources))
    }
}

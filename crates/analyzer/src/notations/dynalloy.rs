//! DynAlloy, where each command is lowered to a model of its own.

use std::path::Path;
use std::sync::Arc;

use alnico_dynalloy::program::Subject;
use alnico_dynalloy::{Loaded, Reading};
use alnico_ir::{Command, FieldId, Model, Note, Question, Retelling, Type};
use alnico_syntax::{Diagnostic, Loader, Sources};
use alnico_transform::port::{Part, Ported};

use super::{Expression, Frontend, Lowered, electrum};
use crate::{Heading, Instance, Resize};

struct DynAlloy(Arc<Loaded>);

struct DynAlloyCommand {
    loaded: Arc<Loaded>,
    index: usize,
    reading: Reading,
    lowered: alnico_dynalloy::Lowered,
}

pub(super) fn load(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Box<dyn Frontend>> {
    Some(Box::new(DynAlloy(Arc::new(alnico_dynalloy::load(path, loader, sources, diagnostics)?))))
}

fn lower(loaded: &Arc<Loaded>, index: usize, reading: Reading) -> Result<Arc<dyn Lowered>, Diagnostic> {
    let lowered = loaded.lower(index, reading).map_err(|error| Diagnostic::error(error.span, error.message))?;
    Ok(Arc::new(DynAlloyCommand { loaded: Arc::clone(loaded), index, reading, lowered }))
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

    fn parts(&self, indices: &[usize]) -> Ported<Vec<Part>> {
        Ok(Part::whole(self.0.document(indices), indices))
    }

    fn lower(&self, index: usize, unbounded: bool) -> Result<Arc<dyn Lowered>, Diagnostic> {
        lower(&self.0, index, if unbounded { Reading::Automaton } else { Reading::Unrolled })
    }
}

impl Lowered for DynAlloyCommand {
    fn model(&self) -> &Model {
        &self.lowered.model
    }

    fn command(&self) -> &Command {
        &self.lowered.command
    }

    fn is_bounded(&self) -> bool {
        self.lowered.lurs.is_some()
    }

    fn is_unrolled(&self) -> bool {
        self.reading == Reading::Unrolled && self.lowered.narrator.is_some()
    }

    fn unbounded(&self) -> Option<(Model, Command)> {
        let lowered = self.lowered.lurs.and_then(|_| self.loaded.lower(self.index, Reading::Automaton).ok())?;
        Some((lowered.model, lowered.command))
    }

    fn iteration_limit(&self) -> Option<u32> {
        self.lowered.lurs.filter(|lurs| !lurs.is_exact).map(|lurs| lurs.count)
    }

    fn with_iterations(&self, limit: u32) -> Option<Arc<dyn Lowered>> {
        lower(&self.loaded, self.index, Reading::UnrolledTo(limit)).ok()
    }

    fn enumerable(&self) -> Option<Arc<dyn Lowered>> {
        self.is_unrolled().then(|| lower(&self.loaded, self.index, Reading::Enumerable).ok())?
    }

    fn continuations_past(&self, limit: u32) -> Vec<FieldId> {
        self.lowered.narrator.as_ref().map(|narrator| narrator.continuations_past(limit)).unwrap_or_default()
    }

    fn retell(&self, instance: &Instance) -> Option<Retelling> {
        let (narrator, trace) = (self.lowered.narrator.as_ref()?, instance.trace());
        Some(narrator.retell(&mut instance.problem().evaluator(trace), trace.states.len()))
    }

    fn evident_notes(&self) -> Vec<Note> {
        self.loaded.evident_note(self.index).into_iter().collect()
    }

    fn questions(&self) -> Vec<Question> {
        self.loaded.questions(self.index, self.reading)
    }

    fn has_plain_goal(&self) -> bool {
        matches!(self.loaded.commands[self.index].subject, Subject::Alloy(_))
    }

    fn expression(
        &self,
        text: &str,
        names: &[(String, Type)],
        sources: &mut Sources,
    ) -> Result<Expression, Vec<Diagnostic>> {
        let mut checked = self.loaded.alloy.clone();
        checked.model.clone_from(&self.lowered.model);
        electrum::expression(checked, names, |checked, names| checked.check_expression(text, names, sources))
    }
}

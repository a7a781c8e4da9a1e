//! Alloy 6 and Electrum, whose checked model is already the IR.

use std::path::Path;
use std::sync::Arc;

use alnico_alloy::Checked;
use alnico_ir::{Command, Model, Type};
use alnico_syntax::{Diagnostic, FileId, Loader, Sources, parse_scope};
use alnico_transform::port::{Document, Part, Ported};

use super::{Expression, Frontend, Lowered};
use crate::{Heading, Resize};

struct Electrum(Arc<Checked>);

struct ElectrumCommand {
    checked: Arc<Checked>,
    index: usize,
}

pub(super) fn load(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Box<dyn Frontend>> {
    Some(Box::new(Electrum(Arc::new(alnico_electrum::load(path, loader, sources, diagnostics)?))))
}

impl Frontend for Electrum {
    fn headings(&self) -> Vec<Heading> {
        self.0.commands.iter().enumerate().map(|(index, command)| Heading::of(index, command)).collect()
    }

    fn resize(&mut self, resize: Resize) {
        let checked = Arc::make_mut(&mut self.0);
        for command in &mut checked.commands {
            resize.command(&checked.model, command, None);
        }
    }

    fn rescope(&mut self, indices: &[usize], file: FileId, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) {
        let Some(scope) = parse_scope(sources, file, diagnostics) else { return };
        let checked = Arc::make_mut(&mut self.0);
        for &index in indices {
            let formula = checked.commands[index].formula;
            let (scopes, time) = checked.checker(sources, diagnostics).bounds(formula, &scope);
            checked.commands[index] = Command { scopes, time, expect: None, ..checked.commands[index].clone() };
        }
    }

    fn parts(&self, indices: &[usize]) -> Ported<Vec<Part>> {
        let commands = indices.iter().map(|index| Ok(self.0.commands[*index].clone())).collect();
        Ok(Part::whole(Document::new(self.0.model.clone(), commands), indices))
    }

    fn lower(&self, index: usize, _unbounded: bool) -> Result<Arc<dyn Lowered>, Diagnostic> {
        Ok(Arc::new(ElectrumCommand { checked: Arc::clone(&self.0), index }))
    }
}

impl Lowered for ElectrumCommand {
    fn model(&self) -> &Model {
        &self.checked.model
    }

    fn command(&self) -> &Command {
        &self.checked.commands[self.index]
    }

    fn expression(
        &self,
        text: &str,
        names: &[(String, Type)],
        sources: &mut Sources,
    ) -> Result<Expression, Vec<Diagnostic>> {
        Expression::checked_by(Checked::clone(&self.checked), names, |checked, names| {
            checked.check_expression(text, names, sources)
        })
    }
}

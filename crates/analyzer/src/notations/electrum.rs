//! Alloy 6 and Electrum, whose checked model is already the IR.

use std::path::Path;
use std::sync::Arc;

use alnico_alloy::Checked;
use alnico_ir::{Command, Model, TermId, Type, VarId, Variable};
use alnico_syntax::{Diagnostic, Loader, Sources, Span};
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

/// [`Lowered::expression`] for any notation that rests on a checked Alloy model.
pub(super) fn expression(
    mut checked: Checked,
    names: &[(String, Type)],
    check: impl FnOnce(&mut Checked, &[(String, VarId)]) -> Result<(TermId, Type), Vec<Diagnostic>>,
) -> Result<Expression, Vec<Diagnostic>> {
    let declare = |(name, ty): &(String, Type)| {
        (name.clone(), checked.model.vars.push(Variable { name: name.clone(), span: Span::default(), ty: ty.clone() }))
    };
    let names: Vec<_> = names.iter().map(declare).collect();
    let (term, _) = check(&mut checked, &names)?;
    Ok(Expression { model: checked.model, term, vars: names.into_iter().map(|(_, var)| var).collect() })
}

impl Frontend for Electrum {
    fn headings(&self) -> Vec<Heading> {
        self.0.commands.iter().enumerate().map(|(index, command)| Heading::of(index, command)).collect()
    }

    fn resize(&mut self, resize: Resize) {
        let checked = Arc::make_mut(&mut self.0);
        checked.commands.iter_mut().for_each(|command| resize.command(&checked.model, command, None));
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
        expression(Checked::clone(&self.checked), names, |checked, names| {
            checked.check_expression(text, names, sources)
        })
    }
}

//! A model as an editor sees it: whatever could be made of it, errors or not.

use std::path::PathBuf;

use alnico_alloy::Checked;
use alnico_ir::Sizes;
use alnico_syntax::{Diagnostic, Loader, Sources};

use crate::{Notation, with_large_stack};

/// The names and types of a model that may have errors.
pub struct Inspection {
    /// The files that were read.
    pub sources: Sources,
    /// Those of loading the model, and the errors in its commands' scopes.
    pub diagnostics: Vec<Diagnostic>,
    /// With its index. `None` if the model cannot be read.
    pub checked: Option<Checked>,
}

impl Inspection {
    /// Only Dash+ reads more than the last path.
    pub fn of(paths: &[PathBuf], loader: &dyn Loader, notation: Notation) -> Inspection {
        let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
        let checked = with_large_stack(|| match notation {
            Notation::Electrum => alnico_electrum::inspect(paths.last()?, loader, &mut sources, &mut diagnostics),
            Notation::DynAlloy => alnico_dynalloy::inspect(paths.last()?, loader, &mut sources, &mut diagnostics),
            Notation::Dash => alnico_dash::inspect(paths, loader, &mut sources, &mut diagnostics),
        });
        if let Some(checked) = checked.as_ref().filter(|_| !diagnostics.iter().any(Diagnostic::is_error)) {
            let errors = checked.commands.iter().filter_map(|command| Sizes::derive(&checked.model, command).err());
            diagnostics.extend(errors.map(|error| Diagnostic::error(error.span, error.message)));
        }
        Inspection { sources, diagnostics, checked }
    }
}

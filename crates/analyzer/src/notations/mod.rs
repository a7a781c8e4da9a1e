//! Each notation has one adapter here, over its front end.

mod dash;
mod dynalloy;
mod electrum;
mod frontend;
mod lowered;
mod notation;
mod program;

use std::path::PathBuf;

use alnico_syntax::{Diagnostic, Loader, Sources, Span};

pub(crate) use self::frontend::Frontend;
pub(crate) use self::lowered::{Bare, Expression, Lowered};
pub use self::notation::Notation;
pub(crate) use self::program::Program;
use crate::LoadOptions;

/// `None` if it adds an error to `diagnostics`.
pub(crate) fn load(
    notation: Notation,
    paths: &[PathBuf],
    loader: &dyn Loader,
    options: &LoadOptions,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Box<dyn Frontend>> {
    match (notation, paths) {
        (Notation::Electrum, [path]) => electrum::load(path, loader, sources, diagnostics),
        (Notation::DynAlloy, [path]) => dynalloy::load(path, loader, sources, diagnostics),
        (Notation::Dash, _) => dash::load(paths, options, loader, sources, diagnostics),
        _ => {
            let message = "only Dash+ reads several files as one model; give one file, which may `open` others";
            diagnostics.push(Diagnostic::error(Span::default(), message));
            None
        }
    }
}

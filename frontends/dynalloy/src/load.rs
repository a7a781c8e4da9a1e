//! From a path to a checked file.

use std::path::Path;

use alnico_alloy::{Checked, Purpose};
use alnico_syntax::{Diagnostic, Loader, Sources};

use crate::{Loaded, check, parse};

/// Reads, parses and checks a model. Returns `None` exactly when it reports an error.
///
/// A mistake inside an action, program or assertion is only a warning here, and fails the commands that reach it.
pub fn load(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Loaded> {
    load_for(Purpose::Solving, path, loader, sources, diagnostics)
}

/// As much of a model as an editor can use, with its index. Returns `None` only if the file cannot be read.
pub fn inspect(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Checked> {
    load_for(Purpose::Editing, path, loader, sources, diagnostics).map(|loaded| loaded.alloy)
}

fn load_for(
    purpose: Purpose,
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Loaded> {
    alnico_alloy::load(path, loader, sources, diagnostics, purpose, parse, |tree, file, sources, diagnostics| {
        check::check(tree, file, purpose, loader, sources, diagnostics)
    })
}

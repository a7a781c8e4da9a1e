//! From a path to a checked model.

use std::path::Path;

use alnico_alloy::{Checked, Purpose};
use alnico_syntax::{Diagnostic, Loader, Sources};

use crate::check::check;
use crate::lower::lower;
use crate::parse::parse;

/// Reads, parses and checks a model and the modules it opens. Returns `None` exactly when it reports an error.
pub fn load(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Checked> {
    load_for(Purpose::Solving, path, loader, sources, diagnostics).map(lower)
}

/// As much of a model as an editor can use, with its index. Returns `None` only if the file cannot be read.
pub fn inspect(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Checked> {
    load_for(Purpose::Editing, path, loader, sources, diagnostics)
}

fn load_for(
    purpose: Purpose,
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Checked> {
    alnico_alloy::load(path, loader, sources, diagnostics, purpose, parse, |tree, file, sources, diagnostics| {
        check(tree, file, purpose, loader, sources, diagnostics)
    })
}

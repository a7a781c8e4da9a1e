//! The front end for Alloy 6 and Electrum: `.als`, `.ele` and `.md` files.

mod idioms;
mod print;

use std::path::Path;

pub use alnico_alloy::Checked;
use alnico_alloy::{Purpose, Setup};
use alnico_syntax::{Diagnostic, Loader, Sources, parse_module};

pub use crate::idioms::{Idiom, Layout, Unrolled};
pub use crate::print::print;

/// Reads, parses and checks a model and the modules it opens. Returns `None` exactly when it reports an error.
pub fn load(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Checked> {
    let mut checked = load_for(Purpose::Solving, path, loader, sources, diagnostics)?;
    if checked.commands.is_empty() {
        checked.commands = vec![checked.default_command()];
    }
    Some(checked)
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
    let setup = Setup { is_indexed: purpose == Purpose::Editing, ..Setup::default() };
    alnico_alloy::load(path, loader, sources, diagnostics, purpose, parse_module, |tree, file, sources, diagnostics| {
        let unsolved = if tree.is_empty() {
            vec![alnico_alloy::no_model(sources, file)]
        } else {
            alnico_alloy::unchecked_assertions(&tree)
        };
        let checked = alnico_alloy::check(tree, file, setup, loader, sources, diagnostics);
        // In an editor the file may be new, or a module that another opens and checks.
        if purpose == Purpose::Solving && !diagnostics.iter().any(Diagnostic::is_error) {
            diagnostics.extend(unsolved);
        }
        checked
    })
}

//! The front end for Alloy 6 and Electrum: `.als`, `.ele` and `.md` files.

use std::path::Path;

pub use alnico_alloy::Checked;
use alnico_alloy::Setup;
use alnico_syntax::{Diagnostic, Loader, Sources, parse_module};

/// Reads, parses and checks a model and the modules it opens. Returns `None` exactly when it reports an error.
pub fn load(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Checked> {
    let mut found = Vec::new();
    let checked = alnico_alloy::read(path, loader, sources, &mut found).and_then(|file| {
        let tree = parse_module(sources, file, &mut found);
        // A paragraph that could not be read would make an error of every name that it declares.
        is_sound(&found).then(|| alnico_alloy::check(tree, file, Setup::default(), loader, sources, &mut found))
    });
    let checked = checked.filter(|_| is_sound(&found));
    diagnostics.append(&mut found);
    checked.map(|mut checked| {
        if checked.commands.is_empty() {
            checked.commands = vec![checked.default_command()];
        }
        checked
    })
}

fn is_sound(diagnostics: &[Diagnostic]) -> bool {
    !diagnostics.iter().any(Diagnostic::is_error)
}

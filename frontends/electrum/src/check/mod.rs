//! Tree in, checked model out.

use alnico_alloy::{Checked, Purpose, Setup};
use alnico_syntax::ast::Module;
use alnico_syntax::{Diagnostic, FileId, Loader, Sources};

pub(crate) fn check(
    tree: Module,
    file: FileId,
    purpose: Purpose,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Checked {
    let setup = Setup { is_indexed: purpose == Purpose::Editing, ..Setup::default() };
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
}

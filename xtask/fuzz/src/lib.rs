//! What the fuzz targets share.

use std::path::Path;

use alnico_syntax::{Diagnostic, Loader, Memory, Sources};

/// Loads `bytes` as the file `name` and renders every diagnostic. A model is refused exactly when there is an error.
pub fn load<T>(
    name: &str,
    bytes: &[u8],
    load: impl FnOnce(&Path, &dyn Loader, &mut Sources, &mut Vec<Diagnostic>) -> Option<T>,
) -> Option<T> {
    let text = String::from_utf8_lossy(bytes);
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let loaded = load(Path::new(name), &Memory(&[(name, &text)]), &mut sources, &mut diagnostics);
    assert_eq!(loaded.is_none(), diagnostics.iter().any(Diagnostic::is_error));
    for diagnostic in diagnostics.iter().take(3) {
        assert!(!diagnostic.render(&sources, false).is_empty());
    }
    loaded
}

//! How to read a model.

use crate::Notation;

/// How to read a model.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// `None` takes it from the first file's extension.
    pub notation: Option<Notation>,
    /// For Dash+: `traces`, `electrum` or `tcmc`. `None` infers it.
    pub method: Option<String>,
}

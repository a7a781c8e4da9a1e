//! The modelling languages.

use std::path::Path;

/// A modelling language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Notation {
    /// Alloy 6 and Electrum: `.als`, `.ele` and `.md`.
    Electrum,
    /// DynAlloy: `.dals`.
    DynAlloy,
    /// Dash and Dash+: `.dsh`.
    Dash,
}

impl Notation {
    /// Its name in prose.
    pub fn title(self) -> &'static str {
        match self {
            Notation::Electrum => "Electrum",
            Notation::DynAlloy => "DynAlloy",
            Notation::Dash => "Dash+",
        }
    }

    /// The notation that a file's extension stands for.
    pub fn of_path(path: &Path) -> Option<Notation> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "als" | "ele" | "md" => Some(Notation::Electrum),
            "dals" => Some(Notation::DynAlloy),
            "dsh" => Some(Notation::Dash),
            _ => None,
        }
    }
}

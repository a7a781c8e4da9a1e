//! The three views of time.

use std::path::Path;

use itertools::Itertools;

/// The view of time that a property is written against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Method {
    /// Infinite traces and the temporal operators of Alloy 6.
    Electrum,
    /// The snapshots are atoms that form one path.
    Traces,
    /// The snapshots are atoms that form a part of the state graph.
    Tcmc,
}

impl Method {
    pub const ALL: [Method; 3] = [Method::Electrum, Method::Traces, Method::Tcmc];

    pub fn name(self) -> &'static str {
        match self {
            Method::Electrum => "electrum",
            Method::Traces => "traces",
            Method::Tcmc => "tcmc",
        }
    }

    /// Property files are named `model-METHOD-property.ver`.
    pub(crate) fn of_path(path: &Path) -> Option<Method> {
        let words = path.file_stem()?.to_str()?.split('-').skip(1).collect_vec();
        words.into_iter().find_map(|word| Method::ALL.into_iter().find(|method| method.name() == word))
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

//! What keeps a comparison from starting, or a report from being written.

use std::io;
use std::path::PathBuf;

use itertools::Itertools;
use plotters::drawing::DrawingAreaErrorKind;

/// A model with errors is none of these: it is an [`Omission`](crate::Omission) in the report.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A path that was named.
    #[error("cannot read {}", .0.display())]
    Unreadable(PathBuf, #[source] io::Error),
    /// Something under a folder.
    #[error(transparent)]
    Unlisted(#[from] walkdir::Error),
    /// A file that was named has no known extension.
    #[error("cannot tell the notation of {}; name it .als, .ele, .md, .dals or .dsh", .0.display())]
    UnknownNotation(PathBuf),
    /// A property file that was named fits no model.
    #[error("cannot tell which Dash+ model {} belongs to", .0.display())]
    StrayProperties(PathBuf),
    /// The paths hold no model.
    #[error("no .als, .ele, .dals or .dsh file in {}", .0.iter().map(|path| path.display()).join(", "))]
    NoModels(Vec<PathBuf>),
    /// A chart could not be drawn.
    #[error(transparent)]
    Chart(#[from] DrawingAreaErrorKind<io::Error>),
}

//! The lines of a file.

use crate::SourceFile;

/// Each with its line end.
pub(super) fn lines(source: &SourceFile) -> impl Iterator<Item = &str> {
    let starts = source.line_starts().iter().map(|&start| start as usize);
    let ends = starts.clone().skip(1).chain([source.text.len()]);
    starts.zip(ends).map(|(start, end)| &source.text[start..end])
}

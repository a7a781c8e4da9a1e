//! Files and positions as the protocol writes them: URIs, and lines and UTF-16 units from 0.

use std::path::{Path, PathBuf};

use alnico_syntax::{SourceFile, Sources, Span};
use lsp_types::{Location, Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A buffer that was never saved has no path, so its URI stands in for one.
///
/// The URI is plain text, because editors leave characters such as `[` and `é` unescaped, which a [`Uri`] refuses.
pub fn path_of(uri: &str) -> PathBuf {
    let Some((_, rest)) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file")) else {
        return uri.into();
    };
    let path = match rest.strip_prefix("//") {
        Some(host_and_path) => host_and_path.trim_start_matches(|letter| letter != '/'),
        None => rest,
    };
    let path = percent_decode_str(path.split(['?', '#']).next().unwrap_or_default()).decode_utf8_lossy();
    if cfg!(windows) { path.trim_start_matches('/').into() } else { path.as_ref().into() }
}

pub fn uri_of(path: &Path) -> Option<Uri> {
    let path = path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)).parse().ok()
}

pub fn offset(file: &SourceFile, position: Position) -> u32 {
    let Some(&start) = file.line_starts().get(position.line as usize) else { return file.text.len() as u32 };
    let mut units = 0;
    let is_before = |c: &char| {
        units += c.len_utf16() as u32;
        units <= position.character && !matches!(c, '\n' | '\r')
    };
    start + file.text[start as usize..].chars().take_while(is_before).map(|c| c.len_utf8() as u32).sum::<u32>()
}

pub fn range(sources: &Sources, span: Span) -> Range {
    let Some(file) = sources.get(span.file) else { return Range::default() };
    let position = |offset: u32| {
        let line = file.line_starts().partition_point(|&start| start <= offset) - 1;
        let before = file.text.get(file.line_starts()[line] as usize..offset as usize).unwrap_or_default();
        Position::new(line as u32, before.encode_utf16().count() as u32)
    };
    Range::new(position(span.start), position(span.end))
}

/// `None` in a built-in module, which is no file.
pub fn location(sources: &Sources, span: Span) -> Option<Location> {
    let file = sources.get(span.file).filter(|file| !file.is_builtin && !span.is_generated())?;
    Some(Location::new(uri_of(&file.path)?, range(sources, span)))
}

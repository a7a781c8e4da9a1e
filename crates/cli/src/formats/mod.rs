//! Results as text, for people and for programs.

pub mod json;
pub mod summary;
pub mod table;
pub mod text;
pub mod xml;

use alnico_analyzer::{Sources, Span};

/// `path:line:column`, unless the span is generated.
fn place(span: Span, sources: &Sources) -> Option<String> {
    (!span.is_generated()).then(|| sources.locate(span))
}

/// `1 state`, `2 states`
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

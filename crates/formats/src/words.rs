//! Small phrases that several formats share.

use alnico_analyzer::{Sources, Span};

/// `path:line:column`, unless the span is generated.
pub fn place(span: Span, sources: &Sources) -> Option<String> {
    (!span.is_generated()).then(|| sources.locate(span))
}

/// `1 state`, `2 states`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

//! How much text a model takes.

use crate::{Dialect, Sources, lex, markdown};

/// The size of the user's files, without comments, blank lines or the built-in modules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextSize {
    pub lines: usize,
    /// Counted alike in every notation, so a prime is always a token of its own.
    pub tokens: usize,
}

impl Sources {
    pub fn size(&self) -> TextSize {
        let mut size = TextSize::default();
        for (file, source) in self.iter().filter(|(_, source)| !source.is_builtin) {
            let text = markdown::code(source, file, &mut Vec::new());
            let mut tokens = lex(&text, file, Dialect::Alloy6, &mut Vec::new());
            tokens.pop();
            size.tokens += tokens.len();
            let starts = source.line_starts();
            let mut lines: Vec<_> = tokens.iter().map(|it| starts.partition_point(|&at| at <= it.span.start)).collect();
            lines.dedup();
            size.lines += lines.len();
        }
        size
    }
}

//! Models written as the `alloy` code blocks of a Markdown document, by Alloy's rule for which lines those are.

mod lines;
mod skipped;

use std::borrow::Cow;
use std::ops::Range;

use self::lines::lines;
use crate::lexer::{is_undecoded, not_utf8};
use crate::{Diagnostic, FileId, SourceFile, Span};

const RULE: &str = "---";
const FENCE: &str = "```";
const OPENING: &str = "```alloy";

/// The text to parse. The prose of a Markdown file is blanked, so that offsets stay those of the file.
pub(crate) fn code<'a>(source: &'a SourceFile, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Cow<'a, str> {
    let text = &source.text;
    let first_line = text.split(['\n', '\r']).next().unwrap_or_default();
    let has_front_matter = first_line.trim_end() == RULE;
    let is_named_markdown = source.path.extension().is_some_and(|extension| extension == "md");
    // In a file of any other name, a lone `---` is a comment.
    let is_markdown = is_named_markdown || has_front_matter && text.contains(OPENING);
    if !is_markdown {
        return Cow::Borrowed(text);
    }
    if !has_front_matter {
        let first = Span { file, start: 0, end: text.ceil_char_boundary(1) as u32 };
        diagnostics.push(if first_line.contains(is_undecoded) {
            not_utf8(first)
        } else {
            Diagnostic::warning(first, "a Markdown file without front matter holds no model")
                .with_help("start the file with two lines that each say `---`")
        });
        return Cow::Borrowed("");
    }
    let (code, read) = blank_prose(source);
    diagnostics.extend(skipped::blocks(source, file, &read));
    Cow::Owned(code)
}

/// The text with spaces for its prose, and where the lines are that open or hold code.
fn blank_prose(source: &SourceFile) -> (String, Vec<Range<usize>>) {
    let (mut code, mut read) = (String::with_capacity(source.text.len()), Vec::new());
    let (mut rules, mut is_code) = (0, false);
    for line in lines(source) {
        let (start, content) = (code.len(), line.trim_end());
        is_code &= !content.starts_with(FENCE);
        let blanked = if is_code { 0 } else { content.len() };
        code.extend(std::iter::repeat_n(' ', blanked));
        code.push_str(&line[blanked..]);
        is_code |= rules >= 2 && content == OPENING;
        rules += usize::from(content == RULE);
        if is_code {
            read.push(start..code.len());
        }
    }
    (code, read)
}

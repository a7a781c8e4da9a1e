//! Models written as the `alloy` code blocks of a Markdown document.

use std::borrow::Cow;

use crate::{Diagnostic, FileId, SourceFile, Span};

/// The text to parse. The prose of a Markdown file is blanked, so that offsets stay those of the file.
pub(crate) fn code<'a>(source: &'a SourceFile, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Cow<'a, str> {
    let text = &source.text;
    let has_front_matter = text.lines().next().is_some_and(|line| line.trim_end() == "---");
    let is_named_markdown = source.path.extension().is_some_and(|extension| extension == "md");
    // In a file of any other name, a lone `---` is a comment.
    let is_markdown = is_named_markdown || has_front_matter && text.contains("```alloy");
    if !is_markdown {
        return Cow::Borrowed(text);
    }
    if !has_front_matter {
        let first = Span { file, start: 0, end: text.chars().next().map_or(0, char::len_utf8) as u32 };
        let warning = Diagnostic::warning(first, "a Markdown file without front matter holds no model");
        diagnostics.push(warning.with_help("start the file with two lines that each say `---`"));
        return Cow::Borrowed("");
    }
    let mut code = String::with_capacity(text.len());
    let (mut rules, mut is_code) = (0, false);
    for line in text.split_inclusive('\n') {
        let content = line.trim_end();
        is_code &= !content.starts_with("```");
        let kept = if is_code { 0 } else { content.len() };
        code.extend(std::iter::repeat_n(' ', kept));
        code.push_str(&line[kept..]);
        is_code |= rules >= 2 && content == "```alloy";
        rules += usize::from(content == "---");
    }
    Cow::Owned(code)
}

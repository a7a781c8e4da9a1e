//! The blocks that Markdown shows as code and that look like Alloy, but that Alloy's narrower rule leaves out.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::lines::lines;
use crate::ast::Module;
use crate::grammar::{self, Grammar, Part};
use crate::{Diagnostic, Dialect, FileId, Kind, SourceFile, Span, Token, lex};

const LANGUAGES: [&str; 4] = ["alloy", "als", "electrum", "ele"];

struct Block {
    /// From its opening fence to its closing one.
    range: Range<usize>,
    /// In lower case and without a version. It is empty if the block names none.
    language: String,
    code: String,
}

/// A warning for each such block, or an error if it holds a command. `read` has the lines of the model, in order.
pub(super) fn blocks(source: &SourceFile, file: FileId, read: &[Range<usize>]) -> Vec<Diagnostic> {
    let is_read = |block: &Block| {
        let next = read.partition_point(|line| line.end <= block.range.start);
        read.get(next).is_some_and(|line| line.start < block.range.end)
    };
    let skipped: Vec<Block> = code_blocks(source).into_iter().filter(|block| !is_read(block)).collect();
    let tokens_of = |dialect| skipped.iter().map(|block| tokens(block, file, dialect)).collect::<Vec<_>>();
    let (modern, legacy) = (tokens_of(Dialect::Alloy6), tokens_of(Dialect::Alloy5));
    let module = Grammar::default().module("");
    let mut diagnostics = Vec::new();
    for ((block, modern), legacy) in skipped.iter().zip(&modern).zip(&legacy) {
        let looks_like_alloy = match block.language.as_str() {
            "" => is_model(&module, modern, Dialect::Alloy6) || is_model(&module, legacy, Dialect::Alloy5),
            language => LANGUAGES.contains(&language),
        };
        if looks_like_alloy {
            let has_command = modern.tokens.iter().any(|token| matches!(token.kind, Kind::Run | Kind::Check));
            diagnostics.push(report(first_line(source, file, block), has_command));
        }
    }
    diagnostics
}

fn code_blocks(source: &SourceFile) -> Vec<Block> {
    // pulldown-cmark does not end every line at a lone CR.
    let with_line_feed = |line: &str| line.strip_suffix('\r').map_or(line.to_owned(), |line| format!("{line}\n"));
    let text: String = lines(source).map(with_line_feed).collect();
    let (mut blocks, mut open) = (Vec::new(), None);
    for (event, range) in Parser::new_ext(&text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(kind)), _) => {
                open = Some(Block { range, language: language(&kind), code: String::new() });
            }
            (Event::Text(code), Some(block)) => block.code.push_str(&code),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

/// The first word after the fence, also in `{.alloy}` and `alloy6,title=x`.
fn language(kind: &CodeBlockKind) -> String {
    let CodeBlockKind::Fenced(info) = kind else { return String::new() };
    info.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default().to_lowercase()
}

struct Lexed<'a> {
    tokens: Vec<Token<'a>>,
    has_errors: bool,
}

fn tokens(block: &Block, file: FileId, dialect: Dialect) -> Lexed<'_> {
    let mut errors = Vec::new();
    let tokens = lex(&block.code, file, dialect, &mut errors);
    Lexed { tokens, has_errors: !errors.is_empty() }
}

fn is_model<'a>(module: &Part<'a, Module>, lexed: &'a Lexed<'a>, dialect: Dialect) -> bool {
    if lexed.has_errors {
        return false;
    }
    let mut errors = Vec::new();
    let tree = grammar::parse(module, &lexed.tokens, dialect, &mut errors);
    errors.is_empty() && tree.is_some_and(|tree| !tree.paragraphs.is_empty())
}

fn first_line(source: &SourceFile, file: FileId, block: &Block) -> Span {
    let line = source.text[block.range.clone()].split(['\n', '\r']).next().unwrap_or_default();
    Span { file, start: block.range.start as u32, end: (block.range.start + line.len()) as u32 }
}

fn report(span: Span, has_command: bool) -> Diagnostic {
    let diagnostic = if has_command {
        Diagnostic::error(span, "this block holds a command, but is no part of the model")
    } else {
        Diagnostic::warning(span, "this block looks like Alloy, but is no part of the model")
    };
    diagnostic.with_help(
        "below the front matter, open it with a line that is exactly ```alloy; or with ```text to leave it out",
    )
}

//! Answers about one checked document.

use alnico_alloy::{Symbol, SymbolKind, describe_type};
use alnico_analyzer::Notation;
use alnico_syntax::{Dialect, Kind, Span, is_declared_at, lex};
use itertools::Itertools;
use lsp_types::{CodeLens, CompletionItem, CompletionItemKind, DocumentSymbol, Hover, HoverContents, Location};
use lsp_types::{MarkupContent, MarkupKind, Position, Range};

use crate::analysis::{Analysis, Document};
use crate::{places, runs};

/// How much of a declaration a hover shows.
const MAX_HEADING: usize = 200;

fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end && !outer.is_generated()
}

fn width(span: Span) -> u32 {
    span.end.saturating_sub(span.start)
}

impl Analysis {
    pub fn hover(&self, position: Position, kind: MarkupKind) -> Option<Hover> {
        let is_markdown = kind == MarkupKind::Markdown;
        let block = |language, text: String| {
            if is_markdown { format!("```{language}\n{}\n```", text.replace("```", "'''")) } else { text }
        };
        let (cursor, index) = (self.cursor(position)?, self.index()?);
        let model = &self.inspection.checked.as_ref()?.model;
        let name = self.name_at(cursor);
        let around = index.types.iter().filter(|(span, _)| contains(*span, name.map_or(cursor, |(usage, _)| usage)));
        let smallest = around.min_set_by_key(|(span, _)| width(*span));
        let types =
            smallest.iter().map(|(_, ty)| if ty.arity == 0 { "formula".to_owned() } else { describe_type(model, ty) });
        let types = types.unique().map(|ty| if is_markdown { format!("type: `{ty}`") } else { format!("type: {ty}") });
        let declaration = name.and_then(|(_, definition)| self.heading(definition)).map(|text| block("alloy", text));
        let symbol = name.and_then(|(_, definition)| self.symbols().find(|symbol| symbol.name.span == definition));
        let names =
            model.sigs.values().map(|sig| &sig.name).chain(model.functions.values().map(|function| &function.name));
        let comment = names
            .filter(|declared| name.is_some_and(|(_, definition)| declared.span == definition))
            .find_map(|name| name.comment.clone());
        let comment = comment.or(symbol.and_then(|symbol| symbol.comment.clone())).map(|text| block("text", text));
        let value = declaration.into_iter().chain(types).chain(comment).join("\n\n");
        let span = smallest.first().map(|(span, _)| *span).or(name.map(|(usage, _)| usage))?;
        Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: Some(self.range(span)) })
    }

    /// Where the name at `position` is declared. In a macro it may have several meanings.
    pub fn definitions(&self, position: Position) -> Vec<Location> {
        let Some((usage, own)) = self.cursor(position).and_then(|cursor| self.name_at(cursor)) else {
            return Vec::new();
        };
        let meanings = self.references().filter(|(other, _)| *other == usage).map(|(_, definition)| definition);
        meanings.chain([own]).unique().filter_map(|span| places::location(&self.inspection.sources, span)).collect()
    }

    /// The file and offset of the declaration of the name at `position`, which mean the same to every analysis.
    pub fn declaration_key(&self, position: Position) -> Option<(&std::path::Path, Span)> {
        let (_, definition) = self.name_at(self.cursor(position)?)?;
        Some((&self.inspection.sources.get(definition.file)?.path, definition))
    }

    pub fn uses_of(&self, (path, declared): (&std::path::Path, Span), with_declaration: bool) -> Vec<Location> {
        let sources = &self.inspection.sources;
        let Some((file, _)) = sources.iter().find(|(_, file)| file.path == path) else { return Vec::new() };
        let declared = Span { file, ..declared };
        let uses = self.references().filter(|(_, definition)| *definition == declared).map(|(usage, _)| usage);
        uses.chain(with_declaration.then_some(declared))
            .sorted()
            .dedup()
            .filter_map(|span| places::location(sources, span))
            .collect()
    }

    pub fn outline(&self) -> Vec<DocumentSymbol> {
        self.document_symbols(self.index().map_or(&[], |index| &index.outline))
    }

    pub fn completions(&self, position: Position, document: &Document) -> Vec<CompletionItem> {
        let keywords = keywords(document.notation).map(|word| (word, "keyword"));
        let mut names = self.declared_names();
        names.extend(document.last_sound.iter().filter(|_| !self.is_sound()).flat_map(Analysis::declared_names));
        // Dash+ marks the names that it generates for itself.
        names.retain(|(name, _)| document.notation != Notation::Dash || !name.contains('"'));
        let locals = self.cursor(position).into_iter().flat_map(|cursor| self.locals_before(cursor));
        names.extend(locals.map(|name| (name, "variable")));
        let item = |(label, detail): (&str, &str)| CompletionItem {
            label: label.to_owned(),
            detail: Some(detail.to_owned()),
            kind: Some(match detail {
                "keyword" => CompletionItemKind::KEYWORD,
                "variable" => CompletionItemKind::VARIABLE,
                "sig" | "state" => CompletionItemKind::CLASS,
                "field" => CompletionItemKind::FIELD,
                "event" => CompletionItemKind::EVENT,
                _ => CompletionItemKind::FUNCTION,
            }),
            ..CompletionItem::default()
        };
        names.into_iter().chain(keywords).unique_by(|(name, _)| *name).sorted().map(item).collect()
    }

    /// One to execute each command of the document, and one to prove each check.
    pub fn lenses(&self, uri: &str) -> Vec<CodeLens> {
        let lenses = |symbol: &Symbol| {
            let SymbolKind::Command { index, is_check } = symbol.kind else { return None };
            let (range, commands) = (self.range(symbol.span), runs::commands(uri, index, &symbol.name.text, is_check));
            Some(commands.map(move |command| CodeLens { range, command: Some(command), data: None }))
        };
        self.symbols().filter(|symbol| symbol.span.file == self.file).filter_map(lenses).flatten().collect()
    }

    /// Each with a word for what it is.
    fn declared_names(&self) -> Vec<(&str, &'static str)> {
        let mut names = self.inspection.checked.as_ref().map(|checked| checked.visible_names()).unwrap_or_default();

        let word = |symbol: &Symbol| match symbol.kind {
            SymbolKind::Action => Some("action"),
            SymbolKind::State => Some("state"),
            SymbolKind::Event => Some("event"),
            SymbolKind::Field => Some("field"),
            SymbolKind::Function => Some("pred"),
            SymbolKind::Assertion => Some("assert"),
            _ => None,
        };
        names.extend(self.symbols().filter_map(|symbol| Some((symbol.name.text.as_str(), word(symbol)?))));
        names
    }

    fn references(&self) -> impl Iterator<Item = (Span, Span)> {
        self.index()
            .into_iter()
            .flat_map(|index| index.references.iter().copied())
            .filter(|(usage, _)| !usage.is_generated())
    }

    fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        let mut pending: Vec<&Symbol> = self.index().into_iter().flat_map(|index| index.outline.iter().rev()).collect();
        std::iter::from_fn(move || pending.pop().inspect(|symbol| pending.extend(symbol.children.iter().rev())))
    }

    /// The names declared since the last whole paragraph. One that is being typed does not parse, so tokens must do.
    fn locals_before(&self, cursor: Span) -> Vec<&str> {
        let paragraphs = self.index().into_iter().flat_map(|index| &index.outline).map(|symbol| symbol.span);
        let start =
            paragraphs.filter(|span| span.file == cursor.file && span.end < cursor.start).map(|span| span.end).max();
        let text = self.inspection.sources.snippet(Span { start: start.unwrap_or(0), ..cursor });
        let tokens = lex(text, cursor.file, Dialect::Alloy5, &mut Vec::new());
        (0..tokens.len())
            .filter(|&at| tokens[at].kind == Kind::Name && is_declared_at(&tokens, at))
            .map(|at| tokens[at].text)
            .collect()
    }

    /// The name under the cursor and its declaration, which may be the same.
    fn name_at(&self, cursor: Span) -> Option<(Span, Span)> {
        let declarations =
            self.references().map(|(_, definition)| definition).chain(self.symbols().map(|symbol| symbol.name.span));
        let names = self.references().chain(declarations.map(|span| (span, span)));
        names
            .filter(|(usage, _)| contains(*usage, cursor))
            .min_by_key(|(usage, _)| (usage.end == cursor.end, width(*usage)))
    }

    /// The line that declares a name, up to the body.
    fn heading(&self, definition: Span) -> Option<String> {
        let file = self.inspection.sources.get(definition.file)?;
        let start = file.line_starts()[file.position(definition.start).line as usize - 1] as usize;
        let rest = file.text.get(definition.end as usize..)?;
        let end = definition.end as usize + rest.find(['{', '|', '\n', '\r']).unwrap_or(rest.len());
        Some(file.text.get(start..end)?.trim().chars().take(MAX_HEADING).collect())
    }

    fn document_symbols(&self, symbols: &[Symbol]) -> Vec<DocumentSymbol> {
        use lsp_types::SymbolKind as Lsp;
        let convert = |symbol: &Symbol| {
            let range = self.range(symbol.span);
            let selection_range: Range =
                if contains(symbol.span, symbol.name.span) { self.range(symbol.name.span) } else { range };
            let kind = match symbol.kind {
                SymbolKind::Sig => Lsp::CLASS,
                SymbolKind::Enum => Lsp::ENUM,
                SymbolKind::Constant => Lsp::ENUM_MEMBER,
                SymbolKind::Field => Lsp::FIELD,
                SymbolKind::Function | SymbolKind::Macro => Lsp::FUNCTION,
                SymbolKind::Fact | SymbolKind::Assertion => Lsp::BOOLEAN,
                SymbolKind::Action => Lsp::METHOD,
                SymbolKind::State => Lsp::NAMESPACE,
                SymbolKind::Event => Lsp::EVENT,
                SymbolKind::Command { .. } => Lsp::OPERATOR,
            };
            let (name, children) = (symbol.name.text.clone(), Some(self.document_symbols(&symbol.children)));
            #[expect(deprecated, reason = "the field must be named")]
            DocumentSymbol { name, detail: None, kind, tags: None, deprecated: None, range, selection_range, children }
        };
        let own = symbols.iter().filter(|symbol| symbol.span.file == self.file && !symbol.name.text.trim().is_empty());
        own.sorted_by_key(|symbol| symbol.span).map(convert).collect()
    }
}

fn keywords(notation: Notation) -> impl Iterator<Item = &'static str> {
    let added = match notation {
        Notation::Electrum => "",
        Notation::DynAlloy => "action program assertCorrectness var pre post call skip assume if while do repeat lurs",
        Notation::Dash => "state conc default env event buf trans init invariant on when do from goto send enter exit",
    };
    let is_known = move |word: &&str| notation != Notation::DynAlloy || !Kind::of_word(word).is_temporal_word();
    Kind::WORDS
        .iter()
        .copied()
        .filter(is_known)
        .chain(["univ", "iden", "none", "Int", "String"])
        .chain(added.split_whitespace())
}

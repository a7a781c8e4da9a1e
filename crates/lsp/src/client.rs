//! What the client says that it understands, and answers cut down to that.

use lsp_types::{CompletionItem, CompletionItemKind, DocumentSymbol, MarkupKind, SymbolKind};
use serde_json::{Value, json};

/// The kinds of symbol and of completion that the first version of the protocol had, and every client knows.
const FIRST_KINDS: std::ops::RangeInclusive<i64> = 1..=18;

pub struct Client {
    pub hover_format: MarkupKind,
    pub shows_related_places: bool,
    pub shows_documents: bool,
    pub watches_files: bool,
    nests_symbols: bool,
    /// A client that lists the kinds it knows promises to cope with others too.
    takes_any_symbol_kind: bool,
    takes_any_completion_kind: bool,
}

impl Client {
    /// From the parameters of `initialize`.
    pub fn new(parameters: &Value) -> Client {
        let capabilities = &parameters["capabilities"];
        let text = &capabilities["textDocument"];
        let has_markdown = text["hover"]["contentFormat"].as_array().is_some_and(|it| it.contains(&"markdown".into()));
        Client {
            hover_format: if has_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText },
            shows_related_places: text["publishDiagnostics"]["relatedInformation"] == true,
            // Helix has releases that do so without saying it, and it shows only one line of a message.
            shows_documents: capabilities["window"]["showDocument"]["support"] == true
                || parameters["clientInfo"]["name"] == "helix",
            watches_files: capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            nests_symbols: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            takes_any_symbol_kind: text["documentSymbol"]["symbolKind"]["valueSet"].is_array(),
            takes_any_completion_kind: text["completion"]["completionItemKind"]["valueSet"].is_array(),
        }
    }

    /// The outline of the document at `uri`, as a tree or as a flat list.
    pub fn outline(&self, mut symbols: Vec<DocumentSymbol>, uri: &str) -> Value {
        if !self.takes_any_symbol_kind {
            use_first_kinds(&mut symbols);
        }
        if self.nests_symbols {
            return json!(symbols);
        }
        let mut list = Vec::new();
        flatten(&symbols, None, uri, &mut list);
        list.into()
    }

    pub fn completions(&self, mut items: Vec<CompletionItem>) -> Vec<CompletionItem> {
        for item in &mut items {
            if !self.takes_any_completion_kind && !is_first_kind(json!(item.kind)) {
                item.kind = Some(CompletionItemKind::VALUE);
            }
        }
        items
    }
}

fn is_first_kind(kind: Value) -> bool {
    kind.as_i64().is_some_and(|number| FIRST_KINDS.contains(&number))
}

fn use_first_kinds(symbols: &mut [DocumentSymbol]) {
    for symbol in symbols {
        if !is_first_kind(json!(symbol.kind)) {
            symbol.kind = SymbolKind::CONSTANT;
        }
        use_first_kinds(symbol.children.as_deref_mut().unwrap_or_default());
    }
}

fn flatten(symbols: &[DocumentSymbol], container: Option<&str>, uri: &str, list: &mut Vec<Value>) {
    for symbol in symbols {
        let location = json!({ "uri": uri, "range": symbol.range });
        let mut entry = json!({ "name": symbol.name, "kind": symbol.kind, "location": location });
        if let Some(container) = container {
            entry["containerName"] = container.into();
        }
        list.push(entry);
        flatten(symbol.children.as_deref().unwrap_or_default(), Some(&symbol.name), uri, list);
    }
}

//! The open documents, and what checking one of them has shown.

use std::path::{Path, PathBuf};

use alnico_alloy::Index;
use alnico_analyzer::{Inspection, LoadOptions, Notation};
use alnico_syntax::{Diagnostic, Disk, FileId, Loader, Severity, Span};
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Position, Range};

use crate::buffers::Buffers;
use crate::places;
use crate::stamps::{StampingLoader, Stamps};

pub struct Document {
    /// As the client spells it.
    pub uri: String,
    pub version: i32,
    pub notation: Notation,
    /// `None` after a change to it or to a file that it reads.
    pub analysis: Option<Analysis>,
    /// The latest one without errors, which still knows the names in a paragraph that has since been broken.
    pub last_sound: Option<Analysis>,
}

impl Document {
    pub fn invalidate(&mut self) {
        self.last_sound = self.analysis.take().filter(Analysis::is_sound).or(self.last_sound.take());
    }
}

pub struct Analysis {
    pub inspection: Inspection,
    /// The files that make up the model, the document among them.
    pub paths: Vec<PathBuf>,
    /// The document itself.
    pub file: FileId,
    pub stamps: Stamps,
}

/// By the file's extension, or else by the language that the editor takes it for.
pub fn notation_of(path: &Path, language: &str) -> Notation {
    Notation::of_path(path).unwrap_or(match language {
        "dynalloy" => Notation::DynAlloy,
        "dash" | "dashplus" => Notation::Dash,
        _ if is_property_file(path) => Notation::Dash,
        _ => Notation::Electrum,
    })
}

fn is_property_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "ver")
}

/// The Dash+ model beside a property file: the one with the longest name that starts the property file's, or the only one.
fn model_of(properties: &Path) -> Option<PathBuf> {
    let name = properties.file_stem()?.to_str()?;
    let files = std::fs::read_dir(properties.parent()?).ok()?.flatten().map(|entry| entry.path());
    let models: Vec<PathBuf> = files.filter(|path| Notation::of_path(path) == Some(Notation::Dash)).collect();
    let shared = |path: &&PathBuf| path.file_stem()?.to_str().filter(|stem| name.starts_with(stem)).map(str::len);
    models.iter().max_by_key(shared).filter(|best| shared(best).is_some() || models.len() == 1).cloned()
}

impl Analysis {
    pub fn new(document: &Document, buffers: &Buffers) -> Analysis {
        let path = places::path_of(&document.uri);
        let model = is_property_file(&path).then(|| model_of(&path)).flatten();
        let paths: Vec<PathBuf> = model.into_iter().chain([path.clone()]).collect();
        let loader = StampingLoader::new(buffers);
        let inspection = Inspection::of(&paths, &loader, document.notation);
        let file = inspection.sources.iter().find(|(_, file)| file.path == path).map_or(FileId(0), |(id, _)| id);
        Analysis { inspection, paths, file, stamps: loader.into_stamps() }
    }

    pub fn load_options(notation: Notation) -> LoadOptions {
        LoadOptions { notation: Some(notation), ..LoadOptions::default() }
    }

    /// Whether a change to the file at `identity` may change it. A file that was missing may be any.
    pub fn depends_on(&self, identity: &Path) -> bool {
        let mut files = self.inspection.sources.iter().filter(|(_, file)| !file.is_builtin);
        !self.is_sound() || files.any(|(_, file)| Disk.identity(&file.path) == identity)
    }

    pub fn is_sound(&self) -> bool {
        !self.inspection.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn index(&self) -> Option<&Index> {
        self.inspection.checked.as_ref()?.index()
    }

    pub fn range(&self, span: Span) -> Range {
        places::range(&self.inspection.sources, span)
    }

    /// The empty span at a position of the document.
    pub fn cursor(&self, position: Position) -> Option<Span> {
        let offset = places::offset(self.inspection.sources.get(self.file)?, position);
        Some(Span { file: self.file, start: offset, end: offset })
    }

    /// The document's own diagnostics, and at its top the errors in the files that it opens.
    pub fn diagnostics(&self, with_related_places: bool) -> Vec<lsp_types::Diagnostic> {
        let sources = &self.inspection.sources;
        let convert = |diagnostic: &Diagnostic| {
            let is_own = diagnostic.span.file == self.file || diagnostic.span.is_generated();
            let mut places = diagnostic.related.clone();
            places.extend((!is_own).then(|| (diagnostic.span, "here".to_owned())));
            // An error in a macro of another module belongs to its use in this one.
            let anchor = [diagnostic.span]
                .into_iter()
                .chain(places.iter().map(|place| place.0))
                .find(|span| span.file == self.file);
            let related = |(span, message)| {
                Some(DiagnosticRelatedInformation { location: places::location(sources, span)?, message })
            };
            let message = if is_own { diagnostic.message.clone() } else { diagnostic.summary(sources) };
            (is_own || diagnostic.is_error()).then(|| lsp_types::Diagnostic {
                range: anchor.map(|span| self.range(span)).unwrap_or_default(),
                severity: Some(match diagnostic.severity {
                    Severity::Error => DiagnosticSeverity::ERROR,
                    Severity::Warning => DiagnosticSeverity::WARNING,
                    Severity::Note => DiagnosticSeverity::INFORMATION,
                }),
                source: Some("alnico".to_owned()),
                message: diagnostic.help.iter().fold(message, |message, help| format!("{message}\nhelp: {help}")),
                related_information: with_related_places.then(|| places.into_iter().filter_map(related).collect()),
                ..lsp_types::Diagnostic::default()
            })
        };
        self.inspection.diagnostics.iter().filter_map(convert).collect()
    }
}

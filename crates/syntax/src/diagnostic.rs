//! Errors and warnings about a model, and how they look on a terminal.

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use crate::{Sources, Span};

/// How many diagnostics of each severity are reported for a model.
pub const MAX_DIAGNOSTICS: usize = 50;

/// Source lines longer than this, as in generated text, are not quoted.
const MAX_QUOTED_BYTES: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The default span if it concerns no place in a file.
    pub span: Span,
    /// Other places that bear on it, each with a few words.
    pub related: Vec<(Span, String)>,
    /// The fix, where it is known.
    pub help: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    /// How the input was read; nothing is wrong with it.
    Note,
}

impl Diagnostic {
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity, message: message.into(), span, related: Vec::new(), help: None }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, span, message)
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, span, message)
    }

    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    #[must_use]
    pub fn with_related(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.related.push((span, message.into()));
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `path:line:column: error: message`, on one line.
    pub fn summary(&self, sources: &Sources) -> String {
        let place = if self.span.is_generated() { String::new() } else { sources.locate(self.span) + ": " };
        format!("{place}{}: {}", self.severity, self.message)
    }

    /// The message with its source lines, ending in a line break.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let is_located = |span: Span| !span.is_generated() && sources.get(span.file).is_some();
        let is_quotable = |span: Span| is_located(span) && sources[span.file].longest_line(span) <= MAX_QUOTED_BYTES;
        if !is_quotable(self.span) {
            let help = self.help.iter().map(|help| format!("help: {help}\n"));
            return format!("{}\n{}", self.summary(sources), help.collect::<String>());
        }
        let name = |span: Span| sources[span.file].path.display().to_string();
        let place = |span: Span| (name(span), span.range());
        let (kind, tint) = match self.severity {
            Severity::Error => ("error", Color::Red),
            Severity::Warning => ("warning", Color::Yellow),
            Severity::Note => ("note", Color::Cyan),
        };
        let related = || self.related.iter().filter(|(span, _)| is_quotable(*span));
        let heading = ReportKind::Custom(kind, if colour { tint } else { Color::Primary });
        let mut report = Report::build(heading, place(self.span))
            .with_config(Config::default().with_color(colour).with_index_type(IndexType::Byte))
            .with_message(&self.message)
            .with_label(Label::new(place(self.span)).with_color(tint).with_message("here"))
            .with_labels(
                related().map(|(span, text)| Label::new(place(*span)).with_color(Color::Blue).with_message(text)),
            );
        if let Some(help) = &self.help {
            report.set_help(help);
        }
        let spans = std::iter::once(self.span).chain(related().map(|(span, _)| *span));
        let files = ariadne::sources(spans.map(|span| (name(span), sources[span.file].text.as_str())));
        let mut bytes = Vec::new();
        if report.finish().write(files, &mut bytes).is_err() {
            return self.summary(sources) + "\n";
        }
        let text = String::from_utf8_lossy(&bytes);
        // ariadne tints a custom heading whatever its configuration says.
        match text.split_once(&self.message) {
            Some((_, rest)) if !colour => format!("{kind}: {}{rest}", self.message),
            _ => text.into_owned(),
        }
    }
}

/// The first [`MAX_DIAGNOSTICS`] of each severity, and a note on how many more there are.
pub fn abridged(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (total, mut seen) = (diagnostics.len(), [0; 3]);
    diagnostics.retain(|diagnostic| {
        seen[diagnostic.severity as usize] += 1;
        seen[diagnostic.severity as usize] <= MAX_DIAGNOSTICS
    });
    if diagnostics.len() < total {
        let message = format!("{} more errors and warnings are left out", total - diagnostics.len());
        diagnostics.push(Diagnostic::new(Severity::Note, Span::default(), message));
    }
    diagnostics
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        })
    }
}

//! An SVG or HTML file on standard output, which must be exactly one document however many instances there are.

use anyhow::{Result, ensure};

use super::format::Format;

/// Held back until the last command is answered, so that a refusal leaves no half of a result behind.
pub struct LoneDocument {
    format: Format,
    instance: Option<String>,
    /// Shown if there is no instance.
    verdicts: String,
}

impl LoneDocument {
    /// `None` for a format in which results can follow one another.
    pub fn new(format: Format) -> Option<LoneDocument> {
        let document = LoneDocument { format, instance: None, verdicts: String::new() };
        matches!(format, Format::Svg | Format::Html).then_some(document)
    }

    pub fn add_instance(&mut self, text: String) -> Result<()> {
        ensure!(
            self.instance.is_none(),
            "there are several instances, and standard output takes one picture; \
             pick one command with -c and leave out -r, or write a file for each with `-o DIR`"
        );
        self.instance = Some(text);
        Ok(())
    }

    pub fn add_verdict(&mut self, words: &str) {
        self.verdicts += words;
    }

    pub fn finish(self) -> String {
        match (self.instance, self.format) {
            (Some(text), _) => text,
            (None, Format::Svg) => alnico_view::svg_notice(&self.verdicts),
            (None, _) => alnico_view::html_notice(&self.verdicts),
        }
    }
}

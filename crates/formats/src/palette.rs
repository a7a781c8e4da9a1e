//! Colour, for text that goes to a terminal.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

/// What was hoped for, or gained.
pub const GOOD: Style = AnsiColor::Green.on_default();
/// What was not hoped for, or lost.
pub const BAD: Style = AnsiColor::Red.on_default();
/// What is left open.
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
/// A title.
pub const STRONG: Style = Style::new().bold();
/// An aside, such as a place in the source.
pub const FAINT: Style = Style::new().dimmed();

/// Colours text, or leaves it plain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// No styles.
    Plain,
    /// Styles as ANSI escape sequences.
    Coloured,
}

impl Palette {
    /// The text in that style.
    pub fn paint(self, style: Style, text: impl Display) -> String {
        match self {
            Palette::Plain => text.to_string(),
            Palette::Coloured => format!("{style}{text}{style:#}"),
        }
    }
}

//! Standard output and standard error: colour, and the line that shows progress.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Mutex;

use alnico_analyzer::{Diagnostic, Sources};
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

const ERASE_LINE: &str = "\r\x1b[2K";

/// Whether the progress line is on the screen. Whoever writes holds this lock.
static IS_PROGRESS_SHOWN: Mutex<bool> = Mutex::new(false);

/// Colours text, or leaves it plain.
#[derive(Clone, Copy, Default)]
pub struct Palette {
    is_on: bool,
}

impl Palette {
    /// Heeds `NO_COLOR`, `CLICOLOR_FORCE` and whether it is a terminal.
    pub fn of_stdout() -> Palette {
        Palette { is_on: AutoStream::choice(&io::stdout()) != ColorChoice::Never }
    }

    pub fn of_stderr() -> Palette {
        Palette { is_on: AutoStream::choice(&io::stderr()) != ColorChoice::Never }
    }

    pub fn paint(self, style: Style, text: impl Display) -> String {
        if self.is_on { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    pub fn render(self, diagnostic: &Diagnostic, sources: &Sources) -> String {
        diagnostic.render(sources, self.is_on)
    }
}

pub fn print(text: &str) -> io::Result<()> {
    without_progress(|| {
        let mut stdout = io::stdout().lock();
        stdout.write_all(text.as_bytes())?;
        stdout.flush()
    })
}

/// A failure to write is ignored, since there is nowhere left to report it.
pub fn eprint(text: &str) {
    let _ = without_progress(|| io::stderr().write_all(text.as_bytes()));
}

pub fn show_diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>, sources: &Sources) {
    for diagnostic in diagnostics {
        eprint(&Palette::of_stderr().render(diagnostic, sources));
    }
}

/// Stays on standard error until something else is written.
pub fn show_progress(line: &str) {
    let mut is_shown = IS_PROGRESS_SHOWN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    *is_shown = write!(io::stderr(), "{ERASE_LINE}{line}").is_ok();
}

fn without_progress(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let mut is_shown = IS_PROGRESS_SHOWN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if std::mem::take(&mut *is_shown) {
        let _ = io::stderr().write_all(ERASE_LINE.as_bytes());
    }
    write()
}

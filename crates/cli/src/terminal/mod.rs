//! Standard output and standard error: colour, and the line that shows progress.

pub mod progress;

use std::io::{self, Write};

use alnico_analyzer::{Diagnostic, Sources};
use alnico_formats::palette::Palette;
use anstream::{AutoStream, ColorChoice};
use parking_lot::Mutex;

const ERASE_LINE: &str = "\r\x1b[2K";

/// Whether the progress line is on the screen. Whoever writes holds this lock.
static IS_PROGRESS_SHOWN: Mutex<bool> = Mutex::new(false);

/// Heeds `NO_COLOR`, `CLICOLOR_FORCE` and whether it is a terminal.
pub fn stdout_palette() -> Palette {
    palette(AutoStream::choice(&io::stdout()))
}

pub fn stderr_palette() -> Palette {
    palette(AutoStream::choice(&io::stderr()))
}

fn palette(choice: ColorChoice) -> Palette {
    if choice == ColorChoice::Never { Palette::Plain } else { Palette::Coloured }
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
        eprint(&diagnostic.render(sources, stderr_palette() == Palette::Coloured));
    }
}

/// Stays on standard error until something else is written.
pub fn show_progress(line: &str) {
    let mut is_shown = IS_PROGRESS_SHOWN.lock();
    *is_shown = write!(io::stderr(), "{ERASE_LINE}{line}").is_ok();
}

pub fn clear_progress() {
    _ = without_progress(|| Ok(()));
}

fn without_progress(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let mut is_shown = IS_PROGRESS_SHOWN.lock();
    if std::mem::take(&mut *is_shown) {
        let _ = io::stderr().write_all(ERASE_LINE.as_bytes());
    }
    write()
}

//! The `view` verb.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use alnico_analyzer::{Answer, Disk, Loader, Notation, Sources};
use alnico_view::{Project, Server, Theme};
use anyhow::{Context, Result};

use crate::Status;
use crate::arguments::View;
use crate::formats::summary;
use crate::terminal::{self, Palette};

/// How long a browser may take to start.
const BROWSER_PATIENCE: Duration = Duration::from_secs(60);

pub fn run(arguments: &View, notation: Option<Notation>) -> Result<Status> {
    let View { input, port, .. } = arguments;
    input.start_logging();
    // The page shows any other error, and waits for the file to be saved again.
    for file in &input.files {
        Disk.read(file).with_context(|| format!("cannot read {}", file.display()))?;
    }
    let project = Project {
        files: input.files.clone(),
        options: input.options(notation),
        settings: arguments.solving.settings(),
        theme: read_theme(arguments.theme.as_deref())?,
        describe,
    };
    let server = Server::bind(project, *port).with_context(|| format!("cannot listen on port {port}"))?;
    terminal::print(&format!("{}\n", server.url()))?;
    if !input.quiet {
        terminal::eprint("The page follows the file as you save it. Ctrl-C stops the server.\n");
    }
    if !arguments.no_open && io::stdout().is_terminal() && open_browser(&server.url()).is_err() {
        terminal::eprint("No browser could be started; open the address above in one.\n");
    }
    server.run();
    Ok(Status::AsExpected)
}

/// Every user can read a command line, so the browser is given a private file that leads on to the address.
fn open_browser(url: &str) -> io::Result<()> {
    let mut file = tempfile::Builder::new().prefix("alnico-view-").suffix(".html").tempfile()?;
    writeln!(file, "<!doctype html>\n<meta http-equiv=\"refresh\" content=\"0; url={url}\">")?;
    writeln!(file, "<title>alnico</title>\n<a href=\"{url}\">Open the viewer</a>")?;
    let path = file.into_temp_path();
    open::that_detached(path.as_os_str())?;
    std::thread::spawn(move || {
        std::thread::sleep(BROWSER_PATIENCE);
        drop(path);
    });
    Ok(())
}

pub fn read_theme(path: Option<&Path>) -> Result<Theme> {
    let Some(path) = path else { return Ok(Theme::default()) };
    let read = || anyhow::Ok(Theme::parse(&Disk.read(path)?)?);
    read().with_context(|| format!("cannot read the theme {}", path.display()))
}

fn describe(answer: &Answer, sources: &Sources) -> String {
    let line = summary::answer(answer, sources, Palette::default());
    // The page has only looked for one.
    line.trim_start_matches(&format!("{}: ", answer.heading)).trim_start_matches("1 ").trim_end().to_owned()
}

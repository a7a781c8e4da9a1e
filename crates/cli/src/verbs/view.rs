//! The `view` verb.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use alnico_analyzer::{Disk, Loader, Notation};
use alnico_view::{Project, Server};
use anyhow::{Context, Result};
use clap::{Args, ValueHint};

use crate::options::input::Input;
use crate::options::proving::Proving;
use crate::options::solving::Solving;
use crate::options::theme;
use crate::status::Status;
use crate::terminal;

/// How long a browser may take to start.
const BROWSER_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct View {
    #[command(flatten)]
    input: Input,
    /// An Alloy theme.
    #[arg(long, value_name = "FILE.thm", value_hint = ValueHint::FilePath)]
    theme: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: any that is free].
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the address. It is opened in a browser if standard output is a terminal.
    #[arg(long)]
    no_open: bool,
    /// Prove each check for every scope, as `prove` does. Any of its options implies this.
    #[arg(long)]
    prove: bool,
    #[command(flatten)]
    proving: Proving,
    #[command(flatten)]
    solving: Solving,
}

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
        proving: (arguments.prove || arguments.proving.is_given()).then(|| arguments.proving.proving()),
        theme: theme::read(arguments.theme.as_deref())?,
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

//! Hands over to the `alnico` in the same folder, so that the model checker is linked and stored only once.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

/// The status of bad input or usage.
const ERROR: u8 = 2;

pub fn run_as(name: &str) -> ExitCode {
    launch(name).unwrap_or_else(|complaint| {
        _ = writeln!(io::stderr(), "error: {complaint}");
        ExitCode::from(ERROR)
    })
}

fn launch(name: &str) -> Result<ExitCode, String> {
    let alnico = find_alnico().map_err(|error| format!("cannot tell which folder {name} is in: {error}"))?;
    let mut command = Command::new(&alnico);
    command.arg(format!("--as={name}")).args(std::env::args_os().skip(1));
    hand_over(command).map_err(|error| format!("{name} needs {} beside it: {error}", alnico.display()))
}

/// Beside this program's own file, and not beside a link to it.
fn find_alnico() -> io::Result<PathBuf> {
    let this = std::env::current_exe()?;
    // Some Windows drives cannot resolve a path at all.
    let this = this.canonicalize().unwrap_or(this);
    Ok(this.with_file_name("alnico").with_extension(std::env::consts::EXE_EXTENSION))
}

/// The process becomes `alnico`, so signals and the exit status need no passing on.
#[cfg(unix)]
fn hand_over(mut command: Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

/// Ctrl-C reaches every process of the console. This one outlasts it, to end as `alnico` does.
#[cfg(not(unix))]
fn hand_over(mut command: Command) -> io::Result<ExitCode> {
    signal_hook::flag::register(signal_hook::consts::SIGINT, Default::default())?;
    std::process::exit(command.status()?.code().unwrap_or(ERROR.into()))
}

//! The `completions` verb.

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;

use crate::status::Status;
use crate::terminal;

pub const EXAMPLES: &str = "\
Example:
  alnico completions bash > ~/.local/share/bash-completion/completions/alnico";

pub fn run(shell: Shell, mut command: Command, name: &str) -> Result<Status> {
    // `generate` panics if it cannot write, as it might to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, name, &mut script);
    terminal::print(&String::from_utf8_lossy(&script))?;
    Ok(Status::AsExpected)
}

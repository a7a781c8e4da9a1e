//! The repeated chores of this workspace: `cargo xtask --help`.

mod alnico;
mod bench;
mod conform;
mod lurs;
mod table;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check the formatting, run the tests and the lints, then run `conform --ci` on each folder given, also with `--ported`.
    Ci { folders: Vec<PathBuf> },
    /// Compare alnico's answers with every table of expected verdicts under a folder.
    Conform(conform::Options),
    /// Time a list of commands, side by side with Alloy.
    Bench(bench::Options),
    /// Draw a table that `bench --tsv` wrote, as SVG on standard output.
    Chart { table: PathBuf },
    /// Time one DynAlloy loop at growing bounds.
    Lurs(lurs::Options),
}

fn main() -> Result<ExitCode> {
    let passed = match Task::parse() {
        Task::Ci { folders } => ci(&folders)?,
        Task::Conform(options) => conform::run(&options)?,
        Task::Bench(options) => bench::run(&options)?,
        Task::Chart { table } => bench::redraw(&table)?,
        Task::Lurs(options) => lurs::run(&options)?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn ci(folders: &[PathBuf]) -> Result<bool> {
    cargo(&["fmt", "--all", "--check"])?;
    cargo(&["test", "--workspace"])?;
    cargo(&["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"])?;
    // The tests have built it; building it alone would resolve features anew and compile dependencies again.
    let binary = alnico::binary_path("debug")?;
    let mut passed = true;
    for folder in folders {
        let arguments = ["conform".as_ref(), "--ci".as_ref(), "--binary".as_ref(), binary.as_path(), folder];
        passed &= conform::run(&conform::Options::parse_from(arguments))?;
        passed &= conform::run(&conform::Options::parse_from(arguments.into_iter().chain(["--ported".as_ref()])))?;
    }
    Ok(passed)
}

fn cargo(arguments: &[&str]) -> Result<()> {
    let line = arguments.join(" ");
    eprintln!("$ cargo {line}");
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // Build scripts watch these, so the values that `cargo run` set for this program would cause rebuilds.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    let status = command.args(arguments).current_dir(workspace_root()).status().context("cannot start cargo")?;
    ensure!(status.success(), "`cargo {line}` failed");
    Ok(())
}

fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

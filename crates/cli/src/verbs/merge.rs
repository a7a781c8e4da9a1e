//! The `merge` verb.

use std::path::{Path, PathBuf};

use alnico_formats::json::{self, ShardLine};
use anyhow::{Context, Result};
use clap::{Args, ValueHint};

use crate::output::overwrite;
use crate::status::Status;
use crate::terminal;

pub const EXAMPLES: &str = "\
Example:
  parallel alnico model.als --jobs 1 --shard {}/8 ::: 1 2 3 4 5 6 7 8 | alnico merge";

#[derive(Args)]
pub struct Merge {
    /// The output of every `--shard`; `-` is standard input.
    #[arg(value_name = "FILE", default_value = "-", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
}

pub fn run(arguments: &Merge) -> Result<Status> {
    overwrite::refuse_stdout(&arguments.files)?;
    let mut shards = Vec::new();
    for path in &arguments.files {
        shards.extend(read(path)?);
    }
    let mut status = Status::AsExpected;
    for line in json::merge(shards)? {
        status = status.max(Status::of_command(line.verdict, line.expected, line.reason.is_some()));
        terminal::print(&line.to_text())?;
    }
    Ok(status)
}

fn read(path: &Path) -> Result<Vec<ShardLine>> {
    let (name, text) = if path == Path::new("-") {
        ("standard input".to_owned(), std::io::read_to_string(std::io::stdin()))
    } else {
        (path.display().to_string(), std::fs::read_to_string(path))
    };
    let text = text.with_context(|| format!("cannot read {name}"))?;
    json::read(&text).with_context(|| format!("{name} is not the output of `--shard`"))
}

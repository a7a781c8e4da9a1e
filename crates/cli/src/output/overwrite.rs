//! Keeps every verb from writing over a file that it reads, under whatever name or link.

use std::path::{Path, PathBuf};

use alnico_analyzer::Sources;
use anyhow::{Result, bail};
use same_file::Handle;

/// The files of a model, the modules that it opens among them.
pub fn files_of(sources: &Sources) -> Vec<PathBuf> {
    sources.iter().filter(|(_, file)| !file.is_builtin).map(|(_, file)| file.path.clone()).collect()
}

/// Fails if `target` is one of the inputs.
pub fn refuse(target: &Path, inputs: &[PathBuf]) -> Result<()> {
    match handle(target).and_then(|target| find(&target, inputs)) {
        Some(input) => bail!("the output {} is the input {}; give -o another name", target.display(), input.display()),
        None => Ok(()),
    }
}

/// Fails if the shell has sent standard output to one of the inputs, as `>>` does.
pub fn refuse_stdout(inputs: &[PathBuf]) -> Result<()> {
    // An empty file has nothing to lose, and `merge *.json > all.json` may well name one.
    let has_content = |stdout: &Handle| stdout.as_file().metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    match Handle::stdout().ok().filter(has_content).and_then(|stdout| find(&stdout, inputs)) {
        Some(input) => bail!("standard output is the input {}; send it to another file", input.display()),
        None => Ok(()),
    }
}

fn find<'a>(target: &Handle, inputs: &'a [PathBuf]) -> Option<&'a PathBuf> {
    inputs.iter().find(|input| handle(input).as_ref() == Some(target))
}

/// Only of a regular file, since opening a pipe would wait for a writer.
fn handle(path: &Path) -> Option<Handle> {
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

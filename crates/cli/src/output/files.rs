//! Writing files with care.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};

/// Makes the folder if need be, and fails unless files can be written in it.
pub fn prepare(folder: &Path) -> Result<()> {
    let probe = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    probe.map(drop).with_context(|| format!("cannot write to the folder {}", folder.display()))
}

/// Fails if there is an earlier result, unless `-f` was given.
pub fn refuse_to_replace(earlier: Option<&Path>, is_forced: bool) -> Result<()> {
    match earlier {
        Some(file) if !is_forced => {
            bail!("{} is there already; add -f to replace the results of an earlier run", file.display())
        }
        _ => Ok(()),
    }
}

/// Writes a file so that it appears whole or not at all.
pub fn write_whole(target: &Path, bytes: &[u8]) -> Result<()> {
    replace(target, bytes).with_context(|| format!("cannot write {}", target.display()))
}

fn replace(target: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // A device or a pipe must not be replaced by a file.
    if fs::metadata(target).is_ok_and(|found| !found.is_file()) {
        return fs::write(target, bytes);
    }
    // Made like any other file, so that it gets the usual permissions.
    let folder = target.parent().unwrap_or(target);
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(target)?;
    Ok(())
}

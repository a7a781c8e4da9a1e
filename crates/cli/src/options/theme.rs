//! The file of `--theme`.

use std::path::Path;

use alnico_analyzer::{Disk, Loader};
use alnico_view::Theme;
use anyhow::{Context, Result};

pub fn read(path: Option<&Path>) -> Result<Theme> {
    let Some(path) = path else { return Ok(Theme::default()) };
    let read = || anyhow::Ok(Theme::parse(&Disk.read(path)?)?);
    read().with_context(|| format!("cannot read the theme {}", path.display()))
}

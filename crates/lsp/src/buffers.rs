//! The texts that the editor has open, which may not be saved yet.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use alnico_syntax::{Disk, Loader};

/// The editor's texts, in front of the disk.
#[derive(Clone, Default)]
pub struct Buffers(pub HashMap<PathBuf, String>);

impl Loader for Buffers {
    fn read(&self, path: &Path) -> std::io::Result<String> {
        self.0.get(&Disk.identity(path)).cloned().map_or_else(|| Disk.read(path), Ok)
    }
}

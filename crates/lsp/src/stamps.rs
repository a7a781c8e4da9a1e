//! Tells whether the files behind an analysis have changed on disk.
//!
//! Not every editor watches files, and those that do watch only their workspace.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use alnico_syntax::{Disk, Loader};
use parking_lot::Mutex;

use crate::buffers::Buffers;

/// The time and length of a file, or `None` if it is missing.
type Stamp = Option<(SystemTime, u64)>;

/// Each path that was looked for on disk, and what was there.
pub struct Stamps(Vec<(PathBuf, Stamp)>);

/// Reads as [`Buffers`] do, and takes the stamps.
pub struct StampingLoader<'a> {
    buffers: &'a Buffers,
    stamps: Mutex<Stamps>,
}

impl Stamps {
    pub fn are_outdated(&self) -> bool {
        self.0.iter().any(|(path, known)| stamp(path) != *known)
    }
}

impl<'a> StampingLoader<'a> {
    pub fn new(buffers: &'a Buffers) -> StampingLoader<'a> {
        StampingLoader { buffers, stamps: Mutex::new(Stamps(Vec::new())) }
    }

    pub fn into_stamps(self) -> Stamps {
        self.stamps.into_inner()
    }
}

impl Loader for StampingLoader<'_> {
    fn read(&self, path: &Path) -> std::io::Result<String> {
        if !self.buffers.0.contains_key(&Disk.identity(path)) {
            self.stamps.lock().0.push((path.to_owned(), stamp(path)));
        }
        self.buffers.read(path)
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

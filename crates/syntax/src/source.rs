//! The files of a model, and where their text comes from.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::{FileId, Span};

/// The size in bytes of the largest file that is read.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// Supplies the text of files. An editor puts its unsaved buffers in front of the [`Disk`].
pub trait Loader {
    fn read(&self, path: &Path) -> io::Result<String>;

    /// A name that is the same for all paths to one file.
    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}

/// Reads the file system. Bytes that are not UTF-8 become U+FFFD, which does no harm in a comment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Loader for Disk {
    fn read(&self, path: &Path) -> io::Result<String> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Files held in memory, as pairs of a path and a text.
#[derive(Clone, Copy, Debug)]
pub struct Memory<'a>(pub &'a [(&'a str, &'a str)]);

impl Loader for Memory<'_> {
    fn read(&self, path: &Path) -> io::Result<String> {
        let file = self.0.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| text.to_string()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

/// Every file read for a model. A [`Span`] has meaning only beside the `Sources` it was made with.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
}

#[derive(Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    /// Without a byte order mark.
    pub text: String,
    /// Whether the text is part of the program, like that of `util/ordering`, and so not found at `path`.
    pub is_builtin: bool,
    line_starts: OnceLock<Vec<u32>>,
}

/// A place in a file as people count: lines and characters from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Sources {
    pub fn add(&mut self, path: impl Into<PathBuf>, text: impl Into<String>) -> FileId {
        self.push(path.into(), text.into(), false)
    }

    pub fn add_builtin(&mut self, path: impl Into<PathBuf>, text: impl Into<String>) -> FileId {
        self.push(path.into(), text.into(), true)
    }

    /// Reads a file and adds it, unless it is larger than [`MAX_FILE_BYTES`].
    pub fn load(&mut self, loader: &dyn Loader, path: &Path) -> io::Result<FileId> {
        let text = loader.read(path)?;
        if text.len() > MAX_FILE_BYTES {
            let message = format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(self.add(path, text))
    }

    pub fn get(&self, file: FileId) -> Option<&Arc<SourceFile>> {
        self.files.get(file.0 as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(self.files.iter().map(Arc::as_ref))
    }

    /// The text under a span.
    pub fn snippet(&self, span: Span) -> &str {
        self.get(span.file).and_then(|file| file.text.get(span.range())).unwrap_or_default()
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self.get(span.file).map_or(Position { line: 1, column: 1 }, |file| file.position(span.start))
    }

    /// `path:line:column`
    pub fn locate(&self, span: Span) -> String {
        let Position { line, column } = self.position(span);
        let path = self.get(span.file).map(|file| file.path.display().to_string()).unwrap_or_default();
        format!("{path}:{line}:{column}")
    }

    fn push(&mut self, path: PathBuf, mut text: String, is_builtin: bool) -> FileId {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        self.files.push(Arc::new(SourceFile { path, text, is_builtin, line_starts: OnceLock::new() }));
        FileId(self.files.len() as u32 - 1)
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, file: FileId) -> &SourceFile {
        &self.files[file.0 as usize]
    }
}

impl SourceFile {
    /// The offset at which each line starts. A line ends with LF, CRLF or CR.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
            std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1)).collect()
        })
    }

    /// The length in bytes of the longest line that `span` touches.
    pub(crate) fn longest_line(&self, span: Span) -> u32 {
        let starts = self.line_starts();
        let line = |offset| starts.partition_point(|&start| start <= offset) - 1;
        let length = |line: usize| starts.get(line + 1).map_or(self.text.len() as u32, |&next| next) - starts[line];
        (line(span.start)..=line(span.end)).map(length).max().unwrap_or(0)
    }

    pub fn position(&self, offset: u32) -> Position {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        let before = self.text.get(starts[line - 1] as usize..offset as usize).unwrap_or_default();
        Position { line: line as u32, column: before.chars().count() as u32 + 1 }
    }
}

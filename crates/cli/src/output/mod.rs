//! Where results go: standard output, a file or a folder.

pub mod files;
mod folder;
pub mod format;
mod lone_document;
pub mod overwrite;
pub mod reporter;

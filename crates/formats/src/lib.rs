//! alnico's results as text, for people and for programs.
//!
//! | Module | Writes |
//! | --- | --- |
//! | [`summary`] | Verdicts, notes and cores in words |
//! | [`text`], [`table`] | An instance, for people |
//! | [`xml`] | An instance, for Alloy's visualizer |
//! | [`itf`] | A trace, for test drivers |
//! | [`log`] | Nothing: it reads the logs that a model is to validate |
//! | [`json`] | One line for each command. It also reads them, and merges those of shards |
//!
//! Without the default feature `analyzer` there is only [`json`], for reading and merging.

#![warn(missing_docs)]

#[cfg(feature = "analyzer")]
pub mod itf;
pub mod json;
#[cfg(feature = "analyzer")]
pub mod log;
#[cfg(feature = "analyzer")]
pub mod palette;
#[cfg(feature = "analyzer")]
pub mod summary;
#[cfg(feature = "analyzer")]
pub mod table;
#[cfg(feature = "analyzer")]
pub mod text;
#[cfg(feature = "analyzer")]
mod words;
#[cfg(feature = "analyzer")]
pub mod xml;

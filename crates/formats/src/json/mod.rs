//! One line of JSON for each command: its schema, and how it is written, read and merged.

#[cfg(feature = "analyzer")]
mod describe;
mod merge;
mod schema;

/// A value that is kept as its text.
pub use serde_json::value::RawValue;

pub use self::merge::{MAX_SHARDS, MergeError, ShardLine, merge};
pub use self::schema::{Core, Excerpt, Instance, Line, Millis, Note, Share, Step, Values, Verdict, Violation};

/// The lines of a file, as [`Line`]s or [`ShardLine`]s. Members that the schema does not know are passed over.
pub fn read<L: serde::de::DeserializeOwned>(text: &str) -> serde_json::Result<Vec<L>> {
    // Windows PowerShell starts a redirected output with a byte order mark.
    serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter().collect()
}

//! Results that an earlier version wrote still open whole.
//!
//! The files in `stored/` are the output of `exec -t json`, `--shard` and `merge` on the models beside them. They stand
//! for the files of users, so they are never written again.

use alnico_formats::json::{self, Line, MergeError, ShardLine};

const RESULTS: &str = include_str!("stored/results.json");
const SHARDS: &str = include_str!("stored/shards.json");
const MERGED: &str = include_str!("stored/merged.json");

#[test]
fn every_member_is_read_and_written_back() {
    for text in [RESULTS, SHARDS, MERGED] {
        let lines: Vec<Line> = json::read(text).unwrap();
        assert_eq!(lines.iter().map(Line::to_text).collect::<String>(), text);
    }
}

#[test]
fn shards_merge_as_they_did() {
    let merged = json::merge(json::read(SHARDS).unwrap()).unwrap();
    assert_eq!(merged.iter().map(Line::to_text).collect::<String>(), MERGED);
}

#[test]
fn a_missing_share_is_named() {
    let mut shards: Vec<ShardLine> = json::read(SHARDS).unwrap();
    shards.pop();
    assert_eq!(json::merge(shards).unwrap_err(), MergeError::Missing { command: 2, count: 2, missing: vec![2] });
}

#[test]
fn whole_results_are_no_shards() {
    let error = json::read::<ShardLine>(RESULTS).unwrap_err();
    assert!(error.to_string().contains("missing field `shard`"), "{error}");
}

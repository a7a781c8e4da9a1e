//! Joins the lines of the shares of each command into the line of the whole.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::schema::{Line, Millis, Share, Verdict};

/// The most shares that a command may be cut into.
pub const MAX_SHARDS: u32 = 4096;

/// How many of the missing shares an error names.
const MAX_NAMED: usize = 10;

/// Its instances are passed on as they are.
type RawLine = Line<Box<RawValue>>;

/// A line that speaks of one share.
#[derive(Debug, Deserialize)]
#[serde(try_from = "RawLine")]
pub struct ShardLine {
    share: Share,
    line: RawLine,
}

/// Why some lines are not the shares of one run.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MergeError {
    /// There is no line.
    #[error("there are no results to merge")]
    Empty,
    /// Two fingerprints differ.
    #[error("the shards are of different models, options or versions of alnico")]
    DifferentRuns,
    /// Two numbers of shares differ.
    #[error("some shards are one of {0}, and some one of {1}")]
    DifferentCounts(u32, u32),
    /// The number of shares is 0, or above [`MAX_SHARDS`].
    #[error("there cannot be {0} shards")]
    ImpossibleCount(u32),
    /// Some shares of a command have no line.
    #[error("command {command} lacks {} of its {count} shards: {}", missing.len(), first_few(missing))]
    Missing {
        /// Its index.
        command: usize,
        /// The number of shares.
        count: u32,
        /// Those without a line, from 1.
        missing: Vec<u32>,
    },
}

impl TryFrom<RawLine> for ShardLine {
    type Error = &'static str;

    fn try_from(mut line: RawLine) -> Result<ShardLine, &'static str> {
        let share = line.shard.take().ok_or("missing field `shard`")?;
        Ok(ShardLine { share, line })
    }
}

/// One line for each command, in the order of their indices. The order of `shards` does not matter.
pub fn merge(shards: Vec<ShardLine>) -> Result<Vec<RawLine>, MergeError> {
    let count = common_count(&shards)?;
    let mut by_command: BTreeMap<usize, Vec<ShardLine>> = BTreeMap::new();
    for shard in shards {
        // A command that no shard got to must be missed too.
        for &command in &shard.share.commands {
            by_command.entry(command).or_default();
        }
        by_command.entry(shard.line.index).or_default().push(shard);
    }
    by_command.into_iter().map(|(command, shards)| Ok(join(one_of_each(command, shards, count)?))).collect()
}

/// The number of shares, if all the lines are of one run.
fn common_count(shards: &[ShardLine]) -> Result<u32, MergeError> {
    let first = &shards.first().ok_or(MergeError::Empty)?.share;
    for ShardLine { share, .. } in shards {
        if share.fingerprint != first.fingerprint {
            return Err(MergeError::DifferentRuns);
        }
        if share.count != first.count {
            return Err(MergeError::DifferentCounts(first.count, share.count));
        }
    }
    if !(1..=MAX_SHARDS).contains(&first.count) {
        return Err(MergeError::ImpossibleCount(first.count));
    }
    Ok(first.count)
}

/// One line for each share, in order. A shard that was run again after a time-out counts with its answer.
fn one_of_each(command: usize, mut shards: Vec<ShardLine>, count: u32) -> Result<Vec<ShardLine>, MergeError> {
    shards.sort_by_key(|it| (it.share.index, !it.line.verdict.is_decided(), precedence(it.line.verdict)));
    shards.dedup_by_key(|it| it.share.index);
    let is_missing = |index: &u32| shards.binary_search_by_key(index, |it| it.share.index).is_err();
    let missing = (1..=count).filter(is_missing).collect_vec();
    if missing.is_empty() { Ok(shards) } else { Err(MergeError::Missing { command, count, missing }) }
}

/// The answer to one command, from those of its shares, of which there is at least one.
fn join(shards: Vec<ShardLine>) -> RawLine {
    let lines = || shards.iter().map(|it| &it.line);
    let sum = |part: fn(Millis) -> f64| lines().map(|line| part(line.millis)).sum();
    let millis = Millis::rounded([sum(|it| it.translate), sum(|it| it.solve), sum(|it| it.total)]);
    let complete = lines().all(|line| line.complete);
    let caveats = lines().flat_map(|line| &line.caveats).unique().cloned().collect();
    let narrowest = lines().filter_map(|line| line.bitwidth).min();
    let gap = why_undecided(&shards);

    // Only the first share asks for the notes, and of equals it is the one that stays.
    let ShardLine { share, line } = shards.into_iter().min_by_key(rank).expect("a command has shares");
    match line.verdict {
        Verdict::Sat => {
            let gap = gap.filter(|_| line.states > Some(1));
            let reason = gap.map(|gap| format!("there may be a shorter trace; {gap}"));
            let shortest = line.shortest.map(|shortest| shortest && reason.is_none());
            Line { reason, shortest, expected: share.expects_instance, complete: true, millis, ..line }
        }
        Verdict::Unsat => Line { reason: None, caveats, bitwidth: narrowest, complete, millis, ..line },
        Verdict::Error | Verdict::Unknown => Line { reason: gap, expected: false, complete, millis, ..line },
    }
}

/// Names a share that has no verdict, if there is one.
fn why_undecided(shards: &[ShardLine]) -> Option<String> {
    let undecided = shards.iter().filter(|it| !it.line.verdict.is_decided());
    let ShardLine { share, line } = undecided.min_by_key(|it| precedence(it.line.verdict))?;
    Some(format!("shard {}/{}: {}", share.index, share.count, line.reason.as_deref().unwrap_or("no answer")))
}

/// The share with the least speaks for the command: of instances, a shortest at the smallest bit width.
fn rank(ShardLine { line, .. }: &ShardLine) -> (u8, Option<u32>, Option<usize>) {
    let bitwidth = if line.verdict == Verdict::Sat { line.bitwidth } else { None };
    (precedence(line.verdict), bitwidth, line.states)
}

/// One instance settles the command, while `unsat` needs every share.
fn precedence(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Sat => 0,
        Verdict::Error => 1,
        Verdict::Unknown => 2,
        Verdict::Unsat => 3,
    }
}

fn first_few(numbers: &[u32]) -> String {
    let more = if numbers.len() > MAX_NAMED { ", ..." } else { "" };
    format!("{}{more}", numbers.iter().take(MAX_NAMED).join(", "))
}

//! One share of a command as a line of JSON, and the `merge` verb that joins the shares.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use alnico_analyzer::{Heading, Options, Shard, Spec};
use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueHint};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::formats::json::Millis;
use crate::{Status, terminal};

/// The most shares that a command may be cut into.
const MAX_SHARDS: u32 = 4096;

pub const EXAMPLES: &str = "\
Example:
  parallel alnico model.als --jobs 1 --shard {}/8 ::: 1 2 3 4 5 6 7 8 | alnico merge";

#[derive(Args)]
pub struct Merge {
    /// The output of every `--shard`; `-` is standard input.
    #[arg(value_name = "FILE", default_value = "-", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
}

/// Which share a line is about, and what `merge` needs to know of the whole.
#[derive(Serialize, Deserialize)]
pub struct Share {
    /// From 1.
    index: u32,
    count: u32,
    /// Of all that decides how the commands are cut.
    fingerprint: String,
    /// The commands that each shard answers.
    commands: Vec<usize>,
    expects_instance: bool,
}

/// A line that `exec` prints. The instances are passed on as they are.
#[derive(Serialize, Deserialize)]
struct Line {
    index: usize,
    name: String,
    kind: String,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    complete: bool,
    expected: bool,
    states: Option<usize>,
    count: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bitwidth: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    caveats: Vec<String>,
    notes: Box<RawValue>,
    #[serde(skip_serializing)]
    shard: Share,
    millis: Millis,
    instances: Box<RawValue>,
}

/// Of the shares' verdicts, the first listed here is the command's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Sat,
    Error,
    Unknown,
    Unsat,
}

/// `I/N`. Share N is also share 0, so an array may count from either.
pub fn parse(text: &str) -> Result<Shard, String> {
    let numbers =
        text.split_once('/').and_then(|(index, count)| Some((index.parse::<u32>().ok()?, count.parse().ok()?)));
    match numbers {
        Some((index, count @ 1..=MAX_SHARDS)) if index <= count => {
            Ok(Shard { index: (index + count - 1) % count, count })
        }
        _ => Err(format!("expected I/N, such as 3/8, with I at most N and N from 1 to {MAX_SHARDS}")),
    }
}

impl Share {
    /// `None` unless `options` ask for a shard.
    pub fn of(
        spec: &Spec,
        method: Option<&str>,
        options: &Options,
        commands: &[usize],
        heading: &Heading,
    ) -> Option<Share> {
        let Shard { index, count } = options.shard?;
        let mut hasher = DefaultHasher::new();
        spec.sources().iter().for_each(|(_, file)| file.text.hash(&mut hasher));
        let Options { semantics, symmetry, unbounded, levers, .. } = options;
        (env!("CARGO_PKG_VERSION"), spec.notation(), method, format!("{semantics:?}{symmetry}{unbounded}{levers:?}"))
            .hash(&mut hasher);
        let fingerprint = format!("{:016x}", hasher.finish());
        Some(Share {
            index: index + 1,
            count,
            fingerprint,
            commands: commands.to_vec(),
            expects_instance: heading.expects_instance(),
        })
    }
}

pub fn merge(arguments: &Merge) -> Result<Status> {
    crate::overwrite::refuse_stdout(&arguments.files)?;
    let lines: Vec<Line> = arguments.files.iter().map(|path| read(path)).flatten_ok().try_collect()?;
    let first = &lines.first().context("there are no results to merge")?.shard;
    for Line { shard, .. } in &lines {
        ensure!(
            shard.fingerprint == first.fingerprint,
            "the shards are of different models, options or versions of alnico"
        );
        ensure!(shard.count == first.count, "some shards are one of {}, and some one of {}", first.count, shard.count);
    }
    let count = first.count;
    ensure!((1..=MAX_SHARDS).contains(&count), "there cannot be {count} shards");
    let commands = lines
        .iter()
        .flat_map(|line| line.shard.commands.iter().copied().chain([line.index]))
        .sorted()
        .dedup()
        .collect_vec();
    let mut by_command = lines.into_iter().into_group_map_by(|line| line.index);
    let merged: Vec<Line> = commands
        .into_iter()
        .map(|index| join(index, by_command.remove(&index).unwrap_or_default(), count))
        .try_collect()?;
    let mut status = Status::AsExpected;
    for line in merged {
        status = status.max(match line.verdict {
            Verdict::Error => Status::Error,
            Verdict::Sat | Verdict::Unsat if !line.expected => Status::Unexpected,
            _ if line.reason.is_some() => Status::Unknown,
            _ => Status::AsExpected,
        });
        terminal::print(&(serde_json::to_string(&line)? + "\n"))?;
    }
    Ok(status)
}

fn read(path: &Path) -> Result<Vec<Line>> {
    let mut text = String::new();
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "standard input".to_owned() } else { path.display().to_string() };
    let outcome = if is_stdin {
        std::io::stdin().read_to_string(&mut text)
    } else {
        std::fs::File::open(path).and_then(|mut file| file.read_to_string(&mut text))
    };
    outcome.with_context(|| format!("cannot read {name}"))?;
    let lines =
        serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter().collect::<Result<_, _>>();
    lines.with_context(|| format!("{name} is not the output of `--shard`"))
}

/// The answer to one command, from those of its shares.
fn join(command: usize, lines: Vec<Line>, count: u32) -> Result<Line> {
    // A shard that was run again after a time-out counts with its answer.
    let is_open = |line: &Line| matches!(line.verdict, Verdict::Error | Verdict::Unknown);
    let lines = lines.into_iter().sorted_by_key(|line| (line.shard.index, is_open(line), line.verdict));
    let lines = lines.dedup_by(|a, b| a.shard.index == b.shard.index).collect_vec();
    let missing =
        (1..=count).filter(|&index| lines.binary_search_by_key(&index, |line| line.shard.index).is_err()).collect_vec();
    if !missing.is_empty() {
        let more = if missing.len() > 10 { ", ..." } else { "" };
        bail!(
            "command {command} lacks {} of its {count} shards: {}{more}",
            missing.len(),
            missing.iter().take(10).join(", ")
        );
    }
    let total =
        |part: fn(&Millis) -> f64| (lines.iter().map(|line| part(&line.millis)).sum::<f64>() * 100.0).round() / 100.0;
    let millis =
        Millis { translate: total(|it| it.translate), solve: total(|it| it.solve), total: total(|it| it.total) };
    let is_complete = lines.iter().all(|line| line.complete);
    let open = lines.iter().filter(|line| is_open(line)).min_by_key(|line| line.verdict);
    let open = open
        .map(|line| format!("shard {}/{count}: {}", line.shard.index, line.reason.as_deref().unwrap_or("no answer")));
    let caveats = lines.iter().flat_map(|line| line.caveats.clone()).unique().collect();
    let narrowest = lines.iter().filter_map(|line| line.bitwidth).min();
    // Only the first share asks for the notes, and of equals it is the one that stays.
    let rank = |line: &Line| (line.verdict, line.bitwidth.filter(|_| line.verdict == Verdict::Sat), line.states);
    let mut best = lines.into_iter().min_by_key(rank).context("a command has shards")?;
    if best.verdict == Verdict::Unsat {
        (best.caveats, best.bitwidth) = (caveats, narrowest);
    }
    let (reason, expected) = match best.verdict {
        Verdict::Sat => (
            open.filter(|_| best.states > Some(1)).map(|open| format!("there may be a shorter trace; {open}")),
            best.shard.expects_instance,
        ),
        Verdict::Unsat => (None, best.expected),
        Verdict::Error | Verdict::Unknown => (open, false),
    };
    Ok(Line { reason, expected, complete: is_complete || best.verdict == Verdict::Sat, millis, ..best })
}

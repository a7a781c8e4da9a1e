//! One line of JSON for each command.

use std::time::Duration;

use alnico_analyzer::ir::{self, NamedValue, Step};
use alnico_analyzer::{Answer, Listing, Remarks, RowKind, Sources, Span};
use serde::{Deserialize, Serialize, Serializer};

use super::{place, summary};

use crate::shards::Share;

type Tuples<'a> = Vec<Vec<&'a str>>;

/// An object whose keys keep their order.
struct Values<'a>(Vec<(&'a str, Tuples<'a>)>);

#[derive(Serialize)]
struct Line<'a> {
    index: usize,
    name: &'a str,
    kind: &'a str,
    verdict: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    complete: bool,
    expected: bool,
    states: Option<usize>,
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    bitwidth: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    caveats: Vec<&'a str>,
    notes: Vec<Note<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Note<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    core: Option<Core<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Share>,
    millis: Millis,
}

#[derive(Serialize)]
struct Note<'a> {
    code: &'a str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instance: Option<Instance<'a>>,
}

#[derive(Serialize)]
struct Core<'a> {
    minimal: bool,
    members: Vec<Excerpt<'a>>,
}

#[derive(Serialize)]
struct Excerpt<'a> {
    text: &'a str,
    location: String,
}

#[derive(Serialize, Deserialize)]
pub struct Millis {
    pub translate: f64,
    pub solve: f64,
    pub total: f64,
}

#[derive(Serialize)]
struct Instance<'a> {
    states: Vec<Values<'a>>,
    #[serde(rename = "loop")]
    loop_to: Option<usize>,
    witnesses: Values<'a>,
    steps: Vec<Move<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    active: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    violated: Option<Violated<'a>>,
}

#[derive(Serialize)]
struct Move<'a> {
    name: Option<&'a str>,
    location: Option<String>,
    arguments: Values<'a>,
    from: usize,
    to: usize,
    changes: Values<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Move<'a>>,
}

#[derive(Serialize)]
struct Violated<'a> {
    #[serde(flatten)]
    formula: Excerpt<'a>,
    /// `None` if it is undefined.
    value: Option<bool>,
    state: usize,
    bindings: Values<'a>,
}

/// `instances` are results of [`instance`], with commas between them.
pub fn line(answer: &Answer, remarks: &Remarks, shard: Option<Share>, instances: &str, sources: &Sources) -> String {
    let millis = |time: Duration| (time.as_secs_f64() * 1e5).round() / 100.0;
    let runs: Vec<_> = remarks.findings.iter().map(|it| it.run.as_ref().map(|run| run.listing())).collect();
    let findings = remarks.findings.iter().zip(&runs);
    let line = Line {
        index: answer.heading.index,
        name: &answer.heading.name,
        kind: answer.heading.keyword(),
        verdict: answer.verdict.name(),
        reason: answer.fault.as_ref().map(|fault| summary::reason(fault, sources)),
        complete: answer.is_complete,
        expected: answer.is_expected(),
        states: answer.states,
        count: answer.count,
        bitwidth: answer.bitwidth,
        caveats: answer.caveats.iter().map(|caveat| caveat.name()).collect(),
        notes: remarks.notes.iter().map(|it| note(it, None, sources)).collect(),
        findings: findings.map(|(it, run)| note(&it.note, run.as_ref(), sources)).collect(),
        core: remarks.core.as_ref().map(|core| Core {
            minimal: core.is_minimal,
            members: core.members.iter().map(|&span| excerpt(span, sources)).collect(),
        }),
        shard,
        millis: Millis {
            translate: millis(answer.statistics.translating),
            solve: millis(answer.statistics.solving),
            total: millis(answer.elapsed),
        },
    };
    let line = to_json(&line);
    format!("{},\"instances\":[{instances}]}}\n", &line[..line.len() - 1])
}

pub fn instance(listing: &Listing, sources: &Sources) -> String {
    to_json(&described(listing, sources))
}

fn note<'a>(note: &'a ir::Note, run: Option<&'a Listing>, sources: &'a Sources) -> Note<'a> {
    let instance = run.map(|run| described(run, sources));
    Note { code: note.code, message: &note.message, location: place(note.span, sources), instance }
}

fn described<'a>(listing: &'a Listing, sources: &'a Sources) -> Instance<'a> {
    let story = &listing.story;
    let values = |moment, of_witnesses| {
        let rows = listing.shown().filter(|row| (row.kind == RowKind::Witness) == of_witnesses);
        Values(rows.filter_map(|row| Some((row.name.as_str(), listing.named(row.at(moment)?)))).collect())
    };
    let moments = 0..story.moments.len();
    Instance {
        states: moments.clone().map(|moment| values(moment, false)).collect(),
        loop_to: story.loop_to,
        witnesses: values(0, true),
        steps: moves(listing, &story.steps, sources),
        active: moments.filter(|_| !story.chart.is_empty()).map(|moment| listing.active_states(moment)).collect(),
        violated: story.blame.as_ref().map(|blame| Violated {
            formula: excerpt(blame.span, sources),
            value: (!blame.is_undefined).then_some(blame.is_true),
            state: blame.moment,
            bindings: named(listing, &blame.bindings),
        }),
    }
}

fn moves<'a>(listing: &'a Listing, steps: &'a [Step], sources: &Sources) -> Vec<Move<'a>> {
    let describe = |step: &'a Step| {
        let changes = listing.changes(step.from, listing.target(step));
        Move {
            name: Some(step.name.as_str()).filter(|name| !name.is_empty()),
            location: place(step.span, sources),
            arguments: named(listing, &step.arguments),
            from: step.from,
            to: listing.target(step),
            changes: Values(changes.iter().map(|it| (it.row.name.as_str(), listing.named(it.value))).collect()),
            steps: moves(listing, &step.inner, sources),
        }
    };
    steps.iter().map(describe).collect()
}

fn named<'a>(listing: &'a Listing, values: &'a [NamedValue]) -> Values<'a> {
    Values(values.iter().map(|it| (it.name.as_str(), listing.named(&it.value))).collect())
}

fn excerpt(span: Span, sources: &Sources) -> Excerpt<'_> {
    Excerpt { text: sources.snippet(span), location: sources.locate(span) }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, tuples)| (name, tuples)))
    }
}

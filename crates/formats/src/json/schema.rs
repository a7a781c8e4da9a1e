//! The members of a line. Stored results must stay readable, so a member that is added needs a default.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// How one command came out.
///
/// An instance `I` may also be a boxed [`RawValue`], which is smaller and has no limit on the depth of its steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line<I = Instance> {
    /// The command's position in the model, from 0.
    pub index: usize,
    /// The command's name.
    pub name: String,
    /// `run` or `check`.
    pub kind: String,
    /// Whether it has an instance.
    pub verdict: Verdict,
    /// Why there is no verdict, or why there are fewer instances than were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether the verdict holds for runs of any length within the scope.
    pub complete: bool,
    /// Whether the verdict is the one that the command's author hopes for.
    pub expected: bool,
    /// The number of states in the first trace.
    pub states: Option<usize>,
    /// With a trace: whether it is known to be a shortest one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortest: Option<bool>,
    /// With `unknown`: there is no trace of this many states or fewer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_steps: Option<u32>,
    /// The number of instances found.
    pub count: usize,
    /// The bit width at which the answer was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bitwidth: Option<u32>,
    /// For a `tcmc` command: `whole` for the graph of all reachable snapshots, `partial` for those that fit its scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graphs: Option<String>,
    /// With `--certify`: whether the verdict is `unsat`, and its proof was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certified: Option<bool>,
    /// From `prove`: whether the verdict is `unsat` for every scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every_scope: Option<bool>,
    /// From `prove`, with `unsat`: formulas in the model's notation that together are an inductive invariant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invariant: Option<Vec<String>>,
    /// From `prove`, with `unsat`: whether the proof takes an SMT solver's word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smt: Option<bool>,
    /// From `prove`: the parts of the command's scope that were kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<String>,
    /// From `prove`, as the text after `for`: a scope that has the counterexample, or the largest that has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// From `prove`: the lemma or check that the instance breaks, if that is a counterexample to induction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_inductive: Option<String>,
    /// What qualifies an `unsat`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<String>,
    /// Reasons to doubt the verdict's worth.
    pub notes: Vec<Note>,
    /// What a survey of a statechart without commands came across.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Note>,
    /// Why there is no instance, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub core: Option<Core>,
    /// Present if the line speaks of one share of the command alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Share>,
    /// For a simulation: how often each action was taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<BTreeMap<String, usize>>,
    /// For a simulation: how many runs it took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traces: Option<usize>,
    /// For a simulation of every run: how many states it visited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distinct_states: Option<usize>,
    /// What it took.
    pub millis: Millis,
    /// Those found, or the one that shows why there is no verdict.
    pub instances: Vec<I>,
}

/// Whether a command has an instance or counterexample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It has.
    Sat,
    /// It has none within its bounds.
    Unsat,
    /// The search was cut short, or the assertion is undefined.
    Unknown,
    /// The command cannot be answered.
    Error,
}

/// A note or a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// Its kind, such as `no-run`.
    pub code: String,
    /// It in words.
    pub message: String,
    /// `path:line:column`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// The run that leads to a finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<Instance>,
}

/// Constraints that together rule out an instance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Core {
    /// Whether each is known to be needed.
    pub minimal: bool,
    /// The constraints.
    pub members: Vec<Excerpt>,
}

/// A piece of the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// As it is written.
    pub text: String,
    /// `path:line:column`
    pub location: String,
}

/// Which share a line is about, and what merging needs to know of the whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    /// From 1.
    pub index: u32,
    /// The number of shares.
    pub count: u32,
    /// Of all that decides how the commands are cut.
    pub fingerprint: String,
    /// The commands that each shard answers.
    pub commands: Vec<usize>,
    /// Whether the command's author hopes for an instance.
    pub expects_instance: bool,
}

/// Times in milliseconds, to two decimals.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Millis {
    /// From the model to clauses.
    pub translate: f64,
    /// In the SAT solver.
    pub solve: f64,
    /// From lowering to the last instance, less the questions behind the notes.
    pub total: f64,
}

/// An instance or counterexample.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    /// Every signature, field, variable and function, in each state.
    pub states: Vec<Values>,
    /// The state that follows the last, unless the run is finite.
    #[serde(rename = "loop")]
    pub loop_to: Option<usize>,
    /// The existential variables.
    pub witnesses: Values,
    /// What leads from state to state.
    pub steps: Vec<Step>,
    /// For a statechart, the innermost active control states in each state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub active: Vec<Vec<String>>,
    /// For a counterexample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violated: Option<Violation>,
}

/// An action, transition or statement in a trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// `None` if no action explains it.
    pub name: Option<String>,
    /// `path:line:column`
    pub location: Option<String>,
    /// The values of its parameters.
    pub arguments: Values,
    /// The state that it leaves.
    pub from: usize,
    /// The state that it reaches.
    pub to: usize,
    /// The new values of what it changes.
    pub changes: Values,
    /// The steps that it is made of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

/// The part of an assertion that fails.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    /// As it is written.
    pub text: String,
    /// `path:line:column`
    pub location: String,
    /// `None` if it is undefined.
    pub value: Option<bool>,
    /// Where it fails.
    pub state: usize,
    /// The variables around it.
    pub bindings: Values,
}

/// Names, each with its tuples of atoms. It is an object that keeps the order of its keys, and a key that repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Values(pub Vec<(String, Vec<Vec<String>>)>);

impl Verdict {
    /// Whether it says if there is an instance.
    pub fn is_decided(self) -> bool {
        matches!(self, Verdict::Sat | Verdict::Unsat)
    }
}

impl Millis {
    /// Of the three times, in the order of the fields.
    pub(crate) fn rounded(times: [f64; 3]) -> Millis {
        let [translate, solve, total] = times.map(|millis| (millis * 100.0).round() / 100.0);
        Millis { translate, solve, total }
    }
}

impl<I: Serialize> Line<I> {
    /// As one line of text, with its line break.
    ///
    /// # Panics
    /// If `I` is a type of the caller's that JSON cannot express.
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("every key is a string") + "\n"
    }
}

impl Instance {
    /// As text, which is the cheaper way to hold many.
    pub fn to_raw(&self) -> Box<RawValue> {
        serde_json::value::to_raw_value(self).expect("every key is a string")
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, tuples)| (name, tuples)))
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Values, D::Error> {
        deserializer.deserialize_map(ValuesVisitor)
    }
}

struct ValuesVisitor;

impl<'de> Visitor<'de> for ValuesVisitor {
    type Value = Values;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of names and their tuples")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Values, M::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
        }
        Ok(Values(entries))
    }
}

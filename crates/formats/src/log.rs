//! Reads logs as a stream: a line of JSON for each step, or the traces that `-t itf` and `-t json` write.

use std::io::{BufRead, Read};

use alnico_analyzer::{Entry, Tuples};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{itf, json};

/// The size in bytes of the longest line, or trace on several lines, that is read.
pub const MAX_RECORD_BYTES: u64 = 256 << 20;

/// What one line of a log holds.
pub enum Record {
    /// The next step of the run.
    Step(Entry),
    /// Whole runs, each with its first state and then its steps.
    Traces(Vec<Vec<Entry>>),
}

/// The records of a log, each with its line from 1. An error is the cause.
pub struct Records<R> {
    reader: R,
    line: usize,
    is_first: bool,
}

impl<R: BufRead> Records<R> {
    /// Blank lines and a byte order mark are passed over.
    pub fn new(reader: R) -> Records<R> {
        Records { reader, line: 0, is_first: true }
    }

    fn read(&mut self) -> Result<Option<Record>, String> {
        let (mut bytes, mut reader) = (Vec::new(), (&mut self.reader).take(MAX_RECORD_BYTES));
        while bytes.trim_ascii().is_empty() {
            self.line += 1;
            if reader.read_until(b'\n', &mut bytes).map_err(|error| error.to_string())? == 0 {
                return Ok(None);
            }
        }
        let parse = |bytes: &[u8]| {
            serde_json::from_str::<Value>(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').trim_start())
        };
        let mut value = parse(&bytes);
        // A log that is one trace may spread it over many lines.
        if std::mem::take(&mut self.is_first) && value.as_ref().is_err_and(serde_json::Error::is_eof) {
            reader.read_to_end(&mut bytes).map_err(|error| error.to_string())?;
            value = parse(&bytes);
        }
        match value {
            Err(_) if reader.limit() == 0 => {
                Err(format!("it is longer than the limit of {} MiB", MAX_RECORD_BYTES >> 20))
            }
            Err(error) => Err(format!("this is not JSON: {error}")),
            Ok(Value::Object(object)) => record(object).map(Some),
            Ok(_) => Err("each line must be an object, such as {\"action\": \"send\"}".to_owned()),
        }
    }
}

impl<R: BufRead> Iterator for Records<R> {
    type Item = (usize, Result<Record, String>);

    fn next(&mut self) -> Option<Self::Item> {
        let record = self.read().transpose()?;
        Some((self.line, record))
    }
}

fn record(mut object: Map<String, Value>) -> Result<Record, String> {
    if let Some(instances) = object.get("instances") {
        let instances = Vec::<json::Instance>::deserialize(instances).map_err(|error| error.to_string())?;
        return Ok(Record::Traces(instances.iter().map(of_instance).collect()));
    }
    if let Some(Value::Array(states)) = object.remove("states") {
        return Ok(Record::Traces(vec![states.into_iter().map(of_itf_state).collect::<Result<_, _>>()?]));
    }
    let mut entry = Entry::default();
    for (member, value) in object {
        match (member.as_str(), value) {
            (_, Value::Null) => {}
            ("action", Value::String(name)) => entry.action = Some(name),
            ("arguments", Value::Object(values)) => entry.arguments = named_values(values)?,
            ("state", Value::Object(values)) => entry.state = named_values(values)?,
            ("action", _) => return Err("`action` must be a string".to_owned()),
            ("arguments" | "state", _) => return Err(format!("`{member}` must be an object")),
            _ => return Err(format!("a step has `action`, `arguments` and `state`, but no `{member}`")),
        }
    }
    Ok(Record::Step(entry))
}

fn of_instance(instance: &json::Instance) -> Vec<Entry> {
    let state = |moment: usize| instance.states.get(moment).map(|values| values.0.clone()).unwrap_or_default();
    let mut entries = vec![Entry { state: state(0), is_lenient: true, ..Entry::default() }];
    let mut pending: Vec<_> = instance.steps.iter().rev().collect();
    while let Some(step) = pending.pop() {
        pending.extend(step.steps.iter().rev());
        if step.steps.is_empty() {
            let (action, arguments) = (step.name.clone(), step.arguments.0.clone());
            entries.push(Entry { action, arguments, state: state(step.to), is_lenient: true });
        }
    }
    entries
}

fn of_itf_state(state: Value) -> Result<Entry, String> {
    let Value::Object(mut state) = state else { return Err("a state must be an object".to_owned()) };
    state.remove("#meta");
    let action = state.remove(itf::ACTION).and_then(|name| Some(name.as_str()?.to_owned()));
    let picks = if let Some(Value::Object(picks)) = state.remove(itf::ARGUMENTS) { picks } else { Map::new() };
    let picked = picks
        .into_iter()
        .filter(|(_, pick)| pick["tag"] == "Some")
        .map(|(name, mut pick)| (name, pick["value"].take()));
    let (action, arguments) = (action.filter(|name| name != itf::UNNAMED), named_values(picked.collect())?);
    Ok(Entry { action, arguments, state: named_values(state)?, is_lenient: true })
}

fn named_values(values: Map<String, Value>) -> Result<Vec<(String, Tuples)>, String> {
    let named = |(name, value)| match tuples(value) {
        Some(tuples) => Ok((name, tuples)),
        None => Err(format!("`{name}` must be a name, a number, or a list of those or of tuples of them")),
    };
    values.into_iter().map(named).collect()
}

/// A list of tuples, where one atom may stand for its tuple and for the list.
fn tuples(value: Value) -> Option<Tuples> {
    let tuple = |tuple| members(tuple, "#tup").into_iter().map(atom).collect();
    members(value, "#set").into_iter().map(tuple).collect()
}

/// Those of a list or of ITF's `wrapper`, or else the value itself.
fn members(value: Value, wrapper: &str) -> Vec<Value> {
    match value {
        Value::Array(members) => members,
        Value::Object(mut object) if object.contains_key(wrapper) => members(object[wrapper].take(), wrapper),
        other => vec![other],
    }
}

fn atom(value: Value) -> Option<String> {
    match value {
        Value::String(name) => Some(name),
        Value::Number(number) => Some(number.as_i64()?.to_string()),
        Value::Object(object) => Some(object.get("#bigint")?.as_str()?.to_owned()),
        _ => None,
    }
}

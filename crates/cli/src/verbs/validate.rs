//! The `validate` verb.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use alnico_analyzer::{BadEntry, Control, Fault, Mismatch, Notation, Remarks, Spec, Validator, with_large_stack};
use alnico_formats::log::{Record, Records};
use alnico_formats::{json, summary, text};
use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, ValueEnum, ValueHint};
use serde_json::json;

use crate::options::input::Input;
use crate::options::selection::select;
use crate::options::solving::Solving;
use crate::status::{AlreadyReported, Status};
use crate::terminal;

pub const EXAMPLES: &str = r#"Each line of a log is one step, and may leave out any member, argument or relation:
  {"action": "prepare", "arguments": {"m": "west"}, "state": {"Prepared": ["east", "west"]}}

The traces that `-t itf` and `-t json` write are read too.

Exit status: 0 if some run fits the log, 1 if none does, 2 for bad input, 3 at a limit."#;

#[derive(Args)]
pub struct Validate {
    #[command(flatten)]
    input: Input,
    /// The log; `-` is standard input.
    #[arg(long, value_name = "LOG", value_hint = ValueHint::FilePath)]
    log: PathBuf,
    /// The command that gives the scope: an index from 0, or a name [default: the first].
    #[arg(short, long, value_name = "WHICH")]
    command: Option<String>,
    /// Replace its scope, as for `exec`.
    #[arg(long = "for", value_name = "SCOPE")]
    scope: Option<String>,
    /// How to show the result.
    #[arg(short = 't', long = "type", value_enum, value_name = "TYPE", default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    solving: Solving,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// How far a log has been followed.
#[derive(Default)]
struct Place {
    line: usize,
    steps: usize,
    /// In a whole trace, the state from 0.
    state: Option<usize>,
}

pub fn run(arguments: &Validate, notation: Option<Notation>) -> Result<Status> {
    let Validate { input, log, command, .. } = arguments;
    let spec = input.load_for(notation, command.as_slice(), arguments.scope.as_deref())?;
    let (index, settings) = (select(spec, command.as_slice())?[0], arguments.solving.settings());
    let reader: Box<dyn BufRead> = match log == Path::new("-") {
        true => Box::new(std::io::stdin().lock()),
        false => Box::new(BufReader::new(
            std::fs::File::open(log).with_context(|| format!("cannot read {}", log.display()))?,
        )),
    };
    let (mut place, mut notes) = (Place::default(), Vec::new());
    let outcome = with_large_stack(|| {
        let mut validator =
            Validator::new(spec.stepper(index, &settings.options, &Control::default().child(settings.timeout))?);
        let outcome = follow(&mut validator, Records::new(reader), &mut place);
        notes = validator.notes();
        outcome
    });
    let at = format!("{}:{}", log.display(), place.line)
        + &place.state.map_or(String::new(), |state| format!(": state {state}"));
    if !input.quiet {
        let remarks = Remarks { notes, ..Remarks::default() };
        terminal::eprint(&summary::remarks(&remarks, spec.sources(), terminal::stderr_palette()));
    }
    let (status, words, members) = match outcome {
        Ok(None) if place.steps == 0 && place.state.is_none() => bail!("{} holds no step", log.display()),
        Ok(None) => {
            let words = format!("{}: valid; some run fits all {} steps\n", log.display(), place.steps);
            (Status::AsExpected, words, json!({ "valid": true, "steps": place.steps }))
        }
        Ok(Some(mismatch)) => {
            let (words, members) = describe(&mismatch, &place, spec);
            (Status::Unexpected, format!("{at}: {words}"), members)
        }
        Err(BadEntry::Malformed(cause)) => bail!("{at}: {cause}"),
        Err(BadEntry::Fault(Fault::Error(diagnostic))) => {
            terminal::show_diagnostics([&diagnostic], spec.sources());
            return Err(anyhow!(AlreadyReported));
        }
        Err(BadEntry::Fault(fault)) => {
            let members = json!({ "valid": null, "line": place.line, "reason": fault.to_string() });
            (Status::Unknown, format!("{at}: unknown: {fault}\n"), members)
        }
    };
    terminal::print(&if arguments.format == Format::Json { format!("{members}\n") } else { words })?;
    Ok(status)
}

fn follow(
    validator: &mut Validator,
    records: Records<impl BufRead>,
    place: &mut Place,
) -> Result<Option<Mismatch>, BadEntry> {
    for (line, record) in records {
        (place.line, place.state) = (line, None);
        let entries = match record.map_err(BadEntry::Malformed)? {
            Record::Step(entry) => vec![(None, entry)],
            Record::Traces(traces) => traces.into_iter().flat_map(|trace| (0..).map(Some).zip(trace)).collect(),
        };
        for (state, entry) in entries {
            place.state = state;
            let mismatch = if state == Some(0) { validator.start(&entry)? } else { validator.step(&entry)? };
            if mismatch.is_some() {
                return Ok(mismatch);
            }
            place.steps += usize::from(state != Some(0));
        }
    }
    Ok(None)
}

/// In words, and as JSON.
fn describe(mismatch: &Mismatch, place: &Place, spec: &Spec) -> (String, serde_json::Value) {
    let (sources, mut reason) = (spec.sources(), mismatch.reason.clone());
    let mut members = json!({ "valid": false, "line": place.line });
    if let Some(guard) = mismatch.guard {
        let (text, location) = (sources.snippet(guard), sources.locate(guard));
        reason += &format!(": `{text}` is false ({location})");
        members["guard"] = json!({ "text": text, "location": location });
    }
    let mut words = format!("no run fits: {reason}\n");
    members["reason"] = reason.into();
    if let Some(state) = place.state {
        members["state"] = state.into();
    }
    if let Some(before) = &mismatch.before {
        words += &format!(
            "A state that fits the log before it:\n{}",
            text::instance(before, sources, terminal::stdout_palette())
        );
        members["before"] = json!(json::Instance::of(before, sources).states[0]);
    }
    (words, members)
}

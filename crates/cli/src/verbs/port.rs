//! The `port` verb.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use alnico_analyzer::{Answer, Comparison, Control, Idiom, Notation, Replay, Sources, Target, Verdict};
use alnico_formats::palette::{BAD, DOUBTFUL, GOOD};
use alnico_formats::summary;
use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use crate::interrupts::{self, SIGINT, SIGTERM};
use crate::options::input::Input;
use crate::options::selection::select;
use crate::options::solving::Solving;
use crate::status::{AlreadyReported, Status};
use crate::terminal;

pub const EXAMPLES: &str = "\
Examples:
  alnico port hotel.dals --to electrum > hotel.als
  alnico port hotel.als --to dash --verify > hotel.dsh
  alnico port hotel.als --to alloy --idiom parameter

Exit status:
  0  The port was written, perhaps without some commands; with --verify, the rest agree
  1  With --verify: a verdict differs, or a trace does not replay
  2  Bad input or usage, or nothing could be ported
  3  With --verify: some command reached a time-out or limit";

#[derive(Args)]
pub struct Port {
    #[command(flatten)]
    input: Input,
    /// The notation to write, on standard output.
    #[arg(long, value_enum, value_name = "NOTATION", ignore_case = true)]
    to: To,
    /// Only this command: an index from 0, a name, or a glob [default: all].
    #[arg(short, long, value_name = "WHICH")]
    command: Vec<String>,
    /// With `--to alloy`: how to write state [default: state].
    #[arg(long, value_parser = Idiom::ALL.map(Idiom::name))]
    idiom: Option<String>,
    /// Solve both versions, compare the verdicts and replay each one's traces in the other, on standard error.
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    solving: Solving,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum To {
    /// Alloy 6, with `var` and temporal operators.
    Electrum,
    Dynalloy,
    #[value(alias = "dashplus", alias = "dash+")]
    Dash,
    /// Alloy without `var`, in one of three idioms.
    Alloy,
}

pub fn run(arguments: &Port, notation: Option<Notation>) -> Result<Status> {
    let idiom = Idiom::ALL.into_iter().find(|idiom| arguments.idiom.as_deref() == Some(idiom.name()));
    let target = match (arguments.to, idiom) {
        (To::Alloy, _) => Target::Alloy(idiom.unwrap_or(Idiom::State)),
        (_, Some(_)) => bail!("--idiom goes with --to alloy"),
        (To::Electrum, _) => Target::Notation(Notation::Electrum),
        (To::Dynalloy, _) => Target::Notation(Notation::DynAlloy),
        (To::Dash, _) => Target::Notation(Notation::Dash),
    };
    let spec = arguments.input.load(notation)?;
    let settings = arguments.solving.settings();
    if arguments.verify
        && let Err(why) = target.admit(spec.notation(), &settings.options)
    {
        bail!(why.message);
    }
    let port = spec.port_commands(target, &select(spec, &arguments.command)?).map_err(|diagnostics| {
        terminal::show_diagnostics(&diagnostics, spec.sources());
        AlreadyReported
    })?;
    terminal::show_diagnostics(port.refused.iter().map(|(_, warning)| warning), spec.sources());
    terminal::print(&port.text)?;
    if !arguments.verify {
        return Ok(Status::AsExpected);
    }
    let interrupted = interrupts::catch(&[SIGINT, SIGTERM])?;
    let (control, mut status) = (Control::from_flag(Arc::clone(&interrupted)), Status::AsExpected);
    for index in 0..port.origins.len() {
        let comparison = port.verify(spec, index, &settings, &control);
        if interrupted.load(Relaxed) {
            return Ok(Status::Interrupted);
        }
        terminal::eprint(&describe(&comparison, [spec.sources(), port.spec.sources()]));
        let has_error = [&comparison.original, &comparison.ported].iter().any(|it| it.verdict == Verdict::Error);
        status = status.max(match comparison.agrees() {
            Some(true) => Status::AsExpected,
            Some(false) => Status::Unexpected,
            None if has_error => Status::Error,
            None => Status::Unknown,
        });
    }
    Ok(status)
}

fn describe(comparison: &Comparison, [ours, theirs]: [&Sources; 2]) -> String {
    let Comparison { original, ported, replays } = comparison;
    let verdict = |answer: &Answer, sources| {
        let reason = answer.fault.as_ref().map(|fault| format!(" ({})", summary::reason(fault, sources)));
        answer.verdict.name().to_owned() + &reason.unwrap_or_default()
    };
    let mut parts = vec![match (verdict(original, ours), verdict(ported, theirs)) {
        (original, ported) if original == ported => format!("{original} in both"),
        (original, ported) => format!("{original} in the original, {ported} in the port"),
    }];
    if let [Some(Replay::Passed), Some(Replay::Passed)] = replays {
        parts.push("each trace replays in the other".into());
    } else {
        let directions = [("original", "port"), ("port", "original")];
        parts.extend(replays.iter().zip(directions).filter_map(|(replay, (from, to))| {
            Some(match replay.as_ref()? {
                Replay::Passed => format!("the {from}'s trace replays in the {to}"),
                Replay::Failed => format!("the {from}'s trace does not replay in the {to}"),
                Replay::Undecided(fault) => format!("the {from}'s trace was not replayed ({fault})"),
            })
        }));
    }
    let (style, word) = match comparison.agrees() {
        Some(true) => (GOOD, "agrees"),
        Some(false) => (BAD, "DIFFERS"),
        None => (DOUBTFUL, "undecided"),
    };
    format!("{}: {}: {}\n", original.heading, terminal::stderr_palette().paint(style, word), parts.join("; "))
}

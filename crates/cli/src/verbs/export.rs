//! The `export` verb.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use alnico_analyzer::{Control, ExportFormat, Fault, Notation};
use alnico_formats::summary;
use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum, ValueHint};

use crate::options::input::Input;
use crate::options::proving::Proving;
use crate::options::selection::{listed, select};
use crate::options::solving::Solving;
use crate::output::{files, overwrite};
use crate::status::Status;
use crate::terminal;

pub const EXAMPLES: &str = "\
Examples:
  alnico export model.als -c Safety --to dimacs | kissat
  alnico export model.als -c Safety --to aiger -o safety.aig
  alnico export model.dals -c Safety --unbounded --to smv
  alnico export model.als -c Safety --to smt | z3 -in";

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    input: Input,
    /// The command: an index from 0, a name or a glob. A model with one command needs none.
    #[arg(short, long, value_name = "WHICH")]
    command: Option<String>,
    /// Replace its scope, as for `exec`.
    #[arg(long = "for", value_name = "SCOPE")]
    scope: Option<String>,
    /// The format to write.
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    to: Target,
    /// AIGER: count a path to a bad state only if it can go on for ever, as Electrum does.
    #[arg(long)]
    lasso: bool,
    /// The file to write; `-` is standard output.
    #[arg(short, long, value_name = "FILE", default_value = "-", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Replace the file if it is there.
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    proving: Proving,
    #[command(flatten)]
    solving: Solving,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Target {
    /// Clauses, satisfiable when the command has an instance within its bounds.
    Dimacs,
    /// A circuit whose output can become true when there is an instance of any length.
    Aiger,
    /// A NuSMV model whose specification is false when there is an instance of any length.
    Smv,
    /// The conditions of a proof for every scope, in SMT-LIB. The check holds if each is unsatisfiable.
    Smt,
}

pub fn run(arguments: &Export, notation: Option<Notation>) -> Result<Status> {
    let format = match (arguments.to, arguments.lasso) {
        (Target::Aiger, true) => Some(ExportFormat::AigerLasso),
        (Target::Aiger, false) => Some(ExportFormat::Aiger),
        (_, true) => bail!("--lasso applies only to `--to aiger`"),
        (Target::Dimacs, _) => Some(ExportFormat::Dimacs),
        (Target::Smv, _) => Some(ExportFormat::Smv),
        (Target::Smt, _) => None,
    };
    ensure!(format.is_none() || !arguments.proving.is_given(), "the options of `prove` apply only to `--to smt`");
    let (path, is_stdout) = (&arguments.output, arguments.output == Path::new("-"));
    let is_screen = is_stdout && std::io::stdout().is_terminal();
    ensure!(!is_screen || arguments.to != Target::Aiger, "AIGER is binary; add `-o FILE`, or redirect the output");
    let spec = arguments.input.load_for(notation, arguments.command.as_slice(), arguments.scope.as_deref())?;
    if !is_stdout {
        overwrite::refuse(path, &overwrite::files_of(spec.sources()))?;
        ensure!(arguments.force || !path.exists(), "{} is there already; add -f to replace it", path.display());
    }
    let [index] = select(spec, arguments.command.as_slice())?[..] else {
        bail!("an export holds one command; pick it with -c:\n{}", listed(spec).trim_end());
    };
    let settings = arguments.solving.settings();
    let control = Control::default().child(settings.timeout);
    let exported = match format {
        Some(format) => spec
            .problem(index, &settings.options)
            .and_then(|it| Ok((it.export(format, &settings.options, &control)?, None))),
        None => spec
            .conditions(index, &settings, &arguments.proving.proving(), &control)
            .map(|(script, gap)| (script.into(), gap)),
    };
    let (bytes, gap): (Vec<u8>, _) = match exported {
        Ok(exported) => exported,
        Err(Fault::Error(diagnostic)) => {
            terminal::show_diagnostics([&diagnostic], spec.sources());
            return Ok(Status::Error);
        }
        Err(fault) => {
            terminal::eprint(&format!("nothing was exported: {}\n", summary::reason(&fault, spec.sources())));
            return Ok(Status::Unknown);
        }
    };
    if is_stdout {
        let mut stdout = std::io::stdout();
        stdout.write_all(&bytes)?;
        stdout.flush()?;
    } else {
        files::write_whole(path, &bytes)?;
    }
    if let Some(gap) = gap.filter(|_| !arguments.input.quiet) {
        terminal::eprint(&format!(
            "warning: the conditions were not all proved here: {}\n",
            summary::reason(&gap, spec.sources())
        ));
    }
    Ok(Status::AsExpected)
}

//! The options that say how `exec` shows its results, and where.

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

#[derive(Args)]
pub struct Output {
    /// How to show instances.
    #[arg(short = 't', long = "type", value_enum, value_name = "TYPE", default_value_t = Format::Text, ignore_case = true)]
    #[arg(default_value_if("shard", clap::builder::ArgPredicate::IsPresent, "json"))]
    pub format: Format,
    /// Write a file for each result into this folder; `-` is standard output. A final `+` becomes the time.
    #[arg(id = "output", short, long, value_name = "DIR", default_value = "-", value_hint = ValueHint::DirPath)]
    pub path: PathBuf,
    /// Replace the results of an earlier run in the folder. Nothing else in it is touched.
    #[arg(short, long)]
    pub force: bool,
    /// An Alloy theme for `dot`, `svg` and `html`.
    #[arg(long, value_name = "FILE.thm", value_hint = ValueHint::FilePath)]
    pub theme: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// The static part once, then what each step changes.
    Text,
    /// A table for each signature, and one of the states.
    Table,
    /// One line for each command.
    Json,
    /// Alloy's instance XML, which its visualizer reads.
    Xml,
    /// The Informal Trace Format, which the test drivers of Quint and Apalache read.
    Itf,
    /// A graph for Graphviz.
    Dot,
    /// A picture, with a panel for each state.
    Svg,
    /// One page to step through, which needs no other file.
    Html,
    /// Verdicts only, on standard error, with -q too.
    None,
}

impl Format {
    /// Whether verdicts and instances make one text, for a person to read.
    pub fn is_prose(self) -> bool {
        matches!(self, Format::Text | Format::Table)
    }

    pub fn extension(self) -> Option<&'static str> {
        Some(match self {
            Format::Text | Format::Table => "txt",
            Format::Json => "json",
            Format::Xml => "xml",
            Format::Itf => "itf.json",
            Format::Dot => "dot",
            Format::Svg => "svg",
            Format::Html => "html",
            Format::None => return None,
        })
    }
}

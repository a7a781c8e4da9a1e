//! The language server, with results in the words of `exec`.

use alnico_analyzer::{Answer, Instance, Remarks, Spec};
use anyhow::{Result, anyhow};

use crate::Status;
use crate::formats::{summary, text};
use crate::terminal::Palette;

pub fn run() -> Result<Status> {
    alnico_lsp::serve_stdio(describe).map_err(|error| anyhow!(error))?;
    Ok(Status::AsExpected)
}

fn describe(spec: &Spec, answer: &Answer, instance: Option<&Instance>, remarks: &Remarks) -> String {
    let (sources, palette) = (spec.sources(), Palette::default());
    let result = match instance {
        Some(instance) => {
            summary::found(&answer.heading, instance, None, palette)
                + &text::instance(&instance.listing(), sources, palette)
        }
        None => summary::answer(answer, sources, palette),
    };
    result + &summary::remarks(remarks, sources, palette)
}

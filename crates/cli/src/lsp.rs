//! The language server, with results in the words of `exec`.

use alnico_analyzer::{Answer, Instance, Remarks, Spec};

use crate::Status;
use crate::formats::{summary, text};
use crate::terminal::{self, Palette};

pub fn run() -> Status {
    let Err(error) = alnico_lsp::serve_stdio(describe) else { return Status::AsExpected };
    terminal::eprint(&format!("error: {error}\n"));
    // The protocol asks for status 1 from a server that was not shut down.
    Status::Unexpected
}

fn describe(spec: &Spec, answer: &Answer, instance: Option<&Instance>, remarks: &Remarks) -> String {
    let (sources, palette) = (spec.sources(), Palette::default());
    let result = match instance {
        Some(instance) => {
            summary::found(&answer.heading, instance, None, palette)
                + &text::instance(&instance.listing(), sources, palette)
        }
        None => {
            let shown =
                answer.undefined_on.as_ref().map(|instance| text::instance(&instance.listing(), sources, palette));
            summary::answer(answer, sources, palette) + &shown.unwrap_or_default()
        }
    };
    result + &summary::remarks(remarks, sources, palette)
}

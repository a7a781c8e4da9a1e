//! A model in another notation or state idiom.

use std::path::PathBuf;

use alnico_alloy::print::is_standard;
use alnico_electrum::Layout;
use alnico_ir::{CommandError, FieldId, Relation, SigId};
use alnico_syntax::{Diagnostic, MAX_FILE_BYTES, Memory, Span};
use alnico_transform::port::{Document, Images, Ported, Printed};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{Heading, Idiom, LoadOptions, Notation, Options, Spec, with_large_stack};

/// What to port a model to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Alloy 6, DynAlloy or Dash+.
    Notation(Notation),
    /// Alloy without `var`.
    Alloy(Idiom),
}

/// A model in another notation.
pub struct Port {
    /// The whole of it, as one file.
    pub text: String,
    /// The text, read again. It has been type-checked.
    pub spec: Spec,
    /// For each of its commands, the index of the one that it comes from.
    pub origins: Vec<usize>,
    /// The commands that it lacks, each with a warning that says why. The spans are the original's.
    pub refused: Vec<(Heading, Diagnostic)>,
    /// The commands of the original that were asked for.
    pub(super) indices: Vec<usize>,
    /// For each part of the original, its relations in the document that was printed.
    pub(super) images: Vec<Images>,
    /// What the text calls the relations of that document, and the signatures that it declares them in.
    pub(super) names: FxHashMap<Relation, String>,
    pub(super) owners: FxHashMap<Relation, String>,
    /// The variables that stand for `var` signatures there, if the target has none.
    pub(super) sig_variables: Option<FxHashMap<SigId, FieldId>>,
    pub(super) layout: Option<Layout>,
}

impl Target {
    /// The notation that the port is read in.
    pub fn notation(self) -> Notation {
        match self {
            Target::Notation(notation) => notation,
            Target::Alloy(_) => Notation::Electrum,
        }
    }

    /// Fails if the options ignore the bounds, and a port from this notation would keep them all the same.
    pub fn admit(self, from: Notation, options: &Options) -> Result<(), Diagnostic> {
        if options.unbounded && (from == Notation::DynAlloy || matches!(self, Target::Alloy(_))) {
            let message = "a port from DynAlloy or to plain Alloy has its bounds built in, so it cannot be unbounded";
            return Err(Diagnostic::error(Span::default(), message));
        }
        Ok(())
    }

    /// For the port's file.
    pub fn extension(self) -> &'static str {
        match self.notation() {
            Notation::Electrum => "als",
            Notation::DynAlloy => "dals",
            Notation::Dash => "dsh",
        }
    }

    fn print(self, document: Document, avoids_overloading: bool) -> Ported<(Printed, Option<Layout>)> {
        let print = match self {
            Target::Alloy(idiom) => return idiom.print(document, avoids_overloading),
            Target::Notation(Notation::Electrum) => alnico_electrum::print,
            Target::Notation(Notation::DynAlloy) => alnico_dynalloy::print,
            Target::Notation(Notation::Dash) => alnico_dash::print,
        };
        Ok((print(document, avoids_overloading)?, None))
    }
}

impl Spec {
    /// Fails if the target can say none of the commands, or not the model itself.
    pub fn port(&self, target: Target) -> Result<Port, Vec<Diagnostic>> {
        self.port_commands(target, &(0..self.commands().len()).collect_vec())
    }

    /// The same for the commands at `indices`, which must ascend.
    pub fn port_commands(&self, target: Target, indices: &[usize]) -> Result<Port, Vec<Diagnostic>> {
        with_large_stack(|| self.port_on_this_stack(target, indices))
    }

    fn port_on_this_stack(&self, target: Target, indices: &[usize]) -> Result<Port, Vec<Diagnostic>> {
        let failure = |error: CommandError| vec![Diagnostic::error(error.span, error.message)];
        if target == Target::Notation(self.notation()) && self.notation() != Notation::Electrum {
            return Err(vec![Diagnostic::error(Span::default(), "the model is in that notation already")]);
        }
        let (mut document, images) = Document::merge(self.frontend.parts(indices).map_err(failure)?, is_standard);
        document.tidy();
        if let Some(meta) = document.model.sigs.values().find(|sig| sig.is_meta && !sig.name.span.is_generated()) {
            return Err(vec![Diagnostic::error(
                meta.name.span,
                "a model that uses meta signatures (`$`) cannot be ported",
            )]);
        }
        let sig_variables = (target != Target::Notation(Notation::Electrum)).then(|| {
            if document.commands.iter().flatten().any(|command| command.is_lasso()) {
                document.spell_out_univ(&document.model.top_level_sigs().collect_vec());
            }
            document.separate_variables()
        });
        let attempt = |avoids_overloading| {
            let (mut printed, layout) = target.print(document.clone(), avoids_overloading).map_err(failure)?;
            let source = self.path().file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
            printed.text.insert_str(0, &format!("// Ported from {source} by alnico.\n\n"));
            if printed.text.len() > MAX_FILE_BYTES {
                let message = format!("the port would be larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
                return Err(vec![Diagnostic::error(Span::default(), message)]);
            }
            let path = format!("port.{}", target.extension());
            let spec = Spec::load(&[PathBuf::from(&path)], &Memory(&[(&path, &printed.text)]), &LoadOptions::default());
            Ok::<_, Vec<Diagnostic>>((printed, layout, spec))
        };
        // A name that its context told from a namesake may have lost that context.
        let (Printed { text, commands, names, owners }, layout, spec) = match attempt(false)? {
            (_, _, Err(_)) => attempt(true)?,
            loaded => loaded,
        };
        let (origins, refused): (Vec<_>, Vec<_>) = indices
            .iter()
            .map(|index| &self.commands()[*index])
            .zip(commands)
            .partition_map(|(heading, outcome)| match outcome {
                Ok(()) => itertools::Either::Left(heading.index),
                Err(error) => {
                    let span = if error.span.is_generated() { heading.span } else { error.span };
                    let warning = Diagnostic::warning(span, format!("`{heading}` is not ported: {}", error.message));
                    itertools::Either::Right((heading.clone(), warning))
                }
            });
        if origins.is_empty() {
            let error = Diagnostic::error(Span::default(), "no command of the model can be ported");
            return Err(refused.into_iter().map(|(_, warning)| warning).chain([error]).collect());
        }
        let spec = spec.map_err(|rejected| {
            tracing::debug!("the port that does not load:\n{text}");
            vec![Diagnostic::error(Span::default(), format!("internal error: the port does not load\n{rejected}"))]
        })?;
        Ok(Port {
            text,
            spec,
            origins,
            refused,
            images,
            names,
            owners,
            sig_variables,
            layout,
            indices: indices.to_vec(),
        })
    }
}

//! The versions of a case that are compared at one size.

use std::path::PathBuf;

use alnico_analyzer::{Diagnostic, Heading, Idiom, Notation, Options, Resize, Sources, Spec, Target};
use itertools::Itertools;

use crate::cases::{Case, Model};
use crate::plan::Plan;
use crate::results::Omission;

const NOTATIONS: [Notation; 3] = [Notation::Electrum, Notation::DynAlloy, Notation::Dash];

/// A model, ready to solve.
pub struct Version {
    pub label: String,
    pub file: String,
    pub spec: Spec,
    /// The commands that are wanted: what each is called in the comparison, and its index.
    pub properties: Vec<(String, usize)>,
}

/// Reads the case once to show its diagnostics, and drops the files that have errors or no wanted command.
/// Returns the names of its properties, in the order of the files.
pub fn survey(
    case: &mut Case,
    plan: &Plan,
    omissions: &mut Vec<Omission>,
    show: &mut dyn FnMut(&Diagnostic, &Sources),
) -> Vec<String> {
    let mut is_sound = |model: &Model, files: &[PathBuf]| match model.load(files, plan) {
        Ok(spec) => {
            for warning in spec.warnings() {
                show(warning, spec.sources());
            }
            true
        }
        Err(rejected) => {
            let errors = rejected.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).collect_vec();
            for error in &errors {
                show(error, &rejected.sources);
            }
            let reason = errors.iter().map(|error| error.summary(&rejected.sources)).join("\n");
            omissions.push(Omission { case: case.name.clone(), version: model.label.clone(), reason, is_error: true });
            false
        }
    };
    case.models.retain_mut(|model| {
        let sound = model.readings().into_iter().filter(|files| is_sound(model, files)).collect_vec();
        model.properties.retain(|file| sound.iter().any(|files| files.contains(file)));
        !sound.is_empty()
    });
    let versions = originals(case, plan, Resize::default());
    versions.into_iter().flat_map(|version| version.properties).map(|(name, _)| name).unique().collect()
}

/// The case's own models at this size, and then the ports that are asked for.
pub fn at_size(case: &Case, plan: &Plan, size: Resize, omissions: &mut Vec<Omission>) -> Vec<Version> {
    let mut versions = originals(case, plan, size);
    versions.retain(|version| !version.properties.is_empty());
    let mut ports = Vec::new();
    for (from, target, name) in targets(&versions, plan) {
        let label = format!("{} → {name}", from.label);
        let mut omit = |why: &Diagnostic| {
            let (reason, is_error) = (why.summary(from.spec.sources()), why.message.starts_with("internal error"));
            let omission = Omission { case: case.name.clone(), version: label.clone(), reason, is_error };
            if !omissions.contains(&omission) {
                omissions.push(omission);
            }
        };
        match port(from, target, &label, &plan.settings.options, &mut omit) {
            Ok(version) => ports.push(version),
            Err(reasons) => {
                for why in &reasons {
                    omit(why);
                }
            }
        }
    }
    versions.extend(ports);
    versions
}

/// The ports that are asked for: from what, to what, and what that is called.
fn targets<'a>(originals: &'a [Version], plan: &Plan) -> Vec<(&'a Version, Target, String)> {
    let mut targets = Vec::new();
    if plan.ports {
        for from in originals {
            let others = NOTATIONS.into_iter().filter(|&to| to != from.spec.notation());
            targets.extend(others.map(|to| (from, Target::Notation(to), to.title().to_owned())));
        }
    }
    if plan.idioms {
        // The first model is several versions if it has several property files.
        for from in originals.iter().filter(|from| from.label == originals[0].label) {
            targets.extend(Idiom::ALL.map(|idiom| (from, Target::Alloy(idiom), format!("{} idiom", idiom.name()))));
        }
    }
    targets
}

/// `omit` is told why a wanted command is not in the port.
fn port(
    from: &Version,
    target: Target,
    label: &str,
    options: &Options,
    omit: &mut dyn FnMut(&Diagnostic),
) -> Result<Version, Vec<Diagnostic>> {
    target.admit(from.spec.notation(), options).map_err(|why| vec![why])?;
    let port = from.spec.port(target)?;
    for (heading, why) in &port.refused {
        if from.properties.iter().any(|&(_, wanted)| wanted == heading.index) {
            omit(why);
        }
    }
    let ported =
        |(name, index): &(String, usize)| Some((name.clone(), port.origins.iter().position(|it| it == index)?));
    let properties = from.properties.iter().filter_map(ported).collect();
    Ok(Version { label: label.to_owned(), file: from.file.clone(), spec: port.spec, properties })
}

fn originals(case: &Case, plan: &Plan, size: Resize) -> Vec<Version> {
    let mut versions = Vec::new();
    for model in &case.models {
        let mut names = Vec::new();
        for (nth, files) in model.readings().into_iter().enumerate() {
            let Ok(mut spec) = model.load(&files, plan) else { continue };
            spec.resize(size);
            // A model's own commands come again with each of its property files.
            let is_new = |it: &Heading| nth == 0 || spec.sources()[it.span.file].path != model.path;
            let written = spec.commands().iter().filter(|it| !it.span.is_generated() && is_new(it));
            let named = written.map(|heading| (numbered(heading.to_string(), &mut names), heading));
            let properties = named.filter(|(_, it)| (plan.is_wanted)(it)).map(|(name, it)| (name, it.index)).collect();
            let file = files.iter().map(|file| file.display()).join(" ");
            versions.push(Version { label: model.label.clone(), file, spec, properties });
        }
    }
    versions
}

/// The second command of a name is matched with the second in another notation.
fn numbered(name: String, earlier: &mut Vec<String>) -> String {
    earlier.push(name.clone());
    match earlier.iter().filter(|&other| *other == name).count() {
        1 => name,
        nth => format!("{name} #{nth}"),
    }
}

//! The versions of a case that are compared at one size.

use std::path::PathBuf;

use alnico_analyzer::{Diagnostic, Disk, Heading, Idiom, LoadOptions, Notation, Rejected, Resize, Spec, Target};
use itertools::{Itertools, iproduct};

use super::cases::{Case, Model};
use super::{Compare, Omission};
use crate::input::picks;
use crate::{overwrite, terminal};

const NOTATIONS: [Notation; 3] = [Notation::Electrum, Notation::DynAlloy, Notation::Dash];
const IDIOMS: [(Idiom, &str); 3] =
    [(Idiom::State, "state"), (Idiom::Duplicate, "duplicate"), (Idiom::Parameter, "parameter")];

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
pub fn survey(case: &mut Case, arguments: &Compare, omissions: &mut Vec<Omission>) -> Vec<String> {
    let mut is_sound = |model: &Model, files: &[PathBuf]| match load(model, files, arguments) {
        Ok(spec) => {
            terminal::show_diagnostics(spec.warnings().iter().filter(|_| !arguments.quiet), spec.sources());
            true
        }
        Err(rejected) => {
            let errors = rejected.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).collect_vec();
            terminal::show_diagnostics(errors.iter().copied(), &rejected.sources);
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
    let versions = originals(case, arguments, Resize::default());
    versions.into_iter().flat_map(|version| version.properties).map(|(name, _)| name).unique().collect()
}

/// The models and the modules that they open, with errors or without.
pub fn files_read(cases: &[Case], arguments: &Compare) -> Vec<PathBuf> {
    let mut read = Vec::new();
    for model in cases.iter().flat_map(|case| &case.models) {
        for files in model.readings() {
            read.extend(match load(model, &files, arguments) {
                Ok(spec) => overwrite::files_of(spec.sources()),
                Err(rejected) => overwrite::files_of(&rejected.sources),
            });
        }
    }
    read
}

/// The case's own models at this size, and then the ports that are asked for.
pub fn at_size(case: &Case, arguments: &Compare, size: Resize, omissions: &mut Vec<Omission>) -> Vec<Version> {
    let mut versions = originals(case, arguments, size);
    versions.retain(|version| !version.properties.is_empty());
    let notations = iproduct!(&versions, NOTATIONS).filter(|(from, to)| arguments.ports && from.spec.notation() != *to);
    let notations =
        notations.map(|(from, to)| (from, Target::Notation(to), format!("{} → {}", from.label, to.title())));
    let idioms = iproduct!(&versions, IDIOMS).filter(|(from, _)| arguments.idioms && from.label == versions[0].label);
    let idioms =
        idioms.map(|(from, (idiom, name))| (from, Target::Alloy(idiom), format!("{} → {name} idiom", from.label)));
    let options = arguments.solving.settings().options;
    let ports = notations.chain(idioms).filter_map(|(from, target, label)| {
        let mut omit = |why: &Diagnostic| {
            let (reason, is_error) = (why.summary(from.spec.sources()), why.message.starts_with("internal error"));
            let omission = Omission { case: case.name.clone(), version: label.clone(), reason, is_error };
            if !omissions.contains(&omission) {
                omissions.push(omission);
            }
        };
        target.admit(from.spec.notation(), &options).map_err(|why| omit(&why)).ok()?;
        let port = from.spec.port(target).map_err(|reasons| reasons.iter().for_each(&mut omit)).ok()?;
        let is_wanted = |index| from.properties.iter().any(|&(_, wanted)| wanted == index);
        port.refused.iter().filter(|(heading, _)| is_wanted(heading.index)).for_each(|(_, why)| omit(why));
        let ported =
            |(name, index): &(String, usize)| Some((name.clone(), port.origins.iter().position(|it| it == index)?));
        let properties = from.properties.iter().filter_map(ported).collect();
        Some(Version { label, file: from.file.clone(), spec: port.spec, properties })
    });
    let ports = ports.collect_vec();
    versions.extend(ports);
    versions
}

fn originals(case: &Case, arguments: &Compare, size: Resize) -> Vec<Version> {
    let mut versions = Vec::new();
    for model in &case.models {
        let mut names = Vec::new();
        for (nth, files) in model.readings().into_iter().enumerate() {
            let Ok(mut spec) = load(model, &files, arguments) else { continue };
            spec.resize(size);
            // A model's own commands come again with each of its property files.
            let is_new = |it: &Heading| nth == 0 || spec.sources()[it.span.file].path != model.path;
            let is_wanted =
                |it: &Heading| arguments.command.is_empty() || arguments.command.iter().any(|c| picks(c, it));
            let written = spec.commands().iter().filter(|it| !it.span.is_generated() && is_new(it));
            let named = written.map(|heading| (numbered(heading.to_string(), &mut names), heading));
            let properties = named.filter(|(_, it)| is_wanted(it)).map(|(name, it)| (name, it.index)).collect();
            let file = files.iter().map(|file| file.display()).join(" ");
            versions.push(Version { label: model.label.clone(), file, spec, properties });
        }
    }
    versions
}

fn load(model: &Model, files: &[PathBuf], arguments: &Compare) -> Result<Spec, Rejected> {
    Spec::load(files, &Disk, &LoadOptions { notation: Some(model.notation), method: arguments.method.clone() })
}

/// The second command of a name is matched with the second in another notation.
fn numbered(name: String, earlier: &mut Vec<String>) -> String {
    earlier.push(name.clone());
    match earlier.iter().filter(|&other| *other == name).count() {
        1 => name,
        nth => format!("{name} #{nth}"),
    }
}

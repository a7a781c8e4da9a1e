//! Finds the models under the given paths, and works out which of them describe the same thing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use alnico_analyzer::{Disk, LoadOptions, Notation, Rejected, Sources, Spec};
use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use crate::error::Error;
use crate::plan::Plan;

/// Folders that sort models by notation, and so do not part one case from another.
const NOTATION_FOLDERS: [&str; 7] = ["alloy", "alloy6", "electrum", "dynalloy", "dash", "dash+", "dashplus"];

/// Models that describe the same thing.
pub struct Case {
    /// That of the models, or of their folder.
    pub name: String,
    /// In the order of their notations.
    pub(crate) models: Vec<Model>,
}

pub struct Model {
    pub path: PathBuf,
    pub notation: Notation,
    /// Dash+ property files, each of which is read with the model on its own.
    pub properties: Vec<PathBuf>,
    /// Unique within the case.
    pub label: String,
}

/// The cases among the files and under the folders.
///
/// `fixed` is the notation of the files that are named outright, whatever their extension.
pub fn find_cases(paths: &[PathBuf], fixed: Option<Notation>) -> Result<Vec<Case>, Error> {
    let (mut named, mut found, mut property_files) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths {
        if path.metadata().map_err(|error| Error::Unreadable(path.clone(), error))?.is_dir() {
            for file in files_under(path)? {
                if has_extension(&file, "ver") {
                    property_files.push((file, true));
                } else if let Some(notation) = Notation::of_path(&file)
                    // In a folder, Markdown is more often a README than a model.
                    && !has_extension(&file, "md")
                {
                    found.push(Model::new(file, notation));
                }
            }
        } else if has_extension(path, "ver") {
            property_files.push((path.clone(), false));
        } else {
            let notation = fixed.or(Notation::of_path(path)).ok_or_else(|| Error::UnknownNotation(path.clone()))?;
            named.push(Model::new(path.clone(), notation));
        }
    }
    let is_one_case = found.is_empty() && named.iter().map(|model| model.notation).all_unique();
    let mut models = named.into_iter().chain(found).unique_by(|model| identity(&model.path)).collect_vec();
    for (file, is_found) in property_files.into_iter().unique_by(|(file, _)| identity(file)) {
        match owner(&mut models, &file, is_found) {
            Some(model) => model.properties.push(file),
            None if is_found => {}
            None => return Err(Error::StrayProperties(file)),
        }
    }
    if models.is_empty() {
        return Err(Error::NoModels(paths.to_vec()));
    }
    let groups = if is_one_case { vec![models] } else { group(models) };
    let uses = groups.iter().counts_by(|models| short_name(models));
    let case = |models: Vec<Model>| match short_name(&models) {
        name if uses[&name] > 1 => Case::new(models[0].path.with_extension("").display().to_string(), models),
        name => Case::new(name, models),
    };
    Ok(groups.into_iter().map(case).collect())
}

fn files_under(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown);
    Ok(entries.map_ok(DirEntry::into_path).filter_ok(|path| path.is_file()).try_collect()?)
}

/// The Dash+ model with the longest name that begins the property file's; or else the only one it could belong to.
fn owner<'a>(models: &'a mut [Model], file: &Path, is_found: bool) -> Option<&'a mut Model> {
    let is_near = |model: &Model| model.path.parent() == file.parent();
    let charts = models.iter_mut().filter(|it| it.notation == Notation::Dash && (!is_found || is_near(it)));
    let charts = charts.collect_vec();
    let is_only = charts.len() == 1;
    let candidates = charts.into_iter().filter(|model| is_only || stem(file).starts_with(&stem(&model.path)));
    candidates.max_by_key(|model| (stem(&model.path).len(), is_near(model)))
}

/// A folder with one model in each of some notations is a case. In any other, the models of one name are.
fn group(models: Vec<Model>) -> Vec<Vec<Model>> {
    let folders: BTreeMap<_, _> = models.into_iter().into_group_map_by(|it| home(&it.path)).into_iter().collect();
    let split = |models: Vec<Model>| {
        if models.iter().map(|model| model.notation).all_unique() {
            return vec![models];
        }
        let named = models.into_iter().into_group_map_by(|model| stem(&model.path).to_lowercase());
        named.into_iter().collect::<BTreeMap<_, _>>().into_values().collect()
    };
    folders.into_values().flat_map(split).collect()
}

/// The model's folder, less any part that only names a notation.
fn home(path: &Path) -> PathBuf {
    let is_notation = |part: &&std::ffi::OsStr| NOTATION_FOLDERS.iter().any(|name| part.eq_ignore_ascii_case(name));
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    path.parent().into_iter().flatten().filter(|part| !is_notation(part)).collect()
}

fn short_name(models: &[Model]) -> String {
    let first = &models[0].path;
    let is_one_name = models.iter().map(|model| stem(&model.path).to_lowercase()).all_equal();
    let folder = home(first).file_name().filter(|_| !is_one_name).map(|name| name.to_string_lossy().into_owned());
    folder.unwrap_or_else(|| stem(first))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Case {
    /// The texts that each model reads, with errors or without.
    pub fn sources(&self, plan: &Plan) -> Vec<Sources> {
        let mut read = Vec::new();
        for model in &self.models {
            for files in model.readings() {
                read.push(match model.load(&files, plan) {
                    Ok(spec) => spec.sources().clone(),
                    Err(rejected) => rejected.sources,
                });
            }
        }
        read
    }

    fn new(name: String, mut models: Vec<Model>) -> Case {
        models.sort_by_key(|model| model.notation);
        let uses = models.iter().counts_by(|model| model.notation);
        for model in models.iter_mut().filter(|model| uses[&model.notation] > 1) {
            model.label = model.path.display().to_string();
        }
        Case { name, models }
    }
}

impl Model {
    fn new(path: PathBuf, notation: Notation) -> Model {
        Model { path, notation, properties: Vec::new(), label: notation.title().to_owned() }
    }

    /// `files` is one of its [readings](Model::readings).
    pub fn load(&self, files: &[PathBuf], plan: &Plan) -> Result<Spec, Rejected> {
        Spec::load(files, &Disk, &LoadOptions { notation: Some(self.notation), method: plan.method.clone() })
    }

    /// The lists of files that are read together.
    pub fn readings(&self) -> Vec<Vec<PathBuf>> {
        if self.properties.is_empty() {
            return vec![vec![self.path.clone()]];
        }
        self.properties.iter().map(|file| vec![self.path.clone(), file.clone()]).collect()
    }
}

//! A folder of results. Each file in it is whole or absent.

use std::fs;
use std::path::{Path, PathBuf};

use alnico_analyzer::{Heading, Refutation, Spec};
use anyhow::{Context, Result};
use itertools::Itertools;

use super::files::{prepare, refuse_to_replace, write_whole};
use super::overwrite;
use super::reporter::Request;
use crate::terminal;

/// Leaves room for a suffix within the 255 bytes that a file name may have.
const MAX_STEM_BYTES: usize = 200;

pub struct Folder {
    path: PathBuf,
    extension: &'static str,
    /// Whether refutations are among the results.
    holds_proofs: bool,
    /// One for each command of the model.
    stems: Vec<String>,
    /// The results of an earlier run that this one may replace, each with its command.
    earlier: Vec<(usize, PathBuf)>,
}

impl Folder {
    /// Fails before anything is solved if results could not be written, or would replace others without `-f`.
    pub fn open(request: Request, spec: &Spec, extension: &'static str) -> Result<Folder> {
        let Request { input, output, settings, indices, .. } = request;
        let holds_proofs = settings.options.certifier.is_some();
        let path = &with_time(&output.path, spec.path());
        prepare(path)?;
        if *path != output.path && !input.quiet {
            terminal::eprint(&format!("The results go into {}\n", path.display()));
        }
        let unlisted = || format!("cannot list the folder {}", path.display());
        let mut folder = Folder {
            path: path.to_owned(),
            extension,
            holds_proofs,
            stems: stems(spec.commands()),
            earlier: Vec::new(),
        };
        for entry in fs::read_dir(path).with_context(unlisted)? {
            let file = entry.with_context(unlisted)?.path();
            if let Some(&index) = indices.iter().find(|&&index| folder.is_result(index, &file)) {
                folder.earlier.push((index, file));
            }
        }
        let mut inputs = overwrite::files_of(spec.sources());
        inputs.extend(output.theme.clone());
        for (_, file) in &folder.earlier {
            overwrite::refuse(file, &inputs)?;
        }
        refuse_to_replace(folder.earlier.iter().min().map(|(_, file)| file.as_path()), output.force)?;
        Ok(folder)
    }

    /// Writes the file of a command, or of its instance with this number.
    pub fn write(&mut self, index: usize, instance: Option<usize>, text: &str) -> Result<()> {
        let suffix = instance.map(|number| format!("-solution-{number}")).unwrap_or_default();
        self.write_file(index, &format!("{suffix}.{}", self.extension), text)
    }

    /// Writes a formula and its proof for each refutation.
    pub fn write_refutations(&mut self, index: usize, refutations: &[Refutation]) -> Result<()> {
        for (number, Refutation { dimacs, lrat }) in refutations.iter().enumerate() {
            self.write_file(index, &format!("-proof-{number}.cnf"), dimacs)?;
            self.write_file(index, &format!("-proof-{number}.lrat"), lrat)?;
        }
        Ok(())
    }

    fn write_file(&mut self, index: usize, ending: &str, text: &str) -> Result<()> {
        let target = self.path.join(format!("{}{ending}", self.stems[index]));
        write_whole(&target, text.as_bytes())?;
        self.earlier.retain(|(_, file)| *file != target);
        Ok(())
    }

    /// Removes the earlier results of a command that this run did not find again.
    pub fn drop_stale(&mut self, index: usize) -> Result<()> {
        for (_, file) in self.earlier.extract_if(.., |(owner, _)| *owner == index) {
            fs::remove_file(&file).with_context(|| format!("cannot remove the outdated {}", file.display()))?;
        }
        Ok(())
    }

    fn is_result(&self, index: usize, file: &Path) -> bool {
        let name = file.file_name().and_then(|name| name.to_str()?.strip_prefix(&self.stems[index])?.split_once('.'));
        let Some((suffix, extension)) = name else { return false };
        let is_numbered = |word| suffix.strip_prefix(word).is_some_and(|it: &str| it.parse::<usize>().is_ok());
        match extension {
            "cnf" | "lrat" => self.holds_proofs && is_numbered("-proof-"),
            _ if extension != self.extension => false,
            "txt" | "json" => suffix.is_empty(),
            _ => is_numbered("-solution-"),
        }
    }
}

/// As in Alloy, a final `+` stands for the local time, and `+` alone for the model's name and the time.
fn with_time(folder: &Path, model: &Path) -> PathBuf {
    let mut name = match folder.to_str().and_then(|name| name.strip_suffix('+')) {
        None => return folder.to_owned(),
        Some("") => model.file_stem().unwrap_or_default().to_owned(),
        Some(name) => name.into(),
    };
    name.push(chrono::Local::now().format("-%Y%m%dT%H-%M-%S").to_string());
    name.into()
}

/// The commands' names, made safe for a file name. Those that would clash, in any case, get their index.
fn stems(headings: &[Heading]) -> Vec<String> {
    let safe = |heading: &Heading| {
        let name = heading.name.replace(|it: char| !it.is_alphanumeric() && !"_$".contains(it), "_");
        name[..name.floor_char_boundary(MAX_STEM_BYTES)].to_owned()
    };
    let uses = headings.iter().counts_by(|heading| safe(heading).to_lowercase());
    let stem = |heading| match safe(heading) {
        name if uses[&name.to_lowercase()] > 1 => format!("{name}-{}", heading.index),
        name => name,
    };
    headings.iter().map(stem).collect()
}

//! A folder of results. Each file in it is whole or absent.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use alnico_analyzer::{Heading, Spec};
use anyhow::{Context, Result, bail};
use itertools::Itertools;

use crate::arguments::Exec;
use crate::{overwrite, terminal};

/// Leaves room for a suffix within the 255 bytes that a file name may have.
const MAX_STEM_BYTES: usize = 200;

pub struct Folder {
    path: PathBuf,
    extension: &'static str,
    /// One for each command of the model.
    stems: Vec<String>,
    /// The results of an earlier run that this one may replace, each with its command.
    earlier: Vec<(usize, PathBuf)>,
}

impl Folder {
    /// Fails before anything is solved if results could not be written, or would replace others without `-f`.
    pub fn open(arguments: &Exec, spec: &Spec, indices: &[usize], extension: &'static str) -> Result<Folder> {
        let path = &with_time(&arguments.output, spec.path());
        prepare(path)?;
        if *path != arguments.output && !arguments.input.quiet {
            terminal::eprint(&format!("The results go into {}\n", path.display()));
        }
        let unwritable = || format!("cannot list the folder {}", path.display());
        let mut folder =
            Folder { path: path.to_owned(), extension, stems: stems(spec.commands()), earlier: Vec::new() };
        for entry in fs::read_dir(path).with_context(unwritable)? {
            let file = entry.with_context(unwritable)?.path();
            folder.earlier.extend(indices.iter().find(|&&index| folder.is_result(index, &file)).map(|&it| (it, file)));
        }
        let mut inputs = overwrite::files_of(spec.sources());
        inputs.extend(arguments.theme.clone());
        for (_, file) in &folder.earlier {
            overwrite::refuse(file, &inputs)?;
        }
        refuse_to_replace(folder.earlier.iter().min().filter(|_| !arguments.force).map(|(_, file)| file))?;
        Ok(folder)
    }

    /// Writes the file of a command, or of its instance with this number.
    pub fn write(&mut self, index: usize, instance: Option<usize>, text: &str) -> Result<()> {
        let suffix = instance.map(|number| format!("-solution-{number}")).unwrap_or_default();
        let target = self.path.join(format!("{}{suffix}.{}", self.stems[index], self.extension));
        write_whole(&target, text.as_bytes()).with_context(|| format!("cannot write {}", target.display()))?;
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
        let name = file
            .file_stem()
            .and_then(|name| name.to_str())
            .filter(|_| file.extension() == Some(self.extension.as_ref()));
        let suffix = name.and_then(|name| name.strip_prefix(&self.stems[index]));
        match self.extension {
            "txt" | "json" => suffix == Some(""),
            _ => suffix
                .and_then(|suffix| suffix.strip_prefix("-solution-"))
                .is_some_and(|it| it.parse::<usize>().is_ok()),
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

/// Makes the folder if need be, and fails unless files can be written in it.
pub fn prepare(folder: &Path) -> Result<()> {
    let probe = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    probe.map(drop).with_context(|| format!("cannot write to the folder {}", folder.display()))
}

pub fn refuse_to_replace(earlier: Option<&PathBuf>) -> Result<()> {
    match earlier {
        Some(file) => bail!("{} is there already; add -f to replace the results of an earlier run", file.display()),
        None => Ok(()),
    }
}

/// Writes a file so that it appears whole or not at all.
pub fn write_whole(target: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // A device or a pipe must not be replaced by a file.
    if fs::metadata(target).is_ok_and(|found| !found.is_file()) {
        return fs::write(target, bytes);
    }
    // Made like any other file, so that it gets the usual permissions.
    let folder = target.parent().unwrap_or(target);
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(target)?;
    Ok(())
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

//! The commands that `-c` picks.

use alnico_analyzer::{Heading, Spec};
use anyhow::{Result, bail};
use itertools::Itertools;

use super::glob;

/// The indices of the commands that any of the patterns picks, or of all if there is no pattern.
pub fn select(spec: &Spec, patterns: &[String]) -> Result<Vec<usize>> {
    if patterns.is_empty() {
        return Ok((0..spec.commands().len()).collect());
    }
    let mut indices = Vec::new();
    for pattern in patterns {
        let picked = spec.commands().iter().filter(|heading| picks(pattern, heading));
        let picked: Vec<usize> = picked.map(|heading| heading.index).collect();
        if picked.is_empty() {
            bail!("no command matches `{pattern}`; the model has these:\n{}", listed(spec).trim_end());
        }
        indices.extend(picked);
    }
    Ok(indices.into_iter().sorted().dedup().collect())
}

/// Whether the pattern is the command's index, or a glob that matches its name.
pub fn picks(pattern: &str, heading: &Heading) -> bool {
    match pattern.parse::<usize>() {
        Ok(index) => heading.index == index,
        Err(_) => glob::matches(pattern, &heading.name),
    }
}

/// A line for each command, with its index.
pub fn listed(spec: &Spec) -> String {
    let width = spec.commands().len().saturating_sub(1).to_string().len();
    spec.commands().iter().map(|heading| format!("{:<width$}  {heading}\n", heading.index)).join("")
}

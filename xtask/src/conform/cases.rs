//! Turns the tables and models under a folder into questions and what to expect of each.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use alnico_formats::json::Verdict;
use anyhow::Result;
use serde::Deserialize;

use super::options::{Ints, Options};
use crate::alnico::Question;

pub struct Case {
    pub question: Question,
    pub expectation: Expectation,
    /// The verdict is only the word of the model's authors.
    pub is_unconfirmed: bool,
}

#[derive(Debug, PartialEq)]
pub enum Expectation {
    Loads,
    /// The published Dash models include sketches, for which an error with a location is the right answer.
    LoadsOrIsRefused,
    Rejected,
    Answer(Expected),
    /// No instance, or one whose number of states is outside the range, where that is known.
    NoneWithin(Option<RangeInclusive<usize>>),
}

#[derive(Debug, PartialEq)]
pub struct Expected {
    pub verdict: Verdict,
    pub states: Option<usize>,
    pub count: Option<usize>,
    /// The code of a note, and whether it must be given or must not.
    pub note: Option<(&'static str, bool)>,
}

/// The columns of all kinds of table.
#[derive(Deserialize)]
struct Row {
    file: PathBuf,
    property: Option<PathBuf>,
    method: Option<String>,
    index: Option<usize>,
    command: Option<String>,
    #[serde(default, deserialize_with = "crate::table::verdict")]
    verdict: Option<Verdict>,
    #[serde(default, deserialize_with = "crate::table::verdict")]
    wrap: Option<Verdict>,
    #[serde(default, deserialize_with = "crate::table::verdict")]
    prevent: Option<Verdict>,
    states: Option<usize>,
    count: Option<usize>,
    source: Option<String>,
    note: Option<String>,
}

pub fn collect(options: &Options) -> Result<Vec<Case>> {
    let entries = walkdir::WalkDir::new(&options.folder).follow_links(true).sort_by_file_name();
    let paths: Vec<PathBuf> = entries.into_iter().map(|entry| Ok(entry?.into_path())).collect::<Result<_>>()?;
    let (mut cases, mut listed) = (Vec::new(), HashSet::new());
    for table in paths.iter().filter(|path| path.ends_with("expected.tsv") || path.ends_with("model-labelled.tsv")) {
        let folder = table.parent().unwrap_or(Path::new(""));
        for row in crate::table::read::<Row>(table)? {
            listed.extend(row.files(folder));
            cases.extend(row.cases(folder, options));
        }
    }
    if options.ported {
        cases = cases.into_iter().filter_map(for_port).collect();
    } else if !options.unbounded {
        cases.extend(paths.iter().filter(|path| !listed.contains(*path)).filter_map(|path| load_case(path)));
    }
    let matches = |path: &PathBuf| options.filter.iter().any(|text| path.to_string_lossy().contains(text));
    cases.retain(|case| options.filter.is_empty() || case.question.files.iter().any(matches));
    cases.retain(|case| !(options.ci && case.is_unconfirmed));
    Ok(cases)
}

impl Row {
    fn files(&self, folder: &Path) -> Vec<PathBuf> {
        [&self.file].into_iter().chain(&self.property).map(|file| folder.join(file)).collect()
    }

    fn cases(&self, folder: &Path, options: &Options) -> Vec<Case> {
        let wanted = |ints| options.ints.is_none_or(|only| only == ints);
        // The models under rules/ pin wrap-around on purpose.
        let modes_agree = self.wrap == self.prevent && !self.file.starts_with("rules");
        let asked = [
            (None, self.verdict),
            (Some(Ints::Wrap), self.wrap.filter(|_| wanted(Ints::Wrap))),
            (Some(Ints::Exact), self.wrap.filter(|_| modes_agree && wanted(Ints::Exact))),
        ];
        let cases =
            asked.into_iter().filter_map(|(ints, verdict)| self.case(folder, ints, verdict?, options.unbounded));
        cases.take(if options.unbounded { 1 } else { usize::MAX }).collect()
    }

    fn case(&self, folder: &Path, ints: Option<Ints>, verdict: Verdict, unbounded: bool) -> Option<Case> {
        let is_wrap = ints == Some(Ints::Wrap);
        let mut flags = if is_wrap { vec!["--ints", "wrap"] } else { Vec::new() };
        let mut expected = Expected { verdict, states: None, count: None, note: None };
        let expectation = if unbounded {
            let has_fixed_length = self.method.as_ref().is_some_and(|method| method != "electrum");
            if has_fixed_length || verdict == Verdict::Error {
                return None;
            }
            flags.push("--unbounded");
            match verdict {
                Verdict::Unsat => Expectation::NoneWithin(self.steps()),
                _ => Expectation::Answer(expected),
            }
        } else if verdict == Verdict::Error {
            Expectation::Rejected
        } else {
            expected.note = self.note.as_deref().and_then(note_code);
            if is_wrap {
                (expected.states, expected.count) = (self.states, self.count);
                flags.extend(self.count.iter().flat_map(|_| ["-r", "0", "--symmetry", "0"]));
            }
            Expectation::Answer(expected)
        };
        if !matches!(expectation, Expectation::Answer(Expected { note: Some(_), .. })) {
            flags.push("--no-notes");
        }
        let flags = flags.into_iter().map(String::from).collect();
        let question = Question { files: self.files(folder), method: self.method.clone(), index: self.index, flags };
        let is_unconfirmed = matches!(self.source.as_deref(), Some("expect" | "paper"));
        Some(Case { question, expectation, is_unconfirmed })
    }

    /// The numbers of states that the command covers. DynAlloy bounds iterations instead.
    fn steps(&self) -> Option<RangeInclusive<usize>> {
        if self.file.extension()? == "dals" {
            return None;
        }
        let words: Vec<&str> = self.command.as_ref()?.split([' ', ',']).collect();
        let Some(at) = words.iter().rposition(|word| *word == "steps").filter(|at| *at >= 2) else {
            return Some(1..=10);
        };
        let number = |text: &str| text.parse().ok();
        match words[at - 1].split_once("..") {
            Some((min, "")) => Some(number(min)?..=usize::MAX),
            Some((min, max)) => Some(number(min)?..=number(max)?),
            None if words[at - 2] == "exactly" => number(words[at - 1]).map(|steps| steps..=steps),
            None => Some(1..=number(words[at - 1])?),
        }
    }
}

/// A port keeps the verdict, but not the notes of its notation.
fn for_port(mut case: Case) -> Option<Case> {
    let Expectation::Answer(expected) = &mut case.expectation else { return None };
    (expected.note, case.question.flags) = (None, vec!["--no-notes".into()]);
    matches!(case.question.files[0].extension()?.to_str()?, "dals" | "dsh").then_some(case)
}

fn note_code(remark: &str) -> Option<(&'static str, bool)> {
    let meanings = [
        ("vacuous: the program has no run", ("no-run", true)),
        ("vacuous: no run has a loop iteration", ("dead-loop", true)),
        ("trivial", ("no-prime", true)),
        ("not vacuous", ("no-run", false)),
    ];
    meanings.into_iter().find(|(start, _)| remark.starts_with(start)).map(|(_, note)| note)
}

fn load_case(path: &Path) -> Option<Case> {
    let mut question = Question { files: vec![path.to_owned()], ..Question::default() };
    let expectation = match path.extension()?.to_str()? {
        "als" | "ele" | "dals" => Expectation::Loads,
        "md" if std::fs::read(path).ok()?.starts_with(b"---") => Expectation::Loads,
        "dsh" => Expectation::LoadsOrIsRefused,
        "ver" => {
            // MODEL-METHOD[-NAME].ver goes with MODEL.dsh.
            let stem = path.file_stem()?.to_str()?;
            let find = |method| Some((stem.split_once(&format!("-{method}"))?.0, method));
            let (model, method) = ["traces", "tcmc", "electrum"].into_iter().find_map(find)?;
            question.files.insert(0, path.with_file_name(format!("{model}.dsh")));
            question.method = Some(method.into());
            Expectation::LoadsOrIsRefused
        }
        _ => return None,
    };
    Some(Case { question, expectation, is_unconfirmed: false })
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    fn cases(flags: &[&str], row: &str) -> Vec<(String, Expectation)> {
        let table = format!("file\tindex\tcommand\twrap\tprevent\tstates\tcount\tsource\n{row}\n");
        let options = Options::parse_from([&["conform", "."], flags].concat());
        let rows = crate::table::parse::<Row>(table.as_bytes()).unwrap();
        let cases = rows[0].cases(Path::new(""), &options).into_iter();
        cases.map(|case| (case.question.command_line(), case.expectation)).collect()
    }

    #[test]
    fn exact_integers_are_checked_only_where_both_columns_agree() {
        assert_eq!(cases(&[], "m.als\t0\tRun p\tSAT\tSAT\t2\t-\talloy").len(), 2);
        assert_eq!(cases(&[], "m.als\t0\tRun p\tSAT\tUNSAT\t2\t-\talloy").len(), 1);
        assert_eq!(cases(&[], "rules/m.als\t0\tRun p\tSAT\tSAT\t2\t-\talloy").len(), 1);
    }

    #[test]
    fn a_count_asks_for_every_labelled_instance() {
        let expected = Expected { verdict: Verdict::Sat, states: Some(1), count: Some(19), note: None };
        assert_eq!(
            cases(&["--ints", "wrap"], "m.als\t3\tRun p\tSAT\tSAT\t1\t19\talloy"),
            [("m.als -c 3 --ints wrap -r 0 --symmetry 0 --no-notes".into(), Expectation::Answer(expected))]
        );
    }

    #[test]
    fn unbounded_checks_know_the_steps_of_the_command() {
        for (scope, steps) in [("3", 1..=10), ("3 but 4 steps", 1..=4), ("2..5 steps", 2..=5)] {
            let row = format!("m.als\t0\tCheck a for {scope}\tUNSAT\tUNSAT\t-\t-\talloy");
            assert_eq!(cases(&["--unbounded"], &row)[0].1, Expectation::NoneWithin(Some(steps)));
        }
    }
}

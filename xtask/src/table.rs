//! Tab-separated tables with a header line, where `-` is a missing value.

use std::path::Path;

use alnico_formats::json::Verdict;
use anyhow::{Context, Result};
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};

pub fn read<Row: DeserializeOwned>(path: &Path) -> Result<Vec<Row>> {
    let file = std::fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(file).with_context(|| format!("in {}", path.display()))
}

pub fn parse<Row: DeserializeOwned>(text: impl std::io::Read) -> Result<Vec<Row>> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).flexible(true).from_reader(text);
    let header = reader.headers()?.clone();
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record?;
        let cells = (0..header.len()).map(|column| record.get(column).filter(|cell| *cell != "-").unwrap_or(""));
        let line = record.position().map_or(0, |position| position.line());
        let row = csv::StringRecord::from_iter(cells).deserialize(Some(&header));
        rows.push(row.with_context(|| format!("line {line}"))?);
    }
    Ok(rows)
}

/// A column of verdicts, in the words of the reference tools or of alnico.
pub fn verdict<'de, D: Deserializer<'de>>(cell: D) -> Result<Option<Verdict>, D::Error> {
    let Some(word) = Option::<String>::deserialize(cell)? else { return Ok(None) };
    match word.as_str() {
        "SAT" => Ok(Some(Verdict::Sat)),
        "UNSAT" => Ok(Some(Verdict::Unsat)),
        "REJECTED" => Ok(Some(Verdict::Error)),
        own => Verdict::deserialize(own.into_deserializer()).map(Some),
    }
}

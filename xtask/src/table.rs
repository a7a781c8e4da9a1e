//! Tab-separated tables with a header line, where `-` is a missing value.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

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

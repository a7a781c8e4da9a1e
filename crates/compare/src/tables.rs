//! A comparison as text for people.

use alnico_formats::palette::{BAD, FAINT, Palette, STRONG};
use comfy_table::presets::UTF8_HORIZONTAL_ONLY;
use comfy_table::{CellAlignment, Table, TableComponent};
use itertools::Itertools;

use crate::results::{Cell, Omission, Report, Row, cells, versions};

pub(crate) const HEADER: [&str; 9] =
    ["property", "version", "verdict", "ms", "variables", "clauses", "lines", "tokens", "flags"];

/// The columns of [`HEADER`] that hold numbers.
pub(crate) const NUMBERS: std::ops::Range<usize> = 3..8;

const DISAGREE: &str = "DISAGREE";

/// Under [`HEADER`]. The property is named on its first line only.
pub(crate) fn lines(row: &Row) -> impl Iterator<Item = [String; 9]> {
    row.cells.iter().enumerate().map(|(nth, cell)| {
        let flag = (row.disagrees() && cell.verdict.is_decided()).then(|| DISAGREE.to_owned());
        [
            if nth == 0 { row.title() } else { String::new() },
            cell.version.clone(),
            cell.verdict.name().to_owned(),
            cell.rounded_millis(),
            cell.variables.to_string(),
            cell.clauses.to_string(),
            cell.size.lines.to_string(),
            cell.size.tokens.to_string(),
            flag.into_iter().chain([cell.remarks()]).filter(|text| !text.is_empty()).join(", "),
        ]
    })
}

/// The rows of one case.
pub fn case(rows: &[Row], palette: Palette) -> String {
    let Some(first) = rows.first() else { return String::new() };
    let mut table = Table::new();
    table.load_preset(UTF8_HORIZONTAL_ONLY).set_header(HEADER).add_rows(rows.iter().flat_map(lines));
    table.remove_style(TableComponent::HorizontalLines).remove_style(TableComponent::MiddleIntersections);
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 1));
        column.set_cell_alignment(if NUMBERS.contains(&at) { CellAlignment::Right } else { CellAlignment::Left });
    }
    let text = table.trim_fmt().replace(DISAGREE, &palette.paint(BAD, DISAGREE));
    format!("{}\n{text}\n\n", palette.paint(STRONG, &first.case))
}

/// What follows the last case.
pub fn conclusion(report: &Report, palette: Palette) -> String {
    let disputes = report.rows.iter().filter(|row| row.disagrees()).map(|row| {
        let sides =
            row.cells.iter().filter(|cell| cell.verdict.is_decided()).into_group_map_by(|cell| cell.verdict.name());
        let side = |(verdict, cells): (_, Vec<&Cell>)| {
            format!("{verdict} in {}", cells.iter().map(|it| &it.version).join(", "))
        };
        let sides = sides.into_iter().map(side).sorted().join("; ");
        format!("{} {}: {}: {sides}\n", palette.paint(BAD, DISAGREE), row.case, row.title())
    });
    let omitted = report.omissions.iter().map(|omission| {
        let Omission { case, version, reason, is_error } = omission;
        let line = format!("left out of {case}, {version}: {}", reason.lines().next().unwrap_or_default());
        palette.paint(if *is_error { BAD } else { FAINT }, line) + "\n"
    });
    format!("{}{}{}\n{}\n", omitted.format(""), disputes.format(""), report.summary(), report.method)
}

/// A line for each row and a column for each version, and then the sizes of the models.
pub fn markdown(report: &Report) -> String {
    let versions = versions(&report.rows);
    let line = |start: &[&str], cell: &dyn Fn(&str) -> Option<String>| {
        let cells = versions.iter().map(|version| cell(version).unwrap_or_default());
        let mut texts = start.iter().map(|text| escaped(text)).chain(cells.map(|text| escaped(&text)));
        format!("| {} |\n", texts.join(" | "))
    };
    let header = |start: &[&str]| {
        line(start, &|version| Some(version.to_owned())) + &"| --- ".repeat(start.len() + versions.len()) + "|\n"
    };
    let mut text = header(&["Case", "Property", "Verdict"]);
    for row in &report.rows {
        let verdicts = row.cells.iter().map(|cell| cell.verdict.name()).unique().collect_vec();
        let measures = |cell: &Cell| {
            let verdict = if verdicts.len() > 1 { format!("{}: ", cell.verdict.name()) } else { String::new() };
            let remarks = Some(cell.remarks()).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
            let Cell { variables, clauses, .. } = cell;
            format!("{verdict}{} ms, {variables} / {clauses}{}", cell.rounded_millis(), remarks.unwrap_or_default())
        };
        let verdict = if row.disagrees() { DISAGREE.to_owned() } else { verdicts.join(", ") };
        text += &line(&[&row.case, &row.title(), &verdict], &|version| row.cell(version).map(measures));
    }
    text += &format!("\nA cell has the time, then variables / clauses. {}\n\n{}", report.summary(), header(&["Case"]));
    for rows in report.cases() {
        let size = |version: &str| cells(rows).find(|cell| cell.version == version).map(|cell| cell.size);
        text +=
            &line(&[&rows[0].case], &|it| size(it).map(|size| format!("{} lines, {} tokens", size.lines, size.tokens)));
    }
    format!("{text}\n{}\n", report.method)
}

fn escaped(text: &str) -> String {
    let escape = |c| match c {
        '\n' | '\r' => " ".to_owned(),
        '\\' | '|' | '`' | '*' | '_' | '[' | '<' | '&' | '$' | '~' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

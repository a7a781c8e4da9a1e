//! An instance as tables: one for each signature with static fields, one for other values, and one of the states.

use alnico_analyzer::ir::{SigId, Step, TupleSet};
use alnico_analyzer::{Listing, Row, RowKind, Sources};
use comfy_table::Table;
use comfy_table::presets::UTF8_FULL;
use itertools::Itertools;

use crate::palette::Palette;
use crate::text::{blame, goes_without_saying};

/// The tables, and then what the instance violates.
pub fn instance(listing: &Listing, sources: &Sources, palette: Palette) -> String {
    let is_timed = listing.is_timed();
    let (moving, fixed): (Vec<&Row>, Vec<&Row>) = listing.shown().partition(|row| row.is_var && is_timed);
    let mut tables = Vec::new();
    let mut others = Vec::new();
    for &row in &fixed {
        let fields: Vec<&Row> = match row.kind {
            RowKind::Sig(sig) => fixed.iter().copied().filter(|field| owner(listing, field) == Some(sig)).collect(),
            _ => Vec::new(),
        };
        let is_in_owners_table = fixed.iter().any(|sig| owner(listing, row).map(RowKind::Sig) == Some(sig.kind));
        match row.at(0) {
            Some(atoms) if !fields.is_empty() => tables.push(signature(listing, row, atoms, &fields)),
            Some(value) if !is_in_owners_table && !goes_without_saying(listing, row) => {
                others.push([row.name.clone(), cell(listing, value)]);
            }
            _ => {}
        }
    }
    if !others.is_empty() {
        tables.push(table(Vec::new(), others.into_iter().map(Vec::from)));
    }
    if is_timed {
        tables.push(states(listing, &moving));
    }
    tables.iter().map(|table| format!("{table}\n")).join("") + &blame(listing, sources, palette)
}

fn owner(listing: &Listing, row: &Row) -> Option<SigId> {
    let RowKind::Field(field) = row.kind else { return None };
    Some(listing.instance.problem().model().fields[field].owner?.sig)
}

fn signature(listing: &Listing, sig: &Row, atoms: &TupleSet, fields: &[&Row]) -> Table {
    let header = [sig].iter().chain(fields).map(|row| row.name.clone()).collect();
    let rows = listing.sorted(atoms).into_iter().map(|atom| {
        let values = fields.iter().filter_map(|field| field.at(0)).map(|value| cell(listing, &value.after(atom)));
        [listing.atom_name(atom[0]).to_owned()].into_iter().chain(values).collect()
    });
    table(header, rows)
}

fn states(listing: &Listing, moving: &[&Row]) -> Table {
    let story = &listing.story;
    let has_chart = !story.chart.is_empty();
    let names = moving.iter().map(|row| row.name.as_str());
    let header = ["state"].into_iter().chain(has_chart.then_some("active")).chain(names).chain(["then"]);
    let rows = (0..story.moments.len()).map(|moment| {
        let active = has_chart.then(|| listing.active_states(moment).join("\n"));
        let values = moving.iter().map(|row| row.at(moment).map(|value| cell(listing, value)).unwrap_or_default());
        let mut then = Vec::new();
        leaving(listing, &story.steps, moment, &mut then);
        [moment.to_string()].into_iter().chain(active).chain(values).chain([then.join("\n")]).collect()
    });
    table(header.map(str::to_owned).collect(), rows)
}

/// Describes the steps that start at a moment, outermost first.
fn leaving(listing: &Listing, steps: &[Step], moment: usize, lines: &mut Vec<String>) {
    for step in steps.iter().filter(|step| (step.from..=step.to).contains(&moment)) {
        if step.from == moment && !step.name.is_empty() {
            lines.push(listing.format_step(step));
        }
        leaving(listing, &step.inner, moment, lines);
        if step.from == moment && step.inner.is_empty() && listing.target(step) != step.to {
            lines.push(format!("back to state {}", listing.target(step)));
        }
    }
}

fn cell(listing: &Listing, value: &TupleSet) -> String {
    listing.named(value).iter().map(|tuple| tuple.join("->")).join("\n")
}

fn table(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> Table {
    let mut table = Table::new();
    table.load_preset(UTF8_FULL).add_rows(rows);
    if !header.is_empty() {
        table.set_header(header);
    }
    table
}

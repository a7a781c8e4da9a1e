//! Log-scale charts, as inline SVG.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::error::Error;
use crate::results::{Cell, Row, cells, versions};

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and then some of Tol's.
const COLOURS: [RGBColor; 12] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(136, 34, 85),
    RGBColor(153, 153, 51),
    RGBColor(51, 34, 136),
    RGBColor(136, 136, 136),
    RGBColor(102, 51, 0),
];
const GRID: RGBColor = RGBColor(225, 225, 225);
const FONT: (&str, u32) = ("sans-serif", 15);
const DOT_RADIUS: u32 = 4;
const MAX_LABEL_CHARS: usize = 30;

/// A quantity to plot.
#[derive(Clone, Copy)]
pub struct Measure {
    pub title: &'static str,
    of: fn(&Cell) -> f64,
    /// Stands in for zero, which a log scale has no place for.
    floor: f64,
}

pub const MEASURES: [Measure; 2] = [
    Measure { title: "milliseconds", of: Cell::millis, floor: 0.01 },
    Measure { title: "clauses", of: |cell| cell.clauses as f64, floor: 1.0 },
];

/// Gives each version the same colour in every chart.
pub struct Legend<'a>(pub Vec<&'a str>);

impl Legend<'_> {
    pub fn colour(&self, version: &str) -> RGBColor {
        COLOURS[self.0.iter().position(|known| *known == version).unwrap_or(0) % COLOURS.len()]
    }

    /// A line of dots for each row.
    pub fn dots(&self, rows: &[Row], measure: Measure) -> Result<String, Error> {
        let versions = versions(rows);
        let line_height = 20 + 3 * versions.len() as u32;
        svg((540, 55 + line_height * rows.len() as u32), |area| {
            let mut chart = ChartBuilder::on(area)
                .margin(8)
                .margin_right(24)
                .x_label_area_size(40)
                .y_label_area_size(200)
                .build_cartesian_2d(measure.decades(cells(rows)).log_scale(), -0.5..rows.len() as f64 - 0.5)?;
            let name = |&y: &f64| {
                let row = rows.iter().rev().nth(y.round() as usize).filter(|_| (y - y.round()).abs() < 1e-6);
                row.map(|row| format!("{:.MAX_LABEL_CHARS$}", row.property)).unwrap_or_default()
            };
            let mut mesh = chart.configure_mesh();
            mesh.max_light_lines(1)
                .light_line_style(TRANSPARENT)
                .bold_line_style(GRID)
                .axis_style(GRID)
                .label_style(FONT)
                .x_desc(measure.title);
            mesh.x_labels(7).x_label_formatter(&number).y_labels(rows.len() + 1).y_label_formatter(&name).draw()?;
            for (y, row) in rows.iter().rev().enumerate() {
                // Each version keeps a little apart, so that equal values do not hide each other.
                let lanes = versions.iter().enumerate().filter_map(|(lane, it)| Some((lane, row.cell(it)?)));
                let height = |lane| y as f64 + 0.3 - 0.6 * (lane as f64 + 0.5) / versions.len() as f64;
                chart.draw_series(
                    lanes.filter_map(|(lane, cell)| self.dot(cell, (measure.value(cell), height(lane)))),
                )?;
            }
            Ok(())
        })
    }

    /// A curve for each version, through rows that differ in the size called `axis`.
    pub fn curves(&self, rows: &[(u32, &Row)], axis: &str, measure: Measure) -> Result<String, Error> {
        let all = || rows.iter().flat_map(|(_, row)| &row.cells);
        let (first, last) = rows.iter().map(|&(x, _)| i64::from(x)).minmax().into_option().unwrap_or_default();
        svg((270, 220), |area| {
            let mut chart = ChartBuilder::on(area)
                .margin(10)
                .x_label_area_size(36)
                .y_label_area_size(52)
                .build_cartesian_2d(first..last.max(first + 1), measure.decades(all()).log_scale())?;
            let mut mesh = chart.configure_mesh();
            mesh.max_light_lines(1)
                .light_line_style(TRANSPARENT)
                .bold_line_style(GRID)
                .axis_style(GRID)
                .label_style(FONT);
            mesh.x_desc(axis).x_labels(7).y_desc(measure.title).y_labels(7).y_label_formatter(&number).draw()?;
            for version in all().map(|cell| &cell.version).unique() {
                let own = || rows.iter().filter_map(|&(x, row)| Some((i64::from(x), row.cell(version)?)));
                let decided =
                    own().filter(|(_, cell)| cell.verdict.is_decided()).map(|(x, cell)| (x, measure.value(cell)));
                chart.draw_series(LineSeries::new(decided, self.colour(version).stroke_width(2)))?;
                chart.draw_series(own().filter_map(|(x, cell)| self.dot(cell, (x, measure.value(cell)))))?;
            }
            Ok(())
        })
    }

    /// Hollow for a cell that was cut short, and absent for an error.
    fn dot<At>(&self, cell: &Cell, at: At) -> Option<Circle<At, u32>> {
        let style = ShapeStyle { filled: cell.verdict.is_decided(), ..self.colour(&cell.version).stroke_width(2) };
        (cell.verdict != alnico_analyzer::Verdict::Error).then(|| Circle::new(at, DOT_RADIUS, style))
    }
}

impl Measure {
    fn value(self, cell: &Cell) -> f64 {
        (self.of)(cell).max(self.floor)
    }

    /// From a power of ten to a higher one.
    fn decades<'a>(self, cells: impl Iterator<Item = &'a Cell>) -> Range<f64> {
        let (low, high) = cells.map(|cell| self.value(cell).log10()).minmax().into_option().unwrap_or_default();
        // A little beyond the ends, so that rounding cannot cost them their labels.
        10f64.powf(low.floor()) * 0.9..10f64.powf(high.floor() + 1.0) * 1.1
    }
}

fn number(&value: &f64) -> String {
    let (scaled, unit) = [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(size, _)| value >= size * 0.999)
        .map_or((value, ""), |(size, unit)| (value / size, unit));
    format!("{}{unit}", (scaled * 100.0).round() / 100.0)
}

fn svg(
    size: (u32, u32),
    draw: impl FnOnce(&DrawingArea<SVGBackend, Shift>) -> Result<(), Error>,
) -> Result<String, Error> {
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, size).into_drawing_area();
    draw(&area)?;
    area.present()?;
    drop(area);
    Ok(text)
}

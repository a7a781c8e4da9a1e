//! Measurements as lines, a table and a chart.

use std::path::Path;

use alnico_formats::json::Verdict;
use anyhow::Result;
use itertools::Itertools;

#[derive(Clone, Copy)]
pub struct Measurement {
    pub verdict: Verdict,
    /// Without a verdict, the time until the run was given up.
    pub millis: Option<f64>,
    pub peak_bytes: Option<u64>,
}

pub struct Comparison {
    pub suite: String,
    pub name: String,
    pub expected: Option<Verdict>,
    pub ours: Measurement,
    pub theirs: Measurement,
}

const COLUMNS: [&str; 8] = ["suite", "verdict", "peer_ms", "alnico_ms", "ratio", "peer_mb", "alnico_mb", "command"];

impl Measurement {
    pub fn is_decided(&self) -> bool {
        self.verdict.is_decided()
    }
}

impl Comparison {
    pub fn is_wrong(&self) -> bool {
        let contradicts = self.expected.is_some_and(|expected| expected != self.ours.verdict);
        self.ours.verdict == Verdict::Error || (self.ours.is_decided() && contradicts)
    }

    /// The peer's time over ours. A side that timed out counts with the time it was given.
    fn ratio(&self) -> Option<f64> {
        let is_comparable = !self.is_wrong() && (self.ours.is_decided() || self.theirs.is_decided());
        Some(self.theirs.millis? / self.ours.millis?).filter(|_| is_comparable)
    }

    fn cells(&self) -> [String; 8] {
        let number = |value: Option<f64>, digits| value.map_or("-".into(), |value| format!("{value:.digits$}"));
        let time = |side: Measurement| match side.millis {
            Some(millis) if side.verdict == Verdict::Unknown => format!(">{millis:.0}"),
            millis => number(millis, 1),
        };
        let memory = |side: Measurement| number(side.peak_bytes.map(|bytes| bytes as f64 / 1e6), 0);
        let verdict = if self.is_wrong() { "WRONG".into() } else { format!("{:?}", self.ours.verdict).to_lowercase() };
        let (ours, theirs, ratio) = (self.ours, self.theirs, number(self.ratio(), 2));
        [self.suite.clone(), verdict, time(theirs), time(ours), ratio, memory(theirs), memory(ours), self.name.clone()]
    }
}

pub fn print_header() {
    print_cells(COLUMNS.map(String::from));
}

pub fn print_row(comparison: &Comparison) {
    print_cells(comparison.cells());
    let theirs = comparison.theirs;
    if theirs.is_decided() && comparison.expected.is_some_and(|expected| expected != theirs.verdict) {
        println!("the peer contradicts the list: {:?}", theirs.verdict);
    }
}

fn print_cells([suite, verdict, figures @ .., name]: [String; 8]) {
    println!("{suite:<9} {verdict:<7}{}  {name}", figures.iter().format_with("", |cell, f| f(&format!("{cell:>10}"))));
}

pub fn print_summary(comparisons: &[Comparison]) {
    println!();
    for (suite, rows) in suites(comparisons) {
        let peak = |side: fn(&Comparison) -> Measurement| {
            let most = rows.iter().filter_map(|row| side(row).peak_bytes).max();
            most.map_or("-".into(), |bytes| format!("{:.0} MB", bytes as f64 / 1e6))
        };
        let decided = rows.iter().filter(|row| row.ours.is_decided() && !row.is_wrong()).count();
        let (ours, theirs) = (peak(|row| row.ours), peak(|row| row.theirs));
        println!("{suite}: {}; {decided} of {} decided; peak {ours}, peer {theirs}", figure(&rows), rows.len());
    }
}

pub fn write_table(path: &Path, comparisons: &[Comparison]) -> Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_path(path)?;
    writer.write_record(COLUMNS)?;
    comparisons.iter().try_for_each(|comparison| writer.write_record(comparison.cells()))?;
    Ok(writer.flush()?)
}

/// What [`write_table`] wrote, less the memory.
pub fn read_table(path: &Path) -> Result<Vec<Comparison>> {
    let comparison = |[suite, verdict, peer, ours, _, _, _, name]: [String; 8]| {
        let decided = match verdict.as_str() {
            "sat" => Verdict::Sat,
            "unsat" => Verdict::Unsat,
            "unknown" => Verdict::Unknown,
            _ => Verdict::Error,
        };
        let side = |time: &str| {
            let verdict = if time.is_empty() || time.starts_with('>') { Verdict::Unknown } else { decided };
            Measurement { verdict, millis: time.trim_start_matches('>').parse().ok(), peak_bytes: None }
        };
        Comparison { suite, name, expected: None, ours: side(&ours), theirs: side(&peer) }
    };
    Ok(crate::table::read(path)?.into_iter().map(comparison).collect())
}

/// A row of dots for each suite, on a logarithmic axis of ratios.
pub fn chart(comparisons: &[Comparison]) -> String {
    const LEFT: f64 = 130.0;
    const WIDTH: f64 = 600.0;
    const ROW: usize = 56;
    let ratios = || comparisons.iter().filter_map(Comparison::ratio);
    let low = ratios().fold(1.0, f64::min).log10().floor() as i32;
    let high = ratios().fold(10.0, f64::max).log10().ceil() as i32;
    let x = |ratio: f64| LEFT + WIDTH * (ratio.log10() - f64::from(low)) / f64::from(high - low);
    let mut suites = suites(comparisons);
    suites.retain(|(_, rows)| rows.iter().any(|row| row.ratio().is_some()));
    let bottom = ROW * suites.len() + 10;
    let mut shapes = Vec::new();
    for tick in (low..=high).map(|power| 10f64.powi(power)) {
        let (x, y) = (x(tick), bottom + 16);
        shapes.push(format!(r##"<path d="M{x:.0} 10V{bottom}" stroke="#ccc"/>"##));
        shapes.push(format!(r#"<text x="{x:.0}" y="{y}" text-anchor="middle">{tick}×</text>"#));
    }
    for (position, (suite, rows)) in suites.iter().enumerate() {
        let y = ROW * position + ROW / 2 + 10;
        shapes.push(format!(r#"<text x="10" y="{y}" font-weight="bold">{}</text>"#, html_escape::encode_text(suite)));
        for (row, ratio) in rows.iter().filter_map(|row| Some((row, row.ratio()?))) {
            let (x, title) = (x(ratio), format!("<title>{}: {ratio:.1}×</title>", html_escape::encode_text(&row.name)));
            shapes.push(format!(r##"<circle cx="{x:.1}" cy="{y}" r="5" fill="#26b" opacity=".45">{title}</circle>"##));
        }
        if let Some(mean) = geometric_mean(rows) {
            shapes.push(format!(r##"<path d="M{:.1} {}v28" stroke="#c31" stroke-width="3"/>"##, x(mean), y - 14));
            shapes.push(format!(r##"<text x="10" y="{}" fill="#c31">mean {mean:.1}×</text>"##, y + 16));
        }
    }
    let (middle, y) = (LEFT + WIDTH / 2.0, bottom + 36);
    shapes.push(format!(r#"<text x="{middle}" y="{y}" text-anchor="middle">the peer's time over alnico's</text>"#));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {} {}\" font-family=\"sans-serif\" font-size=\"13\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}\n</svg>\n",
        LEFT + WIDTH + 40.0,
        bottom + 46,
        shapes.join("\n")
    )
}

fn suites(comparisons: &[Comparison]) -> Vec<(&str, Vec<&Comparison>)> {
    let names = comparisons.iter().map(|row| row.suite.as_str()).unique();
    names.map(|name| (name, comparisons.iter().filter(|row| row.suite == name).collect())).collect()
}

fn figure(rows: &[&Comparison]) -> String {
    let wrong = rows.iter().filter(|row| row.is_wrong()).count();
    let compared = rows.iter().filter_map(|row| row.ratio()).count();
    match geometric_mean(rows) {
        _ if wrong > 0 => format!("FAILED, with {wrong} wrong or in error"),
        Some(mean) => format!("geometric mean {mean:.1}x over {compared} rows"),
        None => "no times to compare".into(),
    }
}

/// `None` for a suite with a wrong verdict.
fn geometric_mean(rows: &[&Comparison]) -> Option<f64> {
    let logarithms: Vec<f64> = rows.iter().filter_map(|row| row.ratio()).map(f64::ln).collect();
    let is_valid = !logarithms.is_empty() && !rows.iter().any(|row| row.is_wrong());
    is_valid.then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(verdict: Verdict, ours: f64, theirs: f64) -> Comparison {
        let side = |verdict, millis| Measurement { verdict, millis: Some(millis), peak_bytes: None };
        let (ours, theirs) = (side(verdict, ours), side(Verdict::Sat, theirs));
        Comparison { suite: "s".into(), name: "a<b".into(), expected: Some(Verdict::Sat), ours, theirs }
    }

    #[test]
    fn our_time_outs_count_against_the_mean() {
        let rows = [&row(Verdict::Sat, 1.0, 64.0), &row(Verdict::Unknown, 400.0, 100.0)];
        assert_eq!(figure(&rows), "geometric mean 4.0x over 2 rows");
    }

    #[test]
    fn a_wrong_verdict_fails_the_suite() {
        assert!(figure(&[&row(Verdict::Sat, 1.0, 9.0), &row(Verdict::Unsat, 1.0, 9.0)]).starts_with("FAILED"));
    }

    #[test]
    fn names_stay_text_in_the_chart() {
        assert!(chart(&[row(Verdict::Sat, 1.0, 9.0)]).contains("<title>a&lt;b: 9.0×</title>"));
    }
}

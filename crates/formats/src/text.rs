//! An instance as lines of text: the static part once, then what each step changes.

use alnico_analyzer::ir::{Multiplicity, Step};
use alnico_analyzer::{Change, Listing, Row, RowKind, Sources};

use crate::palette::{BAD, FAINT, GOOD, Palette, STRONG};
use crate::words::place;

/// The lines, indented to follow the verdict, and then what the instance violates.
pub fn instance(listing: &Listing, sources: &Sources, palette: Palette) -> String {
    let mut writer = Writer { listing, sources, palette, text: String::new() };
    let is_timed = listing.is_timed();
    let (moving, fixed): (Vec<&Row>, _) = listing.shown().partition(|row| row.is_var && is_timed);
    for row in fixed {
        if !goes_without_saying(listing, row) {
            writer.value(1, row);
        }
    }
    if is_timed {
        writer.line(1, &(palette.paint(STRONG, "State 0") + &writer.remark(0)));
        writer.active_states(2, 0);
        for row in moving {
            writer.value(2, row);
        }
        for step in &listing.story.steps {
            writer.step(1, step);
        }
    }
    writer.text + &blame(listing, sources, palette)
}

/// A static `one` signature without children holds just the atom that is named after it.
pub(crate) fn goes_without_saying(listing: &Listing, row: &Row) -> bool {
    let RowKind::Sig(id) = row.kind else { return false };
    let sig = &listing.instance.problem().model().sigs[id];
    let is_its_own = row.at(0).is_some_and(|value| value.atoms().iter().all(|&atom| listing.atom_sig(atom) == id));
    sig.multiplicity == Multiplicity::One && !sig.is_var && is_its_own
}

/// The part of the assertion that is false.
pub(crate) fn blame(listing: &Listing, sources: &Sources, palette: Palette) -> String {
    let Some((blame, words)) = listing.story.blame.as_ref().zip(listing.violation(sources)) else {
        return String::new();
    };
    let place = palette.paint(FAINT, format!("({})", sources.locate(blame.span)));
    format!("  {} {words} {place}\n", palette.paint(BAD, if blame.is_undefined { "Undefined:" } else { "Violated:" }))
}

struct Writer<'a> {
    listing: &'a Listing,
    sources: &'a Sources,
    palette: Palette,
    text: String,
}

impl Writer<'_> {
    fn line(&mut self, depth: usize, line: &str) {
        self.text.extend(std::iter::repeat_n("  ", depth).chain([line, "\n"]));
    }

    fn value(&mut self, depth: usize, row: &Row) {
        if let Some(value) = row.at(0) {
            self.line(depth, &format!("{} = {}", row.name, self.listing.format(value, false)));
        }
    }

    fn remark(&self, moment: usize) -> String {
        self.listing.story.moments[moment].remark.as_ref().map(|remark| format!(" ({remark})")).unwrap_or_default()
    }

    fn active_states(&mut self, depth: usize, moment: usize) {
        if !self.listing.story.chart.is_empty() {
            self.line(depth, &format!("in {}", self.listing.active_states(moment).join(", ")));
        }
    }

    fn step(&mut self, depth: usize, step: &Step) {
        let (listing, palette) = (self.listing, self.palette);
        let source = place(step.span, self.sources).map(|_| {
            let file = self.sources[step.span.file].path.file_name().unwrap_or_default().display();
            palette.paint(FAINT, format!("  ({file}:{})", self.sources.position(step.span).line))
        });
        let action = listing.format_step(step) + &source.unwrap_or_default();
        if !step.inner.is_empty() || step.from == step.to {
            self.line(depth, &action);
            for inner in &step.inner {
                self.step(depth + 1, inner);
            }
            return;
        }

        let target = listing.target(step);
        let action = if step.name.is_empty() { String::new() } else { format!(", after {action}") };
        if target != step.to {
            return self.line(depth, &(palette.paint(STRONG, format!("Loops back to state {target}")) + &action));
        }
        self.line(depth, &(palette.paint(STRONG, format!("State {target}")) + &self.remark(target) + &action));
        let moments = &listing.story.moments;
        if moments[step.from].active != moments[target].active {
            self.active_states(depth + 1, target);
        }
        for change in &listing.changes(step.from, target) {
            self.change(depth + 1, change);
        }
    }

    /// The tuples gained and lost, or the new value if that is shorter.
    fn change(&mut self, depth: usize, change: &Change) {
        let Change { row, value, added, removed } = change;
        if value.len() <= added.len() + removed.len() {
            return self.line(depth, &format!("{} = {}", row.name, self.listing.format(value, false)));
        }
        for (tuples, sign, style) in [(added, "+=", GOOD), (removed, "-=", BAD)] {
            if !tuples.is_empty() {
                let difference = self.palette.paint(style, format!("{sign} {}", self.listing.format(tuples, false)));
                self.line(depth, &format!("{} {difference}", row.name));
            }
        }
    }
}

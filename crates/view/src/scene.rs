//! All that the page needs to show an instance, so that stepping through it asks the server for nothing.
//!
//! `web/src/types.d.ts` declares the same shapes.

use alnico_analyzer::ir::{SigKind, Step};
use alnico_analyzer::{Listing, Row, RowKind, Sources, Span};
use itertools::Itertools;
use serde::Serialize;

use crate::Theme;
use crate::chart::Chart;
use crate::frames::Frames;
use crate::graph::Drawing;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scene {
    stops: Vec<Stop>,
    /// The stop that follows the last.
    loop_to: Option<usize>,
    moments: Vec<Moment>,
    frames: Vec<Frame>,
    rows: Vec<Table>,
    /// The signatures that can be projected over.
    signatures: Vec<String>,
    projected: Vec<Projected>,
    violated: Option<Violated>,
}

/// A place where the debugger stops: a moment, and the step about to be taken from it.
#[derive(Serialize)]
struct Stop {
    moment: usize,
    /// That step and the ones around it, outermost first. Empty at the end of a finite trace.
    stack: Vec<Call>,
}

#[derive(Clone, Serialize)]
struct Call {
    name: String,
    /// With its arguments.
    text: String,
    place: Option<Place>,
}

#[derive(Serialize)]
struct Moment {
    remark: Option<String>,
    chart: Option<String>,
    choices: Vec<Choice>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Choice {
    name: String,
    is_input: bool,
}

#[derive(Serialize)]
struct Frame {
    moment: usize,
    projection: Vec<String>,
    svg: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Table {
    name: String,
    is_variable: bool,
    /// One for each moment, or one for all.
    values: Vec<Option<Vec<Vec<String>>>>,
}

#[derive(Serialize)]
struct Projected {
    name: String,
    atoms: Vec<String>,
}

#[derive(Serialize)]
struct Violated {
    text: String,
    moment: usize,
    place: Option<Place>,
}

/// A span as JavaScript counts, in UTF-16 units.
#[derive(Clone, Serialize)]
pub struct Place {
    file: u32,
    start: usize,
    end: usize,
    line: u32,
}

#[derive(Serialize)]
pub struct File {
    id: u32,
    path: String,
    text: String,
}

impl Scene {
    pub fn new(listing: &Listing, sources: &Sources, theme: &Theme) -> Scene {
        let (story, model) = (&listing.story, listing.instance.problem().model());
        let frames = Frames::new(listing, theme);
        let (drawing, chart) = (Drawing::new(listing, &frames), Chart::new(listing));
        let names = |atoms: &[_]| atoms.iter().map(|&atom| listing.atom_name(atom).to_owned()).collect();

        let mut stops = Vec::new();
        add_stops(listing, sources, &story.steps, &mut Vec::new(), &mut stops);
        let loop_to = story.loop_to.and_then(|head| stops.iter().position(|stop| stop.moment == head));
        if loop_to.is_none() {
            stops.push(Stop { moment: story.moments.len() - 1, stack: Vec::new() });
        }
        let moments = story.moments.iter().enumerate().map(|(index, moment)| Moment {
            remark: moment.remark.clone(),
            chart: chart.as_ref().map(|chart| chart.draw(index).finish()),
            choices: moment
                .choices
                .iter()
                .map(|it| Choice { name: listing.format_choice(it), is_input: it.is_input })
                .collect(),
        });
        let is_blank = frames.frames.iter().all(|frame| frame.nodes.is_empty());
        let pictures = frames.frames.iter().map(|frame| Frame {
            moment: frame.moment,
            projection: names(&frame.projection),
            svg: (!is_blank).then(|| drawing.draw(frame).finish()),
        });
        let table = |row: &Row| {
            let value = |moment| row.at(moment).map(|value| listing.sorted(value).into_iter().map(names).collect());
            let values = (0..if row.is_var { story.moments.len() } else { 1 }).map(value).collect();
            Table { name: row.name.clone(), is_variable: row.kind == RowKind::Variable, values }
        };
        let is_top = |row: &&Row| matches!(row.kind, RowKind::Sig(sig) if model.sigs[sig].kind == SigKind::TopLevel);
        Scene {
            stops,
            loop_to,
            moments: moments.collect(),
            frames: pictures.collect(),
            rows: listing.shown().sorted_by_key(|row| !row.is_var).map(table).collect(),
            signatures: listing.shown().filter(is_top).map(|row| row.name.clone()).collect(),
            projected: frames
                .projected
                .iter()
                .map(|(name, atoms)| Projected { name: name.clone(), atoms: names(atoms) })
                .collect(),
            violated: story.blame.as_ref().zip(listing.violation(sources)).map(|(blame, text)| Violated {
                text,
                moment: blame.moment,
                place: Place::of(blame.span, sources),
            }),
        }
    }
}

fn add_stops(listing: &Listing, sources: &Sources, steps: &[Step], stack: &mut Vec<Call>, stops: &mut Vec<Stop>) {
    for step in steps {
        stack.push(Call {
            name: step.name.clone(),
            text: listing.format_step(step),
            place: Place::of(step.span, sources),
        });
        if step.inner.is_empty() {
            stops.push(Stop { moment: step.from, stack: stack.clone() });
        }
        add_stops(listing, sources, &step.inner, stack, stops);
        stack.pop();
    }
}

impl Place {
    pub fn of(span: Span, sources: &Sources) -> Option<Place> {
        let file = sources.get(span.file).filter(|file| !span.is_generated() && !file.is_builtin)?;
        let units = |text: &str| text.encode_utf16().count();
        let start = units(file.text.get(..span.start as usize)?);
        Some(Place {
            file: span.file.0,
            start,
            end: start + units(sources.snippet(span)),
            line: sources.position(span).line,
        })
    }
}

impl File {
    /// The user's own files.
    pub fn all(sources: &Sources) -> Vec<File> {
        let files = sources.iter().filter(|(_, file)| !file.is_builtin);
        files
            .map(|(id, file)| File { id: id.0, path: file.path.display().to_string(), text: file.text.clone() })
            .collect()
    }
}

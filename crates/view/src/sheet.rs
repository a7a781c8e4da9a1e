//! One SVG picture with a panel for each state.

use alnico_analyzer::Listing;
use itertools::Itertools;

use crate::Theme;
use crate::canvas::{Canvas, FAINT_INK, INK, Pen, SMALL, TITLE};
use crate::chart::Chart;
use crate::frames::{Frame, Frames};
use crate::graph::Drawing;
use crate::layout::{Point, Rect, Size, pack};
use crate::theme::{Outline, Stroke};

const PADDING: f64 = 12.0;

/// An instance as a whole SVG document.
pub fn svg(listing: &Listing, theme: &Theme) -> String {
    let frames = Frames::new(listing, theme);
    let (drawing, chart) = (Drawing::new(listing, &frames), Chart::new(listing));
    let picture = |frame: &Frame| {
        let parts = chart.iter().map(|chart| chart.draw(frame.moment)).chain([drawing.draw(frame)]).collect_vec();
        side_by_side(&parts)
    };
    let panels = frames.frames.iter().map(|frame| match frame.caption(listing) {
        caption if caption.is_empty() => picture(frame),
        caption => panel(&caption, &steps_around(listing, frame.moment), &picture(frame)),
    });
    side_by_side(&panels.collect_vec()).finish()
}

/// Lines of text as a whole SVG document, for when there is no instance to draw.
pub fn svg_notice(text: &str) -> String {
    let lines = text.lines().map(str::to_owned).collect_vec();
    panel("No instance to show", &lines, &Canvas::default()).finish()
}

/// How the trace came to a moment and, if it is the last, where it goes back to.
pub fn steps_around(listing: &Listing, moment: usize) -> [String; 2] {
    let steps = listing.innermost_steps();
    let after = |to| {
        let step = steps.iter().find(|step| step.from < to && step.to == to && !step.name.is_empty());
        step.map(|step| format!("after {}", listing.format_step(step)))
    };
    let head = listing.story.loop_to.filter(|_| moment + 1 == listing.story.moments.len() && !steps.is_empty());
    let back = head.map(|head| [format!("then back to state {head}")].into_iter().chain(after(moment + 1)).join(", "));
    [after(moment).unwrap_or_default(), back.unwrap_or_default()]
}

fn side_by_side(parts: &[Canvas]) -> Canvas {
    let (corners, size) = pack(&parts.iter().map(|part| part.size).collect_vec(), PADDING);
    let mut canvas = Canvas::new(size);
    parts.iter().zip(corners).for_each(|(part, corner)| canvas.paste(part, corner));
    canvas
}

fn panel(caption: &str, remarks: &[String], picture: &Canvas) -> Canvas {
    let (title, lines) = (TITLE.measure(&[caption]), SMALL.measure(remarks));
    let top = PADDING + title.height + lines.height;
    let inner = Size { width: picture.size.width.max(title.width).max(lines.width), height: picture.size.height + top };
    let mut canvas = Canvas::new(inner.grown(2.0 * PADDING, PADDING));
    let border = Pen { ink: "#d5dae1", stroke: Stroke::Solid };
    canvas.shape(Rect { centre: canvas.size.middle(), size: canvas.size }, Outline::Box, "none", border);
    let mut at = Point { x: PADDING, y: PADDING + 4.0 };
    canvas.text(caption, at, false, TITLE, INK);
    for remark in remarks.iter().filter(|remark| !remark.is_empty()) {
        at.y += SMALL.line_height();
        canvas.text(remark, at, false, SMALL, FAINT_INK);
    }
    canvas.paste(picture, Point { x: PADDING, y: top });
    canvas
}

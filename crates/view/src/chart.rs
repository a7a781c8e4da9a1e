//! Draws a statechart: states inside states, with the active ones and the transition that was just taken.
//!
//! Each state lays out its own children. A transition belongs to the innermost state around both its ends, and one
//! that does not join two children of that state is listed inside its source.

use std::collections::BTreeMap;

use alnico_analyzer::Listing;
use alnico_analyzer::ir::{Occurrence, Step};
use itertools::Itertools;

use crate::canvas::{ACCENT, Canvas, FAINT_INK, INK, Pen, SMALL, TITLE};
use crate::layout::{Link, Point, Rect, Route, Size, lay_out};
use crate::theme::{Outline, Stroke, Tint};

const PADDING: f64 = 12.0;

/// Room before a title for the dot that marks a default state.
const MARK: f64 = 13.0;

pub struct Chart<'a> {
    listing: &'a Listing,
    /// For each moment, the transitions that led to it.
    taken: Vec<&'a [Occurrence]>,
    /// Of each state; relative to its parent's corner until all are laid out.
    places: Vec<Rect>,
    /// The transitions listed inside each state.
    listed: Vec<Vec<usize>>,
    arrows: Vec<Bundle>,
    size: Size,
}

/// The transitions from one state to another.
struct Bundle {
    transitions: Vec<usize>,
    owner: Option<usize>,
    route: Route,
}

impl<'a> Chart<'a> {
    pub fn new(listing: &'a Listing) -> Option<Chart<'a>> {
        let story = &listing.story;
        let mut taken = vec![&[][..]; story.moments.len()];
        for step in listing.innermost_steps().into_iter().filter(|step: &&Step| step.to < story.moments.len()) {
            taken[step.to] = &step.taken;
        }
        let count = Some(story.chart.len()).filter(|&count| count > 0)?;
        let (places, listed) = (vec![Rect::default(); count], vec![Vec::new(); count]);
        let mut chart = Chart { listing, taken, places, listed, arrows: Vec::new(), size: Size::default() };

        let mut between: BTreeMap<(usize, usize), Vec<usize>> = BTreeMap::new();
        for (index, transition) in story.transitions.iter().enumerate() {
            match chart.parting(transition.from, transition.to) {
                Some(_) => between.entry((transition.from, transition.to)).or_default().push(index),
                None => chart.listed[transition.from].push(index),
            }
        }
        for state in (0..count).rev() {
            let (header, corner) = (chart.header_size(state), PADDING);
            let inside = chart.arrange(Some(state), &between, Point { x: corner, y: header.height + corner + 3.0 });
            let inside = if inside.width > 0.0 { inside.grown(0.0, PADDING * 0.75) } else { inside };
            chart.places[state].size =
                Size { width: header.width.max(inside.width), height: header.height + inside.height }
                    .grown(2.0 * PADDING, PADDING * 1.5);
        }
        chart.size = chart.arrange(None, &between, Point::default());
        chart.make_absolute();
        Some(chart)
    }

    pub fn draw(&self, moment: usize) -> Canvas {
        let story = &self.listing.story;
        let mut canvas = Canvas::new(self.size);
        for (index, state) in story.chart.iter().enumerate() {
            let is_active = story.moments[moment].active.iter().any(|active| active.index == index);
            let is_leaf = story.chart.iter().all(|child| child.parent != Some(index));
            let tint = if is_active { Tint::automatic(0) } else { Tint::PLAIN };
            let fill = match (is_leaf, is_active) {
                (true, _) => tint.fill,
                (false, true) => "#f7faff",
                (false, false) => "#ffffff",
            };
            let solid = if is_active && is_leaf { Stroke::Bold } else { Stroke::Solid };
            let pen = Pen { ink: tint.ink, stroke: if state.is_concurrent { Stroke::Dashed } else { solid } };
            canvas.group(if is_active { "state active" } else { "state" }, &state.name, |canvas| {
                canvas.shape(self.places[index], Outline::Box, fill, pen);
                let mut at =
                    self.places[index].corner() + Point { x: PADDING, y: PADDING * 0.75 + TITLE.line_height() / 2.0 };
                if self.is_marked(index) {
                    canvas.dot(at + Point { x: 3.5, y: 0.0 }, tint);
                }
                let indent = Point { x: if self.is_marked(index) { MARK } else { 0.0 }, y: 0.0 };
                canvas.text(&self.title(index), at + indent, false, TITLE, INK);
                for (line, ink) in self.header_lines(index, moment) {
                    at.y += SMALL.line_height();
                    canvas.text(&line, at + Point { x: 0.0, y: 1.0 }, false, SMALL, ink);
                }
            });
        }
        for bundle in &self.arrows {
            let lines = bundle.transitions.iter().map(|&transition| self.caption(transition, moment)).collect_vec();
            let (class, pen) = match lines.iter().any(|(_, ink)| *ink == ACCENT) {
                true => ("transition taken", Pen { ink: ACCENT, stroke: Stroke::Bold }),
                false => ("transition", Pen { ink: Tint::PLAIN.ink, stroke: Stroke::Solid }),
            };
            let name = bundle.transitions.iter().map(|&transition| &story.transitions[transition].name).join(", ");
            canvas.group(class, &name, |canvas| {
                canvas.arrow(&bundle.route.points, false, pen);
                canvas.label(&lines, bundle.route.label);
            });
        }
        canvas
    }

    /// Places the children of `parent` from `corner` on, and routes the transitions between them.
    fn arrange(
        &mut self,
        parent: Option<usize>,
        between: &BTreeMap<(usize, usize), Vec<usize>>,
        corner: Point,
    ) -> Size {
        let chart = &self.listing.story.chart;
        let children: Vec<usize> = chart.iter().positions(|state| state.parent == parent).collect();
        let local = |state| children.iter().position(|&child| child == state);
        let link = |(&(from, to), transitions): (_, &Vec<usize>)| {
            let (from, to) = self.parting(from, to)?;
            let label = self.largest(|moment| transitions.iter().map(|&it| self.caption(it, moment).0).collect());
            Some((transitions.clone(), Link { from: local(from)?, to: local(to)?, label, weight: 1.0 }))
        };
        let (bundles, links): (Vec<_>, Vec<_>) = between.iter().filter_map(link).unzip();
        let layout = lay_out(&children.iter().map(|&child| self.places[child].size).collect_vec(), &links);
        children.iter().zip(layout.centres).for_each(|(&child, centre)| self.places[child].centre = centre + corner);
        let bundle =
            |(transitions, route): (_, Route)| Bundle { transitions, owner: parent, route: route.moved(corner) };
        self.arrows.extend(bundles.into_iter().zip(layout.routes).map(bundle));
        layout.size
    }

    /// Also leads each arrow on to its real ends, which may lie deep inside the children it was routed between.
    fn make_absolute(&mut self) {
        let story = &self.listing.story;
        for (index, state) in story.chart.iter().enumerate() {
            let corner = state.parent.map(|parent| self.places[parent].corner()).unwrap_or_default();
            self.places[index].centre = self.places[index].centre + corner;
        }
        for Bundle { transitions, owner, route } in &mut self.arrows {
            *route = route.moved(owner.map(|owner| self.places[owner].corner()).unwrap_or_default());
            let transition = &story.transitions[transitions[0]];
            for end in [transition.from, transition.to] {
                if story.chart[end].parent != *owner {
                    route.points.insert(0, self.places[end].edge_towards(route.points[0]));
                }
                route.points.reverse();
            }
        }
    }

    /// The two siblings that hold the two states, unless one state is within the other.
    fn parting(&self, a: usize, b: usize) -> Option<(usize, usize)> {
        let path =
            |state| std::iter::successors(Some(state), |&it: &usize| self.listing.story.chart[it].parent).collect_vec();
        path(a).into_iter().rev().zip(path(b).into_iter().rev()).find(|(a, b)| a != b)
    }

    fn is_marked(&self, state: usize) -> bool {
        let state = &self.listing.story.chart[state];
        state.is_default && !state.is_concurrent && state.parent.is_some()
    }

    fn title(&self, state: usize) -> String {
        let state = &self.listing.story.chart[state];
        state.name.clone() + &state.replicated_by.as_ref().map(|sig| format!(" [{sig}]")).unwrap_or_default()
    }

    /// The copies that are in the state, on a line that is always kept for them, then the transitions listed inside.
    fn header_lines(&self, state: usize, moment: usize) -> Vec<(String, &'static str)> {
        let story = &self.listing.story;
        let mut around = std::iter::successors(Some(state), |&it| story.chart[it].parent);
        let is_replicated = around.any(|it| story.chart[it].replicated_by.is_some());
        let copies = is_replicated.then(|| (self.copies(&story.moments[moment].active, state), Tint::automatic(0).ink));
        let listed = self.listed[state].iter().map(|&index| {
            let ((name, ink), target) = (self.caption(index, moment), story.transitions[index].to);
            (
                if target == state {
                    format!("↻ {name}")
                } else {
                    format!("{name} → {}", story.chart[target].name)
                },
                ink,
            )
        });
        copies.into_iter().chain(listed).collect()
    }

    fn header_size(&self, state: usize) -> Size {
        let title = TITLE.measure(&[self.title(state)]).grown(if self.is_marked(state) { MARK } else { 0.0 }, 0.0);
        let lines = self.largest(|moment| self.header_lines(state, moment).into_iter().map(|(line, _)| line).collect());
        Size { width: title.width.max(lines.width), height: title.height + lines.height }
    }

    /// A transition's name, with the copy that has just taken it.
    fn caption(&self, transition: usize, moment: usize) -> (String, &'static str) {
        let name = &self.listing.story.transitions[transition].name;
        match self.copies(self.taken[moment], transition) {
            _ if self.taken[moment].iter().all(|taken| taken.index != transition) => (name.clone(), FAINT_INK),
            copies if copies.is_empty() => (name.clone(), ACCENT),
            copies => (format!("{name} [{copies}]"), ACCENT),
        }
    }

    fn copies(&self, occurrences: &[Occurrence], index: usize) -> String {
        let copies = occurrences.iter().filter(|it| it.index == index);
        copies.map(|it| it.copy.iter().map(|&atom| self.listing.atom_name(atom)).join("/")).sorted().join(", ")
    }

    /// The room that some lines need at any moment.
    fn largest(&self, lines: impl Fn(usize) -> Vec<String>) -> Size {
        (0..self.taken.len()).map(|moment| SMALL.measure(&lines(moment))).fold(Size::default(), Size::covering)
    }
}

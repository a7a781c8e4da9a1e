//! Draws frames. One layout holds every node and edge of any frame, so nothing moves from one frame to the next.

use std::collections::BTreeMap;

use alnico_analyzer::Listing;
use alnico_analyzer::ir::Atom;
use itertools::Itertools;

use crate::canvas::{ACCENT, Canvas, FAINT_INK, INK, Pen, SMALL, TITLE};
use crate::frames::{Edge, Frame, Frames, Node};
use crate::layout::{Link, Point, Rect, Route, Size, lay_out, pack};
use crate::theme::{Stroke, Tint};

/// Past this many edges, their colours and the legend name them.
const MAX_NAMED_EDGES: usize = 24;

/// How far the loop from a node to itself reaches out.
const LOOP: f64 = 26.0;

pub struct Drawing<'a> {
    listing: &'a Listing,
    frames: &'a Frames,
    size: Size,
    places: BTreeMap<Atom, Rect>,
    /// With whether it stands for the opposite edge too.
    routes: BTreeMap<Edge, (Route, bool)>,
    names_edges: bool,
    legend: Canvas,
}

impl<'a> Drawing<'a> {
    pub fn new(listing: &'a Listing, frames: &'a Frames) -> Drawing<'a> {
        let mut sizes: BTreeMap<Atom, Size> = BTreeMap::new();
        for (&atom, node) in frames.frames.iter().flat_map(|frame| &frame.nodes) {
            let size = sizes.entry(atom).or_default();
            *size = size.covering(node_size(node));
        }
        let edges = frames.frames.iter().flat_map(|frame| frame.edges.keys().copied()).unique().sorted();
        let is_two_way = |edge: Edge| {
            let is_mirrored = |frame: &Frame| {
                frame.edges.get(&edge) == frame.edges.get(&Edge { from: edge.to, to: edge.from, ..edge })
            };
            edge.from != edge.to
                && frames.arrows[edge.arrow].look.merges != Some(false)
                && frames.frames.iter().all(is_mirrored)
        };
        let edges: Vec<Edge> = edges.filter(|&edge| edge.from <= edge.to || !is_two_way(edge)).collect();
        let names_edges = edges.len() <= MAX_NAMED_EDGES;
        let (places, routes, legend) = Default::default();
        let mut drawing = Drawing { listing, frames, size: Size::default(), places, routes, names_edges, legend };

        // A node's loops and their labels go to its right, in room that the layout takes for part of the node.
        let (loops, links): (Vec<Edge>, Vec<Edge>) = edges.into_iter().partition(|edge| edge.from == edge.to);
        let loops = loops.into_iter().into_group_map_by(|edge| edge.from);
        let room = |atom: &Atom| {
            loops.get(atom).into_iter().flatten().map(|&edge| LOOP + drawing.label_size(edge).width).sum::<f64>()
        };
        let atoms: Vec<Atom> = sizes.keys().copied().sorted_by_key(|&atom| listing.atom_rank(atom)).collect();
        let position: BTreeMap<Atom, usize> = atoms.iter().copied().zip(0..).collect();
        let boxes: Vec<Size> = atoms.iter().map(|atom| sizes[atom].grown(room(atom), 0.0)).collect();
        let is_backwards = |edge: &Edge| frames.arrows[edge.arrow].look.is_laid_out_backwards == Some(true);
        let link = |edge: &Edge| {
            let look = &frames.arrows[edge.arrow].look;
            let (from, to) = if is_backwards(edge) { (edge.to, edge.from) } else { (edge.from, edge.to) };
            let weight =
                if look.influences_layout == Some(false) { 1.0 } else { 2.0 + f64::from(look.weight.unwrap_or(0)) };
            Link { from: position[&from], to: position[&to], label: drawing.label_size(*edge), weight }
        };
        let layout = lay_out(&boxes, &links.iter().map(link).collect_vec());

        let place = |(atom, centre): (&Atom, &Point)| {
            (*atom, Rect { centre: *centre - Point { x: room(atom) / 2.0, y: 0.0 }, size: sizes[atom] })
        };
        drawing.places = atoms.iter().zip(&layout.centres).map(place).collect();
        for (edge, mut route) in links.into_iter().zip(layout.routes) {
            if is_backwards(&edge) {
                route.points.reverse();
            }
            for end in [edge.from, edge.to] {
                route.points[0] = drawing.places[&end].edge_towards(route.points[1]);
                route.points.reverse();
            }
            drawing.routes.insert(edge, (route, is_two_way(edge)));
        }
        loops.values().for_each(|loops| drawing.route_loops(loops));
        drawing.legend = if names_edges { Canvas::default() } else { draw_legend(frames) };
        drawing.size = layout.size.covering(drawing.legend.size).grown(0.0, drawing.legend.size.height);
        drawing
    }

    /// What is new since the previous frame is bold, and what has gone is faint.
    pub fn draw(&self, frame: &Frame) -> Canvas {
        let mut canvas = Canvas::new(self.size);
        let previous = frame.previous.map_or(frame, |index| &self.frames.frames[index]);
        let mut labels = Vec::new();
        for (edge, (route, is_two_way)) in &self.routes {
            let (now, before) = (frame.edges.get(edge), previous.edges.get(edge));
            let Some(middles) = now.or(before) else { continue };
            let arrow = &self.frames.arrows[edge.arrow];
            let ink = arrow.look.tint.unwrap_or(Tint::PLAIN).ink;
            let (class, stroke) = match now {
                None => ("edge gone", Stroke::Dashed),
                _ if now != before => ("edge new", Stroke::Bold),
                _ => ("edge", arrow.look.stroke.unwrap_or_default()),
            };
            let name =
                format!("{}: {} -> {}", arrow.name, self.listing.atom_name(edge.from), self.listing.atom_name(edge.to));
            canvas.group(class, &name, |canvas| canvas.arrow(&route.points, *is_two_way, Pen { ink, stroke }));
            labels.push((
                class,
                name,
                self.label(*edge, middles).into_iter().map(|line| (line, ink)).collect_vec(),
                route.label,
            ));
        }
        for (class, name, lines, centre) in labels.into_iter().filter(|(.., lines, _)| !lines.is_empty()) {
            canvas.group(&class.replace("edge", "label"), &name, |canvas| canvas.label(&lines, centre));
        }
        for (atom, &place) in &self.places {
            let (now, before) = (frame.nodes.get(atom), previous.nodes.get(atom));
            let Some(node) = now.or(before) else { continue };
            let is_changed = now.map(|node| &node.lines) != before.map(|node| &node.lines);
            let (class, pen) = match (now, node.look.tint.unwrap_or(Tint::PLAIN).ink) {
                (None, ink) => ("node gone", Pen { ink, stroke: Stroke::Dashed }),
                _ if is_changed => ("node new", Pen { ink: ACCENT, stroke: Stroke::Bold }),
                (_, ink) => ("node", Pen { ink, stroke: node.look.stroke.unwrap_or_default() }),
            };
            canvas.group(class, self.listing.atom_name(*atom), |canvas| draw_node(canvas, node, before, place, pen));
        }
        canvas.paste(&self.legend, Point { x: 0.0, y: self.size.height - self.legend.size.height });
        canvas
    }

    fn label(&self, edge: Edge, middles: &[String]) -> Vec<String> {
        let name = if self.names_edges { &self.frames.arrows[edge.arrow].name } else { "" };
        let lines = middles.chunks(2).map(|chunk| format!("{name} [{}]", chunk.join(", ")));
        lines.chain((middles.is_empty() && !name.is_empty()).then(|| name.to_owned())).collect()
    }

    fn label_size(&self, edge: Edge) -> Size {
        let labels = self.frames.frames.iter().filter_map(|frame| frame.edges.get(&edge)).dedup();
        labels.map(|middles| SMALL.measure(&self.label(edge, middles))).fold(Size::default(), Size::covering)
    }

    fn route_loops(&mut self, loops: &[Edge]) {
        let mut reach = 0.0;
        for &edge in loops {
            let (place, width) = (self.places[&edge.from], self.label_size(edge).width);
            let (side, spread) = (place.centre + Point { x: place.size.width / 2.0, y: 0.0 }, place.size.height / 2.0);
            let at = |x, y| side + Point { x, y };
            let far = reach + LOOP;
            let points = vec![
                at(0.0, -spread / 2.0),
                at(far / 2.0, -spread),
                at(far, 0.0),
                at(far / 2.0, spread),
                at(0.0, spread / 2.0),
            ];
            self.routes.insert(edge, (Route { points, label: at(far + width / 2.0, 0.0) }, false));
            reach = far + width;
        }
    }
}

fn node_size(node: &Node) -> Size {
    let (title, lines) = (TITLE.measure(&[&node.title]), SMALL.measure(&node.lines));
    let growth = node.look.shape.unwrap_or_default().growth();
    Size {
        width: (title.width.max(lines.width) + 18.0) * growth,
        height: (title.height + lines.height + 12.0) * growth,
    }
}

fn draw_node(canvas: &mut Canvas, node: &Node, before: Option<&Node>, place: Rect, pen: Pen) {
    canvas.shape(place, node.look.shape.unwrap_or_default().outline(), node.look.tint.unwrap_or(Tint::PLAIN).fill, pen);
    let mut at = place.centre - Point { x: 0.0, y: SMALL.measure(&node.lines).height / 2.0 };
    canvas.text(&node.title, at, true, TITLE, INK);
    at.y += 1.0;
    for line in &node.lines {
        at.y += SMALL.line_height();
        let is_new = before.is_none_or(|before| !before.lines.contains(line));
        canvas.text(line, at, true, SMALL, if is_new { ACCENT } else { FAINT_INK });
    }
}

fn draw_legend(frames: &Frames) -> Canvas {
    let sizes = frames.arrows.iter().map(|arrow| SMALL.measure(&[&arrow.name]).grown(36.0, 0.0)).collect_vec();
    let (corners, size) = pack(&sizes, 6.0);
    let mut canvas = Canvas::new(size.grown(0.0, 16.0));
    for (arrow, corner) in frames.arrows.iter().zip(corners) {
        let ink = arrow.look.tint.unwrap_or(Tint::PLAIN).ink;
        let at = |x| corner + Point { x, y: 16.0 + SMALL.line_height() / 2.0 };
        canvas.arrow(&[at(0.0), at(24.0)], false, Pen { ink, stroke: arrow.look.stroke.unwrap_or_default() });
        canvas.text(&arrow.name, at(28.0), false, SMALL, ink);
    }
    canvas
}

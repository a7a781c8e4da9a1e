//! Positions for boxes and the arrows between them. The only module that speaks to the layout library.
//!
//! Each connected part is laid out in layers (dagre), and the parts are then packed in rows.

use dugong::graphlib::{Graph, GraphOptions};
use dugong::{EdgeLabel, GraphLabel, LabelPos, NodeLabel, RankDir};
use itertools::Itertools;

/// Width over height that fills a screen well.
const ASPECT: f64 = 1.3;
const GAP: f64 = 28.0;

/// Past this many arrows in one part, layers take long and help nobody, so the boxes go round a ring.
const MAX_LAYERED_LINKS: usize = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rect {
    pub centre: Point,
    pub size: Size,
}

/// An arrow between two different boxes.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub label: Size,
    /// How much it matters that it is short and straight.
    pub weight: f64,
}

#[derive(Clone, Default)]
pub struct Route {
    /// The control points of a spline, from the edge of one box to the edge of the other.
    pub points: Vec<Point>,
    pub label: Point,
}

/// Everything lies between the origin and `size`.
#[derive(Clone, Default)]
pub struct Layout {
    pub size: Size,
    pub centres: Vec<Point>,
    pub routes: Vec<Route>,
}

pub fn lay_out(boxes: &[Size], links: &[Link]) -> Layout {
    let mut part_of: Vec<usize> = (0..boxes.len()).collect();
    for link in links {
        let (kept, merged) = (part_of[link.from].min(part_of[link.to]), part_of[link.from].max(part_of[link.to]));
        part_of.iter_mut().filter(|part| **part == merged && kept != merged).for_each(|part| *part = kept);
    }
    let mut parts = Vec::new();
    for part in part_of.iter().copied().unique() {
        let members: Vec<usize> = part_of.iter().positions(|&other| other == part).collect();
        let inside: Vec<usize> = links.iter().positions(|link| part_of[link.from] == part).collect();
        let local = |member| members.binary_search(&member).unwrap_or_default();
        let own_links: Vec<Link> = inside
            .iter()
            .map(|&index| links[index])
            .map(|link| Link { from: local(link.from), to: local(link.to), ..link })
            .collect();
        parts.push((
            connected(&members.iter().map(|&member| boxes[member]).collect_vec(), &own_links),
            members,
            inside,
        ));
    }
    parts.sort_by_key(|(_, members, _)| std::cmp::Reverse(members.len()));

    let (corners, size) = pack(&parts.iter().map(|(part, ..)| part.size).collect_vec(), GAP);
    let mut whole =
        Layout { size, centres: vec![Point::default(); boxes.len()], routes: vec![Route::default(); links.len()] };
    for ((part, members, inside), corner) in parts.into_iter().zip(corners) {
        members.into_iter().zip(part.centres).for_each(|(member, centre)| whole.centres[member] = centre + corner);
        inside.into_iter().zip(part.routes).for_each(|(link, route)| whole.routes[link] = route.moved(corner));
    }
    whole
}

/// Puts boxes in rows, in order. Gives their top left corners and the size of the whole.
pub fn pack(boxes: &[Size], gap: f64) -> (Vec<Point>, Size) {
    let in_rows = |limit: f64| {
        let (mut corners, mut size, mut next) = (Vec::new(), Size::default(), Point::default());
        for part in boxes {
            if next.x > 0.0 && next.x + part.width > limit {
                next = Point { x: 0.0, y: size.height + gap };
            }
            corners.push(next);
            size = size.covering(Size { width: next.x + part.width, height: next.y + part.height });
            next.x += part.width + gap;
        }
        (corners, size)
    };
    let area: f64 = boxes.iter().map(|part| (part.width + gap) * (part.height + gap)).sum();
    let widest = boxes.iter().map(|part| part.width).fold(0.0, f64::max);
    let attempts = [1.0, 1.2, 1.5, 2.0].map(|stretch| in_rows(widest.max((area * ASPECT).sqrt() * stretch)));
    attempts.into_iter().min_by(|a, b| a.1.bulk().total_cmp(&b.1.bulk())).unwrap_or_default()
}

fn connected(boxes: &[Size], links: &[Link]) -> Layout {
    if let [only] = boxes {
        return Layout { size: *only, centres: vec![only.middle()], routes: Vec::new() };
    }
    let Some(downward) = (links.len() <= MAX_LAYERED_LINKS).then(|| layered(boxes, links, RankDir::TB, 1)).flatten()
    else {
        return ring(boxes, links);
    };
    // Downward reads best, unless that makes a strip.
    if (0.6..2.2).contains(&(downward.size.width / downward.size.height)) || downward.size.bulk() < 600.0 {
        return downward;
    }
    let others = [(RankDir::LR, 1), (RankDir::LR, 2), (RankDir::LR, 3), (RankDir::TB, 3)];
    let others = others.into_iter().filter(|&(_, tiers)| tiers == 1 || links.len() < 2 * boxes.len());
    let others = others.filter_map(|(direction, tiers)| layered(boxes, links, direction, tiers));
    others.fold(downward, |best, other| if other.size.bulk() < 0.9 * best.size.bulk() { other } else { best })
}

/// The leaves around a box take turns among `tiers` layers, which makes a bushy graph narrower.
fn layered(boxes: &[Size], links: &[Link], rankdir: RankDir, tiers: usize) -> Option<Layout> {
    let mut graph: Graph<NodeLabel, EdgeLabel, GraphLabel> =
        Graph::new(GraphOptions { multigraph: true, compound: true, ..Default::default() });
    let nodesep = if rankdir == RankDir::LR || tiers > 1 { 10.0 } else { 20.0 };
    graph.set_graph(GraphLabel { rankdir, nodesep, ranksep: 52.0, edgesep: nodesep * 0.6, ..GraphLabel::default() });
    for (index, size) in boxes.iter().enumerate() {
        graph.set_node(index.to_string(), NodeLabel { width: size.width, height: size.height, ..NodeLabel::default() });
    }
    let degrees = links.iter().flat_map(|link| [link.from, link.to]).counts();
    let mut leaves_so_far = vec![0; boxes.len()];
    for (index, link) in links.iter().enumerate() {
        let mut minlen = 1;
        if let Some((hub, _)) =
            [(link.from, link.to), (link.to, link.from)].into_iter().find(|(_, end)| degrees[end] == 1)
        {
            minlen += leaves_so_far[hub] % tiers;
            leaves_so_far[hub] += 1;
        }
        let Size { width, height } = link.label;
        let label =
            EdgeLabel { width, height, labelpos: LabelPos::C, minlen, weight: link.weight, ..EdgeLabel::default() };
        graph.set_edge_named(link.from.to_string(), link.to.to_string(), Some(index.to_string()), Some(label));
    }
    dugong::layout(&mut graph).ok()?;

    let centre = |index: usize| graph.node(&index.to_string()).and_then(|node| Some(Point { x: node.x?, y: node.y? }));
    let route = |(index, link): (usize, &Link)| {
        let edge = graph.edge(&link.from.to_string(), &link.to.to_string(), Some(&index.to_string()))?;
        let points: Vec<Point> = edge.points.iter().map(|point| Point { x: point.x, y: point.y }).collect();
        let label = edge.x.zip(edge.y).map(|(x, y)| Point { x, y }).or(points.get(points.len() / 2).copied())?;
        (points.len() >= 2).then_some(Route { points, label })
    };
    let centres = (0..boxes.len()).map(centre).collect::<Option<_>>()?;
    Some(fitted(boxes, links, centres, links.iter().enumerate().map(route).collect::<Option<_>>()?))
}

fn ring(boxes: &[Size], links: &[Link]) -> Layout {
    let step = boxes.iter().map(|size| size.width.hypot(size.height)).fold(0.0, f64::max) + GAP;
    let turn = std::f64::consts::TAU / boxes.len() as f64;
    let place = |index| Point { x: (turn * index as f64).sin(), y: -(turn * index as f64).cos() } * (step / turn);
    let rect = |index: usize| Rect { centre: place(index), size: boxes[index] };
    let route = |link: &Link| {
        let (from, to) = (rect(link.from), rect(link.to));
        Route {
            points: vec![from.edge_towards(to.centre), to.edge_towards(from.centre)],
            label: (from.centre + to.centre) * 0.5,
        }
    };
    fitted(boxes, links, (0..boxes.len()).map(place).collect(), links.iter().map(route).collect())
}

/// Moves everything so that it just touches both axes.
fn fitted(boxes: &[Size], links: &[Link], centres: Vec<Point>, routes: Vec<Route>) -> Layout {
    let labels = routes.iter().zip(links).map(|(route, link)| (route.label, link.label));
    let rects = centres.iter().copied().zip(boxes.iter().copied()).chain(labels);
    let corners = rects.flat_map(|(centre, size)| [centre - size.middle(), centre + size.middle()]);
    let points: Vec<Point> = corners.chain(routes.iter().flat_map(|route| route.points.iter().copied())).collect();
    let extent = |along: fn(&Point) -> f64| points.iter().map(along).minmax().into_option().unwrap_or_default();
    let ((left, right), (top, bottom)) = (extent(|point| point.x), extent(|point| point.y));
    let shift = Point { x: -left, y: -top };
    Layout {
        size: Size { width: right - left, height: bottom - top },
        centres: centres.into_iter().map(|centre| centre + shift).collect(),
        routes: routes.into_iter().map(|route| route.moved(shift)).collect(),
    }
}

impl Route {
    pub fn moved(&self, by: Point) -> Route {
        Route { points: self.points.iter().map(|&point| point + by).collect(), label: self.label + by }
    }
}

impl Size {
    pub fn middle(self) -> Point {
        Point { x: self.width / 2.0, y: self.height / 2.0 }
    }

    pub fn covering(self, other: Size) -> Size {
        Size { width: self.width.max(other.width), height: self.height.max(other.height) }
    }

    pub fn grown(self, width: f64, height: f64) -> Size {
        Size { width: self.width + width, height: self.height + height }
    }

    /// The height of the smallest screen that shows it.
    fn bulk(self) -> f64 {
        self.height.max(self.width / ASPECT)
    }
}

impl Rect {
    pub fn corner(self) -> Point {
        self.centre - self.size.middle()
    }

    /// Where the line from its centre to `target` leaves it.
    pub fn edge_towards(self, target: Point) -> Point {
        let (way, half) = (target - self.centre, self.size.middle());
        self.centre + way * (1.0 / (way.x.abs() / half.x).max(way.y.abs() / half.y).max(f64::EPSILON))
    }
}

impl std::ops::Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        Point { x: self.x + other.x, y: self.y + other.y }
    }
}

impl std::ops::Sub for Point {
    type Output = Point;

    fn sub(self, other: Point) -> Point {
        self + other * -1.0
    }
}

impl std::ops::Mul<f64> for Point {
    type Output = Point;

    fn mul(self, factor: f64) -> Point {
        Point { x: self.x * factor, y: self.y * factor }
    }
}

impl std::fmt::Display for Point {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.1},{:.1}", self.x, self.y)
    }
}

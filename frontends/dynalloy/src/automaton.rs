//! The control flow of a flat program as a graph that a person can read: an edge is some tests and at most one step that
//! writes. Edges stop at the head of each loop, so each counts an iteration of a loop, or leaves it, at most once.

use alnico_ir::{Model, TermId, with_stack};
use itertools::Itertools;

use crate::flat::{Flat, LoopId, Node, Step};

/// The end of the program.
pub const DONE: usize = 0;

/// Tests in a row multiply the edges, so past this many a point stays a location of its own.
const MAX_MERGED_EDGES: usize = 8;

pub struct Automaton {
    points: Vec<Point>,
    pub start: usize,
}

#[derive(Default)]
struct Point {
    edges: Vec<Edge>,
    is_head: bool,
    /// The head of the innermost loop around it, or the end.
    boundary: usize,
}

#[derive(Clone)]
pub struct Edge {
    pub tests: Vec<TermId>,
    pub counts: Vec<(LoopId, Count)>,
    pub step: Option<Step>,
    pub target: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    Iterate,
    Leave,
}

impl Edge {
    pub fn to(target: usize) -> Edge {
        Edge { tests: Vec::new(), counts: Vec::new(), step: None, target }
    }
}

impl Automaton {
    pub fn new(model: &mut Model, flat: &Flat) -> Automaton {
        let mut automaton = Automaton { points: vec![Point { is_head: true, ..Point::default() }], start: DONE };
        automaton.start = automaton.compile(model, &flat.body, DONE, DONE);
        automaton
    }

    /// The points that a run can be at, from the start on.
    pub fn locations(&self) -> Vec<usize> {
        let (mut found, mut is_found, mut pending) = (Vec::new(), vec![false; self.points.len()], vec![self.start]);
        while let Some(point) = pending.pop() {
            if !std::mem::replace(&mut is_found[point], true) {
                found.push(point);
                pending.extend(self.edges(point).iter().rev().map(|edge| edge.target));
            }
        }
        found
    }

    pub fn edges(&self, point: usize) -> &[Edge] {
        &self.points[point].edges
    }

    /// The most edges that a run takes if each loop iterates at most `iterations` times.
    pub fn longest_run(&self, iterations: u32) -> u32 {
        self.longest(self.start, DONE, iterations, &mut vec![None; self.points.len()])
    }

    fn longest(&self, point: usize, boundary: usize, iterations: u32, known: &mut [Option<u32>]) -> u32 {
        if point == boundary {
            return 0;
        }
        known[point].unwrap_or_else(|| {
            let Point { edges, is_head, boundary } = &self.points[point];
            let (inside, onward): (Vec<_>, Vec<_>) = edges
                .iter()
                .partition(|edge| *is_head && edge.counts.first().is_some_and(|(_, count)| *count == Count::Iterate));
            let [lap, rest] = [(inside, point), (onward, *boundary)].map(|(edges, end)| {
                let lengths = edges.iter().map(|edge| with_stack(|| self.longest(edge.target, end, iterations, known)));
                lengths.max().map_or(0, |length| length.saturating_add(1))
            });
            *known[point].insert(lap.saturating_mul(iterations).saturating_add(rest))
        })
    }

    /// The point before `node`, given the one after it.
    fn compile(&mut self, model: &mut Model, node: &Node, after: usize, boundary: usize) -> usize {
        let edges = match node {
            Node::Step(step) if step.writes().next().is_some() => {
                vec![Edge { step: Some(step.clone()), ..Edge::to(after) }]
            }
            Node::Step(test) if model.terms[test.guard] == alnico_ir::Term::Bool(true) => return after,
            Node::Step(test) => self.onward(after, Some(test.guard), None),
            Node::Sequence(parts) => {
                return parts
                    .iter()
                    .rfold(after, |after, part| with_stack(|| self.compile(model, part, after, boundary)));
            }
            Node::Call(_, _, body) => return with_stack(|| self.compile(model, body, after, boundary)),
            Node::Choice(branches) => {
                self.branches(model, branches.iter().map(|branch| (None, branch)), after, boundary)
            }
            Node::If(condition, _, branches) => {
                let tests = [*condition, model.negation(*condition)].map(Some);
                self.branches(model, tests.into_iter().zip(&branches[..]), after, boundary)
            }
            Node::Loop(id, condition, body) => {
                let head = self.add(Point { edges: Vec::new(), is_head: true, boundary });
                let body = with_stack(|| self.compile(model, body, head, head));
                let iterate = self.onward(body, *condition, Some((*id, Count::Iterate)));
                let leave = self.onward(after, condition.map(|holds| model.negation(holds)), Some((*id, Count::Leave)));
                self.points[head].edges = [iterate, leave].concat();
                return head;
            }
        };
        self.add(Point { edges, is_head: false, boundary })
    }

    fn branches<'n>(
        &mut self,
        model: &mut Model,
        branches: impl Iterator<Item = (Option<TermId>, &'n Node)>,
        after: usize,
        boundary: usize,
    ) -> Vec<Edge> {
        let edges = |(test, branch)| {
            let start = with_stack(|| self.compile(model, branch, after, boundary));
            self.onward(start, test, None)
        };
        branches.flat_map(edges).collect()
    }

    /// The edges that go on from `point` after a test and a count.
    fn onward(&self, point: usize, test: Option<TermId>, count: Option<(LoopId, Count)>) -> Vec<Edge> {
        let Point { edges, is_head, .. } = &self.points[point];
        let mut edges = if *is_head || edges.len() > MAX_MERGED_EDGES { vec![Edge::to(point)] } else { edges.clone() };
        for edge in &mut edges {
            edge.tests = test.into_iter().chain(edge.tests.drain(..)).collect_vec();
            edge.counts = count.into_iter().chain(edge.counts.drain(..)).collect_vec();
        }
        edges
    }

    fn add(&mut self, point: Point) -> usize {
        self.points.push(point);
        self.points.len() - 1
    }
}

//! The control flow of a flat program as a graph that a person can read: an edge is a stretch of the program with at most
//! one action. Edges stop at the head of each loop, so each counts an iteration of a loop, or leaves it, at most once.

use alnico_ir::{Bound, Model, Multiplicity, TermId, with_stack};
use itertools::Itertools;

use crate::flat::{Flat, LoopId, Node, SlotId, Step};
use crate::program::RoutineId;
use crate::terms::{may_be_number, or_empty};

/// The end of the program.
pub const DONE: usize = 0;

/// Choices in a row multiply the edges, so branches meet at a location of their own if more than this many go on.
const MAX_EDGES_AFTER_BRANCHES: usize = 3;

/// Each edge repeats the statements before a choice.
const MAX_STATEMENTS: usize = 24;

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
    pub statements: Vec<Statement>,
    pub counts: Vec<(LoopId, Count)>,
    pub target: usize,
}

#[derive(Clone)]
pub struct Statement {
    pub step: Step,
    /// The called program that it stands in, and how many calls deep that is.
    pub within: Option<(usize, RoutineId)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    Iterate,
    Leave,
}

/// Where a node stands.
#[derive(Clone, Copy)]
struct Place {
    after: usize,
    boundary: usize,
    within: Option<(usize, RoutineId)>,
}

struct Compiler<'c> {
    model: &'c mut Model,
    flat: &'c Flat,
    points: Vec<Point>,
}

impl Edge {
    pub fn to(target: usize) -> Edge {
        Edge { statements: Vec::new(), counts: Vec::new(), target }
    }

    pub fn writes(&self) -> impl Iterator<Item = SlotId> {
        self.statements.iter().flat_map(|statement| statement.step.writes())
    }
}

/// Whether the value that `step` gives `slot` can do without a variable: a `let` or a `some` names it, or nothing need.
pub fn is_bindable(model: &Model, flat: &Flat, slot: SlotId, step: &Step, rest: &[Statement]) -> bool {
    match step.chosen.contains(&slot) {
        true => is_atom(model, flat, slot) || is_needless(model, flat, slot, step, rest),
        // A `let` would leave a number a number, where a variable makes it an atom.
        false => !may_be_number(&model.vars[flat.slots[slot].now].ty),
    }
}

/// Whether `step` chooses a value for `slot` that nothing reads, from a bound that always admits one.
pub fn is_needless(model: &Model, flat: &Flat, slot: SlotId, step: &Step, rest: &[Statement]) -> bool {
    let bound = &flat.slots[slot].bound;
    step.chosen.contains(&slot)
        && *bound == or_empty(bound)
        && !reads(model, flat, step, (slot, true))
        && !is_read_first(model, flat, slot, rest)
}

/// Whether the statements read the value that `slot` has before them.
fn is_read_first(model: &Model, flat: &Flat, slot: SlotId, statements: &[Statement]) -> bool {
    let mut steps = statements.iter().map(|it| &it.step).take_while_inclusive(|step| !step.writes().contains(&slot));
    steps.any(|step| reads(model, flat, step, (slot, false)))
}

/// Whether it calls an action that does more than test, or pick atoms for the next one.
pub fn is_action(model: &Model, flat: &Flat, step: &Step) -> bool {
    let is_picked = |slot: &SlotId| is_atom(model, flat, *slot) && !reads(model, flat, step, (*slot, false));
    step.label.as_ref().is_some_and(|label| label.routine.is_some())
        && !(step.defined.is_empty() && step.chosen.iter().all(is_picked))
}

fn reads(model: &Model, flat: &Flat, step: &Step, value: (SlotId, bool)) -> bool {
    flat.step_reads(model, step).contains(&value)
}

fn is_atom(model: &Model, flat: &Flat, slot: SlotId) -> bool {
    matches!(flat.slots[slot].bound, Bound::Of(Multiplicity::One, set) if model.arity(set) == 1)
}

impl Automaton {
    pub fn new(model: &mut Model, flat: &Flat) -> Automaton {
        let mut compiler = Compiler { model, flat, points: vec![Point { is_head: true, ..Point::default() }] };
        let start = compiler.compile(&flat.body, Place { after: DONE, boundary: DONE, within: None });
        Automaton { points: compiler.points, start }
    }

    /// Takes away the first edge if every run takes it and it writes nothing, for the initial condition to say.
    pub fn take_opening(&mut self) -> Option<Edge> {
        let edge = self.edges(self.start).iter().exactly_one().ok()?.clone();
        (edge.counts.is_empty() && edge.writes().next().is_none()).then(|| {
            self.start = edge.target;
            edge
        })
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

    pub fn all_edges(&self) -> impl Iterator<Item = &Edge> {
        self.locations().into_iter().flat_map(|location| self.edges(location))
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
}

impl Compiler<'_> {
    /// The point before `node`.
    fn compile(&mut self, node: &Node, place: Place) -> usize {
        let Place { after, boundary, within } = place;
        let edges = match node {
            Node::Step(step) if step.writes().next().is_none() && step.label.is_none() && self.is_true(step.guard) => {
                return after;
            }
            Node::Step(step) => self.onward(after, Some(Statement { step: step.clone(), within }), None),
            Node::Sequence(parts) => {
                return parts.iter().rfold(after, |after, part| self.nested(part, Place { after, ..place }));
            }
            Node::Call(label, _, body) => {
                let depth = within.map_or(0, |(depth, _)| depth + 1);
                return self.nested(body, Place { within: label.routine.map(|routine| (depth, routine)), ..place });
            }
            Node::Choice(branches) => self.branches(branches.iter().map(|branch| (None, branch)), place),
            Node::If(condition, _, branches) => {
                let tests = [*condition, self.model.negation(*condition)].map(Some);
                self.branches(tests.into_iter().zip(&branches[..]), place)
            }
            Node::Loop(id, condition, body) => {
                let head = self.add(Point { edges: Vec::new(), is_head: true, boundary });
                let body = self.nested(body, Place { after: head, boundary: head, within });
                let fails = condition.map(|holds| self.model.negation(holds));
                let iterate = self.onward(body, test(*condition, place), Some((*id, Count::Iterate)));
                let leave = self.onward(after, test(fails, place), Some((*id, Count::Leave)));
                self.points[head].edges = [iterate, leave].concat();
                return head;
            }
        };
        self.add(Point { edges, is_head: false, boundary })
    }

    fn nested(&mut self, node: &Node, place: Place) -> usize {
        with_stack(|| self.compile(node, place))
    }

    fn branches<'n>(
        &mut self,
        branches: impl Iterator<Item = (Option<TermId>, &'n Node)>,
        mut place: Place,
    ) -> Vec<Edge> {
        if self.points[place.after].edges.len() > MAX_EDGES_AFTER_BRANCHES {
            let edges = vec![Edge::to(place.after)];
            place.after = self.add(Point { edges, is_head: false, boundary: place.boundary });
        }
        let edges = |(condition, branch)| {
            let start = self.nested(branch, place);
            self.onward(start, test(condition, place), None)
        };
        branches.flat_map(edges).collect()
    }

    /// The edges that go on from `point` after a statement and a count.
    fn onward(&self, point: usize, first: Option<Statement>, count: Option<(LoopId, Count)>) -> Vec<Edge> {
        let Point { edges, is_head, .. } = &self.points[point];
        let fits = |edge: &Edge| first.iter().all(|first| self.may_precede(&first.step, edge));
        let mut edges = if !is_head && edges.iter().all(fits) { edges.clone() } else { vec![Edge::to(point)] };
        for edge in &mut edges {
            edge.statements.splice(..0, first.clone());
            edge.counts.splice(..0, count);
        }
        edges
    }

    fn may_precede(&self, step: &Step, edge: &Edge) -> bool {
        let (model, flat, rest) = (&*self.model, self.flat, &edge.statements);
        let is_named = |slot| !edge.writes().contains(&slot) || is_bindable(model, flat, slot, step, rest);
        rest.len() < MAX_STATEMENTS
            && !(is_action(model, flat, step) && rest.iter().any(|later| is_action(model, flat, &later.step)))
            && step.writes().all(is_named)
    }

    fn is_true(&self, formula: TermId) -> bool {
        self.model.terms[formula] == alnico_ir::Term::Bool(true)
    }

    fn add(&mut self, point: Point) -> usize {
        self.points.push(point);
        self.points.len() - 1
    }
}

fn test(condition: Option<TermId>, Place { within, .. }: Place) -> Option<Statement> {
    let step = |guard| Step { label: None, chosen: Vec::new(), defined: Vec::new(), guard };
    condition.map(|guard| Statement { step: step(guard), within })
}

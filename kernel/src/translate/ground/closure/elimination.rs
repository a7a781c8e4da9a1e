//! Paths from one set, and cycles, by vertex elimination (Rankooh and Rintanen, AAAI 2022).
//!
//! Each atom in turn is removed, and its predecessors are linked to its successors. That takes a third of the gates of a
//! whole closure on a complete graph, and few on a sparse one. Each set to start from then takes one pass over the links.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Lit, Lits};
use crate::limits;
use crate::translate::ground::matrix::{Matrix, TooLarge, Tuple};
use crate::translate::logic::Direction;

pub struct Elimination {
    /// In the order of their removal.
    pivots: Vec<Pivot>,
    pub has_cycle: Lit,
}

/// An atom, with its links to those that are removed after it. Each stands for the paths through earlier ones.
struct Pivot {
    atom: Tuple,
    from: Vec<Link>,
    to: Vec<Link>,
}

/// The atom at its other end, and when it is there.
type Link = (Tuple, Lit);

#[derive(Default)]
struct Vertex {
    predecessors: BTreeSet<Tuple>,
    /// With the ways to each.
    successors: BTreeMap<Tuple, Lits>,
}

#[derive(Default)]
struct Graph {
    vertices: FxHashMap<Tuple, Vertex>,
    loops: Vec<Lit>,
}

impl Vertex {
    /// The links that removing it makes.
    fn cost(&self) -> usize {
        self.predecessors.len() * self.successors.len()
    }
}

impl Graph {
    fn link(&mut self, from: Tuple, to: Tuple, way: Lit) {
        if from == to {
            self.loops.push(way);
        } else if way != Lit::FALSE {
            self.vertices.entry(from).or_default().successors.entry(to).or_default().push(way);
            self.vertices.entry(to).or_default().predecessors.insert(from);
        }
    }

    fn remove(&mut self, atom: Tuple, circuit: &mut Circuit) -> Pivot {
        let Vertex { predecessors, successors } = self.vertices.remove(&atom).unwrap_or_default();
        let mut pivot = Pivot { atom, from: Vec::new(), to: Vec::new() };
        for source in predecessors {
            let ways = self.vertices.entry(source).or_default().successors.remove(&atom);
            pivot.from.push((source, circuit.any(ways.unwrap_or_default())));
        }
        for (target, ways) in successors {
            self.vertices.entry(target).or_default().predecessors.remove(&atom);
            pivot.to.push((target, circuit.any(ways)));
        }
        for &(source, inward) in &pivot.from {
            for &(target, outward) in &pivot.to {
                self.link(source, target, circuit.and(inward, outward));
            }
        }
        pivot
    }
}

impl Elimination {
    pub fn new(
        edges: &Matrix,
        circuit: &mut Circuit,
        mut should_stop: impl FnMut() -> bool,
    ) -> Result<Elimination, TooLarge> {
        let mut graph = Graph::default();
        for &(tuple, lit) in &edges.cells {
            graph.link(edges.first_atom(tuple), tuple & edges.mask(1), lit);
        }
        // The cheapest goes first. An entry is stale once its atom has another cost.
        let mut queue: BinaryHeap<_> = graph.vertices.iter().map(|(&atom, it)| (Reverse(it.cost()), atom)).collect();
        let mut pivots = Vec::new();
        while let Some((Reverse(cost), atom)) = queue.pop() {
            if graph.vertices.get(&atom).is_none_or(|vertex| vertex.cost() != cost) {
                continue;
            }
            if circuit.len() + cost > limits::GATES || should_stop() {
                return Err(TooLarge);
            }
            let pivot = graph.remove(atom, circuit);
            let neighbours = pivot.from.iter().chain(&pivot.to).map(|link| link.0);
            queue.extend(neighbours.map(|neighbour| (Reverse(graph.vertices[&neighbour].cost()), neighbour)));
            pivots.push(pivot);
        }
        Ok(Elimination { pivots, has_cycle: circuit.any(graph.loops) })
    }

    /// `sources`, and all that a path leads to from them.
    pub fn spread(&self, sources: &Matrix, direction: Direction, circuit: &mut Circuit) -> Matrix {
        let mut ways: BTreeMap<Tuple, Lits> =
            sources.cells.iter().map(|&(atom, lit)| (atom, [lit][..].into())).collect();
        for pivot in &self.pivots {
            let is_reached = settle(&mut ways, pivot.atom, circuit);
            for &(target, link) in pivot.links(direction).1 {
                ways.entry(target).or_default().push(circuit.and(is_reached, link));
            }
        }
        for pivot in self.pivots.iter().rev() {
            for &(source, link) in pivot.links(direction).0 {
                let is_reached = settle(&mut ways, source, circuit);
                ways.entry(pivot.atom).or_default().push(circuit.and(is_reached, link));
            }
        }
        sources.like(ways.into_iter().map(|(atom, ways)| (atom, circuit.any(ways))))
    }
}

impl Pivot {
    /// Those that a walk comes by, and those that it leaves by.
    fn links(&self, direction: Direction) -> (&[Link], &[Link]) {
        match direction {
            Direction::Forward => (&self.from, &self.to),
            Direction::Backward => (&self.to, &self.from),
        }
    }
}

/// Makes one of the ways to an atom that are known so far.
fn settle(ways: &mut BTreeMap<Tuple, Lits>, atom: Tuple, circuit: &mut Circuit) -> Lit {
    let ways = ways.entry(atom).or_default();
    let any = circuit.any(ways.drain(..));
    ways.push(any);
    any
}

//! A plain CTL checker, on the graph that the interpreter gives a statechart.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::chart::{Chart, Instance};
use super::interpreter::Snapshot;

/// The interpreter is slow, so a chart with more is passed over.
const MOST_SNAPSHOTS: usize = 400;

type Set = BTreeSet<usize>;

pub enum Ctl {
    Condition(Condition),
    Unary(&'static str, Box<Ctl>),
    Binary(&'static str, Box<[Ctl; 2]>),
    /// Over the chosen indices.
    Quantified(&'static str, Box<Ctl>),
}

/// That some copy of a leaf is active, of a transition taken, of an event present or of a variable true.
#[derive(Clone, Copy)]
pub struct Condition {
    pub part: Part,
    pub node: usize,
    pub owner: usize,
    /// Only the copies count whose outermost index is the variable of the nearest quantifier.
    pub is_of_copy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Stable,
    Leaf,
    Taken,
    Event,
    Variable,
}

pub struct Graph {
    /// The initial ones come first.
    pub snapshots: Vec<Snapshot>,
    pub initial: usize,
    successors: Vec<Set>,
    /// With fairness, `fc`.
    pub fair: Option<Set>,
}

impl Condition {
    pub fn holds(&self, snapshot: &Snapshot, index: Option<u8>) -> bool {
        let is_it = |(node, copy): &Instance| *node == self.node && (!self.is_of_copy || Some(copy[0]) == index);
        match self.part {
            Part::Stable => snapshot.is_stable,
            Part::Leaf => snapshot.conf.iter().any(is_it),
            Part::Taken => snapshot.taken.iter().any(is_it),
            Part::Event => snapshot.events.iter().any(is_it),
            Part::Variable => snapshot.true_variables.iter().any(is_it),
        }
    }
}

impl Graph {
    pub fn of(chart: &Chart) -> Option<Graph> {
        let mut snapshots = chart.initial().into_iter().sorted().dedup().collect_vec();
        let mut numbers: BTreeMap<Snapshot, usize> = snapshots.iter().cloned().zip(0..).collect();
        let (initial, mut successors) = (snapshots.len(), Vec::new());
        while successors.len() < snapshots.len() {
            if snapshots.len() > MOST_SNAPSHOTS {
                return None;
            }
            let mut targets = Set::new();
            for next in chart.successors(&snapshots[successors.len()]) {
                let number = *numbers.entry(next.clone()).or_insert(snapshots.len());
                if number == snapshots.len() {
                    snapshots.push(next);
                }
                targets.insert(number);
            }
            successors.push(targets);
        }
        Some(Graph { snapshots, initial, successors, fair: None })
    }

    /// `index` is the variable of the nearest quantifier.
    pub fn holds(&self, formula: &Ctl, chosen: &[u8], index: Option<u8>) -> Set {
        let all = &self.all();
        match formula {
            Ctl::Condition(it) => self.snapshots.iter().positions(|snapshot| it.holds(snapshot, index)).collect(),
            Ctl::Unary(name, p) => {
                let p = &self.holds(p, chosen, index);
                match *name {
                    "not" => all - p,
                    "ex" => self.before(&(p & &self.live())),
                    "ax" => all - &self.before(&(&self.live() - p)),
                    "ef" => self.eu(all, p),
                    "ag" => all - &self.eu(all, &(all - p)),
                    "eg" => self.eg(p),
                    "af" => all - &self.eg(&(all - p)),
                    _ => unreachable!(),
                }
            }
            Ctl::Binary(name, both) => {
                let [p, q] = &both.each_ref().map(|it| self.holds(it, chosen, index));
                match *name {
                    "and" => p & q,
                    "or" => p | q,
                    "imp" => &(all - p) | q,
                    "eu" => self.eu(p, q),
                    "au" => &(all - &self.eg(&(all - q))) - &self.eu(&(all - q), &(&(all - p) - q)),
                    _ => unreachable!(),
                }
            }
            Ctl::Quantified(name, p) => {
                let each = chosen.iter().map(|&index| self.holds(p, chosen, Some(index)));
                if *name == "all" { each.fold(self.all(), |a, b| &a & &b) } else { each.flatten().collect() }
            }
        }
    }

    fn all(&self) -> Set {
        (0..self.snapshots.len()).collect()
    }

    /// Where a path may end.
    fn live(&self) -> Set {
        if self.fair.is_some() { self.eg(&self.all()) } else { self.all() }
    }

    fn before(&self, goal: &Set) -> Set {
        self.successors.iter().positions(|targets| !targets.is_disjoint(goal)).collect()
    }

    fn reaching(&self, among: &Set, goal: Set) -> Set {
        let mut reached = goal;
        loop {
            let more = &reached | &(among & &self.before(&reached));
            if more == reached {
                return reached;
            }
            reached = more;
        }
    }

    fn eu(&self, p: &Set, q: &Set) -> Set {
        self.reaching(p, q & &self.live())
    }

    /// As `util/tcmc` has it: a path inside `p` reaches a fair snapshot that is on a cycle inside `p`.
    fn eg(&self, p: &Set) -> Set {
        let is_on_cycle = |&start: &usize| {
            let (mut seen, mut pending) = (vec![false; self.snapshots.len()], vec![start]);
            while let Some(snapshot) = pending.pop().filter(|_| !seen[start]) {
                let inside = self.successors[snapshot].iter().filter(|next| p.contains(next));
                pending.extend(inside.filter(|&&next| !std::mem::replace(&mut seen[next], true)));
            }
            seen[start]
        };
        self.reaching(p, (p & self.fair.as_ref().unwrap_or(p)).into_iter().filter(is_on_cycle).collect())
    }
}

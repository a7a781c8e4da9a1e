//! An explicit-state checker for LTL with past (Lichtenstein, Pnueli and Zuck, 1985). It shares nothing with the kernel.
//!
//! A node is a state and one bit for each temporal operator: whether its obligation holds in the next state, or for a
//! past operator held in the previous one. A trace is a path that fulfils each `until` again and again.

use itertools::{Itertools, iproduct};

use super::systems::{Formula, State, System};

/// A formula without quantifiers, over few operators.
enum Ltl<'f> {
    True,
    /// A comparison, with the atom that `a` stands for.
    Atomic(&'f Formula, u8),
    Not(Box<Ltl<'f>>),
    And(Box<[Ltl<'f>; 2]>),
    /// `after` or `before`: the value of its bit.
    Bit(usize),
    /// `until` or `since`, which is the obligation of its bit.
    Fixpoint(usize),
}

struct Obligation<'f> {
    is_past: bool,
    /// The left operand of an `until` or `since`.
    meanwhile: Option<Ltl<'f>>,
    operand: Ltl<'f>,
}

#[derive(Default)]
struct Tableau<'f>(Vec<Obligation<'f>>);

fn not(operand: Ltl) -> Ltl {
    Ltl::Not(Box::new(operand))
}

fn and<'f>(left: Ltl<'f>, right: Ltl<'f>) -> Ltl<'f> {
    Ltl::And(Box::new([left, right]))
}

impl<'f> Tableau<'f> {
    fn add(&mut self, op: &str, meanwhile: Option<Ltl<'f>>, operand: Ltl<'f>) -> Ltl<'f> {
        let (bit, is_past) = (self.0.len(), ["before", "once", "historically", "since", "triggered"].contains(&op));
        let formula = if meanwhile.is_some() { Ltl::Fixpoint(bit) } else { Ltl::Bit(bit) };
        self.0.push(Obligation { is_past, meanwhile, operand });
        formula
    }

    fn ground(&mut self, formula: &'f Formula, atom: u8) -> Ltl<'f> {
        match formula {
            Formula::Unary("all", body) => and(self.ground(body, 1), self.ground(body, 2)),
            Formula::Unary("some", body) => not(and(not(self.ground(body, 1)), not(self.ground(body, 2)))),
            Formula::Unary(op, operand) => match (*op, self.ground(operand, atom)) {
                ("not", operand) => not(operand),
                ("after" | "before", operand) => self.add(op, None, operand),
                ("eventually" | "once", operand) => self.add(op, Some(Ltl::True), operand),
                (_, operand) => not(self.add(op, Some(Ltl::True), not(operand))),
            },
            Formula::Binary(op, parts) => match (*op, self.ground(&parts[0], atom), self.ground(&parts[1], atom)) {
                ("and", a, b) => and(a, b),
                ("or", a, b) => not(and(not(a), not(b))),
                ("implies", a, b) => not(and(a, not(b))),
                ("until" | "since", a, b) => self.add(op, Some(a), b),
                (_, a, b) => not(self.add(op, Some(not(a)), not(b))),
            },
            _ => Ltl::Atomic(formula, atom),
        }
    }

    fn holds(&self, formula: &Ltl, now: State, next: State, bits: u32) -> bool {
        let holds = |part| self.holds(part, now, next, bits);
        match formula {
            Ltl::True => true,
            Ltl::Atomic(Formula::In(a, b), atom) => a.value(now, next, *atom) & !b.value(now, next, *atom) == 0,
            Ltl::Atomic(Formula::Equal(a, b), atom) => a.value(now, next, *atom) == b.value(now, next, *atom),
            Ltl::Atomic(Formula::Some(set), atom) => set.value(now, next, *atom) != 0,
            Ltl::Atomic(..) => unreachable!(),
            Ltl::Not(operand) => !holds(operand),
            Ltl::And(parts) => parts.iter().all(holds),
            Ltl::Bit(bit) => bits >> bit & 1 == 1,
            Ltl::Fixpoint(bit) => {
                holds(&self.0[*bit].operand) || self.0[*bit].meanwhile.iter().all(holds) && bits >> bit & 1 == 1
            }
        }
    }

    fn mask(&self, has_bit: impl Fn(usize, &Obligation) -> bool) -> u32 {
        self.0.iter().enumerate().map(|(bit, obligation)| u32::from(has_bit(bit, obligation)) << bit).sum()
    }
}

pub fn has_trace(system: &System) -> bool {
    let mut tableau = Tableau::default();
    let step = tableau.ground(&system.step, 0);
    let starts = [&system.init, &system.goal]
        .into_iter()
        .chain(&system.fairness)
        .map(|part| tableau.ground(part, 0))
        .collect_vec();
    let (past, width) = (tableau.mask(|_, it| it.is_past), 1 << tableau.0.len());
    (0..4).any(|k| {
        let states = iproduct!(0..4, 0..4).map(|(s, t)| [s, t, k]).collect_vec();
        let nodes = iproduct!(states.iter().copied(), 0..width).collect_vec();
        let holds = |formula: &Ltl, node: usize| tableau.holds(formula, nodes[node].0, nodes[node].0, nodes[node].1);
        let met = |node| {
            tableau.mask(|bit, it| {
                if it.meanwhile.is_some() { holds(&Ltl::Fixpoint(bit), node) } else { holds(&it.operand, node) }
            })
        };
        let met = (0..nodes.len()).map(met).collect_vec();
        // An edge agrees on the future bits of its source and the past bits of its target.
        let by_key =
            (0..nodes.len()).into_group_map_by(|&from| (nodes[from].0, nodes[from].1 & !past | met[from] & past));
        let sources = |to: usize| {
            let before = states.iter().filter(|&&from| tableau.holds(&step, from, nodes[to].0, 0));
            before
                .filter_map(|&from| by_key.get(&(from, met[to] & !past | nodes[to].1 & past)))
                .flatten()
                .copied()
                .collect_vec()
        };
        let sources = (0..nodes.len()).map(sources).collect_vec();
        let untils = tableau.0.iter().enumerate().filter(|(_, it)| !it.is_past && it.meanwhile.is_some());
        let fulfilling = untils.map(|(bit, it)| {
            (0..nodes.len()).map(|node| met[node] >> bit & 1 == 0 || holds(&it.operand, node)).collect()
        });
        let is_fair = fair_nodes(&sources, &fulfilling.chain([vec![true; nodes.len()]]).collect_vec());
        (0..nodes.len())
            .any(|node| is_fair[node] && nodes[node].1 & past == 0 && starts.iter().all(|part| holds(part, node)))
    })
}

/// The nodes with an infinite path that visits each of `sets` again and again (Emerson and Lei, 1986).
fn fair_nodes(sources: &[Vec<usize>], sets: &[Vec<bool>]) -> Vec<bool> {
    let mut alive = vec![true; sources.len()];
    loop {
        let before = alive.clone();
        for set in sets {
            let mut pending = (0..sources.len()).filter(|&node| alive[node] && set[node]).collect_vec();
            let mut reaches = vec![false; sources.len()];
            while let Some(node) = pending.pop() {
                pending.extend(
                    sources[node].iter().filter(|&&from| alive[from] && !std::mem::replace(&mut reaches[from], true)),
                );
            }
            alive = reaches;
        }
        if alive == before {
            return alive;
        }
    }
}

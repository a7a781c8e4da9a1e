//! Constructors and rewrites of the core logic. Each preserves meaning.

use alnico_ir::{BinaryOp, Relation, with_stack};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Binder, Level, Logic, Node, Ref};

/// A longer conjunction stays a node of its own, so that a chain of them takes linear space.
const FLATTEN_UP_TO: usize = 32;

impl Logic {
    pub(super) fn relation(&mut self, relation: Relation, arity: u32) -> Ref {
        self.intern(Node::Relation(relation, 0), arity)
    }

    pub(super) fn var(&mut self, level: Level, arity: u32) -> Ref {
        self.intern(Node::Var(level, arity), arity)
    }

    pub fn empty(&mut self, arity: u32) -> Ref {
        self.intern(Node::Empty(arity), arity)
    }

    /// A formula or number that needs no simplifying.
    pub(super) fn scalar(&mut self, node: Node) -> Ref {
        self.intern(node, 0)
    }

    /// The cheapest conjuncts come first, so that grounding can stop at a false one.
    pub(super) fn and(&mut self, conjuncts: impl IntoIterator<Item = Ref>) -> Ref {
        let mut flat: SmallVec<[Ref; 4]> = SmallVec::new();
        for conjunct in conjuncts {
            match self.node(conjunct) {
                _ if conjunct == Ref::FALSE => return Ref::FALSE,
                Node::True => {}
                Node::And(inner) if !conjunct.is_negated() && inner.len() <= FLATTEN_UP_TO => {
                    flat.extend_from_slice(inner)
                }
                _ => flat.push(conjunct),
            }
        }
        flat.sort_unstable_by_key(|&conjunct| (self.facts(conjunct).cost, conjunct));
        flat.dedup();
        match flat[..] {
            [] => Ref::TRUE,
            [only] => only,
            _ if flat.windows(2).any(|pair| pair[0] == !pair[1]) => Ref::FALSE,
            _ => self.scalar(Node::And(flat)),
        }
    }

    pub(super) fn or(&mut self, disjuncts: impl IntoIterator<Item = Ref>) -> Ref {
        !self.and(disjuncts.into_iter().map(|disjunct| !disjunct))
    }

    pub(super) fn conditional(&mut self, condition: Ref, then: Ref, otherwise: Ref) -> Ref {
        if condition == Ref::TRUE || then == otherwise {
            then
        } else if condition == Ref::FALSE {
            otherwise
        } else {
            self.intern(Node::If(condition, then, otherwise), self.arity(then))
        }
    }

    /// A conditional between formulas.
    pub(super) fn branch(&mut self, condition: Ref, then: Ref, otherwise: Ref) -> Ref {
        match (then, otherwise) {
            (Ref::TRUE, _) => self.or([condition, otherwise]),
            (Ref::FALSE, _) => self.and([!condition, otherwise]),
            (_, Ref::TRUE) => self.or([!condition, then]),
            (_, Ref::FALSE) => self.and([condition, then]),
            _ => self.conditional(condition, then, otherwise),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Ref, right: Ref) -> Ref {
        use BinaryOp::*;
        let arity = match op {
            Join => self.arity(left) + self.arity(right) - 2,
            Product => self.arity(left) + self.arity(right),
            Domain => self.arity(right),
            Union | Intersection | Difference | Override | Range => self.arity(left),
        };
        let is_empty = |set| matches!(self.node(set), Node::Empty(_));
        match (op, self.node(left), self.node(right)) {
            (Union | Override, ..) if is_empty(left) => right,
            (Union | Override | Difference, ..) if is_empty(right) => left,
            _ if is_empty(left) || is_empty(right) => self.empty(arity),
            (Union | Intersection, ..) if left == right => left,
            (Union | Intersection, ..) if left > right => self.binary(op, right, left),
            (Join, _, &Node::Diagonal(set)) => self.binary(Range, left, set),
            (Join, &Node::Diagonal(set), _) => self.binary(Domain, set, right),
            (Join, _, &Node::Transpose(relation)) if arity == 1 => self.binary(Join, relation, left),
            (Join, &Node::Transpose(relation), _) if arity == 1 => self.binary(Join, right, relation),
            (Domain | Range, ..) if arity == 1 => self.binary(Intersection, left, right),
            _ => self.intern(Node::Binary(op, left, right), arity),
        }
    }

    pub(super) fn subset(&mut self, left: Ref, right: Ref) -> Ref {
        match (self.node(left), self.node(right)) {
            _ if left == right => Ref::TRUE,
            (Node::Empty(_), _) => Ref::TRUE,
            (_, Node::Empty(_)) => !self.some(left),
            _ => self.scalar(Node::In(left, right)),
        }
    }

    pub(super) fn equal(&mut self, left: Ref, right: Ref) -> Ref {
        match (self.node(left), self.node(right)) {
            _ if left == right => Ref::TRUE,
            (Node::Empty(_), _) => !self.some(right),
            (_, Node::Empty(_)) => !self.some(left),
            _ => self.scalar(Node::Equal(left.min(right), left.max(right))),
        }
    }

    pub(super) fn some(&mut self, set: Ref) -> Ref {
        match self.node(set) {
            Node::Empty(_) => Ref::FALSE,
            _ => self.scalar(Node::Some(set)),
        }
    }

    pub(super) fn all(&mut self, level: Level, set: Ref, body: Ref) -> Ref {
        if self.facts(body).free & (1 << level) == 0 {
            let is_inhabited = self.some(set);
            return self.or([!is_inhabited, body]);
        }
        self.scalar(Node::All(Binder { level, set, body }))
    }

    pub(super) fn exists(&mut self, level: Level, set: Ref, body: Ref) -> Ref {
        !self.all(level, set, !body)
    }

    /// That the conjuncts hold for some values of the variables, whose ranges do not depend on one another. Each
    /// variable in turn is bound around just the conjuncts that mention it, first those that tie the fewest others
    /// together (bucket elimination; Dechter, AIJ 1999).
    pub(super) fn eliminate(&mut self, mut variables: Vec<(Level, Ref)>, mut conjuncts: Vec<Ref>) -> Ref {
        loop {
            let neighbours = |&position: &usize| {
                let sets = conjuncts.iter().map(|&conjunct| self.facts(conjunct).free);
                sets.filter(|free| free >> variables[position].0 & 1 == 1).fold(0, |all, free| all | free).count_ones()
            };
            let Some(position) = (0..variables.len()).min_by_key(neighbours) else { return self.and(conjuncts) };
            let (level, range) = variables.remove(position);
            let bucket: Vec<_> =
                conjuncts.extract_if(.., |conjunct| self.facts(*conjunct).free >> level & 1 == 1).collect();
            let bucket = self.and(bucket);
            conjuncts.push(self.exists(level, range, bucket));
        }
    }

    pub fn gather(&mut self, level: Level, set: Ref, body: Ref) -> Ref {
        self.intern(Node::Gather(Binder { level, set, body }), self.arity(body) + 1)
    }

    pub(super) fn until(&mut self, holds: Ref, goal: Ref) -> Ref {
        if self.facts(goal).is_dynamic { self.scalar(Node::Until(holds, goal)) } else { goal }
    }

    pub(super) fn since(&mut self, holds: Ref, origin: Ref) -> Ref {
        if self.facts(origin).is_dynamic { self.scalar(Node::Since(holds, origin)) } else { origin }
    }

    pub(super) fn before(&mut self, formula: Ref) -> Ref {
        if formula == Ref::FALSE { formula } else { self.scalar(Node::Before(formula)) }
    }

    pub(super) fn always(&mut self, formula: Ref) -> Ref {
        !self.until(Ref::TRUE, !formula)
    }

    /// A formula about one state is primed; any other keeps the operator, which costs one bit of state and not a
    /// copy of every relation in it.
    pub(super) fn after(&mut self, formula: Ref) -> Ref {
        if self.facts(formula).looks_away {
            self.scalar(Node::After(formula.unsigned())).negated_if(formula.is_negated())
        } else {
            self.prime(formula)
        }
    }

    /// The node's value in the next state. Variables keep theirs.
    pub(super) fn prime(&mut self, node: Ref) -> Ref {
        if !self.facts(node).is_dynamic {
            return node;
        }
        if node.is_negated() {
            return !self.prime(!node);
        }
        if let Some(&known) = self.shifted.get(&node) {
            return known;
        }
        let mut copy = self.node(node).clone();
        let primed = match copy {
            Node::Relation(relation, ahead) => self.intern(Node::Relation(relation, ahead + 1), self.arity(node)),
            Node::Mark(ahead) => self.scalar(Node::Mark(ahead + 1)),
            Node::Before(formula) => formula,
            Node::After(_) | Node::Until(..) | Node::Since(..) => self.after(node),
            _ => {
                copy.visit_children(|child| *child = with_stack(|| self.prime(*child)));
                let outer_span = self.span;
                self.span = self.facts(node).span;
                let primed = self.intern(copy, self.arity(node));
                self.span = outer_span;
                primed
            }
        };
        self.shifted.insert(node, primed);
        primed
    }

    /// The operands of nested conjunctions, each once and in order.
    pub fn conjuncts(&self, formulas: &[Ref]) -> Vec<Ref> {
        let (mut pending, mut seen, mut conjuncts) = (formulas.to_vec(), FxHashSet::default(), Vec::new());
        pending.reverse();
        while let Some(formula) = pending.pop() {
            match self.node(formula) {
                _ if formula == Ref::TRUE || !seen.insert(formula) => {}
                Node::And(parts) if !formula.is_negated() => pending.extend(parts.iter().rev()),
                _ => conjuncts.push(formula),
            }
        }
        conjuncts
    }

    /// Moves a universal quantifier, and those directly inside it, as far inwards as they go.
    pub fn miniscope(&mut self, formula: Ref) -> Ref {
        let &Node::All(Binder { level, set, body }) = self.node(formula) else { return formula };
        let scoped = match self.miniscoped.get(&formula.unsigned()) {
            Some(&known) => known,
            None => {
                self.span = self.facts(formula).span;
                let body = if body.is_negated() { body } else { self.miniscope(body) };
                let scoped = self.push_inwards(level, set, body);
                self.miniscoped.insert(formula.unsigned(), scoped);
                scoped
            }
        };
        scoped.negated_if(formula.is_negated())
    }

    fn push_inwards(&mut self, level: Level, set: Ref, body: Ref) -> Ref {
        let mentions = |logic: &Logic, part: Ref| logic.facts(part).free & (1 << level) != 0;
        match self.node(body).clone() {
            Node::And(conjuncts) if mentions(self, body) && !body.is_negated() => {
                let parts: Vec<_> =
                    conjuncts.iter().map(|&part| with_stack(|| self.push_inwards(level, set, part))).collect();
                self.and(parts)
            }
            Node::And(negated) if mentions(self, body) && negated.iter().any(|&part| !mentions(self, part)) => {
                let (inside, mut outside): (Vec<_>, Vec<_>) =
                    negated.iter().map(|&part| !part).partition(|&part| mentions(self, part));
                let inside = self.or(inside);
                outside.push(with_stack(|| self.push_inwards(level, set, inside)));
                self.or(outside)
            }
            _ => {
                let settled = self.all(level, set, body);
                self.miniscoped.entry(settled.unsigned()).or_insert(settled.unsigned());
                settled
            }
        }
    }
}

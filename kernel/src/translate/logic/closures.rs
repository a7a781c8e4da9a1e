//! What a command asks of each transitive closure, which decides how little of it needs encoding.

use std::collections::BTreeMap;

use alnico_ir::{BinaryOp, FieldId, Relation, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binder, FieldShape, Logic, Node, Ref};

/// Each link that is split off a closure adds a square of gates, and a level to every path.
const MOST_LINKS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// `sources.^relation`, or backward `^relation.sources`.
#[derive(Clone, Copy)]
pub struct Walk {
    pub closure: Ref,
    pub sources: Ref,
    pub direction: Direction,
}

#[derive(Default)]
pub struct ClosureUses {
    /// For each closure, whether some reader needs the paths from every atom.
    is_needed_whole: FxHashMap<Ref, bool>,
    /// For each set without variables that a walk starts from, the binary fields that are followed.
    pub pointers: BTreeMap<Ref, Vec<(FieldId, Direction)>>,
}

impl ClosureUses {
    pub fn of(logic: &Logic, roots: impl IntoIterator<Item = Ref>) -> ClosureUses {
        let mut uses = ClosureUses::default();
        if !logic.has_closure() {
            return uses;
        }
        let (mut pending, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
        while let Some(node) = pending.pop().map(Ref::unsigned) {
            if !seen.insert(node) {
                continue;
            }
            let free = |node| logic.facts(node).free;
            let walk = logic.as_walk(node).filter(|walk| free(walk.sources) & !free(walk.closure) == 0);
            let cycle = logic.as_cycle_through(node).map(|walk| walk.closure).or(logic.as_any_cycle(node));
            if let Some(walk) = walk {
                pending.push(walk.sources);
                if free(node) == 0 {
                    let pointers = uses.pointers.entry(walk.sources).or_default();
                    note_pointers(logic, walk.closure, walk.direction, pointers, &mut FxHashSet::default());
                }
            }
            if let Some(closure) = walk.map(|walk| walk.closure).or(cycle) {
                uses.is_needed_whole.entry(closure).or_insert(false);
                pending.extend(logic.node(closure).children());
                continue;
            }
            if let Node::Closure(_) = logic.node(node) {
                uses.is_needed_whole.insert(node, true);
            }
            pending.extend(logic.node(node).children());
        }
        uses
    }

    /// Whether it is only followed from a few sets, or searched for a cycle.
    pub fn is_partial(&self, closure: Ref) -> bool {
        self.is_needed_whole.get(&closure) == Some(&false)
    }
}

fn note_pointers(
    logic: &Logic,
    relation: Ref,
    direction: Direction,
    pointers: &mut Vec<(FieldId, Direction)>,
    seen: &mut FxHashSet<Ref>,
) {
    if logic.arity(relation) != 2 || !seen.insert(relation) {
        return;
    }
    let direction = match (logic.node(relation), direction) {
        (&Node::Relation(Relation::Field(field), _), _) if pointers.iter().all(|pointer| pointer.0 != field) => {
            return pointers.push((field, direction));
        }
        (Node::Transpose(_), Direction::Forward) => Direction::Backward,
        (Node::Transpose(_), Direction::Backward) => Direction::Forward,
        _ => direction,
    };
    for part in logic.node(relation).children() {
        with_stack(|| note_pointers(logic, part, direction, pointers, seen));
    }
}

impl Logic {
    pub fn as_walk(&self, node: Ref) -> Option<Walk> {
        let &Node::Binary(BinaryOp::Join, left, right) = self.node(node) else { return None };
        match (self.node(left), self.node(right)) {
            _ if self.arity(node) != 1 => None,
            (_, Node::Closure(_)) => Some(Walk { closure: right, sources: left, direction: Direction::Forward }),
            (Node::Closure(_), _) => Some(Walk { closure: left, sources: right, direction: Direction::Backward }),
            _ => None,
        }
    }

    /// Reads `x in x.^relation`, for a variable `x` that the relation does not depend on.
    fn as_cycle_through(&self, formula: Ref) -> Option<Walk> {
        let &Node::In(atom, reached) = self.node(formula) else { return None };
        let is_apart = |walk: &Walk| self.facts(walk.closure).free & self.facts(atom).free == 0;
        self.as_walk(reached)
            .filter(|walk| walk.sources == atom && matches!(self.node(atom), Node::Var(..)) && is_apart(walk))
    }

    /// Reads `some iden & ^relation`, and gives the closure. The identity has every atom unless some come and go.
    pub fn as_any_cycle(&self, formula: Ref) -> Option<Ref> {
        let &Node::Some(loops) = self.node(formula) else { return None };
        let &Node::Binary(BinaryOp::Intersection, left, right) = self.node(loops) else { return None };
        let closure_beside = |(identity, closure)| match (self.node(identity), self.node(closure)) {
            (Node::Diagonal(_), Node::Closure(_)) if !self.facts(identity).is_dynamic => Some(closure),
            _ => None,
        };
        [(left, right), (right, left)].into_iter().find_map(closure_beside)
    }

    /// Reads `all x: set | x not in x.^relation`, where every cycle would pass through `set`, and gives the closure.
    pub fn as_no_cycle(&self, binder: Binder, fields: &FxHashMap<FieldId, FieldShape>) -> Option<Ref> {
        let walk = self.as_cycle_through(binder.body).filter(|_| binder.body.is_negated())?;
        let is_bound_here = self.facts(walk.sources).free == 1 << binder.level;
        (is_bound_here && self.leaves_only(walk.closure, binder.set, fields, 0)).then_some(walk.closure)
    }

    /// Whether the declarations say that each tuple of the relation starts in `set`.
    fn leaves_only(&self, relation: Ref, set: Ref, fields: &FxHashMap<FieldId, FieldShape>, depth: u32) -> bool {
        let part = |part| depth < 8 && self.leaves_only(part, set, fields, depth + 1);
        match *self.node(relation) {
            Node::Relation(Relation::Field(field), ahead) => {
                fields[&field].owners == Some(set) && (ahead == 0 || !self.facts(set).is_dynamic)
            }
            Node::Binary(BinaryOp::Union, left, right) => part(left) && part(right),
            Node::Closure(whole) | Node::Binary(BinaryOp::Difference | BinaryOp::Range, whole, _) => part(whole),
            _ => false,
        }
    }

    /// The closure of `rest + from -> to`, or of the same with `++`, in terms of that of the rest. A path that takes the
    /// new link twice has a shorter one that takes it once.
    pub fn without_link(&mut self, closure: Ref) -> Option<Ref> {
        let &Node::Closure(relation) = self.node(closure) else { return None };
        let links = std::iter::successors(self.as_linked(relation), |&(rest, _)| self.as_linked(rest));
        if links.take(MOST_LINKS + 1).count() > MOST_LINKS {
            return None;
        }
        let (mut rest, link) = self.as_linked(relation)?;
        let &Node::Binary(_, from, to) = self.node(link) else { unreachable!("a link is a product") };
        self.span = self.facts(closure).span;
        if let Node::Binary(BinaryOp::Override, ..) = self.node(relation) {
            let overridden = self.binary(BinaryOp::Join, link, to);
            let dropped = self.binary(BinaryOp::Domain, overridden, rest);
            rest = self.binary(BinaryOp::Difference, rest, dropped);
        }
        let paths = self.intern(Node::Closure(rest), 2);
        let (above, below) = (self.binary(BinaryOp::Join, paths, from), self.binary(BinaryOp::Join, to, paths));
        let (above, below) = (self.binary(BinaryOp::Union, above, from), self.binary(BinaryOp::Union, below, to));
        let through_link = self.binary(BinaryOp::Product, above, below);
        Some(self.binary(BinaryOp::Union, paths, through_link))
    }

    /// The rest of a relation, and the product that it adds to that.
    fn as_linked(&self, relation: Ref) -> Option<(Ref, Ref)> {
        let is_link = |part| matches!(self.node(part), Node::Binary(BinaryOp::Product, ..));
        match *self.node(relation) {
            Node::Binary(BinaryOp::Union | BinaryOp::Override, rest, link) if is_link(link) => Some((rest, link)),
            Node::Binary(BinaryOp::Union, link, rest) if is_link(link) => Some((rest, link)),
            _ => None,
        }
    }
}

//! Rewrites of formulas with [waivers](Node::Waiver), which stand only where it helps a formula to be true.

use alnico_ir::{BinaryOp, Span, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binder, Level, Logic, Node, Ref, Waived};
use crate::Hazard;

/// Gives the image of a subformula, or `None` to have it rebuilt from the images of its parts.
type Rule<'r> = &'r mut dyn FnMut(&mut Logic, Ref) -> Option<Ref>;

impl Logic {
    /// The formula with no waiver to help it.
    pub(super) fn strictly(&mut self, formula: Ref) -> Ref {
        self.replace_waivers(formula, |logic| &mut logic.strict, |_, _| Some(Ref::FALSE))
    }

    /// The formula with its undefined parts taken as true, so that they count as no waiver.
    pub(super) fn excusing(&mut self, formula: Ref) -> Ref {
        let image = |occurs, waived| (waived == Waived::Undefined).then_some(occurs);
        self.replace_waivers(formula, |logic| &mut logic.excused, image)
    }

    fn replace_waivers(
        &mut self,
        formula: Ref,
        memory: fn(&mut Logic) -> &mut FxHashMap<Ref, Ref>,
        image: fn(Ref, Waived) -> Option<Ref>,
    ) -> Ref {
        let mut done = std::mem::take(memory(self));
        let replaced = self.rewrite(formula, &mut done, &mut |logic, part| match *logic.node(part) {
            _ if !logic.facts(part).has_waiver => Some(part),
            Node::Waiver(occurs, _, waived) if !part.is_negated() => image(occurs, waived).or(Some(part)),
            _ => None,
        });
        *memory(self) = done;
        replaced
    }

    /// Rebuilds the connectives, quantifiers and temporal operators of a formula. `rule` sees each subformula in the
    /// sign that it is needed in. The conditions of conditionals, and what is inside an atom, stay as they are.
    fn rewrite(&mut self, formula: Ref, done: &mut FxHashMap<Ref, Ref>, rule: Rule) -> Ref {
        if let Some(&known) = done.get(&formula) {
            return known;
        }
        let image = rule(self, formula).unwrap_or_else(|| {
            let is_negated = formula.is_negated();
            let node = self.node(formula).clone();
            let mut part = |logic: &mut Logic, part: Ref| {
                with_stack(|| logic.rewrite(part.negated_if(is_negated), done, rule)).negated_if(is_negated)
            };
            let rebuilt = match node {
                Node::And(parts) => {
                    let parts: Vec<_> = parts.into_iter().map(|conjunct| part(self, conjunct)).collect();
                    self.and(parts)
                }
                Node::All(Binder { level, set, body }) => {
                    let body = part(self, body);
                    self.all(level, set, body)
                }
                Node::AllSubsets(binder, var) => match part(self, binder.body) {
                    Ref::TRUE => Ref::TRUE,
                    body => self.scalar(Node::AllSubsets(Binder { body, ..binder }, var)),
                },
                Node::If(condition, then, otherwise) => {
                    let (then, otherwise) = (part(self, then), part(self, otherwise));
                    self.branch(condition, then, otherwise)
                }
                Node::Waiver(occurs, subject, waived) if !is_negated => match part(self, occurs) {
                    Ref::FALSE => Ref::FALSE,
                    occurs => self.scalar(Node::Waiver(occurs, subject, waived)),
                },
                mut node @ (Node::After(_) | Node::Until(..) | Node::Before(_) | Node::Since(..)) => {
                    node.visit_children(|child| *child = part(self, *child));
                    self.scalar(node)
                }
                _ => formula.unsigned(),
            };
            rebuilt.negated_if(is_negated)
        });
        done.insert(formula, image);
        image
    }

    /// The operands of a connective, quantifier or temporal operator, in the sign that they are needed in.
    fn signed_parts(&self, formula: Ref) -> Vec<Ref> {
        let parts = match self.node(formula) {
            Node::All(binder) | Node::AllSubsets(binder, _) => vec![binder.body],
            Node::If(_, then, otherwise) => vec![*then, *otherwise],
            node @ (Node::And(_) | Node::After(_) | Node::Until(..) | Node::Before(_) | Node::Since(..)) => {
                node.children().to_vec()
            }
            _ => Vec::new(),
        };
        parts.into_iter().map(|part| part.negated_if(formula.is_negated())).collect()
    }

    /// The relation or variable whose atoms a set is taken from.
    fn source(&self, mut set: Ref) -> Ref {
        while let Node::Binary(BinaryOp::Join, _, right) = *self.node(set) {
            set = right;
        }
        set
    }
}

/// Builds the formulas that say "this holds, by way of a waiver for the hazard".
///
/// Only a disjunct that is *not* another way to set the same relation can make a waiver needless: `n < 7 implies
/// n' = plus[n, 1]` needs none, but `n' = plus[n, 1] or n' = n` does.
pub(super) struct Reliance<'a> {
    pub logic: &'a mut Logic,
    hazard: Hazard,
    place: Option<Span>,
    /// The least and the greatest atom.
    extremes: [i64; 2],
    /// Those relations that may stand for a number beyond the extremes.
    receivers: FxHashSet<Ref>,
    relying: FxHashMap<Ref, Ref>,
    somewhere: FxHashMap<Ref, Ref>,
    caused: FxHashMap<Ref, Ref>,
    relaxed: FxHashMap<Ref, Ref>,
    targets: FxHashMap<Ref, Vec<Ref>>,
    reads: FxHashMap<(Ref, Ref), bool>,
}

impl<'a> Reliance<'a> {
    pub fn new(logic: &'a mut Logic, hazard: Hazard, place: Option<Span>, extremes: [i64; 2]) -> Self {
        let (receivers, relying, somewhere, caused, relaxed, targets, reads) = Default::default();
        Reliance { logic, hazard, place, extremes, receivers, relying, somewhere, caused, relaxed, targets, reads }
    }

    /// From now on, the relations that these formulas equate with numbers, in the next state or else in the present
    /// one, may stand for numbers beyond the extremes.
    pub fn receive(&mut self, formulas: &[Ref], in_next_state: bool) {
        let (mut pending, mut seen) = (formulas.to_vec(), FxHashSet::default());
        self.receivers.clear();
        while let Some(formula) = pending.pop() {
            match *self.logic.node(formula) {
                _ if !self.logic.facts(formula).has_waiver || !seen.insert(formula) => {}
                Node::Waiver(_, set, Waived::Equation) if self.logic.facts(set).looks_away == in_next_state => {
                    self.receivers.insert(self.logic.source(set));
                }
                _ => pending.extend(self.logic.signed_parts(formula)),
            }
        }
        for memory in [&mut self.relying, &mut self.somewhere, &mut self.relaxed] {
            memory.clear();
        }
    }

    /// The formula holds by way of a waiver.
    pub fn relying(&mut self, formula: Ref) -> Ref {
        if !self.logic.facts(formula).has_waiver {
            return Ref::FALSE;
        }
        if let Some(&known) = self.relying.get(&formula) {
            return known;
        }
        let relying = with_stack(|| self.work_out_reliance(formula));
        self.relying.insert(formula, relying);
        relying
    }

    fn work_out_reliance(&mut self, formula: Ref) -> Ref {
        let parts = self.logic.signed_parts(formula);
        match (self.logic.node(formula).clone(), formula.is_negated()) {
            (Node::Waiver(occurs, ..), false) => self.caused(occurs),
            (Node::And(_), false) => self.conjunction(&parts),
            (Node::And(_), true) => self.disjunction(&parts),
            (Node::All(Binder { level, set, .. }), is_existential) => {
                let body = self.relying(parts[0]);
                let somewhere = self.some(level, set, body);
                if is_existential { somewhere } else { self.and_relaxed(somewhere, formula) }
            }
            (Node::AllSubsets(binder, var), true) => match self.relying(parts[0]) {
                Ref::FALSE => Ref::FALSE,
                body => !self.logic.scalar(Node::AllSubsets(Binder { body: !body, ..binder }, var)),
            },
            (Node::If(condition, ..), _) => {
                let (then, otherwise) = (self.relying(parts[0]), self.relying(parts[1]));
                self.logic.branch(condition, then, otherwise)
            }
            (Node::After(_) | Node::Until(..) | Node::Before(_) | Node::Since(..), _) => self.somewhere(formula),
            _ => Ref::FALSE,
        }
    }

    /// All of the formulas hold, and some by way of a waiver.
    pub fn conjunction(&mut self, conjuncts: &[Ref]) -> Ref {
        let reliances: Vec<_> = conjuncts.iter().map(|&conjunct| self.relying(conjunct)).collect();
        let count = reliances.iter().filter(|&&reliance| reliance != Ref::FALSE).count();
        if count == 0 {
            return Ref::FALSE;
        }
        let mut parts = vec![self.logic.or(reliances.iter().copied())];
        for (&conjunct, &reliance) in conjuncts.iter().zip(&reliances) {
            if reliance == Ref::FALSE || count > 1 {
                parts.push(self.relaxed(conjunct));
            }
        }
        self.logic.and(parts)
    }

    fn disjunction(&mut self, disjuncts: &[Ref]) -> Ref {
        let mut ways = Vec::new();
        for &disjunct in disjuncts {
            let mut way = vec![self.relying(disjunct)];
            if way[0] == Ref::FALSE {
                continue;
            }
            let mut targets = self.targets(disjunct);
            // A number may pass through a variable on its way into the next state.
            if targets.iter().any(|&target| !self.logic.facts(target).looks_away) {
                targets.extend(primed_relations(self.logic, disjunct));
            }
            for &other in disjuncts.iter().filter(|&&other| other != disjunct) {
                if !targets.iter().any(|&target| self.reads(other, target)) {
                    way.push(!self.logic.strictly(other));
                }
            }
            ways.push(self.logic.and(way));
        }
        self.logic.or(ways)
    }

    /// Some part of a temporal formula holds now by way of a waiver, whether or not the whole needs it now.
    pub fn somewhere(&mut self, formula: Ref) -> Ref {
        let facts = self.logic.facts(formula);
        if !facts.has_waiver || !facts.is_temporal || matches!(self.logic.node(formula), Node::Waiver(..)) {
            return self.relying(formula);
        }
        if let Some(&known) = self.somewhere.get(&formula) {
            return known;
        }
        let parts = self.logic.signed_parts(formula);
        let parts: Vec<_> = parts.into_iter().map(|part| with_stack(|| self.somewhere(part))).collect();
        let any = self.logic.or(parts);
        let somewhere = match *self.logic.node(formula) {
            Node::All(Binder { level, set, .. }) => self.some(level, set, any),
            Node::AllSubsets(binder, var) if any != Ref::FALSE => {
                !self.logic.scalar(Node::AllSubsets(Binder { body: !any, ..binder }, var))
            }
            _ => any,
        };
        self.somewhere.insert(formula, somewhere);
        somewhere
    }

    fn some(&mut self, level: Level, set: Ref, body: Ref) -> Ref {
        if body == Ref::FALSE { body } else { self.logic.exists(level, set, body) }
    }

    fn and_relaxed(&mut self, reliance: Ref, formula: Ref) -> Ref {
        if reliance == Ref::FALSE {
            return reliance;
        }
        let relaxed = self.relaxed(formula);
        self.logic.and([reliance, relaxed])
    }

    /// What is left of the condition of a waiver when only the hazard in question can occur.
    fn caused(&mut self, occurs: Ref) -> Ref {
        let (hazard, place) = (self.hazard, self.place);
        self.logic.rewrite(occurs, &mut self.caused, &mut |logic, part| {
            let (found, span) = match (logic.node(part), part.is_negated()) {
                (&Node::Fits(number), true) => (Hazard::Misfit, logic.facts(number).span),
                (&Node::Divides(number), true) => (Hazard::ZeroDivisor, logic.facts(number).span),
                (&Node::CutOff(span), false) => (Hazard::Recursion, span),
                _ => return None,
            };
            Some(if found == hazard && place.is_none_or(|place| place == span) { part } else { Ref::FALSE })
        })
    }

    /// The formula, with each comparison taken as true that would be if a receiver at an extreme were beyond it.
    pub fn relaxed(&mut self, formula: Ref) -> Ref {
        if self.receivers.is_empty() {
            return formula;
        }
        let (receivers, [least, greatest]) = (&self.receivers, self.extremes);
        self.logic.rewrite(formula, &mut self.relaxed, &mut |logic, part| {
            let (left, right) = match *logic.node(part) {
                Node::Less(left, right) | Node::SameNumber(left, right) => (left, right),
                Node::Waiver(..) => return Some(part),
                _ => return None,
            };
            let is_order = matches!(logic.node(part), Node::Less(..));
            // The operand that should be the smaller, then the other.
            let operands = if part.is_negated() { [right, left] } else { [left, right] };
            let mut ways = vec![part];
            for (operand, helpful) in operands.into_iter().zip([least, greatest]) {
                for sum in sums(logic, operand) {
                    let &Node::SumOf(set) = logic.node(sum) else { continue };
                    if !receivers.contains(&logic.source(set)) {
                        continue;
                    }
                    for extreme in [least, greatest] {
                        if sum != operand || is_order && extreme == helpful {
                            let extreme = logic.scalar(Node::Constant(extreme));
                            ways.push(logic.scalar(Node::SameNumber(sum.min(extreme), sum.max(extreme))));
                        }
                    }
                }
            }
            Some(logic.or(ways))
        })
    }

    /// What the waived constraints of a formula set: relations in the next state, or else sets in this one.
    fn targets(&mut self, formula: Ref) -> Vec<Ref> {
        if !self.logic.facts(formula).has_waiver {
            return Vec::new();
        }
        if let Some(known) = self.targets.get(&formula) {
            return known.clone();
        }
        let mut targets = match *self.logic.node(formula) {
            Node::Waiver(_, set, Waived::Equation) if !self.logic.facts(set).looks_away => vec![set],
            Node::Waiver(_, subject, _) => primed_relations(self.logic, subject),
            _ => {
                let parts = self.logic.signed_parts(formula);
                parts.into_iter().flat_map(|part| with_stack(|| self.targets(part))).collect()
            }
        };
        targets.sort_unstable();
        targets.dedup();
        self.targets.insert(formula, targets.clone());
        targets
    }

    fn reads(&mut self, node: Ref, target: Ref) -> bool {
        let node = node.unsigned();
        // A node comes after all that it reads.
        if node <= target {
            return node == target;
        }
        if let Some(&known) = self.reads.get(&(node, target)) {
            return known;
        }
        let reads = self.logic.node(node).children().into_iter().any(|child| with_stack(|| self.reads(child, target)));
        self.reads.insert((node, target), reads);
        reads
    }
}

/// The sums of sets that a number is computed from.
fn sums(logic: &Logic, number: Ref) -> Vec<Ref> {
    let (mut pending, mut seen, mut found) = (vec![number], FxHashSet::default(), Vec::new());
    while let Some(number) = pending.pop() {
        match *logic.node(number) {
            _ if !seen.insert(number) => {}
            Node::SumOf(_) => found.push(number),
            Node::Arithmetic(_, left, right) | Node::If(_, left, right) => pending.extend([left, right]),
            _ => {}
        }
    }
    found
}

fn primed_relations(logic: &Logic, root: Ref) -> Vec<Ref> {
    let (mut pending, mut seen, mut found) = (vec![root], FxHashSet::default(), Vec::new());
    while let Some(node) = pending.pop() {
        match logic.node(node) {
            _ if !logic.facts(node).looks_away || !seen.insert(node.unsigned()) => {}
            Node::Relation(..) => found.push(node),
            other => pending.extend(other.children()),
        }
    }
    found
}

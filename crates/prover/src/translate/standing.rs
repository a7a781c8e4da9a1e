//! What holds whatever the facts: the hierarchy of signatures, the declarations, and the scopes that are kept.

use alnico_ir::{Relation, SigId};
use alnico_kernel::logic::{Node, Ref};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Atom, Kind, Translator};
use crate::logic::{Formula, Term};

#[derive(Default)]
pub struct Standing {
    pub initial: Vec<Formula>,
    /// True in every state. Some read the next one too.
    pub always: Vec<Formula>,
    /// What the bit width and the length of sequences are known to be.
    pub widths: Vec<Formula>,
}

impl Translator<'_> {
    /// The conjuncts of the declarations, less those that the translation of an order makes true.
    pub fn declared(&self) -> Vec<Ref> {
        let orders = self.declarations.orders.iter().filter(|order| self.order_with(order.next).is_some());
        let given = self.core.conjuncts(&orders.map(|order| order.formula).collect_vec());
        let mut declared = self.core.conjuncts(&self.declarations.invariant);
        declared.retain(|&conjunct| !given.contains(&conjunct) && !self.declares_library_order(conjunct));
        declared
    }

    pub fn state_hierarchy(&mut self) {
        for (parent, children) in self.model.child_lists().iter().filter(|(_, children)| !children.is_empty()) {
            let &[kind @ Kind::Open(_)] = self.kinds.of(parent) else { continue };
            let rules = self.with_atoms(&[kind], |this, atom, _| this.division(parent, children, atom[0]));
            for rule in rules {
                self.standing.always.push(self.logic.closed(rule));
            }
        }
        let (zero, least_greatest) = (self.logic.number(0), self.logic.number(self.sizes.integers().end - 1));
        let room = self.logic.at_most(self.kinds.longest, self.kinds.greatest);
        let is_empty = self.logic.equal(self.kinds.longest, zero);
        self.standing.widths = vec![
            self.logic.at_most(least_greatest, self.kinds.greatest),
            self.logic.at_most(zero, self.kinds.longest),
            self.logic.or([room, is_empty]),
        ];
    }

    /// Holds the signature to the size that the command gives it.
    pub fn keep(&mut self, sig: SigId) {
        let size = self.sizes.sigs[sig];
        match *self.kinds.of(sig) {
            [Kind::INTEGER] => {}
            [kind @ Kind::Open(sort)] => {
                let name = &self.model.sigs[sig].name.text;
                let atoms: Vec<Term> = (0..size.atoms).map(|_| self.logic.constant(name, sort)).collect();
                let is_among = self.with_atoms(&[kind], |this, any, _| {
                    let cases =
                        atoms.iter().map(|&term| this.same(any[0], Atom { kind, term: Some(term) })).collect_vec();
                    let (is_member, is_named) = (this.in_sig(sig, any[0]), this.logic.or(cases));
                    if size.is_exact {
                        this.logic.iff(is_member, is_named)
                    } else {
                        this.logic.implies(is_member, is_named)
                    }
                });
                self.standing.always.push(self.logic.closed(is_among));
                for (&a, &b) in atoms.iter().tuple_combinations().filter(|_| size.is_exact) {
                    self.standing.always.push(!self.logic.equal(a, b));
                }
            }
            ref kinds if size.is_exact && kinds.len() == size.atoms as usize => {
                let kinds = kinds.to_vec();
                for kind in kinds {
                    let exists = self.in_sig(sig, Atom { kind, term: None });
                    self.standing.always.push(exists);
                }
            }
            _ => {}
        }
    }

    /// For each sort, that its first variable is an atom of its signature.
    pub fn memberships(&mut self) -> Vec<Formula> {
        let sigs = self.kinds.sigs.clone();
        sigs.iter()
            .map(|(sort, &sig)| self.with_atoms(&[Kind::Open(sort)], |this, atom, _| this.in_sig(sig, atom[0])))
            .collect()
    }

    /// The children share out the parent's atoms, and an atom stays with its child for as long as it is there.
    fn division(&mut self, parent: SigId, children: &[SigId], atom: Atom) -> Vec<Formula> {
        let in_parent = self.in_sig(parent, atom);
        let stays = [in_parent, self.logic.shifted(in_parent)];
        let in_children = children.iter().map(|&child| self.in_sig(child, atom)).collect_vec();
        let mut rules = Vec::new();
        for (position, &in_child) in in_children.iter().enumerate() {
            let (in_earlier, later) = (self.logic.or(in_children[..position].to_vec()), self.logic.shifted(in_child));
            let is_kept = self.logic.iff(in_child, later);
            rules.push(self.logic.implies(in_child, in_parent));
            rules.push(self.logic.implies(in_child, !in_earlier));
            rules.push(self.logic.or([!stays[0], !stays[1], is_kept]));
        }
        if self.model.sigs[parent].is_abstract {
            rules.push(self.logic.or(in_children.into_iter().chain([!in_parent])));
        }
        rules
    }

    /// `util/ordering` declares no more of its fields than their definitions give.
    fn declares_library_order(&self, conjunct: Ref) -> bool {
        let (file, mut pending, mut seen) = (self.core.facts(conjunct).span.file, vec![conjunct], FxHashSet::default());
        while let Some(node) = pending.pop() {
            if let Node::Relation(Relation::Field(field), _) = *self.core.node(node) {
                let name = &self.model.fields[field].name;
                return self.model.is_library(name) && name.span.file == file && self.order_with(field).is_some();
            }
            pending.extend(self.core.node(node).children().into_iter().filter(|&child| seen.insert(child)));
        }
        false
    }
}

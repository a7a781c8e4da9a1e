//! Sorts the atoms into kinds. A kind is a sort of the logic, or one atom that the model names.
//!
//! Named atoms never become terms. A quantifier over them is written out, and a relation has a predicate for each.

use alnico_ir::{Arena, Model, Multiplicity, SigId, SigKind, Type};
use itertools::Itertools;

use crate::Task;
use crate::logic::{Logic, Sort, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Open(Sort),
    /// The atom of a `one` or `lone` signature, in a hierarchy that has no others.
    Sig(SigId),
    /// By its position among the command's strings.
    String(u32),
}

/// An atom of an open kind is a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    pub kind: Kind,
    pub term: Option<Term>,
}

pub struct Kinds {
    /// What each signature's atoms may be, in ascending order.
    of_sigs: Arena<SigId, Vec<Kind>>,
    /// The top-level signature of each sort.
    pub sigs: Arena<Sort, SigId>,
    /// The greatest integer atom.
    pub greatest: Term,
    /// The number of atoms of `seq/Int`.
    pub longest: Term,
}

impl Kind {
    pub const INTEGER: Kind = Kind::Open(Sort::INTEGERS);
}

impl Kinds {
    pub fn new(task: &Task, logic: &mut Logic) -> Kinds {
        let (model, sizes) = (task.model, task.sizes);
        let mut bound = |sig, name, value| match task.keeps(sig) {
            true => logic.number(value),
            false => logic.constant(name, Sort::INTEGERS),
        };
        let greatest = bound(SigId::INT, "greatest", sizes.integers().end - 1);
        let longest = bound(SigId::SEQ_INT, "longest", sizes.max_seq.into());
        let of_sigs = model.sigs.ids().map(|_| Vec::new()).collect();
        let mut kinds = Kinds { of_sigs, sigs: [SigId::INT].into_iter().collect(), greatest, longest };
        kinds.of_sigs[SigId::STRING] = (0..sizes.strings.len() as u32).map(Kind::String).collect();
        for sig in [SigId::INT, SigId::SEQ_INT].into_iter().filter(|&sig| !task.leaves_empty(sig)) {
            kinds.of_sigs[sig].push(Kind::INTEGER);
        }
        let children = model.child_lists();
        for top in model.top_level_sigs() {
            let sort = (!is_enumerated(model, &children, top)).then(|| {
                kinds.sigs.push(top);
                logic.sorts.push(model.sigs[top].name.text.clone())
            });
            kinds.add_tree(task, &children, top, sort);
        }
        let all = [SigId::INT, SigId::STRING].into_iter().chain(model.top_level_sigs());
        kinds.of_sigs[SigId::UNIV] = kinds.union(all);
        for (sig, _) in model.sigs.iter().filter(|(_, sig)| matches!(sig.kind, SigKind::Subset { .. })) {
            kinds.of_sigs[sig] = kinds.column(&model.type_of(alnico_ir::Relation::Sig(sig)), 0);
        }
        kinds
    }

    pub fn of(&self, sig: SigId) -> &[Kind] {
        &self.of_sigs[sig]
    }

    pub fn column(&self, ty: &Type, column: usize) -> Vec<Kind> {
        self.union(ty.products.iter().map(|product| product[column]))
    }

    pub fn admits(&self, ty: &Type, tuple: &[Atom]) -> bool {
        let fits = |(&sig, atom): (&SigId, &Atom)| self.of_sigs[sig].binary_search(&atom.kind).is_ok();
        ty.products.iter().any(|product| product.iter().zip(tuple).all(fits))
    }

    fn union(&self, sigs: impl IntoIterator<Item = SigId>) -> Vec<Kind> {
        sigs.into_iter().flat_map(|sig| self.of_sigs[sig].iter().copied()).sorted().dedup().collect()
    }

    fn add_tree(&mut self, task: &Task, children: &Arena<SigId, Vec<SigId>>, sig: SigId, sort: Option<Sort>) {
        if task.leaves_empty(sig) {
            return;
        }
        for &child in &children[sig] {
            alnico_ir::with_stack(|| self.add_tree(task, children, child, sort));
        }
        self.of_sigs[sig] = match sort {
            Some(sort) => vec![Kind::Open(sort)],
            None if children[sig].is_empty() => vec![Kind::Sig(sig)],
            None => self.union(children[sig].iter().copied()),
        };
    }
}

/// Whether each of its atoms is that of a static `one` or `lone` signature without children.
fn is_enumerated(model: &Model, children: &Arena<SigId, Vec<SigId>>, id: SigId) -> bool {
    let sig = &model.sigs[id];
    let are_enumerated =
        || children[id].iter().all(|&child| alnico_ir::with_stack(|| is_enumerated(model, children, child)));
    match children[id][..] {
        _ if sig.is_var => false,
        [] => matches!(sig.multiplicity, Multiplicity::One | Multiplicity::Lone),
        _ => sig.is_abstract && are_enumerated(),
    }
}

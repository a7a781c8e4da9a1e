//! Terms for the atoms and values of a trace, so that a command can start from one of its states or retrace it.

use rustc_hash::FxHashMap;

use crate::{Atom, AtomKind, Model, Multiplicity, Sig, SigId, SigKind, Term, TermId, Trace, TupleSet};

impl Model {
    /// A term for an atom that is the same in every instance: a number, a string or a `one` signature.
    pub fn constant(&mut self, trace: &Trace, atom: Atom) -> Option<TermId> {
        let is_it = |(id, sig): &(SigId, &Sig)| {
            let is_fixed =
                sig.multiplicity == Multiplicity::One && !sig.is_var && !matches!(sig.kind, SigKind::Subset { .. });
            is_fixed
                && trace.states[0].sigs.ids().any(|known| known == *id)
                && trace.states[0].sigs[*id].contains(&[atom])
        };
        let term = match &trace.universe[atom] {
            AtomKind::Int(number) => Term::Number(*number),
            AtomKind::Str(text) => Term::Str(text.clone()),
            AtomKind::Object(_) => Term::Sig(self.sigs.iter().find(is_it)?.0),
        };
        Some(self.generate(term))
    }

    /// A term for each atom. An object becomes a new `one` subset of the signature that `host` gives for its own.
    pub fn name_atoms<'a>(
        &mut self,
        atoms: impl Iterator<Item = (Atom, &'a AtomKind)>,
        host: impl Fn(SigId) -> Option<SigId>,
    ) -> FxHashMap<Atom, TermId> {
        let (mut names, mut objects) = (FxHashMap::default(), FxHashMap::<SigId, Vec<TermId>>::default());
        for (atom, kind) in atoms {
            let name = match *kind {
                AtomKind::Int(number) => self.generate(Term::Number(number)),
                AtomKind::Str(ref text) => self.generate(Term::Str(text.clone())),
                AtomKind::Object(own) => {
                    let Some(top) = host(own) else { continue };
                    let kind = SigKind::Subset { parents: vec![top], is_equal: false };
                    let sig = self.add_sig(&format!("atom{}", atom.0), kind, Multiplicity::One);
                    *objects.entry(top).or_default().push_mut(self.generate(Term::Sig(sig)))
                }
            };
            names.insert(atom, name);
        }
        for (_, different) in objects.into_iter().filter(|(_, atoms)| atoms.len() > 1) {
            let body = self.generate(Term::Disjoint(different));
            self.add_fact("", body);
        }
        names
    }

    pub fn literal(&mut self, value: &TupleSet, names: &FxHashMap<Atom, TermId>) -> TermId {
        let tuples =
            value.tuples().map(|tuple| self.product_of(tuple.iter().map(|atom| names[atom]).collect())).collect();
        self.union_of(tuples, value.arity())
    }
}

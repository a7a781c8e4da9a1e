//! Terms for the atoms and values of a trace, so that a command can start from one of its states or retrace it.

use rustc_hash::FxHashMap;

use crate::{
    Atom, AtomKind, Model, Multiplicity, Name, Paragraph, Sig, SigId, SigKind, Span, State, Term, TermId, Trace,
    TupleSet,
};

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

    /// Names each atom of a state, by adding `one` subset signatures that differ from one another.
    pub fn name_atoms(&mut self, trace: &Trace, state: &State) -> FxHashMap<Atom, TermId> {
        let (mut names, mut added) = (FxHashMap::default(), Vec::new());
        for &atom in state.sigs[SigId::UNIV].atoms() {
            let name = match (self.constant(trace, atom), &trace.universe[atom]) {
                (None, &AtomKind::Object(top)) => {
                    let kind = SigKind::Subset { parents: vec![top], is_equal: false };
                    let name = Name::new(format!("atom{}", atom.0), Span::default());
                    let sig = self.sigs.push(Sig { multiplicity: Multiplicity::One, ..Sig::new(name, kind) });
                    Some(*added.push_mut(self.generate(Term::Sig(sig))))
                }
                (constant, _) => constant,
            };
            names.extend(name.map(|name| (atom, name)));
        }
        if added.len() > 1 {
            let body = self.generate(Term::Disjoint(added));
            self.facts.push(Paragraph { name: Name::new("", Span::default()), body });
        }
        names
    }

    pub fn literal(&mut self, value: &TupleSet, names: &FxHashMap<Atom, TermId>) -> TermId {
        let tuples =
            value.tuples().map(|tuple| self.product_of(tuple.iter().map(|atom| names[atom]).collect())).collect();
        self.union_of(tuples, value.arity())
    }
}

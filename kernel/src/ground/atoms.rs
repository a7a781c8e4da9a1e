//! The universe of a command, and which atoms each signature must and may hold.

use std::ops::Range;

use alnico_ir::{Arena, AtomKind, Model, SigId, Sizes, Span, Universe, with_stack};

use crate::{Limit, limits};

pub struct Atoms {
    pub universe: Universe,
    pub sigs: Arena<SigId, SigAtoms>,
    /// Runs of atoms that no signature's bounds tell apart.
    pub classes: Vec<Range<u32>>,
}

/// Both lists are sorted.
#[derive(Clone, Default)]
pub struct SigAtoms {
    /// Those of the signature, if it is exact, or else of its exact descendants.
    pub owned: Vec<u32>,
    pub possible: Vec<u32>,
}

impl Atoms {
    pub fn new(model: &Model, sizes: &Sizes, span: Span) -> Result<Atoms, Limit> {
        let integers = sizes.integers();
        let objects: u64 = model.top_level_sigs().map(|sig| u64::from(sizes.sigs[sig].atoms)).sum();
        let total = objects + (integers.end - integers.start) as u64 + sizes.strings.len() as u64;
        if total > limits::ATOMS {
            let message =
                format!("the scopes ask for {total} atoms, integers included; the limit is {}", limits::ATOMS);
            return Err(Limit::Size { message, span });
        }
        let strings = sizes.strings.iter().cloned().map(AtomKind::Str);
        let universe: Universe = integers.clone().map(AtomKind::Int).chain(strings).collect();
        let mut atoms =
            Atoms { universe, sigs: model.sigs.ids().map(|_| SigAtoms::default()).collect(), classes: Vec::new() };
        let (zero, first_string) = (-integers.start as u32, (integers.end - integers.start) as u32);
        let children = model.child_lists();
        atoms.fix(SigId::INT, 0..first_string);
        atoms.fix(SigId::SEQ_INT, zero..(zero + sizes.max_seq).min(first_string));
        atoms.fix(SigId::STRING, first_string..atoms.universe.len() as u32);
        for top in model.top_level_sigs() {
            let first = atoms.universe.len() as u32;
            atoms.allocate(top, top, &children, sizes);
            atoms.add_class(top, (first + sizes.sigs[top].atoms).saturating_sub(atoms.universe.len() as u32));
            atoms.sigs[top].possible = (first..atoms.universe.len() as u32).collect();
            atoms.share(top, &children, sizes);
        }
        atoms.fix(SigId::UNIV, 0..atoms.universe.len() as u32);
        Ok(atoms)
    }

    pub fn atom_bits(&self) -> u32 {
        self.universe.len().max(2).next_power_of_two().ilog2()
    }

    fn fix(&mut self, sig: SigId, atoms: Range<u32>) {
        self.sigs[sig] = SigAtoms { owned: atoms.clone().collect(), possible: atoms.collect() };
    }

    fn add_class(&mut self, top: SigId, count: u32) -> Range<u32> {
        let class = self.universe.len() as u32..self.universe.len() as u32 + count;
        class.clone().for_each(|_| _ = self.universe.push(AtomKind::Object(top)));
        self.classes.extend((count > 1).then(|| class.clone()));
        class
    }

    /// Gives each exact signature atoms of its own, children first.
    fn allocate(&mut self, sig: SigId, top: SigId, children: &Arena<SigId, Vec<SigId>>, sizes: &Sizes) {
        let mut owned = Vec::new();
        for &child in &children[sig] {
            with_stack(|| self.allocate(child, top, children, sizes));
            owned.extend_from_slice(&self.sigs[child].owned);
        }
        if sizes.sigs[sig].is_exact {
            owned.extend(self.add_class(top, sizes.sigs[sig].atoms.saturating_sub(owned.len() as u32)));
        }
        self.sigs[sig].owned = owned;
    }

    /// Children with room to spare share the atoms that none of them owns.
    fn share(&mut self, sig: SigId, children: &Arena<SigId, Vec<SigId>>, sizes: &Sizes) {
        let taken: Vec<_> = children[sig].iter().flat_map(|&child| self.sigs[child].owned.iter().copied()).collect();
        let spare: Vec<_> =
            self.sigs[sig].possible.iter().copied().filter(|atom| taken.binary_search(atom).is_err()).collect();
        for &child in &children[sig] {
            let mut possible = self.sigs[child].owned.clone();
            if sizes.sigs[child].atoms as usize > possible.len() {
                possible.extend(&spare);
                possible.sort_unstable();
            }
            self.sigs[child].possible = possible;
            with_stack(|| self.share(child, children, sizes));
        }
    }
}

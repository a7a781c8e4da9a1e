//! The universe of a command, and which atoms each signature must and may hold.

use std::ops::Range;

use alnico_ir::{Arena, AtomKind, Model, SigId, Sizes, Span, Universe, with_stack};

use crate::{Limit, limits};

pub struct Atoms {
    /// Those that have cells of their own, which the integers do not if they are words.
    pub universe: Universe,
    pub sigs: Arena<SigId, SigAtoms>,
    /// Runs of atoms that no signature's bounds tell apart.
    pub classes: Vec<Range<u32>>,
}

/// Where a signature has atoms of its own besides its children's, allotting leaves more renamings of an instance to
/// search, so it is done only to save this many variables.
const WORTH_ALLOTTING: usize = 1000;

struct Hierarchy<'a> {
    model: &'a Model,
    sizes: &'a Sizes,
    children: &'a Arena<SigId, Vec<SigId>>,
    may_allot: bool,
}

/// Both lists are sorted.
#[derive(Clone, Default)]
pub struct SigAtoms {
    /// Those of the signature, if it is exact, or else of its exact descendants.
    pub owned: Vec<u32>,
    pub possible: Vec<u32>,
}

impl Atoms {
    /// With `may_allot`, some instances are lost that are others with their atoms renamed.
    pub fn new(model: &Model, sizes: &Sizes, may_allot: bool, has_words: bool, span: Span) -> Result<Atoms, Limit> {
        let integers = if has_words { 0..0 } else { sizes.integers() };
        let objects: u64 = model.top_level_sigs().map(|sig| u64::from(sizes.sigs[sig].atoms)).sum();
        let total = objects + (integers.end - integers.start) as u64 + sizes.strings.len() as u64;
        if total > limits::ATOMS {
            let what = if has_words { "atoms" } else { "atoms, integers included" };
            let message = format!("the scopes ask for {total} {what}; the limit is {}", limits::ATOMS);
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
            atoms.share(top, &Hierarchy { model, sizes, children: &children, may_allot }, true);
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
        for _ in class.clone() {
            self.universe.push(AtomKind::Object(top));
        }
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

    /// Children with room to spare share the atoms that none of them owns. If there are enough for all, and no other
    /// signature competes for them, each child is allotted its own.
    fn share(&mut self, sig: SigId, hierarchy: &Hierarchy, is_sole_user: bool) {
        let children = &hierarchy.children[sig];
        let taken: Vec<_> = children.iter().flat_map(|&child| self.sigs[child].owned.iter().copied()).collect();
        let spare: Vec<_> =
            self.sigs[sig].possible.iter().copied().filter(|atom| taken.binary_search(atom).is_err()).collect();
        let room =
            |&child: &SigId| (hierarchy.sizes.sigs[child].atoms as usize).saturating_sub(self.sigs[child].owned.len());
        let rooms: Vec<usize> = children.iter().map(room).collect();
        let sharers = rooms.iter().filter(|&&room| room > 0).count();
        let allots = hierarchy.may_allot
            && is_sole_user
            && rooms.iter().sum::<usize>() <= spare.len()
            && (hierarchy.model.sigs[sig].is_abstract || sharers * spare.len() > WORTH_ALLOTTING);
        let mut left = &spare[..];
        for (&child, room) in children.iter().zip(rooms) {
            let share = match room {
                0 => &[][..],
                _ if allots => left.split_off(..room).expect("there are enough for all"),
                _ => &spare[..],
            };
            if allots && let Some(last) = share.last() {
                self.end_class_at(last + 1);
            }
            self.sigs[child].possible = [&self.sigs[child].owned, share].concat();
            self.sigs[child].possible.sort_unstable();
            with_stack(|| self.share(child, hierarchy, allots || room == 0));
        }
    }

    fn end_class_at(&mut self, end: u32) {
        if let Some(position) = self.classes.iter().position(|class| class.start < end && end < class.end) {
            let whole = self.classes[position].clone();
            self.classes.splice(
                position..=position,
                [whole.start..end, end..whole.end].into_iter().filter(|part| part.len() > 1),
            );
        }
    }
}

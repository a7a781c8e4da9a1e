//! Heaps in canonical order (Galeotti, Rosner, López Pombo and Frias, ISSTA 2010).
//!
//! Interchangeable atoms can be numbered as a breadth-first walk meets them: first the root, then the targets of each
//! atom's pointers in turn, and any other atom whenever the walk runs out. So a pointer leads at most to the first atom
//! that no earlier one has led to. Many cells then are false outright, and the closure of a list is quadratic.

use std::ops::Range;
use std::rc::Rc;

use alnico_ir::{AtomKind, Command, FieldId, Relation, Time};

use super::{Grounded, Grounder, Matrix};
use crate::circuit::Lit;
use crate::translate::logic::{Direction, Ref};
use crate::{Levers, Options};

/// Fewer atoms are left to the comparison of neighbours, which also sorts those that no pointer tells apart.
const LEAST_ATOMS: usize = 6;

/// Which heaps to number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heaps {
    None,
    Static,
    /// Also those that change, by their first state.
    All,
}

/// A field that leads from each atom to one at most.
struct Pointer {
    field: FieldId,
    direction: Direction,
    cells: Matrix,
}

impl Heaps {
    /// A longer trace tends to start from an empty heap, whose numbering would break no symmetry.
    pub fn worth_numbering(command: &Command, options: &Options) -> Heaps {
        match command.time {
            _ if options.symmetry == 0 || !options.levers.has(Levers::CANONICAL_HEAPS) => Heaps::None,
            Time::Lasso(steps) if !options.unbounded && steps.max.is_some_and(|max| max <= 2) => Heaps::All,
            _ => Heaps::Static,
        }
    }
}

impl Grounder<'_> {
    /// Numbers the atoms of each class that a walk from one atom passes through. They then are no longer
    /// interchangeable. Gives what that asks of the first state.
    pub(super) fn number_heaps(&mut self, heaps: Heaps) -> Grounded<Vec<Lit>> {
        let mut constraints = Vec::new();
        let is_large = |class: &Range<u32>| class.len() >= LEAST_ATOMS && heaps != Heaps::None;
        for class in self.atoms.classes.clone().into_iter().filter(is_large) {
            for (root, fields) in self.closure_uses.pointers.clone() {
                let pointers = self.pointers_within(&class, &fields, heaps)?;
                if !pointers.is_empty()
                    && let Some(root) = self.root_within(&class, root, heaps)?
                {
                    constraints.extend(class.clone().skip(1).map(|atom| !root.get(atom.into())));
                    self.number_heap(&class, pointers, &mut constraints)?;
                    self.put_unused_atoms_last(&class)?;
                    self.atoms.classes.retain(|other| *other != class);
                    break;
                }
            }
        }
        Ok(constraints)
    }

    fn pointers_within(
        &mut self,
        class: &Range<u32>,
        fields: &[(FieldId, Direction)],
        heaps: Heaps,
    ) -> Grounded<Vec<Pointer>> {
        let mut pointers = Vec::new();
        for &(field, direction) in fields {
            if self.shapes[&field].determined & 0b10 != 0 && (heaps == Heaps::All || !self.model.fields[field].is_var) {
                let cells = Rc::unwrap_or_clone(self.relation(Relation::Field(field), 0)?);
                if self.words.is_concrete(&cells) && cells.get(cells.pack([class.start, class.start + 1])) != Lit::FALSE
                {
                    pointers.push(Pointer { field, direction, cells });
                }
            }
        }
        Ok(pointers)
    }

    fn root_within(&mut self, class: &Range<u32>, root: Ref, heaps: Heaps) -> Grounded<Option<Rc<Matrix>>> {
        let facts = self.logic.facts(root);
        if facts.looks_away || facts.is_dynamic && heaps != Heaps::All || self.is_vast(root) {
            return Ok(None);
        }
        Ok(Some(self.set(root)?).filter(|root| root.is_lone() && root.get(class.start.into()) != Lit::FALSE))
    }

    fn number_heap(
        &mut self,
        class: &Range<u32>,
        mut pointers: Vec<Pointer>,
        constraints: &mut Vec<Lit>,
    ) -> Grounded<()> {
        let mut is_met = vec![Lit::FALSE; class.len()];
        for from in 0..class.len() {
            is_met[from] = Lit::TRUE;
            for Pointer { field, direction, cells } in &mut pointers {
                // Against its direction a pointer leads to many atoms, which are met together.
                let earlier = is_met.clone();
                for to in from + 1..class.len() {
                    let (ends, may_be_met) = match direction {
                        Direction::Forward => ([from, to], earlier[to - 1]),
                        Direction::Backward => ([to, from], is_met[to - 1]),
                    };
                    let tuple = cells.pack(ends.map(|end| class.start + end as u32));
                    let Ok(place) = cells.cells.binary_search_by_key(&tuple, |cell| cell.0) else { continue };
                    constraints.push(self.circuit.implies(cells.cells[place].1, may_be_met));
                    if may_be_met != Lit::FALSE {
                        is_met[to] = self.circuit.or(is_met[to], cells.cells[place].1);
                    } else if !self.model.fields[*field].is_var {
                        cells.cells[place].1 = Lit::FALSE;
                    }
                }
            }
            self.control.check()?;
        }
        for Pointer { field, cells, .. } in pointers {
            self.relations.insert((Relation::Field(field), 0), Rc::new(cells.map(|_, cell| cell)));
        }
        self.forget_cached();
        Ok(())
    }

    fn put_unused_atoms_last(&mut self, class: &Range<u32>) -> Grounded<()> {
        let AtomKind::Object(top) = self.atoms.universe[self.atoms.universe.at(class.start as usize)] else {
            unreachable!("only objects are interchangeable")
        };
        if !self.model.sigs[top].is_var {
            let used = self.relation(Relation::Sig(top), 0)?;
            for atom in class.start..class.end - 1 {
                self.invariant.push(self.circuit.implies(used.get((atom + 1).into()), used.get(atom.into())));
            }
        }
        Ok(())
    }
}

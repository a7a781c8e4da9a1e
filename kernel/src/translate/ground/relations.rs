//! The variables behind each signature, field and root skolem.

use std::rc::Rc;

use alnico_ir::{FieldId, Relation, SigId, SigKind, with_stack};
use itertools::Itertools;

use super::matrix::{EVERY_INTEGER, Matrix, Tuple};
use super::{Grounded, Grounder};
use crate::circuit::{Lit, Number};
use crate::translate::logic::{Order, SkolemId};

impl Grounder<'_> {
    /// An atom keeps its place in the `extends` tree and can only come and go, so only a top-level signature has
    /// variables that change.
    pub(super) fn declare_hierarchy(&mut self) -> Grounded<()> {
        for builtin in [SigId::UNIV, SigId::INT, SigId::SEQ_INT, SigId::STRING] {
            let mut elements = self.atoms.sigs[builtin].owned.clone();
            match builtin {
                SigId::UNIV | SigId::INT if self.words.are_used() => elements.push(EVERY_INTEGER),
                SigId::SEQ_INT if self.words.are_used() => elements = self.list(0..self.sizes.max_seq.into())?,
                _ => {}
            }
            let atoms = self.constant(1, elements.into_iter().map(Tuple::from));
            self.relations.insert((Relation::Sig(builtin), 0), Rc::new(atoms));
        }
        let children = self.model.child_lists();
        for top in self.model.top_level_sigs() {
            let present = self.membership(top, self.model.sigs[top].is_var);
            self.declare_subtree(top, present, &children)?;
        }
        Ok(())
    }

    fn membership(&mut self, sig: SigId, is_dynamic: bool) -> Matrix {
        let atoms = &self.atoms.sigs[sig];
        // A `var` signature with a static exact descendant holds that descendant's atoms for good.
        let cells = atoms.possible.iter().map(|&atom| match atoms.owned.binary_search(&atom) {
            Ok(_) => (atom.into(), Lit::TRUE),
            Err(_) => (atom.into(), self.circuit.input(is_dynamic)),
        });
        Matrix::new(1, self.atom_bits, cells)
    }

    fn declare_subtree(
        &mut self,
        sig: SigId,
        atoms: Matrix,
        children: &alnico_ir::Arena<SigId, Vec<SigId>>,
    ) -> Grounded<()> {
        let (mut places, mut members) = (Vec::new(), Vec::new());
        for &child in &children[sig] {
            let place = self.membership(child, false);
            let open: Vec<_> = place.lits().filter(|&lit| lit != Lit::TRUE).collect();
            let room = i128::from(self.sizes.sigs[child].atoms) - (place.cells.len() - open.len()) as i128;
            self.invariant.push(!self.circuit.at_least(&open, room.max(0) + 1));
            let member = match self.model.sigs[child].is_var {
                true => place.map(|atom, lit| self.circuit.and(lit, atoms.get(atom))),
                false => place.clone(),
            };
            self.invariant.extend(member.cells.iter().map(|&(atom, lit)| self.circuit.implies(lit, atoms.get(atom))));
            places.extend(place.cells);
            members.extend_from_slice(&member.cells);
            self.check_limits(self.model.sigs[child].name.span)?;
            with_stack(|| self.declare_subtree(child, member, children))?;
        }
        for (_, lits) in places.into_iter().into_group_map().into_iter().sorted_unstable() {
            self.invariant.push(self.circuit.at_most_one(&lits));
            self.check_limits(self.model.sigs[sig].name.span)?;
        }
        if self.model.sigs[sig].is_abstract && !children[sig].is_empty() {
            let members = members.into_iter().into_group_map();
            for &(atom, lit) in &atoms.cells {
                self.invariant.push(self.circuit.any(members.get(&atom).into_iter().flatten().copied().chain([!lit])));
            }
        }
        let atoms = atoms.determining(self.is_lone_sig(sig).into());
        self.relations.insert((Relation::Sig(sig), 0), Rc::new(atoms));
        Ok(())
    }

    fn is_lone_sig(&self, sig: SigId) -> bool {
        matches!(self.model.sigs[sig].multiplicity, alnico_ir::Multiplicity::Lone | alnico_ir::Multiplicity::One)
    }

    /// Puts an order on interchangeable atoms in index order, and says whether it did. They then are no longer
    /// interchangeable. An enum under `util/ordering` and the snapshots of a path are in that order by definition.
    pub(super) fn fix_order(&mut self, order: Order, snapshots: Option<SigId>, breaks_symmetry: bool) -> bool {
        let (sig, atoms) = (&self.model.sigs[order.sig], self.atoms.sigs[order.sig].owned.clone());
        let (Some(&first), Some(&last), &[owner]) =
            (atoms.first(), atoms.last(), &self.atoms.sigs[order.owner].owned[..])
        else {
            return false;
        };
        let class = self.atoms.classes.iter().position(|class| *class == (first..last + 1));
        let is_library = self.model.modules[self.model.sigs[order.owner].name.module].is_library;
        let may_choose = breaks_symmetry || is_library && self.model.children(order.sig).next().is_none();
        let is_given = sig.is_enum && is_library || snapshots == Some(order.sig) || atoms.len() == 1;
        let is_free =
            [order.first, order.next].iter().all(|&field| !self.relations.contains_key(&(Relation::Field(field), 0)));
        if atoms != self.atoms.sigs[order.sig].possible || !is_free || !(is_given || class.is_some() && may_choose) {
            return false;
        }
        class.map(|class| self.atoms.classes.remove(class));
        let packer = self.constant(1, []);
        let pack = |atoms: &[u32]| packer.pack([&[owner], atoms].concat());
        let values = [
            (order.first, self.constant(2, [pack(&[first])])),
            (order.next, self.constant(3, atoms.windows(2).map(pack)).determining(0b110)),
        ];
        self.relations.extend(values.map(|(field, value)| ((Relation::Field(field), 0), Rc::new(value))));
        true
    }

    pub(super) fn constant(&self, arity: u32, tuples: impl IntoIterator<Item = Tuple>) -> Matrix {
        Matrix::new(arity, self.atom_bits, tuples.into_iter().map(|tuple| (tuple, Lit::TRUE)))
    }

    /// The relation's cells, `ahead` states from now.
    pub(super) fn relation(&mut self, relation: Relation, ahead: u32) -> Grounded<Rc<Matrix>> {
        if let Some(known) = self.relations.get(&(relation, ahead)) {
            return Ok(Rc::clone(known));
        }
        let matrix = match (relation, ahead) {
            (Relation::Sig(sig), 0) => self.declare_subset(sig)?,
            (Relation::Field(field), 0) => self.declare_field(field)?,
            _ => {
                let advance = if ahead == 1 { Self::primed } else { Self::primed_again };
                let earlier = with_stack(|| self.relation(relation, ahead - 1))?;
                self.map_words(&earlier, advance)?.map(|_, lit| advance(self, lit))
            }
        };
        Ok(Rc::clone(self.relations.entry((relation, ahead)).or_insert(Rc::new(matrix))))
    }

    /// A cell in the next state, with `Next` on its inputs alone.
    fn primed(&mut self, cell: Lit) -> Lit {
        let (gate, operands) = (self.circuit.gate(cell), self.circuit.operands(cell).to_vec());
        if operands.is_empty() || self.circuit.is_frozen(cell) {
            return self.circuit.next(cell);
        }
        let operands: Vec<_> = operands.into_iter().map(|operand| self.primed(operand)).collect();
        self.circuit.rebuild(gate, &operands).negated_if(cell.is_negated())
    }

    /// A copy that runs one state ahead, so that no constraint spans more than one step.
    fn primed_again(&mut self, cell: Lit) -> Lit {
        if self.circuit.is_frozen(cell) {
            return cell;
        }
        let copy = self.circuit.input(true);
        self.invariant.push(self.circuit.iff(copy, cell));
        self.circuit.next(copy)
    }

    /// Inputs for any relation within `ceiling` whose `determined` columns are. One such column of integers gets words.
    pub(super) fn variables(&mut self, ceiling: &Matrix, is_dynamic: bool, determined: u32) -> Grounded<Matrix> {
        if self.words.is_concrete(ceiling) {
            return Ok(ceiling.map(|_, _| self.circuit.input(is_dynamic)).determining(determined));
        }
        let widen = |element| if self.words.is_symbolic(element) { EVERY_INTEGER } else { element };
        let cells = ceiling.cells.iter().map(|cell| (ceiling.pack(ceiling.elements(cell.0).map(widen)), Lit::TRUE));
        let ceiling = self.merged(ceiling.arity, cells.collect());
        let holds_words =
            |&column: &u32| determined >> column & 1 == 1 && !self.words.is_column_concrete(&ceiling, column);
        let column = (0..ceiling.arity).rfind(holds_words);
        let ceiling = self.listed_in(&ceiling, (0..ceiling.arity).filter(|&other| Some(other) != column))?;
        let Some(column) = column else { return self.variables(&ceiling, is_dynamic, determined) };
        let mut cells = Vec::new();
        for &(tuple, _) in &ceiling.cells {
            let element = ceiling.element(tuple, column);
            if element == EVERY_INTEGER {
                let is_present = self.circuit.input(is_dynamic);
                let bits: Vec<_> = (0..self.sizes.bitwidth).map(|_| self.circuit.input(is_dynamic)).collect();
                // Else one instance would have many spellings.
                self.invariant.extend(bits.iter().map(|&bit| self.circuit.implies(bit, is_present)));
                cells.push((ceiling.replaced(tuple, column, self.word(Number::of_bits(bits))?), is_present));
            } else if !self.words.is_integer(element)
                || ceiling.get(ceiling.replaced(tuple, column, EVERY_INTEGER)) == Lit::FALSE
            {
                cells.push((tuple, self.circuit.input(is_dynamic)));
            }
        }
        Ok(self.merged(ceiling.arity, cells).determining(1 << column))
    }

    fn declare_subset(&mut self, id: SigId) -> Grounded<Matrix> {
        let sig = &self.model.sigs[id];
        let SigKind::Subset { parents, .. } = &sig.kind else { unreachable!("the hierarchy is declared first") };
        let mut ceiling = self.constant(1, []);
        for &parent in parents {
            ceiling = ceiling.zip(&*with_stack(|| self.relation(Relation::Sig(parent), 0))?, |_, _| Lit::TRUE);
        }
        self.variables(&ceiling, sig.is_var, self.is_lone_sig(id).into())
    }

    fn declare_field(&mut self, id: FieldId) -> Grounded<Matrix> {
        let (field, shape) = (&self.model.fields[id], self.shapes[&id]);
        if !self.being_declared.insert(id) {
            let message = format!("the declaration of `{}` depends on itself", field.name.text);
            return Err(alnico_ir::CommandError { message, span: field.name.span }.into());
        }
        let ceiling = self.ceiling(shape);
        let ceiling = self.closed_hull(ceiling).map_err(|failure| match failure {
            crate::Failure::Stopped(crate::Limit::Size { .. }) => {
                self.too_large(&format!("the field `{}`", field.name.text), field.name.span)
            }
            other => other,
        })?;
        self.place = field.name.span;
        self.variables(&ceiling, field.is_var, shape.determined)
    }

    pub(super) fn skolem(&mut self, id: SkolemId) -> Grounded<Rc<Matrix>> {
        if let Some(known) = self.skolems.get(&id) {
            return Ok(Rc::clone(known));
        }
        let skolem = &self.root_skolems[id];
        let ceiling = self.closed_hull(skolem.ceiling)?;
        let matrix = self.variables(&ceiling, false, skolem.determined)?;
        Ok(Rc::clone(self.skolems.entry(id).or_insert(Rc::new(matrix))))
    }
}

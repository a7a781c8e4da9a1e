//! The kinds of atom that each column of a set may hold.

use std::rc::Rc;

use alnico_ir::{BinaryOp, Type, with_stack};
use alnico_kernel::logic::{Node, Ref};
use itertools::Itertools;

use super::{Binding, Kind, Translator};

/// Each column is in ascending order.
pub type Columns = Rc<[Vec<Kind>]>;

/// Every tuple of kinds. For no columns, that is the empty one.
pub fn combinations(columns: &[Vec<Kind>]) -> impl Iterator<Item = Vec<Kind>> {
    columns.iter().map(|column| column.iter().copied()).multi_cartesian_product()
}

pub fn common(left: &[Kind], right: &[Kind]) -> Vec<Kind> {
    left.iter().copied().filter(|kind| right.binary_search(kind).is_ok()).collect()
}

pub fn united(left: &[Vec<Kind>], right: &[Vec<Kind>]) -> Vec<Vec<Kind>> {
    left.iter().zip(right).map(|(left, right)| left.iter().merge(right).dedup().copied().collect()).collect()
}

impl Translator<'_> {
    pub(super) fn columns(&mut self, set: Ref) -> Columns {
        let of_binding = |binding: &Binding| match binding {
            Binding::Atom(atom) => [vec![atom.kind]].into(),
            Binding::Set(family, _) => Rc::clone(&self.families[*family].columns),
        };
        let levels: Vec<Columns> = self.bindings.iter().map(of_binding).collect();
        self.columns_under(set, &levels)
    }

    fn columns_under(&mut self, set: Ref, levels: &[Columns]) -> Columns {
        let key = (set, self.free_levels(set).map(|level| Rc::clone(&levels[level])).collect());
        if let Some(known) = self.columns.get(&key) {
            return Rc::clone(known);
        }
        let mut columns = with_stack(|| self.work_out(set, levels));
        if columns.iter().any(Vec::is_empty) {
            columns.fill(Vec::new());
        }
        Rc::clone(self.columns.entry(key).or_insert(columns.into()))
    }

    fn work_out(&mut self, set: Ref, levels: &[Columns]) -> Vec<Vec<Kind>> {
        let of_type = |this: &Self, ty: &Type| (0..ty.arity as usize).map(|at| this.kinds.column(ty, at)).collect();
        let core = self.core;
        let mut of = |part| self.columns_under(part, levels).to_vec();
        match *core.node(set) {
            Node::Relation(relation, _) => of_type(self, &self.model.type_of(relation)),
            Node::Skolem(skolem) => self.columns_under(self.unscoped.frozen(skolem).1, &[]).to_vec(),
            Node::Var(level, _) => levels[usize::from(level)].to_vec(),
            Node::Empty(arity) => vec![Vec::new(); arity as usize],
            Node::Str(index) => vec![vec![Kind::String(index)]],
            Node::IntNext => vec![vec![Kind::INTEGER]; 2],
            Node::Atom(_) => vec![vec![Kind::INTEGER]],
            Node::Diagonal(atoms) => vec![of(atoms).remove(0); 2],
            Node::Transpose(pairs) => of(pairs).into_iter().rev().collect(),
            Node::Closure(pairs) => of(pairs),
            Node::If(_, then, otherwise) => united(&of(then), &of(otherwise)),
            Node::Binary(op, left, right) => combined(op, of(left), of(right)),
            Node::Gather(binder) => {
                let mut columns = of(binder.set);
                if self.core.arity(binder.body) > 0 {
                    let (level, mut levels) = (usize::from(binder.level), levels.to_vec());
                    levels.resize(levels.len().max(level + 1), Rc::default());
                    levels[level] = columns.clone().into();
                    columns.extend_from_slice(&self.columns_under(binder.body, &levels));
                }
                columns
            }
            _ => unreachable!("only a path has a history, and no other node is a set"),
        }
    }
}

fn combined(op: BinaryOp, mut left: Vec<Vec<Kind>>, mut right: Vec<Vec<Kind>>) -> Vec<Vec<Kind>> {
    let last = left.len() - 1;
    match op {
        BinaryOp::Union | BinaryOp::Override => united(&left, &right),
        BinaryOp::Intersection => left.iter().zip(&right).map(|(left, right)| common(left, right)).collect(),
        BinaryOp::Difference => left,
        BinaryOp::Product => [left, right].concat(),
        BinaryOp::Join => [&left[..last], &right[1..]].concat(),
        BinaryOp::Domain => {
            right[0] = common(&left[0], &right[0]);
            right
        }
        BinaryOp::Range => {
            left[last] = common(&left[last], &right[0]);
            left
        }
    }
}

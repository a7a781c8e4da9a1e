//! Instances and traces.

use std::sync::Arc;

use crate::{Arena, Atom, FieldId, Relation, SigId, Universe, VarId};

/// The value of a relation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TupleSet {
    arity: u32,
    /// The tuples one after another, sorted and distinct.
    atoms: Vec<Atom>,
}

/// A static instance is a trace of one state that loops to itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    pub universe: Arc<Universe>,
    /// Each is complete with the static relations.
    pub states: Vec<State>,
    /// The state that follows the last; `None` for a finite path or run.
    pub loop_to: Option<usize>,
    pub witnesses: Vec<Witness>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// Every signature, the built-in ones included. `Int` and `univ` lack the integers that the universe does not list.
    pub sigs: Arena<SigId, TupleSet>,
    /// Every field. The kernel leaves the defined ones empty, and the analyzer fills them in.
    pub fields: Arena<FieldId, TupleSet>,
}

/// A value that the solver chose for an existential variable.
///
/// A variable has as many as the bindings, calls and states it was chosen for. They are only candidates to the
/// evaluator, which cannot search all the values of a higher-order variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub var: VarId,
    pub value: TupleSet,
    /// `$label_x`, for a variable with nothing but conjunctions and existentials above it: a part of the instance.
    pub label: Option<String>,
}

impl Trace {
    /// The state at this position of the unrolled trace. A finite trace stays in its last state.
    pub fn state_at(&self, time: usize) -> usize {
        let length = self.states.len();
        match self.loop_to {
            Some(head) if time >= length => head + (time - head) % (length - head),
            _ => time.min(length - 1),
        }
    }
}

impl std::ops::Index<Relation> for State {
    type Output = TupleSet;

    fn index(&self, relation: Relation) -> &TupleSet {
        match relation {
            Relation::Sig(sig) => &self.sigs[sig],
            Relation::Field(field) => &self.fields[field],
        }
    }
}

impl TupleSet {
    /// Takes the tuples one after another, already sorted and distinct.
    pub fn from_sorted(arity: u32, atoms: Vec<Atom>) -> TupleSet {
        debug_assert!(atoms.chunks(arity as usize).is_sorted_by(|a, b| a < b));
        TupleSet { arity, atoms }
    }

    pub fn arity(&self) -> u32 {
        self.arity
    }

    /// The tuples one after another; for a set, its members.
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    pub fn tuples(&self) -> std::slice::ChunksExact<'_, Atom> {
        self.atoms.chunks_exact(self.arity as usize)
    }
}

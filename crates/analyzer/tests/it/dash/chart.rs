//! A statechart as plain data.

use itertools::Itertools;

/// A state, variable, buffer, event or transition, with one index out of two for each replicated state around it.
pub type Instance = (usize, Vec<u8>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Index {
    Own,
    Fixed(u8),
    Every,
}

pub type Reference = (usize, Vec<Index>);

#[derive(Debug, Default)]
pub struct State {
    pub parent: Option<usize>,
    pub is_default: bool,
    pub is_concurrent: bool,
    pub is_replicated: bool,
}

/// A variable, which is true or false, or an event.
#[derive(Debug)]
pub struct Member {
    pub owner: usize,
    pub is_env: bool,
}

#[derive(Debug)]
pub enum Value {
    Constant(bool),
    Of(Reference),
    Any,
}

/// A queue of the indices 0 and 1.
#[derive(Debug)]
pub struct Buffer {
    pub owner: usize,
    pub capacity: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Add(u8),
    AddFirst(u8),
    Remove,
    RemoveFirst,
}

/// Of one snapshot.
#[derive(Debug)]
pub enum Test {
    Variable(Reference, bool),
    IsEmpty(Reference, bool),
    StartsWith(Reference, u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occasion {
    Init,
    Invariant,
    Enter,
    Exit,
}

/// Asks that one of its tests holds, for each copy of its owner.
#[derive(Debug)]
pub struct Block {
    pub owner: usize,
    pub occasion: Occasion,
    pub tests: Vec<Test>,
}

#[derive(Debug)]
pub struct Transition {
    pub owner: usize,
    pub source: Reference,
    pub target: Reference,
    pub trigger: Option<Reference>,
    pub sends: Option<Reference>,
    pub guard: Option<Test>,
    pub writes: Vec<(Reference, Value)>,
    pub update: Option<(Reference, Operation)>,
}

#[derive(Debug, Default)]
pub struct Chart {
    pub states: Vec<State>,
    pub variables: Vec<Member>,
    pub events: Vec<Member>,
    pub buffers: Vec<Buffer>,
    pub blocks: Vec<Block>,
    pub transitions: Vec<Transition>,
}

pub fn instances((node, indices): &Reference, own: &[u8]) -> Vec<Instance> {
    let values = indices.iter().enumerate().map(|(level, index)| match *index {
        Index::Own => vec![own[level]],
        Index::Fixed(value) => vec![value],
        Index::Every => vec![0, 1],
    });
    values.multi_cartesian_product().map(|copy| (*node, copy)).collect()
}

pub fn only(reference: &Reference, own: &[u8]) -> Instance {
    instances(reference, own).remove(0)
}

impl Chart {
    /// The replicated states at or above a state, outermost first.
    pub fn copies(&self, state: usize) -> Vec<usize> {
        let upward = std::iter::successors(Some(state), |state| self.states[*state].parent);
        upward.filter(|state| self.states[*state].is_replicated).sorted().collect()
    }

    pub fn is_flat(&self) -> bool {
        self.states.iter().all(|state| !state.is_concurrent)
    }

    /// The instances of something that `owner` declares.
    pub fn each(&self, node: usize, owner: usize) -> Vec<Instance> {
        instances(&(node, vec![Index::Every; self.copies(owner).len()]), &[])
    }

    pub fn all(&self, members: &[Member], is_env: bool) -> Vec<Instance> {
        let wanted = members.iter().enumerate().filter(|(_, member)| member.is_env == is_env);
        wanted.flat_map(|(at, member)| self.each(at, member.owner)).collect()
    }

    pub fn all_buffers(&self) -> Vec<Instance> {
        self.buffers.iter().enumerate().flat_map(|(at, buffer)| self.each(at, buffer.owner)).collect()
    }
}

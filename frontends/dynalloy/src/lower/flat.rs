//! The program of one command with every call inlined.
//!
//! All state is explicit: a term reads it only through the variables of [`Slot`]s, also inside the functions it calls.

use alnico_ir::{Arena, Bound, FieldId, Model, Span, TermId, VarId, id_type};
use rustc_hash::FxHashMap;

use crate::program::RoutineId;

id_type!(SlotId);
id_type!(LoopId);

#[derive(Clone, Debug)]
pub struct Flat {
    pub slots: Arena<SlotId, Slot>,
    /// In the order of the text.
    pub loops: Arena<LoopId, Loop>,
    /// Holds of the first state, in which each parameter is within its bound.
    pub pre: TermId,
    pub body: Node,
    /// Over the first state (`now`) and the last (`next`). `None` for a `run`.
    pub post: Option<TermId>,
    /// For the variables of each slot: the slot, and whether it is the `next` one.
    pub(crate) by_variable: FxHashMap<VarId, (SlotId, bool)>,
}

/// One piece of state.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Unique within the program.
    pub name: String,
    pub origin: Origin,
    /// Stands for its value before a step; it also has the slot's type and place.
    pub now: VarId,
    /// Stands for its value after a step.
    pub next: VarId,
    /// Every value that it takes is within this.
    pub bound: Bound,
    /// Whether every complete run shows that the bound admits some value.
    pub is_inhabited: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Parameter,
    Local,
    /// An argument or a `\pre` value, kept because what it was computed from may change.
    Copy,
    /// A field that is assigned. Its first value is the field's own.
    Field(FieldId),
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub span: Span,
    pub is_while: bool,
    /// Whether a complete run may pass it by.
    pub is_optional: bool,
    /// Whether a run that leaves it may come to a loop again.
    pub may_loop_after: bool,
}

#[derive(Clone, Debug)]
pub enum Node {
    Step(Step),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    If(TermId, Label, Box<[Node; 2]>),
    /// A `while`, or without a condition `*` or `repeat`.
    Loop(LoopId, Option<TermId>, Box<Node>),
    /// The body of a called program, and the locals that end with it.
    Call(Label, Vec<SlotId>, Box<Node>),
}

/// An action, test or assignment, or the start of some locals. Slots that it does not write keep their values.
#[derive(Clone, Debug)]
pub struct Step {
    /// `None` if a log leaves it out.
    pub label: Option<Label>,
    /// These take any values within their bounds.
    pub chosen: Vec<SlotId>,
    /// These take the values of terms, which may read the next values of `chosen` and of earlier ones.
    pub defined: Vec<(SlotId, TermId)>,
    /// Over the values before and after. It keeps the `defined` ones within their declarations.
    pub guard: TermId,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    pub span: Span,
    /// The action or program that it calls.
    pub routine: Option<RoutineId>,
    /// The parameters passed by value.
    pub arguments: Vec<(String, TermId)>,
}

impl Label {
    pub(crate) fn new(text: impl Into<String>, span: Span) -> Label {
        Label { text: text.into(), span, routine: None, arguments: Vec::new() }
    }
}

impl Flat {
    pub(crate) fn add_slot(&mut self, slot: Slot) -> SlotId {
        let (now, next, id) = (slot.now, slot.next, self.slots.push(slot));
        self.by_variable.extend([(now, (id, false)), (next, (id, true))]);
        id
    }

    /// The slots that a term reads, each with whether that is its next value.
    pub fn reads<'f>(&'f self, model: &'f Model, term: TermId) -> impl Iterator<Item = (SlotId, bool)> {
        crate::terms::variables(model, term).filter_map(|var| self.by_variable.get(&var).copied())
    }

    /// The same for a step, without its label.
    pub fn step_reads<'f>(&'f self, model: &'f Model, step: &'f Step) -> impl Iterator<Item = (SlotId, bool)> {
        step.defined.iter().map(|(_, term)| *term).chain([step.guard]).flat_map(|term| self.reads(model, term))
    }
}

impl Step {
    pub fn writes(&self) -> impl Iterator<Item = SlotId> {
        self.chosen.iter().copied().chain(self.defined.iter().map(|(slot, _)| *slot))
    }
}

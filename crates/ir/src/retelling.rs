//! A trace told in the terms of the notation that it came from.
//!
//! Each front end builds a [`Retelling`]; every output format and the viewer read it without knowing the notation.

use crate::{Atom, FieldId, Relation, Span, TupleSet};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Retelling {
    /// The points in time that the user sees, in order. There is at least one.
    pub moments: Vec<Moment>,
    /// The moment that follows the last, if the trace loops.
    pub loop_to: Option<usize>,
    /// What happened between moments, in order.
    pub steps: Vec<Step>,
    /// Relations that only encode the notation, or that [`Moment::values`] shows better.
    pub hidden: Vec<Relation>,
    /// Better names for atoms of the encoding, such as events.
    pub atom_names: Vec<(Atom, String)>,
    /// The control states of a statechart, parents first; empty for other notations.
    pub chart: Vec<ChartState>,
    pub transitions: Vec<ChartTransition>,
    /// Where a whole run is one static instance: the relations that settle it, each with the first moment it bears on.
    pub decisions: Vec<(usize, FieldId)>,
    /// For a counterexample, as the evaluator's `blame` finds it.
    pub blame: Option<Blame>,
}

/// The part of an assertion that a counterexample breaks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blame {
    pub span: Span,
    /// Its value, which is true when it stands under a negation.
    pub is_true: bool,
    /// It has no value, and that leaves the whole assertion without one.
    pub is_undefined: bool,
    pub moment: usize,
    /// The variables around it.
    pub bindings: Vec<NamedValue>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    /// The state of the trace that gives the model's relations their values.
    pub state: usize,
    /// The notation's own variables. What a step changed is the difference between its two moments.
    pub values: Vec<NamedValue>,
    pub active: Vec<Occurrence>,
    /// The transitions of the statechart that could be taken next.
    pub enabled: Vec<Occurrence>,
    /// What the user may pick here to send the trace another way.
    pub choices: Vec<Choice>,
    /// A word on the moment itself, such as `stable`.
    pub remark: Option<String>,
}

/// A transition to take or an input to give: a value for a field in a state, with all that comes before kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub name: String,
    /// As in an [`Occurrence`].
    pub copy: Vec<Atom>,
    /// An input changes the state of its own moment, and there only `field`. A transition settles the next state.
    pub is_input: bool,
    pub field: FieldId,
    pub value: TupleSet,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedValue {
    pub name: String,
    pub value: TupleSet,
}

/// An action, statement, call, transition or big step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub name: String,
    pub span: Span,
    pub arguments: Vec<NamedValue>,
    /// The moment before.
    pub from: usize,
    /// The moment after: the same for a test, and `moments.len()` for the step that closes the loop.
    pub to: usize,
    /// The transitions of the statechart that it takes.
    pub taken: Vec<Occurrence>,
    /// Whether it is one round of a program's loop.
    pub is_iteration: bool,
    /// The steps it is made of, such as the body of a call.
    pub inner: Vec<Step>,
}

/// One copy of a control state or transition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// Into [`Retelling::chart`] or [`Retelling::transitions`].
    pub index: usize,
    /// The atom of each replicated state around it, outermost first.
    pub copy: Vec<Atom>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChartState {
    /// Unqualified.
    pub name: String,
    pub span: Span,
    pub parent: Option<usize>,
    pub is_default: bool,
    /// It runs beside its siblings instead of excluding them.
    pub is_concurrent: bool,
    /// The signature with one copy of this state per atom.
    pub replicated_by: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChartTransition {
    pub name: String,
    pub span: Span,
    pub from: usize,
    pub to: usize,
}

impl Retelling {
    /// One moment per state, and nothing said about the steps.
    pub fn plain(trace: &crate::Trace) -> Retelling {
        let moments = (0..trace.states.len()).map(|state| Moment { state, ..Moment::default() }).collect();
        Retelling { moments, loop_to: trace.loop_to, ..Retelling::default() }
    }
}

//! A model as a machine that a program can drive.

use alnico_ir::{FieldId, NamedValue, Note, Relation, TupleSet};
use alnico_kernel::{Control, Levers, Limit, Options, Pin, Run, Runner, Snapshot, Way};

use super::machinery::{Argument, Machinery};
use crate::solve::guarded;
use crate::{Fault, Instance, Spec};

/// More states or arguments than this are not listed.
const MOST_LISTED: usize = 100_000;

/// Takes the steps of a model one at a time, at the scope of one command.
///
/// ```
#[doc = include_str!("../../examples/lock.rs")]
/// ```
pub struct Stepper {
    pub(super) machinery: Machinery,
    pub(super) runner: Runner,
    pub(super) ways: Ways,
    pub(super) control: Control,
}

/// Says to the kernel that an action has some arguments.
pub(super) struct Ways {
    /// By action.
    pub arguments: Vec<Vec<Argument>>,
    /// The value of a flag that is set.
    set: TupleSet,
}

/// An action with its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    /// The name of its predicate or transition.
    pub name: String,
    /// In the order of its parameters.
    pub arguments: Vec<NamedValue>,
    action: usize,
}

impl Spec {
    /// `control` can stop any later call of the stepper.
    ///
    /// # Panics
    ///
    /// If there is no command at `index`.
    pub fn stepper(&self, index: usize, options: &Options, control: &Control) -> Result<Stepper, Fault> {
        guarded(self.commands()[index].span, control, |control| {
            // Any atom of a signature may then be in any of its children.
            let options = &Options { levers: options.levers.without(Levers::ALLOTMENT), ..options.clone() };
            let machinery = Machinery::of(self.problem(index, options)?)?;
            let (runner, arguments) = machinery.runner(true, options, control)?;
            let set = arguments.iter().flatten().next().map_or(TupleSet::empty(1), |it| runner.ceiling(it.is_observed));
            Ok(Stepper { machinery, runner, ways: Ways { arguments, set }, control: control.clone() })
        })
    }
}

impl Stepper {
    /// One for each fact that a finite run is not held to, such as fairness.
    pub fn notes(&self) -> &[Note] {
        &self.machinery.notes
    }

    /// All the first states, with the static relations and under every renaming.
    pub fn initial(&mut self) -> Result<Vec<Snapshot>, Fault> {
        let states = self.runner.initial(&[], MOST_LISTED, &self.control)?;
        self.within_limit(states)
    }

    /// All that can be taken in this state.
    pub fn enabled(&mut self, state: &Snapshot) -> Result<Vec<Offer>, Fault> {
        let mut offers = Vec::new();
        for (action, arguments) in self.ways.arguments.iter().enumerate() {
            let pins: Vec<_> = arguments.iter().map(|argument| of_step(argument.is_observed, &self.ways.set)).collect();
            let fields: Vec<_> = arguments.iter().map(|argument| argument.value).collect();
            for values in self.runner.choices(state, action, &pins, &fields, MOST_LISTED, &self.control)? {
                let named = arguments.iter().zip(values).map(|(it, value)| NamedValue { name: it.name.clone(), value });
                offers.push(Offer {
                    name: self.machinery.actions[action].name.text.clone(),
                    arguments: named.collect(),
                    action,
                });
            }
        }
        self.within_limit(offers)
    }

    /// The states that it can lead to: none if it is not enabled, and several if it leaves something open.
    pub fn take(&mut self, state: &Snapshot, offer: &Offer) -> Result<Vec<Snapshot>, Fault> {
        let way = self.ways.with(offer.action, offer.arguments.iter().map(|argument| &argument.value).enumerate());
        let states = self.runner.successors(state, &[way.action], &way.pins, MOST_LISTED, &self.control)?;
        self.within_limit(states)
    }

    /// A run from a first state, checked by the evaluator, for its [listing](Instance::listing).
    pub fn instance(&self, states: &[Snapshot]) -> Result<Instance, Fault> {
        self.machinery.instance(&self.runner, &Run { states: states.to_vec(), actions: Vec::new() }, &self.control)
    }

    /// Any one state, for its [listing](Instance::listing). Its defined fields are empty.
    pub fn view(&self, state: &Snapshot) -> Instance {
        Instance::new(self.machinery.runs.clone(), self.runner.trace(std::slice::from_ref(state)))
    }

    fn within_limit<T>(&self, listed: Vec<T>) -> Result<Vec<T>, Fault> {
        if listed.len() < MOST_LISTED {
            return Ok(listed);
        }
        let message =
            format!("there are {MOST_LISTED} possibilities or more; fix more of the state, or try a smaller scope");
        Err(Limit::Size { message, span: self.machinery.runs.heading().span }.into())
    }
}

impl Ways {
    /// Each value comes with the position of its argument.
    pub fn with<'a>(&'a self, action: usize, values: impl Iterator<Item = (usize, &'a TupleSet)>) -> Way<'a> {
        let pins = values.flat_map(|(position, value)| {
            let argument = &self.arguments[action][position];
            [of_step(argument.is_observed, &self.set), of_step(argument.value, value)]
        });
        Way { action, pins: pins.collect() }
    }
}

fn of_step(field: FieldId, value: &TupleSet) -> Pin<'_> {
    Pin { relation: Relation::Field(field), state: 0, value }
}

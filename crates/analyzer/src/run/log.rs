//! Whether some run of a model fits a log, which may leave out any part of any step.

use alnico_eval::Env;
use alnico_ir::{Decl, Note, Quantifier, Reads, Relation, Span, TupleSet};
use alnico_kernel::{Limit, Pin, Snapshot, Way};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Stepper;
use super::belief::Belief;
use super::naming::Naming;
use super::stepper::Ways;
use crate::{Fault, Listing};

/// A value by the names of its atoms.
pub type Tuples = Vec<Vec<String>>;

/// What a log says of one step, or of the first state.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// The name of the step's action.
    pub action: Option<String>,
    /// Some of its arguments.
    pub arguments: Vec<(String, Tuples)>,
    /// Some relations, as they are after it.
    pub state: Vec<(String, Tuples)>,
    /// Whether a name that is no relation is passed over. A trace that alnico wrote also lists functions and events.
    pub is_lenient: bool,
}

/// Why an entry cannot be judged.
#[derive(Debug, thiserror::Error)]
pub enum BadEntry {
    /// It names what the model does not have.
    #[error("{0}")]
    Malformed(String),
    /// A limit was reached.
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// An entry that no run can follow.
pub struct Mismatch {
    /// In words.
    pub reason: String,
    /// The guard that fails, if the action cannot be taken.
    pub guard: Option<Span>,
    /// A state that fits the log up to the entry, under the log's names. `None` if no first state does.
    pub before: Option<Listing>,
}

/// Follows a log through a model.
pub struct Validator {
    stepper: Stepper,
    relations: FxHashMap<String, Relation>,
    naming: Naming,
    /// `None` before the first entry.
    belief: Option<Belief>,
    passed_over: IndexSet<String>,
}

/// An action that an entry may stand for, with the values of some arguments by their positions.
type Reading = (usize, Vec<(usize, TupleSet)>);

impl From<Limit> for BadEntry {
    fn from(limit: Limit) -> BadEntry {
        BadEntry::Fault(limit.into())
    }
}

impl Validator {
    /// It starts before the first state.
    pub fn new(stepper: Stepper) -> Validator {
        let model = stepper.machinery.runs.model();
        let sigs = model.sigs.iter().map(|(id, sig)| (model.qualified(&sig.name), Relation::Sig(id)));
        let names = model.field_names();
        let fields = names.iter().map(|(id, name)| (name.clone(), Relation::Field(id)));
        let relations = sigs.chain(fields).collect();
        Validator { relations, stepper, naming: Naming::default(), belief: None, passed_over: IndexSet::new() }
    }

    /// Those of [`Stepper::notes`], and one for the names that lenient entries had in vain.
    pub fn notes(&self) -> Vec<Note> {
        let names = self.passed_over.iter().map(|name| format!("`{name}`")).join(", ");
        let message = format!("not compared with the model, which stores nothing by that name: {names}");
        let note = Note { code: "uncompared", message, span: self.stepper.machinery.runs.heading().span };
        self.stepper.notes().iter().cloned().chain((!names.is_empty()).then_some(note)).collect()
    }

    /// Begins a new run, whose first state has these values.
    pub fn start(&mut self, entry: &Entry) -> Result<Option<Mismatch>, BadEntry> {
        self.naming = Naming::default();
        let values = self.values(entry)?;
        self.begin(&values)
    }

    /// Takes one step. After a mismatch it stays where it was.
    pub fn step(&mut self, entry: &Entry) -> Result<Option<Mismatch>, BadEntry> {
        let (readings, values) = (self.readings(entry)?, self.values(entry)?);
        if self.belief.is_none() {
            let model = self.stepper.machinery.runs.model();
            let fixed = values.iter().filter(|(relation, _)| !model.is_var(*relation)).cloned().collect_vec();
            if let Some(mismatch) = self.begin(&fixed)? {
                return Ok(Some(mismatch));
            }
        }
        let Stepper { runner, ways, control, .. } = &mut self.stepper;
        let belief = self.belief.as_mut().expect("it has begun");
        match belief.advance(runner, &ways_of(ways, &readings, &values), control)? {
            true => Ok(None),
            false => self.mismatch(entry, &readings, &values).map(Some),
        }
    }

    fn begin(&mut self, values: &[(Relation, TupleSet)]) -> Result<Option<Mismatch>, BadEntry> {
        self.belief = Belief::start(&mut self.stepper.runner, &pins(values, 0), &self.stepper.control)?;
        let reason = "no first state of the model has these values".to_owned();
        Ok(self.belief.is_none().then_some(Mismatch { reason, guard: None, before: None }))
    }

    fn values(&mut self, entry: &Entry) -> Result<Vec<(Relation, TupleSet)>, BadEntry> {
        let (runner, problem, mut values) = (&self.stepper.runner, &self.stepper.machinery.runs, Vec::new());
        for (name, tuples) in &entry.state {
            let by_ending = || self.relations.iter().filter(|(known, _)| ends_in(known, name)).exactly_one().ok();
            match self.relations.get(name).or_else(|| Some(by_ending()?.1)) {
                Some(&relation) if !problem.model().is_defined(relation) => {
                    let value = self.naming.value(tuples, &problem.model().type_of(relation), runner, problem);
                    values
                        .push((relation, value.map_err(|cause| BadEntry::Malformed(format!("in `{name}`: {cause}")))?));
                }
                // A function follows from the rest.
                _ if entry.is_lenient => self.passed_over.extend((!name.starts_with('$')).then(|| name.clone())),
                Some(_) => {
                    return Err(BadEntry::Malformed(format!("`{name}` is a defined field, which cannot be observed")));
                }
                None => return Err(unknown("signature or field", name, self.relations.keys())),
            }
        }
        Ok(values)
    }

    fn readings(&mut self, entry: &Entry) -> Result<Vec<Reading>, BadEntry> {
        let Stepper { machinery, runner, ways: Ways { arguments, .. }, .. } = &self.stepper;
        let names = || machinery.actions.iter().map(|action| &action.name.text);
        let mut actions =
            names().positions(|known| entry.action.as_ref().is_none_or(|name| known == name)).collect_vec();
        if let (Some(name), true) = (&entry.action, actions.is_empty()) {
            actions = names().positions(|known| ends_in(known, name)).collect();
            if actions.is_empty() {
                return Err(unknown("action", name, names()));
            }
        }
        let (mut readings, mut failure) = (Vec::new(), None);
        for action in actions {
            let read = |(name, tuples): &(String, Tuples)| {
                let Some(position) = arguments[action].iter().position(|argument| argument.name == *name) else {
                    return (!entry.is_lenient)
                        .then(|| Err(unknown("argument", name, arguments[action].iter().map(|it| &it.name))));
                };
                let value = self.naming.value(tuples, &arguments[action][position].ty, runner, &machinery.runs);
                Some(
                    value
                        .map(|value| (position, value))
                        .map_err(|cause| BadEntry::Malformed(format!("in `{name}`: {cause}"))),
                )
            };
            match entry.arguments.iter().filter_map(read).collect() {
                Ok(values) => readings.push((action, values)),
                Err(error) => failure = Some(error),
            }
        }
        failure.filter(|_| readings.is_empty()).map_or(Ok(readings), Err)
    }

    fn mismatch(
        &mut self,
        entry: &Entry,
        readings: &[Reading],
        values: &[(Relation, TupleSet)],
    ) -> Result<Mismatch, BadEntry> {
        let step = entry.action.as_ref().map_or("no action".to_owned(), |action| format!("`{action}` cannot"));
        let can = if entry.action.is_some() { step } else { step + " can" };
        let state = self.belief.as_ref().expect("it has begun").some_state().clone();
        let (mut reason, mut guard) = (format!("{can} be taken here"), None);
        if self.can_follow(readings, &[])? {
            reason = format!("{can} lead to these values together");
            for (position, (relation, _)) in values.iter().enumerate().rev() {
                if !self.can_follow(readings, &values[position..=position])? {
                    let name = &self.stepper.machinery.runs.model().name(*relation).text;
                    reason = format!("{can} lead to this value of `{name}`");
                }
            }
        } else if entry.action.is_some() {
            guard = self.failing_guard(&state, &readings[0]);
        }
        let mut before = self.stepper.view(&state).listing();
        for (atom, name) in self.naming.names() {
            before.rename(atom, &name);
        }
        Ok(Mismatch { reason, guard, before: Some(before) })
    }

    fn can_follow(&mut self, readings: &[Reading], values: &[(Relation, TupleSet)]) -> Result<bool, Limit> {
        let Stepper { runner, ways, control, .. } = &mut self.stepper;
        self.belief.as_mut().expect("it has begun").allows(runner, &ways_of(ways, readings, values), control)
    }

    /// The first conjunct about the present state that no values of the open arguments meet, with those before it.
    fn failing_guard(&self, state: &Snapshot, (action, values): &Reading) -> Option<Span> {
        let Stepper { machinery, runner, ways: Ways { arguments, .. }, .. } = &self.stepper;
        let (mut model, mut reads, mut env) = (machinery.runs.model().clone(), Reads::default(), Env::default());
        for (position, value) in values {
            env = arguments[*action][*position].variable.map_or(env.clone(), |var| env.with(var, value.clone()));
        }
        let open = |decl: &Decl| Decl {
            vars: decl.vars.iter().copied().filter(|&var| env.get(var).is_none()).collect(),
            ..decl.clone()
        };
        let open =
            machinery.actions[*action].parameters.iter().map(open).filter(|decl| !decl.vars.is_empty()).collect_vec();
        let mut unfoldings = 0..MOST_UNFOLDINGS;
        let looks_ahead = |model: &_, term| Reads::default().of(model, term).lookahead() > 0;
        let mut guards = model.conjuncts(machinery.actions[*action].body, |model, term| {
            looks_ahead(model, term) && unfoldings.next().is_some()
        });
        guards.retain(|&guard| reads.of(&model, guard).lookahead() == 0);
        let so_far = |count| {
            let all = model.conjoin(guards[..count].to_vec());
            model.quantified(Quantifier::Some, open.clone(), all)
        };
        let prefixes = (1..=guards.len()).map(so_far).collect_vec();
        let (problem, trace) = (&machinery.runs, runner.trace(std::slice::from_ref(state)));
        let mut evaluator =
            alnico_eval::Evaluator::new(&model, problem.command(), problem.sizes(), problem.semantics(), &trace);
        let failing = prefixes.iter().position(|&prefix| evaluator.holds(prefix, &env, 0) == Ok(false))?;
        Some(model.terms.span(guards[failing])).filter(|span| !span.is_generated())
    }
}

/// Calls are opened this many times at most, which ends recursion.
const MOST_UNFOLDINGS: usize = 100;

/// The ways to take a step that leads to the values.
fn ways_of<'a>(ways: &'a Ways, readings: &'a [Reading], values: &'a [(Relation, TupleSet)]) -> Vec<Way<'a>> {
    let way = |(action, arguments): &'a Reading| {
        let mut way = ways.with(*action, arguments.iter().map(|(position, value)| (*position, value)));
        way.pins.extend(pins(values, 1));
        way
    };
    readings.iter().map(way).collect()
}

fn pins(values: &[(Relation, TupleSet)], state: usize) -> Vec<Pin<'_>> {
    values.iter().map(|(relation, value)| Pin { relation: *relation, state, value }).collect()
}

/// Dash+ joins the names of the states around a variable or transition with `_`, and shows only the last of them.
fn ends_in(known: &str, name: &str) -> bool {
    let name = name.strip_prefix("env ").unwrap_or(name);
    known.strip_suffix(&name.replace('/', "_")).is_some_and(|start| start.is_empty() || start.ends_with('_'))
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a String>) -> BadEntry {
    let near = alnico_alloy::closest(name, known.map(String::as_str)).map(|near| format!("; did you mean `{near}`?"));
    BadEntry::Malformed(format!("there is no {what} `{name}`{}", near.unwrap_or_default()))
}

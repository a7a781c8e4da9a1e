//! The named values of an instance.

use std::time::{Duration, Instant};

use alnico_eval::Env;
use alnico_ir::{FieldId, Function, Relation, Retelling, SigId, SigKind, TupleSet};
use itertools::Itertools;

use crate::Instance;

/// Functions are listed as a courtesy, so those that are too slow or too large are left out.
const FUNCTION_TIME: Duration = Duration::from_secs(1);
const MAX_FUNCTION_TUPLES: usize = 10_000;

/// Something that has a name and a value.
#[derive(Clone, Debug)]
pub struct Row {
    /// Unique within the listing.
    pub name: String,
    /// Where it comes from.
    pub kind: RowKind,
    /// Whether it may differ between moments.
    pub is_var: bool,
    /// Whether it belongs to a library module, the metamodel or the notation's encoding.
    pub is_hidden: bool,
    /// One for each moment, or one for all.
    values: Vec<Option<TupleSet>>,
}

/// Where a [`Row`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    /// A signature.
    Sig(SigId),
    /// A field, whole.
    Field(FieldId),
    /// One of the notation's own, such as a program variable.
    Variable,
    /// The value of an existential variable.
    Witness,
    /// A function without parameters.
    Function,
}

/// How a row differs between two moments.
pub struct Change<'a> {
    /// What changed.
    pub row: &'a Row,
    /// Its new value.
    pub value: &'a TupleSet,
    /// The tuples that it gained.
    pub added: TupleSet,
    /// The tuples that it lost.
    pub removed: TupleSet,
}

impl Row {
    /// `None` where a variable is out of scope, or a function is undefined.
    pub fn at(&self, moment: usize) -> Option<&TupleSet> {
        self.values.get(if self.is_var { moment } else { 0 })?.as_ref()
    }
}

/// Signatures, fields, the notation's variables, witnesses, then `functions`, which have a value for each state.
pub(super) fn all_rows(instance: &Instance, story: &Retelling, functions: Vec<Row>) -> Vec<Row> {
    let (problem, trace) = (instance.problem(), instance.trace());
    let mut rows = relation_rows(instance, story);
    rows.extend(variable_rows(story));
    for witness in trace.witnesses.iter().filter(|_| problem.program().is_none()) {
        let Some(name) = witness.label.clone() else { continue };
        let values = vec![Some(witness.value.clone())];
        rows.push(Row { name, kind: RowKind::Witness, is_var: false, is_hidden: false, values });
    }
    for mut row in functions {
        if row.is_var {
            row.values = story.moments.iter().map(|moment| row.values[moment.state].clone()).collect();
        }
        rows.push(row);
    }
    make_names_unique(&mut rows);
    rows
}

fn relation_rows(instance: &Instance, story: &Retelling) -> Vec<Row> {
    let (model, trace) = (instance.problem().model(), instance.trace());
    let field_names = model.field_names();
    let row = |relation: Relation| {
        let declared = model.name(relation);
        let (name, kind, sig) = match relation {
            Relation::Sig(id) => (model.qualified(declared), RowKind::Sig(id), Some(id)),
            Relation::Field(id) => {
                (field_names[id].clone(), RowKind::Field(id), model.fields[id].owner.map(|owner| owner.sig))
            }
        };
        let is_internal = |sig: SigId| {
            let sig = &model.sigs[sig];
            sig.is_meta
                || sig.kind == SigKind::Builtin
                || sig.name.is_private && model.modules[sig.name.module].is_library
        };
        let is_hidden = story.hidden.contains(&relation) || sig.is_some_and(is_internal);
        let is_var = model.is_var(relation) || !trace.states.iter().map(|state| &state[relation]).all_equal();
        let moments = story.moments.iter().take(if is_var { usize::MAX } else { 1 });
        let values = moments.map(|moment| Some(trace.states[moment.state][relation].clone())).collect();
        Row { name, kind, is_var, is_hidden, values }
    };
    model.relations().map(row).collect()
}

fn variable_rows(story: &Retelling) -> Vec<Row> {
    let names = story.moments.iter().flat_map(|moment| &moment.values).map(|named| &named.name).unique();
    let row = |name: &String| {
        let value =
            |moment: &alnico_ir::Moment| moment.values.iter().rfind(|it| it.name == *name).map(|it| it.value.clone());
        let values = story.moments.iter().map(value).collect();
        Row { name: name.clone(), kind: RowKind::Variable, is_var: true, is_hidden: false, values }
    };
    names.map(row).collect()
}

/// The user's functions without parameters, by state, and how many more laps it takes to show all their values.
pub(super) fn function_rows(instance: &Instance) -> (Vec<Row>, usize) {
    let (model, trace) = (instance.problem().model(), instance.trace());
    let is_listed = |function: &&Function| {
        let Function { name, parameters, result, .. } = function;
        let is_users = !name.span.is_generated() && !model.modules[name.module].is_library;
        is_users && parameters.is_empty() && result.is_some() && !name.is_private
    };
    let functions: Vec<&Function> = model.functions.values().filter(is_listed).collect();
    if functions.is_empty() {
        return (Vec::new(), 0);
    }
    let started = Instant::now();
    let is_late = || started.elapsed() > FUNCTION_TIME;
    let mut evaluator = instance.problem().evaluator(trace).stop_when(&is_late);
    let (length, period) = (trace.states.len(), trace.loop_to.map_or(0, |head| trace.states.len() - head));
    let mut laps = functions.iter().map(|function| evaluator.laps_to_settle(function.body)).max().unwrap_or(0) as usize;
    let mut values: Vec<Vec<Option<TupleSet>>> = Vec::new();
    for function in &functions {
        let times = 0..length + laps * period;
        values.push(
            times
                .map(|time| {
                    evaluator
                        .tuples(function.body, &Env::default(), time)
                        .ok()
                        .filter(|value| value.len() <= MAX_FUNCTION_TUPLES)
                })
                .collect(),
        );
    }
    let repeats = |lap: usize, values: &Vec<_>| {
        let start = length + (lap - 1) * period;
        values[start..start + period] == values[start - period..start]
    };
    while laps > 0 && values.iter().all(|values| repeats(laps, values)) {
        laps -= 1;
    }
    let rows = functions.into_iter().zip(values).filter(|(_, values)| values.iter().any(Option::is_some));
    let rows = rows.map(|(function, values)| {
        let name = format!("${}", model.qualified(&function.name));
        Row { name, kind: RowKind::Function, is_var: !values.iter().all_equal(), is_hidden: false, values }
    });
    (rows.collect(), laps)
}

/// Shown rows have first claim on a name.
fn make_names_unique(rows: &mut [Row]) {
    let mut taken = rustc_hash::FxHashSet::default();
    for row in rows.iter_mut().sorted_by_key(|row| row.is_hidden) {
        let mut candidates =
            std::iter::once(row.name.clone()).chain((2..).map(|count| format!("{}_{count}", row.name)));
        row.name = candidates.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
}

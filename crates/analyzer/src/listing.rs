//! An instance under the names that the user knows: what every output format shows.

use std::time::{Duration, Instant};

use alnico_eval::Env;
use alnico_ir::{Arena, Atom, CommandKind, FieldId, Function, Relation, Retelling, SigId, SigKind, Step, TupleSet};
use itertools::Itertools;

use crate::narrator::Narrator;
use crate::{Instance, names};

/// Functions are listed as a courtesy, so those that are too slow or too large are left out.
const FUNCTION_TIME: Duration = Duration::from_secs(1);
const MAX_FUNCTION_TUPLES: usize = 10_000;

/// The named values of an instance at each moment, and the steps between the moments.
pub struct Listing {
    /// What is listed. Its loop is unrolled further if a function that looks into the past differs on a later lap.
    pub instance: Instance,
    /// Signatures, fields, the notation's variables, witnesses, then functions without parameters.
    pub rows: Vec<Row>,
    /// Its outermost steps lead from each moment to the next without a gap; one that is not known has no name.
    pub story: Retelling,
    atom_sigs: Arena<Atom, SigId>,
    atom_names: Arena<Atom, (String, usize)>,
}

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

impl Listing {
    pub(crate) fn of(instance: &Instance) -> Listing {
        let (functions, laps) = function_rows(instance);
        let instance = instance.unrolled(laps);
        let (problem, trace) = (instance.problem(), instance.trace());
        let mut story = problem.lowered.retell(&instance).unwrap_or_else(|| retell_plainly(&instance));
        fill_gaps(&mut story, problem.command().is_lasso());

        let mut rows = relation_rows(&instance, &story);
        rows.extend(variable_rows(&story));
        for witness in trace.witnesses.iter().filter(|_| problem.lowered.has_plain_goal()) {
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

        let atom_sigs = names::atom_sigs(problem.model(), trace);
        let mut atom_names = names::atom_names(problem.model(), trace, &atom_sigs);
        story.atom_names.iter().for_each(|(atom, name)| atom_names[*atom].0.clone_from(name));
        Listing { instance, rows, story, atom_sigs, atom_names }
    }

    /// `A$0`, `-3` or `"text"`.
    pub fn atom_name(&self, atom: Atom) -> &str {
        &self.atom_names[atom].0
    }

    /// Its place in the order of atoms' names.
    pub fn atom_rank(&self, atom: Atom) -> usize {
        self.atom_names[atom].1
    }

    /// The most specific signature that the atom is in.
    pub fn atom_sig(&self, atom: Atom) -> SigId {
        self.atom_sigs[atom]
    }

    /// `A` in the root module, `alias/A` elsewhere.
    pub fn sig_name(&self, sig: SigId) -> String {
        let model = self.instance.problem().model();
        names::qualified(model, &model.sigs[sig].name)
    }

    /// The rows that are not hidden.
    pub fn shown(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| !row.is_hidden)
    }

    /// The row with this name.
    pub fn row(&self, name: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.name == name)
    }

    /// The tuples of a value, in the order of their atoms' names.
    pub fn sorted<'a>(&self, value: &'a TupleSet) -> Vec<&'a [Atom]> {
        let ranks = |tuple: &'a [Atom]| tuple.iter().map(|&atom| self.atom_names[atom].1);
        value.tuples().sorted_by(|a, b| ranks(a).cmp(ranks(b))).collect()
    }

    /// The tuples of a value, by name.
    pub fn named(&self, value: &TupleSet) -> Vec<Vec<&str>> {
        let name = |tuple: &[Atom]| tuple.iter().map(|&atom| self.atom_name(atom)).collect();
        self.sorted(value).into_iter().map(name).collect()
    }

    /// The steps that are not made of others, in order.
    pub fn innermost_steps(&self) -> Vec<&Step> {
        let (mut steps, mut pending) = (Vec::new(), self.story.steps.iter().rev().collect_vec());
        while let Some(step) = pending.pop() {
            steps.extend(step.inner.is_empty().then_some(step));
            pending.extend(step.inner.iter().rev());
        }
        steps
    }

    /// Whether there are states to speak of.
    pub fn is_timed(&self) -> bool {
        !self.story.steps.is_empty() || !self.story.chart.is_empty()
    }

    /// The moment that a step leads to: for the one that closes the loop, its head.
    pub fn target(&self, step: &Step) -> usize {
        self.story.loop_to.filter(|_| step.to == self.story.moments.len()).unwrap_or(step.to)
    }

    /// The shown rows whose value at `to` is not the one at `from`.
    pub fn changes(&self, from: usize, to: usize) -> Vec<Change<'_>> {
        let changed = self.shown().filter(|row| row.at(from) != row.at(to));
        let changes = changed.filter_map(|row| {
            let value = row.at(to)?;
            let nothing = TupleSet::empty(value.arity());
            let old = row.at(from).filter(|old| old.arity() == value.arity()).unwrap_or(&nothing);
            Some(Change { row, value, added: value.difference(old), removed: old.difference(value) })
        });
        changes.collect()
    }
}

fn retell_plainly(instance: &Instance) -> Retelling {
    let (problem, trace) = (instance.problem(), instance.trace());
    let mut story = Retelling::plain(trace);
    if let Some(narrator) = problem.narrator.get_or_init(|| Narrator::new(problem)) {
        story.steps = narrator.steps(problem, trace);
    }
    if problem.command().kind == CommandKind::Check {
        let blame = problem.evaluator(trace).blame(problem.command().formula, &Env::default(), 0);
        story.blame = Some(blame).filter(|blame| !blame.span.is_generated());
    }
    story
}

fn fill_gaps(story: &mut Retelling, is_lasso: bool) {
    let end = story.moments.len() - usize::from(!is_lasso);
    let unnamed = |from| Step { from, to: from + 1, ..Step::default() };
    let (mut steps, mut reached) = (Vec::new(), 0);
    for step in std::mem::take(&mut story.steps) {
        steps.extend((reached..step.from).map(unnamed));
        reached = reached.max(step.to);
        steps.push(step);
    }
    steps.extend((reached..end).map(unnamed));
    story.steps = steps;
}

fn relation_rows(instance: &Instance, story: &Retelling) -> Vec<Row> {
    let (model, trace) = (instance.problem().model(), instance.trace());
    let field_names = names::field_names(model);
    let row = |relation: Relation| {
        let declared = model.name(relation);
        let (name, kind, sig) = match relation {
            Relation::Sig(id) => (names::qualified(model, declared), RowKind::Sig(id), Some(id)),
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
fn function_rows(instance: &Instance) -> (Vec<Row>, usize) {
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
        let name = format!("${}", names::qualified(model, &function.name));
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

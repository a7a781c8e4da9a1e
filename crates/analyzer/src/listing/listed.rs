//! The values and steps of an instance, and how to look them up.

use alnico_ir::{Atom, AtomNames, Relation, Retelling, SigId, Step, TupleSet};
use itertools::Itertools;

use super::rows::{Change, Row, all_rows, function_rows};
use super::story::story;
use crate::Instance;

/// The named values of an instance at each moment, and the steps between the moments.
pub struct Listing {
    /// What is listed. Its loop is unrolled further if a function that looks into the past differs on a later lap.
    pub instance: Instance,
    /// Signatures, fields, the notation's variables, witnesses, then functions without parameters.
    pub rows: Vec<Row>,
    /// Its outermost steps lead from each moment to the next without a gap; one that is not known has no name.
    pub story: Retelling,
    atoms: AtomNames,
}

impl Instance {
    /// Its atoms, values and steps under the names that the user knows.
    pub fn listing(&self) -> Listing {
        let started = std::time::Instant::now();
        let listing = crate::with_large_stack(|| Listing::of(self));
        tracing::debug!(elapsed = ?started.elapsed(), "listed");
        listing
    }
}

impl Listing {
    fn of(instance: &Instance) -> Listing {
        let (functions, laps) = function_rows(instance);
        let instance = instance.unrolled(laps);
        let (story, trace) = (story(&instance), instance.trace());
        let rows = all_rows(&instance, &story, functions);
        // An atom keeps its place in the tree, so a signature may be read in any state.
        let mut atoms = AtomNames::new(instance.problem().model(), &trace.universe, |relation| match relation {
            Relation::Sig(sig) => TupleSet::from_unsorted(
                1,
                trace.states.iter().flat_map(|state| state.sigs[sig].atoms()).copied().collect(),
            ),
            Relation::Field(field) => trace.states[0].fields[field].clone(),
        });
        for (atom, name) in &story.atom_names {
            atoms.rename(*atom, name);
        }
        Listing { instance, rows, story, atoms }
    }

    pub(crate) fn rename(&mut self, atom: Atom, name: &str) {
        self.atoms.rename(atom, name);
    }

    /// `A$0`, `-3` or `"text"`.
    pub fn atom_name(&self, atom: Atom) -> &str {
        self.atoms.name(atom)
    }

    /// Its place in the order of atoms' names.
    pub fn atom_rank(&self, atom: Atom) -> usize {
        self.atoms.rank(atom)
    }

    /// The most specific signature that the atom is in.
    pub fn atom_sig(&self, atom: Atom) -> SigId {
        self.atoms.sig(atom)
    }

    /// `A` in the root module, `alias/A` elsewhere.
    pub fn sig_name(&self, sig: SigId) -> String {
        let model = self.instance.problem().model();
        model.qualified(&model.sigs[sig].name)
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
        let ranks = |tuple: &'a [Atom]| tuple.iter().map(|&atom| self.atoms.rank(atom));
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

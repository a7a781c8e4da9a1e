//! What atoms, signatures and fields are called, in traces, lemmas and exports alike.

use std::sync::Arc;

use elsa::sync::FrozenMap;
use rustc_hash::FxHashMap;

use crate::{
    Arena, Atom, AtomKind, Field, FieldId, Id, Model, ModuleId, Name, Relation, SigId, SigKind, TupleSet, Universe,
};

/// `A$0`, `A$1`, ... after the most specific signature. Numbers and quoted strings stand for themselves.
pub struct AtomNames {
    universe: Arc<Universe>,
    /// Each of these has an element for each listed atom.
    sigs: Vec<SigId>,
    names: Vec<String>,
    ranks: Vec<usize>,
    /// Those of the unlisted integers that have been asked for.
    numerals: FrozenMap<Atom, String>,
}

impl Model {
    /// `A` in the root module, `alias/A` elsewhere.
    pub fn qualified(&self, name: &Name) -> String {
        match name.module {
            ModuleId::ROOT => name.text.clone(),
            module => format!("{}/{}", self.modules[module].alias, name.text),
        }
    }

    /// `f`, or `A<:f` when the name alone would be ambiguous.
    pub fn field_names(&self) -> Arena<FieldId, String> {
        let mut uses: FxHashMap<&str, u32> = FxHashMap::default();
        for name in self.relations().map(|relation| self.name(relation)) {
            *uses.entry(&name.text).or_default() += 1;
        }
        let name = |field: &Field| match field.owner.filter(|_| uses[field.name.text.as_str()] > 1) {
            Some(owner) => format!("{}<:{}", self.qualified(&self.sigs[owner.sig].name), field.name.text),
            None => field.name.text.clone(),
        };
        self.fields.values().map(name).collect()
    }
}

impl AtomNames {
    /// `known` gives the tuples that a relation is known to hold at some time. The atoms of an ordered signature are
    /// numbered in order, and those in `univ` before the rest.
    pub fn new(model: &Model, universe: &Arc<Universe>, known: impl Fn(Relation) -> TupleSet) -> AtomNames {
        let sigs = most_specific_sigs(model, universe, &known);
        let (mut names, mut ranks) = (vec![String::new(); universe.len()], Vec::from_iter(0..universe.len()));
        let mut counts: FxHashMap<SigId, (String, usize)> = FxHashMap::default();
        let mut sequence = in_declared_orders(model, &known);
        let ordered_count = sequence.len();
        sequence.extend(known(Relation::Sig(SigId::UNIV)).atoms().iter().copied().chain(universe.ids()));
        for (turn, atom) in sequence.into_iter().enumerate() {
            let Some(position) = universe.position(atom).filter(|&position| names[position].is_empty()) else {
                continue;
            };
            names[position] = match &universe[atom] {
                AtomKind::Int(number) => number.to_string(),
                AtomKind::Str(text) => quoted(text),
                AtomKind::Object(top) => {
                    let sig = sigs[position];
                    let group = if turn < ordered_count { *top } else { sig };
                    ranks[position] = group.index() * 3 * universe.len() + turn;
                    let (prefix, count) =
                        counts.entry(sig).or_insert_with(|| (model.qualified(&model.sigs[sig].name), 0));
                    *count += 1;
                    format!("{prefix}${}", *count - 1)
                }
            };
        }
        AtomNames { universe: Arc::clone(universe), sigs, names, ranks, numerals: FrozenMap::new() }
    }

    pub fn name(&self, atom: Atom) -> &str {
        match self.universe.position(atom) {
            Some(position) => &self.names[position],
            None => self.numerals.insert_with(atom, || self.universe.integer(atom).unwrap_or_default().to_string()),
        }
    }

    /// Its place in the order in which values are shown.
    pub fn rank(&self, atom: Atom) -> usize {
        self.universe.position(atom).map_or(atom, |position| self.universe.at(self.ranks[position])).index()
    }

    /// The most specific signature that it is known to be in.
    pub fn sig(&self, atom: Atom) -> SigId {
        self.universe.position(atom).map_or(SigId::INT, |position| self.sigs[position])
    }

    /// An integer keeps its name.
    pub fn rename(&mut self, atom: Atom, name: &str) {
        if let Some(position) = self.universe.position(atom) {
            name.clone_into(&mut self.names[position]);
        }
    }
}

fn most_specific_sigs(model: &Model, universe: &Universe, known: impl Fn(Relation) -> TupleSet) -> Vec<SigId> {
    let top = |kind: &AtomKind| match kind {
        AtomKind::Int(_) => SigId::INT,
        AtomKind::Str(_) => SigId::STRING,
        AtomKind::Object(sig) => *sig,
    };
    let mut sigs: Vec<SigId> = universe.values().map(top).collect();
    let children = model.child_lists();
    let mut pending: Vec<SigId> = model.top_level_sigs().flat_map(|sig| children[sig].clone()).collect();
    while let Some(sig) = pending.pop() {
        for position in known(Relation::Sig(sig)).atoms().iter().filter_map(|&atom| universe.position(atom)) {
            sigs[position] = sig;
        }
        pending.extend(&children[sig]);
    }
    sigs
}

/// The atoms of each signature under `util/ordering`, first to last.
fn in_declared_orders(model: &Model, known: impl Fn(Relation) -> TupleSet) -> Vec<Atom> {
    let mut atoms = Vec::new();
    for (id, field) in model.fields.iter() {
        let module = &model.modules[field.name.module];
        let is_declared = |sig: &SigId| model.sigs[*sig].kind != SigKind::Builtin;
        if !module.is_library
            || module.path != "util/ordering"
            || field.ty.arity != 3
            || !module.arguments.iter().all(is_declared)
        {
            continue;
        }
        let edges = known(Relation::Field(id));
        let next: FxHashMap<Atom, Atom> = edges.tuples().map(|edge| (edge[1], edge[2])).collect();
        let targets = edges.column(2);
        let first = next.keys().copied().find(|&atom| !targets.contains(&[atom]));
        atoms.extend(std::iter::successors(first, |atom| next.get(atom).copied()).take(next.len() + 1));
    }
    atoms
}

/// As the literal is written in a model.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

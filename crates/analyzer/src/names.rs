//! What atoms, signatures and fields are called.

use alnico_ir::{Arena, Atom, AtomKind, FieldId, Id, Model, ModuleId, Name, SigId, SigKind, Trace};
use rustc_hash::FxHashMap;

/// `A` in the root module, `alias/A` elsewhere.
pub(crate) fn qualified(model: &Model, name: &Name) -> String {
    match name.module {
        ModuleId::ROOT => name.text.clone(),
        module => format!("{}/{}", model.modules[module].alias, name.text),
    }
}

/// `f`, or `A<:f` when the name alone would be ambiguous.
pub(crate) fn field_names(model: &Model) -> Arena<FieldId, String> {
    let mut uses: FxHashMap<&str, u32> = FxHashMap::default();
    for name in model.relations().map(|relation| model.name(relation)) {
        *uses.entry(&name.text).or_default() += 1;
    }
    let name = |field: &alnico_ir::Field| match field.owner.filter(|_| uses[field.name.text.as_str()] > 1) {
        Some(owner) => format!("{}<:{}", qualified(model, &model.sigs[owner.sig].name), field.name.text),
        None => field.name.text.clone(),
    };
    model.fields.values().map(name).collect()
}

/// The most specific signature of each atom. An atom keeps its place in the tree, so this holds for the whole trace.
pub(crate) fn atom_sigs(model: &Model, trace: &Trace) -> Arena<Atom, SigId> {
    let top = |kind: &AtomKind| match kind {
        AtomKind::Int(_) => SigId::INT,
        AtomKind::Str(_) => SigId::STRING,
        AtomKind::Object(sig) => *sig,
    };
    let mut sigs: Arena<Atom, SigId> = trace.universe.values().map(top).collect();
    let children = model.child_lists();
    let mut pending: Vec<SigId> = model.top_level_sigs().flat_map(|sig| children[sig].clone()).collect();
    while let Some(sig) = pending.pop() {
        trace.states.iter().flat_map(|state| state.sigs[sig].atoms()).for_each(|&atom| sigs[atom] = sig);
        pending.extend(&children[sig]);
    }
    sigs
}

/// `A$0`, `A$1`, ... after the most specific signature; numbers and quoted strings stand for themselves.
///
/// Also gives each atom's rank, by which values are sorted for display.
pub(crate) fn atom_names(model: &Model, trace: &Trace, sigs: &Arena<Atom, SigId>) -> Arena<Atom, (String, usize)> {
    let mut names: Arena<Atom, (String, usize)> = trace.universe.ids().map(|_| (String::new(), 0)).collect();
    let mut counts: FxHashMap<SigId, (String, usize)> = FxHashMap::default();
    let mut is_used = vec![false; trace.universe.len()];
    trace.states.iter().flat_map(|state| state.sigs[SigId::UNIV].atoms()).for_each(|atom| is_used[atom.index()] = true);
    let used = trace.universe.ids().filter(|atom| is_used[atom.index()]);
    let mut ordered = in_declared_orders(model, trace);
    let is_ordered = ordered.len();
    ordered.extend(used.chain(trace.universe.ids()));

    for (position, atom) in ordered.into_iter().enumerate() {
        if !names[atom].0.is_empty() {
            continue;
        }
        names[atom] = match &trace.universe[atom] {
            AtomKind::Int(number) => (number.to_string(), atom.index()),
            AtomKind::Str(text) => (quoted(text), atom.index()),
            AtomKind::Object(top) => {
                let sig = sigs[atom];
                let (prefix, count) = counts.entry(sig).or_insert_with(|| (qualified(model, &model.sigs[sig].name), 0));
                *count += 1;
                let stride = 3 * trace.universe.len();
                let group = if position < is_ordered { top } else { &sig };
                (format!("{prefix}${}", *count - 1), group.index() * stride + position)
            }
        };
    }
    names
}

/// The atoms of each signature under `util/ordering`, first to last.
fn in_declared_orders(model: &Model, trace: &Trace) -> Vec<Atom> {
    let mut atoms = Vec::new();
    for (id, field) in model.fields.iter() {
        let module = &model.modules[field.name.module];
        let is_declared = |sig: &SigId| model.sigs[*sig].kind != SigKind::Builtin;
        if !module.is_library || module.path != "util/ordering" || field.ty.arity != 3 {
            continue;
        }
        let edges = trace.states[0].fields[id].tuples().map(|edge| (edge[1], edge[2]));
        let next: FxHashMap<Atom, Atom> = edges.filter(|_| module.arguments.iter().all(is_declared)).collect();
        let targets = trace.states[0].fields[id].column(2);
        let first = next.keys().copied().find(|&atom| !targets.contains(&[atom]));
        atoms.extend(std::iter::successors(first, |atom| next.get(atom).copied()).take(next.len() + 1));
    }
    atoms
}

/// As the literal is written in a model.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

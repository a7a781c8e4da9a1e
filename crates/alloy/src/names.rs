//! Which declarations a name may mean, seen from a module.

use alnico_ir::{Arena, FieldId, FunctionId, Id, Model, ModuleId, SigId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entity {
    Sig(SigId),
    Field(FieldId),
    Function(FunctionId),
    Macro(usize),
    Assertion(usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    entries: FxHashMap<String, SmallVec<[Entry; 2]>>,
    scopes: Arena<ModuleId, Scope>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    entity: Entity,
    module: ModuleId,
    is_private: bool,
}

#[derive(Clone, Debug, Default)]
struct Scope {
    opens: Vec<Opened>,
    /// By module: whether its public names may be used here.
    sees: Vec<bool>,
}

#[derive(Clone, Debug)]
pub(crate) struct Opened {
    pub alias: String,
    pub module: ModuleId,
    pub is_private: bool,
}

pub(crate) type Found = SmallVec<[Entity; 4]>;

impl Entity {
    pub fn kind(self, model: &Model) -> &'static str {
        match self {
            Entity::Sig(_) => "sig",
            Entity::Field(_) => "field",
            Entity::Function(function) if model.functions[function].result.is_some() => "fun",
            Entity::Function(_) => "pred",
            Entity::Macro(_) => "let",
            Entity::Assertion(_) => "assert",
        }
    }
}

impl Names {
    pub fn add_module(&mut self) {
        self.scopes.push(Scope::default());
    }

    pub fn add_open(&mut self, opener: ModuleId, opened: Opened) {
        self.scopes[opener].opens.push(opened);
    }

    pub fn add(&mut self, module: ModuleId, name: &str, entity: Entity, is_private: bool) {
        self.entries.entry(name.to_owned()).or_default().push(Entry { entity, module, is_private });
    }

    /// Works out what `module` sees through the opens added so far.
    pub fn refresh(&mut self, module: ModuleId) {
        let mut sees = vec![false; self.scopes.len()];
        let mut pending = vec![module];
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut sees[next.index()], true) {
                let opens = self.scopes[next].opens.iter().filter(|open| next == module || !open.is_private);
                pending.extend(opens.map(|open| open.module));
            }
        }
        self.scopes[module].sees = sees;
    }

    /// The `wanted` declarations that a name or path may mean in the module `from`.
    pub fn lookup(&self, from: ModuleId, path: &str, wanted: impl Fn(Entity) -> bool) -> Found {
        let Some((aliases, name)) = path.rsplit_once('/') else { return self.visible(from, from, path, wanted) };
        let aliases = aliases.split('/').skip(usize::from(path.starts_with("this/")));
        let mut module = from;
        for alias in aliases {
            let mut opens = self.scopes[module].opens.iter();
            match opens.find(|open| open.alias == alias && (module == from || !open.is_private)) {
                Some(open) => module = open.module,
                None => return Found::new(),
            }
        }
        let wanted = |entity| !matches!(entity, Entity::Field(_)) && wanted(entity);
        let is_own = |entry: &Entry| entry.module == module && (module == from || !entry.is_private);
        let own = self.select(name, |entry| is_own(entry) && wanted(entry.entity));
        if own.is_empty() { self.visible(from, module, name, wanted) } else { own }
    }

    /// The `wanted` declarations of a name in `module` itself.
    pub fn own(&self, module: ModuleId, name: &str, wanted: impl Fn(Entity) -> bool) -> Found {
        self.select(name, |entry| entry.module == module && wanted(entry.entity))
    }

    /// The declarations of a name in any module, visible or not.
    pub fn anywhere(&self, name: &str) -> Found {
        self.select(name, |_| true)
    }

    pub fn all_visible(&self, from: ModuleId) -> impl Iterator<Item = (&str, Entity)> {
        self.entries.keys().flat_map(move |name| {
            self.visible(from, from, name, |_| true).into_iter().map(|entity| (name.as_str(), entity))
        })
    }

    fn visible(&self, from: ModuleId, through: ModuleId, name: &str, wanted: impl Fn(Entity) -> bool) -> Found {
        let sees = |module: ModuleId| self.scopes[through].sees.get(module.index()) == Some(&true);
        self.select(name, |entry| {
            sees(entry.module) && (entry.module == from || !entry.is_private) && wanted(entry.entity)
        })
    }

    fn select(&self, name: &str, keep: impl Fn(&Entry) -> bool) -> Found {
        let mut found = Found::new();
        for entry in self.entries.get(name).into_iter().flatten().filter(|entry| keep(entry)) {
            // A module's parameter is another entry for its argument.
            if !matches!(entry.entity, Entity::Sig(_)) || !found.contains(&entry.entity) {
                found.push(entry.entity);
            }
        }
        found
    }
}

/// The signature that a built-in name stands for.
pub(crate) fn builtin_sig(name: &str) -> Option<SigId> {
    match name {
        "univ" => Some(SigId::UNIV),
        "Int" => Some(SigId::INT),
        "seq/Int" => Some(SigId::SEQ_INT),
        "String" => Some(SigId::STRING),
        _ => None,
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_LENGTH: usize = 64;
    let (lower, tolerance) = (name.to_lowercase(), name.len().min(MAX_LENGTH) / 3);
    let near =
        |other: &&str| *other != name && other.len().abs_diff(name.len()) <= tolerance && other.len() <= MAX_LENGTH;
    let scored =
        candidates.into_iter().filter(near).map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other));
    scored.filter(|(distance, _)| *distance <= tolerance).min().map(|(_, other)| other)
}

//! A name for each declaration that means it and nothing else in the printed module.

use alnico_ir::{Arena, FunctionId, Model, Module, ModuleId, Name, Relation};
use alnico_syntax::Kind;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Style;
use crate::LIBRARY;

/// The first of [`LIBRARY`] are those that Alloy ships too.
const STANDARD_MODULES: usize = 11;

/// Names that are taken.
#[derive(Clone, Debug, Default)]
pub struct Namespace {
    taken: FxHashSet<String>,
    /// How many of the names like each wanted one are known to be taken.
    tried: FxHashMap<String, usize>,
}

pub(super) struct Names {
    pub reserved: Namespace,
    pub globals: Namespace,
    pub relations: FxHashMap<Relation, String>,
    pub functions: FxHashMap<FunctionId, String>,
    /// Of the fields without an owner.
    pub variables: FxHashSet<String>,
    /// For the standard modules.
    pub aliases: Arena<ModuleId, String>,
    /// How many visible declarations have each name.
    uses: FxHashMap<String, usize>,
    pub is_excerpt: bool,
}

impl Namespace {
    /// With the words of Alloy and `more`.
    pub fn new(more: &[&str]) -> Namespace {
        let builtin = ["univ", "none", "iden", "Int", "String", "disjoint"];
        let taken = Kind::WORDS.iter().chain(&builtin).chain(more).map(|word| word.to_string()).collect();
        Namespace { taken, tried: FxHashMap::default() }
    }

    /// Takes a free name, as much like `wanted` as may be.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let tried = self.tried.entry(wanted.into()).or_default();
        let mut names = names_like(wanted, *tried).inspect(|_| *tried += 1);
        names.find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }

    pub(super) fn free(&self, wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
        names_like(wanted, 0).find(|name| !self.taken.contains(name) && !is_taken(name)).unwrap_or_default()
    }
}

/// `x`, `x_2`, `x_3` and so on, without the first `skipped`.
fn names_like(wanted: &str, skipped: usize) -> impl Iterator<Item = String> + use<> {
    let stem = wanted.replace(['\'', '’', '"'], "_").replace(|c: char| !(c.is_alphanumeric() || c == '_'), "");
    let stem = match stem.as_str() {
        "this" => "self".into(),
        _ if stem.starts_with(|c: char| c.is_alphabetic() || c == '_') => stem,
        _ => format!("_{stem}"),
    };
    (skipped + 1..).map(move |count| if count == 1 { stem.clone() } else { format!("{stem}_{count}") })
}

impl Names {
    pub fn new(model: &Model, style: Style, printed: &[FunctionId]) -> Names {
        let reserved = Namespace::new(style.reserved);
        let every = model.relations().map(|it| model.name(it)).chain(model.functions.values().map(|it| &it.name));
        let of_library = every.filter(|name| is_standard(model, name.module) && !name.is_private);
        let mut uses: FxHashMap<String, usize> =
            of_library.map(|name| name.text.clone()).counts().into_iter().collect();
        let mut globals = reserved.clone();
        globals.taken.extend(uses.keys().filter(|_| style.avoids_overloading).cloned());

        let is_own =
            |relation: &Relation| !is_standard(model, model.name(*relation).module) && !model.is_retired(*relation);
        let is_users = |name: &Name| name.module == ModuleId::ROOT && !name.span.is_generated();
        let (mut relations, mut functions) = (FxHashMap::default(), FxHashMap::default());
        let mut owners: FxHashMap<&str, (String, Vec<_>)> = FxHashMap::default();
        for is_first in [true, false] {
            for relation in model.relations().filter(is_own).filter(|it| is_users(model.name(*it)) == is_first) {
                let wanted = model.name(relation).text.as_str();
                let owner = if let Relation::Field(id) = relation { model.fields[id].owner } else { None };
                let owner = owner.map(|owner| owner.sig).filter(|_| !style.avoids_overloading);
                let shared = owners.get_mut(wanted).zip(owner).filter(|((_, sigs), owner)| !sigs.contains(owner));
                let name = match shared {
                    Some(((name, sigs), owner)) => {
                        sigs.push(owner);
                        name.clone()
                    }
                    None => globals.fresh(wanted),
                };
                if let Some(owner) = owner {
                    owners.entry(wanted).or_insert((name.clone(), vec![owner]));
                }
                relations.insert(relation, name);
            }
            let own = printed.iter().filter(|id| is_users(&model.functions[**id].name) == is_first);
            functions.extend(own.map(|id| (*id, globals.fresh(&model.functions[*id].name.text))));
        }
        for name in relations.values().chain(functions.values()) {
            *uses.entry(name.clone()).or_default() += 1;
        }
        let variables = model.variables().filter_map(|id| relations.get(&Relation::Field(id)).cloned()).collect();
        let aliases = if style.is_excerpt { stated_aliases(model) } else { aliases(model, reserved.clone()) };
        Names { aliases, variables, reserved, globals, relations, functions, uses, is_excerpt: style.is_excerpt }
    }

    pub fn is_overloaded(&self, name: &str) -> bool {
        self.uses.get(name).is_some_and(|count| *count > 1)
    }

    /// For a signature or function: `own` if the module declares it, and with a path where that is needed.
    pub fn qualified(&self, declared: &Name, own: Option<&String>) -> String {
        match own {
            Some(own) if self.is_overloaded(own) => format!("this/{own}"),
            Some(own) => own.clone(),
            None if self.is_overloaded(&declared.text) && !self.aliases[declared.module].is_empty() => {
                format!("{}/{}", self.aliases[declared.module], declared.text)
            }
            None => declared.text.clone(),
        }
    }
}

/// Whether Alloy ships it too, so that a printed module can open it.
pub fn is_standard(model: &Model, module: ModuleId) -> bool {
    let module = &model.modules[module];
    module.is_library && LIBRARY[..STANDARD_MODULES].iter().any(|(path, _)| *path == module.path)
}

/// Whether the printed module opens it itself, and not through another.
pub(super) fn is_opened(model: &Model, module: ModuleId) -> bool {
    is_standard(model, module) && model.modules[module].opened_by.is_none_or(|opener| !is_standard(model, opener))
}

/// Empty for a module that was opened without one.
fn stated_aliases(model: &Model) -> Arena<ModuleId, String> {
    let is_stated = |module: &Module| !module.alias.contains('$') && !module.path.ends_with(&module.alias);
    model.modules.values().map(|module| if is_stated(module) { module.alias.clone() } else { String::new() }).collect()
}

fn aliases(model: &Model, mut taken: Namespace) -> Arena<ModuleId, String> {
    let mut aliases = Arena::default();
    taken.fresh("integer");
    for (id, module) in model.modules.iter() {
        let own = module.alias.rsplit('/').next().unwrap_or_default();
        let alias = match module.opened_by {
            _ if module.path == "util/integer" => "integer".into(),
            _ if is_opened(model, id) && (own.contains('$') || own == "seq") => {
                taken.fresh(&module.path["util/".len()..])
            }
            _ if is_opened(model, id) => taken.fresh(own),
            Some(opener) if opener < id => format!("{}/{own}", aliases[opener]),
            _ => String::new(),
        };
        aliases.push(alias);
    }
    aliases
}

//! Rewrites of a whole model that the printers of the notations share.
//!
//! Every port passes through one form, a [`Document`] of static and lasso commands. So each notation needs one way into
//! it and one printer out of it.

mod defined;
mod housing;
mod import;
mod merge;
mod rules;
mod tidy;
mod variables;

use rustc_hash::FxHashMap;

pub use self::merge::{Images, Part};
pub use self::rules::{Rule, Rules};
use crate::{
    BinaryOp, Bound, Command, CommandError, CompareOp, Field, FieldId, FieldValue, Function, Model, Module, ModuleId,
    Multiplicity, Name, Owner, Paragraph, Relation, Sig, SigId, SigKind, SigScope, Span, Steps, Term, TermId, Time,
    Type, UnaryOp, with_stack,
};

pub type Ported<T> = Result<T, CommandError>;

/// How many terms a printed model may have, counting each time that one is written.
pub const MAX_PRINTED_TERMS: usize = 2_000_000;

/// The largest number that a scope can be written with.
const MAX_SCOPE: u32 = i32::MAX as u32;

pub fn too_long(span: Span) -> CommandError {
    CommandError { message: format!("the port would have more than the limit of {MAX_PRINTED_TERMS} terms"), span }
}

#[derive(Clone, Debug)]
pub struct Document {
    pub model: Model,
    /// Those of the source, in order. An error says why one cannot be ported.
    pub commands: Vec<Ported<Command>>,
    /// Whether each command has `steps` enough for all its traces, so that more would change no verdict.
    pub has_ample_steps: bool,
}

/// A model in the text of some notation.
#[derive(Clone, Debug)]
pub struct Printed {
    pub text: String,
    /// For each command of the source, whether the text has it.
    pub commands: Vec<Ported<()>>,
    /// What the text calls the signatures and fields that it declares.
    pub names: FxHashMap<Relation, String>,
    /// What it calls the signature that it declares a field in.
    pub owners: FxHashMap<Relation, String>,
}

/// The functions of a copy of `util/ordering`.
#[derive(Clone, Copy)]
pub struct Order {
    pub first: TermId,
    pub last: TermId,
    pub next: TermId,
}

impl Document {
    pub fn new(model: Model, commands: Vec<Ported<Command>>) -> Document {
        Document { model, commands, has_ample_steps: false }
    }

    /// Beside a `var` relation every command has time. One state is enough for those that had none.
    pub fn give_time_to_static_commands(&mut self) {
        if self.model.relations().any(|relation| self.model.is_var(relation)) {
            let timeless = self.commands.iter_mut().flatten().filter(|command| command.time == Time::Static);
            timeless.for_each(|command| command.time = Time::Lasso(Steps { min: 1, max: Some(1) }));
        }
    }

    /// Replaces each body, fact, goal and bound of a field. Only `with_signatures` are those of functions included.
    pub fn rewrite(&mut self, with_signatures: bool, with: &mut dyn FnMut(&mut Model, TermId, ModuleId) -> TermId) {
        let model = &mut self.model;
        for id in model.functions.ids() {
            let mut function = model.functions[id].clone();
            let module = function.name.module;
            let bounds = function.parameters.iter_mut().map(|decl| &mut decl.bound);
            for bound in
                bounds.chain(function.result.iter_mut().map(|result| &mut result.0)).filter(|_| with_signatures)
            {
                *bound = bound.map_terms(&mut |term| with(model, term, module));
            }
            function.body = with(model, function.body, module);
            model.functions[id] = function;
        }
        for id in model.fields.ids() {
            let module = model.fields[id].name.module;
            model.fields[id].value = match model.fields[id].value.clone() {
                FieldValue::Within(bound) => FieldValue::Within(bound.map_terms(&mut |term| with(model, term, module))),
                FieldValue::Defined(value) => FieldValue::Defined(with(model, value, module)),
            };
        }
        for id in model.sigs.ids() {
            let (mut fact, module) = (model.sigs[id].fact.take(), model.sigs[id].name.module);
            fact.iter_mut().for_each(|fact| fact.body = with(model, fact.body, module));
            model.sigs[id].fact = fact;
        }
        let mut paragraphs = [std::mem::take(&mut model.facts), std::mem::take(&mut model.assertions)];
        paragraphs.iter_mut().flatten().for_each(|it| it.body = with(model, it.body, it.name.module));
        [model.facts, model.assertions] = paragraphs;
        for command in self.commands.iter_mut().flatten() {
            command.formula = with(model, command.formula, ModuleId::ROOT);
        }
    }

    /// Makes `univ` and `iden` mean just the atoms of `tops`, the integers and the strings, whatever is added later.
    pub fn spell_out_univ(&mut self, tops: &[SigId]) {
        let has_var = tops.iter().any(|sig| self.model.sigs[*sig].is_var);
        let mut speller = Speller { tops: tops.to_vec(), sigs: None, has_var, done: FxHashMap::default() };
        let model = &mut self.model;
        for id in model.sigs.ids() {
            if !model.is_library(&model.sigs[id].name)
                && let SigKind::Subset { parents, is_equal } = model.sigs[id].kind.clone()
                && parents.contains(&SigId::UNIV)
            {
                model.sigs[id].kind = SigKind::Subset { parents: speller.sigs(model), is_equal };
            }
        }
        self.rewrite(false, &mut |model, term, module| match model.modules[module].is_library {
            true => term,
            false => speller.spell(model, term),
        });
    }

    /// Gives each command that is still there to `port`.
    pub fn port_commands(&mut self, mut port: impl FnMut(&mut Model, Command) -> Ported<Command>) {
        let commands = std::mem::take(&mut self.commands).into_iter();
        self.commands = commands.map(|command| port(&mut self.model, command?)).collect();
    }
}

struct Speller {
    tops: Vec<SigId>,
    /// Those that make up `univ` in the port, once they have been needed.
    sigs: Option<Vec<SigId>>,
    has_var: bool,
    done: FxHashMap<TermId, TermId>,
}

impl Speller {
    /// A library's private signature cannot be named, but its atom counts, so a new signature stands in for it.
    fn sigs(&mut self, model: &mut Model) -> Vec<SigId> {
        let nameable = |sig: SigId| {
            let Sig { name, multiplicity, .. } = &model.sigs[sig];
            if !(name.is_private && model.is_library(name)) {
                return sig;
            }
            let name = format!("{}_{}", model.modules[name.module].alias.replace(['/', '$'], "_"), name.text);
            model.add_sig(&name, SigKind::TopLevel, *multiplicity)
        };
        let tops = self.tops.iter().copied();
        self.sigs.get_or_insert_with(|| tops.map(nameable).chain([SigId::INT, SigId::STRING]).collect()).clone()
    }

    fn atoms(&mut self, model: &mut Model) -> TermId {
        let terms = self.sigs(model).into_iter().map(|sig| model.generate(Term::Sig(sig))).collect();
        model.union_of(terms, 1)
    }

    fn spell(&mut self, model: &mut Model, id: TermId) -> TermId {
        if let Some(&done) = self.done.get(&id) {
            return done;
        }
        let (term, iden) = (model.terms[id].clone(), model.generate(Term::Iden));
        // Further atoms make no difference where the other operand cannot have them.
        let is_harmless = |model: &Model, child: TermId| match (&term, &model.terms[child]) {
            (
                Term::Binary(BinaryOp::Join | BinaryOp::Intersection | BinaryOp::Domain | BinaryOp::Range, a, b),
                other,
            ) => {
                let is_all = |term: &Term| matches!(term, Term::Sig(SigId::UNIV) | Term::Iden);
                is_all(other) && !(is_all(&model.terms[*a]) && is_all(&model.terms[*b]))
            }
            (Term::Binary(BinaryOp::Difference, _, b) | Term::Compare(CompareOp::In, _, b), Term::Iden) => *b == child,
            _ => false,
        };
        let spelled = match term {
            Term::Sig(SigId::UNIV) => self.atoms(model),
            Term::Iden => {
                let atoms = self.atoms(model);
                model.binary(BinaryOp::Domain, atoms, iden)
            }
            Term::Unary(UnaryOp::ReflexiveClosure, operand) if self.has_var => {
                let closure = model.generate(Term::Unary(UnaryOp::Closure, operand));
                let union = model.binary(BinaryOp::Union, closure, iden);
                self.spell(model, union)
            }
            _ => {
                let spell =
                    |child| if !self.has_var && is_harmless(model, child) { child } else { self.spell(model, child) };
                let changed = with_stack(|| term.map_children(spell));
                model.terms.add(changed, model.terms.span(id))
            }
        };
        self.done.insert(id, spelled);
        spelled
    }
}

impl Model {
    pub fn is_library(&self, name: &Name) -> bool {
        self.modules[name.module].is_library
    }

    pub fn add_sig(&mut self, name: &str, kind: SigKind, multiplicity: Multiplicity) -> SigId {
        self.sigs.push(Sig { multiplicity, ..Sig::new(Name::new(name, Span::default()), kind) })
    }

    /// An abstract signature with one atom for each name.
    pub fn add_constants(&mut self, parent: &str, names: impl IntoIterator<Item = String>) -> (SigId, Vec<SigId>) {
        let parent = self.add_sig(parent, SigKind::TopLevel, Multiplicity::Set);
        self.sigs[parent].is_abstract = true;
        (
            parent,
            names.into_iter().map(|name| self.add_sig(&name, SigKind::Extends(parent), Multiplicity::One)).collect(),
        )
    }

    /// A field without an owner.
    pub fn add_variable(&mut self, name: Name, ty: Type, bound: Bound, is_var: bool) -> FieldId {
        let (value, disjoint_from) = (FieldValue::Within(bound), Vec::new());
        self.fields.push(Field {
            name,
            owner: None,
            value,
            ty,
            is_var,
            is_disjoint_across_owners: false,
            disjoint_from,
        })
    }

    /// Gives a field without an owner one more column, in front.
    pub fn adopt(&mut self, field: FieldId, sig: SigId) {
        let all = self.generate(Term::Sig(sig));
        let this = self.declare_atom("this", sig, all).0.vars[0];
        let field = &mut self.fields[field];
        field.owner = Some(Owner { sig, this });
        field.ty.arity += 1;
        field.ty.products.iter_mut().for_each(|product| product.insert(0, sig));
    }

    pub fn add_function(&mut self, name: Name, result: Option<(Bound, Type)>, body: TermId) -> TermId {
        let function = self.functions.push(Function { name, parameters: Vec::new(), result, body });
        self.generate(Term::Call(function, Vec::new()))
    }

    pub fn add_fact(&mut self, name: &str, body: TermId) {
        self.facts.push(Paragraph { name: Name::new(name, Span::default()), body });
    }

    /// Removes the facts and assertions that depend on time, and gives those facts.
    pub fn take_timed_paragraphs(&mut self) -> Vec<Paragraph> {
        let mut footprints = crate::retime::Footprints::default();
        let [facts, assertions] = [std::mem::take(&mut self.facts), std::mem::take(&mut self.assertions)];
        let mut is_static = |paragraph: &Paragraph| !footprints.of(self, paragraph.body).is_timed();
        let (kept, timed) = facts.into_iter().partition(&mut is_static);
        (self.assertions, self.facts) = (assertions.into_iter().filter(&mut is_static).collect(), kept);
        timed
    }

    /// Opens `util/ordering` on a signature.
    pub fn add_order(&mut self, sig: SigId, alias: &str) -> Order {
        let (alias, path, opened_by) = (alias.into(), "util/ordering".into(), Some(ModuleId::ROOT));
        let module =
            self.modules.push(Module { alias, path, arguments: vec![sig], opened_by, is_library: true, label: None });
        self.sigs[sig].is_exact = true;
        let name = |text: &str, is_private| Name { module, is_private, ..Name::new(text, Span::default()) };
        let [one, two] = [1, 2].map(|arity| Type { arity, products: vec![vec![sig; arity as usize]] });
        let (set, pairs) = (self.extent_of(&one), self.extent_of(&two));
        let [first, next] = [("First", &one, set), ("Next", &two, pairs)].map(|(text, ty, extent)| {
            let field = self.add_variable(name(text, true), ty.clone(), Bound::Of(Multiplicity::Set, extent), false);
            self.generate(Term::Field(field))
        });
        let body = self.generate(Term::TotalOrder { set, first, next });
        self.facts.push(Paragraph { name: name("", true), body });
        let early = self.binary(BinaryOp::Join, next, set);
        let last = self.binary(BinaryOp::Difference, set, early);
        let [first, last, next] = [("first", &one, set, first), ("last", &one, set, last), ("next", &two, pairs, next)]
            .map(|(text, ty, extent, body)| {
                self.add_function(name(text, false), Some((Bound::Of(Multiplicity::Set, extent), ty.clone())), body)
            });
        Order { first, last, next }
    }

    /// Empties a relation that nothing mentions any more. Ids stay valid, and printers leave it out.
    pub fn retire(&mut self, relation: Relation) {
        let name = match relation {
            Relation::Field(id) => {
                let empty = self.generate(Term::Empty(self.fields[id].ty.arity));
                let field = &mut self.fields[id];
                (field.value, field.is_var, field.owner) = (FieldValue::Defined(empty), false, None);
                &mut field.name
            }
            Relation::Sig(id) => {
                let parents = self.type_of(relation).products.into_iter().flatten().collect();
                self.sigs[id] = Sig::new(self.sigs[id].name.clone(), SigKind::Subset { parents, is_equal: true });
                &mut self.sigs[id].name
            }
        };
        (name.is_private, name.span) = (true, Span::default());
        name.text.insert(0, RETIRED);
    }

    pub fn is_retired(&self, relation: Relation) -> bool {
        self.name(relation).text.starts_with(RETIRED)
    }
}

/// No declared name has it.
const RETIRED: char = '$';

impl Command {
    /// Adds a scope, and keeps the defaults that a first scope on a signature would take away.
    pub fn add_scope(&mut self, sig: SigId, size: u32) {
        self.scopes.sigs.push(SigScope { sig, size, is_exact: true, growth: None, span: Span::default() });
        self.keep_default_scopes();
    }

    /// Gives the signatures without a scope the default, which Alloy does only while none has a scope.
    pub fn keep_default_scopes(&mut self) {
        let scopes = &mut self.scopes;
        if scopes.overall.is_none() && !scopes.sigs.is_empty() {
            scopes.overall = Some(crate::Scopes::DEFAULT_OVERALL);
            scopes.max_seq = scopes.max_seq.or((scopes.bitwidth.unwrap_or(4) >= 4).then_some(4));
        }
    }

    /// Fails if converting its bounds has made one too large to write.
    pub fn within_limits(self) -> Ported<Command> {
        let steps = if let Time::Lasso(steps) = self.time { steps.max } else { None };
        match self.scopes.sigs.iter().map(|scope| scope.size).chain(steps).any(|size| size > MAX_SCOPE) {
            true => self.refuse(format!("it would need a bound past the limit of {MAX_SCOPE}")),
            false => Ok(self),
        }
    }

    pub fn refuse<T>(&self, message: impl Into<String>) -> Ported<T> {
        Err(CommandError { message: message.into(), span: self.name.span })
    }
}

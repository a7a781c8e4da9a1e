//! The declarations of a model, with every module instantiated and every name resolved.

use crate::{Arena, Bound, Decl, FieldId, FunctionId, ModuleId, Multiplicity, SigId, Span, Term, TermId, Terms, VarId};

#[derive(Clone, Debug)]
pub struct Model {
    /// The root module comes first.
    pub modules: Arena<ModuleId, Module>,
    /// The four built-in signatures come first; the others are in declaration order within their module.
    pub sigs: Arena<SigId, Sig>,
    pub fields: Arena<FieldId, Field>,
    pub functions: Arena<FunctionId, Function>,
    pub vars: Arena<VarId, Variable>,
    /// Constraints on the first state.
    pub facts: Vec<Paragraph>,
    pub assertions: Vec<Paragraph>,
    pub terms: Terms,
    /// The transition structure, where the notation states one. The facts already imply it.
    pub machine: Option<Machine>,
}

/// One copy of a module.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The path that qualifies its names from the root: `this`, `ord`, `shelf/inner`.
    pub alias: String,
    /// The path that Alloy 6.2 knows it by, such as `open$3`. `None` for the root and for a generated module.
    pub label: Option<String>,
    /// As written after `open`: `util/ordering`.
    pub path: String,
    pub arguments: Vec<SigId>,
    pub opened_by: Option<ModuleId>,
    /// Whether it is one of the built-in `util/` modules.
    pub is_library: bool,
}

/// What every declaration has.
#[derive(Clone, Debug)]
pub struct Name {
    /// Unqualified.
    pub text: String,
    pub module: ModuleId,
    pub span: Span,
    pub is_private: bool,
    /// The comment that stands before the paragraph, without its markers.
    pub comment: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Sig {
    pub name: Name,
    pub kind: SigKind,
    pub multiplicity: Multiplicity,
    pub is_abstract: bool,
    pub is_var: bool,
    /// Its children are `one` signatures, which `util/ordering` takes in declaration order.
    pub is_enum: bool,
    pub is_meta: bool,
    /// It was passed to an `exactly` parameter, so its scope is exact.
    pub is_exact: bool,
    pub fact: Option<SigFact>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SigKind {
    Builtin,
    TopLevel,
    Extends(SigId),
    /// `in A + B`, or `= A + B` when `is_equal`.
    Subset {
        parents: Vec<SigId>,
        is_equal: bool,
    },
}

/// Holds of each atom of the signature, in every state. For a `one` signature `this` is the signature itself.
#[derive(Clone, Debug)]
pub struct SigFact {
    pub this: VarId,
    pub body: TermId,
}

/// A relation of the instance.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    /// The first column. A field without an owner is a free-standing relation, such as a program variable.
    pub owner: Option<Owner>,
    pub value: FieldValue,
    /// Of the whole relation, the owner's column included.
    pub ty: Type,
    pub is_var: bool,
    /// `f: disj e`: different owners have disjoint values.
    pub is_disjoint_across_owners: bool,
    /// `disj f, g: e`: the earlier fields of the declaration, from which this one is disjoint.
    pub disjoint_from: Vec<FieldId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Owner {
    pub sig: SigId,
    /// Stands for the owning atom in the field's value.
    pub this: VarId,
}

/// What `this.f` is for each owner, or what `f` is when it has none, in every state.
#[derive(Clone, Debug)]
pub enum FieldValue {
    Within(Bound),
    Defined(TermId),
}

/// A predicate or function.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Decl>,
    /// `None` for a predicate.
    pub result: Option<(Bound, Type)>,
    pub body: TermId,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub ty: Type,
}

/// A fact or an assertion. An unnamed one has an empty name.
#[derive(Clone, Debug)]
pub struct Paragraph {
    pub name: Name,
    pub body: TermId,
}

/// A union of products of signatures from the `extends` tree. Formulas have arity 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type {
    pub arity: u32,
    pub products: Vec<Vec<SigId>>,
}

/// A model read as `init and always (a or b or ...)`.
#[derive(Clone, Debug)]
pub struct Machine {
    pub init: TermId,
    pub actions: Vec<Action>,
}

/// One kind of step: `some parameters | body`, over this state and the next.
#[derive(Clone, Debug)]
pub struct Action {
    pub name: Name,
    pub parameters: Vec<Decl>,
    pub body: TermId,
    /// The `var` relations that the step may change.
    pub changes: Vec<Relation>,
}

/// Something that has a value in each state of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Relation {
    Sig(SigId),
    Field(FieldId),
}

impl Name {
    /// A public name in the root module.
    pub fn new(text: impl Into<String>, span: Span) -> Name {
        Name { text: text.into(), module: ModuleId::ROOT, span, is_private: false, comment: None }
    }
}

impl Sig {
    /// A static, concrete signature of any size.
    pub fn new(name: Name, kind: SigKind) -> Sig {
        Sig {
            name,
            kind,
            multiplicity: Multiplicity::Set,
            is_abstract: false,
            is_var: false,
            is_enum: false,
            is_meta: false,
            is_exact: false,
            fact: None,
        }
    }
}

impl Type {
    /// Whether every value is a set of integers.
    pub fn is_integer(&self) -> bool {
        self.arity == 1
            && !self.products.is_empty()
            && self.products.iter().all(|product| matches!(product[0], SigId::INT | SigId::SEQ_INT))
    }
}

impl Default for Model {
    /// An empty root module and the built-in signatures.
    fn default() -> Model {
        let builtin = |name| Sig::new(Name::new(name, Span::default()), SigKind::Builtin);
        Model {
            modules: [Module { alias: "this".into(), ..Module::default() }].into_iter().collect(),
            sigs: ["univ", "Int", "seq/Int", "String"].into_iter().map(builtin).collect(),
            fields: Arena::default(),
            functions: Arena::default(),
            vars: Arena::default(),
            facts: Vec::new(),
            assertions: Vec::new(),
            terms: Terms::default(),
            machine: None,
        }
    }
}

impl Model {
    /// The signatures that extend `parent` directly.
    pub fn children(&self, parent: SigId) -> impl Iterator<Item = SigId> {
        self.sigs.iter().filter(move |(_, sig)| sig.kind == SigKind::Extends(parent)).map(|(id, _)| id)
    }

    pub fn top_level_sigs(&self) -> impl Iterator<Item = SigId> {
        self.sigs.iter().filter(|(_, sig)| sig.kind == SigKind::TopLevel).map(|(id, _)| id)
    }

    /// Adds a term that has no place in the source.
    pub fn generate(&mut self, term: Term) -> TermId {
        self.terms.add(term, Span::default())
    }
}

//! Adding declarations to a model, and taking them out.

use crate::{
    BinaryOp, Bound, Field, FieldId, FieldValue, Function, Model, Module, ModuleId, Multiplicity, Name, Owner,
    Paragraph, Reads, Relation, Sig, SigId, SigKind, Span, Term, TermId, Type,
};

/// The functions of a copy of `util/ordering`.
#[derive(Clone, Copy)]
pub struct Order {
    pub first: TermId,
    pub last: TermId,
    pub next: TermId,
}

impl Model {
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
        for product in &mut field.ty.products {
            product.insert(0, sig);
        }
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
        let mut reads = Reads::as_written();
        let [facts, assertions] = [std::mem::take(&mut self.facts), std::mem::take(&mut self.assertions)];
        let mut is_static = |paragraph: &Paragraph| !reads.of(self, paragraph.body).is_timed();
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

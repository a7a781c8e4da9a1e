//! Meta signatures: an atom for each signature and field, made when any name has a `$`.

use alnico_ir::{FieldValue, Multiplicity, Name, Owner, Relation, Sig, SigId, SigKind, Span, Term};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Checker;
use crate::checker::Place;
use crate::names::Entity;
use crate::types::Ty;

impl Checker<'_> {
    pub(super) fn declare_meta(&mut self) {
        let is_owned = |relation: &Relation| !matches!(relation, Relation::Field(field) if self.model.fields[*field].owner.is_none());
        let relations: Vec<Relation> = self.model.relations().filter(is_owned).collect();
        let last = relations.last().map(|&relation| self.model.name(relation).span).unwrap_or_default();
        if !self.spend(relations.len() * relations.len() / 2, last) {
            return;
        }
        let mut atoms = FxHashMap::default();
        for (are_sigs, group) in &relations.iter().chunk_by(|relation| matches!(relation, Relation::Sig(_))) {
            let root =
                Sig::new(Name::new(if are_sigs { "sig$" } else { "field$" }, Span::default()), SigKind::TopLevel);
            let root = self.add_shared_meta_sig(Sig { is_abstract: true, ..root });
            self.environment.meta_roots.push(root);
            for &relation in group {
                let atom = Sig::new(self.meta_name(relation), SigKind::Extends(root));
                atoms.insert(relation, self.add_meta_sig(Sig { multiplicity: Multiplicity::One, ..atom }));
            }
        }
        for &relation in &relations {
            self.add_meta_fields(relation, &relations, &atoms);
        }
        for (name, is_var) in [("static$", false), ("var$", true)] {
            let members = relations.iter().filter(|&&relation| self.model.is_var(relation) == is_var);
            let parents: Vec<SigId> = members.map(|relation| atoms[relation]).collect();
            if !parents.is_empty() {
                let ty = self.type_of_union(&parents);
                let id = self.add_shared_meta_sig(Sig::new(
                    Name::new(name, Span::default()),
                    SigKind::Subset { parents, is_equal: true },
                ));
                self.environment.sig_types[id] = ty;
            }
        }
    }

    fn meta_name(&self, relation: Relation) -> Name {
        let name = Name { comment: None, ..self.model.name(relation).clone() };
        match self.owner_of(relation).map(|owner| &self.model.sigs[owner].name) {
            Some(owner) => Name {
                text: format!("{}${}", owner.text, name.text),
                is_private: name.is_private || owner.is_private,
                ..name
            },
            None => Name { text: format!("{}$", name.text), ..name },
        }
    }

    fn owner_of(&self, relation: Relation) -> Option<SigId> {
        match relation {
            Relation::Sig(_) => None,
            Relation::Field(field) => self.model.fields[field].owner.map(|owner| owner.sig),
        }
    }

    fn add_meta_sig(&mut self, sig: Sig) -> SigId {
        self.environment.hierarchy.parents.push(if let SigKind::Extends(parent) = sig.kind {
            parent
        } else {
            SigId::UNIV
        });
        let id = self.model.sigs.push(Sig { is_meta: true, ..sig });
        let name = &self.model.sigs[id].name;
        self.environment.names.add(name.module, &name.text, Entity::Sig(id), name.is_private);
        self.environment.sig_types.push(Ty::of(&[id]))
    }

    /// One that every module may name.
    fn add_shared_meta_sig(&mut self, sig: Sig) -> SigId {
        let id = self.add_meta_sig(sig);
        for module in self.model.modules.ids().skip(1) {
            self.environment.names.add(module, &self.model.sigs[id].name.text, Entity::Sig(id), true);
        }
        id
    }

    fn add_meta_fields(&mut self, relation: Relation, relations: &[Relation], atoms: &FxHashMap<Relation, SigId>) {
        let (value, ty) = match relation {
            Relation::Sig(sig) => (Term::Sig(sig), self.environment.sig_types[sig].clone()),
            Relation::Field(field) => (Term::Field(field), self.environment.field_types[field].clone()),
        };
        let value = self.model.generate(value);
        self.add_meta_field(atoms[&relation], "value", value, &ty, self.model.is_var(relation));
        let Relation::Sig(sig) = relation else { return };
        let fields_of = |is_owner: &dyn Fn(SigId) -> bool| -> Vec<SigId> {
            relations
                .iter()
                .filter(|&&field| self.owner_of(field).is_some_and(is_owner))
                .map(|field| atoms[field])
                .collect()
        };
        let parent = atoms.get(&Relation::Sig(self.environment.hierarchy.parents[sig])).copied();
        let sets = [
            ("fields", fields_of(&|owner| owner == sig)),
            ("subfields", fields_of(&|owner| self.environment.hierarchy.is_within(owner, sig))),
            ("parent", Vec::from_iter(parent)),
        ];
        for (name, members) in sets {
            let terms = members.iter().map(|&member| self.model.generate(Term::Sig(member))).collect();
            let value = self.union_of(terms, Span::default());
            self.add_meta_field(atoms[&relation], name, value, &self.type_of_union(&members), false);
        }
    }

    fn add_meta_field(&mut self, sig: SigId, name: &str, value: alnico_ir::TermId, ty: &Ty, is_var: bool) {
        let this = self.enter_sig(sig, Place::Body);
        let name = Name { module: self.frame.module, ..Name::new(name, Span::default()) };
        self.add_field(name, Some(Owner { sig, this }), FieldValue::Defined(value), ty, is_var);
    }

    fn type_of_union(&self, sigs: &[SigId]) -> Ty {
        sigs.iter().fold(Ty::empty(1), |ty, &sig| self.environment.hierarchy.merge(ty, &Ty::of(&[sig])))
    }
}

//! Fields: those of signatures, and the free-standing ones that a notation adds.

use alnico_ir::{BinaryOp, Field, FieldId, FieldValue, ModuleId, Name, Owner, SigId, Term};
use alnico_syntax::{Diagnostic, ast};
use rustc_hash::FxHashSet;

use super::naming::declared_twice;
use super::sigs::Declared;
use crate::Checker;
use crate::checker::Place;
use crate::index::label;
use crate::names::Entity;
use crate::types::Ty;

impl Checker<'_> {
    /// Declares either the ordinary fields or the defined ones, which may call functions and so come later.
    pub(super) fn declare_fields(&mut self, sigs: &Declared, are_defined: bool) {
        for &(sig, tree) in sigs {
            for decl in tree.fields.iter().filter(|decl| decl.is_defined == are_defined) {
                let this = self.enter_sig(sig, if are_defined { Place::SigBody(sig) } else { Place::FieldBound(sig) });
                self.declare_field_group(decl, Some(Owner { sig, this }));
            }
        }
    }

    pub(super) fn declare_free_fields(&mut self, decls: &[ast::Decl]) {
        self.enter(ModuleId::ROOT, Place::Signature);
        for decl in decls.iter() {
            self.declare_field_group(decl, None);
        }
    }

    /// A defined field may call a function that reads the field.
    pub(super) fn reject_circular_fields(&mut self) {
        let definition = |this: &Self, field: FieldId| match this.model.fields[field].value {
            FieldValue::Defined(value) => Some(value),
            FieldValue::Within(_) => None,
        };
        for field in self.model.fields.ids() {
            let is_meta = self.model.fields[field].owner.is_some_and(|owner| self.model.sigs[owner.sig].is_meta);
            let (mut read, mut roots) =
                (FxHashSet::default(), Vec::from_iter(definition(self, field).filter(|_| !is_meta)));
            while !roots.is_empty() && self.spend(4 + self.model.terms.len() / 1024, self.model.fields[field].name.span)
            {
                for term in self.model.reachable(std::mem::take(&mut roots)) {
                    if let Term::Field(other) = self.model.terms[term]
                        && read.insert(other)
                    {
                        roots.extend(definition(self, other));
                    }
                }
            }
            if read.contains(&field) {
                let name = &self.model.fields[field].name;
                self.error(name.span, format!("`{}` is defined in terms of itself", name.text));
            }
        }
    }

    /// Adds a field whose `value` has the type `columns`, after its owner's column.
    pub(super) fn add_field(
        &mut self,
        name: Name,
        owner: Option<Owner>,
        value: FieldValue,
        columns: &Ty,
        is_var: bool,
    ) -> FieldId {
        let environment = &mut *self.environment;
        let ty = match owner {
            Some(owner) => environment.hierarchy.binary(BinaryOp::Product, &environment.sig_types[owner.sig], columns),
            None => columns.clone(),
        };
        let id = environment.field_types.push(ty.clone());
        let is_hidden = name.is_private || owner.is_some_and(|owner| self.model.sigs[owner.sig].name.is_private);
        environment.names.add(name.module, &name.text, Entity::Field(id), is_hidden);
        self.note_type(name.span, &ty);
        let (ty, disjoint_from) = (ty.to_ir(), Vec::new());
        self.model.fields.push(Field {
            name,
            owner,
            value,
            ty,
            is_var,
            is_disjoint_across_owners: false,
            disjoint_from,
        })
    }

    fn declare_field_group(&mut self, decl: &ast::Decl, owner: Option<Owner>) {
        let (value, columns) = if decl.is_defined {
            let node = self.infer(&decl.bound);
            let value = self.resolve_relation(&node);
            (FieldValue::Defined(value.term), value.ty)
        } else {
            let checked = self.declared_bound(&decl.bound);
            (FieldValue::Within(checked.bound), checked.ty)
        };
        if decl.is_defined && (decl.is_disjoint || decl.has_disjoint_values) {
            self.error(decl.bound.span, "a defined field cannot be `disj`");
        }
        let mut earlier = Vec::new();
        for name in &decl.names {
            if !self.spend(earlier.len() / 4 + self.environment.names.anywhere(&name.text).len() / 4, name.span) {
                return;
            }
            self.reject_clash(name, owner.map(|owner| owner.sig));
            let name =
                Name { module: self.frame.module, is_private: decl.is_private, ..Name::new(&name.text, name.span) };
            let id = self.add_field(name, owner, value.clone(), &columns, decl.is_var);
            self.model.fields[id].is_disjoint_across_owners = decl.has_disjoint_values;
            if decl.is_disjoint {
                self.model.fields[id].disjoint_from.clone_from(&earlier);
                earlier.push(id);
            }
            self.warn_if_pinning(id);
        }
    }

    fn reject_clash(&mut self, name: &ast::Ident, owner: Option<SigId>) {
        let environment = &*self.environment;
        let clash = environment.names.anywhere(&name.text).into_iter().find_map(|entity| {
            let Entity::Field(other) = entity else { return None };
            let other = &self.model.fields[other];
            let overlap = |a, b| environment.hierarchy.overlap(&environment.sig_types[a], &environment.sig_types[b]);
            match (owner, other.owner.map(|owner| owner.sig)) {
                (a, b) if a == b => Some(declared_twice(&name.text, name.span, other.name.span)),
                (Some(a), Some(b)) if overlap(a, b) => {
                    let (a, b) = (label(self.model, a), label(self.model, b));
                    let message =
                        format!("`{a}` and `{b}` may share atoms, so they cannot both have a field `{}`", name.text);
                    Some(Diagnostic::error(name.span, message).with_related(other.name.span, "the other"))
                }
                _ => None,
            }
        });
        if let Some(error) = clash {
            self.report(error);
        }
    }

    /// A static field keeps the atoms that it relates alive for all time.
    fn warn_if_pinning(&mut self, id: FieldId) {
        let field = &self.model.fields[id];
        let FieldValue::Within(bound) = &field.value else { return };
        let bounds =
            bound.terms().into_iter().flat_map(|term| [vec![term], self.model.terms[term].children()].concat());
        let columns =
            bounds.filter_map(|term| if let Term::Sig(sig) = self.model.terms[term] { Some(sig) } else { None });
        let mut involved = field.owner.map(|owner| owner.sig).into_iter().chain(columns);
        if let Some(sig) = involved.find(|&sig| !field.is_var && self.model.sigs[sig].is_var) {
            let message = format!(
                "`{}` is static, so the atoms it relates can never leave `{}`",
                field.name.text,
                label(self.model, sig)
            );
            self.warn(
                Diagnostic::warning(field.name.span, message).with_help("make it `var` if they should come and go"),
            );
        }
    }
}

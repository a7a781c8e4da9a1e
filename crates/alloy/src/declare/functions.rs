//! Predicates, functions and macros.

use std::sync::Arc;

use alnico_ir::{Function, FunctionId, Term};
use alnico_syntax::Diagnostic;
use alnico_syntax::ast::{self, ParagraphKind};
use rustc_hash::FxHashMap;

use super::Modules;
use super::naming::{declared_twice, name_of};
use crate::Checker;
use crate::checker::{Place, Signature, Value};
use crate::names::Entity;
use crate::types::Ty;

impl Checker<'_> {
    pub(super) fn declare_macros(&mut self, modules: &Modules) {
        for (module, paragraph) in modules.paragraphs() {
            if let ParagraphKind::Macro(definition) = &paragraph.kind {
                self.reject_repeats(definition.parameters.iter());
                self.add_unique(
                    &name_of(&definition.name, module, paragraph),
                    Entity::Macro(self.environment.macros.len()),
                );
                self.environment.macros.push((module, Arc::new(definition.clone())));
            }
        }
    }

    /// Checks the parameters and results. The bodies wait until every function is known.
    pub(super) fn declare_functions<'m>(&mut self, modules: &'m Modules) -> Vec<(FunctionId, &'m ast::Function)> {
        let mut declared = Vec::new();
        for (module, paragraph) in modules.paragraphs() {
            let ParagraphKind::Function(tree) = &paragraph.kind else { continue };
            self.enter(module, Place::Signature);
            self.reject_repeats(tree.parameters.iter().flat_map(|decl| &decl.names));
            let parameters = self.declare(&tree.parameters);
            for local in &mut self.frame.locals {
                local.is_used = false;
            }
            let result = tree.result.as_ref().map(|result| self.declared_bound(result));
            let locals = self.frame.locals.iter();
            let signature = Signature {
                parameters: (locals.clone())
                    .filter_map(
                        |local| if let Value::Var(var, ty) = &local.value { Some((*var, ty.clone())) } else { None },
                    )
                    .collect(),
                result: result.as_ref().map_or_else(Ty::formula, |result| result.ty.clone()),
                is_generic: locals.clone().any(|local| local.is_used),
            };
            self.note_type(tree.name.span, &signature.result);
            self.environment.signatures.push(signature);
            let (name, body) = (name_of(&tree.name, module, paragraph), self.model.generate(Term::Bool(true)));
            let result = result.map(|result| (result.bound, result.ty.to_ir()));
            let id = self.model.functions.push(Function { name, parameters, result, body });
            self.environment.names.add(module, &tree.name.text, Entity::Function(id), paragraph.is_private);
            declared.push((id, tree));
        }
        declared
    }

    pub(super) fn define_functions(&mut self, functions: &[(FunctionId, &ast::Function)]) {
        for &(id, tree) in functions {
            self.enter(self.model.functions[id].name.module, Place::Body);
            let Signature { parameters, result, .. } = self.environment.signatures[id].clone();
            for (name, (var, ty)) in tree.parameters.iter().flat_map(|decl| &decl.names).zip(parameters) {
                self.push_local(name, Value::Var(var, ty));
            }
            self.model.functions[id].body = match &tree.result {
                None => self.formula(&tree.body),
                Some(declared) => {
                    let body = self.function_body(&tree.body, &result);
                    self.compare_with_result(&body.ty, &result, tree, declared);
                    body.term
                }
            };
        }
    }

    /// Reports each name that occurs twice in one list.
    pub fn reject_repeats<'n>(&mut self, names: impl Iterator<Item = &'n ast::Ident>) {
        let mut seen = FxHashMap::default();
        for name in names {
            if let Some(earlier) = seen.insert(&name.text, name.span) {
                self.report(declared_twice(&name.text, name.span, earlier));
            }
        }
    }

    fn compare_with_result(&mut self, body: &Ty, result: &Ty, tree: &ast::Function, declared: &ast::Expr) {
        if body.is_error() || result.is_error() || self.environment.hierarchy.fits(body, result) {
            return;
        }
        let message = format!(
            "the body of `{}` is {}, but its result is {}",
            tree.name.text,
            self.describe(body),
            self.describe(result)
        );
        match body.shares_arity(result) {
            true => self.warn(Diagnostic::warning(declared.span, message)),
            false => self.error(declared.span, message),
        }
    }
}

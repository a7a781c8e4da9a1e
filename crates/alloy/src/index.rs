//! What an editor wants to know about a model's text.

use alnico_ir::{Model, ModuleId, SigId, Span, Type};
use itertools::Itertools;

/// A macro's body and a module with parameters are checked once per use, so a span may occur several times.
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// Each use of a name, and the name in its declaration.
    pub references: Vec<(Span, Span)>,
    /// Expressions and declared names.
    pub types: Vec<(Span, Type)>,
    /// The declarations of the root module. A notation adds its own.
    pub outline: Vec<crate::Symbol>,
}

/// A type as an expression: `A -> B + A -> C`.
pub fn describe_type(model: &Model, ty: &Type) -> String {
    match ty.arity {
        0 => "a formula".to_owned(),
        arity if ty.products.is_empty() => vec!["none"; arity as usize].join(" -> "),
        _ => ty.products.iter().map(|product| product.iter().map(|&sig| label(model, sig)).join(" -> ")).join(" + "),
    }
}

/// The name of a signature as the root module would qualify it.
pub(crate) fn label(model: &Model, sig: SigId) -> String {
    qualified(model, &model.sigs[sig].name)
}

pub(crate) fn qualified(model: &Model, name: &alnico_ir::Name) -> String {
    match name.module {
        ModuleId::ROOT => name.text.clone(),
        module => format!("{}/{}", model.modules[module].alias, name.text),
    }
}

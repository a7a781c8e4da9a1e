//! What a notation tells the checker besides the tree.

use alnico_syntax::ast;

/// What a notation adds to plain Alloy.
#[derive(Clone, Copy, Default)]
pub struct Setup<'a> {
    /// More built-in modules, as pairs of a path and a text.
    pub library: &'a [(&'a str, &'a str)],
    /// Fields without an owner, named in the root module. A bound sees signatures, fields and earlier variables.
    pub variables: &'a [ast::Decl],
    /// Expressions that will be checked later, since a `seq` or a `$` in one changes what the model holds.
    pub further: &'a [&'a ast::Expr],
    /// Whether to fill [`crate::Checked::index`].
    pub is_indexed: bool,
}

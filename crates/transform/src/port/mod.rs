//! Rewrites of a whole model that the printers of the notations share.
//!
//! Every port passes through one form, a [`Document`] of static and lasso commands. So each notation needs one way into
//! it and one printer out of it.

mod defined;
mod document;
mod housing;
mod import;
mod merge;
mod rules;
mod tidy;
mod univ;
mod variables;

pub use self::document::{Document, Ported, Printed};
pub use self::merge::{Images, Part};
pub use self::rules::{Rule, Rules};
pub use crate::limit::{MAX_PRINTED_TERMS, too_long};

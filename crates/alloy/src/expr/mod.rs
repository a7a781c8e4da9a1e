//! Expressions, checked in two passes.
//!
//! Upwards, `infer` turns the tree into [`Node`]s that keep every reading of an overloaded name, each with its type.
//! Downwards, `resolve` hands each node the part of its type that can matter, picks one reading and makes the terms.
//! What does not depend on its context, such as a comparison, is resolved as soon as it is inferred.

mod apply;
mod binders;
mod bounds;
mod choice;
mod infer;
mod lookup;
mod node;
mod relevance;
mod resolve;
mod warnings;

pub(crate) use self::bounds::{CheckedBound, multiplicity};
use self::node::{Call, Callee, Kind, MAX_HEIGHT};
pub use self::node::{MAX_ARITY, MAX_MACRO_DEPTH, MAX_WORK};
pub(crate) use self::node::{Node, Typed};

//! The model that every notation lowers to, and its traces.
//!
//! A [`Model`] is typed and resolved but not tied to a scope; a [`Command`] adds a goal, scopes and a kind of
//! [`Time`]. Names and definitions survive, so a model can be printed in another notation.

mod algebra;
mod arena;
mod build;
mod command;
mod conjuncts;
mod edit;
mod ids;
mod literal;
mod model;
mod naming;
mod retelling;
mod rewrite;
mod sizes;
mod structure;
mod term;
mod trace;
mod universe;
mod walk;

pub use alnico_span::{FileId, Span};
pub use alnico_stack::with_stack;
pub use arena::*;
pub use build::declared;
pub use command::*;
pub use edit::Order;
pub use ids::*;
pub use model::*;
pub use naming::AtomNames;
pub use retelling::*;
pub use sizes::*;
pub use structure::*;
pub use term::*;
pub use trace::*;
pub use universe::*;

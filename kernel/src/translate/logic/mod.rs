//! The core logic: a command with its calls inlined, its sugar expanded and its primes pushed to the relations.
//!
//! In: the IR. Out: a list of two-valued constraints over hash-consed [`Node`]s, true of exactly the traces that
//! definitely satisfy the command. Sets and numbers are separate sorts here.

mod build;
mod closures;
mod declarations;
mod lower;
mod nodes;
mod probe;
mod quantifiers;
mod roots;
mod standing;
mod unscoped;
mod value;
mod waivers;

pub use closures::{ClosureUses, Direction, Walk};
pub use nodes::{Binder, FieldShape, Level, Levels, Logic, Node, Ref, SkolemId, Waived};
pub use probe::Formulas;
pub use roots::{Requirements, Skolem};
pub use standing::{Declarations, Order};
pub use unscoped::Unscoped;

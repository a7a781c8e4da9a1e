//! What every notation inherits from Alloy: modules, names, types and the `util/` library. Tree in, IR out.
//!
//! [`check`] takes a root module, which a front end may have built or extended. [`Checked::checker`] then checks
//! further declarations, expressions and commands as though they stood in that module.

mod checked;
mod checker;
mod declare;
mod expr;
mod index;
mod library;
mod names;
mod outline;
pub mod print;
mod setup;
mod symbol;
mod types;
mod unsolved;

pub use checked::{Checked, Purpose, check, load, read};
pub use checker::Checker;
pub use declare::{MAX_HIERARCHY_DEPTH, MAX_MODULES};
pub use expr::{MAX_ARITY, MAX_MACRO_DEPTH, MAX_WORK};
pub use index::{Index, describe_type};
pub use library::LIBRARY;
pub use names::closest;
pub use outline::outline;
pub use setup::Setup;
pub use symbol::{Symbol, SymbolKind};
pub use unsolved::{no_model, unchecked_assertions};

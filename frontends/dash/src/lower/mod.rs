//! The one lowering: a statechart becomes an initial condition and a small-step relation over `var` relations.
//!
//! The result is Alloy syntax, so the shared checker gives it types and turns it into the IR together with the user's
//! formulas. The methods differ only in the vocabulary that is laid over it.

pub mod assemble;
mod control;
mod effects;
mod interface;
mod lowering;
pub mod system;
mod transitions;
mod vocabulary;

pub use self::control::{Clock, Controls};
pub use self::interface::{Facade, Interface};
use self::lowering::Lowering;
pub use self::lowering::{Needs, lower, part};

//! Rewrites a model in another notation or state idiom, and gathers evidence that the result means the same.

mod pairs;
mod ported;
mod replay;
mod verify;

pub use self::ported::{Port, Target};
pub use self::verify::{Comparison, Replay};

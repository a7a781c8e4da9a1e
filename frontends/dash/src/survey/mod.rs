//! What can be said of a model without commands: the states and transitions that are never reached, and the dead ends.

mod dead_ends;
mod guesses;
mod questions;

pub use self::questions::{Discovery, Oracle, Reply};
use self::questions::{Survey, undecided};

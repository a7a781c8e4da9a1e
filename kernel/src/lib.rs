//! Answers a command of the IR.

mod control;
mod options;
mod outcome;
mod search;

pub use control::*;
pub use options::*;
pub use outcome::*;
pub use search::*;

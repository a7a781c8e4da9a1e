//! Routines in, one flat program out. Each call site gets slots of its own, and runs are preserved one for one.

mod fields;
mod inliner;
mod steps;

pub(crate) use self::inliner::flatten;
use self::inliner::{Frame, Inliner};
pub use self::inliner::{MAX_CALL_DEPTH, MAX_INLINED_STATEMENTS};

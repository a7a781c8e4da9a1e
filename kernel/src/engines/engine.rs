//! What all engines have in common.

use alnico_ir::Trace;

use super::prove::Proof;
use crate::{Control, Limit};

/// One way to settle a command.
///
/// Making one must cost little, since most commands are over before it runs. While it runs, it must report its work to
/// [`Control::spend`] every millisecond or so: that is where it shares its core, and learns that the race is over.
/// It must not read the time, or runs on one core would differ.
pub trait Engine: Send {
    /// `None` leaves the command to the other engines.
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit>;
}

/// A trace within the bounds. It need not obey the symmetry-breaking constraints.
#[derive(Clone)]
pub struct Found {
    pub trace: Trace,
    /// Known to be one. Only without [`crate::Options::shortest`] can this be false.
    pub is_shortest: bool,
}

pub enum Conclusion {
    Trace(Found),
    NoneWithinBound,
    /// There is no trace of any length. One proof for each case that the command was split into.
    Proved(Vec<Proof>),
    /// There is no trace of any length, since none of these many reachable states meets the goal.
    Exhausted {
        states: usize,
    },
}

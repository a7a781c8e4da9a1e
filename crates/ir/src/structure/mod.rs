//! Reads the constraints of a temporal command as `init and always (a or b or ...)`.

mod actions;
mod behaviour;
mod reads;
mod usage;

pub use self::actions::Unconstrained;
pub use self::behaviour::Behaviour;
use self::behaviour::MAX_UNFOLDINGS;
pub use self::reads::Reads;
pub use self::usage::{MAX_LAPS, Usage};

//! What an answer is worth, found by solving variants of the command.

mod assumptions;
pub(crate) mod cores;
mod dead_actions;
mod dead_ends;
mod frames;
mod hazards;
mod inquiry;
mod prefix;
mod remarks;
mod scrutiny;
mod short_paths;
mod survey;
mod vacuity;
mod whole_graph;
mod width;

pub(crate) use self::assumptions::Claim;
pub use self::cores::Core;
pub(crate) use self::prefix::flag;
pub use self::remarks::Remarks;
pub(crate) use self::scrutiny::{doubt_proof, scrutinise};
pub use self::survey::Discovery;

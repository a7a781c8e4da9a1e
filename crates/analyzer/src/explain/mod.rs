//! What an answer is worth, found by solving variants of the command.

mod assumptions;
pub(crate) mod cores;
mod dead_actions;
mod dead_ends;
mod frames;
mod hazards;
mod inquiry;
mod prefix;
mod scrutiny;
mod short_paths;
mod vacuity;
mod width;

pub(crate) use self::scrutiny::scrutinise;

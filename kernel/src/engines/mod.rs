//! The ways to answer a command, all of which read one transition system.

pub mod bounded;
mod cases;
pub mod portfolio;
pub mod prove;

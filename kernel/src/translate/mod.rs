//! From a command to a transition system: [`logic`], then [`ground`], then [`system`].

pub mod ground;
pub mod logic;
pub mod names;
pub mod system;

//! Who runs when.

pub mod race;
pub mod turns;

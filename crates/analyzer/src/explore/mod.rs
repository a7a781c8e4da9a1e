//! Moving among the instances of a command.

mod explorer;
mod layers;

pub use self::explorer::{Exploration, Explorer};

//! Running a model forwards: simulation, single steps, and logs.

mod belief;
mod cover;
mod log;
mod machinery;
mod naming;
mod simulation;
mod stepper;

pub use self::log::{BadEntry, Entry, Mismatch, Tuples, Validator};
pub use self::simulation::{Simulation, Strategy};
pub use self::stepper::{Offer, Stepper};

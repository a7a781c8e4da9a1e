//! Answers a command of the IR.
//!
//! A command is translated once: [`translate`] inlines it, makes it one [`circuit`] with temporal gates, and turns those
//! into a transition system with fairness. The [`engines`] race on that system, on the cores that [`schedule`] gives
//! them. They read it through a [`sat::unrolling`], which renames its gates for each state.

#![allow(rustdoc::private_intra_doc_links)]

mod circuit;
mod control;
mod engines;
mod export;
mod hazards;
pub mod limits;
mod moves;
mod options;
mod outcome;
mod progress;
mod runs;
#[cfg(test)]
mod samples;
mod sat;
mod schedule;
mod search;
mod translate;

pub use alnico_lrat::Refutation;
pub use control::*;
pub use engines::{Classes, Digraph, Lasso, StateGraph};
pub use export::{ExportError, Format};
pub use hazards::*;
pub use moves::*;
pub use options::*;
pub use outcome::*;
pub use progress::Progress;
pub use runs::{Arrival, Census, Run, Runner, Sampling, Snapshot, Tally, Trail, Way};
pub use sat::{Certifier, ExternalSolver, Sat, SatLit, Tuning};
pub use schedule::pool::{Pool, Seat};
pub use search::*;
pub use translate::logic;

//! Answers a command of the IR.
//!
//! A command is translated once: [`logic`] inlines it, [`ground`] makes it one circuit with temporal gates, and
//! [`system`] turns those into a transition system with fairness. Every engine reads that system through an
//! [`unrolling`], which renames its gates for each state.

#![allow(rustdoc::private_intra_doc_links)]

mod bounded;
mod circuit;
mod control;
mod decomposed;
mod export;
mod ground;
mod hazards;
pub mod limits;
mod logic;
mod names;
mod options;
mod outcome;
mod portfolio;
mod prove;
mod race;
#[cfg(test)]
mod samples;
mod sat;
mod search;
mod symmetry;
mod system;
mod turns;
mod unrolling;

pub use control::*;
pub use export::{ExportError, Format};
pub use hazards::*;
pub use options::*;
pub use outcome::*;
pub use sat::ExternalSolver;
pub use search::*;

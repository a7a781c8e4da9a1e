//! Loads, solves and explores models written in Electrum (Alloy 6), DynAlloy or Dash+.
//!
//! A [`Spec`] is a model that has been read and type-checked. [`Spec::solver`] gives the instances of one command, one
//! at a time, and a [`Batch`] answers many commands side by side. Every [`Instance`] has passed an evaluator that
//! shares no code with the solver; its [`Listing`] has the names, values and steps to show.
//!
//! ```
#![doc = include_str!("../examples/walk.rs")]
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Read a file, or text in memory | [`Spec::open`], or [`Spec::load`] with [`Memory`] |
//! | Set a time-out, or cancel | [`Solver::find`] with a [`Control`] |
//! | Get verdicts with notes and cores | [`Batch`] |
//! | Prove a check for every scope | [`Spec::prove`] |
//! | Move between traces, and back | [`Explorer`] |
//! | Run a model forwards | [`Spec::simulate`], or a [`Stepper`] |
//! | Check a log against it | [`Validator`] |
//! | Evaluate text on an instance | [`Listing::evaluate`] |
//! | Read raw tuples, or build a model without text | [`Instance::trace`], [`ir`] and [`Problem::from_ir`] |

#![warn(missing_docs)]

mod ctl;
mod explain;
mod explore;
pub mod ir;
mod listing;
mod load;
mod notations;
mod port;
mod prove;
mod run;
mod solve;

pub use alnico_electrum::Idiom;
pub use alnico_kernel::{
    Certifier, Control, ExternalSolver, Format as ExportFormat, Levers, Limit, Move, Options, Pin, Progress,
    ProofSummary, Refutation, Sampling, Shard, Snapshot, Statistics,
};
pub use alnico_prover::SmtSolver;
pub use alnico_syntax::{Diagnostic, Disk, Loader, Memory, Severity, Sources, Span, TextSize};

pub use crate::ctl::Graphs;
pub use crate::explain::{Core, Discovery, Remarks};
pub use crate::explore::{Exploration, Explorer};
pub use crate::listing::{Change, Listing, Reading, Row, RowKind};
pub use crate::load::{Heading, Inspection, LoadOptions, Rejected, Resize, Spec};
pub use crate::notations::Notation;
pub use crate::port::{Comparison, Port, Replay, Target};
pub use crate::prove::{DEFAULT_PROOF_TIME, Generality, Proved, Proving, Stumble};
pub use crate::run::{BadEntry, Entry, Mismatch, Offer, Simulation, Stepper, Strategy, Tuples, Validator};
pub use crate::solve::{
    Answer, Batch, Caveat, Event, Fault, Finding, Instance, Problem, Settings, Solver, SolverCommand, Verdict,
    limit_memory, with_large_stack,
};

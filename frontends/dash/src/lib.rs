//! The front end for Dash and Dash+: `.dsh` models and their property files.
//!
//! `parse` reads the files. `check` resolves the statechart, and gives the paragraphs around it their method. `lower`
//! turns the statechart into a small-step relation, has it all checked as Alloy, and finishes the IR. `ctl` reads a
//! command as a formula about the graph of all reachable snapshots.

mod check;
pub mod ctl;
mod inspect;
mod load;
mod lower;
mod make;
mod method;
mod names;
mod parse;
mod port;
mod retell;
mod survey;

pub use crate::inspect::inspect;
pub use crate::load::{Design, Options, load};
pub use crate::lower::system::System;
pub use crate::method::Method;
pub use crate::port::{parts, print};
pub use crate::survey::{Discovery, Oracle, Reply};

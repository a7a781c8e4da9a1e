//! Solves each property of each case across notations, scopes and lengths, and reports on the results.
//!
//! [`find_cases`] groups the models under some paths, a [`Study`] solves them as a [`Plan`] says, and its [`Report`]
//! goes into one of [`tables`], [`records`] and [`html`]. Nothing is printed.

#![warn(missing_docs)]

mod cases;
mod charts;
mod error;
pub mod html;
mod measure;
mod plan;
pub mod records;
mod results;
mod study;
pub mod tables;
mod versions;

pub use crate::cases::{Case, find_cases};
pub use crate::error::Error;
pub use crate::plan::Plan;
pub use crate::results::{Cell, Omission, Report, Row};
pub use crate::study::{Progress, Study};

/// The code in the manual's page on the library, whose three crates are all in reach from here.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

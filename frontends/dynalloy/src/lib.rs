//! The front end for DynAlloy: Alloy with actions, programs and partial-correctness assertions.
//!
//! [`load`] parses and checks a file. Each command is then lowered on its own: its calls are inlined into one
//! [`flat::Flat`] program, which is executed symbolically, either unrolled to the loop bound or as an automaton.

mod check;
mod load;
mod lower;
mod notes;
mod parse;
mod port;
mod retell;
mod terms;

pub use self::check::{Loaded, program};
pub use self::load::{inspect, load};
pub use self::lower::{Lowered, MAX_CALL_DEPTH, MAX_INLINED_STATEMENTS, MAX_UNROLLED_TERMS, Reading, flat};
pub use self::parse::{ast, parse, parse_bounds};
pub use self::port::print;
pub use self::retell::Narrator;

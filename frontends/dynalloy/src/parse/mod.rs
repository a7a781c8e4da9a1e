//! Text in, tree out.

pub mod ast;
mod grammar;

pub(crate) use self::grammar::entry_name;
pub use self::grammar::{parse, parse_bounds};

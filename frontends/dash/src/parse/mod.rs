//! Text in, tree out.

mod grammar;
pub mod tree;

pub use self::grammar::{parse, parse_expression};

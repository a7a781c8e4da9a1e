//! The grammar is the one that the other notations extend.

pub use alnico_syntax::parse_module as parse;

//! The way into a port, [`export`], and the printer out of one.

mod export;
mod print;

pub use self::print::print;

//! The way into a port, [`export`], and the printer out of one.

mod export;
mod print;

pub use self::export::parts;
pub use self::print::print;

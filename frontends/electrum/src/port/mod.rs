//! The printers of Alloy 6 and of plain Alloy. The way into a port needs no pass, since a checked model is in its form.

mod idioms;
mod print;

pub use self::idioms::{Idiom, Layout, Unrolled};
pub use self::print::print;

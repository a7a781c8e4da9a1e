//! The front end for Alloy 6 and Electrum: `.als`, `.ele` and `.md` files.

mod check;
mod load;
mod lower;
mod parse;
mod port;

pub use alnico_alloy::Checked;

pub use crate::load::{inspect, load};
pub use crate::port::{Idiom, Layout, Unrolled, print};

//! An instance under the names that the user knows: what every output format shows.

mod listed;
mod narrator;
mod query;
mod rows;
mod story;
mod wording;

pub use self::listed::Listing;
pub(crate) use self::narrator::{Narrator, call_in, is_made_of_actions, sole};
pub use self::query::Reading;
pub use self::rows::{Change, Row, RowKind};

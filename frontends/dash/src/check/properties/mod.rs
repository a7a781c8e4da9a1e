//! The Alloy paragraphs around a statechart: which method each is written for, and what their names mean.

mod outline;
mod rewrite;

use self::outline::plain_names;
pub use self::outline::{Outline, Part};
pub use self::rewrite::Rewriter;

//! The groups of options that several verbs share.

mod glob;
pub mod input;
pub mod proving;
pub mod selection;
pub mod solving;
pub mod theme;

//! The ways to answer a command. Each is an [`engine::Engine`], and the [`portfolio`] says which of them run.

pub mod bounded;
mod cases;
mod engine;
pub mod explicit;
mod linear;
mod partners;
pub mod portfolio;
pub mod prove;
mod provers;

pub use self::engine::{Conclusion, Found};
pub use self::explicit::{Classes, Digraph, Lasso, StateGraph};
pub use self::provers::Abstraction;

//! The value of any term at any state of a trace, read straight from the definitions.
//!
//! The kernel, whose answers it re-checks, must never depend on it. A *time* is a position on the unrolled trace,
//! so it may lie past the last state of a lasso.

mod binders;
mod blame;
mod bounds;
mod check;
mod env;
mod evaluator;
mod formulas;
mod gap;
mod numbers;
mod plan;
mod region;
mod relations;
mod shapes;
mod temporal;
mod value;

pub use check::Violation;
pub use env::Env;
pub use evaluator::Evaluator;
pub use gap::{Evaluated, Gap};
pub use region::Region;
pub use value::Value;

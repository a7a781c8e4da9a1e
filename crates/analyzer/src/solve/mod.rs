//! From a command to its verdict and its re-checked instances.

mod answer;
mod batch;
mod external;
mod fault;
mod instance;
mod isomorphism;
mod iterations;
mod memory;
mod problem;
mod settings;
mod solver;

pub use self::answer::{Answer, Caveat, Verdict};
pub use self::batch::{Batch, Event};
pub use self::external::SolverCommand;
pub use self::fault::Fault;
pub(crate) use self::fault::guarded;
pub use self::instance::Instance;
pub(crate) use self::memory::MemoryWatch;
pub use self::memory::{limit_memory, with_large_stack};
pub use self::problem::Problem;
pub use self::settings::Settings;
pub(crate) use self::solver::has_instance;
pub use self::solver::{Finding, Solver};

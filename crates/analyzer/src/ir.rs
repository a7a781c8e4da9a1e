//! The model that every notation lowers to, its traces, the evaluator, and the passes that rewrite it.

pub use alnico_eval::*;
pub use alnico_ir::*;

/// Rewrites of a whole model that the printers of the notations share.
pub mod port {
    pub use alnico_ir::Order;
    pub use alnico_transform::port::*;
}

/// Makes time explicit.
pub mod retime {
    pub use alnico_ir::{Reads as Footprints, Usage as Footprint};
    pub use alnico_transform::retime::*;
}

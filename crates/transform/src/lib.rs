//! Passes from the IR to the IR: [`retime`] makes time explicit, and [`port`] prepares a model for another notation.

mod limit;
pub mod port;
pub mod retime;

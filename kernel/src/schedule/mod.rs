//! Who runs when. It knows nothing of what the engines do.
//!
//! Every thread that solves has a seat in a [`pool`], which lets only so many run at once. In a [`race`], an [`agenda`]
//! starts the threads, and each gives up its core at the end of a [`turn`].

pub mod agenda;
pub mod pool;
pub mod race;
#[cfg(test)]
mod tests;
pub mod turn;

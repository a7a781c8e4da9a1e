//! Makes time explicit: a term with primes and temporal operators becomes a static one that says the same of a given
//! instant. A [`Timeline`] decides what an instant is. Functions that depend on time are copied, with the instant
//! as further parameters, so names and definitions survive. No top-level signature may be `var`.
//!
//! The past differs on each lap of a loop, up to the depth of the past operators (Benedetti and Cimatti, TACAS 2003). So
//! an instant of a lasso also has a lap, of which the first includes the states before the loop.

mod retimer;
mod states;
mod values;

pub use self::retimer::{Retimed, Retimer, Sweep, Timeline};
pub use self::states::{StateAtoms, StateInstant, StateLasso};
pub use self::values::{Lasso, Passed, PassedValues};

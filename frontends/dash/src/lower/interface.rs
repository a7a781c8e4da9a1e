//! What the generated Alloy leaves to be finished once it is in the IR.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Interface {
    pub facades: Vec<Facade>,
    /// By its internal name, which no property can spell: the name that each `var` relation has in a trace.
    pub public_names: FxHashMap<String, String>,
}

/// A predicate whose first parameters are snapshots, and whose body speaks of the `var` relations all the same.
#[derive(Clone, Debug)]
pub struct Facade {
    pub name: String,
    /// Whether it has a second snapshot, for the primes.
    pub is_step: bool,
}

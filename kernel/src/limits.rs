//! The sizes past which a command is refused, as `unknown`, before it can exhaust the machine.

/// Terms after inlining.
pub const TERMS: usize = 4_000_000;
/// Atoms in the universe, and integers that are listed.
pub const ATOMS: u64 = 1 << 20;
/// Tuples that one expression may hold.
pub const TUPLES: usize = 8_000_000;
/// Gates of the circuit.
pub const GATES: usize = 30_000_000;
/// Bits of a number.
pub const NUMBER_BITS: u32 = 120;

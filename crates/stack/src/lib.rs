//! Recursion over trees and terms, which may be nested thousands deep.

/// Runs one level of a recursion, on a new piece of stack if little is left.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    with_stack_of(256 << 10, work)
}

/// Runs `work` with at least so many bytes of stack.
pub fn with_stack_of<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(bytes, bytes + (8 << 20), work)
}

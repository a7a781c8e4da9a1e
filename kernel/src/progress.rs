//! How far each engine has got.

/// A count is 0 until its engine has started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The states of the traces that the bounded search is trying.
    pub length: usize,
    /// The frames of PDR.
    pub frames: usize,
    /// The states of the paths that the explicit search has got to.
    pub depth: usize,
    /// The states that it has visited.
    pub states: usize,
    /// The random walks that have ended.
    pub walks: usize,
}

//! What the engines of a race know between them of the length of a shortest trace.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// No trace has fewer states. Clones share it.
#[derive(Clone, Default)]
pub struct Floor(Arc<AtomicUsize>);

impl Floor {
    pub fn get(&self) -> usize {
        self.0.load(Relaxed)
    }

    pub fn raise(&self, states: usize) {
        self.0.fetch_max(states, Relaxed);
    }
}

//! Stopping a search from outside, and watching it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::Limit;

/// A handle on one search. Clones share the cancellation and the progress.
#[derive(Clone, Debug, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    /// Those of the controls that this one was derived from.
    inherited: Vec<Arc<AtomicBool>>,
    deadline: Option<Instant>,
    states: Arc<AtomicU32>,
}

impl Control {
    /// A control that stops when this one does, after `timeout` from now, or when it alone is cancelled.
    pub fn child(&self, timeout: Option<Duration>) -> Control {
        let own_deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Control {
            cancelled: Arc::default(),
            inherited: self.inherited.iter().chain([&self.cancelled]).cloned().collect(),
            deadline: self.deadline.into_iter().chain(own_deadline).min(),
            states: Arc::clone(&self.states),
        }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The trace length that the search is trying; 0 while it translates.
    pub fn states(&self) -> u32 {
        self.states.load(Relaxed)
    }

    /// Fails once the search should stop.
    pub fn check(&self) -> Result<(), Limit> {
        if self.inherited.iter().chain([&self.cancelled]).any(|flag| flag.load(Relaxed)) {
            Err(Limit::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Limit::Timeout)
        } else {
            Ok(())
        }
    }

    pub(crate) fn report_states(&self, states: usize) {
        self.states.store(states as u32, Relaxed);
    }
}

//! The threads that a race has yet to start. Most commands are over before a thread would be worth its cost.

use std::time::Duration;

use parking_lot::Mutex;

use super::pool::Seat;

/// When a thread starts, by how long the race has lasted.
#[derive(Clone, Copy, Debug)]
pub enum Start {
    After(Duration),
    /// Likewise, but only once a core is idle. For more threads of an engine that already has one.
    OnIdleCore(Duration),
    /// Like `After`, for a thread that works for the lead, and so never ends before it.
    Helping(Duration),
}

type Launch = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct Agenda(Mutex<Vec<(Start, Launch)>>);

impl Agenda {
    pub fn add(&mut self, start: Start, launch: impl FnOnce() + Send + 'static) {
        self.0.get_mut().push((start, Box::new(launch)));
    }

    /// Gives how many threads it started that can end by themselves.
    pub fn start_what_is_due(&self, now: Duration, seat: &Seat) -> usize {
        let is_due = |(start, _): &mut (Start, Launch)| match *start {
            Start::After(delay) | Start::Helping(delay) => now >= delay,
            Start::OnIdleCore(delay) => now >= delay && seat.has_idle_core(),
        };
        let mut started = 0;
        for (start, launch) in self.0.lock().extract_if(.., is_due) {
            launch();
            started += usize::from(!matches!(start, Start::Helping(_)));
        }
        started
    }
}

impl std::fmt::Debug for Agenda {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Agenda")
    }
}

//! Stopping a search from outside, and watching it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::schedule::pool::Seat;
use crate::schedule::turn::Turn;
use crate::{Limit, Progress};

const LEAST_SHORTENING: Duration = Duration::from_secs(2);

/// A handle on one search. Clones share the cancellation and the progress.
#[derive(Clone, Debug, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    /// Those of the controls that this one was derived from.
    inherited: Vec<Arc<AtomicBool>>,
    deadline: Option<Instant>,
    /// The work left in its own budget, and in those of the controls that it was derived from.
    budgets: Vec<Arc<AtomicI64>>,
    progress: Arc<Mutex<Progress>>,
    /// The place in a pool of the thread that works under it.
    seat: Option<Seat>,
    /// Only during a race.
    turn: Option<Arc<Turn>>,
    watch: Option<Arc<dyn Watch>>,
}

/// A further reason to stop. It is asked very often.
pub trait Watch: std::fmt::Debug + Send + Sync {
    fn check(&self) -> Result<(), Limit>;

    /// Fails if there is no room for this many more bytes.
    fn expect(&self, bytes: u64) -> Result<(), Limit>;
}

impl Control {
    /// A control that also stops once `flag` is set, which a signal handler can do.
    pub fn from_flag(flag: Arc<AtomicBool>) -> Control {
        Control { inherited: vec![flag], ..Control::default() }
    }

    /// A control that stops when this one does, after `timeout` from now, or when it alone is cancelled.
    pub fn child(&self, timeout: Option<Duration>) -> Control {
        let own_deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Control {
            cancelled: Arc::default(),
            inherited: self.inherited.iter().chain([&self.cancelled]).cloned().collect(),
            deadline: self.deadline.into_iter().chain(own_deadline).min(),
            budgets: self.budgets.clone(),
            progress: Arc::clone(&self.progress),
            seat: self.seat.clone(),
            turn: self.turn.clone(),
            watch: self.watch.clone(),
        }
    }

    /// The same control, for the thread that holds `seat`. Its searches draw on that pool for their further threads.
    pub fn seated(&self, seat: &Seat) -> Control {
        Control { seat: Some(seat.clone()), ..self.clone() }
    }

    /// The same control, which also stops when `watch` says so.
    pub fn watched_by(&self, watch: Arc<dyn Watch>) -> Control {
        Control { watch: Some(watch), ..self.clone() }
    }

    /// The same control, which also stops with [`Limit::Work`] after this much work. A unit takes some microseconds.
    ///
    /// Unlike a time-out, this ends a search at the same point on every run and every machine.
    pub fn with_budget(&self, work: u64) -> Control {
        let own = Arc::new(AtomicI64::new(work.try_into().unwrap_or(i64::MAX)));
        Control { budgets: self.budgets.iter().cloned().chain([own]).collect(), ..self.clone() }
    }

    /// A child for shortening a trace that took this long to find; see [`crate::Options::shortest`].
    ///
    /// It stops ahead of any time-out, which leaves time to check the trace. Under a budget it counts work instead.
    pub fn for_shortening(&self, searched: Duration) -> Control {
        if let Some(work) = self.work_left() {
            return self.with_budget(work / 4);
        }
        let left = self.deadline.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()) * 3 / 4);
        self.child(Some(searched.max(LEAST_SHORTENING).min(left)))
    }

    /// `None` without a budget.
    pub(crate) fn work_left(&self) -> Option<u64> {
        self.budgets.iter().map(|budget| budget.load(Relaxed).max(0) as u64).min()
    }

    /// [`Control::check`], after this much work.
    pub(crate) fn spend(&self, work: usize) -> Result<(), Limit> {
        for budget in &self.budgets {
            budget.fetch_sub(work as i64, Relaxed);
        }
        if let Some(turn) = &self.turn {
            turn.count(work);
        }
        self.check()
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Whether this very control was, whatever became of those that it was derived from.
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Of the search that runs under it, or that did so last.
    pub fn progress(&self) -> Progress {
        *self.progress.lock()
    }

    /// Fails once the search should stop.
    pub fn check(&self) -> Result<(), Limit> {
        if let Some(turn) = &self.turn {
            turn.share();
        }
        if self.inherited.iter().chain([&self.cancelled]).any(|flag| flag.load(Relaxed)) {
            Err(Limit::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Limit::Timeout)
        } else if self.work_left() == Some(0) {
            Err(Limit::Work)
        } else {
            self.watch.as_ref().map_or(Ok(()), |watch| watch.check())
        }
    }

    pub(crate) fn seat(&self) -> Option<&Seat> {
        self.seat.as_ref()
    }

    /// The same control, whose checks also let other engines have the core.
    pub(crate) fn taking_turns(&self, turn: Turn) -> Control {
        Control { seat: Some(turn.seat().clone()), turn: Some(Arc::new(turn)), ..self.clone() }
    }

    /// Lets the threads that wait for this one's core have it first.
    pub(crate) fn pass_core(&self) {
        if let Some(seat) = &self.seat {
            seat.pass_if_alone();
        }
    }

    /// Leaves the core to any engine that wants it, until the race has lasted this long.
    pub(crate) fn give_way_until(&self, time: Duration) -> Result<(), Limit> {
        while self.turn.as_ref().is_some_and(|turn| turn.give_way_before(time)) {
            self.check()?;
        }
        self.check()
    }

    /// Frees the core while `wait` blocks.
    pub(crate) fn away<T>(&self, wait: impl FnOnce() -> T) -> T {
        match &self.seat {
            Some(seat) => seat.away(wait),
            None => wait(),
        }
    }

    /// [`Control::check`] before a step that cannot be interrupted, and will take about this much memory.
    pub(crate) fn check_room(&self, bytes: u64) -> Result<(), Limit> {
        self.check()?;
        self.watch.as_ref().map_or(Ok(()), |watch| watch.expect(bytes))
    }

    /// The same control, whose progress nobody sees.
    pub(crate) fn unwatched(&self) -> Control {
        Control { progress: Arc::default(), ..self.clone() }
    }

    pub(crate) fn report(&self, update: impl FnOnce(&mut Progress)) {
        update(&mut self.progress.lock());
    }
}

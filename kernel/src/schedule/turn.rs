//! How long an engine keeps a core that another is waiting for.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::agenda::Agenda;
use super::pool::Seat;

/// A turn is about this share of the race so far, so that short races switch quickly and long ones keep their caches.
const TURNS_PER_RACE: u32 = 8;
const SHORTEST_TURN: Duration = Duration::from_millis(3);
const LONGEST_TURN: Duration = Duration::from_millis(100);

/// About how long one unit of work takes.
const NANOS_PER_WORK: u64 = 3000;

/// How long a race has lasted.
#[derive(Debug)]
pub enum Clock {
    Wall(Instant),
    /// The units of work done by all its engines. On one core, they then interleave in the same way on every run.
    Work(AtomicU64),
}

/// An engine's claim on the cores of its team.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// The engines that take turns get time in proportion to their weights.
    pub weight: u32,
    /// It takes turns only if the team has just one core.
    pub keeps_core: bool,
}

/// One engine's use of its seat during a race.
#[derive(Debug)]
pub struct Turn {
    seat: Seat,
    clock: Arc<Clock>,
    share: Share,
    /// By the clock; `None` until the engine first runs.
    ends: Mutex<Option<Duration>>,
    /// Only the lead has one.
    agenda: Option<Agenda>,
}

impl Clock {
    fn now(&self) -> Duration {
        match self {
            Clock::Wall(started) => started.elapsed(),
            Clock::Work(work) => Duration::from_nanos(work.load(Relaxed) * NANOS_PER_WORK),
        }
    }
}

impl Turn {
    pub fn new(seat: Seat, clock: Arc<Clock>, share: Share, agenda: Option<Agenda>) -> Turn {
        Turn { seat, clock, share, ends: Mutex::new(None), agenda }
    }

    pub fn seat(&self) -> &Seat {
        &self.seat
    }

    pub fn count(&self, work: usize) {
        if let Clock::Work(total) = &*self.clock {
            total.fetch_add(work as u64, Relaxed);
        }
    }

    /// Returns once this engine may go on, which is at once unless its turn is over.
    pub fn share(&self) {
        // Even an engine that reports no work must come to the end of its turn.
        self.count(1);
        let now = self.clock.now();
        if let Some(agenda) = &self.agenda {
            agenda.start_what_is_due(now, &self.seat);
        }
        let ends = *self.ends.lock();
        match ends {
            Some(ends) if now < ends => {}
            Some(_) if self.share.keeps_core => {
                self.seat.pass_if_alone();
                self.begin();
            }
            Some(_) => {
                self.seat.pass();
                self.begin();
            }
            None => self.begin(),
        }
    }

    /// Ends the turn early if the race is younger than `time`, and says whether another thread got the core.
    pub fn give_way_before(&self, time: Duration) -> bool {
        let has_passed = self.clock.now() < time && self.seat.pass();
        if has_passed {
            self.begin();
        }
        has_passed
    }

    fn begin(&self) {
        let now = self.clock.now();
        let length = (now / TURNS_PER_RACE).clamp(SHORTEST_TURN, LONGEST_TURN) * self.share.weight;
        *self.ends.lock() = Some(now + length);
    }
}

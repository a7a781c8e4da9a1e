//! More engines than cores: they take turns, so that `--jobs` bounds the cores in use.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A turn is about this share of the work so far, so that short races switch quickly and long ones keep their caches.
const TURNS_PER_RACE: u32 = 8;
const TURN_TIME: std::ops::RangeInclusive<Duration> = Duration::from_millis(1)..=Duration::from_millis(100);
const TURN_CHECKS: std::ops::RangeInclusive<u32> = 100..=5000;

#[derive(Debug)]
pub struct Cores {
    queue: Mutex<Queue>,
    changed: Condvar,
}

/// The tickets below `admitted` may run.
#[derive(Debug)]
struct Queue {
    issued: usize,
    admitted: usize,
    /// How long the last turn at [`Pace::Work`] took for each unit of its weight.
    work_time: Option<Duration>,
    started: Instant,
}

/// What ends a turn. The number is the engine's weight.
#[derive(Clone, Copy, Debug)]
pub enum Pace {
    Time(u32),
    /// A count of checks. On one core, such engines interleave in the same way on every run.
    Work(u32),
}

/// One engine's claim on a core. It must wait for its first turn, and dropping it frees the core.
#[derive(Debug)]
pub struct Turn {
    cores: Arc<Cores>,
    pace: Pace,
    progress: Mutex<Progress>,
}

#[derive(Debug)]
struct Progress {
    place: Place,
    began: Instant,
    length: Duration,
    checks: u32,
    checks_at_end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Away,
    /// With this ticket.
    Waiting(usize),
    Running,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cores {
    pub fn new(count: usize) -> Arc<Cores> {
        let queue = Mutex::new(Queue { issued: 0, admitted: count, work_time: None, started: Instant::now() });
        Arc::new(Cores { queue, changed: Condvar::new() })
    }

    /// An engine at [`Pace::Work`] joins the queue now, so that its place does not depend on when its thread starts.
    pub fn turn(self: &Arc<Cores>, pace: Pace) -> Turn {
        let place = if let Pace::Work(_) = pace { Place::Waiting(lock(&self.queue).ticket()) } else { Place::Away };
        let progress = Progress { place, began: Instant::now(), length: Duration::ZERO, checks: 0, checks_at_end: 0 };
        Turn { cores: Arc::clone(self), pace, progress: Mutex::new(progress) }
    }

    fn release(&self, queue: &mut Queue) {
        queue.admitted += 1;
        self.changed.notify_all();
    }
}

impl Queue {
    fn ticket(&mut self) -> usize {
        self.issued += 1;
        self.issued - 1
    }
}

impl Turn {
    /// Returns once this engine may run, going to the back of the queue if its turn is over.
    pub fn share(&self) {
        let mut progress = lock(&self.progress);
        progress.checks = progress.checks.saturating_add(1);
        let (is_over, weight) = match self.pace {
            Pace::Time(weight) => (progress.began.elapsed() >= progress.length, weight),
            Pace::Work(weight) => (progress.checks >= progress.checks_at_end, weight),
        };
        if !is_over {
            return;
        }
        let mut queue = lock(&self.cores.queue);
        if progress.place == Place::Running {
            if let Pace::Work(_) = self.pace {
                queue.work_time = Some(progress.began.elapsed() / weight);
            }
            self.cores.release(&mut queue);
        }
        let ticket = match std::mem::replace(&mut progress.place, Place::Running) {
            Place::Waiting(ticket) => ticket,
            _ => queue.ticket(),
        };
        let queue = self
            .cores
            .changed
            .wait_while(queue, |queue| ticket >= queue.admitted)
            .unwrap_or_else(PoisonError::into_inner);
        let time = queue
            .work_time
            .unwrap_or((queue.started.elapsed() / TURNS_PER_RACE).clamp(*TURN_TIME.start(), *TURN_TIME.end()));
        let checks = (progress.checks / weight / TURNS_PER_RACE).clamp(*TURN_CHECKS.start(), *TURN_CHECKS.end());
        progress.checks = progress.checks.min(u32::MAX / 2);
        (progress.began, progress.length, progress.checks_at_end) =
            (Instant::now(), time * weight, progress.checks + checks * weight);
    }

    /// Frees the core until the next call of [`Turn::share`].
    pub fn step_aside(&self) {
        let mut progress = lock(&self.progress);
        if std::mem::replace(&mut progress.place, Place::Away) != Place::Away {
            self.cores.release(&mut lock(&self.cores.queue));
        }
        (progress.length, progress.checks_at_end) = (Duration::ZERO, 0);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.step_aside();
    }
}

//! More engines than cores: they take turns, so that `--jobs` bounds the cores in use.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A turn is this share of the race so far, so that short races switch quickly and long ones keep their caches.
const TURNS_PER_RACE: u32 = 16;
const SHORTEST_TURN: Duration = Duration::from_millis(2);
const LONGEST_TURN: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub struct Cores {
    queue: Mutex<Queue>,
    changed: Condvar,
    started: Instant,
}

/// The tickets below `admitted` may run.
#[derive(Debug)]
struct Queue {
    issued: usize,
    admitted: usize,
}

/// One engine's claim on a core. Dropping it frees the core.
#[derive(Debug)]
pub struct Turn {
    cores: Arc<Cores>,
    ends: Mutex<Instant>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cores {
    pub fn new(count: usize) -> Arc<Cores> {
        let queue = Mutex::new(Queue { issued: 0, admitted: count.max(1) });
        Arc::new(Cores { queue, changed: Condvar::new(), started: Instant::now() })
    }

    /// Waits for a core.
    pub fn take(self: &Arc<Cores>) -> Turn {
        Turn { cores: Arc::clone(self), ends: Mutex::new(self.wait()) }
    }

    /// Gives when the turn ends.
    fn wait(&self) -> Instant {
        let mut queue = lock(&self.queue);
        let ticket = queue.issued;
        queue.issued += 1;
        drop(self.changed.wait_while(queue, |queue| ticket >= queue.admitted));
        Instant::now() + (self.started.elapsed() / TURNS_PER_RACE).clamp(SHORTEST_TURN, LONGEST_TURN)
    }

    fn release(&self) {
        lock(&self.queue).admitted += 1;
        self.changed.notify_all();
    }
}

impl Turn {
    /// Goes to the back of the queue if this turn is over.
    pub fn share(&self) {
        let mut ends = lock(&self.ends);
        if Instant::now() >= *ends {
            self.cores.release();
            *ends = self.cores.wait();
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.cores.release();
    }
}

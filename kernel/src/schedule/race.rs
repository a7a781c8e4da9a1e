//! Engines that run beside a lead, which has the calling thread. The first to settle the command stops the others.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::agenda::{Agenda, Start};
use super::pool::Seat;
use super::turn::{Clock, Share, Turn};
use crate::{Control, Limit};

const STACK_BYTES: usize = 16 << 20;

/// How long a lead without a head start waits for the others.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Entrant<T> {
    pub name: &'static str,
    /// Its share of a core that it must share.
    pub weight: u32,
    pub start: Start,
    pub run: Run<T>,
}

/// `None` leaves the race to the others.
type Run<T> = Box<dyn FnOnce(&Control) -> Result<Option<T>, Limit> + Send>;

#[derive(Clone, Copy)]
pub struct Rules {
    pub lead: Share,
    /// Without it, the others start at once and the lead waits for them.
    pub has_head_start: bool,
    /// Whether every engine reports its work, so that turns can be measured by it.
    pub counts_work: bool,
}

/// Dropping it stops the entrants. They are not joined: freeing their solvers would only delay the answer.
pub struct Race<T> {
    /// The controls of the lead and the entrants stop with this one.
    control: Control,
    lead: Control,
    finish: Arc<Finish<T>>,
}

struct Finish<T> {
    results: Mutex<Results<T>>,
    changed: Condvar,
}

struct Results<T> {
    /// What the first entrant to settle the command found, or its panic.
    winner: Option<std::thread::Result<T>>,
    /// How many entrants have ended, in whatever way.
    ended: usize,
}

impl<T: Send + 'static> Race<T> {
    /// The calling thread must hold `seat`.
    pub fn start(entrants: Vec<Entrant<T>>, rules: Rules, seat: &Seat, control: &Control) -> Race<T> {
        // On several cores no clock could make runs alike, and the wall's is the fairer.
        let is_repeatable = rules.counts_work && seat.cores() == 1;
        let clock = Arc::new(if is_repeatable { Clock::Work(AtomicU64::new(0)) } else { Clock::Wall(Instant::now()) });
        let results = Mutex::new(Results { winner: None, ended: 0 });
        let finish = Arc::new(Finish { results, changed: Condvar::new() });
        let control = control.child(None);
        let mut agenda = Agenda::default();
        for entrant in entrants {
            let (seat, finish) = (seat.companion(), Arc::clone(&finish));
            let share = Share { weight: entrant.weight, keeps_core: false };
            let turn = Turn::new(seat.clone(), Arc::clone(&clock), share, None);
            let control = control.taking_turns(turn);
            agenda.add(entrant.start, move || entrant.launch(seat, control, finish));
        }
        if !rules.has_head_start {
            let started = agenda.start_what_is_due(Duration::MAX, seat);
            seat.away(|| finish.wait_for(started));
        }
        let lead = control.taking_turns(Turn::new(seat.clone(), clock, rules.lead, Some(agenda)));
        Race { control, lead, finish }
    }

    /// The control for the lead. Its checks start the entrants, and fail once one of them has won.
    pub fn lead(&self) -> &Control {
        &self.lead
    }

    /// What an entrant found, if one has won.
    pub fn winner(&self) -> Option<T> {
        let winner = self.finish.results.lock().winner.take()?;
        Some(winner.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

impl<T> Drop for Race<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

impl<T: Send + 'static> Entrant<T> {
    fn launch(self, seat: Seat, control: Control, finish: Arc<Finish<T>>) {
        let Entrant { name, run, .. } = self;
        let claim = seat.claim();
        let work = move || {
            claim.wait();
            let _engine = tracing::debug_span!("engine", name).entered();
            let result = catch_unwind(AssertUnwindSafe(|| control.check().and_then(|()| run(&control))));
            let mut results = finish.results.lock();
            let settled = match result {
                Ok(Ok(Some(found))) => Some(Ok(found)),
                Ok(Ok(None) | Err(_)) => None,
                Err(panic) => Some(Err(panic)),
            };
            if let Some(settled) = settled {
                tracing::debug!("settled");
                results.winner.get_or_insert(settled);
                control.cancel();
                seat.call_lead();
            }
            results.ended += 1;
            finish.changed.notify_one();
        };
        if let Err(error) = std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work) {
            tracing::warn!("no thread for {name}: {error}");
        }
    }
}

impl<T> Finish<T> {
    fn wait_for(&self, entrants: usize) {
        let is_open = |results: &mut Results<T>| results.winner.is_none() && results.ended < entrants;
        self.changed.wait_while_for(&mut self.results.lock(), is_open, PATIENCE);
    }
}

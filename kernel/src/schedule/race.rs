//! Engines that run beside the main search. The first to settle the command stops the others.
//!
//! With two cores or more the main search keeps one to itself, so the others can only help.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::schedule::turns::{Cores, Pace, lock};
use crate::{Control, Limit};

const STACK_BYTES: usize = 16 << 20;

type Start = Box<dyn FnOnce() + Send>;

/// The engines that have yet to start. Most commands are over before a thread would be worth its cost.
#[derive(Default)]
pub struct Agenda(Mutex<Vec<(Instant, Start)>>);

impl Agenda {
    pub fn start_what_is_due(&self) {
        lock(&self.0).extract_if(.., |(due, _)| *due <= Instant::now()).for_each(|(_, start)| start());
    }
}

impl std::fmt::Debug for Agenda {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Agenda")
    }
}

pub struct Race<T> {
    agenda: Arc<Agenda>,
    cores: Arc<Cores>,
    has_one_core: bool,
    control: Control,
    sender: Sender<std::thread::Result<T>>,
    receiver: Receiver<std::thread::Result<T>>,
}

impl<T: Send + 'static> Race<T> {
    /// Also gives the control for the main search, which runs on the calling thread.
    pub fn new(jobs: usize, weight: u32, control: &Control) -> (Race<T>, Control) {
        let ((sender, receiver), has_one_core) = (channel(), jobs <= 1);
        let race = Race {
            agenda: Arc::default(),
            cores: Cores::new(jobs.max(2) - 1),
            has_one_core,
            control: control.child(None),
            sender,
            receiver,
        };
        let main = if has_one_core {
            race.control.taking_turns(race.cores.turn(Pace::Work(weight)))
        } else {
            race.control.clone()
        };
        let main = main.keeping(Arc::clone(&race.agenda));
        (race, main)
    }

    /// Holds the main search back until the others have ended, or for a second.
    pub fn let_others_go_first(&self, main: &Control) {
        let patience = Instant::now() + Duration::from_secs(1);
        // The race holds the cores once, and so does each turn.
        let others_run = || Arc::strong_count(&self.cores) > 1 + usize::from(self.has_one_core);
        while others_run()
            && Instant::now() < patience
            && main.rest_until(Instant::now() + Duration::from_micros(200)).is_ok()
        {}
    }

    /// What the winner found, if it was not the main search.
    pub fn conclusion(&self) -> Option<T> {
        self.receiver.try_recv().ok().map(|conclusion| conclusion.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// Starts an engine once the race has lasted `delay`. One that gives
    /// `None` leaves the race to the others. One that can find traces needs [`Pace::Work`].
    pub fn spawn(
        &self,
        name: &'static str,
        pace: Pace,
        delay: Duration,
        engine: impl FnOnce(&Control) -> Result<Option<T>, Limit> + Send + 'static,
    ) {
        let (pace, delay) = match pace {
            Pace::Work(_) if self.has_one_core => (pace, Duration::ZERO),
            Pace::Work(weight) | Pace::Time(weight) => (Pace::Time(weight), delay),
        };
        let (control, sender) = (self.control.taking_turns(self.cores.turn(pace)).unwatched(), self.sender.clone());
        let run = move || {
            let _engine = tracing::debug_span!("engine", name).entered();
            let result = catch_unwind(AssertUnwindSafe(|| control.check().and_then(|()| engine(&control))));
            if let Some(conclusion) = result.map(|result| result.ok().flatten()).transpose() {
                tracing::debug!("settled");
                _ = sender.send(conclusion);
                control.cancel();
            }
        };
        // The thread is not joined: freeing its solver would only delay the answer.
        let start = move || {
            if let Err(error) = std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(run) {
                tracing::warn!("no thread for {name}: {error}");
            }
        };
        lock(&self.agenda.0).push((Instant::now() + delay, Box::new(start)));
    }
}

impl<T> Drop for Race<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

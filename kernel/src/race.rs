//! Engines that run beside the bounded search. The first to settle the command stops the others.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use crate::turns::Cores;
use crate::{Control, Limit};

const STACK_BYTES: usize = 16 << 20;

pub struct Race<T> {
    cores: Arc<Cores>,
    control: Control,
    sender: Sender<std::thread::Result<T>>,
    receiver: Receiver<std::thread::Result<T>>,
}

impl<T: Send + 'static> Race<T> {
    pub fn new(jobs: usize, control: &Control) -> Race<T> {
        let (sender, receiver) = channel();
        Race { cores: Cores::new(jobs), control: control.child(None), sender, receiver }
    }

    /// The control for an engine on the calling thread. It holds a core until it is dropped.
    pub fn enter(&self) -> Control {
        self.control.taking_turns(self.cores.take())
    }

    /// An engine that gives `None` leaves the race to the others.
    pub fn spawn(
        &self,
        name: &'static str,
        engine: impl FnOnce(&Control) -> Result<Option<T>, Limit> + Send + 'static,
    ) {
        let (cores, race, sender) = (Arc::clone(&self.cores), self.control.clone(), self.sender.clone());
        let run = move || {
            let _engine = tracing::debug_span!("engine", name).entered();
            let control = race.taking_turns(cores.take());
            let result = catch_unwind(AssertUnwindSafe(|| control.check().and_then(|()| engine(&control))));
            if let Some(finding) = result.map(|result| result.ok().flatten()).transpose() {
                tracing::debug!("settled");
                _ = sender.send(finding);
                race.cancel();
            }
        };
        // The thread is not joined: freeing its solver would only delay the answer.
        if let Err(error) = std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(run) {
            tracing::warn!("no thread for {name}: {error}");
        }
    }

    /// What the winner found, if the race was won by a spawned engine.
    pub fn finding(&self) -> Option<T> {
        self.receiver.try_recv().ok().map(|finding| finding.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

impl<T> Drop for Race<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

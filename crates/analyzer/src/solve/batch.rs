//! Answers commands side by side, and reports on them in order.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::thread::Scope;
use std::time::{Duration, Instant};

use alnico_kernel::{Control, Limit, Move, Pool, Progress, Seat};
use alnico_syntax::Sources;
use itertools::Itertools;
use parking_lot::Mutex;

use super::memory::{self, MemoryWatch};
use crate::explain::scrutinise;
use crate::{Answer, Fault, Finding, Heading, Instance, Remarks, Settings, Solver, Spec, with_large_stack};

/// How many instances a command may find before the ones ahead of it have been reported.
const BACKLOG: usize = 64;

/// How often the reporting thread looks whether a command is past a limit.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// How long a command has to notice a limit. CaDiCaL does not call back in some phases, which can last for minutes.
const GRACE: Duration = Duration::from_millis(150);

/// How much of an expression the log shows.
const MAX_QUOTED_CHARS: usize = 60;

/// News of one command: its instances, then its answer, then its remarks.
#[expect(clippy::large_enum_variant, reason = "there are two large events to a command")]
pub enum Event {
    /// One more instance.
    Found(Instance),
    /// The search is over.
    Answered(Answer),
    /// The last event of the command.
    Remarked(Remarks),
}

/// Some commands of a model, to be answered together.
pub struct Batch<'a> {
    spec: &'a Spec,
    settings: &'a Settings,
    tasks: Vec<Task>,
    pool: Pool,
    /// How many commands some thread has begun.
    begun: AtomicUsize,
    /// How many commands have been reported in full.
    reported: AtomicUsize,
    retrying: Mutex<()>,
}

struct Task {
    index: usize,
    control: Control,
    /// `None` until it has begun.
    standing: Mutex<Option<Standing>>,
    /// It overstayed a limit, and a new thread has taken the place of its own.
    is_abandoned: AtomicBool,
}

/// How far a command has got.
#[derive(Clone)]
struct Standing {
    seat: Seat,
    /// What its present phase runs under.
    control: Control,
    answer: Answer,
}

impl<'a> Batch<'a> {
    /// Setting `cancelled`, from a signal handler for instance, ends every command as [`crate::Verdict::Unknown`].
    pub fn new(spec: &'a Spec, indices: &[usize], settings: &'a Settings, cancelled: &Arc<AtomicBool>) -> Batch<'a> {
        let task = |&index: &usize| Task {
            index,
            control: Control::from_flag(Arc::clone(cancelled)),
            standing: Mutex::default(),
            is_abandoned: AtomicBool::new(false),
        };
        let (begun, reported, retrying) = Default::default();
        let pool = Pool::new(settings.options.jobs);
        Batch { spec, settings, tasks: indices.iter().map(task).collect(), pool, begun, reported, retrying }
    }

    /// The command that the next report waits for, and how far its engines have got.
    pub fn progress(&self) -> Option<(&Heading, Progress)> {
        let task = self.tasks.get(self.reported.load(Relaxed))?;
        Some((&self.spec.commands()[task.index], task.control.progress()))
    }

    /// Calls `report` on this thread with the events of each command in turn. An error from it cancels the rest.
    ///
    /// A command that is past a limit is reported within half a second, but this returns only when its thread has ended.
    pub fn run<E>(&self, mut report: impl FnMut(&Heading, Event) -> Result<(), E>) -> Result<(), E> {
        let mut outcome = Ok(());
        let mut deliver = |task: &Task, event: Event| {
            let is_last = matches!(event, Event::Remarked(_));
            if outcome.is_ok() {
                outcome = with_large_stack(|| report(&self.spec.commands()[task.index], event));
            }
            if outcome.is_err() {
                for task in &self.tasks {
                    task.control.cancel();
                }
            }
            if is_last {
                self.reported.fetch_add(1, Relaxed);
            }
        };
        self.begun.store(0, Relaxed);
        let (senders, receivers): (Vec<_>, Vec<_>) = self.tasks.iter().map(|_| mpsc::sync_channel(BACKLOG)).unzip();
        let senders: Vec<_> = senders.into_iter().map(|sender| Mutex::new(Some(sender))).collect();
        std::thread::scope(|scope| {
            let wanted = self.settings.options.jobs.clamp(1, self.tasks.len().max(1));
            let has_workers = (0..wanted).filter(|_| self.start_worker(scope, &senders)).count() > 0;
            for (task, receiver) in self.tasks.iter().zip(receivers) {
                if !has_workers {
                    self.pool.with_core(|seat| {
                        with_large_stack(|| self.answer(task, seat, &mut |event| deliver(task, event)))
                    });
                } else if !self.relay(task, &receiver, &mut |event| deliver(task, event)) {
                    task.is_abandoned.store(self.start_worker(scope, &senders), Relaxed);
                }
            }
        });
        outcome
    }

    /// Starts a thread that answers commands until none is left, and says whether there is one.
    fn start_worker<'s>(&'s self, scope: &'s Scope<'s, '_>, senders: &'s [Mutex<Option<SyncSender<Event>>>]) -> bool {
        let work = move || self.pool.with_core(|seat| self.work(seat, senders));
        std::thread::Builder::new().stack_size(memory::stack_bytes()).spawn_scoped(scope, work).is_ok()
    }

    fn work(&self, seat: &Seat, senders: &[Mutex<Option<SyncSender<Event>>>]) {
        loop {
            let position = self.begun.fetch_add(1, Relaxed);
            let Some(sender) = senders.get(position).and_then(|sender| sender.lock().take()) else { return };
            let task = &self.tasks[position];
            self.answer(task, seat, &mut |event| {
                if let Err(TrySendError::Full(event)) = sender.try_send(event) {
                    seat.away(|| drop(sender.send(event)));
                }
            });
            if task.is_abandoned.load(Relaxed) {
                return;
            }
        }
    }

    /// Passes on the events of one command. If it overstays a limit, makes up its last ones and gives `false`.
    fn relay(&self, task: &Task, events: &Receiver<Event>, deliver: &mut dyn FnMut(Event)) -> bool {
        let (mut is_answered, mut overdue_since) = (false, None);
        // Beside other commands, one that is out of memory may be waiting to try again.
        let memory = self.is_alone().then(|| Arc::new(MemoryWatch::default()));
        loop {
            match events.recv_timeout(WATCH_INTERVAL) {
                Ok(event @ Event::Remarked(_)) => {
                    deliver(event);
                    return true;
                }
                Ok(event) => {
                    is_answered |= matches!(event, Event::Answered(_));
                    overdue_since = None;
                    deliver(event);
                    continue;
                }
                Err(RecvTimeoutError::Disconnected) => return true,
                Err(RecvTimeoutError::Timeout) => {}
            }
            let Some(Standing { seat, control, mut answer }) = task.standing.lock().clone() else { continue };
            let watched = memory.clone().map_or(control.clone(), |memory| control.watched_by(memory));
            let Err(limit) = watched.check() else { continue };
            if overdue_since.get_or_insert_with(Instant::now).elapsed() < GRACE {
                continue;
            }
            task.control.cancel();
            seat.write_off();
            let notes = answer.notes.clone();
            if !is_answered {
                answer.fail(limit.into());
                deliver(Event::Answered(answer));
            }
            deliver(Event::Remarked(Remarks { notes, ..Remarks::default() }));
            return false;
        }
    }

    fn is_alone(&self) -> bool {
        self.tasks.len() == 1 || self.settings.options.jobs <= 1
    }

    /// A command's solver, if it has one, and its first finding.
    fn begin(&self, seat: &Seat, control: &Control, answer: &mut Answer) -> (Option<Solver>, Result<Finding, Fault>) {
        let mut attempt = || {
            let solver = control.check().map_err(Fault::from);
            match solver.and_then(|()| self.settings.solver(self.spec, answer.heading.index, &self.settings.options)) {
                Ok(mut solver) => {
                    let finding = scrutinise(&mut solver, self.settings.notes, control, answer);
                    (Some(solver), finding)
                }
                Err(fault) => (None, Err(fault)),
            }
        };
        match attempt() {
            // Another command may have used the memory. Those that were stopped try again one at a time.
            (solver, Err(Fault::Stopped(Limit::Memory { .. }))) if !self.is_alone() => {
                drop(solver);
                let _turn = seat.away(|| self.retrying.lock());
                attempt()
            }
            begun => begun,
        }
    }

    fn answer(&self, task: &Task, seat: &Seat, emit: &mut dyn FnMut(Event)) {
        let seated = task.control.seated(seat);
        let (started, control) = (Instant::now(), seated.child(self.settings.timeout));
        let mut answer = Answer::pending(self.spec.commands()[task.index].clone());
        let publish = |control: &Control, answer: &Answer| {
            *task.standing.lock() =
                Some(Standing { seat: seat.clone(), control: control.clone(), answer: answer.clone() });
        };
        publish(&control, &answer);
        let (mut solver, mut finding) = self.begin(seat, &control, &mut answer);
        while let (Some(solver), Ok(Finding::Instance(instance))) = (&mut solver, &finding) {
            publish(&control, &answer);
            emit(Event::Found(instance.clone()));
            if answer.count >= self.settings.repeat {
                break;
            }
            finding = solver.find(Move::Next, &control).inspect(|finding| answer.record(finding, solver));
        }
        if let Err(fault) = finding {
            answer.fail(fault);
        }
        answer.record_work(solver.as_ref(), started);
        log(&answer, solver.as_ref(), self.spec.sources());
        let control = self.settings.remarking(&seated);
        publish(&control, &answer);
        emit(Event::Answered(answer.clone()));
        let remarks = solver.as_ref().map(|solver| self.settings.remark(solver, &answer, &control));
        emit(Event::Remarked(remarks.unwrap_or_default()));
    }
}

fn log(answer: &Answer, solver: Option<&Solver>, sources: &Sources) {
    let Answer { heading, verdict, elapsed, statistics, .. } = answer;
    tracing::info!("{heading}: {} in {elapsed:.1?}; {statistics:?}", verdict.name());
    for &(place, gates) in solver.map_or(&[][..], Solver::costs) {
        let text = sources.snippet(place).split_whitespace().join(" ");
        tracing::info!("{heading}: {gates} gates for {}: {text:.MAX_QUOTED_CHARS$}", sources.locate(place));
    }
    if tracing::enabled!(tracing::Level::INFO)
        && let Some(proof) = solver.and_then(Solver::proof)
    {
        if let Some(states) = proof.states_visited {
            return tracing::info!("{heading}: proved by visiting all {states} reachable states");
        }
        let lemmas: String = proof.lemmas.iter().map(|lemma| format!("\n  {lemma}")).collect();
        let (depth, count) = (proof.depth, proof.lemmas.len());
        tracing::info!("{heading}: proved by induction of depth {depth}; lemmas: {count}{lemmas}");
    }
}

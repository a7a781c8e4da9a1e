//! Answers commands side by side, and reports on them in order.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use alnico_kernel::{Control, Limit, Move, Options};

use crate::{Answer, Fault, Finding, Heading, Instance, Remarks, Solver, Spec, Verdict};
use crate::{cores, memory, notes, with_large_stack};

/// How many instances a command may find before the ones ahead of it have been reported.
const BACKLOG: usize = 1024;

/// The least time that the questions behind the notes are given.
const NOTES_TIME: Duration = Duration::from_secs(1);

/// What a survey is given when there is no time-out.
const SURVEY_TIME: Duration = Duration::from_secs(60);

/// What to find out about each command.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How to search. Its `jobs` are shared among the commands.
    pub options: Options,
    /// For each command.
    pub timeout: Option<Duration>,
    /// The most instances to find for each command.
    pub repeat: usize,
    /// Find one instance of each isomorphism class.
    pub distinct: bool,
    /// Ask the side questions behind [`Remarks::notes`].
    pub notes: bool,
    /// Find [`Remarks::core`].
    pub core: bool,
}

/// News of one command: its instances, then its answer, then its remarks.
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
    commands: Vec<(usize, Control)>,
    /// How many commands have been reported in full.
    reported: AtomicUsize,
    retrying: Mutex<()>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { options: Options::default(), timeout: None, repeat: 1, distinct: false, notes: true, core: false }
    }
}

impl<'a> Batch<'a> {
    /// Setting `cancelled`, from a signal handler for instance, ends every command as [`Verdict::Unknown`].
    pub fn new(spec: &'a Spec, indices: &[usize], settings: &'a Settings, cancelled: &Arc<AtomicBool>) -> Batch<'a> {
        let commands = indices.iter().map(|&index| (index, Control::from_flag(Arc::clone(cancelled)))).collect();
        Batch { spec, settings, commands, reported: AtomicUsize::new(0), retrying: Mutex::new(()) }
    }

    /// The command that the next report waits for, and the trace length it is trying (0 while it translates).
    pub fn progress(&self) -> Option<(&Heading, u32)> {
        let (index, control) = self.commands.get(self.reported.load(Relaxed))?;
        Some((&self.spec.commands()[*index], control.states()))
    }

    /// Calls `report` on this thread with the events of each command in turn. An error from it cancels the rest.
    pub fn run<E>(&self, mut report: impl FnMut(&Heading, Event) -> Result<(), E>) -> Result<(), E> {
        let mut outcome = Ok(());
        let mut deliver = |position: usize, event: Event| {
            let (index, control) = &self.commands[position];
            let is_last = matches!(event, Event::Remarked(_));
            if outcome.is_ok() {
                outcome = report(&self.spec.commands()[*index], event);
            }
            if outcome.is_err() {
                control.cancel();
            }
            self.reported.fetch_add(is_last.into(), Relaxed);
        };

        let (count, jobs) = (self.commands.len(), self.settings.options.jobs.max(1));
        let builder = || rayon::ThreadPoolBuilder::new().num_threads(jobs.min(count)).stack_size(memory::stack_bytes());
        match (jobs > 1 && count > 1).then(|| builder().build().ok()).flatten() {
            Some(pool) => pool.in_place_scope_fifo(|scope| {
                let start = |position: usize| {
                    let (sender, receiver) = mpsc::sync_channel(BACKLOG);
                    // A command may use the cores that those after it will leave idle.
                    let share = (jobs / (count - position)).max(1);
                    scope.spawn_fifo(move |_| self.answer(position, share, &mut |event| drop(sender.send(event))));
                    receiver
                };
                let receivers: Vec<_> = (0..count).map(start).collect();
                for (position, receiver) in receivers.into_iter().enumerate() {
                    receiver.into_iter().for_each(|event| deliver(position, event));
                }
            }),
            None => with_large_stack(|| {
                (0..count).for_each(|position| self.answer(position, jobs, &mut |event| deliver(position, event)));
            }),
        }
        outcome
    }

    /// A command's solver and its first finding.
    fn begin(
        &self,
        index: usize,
        options: &Options,
        control: &Control,
    ) -> (Result<Solver, Fault>, Option<Result<Finding, Fault>>) {
        let attempt = || {
            let solver = control.check().map_err(Fault::from).and_then(|()| self.spec.solver(index, options));
            let mut solver = solver.map(|solver| if self.settings.distinct { solver.distinct() } else { solver });
            let first = solver.as_mut().ok().map(|solver| solver.find(Move::Next, control));
            (solver, first)
        };
        let is_alone = self.commands.len() == 1 || self.settings.options.jobs <= 1;
        match attempt() {
            // Another command may have used the memory. Those that were stopped try again one at a time.
            (solver, Some(Err(Fault::Stopped(Limit::Memory { .. })))) if !is_alone => {
                drop(solver);
                let _turn = self.retrying.lock();
                attempt()
            }
            begun => begun,
        }
    }

    fn answer(&self, position: usize, jobs: usize, emit: &mut dyn FnMut(Event)) {
        let (index, root) = &self.commands[position];
        let options = Options { jobs, ..self.settings.options.clone() };
        let (started, control) = (Instant::now(), root.child(self.settings.timeout));
        let mut answer = Answer::pending(self.spec.commands()[*index].clone());
        let (mut solver, mut first) = self.begin(*index, &options, &control);
        let searched = solver.as_mut().map_err(|fault| fault.clone()).and_then(|solver| {
            while answer.count < self.settings.repeat {
                let finding = first.take().unwrap_or_else(|| solver.find(Move::Next, &control))?;
                answer.record(&finding, solver);
                let Finding::Instance(instance) = finding else { break };
                emit(Event::Found(instance));
            }
            Ok(())
        });
        if let Err(fault) = searched {
            answer.fail(fault);
        }
        answer.statistics = solver.as_ref().map(Solver::statistics).unwrap_or_default();
        answer.elapsed = started.elapsed();
        tracing::info!(
            "{}: {} in {:.1?}; {:?}",
            answer.heading,
            answer.verdict.name(),
            answer.elapsed,
            answer.statistics
        );
        if tracing::enabled!(tracing::Level::INFO)
            && let Some(proof) = solver.as_ref().ok().and_then(Solver::proof)
        {
            let lemmas: String = proof.lemmas.iter().map(|lemma| format!("\n  {lemma}")).collect();
            let (heading, depth, count) = (&answer.heading, proof.depth, proof.lemmas.len());
            tracing::info!("{heading}: proved by induction of depth {depth}; lemmas: {count}{lemmas}");
        }
        emit(Event::Answered(answer.clone()));
        let remarks = solver.as_ref().map(|solver| self.settings.remark(solver, &answer, &options, root));
        emit(Event::Remarked(remarks.unwrap_or_default()));
    }
}

impl Settings {
    /// The notes and the core that these settings ask for.
    pub(crate) fn remark(&self, solver: &Solver, answer: &Answer, options: &Options, control: &Control) -> Remarks {
        let (mut remarks, problem) = (Remarks::default(), solver.problem());
        if answer.verdict.is_decided() {
            remarks.notes.extend(notes::overflows(problem, solver.overflows()));
            remarks.notes.extend(self.notes.then(|| notes::misfits(problem)).into_iter().flatten());
        }
        // What one share lacks says nothing about the model.
        if options.shard.is_some() {
            return remarks;
        }
        if answer.verdict == Verdict::Unsat && self.notes {
            remarks.notes.extend(notes::doubts(problem, options, &control.child(Some(answer.elapsed.max(NOTES_TIME)))));
            if remarks.notes.iter().all(|note| note.code == "overflow") {
                remarks.notes.extend(solver.proof().and_then(|proof| notes::proved_by_deadlock(problem, &proof)));
            }
        }
        if answer.verdict == Verdict::Sat && self.notes {
            remarks.findings =
                problem.lowered.survey(problem, options, &control.child(self.timeout.or(Some(SURVEY_TIME))));
        }
        if answer.verdict == Verdict::Unsat && self.core {
            remarks.core = Some(cores::minimal(problem, options, &control.child(self.timeout)));
        }
        remarks
    }
}

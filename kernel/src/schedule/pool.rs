//! One pool of cores for all commands and engines.
//!
//! A thread that answers commands leads a team, and the engines that it starts are the other members. A free core goes
//! to the team that has the fewest, and there to the thread that has waited longest. So with no more teams than cores
//! each team has one, and the cores that finished teams leave are shared evenly among the rest.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use parking_lot::{Condvar, Mutex, MutexGuard};

/// A bound on how many threads run at once. Clones share the cores.
#[derive(Clone, Debug)]
pub struct Pool(Arc<Cores>);

/// One thread's place in a [`Pool`].
#[derive(Clone, Debug)]
pub struct Seat {
    cores: Arc<Cores>,
    member: Arc<Member>,
}

#[derive(Debug)]
struct Cores {
    count: usize,
    queue: Mutex<Queue>,
    /// Known from the queue, but asked too often to take its lock.
    has_idle: AtomicBool,
    teams: AtomicUsize,
}

#[derive(Debug, Default)]
struct Queue {
    running: Vec<Arc<Member>>,
    waiting: VecDeque<Arc<Member>>,
}

#[derive(Debug)]
struct Member {
    team: usize,
    is_lead: bool,
    admitted: Condvar,
}

/// Gives up a seat when dropped, even in a panic.
pub(crate) struct Claim(Seat);

impl Pool {
    /// A pool has at least one core.
    pub fn new(cores: usize) -> Pool {
        let (queue, teams) = Default::default();
        Pool(Arc::new(Cores { count: cores.max(1), queue, has_idle: AtomicBool::new(true), teams }))
    }

    /// Waits for a core, and runs `work` on this thread as the lead of a new team. See [`crate::Control::seated`].
    pub fn with_core<T>(&self, work: impl FnOnce(&Seat) -> T) -> T {
        let member = Member { team: self.0.teams.fetch_add(1, Relaxed), is_lead: true, admitted: Condvar::new() };
        let seat = Seat { cores: Arc::clone(&self.0), member: Arc::new(member) };
        let claim = seat.claim();
        claim.wait();
        work(&seat)
    }
}

impl Seat {
    /// Frees the core while `wait` blocks, and then waits for one again.
    pub fn away<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.leave();
        let result = wait();
        let mut queue = self.cores.queue.lock();
        self.join(&mut queue);
        self.wait(&mut queue);
        result
    }

    /// Takes the cores from this team's running threads, which have been told to stop but cannot yet.
    pub fn write_off(&self) {
        let mut queue = self.cores.queue.lock();
        queue.running.retain(|member| member.team != self.member.team);
        self.cores.admit(&mut queue);
    }

    pub(crate) fn cores(&self) -> usize {
        self.cores.count
    }

    pub(crate) fn has_idle_core(&self) -> bool {
        self.cores.has_idle.load(Relaxed)
    }

    /// A seat for another thread of this team.
    pub(crate) fn companion(&self) -> Seat {
        let member = Member { team: self.member.team, is_lead: false, admitted: Condvar::new() };
        Seat { cores: Arc::clone(&self.cores), member: Arc::new(member) }
    }

    /// Joins the queue without waiting, so that a thread's place does not depend on when the system starts it.
    pub(crate) fn claim(&self) -> Claim {
        self.join(&mut self.cores.queue.lock());
        Claim(self.clone())
    }

    /// Goes to the back of the queue, and says whether another thread got the core meanwhile.
    pub(crate) fn pass(&self) -> bool {
        let mut queue = self.cores.queue.lock();
        if queue.waiting.is_empty() {
            return false;
        }
        queue.running.retain(|member| !self.is(member));
        self.join(&mut queue);
        self.wait(&mut queue)
    }

    /// The same, but only if its team has no other core, so that the rest of the team cannot slow it.
    pub(crate) fn pass_if_alone(&self) {
        if self.cores.queue.lock().cores_of(self.member.team) <= 1 {
            self.pass();
        }
    }

    /// Puts the lead of this team at the front of the queue, if it is waiting.
    pub(crate) fn call_lead(&self) {
        let mut queue = self.cores.queue.lock();
        let position = queue.waiting.iter().position(|member| member.is_lead && member.team == self.member.team);
        if let Some(lead) = position.and_then(|position| queue.waiting.remove(position)) {
            queue.waiting.push_front(lead);
        }
    }

    fn join(&self, queue: &mut Queue) {
        queue.waiting.push_back(Arc::clone(&self.member));
        self.cores.admit(queue);
    }

    /// Returns once the thread may run, and says whether it had to wait.
    fn wait(&self, queue: &mut MutexGuard<Queue>) -> bool {
        let is_waiting = |queue: &mut Queue| queue.waiting.iter().any(|member| self.is(member));
        let has_to_wait = is_waiting(queue);
        self.member.admitted.wait_while(queue, is_waiting);
        has_to_wait
    }

    fn leave(&self) {
        let mut queue = self.cores.queue.lock();
        queue.running.retain(|member| !self.is(member));
        queue.waiting.retain(|member| !self.is(member));
        self.cores.admit(&mut queue);
    }

    fn is(&self, member: &Arc<Member>) -> bool {
        Arc::ptr_eq(member, &self.member)
    }
}

impl Claim {
    pub(crate) fn wait(&self) {
        self.0.wait(&mut self.0.cores.queue.lock());
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.leave();
    }
}

impl Cores {
    /// Hands out the free cores.
    fn admit(&self, queue: &mut Queue) {
        while queue.running.len() < self.count
            && let Some(member) = queue.take_next()
        {
            member.admitted.notify_one();
            queue.running.push(member);
        }
        self.has_idle.store(queue.running.len() < self.count, Relaxed);
    }
}

impl Queue {
    fn take_next(&mut self) -> Option<Arc<Member>> {
        let position = (0..self.waiting.len()).min_by_key(|&position| self.cores_of(self.waiting[position].team))?;
        self.waiting.remove(position)
    }

    fn cores_of(&self, team: usize) -> usize {
        self.running.iter().filter(|member| member.team == team).count()
    }
}

//! One hard question on many cores (cube and conquer; Heule, Kullmann, Wieringa and Biere, HVC 2011).
//!
//! The lead solves each question whole, as it would alone, and also posts it. Partners split one that lasts into cubes,
//! and hand the lead a clause for each that they refute. So they can only shorten its search.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::backend::{Backend, Call, SatLit};
use super::cadical::{Cadical, Learnt, Tuning};
use crate::{Control, Limit};

/// A partner leaves a question to the lead for this long.
const PATIENCE: Duration = Duration::from_millis(20);

/// The first cube is split after this many conflicts. Each further one gets more, by one part in `GROWTH`.
const LEAST_CONFLICTS: u32 = 2000;
const GROWTH: u32 = 32;

/// How long a lead without a head start waits for news before it searches itself.
const DEFERENCE: Duration = Duration::from_millis(20);

pub struct Board {
    /// Without it, the partners split every question at once and as finely as they can.
    has_head_start: bool,
    posts: Mutex<Posts>,
    /// What the lead has learnt since a partner last took a cube.
    learnt: Arc<Mutex<Learnt>>,
    changed: Condvar,
}

#[derive(Default)]
struct Posts {
    /// All the lead's clauses, each ending in 0.
    clauses: Vec<SatLit>,
    question: Option<Question>,
    is_closed: bool,
}

struct Question {
    asked: Instant,
    variables: usize,
    assumptions: Vec<SatLit>,
    /// The cubes that nobody has taken. With those that are taken or refuted, they cover every assignment.
    open: Vec<Vec<SatLit>>,
    unrefuted: usize,
    conflicts: u32,
    /// What the lead has yet to hear.
    lemmas: Vec<SatLit>,
    answer: Option<Answer>,
    /// Cancelling it makes the lead look at the board.
    lead: Control,
    /// Cancelled when the question is taken down.
    partners: Vec<Control>,
}

enum Answer {
    /// By variable.
    Solution(Vec<bool>),
    Refuted,
}

/// The lead's solver.
pub struct Posting {
    own: Cadical,
    board: Arc<Board>,
    unposted: Vec<SatLit>,
    /// The last solution, if a partner found it.
    solution: Option<Vec<bool>>,
}

/// A partner's cube.
struct Job {
    /// The clauses that it has not seen.
    clauses: Vec<SatLit>,
    variables: usize,
    assumptions: Vec<SatLit>,
    cube: Vec<SatLit>,
    conflicts: u32,
    control: Control,
}

enum Report {
    Solution(Vec<bool>),
    /// With the negations of the assumptions and the literals of the cube that were needed.
    Refuted(Vec<SatLit>),
    /// With a variable to split on, if one stands out.
    Undecided(Option<SatLit>),
}

impl Board {
    pub fn new(has_head_start: bool) -> Board {
        Board { has_head_start, posts: Mutex::default(), learnt: Arc::default(), changed: Condvar::new() }
    }

    /// Sends the partners away.
    pub fn close(&self) {
        *self.posts.lock() = Posts { is_closed: true, ..Posts::default() };
        self.changed.notify_all();
    }

    /// Works on the lead's questions until the board is closed.
    pub fn help(&self, control: &Control) -> Result<(), Limit> {
        let (mut solver, mut seen) = (Cadical::new(Tuning::LargeSearch), 0);
        loop {
            let ready = self.take(&mut self.posts.lock(), seen, control);
            let Some(job) = ready.or_else(|| control.away(|| self.wait_for_job(seen, control))) else { return Ok(()) };
            seen += job.clauses.len();
            for (position, clause) in job.clauses.split_inclusive(|&lit| lit == 0).enumerate() {
                solver.add(&clause[..clause.len() - 1]);
                if position.is_multiple_of(1 << 14) {
                    control.check()?;
                }
            }
            let learnt = Arc::new(Mutex::new(Learnt { clauses: Vec::new(), counts: vec![[0; 2]; job.variables + 1] }));
            match job.attempt(&mut solver, &learnt) {
                Ok(report) => self.hand_in(job, report, &learnt.lock().clauses),
                Err(_) => control.check()?,
            }
        }
    }

    fn wait_for_job(&self, seen: usize, control: &Control) -> Option<Job> {
        let mut posts = self.posts.lock();
        while !posts.is_closed {
            if let Some(job) = self.take(&mut posts, seen, control) {
                return Some(job);
            }
            self.changed.wait_for(&mut posts, PATIENCE / 4);
        }
        None
    }

    fn take(&self, posts: &mut Posts, seen: usize, control: &Control) -> Option<Job> {
        let is_due = |question: &Question| !self.has_head_start || question.asked.elapsed() >= PATIENCE;
        let question = posts.question.as_mut().filter(|question| question.answer.is_none() && is_due(question))?;
        let (cube, control) = (question.open.pop()?, control.child(None));
        question.partners.push(control.clone());
        question.conflicts = question.conflicts.saturating_add(question.conflicts / GROWTH + 1);
        posts.clauses.append(&mut self.learnt.lock().clauses);
        Some(Job {
            clauses: posts.clauses[seen..].to_vec(),
            variables: question.variables,
            assumptions: question.assumptions.clone(),
            cube,
            conflicts: question.conflicts,
            control,
        })
    }

    fn hand_in(&self, Job { cube, control, .. }: Job, report: Report, learnt: &[SatLit]) {
        let mut posts = self.posts.lock();
        // Under the lock, a job that is not cancelled is one of the present question.
        let Some(question) = posts.question.as_mut().filter(|_| !control.is_cancelled()) else { return };
        question.lemmas.extend(learnt);
        match report {
            Report::Solution(solution) => question.answer = Some(Answer::Solution(solution)),
            Report::Refuted(lemma) => {
                question.unrefuted -= 1;
                let covers = |other: &[SatLit]| {
                    lemma.iter().all(|&lit| other.contains(&-lit) || question.assumptions.contains(&-lit))
                };
                question.unrefuted -= question.open.extract_if(.., |other| covers(other)).count();
                if question.unrefuted == 0 {
                    question.answer = Some(Answer::Refuted);
                }
                question.lemmas.extend(lemma.into_iter().chain([0]));
            }
            // What was learnt on the way is not worth a restart of the lead, and waits for the next.
            Report::Undecided(None) => return question.open.push(cube),
            Report::Undecided(Some(variable)) => {
                question.open.extend([variable, -variable].map(|lit| [&cube[..], &[lit]].concat()));
                question.unrefuted += 1;
                self.changed.notify_all();
                return;
            }
        }
        question.lead.cancel();
        self.changed.notify_all();
    }
}

impl Job {
    fn attempt(&self, solver: &mut Cadical, learnt: &Arc<Mutex<Learnt>>) -> Result<Report, Limit> {
        let assumptions = [&self.assumptions[..], &self.cube].concat();
        let call = Call { variables: self.variables, assumptions: &assumptions, conflicts: Some(self.conflicts) };
        let answer = solver.solve_aloud(call, learnt, &self.control)?;
        let counts = &learnt.lock().counts;
        tracing::trace!(cube = ?self.cube, ?answer, "cube");
        Ok(match answer {
            Some(true) => {
                let value = |variable: SatLit| variable > 0 && solver.value(variable).unwrap_or(true);
                Report::Solution((0..=self.variables as SatLit).map(value).collect())
            }
            Some(false) => Report::Refuted(assumptions.iter().filter(|&&it| solver.needed(it)).map(|it| -it).collect()),
            None => {
                // One that the conflicts turn on both ways halves the work.
                let weight = |variable: &SatLit| counts[*variable as usize].into_iter().min();
                let is_free = |variable: &SatLit| !assumptions.contains(variable) && !assumptions.contains(&-variable);
                let best =
                    (1..counts.len() as SatLit).filter(|it| weight(it) > Some(0)).filter(is_free).max_by_key(weight);
                Report::Undecided(best)
            }
        })
    }
}

impl Posting {
    pub fn new(tuning: Tuning, board: Arc<Board>) -> Posting {
        Posting { own: Cadical::new(tuning), board, unposted: Vec::new(), solution: None }
    }

    /// Says whether the board is still open.
    fn post(&mut self, call: Call) -> bool {
        let mut posts = self.board.posts.lock();
        if posts.is_closed {
            self.unposted.clear();
            return false;
        }
        posts.clauses.append(&mut self.unposted);
        posts.question = Some(Question {
            asked: Instant::now(),
            variables: call.variables,
            assumptions: call.assumptions.to_vec(),
            open: vec![Vec::new()],
            unrefuted: 1,
            conflicts: if self.board.has_head_start { LEAST_CONFLICTS } else { 0 },
            lemmas: Vec::new(),
            answer: None,
            lead: Control::default(),
            partners: Vec::new(),
        });
        if !self.board.has_head_start {
            self.board.changed.notify_all();
            let is_quiet = |posts: &mut Posts| {
                posts.question.as_ref().is_some_and(|question| question.lemmas.is_empty() && question.answer.is_none())
            };
            self.board.changed.wait_while_for(&mut posts, is_quiet, DEFERENCE);
        }
        true
    }

    fn solve_posted(&mut self, call: Call, control: &Control) -> Result<Option<bool>, Limit> {
        loop {
            let interruptible = control.child(None);
            if let Some(question) = &mut self.board.posts.lock().question {
                match question.answer.take() {
                    Some(Answer::Solution(solution)) => self.solution = Some(solution),
                    Some(Answer::Refuted) => return Ok(Some(false)),
                    None => question.lead = interruptible.clone(),
                }
                self.own.add_all(&std::mem::take(&mut question.lemmas));
            }
            if self.solution.is_some() {
                return Ok(Some(true));
            }
            match self.own.solve_aloud(call, &self.board.learnt, &interruptible) {
                Err(Limit::Cancelled) => control.check()?,
                result => return result,
            }
        }
    }
}

impl Backend for Posting {
    fn add(&mut self, clause: &[SatLit]) {
        self.own.add(clause);
        self.unposted.extend_from_slice(clause);
        self.unposted.push(0);
    }

    fn solve(&mut self, call: Call, control: &Control) -> Result<Option<bool>, Limit> {
        self.solution = None;
        if call.conflicts.is_some() || !self.post(call) {
            return self.own.solve(call, control);
        }
        let result = self.solve_posted(call, control);
        let mut posts = self.board.posts.lock();
        for partner in posts.question.take().into_iter().flat_map(|question| question.partners) {
            partner.cancel();
        }
        result
    }

    fn value(&self, lit: SatLit) -> Option<bool> {
        match &self.solution {
            Some(solution) => solution.get(lit.unsigned_abs() as usize).map(|&value| value == (lit > 0)),
            None => self.own.value(lit),
        }
    }

    fn needed(&mut self, _assumption: SatLit) -> bool {
        true
    }

    fn is_incremental(&self) -> bool {
        true
    }
}

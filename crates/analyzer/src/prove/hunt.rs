//! The search for an instance at growing scopes.
//!
//! To show that a scope has none may take for ever, while the next has an easy one. So each round gives each open scope a
//! budget of work, four times that of the last round, and goes some scopes beyond the first that it cannot settle.

use alnico_ir::Command;
use alnico_kernel::{Control, Limit, Move, Options};

use super::{Inputs, Scope};
use crate::{Fault, Finding, Instance, Problem, Solver};

const FIRST_BUDGET: u64 = 20_000;
/// A trace that was found with no work left to shorten it is sought again with so many budgets.
const SHORTENING: u64 = 16;
/// No more variants of scopes than this are tried again.
const MAX_OPEN_VARIANTS: usize = 4;

pub(super) struct Hunt<'a> {
    inputs: &'a Inputs<'a>,
    /// Their scopes are replaced.
    questions: Vec<Problem>,
    /// Those that ran out of work, in the order of their sizes.
    open: Vec<Open>,
    /// The first that has not been tried.
    next: Option<Scope>,
    /// The largest that has no instance, below which none has.
    pub cleared: Option<Scope>,
    rounds: u32,
}

struct Open {
    scope: Scope,
    is_variant: bool,
    /// The questions that have no answer there yet.
    questions: Vec<usize>,
}

pub(super) struct Catch {
    /// The position of the question.
    pub question: usize,
    pub scope: Scope,
    pub instance: Instance,
}

impl<'a> Hunt<'a> {
    pub fn new(inputs: &'a Inputs<'a>, questions: Vec<Problem>) -> Hunt<'a> {
        Hunt { inputs, questions, open: Vec::new(), next: Some(Scope::first(inputs)), cleared: None, rounds: 0 }
    }

    pub fn is_over(&self) -> bool {
        self.next.is_none() && self.open.iter().all(|open| open.questions.is_empty())
    }

    /// `None` once there are no more scopes to try.
    pub fn run(&mut self, control: &Control) -> Result<Option<Catch>, Fault> {
        while !self.is_over() {
            if let Some(catch) = self.round(control)? {
                return Ok(Some(catch));
            }
        }
        Ok(None)
    }

    pub fn round(&mut self, control: &Control) -> Result<Option<Catch>, Fault> {
        let (budget, beyond) =
            (FIRST_BUDGET.saturating_mul(4u64.saturating_pow(self.rounds)), self.rounds as usize + 2);
        self.rounds += 1;
        let mut position = 0;
        loop {
            let unsettled = self.open[..position].iter().filter(|open| !open.is_variant && !open.questions.is_empty());
            if unsettled.count() >= beyond || position == self.open.len() && !self.open_next() {
                return Ok(None);
            }
            if let Some(catch) = self.try_scope(position, budget, control)? {
                return Ok(Some(catch));
            }
            let (earlier, open) = (&self.open[..position], &self.open[position]);
            let is_crowded_out =
                open.is_variant && earlier.iter().filter(|it| it.is_variant).count() >= MAX_OPEN_VARIANTS;
            // A scope that is settled waits here for those before it.
            let is_cleared = !open.is_variant && open.questions.is_empty() && earlier.iter().all(|it| it.is_variant);
            if is_cleared {
                self.cleared = Some(open.scope.clone());
            }
            if is_cleared || is_crowded_out || open.is_variant && open.questions.is_empty() {
                self.open.remove(position);
            } else {
                position += 1;
            }
        }
    }

    fn open_next(&mut self) -> bool {
        let Some(scope) = self.next.take() else { return false };
        self.next = scope.next(self.inputs);
        let open = |scope, is_variant| Open { scope, is_variant, questions: (0..self.questions.len()).collect() };
        let variants = scope.variants(self.inputs).into_iter().map(|variant| open(variant, true));
        self.open.extend([open(scope, false)].into_iter().chain(variants));
        true
    }

    fn try_scope(&mut self, position: usize, budget: u64, control: &Control) -> Result<Option<Catch>, Fault> {
        let Open { scope, is_variant, questions } = &mut self.open[position];
        for question in questions.clone() {
            let find = |control: &Control| instance_at(&self.questions[question], scope, &self.inputs.options, control);
            match find(&control.with_budget(budget)) {
                Ok(Some(first)) => {
                    let again =
                        first.may_be_shortened().then(|| find(&control.with_budget(budget.saturating_mul(SHORTENING))));
                    let instance = again.and_then(Result::ok).flatten().unwrap_or(first);
                    return Ok(Some(Catch { question, scope: scope.clone(), instance }));
                }
                Err(Fault::Stopped(Limit::Work)) => continue,
                Ok(None) => {}
                // A variant may be no legal scope, or too wide.
                Err(Fault::Error(_) | Fault::Stopped(Limit::Size { .. })) if *is_variant => {}
                Err(fault) => return Err(fault),
            }
            tracing::debug!(scope = scope.text(self.inputs, None), question, "no instance");
            questions.retain(|&other| other != question);
        }
        Ok(None)
    }
}

pub(super) fn instance_at(
    problem: &Problem,
    scope: &Scope,
    options: &Options,
    control: &Control,
) -> Result<Option<Instance>, Fault> {
    let problem = problem.rescoped(Command { scopes: scope.0.clone(), ..problem.command().clone() })?;
    let options = Options { jobs: 1, shortest: false, unbounded: false, ..options.clone() };
    Ok(match Solver::new(problem, options).plain().find(Move::Next, control)? {
        Finding::Instance(instance) => Some(instance),
        Finding::None | Finding::NoneWithinBound(_) => None,
    })
}

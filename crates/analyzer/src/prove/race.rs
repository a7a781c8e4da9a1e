//! Runs the prover and the hunt, side by side or in turns, until one of them settles the check.

use std::sync::mpsc;
use std::time::Duration;

use alnico_kernel::{Control, Limit};
use alnico_prover::{Attempt, Obstacle, Task};

use super::hunt::{Catch, Hunt};
use crate::solve::guarded;
use crate::{Fault, Settings};

/// Without a time-out, how long the hunt goes on once the prover has given up.
const LAST_CHANCE: Duration = Duration::from_secs(10);
/// On one thread, the prover's first turn. Each is four times as long as the last, and starts afresh.
const FIRST_TURN: Duration = Duration::from_secs(2);

type Outcomes = (Result<Attempt, Fault>, Result<Option<Catch>, Fault>);

pub(super) fn run(task: &Task, hunt: &mut Hunt, settings: &Settings, control: &Control) -> Outcomes {
    let last_chance = settings.timeout.unwrap_or(LAST_CHANCE);
    let outcomes = if settings.options.jobs > 1 { side_by_side(task, hunt, last_chance, control) } else { None };
    outcomes.unwrap_or_else(|| in_turns(task, hunt, last_chance, control))
}

fn attempt(task: &Task, control: &Control) -> Result<Attempt, Fault> {
    guarded(task.command.name.span, control, |control| Ok(alnico_prover::prove(task, control)))
}

fn has_given_up(attempt: &Result<Attempt, Fault>) -> bool {
    attempt.as_ref().is_ok_and(|attempt| {
        !matches!(attempt.obstacle, None | Some(Obstacle::Error(_) | Obstacle::Stopped(Limit::Solver(_))))
    })
}

/// `None` if there is no thread to be had.
fn side_by_side(task: &Task, hunt: &mut Hunt, last_chance: Duration, control: &Control) -> Option<Outcomes> {
    let (proving, hunting, (ended, has_ended)) = (&control.child(None), &control.child(None), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        let work = move || {
            let catch = guarded(task.command.name.span, hunting, |control| hunt.run(control));
            if matches!(catch, Ok(Some(_))) {
                proving.cancel();
            }
            drop(ended);
            catch
        };
        let hunter = std::thread::Builder::new().spawn_scoped(scope, work).ok()?;
        let attempt = attempt(task, proving);
        if has_given_up(&attempt) {
            _ = has_ended.recv_timeout(last_chance);
        }
        hunting.cancel();
        Some((attempt, hunter.join().expect("its work is guarded")))
    })
}

fn in_turns(task: &Task, hunt: &mut Hunt, last_chance: Duration, control: &Control) -> Outcomes {
    let (mut turn, mut catch) = (FIRST_TURN, Ok(None));
    loop {
        let attempt = attempt(task, &control.child(Some(turn)));
        let is_interrupted = attempt.as_ref().is_ok_and(|it| it.obstacle == Some(Obstacle::Stopped(Limit::Timeout)))
            && control.check().is_ok();
        if matches!(catch, Ok(None)) && has_given_up(&attempt) {
            catch = if is_interrupted { hunt.round(control) } else { hunt.run(&control.child(Some(last_chance))) };
        }
        if !is_interrupted || matches!(catch, Ok(Some(_))) {
            return (attempt, catch);
        }
        turn *= 4;
    }
}

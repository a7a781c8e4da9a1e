//! A minimal set of the user's constraints that has no instance.
//!
//! Formulas get a switch each, so that one translation and one solver serve every probe. What that leaves is settled by
//! QuickXplain (Junker, AAAI 2004), with a command for each probe: the declarations of fields, and the formulas of a
//! command that needs another engine than the bounded search.

mod weakener;

use std::sync::Arc;

use alnico_ir::{FieldId, Span, Steps, Time};
use alnico_kernel::{Control, Options, Search};
use rustc_hash::FxHashSet;

use self::weakener::{Fate, Weakened, Weakener};
use crate::solve::{MemoryWatch, guarded, has_instance};
use crate::{Fault, Problem, Solver};

/// What one probe on the switches may take, some five seconds.
const WORK_PER_PROBE: u64 = 1_500_000;

/// Constraints that together, with the signatures and the scope, leave no instance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Core {
    /// In source order. None at all means that the signatures and the scope are enough.
    pub members: Vec<Span>,
    /// Whether dropping any one member is known to give an instance. A time-out may leave that open.
    pub is_minimal: bool,
}

/// The constraints that a core is still to be chosen from.
struct Narrowed {
    /// No core of the rest does without one of these.
    needed: Vec<Span>,
    open: Vec<Span>,
}

/// `solver` has found no instance.
pub(crate) fn minimal(solver: &Solver, options: &Options, control: &Control) -> Core {
    let problem = solver.problem();
    let Weakened { model, command, constraints, switches } = Weakener::new(problem, &|_| Fate::Switched).run();
    // The probes would ask about partial graphs.
    if problem.on_whole_graph().is_some() {
        return Core { members: constraints, is_minimal: false };
    }
    let mut narrowed = Narrowed { needed: Vec::new(), open: constraints };
    let is_bounded = !matches!(
        command.time,
        Time::Lasso(Steps { max: None, .. }) | Time::Run { steps: Steps { max: None, .. }, .. }
    );
    // What a prover has settled may take the bounded search far longer.
    if is_bounded && solver.proof().is_none() && problem.sizes().bitwidth > 0 && options.solver.is_none() {
        let control = control.watched_by(Arc::new(MemoryWatch::default()));
        let narrowing = guarded(problem.heading().span, &control, |control| {
            narrowed.by_switches(&problem.variant(model, command)?, switches.into_iter().collect(), options, control)
        });
        tracing::debug!(needed = narrowed.needed.len(), open = narrowed.open.len(), fault = ?narrowing.err(), "switched");
    }
    let mut is_minimal = true;
    let mut is_contradictory = |kept: &[Span]| {
        let found = control.check().ok().and_then(|()| has_instance(problem.keeping(kept), options, control));
        is_minimal &= found.is_some();
        found == Some(false)
    };
    let mut members = explain(&mut narrowed.needed, true, &narrowed.open, &mut is_contradictory);
    members.extend(narrowed.needed);
    members.sort();
    Core { members, is_minimal }
}

impl Narrowed {
    /// Drops each switch in turn, and with it all that the refutation without it does not need.
    fn by_switches(
        &mut self,
        problem: &Problem,
        mut switches: Vec<(Span, FieldId)>,
        options: &Options,
        control: &Control,
    ) -> Result<(), Fault> {
        let budget = || control.with_budget(WORK_PER_PROBE);
        let mut search = Search::new(problem.model(), problem.command(), problem.sizes(), options, &budget())?;
        // The last come first, so that a core prefers the early constraints, as QuickXplain does.
        let mut needed = Vec::new();
        while let Some((constraint, switch)) = switches.pop() {
            let others: Vec<_> = switches.iter().map(|other| other.1).chain(needed.iter().copied()).collect();
            let mut settled = FxHashSet::from_iter([constraint]);
            if let Some(enough) = search.refute(&others, &budget())? {
                let enough = FxHashSet::from_iter(enough);
                settled.extend(switches.extract_if(.., |other| !enough.contains(&other.1)).map(|other| other.0));
            } else {
                needed.push(switch);
                self.needed.push(constraint);
            }
            self.open.retain(|constraint| !settled.contains(constraint));
        }
        Ok(())
    }
}

/// The fewest `candidates` that contradict `given`, as all of them together do.
fn explain(
    given: &mut Vec<Span>,
    is_untested: bool,
    candidates: &[Span],
    is_contradictory: &mut impl FnMut(&[Span]) -> bool,
) -> Vec<Span> {
    if candidates.is_empty() || (is_untested && is_contradictory(given)) {
        return Vec::new();
    }
    if candidates.len() == 1 {
        return candidates.to_vec();
    }
    let (front, back) = candidates.split_at(candidates.len() / 2);
    let mut assuming = |more: &[Span], candidates| {
        given.extend(more);
        let needed = explain(given, !more.is_empty(), candidates, is_contradictory);
        given.truncate(given.len() - more.len());
        needed
    };
    let from_back = assuming(front, back);
    [assuming(&from_back, front), from_back].concat()
}

impl Problem {
    /// The same command with only these of the constraints that a [`Core`] may hold.
    pub fn keeping(&self, constraints: &[Span]) -> Result<Problem, Fault> {
        let kept: FxHashSet<Span> = constraints.iter().copied().collect();
        let fate = |span| if kept.contains(&span) { Fate::Kept } else { Fate::Dropped };
        let Weakened { model, command, .. } = Weakener::new(self, &fate).run();
        self.variant(model, command)
    }
}

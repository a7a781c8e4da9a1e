//! The instances of one command, each re-checked before anyone sees it.

use std::sync::Arc;
use std::time::Instant;

use alnico_eval::Gap;
use alnico_ir::{Time, Trace};
use alnico_kernel::{Cause, Control, Hazard, Hazards, Move, Options, Outcome, Probe, ProofSummary, Search, Statistics};
use alnico_syntax::Span;
use itertools::Itertools;

use super::isomorphism::Classes;
use super::{Fault, Instance, MemoryWatch, Problem, guarded, iterations};
use crate::ctl::Decision;
use crate::notations::Program;

/// Finds the instances of a command one after another. It translates the command when first asked.
///
/// It solves just what is stated. Whether the lack of a counterexample is a pass takes a [`crate::Batch`] or an
/// [`crate::Explorer`], which look into the bit width, undefined values and vacuity.
pub struct Solver {
    problem: Arc<Problem>,
    options: Options,
    search: Option<Search>,
    /// Of the searches at smaller scopes.
    earlier: Statistics,
    has_found: bool,
    memory: Arc<MemoryWatch>,
    classes: Option<Classes>,
    /// Whether the problem is solved just as it was lowered.
    is_plain: bool,
    /// If it looks for instances of the facts on which the goal is undefined, what may make it so.
    undefined_by: Option<Cause>,
    /// The first instance, if later ones come from another lowering and so may repeat it.
    first: Option<Instance>,
    /// In place of a search, for CTL on all reachable snapshots.
    decision: Option<Box<Decision>>,
}

/// What a search came to.
#[derive(Clone)]
pub enum Finding {
    /// An instance or counterexample. The first one is a shortest, if [`Options::shortest`] is set.
    Instance(Instance),
    /// There is no (further) one within the scope, of any length.
    None,
    /// There is no (further) one within the bound on its length: this many states, where the bound counts states.
    NoneWithinBound(Option<u32>),
}

impl Finding {
    pub(crate) fn has_instance(&self) -> bool {
        matches!(self, Finding::Instance(_))
    }
}

impl Solver {
    /// `options` should be those that the problem was made with.
    pub fn new(problem: Problem, options: Options) -> Solver {
        let earlier = Statistics::default();
        Solver {
            problem: Arc::new(problem),
            options,
            search: None,
            earlier,
            has_found: false,
            memory: Arc::default(),
            classes: None,
            is_plain: false,
            undefined_by: None,
            first: None,
            decision: None,
        }
    }

    /// Leaves out every instance that is an earlier one with its atoms renamed.
    ///
    /// ```
    #[doc = include_str!("../../examples/trees.rs")]
    /// ```
    #[must_use]
    pub fn distinct(mut self) -> Solver {
        self.make_enumerable();
        Solver { classes: Some(Classes::default()), ..self.plain() }
    }

    pub(crate) fn plain(self) -> Solver {
        Solver { is_plain: true, ..self }
    }

    pub(crate) fn seeking_undefined(self, cause: Cause) -> Solver {
        Solver { undefined_by: Some(cause), ..self.plain() }
    }

    /// A fresh solver like this one for another problem, whose statistics go on from these.
    pub(crate) fn restarted(&self, problem: Problem) -> Solver {
        let solver = Solver { earlier: self.statistics(), ..Solver::new(problem, self.options.clone()) };
        if self.classes.is_some() { solver.distinct() } else { solver }
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn decision(&self) -> Option<&Decision> {
        self.decision.as_deref()
    }

    /// The command, at the scope that the search has reached.
    pub fn problem(&self) -> &Arc<Problem> {
        &self.problem
    }

    /// The next instance, however long it takes.
    pub fn next_instance(&mut self) -> Result<Option<Instance>, Fault> {
        self.instance(&Control::default())
    }

    pub(crate) fn instance(&mut self, control: &Control) -> Result<Option<Instance>, Fault> {
        Ok(match self.find(Move::Next, control)? {
            Finding::Instance(instance) => Some(instance),
            Finding::None | Finding::NoneWithinBound(_) => None,
        })
    }

    /// Looks for an instance that no earlier call returned. The first move should be [`Move::Next`].
    pub fn find(&mut self, direction: Move, control: &Control) -> Result<Finding, Fault> {
        let control = control.watched_by(Arc::clone(&self.memory) as _);
        guarded(self.problem.heading().span, &control, |control| self.find_best(direction, control))
    }

    /// The work done so far.
    pub fn statistics(&self) -> Statistics {
        let mut total = self.search.as_ref().map_or(self.earlier, Search::statistics);
        if self.search.is_some() {
            total.translating += self.earlier.translating;
            total.solving += self.earlier.solving;
        }
        total
    }

    /// How it was proved that there is no instance of any length, if it was.
    pub fn proof(&self) -> Option<ProofSummary> {
        self.search.as_ref()?.proof(self.problem.model())
    }

    /// After a search that was cut short: there is no trace of this many states or fewer.
    pub fn checked_steps(&self) -> Option<u32> {
        self.search.as_ref()?.checked_steps()
    }

    /// The places where a number may be undefined, for all that the translation can tell.
    pub fn overflows(&self) -> Vec<Span> {
        let sites = self.hazards().sites.iter().filter(|site| site.hazard != Hazard::Recursion && !site.is_equation);
        sites.map(|site| site.span).unique().collect()
    }

    pub(crate) fn costs(&self) -> &[(Span, usize)] {
        self.search.as_ref().map_or(&[], Search::costs)
    }

    pub(crate) fn hazards(&self) -> &Hazards {
        static NONE: Hazards = Hazards { sites: Vec::new(), given_width: 0, computed_width: 0 };
        self.search.as_ref().map_or(&NONE, Search::hazards)
    }

    /// Where loops are unrolled, the first instance is cut down and the others come from a lowering made for listing.
    fn find_best(&mut self, direction: Move, control: &Control) -> Result<Finding, Fault> {
        if self.problem.on_whole_graph().is_some() {
            return self.decide(direction, control);
        }
        let Some(first) = self.first.clone() else {
            let (is_first, started) = (!self.has_found && !self.is_plain, Instant::now());
            return Ok(match self.find_unguarded(direction, control)? {
                Finding::Instance(found) if is_first && found.problem().program().is_some_and(Program::is_unrolled) => {
                    let options = Options { shard: None, ..self.options.clone() };
                    let control = if options.shortest { control } else { &control.for_shortening(started.elapsed()) };
                    let solve = |problem| Solver::new(problem, options.clone()).plain().instance(control);
                    Finding::Instance(self.first.insert(iterations::with_fewest(found, solve)).clone())
                }
                finding => finding,
            });
        };
        self.make_enumerable();
        loop {
            match self.find_unguarded(Move::Next, control)? {
                Finding::Instance(found) if iterations::is_same_run(&first, &found) => {}
                finding => return Ok(finding),
            }
        }
    }

    /// There is one graph to a scope, and so one instance at most.
    fn decide(&mut self, direction: Move, control: &Control) -> Result<Finding, Fault> {
        while let (None, Move::Next, Some(system)) = (&self.decision, direction, self.problem.on_whole_graph()) {
            let decision = Decision::new(&self.problem, system, &self.options, control)?;
            self.earlier.translating += decision.statistics.translating;
            self.earlier.solving += decision.statistics.solving;
            match (decision.instance.clone(), self.problem.grown()) {
                (None, Some(grown)) => self.problem = Arc::new(grown?),
                (instance, _) => {
                    self.decision = Some(Box::new(decision));
                    return Ok(instance.map_or(Finding::None, Finding::Instance));
                }
            }
        }
        Ok(Finding::None)
    }

    fn make_enumerable(&mut self) {
        if let Some(problem) = self.problem.reread(Program::enumerable) {
            (self.problem, self.earlier, self.search) = (Arc::new(problem), self.statistics(), None);
        }
    }

    fn find_unguarded(&mut self, direction: Move, control: &Control) -> Result<Finding, Fault> {
        loop {
            let problem = &self.problem;
            let search = match &mut self.search {
                Some(search) => search,
                None => {
                    let (model, probe) = (problem.model(), self.undefined_by.map(Probe::Undefined));
                    let search =
                        Search::probing(model, problem.command(), problem.sizes(), &self.options, probe, control);
                    let may_prove = !self.is_plain && !self.has_found;
                    match problem.program().filter(|_| may_prove).and_then(Program::unbounded) {
                        Some((model, command)) => {
                            self.search.insert(search?.with_abstraction(model, command, problem.sizes().clone()))
                        }
                        None => self.search.insert(search?),
                    }
                }
            };
            let nothing = match (search.find(direction, control), problem.command().time) {
                (Outcome::Found(trace), _) => {
                    self.has_found = true;
                    if self.classes.as_mut().is_none_or(|classes| classes.insert(&trace)) {
                        return self.recheck(trace, control).map(Finding::Instance);
                    }
                    continue;
                }
                (Outcome::Stopped(limit), _) => return Err(limit.into()),
                _ if problem.has_built_in_bound() && !search.is_proved() => Finding::NoneWithinBound(None),
                (_, Time::Path { snapshots, .. }) => {
                    Finding::NoneWithinBound(Some(problem.sizes().sigs[snapshots].atoms))
                }
                (Outcome::None, _) | (_, Time::Static) => Finding::None,
                (Outcome::NoneWithin { steps }, _) => Finding::NoneWithinBound(Some(steps)),
            };
            let Some(grown) = problem.grown().filter(|_| !self.has_found) else { return Ok(nothing) };
            (self.problem, self.earlier, self.search) = (Arc::new(grown?), self.statistics(), None);
        }
    }

    fn recheck(&self, trace: Trace, control: &Control) -> Result<Instance, Fault> {
        let mut instance = Instance::checked(&self.problem, trace, self.undefined_by.map(|_| Gap::Undefined), control)?;
        instance.may_be_shortened = self.search.as_ref().is_some_and(|search| !search.is_shortest());
        Ok(instance)
    }
}

/// Whether a side question has an instance; `None` if that could not be found out.
pub(crate) fn has_instance(problem: Result<Problem, Fault>, options: &Options, control: &Control) -> Option<bool> {
    let finding = Solver::new(problem.ok()?, options.clone()).plain().find(Move::Next, control);
    let finding = finding.inspect_err(|fault| tracing::debug!("a side question has no answer: {fault}")).ok()?;
    Some(matches!(finding, Finding::Instance(_)))
}

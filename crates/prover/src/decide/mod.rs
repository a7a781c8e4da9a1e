//! Decides the conditions of a proof in all finite structures, with the built-in procedure or an SMT solver.

mod chase;
mod smt;

use std::time::Duration;

use alnico_kernel::{Control, Limit};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::chase::{Chased, Weighted, chase};
pub use self::smt::SmtSolver;
use crate::axioms::{self, Axiom, Axioms};
use crate::conditions::Condition;
use crate::logic::{Formula, Logic, Meaning, Node, Part, Sort, TermNode};
use crate::system::System;

/// What each choice of axioms gets at effort 1. Each further level multiplies both by [`GROWTH`].
const CHASE_WORK: u64 = 150_000;
const SMT_TIME: Duration = Duration::from_millis(400);
const GROWTH: u32 = 4;
/// The share of an attempt that does not bet on one axiom.
const BROAD_SHARE: u64 = 4;
/// The weights of the axioms about the ends of paths, which apply to their own results, and of any axiom among many.
const PATH_WEIGHT: u32 = 4;
const CROWD_WEIGHT: u32 = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    Holds,
    /// It fails in a finite structure, with no more than this many elements in each sort.
    Fails(Vec<usize>),
    /// More effort will not help. It may fail, or need an axiom that is not there, or an SMT solver.
    Stuck,
    Open,
}

/// Remembers what has been tried on each condition.
pub struct Decider<'a> {
    solver: Option<&'a dyn SmtSolver>,
    control: &'a Control,
    dossiers: FxHashMap<Condition, Dossier>,
}

struct Dossier {
    basic: Vec<Formula>,
    /// What is still worth trying. It is planned once the basic axioms have not sufficed.
    attempts: Option<Vec<Attempt>>,
    /// All the axioms, until an attempt has succeeded with fewer.
    axioms: Vec<Weighted>,
    decision: Decision,
    next_effort: u32,
    needs_solver: bool,
}

struct Attempt {
    axioms: Vec<Weighted>,
    is_for_solver: bool,
    /// A multiple of the usual work.
    share: u64,
}

impl<'a> Decider<'a> {
    pub fn new(solver: Option<&'a dyn SmtSolver>, control: &'a Control) -> Decider<'a> {
        Decider { solver, control, dossiers: FxHashMap::default() }
    }

    /// Makes each effort up to this one that it has not made yet. At effort 0 it tries only the basic axioms.
    pub fn decide(&mut self, system: &mut System, condition: &Condition, effort: u32) -> Result<Decision, Limit> {
        let mut dossier = self.dossiers.remove(condition).unwrap_or_else(|| Dossier::new(&mut system.logic, condition));
        while dossier.decision == Decision::Open && dossier.next_effort <= effort {
            let effort = dossier.next_effort;
            self.work_on(&mut dossier, system, condition, effort)?;
            dossier.next_effort += 1;
            tracing::debug!(effort, subject = ?condition.subject, occasion = ?condition.occasion, "{:?}", dossier.decision);
        }
        let decision = dossier.decision.clone();
        self.dossiers.insert(condition.clone(), dossier);
        Ok(decision)
    }

    /// Whether an SMT solver proved the condition, or might where nothing else has.
    pub fn needs_solver(&self, condition: &Condition) -> bool {
        self.dossiers.get(condition).is_some_and(|dossier| dossier.needs_solver)
    }

    /// The condition as SMT-LIB, with the axioms that its proof took, or with all of them if it has none.
    pub fn script(&mut self, system: &mut System, condition: &Condition) -> String {
        let dossier =
            self.dossiers.entry(condition.clone()).or_insert_with(|| Dossier::new(&mut system.logic, condition));
        if dossier.decision != Decision::Holds && dossier.attempts.is_none() {
            dossier.plan(system, condition);
        }
        dossier.script(&system.logic, condition, &dossier.axioms)
    }

    fn work_on(
        &self,
        dossier: &mut Dossier,
        system: &mut System,
        condition: &Condition,
        effort: u32,
    ) -> Result<(), Limit> {
        let formulas = condition.formulas().into_iter().chain(dossier.basic.clone()).map(|it| (it, 1)).collect_vec();
        let scale = GROWTH.saturating_pow(effort.saturating_sub(1));
        let work = CHASE_WORK * u64::from(scale);
        if dossier.attempts.is_none() {
            dossier.decision = match chase(&system.logic, &formulas, work, self.control)? {
                Chased::Refuted => Decision::Holds,
                Chased::Satisfied(sizes) if is_first_order(&system.logic, &condition.formulas()) => {
                    Decision::Fails(sizes)
                }
                Chased::Satisfied(_) | Chased::OutOfWork => Decision::Open,
            };
            if dossier.decision != Decision::Open || effort == 0 {
                return Ok(());
            }
            dossier.plan(system, condition);
        }
        // Without arithmetic the solver seldom beats the chase, so it lags two levels behind.
        let solver_scale = if dossier.needs_solver { scale } else { scale / GROWTH.pow(2) };
        let mut left = Vec::new();
        for (number, attempt) in dossier.attempts.take().into_iter().flatten().enumerate() {
            let is_satisfiable = match (attempt.is_for_solver, self.solver) {
                (true, None) => continue,
                (true, _) if solver_scale == 0 => None,
                (true, Some(solver)) => {
                    let script = dossier.script(&system.logic, condition, &attempt.axioms);
                    match smt::is_satisfiable(solver, &script, &self.control.child(Some(SMT_TIME * solver_scale))) {
                        Err(Limit::Timeout) => self.control.check().map(|()| None)?,
                        answer => answer?,
                    }
                }
                (false, _) => match chase(
                    &system.logic,
                    &[&formulas[..], &attempt.axioms].concat(),
                    work * attempt.share,
                    self.control,
                )? {
                    Chased::Refuted => Some(false),
                    Chased::Satisfied(_) => Some(true),
                    Chased::OutOfWork => None,
                },
            };
            tracing::trace!(number, attempt.is_for_solver, axioms = attempt.axioms.len(), ?is_satisfiable);
            match is_satisfiable {
                Some(false) => {
                    (dossier.decision, dossier.needs_solver, dossier.axioms) =
                        (Decision::Holds, attempt.is_for_solver, attempt.axioms);
                    return Ok(());
                }
                Some(true) => {}
                None => left.push(attempt),
            }
        }
        if dossier.attempts.insert(left).is_empty() {
            dossier.decision = Decision::Stuck;
        }
        Ok(())
    }
}

impl Dossier {
    fn new(logic: &mut Logic, condition: &Condition) -> Dossier {
        let formulas = condition.formulas();
        let is_evident = logic.and(formulas.clone()) == Formula::FALSE;
        let basic = axioms::basic(logic, &formulas).iter().map(|axiom| axiom.formula(logic)).collect();
        let decision = if is_evident { Decision::Holds } else { Decision::Open };
        Dossier { basic, attempts: None, axioms: Vec::new(), decision, next_effort: 0, needs_solver: false }
    }

    /// From few axioms to all. The solver goes early where there is arithmetic, of which the chase knows nothing.
    fn plan(&mut self, system: &mut System, condition: &Condition) {
        let logic = &mut system.logic;
        let axioms = Axioms::of(logic, condition, system.kinds.greatest);
        let (naming, constants) = axioms::name_counterexample(logic, condition);
        let [near_sums, near_counts] = [&axioms.sums, &axioms.counts]
            .map(|it| it.iter().flat_map(|axiom| axiom.instances(logic, &constants)).collect_vec());
        let mut stated = |axioms: &[Axiom], state: fn(&Axiom, &mut Logic) -> Formula, weight| {
            axioms.iter().map(|axiom| (state(axiom, logic), weight)).collect_vec()
        };
        let [near_sums, near_counts] = [&near_sums, &near_counts].map(|it| stated(it, Axiom::formula, 1));
        let [paths, sums, counts] =
            [&axioms.paths, &axioms.sums, &axioms.counts].map(|it| stated(it, Axiom::formula, PATH_WEIGHT));
        let [extremes, inductions] =
            [&axioms.extremes, &axioms.inductions].map(|it| stated(it, Axiom::named, CROWD_WEIGHT));

        let singles = extremes.iter().chain(&inductions).map(|&(axiom, _)| [&paths[..], &[(axiom, 1)]].concat());
        let singles = singles.chain(paths.iter().map(|&(axiom, _)| vec![(axiom, 1)]));
        let (usual, all) = ([&paths[..], &extremes].concat(), [&paths[..], &extremes, &inductions].concat());
        let broad = [Vec::new(), paths.clone(), usual.clone(), all.clone()].map(|axioms| (axioms, BROAD_SHARE));
        let chased =
            broad[..2].iter().cloned().chain(singles.map(|axioms| (axioms, 1))).chain(broad[2..].iter().cloned());
        let chased =
            chased.unique_by(|it| it.0.clone()).map(|(axioms, share)| Attempt { axioms, is_for_solver: false, share });

        let widths = system.widths.iter().map(|&width| (width, 1)).collect_vec();
        let naming = if sums.is_empty() { Vec::new() } else { vec![(naming, 1)] };
        let near_sums = [&widths[..], &naming, &near_sums].concat();
        let (near_counts, sums) = ([&near_sums[..], &near_counts].concat(), [widths, sums].concat());
        let counts = [&sums[..], &counts].concat();
        self.axioms = [&counts[..], &all].concat();
        let solved = [near_sums, near_counts, sums, counts.clone(), [counts, usual].concat(), self.axioms.clone()];
        let solved = solved.into_iter().unique().map(|axioms| Attempt { axioms, is_for_solver: true, share: 1 });

        self.needs_solver = has_arithmetic(logic, &condition.formulas());
        let mut attempts = chased.collect_vec();
        attempts.splice(if self.needs_solver { 1..1 } else { attempts.len()..attempts.len() }, solved);
        self.attempts = Some(attempts);
    }

    fn script(&self, logic: &Logic, condition: &Condition, axioms: &[Weighted]) -> String {
        let axioms = self.basic.iter().copied().chain(axioms.iter().map(|&(axiom, _)| axiom)).collect_vec();
        smt::script(
            logic,
            &[
                ("Axioms", &axioms),
                ("What is given", &condition.assumptions),
                ("The denial of what is to follow", &[condition.denial]),
            ],
        )
    }
}

/// Whether a finite structure that the chase finds is one for the formulas as they are meant.
fn is_first_order(logic: &Logic, formulas: &[Formula]) -> bool {
    let is_closure = |symbol| matches!(logic.symbols[symbol].meaning, Meaning::Closure { .. });
    !has_arithmetic(logic, formulas) && !logic.symbols_in(formulas).into_iter().any(is_closure)
}

fn has_arithmetic(logic: &Logic, formulas: &[Formula]) -> bool {
    logic.parts(formulas).into_iter().any(|part| match part {
        Part::Formula(formula) => matches!(logic[formula], Node::Less(..)),
        Part::Term(term) => {
            logic.sort_of(term) == Sort::INTEGERS && !matches!(logic[term], TermNode::Variable(_) | TermNode::Number(_))
        }
    })
}

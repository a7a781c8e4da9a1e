//! The constraints of a [`Probe`], from those of a command with their waivers.

use alnico_ir::{Span, Time};

use super::waivers::Reliance;
use super::{Binder, Logic, Node, Ref};
use crate::{Cause, Hazard, Probe};

/// The constraints of a command, by the part that each plays.
#[derive(Default)]
pub(super) struct Parts {
    pub facts: Vec<Ref>,
    /// What the goal takes for granted. All of a `run` is among these.
    pub premises: Vec<Ref>,
    /// The rest of a negated assertion.
    pub conclusions: Vec<Ref>,
    /// Declarations and signature facts.
    pub standing: Vec<Ref>,
}

/// Constraints as the grounder takes them.
pub struct Formulas {
    /// True in the first state.
    pub initial: Vec<Ref>,
    /// True in every state.
    pub invariant: Vec<Ref>,
    /// For a finite path or run: true from each state to the next.
    pub step: Ref,
    /// For a finite run: true in the last state.
    pub end: Ref,
}

/// The assumptions of a command, by when they hold.
#[derive(Default)]
struct Assumptions {
    first: Vec<Ref>,
    invariants: Vec<Ref>,
    steps: Vec<Ref>,
    /// Those with temporal operators of any other shape.
    others: Vec<Ref>,
}

impl Probe {
    /// Whether the answer is a finite run that ends where [`Formulas::end`] holds, whatever the command's time.
    pub(crate) fn asks_for_a_run(self, time: Time) -> bool {
        matches!(self, Probe::Occurs { is_whole: false, .. }) && time != Time::Static
    }

    /// `extremes` are the least and the greatest integer atom.
    pub(super) fn formulas(
        self,
        logic: &mut Logic,
        parts: Parts,
        [step, end]: [Ref; 2],
        time: Time,
        extremes: [i64; 2],
    ) -> Formulas {
        let reliance = |logic, hazard, place: Option<Span>| Reliance::new(logic, hazard, place, extremes);
        match self {
            Probe::Occurs { hazard, place, .. } if self.asks_for_a_run(time) => {
                in_a_run(&mut reliance(logic, hazard, place), parts, step, end)
            }
            Probe::Occurs { hazard, place, .. } => at_once(&mut reliance(logic, hazard, place), parts, step),
            Probe::Undefined(cause) => {
                undefined(&mut reliance(logic, Hazard::ZeroDivisor, None), parts, [step, end], time, cause)
            }
        }
    }
}

/// A waiver in what is said of the first state, or of a whole path.
fn at_once(reliance: &mut Reliance, parts: Parts, step: Ref) -> Formulas {
    let assumed = reliance.logic.conjuncts(&[parts.facts, parts.premises].concat());
    let standing = reliance.logic.conjuncts(&parts.standing);
    let (waived, invariant): (Vec<_>, Vec<_>) = standing.iter().partition(|&&it| reliance.logic.facts(it).has_waiver);
    let (mut initial, _, occurs) =
        in_the_first_state(reliance, &[assumed, waived.clone()].concat(), &parts.conclusions);
    initial.push(occurs);
    Formulas { initial, invariant: [invariant, waived].concat(), step: reliance.logic.strictly(step), end: Ref::TRUE }
}

/// The assumptions that no waiver bears on, the conjunction of the others, and that some waiver is used.
fn in_the_first_state(reliance: &mut Reliance, assumed: &[Ref], conclusions: &[Ref]) -> (Vec<Ref>, Ref, Ref) {
    reliance.receive(&[assumed, conclusions].concat(), false);
    let (affected, plain): (Vec<_>, Vec<_>) =
        assumed.iter().partition(|&&it| reliance.logic.facts(it).has_waiver || reliance.relaxed(it) != it);
    let whole = reliance.logic.and(affected.iter().copied());
    let in_conclusions: Vec<_> = conclusions.iter().map(|&conclusion| reliance.relying(conclusion)).collect();
    let in_conclusions = [reliance.logic.or(in_conclusions), reliance.relaxed(whole)];
    let ways = [reliance.conjunction(&affected), reliance.logic.and(in_conclusions)];
    (plain, whole, reliance.logic.or(ways))
}

/// A run that obeys the assumptions as far as it goes, and then uses a waiver. Its last state has the mark if that
/// happened on the way into it.
fn in_a_run(reliance: &mut Reliance, parts: Parts, step: Ref, end: Ref) -> Formulas {
    let logic = &mut *reliance.logic;
    let (mark, next_mark) = (logic.scalar(Node::Mark(0)), logic.scalar(Node::Mark(1)));
    let is_first = !logic.before(Ref::TRUE);
    let mut assumed = Assumptions::default();
    for formula in logic.conjuncts(&[parts.facts, parts.premises].concat()) {
        assumed.add(logic, formula, is_first);
    }
    for formula in logic.conjuncts(&parts.standing) {
        assumed.add_lasting(logic, formula);
    }
    assumed.steps.push(step);
    let conclusions = parts.conclusions.into_iter().filter(|&conclusion| !logic.facts(conclusion).has_history);
    let (later, now): (Vec<_>, Vec<_>) = conclusions.partition(|&conclusion| logic.facts(conclusion).looks_away);
    let (waived, mut invariant): (Vec<_>, Vec<_>) =
        assumed.invariants.iter().partition(|&&formula| logic.facts(formula).has_waiver);

    let (mut initial, first, at_first) = in_the_first_state(reliance, &[assumed.first, waived.clone()].concat(), &now);
    let logic = &mut *reliance.logic;
    let first = logic.strictly(first);
    initial.push(logic.branch(mark, at_first, first));
    initial.extend(&assumed.others);
    let mut steps = assumed.steps.clone();
    for formula in waived {
        let strict = logic.strictly(formula);
        invariant.push(logic.or([mark, strict]));
        steps.push(logic.prime(formula));
    }

    let watched = [&later[..], &assumed.others, &[end]].concat();
    reliance.receive(&[&steps[..], &watched].concat(), true);
    let (mut in_step, mut in_state) = (vec![reliance.conjunction(&steps)], vec![mark]);
    let any_step = reliance.logic.and(steps);
    for formula in watched {
        let mut occurs = reliance.somewhere(formula);
        if later.contains(&formula) && !reliance.logic.facts(formula).is_temporal {
            occurs = reliance.logic.and([is_first, occurs]);
        }
        if reliance.logic.facts(occurs).looks_away {
            let relaxed = reliance.relaxed(any_step);
            in_step.push(reliance.logic.and([occurs, relaxed]));
        } else {
            in_state.push(occurs);
        }
    }
    let logic = &mut *reliance.logic;
    let (in_step, ordinary) = (logic.or(in_step), logic.and(assumed.steps));
    let ordinary = logic.strictly(ordinary);
    let step = [!mark, logic.branch(next_mark, in_step, ordinary)];
    Formulas { initial, invariant, step: logic.and(step), end: logic.or(in_state) }
}

impl Assumptions {
    /// Sorts a conjunct about the first state. One that speaks of later snapshots is left out, as a run may lack them.
    fn add(&mut self, logic: &mut Logic, formula: Ref, is_first: Ref) {
        let facts = *logic.facts(formula);
        if facts.has_history {
            return;
        }
        if !facts.looks_away {
            self.first.push(formula);
        } else if !facts.is_temporal {
            self.steps.push(logic.or([!is_first, formula]));
        } else if let Some(lasting) = under_always(logic, formula) {
            for conjunct in logic.conjuncts(&[lasting]) {
                self.add_lasting(logic, conjunct);
            }
        } else {
            self.others.push(formula);
        }
    }

    fn add_lasting(&mut self, logic: &Logic, formula: Ref) {
        let facts = logic.facts(formula);
        if !facts.has_history {
            if facts.looks_away { &mut self.steps } else { &mut self.invariants }.push(formula);
        }
    }
}

/// Reads a formula as `always body`.
fn under_always(logic: &mut Logic, formula: Ref) -> Option<Ref> {
    match (logic.node(formula).clone(), formula.is_negated()) {
        (Node::Until(Ref::TRUE, goal), true) => Some(!goal),
        (Node::All(Binder { level, set, body }), false) if !logic.facts(set).is_dynamic => {
            let body = under_always(logic, body)?;
            Some(logic.all(level, set, body))
        }
        (Node::And(parts), false) => {
            let parts: Vec<_> = parts.into_iter().map(|part| under_always(logic, part)).collect::<Option<_>>()?;
            Some(logic.and(parts))
        }
        _ => None,
    }
}

/// The facts hold, and the goal may. `reliance` is on divisions by zero.
fn undefined(reliance: &mut Reliance, parts: Parts, [step, end]: [Ref; 2], time: Time, cause: Cause) -> Formulas {
    let logic = &mut *reliance.logic;
    let mut strictly = |formulas: &[Ref]| formulas.iter().map(|&formula| logic.strictly(formula)).collect::<Vec<_>>();
    let (mut initial, invariant) = (strictly(&parts.facts), strictly(&parts.standing));
    let (strict_premises, strict_step) = (strictly(&parts.premises), strictly(&[step])[0]);
    let goal = [parts.premises, parts.conclusions].concat();
    initial.extend(&goal);
    match (time, cause) {
        // A finite run is all goal.
        (Time::Run { .. }, Cause::Any) => return Formulas { initial, invariant, step, end },
        (Time::Run { .. }, _) => return Formulas { initial, invariant, step: strict_step, end: reliance.relying(end) },
        (_, Cause::Any) => {}
        (_, Cause::NotAMisfitInAPremise | Cause::ZeroDivisor) => {
            let mut ways = Vec::new();
            if cause == Cause::NotAMisfitInAPremise {
                ways.push(reliance.logic.and(strict_premises));
            }
            for formula in goal {
                let divides = reliance.somewhere(formula);
                let is_temporal = reliance.logic.facts(formula).is_temporal;
                ways.push(if is_temporal { reliance.logic.until(Ref::TRUE, divides) } else { divides });
            }
            initial.push(reliance.logic.or(ways));
        }
    }
    Formulas { initial, invariant, step: strict_step, end }
}

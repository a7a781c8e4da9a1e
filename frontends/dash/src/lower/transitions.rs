//! When each transition is enabled, and the step relation that chooses one.
//!
//! The next value of `taken` names the transition of a step. Its guard and action follow from that, and everything else
//! is one definition per relation over `taken`, so the relation grows with the sum of transitions and variables.

use alnico_syntax::ast::{Binder, Expr, UnaryOp};
use itertools::Itertools;

use super::control::{at_most_one, events_of_kind};
use super::{Clock, Lowering, part};
use crate::check::chart::{Constraint, Formula, Index, Kind, ROOT, Transition};
use crate::make;
use crate::names::{Control, INITIAL, INVARIANT, STEP, STUTTER, internal};
use crate::parse::tree::When;

impl Lowering<'_> {
    pub(super) fn define_transitions(&mut self) {
        let chart = self.chart;
        let effects = || make::name(&internal("dsh_effects"));
        let (mut rules, mut enabled) = (Vec::new(), Vec::new());
        for transition in &self.behaviour.transitions {
            let node = transition.node;
            let mut define = |role, formula: &Formula| self.pred(&part(chart, node, role), node, formula.expr.clone());
            let guard = transition.guard.as_ref().map(|guard| define("when", guard));
            let action = transition.action.as_ref().map(|action| define("do", action));
            let pre = self.pred(&part(chart, node, "pre"), node, self.enabled(transition, guard));
            let is_taken = self.controls.holds(node, &chart.arguments(node), Clock::Next);
            let demands = || [pre.clone()].into_iter().chain(action.clone());
            let whole = make::all_of([is_taken.clone()].into_iter().chain(demands()).chain([effects()]));
            self.pred(&part(chart, node, "trans"), node, whole);
            rules.push(make::binder(
                Binder::All,
                chart.parameters(node),
                make::implies(is_taken, make::all_of(demands())),
            ));
            enabled.push(make::binder(Binder::Some, chart.parameters(node), pre));
        }
        let is_stuck = make::not(self.pred(&internal("dsh_enabled"), ROOT, make::any_of(enabled)));
        let rests = self.controls.is_empty(Control::Taken, Clock::Next);
        self.pred(&internal(STUTTER), ROOT, make::all_of([rests.clone(), is_stuck.clone(), effects()]));
        rules.extend([make::implies(rests, is_stuck), effects()]);
        self.pred(&internal(STEP), ROOT, make::all_of(rules));
    }

    /// What holds of every snapshot, and of the initial ones.
    pub(super) fn define_start(&mut self) {
        let (chart, controls) = (self.chart, self.controls);
        let taken = controls.levels(Control::Taken).map(|level| Clock::Now.read(&Control::Taken.name(level)));
        let mut always = vec![at_most_one(taken.collect())];
        always.extend(self.behaviour.storage.iter().filter_map(|storage| storage.constraint.clone()));
        let leaves = chart.default_leaves(ROOT, &[]);
        let conf = controls.levels(Control::Conf).map(|level| {
            let active =
                leaves.iter().map(|(leaf, _)| *leaf).filter(|leaf| chart[*leaf].level() == level).collect_vec();
            let tuples =
                if active.is_empty() { make::none(level) } else { controls.tuples_of(Control::Conf, &active, &[]) };
            make::equal(Clock::Now.read(&Control::Conf.name(level)), tuples)
        });
        let mut start = conf.collect_vec();
        start.extend([controls.is_empty(Control::Taken, Clock::Now), controls.is_stable(Clock::Now)]);
        for level in controls.levels(Control::Events).filter(|level| controls.has_events(*level, false)) {
            start.push(make::unary(UnaryOp::No, events_of_kind(Clock::Now.read(&Control::Events.name(level)), false)));
        }
        for (number, Constraint { state, when, formula }) in self.behaviour.constraints.iter().enumerate() {
            let for_all = |body| make::binder(Binder::All, chart.parameters(*state), body);
            match when {
                When::Initially => start.push(for_all(formula.expr.clone())),
                When::Always => always.push(for_all(formula.expr.clone())),
                When::OnEntry | When::OnExit => {
                    let block = self.pred(&self.block_name(number), *state, formula.expr.clone());
                    let is_active = controls.holds(*state, &chart.arguments(*state), Clock::Now);
                    start.extend((*when == When::OnEntry).then(|| for_all(make::implies(is_active, block))));
                }
            }
        }
        start.push(self.pred(&internal(INVARIANT), ROOT, make::all_of(always)));
        self.pred(&internal(INITIAL), ROOT, make::all_of(start));
    }

    pub(super) fn block_name(&self, number: usize) -> String {
        let Constraint { state, when, .. } = &self.behaviour.constraints[number];
        part(self.chart, *state, &format!("{}{number}", if *when == When::OnEntry { "enter" } else { "exit" }))
    }

    /// Whether a transition could follow this small step within the same big one.
    pub(super) fn could_follow(
        &self,
        transition: &Transition,
        moved: impl Fn(usize) -> Expr,
        events: impl Fn(usize) -> Expr,
    ) -> Expr {
        let (chart, Transition { node, source, region, trigger, guard, .. }) = (self.chart, transition);
        let mut parts = vec![self.controls.holds(source.node, &source.next_indices(chart), Clock::Next)];
        parts.extend(self.is_open(transition, &region.next_indices(chart), moved));
        parts.extend(trigger.iter().map(|event| {
            self.controls.has(Control::Events, event.node, &event.next_indices(chart), events(event.indices.len()))
        }));
        parts.extend(
            guard.iter().map(|guard| guard.ahead(make::call(&part(chart, *node, "when"), chart.arguments(*node)))),
        );
        make::binder(Binder::Some, chart.parameters(*node), make::all_of(parts))
    }

    fn enabled(&self, transition: &Transition, guard: Option<Expr>) -> Expr {
        let (chart, controls, Transition { source, region, trigger, .. }) = (self.chart, self.controls, transition);
        let mut parts = vec![controls.holds(source.node, &source.indices(chart), Clock::Now)];
        if let Some(event) = trigger {
            parts.push(controls.holds(event.node, &event.indices(chart), Clock::Now));
            // In a stable snapshot an internal event is only a record, unless nothing else could start a big step.
            let is_carried = || chart.is_flat() || !chart.all(Kind::is_event).any(|event| chart[event].kind.is_env());
            if !chart[event.node].kind.is_env() && !is_carried() {
                parts.push(make::not(controls.is_stable(Clock::Now)));
            }
        }
        parts.extend(guard);
        parts.extend(
            self.is_open(transition, &region.indices(chart), |level| Clock::Now.read(&Control::Used.name(level))),
        );
        let above = chart.upward(source.node).skip(1).collect_vec();
        let outer = self.behaviour.transitions.iter().filter(|outer| above.contains(&outer.source.node));
        parts.extend(outer.map(|outer| make::not(self.preempts(outer, transition))));
        make::all_of(parts)
    }

    /// That neither the transition's region nor one around it is among `moved`.
    fn is_open(&self, transition: &Transition, indices: &[Expr], moved: impl Fn(usize) -> Expr) -> Vec<Expr> {
        let regions = self.chart.upward(transition.region.node).filter(|state| self.is_region(*state));
        let has_moved = |region| self.controls.has(Control::Used, region, indices, moved(self.chart[region].level()));
        regions.map(|region| make::not(has_moved(region))).collect()
    }

    /// Whether a copy of `outer`, whose source lies above that of `inner`, is enabled there.
    fn preempts(&self, outer: &Transition, inner: &Transition) -> Expr {
        let chart = self.chart;
        let is_shared = |level: usize| {
            matches!(
                (outer.source.indices.get(level), inner.source.indices.get(level)),
                (Some(Index::Own), Some(Index::Own))
            )
        };
        // The two may use one name for different copies, so the inner source's indices get names of their own.
        let place = |level| internal(&format!("source{level}"));
        let others = (0..outer.source.indices.len()).filter(|level| !is_shared(*level)).collect_vec();
        let (theirs, ours) = (outer.source.indices(chart), inner.source.indices(chart));
        let meets =
            others.iter().map(|level| make::some(make::meet(theirs[*level].clone(), make::name(&place(*level)))));
        let pre = make::call(&part(chart, outer.node, "pre"), chart.arguments(outer.node));
        let free = chart.parameters(outer.node).into_iter().enumerate().filter(|(level, _)| !is_shared(*level));
        let body = make::binder(Binder::Some, free.map(|(_, decl)| decl).collect(), make::all_of(meets.chain([pre])));
        others.iter().fold(body, |body, level| make::bind(&place(*level), ours[*level].clone(), body))
    }
}

//! What a small step does besides the action of its transition: to the states, the events, the big step and the frame.

use std::collections::BTreeMap;

use alnico_syntax::ast::{BinaryOp, Binder, Expr, UnaryOp};
use itertools::Itertools;

use super::control::events_of_kind;
use super::{Clock, Lowering};
use crate::check::chart::{Constraint, Copies, Instance, Kind, NodeId, ROOT, Transition};
use crate::make;
use crate::names::{BLOCKS, Control, DEMANDS, INVARIANT, NEXT_STATES, internal};
use crate::parse::tree::When;

impl Lowering<'_> {
    pub(super) fn define_effects(&mut self) {
        let (states, big_step) = (self.next_states(), self.big_step());
        let mut demands = vec![self.pred(&internal(NEXT_STATES), ROOT, states)];
        demands.push(self.pred(&internal("dsh_frame"), ROOT, self.frame()));
        demands.push(self.pred(&internal(BLOCKS), ROOT, make::all_of(self.blocks())));
        demands.push(make::unary(UnaryOp::After, make::name(&internal(INVARIANT))));
        let parts = [
            self.pred(&internal(DEMANDS), ROOT, make::all_of(demands)),
            self.pred(&internal("dsh_big_step"), ROOT, big_step),
        ];
        self.pred(&internal("dsh_effects"), ROOT, make::all_of(parts));
    }

    fn next_states(&mut self) -> Expr {
        let (chart, controls) = (self.chart, self.controls);
        let moves = |t: &Transition| !(t.source.node == t.target.node && chart[t.source.node].is_leaf());
        let left = self
            .by_taken(|t| if moves(t) { controls.leaves(t.scope.node, &t.scope.indices(chart)) } else { Vec::new() });
        let entered = self.by_taken(|t| {
            let tuples =
                |(leaf, indices): (NodeId, Vec<Expr>)| (indices.len(), controls.tuples(Control::Conf, leaf, &indices));
            chart.entered(t).into_iter().filter(|_| moves(t)).map(tuples).collect()
        });
        let mut next = Vec::new();
        for level in controls.levels(Control::Conf) {
            let (name, relation) = (Control::Conf.name(level), (Control::Conf, level));
            let mut value = Clock::Now.read(&name);
            for (op, stem, changes) in [(BinaryOp::Difference, "left", &left), (BinaryOp::Union, "entered", &entered)] {
                if let Some(change) = changes.get(&level) {
                    value = make::binary(op, value, self.fun(stem, relation, change.clone()));
                }
            }
            next.push(make::equal(Clock::Next.read(&name), value));
        }
        make::all_of(next)
    }

    /// The regions that have moved, the events and the inputs. All three last while some transition can follow.
    fn big_step(&mut self) -> Expr {
        let (chart, controls) = (self.chart, self.controls);
        let (rests, is_flat) = (controls.is_empty(Control::Taken, Clock::Next), chart.is_flat());
        let tuples = |control, instance: &Instance| {
            (instance.indices.len(), controls.tuples(control, instance.node, &instance.indices(chart)))
        };
        let sent = self.by_taken(|t| t.sends.iter().map(|event| tuples(Control::Events, event)).collect());
        let (mut parts, mut held, mut events) = (Vec::new(), Vec::new(), BTreeMap::new());
        for level in controls.levels(Control::Events) {
            let [now, next] = [Clock::Now, Clock::Next].map(|clock| clock.read(&Control::Events.name(level)));
            let mut present = Vec::new();
            if controls.has_events(level, false) {
                let earlier =
                    make::choose(controls.is_stable(Clock::Now), make::none(level), events_of_kind(now.clone(), false));
                let all = make::union((!is_flat).then_some(earlier).into_iter().chain(sent.get(&level).cloned()));
                let all = self.fun("sent", (Control::Events, level), all.unwrap_or_else(|| make::none(level)));
                let lasting =
                    if is_flat { all.clone() } else { make::choose(rests.clone(), make::none(level), all.clone()) };
                parts.push(make::equal(events_of_kind(next.clone(), false), lasting));
                present.push(all);
            }
            if controls.has_events(level, true) {
                held.push(make::equal(events_of_kind(next, true), events_of_kind(now.clone(), true)));
                present.push(events_of_kind(now, true));
            }
            events.extend(make::union(present).map(|present| (level, present)));
        }
        if is_flat {
            return make::all_of(parts);
        }
        let mut moved = self.by_taken(|t| vec![tuples(Control::Used, &t.region)]);
        for (level, regions) in &mut moved {
            let all = make::binary(BinaryOp::Union, Clock::Now.read(&Control::Used.name(*level)), regions.clone());
            *regions = self.fun("moved", (Control::Used, *level), all);
        }
        let could_follow = |t| self.could_follow(t, |level| moved[&level].clone(), |level| events[&level].clone());
        let more = make::any_of(self.behaviour.transitions.iter().map(could_follow));
        let stays = make::any_of([rests.clone(), self.pred(&internal("dsh_more"), ROOT, more)]);
        for (level, regions) in moved {
            let next = make::choose(stays.clone(), regions, make::none(level));
            parts.push(make::equal(Clock::Next.read(&Control::Used.name(level)), next));
        }
        let inputs = chart.all(Kind::has_value).filter(|id| chart[*id].kind.is_env());
        held.extend(inputs.map(|input| self.unchanged(input, &[])));
        let is_over = make::any_of([rests, controls.is_stable(Clock::Next)]);
        parts.extend((!held.is_empty()).then(|| make::any_of([is_over, make::all_of(held)])));
        make::all_of(parts)
    }

    /// Each internal variable keeps its value unless the step primes it.
    fn frame(&self) -> Expr {
        let chart = self.chart;
        let keeps = |variable: NodeId| {
            let own = chart.arguments(variable);
            let releases = |copies, outer: &[Expr]| {
                let primes =
                    |t: &&Transition| t.action.as_ref().is_some_and(|it| it.primes.get(&variable) == Some(&copies));
                let writers = self.behaviour.transitions.iter().filter(primes).map(|t| t.node).collect_vec();
                let blocks =
                    self.each_block().filter(|(_, block)| block.formula.mentions.get(&variable) == Some(&copies));
                let applies = blocks.map(|(_, block)| {
                    make::binder(
                        Binder::Some,
                        chart.parameters(block.state).split_off(outer.len()),
                        self.applies(block),
                    )
                });
                self.controls.any_taken(&writers, outer, Clock::Next).into_iter().chain(applies).collect_vec()
            };
            let each_copy = match releases(Copies::Own, &own) {
                none if none.is_empty() => self.unchanged(variable, &[]),
                some => {
                    let body = make::any_of(some.into_iter().chain([self.unchanged(variable, &own)]));
                    make::binder(Binder::All, chart.parameters(variable), body)
                }
            };
            make::any_of(releases(Copies::All, &[]).into_iter().chain([each_copy]))
        };
        make::all_of(chart.all(Kind::has_value).filter(|id| !chart[*id].kind.is_env()).map(keeps))
    }

    fn unchanged(&self, variable: NodeId, indices: &[Expr]) -> Expr {
        let read = |clock: Clock| make::select(indices.iter().cloned(), clock.read(&self.chart[variable].generated));
        make::equal(read(Clock::Next), read(Clock::Now))
    }

    fn blocks(&self) -> Vec<Expr> {
        let demand = |(number, block): (usize, &Constraint)| {
            let after = block.formula.ahead(make::call(&self.block_name(number), self.chart.arguments(block.state)));
            make::binder(Binder::All, self.chart.parameters(block.state), make::implies(self.applies(block), after))
        };
        self.each_block().map(demand).collect()
    }

    fn each_block(&self) -> impl Iterator<Item = (usize, &Constraint)> {
        self.behaviour.constraints.iter().enumerate().filter(|(_, it)| matches!(it.when, When::OnEntry | When::OnExit))
    }

    fn applies(&self, block: &Constraint) -> Expr {
        let is_active = |clock| self.controls.holds(block.state, &self.chart.arguments(block.state), clock);
        let (with, without) =
            if block.when == When::OnEntry { (Clock::Next, Clock::Now) } else { (Clock::Now, Clock::Next) };
        make::all_of([is_active(with), make::not(is_active(without))])
    }

    /// By level, the tuples that `of` gives for the transition being taken.
    fn by_taken(&self, of: impl Fn(&Transition) -> Vec<(usize, Expr)>) -> BTreeMap<usize, Expr> {
        let mut cases: BTreeMap<usize, Vec<Expr>> = BTreeMap::new();
        for transition in &self.behaviour.transitions {
            let is_taken = self.controls.holds(transition.node, &[], Clock::Next);
            for (level, tuples) in of(transition).into_iter().into_group_map() {
                let tuples = make::union(tuples).map(|tuples| self.with_taken_copy(transition.node, tuples));
                let case = tuples.map(|tuples| make::choose(is_taken.clone(), tuples, make::none(level)));
                cases.entry(level).or_default().extend(case);
            }
        }
        cases.into_iter().filter_map(|(level, cases)| Some((level, make::union(cases)?))).collect()
    }

    /// At most one copy is taken, so each of its indices is a column of `taken`.
    fn with_taken_copy(&self, transition: NodeId, mut body: Expr) -> Expr {
        let (chart, node) = (self.chart, &self.chart[transition]);
        let domains = chart.completed(transition, &[]);
        for (level, copy) in node.copies.iter().enumerate() {
            let (parameter, mut is_used) = (chart.parameter(*copy), false);
            body.walk(&mut |expr| is_used |= chart.is_own(expr, *copy, transition));
            if is_used {
                let tuple =
                    make::join(Clock::Next.read(&Control::Taken.name(node.level())), make::global(&node.generated));
                let outer = make::select(domains[level + 1..].iter().rev().cloned(), tuple);
                body = make::bind(&parameter, domains[..level].iter().cloned().fold(outer, make::join), body);
            }
        }
        body
    }
}

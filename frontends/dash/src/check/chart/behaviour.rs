//! Transitions and constraints with their references resolved, and what each transition leaves and enters.

use alnico_syntax::ast::{Expr, Ident, UnaryOp};
use alnico_syntax::{Diagnostic, Sources};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::bounds::Storage;
use super::formulas::Report;
use super::{Chart, Clauses, Formula, Kind, NodeId, ROOT, Reach, Source};
use crate::check::scoped::Wanted;
use crate::make;
use crate::parse::tree::{Reference, When};

#[derive(Clone, Debug)]
pub struct Behaviour {
    pub transitions: Vec<Transition>,
    pub constraints: Vec<Constraint>,
    pub storage: Vec<Storage>,
    /// Errors to report in place of Alloy's, should it not know the name at their place.
    pub explanations: Vec<Diagnostic>,
    /// The names inside states that were left to Alloy.
    pub alloy_names: Vec<Ident>,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub node: NodeId,
    pub source: Instance,
    pub target: Instance,
    /// The lowest state that holds both. Everything below it is left.
    pub scope: Instance,
    /// The lowest region at or above the scope, or the root.
    pub region: Instance,
    pub trigger: Option<Instance>,
    pub sends: Option<Instance>,
    pub guard: Option<Formula>,
    pub action: Option<Formula>,
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub state: NodeId,
    pub when: When,
    pub formula: Formula,
}

/// Some copies of a state or event, in terms of the indices of a transition.
#[derive(Clone, Debug)]
pub struct Instance {
    pub node: NodeId,
    pub indices: Vec<Index>,
}

#[derive(Clone, Debug)]
pub enum Index {
    Own,
    Every,
    /// With its text, by which two indices are known to be the same.
    Given(Box<Formula>, String),
}

impl Instance {
    pub fn indices(&self, chart: &Chart) -> Vec<Expr> {
        self.spell(chart, |given| given.expr.clone())
    }

    /// As they will be after a small step within a big one.
    pub fn next_indices(&self, chart: &Chart) -> Vec<Expr> {
        let primed = |given: &Formula| make::unary(UnaryOp::Prime, given.expr.clone());
        self.spell(chart, |given| given.with_next_variables.clone().unwrap_or_else(|| primed(given)))
    }

    fn spell(&self, chart: &Chart, read: impl Fn(&Formula) -> Expr) -> Vec<Expr> {
        let spell = |(index, copy): (&Index, &NodeId)| match index {
            Index::Own => make::name(&chart.parameter(*copy)),
            Index::Every => chart.domain(*copy),
            Index::Given(given, _) => Expr { span: given.expr.span, ..make::meet(read(given), chart.domain(*copy)) },
        };
        self.indices.iter().zip(&chart[self.node].copies).map(spell).collect()
    }

    fn ancestor(&self, chart: &Chart, node: NodeId) -> Instance {
        Instance { node, indices: self.indices[..chart[node].level()].to_vec() }
    }
}

impl Chart {
    pub fn behaviour(&self, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) -> Behaviour {
        let mut report = Report::default();
        let storage = self.storage(&mut report);
        let mut transitions = Vec::new();
        for (id, node) in self.nodes.iter() {
            let (Kind::Transition(clauses), Some(context)) = (&node.kind, node.parent) else { continue };
            match (Linker { chart: self, context, sources, report: &mut report }).transition(id, clauses) {
                Ok(transition) => transitions.push(transition),
                Err(error) => report.diagnostics.push(error),
            }
        }
        let resolve = |(state, when, formula): &(NodeId, When, Expr)| {
            let place = match when {
                When::Initially => "`init`",
                When::Always => "an invariant",
                When::OnEntry | When::OnExit => "`enter` or `exit`, which speak of the values after the step",
            };
            let formula = self.resolve(formula, Wanted::Formula, *state, Some(place), &mut report);
            Constraint { state: *state, when: *when, formula }
        };
        let constraints = self.constraints.iter().map(resolve).collect();
        if report.diagnostics.is_empty() {
            report.diagnostics = self.warnings(&transitions);
        }
        diagnostics.extend(report.diagnostics.into_iter().unique());
        Behaviour {
            transitions,
            constraints,
            storage,
            explanations: report.explanations,
            alloy_names: report.alloy_names,
        }
    }

    /// The leaves that are active once a state is entered by default, with their indices.
    pub fn default_leaves(&self, state: NodeId, indices: &[Expr]) -> Vec<(NodeId, Vec<Expr>)> {
        let indices = self.completed(state, indices);
        match &self.default_alternative(state)[..] {
            [] => vec![(state, indices)],
            members => members.iter().flat_map(|member| self.default_leaves(*member, &indices)).collect(),
        }
    }

    /// The leaves that a transition makes active: below its target, and in the regions beside the way there.
    pub fn entered(&self, transition: &Transition) -> Vec<(NodeId, Vec<Expr>)> {
        let Transition { target, scope, .. } = transition;
        let indices = target.indices(self);
        let mut leaves = self.default_leaves(target.node, &indices);
        let way = self.upward(target.node).take_while(|state| *state != scope.node);
        for region in way.filter(|state| self[*state].kind.is_concurrent()) {
            let parent = &self[self[region].parent.unwrap_or(ROOT)];
            let outer = &indices[..parent.level()];
            let others =
                parent.substates.iter().filter(|other| **other != region && self[**other].kind.is_concurrent());
            leaves.extend(others.flat_map(|other| self.default_leaves(*other, outer)));
            if self[region].index().is_some() && !matches!(target.indices[outer.len()], Index::Every) {
                let sisters = make::minus(self.domain(region), indices[outer.len()].clone());
                leaves.extend(self.default_leaves(region, &[outer, &[sisters]].concat()));
            }
        }
        leaves
    }

    fn warnings(&self, transitions: &[Transition]) -> Vec<Diagnostic> {
        let leaves = transitions.iter().flat_map(|t| self.entered(t)).chain(self.default_leaves(ROOT, &[]));
        let entered: FxHashSet<NodeId> = leaves.flat_map(|(leaf, _)| self.upward(leaf)).collect();
        let sent: FxHashSet<NodeId> = transitions.iter().filter_map(|t| Some(t.sends.as_ref()?.node)).collect();
        let awaited: FxHashSet<NodeId> = transitions.iter().filter_map(|t| Some(t.trigger.as_ref()?.node)).collect();
        let warnings = self.nodes.iter().filter_map(|(id, node)| {
            let problem = match node.kind {
                Kind::State { .. } if !entered.contains(&id) && entered.contains(&node.parent?) => "is never entered",
                Kind::Event { is_env: false } if !sent.contains(&id) => "is never sent",
                Kind::Event { is_env: true } if !awaited.contains(&id) => "triggers nothing",
                _ => return None,
            };
            Some(Diagnostic::warning(
                node.name.span,
                format!("the {} `{}` {problem}", node.kind.noun(), self.label(id)),
            ))
        });
        warnings.collect()
    }
}

struct Linker<'a> {
    chart: &'a Chart,
    context: NodeId,
    sources: &'a Sources,
    report: &'a mut Report,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Source,
    Target,
    Trigger,
    Sent,
}

impl Linker<'_> {
    fn transition(&mut self, node: NodeId, clauses: &Clauses) -> Result<Transition, Diagnostic> {
        let chart = self.chart;
        let mut resolve = |expr: &Option<Expr>, unprimed| {
            expr.as_ref().map(|expr| chart.resolve(expr, Wanted::Formula, self.context, unprimed, self.report))
        };
        let (guard, action) = (resolve(&clauses.when, Some("`when`")), resolve(&clauses.action, None));
        let source = match &clauses.from {
            Some(Source::Named(state)) => self.instance(state, Role::Source)?,
            Some(Source::Child(state)) => self.unindexed(*state),
            None => self.unindexed(self.context),
        };
        let mut link =
            |reference: &Option<Reference>, role| reference.as_ref().map(|r| self.instance(r, role)).transpose();
        let target = link(&clauses.goto, Role::Target)?.unwrap_or_else(|| source.clone());
        let (trigger, sends) = (link(&clauses.on, Role::Trigger)?, link(&clauses.send, Role::Sent)?);
        let scope = source.ancestor(chart, chart.common_ancestor(source.node, target.node));
        let differs = |pair: (&Index, &Index)| match pair {
            (Index::Given(_, ours), Index::Given(_, theirs)) => ours != theirs,
            (ours, theirs) => std::mem::discriminant(ours) != std::mem::discriminant(theirs),
        };
        if let Some((level, goto)) =
            scope.indices.iter().zip(&target.indices).position(differs).zip(clauses.goto.as_ref())
        {
            let replicated = chart.label(chart[scope.node].copies[level]);
            let message = format!("a transition cannot lead from one copy of `{replicated}` into another");
            return Err(Diagnostic::error(goto.path.span, message).with_help("send the other copy an event instead"));
        }
        let region = chart.upward(scope.node).find(|state| chart[*state].kind.is_concurrent()).unwrap_or(ROOT);
        let region = scope.ancestor(chart, region);
        Ok(Transition { node, source, target, scope, region, trigger, sends, guard, action })
    }

    fn instance(&mut self, Reference { path, indices }: &Reference, role: Role) -> Result<Instance, Diagnostic> {
        let (chart, context) = (self.chart, self.context);
        let (noun, is_wanted): (_, fn(&Kind) -> bool) = match role {
            Role::Source | Role::Target => ("state", Kind::is_state),
            Role::Trigger | Role::Sent => ("event", Kind::is_event),
        };
        let own = if indices.is_empty() { chart.find(path, is_wanted, context, Reach::OwnCopy)? } else { None };
        let found = if own.is_some() { own } else { chart.find(path, is_wanted, context, Reach::Anywhere)? };
        let node = found.ok_or_else(|| chart.unknown(path, noun, is_wanted))?;
        if role == Role::Sent && chart[node].kind.is_env() {
            let message = format!("`{}` comes from the environment, so the model cannot send it", chart.label(node));
            return Err(Diagnostic::error(path.span, message).with_related(chart[node].name.span, "declared `env`"));
        }
        if indices.is_empty() && (own.is_some() || role == Role::Target) {
            return Ok(self.unindexed(node));
        }
        chart.check_indices(node, path, indices.len())?;
        let unprimed = (role != Role::Sent).then_some("the index of a state or trigger");
        let index = |(index, copy): (&Expr, &NodeId)| {
            let given = chart.resolve(index, Wanted::Set, context, unprimed, self.report);
            let text = self.sources.snippet(index.span).split_whitespace().collect();
            if chart.is_own(&given.expr, *copy, context) { Index::Own } else { Index::Given(Box::new(given), text) }
        };
        Ok(Instance { node, indices: indices.iter().zip(&chart[node].copies).map(index).collect() })
    }

    fn unindexed(&self, node: NodeId) -> Instance {
        let index = |copy: &NodeId| if self.chart.encloses(*copy, self.context) { Index::Own } else { Index::Every };
        Instance { node, indices: self.chart[node].copies.iter().map(index).collect() }
    }
}

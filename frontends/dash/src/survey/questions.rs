//! Asks an oracle which states and transitions a run can reach.

use alnico_eval::{Env, Evaluator};
use alnico_ir::{
    Behaviour, Command, CommandKind, Model, Name, Note, Paragraph, Reads, Semantics, Sizes, Span, Steps, Term, TermId,
    Time, Trace,
};
use itertools::Itertools;

use crate::System;
use crate::check::chart::NodeId;
use crate::lower::part;

const DEFAULT_SNAPSHOTS: u32 = 10;

pub struct Discovery {
    pub note: Note,
    /// For a dead end, the run that leads there.
    pub trace: Option<Trace>,
}

pub enum Reply {
    Found(Trace),
    Never,
    NotWithinBound,
    Unknown,
}

/// Answers a command.
pub type Oracle<'a> = dyn FnMut(&Model, &Command) -> Reply + 'a;

pub(super) struct Survey<'a, 'o> {
    pub(super) system: &'a System,
    pub(super) model: Model,
    pub(super) command: &'a Command,
    sizes: &'a Sizes,
    semantics: Semantics,
    pub(super) oracle: &'a mut Oracle<'o>,
}

impl System {
    /// The system over finite runs, whose one command asks for an initial snapshot. Facts about fairness are dropped.
    pub fn without_commands(&self) -> System {
        let mut system = self.clone();
        let model = &mut system.checked.model;
        let Behaviour { initial, invariants, steps, .. } = Behaviour::of_facts(model);
        let mut reads = Reads::as_written();
        let [initial, invariants, steps] = [initial, invariants, steps].map(|mut parts| {
            parts.retain(|part| !reads.of(model, *part).has_free_variables());
            model.conjoin(parts)
        });
        let next_invariants = model.generate(Term::Temporal(alnico_ir::TemporalOp::After, invariants));
        let (start, step) = (model.conjoin(vec![initial, invariants]), model.conjoin(vec![steps, next_invariants]));
        model.facts = vec![Paragraph { name: Name::new("", Span::default()), body: start }];
        let anything = model.conjoin(Vec::new());
        let time = Time::Run { step, end: anything, steps: Steps { min: 1, max: Some(DEFAULT_SNAPSHOTS) } };
        let (name, kind) = (Name::new("Default", Span::default()), CommandKind::Run);
        system.checked.commands =
            vec![Command { name, kind, formula: anything, scopes: Default::default(), time, expect: None }];
        system
    }

    /// Of a system that [`System::without_commands`] made, within the bounds of its `command`.
    pub fn survey(
        &self,
        command: &Command,
        sizes: &Sizes,
        semantics: Semantics,
        oracle: &mut Oracle,
    ) -> Vec<Discovery> {
        let mut survey = Survey { system: self, model: self.model().clone(), command, sizes, semantics, oracle };
        let (unreached, reply) = survey.unreached();
        let chart = &self.chart;
        let reach = match (reply, survey.steps().max) {
            (Reply::Unknown, _) => return vec![undecided(Span::default(), "which states and transitions are reached")],
            (Reply::NotWithinBound, Some(max)) => format!("within {max} snapshots"),
            _ => "in any run at this scope".into(),
        };
        let is_news = |node: &&NodeId| {
            !chart[**node].kind.is_state() || chart[**node].parent.is_none_or(|parent| !unreached.contains(&parent))
        };
        let describe = |node: &NodeId| {
            let (code, verb) = if chart[*node].kind.is_state() {
                ("unreached-state", "reached")
            } else {
                ("unfired-transition", "taken")
            };
            let copies = if chart[*node].level() > 0 { " by any copy" } else { "" };
            let message =
                format!("the {} `{}` is not {verb}{copies} {reach}", chart[*node].kind.noun(), chart.label(*node));
            Discovery { note: Note { code, message, span: chart[*node].name.span }, trace: None }
        };
        let mut found = unreached.iter().filter(is_news).map(describe).collect_vec();
        let live = self.edges.iter().filter(|edge| edge.may_block && !unreached.contains(&edge.from));
        found.extend(live.filter_map(|edge| survey.dead_end(edge)));
        if found.is_empty() {
            let limit = survey.steps().max.map(|max| format!(" within {max} snapshots")).unwrap_or_default();
            let message = format!("every state is reached and every transition taken, and there is no dead end{limit}");
            found.push(Discovery { note: Note { code: "no-findings", message, span: Span::default() }, trace: None });
        }
        found
    }
}

impl Survey<'_, '_> {
    /// Asks for a run to anything new until there is none, and gives the last reply.
    fn unreached(&mut self) -> (Vec<NodeId>, Reply) {
        let chart = &self.system.chart;
        let nodes = chart.all(|kind| kind.is_state() || kind.is_transition());
        let goal = |node| (node, self.system.call(&mut self.model, &part(chart, node, "reached")).1);
        let mut open = nodes.map(goal).collect_vec();
        let mut shortest = 1;
        let reply = loop {
            if open.is_empty() {
                break Reply::Never;
            }
            let end = self.model.disjoin(open.iter().map(|(_, goal)| *goal).collect());
            let trace = match self.run_to(end, shortest) {
                Reply::Found(trace) => trace,
                other => break other,
            };
            shortest = trace.states.len();
            let mut evaluator = self.evaluator(&trace);
            open.retain(|(_, goal)| {
                (0..shortest).all(|time| evaluator.holds(*goal, &Env::default(), time) != Ok(true))
            });
        };
        (open.into_iter().map(|(node, _)| node).collect(), reply)
    }

    /// No run to `end` has fewer than `shortest` snapshots.
    pub(super) fn run_to(&mut self, end: TermId, shortest: usize) -> Reply {
        let Time::Run { step, steps, .. } = self.command.time else { return Reply::Unknown };
        let time = Time::Run { step, end, steps: Steps { min: shortest as u32, ..steps } };
        (self.oracle)(&self.model, &Command { time, ..self.command.clone() })
    }

    fn steps(&self) -> Steps {
        if let Time::Run { steps, .. } = self.command.time { steps } else { Steps { min: 1, max: None } }
    }

    pub(super) fn evaluator<'e>(&'e self, trace: &'e Trace) -> Evaluator<'e> {
        Evaluator::new(&self.model, self.command, self.sizes, self.semantics, trace)
    }
}

pub(super) fn undecided(span: Span, question: &str) -> Discovery {
    Discovery { note: Note { code: "undecided", message: format!("could not find out {question}"), span }, trace: None }
}

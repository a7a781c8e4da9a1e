//! Builds the tree of declarations, expands templates and comprehensions, and checks the shape of the whole.

use alnico_syntax::ast::{Expr, ExprKind, Ident};
use alnico_syntax::{Diagnostic, Span};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Chart, Clauses, Kind, Node, NodeId, ROOT, Source};
use crate::parse::tree::{Body, Clause, Item, Reference, State};

pub const MAX_DEPTH: usize = 100;
pub const MAX_LEVEL: usize = 6;
pub const MAX_DECLARATIONS: usize = 20_000;

struct Template {
    name: Ident,
    owner: NodeId,
    parameters: Vec<Ident>,
    clauses: Vec<(Span, Clause)>,
}

struct Builder<'a> {
    chart: Chart,
    by_generated: FxHashMap<String, NodeId>,
    templates: Vec<Template>,
    /// They wait until all states and templates are known.
    transitions: Vec<(NodeId, Ident, Option<String>, Body)>,
    buffers: usize,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Chart {
    /// `tops` must not be empty.
    pub fn declare(mut tops: Vec<State>, diagnostics: &mut Vec<Diagnostic>) -> Chart {
        let root = match &tops[..] {
            [only] if only.index.is_none() => State { is_concurrent: false, ..tops.remove(0) },
            _ => {
                let name = Ident::new("", tops[0].name.span);
                let region = |top| (None, Item::State(State { is_concurrent: true, is_default: false, ..top }));
                State { name, items: tops.into_iter().map(region).collect(), ..State::default() }
            }
        };
        let (chart, by_generated, templates, transitions) = Default::default();
        let mut builder = Builder { chart, by_generated, templates, transitions, buffers: 0, diagnostics };
        builder.state(root, None, None, 0);
        if builder.transitions.is_empty() && builder.diagnostics.is_empty() {
            builder.error(builder.chart[ROOT].name.span, "the model has no transition".into());
        }
        for (owner, name, comment, body) in std::mem::take(&mut builder.transitions) {
            builder.transition(owner, name, comment, body);
        }
        builder.chart
    }
}

impl Builder<'_> {
    fn state(&mut self, state: State, parent: Option<NodeId>, comment: Option<String>, depth: usize) {
        let State { name, is_default, is_concurrent, index, items } = state;
        let (span, is_replicated) = (name.span, index.is_some());
        if let Some(index) = index.as_ref().filter(|_| !is_concurrent) {
            self.error(index.span, "only a `conc` state can be replicated".into());
        }
        let Some(id) = self.add(name, parent, comment, Kind::State { is_default, is_concurrent, index }) else {
            return;
        };
        self.chart.nodes[id].copies.extend(is_replicated.then_some(id));
        if let Some(parent) = parent {
            self.chart.nodes[parent].substates.push(id);
        }
        if depth >= MAX_DEPTH {
            return self.error(span, format!("states are nested deeper than the limit of {MAX_DEPTH}"));
        }
        if self.chart[id].level() > MAX_LEVEL {
            return self.error(span, format!("replicated states are nested deeper than the limit of {MAX_LEVEL}"));
        }
        // Buffers are numbered in this order: those of the substates first.
        for (comment, item) in items.into_iter().sorted_by_key(|(_, item)| !matches!(item, Item::State(_))) {
            match item {
                Item::State(substate) => self.state(substate, Some(id), comment, depth + 1),
                Item::Variables { names, is_env, bound } => {
                    for name in names {
                        let kind = self.variable(is_env, &bound);
                        self.add(name, Some(id), comment.clone(), kind);
                    }
                }
                Item::Events { names, is_env } => {
                    for name in names {
                        self.add(name, Some(id), comment.clone(), Kind::Event { is_env });
                    }
                }
                Item::Pred { name, body } => {
                    self.add(name, Some(id), comment, Kind::Pred(body));
                }
                Item::Constraint(when, formula) => self.chart.constraints.push((id, when, formula)),
                Item::Transition { name, body } => self.transitions.push((id, name, comment, body)),
                Item::Template { name, parameters, clauses } => {
                    self.templates.push(Template { name, owner: id, parameters, clauses });
                }
            }
        }
        self.check_defaults(id);
    }

    fn variable(&mut self, is_env: bool, bound: &Expr) -> Kind {
        let is_buf = |target: &Expr| matches!(&target.kind, ExprKind::Name(name) if name.text == "buf");
        if let ExprKind::Apply(target, arguments) = &bound.kind
            && is_buf(target)
        {
            match &arguments[..] {
                _ if is_env => self.error(bound.span, "a buffer cannot be `env`".into()),
                [Expr { kind: ExprKind::Name(element), .. }] => {
                    self.buffers += 1;
                    return Kind::Buffer { number: self.buffers - 1, element: element.clone() };
                }
                _ => self.error(bound.span, "a buffer holds the atoms of one signature, as in `buf[Message]`".into()),
            }
        }
        Kind::Variable { is_env, bound: bound.clone() }
    }

    fn check_defaults(&mut self, state: NodeId) {
        let chart = &self.chart;
        let is_default = |id: &NodeId| matches!(chart[*id].kind, Kind::State { is_default: true, .. });
        let (regions, plain): (Vec<NodeId>, Vec<NodeId>) =
            chart[state].substates.iter().partition(|id| chart[**id].kind.is_concurrent());
        let default_region = regions.iter().copied().find(is_default);
        let defaults = plain.iter().copied().filter(is_default).chain(default_region).sorted().collect_vec();
        let place = |id: NodeId| chart[id].name.span;
        let error = match (&defaults[..], default_region.zip(regions.iter().find(|id| !is_default(id)))) {
            ([first, second, ..], _) => {
                Diagnostic::error(place(*second), format!("`{}` has two default states", chart.label(state)))
                    .with_related(place(*first), "the other")
            }
            (_, Some((marked, unmarked))) => {
                Diagnostic::error(place(*unmarked), "regions are entered together, so all are `default` or none is")
                    .with_related(place(marked), "this one is")
            }
            ([], _) if plain.len() + regions.len().min(1) > 1 => {
                Diagnostic::error(place(state), format!("`{}` has no default state", chart.label(state)))
                    .with_help("put `default` before the substate that is entered first")
            }
            _ => return,
        };
        self.diagnostics.push(error);
    }

    fn transition(&mut self, owner: NodeId, mut name: Ident, comment: Option<String>, body: Body) {
        if name.text.is_empty() {
            name.text = format!("trans{}", self.chart.all(Kind::is_transition).count() + 1);
        }
        let written = match body {
            Body::Clauses(clauses) => clauses,
            Body::Template(template, arguments) => self.instantiate(owner, &template, &arguments).unwrap_or_default(),
        };
        let (mut clauses, mut sources, mut is_comprehension) = (Clauses::default(), vec![None], false);
        let mut seen = FxHashMap::default();
        for (span, clause) in written {
            if let Some(first) = seen.insert(std::mem::discriminant(&clause), span) {
                let error = Diagnostic::error(span, "a transition has each clause at most once");
                self.diagnostics.push(error.with_related(first, "first here"));
            }
            match clause {
                Clause::From(states) if states.is_empty() => {
                    is_comprehension = true;
                    sources = self.chart[owner].substates.iter().map(|id| Some(Source::Child(*id))).collect();
                    if sources.is_empty() {
                        self.error(
                            span,
                            format!("`from *` needs substates, and `{}` has none", self.chart.label(owner)),
                        );
                    }
                }
                Clause::From(states) => {
                    is_comprehension = states.len() > 1;
                    sources = states.into_iter().map(|state| Some(Source::Named(state))).collect();
                }
                Clause::Goto(state) => clauses.goto = Some(state),
                Clause::On(event) => clauses.on = Some(event),
                Clause::Send(event) => clauses.send = Some(event),
                Clause::When(guard) => clauses.when = Some(guard),
                Clause::Do(action) => clauses.action = Some(action),
            }
        }
        for from in sources {
            let text = match from.as_ref().filter(|_| is_comprehension) {
                Some(Source::Named(state)) => format!("{}_{}", name.text, state.path.text.replace('/', "_")),
                Some(Source::Child(state)) => format!("{}_{}", name.text, self.chart[*state].name.text),
                None => name.text.clone(),
            };
            let kind = Kind::Transition(Box::new(Clauses { from, ..clauses.clone() }));
            if self.add(Ident::new(text, name.span), Some(owner), comment.clone(), kind).is_none() {
                break;
            }
        }
    }

    fn instantiate(&mut self, owner: NodeId, name: &Ident, arguments: &[Reference]) -> Option<Vec<(Span, Clause)>> {
        let short = name.text.rsplit('/').next()?;
        let nearness = |template: &&Template| self.chart.common_ancestor(template.owner, owner);
        let Some(template) = self.templates.iter().filter(|template| template.name.text == short).max_by_key(nearness)
        else {
            self.error(name.span, format!("there is no transition template `{}`", name.text));
            return None;
        };
        if template.parameters.len() != arguments.len() {
            let message =
                format!("`{short}` takes {} arguments, but has {}", template.parameters.len(), arguments.len());
            self.error(name.span, message);
            return None;
        }
        let substitute = |reference: &mut Reference| {
            if let Some(at) = template.parameters.iter().position(|parameter| parameter.text == reference.path.text) {
                let indices = [&arguments[at].indices[..], &reference.indices].concat();
                *reference = Reference { path: arguments[at].path.clone(), indices };
            }
        };
        let mut clauses = template.clauses.clone();
        for (_, clause) in &mut clauses {
            match clause {
                Clause::From(states) => {
                    for state in states {
                        substitute(state);
                    }
                }
                Clause::Goto(reference) | Clause::On(reference) | Clause::Send(reference) => substitute(reference),
                Clause::When(_) | Clause::Do(_) => {}
            }
        }
        Some(clauses)
    }

    fn add(&mut self, name: Ident, parent: Option<NodeId>, comment: Option<String>, kind: Kind) -> Option<NodeId> {
        if self.chart.nodes.len() >= MAX_DECLARATIONS {
            if self.diagnostics.iter().all(|diagnostic| !diagnostic.is_error()) {
                self.error(name.span, format!("the statechart has more than the limit of {MAX_DECLARATIONS} names"));
            }
            return None;
        }
        let (generated, copies) = match parent.map(|parent| &self.chart[parent]) {
            Some(outer) if !outer.generated.is_empty() => {
                (format!("{}_{}", outer.generated, name.text), outer.copies.clone())
            }
            _ => (name.text.clone(), Vec::new()),
        };
        let (short, span) = (name.text.clone(), name.span);
        let node = Node { name, comment, parent, generated: generated.clone(), copies, substates: Vec::new(), kind };
        let id = self.chart.nodes.push(node);
        self.chart.by_name.entry(short).or_default().push(id);
        if let Some(other) = self.by_generated.insert(generated.clone(), id) {
            let (ours, theirs) = (self.chart.label(id), self.chart.label(other));
            let message = match ours == theirs {
                true => format!("`{ours}` is declared twice"),
                false => format!("`{ours}` and `{theirs}` would both be called `{generated}` in properties"),
            };
            self.diagnostics
                .push(Diagnostic::error(span, message).with_related(self.chart[other].name.span, "the other"));
        }
        Some(id)
    }

    fn error(&mut self, span: Span, message: String) {
        self.diagnostics.push(Diagnostic::error(span, message));
    }
}

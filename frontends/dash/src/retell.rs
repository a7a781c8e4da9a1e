//! Tells a trace as a run of the statechart: big steps made of small ones, with the active states and the variables.

use alnico_eval::{Env, Evaluator};
use alnico_ir::{
    Atom, ChartState, ChartTransition, Choice, FieldId, ModuleId, Moment, NamedValue, Occurrence, Relation, Retelling,
    SigId, Step, Trace, TupleSet, declared,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::check::chart::{Kind, MAX_LEVEL, Node, NodeId};
use crate::check::query::SNAPSHOT_VALUE;
use crate::lower::system::is_generated;
use crate::names::{Control, buffer_index};
use crate::{Method, System};

/// Where a snapshot's values are: in a state of the trace, or under `tcmc` in the fields of an atom.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    state: usize,
    atom: Option<Atom>,
}

struct Teller<'a, 'e> {
    system: &'a System,
    trace: &'a Trace,
    evaluator: &'a mut Evaluator<'e>,
    nodes: FxHashMap<Atom, NodeId>,
    /// The place of each state or transition in the retelling's lists.
    positions: FxHashMap<NodeId, usize>,
}

impl System {
    /// `evaluator` reads `trace`.
    pub fn retell(&self, trace: &Trace, evaluator: &mut Evaluator) -> Retelling {
        let (chart, model) = (&*self.chart, self.model());
        let atom = |sig: SigId| trace.states[0].sigs[sig].atoms().first().copied();
        let nodes = self.atom_sigs.iter().filter_map(|(node, sig)| Some((atom(*sig)?, *node))).collect();
        let states = chart.all(Kind::is_state).collect_vec();
        let transitions = self.edges.iter().map(|edge| edge.transition);
        let positions = states.iter().copied().zip(0..).chain(transitions.zip(0..)).collect();
        let mut teller = Teller { system: self, trace, evaluator, nodes, positions };
        let mut story = if self.method == Method::Tcmc { teller.graph() } else { teller.run() };

        let describe = |id: &NodeId| {
            let (node, parent) = (&chart[*id], chart[*id].parent);
            ChartState {
                name: if node.generated.is_empty() { "System".into() } else { node.name.text.clone() },
                span: node.name.span,
                parent: parent.map(|parent| teller.positions[&parent]),
                is_default: parent.is_none_or(|parent| chart.default_alternative(parent).contains(id)),
                is_concurrent: node.kind.is_concurrent(),
                replicated_by: node.index().map(|index| index.text.clone()),
            }
        };
        story.chart = states.iter().map(describe).collect();
        story.transitions = (self.edges.iter())
            .map(|edge| {
                let (name, span) = (chart[edge.transition].name.text.clone(), chart[edge.transition].name.span);
                ChartTransition { name, span, from: teller.positions[&edge.from], to: teller.positions[&edge.to] }
            })
            .collect();
        let events = teller.nodes.iter().filter(|(_, node)| chart[**node].kind.is_event());
        story.atom_names = events.map(|(atom, node)| (*atom, chart.label(*node))).sorted().collect();
        story.hidden = model.relations().filter(|relation| self.is_encoding(*relation)).collect();
        story
    }

    /// Whether a relation belongs to the lowering or its method.
    fn is_encoding(&self, relation: Relation) -> bool {
        let model = self.model();
        let sig = match relation {
            Relation::Sig(sig) => sig,
            Relation::Field(field) => match model.fields[field].owner {
                Some(owner) => owner.sig,
                None => return true,
            },
        };
        let top = &model.sigs[model.ancestors(sig).last().unwrap_or(sig)].name;
        let is_index =
            |node: &Node| matches!(node.kind, Kind::Buffer { number, .. } if top.text == buffer_index(number));
        is_generated(top)
            || matches!(model.modules[top.module].path.as_str(), "util/traces" | "util/boolean")
            || self.chart.nodes.values().any(is_index)
    }
}

impl Teller<'_, '_> {
    fn run(&mut self) -> Retelling {
        let places = (0..self.trace.states.len()).map(|state| Place { state, atom: None }).collect_vec();
        let loop_to = self.trace.loop_to.or_else(|| self.path_loop());
        let targets = places.iter().skip(1).chain(loop_to.map(|head| &places[head]));
        let small = targets.enumerate().map(|(from, target)| (self.step(from, *target), self.is_stable(*target)));
        let (mut steps, mut open) = (Vec::new(), Vec::new());
        for (step, is_last) in small.collect_vec() {
            open.push(step);
            if is_last {
                steps.extend(self.big_step(std::mem::take(&mut open), "big step"));
            }
        }
        steps.extend(self.big_step(open, "unfinished big step"));
        Retelling {
            moments: places.iter().map(|place| self.moment(*place)).collect(),
            loop_to,
            steps,
            ..Retelling::default()
        }
    }

    /// Under `traces`, the snapshot that the last one steps back to.
    fn path_loop(&self) -> Option<usize> {
        let (model, state, snapshots) = (self.system.model(), &self.trace.states[0], self.system.snapshots?.sig);
        let (back, _) =
            model.sigs.iter().find(|(_, sig)| sig.name.text == "back" && self.is_about_snapshots(sig.name.module))?;
        state.sigs[snapshots].atoms().iter().position(|atom| state.sigs[back].contains(&[*atom]))
    }

    fn is_about_snapshots(&self, module: ModuleId) -> bool {
        self.system.snapshots.is_some_and(|snapshots| self.system.model().modules[module].arguments == [snapshots.sig])
    }

    /// The snapshots in depth-first order from the initial ones, so that most follow from the one before.
    fn graph(&mut self) -> Retelling {
        let model = self.system.model();
        let mut value = |name: &str| {
            let is_wanted =
                |module: ModuleId| self.system.snapshots.is_some_and(|it| model.modules[module].arguments == [it.sig]);
            let function = model.functions.values().find(|it| it.name.text == name && is_wanted(it.name.module));
            function.and_then(|function| self.evaluator.tuples(function.body, &Env::default(), 0).ok())
        };
        let (initial, steps) =
            (value("ks_s0").unwrap_or(TupleSet::empty(1)), value("ks_sigma").unwrap_or(TupleSet::empty(2)));
        let all = self.system.snapshots.iter().flat_map(|snapshots| self.trace.states[0].sigs[snapshots.sig].atoms());
        let mut pending = initial.atoms().iter().chain(all).copied().collect_vec();
        pending.reverse();
        let mut order: Vec<Atom> = Vec::new();
        while let Some(atom) = pending.pop() {
            if !order.contains(&atom) {
                order.push(atom);
                pending.extend(steps.after(&[atom]).atoms().iter().rev());
            }
        }
        let mut story = Retelling::default();
        for (position, atom) in order.iter().enumerate() {
            let place = Place { state: 0, atom: Some(*atom) };
            if position > 0 && steps.contains(&[order[position - 1], *atom]) {
                story.steps.push(self.step(position - 1, place));
            }
            let targets = order.iter().positions(|target| steps.contains(&[*atom, *target])).join(", ");
            let exits = if targets.is_empty() {
                "no step from here in this instance".into()
            } else {
                format!("steps to {targets}")
            };
            let mut moment = self.moment(place);
            let remarks =
                initial.contains(&[*atom]).then(|| "initial".to_owned()).into_iter().chain(moment.remark.take());
            moment.remark = Some(remarks.chain([exits]).join("; "));
            moment.values.insert(0, NamedValue { name: SNAPSHOT_VALUE.into(), value: TupleSet::singleton(*atom) });
            story.moments.push(moment);
        }
        story
    }

    fn big_step(&self, mut inner: Vec<Step>, name: &str) -> Option<Step> {
        let (first, last) = (inner.first()?, inner.last()?);
        if self.system.chart.is_flat() || first.taken.is_empty() {
            return inner.pop();
        }
        let taken = inner.iter().flat_map(|step| step.taken.clone()).collect();
        Some(Step { name: name.into(), from: first.from, to: last.to, taken, inner, ..Step::default() })
    }

    fn step(&self, from: usize, target: Place) -> Step {
        let (chart, to) = (&self.system.chart, from + 1);
        let Some((transition, copy)) = self.members(Control::Taken, target).pop() else {
            return Step { name: "stutter".into(), from, to, ..Step::default() };
        };
        let argument = |(state, atom): (&NodeId, &Atom)| NamedValue {
            name: chart.parameter(*state),
            value: TupleSet::singleton(*atom),
        };
        let arguments = chart[transition].copies.iter().zip(&copy).map(argument).collect();
        let taken = vec![Occurrence { index: self.positions[&transition], copy }];
        Step {
            name: chart.label(transition),
            span: chart[transition].name.span,
            arguments,
            from,
            to,
            taken,
            ..Step::default()
        }
    }

    fn moment(&mut self, place: Place) -> Moment {
        let chart = &*self.system.chart;
        let leaves = self.members(Control::Conf, place);
        let around = leaves
            .iter()
            .flat_map(|(leaf, copy)| chart.upward(*leaf).map(|state| (state, &copy[..chart[state].level()])));
        let occurrence =
            |(state, copy): (NodeId, &[Atom])| Occurrence { index: self.positions[&state], copy: copy.to_vec() };
        let active = around.sorted().dedup().map(occurrence).collect();
        let mut values = self.events(place);
        for variable in chart.all(Kind::has_value) {
            let name = format!("{}{}", if chart[variable].kind.is_env() { "env " } else { "" }, chart.label(variable));
            values.push(NamedValue { name, value: self.value(self.system.parts[&chart[variable].generated], place) });
        }
        let remark = (!chart.is_flat() && self.is_stable(place)).then(|| "stable".into());
        let mut moment =
            Moment { state: place.state, values, active, enabled: self.enabled(place), choices: Vec::new(), remark };
        if place.atom.is_none() {
            moment.choices = self.transition_choices(&moment).chain(self.input_choices(&moment, place)).collect();
        }
        moment
    }

    fn transition_choices(&self, moment: &Moment) -> impl Iterator<Item = Choice> {
        moment
            .enabled
            .iter()
            .filter_map(|it| self.choice(Control::Taken, self.system.edges[it.index].transition, &it.copy))
    }

    /// Each environment event of each copy, as the only input of a big step.
    fn input_choices(&self, moment: &Moment, place: Place) -> Vec<Choice> {
        let (chart, mut choices) = (&self.system.chart, Vec::new());
        for event in chart.all(Kind::is_event).filter(|&event| chart[event].kind.is_env() && self.is_stable(place)) {
            let level = chart[event].level();
            let owner = chart[event].copies.last().map(|state| self.positions[state]);
            let copies = moment.active.iter().filter(|it| owner.is_none_or(|owner| it.index == owner));
            for mut choice in
                copies.map(|it| &it.copy[..level]).unique().filter_map(|copy| self.choice(Control::Events, event, copy))
            {
                let internal =
                    self.value(choice.field, place).filter(|tuple| !chart[self.nodes[&tuple[level]]].kind.is_env());
                (choice.value, choice.is_input) = (choice.value.union(&internal), true);
                choices.push(choice);
            }
        }
        choices
    }

    /// That the control relation holds just this copy of the node.
    fn choice(&self, control: Control, node: NodeId, copy: &[Atom]) -> Option<Choice> {
        let (&atom, _) = self.nodes.iter().find(|(_, other)| **other == node)?;
        let value = TupleSet::from_sorted(copy.len() as u32 + 1, copy.iter().rev().copied().chain([atom]).collect());
        let field = self.system.control(control, copy.len())?;
        Some(Choice { name: self.system.chart.label(node), copy: copy.to_vec(), is_input: false, field, value })
    }

    /// `inputs` and `events`, one of each for each level that has some.
    fn events(&self, place: Place) -> Vec<NamedValue> {
        let chart = &self.system.chart;
        let kinds =
            chart.all(Kind::is_event).map(|event| (!chart[event].kind.is_env(), chart[event].level())).sorted().dedup();
        let value = |(is_internal, level): (bool, usize)| {
            let all = self.value(self.system.control(Control::Events, level)?, place);
            let value = all.filter(|tuple| chart[self.nodes[&tuple[level]]].kind.is_env() != is_internal);
            let depth = " of copies".repeat(level);
            Some(NamedValue { name: format!("{}{depth}", if is_internal { "events" } else { "inputs" }), value })
        };
        kinds.filter_map(value).collect()
    }

    fn enabled(&mut self, place: Place) -> Vec<Occurrence> {
        let bound = self.system.snapshots.zip(place.atom);
        let env =
            bound.map_or_else(Env::default, |(it, atom)| Env::default().with(it.current, TupleSet::singleton(atom)));
        let mut enabled = Vec::new();
        for (index, edge) in self.system.edges.iter().enumerate() {
            let (decls, body) = &edge.enabled;
            for found in
                self.evaluator.solutions((decls, *body), true, usize::MAX, &env, place.state).unwrap_or_default()
            {
                let copy = declared(decls).filter_map(|var| found.get(var)?.atoms().first().copied()).collect();
                enabled.push(Occurrence { index, copy });
            }
        }
        enabled
    }

    fn is_stable(&self, place: Place) -> bool {
        self.relations(Control::Used, place).all(|used| used.is_empty())
    }

    /// The nodes in a control relation, each with its indices, outermost first.
    fn members(&self, control: Control, place: Place) -> Vec<(NodeId, Vec<Atom>)> {
        let member = |tuple: &[Atom]| {
            let (atom, indices) = tuple.split_last()?;
            Some((*self.nodes.get(atom)?, indices.iter().rev().copied().collect()))
        };
        self.relations(control, place).flat_map(|value| value.tuples().filter_map(member).collect_vec()).collect()
    }

    fn relations(&self, control: Control, place: Place) -> impl Iterator<Item = TupleSet> {
        (0..=MAX_LEVEL).filter_map(move |level| Some(self.value(self.system.control(control, level)?, place)))
    }

    fn value(&self, field: FieldId, place: Place) -> TupleSet {
        let whole = &self.trace.states[place.state].fields[field];
        place.atom.map_or_else(|| whole.clone(), |atom| whole.after(&[atom]))
    }
}

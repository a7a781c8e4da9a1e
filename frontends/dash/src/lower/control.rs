//! The control relations of a snapshot, and the formulas that read them.
//!
//! Each is a set of tuples `innermost index -> ... -> atom`, so a state, event or transition costs one Boolean per copy.

use std::collections::BTreeMap;

use alnico_syntax::ast::{Expr, ExprKind, UnaryOp};
use itertools::Itertools;

use crate::check::chart::{Behaviour, Chart, Kind, NodeId};
use crate::make;
use crate::names::{Control, internal};

/// The snapshot that a formula reads.
#[derive(Clone, Copy)]
pub enum Clock<'a> {
    Now,
    Next,
    /// The one in this variable, under the methods whose snapshots are atoms.
    At(&'a str),
}

pub struct Controls<'a> {
    pub chart: &'a Chart,
    /// Only the relations that can hold something exist.
    members: BTreeMap<(Control, usize), Vec<NodeId>>,
}

impl Clock<'_> {
    /// A variable or control relation, by its generated name.
    pub fn read(self, name: &str) -> Expr {
        match self {
            Clock::Now => make::name(&internal(name)),
            Clock::Next => make::unary(UnaryOp::Prime, Clock::Now.read(name)),
            Clock::At(snapshot) => make::join(make::name(snapshot), make::global(name)),
        }
    }
}

impl<'a> Controls<'a> {
    pub fn new(chart: &'a Chart, behaviour: &Behaviour) -> Controls<'a> {
        let regions = behaviour.transitions.iter().map(|transition| transition.region.node).sorted().dedup();
        let all = (chart.all(Kind::is_state).filter(|id| chart[*id].is_leaf()).map(|id| (Control::Conf, id)))
            .chain(chart.all(Kind::is_transition).map(|id| (Control::Taken, id)))
            .chain(chart.all(Kind::is_event).map(|id| (Control::Events, id)))
            .chain(regions.take(if chart.is_flat() { 0 } else { usize::MAX }).map(|id| (Control::Used, id)));
        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (control, id) in all {
            members.entry((control, chart[id].level())).or_default().push(id);
        }
        Controls { chart, members }
    }

    pub fn relations(&self) -> impl Iterator<Item = (Control, usize)> {
        self.members.keys().copied()
    }

    pub fn levels(&self, control: Control) -> impl Iterator<Item = usize> {
        self.relations().filter(move |(other, _)| *other == control).map(|(_, level)| level)
    }

    pub fn members(&self, control: Control, level: usize) -> &[NodeId] {
        self.members.get(&(control, level)).map_or(&[], Vec::as_slice)
    }

    /// The signature of a node's atoms in a control relation.
    pub fn sig_name(&self, control: Control, node: NodeId) -> String {
        match (control, self.chart[node].generated.as_str()) {
            (Control::Used, "") => "Dsh_Scope".into(),
            (Control::Used, region) => format!("{region}_Scope"),
            (_, "") => "DshStates".into(),
            (_, name) => name.into(),
        }
    }

    pub fn tuples(&self, control: Control, node: NodeId, indices: &[Expr]) -> Expr {
        make::tuples(self.chart.completed(node, indices), make::global(&self.sig_name(control, node)))
    }

    /// The tuples of some nodes of one level, for every copy that starts with `outer`.
    pub fn tuples_of(&self, control: Control, nodes: &[NodeId], outer: &[Expr]) -> Expr {
        let groups = nodes.iter().sorted_by_key(|id| &self.chart[**id].copies).chunk_by(|id| &self.chart[**id].copies);
        let products = groups.into_iter().filter_map(|(_, group)| {
            let group = group.copied().collect_vec();
            let atoms = make::union(group.iter().map(|id| make::global(&self.sig_name(control, *id))))?;
            Some(make::tuples(self.chart.completed(group[0], outer), atoms))
        });
        make::union(products).unwrap_or_else(|| make::name("none"))
    }

    pub fn extent(&self, control: Control, level: usize) -> Expr {
        self.tuples_of(control, self.members(control, level), &[])
    }

    /// The tuples of the leaves below a state, by level.
    pub fn leaves(&self, state: NodeId, indices: &[Expr]) -> Vec<(usize, Expr)> {
        let chart = self.chart;
        let kinds = chart.leaves(state).into_iter().unique_by(|leaf| &chart[*leaf].copies);
        let atoms = || make::global(&self.sig_name(Control::Conf, state));
        kinds.map(|leaf| (chart[leaf].level(), make::tuples(chart.completed(leaf, indices), atoms()))).collect()
    }

    /// Whether some copy of a state is active, an event present or a transition just taken.
    pub fn holds(&self, node: NodeId, indices: &[Expr], clock: Clock) -> Expr {
        let control = match self.chart[node].kind {
            Kind::Event { .. } => Control::Events,
            Kind::Transition(_) => Control::Taken,
            _ => {
                let meets = |(level, leaves)| make::some(make::meet(leaves, clock.read(&Control::Conf.name(level))));
                return make::any_of(self.leaves(node, indices).into_iter().map(meets));
            }
        };
        self.has(control, node, indices, clock.read(&control.name(self.chart[node].level())))
    }

    /// Whether `relation` has some copy of a node.
    pub fn has(&self, control: Control, node: NodeId, indices: &[Expr], relation: Expr) -> Expr {
        let is_parameter = |(index, copy): (&Expr, &NodeId)| matches!(&index.kind, ExprKind::Name(name) if name.span.is_generated() && name.text == self.chart.parameter(*copy));
        let copies = &self.chart[node].copies;
        let tuples = self.tuples(control, node, indices);
        match indices.len() >= copies.len() && indices.iter().zip(copies).all(is_parameter) {
            true => make::within(tuples, relation),
            false => make::some(make::meet(tuples, relation)),
        }
    }

    /// Whether one of these transitions was just taken, by a copy that starts with `outer`.
    pub fn any_taken(&self, transitions: &[NodeId], outer: &[Expr], clock: Clock) -> Vec<Expr> {
        let by_level = transitions.iter().copied().into_group_map_by(|id| self.chart[*id].level());
        let taken = |(level, ids): (usize, Vec<NodeId>)| {
            make::some(make::meet(self.tuples_of(Control::Taken, &ids, outer), clock.read(&Control::Taken.name(level))))
        };
        by_level.into_iter().sorted().map(taken).collect()
    }

    /// Whether a control relation is empty at every level.
    pub fn is_empty(&self, control: Control, clock: Clock) -> Expr {
        make::all_of(self.levels(control).map(|level| make::unary(UnaryOp::No, clock.read(&control.name(level)))))
    }

    pub fn is_stable(&self, clock: Clock) -> Expr {
        self.is_empty(Control::Used, clock)
    }

    pub fn has_events(&self, level: usize, is_env: bool) -> bool {
        self.members(Control::Events, level).iter().any(|id| self.chart[*id].kind.is_env() == is_env)
    }
}

/// Whether the sets have at most one tuple between them.
pub fn at_most_one(sets: Vec<Expr>) -> Expr {
    let is_empty = |set: &Expr| make::unary(UnaryOp::No, set.clone());
    let exclusions = sets.iter().tuple_combinations().map(|(a, b)| make::any_of([is_empty(a), is_empty(b)]));
    let each = sets.iter().map(|set| make::counted(alnico_syntax::ast::Multiplicity::Lone, set.clone()));
    make::all_of(each.chain(exclusions))
}

/// The part of `events` that comes from the environment, or the part that does not.
pub fn events_of_kind(events: Expr, is_env: bool) -> Expr {
    let kind = make::global(if is_env { "DshEnvEvents" } else { "DshIntEvents" });
    make::binary(alnico_syntax::ast::BinaryOp::Range, events, kind)
}

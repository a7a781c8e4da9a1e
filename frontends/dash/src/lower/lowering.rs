//! Runs the lowering, and declares its signatures and relations.

use alnico_syntax::ast::{Decl, Expr, Ident, Multiplicity, Open, Paragraph, ParagraphKind, Parents, Sig};
use rustc_hash::FxHashSet;

use super::{Controls, Interface};
use crate::check::chart::{Behaviour, Chart, Kind, NodeId, ROOT};
use crate::names::{Control, buffer_alias, buffer_index, internal};
use crate::{Method, make};

#[derive(Default)]
pub struct Generated {
    pub opens: Vec<Open>,
    pub paragraphs: Vec<Paragraph>,
    /// The `var` relations, which have no owner.
    pub variables: Vec<Decl>,
    pub interface: Interface,
}

/// What the user's own paragraphs ask of the lowering.
pub struct Needs<'a> {
    pub method: Method,
    pub mentioned: &'a FxHashSet<String>,
    pub declared: &'a FxHashSet<String>,
    /// The alias of the CTL module, under `tcmc`.
    pub graph: &'a str,
    /// Whether to say of each state and transition when it has been reached.
    pub is_surveyed: bool,
}

pub(super) struct Lowering<'a> {
    pub(super) chart: &'a Chart,
    pub(super) behaviour: &'a Behaviour,
    pub(super) controls: &'a Controls<'a>,
    pub(super) needs: Needs<'a>,
    pub(super) out: Generated,
}

pub fn lower(controls: &Controls, behaviour: &Behaviour, needs: Needs) -> Generated {
    let mut lowering = Lowering { chart: controls.chart, behaviour, controls, needs, out: Generated::default() };
    lowering.declare_atoms();
    lowering.declare_relations();
    lowering.define_transitions();
    lowering.define_effects();
    lowering.define_start();
    lowering.define_vocabulary();
    lowering.out
}

/// The internal name of a definition that belongs to a state or transition.
pub fn part(chart: &Chart, node: NodeId, role: &str) -> String {
    internal(&format!(
        "{}_{role}",
        Some(chart[node].generated.as_str()).filter(|name| !name.is_empty()).unwrap_or("dsh")
    ))
}

impl Lowering<'_> {
    fn declare_atoms(&mut self) {
        let chart = self.chart;
        let transitions = if self.needs.declared.contains("Transitions") { "DshTransitions" } else { "Transitions" };
        self.sig(make::ident("DshStates"), None, false);
        self.sig(make::ident(transitions), None, false);
        let has_events = |is_env| chart.all(Kind::is_event).any(|id| chart[id].kind.is_env() == is_env);
        let (has_env, has_internal) = (has_events(true), has_events(false));
        self.family("DshEvents", None, has_env || has_internal);
        self.family("DshEnvEvents", Some("DshEvents"), has_env);
        self.family("DshIntEvents", Some("DshEvents"), has_internal);
        self.family("DshScopes", None, !chart.is_flat());
        for (id, node) in chart.nodes.iter().filter(|(_, node)| !node.generated.is_empty()) {
            let parent = match node.kind {
                Kind::State { .. } => {
                    node.parent.map_or("DshStates".into(), |up| self.controls.sig_name(Control::Conf, up))
                }
                Kind::Transition(_) => transitions.into(),
                Kind::Event { is_env } => if is_env { "DshEnvEvents" } else { "DshIntEvents" }.into(),
                _ => continue,
            };
            self.sig(Ident::new(&node.generated, node.name.span), Some(&parent), node.substates.is_empty()).comment =
                chart[id].comment.clone();
        }
        for region in chart.all(Kind::is_concurrent).chain([ROOT]).filter(|_| !chart.is_flat()) {
            let name = self.controls.sig_name(Control::Used, region);
            if self.needs.mentioned.contains(&name) || self.is_region(region) {
                self.sig(Ident::new(name, chart[region].name.span), Some("DshScopes"), true);
            }
        }
    }

    fn declare_relations(&mut self) {
        for node in self.chart.nodes.values() {
            if let Kind::Buffer { number, element } = &node.kind {
                let index = Ident::new(buffer_index(*number), node.name.span);
                self.out
                    .paragraphs
                    .push(make::paragraph(ParagraphKind::Sig(Sig { names: vec![index.clone()], ..Sig::default() })));
                self.out.opens.push(make::open("util/buffer", vec![index, element.clone()], &buffer_alias(*number)));
            }
        }
        for mut decl in self.snapshot_fields() {
            for name in &mut decl.names {
                let public = name.text.clone();
                name.text = internal(&public);
                self.out.interface.public_names.insert(name.text.clone(), public);
            }
            self.out.variables.push(Decl { is_var: true, ..decl });
        }
    }

    /// The parts of a snapshot, by their public names.
    pub(super) fn snapshot_fields(&self) -> Vec<Decl> {
        let control = |(control, level): (Control, usize)| {
            make::decl(&control.name(level), make::counted(Multiplicity::Set, self.controls.extent(control, level)))
        };
        let variables = self.behaviour.storage.iter().map(|storage| {
            let node = &self.chart[storage.variable];
            Decl::new(vec![Ident::new(&node.generated, node.name.span)], storage.bound.clone())
        });
        self.controls.relations().map(control).chain(variables).collect()
    }

    pub(super) fn is_region(&self, state: NodeId) -> bool {
        self.controls.members(Control::Used, self.chart[state].level()).contains(&state)
    }

    /// An abstract signature without children would have atoms of its own.
    fn family(&mut self, name: &str, parent: Option<&str>, has_members: bool) {
        if has_members {
            self.sig(make::ident(name), parent, false);
        } else if !self.needs.declared.contains(name) {
            self.out.paragraphs.push(make::abbreviation(name, make::name("none")));
        }
    }

    pub(super) fn sig(&mut self, name: Ident, parent: Option<&str>, is_one: bool) -> &mut Paragraph {
        let parents = parent.map_or(Parents::None, |parent| Parents::Extends(make::ident(&format!("this/{parent}"))));
        let multiplicity = is_one.then_some(Multiplicity::One);
        let sig = Sig { names: vec![name], multiplicity, is_abstract: !is_one, parents, ..Sig::default() };
        self.out.paragraphs.push_mut(make::paragraph(ParagraphKind::Sig(sig)))
    }

    /// Defines a predicate with the indices of `node` as parameters, and gives its call on them.
    pub(super) fn pred(&mut self, name: &str, node: NodeId, body: Expr) -> Expr {
        self.out.paragraphs.push(make::function(make::ident(name), self.chart.parameters(node), None, body));
        make::call(name, self.chart.arguments(node))
    }

    /// Defines a value for a control relation, and gives its name.
    pub(super) fn fun(&mut self, stem: &str, (control, level): (Control, usize), body: Expr) -> Expr {
        let name = internal(&format!("dsh_{stem}{level}"));
        let result = make::counted(Multiplicity::Set, self.controls.extent(control, level));
        self.out.paragraphs.push(make::function(make::ident(&name), Vec::new(), Some(result), body));
        make::name(&name)
    }
}

//! Finishes a checked model in the IR: its transition structure, and the kind of time that its method has.

use std::sync::Arc;

use alnico_alloy::Checked;
use alnico_ir::{
    Action, BinaryOp, CommandError, Decl, FieldId, FieldValue, FunctionId, Machine, Model, ModuleId, Name, Relation,
    SigId, Span, Term, TermId, Time, VarId, declared,
};
use alnico_syntax::Diagnostic;
use alnico_transform::retime::{Retimer, StateAtoms, StateInstant};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Method;
use crate::check::chart::{Behaviour, Chart, Kind, NodeId};
use crate::lower::{Facade, Interface, part};
use crate::names::{BEHAVIOUR, Control, INITIAL, SNAPSHOT, STEP, STUTTER, internal};
use crate::parse::tree::When;

/// A statechart and the paragraphs around it, under one method.
#[derive(Clone, Debug)]
pub struct System {
    /// Its commands are the model's, as far as they are written for this method.
    pub checked: Checked,
    pub method: Method,
    pub(crate) chart: Arc<Chart>,
    pub(crate) behaviour: Arc<Behaviour>,
    /// The names that the model's Alloy part declares.
    pub(crate) declared: Arc<FxHashSet<String>>,
    /// The source and target of each transition, in the order of the machine's actions.
    pub(crate) edges: Vec<Edge>,
    /// By their generated names: the variables and control relations. Under `tcmc` these are fields of the snapshots.
    pub(crate) parts: FxHashMap<String, FieldId>,
    /// The definitions of the lowering, by their internal names.
    pub(crate) functions: FxHashMap<String, FunctionId>,
    /// The `one` signature of each leaf state, event and transition.
    pub(crate) atom_sigs: FxHashMap<NodeId, SigId>,
    pub(crate) snapshots: Option<Snapshots>,
    /// Under `tcmc`, for the commands that speak of all reachable snapshots.
    pub(crate) timed: Option<Arc<Timed>>,
}

/// A system before its snapshots became atoms. Its terms are those of the finished one.
#[derive(Debug)]
pub(crate) struct Timed {
    pub system: System,
    pub facades: FxHashMap<FunctionId, Facade>,
}

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub transition: NodeId,
    pub from: NodeId,
    pub to: NodeId,
    /// Holds for the copies that are enabled.
    pub enabled: (Vec<Decl>, TermId),
    /// Whether something may keep it from being taken even then.
    pub may_block: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Snapshots {
    pub sig: SigId,
    /// Under `tcmc`, the snapshot that [`Edge::enabled`] is about.
    pub current: VarId,
}

impl System {
    pub(crate) fn new(
        mut checked: Checked,
        method: Method,
        (chart, behaviour): (Arc<Chart>, &Arc<Behaviour>),
        declared: &Arc<FxHashSet<String>>,
        interface: &Interface,
    ) -> Result<System, Diagnostic> {
        let model = &mut checked.model;
        let (mut parts, mut functions) = (FxHashMap::default(), FxHashMap::default());
        for id in model.fields.ids().filter(|id| model.fields[*id].owner.is_none()).collect_vec() {
            let public = &interface.public_names[&model.fields[id].name.text];
            model.fields[id].name.text.clone_from(public);
            parts.insert(public.clone(), id);
        }
        for id in model.functions.ids().filter(|id| is_generated(&model.functions[*id].name)).collect_vec() {
            let name = &mut model.functions[id].name.text;
            functions.insert(name.clone(), id);
            *name = name.trim_end_matches('"').to_owned();
        }
        let own_sigs = model.sigs.iter().filter(|(_, sig)| sig.name.module == ModuleId::ROOT);
        let sigs: FxHashMap<&str, SigId> = own_sigs.map(|(id, sig)| (sig.name.text.as_str(), id)).collect();
        let atomic =
            chart.nodes.iter().filter(|(_, node)| node.substates.is_empty() && !matches!(node.kind, Kind::Pred(_)));
        let atom_sigs = atomic.filter_map(|(id, node)| Some((id, *sigs.get(node.generated.as_str())?))).collect();
        for command in &mut checked.commands {
            // A scope on the snapshots or a buffer should not take the default away from the other signatures.
            command.keep_default_scopes();
        }
        let mut system = System {
            checked,
            method,
            chart,
            behaviour: Arc::clone(behaviour),
            declared: Arc::clone(declared),
            edges: Vec::new(),
            parts,
            functions,
            atom_sigs,
            snapshots: None,
            timed: None,
        };
        system.add_machine(behaviour);
        if method == Method::Tcmc {
            let facades = interface.facades.iter().map(|it| (system.functions[&it.name], it.clone())).collect();
            let timed = System { method: Method::Electrum, ..system.clone() };
            system.timed = Some(Arc::new(Timed { system: timed, facades }));
        }
        if method != Method::Electrum {
            system.add_snapshots(&interface.facades).map_err(|error| Diagnostic::error(error.span, error.message))?;
        }
        Ok(system)
    }

    /// The signature of snapshots, under `traces` and `tcmc`.
    pub fn snapshot_sig(&self) -> Option<SigId> {
        self.snapshots.map(|snapshots| snapshots.sig)
    }

    pub fn model(&self) -> &Model {
        &self.checked.model
    }

    /// The parameters of a definition of the lowering, and its call on them.
    pub(crate) fn call(&self, model: &mut Model, name: &str) -> (Vec<Decl>, TermId) {
        let function = self.functions[name];
        let parameters = model.functions[function].parameters.clone();
        let arguments = declared(&parameters).map(|var| model.generate(Term::Var(var))).collect();
        (parameters, model.generate(Term::Call(function, arguments)))
    }

    fn add_machine(&mut self, behaviour: &Behaviour) {
        let (chart, mut model) = (Arc::clone(&self.chart), std::mem::take(&mut self.checked.model));
        let blocks = behaviour.constraints.iter().filter(|block| matches!(block.when, When::OnEntry | When::OnExit));
        let in_blocks = blocks.flat_map(|block| block.formula.mentions.keys().copied()).collect_vec();
        let own = chart.all(Kind::has_value).filter(|id| !chart[*id].kind.is_env()).collect_vec();
        let changes = |written: Vec<NodeId>| {
            let kept = own.iter().filter(|id| !written.contains(id));
            let kept: FxHashSet<_> = kept.map(|id| self.parts[&chart[*id].generated]).collect();
            self.parts
                .values()
                .filter(|field| !kept.contains(field))
                .map(|field| Relation::Field(*field))
                .sorted()
                .collect()
        };
        let (mut actions, mut edges) = (Vec::new(), Vec::new());
        for transition in &behaviour.transitions {
            let node = &chart[transition.node];
            let (parameters, body) = self.call(&mut model, &part(&chart, transition.node, "trans"));
            let primed = transition.action.iter().flat_map(|action| action.primes.keys());
            let name = Name { comment: node.comment.clone(), ..Name::new(&node.generated, node.name.span) };
            actions.push(Action {
                name,
                parameters,
                body,
                changes: changes(primed.chain(&in_blocks).copied().collect()),
            });
            edges.push(Edge {
                transition: transition.node,
                from: transition.source.node,
                to: transition.target.node,
                enabled: self.call(&mut model, &part(&chart, transition.node, "pre")),
                may_block: transition.action.is_some() || !in_blocks.is_empty(),
            });
        }
        let (parameters, body) = self.call(&mut model, &internal(STUTTER));
        actions.push(Action {
            name: Name::new("stutter", Span::default()),
            parameters,
            body,
            changes: changes(Vec::new()),
        });
        model.machine = Some(Machine { init: self.call(&mut model, &internal(INITIAL)).1, actions });
        (self.checked.model, self.edges) = (model, edges);
    }

    /// Ties the fields of the snapshot signature to the `var` relations.
    fn add_snapshots(&mut self, facades: &[Facade]) -> Result<(), CommandError> {
        let mut model = std::mem::take(&mut self.checked.model);
        let is_snapshot = |sig: &SigId| model.sigs[*sig].name.text == SNAPSHOT && is_generated(&model.sigs[*sig].name);
        let sig = model.sigs.ids().find(is_snapshot).expect("the lowering declares it");
        self.reject_time(&model, sig)?;
        let pairs = self.snapshot_fields(&model, sig);
        let step = self.call(&mut model, &internal(STEP)).1;
        let all = model.generate(Term::Sig(sig));
        let (decl, current) = model.declare_atom("s", sig, all);
        self.snapshots = Some(Snapshots { sig, current: decl.vars[0] });

        let fields = pairs.iter().map(|(variable, field)| (Relation::Field(*variable), *field)).collect();
        let mut pass = Retimer::new(&mut model, StateAtoms { sig, fields, lasso: None });
        for facade in facades {
            let id = self.functions[&facade.name];
            let vars = pass.model.functions[id].parameters[0].vars.clone();
            let now = pass.model.generate(Term::Var(vars[0]));
            let next = facade.is_step.then(|| pass.model.generate(Term::Var(vars[1])));
            pass.model.functions[id].body =
                pass.term(pass.model.functions[id].body, StateInstant::stepping(now, next))?;
        }
        for edge in self.edges.iter_mut().filter(|_| self.method == Method::Tcmc) {
            edge.enabled.1 = pass.term(edge.enabled.1, StateInstant::at(current))?;
        }
        for (variable, field) in pairs {
            if self.method == Method::Tcmc {
                model.retire(Relation::Field(variable));
                self.parts.insert(model.fields[field].name.text.clone(), field);
            } else if let Some(owner) = model.fields[field].owner {
                let (this, value) = (model.generate(Term::Var(owner.this)), model.generate(Term::Field(variable)));
                let history = model.generate(Term::History(value));
                model.fields[field].value = FieldValue::Defined(model.binary(BinaryOp::Join, this, history));
            }
        }
        let time = if self.method == Method::Tcmc { Time::Static } else { Time::Path { snapshots: sig, step } };
        for command in &mut self.checked.commands {
            command.time = time;
        }
        model.machine = model.machine.filter(|_| self.method == Method::Traces);
        self.checked.model = model;
        Ok(())
    }

    /// Each `var` relation, and the field of the snapshots that has its name.
    pub(crate) fn snapshot_fields(&self, model: &Model, snapshots: SigId) -> Vec<(FieldId, FieldId)> {
        let owned = model.fields.iter().filter(|(_, field)| field.owner.is_some_and(|owner| owner.sig == snapshots));
        owned.filter_map(|(id, field)| Some((*self.parts.get(&field.name.text)?, id))).collect()
    }

    /// With snapshots as atoms, nothing of the user's may change or speak of time.
    fn reject_time(&self, model: &Model, snapshots: SigId) -> Result<(), CommandError> {
        let refuse = |span, what: &str| {
            Err(CommandError { message: format!("{what} needs the `electrum` method, not `{}`", self.method), span })
        };
        let is_users =
            |relation: &Relation| !matches!(relation, Relation::Field(id) if model.fields[*id].owner.is_none());
        if let Some(relation) = model.relations().filter(is_users).find(|relation| model.is_var(*relation)) {
            return refuse(model.name(relation).span, "`var`");
        }
        if let Some(child) = model.children(snapshots).next().filter(|_| self.method == Method::Traces) {
            let message = format!("the snapshots of a path have no kinds; declare this `in {SNAPSHOT}` instead");
            return Err(CommandError { message, span: model.sigs[child].name.span });
        }
        let facts = model.facts.iter().filter(|fact| !is_behaviour(&fact.name)).map(|fact| fact.body);
        let sig_facts = model.sigs.values().filter_map(|sig| Some(sig.fact.as_ref()?.body));
        let roots = facts.chain(sig_facts).chain(self.checked.commands.iter().map(|command| command.formula));
        let is_temporal = |term: &TermId| {
            matches!(model.terms[*term], Term::Prime(_) | Term::Temporal(..) | Term::TemporalBinary(..))
        };
        // The lowering's own definitions have primes too, but only the facades lead there.
        let mut own = model.clone();
        let nothing = own.conjoin(Vec::new());
        for id in self.functions.values() {
            own.functions[*id].body = nothing;
        }
        let places = own.reachable(roots).into_iter().filter(|term| *term != nothing).filter(is_temporal);
        if let Some(span) = places.map(|term| model.terms.span(term)).min() {
            return refuse(span, "a prime or temporal operator");
        }
        Ok(())
    }

    pub(crate) fn control(&self, control: Control, level: usize) -> Option<FieldId> {
        self.parts.get(&control.name(level)).copied()
    }
}

/// Whether it is the fact that the lowering adds.
pub(crate) fn is_behaviour(fact: &Name) -> bool {
    fact.text == BEHAVIOUR && is_generated(fact)
}

pub(crate) fn is_generated(name: &Name) -> bool {
    name.module == ModuleId::ROOT && name.span.is_generated()
}

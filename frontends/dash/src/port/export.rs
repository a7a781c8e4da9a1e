//! A system as static and lasso commands, for the ports.

use alnico_ir::{
    BinaryOp, Command, CommandError, FieldValue, Machine, Model, Name, Quantifier, Relation, SigId, Span, TemporalOp,
    Term, TermId, Time,
};
use alnico_transform::port::{Document, Part, Ported};
use alnico_transform::retime::{Retimer, StateAtoms, StateInstant};
use itertools::Itertools;

use crate::lower::system::is_behaviour;
use crate::names::{GRAPH_SNAPSHOT, SNAPSHOT, STEP, internal};
use crate::{Method, System};

/// One part for each method among `commands`, which are given with their places in the text.
pub fn parts(commands: &[(usize, &System, &Command)]) -> Ported<Vec<Part>> {
    let systems = commands.iter().map(|(_, system, _)| *system).unique_by(|system| system.method).collect_vec();
    let has_two_kinds = systems.iter().filter(|system| system.snapshots.is_some()).count() > 1;
    let part = |system: &System| {
        let own = || commands.iter().filter(|(_, other, _)| other.method == system.method);
        let mut document = system.document(own().map(|(_, _, command)| *command))?;
        if let Some(sig) = system.snapshot_sig().filter(|_| has_two_kinds) {
            reject_declarations_over(&document.model, sig)?;
            if system.method == Method::Tcmc {
                document.model.sigs[sig].name.text = GRAPH_SNAPSHOT.into();
            }
        }
        Ok(Part {
            document,
            indices: own().map(|(index, ..)| *index).collect(),
            name: format!("dsh_{}", system.method),
        })
    };
    systems.into_iter().sorted_by_key(|system| system.method).map(part).collect()
}

/// A port has each of the user's declarations once, so none can speak of both kinds of snapshot.
fn reject_declarations_over(model: &Model, snapshots: SigId) -> Ported<()> {
    let has_snapshots = |relation| model.type_of(relation).products.iter().flatten().any(|sig| *sig == snapshots);
    let reads_them = |terms: Vec<TermId>| {
        model.reachable(terms).into_iter().filter_map(|term| model.terms[term].as_relation()).any(has_snapshots)
    };
    let speaks_of_them = |relation: &Relation| match *relation {
        Relation::Sig(id) => {
            has_snapshots(*relation) || reads_them(model.sigs[id].fact.iter().map(|fact| fact.body).collect())
        }
        Relation::Field(id) => match &model.fields[id].value {
            _ if model.fields[id].owner.is_none_or(|owner| owner.sig == snapshots) => false,
            FieldValue::Within(bound) => reads_them(bound.terms()),
            FieldValue::Defined(value) => reads_them(vec![*value]),
        },
    };
    let names = model.relations().filter(speaks_of_them).map(|relation| model.name(relation));
    names.filter(|name| !name.span.is_generated() && !model.is_library(name)).try_for_each(|name| {
        let message = format!(
            "`{}` is declared over the snapshots, which differ between `traces` and `tcmc`; \
             port the commands of one method at a time, with `-c`",
            name.text
        );
        Err(CommandError { message, span: name.span })
    })
}

impl System {
    fn document<'c>(&self, commands: impl Iterator<Item = &'c Command>) -> Ported<Document> {
        let port = |command: &Command| {
            if self.asks_about_whole_graph(command) {
                return command.refuse(format!(
                    "only Dash+ has CTL on all reachable snapshots; with a `{SNAPSHOT}` scope the command can be ported"
                ));
            }
            Ok(Command { time: if command.is_lasso() { command.time } else { Time::Static }, ..command.clone() })
        };
        let mut model = self.checked.model.clone();
        match (self.method, model.machine.take()) {
            (Method::Electrum, Some(machine)) => choose_among_actions(&mut model, machine),
            (Method::Traces, _) => self.store_snapshots(&mut model)?,
            _ => {}
        }
        Ok(Document::new(model, commands.map(port).collect()))
    }
}

/// States the step as `a or b or ...`, which is how the other notations read a machine.
fn choose_among_actions(model: &mut Model, Machine { init, actions }: Machine) {
    let mut choices = Vec::new();
    for action in actions {
        if let Term::Call(function, _) = model.terms[action.body] {
            model.functions[function].name.comment = action.name.comment;
        }
        choices.push(model.quantified(Quantifier::Some, action.parameters, action.body));
    }
    let choice = model.disjoin(choices);
    let step = model.add_function(Name::new(STEP, Span::default()), None, choice);
    let always = model.generate(Term::Temporal(TemporalOp::Always, step));
    let body = model.conjoin(vec![init, always]);
    for fact in model.facts.iter_mut().filter(|fact| is_behaviour(&fact.name)) {
        fact.body = body;
    }
}

impl System {
    /// Makes the fields of the snapshots hold the values themselves, and facts say that they form a path.
    fn store_snapshots(&self, model: &mut Model) -> Ported<()> {
        let Some(sig) = self.snapshots.map(|snapshots| snapshots.sig) else { return Ok(()) };
        let pairs = self.snapshot_fields(model, sig);
        let order = |model: &mut Model, name: &str| -> TermId {
            let is_it = |it: &Name| {
                it.text == name
                    && model.modules[it.module].path == "util/ordering"
                    && model.modules[it.module].arguments == [sig]
            };
            let function =
                model.functions.iter().find(|(_, function)| is_it(&function.name)).expect("util/traces opens it").0;
            model.generate(Term::Call(function, Vec::new()))
        };
        let [first, last, next] = ["first", "last", "next"].map(|name| order(model, name));
        let (step, all) = (self.call(model, &internal(STEP)).1, model.generate(Term::Sig(sig)));
        let early = model.binary(BinaryOp::Difference, all, last);
        let (decl, now) = model.declare_atom("s", sig, early);
        let next = Some(model.binary(BinaryOp::Join, now, next));
        let fields = pairs.iter().map(|(variable, field)| (Relation::Field(*variable), *field)).collect();
        let mut pass = Retimer::new(model, StateAtoms { sig, fields, lasso: None });
        let step = pass.term(step, StateInstant::stepping(now, next))?;
        for at in pass.model.facts.iter().positions(|fact| is_behaviour(&fact.name)).collect_vec() {
            let parts = vec![
                pass.term(pass.model.facts[at].body, StateInstant::at(first))?,
                pass.model.quantified(Quantifier::All, vec![decl.clone()], step),
            ];
            pass.model.facts[at].body = pass.model.conjoin(parts);
        }
        for (variable, field) in pairs {
            let value: FieldValue = model.fields[variable].value.clone();
            model.fields[field].value = value;
            model.retire(Relation::Field(variable));
        }
        Ok(())
    }
}

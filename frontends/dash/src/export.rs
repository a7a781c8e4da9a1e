//! A system as static and lasso commands, for the ports.

use alnico_ir::port::{Document, Ported};
use alnico_ir::retime::{Retimer, StateAtoms, StateInstant};
use alnico_ir::{
    BinaryOp, Command, FieldValue, Machine, Model, Name, Quantifier, Relation, Span, TemporalOp, Term, TermId, Time,
};
use itertools::Itertools;

use crate::names::{STEP, internal};
use crate::system::is_behaviour;
use crate::{Method, System};

impl System {
    /// With these commands, each of some method. Those of another than the system's own are refused.
    pub fn document<'c>(&self, commands: impl Iterator<Item = (Method, &'c Command)>) -> Ported<Document> {
        let port = |(method, command): (Method, &Command)| match method == self.method {
            true => {
                Ok(Command { time: if command.is_lasso() { command.time } else { Time::Static }, ..command.clone() })
            }
            false => command.refuse(format!(
                "a port has one method, here `{}`; port the `{method}` commands on their own, with `-c`",
                self.method
            )),
        };
        let mut checked = self.checked.clone();
        let mut commands = commands.map(port).collect_vec();
        if commands.is_empty() {
            commands.push(Ok(checked.default_command()));
        }
        let mut model = checked.model;
        match (self.method, model.machine.take()) {
            (Method::Electrum, Some(machine)) => choose_among_actions(&mut model, machine),
            (Method::Traces, _) => self.store_snapshots(&mut model)?,
            _ => {}
        }
        Ok(Document { model, commands })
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
    model.facts.iter_mut().filter(|fact| is_behaviour(&fact.name)).for_each(|fact| fact.body = body);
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
        let mut pass = Retimer::new(model, StateAtoms { sig, fields, successor: None });
        let step = pass.term(step, StateInstant { now, next })?;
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

//! The statechart with its snapshots as the states of a run, and without the atoms that `tcmc` has for them.

use alnico_ir::{
    Command, CommandError, CommandKind, FieldId, FieldValue, Multiplicity, Quantifier, Relation, SigKind, Steps,
    TemporalOp, Term, TermId, Time,
};
use itertools::Itertools;

use super::reader::{Read, Reader, needing_a_scope};
use crate::System;
use crate::check::chart::MAX_LEVEL;
use crate::lower::system::is_generated;
use crate::names::{BEHAVIOUR, Control, INITIAL, STEP, internal};

const ANY_LENGTH: Steps = Steps { min: 1, max: None };

pub struct Runs {
    pub system: System,
    /// Its instances are all the paths from an initial snapshot.
    pub paths: Command,
    /// Its instances are those that end in a loop.
    pub lassos: Command,
    /// The relations that name the transition of the last step.
    pub taken: Vec<FieldId>,
}

impl Reader<'_> {
    /// Fails if a declaration of the user's needs snapshots as atoms.
    pub(super) fn reject_declarations(&self) -> Read<()> {
        let model = &self.model;
        let terms = |relation: Relation| match relation {
            Relation::Sig(sig) => model.sigs[sig].fact.iter().map(|fact| fact.body).collect(),
            Relation::Field(field) => match &model.fields[field].value {
                FieldValue::Within(bound) => bound.terms(),
                FieldValue::Defined(value) => vec![*value],
            },
        };
        let needs_them = |relation: &Relation| {
            self.is_of_graph(*relation) || terms(*relation).into_iter().any(|term| self.speaks_of_snapshots(term))
        };
        let Some(relation) = model.relations().filter(|it| !self.is_of_method(*it)).find(needs_them) else {
            return Ok(());
        };
        let name = model.name(relation);
        let message =
            needing_a_scope(&format!("`{}` is declared over the snapshots, which needs them as atoms", name.text));
        Err(CommandError { message, span: name.span })
    }

    /// That the present state is an initial snapshot.
    pub(super) fn initial(&mut self) -> TermId {
        self.timed.system.call(&mut self.model, &internal(INITIAL)).1
    }

    /// Takes the model with it.
    pub(super) fn runs(&mut self, command: &Command, invariants: Vec<TermId>) -> Runs {
        let mut paths = Command { kind: CommandKind::Run, expect: None, ..command.clone() };
        self.remove_snapshots(&mut paths);
        let initial = self.initial();
        let mut model = std::mem::take(&mut self.model);
        let invariant = model.conjoin(invariants);
        let start = model.conjoin(vec![initial, invariant]);
        model.add_fact(BEHAVIOUR, start);
        let small_step = self.timed.system.call(&mut model, &internal(STEP)).1;
        let then = model.generate(Term::Temporal(TemporalOp::After, invariant));
        let step = model.conjoin(vec![small_step, then]);

        // A string is an atom only if the command mentions it.
        let mentioned = model.reachable(model.constraints(command).into_iter().chain(self.fact_bodies()));
        let strings = mentioned.into_iter().filter(|&term| matches!(model.terms[term], Term::Str(_))).collect_vec();
        let exist = strings.into_iter().map(|string| model.generate(Term::Test(Quantifier::Some, string))).collect();
        paths.formula = model.conjoin(exist);
        paths.time = Time::Run { step, end: model.conjoin(Vec::new()), steps: ANY_LENGTH };
        let always = model.generate(Term::Temporal(TemporalOp::Always, step));
        let formula = model.conjoin(vec![paths.formula, always]);
        let lassos = Command { formula, time: Time::Lasso(ANY_LENGTH), ..paths.clone() };
        let mut system = self.timed.system.clone();
        system.checked.model = model;
        let taken = (0..=MAX_LEVEL).filter_map(|level| system.control(Control::Taken, level)).collect();
        Runs { system, paths, lassos, taken }
    }

    fn fact_bodies(&self) -> impl Iterator<Item = TermId> {
        self.timed.system.model().facts.iter().map(|fact| fact.body)
    }

    /// Whether it is the signature of snapshots, a field of that, or part of a CTL module.
    fn is_of_method(&self, relation: Relation) -> bool {
        let sig = match relation {
            Relation::Sig(sig) => Some(sig),
            Relation::Field(field) => self.model.fields[field].owner.map(|owner| owner.sig),
        };
        sig == Some(self.snapshots) || self.is_ctl_module(self.model.name(relation).module)
    }

    fn remove_snapshots(&mut self, command: &mut Command) {
        for id in self.model.functions.ids().collect_vec() {
            let function = &self.model.functions[id];
            // A listing would show its value, which needs the atoms.
            if !is_generated(&function.name) && function.result.is_some() && self.speaks_of_snapshots(function.body) {
                self.model.functions[id].name.is_private = true;
            }
        }
        for relation in self.model.relations().filter(|it| self.is_of_method(*it)).collect_vec() {
            let Relation::Sig(id) = relation else {
                self.model.retire(relation);
                continue;
            };
            let sig = &mut self.model.sigs[id];
            (sig.multiplicity, sig.fact, sig.name.is_private) = (Multiplicity::Set, None, true);
            command.scopes.sigs.retain(|scope| scope.sig != id);
            if sig.kind == SigKind::TopLevel {
                command.add_scope(id, 0);
            }
        }
    }
}

//! The form that every port passes through, and the text that it ends as.

use alnico_ir::{Command, CommandError, FieldValue, Model, ModuleId, Relation, Steps, TermId, Time};
use rustc_hash::FxHashMap;

pub type Ported<T> = Result<T, CommandError>;

#[derive(Clone, Debug)]
pub struct Document {
    pub model: Model,
    /// Those of the source, in order. An error says why one cannot be ported.
    pub commands: Vec<Ported<Command>>,
    /// Whether each command has `steps` enough for all its traces, so that more would change no verdict.
    pub has_ample_steps: bool,
}

/// A model in the text of some notation.
#[derive(Clone, Debug)]
pub struct Printed {
    pub text: String,
    /// For each command of the source, whether the text has it.
    pub commands: Vec<Ported<()>>,
    /// What the text calls the signatures and fields that it declares.
    pub names: FxHashMap<Relation, String>,
    /// What it calls the signature that it declares a field in.
    pub owners: FxHashMap<Relation, String>,
}

impl Document {
    pub fn new(model: Model, commands: Vec<Ported<Command>>) -> Document {
        Document { model, commands, has_ample_steps: false }
    }

    /// Beside a `var` relation every command has time. One state is enough for those that had none.
    pub fn give_time_to_static_commands(&mut self) {
        if self.model.relations().any(|relation| self.model.is_var(relation)) {
            let timeless = self.commands.iter_mut().flatten().filter(|command| command.time == Time::Static);
            for command in timeless {
                command.time = Time::Lasso(Steps { min: 1, max: Some(1) });
            }
        }
    }

    /// Replaces each body, fact, goal and bound of a field. Only `with_signatures` are those of functions included.
    pub fn rewrite(&mut self, with_signatures: bool, with: &mut dyn FnMut(&mut Model, TermId, ModuleId) -> TermId) {
        let model = &mut self.model;
        for id in model.functions.ids() {
            let mut function = model.functions[id].clone();
            let module = function.name.module;
            let bounds = function.parameters.iter_mut().map(|decl| &mut decl.bound);
            for bound in
                bounds.chain(function.result.iter_mut().map(|result| &mut result.0)).filter(|_| with_signatures)
            {
                *bound = bound.map_terms(&mut |term| with(model, term, module));
            }
            function.body = with(model, function.body, module);
            model.functions[id] = function;
        }
        for id in model.fields.ids() {
            let module = model.fields[id].name.module;
            model.fields[id].value = match model.fields[id].value.clone() {
                FieldValue::Within(bound) => FieldValue::Within(bound.map_terms(&mut |term| with(model, term, module))),
                FieldValue::Defined(value) => FieldValue::Defined(with(model, value, module)),
            };
        }
        for id in model.sigs.ids() {
            let (mut fact, module) = (model.sigs[id].fact.take(), model.sigs[id].name.module);
            if let Some(fact) = &mut fact {
                fact.body = with(model, fact.body, module);
            }
            model.sigs[id].fact = fact;
        }
        let mut paragraphs = [std::mem::take(&mut model.facts), std::mem::take(&mut model.assertions)];
        for paragraph in paragraphs.iter_mut().flatten() {
            paragraph.body = with(model, paragraph.body, paragraph.name.module);
        }
        [model.facts, model.assertions] = paragraphs;
        for command in self.commands.iter_mut().flatten() {
            command.formula = with(model, command.formula, ModuleId::ROOT);
        }
    }

    /// Gives each command that is still there to `port`.
    pub fn port_commands(&mut self, mut port: impl FnMut(&mut Model, Command) -> Ported<Command>) {
        let commands = std::mem::take(&mut self.commands).into_iter();
        self.commands = commands.map(|command| port(&mut self.model, command?)).collect();
    }
}

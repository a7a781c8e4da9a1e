//! Commands: their goals, their scopes as written, and their kind of time.

use alnico_ir::{
    Command, CommandKind, Growth, ModuleId, Name, Quantifier, Scopes, SigScope, Steps, Term, TermId, Time,
};
use alnico_ir::{SigId, Sizes, Span};
use alnico_syntax::Diagnostic;
use alnico_syntax::ast::{self, Ident, ScopeEntry, Target};

use crate::Checker;
use crate::names::Entity;

const DEFAULT_STEPS: Steps = Steps { min: 1, max: Some(10) };

impl Checker<'_> {
    /// Checks the root's command at `position`, from 0. Of a chain, the first command decides and the rest are dropped.
    pub fn command(&mut self, command: &ast::Command, position: usize, comment: Option<String>) -> Command {
        for follow_up in &command.follow_ups {
            self.single_command(follow_up, position, None);
        }
        let first = self.single_command(command, position, comment);
        self.warn_of_unsolved(command, &first.scopes);
        first
    }

    fn single_command(&mut self, command: &ast::Command, position: usize, comment: Option<String>) -> Command {
        let formula = match &command.target {
            Target::Block(body) => self.formula(body),
            Target::Named(name) => self.goal(name, command.is_check).unwrap_or_else(|| self.failure().term),
        };
        let (scopes, time) = self.bounds(formula, &command.scope);
        let kind = if command.is_check { CommandKind::Check } else { CommandKind::Run };
        let name = Name { comment, ..Self::command_name(command, position) };
        Command { name, kind, formula, scopes, time, expect: command.expect }
    }

    /// The scopes and the time of a command with this goal.
    pub fn bounds(&mut self, formula: TermId, scope: &ast::Scope) -> (Scopes, Time) {
        let (mut scopes, steps) = self.scopes(scope);
        let time = self.time_of(formula, steps.map(|(steps, _)| steps));
        scopes.steps_when_static = steps.filter(|_| time == Time::Static).map(|(_, span)| span);
        (scopes, time)
    }

    /// The label, the name of the target, or `run$N` by position.
    pub fn command_name(command: &ast::Command, position: usize) -> Name {
        match (&command.label, &command.target) {
            (Some(name), _) | (None, Target::Named(name)) => Name::new(&name.text, name.span),
            _ => Name::new(
                format!("{}${}", if command.is_check { "check" } else { "run" }, position + 1),
                command.keyword,
            ),
        }
    }

    /// The scopes of signatures, integers and sequences, and that of `steps` with its place.
    pub fn scopes(&mut self, scope: &ast::Scope) -> (Scopes, Option<(Steps, Span)>) {
        let is_electrum = self.environment.is_electrum;
        let mut scopes = Scopes { overall: scope.overall, may_scope_var_children: is_electrum, ..Scopes::default() };
        let mut steps = None;
        for entry in &scope.entries {
            let outcome = match entry.subject.text.as_str() {
                subject if entry.is_steps || is_electrum && subject == "Time" && !self.is_declared("Time") => {
                    steps_of(entry).and_then(|range| set_once(&mut steps, (range, entry.span), entry))
                }
                "Int" | "int" => plain_size(entry).and_then(|size| set_once(&mut scopes.bitwidth, size, entry)),
                "seq" => plain_size(entry).and_then(|size| set_once(&mut scopes.max_seq, size, entry)),
                _ => self.sig_scope(entry).map(|scope| scopes.sigs.push(scope)),
            };
            outcome.unwrap_or_else(|error| self.report(error));
        }
        self.warn_of_raised_scopes(&scopes);
        (scopes, steps)
    }

    /// A signature's scope rises to hold its exact descendants, whatever the command says.
    fn warn_of_raised_scopes(&mut self, scopes: &Scopes) {
        if !scopes.sigs.iter().any(|scope| self.model.children(scope.sig).next().is_some()) {
            return;
        }
        let (name, formula) = (Name::new("", Span::default()), self.model.generate(Term::Bool(true)));
        let command =
            Command { name, kind: CommandKind::Run, formula, scopes: scopes.clone(), time: Time::Static, expect: None };
        let Ok(sizes) = Sizes::derive(self.model, &command) else { return };
        for scope in
            scopes.sigs.iter().filter(|scope| scope.sig != SigId::STRING && sizes.sigs[scope.sig].atoms > scope.size)
        {
            let (name, atoms) = (&self.model.sigs[scope.sig].name.text, sizes.sigs[scope.sig].atoms);
            if self.environment.raised_scopes.insert((scope.sig, atoms)) {
                let message = format!("`{name}` gets {atoms} atoms, since the signatures that extend it need them");
                self.warn(Diagnostic::warning(scope.span, message));
            }
        }
    }

    pub(crate) fn time_of(&self, formula: TermId, steps: Option<Steps>) -> Time {
        let environment = &self.environment;
        let is_temporal =
            environment.is_temporal || environment.is_electrum && steps.is_some() || self.mentions_time([formula]);
        if is_temporal { Time::Lasso(steps.unwrap_or(DEFAULT_STEPS)) } else { Time::Static }
    }

    pub(super) fn has_temporal_declarations(&self) -> bool {
        let model = &*self.model;
        model.relations().any(|relation| model.is_var(relation)) || self.mentions_time(model.standing_constraints())
    }

    fn mentions_time(&self, roots: impl IntoIterator<Item = TermId>) -> bool {
        let is_temporal =
            |term| matches!(self.model.terms[term], Term::Prime(_) | Term::Temporal(..) | Term::TemporalBinary(..));
        self.model.reachable(roots).into_iter().any(is_temporal)
    }

    fn goal(&mut self, name: &Ident, is_check: bool) -> Option<TermId> {
        let wanted = |entity| {
            if is_check { matches!(entity, Entity::Assertion(_)) } else { matches!(entity, Entity::Function(_)) }
        };
        let mut found = self.environment.names.own(ModuleId::ROOT, &name.text, wanted);
        if found.is_empty() {
            found = self.environment.names.lookup(ModuleId::ROOT, &name.text, wanted);
        }
        match found[..] {
            [Entity::Assertion(id)] => {
                self.refer(name.span, self.model.assertions[id].name.span);
                Some(self.model.assertions[id].body)
            }
            [Entity::Function(id)] => {
                let function = self.model.functions[id].clone();
                self.refer(name.span, function.name.span);
                let body = if function.parameters.is_empty() {
                    self.term(Term::Call(id, Vec::new()), name.span)
                } else {
                    function.body
                };
                let goal = function.result.map_or(body, |(bound, _)| self.term(Term::Conforms(body, bound), name.span));
                Some(match function.parameters.is_empty() {
                    true => goal,
                    false => self.term(Term::Quantified(Quantifier::Some, function.parameters, goal), name.span),
                })
            }
            [] => {
                self.report(self.unknown(if is_check { "assertion" } else { "predicate" }, name));
                None
            }
            _ => {
                let error = Diagnostic::error(
                    name.span,
                    format!("`{}` is declared more than once, so a command cannot name it", name.text),
                );
                self.report(error.with_help("qualify it, or write the goal as a block"));
                None
            }
        }
    }

    fn sig_scope(&mut self, entry: &ScopeEntry) -> Result<SigScope, Diagnostic> {
        let (last, step) = (entry.last.unwrap_or(i32::MAX as u32), entry.step.unwrap_or(1));
        if last < entry.size || step == 0 {
            return Err(Diagnostic::error(entry.span, "a range of scopes must grow"));
        }
        let growth = (last > entry.size).then_some(Growth { last, step });
        Ok(SigScope {
            sig: self.find_sig(&entry.subject)?,
            size: entry.size,
            is_exact: entry.is_exact,
            growth,
            span: entry.span,
        })
    }
}

fn steps_of(entry: &ScopeEntry) -> Result<Steps, Diagnostic> {
    let refuse = |message| Err(Diagnostic::error(entry.span, message));
    let (min, max) = match entry.last {
        _ if entry.step.is_some_and(|step| step != 1) => return refuse("a range of steps takes no increment"),
        _ if entry.is_exact => (entry.size, Some(entry.size)),
        Some(last) if last == entry.size => (1, Some(last)),
        None if entry.size > 1 => return refuse("an open range of steps must start at 1"),
        last => (entry.size.max(1), last),
    };
    match max {
        Some(0) => refuse("a trace has at least one state"),
        Some(max) if max < min => refuse("a range of steps must grow"),
        _ => Ok(Steps { min, max }),
    }
}

fn plain_size(entry: &ScopeEntry) -> Result<u32, Diagnostic> {
    if entry.is_exact || entry.last != Some(entry.size) {
        let error = Diagnostic::error(entry.span, format!("the scope of `{}` is a plain number", entry.subject.text));
        return Err(error.with_help(format!("write `{} {}`", entry.size, entry.subject.text)));
    }
    Ok(entry.size)
}

fn set_once<T>(slot: &mut Option<T>, value: T, entry: &ScopeEntry) -> Result<(), Diagnostic> {
    match slot.replace(value) {
        Some(_) => Err(Diagnostic::error(entry.span, format!("`{}` has two scopes", entry.subject.text))),
        None => Ok(()),
    }
}

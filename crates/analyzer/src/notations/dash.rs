//! Dash+, which has one model for each method that its commands use.

use std::path::PathBuf;
use std::sync::Arc;

use alnico_dash::{Method, System};
use alnico_eval::{Env, Evaluator};
use alnico_ir::{Command, CommandKind, Model, Retelling, Trace, Type};
use alnico_syntax::{Diagnostic, FileId, Loader, Sources, Span, parse_scope};
use alnico_transform::port::{Part, Ported};
use rustc_hash::FxHashMap;

use super::{Expression, Frontend, Lowered};
use crate::{Heading, LoadOptions, Resize};

struct Dash(Vec<Arc<DashCommand>>);

struct DashCommand {
    system: Arc<System>,
    command: Command,
    /// If it stands in for the commands that the model lacks, the system with all its facts.
    whole: Option<Arc<System>>,
}

pub(super) fn load(
    paths: &[PathBuf],
    options: &LoadOptions,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Box<dyn Frontend>> {
    let method = Method::ALL.into_iter().find(|method| options.method.as_deref() == Some(method.name()));
    if let (Some(name), None) = (&options.method, method) {
        diagnostics.push(Diagnostic::error(Span::default(), format!("there is no method `{name}`")));
        return None;
    }
    let design =
        alnico_dash::load(paths, alnico_dash::Options { method, is_indexed: false }, loader, sources, diagnostics)?;
    let own = |(system, command): (&Arc<System>, &Command)| {
        Arc::new(DashCommand { system: Arc::clone(system), command: command.clone(), whole: None })
    };
    let mut commands: Vec<_> = design.commands().map(own).collect();
    if commands.is_empty() {
        let system = Arc::new(design.systems[0].without_commands());
        commands.push(Arc::new(DashCommand {
            command: system.checked.commands[0].clone(),
            system,
            whole: Some(Arc::clone(&design.systems[0])),
        }));
    }
    Some(Box::new(Dash(commands)))
}

impl Dash {
    /// For a model without commands. Its facts are about infinite runs in a port, so it can ask for no shorter one.
    fn any_infinite_run(&self) -> Option<DashCommand> {
        let mut system = System::clone(self.0[0].whole.as_ref()?);
        let command = Command { scopes: self.0[0].command.scopes.clone(), ..system.checked.default_command() };
        Some(DashCommand { system: Arc::new(system), command, whole: None })
    }
}

/// A command about all reachable snapshots has no length to change, and must not gain one.
fn resize_command(resize: Resize, system: &System, command: &mut Command) {
    let is_whole = system.asks_about_whole_graph(command);
    resize.command(system.model(), command, system.snapshot_sig());
    if is_whole {
        command.scopes.sigs.retain(|scope| Some(scope.sig) != system.snapshot_sig());
    }
}

impl Frontend for Dash {
    fn headings(&self) -> Vec<Heading> {
        self.0.iter().enumerate().map(|(index, lowered)| Heading::of(index, &lowered.command)).collect()
    }

    fn resize(&mut self, resize: Resize) {
        let mut resized = FxHashMap::default();
        for lowered in &mut self.0 {
            let DashCommand { system, command, whole } = &**lowered;
            let mut command = command.clone();
            resize_command(resize, system, &mut command);
            let system = resized.entry(system.method as usize).or_insert_with(|| {
                let mut copy = System::clone(system);
                for other in &mut copy.checked.commands {
                    resize_command(resize, system, other);
                }
                Arc::new(copy)
            });
            *lowered = Arc::new(DashCommand { system: Arc::clone(system), command, whole: whole.clone() });
        }
    }

    fn rescope(&mut self, indices: &[usize], file: FileId, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) {
        let Some(scope) = parse_scope(sources, file, diagnostics) else { return };
        for &index in indices {
            let DashCommand { system, command, whole } = &*self.0[index];
            let command = system.rescoped(command, scope.clone(), sources, diagnostics);
            self.0[index] = Arc::new(DashCommand { system: Arc::clone(system), command, whole: whole.clone() });
        }
    }

    fn parts(&self, indices: &[usize]) -> Ported<Vec<Part>> {
        if let Some(DashCommand { system, command, .. }) = self.any_infinite_run() {
            return alnico_dash::parts(&[(0, &system, &command)]);
        }
        let stated = |&index: &usize| (index, &*self.0[index].system, &self.0[index].command);
        alnico_dash::parts(&indices.iter().map(stated).collect::<Vec<_>>())
    }

    fn ported_default(&self) -> Option<Arc<dyn Lowered>> {
        Some(Arc::new(self.any_infinite_run()?))
    }

    fn lower(&self, index: usize, unbounded: bool) -> Result<Arc<dyn Lowered>, Diagnostic> {
        let DashCommand { system, command, .. } = &*self.0[index];
        if unbounded && system.method != Method::Electrum && !system.asks_about_whole_graph(command) {
            let message =
                format!("the `{}` method has a fixed number of snapshots, so it cannot be unbounded", system.method);
            return Err(Diagnostic::error(command.name.span, message)
                .with_help("state the property with `always` or `eventually`"));
        }
        Ok(self.0[index].clone())
    }
}

impl Lowered for DashCommand {
    fn model(&self) -> &Model {
        self.system.model()
    }

    fn command(&self) -> &Command {
        &self.command
    }

    fn retell(&self, trace: &Trace, evaluator: &mut Evaluator) -> Option<Retelling> {
        let mut story = self.system.retell(trace, evaluator);
        if self.command.kind == CommandKind::Check && self.system.method == Method::Electrum {
            let blame = evaluator.blame(self.command.formula, &Env::default(), 0);
            story.blame = Some(blame).filter(|blame| !blame.span.is_generated());
        }
        Some(story)
    }

    fn statechart(&self) -> Option<&System> {
        Some(&self.system)
    }

    fn surveyed(&self) -> Option<&System> {
        self.whole.is_some().then_some(&self.system)
    }

    fn expression(
        &self,
        text: &str,
        names: &[(String, Type)],
        sources: &mut Sources,
    ) -> Result<Expression, Vec<Diagnostic>> {
        Expression::checked_by(self.system.checked.clone(), names, |checked, names| {
            self.system.check_expression(checked, text, names, sources)
        })
    }
}

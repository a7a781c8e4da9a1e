//! The scope of a command, as the methods read it.

use alnico_ir::{Command, Time};
use alnico_syntax::ast::Scope;
use alnico_syntax::{Diagnostic, Sources};

use crate::check::properties::Rewriter;
use crate::lower::Controls;
use crate::{Method, System, names};

impl System {
    /// One of its commands with another scope, and no `expect`.
    pub fn rescoped(
        &self,
        command: &Command,
        mut scope: Scope,
        sources: &Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Command {
        diagnostics.extend(misplaced_steps(&scope, self.method));
        let controls = Controls::new(&self.chart, &self.behaviour);
        let mut rewriter = Rewriter::new(&controls, self.method, &self.declared);
        rewriter.scope(&mut scope);
        for entry in &mut scope.entries {
            rewriter.respell(&mut entry.subject);
        }
        let (scopes, stated) = self.checked.clone().checker(sources, diagnostics).bounds(command.formula, &scope);
        let mut command = Command { scopes, expect: None, ..command.clone() };
        if let (Time::Lasso(steps) | Time::Run { steps, .. }, Time::Lasso(stated)) = (&mut command.time, stated) {
            *steps = stated;
        }
        command.keep_default_scopes();
        command
    }
}

pub(crate) fn misplaced_steps(scope: &Scope, method: Method) -> Option<Diagnostic> {
    let entry = scope.entries.iter().find(|entry| entry.is_steps && method != Method::Electrum)?;
    let error = Diagnostic::error(entry.span, format!("`steps` needs the `electrum` method, not `{method}`"));
    Some(error.with_help(format!("write `{} {}`", entry.size, names::SNAPSHOT)))
}

//! What the analyzer needs from one command in any notation.

use alnico_alloy::Checked;
use alnico_dash::System;
use alnico_eval::Evaluator;
use alnico_ir::{Command, Model, Retelling, TermId, Trace, Type, VarId, Variable};
use alnico_syntax::{Diagnostic, Sources, Span};

use super::Program;

/// One command in the IR, with what it takes to talk about its answers in the user's terms.
pub(crate) trait Lowered: Send + Sync {
    fn model(&self) -> &Model;

    fn command(&self) -> &Command;

    /// `None` names the steps after the actions recognised in the facts, and blames a part of the command's formula.
    fn retell(&self, _trace: &Trace, _evaluator: &mut Evaluator) -> Option<Retelling> {
        None
    }

    /// If the goal is not the user's own formula, but the runs of a program.
    fn program(&self) -> Option<&Program> {
        None
    }

    /// If the command stands in for those that a statechart lacks, the statechart to survey.
    fn surveyed(&self) -> Option<&System> {
        None
    }

    /// If it is a command of Dash+.
    fn statechart(&self) -> Option<&System> {
        None
    }

    /// Type-checks what the user typed into the evaluator, with `names` in scope.
    fn expression(
        &self,
        _text: &str,
        _names: &[(String, Type)],
        _sources: &mut Sources,
    ) -> Result<Expression, Vec<Diagnostic>> {
        Err(vec![Diagnostic::error(Span::default(), "this model has no source text to evaluate against")])
    }
}

/// A term that was added to a copy of the lowered model.
pub(crate) struct Expression {
    pub model: Model,
    pub term: TermId,
    /// One for each of the names that were in scope.
    pub vars: Vec<VarId>,
}

/// A command that was built in the IR.
pub(crate) struct Bare {
    pub model: Model,
    pub command: Command,
}

impl Lowered for Bare {
    fn model(&self) -> &Model {
        &self.model
    }

    fn command(&self) -> &Command {
        &self.command
    }
}

impl Expression {
    /// For any notation that rests on a checked Alloy model.
    pub fn checked_by(
        mut checked: Checked,
        names: &[(String, Type)],
        check: impl FnOnce(&mut Checked, &[(String, VarId)]) -> Result<(TermId, Type), Vec<Diagnostic>>,
    ) -> Result<Expression, Vec<Diagnostic>> {
        let declare = |(name, ty): &(String, Type)| {
            (
                name.clone(),
                checked.model.vars.push(Variable { name: name.clone(), span: Span::default(), ty: ty.clone() }),
            )
        };
        let names: Vec<_> = names.iter().map(declare).collect();
        let (term, _) = check(&mut checked, &names)?;
        Ok(Expression { model: checked.model, term, vars: names.into_iter().map(|(_, var)| var).collect() })
    }
}

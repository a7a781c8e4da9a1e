//! A command as the user knows it.

use alnico_ir::{Command, CommandKind, Span};

/// What is known of a command before it is solved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    /// Its place among the commands, from 0.
    pub index: usize,
    /// Its label, or the predicate or assertion it names.
    pub name: String,
    /// Whether it looks for an instance or for a counterexample.
    pub kind: CommandKind,
    /// What its `expect` says: whether there is an instance or counterexample.
    pub expect: Option<bool>,
    /// Where it is named.
    pub span: Span,
}

impl Heading {
    pub(crate) fn of(index: usize, command: &Command) -> Heading {
        let Command { name, kind, expect, .. } = command;
        Heading { index, name: name.text.clone(), kind: *kind, expect: *expect, span: name.span }
    }

    /// `run` or `check`.
    pub fn keyword(&self) -> &'static str {
        match self.kind {
            CommandKind::Run => "run",
            CommandKind::Check => "check",
        }
    }

    /// Whether it comes out as expected by having an instance or counterexample.
    pub fn expects_instance(&self) -> bool {
        self.expect.unwrap_or(self.kind == CommandKind::Run)
    }
}

impl std::fmt::Display for Heading {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.keyword(), self.name)
    }
}

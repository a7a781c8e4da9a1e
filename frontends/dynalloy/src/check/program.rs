//! Actions, programs and assertions after checking. Their formulas are terms over their own variables.

use alnico_ir::{Command, CommandError, CommandKind, Decl, FieldId, Name, Scopes, Span, TermId, VarId, id_type};

pub use crate::ast::Lurs;

id_type!(RoutineId);

#[derive(Clone, Debug)]
pub struct Routine {
    pub name: Name,
    pub kind: RoutineKind,
    pub parameters: Vec<Decl>,
    pub locals: Vec<Decl>,
    /// For each parameter, the variable `x'` of the `post`.
    pub primed: Vec<VarId>,
    /// Each `\pre[x]` that the body reads, and its `x`.
    pub entry_values: Vec<(VarId, VarId)>,
    /// For each parameter, whether it is written, and so passed by reference.
    pub is_written: Vec<bool>,
    /// The first mistake in it or in what it invokes.
    pub error: Option<CommandError>,
}

#[derive(Clone, Debug)]
pub enum RoutineKind {
    Action {
        pre: TermId,
        post: TermId,
    },
    Program(Statement),
    /// In `post`, the last value of a field is [`alnico_ir::Term::Prime`] of it.
    Assertion {
        pre: TermId,
        body: Statement,
        post: TermId,
    },
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    /// How a log names it: its text on one line, or for an `if` or `while` its head.
    pub text: String,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Assume(TermId),
    /// `place := value`, or with a `row`, `row.place := value`.
    Assign {
        place: Place,
        row: Option<TermId>,
        value: TermId,
    },
    Invoke(RoutineId, Vec<TermId>),
    /// An empty one is `skip`.
    Sequence(Vec<Statement>),
    Choice(Vec<Statement>),
    If(TermId, Box<[Statement; 2]>),
    /// A `while`, or without a condition `*` or `repeat`.
    Loop(Option<TermId>, Box<Statement>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Variable(VarId),
    Field(FieldId),
}

/// A command of the file.
#[derive(Clone, Debug)]
pub struct Query {
    pub name: Name,
    pub kind: CommandKind,
    pub expect: Option<bool>,
    pub subject: Subject,
}

#[derive(Clone, Debug)]
pub enum Subject {
    Alloy(Command),
    Routine { routine: RoutineId, scopes: Scopes, lurs: Lurs },
}

impl Routine {
    pub fn parameter_variables(&self) -> impl Iterator<Item = VarId> {
        self.parameters.iter().flat_map(|decl| decl.vars.iter().copied())
    }

    pub fn body(&self) -> Option<&Statement> {
        match &self.kind {
            RoutineKind::Action { .. } => None,
            RoutineKind::Program(body) | RoutineKind::Assertion { body, .. } => Some(body),
        }
    }
}

impl Statement {
    pub fn parts(&self) -> &[Statement] {
        match &self.kind {
            StatementKind::Assume(_) | StatementKind::Assign { .. } | StatementKind::Invoke(..) => &[],
            StatementKind::Sequence(parts) | StatementKind::Choice(parts) => parts,
            StatementKind::If(_, branches) => &branches[..],
            StatementKind::Loop(_, body) => std::slice::from_ref(body),
        }
    }

    /// The statement and all inside it, in the order of the text.
    pub fn descendants(&self) -> impl Iterator<Item = &Statement> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|statement| pending.extend(statement.parts().iter().rev())))
    }
}

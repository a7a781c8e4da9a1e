//! The syntax tree of a DynAlloy file.

use alnico_ir::with_stack;
use alnico_syntax::Span;
use alnico_syntax::ast::{self as alloy, Decl, Expr, Ident};

#[derive(Clone, Debug, Default)]
pub struct File {
    /// Without its commands.
    pub module: alloy::Module,
    pub routines: Vec<Routine>,
    pub commands: Vec<Command>,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub alloy: alloy::Command,
    pub lurs: Lurs,
    pub span: Span,
    pub comment: Option<String>,
}

/// How often a loop may iterate each time it is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lurs {
    pub count: u32,
    /// Every `*` and `repeat` iterates exactly `count` times. A `while` is not affected.
    pub is_exact: bool,
}

/// An action, a program or an assertion.
#[derive(Clone, Debug)]
pub struct Routine {
    pub name: Ident,
    pub parameters: Vec<Decl>,
    pub body: Body,
    pub span: Span,
    pub comment: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Body {
    Action { pre: Expr, post: Expr },
    Program { locals: Vec<Decl>, statement: Statement },
    Assertion { pre: Expr, statement: Statement, post: Expr },
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Skip,
    Assume(Expr),
    /// The target is a name or a chain of joins.
    Assign(Expr, Expr),
    Invoke(Ident, Vec<Expr>),
    Sequence(Vec<Statement>),
    Choice(Vec<Statement>),
    If(Expr, Box<Statement>, Option<Box<Statement>>),
    /// A `while`, or without a condition `*` or `repeat`.
    Loop(Option<Expr>, Box<Statement>),
}

impl Default for Lurs {
    fn default() -> Lurs {
        Lurs { count: 3, is_exact: false }
    }
}

impl Routine {
    pub fn statement(&self) -> Option<&Statement> {
        match &self.body {
            Body::Action { .. } => None,
            Body::Program { statement, .. } | Body::Assertion { statement, .. } => Some(statement),
        }
    }

    /// Every outermost expression in it.
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<&Expr> = self.parameters.iter().map(|decl| &decl.bound).collect();
        match &self.body {
            Body::Action { pre, post } | Body::Assertion { pre, post, .. } => all.extend([pre, post]),
            Body::Program { locals, .. } => all.extend(locals.iter().map(|decl| &decl.bound)),
        }
        if let Some(statement) = self.statement() {
            statement.collect_expressions(&mut all);
        }
        all
    }
}

impl Statement {
    fn collect_expressions<'s>(&'s self, all: &mut Vec<&'s Expr>) {
        let inner: Vec<&Statement> = match &self.kind {
            StatementKind::Skip => return,
            StatementKind::Assume(formula) => return all.push(formula),
            StatementKind::Assign(target, value) => return all.extend([target, value]),
            StatementKind::Invoke(_, arguments) => return all.extend(arguments),
            StatementKind::Sequence(parts) | StatementKind::Choice(parts) => parts.iter().collect(),
            StatementKind::If(condition, then, otherwise) => {
                all.push(condition);
                [then].into_iter().chain(otherwise).map(Box::as_ref).collect()
            }
            StatementKind::Loop(condition, body) => {
                all.extend(condition);
                vec![body]
            }
        };
        for statement in inner {
            with_stack(|| statement.collect_expressions(all));
        }
    }
}

//! The syntax tree of a Dash+ file, in any dialect.
//!
//! Two expressions are [`ExprKind::Foreign`](alnico_syntax::ast::ExprKind::Foreign): `Node[n]/x` has the path `Node/x`
//! and its indices, and the prefix form `ag e` has no path, then the operator's name and its operand.

use alnico_syntax::Span;
use alnico_syntax::ast::{Expr, Ident, Module};

#[derive(Clone, Debug, Default)]
pub struct File {
    pub module: Module,
    pub states: Vec<State>,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub name: Ident,
    pub is_default: bool,
    pub is_concurrent: bool,
    /// The signature that it is replicated over.
    pub index: Option<Ident>,
    /// Each with the comment before it.
    pub items: Vec<(Option<String>, Item)>,
}

#[derive(Clone, Debug)]
pub enum Item {
    State(State),
    /// Buffers too: their bound reads `buf[S]`.
    Variables {
        names: Vec<Ident>,
        is_env: bool,
        bound: Expr,
    },
    Events {
        names: Vec<Ident>,
        is_env: bool,
    },
    /// An unnamed transition has an empty name.
    Transition {
        name: Ident,
        body: Body,
    },
    Template {
        name: Ident,
        parameters: Vec<Ident>,
        clauses: Vec<(Span, Clause)>,
    },
    Pred {
        name: Ident,
        body: Expr,
    },
    Constraint(When, Expr),
}

/// When a constraint of a state applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Initially,
    Always,
    OnEntry,
    OnExit,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// Each with the place of its keyword.
    Clauses(Vec<(Span, Clause)>),
    Template(Ident, Vec<Reference>),
}

#[derive(Clone, Debug)]
pub enum Clause {
    /// Empty for `from *`.
    From(Vec<Reference>),
    Goto(Reference),
    On(Reference),
    Send(Reference),
    When(Expr),
    Do(Expr),
}

/// A path with the indices of its replicated states, outermost first.
#[derive(Clone, Debug)]
pub struct Reference {
    pub path: Ident,
    pub indices: Vec<Expr>,
}

impl File {
    /// Two files read as one.
    pub fn followed_by(mut self, mut next: File) -> File {
        self.module.opens.append(&mut next.module.opens);
        self.module.paragraphs.append(&mut next.module.paragraphs);
        self.states.append(&mut next.states);
        self
    }
}

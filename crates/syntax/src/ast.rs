//! The syntax tree of an Alloy module. All of it is public, so that a notation can build or rewrite one.

use alnico_stack::with_stack;

use crate::{Dialect, Span};

/// A name or a path such as `ord/first`. Built-in names (`univ`, `this`, `int`, `disj`, `fun/min`) are names too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ident {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub header: Option<Header>,
    pub opens: Vec<Open>,
    pub paragraphs: Vec<Paragraph>,
    /// From a `.ele` file: `N Time` may stand for `N steps`, and every command is temporal.
    pub is_electrum: bool,
    pub dialect: Dialect,
}

impl Module {
    /// Whether its file has nothing but comments.
    pub fn is_empty(&self) -> bool {
        self.header.is_none() && self.opens.is_empty() && self.paragraphs.is_empty()
    }
}

/// `module name[parameters]`
#[derive(Clone, Debug)]
pub struct Header {
    pub name: Ident,
    pub parameters: Vec<ModuleParameter>,
}

#[derive(Clone, Debug)]
pub struct ModuleParameter {
    pub name: Ident,
    pub is_exact: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Open {
    pub path: Ident,
    pub arguments: Vec<Ident>,
    pub alias: Option<Ident>,
    pub is_private: bool,
}

#[derive(Clone, Debug)]
pub struct Paragraph {
    pub kind: ParagraphKind,
    pub span: Span,
    pub is_private: bool,
    pub comment: Option<String>,
}

#[derive(Clone, Debug)]
pub enum ParagraphKind {
    Sig(Sig),
    Enum { name: Ident, constants: Vec<Ident> },
    Fact { name: Option<Ident>, body: Expr },
    Assert { name: Option<Ident>, body: Expr },
    Function(Function),
    Macro(Macro),
    Command(Command),
}

#[derive(Clone, Debug, Default)]
pub struct Sig {
    pub names: Vec<Ident>,
    pub multiplicity: Option<Multiplicity>,
    pub is_abstract: bool,
    pub is_var: bool,
    pub parents: Parents,
    pub fields: Vec<Decl>,
    pub fact: Option<Expr>,
}

#[derive(Clone, Debug, Default)]
pub enum Parents {
    #[default]
    None,
    Extends(Ident),
    In(Vec<Ident>),
    Equal(Vec<Ident>),
}

/// A `pred`, which has no result, or a `fun`. A receiver is its first parameter, named `this`.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Ident,
    pub parameters: Vec<Decl>,
    pub result: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Macro {
    pub name: Ident,
    pub parameters: Vec<Ident>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub is_check: bool,
    /// Of the word `run` or `check`.
    pub keyword: Span,
    pub label: Option<Ident>,
    pub target: Target,
    pub scope: Scope,
    pub expect: Option<bool>,
    /// The commands after `=>`.
    pub follow_ups: Vec<Command>,
}

#[derive(Clone, Debug)]
pub enum Target {
    Named(Ident),
    Block(Expr),
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub overall: Option<u32>,
    pub entries: Vec<ScopeEntry>,
}

/// `exactly size..last:step subject`
#[derive(Clone, Debug)]
pub struct ScopeEntry {
    /// A signature, `Int`, `int`, `seq` or `steps`.
    pub subject: Ident,
    /// Whether the subject is the keyword `steps` rather than a signature of that name.
    pub is_steps: bool,
    pub is_exact: bool,
    pub size: u32,
    /// `size` without a range, and `None` for an open one.
    pub last: Option<u32>,
    pub step: Option<u32>,
    pub span: Span,
}

/// `var private disj a, b: disj bound`
#[derive(Clone, Debug)]
pub struct Decl {
    pub names: Vec<Ident>,
    pub bound: Expr,
    pub is_var: bool,
    pub is_private: bool,
    /// `disj` before the names.
    pub is_disjoint: bool,
    /// `disj` after the colon.
    pub has_disjoint_values: bool,
    /// `=` in place of the colon.
    pub is_defined: bool,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Name(Ident),
    /// `@name`
    Global(Ident),
    Number(i64),
    Str(String),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `left m -> n right`; a missing multiplicity is `Set`.
    Arrow(Box<Expr>, Multiplicity, Multiplicity, Box<Expr>),
    /// `target[arguments]`
    Apply(Box<Expr>, Vec<Expr>),
    /// `{ a b }`. With one member it is that member, which need not be a formula.
    Block(Vec<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// `a => b else c`
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Let(Ident, Box<Expr>, Box<Expr>),
    Binder(Binder, Vec<Decl>, Box<Expr>),
    /// A form that a notation adds. It chooses the meaning of the parts, and replaces the node before type checking.
    Foreign(Vec<Ident>, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Multiplicity {
    Set,
    Lone,
    One,
    Some,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    All,
    No,
    Some,
    One,
    Lone,
    Sum,
    Comprehension,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Always,
    Eventually,
    After,
    Historically,
    Once,
    Before,
    No,
    /// A multiplicity at the top of a bound, and elsewhere a test.
    Multiplicity(Multiplicity),
    Seq,
    Count,
    /// `int e` or `sum e`
    SumOf,
    Transpose,
    Closure,
    ReflexiveClosure,
    Prime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// `;`
    Then,
    Iff,
    Implies,
    Until,
    Releases,
    Since,
    Triggered,
    Compare {
        op: Comparison,
        is_negated: bool,
    },
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Union,
    Difference,
    Override,
    Intersection,
    Domain,
    Range,
    Join,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    In,
    Equal,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl Ident {
    pub fn new(text: impl Into<String>, span: Span) -> Ident {
        Ident { text: text.into(), span }
    }
}

impl Paragraph {
    pub fn new(kind: ParagraphKind, span: Span) -> Paragraph {
        Paragraph { kind, span, is_private: false, comment: None }
    }

    /// The expressions directly in the paragraph.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            ParagraphKind::Sig(sig) => sig.fields.iter().map(|decl| &decl.bound).chain(&sig.fact).collect(),
            ParagraphKind::Enum { .. } => Vec::new(),
            ParagraphKind::Fact { body, .. }
            | ParagraphKind::Assert { body, .. }
            | ParagraphKind::Macro(Macro { body, .. }) => vec![body],
            ParagraphKind::Function(Function { parameters, result, body, .. }) => {
                parameters.iter().map(|decl| &decl.bound).chain(result).chain([body]).collect()
            }
            ParagraphKind::Command(command) => (std::iter::once(command).chain(&command.follow_ups))
                .filter_map(|command| if let Target::Block(body) = &command.target { Some(body) } else { None })
                .collect(),
        }
    }
}

impl Decl {
    /// `names: bound`
    pub fn new(names: Vec<Ident>, bound: Expr) -> Decl {
        let no = false;
        Decl { names, bound, is_var: no, is_private: no, is_disjoint: no, has_disjoint_values: no, is_defined: no }
    }
}

/// The body of a visit to an expression's children, by shared or by mutable reference.
macro_rules! visit_children {
    ($kind:expr, $visit:ident $(, $mutable:tt)?) => {
        match $kind {
            ExprKind::Name(_) | ExprKind::Global(_) | ExprKind::Number(_) | ExprKind::Str(_) => {}
            ExprKind::Unary(_, a) => $visit(a),
            ExprKind::Binary(_, a, b) | ExprKind::Arrow(a, _, _, b) | ExprKind::Let(_, a, b) => {
                $visit(a);
                $visit(b);
            }
            ExprKind::If(a, b, c) => [a, b, c].into_iter().for_each(|child| $visit(child)),
            ExprKind::Apply(target, arguments) => {
                $visit(target);
                arguments.into_iter().for_each($visit);
            }
            ExprKind::Block(all) | ExprKind::And(all) | ExprKind::Or(all) | ExprKind::Foreign(_, all) => {
                all.into_iter().for_each($visit);
            }
            ExprKind::Binder(_, decls, body) => {
                for decl in decls {
                    $visit(&$($mutable)? decl.bound);
                }
                $visit(body);
            }
        }
    };
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        Expr { kind, span }
    }

    pub fn name(name: Ident) -> Expr {
        Expr { span: name.span, kind: ExprKind::Name(name) }
    }

    pub fn unary(op: UnaryOp, operand: Expr, span: Span) -> Expr {
        Expr::new(ExprKind::Unary(op, Box::new(operand)), span)
    }

    pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
        Expr { span: left.span.to(right.span), kind: ExprKind::Binary(op, Box::new(left), Box::new(right)) }
    }

    /// Visits the operands and the bounds of declarations, left to right. It grows the stack as needed.
    pub fn for_each_child<'e>(&'e self, mut visit: impl FnMut(&'e Expr)) {
        with_stack(|| visit_children!(&self.kind, visit));
    }

    pub fn for_each_child_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        with_stack(|| visit_children!(&mut self.kind, visit, mut));
    }

    /// Visits the expression and all that is inside it, parents first.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.for_each_child(|child| child.walk(visit));
    }
}

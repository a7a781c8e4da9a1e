//! Relational logic with integers and past and future LTL.
//!
//! A term is a formula or a relation. A numeric term is a unary relation whose value is a *number*: it stays one
//! through calls, `let`, conditionals and comparisons, and becomes an atom only where a set is needed. A set
//! becomes a number, by adding up its integer atoms, wherever a number is needed. There are no cast nodes.

use rustc_hash::FxHashMap;

use crate::{Arena, FieldId, FunctionId, SigId, Span, VarId, id_type};

id_type!(
    /// A term in [`Terms`]. Children have smaller ids than their parents.
    TermId
);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    // Relations.
    /// A signature, the built-in ones included.
    Sig(SigId),
    Field(FieldId),
    /// A parameter, or a variable of a quantifier, comprehension, `sum` or `let`.
    Var(VarId),
    /// The empty relation of this arity.
    Empty(u32),
    /// The identity on `univ`.
    Iden,
    /// A string atom; the text has no quotes or escapes.
    Str(String),
    /// The successor relation on the integer atoms.
    IntNext,
    Unary(UnaryOp, TermId),
    Binary(BinaryOp, TermId, TermId),
    /// The operand's value in the next state.
    Prime(TermId),
    Comprehension(Vec<Decl>, TermId),
    /// Under [`crate::Time::Path`]: each snapshot atom, followed by the operand's value in that atom's state.
    History(TermId),

    // Numbers.
    Number(i64),
    /// The least integer atom.
    IntMin,
    /// The greatest integer atom.
    IntMax,
    Count(TermId),
    /// The sum of a set's integer atoms; a number is its own sum.
    SumOf(TermId),
    Sum(Vec<Decl>, TermId),
    Arithmetic(ArithmeticOp, TermId, TermId),

    // Formulas.
    Bool(bool),
    Not(TermId),
    And(Vec<TermId>),
    Or(Vec<TermId>),
    Implies(TermId, TermId),
    Iff(TermId, TermId),
    Compare(CompareOp, TermId, TermId),
    /// `no e`, `some e`, `one e` or `lone e`. Never [`Quantifier::All`].
    Test(Quantifier, TermId),
    /// `e in bound`, for a bound with multiplicities.
    Conforms(TermId, Bound),
    /// The operands are pairwise disjoint.
    Disjoint(Vec<TermId>),
    /// `next` leads from `first`, which has no predecessor, to all of `set`. No atom of `set` is on a cycle; each but
    /// `first` has one predecessor, and each but the one without a successor in `set` has one successor.
    /// The tuples of `next` that do not touch `set` are free.
    TotalOrder {
        set: TermId,
        first: TermId,
        next: TermId,
    },
    Quantified(Quantifier, Vec<Decl>, TermId),
    Temporal(TemporalOp, TermId),
    TemporalBinary(TemporalBinaryOp, TermId, TermId),

    // Either sort.
    /// Condition, then, else.
    If(TermId, TermId, TermId),
    /// Variable, value, body. The value is substituted, so it moves in time with each use; it may be a formula.
    Let(VarId, TermId, TermId),
    /// The arguments are substituted, like the value of a `let`; the parameters' bounds are not enforced.
    Call(FunctionId, Vec<TermId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Transpose,
    Closure,
    ReflexiveClosure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Union,
    Intersection,
    Difference,
    Override,
    Join,
    Product,
    /// `set <: relation`
    Domain,
    /// `relation :> set`
    Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArithmeticOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    /// `>>`, which copies the sign.
    ShiftRight,
    /// `>>>`, which fills with zeros.
    ShiftRightUnsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    In,
    Equal,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    All,
    No,
    Some,
    One,
    Lone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TemporalOp {
    Always,
    Eventually,
    After,
    Historically,
    Once,
    Before,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TemporalBinaryOp {
    Until,
    Releases,
    Since,
    Triggered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Multiplicity {
    Set,
    Lone,
    One,
    Some,
}

/// A bounding expression. Default multiplicities are spelled out: `x: A` is `Of(One, A)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    /// Subsets of the term with this many tuples. Inside an arrow the multiplicity is `Set`.
    Of(Multiplicity, TermId),
    /// `left m -> n right`
    Arrow(Box<Bound>, Multiplicity, Multiplicity, Box<Bound>),
    /// `seq/Int -> lone element`, with indices that start at 0 and have no gap.
    Seq(Box<Bound>),
}

/// `disj x, y: bound`. The variables are first-order when the bound is `Of(One, e)` for a unary `e`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decl {
    pub vars: Vec<VarId>,
    pub disjoint: bool,
    pub bound: Bound,
}

/// The terms of a model. Equal terms from the same place in the source are stored once, so a term is a DAG.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    nodes: Arena<TermId, (Term, Span)>,
    ids: FxHashMap<(Term, Span), TermId>,
}

impl Terms {
    pub fn add(&mut self, term: Term, span: Span) -> TermId {
        *self.ids.entry((term, span)).or_insert_with_key(|node| self.nodes.push(node.clone()))
    }

    pub fn span(&self, id: TermId) -> Span {
        self.nodes[id].1
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = TermId> + use<> {
        self.nodes.ids()
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.nodes[id].0
    }
}

impl Bound {
    /// The expressions in the bound, left to right.
    pub fn terms(&self) -> Vec<TermId> {
        match self {
            Bound::Of(_, term) => vec![*term],
            Bound::Arrow(left, _, _, right) => [left.terms(), right.terms()].concat(),
            Bound::Seq(element) => element.terms(),
        }
    }

    pub fn map_terms(&self, map: &mut impl FnMut(TermId) -> TermId) -> Bound {
        match self {
            Bound::Of(multiplicity, term) => Bound::Of(*multiplicity, map(*term)),
            Bound::Arrow(left, m, n, right) => {
                Bound::Arrow(Box::new(left.map_terms(map)), *m, *n, Box::new(right.map_terms(map)))
            }
            Bound::Seq(element) => Bound::Seq(Box::new(element.map_terms(map))),
        }
    }
}

impl Term {
    /// Whether it is a temporal operator that looks back.
    pub fn is_past(&self) -> bool {
        matches!(
            self,
            Term::Temporal(TemporalOp::Historically | TemporalOp::Once | TemporalOp::Before, _)
                | Term::TemporalBinary(TemporalBinaryOp::Since | TemporalBinaryOp::Triggered, ..)
        )
    }

    /// The operands and the terms in bounds, left to right. The body of a called function is not among them.
    pub fn children(&self) -> Vec<TermId> {
        let mut children = Vec::new();
        self.for_each_child(|child| children.push(child));
        children
    }

    /// Visits [`Term::children`].
    pub fn for_each_child(&self, mut visit: impl FnMut(TermId)) {
        self.map_children(|child| {
            visit(child);
            child
        });
    }

    /// The same node with other variables, where it binds or is one.
    pub fn map_vars(mut self, mut map: impl FnMut(VarId) -> VarId) -> Term {
        match &mut self {
            Term::Var(var) | Term::Let(var, ..) => *var = map(*var),
            Term::Comprehension(decls, _) | Term::Sum(decls, _) | Term::Quantified(_, decls, _) => {
                for var in decls.iter_mut().flat_map(|decl| &mut decl.vars) {
                    *var = map(*var);
                }
            }
            _ => {}
        }
        self
    }

    /// The same node over other children, which `map` sees in the order of [`Term::children`].
    pub fn map_children(&self, mut map: impl FnMut(TermId) -> TermId) -> Term {
        use Term::*;
        let mut term = self.clone();
        match &mut term {
            Sig(_) | Field(_) | Var(_) | Empty(_) | Iden | Str(_) | IntNext | Number(_) | IntMin | IntMax | Bool(_) => {
            }
            Unary(_, a) | Prime(a) | History(a) | Count(a) | SumOf(a) | Not(a) | Test(_, a) | Temporal(_, a) => {
                *a = map(*a);
            }
            Binary(_, a, b)
            | Arithmetic(_, a, b)
            | Implies(a, b)
            | Iff(a, b)
            | Compare(_, a, b)
            | TemporalBinary(_, a, b)
            | Let(_, a, b) => (*a, *b) = (map(*a), map(*b)),
            If(a, b, c) | TotalOrder { set: a, first: b, next: c } => (*a, *b, *c) = (map(*a), map(*b), map(*c)),
            And(terms) | Or(terms) | Disjoint(terms) | Call(_, terms) => {
                for term in terms {
                    *term = map(*term);
                }
            }
            Conforms(a, bound) => (*a, *bound) = (map(*a), bound.map_terms(&mut map)),
            Comprehension(decls, body) | Sum(decls, body) | Quantified(_, decls, body) => {
                for decl in decls.iter_mut() {
                    decl.bound = decl.bound.map_terms(&mut map);
                }
                *body = map(*body);
            }
        }
        term
    }
}

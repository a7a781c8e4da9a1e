//! Many-sorted first-order logic with integers, in which closures and sums are symbols that carry their definitions.
//!
//! Formulas and terms are stored once. A bound variable has the least index above the free variables of its quantifier,
//! so formulas that differ only in the names of bound variables are one formula.

mod build;
mod rewrite;
mod symbols;

use std::ops::{Index, Not};

use alnico_ir::{Arena, id_type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::rewrite::Definitions;
pub use self::symbols::{Meaning, Symbol, SymbolId};

id_type!(
    /// The integers, or the atoms that one top-level signature may have. No sort is empty, though its signature may be.
    Sort
);
id_type!(Term);

/// A node, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Formula(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable {
    pub index: u32,
    pub sort: Sort,
}

pub type Terms = SmallVec<[Term; 4]>;
pub type Variables = SmallVec<[Variable; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    True,
    Holds(SymbolId, Terms),
    Equal(Term, Term),
    Less(Term, Term),
    /// The cheapest conjuncts come first.
    And(Vec<Formula>),
    Iff(Formula, Formula),
    Exists(Variable, Formula),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TermNode {
    Variable(Variable),
    Apply(SymbolId, Terms),
    Number(i64),
    Arithmetic(Operator, Term, Term),
    If(Formula, Term, Term),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Towards zero. Its value for a divisor of zero is left open.
    Divide,
}

/// What is known of a formula or term without looking inside.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// In ascending order.
    pub free: Variables,
    /// How many states ahead it reads, if it reads anything that changes.
    pub ahead: Option<u32>,
    /// A rough measure of the work to evaluate it.
    pub cost: u32,
}

/// A formula or a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Formula(Formula),
    Term(Term),
}

pub struct Logic {
    /// Their names.
    pub sorts: Arena<Sort, String>,
    pub symbols: Arena<SymbolId, Symbol>,
    formulas: Vec<(Node, Facts)>,
    formula_ids: FxHashMap<Node, Formula>,
    terms: Arena<Term, (TermNode, Facts)>,
    term_ids: FxHashMap<TermNode, Term>,
    defined: FxHashMap<(Vec<Sort>, Meaning), SymbolId>,
    /// For a changing symbol, the one that has its value in the next state.
    successors: FxHashMap<SymbolId, SymbolId>,
    /// By a formula and the images of its free variables.
    substituted: FxHashMap<(Formula, Terms), Formula>,
    substituted_terms: FxHashMap<(Term, Terms), Term>,
    /// The nodes and their operands.
    size: usize,
}

impl Sort {
    pub const INTEGERS: Sort = Sort(0);
}

impl Formula {
    pub const TRUE: Formula = Formula(0);
    pub const FALSE: Formula = Formula(1);

    pub fn constant(value: bool) -> Formula {
        Formula::FALSE.negated_if(value)
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn unsigned(self) -> Formula {
        Formula(self.0 & !1)
    }

    pub fn negated_if(self, negate: bool) -> Formula {
        Formula(self.0 ^ u32::from(negate))
    }
}

impl Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        Formula(self.0 ^ 1)
    }
}

impl From<Formula> for Part {
    fn from(formula: Formula) -> Part {
        Part::Formula(formula.unsigned())
    }
}

impl From<Term> for Part {
    fn from(term: Term) -> Part {
        Part::Term(term)
    }
}

/// The node under any negation.
impl Index<Formula> for Logic {
    type Output = Node;

    fn index(&self, formula: Formula) -> &Node {
        &self.formulas[formula.0 as usize / 2].0
    }
}

impl Index<Term> for Logic {
    type Output = TermNode;

    fn index(&self, term: Term) -> &TermNode {
        &self.terms[term].0
    }
}

impl Default for Logic {
    fn default() -> Logic {
        Logic {
            sorts: ["Int".to_owned()].into_iter().collect(),
            symbols: Arena::default(),
            formulas: vec![(Node::True, Facts::default())],
            formula_ids: FxHashMap::default(),
            terms: Arena::default(),
            term_ids: FxHashMap::default(),
            defined: FxHashMap::default(),
            successors: FxHashMap::default(),
            substituted: FxHashMap::default(),
            substituted_terms: FxHashMap::default(),
            size: 0,
        }
    }
}

impl Node {
    fn children(&self) -> SmallVec<[Part; 4]> {
        match self {
            Node::True => SmallVec::new(),
            Node::Holds(_, arguments) => arguments.iter().map(|&argument| argument.into()).collect(),
            Node::Equal(left, right) | Node::Less(left, right) => [*left, *right].map(Part::from)[..].into(),
            Node::And(conjuncts) => conjuncts.iter().map(|&conjunct| conjunct.into()).collect(),
            Node::Iff(left, right) => [*left, *right].map(Part::from)[..].into(),
            Node::Exists(_, body) => [Part::from(*body)][..].into(),
        }
    }
}

impl TermNode {
    fn children(&self) -> SmallVec<[Part; 4]> {
        match *self {
            TermNode::Variable(_) | TermNode::Number(_) => SmallVec::new(),
            TermNode::Apply(_, ref arguments) => arguments.iter().map(|&argument| argument.into()).collect(),
            TermNode::Arithmetic(_, left, right) => [left, right].map(Part::from)[..].into(),
            TermNode::If(condition, then, otherwise) => [condition.into(), then.into(), otherwise.into()][..].into(),
        }
    }
}

impl Logic {
    pub fn facts(&self, part: impl Into<Part>) -> &Facts {
        match part.into() {
            Part::Formula(formula) => &self.formulas[formula.0 as usize / 2].1,
            Part::Term(term) => &self.terms[term].1,
        }
    }

    pub fn mentions(&self, part: impl Into<Part>, variable: Variable) -> bool {
        self.facts(part).free.contains(&variable)
    }

    /// Whether it reads a later state.
    pub fn looks_ahead(&self, formula: Formula) -> bool {
        self.facts(formula).ahead > Some(0)
    }

    pub fn size(&self) -> usize {
        self.size + self.substituted.len()
    }

    pub fn children(&self, part: Part) -> SmallVec<[Part; 4]> {
        match part {
            Part::Formula(formula) => self[formula].children(),
            Part::Term(term) => self[term].children(),
        }
    }

    /// The symbol that it applies, if it is an application.
    pub fn head(&self, part: Part) -> Option<SymbolId> {
        match part {
            Part::Formula(formula) if let Node::Holds(symbol, _) = self[formula] => Some(symbol),
            Part::Term(term) if let TermNode::Apply(symbol, _) = self[term] => Some(symbol),
            _ => None,
        }
    }

    pub fn sort_of(&self, term: Term) -> Sort {
        match self[term] {
            TermNode::Variable(variable) => variable.sort,
            TermNode::Apply(symbol, _) => self.symbols[symbol].result.expect("a term applies a function"),
            TermNode::Number(_) | TermNode::Arithmetic(..) | TermNode::If(..) => Sort::INTEGERS,
        }
    }

    fn intern(&mut self, node: Node) -> Formula {
        if let Some(&known) = self.formula_ids.get(&node) {
            return known;
        }
        let mut facts = self.combined(&node.children());
        match node {
            Node::Holds(symbol, _) => facts.ahead = facts.ahead.max(self.symbols[symbol].ahead),
            Node::Exists(variable, _) => {
                facts.free.retain(|free| *free != variable);
                facts.cost = facts.cost.saturating_mul(8);
            }
            _ => {}
        }
        let formula = Formula(self.formulas.len() as u32 * 2);
        self.formula_ids.insert(node.clone(), formula);
        self.formulas.push((node, facts));
        formula
    }

    fn intern_term(&mut self, node: TermNode) -> Term {
        if let Some(&known) = self.term_ids.get(&node) {
            return known;
        }
        let mut facts = self.combined(&node.children());
        match node {
            TermNode::Variable(variable) => (facts.free, facts.cost) = ([variable][..].into(), 0),
            TermNode::Apply(symbol, _) => facts.ahead = facts.ahead.max(self.symbols[symbol].ahead),
            _ => {}
        }
        let term = self.terms.push((node.clone(), facts));
        self.term_ids.insert(node, term);
        term
    }

    fn combined(&mut self, children: &[Part]) -> Facts {
        self.size += 1 + children.len();
        let mut facts = Facts { cost: 1, ..Facts::default() };
        for child in children.iter().map(|&child| self.facts(child)) {
            facts.free.extend_from_slice(&child.free);
            facts.ahead = facts.ahead.max(child.ahead);
            facts.cost = facts.cost.saturating_add(child.cost);
        }
        facts.free.sort_unstable();
        facts.free.dedup();
        facts
    }
}

/// Variables of these sorts, with the indices from `first`.
pub fn numbered(first: u32, sorts: impl IntoIterator<Item = Sort>) -> Variables {
    (first..).zip(sorts).map(|(index, sort)| Variable { index, sort }).collect()
}

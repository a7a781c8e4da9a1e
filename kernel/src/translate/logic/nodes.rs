//! The nodes of the core logic, each stored once with what is known of it.

use std::ops::Not;

use alnico_ir::{ArithmeticOp, BinaryOp, FieldId, Relation, Span, VarId, id_type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A node, or the negation of a formula node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ref(u32);

id_type!(
    /// An existential variable at the root of the command, which becomes a free static relation.
    SkolemId
);

/// Names a bound variable by how many binders enclose it.
pub type Level = u8;

/// A set of [`Level`]s.
pub type Levels = u128;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    // Sets.
    /// The relation this many states ahead.
    Relation(Relation, u32),
    Skolem(SkolemId),
    Var(Level, u32),
    Empty(u32),
    /// The string atom with this index.
    Str(u32),
    IntNext,
    /// The identity on a set.
    Diagonal(Ref),
    Transpose(Ref),
    Closure(Ref),
    Binary(BinaryOp, Ref, Ref),
    /// Each atom of the binder's set followed by the body's tuples, or alone if the body is a true formula.
    Gather(Binder),
    /// The atom of a number; empty if there is none.
    Atom(Ref),
    History(Ref),

    // Numbers.
    Constant(i64),
    Count(Ref),
    SumOf(Ref),
    Sum(Binder),
    Arithmetic(ArithmeticOp, Ref, Ref),

    // Formulas.
    True,
    And(SmallVec<[Ref; 4]>),
    Iff(Ref, Ref),
    In(Ref, Ref),
    Equal(Ref, Ref),
    Some(Ref),
    Lone(Ref),
    Less(Ref, Ref),
    SameNumber(Ref, Ref),
    /// The number is one of the integer atoms.
    Fits(Ref),
    /// The divisor is not zero.
    Divides(Ref),
    /// Over the atoms of the binder's set.
    All(Binder),
    /// Over the subsets of the binder's set.
    AllSubsets(Binder, VarId),
    After(Ref),
    Until(Ref, Ref),
    Before(Ref),
    Since(Ref, Ref),

    // Formulas of a probe.
    /// Equivalent to its first operand, which says that a hazard occurs. There the constraint beside it is waived.
    /// The second is what that constraint is about.
    Waiver(Ref, Ref, Waived),
    /// True. It stands for a call past the recursion depth.
    CutOff(Span),
    /// A free bit of the state this many ahead, which is set once a waiver has been used.
    Mark(u32),

    /// Any sort.
    If(Ref, Ref, Ref),
}

/// What a [`Node::Waiver`] lets pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Waived {
    /// A formula with an undefined operand.
    Undefined,
    /// An equation between a set and a number that is no atom.
    Equation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binder {
    pub level: Level,
    pub set: Ref,
    pub body: Ref,
}

/// What is known of a node without grounding it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// 0 for formulas and numbers.
    pub arity: u32,
    pub free: Levels,
    /// The free variables that occur under a temporal operator, and so must keep their value over time.
    pub held: Levels,
    /// Its value may differ from state to state.
    pub is_dynamic: bool,
    /// It has a prime or a temporal operator.
    pub looks_away: bool,
    /// It has a temporal operator.
    pub is_temporal: bool,
    pub has_past: bool,
    pub has_history: bool,
    pub has_waiver: bool,
    pub has_quantifier: bool,
    /// A rough measure of the work to ground it.
    pub cost: u32,
    pub parents: u32,
    /// The first place in the source that gave this node.
    pub span: Span,
}

#[derive(Default)]
pub struct Logic {
    nodes: Vec<(Node, Facts)>,
    ids: FxHashMap<Node, Ref>,
    /// The `var` relations.
    dynamic: rustc_hash::FxHashSet<Relation>,
    pub(super) shifted: FxHashMap<Ref, Ref>,
    pub(super) miniscoped: FxHashMap<Ref, Ref>,
    pub(super) strict: FxHashMap<Ref, Ref>,
    pub(super) excused: FxHashMap<Ref, Ref>,
    /// The model's variables over integers, by the set that each ranges over.
    integer_variables: FxHashMap<Ref, Vec<VarId>>,
    /// The place that new nodes are blamed on.
    pub(super) span: Span,
}

/// How a field's declaration limits its tuples.
#[derive(Clone, Copy, Debug)]
pub struct FieldShape {
    pub field: FieldId,
    pub owners: Option<Ref>,
    /// May hold whatever the field does after an owner, which is the variable at level 0, or at all without one.
    pub row: Ref,
    /// Bit `i` says that the other columns of a tuple determine column `i`.
    pub determined: u32,
}

impl Ref {
    pub const TRUE: Ref = Ref(0);
    pub const FALSE: Ref = Ref(1);

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn unsigned(self) -> Ref {
        Ref(self.0 & !1)
    }

    pub fn negated_if(self, negate: bool) -> Ref {
        Ref(self.0 ^ negate as u32)
    }

    fn index(self) -> usize {
        (self.0 >> 1) as usize
    }
}

impl Not for Ref {
    type Output = Ref;

    fn not(self) -> Ref {
        Ref(self.0 ^ 1)
    }
}

impl Node {
    pub fn children(&self) -> SmallVec<[Ref; 4]> {
        let mut children = SmallVec::new();
        self.clone().visit_children(|child| children.push(*child));
        children
    }

    pub(super) fn visit_children(&mut self, mut visit: impl FnMut(&mut Ref)) {
        use Node::*;
        match self {
            Relation(..) | Skolem(_) | Var(..) | Empty(_) | Str(_) | IntNext | Constant(_) | True => {}
            CutOff(_) | Mark(_) => {}
            Diagonal(a) | Transpose(a) | Closure(a) | Atom(a) | History(a) | Count(a) | SumOf(a) | Some(a)
            | Lone(a) | Fits(a) | Divides(a) | After(a) | Before(a) => visit(a),
            Binary(_, a, b)
            | Arithmetic(_, a, b)
            | Iff(a, b)
            | In(a, b)
            | Equal(a, b)
            | Less(a, b)
            | SameNumber(a, b)
            | Waiver(a, b, _)
            | Until(a, b)
            | Since(a, b) => [a, b].into_iter().for_each(visit),
            Gather(binder) | Sum(binder) | All(binder) | AllSubsets(binder, _) => {
                [&mut binder.set, &mut binder.body].into_iter().for_each(visit);
            }
            And(conjuncts) => conjuncts.iter_mut().for_each(visit),
            If(a, b, c) => [a, b, c].into_iter().for_each(visit),
        }
    }

    fn binder(&self) -> Option<Binder> {
        match self {
            Node::Gather(binder) | Node::Sum(binder) | Node::All(binder) | Node::AllSubsets(binder, _) => Some(*binder),
            _ => None,
        }
    }
}

impl Logic {
    pub(super) fn new(dynamic: impl Iterator<Item = Relation>) -> Logic {
        let mut logic = Logic { dynamic: dynamic.collect(), ..Logic::default() };
        logic.intern(Node::True, 0);
        logic
    }

    /// The node under any negation.
    pub fn node(&self, node: Ref) -> &Node {
        &self.nodes[node.index()].0
    }

    pub fn facts(&self, node: Ref) -> &Facts {
        &self.nodes[node.index()].1
    }

    pub fn arity(&self, node: Ref) -> u32 {
        self.facts(node).arity
    }

    /// The model's variables that range over this set and may be integers. Quantifiers that are alike share a node.
    pub fn variables_over(&self, set: Ref) -> impl Iterator<Item = VarId> {
        self.integer_variables.get(&set).into_iter().flatten().copied()
    }

    pub(super) fn note_integer_variable(&mut self, set: Ref, var: VarId) {
        let variables = self.integer_variables.entry(set).or_default();
        if !variables.contains(&var) {
            variables.push(var);
        }
    }

    pub fn widest_arity(&self) -> u32 {
        self.nodes.iter().map(|(_, facts)| facts.arity).max().unwrap_or(0)
    }

    pub(super) fn has_closure(&self) -> bool {
        self.nodes.iter().any(|(node, _)| matches!(node, Node::Closure(_)))
    }

    pub fn literals(&self) -> impl Iterator<Item = i64> {
        self.nodes.iter().filter_map(|(node, _)| if let Node::Constant(value) = node { Some(*value) } else { None })
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn intern(&mut self, node: Node, arity: u32) -> Ref {
        if let Some(&known) = self.ids.get(&node) {
            return known;
        }
        let facts = self.derive_facts(&node, arity);
        let id = Ref(self.nodes.len() as u32 * 2);
        self.ids.insert(node.clone(), id);
        self.nodes.push((node, facts));
        id
    }

    fn derive_facts(&mut self, node: &Node, arity: u32) -> Facts {
        let mut facts = Facts { arity, cost: 1, span: self.span, ..Facts::default() };
        let binder = node.binder();
        for (position, child) in node.children().into_iter().enumerate() {
            let child = &mut self.nodes[child.index()].1;
            child.parents += 1;
            let (visible, repeats) = match binder {
                Some(binder) if position == 1 => (!(1 << binder.level), 4),
                _ => (Levels::MAX, 1),
            };
            facts.free |= child.free & visible;
            facts.held |= child.held & visible;
            facts.is_dynamic |= child.is_dynamic;
            facts.looks_away |= child.looks_away;
            facts.is_temporal |= child.is_temporal;
            facts.has_history |= child.has_history;
            facts.has_waiver |= child.has_waiver;
            facts.has_past |= child.has_past || matches!(node, Node::Before(_) | Node::Since(..));
            facts.has_quantifier |= child.has_quantifier || binder.is_some();
            facts.cost = facts.cost.saturating_add(child.cost.saturating_mul(repeats));
        }
        match *node {
            Node::Var(level, _) => facts.free = 1 << level,
            Node::Relation(relation, ahead) => {
                facts.is_dynamic = self.dynamic.contains(&relation);
                facts.looks_away = ahead > 0;
            }
            Node::Mark(ahead) => (facts.is_dynamic, facts.looks_away) = (true, ahead > 0),
            Node::Waiver(..) => facts.has_waiver = true,
            Node::History(_) => (facts.is_dynamic, facts.has_history) = (false, true),
            Node::After(_) | Node::Until(..) | Node::Before(_) | Node::Since(..) => {
                (facts.held, facts.is_dynamic, facts.looks_away) = (facts.free, true, true);
                facts.is_temporal = true;
            }
            _ => {}
        }
        facts
    }
}

//! The tree of states, and of what they declare.

use std::sync::{Arc, Mutex};

use alnico_ir::{Arena, id_type};
use alnico_syntax::Span;
use alnico_syntax::ast::{Decl, Expr, Ident};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::make;
use crate::parse::tree::{Reference, When};

/// Each path that the statechart's lookups resolved, and the name in its declaration.
pub type Uses = Arc<Mutex<Vec<(Span, Span)>>>;

id_type!(NodeId);

pub const ROOT: NodeId = NodeId(0);

#[derive(Clone, Debug, Default)]
pub struct Chart {
    /// Parents come before what they hold, and the root first. Around several top-level states it has no name.
    pub nodes: Arena<NodeId, Node>,
    pub(super) constraints: Vec<(NodeId, When, Expr)>,
    pub(super) by_name: FxHashMap<String, Vec<NodeId>>,
    /// Kept only for an editor.
    pub uses: Option<Uses>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: Ident,
    pub comment: Option<String>,
    pub parent: Option<NodeId>,
    /// The path with `_` for `/`.
    pub generated: String,
    /// The replicated states at or above it, outermost first. Their number is its *level*.
    pub copies: Vec<NodeId>,
    pub substates: Vec<NodeId>,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    State { is_default: bool, is_concurrent: bool, index: Option<Ident> },
    Variable { is_env: bool, bound: Expr },
    Buffer { number: usize, element: Ident },
    Event { is_env: bool },
    Pred(Expr),
    Transition(Box<Clauses>),
}

#[derive(Clone, Debug, Default)]
pub struct Clauses {
    pub(super) from: Option<Source>,
    pub(super) goto: Option<Reference>,
    pub(super) on: Option<Reference>,
    pub(super) send: Option<Reference>,
    pub(super) when: Option<Expr>,
    pub(super) action: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    Named(Reference),
    /// One of the states that `from *` stands for.
    Child(NodeId),
}

impl Kind {
    pub fn is_state(&self) -> bool {
        matches!(self, Kind::State { .. })
    }

    pub fn is_event(&self) -> bool {
        matches!(self, Kind::Event { .. })
    }

    pub fn is_transition(&self) -> bool {
        matches!(self, Kind::Transition(_))
    }

    /// A variable or a buffer.
    pub fn has_value(&self) -> bool {
        matches!(self, Kind::Variable { .. } | Kind::Buffer { .. })
    }

    pub fn is_env(&self) -> bool {
        matches!(self, Kind::Variable { is_env: true, .. } | Kind::Event { is_env: true })
    }

    pub fn is_concurrent(&self) -> bool {
        matches!(self, Kind::State { is_concurrent: true, .. })
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Kind::State { .. } => "state",
            Kind::Variable { .. } => "variable",
            Kind::Buffer { .. } => "buffer",
            Kind::Event { .. } => "event",
            Kind::Pred(_) => "predicate",
            Kind::Transition(_) => "transition",
        }
    }
}

impl Node {
    pub fn level(&self) -> usize {
        self.copies.len()
    }

    pub fn is_leaf(&self) -> bool {
        self.kind.is_state() && self.substates.is_empty()
    }

    pub fn index(&self) -> Option<&Ident> {
        if let Kind::State { index, .. } = &self.kind { index.as_ref() } else { None }
    }
}

impl std::ops::Index<NodeId> for Chart {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Chart {
    pub fn all(&self, is_wanted: fn(&Kind) -> bool) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().filter(move |(_, node)| is_wanted(&node.kind)).map(|(id, _)| id)
    }

    /// Without concurrency each step is a big step.
    pub fn is_flat(&self) -> bool {
        self.all(Kind::is_concurrent).next().is_none()
    }

    /// The node and the states around it, innermost first.
    pub fn upward(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| self[*node].parent)
    }

    pub fn encloses(&self, outer: NodeId, inner: NodeId) -> bool {
        self.upward(inner).contains(&outer)
    }

    pub fn common_ancestor(&self, a: NodeId, b: NodeId) -> NodeId {
        let (mut a, mut b) = (a, b);
        while a != b {
            (a, b) = (self[a.max(b)].parent.unwrap_or(ROOT), a.min(b));
        }
        a
    }

    pub fn leaves(&self, state: NodeId) -> Vec<NodeId> {
        match &self[state].substates[..] {
            [] => vec![state],
            substates => substates.iter().flat_map(|substate| self.leaves(*substate)).collect(),
        }
    }

    /// The substates that are entered with a state: one plain state, or all the regions.
    pub fn default_alternative(&self, state: NodeId) -> Vec<NodeId> {
        let substates = &self[state].substates;
        let marked = substates.iter().filter(|id| matches!(self[**id].kind, Kind::State { is_default: true, .. }));
        Some(marked.copied().collect_vec()).filter(|marked| !marked.is_empty()).unwrap_or_else(|| substates.clone())
    }

    /// The path from below the root, which is how traces and messages name things.
    pub fn label(&self, node: NodeId) -> String {
        let below_root = self.upward(node).filter(|id| *id != ROOT || node == ROOT).collect_vec();
        below_root.iter().rev().map(|id| &self[*id].name.text).join("/")
    }

    /// The variable for the index of a replicated state.
    pub fn parameter(&self, replicated: NodeId) -> String {
        let name = &self[replicated].name.text;
        let namesakes = self[replicated].copies.iter().filter(|outer| self[**outer].name.text == *name).count();
        format!("this{name}{}", "\"".repeat(namesakes - 1))
    }

    /// The signature that a replicated state has a copy for each atom of.
    pub fn domain(&self, replicated: NodeId) -> Expr {
        Expr::name(self[replicated].index().expect("a replicated state").clone())
    }

    /// A declaration for each index of a node.
    pub fn parameters(&self, node: NodeId) -> Vec<Decl> {
        self[node].copies.iter().map(|copy| make::decl(&self.parameter(*copy), self.domain(*copy))).collect()
    }

    /// The variables of [`Chart::parameters`].
    pub fn arguments(&self, node: NodeId) -> Vec<Expr> {
        self[node].copies.iter().map(|copy| make::name(&self.parameter(*copy))).collect()
    }

    /// `outer`, and then every value of the node's remaining indices.
    pub fn completed(&self, node: NodeId, outer: &[Expr]) -> Vec<Expr> {
        let inner = self[node].copies.iter().skip(outer.len()).map(|copy| self.domain(*copy));
        outer.iter().take(self[node].level()).cloned().chain(inner).collect()
    }
}

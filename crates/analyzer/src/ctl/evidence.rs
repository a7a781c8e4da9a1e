//! The paths that show why a formula has its value.
//!
//! That there is a path is shown by one, and what is asked of its states by further paths that branch off there (Clarke,
//! Jha, Lu and Veith, LICS 2002). That there is none cannot be shown, so a branch ends in the state of which it is said.

use alnico_dash::ctl::Operator;
use alnico_ir::{Atom, Span, VarId, with_stack};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::labels::{Label, Labeller};
use crate::Fault;

/// The most branches of a tree that are kept.
const MOST_BRANCHES: usize = 6;

/// How many states along paths are looked at for further branches.
const MOST_FORKS: usize = 20;

/// One way through a tree, from its root.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Branch {
    pub states: Vec<u32>,
    pub loop_to: Option<usize>,
    pub claim: Option<Claim>,
    /// How many of its legs were each sought as a shortest way.
    searches: usize,
}

/// The innermost part of the formula that a branch is about.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Claim {
    pub span: Span,
    pub value: bool,
    /// In the branch.
    pub position: usize,
    pub bindings: Vec<(VarId, Atom)>,
}

/// One branch at least, of which the first says the most.
type Tree = Vec<Branch>;

struct Explainer<'a> {
    labeller: &'a Labeller<'a>,
    forks_left: usize,
    /// Whether no initial state has been settled on yet.
    is_at_root: bool,
}

/// For a label that holds in these initial states. Each branch starts in an initial state.
pub(super) fn tree(labeller: &Labeller, label: &Label, initial: &[u32]) -> Result<Tree, Fault> {
    Explainer { labeller, forks_left: MOST_FORKS, is_at_root: true }.explain(label, true, initial)
}

impl Branch {
    /// A loop is not sought as a shortest one, and the nearest end of one leg need not suit the next.
    pub fn may_be_shortened(&self) -> bool {
        self.loop_to.is_some() && self.states.len() > 1 || self.searches > 1
    }

    fn is_path(&self) -> bool {
        self.states.len() > 1 || self.loop_to.is_some()
    }
}

impl Explainer<'_> {
    /// The label has this value in all of `sources`. The tree starts in whichever gives the shortest path.
    fn explain(&mut self, label: &Label, value: bool, sources: &[u32]) -> Result<Tree, Fault> {
        self.labeller.control.check()?;
        let mut tree = with_stack(|| self.explain_operands(label, value, sources))?;
        tree.truncate(MOST_BRANCHES);
        for branch in tree.iter_mut().filter(|_| !label.span.is_generated()) {
            branch.claim.get_or_insert(Claim { span: label.span, value, position: 0, bindings: Vec::new() });
        }
        Ok(tree)
    }

    fn explain_operands(&mut self, label: &Label, value: bool, sources: &[u32]) -> Result<Tree, Fault> {
        let (graph, steps) = (self.labeller.graph, self.labeller.graph.steps());
        match (label.operator, value, &label.operands[..]) {
            (Operator::Not, _, [p]) => self.explain(p, !value, sources),
            (Operator::And, true, _) | (Operator::Or | Operator::Exists { .. }, false, _) => {
                self.explain_all(label, value, sources)
            }
            (Operator::And, false, _) | (Operator::Or | Operator::Exists { .. }, true, _) => {
                self.explain_one(label, value, sources)
            }
            (Operator::Initially, true, [p]) if self.is_at_root => self.start(p, graph.initial(), sources),
            // What is true of every initial state is shown of one.
            (Operator::Initially, false, [p]) if self.is_at_root => self.below_root(p, false, sources),
            (Operator::Somewhere, true, [p]) if self.is_at_root => self.start(p, graph.states(), sources),
            (Operator::Next, true, [p]) => {
                let targets = having(p, true, steps.successors(sources[0]));
                Ok(after(&sources[..1], self.explain(p, true, &targets)?))
            }
            (Operator::Until, true, [p, q]) => {
                let there = having(q, true, sources);
                if !there.is_empty() {
                    return self.explain(q, true, &there);
                }
                let way = steps.way_to(sources, |state| q.holds[state as usize], |state| p.holds[state as usize]);
                let way = way.expect("the label says that there is one");
                let (before, end) = way.split_at(way.len() - 1);
                let tree = after_search(before, self.explain(q, true, end)?);
                self.with_forks(tree, before, p)
            }
            (Operator::Globally | Operator::Fair, true, operands) => {
                let lasso = steps.lasso(sources[0], &label.holds, &self.labeller.fairness, self.labeller.control)?;
                let tree =
                    vec![Branch { states: lasso.states.clone(), loop_to: Some(lasso.head), claim: None, searches: 0 }];
                match operands {
                    [p] => self.with_forks(tree, &lasso.states, p),
                    _ => Ok(tree),
                }
            }
            _ => Ok(leaf(sources[0])),
        }
    }

    /// Goes on from the nearest of the first `count` states that meets `p`, in the configuration of some source.
    fn start(&mut self, p: &Label, count: usize, sources: &[u32]) -> Result<Tree, Fault> {
        let labeller = self.labeller;
        let configurations: FxHashSet<_> = sources.iter().map(|&source| labeller.configuration(source)).collect();
        let is_start =
            |&state: &u32| p.holds[state as usize] && configurations.contains(&labeller.configuration(state));
        let mut starts = (0..count as u32).filter(is_start).collect_vec();
        let is_initial = |&state: &u32| (state as usize) < labeller.graph.initial();
        starts.truncate(starts.partition_point(is_initial).max(1));
        let way = labeller.graph.path_to(starts[0]);
        Ok(after_search(&way[..way.len() - 1], self.below_root(p, true, &starts)?))
    }

    fn below_root(&mut self, label: &Label, value: bool, sources: &[u32]) -> Result<Tree, Fault> {
        self.is_at_root = false;
        let tree = self.explain(label, value, sources);
        self.is_at_root = true;
        tree
    }

    /// Where one operand settles the value: the one with the shortest path.
    fn explain_one(&mut self, label: &Label, value: bool, sources: &[u32]) -> Result<Tree, Fault> {
        let mut trees = Vec::new();
        for operand in &label.operands {
            let sources = having(operand, value, sources);
            if !sources.is_empty() {
                trees.push(self.explain_operand(label, operand, value, &sources)?);
            }
        }
        Ok(trees.into_iter().min_by_key(|tree| tree[0].states.len()).expect("some operand has the value"))
    }

    /// Where all operands have the value. The last comes first, since it is the conclusion of an implication.
    fn explain_all(&mut self, label: &Label, value: bool, sources: &[u32]) -> Result<Tree, Fault> {
        let (mut tree, mut sources, mut claim) = (Vec::new(), sources.to_vec(), None);
        let mut root = sources[0];
        for operand in label.operands.iter().rev() {
            // Any other path goes on to a fair one too.
            if operand.operator == Operator::Fair && !tree.is_empty() {
                continue;
            }
            let own = self.explain_operand(label, operand, value, &sources)?;
            if own[0].is_path() {
                sources = vec![own[0].states[0]];
                tree.extend(own);
            } else if claim.is_none() {
                (root, claim) = (own[0].states[0], own[0].claim.clone());
                // At the root it may have chosen among the initial states, and the claim is of that one.
                if self.is_at_root && claim.is_some() && tree.is_empty() {
                    sources = vec![root];
                }
            }
        }
        if tree.is_empty() {
            tree = leaf(root);
        }
        if tree[0].claim.is_none() && (!self.is_at_root || tree[0].states[0] == root) {
            tree[0].claim = claim;
        }
        Ok(tree)
    }

    fn explain_operand(&mut self, label: &Label, operand: &Label, value: bool, sources: &[u32]) -> Result<Tree, Fault> {
        let mut tree = self.explain(operand, value, sources)?;
        if let (Operator::Exists { var, .. }, Some(atom)) = (label.operator, operand.atom) {
            for claim in tree.iter_mut().filter_map(|branch| branch.claim.as_mut()) {
                claim.bindings.insert(0, (var, atom));
            }
        }
        Ok(tree)
    }

    /// Adds the paths that `p` asks for in the states of `way`, with which the tree starts.
    fn with_forks(&mut self, mut tree: Tree, way: &[u32], p: &Label) -> Result<Tree, Fault> {
        for position in (0..way.len()).filter(|_| asks_for_a_path(p, true)) {
            if self.forks_left == 0 || tree.len() >= MOST_BRANCHES {
                break;
            }
            self.forks_left -= 1;
            let forks = self.explain(p, true, &way[position..=position])?.into_iter().filter(Branch::is_path);
            tree.extend(after(&way[..position], forks.collect()));
        }
        Ok(tree)
    }
}

/// Whether it may take a path to show that the label has this value.
fn asks_for_a_path(label: &Label, value: bool) -> bool {
    let operands_do = |value| label.operands.iter().any(|operand| with_stack(|| asks_for_a_path(operand, value)));
    match label.operator {
        Operator::Next | Operator::Until | Operator::Globally | Operator::Fair => value,
        Operator::Not => operands_do(!value),
        _ => operands_do(value),
    }
}

fn leaf(state: u32) -> Tree {
    vec![Branch { states: vec![state], loop_to: None, claim: None, searches: 0 }]
}

/// Those of the states in which the label has this value.
fn having(label: &Label, value: bool, states: &[u32]) -> Vec<u32> {
    states.iter().copied().filter(|&state| label.holds[state as usize] == value).collect()
}

/// As [`after`], for a way that is a shortest one to where the tree could start.
fn after_search(way: &[u32], mut tree: Tree) -> Tree {
    for branch in &mut tree {
        branch.searches += usize::from(!way.is_empty());
    }
    after(way, tree)
}

/// The tree, with a way to its root before each branch.
fn after(way: &[u32], mut tree: Tree) -> Tree {
    for branch in &mut tree {
        branch.states.splice(0..0, way.iter().copied());
        branch.loop_to = branch.loop_to.map(|head| head + way.len());
        if let Some(claim) = &mut branch.claim {
            claim.position += way.len();
        }
    }
    tree
}

//! Values, steps and states as every format writes them.

use alnico_ir::{Blame, Choice, Step, TupleSet};
use alnico_syntax::Sources;
use itertools::Itertools;

use crate::Listing;

const MAX_QUOTE_CHARS: usize = 100;

impl Listing {
    /// `{A$0->B$1, A$1->B$0}`, or just `A$0` for one atom when `is_bare`.
    pub fn format(&self, value: &TupleSet, is_bare: bool) -> String {
        match value.atoms() {
            [atom] if is_bare => self.atom_name(*atom).to_owned(),
            _ => format!("{{{}}}", self.named(value).iter().map(|tuple| tuple.join("->")).join(", ")),
        }
    }

    /// `name[x = A$0, y = B$1]`
    pub fn format_step(&self, step: &Step) -> String {
        let mut arguments = step.arguments.iter().map(|it| format!("{} = {}", it.name, self.format(&it.value, true)));
        if step.arguments.is_empty() { step.name.clone() } else { format!("{}[{}]", step.name, arguments.join(", ")) }
    }

    /// The innermost active states of a statechart, each by its path: `System/Node[N$0]/Idle`.
    pub fn active_states(&self, moment: usize) -> Vec<String> {
        let chart = &self.story.chart;
        let is_leaf = |index| chart.iter().all(|state| state.parent != Some(index));
        let leaves = self.story.moments[moment].active.iter().filter(|active| is_leaf(active.index));
        let describe = |active: &alnico_ir::Occurrence| {
            let path: Vec<usize> = std::iter::successors(Some(active.index), |&index| chart[index].parent).collect();
            let mut copies = active.copy.iter();
            let mut parts = path.into_iter().rev().map(|index| &chart[index]).map(|state| {
                match state.replicated_by.as_ref().and_then(|_| copies.next()) {
                    Some(&atom) => format!("{}[{}]", state.name, self.atom_name(atom)),
                    None => state.name.clone(),
                }
            });
            parts.join("/")
        };
        leaves.map(describe).collect()
    }

    /// `name`, or `name[N$0]` for one copy of several.
    pub fn format_choice(&self, choice: &Choice) -> String {
        let copy = choice.copy.iter().map(|&atom| self.atom_name(atom)).join(", ");
        if copy.is_empty() { choice.name.clone() } else { format!("{}[{copy}]", choice.name) }
    }

    /// For a counterexample, the part of the assertion that fails, where, and for which values.
    pub fn violation(&self, sources: &Sources) -> Option<String> {
        let blame = self.story.blame.as_ref()?;
        let text = sources.snippet(blame.span).split_whitespace().join(" ");
        let cut = if text.chars().count() > MAX_QUOTE_CHARS { " ..." } else { "" };
        let verb = match blame {
            Blame { is_undefined: true, .. } => "is undefined",
            Blame { is_true: true, .. } => "holds",
            _ => "is false",
        };
        let state = if self.is_timed() { format!(" in state {}", blame.moment) } else { String::new() };
        let values =
            blame.bindings.iter().map(|it| format!("{} = {}", it.name, self.format(&it.value, true))).join(", ");
        let values = if values.is_empty() { values } else { format!(" for {values}") };
        Some(format!("`{text:.MAX_QUOTE_CHARS$}{cut}` {verb}{state}{values}"))
    }
}

//! Which declaration a path means, seen from a state.

use alnico_syntax::Diagnostic;
use alnico_syntax::ast::Ident;
use itertools::Itertools;

use super::{Chart, Kind, NodeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Only declarations whose indices are all those of the place of use.
    OwnCopy,
    Anywhere,
}

impl Chart {
    /// Of the declarations whose path ends with `path`, the one that shares most of it with `context`.
    pub fn find(
        &self,
        path: &Ident,
        is_wanted: impl Fn(&Kind) -> bool,
        context: NodeId,
        reach: Reach,
    ) -> Result<Option<NodeId>, Diagnostic> {
        let is_reached = |id: &NodeId| reach == Reach::Anywhere || self[context].copies.starts_with(&self[*id].copies);
        let candidates = self.named(&path.text).filter(|id| is_wanted(&self[*id].kind)).filter(is_reached);
        // The common ancestors all lie on the way to `context`, where deeper means declared later.
        self.unique(path, &candidates.max_set_by_key(|id| self.common_ancestor(*id, context)))
    }

    /// For a property, which stands in no state. A path from the root wins over a mere suffix, and that over a path that
    /// skips states.
    pub fn find_from_outside(
        &self,
        path: &Ident,
        is_wanted: impl Fn(&Kind) -> bool,
    ) -> Result<Option<NodeId>, Diagnostic> {
        let lies_along = |id: &NodeId| {
            let mut names = self.upward(*id).map(|outer| self[outer].name.text.as_str());
            path.text.rsplit('/').all(|segment| names.contains(&segment))
        };
        let (suffixes, last) = (self.named(&path.text).collect_vec(), path.text.rsplit('/').next().unwrap_or_default());
        let candidates = self.named(last).filter(|id| is_wanted(&self[*id].kind)).filter(lies_along);
        self.unique(path, &candidates.max_set_by_key(|id| (self.label(*id) == path.text, suffixes.contains(id))))
    }

    pub fn unknown(&self, path: &Ident, noun: &str, is_wanted: fn(&Kind) -> bool) -> Diagnostic {
        let mut error = Diagnostic::error(path.span, format!("there is no {noun} `{}`", path.text));
        let last = path.text.rsplit('/').next().unwrap_or_default();
        let names = self.all(is_wanted).map(|id| self[id].name.text.as_str());
        let near = self.all(is_wanted).find(|id| self[*id].name.text == last).map(|id| self.label(id));
        error.help = match self.named(&path.text).next() {
            Some(other) => Some(format!("`{}` is declared as a {}", self.label(other), self[other].kind.noun())),
            None => (near.as_deref().or_else(|| alnico_alloy::closest(last, names)))
                .map(|near| format!("did you mean `{near}`?")),
        };
        error
    }

    pub fn check_indices(&self, node: NodeId, path: &Ident, given: usize) -> Result<(), Diagnostic> {
        let (level, label) = (self[node].level(), self.label(node));
        if given == level {
            return Ok(());
        }
        let domains =
            self[node].copies.iter().filter_map(|copy| self[*copy].index()).map(|index| &index.text).join(", ");
        let message = match level {
            0 => format!("`{label}` is not replicated, so it takes no index"),
            _ if given == 0 => format!("`{label}` has a copy for each {domains}, so outside them it needs an index"),
            _ => format!("`{label}` takes one index for each of {domains}, but has {given}"),
        };
        let mut error = Diagnostic::error(path.span, message);
        let (owner, last) = label.rsplit_once('/').filter(|_| !self[node].kind.is_state()).unwrap_or((&label, ""));
        let example = format!("{owner}[{}]/{last}", ('i'..).take(level).join(", "));
        error.help = (level > 0).then(|| format!("write `{}`", example.trim_end_matches('/')));
        Err(error)
    }

    /// The declarations whose path ends with these segments.
    pub fn named(&self, path: &str) -> impl Iterator<Item = NodeId> {
        let last = path.rsplit('/').next().unwrap_or_default();
        self.by_name.get(last).into_iter().flatten().copied().filter(move |id| {
            let mut names = self.upward(*id).map(|outer| self[outer].name.text.as_str());
            path.rsplit('/').all(|segment| names.next() == Some(segment))
        })
    }

    fn unique(&self, path: &Ident, best: &[NodeId]) -> Result<Option<NodeId>, Diagnostic> {
        if best.len() <= 1 {
            if let Some(mut uses) = self.uses.as_ref().and_then(|uses| uses.lock().ok()) {
                uses.extend(best.iter().map(|id| (path.span, self[*id].name.span)));
            }
            return Ok(best.first().copied());
        }
        let error = Diagnostic::error(path.span, format!("`{}` is ambiguous here", path.text));
        let point = |error: Diagnostic, id: &NodeId| {
            let text = format!("the {} `{}`", self[*id].kind.noun(), self.label(*id));
            error.with_related(self[*id].name.span, text)
        };
        Err(best.iter().take(4).fold(error, point).with_help("write more of its path"))
    }
}

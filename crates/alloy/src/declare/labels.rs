//! The names that Alloy 6.2 gives to modules. Its reader of instance XML finds signatures by them.
//!
//! They differ from our aliases where an `open` has none of its own, and where a module is opened twice.

use alnico_ir::{Model, ModuleId};
use alnico_syntax::ast::{self, ExprKind, Open, ParagraphKind, UnaryOp};

/// One module opening another, which Alloy then calls `alias`.
pub(super) struct Link {
    pub opener: ModuleId,
    pub alias: String,
    pub module: ModuleId,
}

/// Alloy's aliases for the written opens of a module, and then for the orderings of its enums.
///
/// An open without an alias is `open$N`, after its place in the parser's table, unless its file's name is free.
pub(super) fn aliases(tree: &ast::Module) -> Vec<String> {
    let mut table = vec!["integer".to_owned()];
    let mut entries = Vec::new();
    for open in &tree.opens {
        entries.push((enter(&mut table, own_alias(open)), open.path.text.as_str()));
    }
    for paragraph in &tree.paragraphs {
        if matches!(paragraph.kind, ParagraphKind::Enum { .. }) {
            entries.push((enter(&mut table, None), "util/ordering"));
        } else if has_seq(paragraph) {
            enter(&mut table, Some("seq"));
        }
    }
    let mut aliases = Vec::new();
    for (alias, path) in entries {
        let file = path.rsplit('/').next().unwrap_or_default();
        let is_renamed = alias.contains('$') && is_plain(file) && !table.iter().any(|taken| taken == file);
        aliases.push(if is_renamed { enter(&mut table, Some(file)) } else { alias });
    }
    aliases
}

/// Gives each module the best of its paths from the root.
pub(super) fn assign(model: &mut Model, links: &[Link]) {
    let rank = |label: &str| (label.contains('$'), label.matches('/').count(), label.to_lowercase(), label.to_owned());
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for link in links.iter().filter(|link| link.module != ModuleId::ROOT) {
            let label = match &model.modules[link.opener].label {
                _ if link.opener == ModuleId::ROOT => link.alias.clone(),
                Some(outer) => format!("{outer}/{}", link.alias),
                None => continue,
            };
            let best = &mut model.modules[link.module].label;
            if best.as_ref().is_none_or(|best| rank(&label) < rank(best)) {
                *best = Some(label);
                has_changed = true;
            }
        }
    }
}

fn own_alias(open: &Open) -> Option<&str> {
    let is_bare = open.arguments.is_empty() && is_plain(&open.path.text);
    open.alias.as_ref().or(is_bare.then_some(&open.path)).map(|name| name.text.as_str())
}

fn enter(table: &mut Vec<String>, alias: Option<&str>) -> String {
    let alias = alias.map_or_else(|| format!("open${}", table.len() + 1), str::to_owned);
    if !table.contains(&alias) {
        table.push(alias.clone());
    }
    alias
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_'\"".contains(letter))
}

fn has_seq(paragraph: &ast::Paragraph) -> bool {
    let mut is_found = false;
    for expr in paragraph.expressions() {
        expr.walk(&mut |expr| is_found |= matches!(expr.kind, ExprKind::Unary(UnaryOp::Seq, _)));
    }
    is_found
}

//! A model as an editor sees it.

use std::path::PathBuf;

use alnico_alloy::{Checked, Setup, Symbol, SymbolKind};
use alnico_syntax::{Diagnostic, Loader, Sources, Span};

use crate::Options;
use crate::check::chart::Uses;
use crate::load::load_recording;
use crate::parse::parse;
use crate::parse::tree::{File, Item, State};

/// As much of a model as an editor can use, with its index. Returns `None` only if no file can be read.
pub fn inspect(
    paths: &[PathBuf],
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Checked> {
    let uses = Uses::default();
    let options = Options { is_indexed: true, ..Options::default() };
    let design = load_recording(paths, options, Some(&uses), loader, sources, diagnostics);
    let files: Vec<_> = sources.iter().filter(|(_, file)| paths.contains(&file.path)).map(|(id, _)| id).collect();
    let trees = files.iter().filter_map(|&file| parse(sources, file, &mut Vec::new()));
    let File { module, states } = trees.reduce(File::followed_by).unwrap_or_default();
    let mut outline = alnico_alloy::outline(&module);
    outline.extend(states.iter().map(|state| symbol(state, None)));
    let systems = design.map(|design| design.systems).unwrap_or_default();
    let mut checked = match systems.first() {
        Some(first) => first.checked.clone(),
        // Without a sound statechart, the Alloy part still has its names.
        None => alnico_alloy::check(
            module,
            *files.first()?,
            Setup { is_indexed: true, ..Setup::default() },
            loader,
            sources,
            &mut Vec::new(),
        ),
    };
    let index = checked.index_mut()?;
    let others = systems.iter().skip(1).filter_map(|system| system.checked.index());
    index.references.extend(others.flat_map(|other| &other.references).chain(uses.lock().ok()?.iter()));
    index.outline = outline;
    Some(checked)
}

fn symbol(state: &State, comment: Option<&String>) -> Symbol {
    let mut children = Vec::new();
    for (comment, item) in &state.items {
        let (names, kind) = match item {
            Item::State(inner) => {
                children.push(symbol(inner, comment.as_ref()));
                continue;
            }
            Item::Variables { names, .. } => (&names[..], SymbolKind::Field),
            Item::Events { names, .. } => (&names[..], SymbolKind::Event),
            Item::Transition { name, .. } | Item::Template { name, .. } => {
                (std::slice::from_ref(name), SymbolKind::Action)
            }
            Item::Pred { name, .. } => (std::slice::from_ref(name), SymbolKind::Function),
            Item::Constraint(..) => continue,
        };
        children
            .extend(names.iter().map(|name| Symbol { comment: comment.clone(), ..Symbol::new(name, kind, name.span) }));
    }
    let span = children
        .iter()
        .fold(state.name.span, |span, child: &Symbol| span.to(Span { end: child.span.end.max(span.end), ..span }));
    Symbol { comment: comment.cloned(), children, ..Symbol::new(&state.name, SymbolKind::State, span) }
}

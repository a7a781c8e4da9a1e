//! From paths to one checked system for each method that the commands use.

use std::path::PathBuf;
use std::sync::Arc;

use alnico_alloy::Checker;
use alnico_ir::Command;
use alnico_syntax::ast::{Ident, ParagraphKind, Target};
use alnico_syntax::{Diagnostic, Loader, Sources, Span};
use itertools::Itertools;

use crate::check::chart::{Chart, Uses};
use crate::check::properties::Outline;
use crate::check::scope::misplaced_steps;
use crate::lower::assemble::{Whole, is_ctl_module};
use crate::parse::{parse, tree};
use crate::{Method, System};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// `None` infers it for each command.
    pub method: Option<Method>,
    /// Whether to record names and types for an editor.
    pub is_indexed: bool,
}

/// A checked model.
#[derive(Clone, Debug)]
pub struct Design {
    /// One for each method that some command uses. A model without commands has one, for `electrum`.
    pub systems: Vec<Arc<System>>,
    /// For each command in source order: its system, and its place among that system's commands.
    places: Vec<(usize, usize)>,
}

impl Design {
    pub fn commands(&self) -> impl Iterator<Item = (&Arc<System>, &Command)> {
        self.places.iter().map(|&(system, at)| (&self.systems[system], &self.systems[system].checked.commands[at]))
    }
}

/// Reads the files as one model. Returns `None` exactly when it reports an error.
pub fn load(
    paths: &[PathBuf],
    options: Options,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Design> {
    load_recording(paths, options, None, loader, sources, diagnostics)
}

pub(crate) fn load_recording(
    paths: &[PathBuf],
    options: Options,
    uses: Option<&Uses>,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Design> {
    let mut found = Vec::new();
    let design = load_unsorted(paths, options, uses, loader, sources, &mut found).filter(|_| is_sound(&found));
    found.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
    diagnostics.extend(alnico_syntax::abridged(found.into_iter().unique().collect()));
    design
}

fn load_unsorted(
    paths: &[PathBuf],
    options: Options,
    uses: Option<&Uses>,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Design> {
    let files = paths.iter().filter_map(|path| alnico_alloy::read(path, loader, sources, diagnostics)).collect_vec();
    let mut trees = Vec::new();
    for &file in &files {
        let Some(tree) = parse(sources, file, diagnostics) else { continue };
        if !trees.is_empty() && is_sound(diagnostics) && tree.module.is_empty() && tree.states.is_empty() {
            diagnostics.push(alnico_alloy::no_model(sources, file));
        }
        trees.push(tree);
    }
    let tree::File { mut module, states } = trees.into_iter().reduce(tree::File::followed_by)?;
    if is_sound(diagnostics) && states.is_empty() {
        let start = Span { file: files[0], start: 0, end: sources[files[0]].text.ceil_char_boundary(1) as u32 };
        let help = "a model needs `state Name { ... }`; give a property file after its model";
        diagnostics.push(Diagnostic::error(start, "there is no root state").with_help(help));
    }
    // In an editor the commands may be in a property file that is not open.
    if is_sound(diagnostics) && !options.is_indexed {
        diagnostics.extend(alnico_alloy::unchecked_assertions(&module));
    }
    let mut chart = is_sound(diagnostics).then(|| Chart::declare(states, diagnostics))?;
    chart.uses = uses.cloned();
    let chart = Arc::new(chart);
    let behaviour = is_sound(diagnostics).then(|| Arc::new(chart.behaviour(sources, diagnostics)))?;
    let outline = Outline::new(&mut module.paragraphs, &behaviour);
    diagnostics.extend(outline.errors(&module.paragraphs, &chart, &behaviour));
    if !is_sound(diagnostics) {
        return None;
    }

    let mut commands = Vec::new();
    for (at, paragraph) in module.paragraphs.iter_mut().enumerate() {
        if let ParagraphKind::Command(command) = &mut paragraph.kind {
            // Each method sees only some of the commands, so an unnamed one is numbered here.
            if matches!(command.target, Target::Block(_)) {
                let name = Checker::command_name(command, commands.len());
                command.label = Some(Ident::new(name.text, name.span));
            }
            commands.push(at);
        }
    }
    let opened = module.opens.iter().any(is_ctl_module).then_some(Method::Tcmc);
    let parts = outline.parts(options.method, paths.iter().rev().find_map(|path| Method::of_path(path)).or(opened));
    let Options { is_indexed, .. } = options;
    let whole = Whole {
        module: &module,
        file: files[0],
        chart: &chart,
        behaviour: &behaviour,
        outline: &outline,
        loader,
        is_indexed,
    };
    let declared = Arc::new(outline.declared.clone());
    let (mut systems, mut places) = (Vec::new(), Vec::new());
    for part in &parts {
        let (checked, interface) = whole.check(part, sources, diagnostics).filter(|_| is_sound(diagnostics))?;
        let own = part.paragraphs.iter().filter(|at| commands.binary_search(at).is_ok()).collect_vec();
        for &&at in &own {
            if let ParagraphKind::Command(command) = &module.paragraphs[at].kind {
                diagnostics.extend(misplaced_steps(&command.scope, part.method));
            }
        }
        places.extend(own.into_iter().zip(0..).map(|(at, position)| (at, (systems.len(), position))));
        let system = System::new(checked, part.method, (Arc::clone(&chart), &behaviour), &declared, &interface);
        systems.push(Arc::new(system.map_err(|error| diagnostics.push(error)).ok()?));
    }
    Some(Design { systems, places: places.into_iter().sorted().map(|(_, place)| place).collect() })
}

fn is_sound(diagnostics: &[Diagnostic]) -> bool {
    !diagnostics.iter().any(Diagnostic::is_error)
}

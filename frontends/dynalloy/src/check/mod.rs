//! Tree in, checked routines and commands out.

mod calls;
mod implied;
mod loaded;
pub mod program;
mod routines;

use std::collections::HashMap;

use alnico_alloy::{Checker, Purpose, Setup, Symbol, SymbolKind};
use alnico_ir::{Arena, CommandKind, FileId, Span};
use alnico_syntax::ast::{self as alloy, Expr, ExprKind, Ident, ParagraphKind, Target, UnaryOp};
use alnico_syntax::{Diagnostic, Loader, MAX_DIAGNOSTICS, Severity, Sources};
use itertools::Itertools;

pub use self::loaded::Loaded;
use crate::ast::{self, Body, File};
use crate::program::{Query, Routine, RoutineId, Subject};

type Routines<'t> = HashMap<&'t str, Vec<(RoutineId, &'t ast::Routine)>>;

/// Checks the tree of `file`. After an error the result is good only for an editor's questions.
pub(crate) fn check(
    tree: File,
    file: FileId,
    purpose: Purpose,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Loaded {
    let File { mut module, routines: trees, commands } = tree;
    if purpose == Purpose::Solving && module.is_empty() && trees.is_empty() && commands.is_empty() {
        diagnostics.push(alnico_alloy::no_model(sources, file));
    }
    let blocks = commands
        .iter()
        .filter_map(|command| if let Target::Block(body) = &command.alloy.target { Some(body) } else { None });
    let further: Vec<&Expr> = trees.iter().flat_map(ast::Routine::expressions).chain(blocks).collect();
    supply_constants(&mut module, &further);
    let mut found = Vec::new();
    let setup = Setup { further: &further, is_indexed: purpose == Purpose::Editing, ..Setup::default() };
    let mut alloy = alnico_alloy::check(module, file, setup, loader, sources, &mut found);
    if let Some(relation) = alloy.model.relations().find(|&relation| alloy.model.is_var(relation)) {
        let error = Diagnostic::error(alloy.model.name(relation).span, "DynAlloy has no `var` signatures or fields");
        found.push(error.with_help("make it a parameter of the program"));
    }
    let (mut routines, mut queries) = (Arena::default(), Vec::new());
    if alloy.is_declared_whole() {
        let mut checker = alloy.checker(sources, &mut found);
        routines = check_routines(&mut checker, sources, &trees);
        let by_name = (0..).map(RoutineId).zip(&trees).into_group_map_by(|(_, tree)| tree.name.text.as_str());
        queries = commands
            .iter()
            .enumerate()
            .map(|(position, command)| query(&mut checker, &by_name, command, position))
            .collect();
    }
    if commands.is_empty() && alloy.is_declared_whole() {
        queries = implied::commands(&mut alloy, &routines);
    }
    if let Some(index) = alloy.index_mut() {
        index.outline.extend(trees.iter().map(symbol));
        index.outline.extend(
            commands
                .iter()
                .enumerate()
                .map(|(position, command)| Symbol::of_command(&command.alloy, position, command.span)),
        );
    }
    diagnostics.append(&mut found);
    Loaded { alloy, routines, commands: queries }
}

impl From<alnico_ir::Command> for Query {
    fn from(command: alnico_ir::Command) -> Query {
        Query {
            name: command.name.clone(),
            kind: command.kind,
            expect: command.expect,
            subject: Subject::Alloy(command),
        }
    }
}

fn symbol(tree: &ast::Routine) -> Symbol {
    let kind = if matches!(tree.body, Body::Assertion { .. }) { SymbolKind::Assertion } else { SymbolKind::Action };
    Symbol { comment: tree.comment.clone(), ..Symbol::new(&tree.name, kind, tree.span) }
}

/// A routine's errors fail the commands that reach it, so for the file they are warnings.
fn check_routines(checker: &mut Checker, sources: &Sources, trees: &[ast::Routine]) -> Arena<RoutineId, Routine> {
    let first = checker.diagnostics.len();
    let mut routines = routines::check_all(checker, sources, trees);
    calls::link(checker, &mut routines);
    // Past the limit on work nothing was checked, and that stays an error.
    let is_checked = checker.spend(0, Span::default());
    for diagnostic in checker.diagnostics[first..].iter_mut().filter(|diagnostic| is_checked && diagnostic.is_error()) {
        diagnostic.severity = Severity::Warning;
        diagnostic.message += "; a command that reaches this fails";
    }
    routines
}

fn query(checker: &mut Checker, by_name: &Routines, command: &ast::Command, position: usize) -> Query {
    let ast::Command { alloy, lurs, comment, .. } = command;
    let Target::Named(target) = &alloy.target else { return checker.command(alloy, position, comment.clone()).into() };
    let named = || by_name.get(target.text.as_str()).into_iter().flatten().copied();
    let mut fitting = named().filter(|(_, tree)| matches!(tree.body, Body::Assertion { .. }) == alloy.is_check);
    let Some((routine, tree)) = fitting.next() else {
        let first = checker.diagnostics.len();
        let command = checker.command(alloy, position, comment.clone());
        if let Some(error) = checker.diagnostics[first..].iter_mut().find(|error| error.span == target.span) {
            let near =
                alnico_alloy::closest(&target.text, by_name.keys().copied().take_while(|_| first < MAX_DIAGNOSTICS));
            let misuse =
                named().next().map(|_| "`run` takes an action or a program, and `check` an assertion".to_owned());
            error.help = misuse.or(near.map(|near| format!("did you mean `{near}`?"))).or(error.help.take());
        }
        return command.into();
    };
    if let Some((_, other)) = fitting.next() {
        let error = Diagnostic::error(
            target.span,
            format!("`{}` is declared more than once, so a command cannot name it", target.text),
        );
        checker.diagnostics.push(error.with_related(tree.name.span, "here").with_related(other.name.span, "and here"));
    }
    checker.refer(target.span, tree.name.span);
    let (scopes, _) = checker.scopes(&alloy.scope);
    checker.warn_of_unsolved(alloy, &scopes);
    Query {
        name: alnico_ir::Name { comment: comment.clone(), ..Checker::command_name(alloy, position) },
        kind: if alloy.is_check { CommandKind::Check } else { CommandKind::Run },
        expect: alloy.expect,
        subject: Subject::Routine { routine, scopes, lurs: *lurs },
    }
}

/// Classic files use `TruePred` and `FalsePred` without declaring them.
fn supply_constants(module: &mut alloy::Module, further: &[&Expr]) {
    let nowhere = Span::default();
    let truth = Expr::new(ExprKind::Block(Vec::new()), nowhere);
    for (name, body) in [("TruePred", truth.clone()), ("FalsePred", Expr::unary(UnaryOp::Not, truth, nowhere))] {
        let mut is_used = false;
        for expr in module.paragraphs.iter().flat_map(alloy::Paragraph::expressions).chain(further.iter().copied()) {
            expr.walk(&mut |expr| is_used |= matches!(&expr.kind, ExprKind::Name(used) if used.text == name));
        }
        let declares = |paragraph: &alloy::Paragraph| matches!(&paragraph.kind, ParagraphKind::Function(function) if function.name.text == name);
        if is_used && !module.paragraphs.iter().any(declares) {
            let function =
                alloy::Function { name: Ident::new(name, nowhere), parameters: Vec::new(), result: None, body };
            module.paragraphs.push(alloy::Paragraph::new(ParagraphKind::Function(function), nowhere));
        }
    }
}

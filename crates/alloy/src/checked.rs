//! The way in: a root module becomes a checked model.

use std::path::Path;

use alnico_ir::{Command, CommandKind, FileId, Model, Name, Span, Term, TermId, Type, VarId};
use alnico_syntax::grammar::{self, Grammar};
use alnico_syntax::{Diagnostic, Loader, Sources, ast, lex};

use crate::Setup;
use crate::checker::{Checker, Environment};
use crate::declare::Modules;
use crate::index::Index;

/// A model with the names of its modules. After an error it is good only for an editor's questions.
#[derive(Clone, Debug)]
pub struct Checked {
    pub model: Model,
    /// Those of the root module.
    pub commands: Vec<Command>,
    environment: Environment,
}

/// What a model is loaded for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// There is a result exactly when there is no error.
    Solving,
    /// There is a result whatever the errors, from the paragraphs that could be read.
    Editing,
}

/// Reads the file at `path`, and gives it to a notation's two stages.
pub fn load<Tree, Loaded>(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
    purpose: Purpose,
    parse: impl FnOnce(&Sources, FileId, &mut Vec<Diagnostic>) -> Tree,
    check: impl FnOnce(Tree, FileId, &mut Sources, &mut Vec<Diagnostic>) -> Loaded,
) -> Option<Loaded> {
    let has_error = |found: &[Diagnostic]| found.iter().any(Diagnostic::is_error);
    let mut found = Vec::new();
    let loaded = read(path, loader, sources, &mut found).and_then(|file| {
        let tree = parse(sources, file, &mut found);
        match has_error(&found) {
            false => Some(check(tree, file, sources, &mut found)),
            // A paragraph that could not be read makes an error of every name that it declares.
            true => (purpose == Purpose::Editing).then(|| check(tree, file, sources, &mut Vec::new())),
        }
    });
    let loaded = loaded.filter(|_| purpose == Purpose::Editing || !has_error(&found));
    diagnostics.append(&mut alnico_syntax::abridged(found));
    loaded
}

/// Reads a model's root file, or says why it cannot be read.
pub fn read(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<FileId> {
    let refuse = |error| {
        diagnostics.push(Diagnostic::error(Span::default(), format!("cannot read {}: {error}", path.display())))
    };
    sources.load(loader, path).map_err(refuse).ok()
}

/// Opens the modules that `root`, the tree of `file`, needs and checks them all.
pub fn check(
    root: ast::Module,
    file: FileId,
    setup: Setup,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Checked {
    // Dropping the tallest tree takes a few megabytes of stack.
    alnico_stack::with_stack_of(4 << 20, || {
        let mut model = Model::default();
        let index = setup.is_indexed.then(|| Index { outline: crate::outline::outline(&root), ..Index::default() });
        let mut environment = Environment { index, ..Environment::default() };
        let mut found = Vec::new();
        let modules = Modules::open(root, file, setup, loader, sources, &mut model, &mut environment, &mut found);
        // A module that is missing would make an error of every name that it declares.
        let is_whole = !found.iter().any(Diagnostic::is_error);
        let mut commands = Vec::new();
        if is_whole {
            commands = Checker::new(&mut model, &mut environment, sources, &mut found).declare_all(&modules, setup);
        }
        found.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
        diagnostics.extend(itertools::Itertools::unique(found.into_iter()));
        Checked { model, commands, environment }
    })
}

impl Checked {
    /// A checker for more text in the root module. What it makes is added to [`Checked::model`].
    pub fn checker<'a>(&'a mut self, sources: &'a Sources, diagnostics: &'a mut Vec<Diagnostic>) -> Checker<'a> {
        Checker::new(&mut self.model, &mut self.environment, sources, diagnostics)
    }

    /// Whether checking came as far as the functions, so that more text can be checked.
    pub fn is_declared_whole(&self) -> bool {
        self.environment.is_declared_whole
    }

    /// Empty unless [`Setup::is_indexed`].
    pub fn index(&self) -> Option<&Index> {
        self.environment.index.as_ref()
    }

    pub fn index_mut(&mut self) -> Option<&mut Index> {
        self.environment.index.as_mut()
    }

    /// The names that the root module may use unqualified, each with a word for what it is.
    pub fn visible_names(&self) -> Vec<(&str, &'static str)> {
        let names = self.environment.names.all_visible(alnico_ir::ModuleId::ROOT);
        names.map(|(name, entity)| (name, entity.kind(&self.model))).collect()
    }

    /// `run {}`, which stands in when a model has no command.
    pub fn default_command(&mut self) -> Command {
        let formula = self.model.generate(Term::Bool(true));
        let (sources, mut diagnostics) = (Sources::default(), Vec::new());
        let time = self.checker(&sources, &mut diagnostics).time_of(formula, None);
        let name = Name::new("Default", Span::default());
        Command { name, kind: CommandKind::Run, formula, scopes: Default::default(), time, expect: None }
    }

    /// Checks a formula or expression typed at a prompt. `names` are further locals, such as atoms and skolems.
    pub fn check_expression(
        &mut self,
        text: &str,
        names: &[(String, VarId)],
        sources: &mut Sources,
    ) -> Result<(TermId, Type), Vec<Diagnostic>> {
        let file = sources.add("input", text);
        let mut diagnostics = Vec::new();
        let tokens = lex(&sources[file].text, file, self.environment.dialect, &mut diagnostics);
        let expr = grammar::parse(&Grammar::default().expr, &tokens, self.environment.dialect, &mut diagnostics);
        self.check_parsed(expr, names, sources, diagnostics)
    }

    /// [`Checked::check_expression`] for a notation that parses the text itself, with what that gave cause to say.
    pub fn check_parsed(
        &mut self,
        expr: Option<alnico_syntax::ast::Expr>,
        names: &[(String, VarId)],
        sources: &Sources,
        mut diagnostics: Vec<Diagnostic>,
    ) -> Result<(TermId, Type), Vec<Diagnostic>> {
        let mut checker = self.checker(sources, &mut diagnostics);
        for (name, var) in names.iter() {
            checker.bind(name, *var);
        }
        let checked = expr.and_then(|expr| checker.any(&expr));
        diagnostics.retain(Diagnostic::is_error);
        checked.filter(|_| diagnostics.is_empty()).ok_or(diagnostics)
    }
}

//! Makes one copy of each module per list of arguments, and gives its signatures their ids.
//!
//! An argument may be declared by a module that is not yet opened, so an `open` waits until its arguments are known.
//! Where every `open` waits, one may supply the argument itself. Its copy is made early and gets its arguments later.

use std::collections::VecDeque;
use std::rc::Rc;

use alnico_ir::{Arena, FileId, Model, Module, ModuleId, Name, Sig, SigId, SigKind, Span};
use alnico_syntax::ast::{self, ExprKind, Ident, Open, ParagraphKind, UnaryOp};
use alnico_syntax::{Diagnostic, Loader, Sources};
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::Files;
use super::labels::{self, Link};
use super::naming::{declared_twice, name_of};
use crate::checker::{Environment, Frame, Place};
use crate::names::{Entity, Opened, builtin_sig};
use crate::{Checker, Setup};

/// How many copies of modules a model may have.
pub const MAX_MODULES: usize = 1000;

const INTEGERS: &str = "util/integer";

#[derive(Default)]
pub(crate) struct Modules {
    pub trees: Arena<ModuleId, Rc<ast::Module>>,
    /// The signatures that `sig` paragraphs declare, each with the position of its paragraph.
    pub sigs: Vec<(SigId, usize)>,
    /// The arguments of `exactly` parameters, and where they are written.
    pub exact: Vec<(SigId, Span)>,
    pub uses_meta: bool,
}

struct Opener<'a> {
    modules: Modules,
    files: Files<'a>,
    model: &'a mut Model,
    environment: &'a mut Environment,
    diagnostics: &'a mut Vec<Diagnostic>,
    copies: FxHashMap<(FileId, Vec<SigId>), ModuleId>,
    pending: VecDeque<Pending>,
    links: Vec<Link>,
    /// The copies that do not have their arguments yet.
    early: Vec<(ModuleId, Pending)>,
}

struct Pending {
    opener: ModuleId,
    file: FileId,
    open: Open,
    alias: String,
    /// The alias in Alloy.
    label: String,
}

impl Modules {
    #[expect(clippy::too_many_arguments, reason = "the arguments of `check`, and what it fills")]
    pub fn open(
        root: ast::Module,
        file: FileId,
        setup: Setup,
        loader: &dyn Loader,
        sources: &mut Sources,
        model: &mut Model,
        environment: &mut Environment,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Modules {
        environment.is_electrum = root.is_electrum;
        environment.dialect = root.dialect;
        let files = Files::new(file, root, setup.library, loader, sources);
        let (modules, copies, pending, links, early) = Default::default();
        let mut opener = Opener { modules, files, model, environment, diagnostics, copies, pending, links, early };
        let further: Vec<_> =
            setup.variables.iter().map(|decl| &decl.bound).chain(setup.further.iter().copied()).collect();
        opener.declare_root_parameters(file);
        opener.fill(ModuleId::ROOT, file, &further);
        opener.open_all();
        labels::assign(opener.model, &opener.links);
        opener.modules
    }

    pub fn paragraphs(&self) -> impl Iterator<Item = (ModuleId, &ast::Paragraph)> {
        self.trees.iter().flat_map(|(module, tree)| tree.paragraphs.iter().map(move |paragraph| (module, paragraph)))
    }
}

impl Opener<'_> {
    fn open_all(&mut self) {
        self.open_those_with_known_arguments();
        while let Some(supplier) = self.take_likeliest_supplier() {
            if self.has_right_arity(&supplier)
                && let Some(module) = self.add_copy(&supplier)
            {
                self.fill(module, supplier.file, &[]);
                self.link(&supplier, module);
                self.early.push((module, supplier));
            }
            self.open_those_with_known_arguments();
        }
        self.report_unknown_arguments();
        for module in self.model.modules.ids() {
            self.environment.names.refresh(module);
        }
    }

    fn open_those_with_known_arguments(&mut self) {
        self.bind_early_copies();
        let mut waiting = 0;
        while waiting < self.pending.len()
            && let Some(next) = self.pending.pop_front()
        {
            if let Ok(arguments) = self.arguments(&next) {
                self.instantiate(&next, arguments);
                self.bind_early_copies();
                waiting = 0;
            } else {
                self.pending.push_back(next);
                waiting += 1;
            }
        }
    }

    /// An `open` of a file that declares a wanted name, or else of one of the user's, which may open such a file.
    fn take_likeliest_supplier(&mut self) -> Option<Pending> {
        let waiting = self.pending.iter().chain(self.early.iter().map(|(_, pending)| pending));
        let arguments = waiting.flat_map(|pending| &pending.open.arguments);
        let wanted: FxHashSet<&str> = arguments.filter_map(|argument| argument.text.rsplit('/').next()).collect();
        let supplies = |pending: &Pending| {
            let tree = self.files.tree(pending.file);
            tree.paragraphs.iter().flat_map(sig_names).any(|name| wanted.contains(name.text.as_str()))
        };
        let is_users = |pending: &Pending| !self.files.sources[pending.file].is_builtin;
        let position = self.pending.iter().position(supplies).or_else(|| self.pending.iter().position(is_users))?;
        self.pending.remove(position)
    }

    /// Gives the early copies the arguments that are known by now. A copy comes after its opener, whose parameters it
    /// may be given.
    fn bind_early_copies(&mut self) {
        for (module, pending) in std::mem::take(&mut self.early) {
            match self.arguments(&pending) {
                Ok(arguments) => self.bind(module, &pending, arguments),
                Err(_) => self.early.push((module, pending)),
            }
        }
    }

    fn report_unknown_arguments(&mut self) {
        let (unbound, early): (Vec<_>, Vec<_>) = std::mem::take(&mut self.early).into_iter().unzip();
        // Inside a copy without arguments, a parameter is unknown only for that reason.
        let waiting = early.into_iter().chain(std::mem::take(&mut self.pending));
        for pending in waiting.filter(|pending| !unbound.contains(&pending.opener)) {
            if let Err(error) = self.arguments(&pending) {
                self.diagnostics.push(error);
            }
        }
    }

    fn arguments(&mut self, pending: &Pending) -> Result<Vec<SigId>, Diagnostic> {
        if !pending.open.arguments.is_empty() {
            self.environment.names.refresh(pending.opener);
        }
        let mut checker = Checker::new(self.model, self.environment, self.files.sources, self.diagnostics);
        checker.frame = Frame::new(pending.opener, Place::Body);
        pending.open.arguments.iter().map(|argument| checker.find_sig(argument)).collect()
    }

    fn instantiate(&mut self, pending: &Pending, arguments: Vec<SigId>) {
        if !self.has_right_arity(pending) {
            return;
        }
        if let Some(&module) = self.copies.get(&(pending.file, arguments.clone())) {
            self.link(pending, module);
        } else if let Some(module) = self.add_copy(pending) {
            self.bind(module, pending, arguments);
            self.fill(module, pending.file, &[]);
            self.link(pending, module);
        }
    }

    /// If not, that is reported.
    fn has_right_arity(&mut self, Pending { file, open, .. }: &Pending) -> bool {
        let (wanted, given) = (parameters(&self.files.tree(*file)).len(), open.arguments.len());
        if wanted != given {
            let (path, plural) = (&open.path.text, if wanted == 1 { "" } else { "s" });
            let message = format!("`{path}` takes {wanted} signature{plural}, but has {given}");
            self.diagnostics.push(Diagnostic::error(open.path.span, message));
        }
        wanted == given
    }

    /// A new copy, without arguments or declarations. Past the limit there is an error instead.
    fn add_copy(&mut self, Pending { file, open, .. }: &Pending) -> Option<ModuleId> {
        if self.model.modules.len() >= MAX_MODULES {
            self.pending.clear();
            let message = format!("the model has more than the limit of {MAX_MODULES} copies of modules");
            self.diagnostics.push(Diagnostic::error(open.path.span, message));
            return None;
        }
        let is_library = self.files.sources[*file].is_builtin;
        Some(self.model.modules.push(Module { path: open.path.text.clone(), is_library, ..Module::default() }))
    }

    /// Lets the parameters of a copy stand for its arguments.
    fn bind(&mut self, module: ModuleId, Pending { file, open, .. }: &Pending, arguments: Vec<SigId>) {
        let tree = self.files.tree(*file);
        for ((parameter, &argument), written) in parameters(&tree).iter().zip(&arguments).zip(&open.arguments) {
            self.name_sig(module, &parameter.name.text, parameter.name.span, argument, true);
            if parameter.is_exact {
                self.modules.exact.push((argument, written.span));
            }
        }
        if self.copies.insert((*file, arguments.clone()), module).is_some() {
            let message = format!("`{}` is opened twice with arguments that wait for each other", open.path.text);
            self.diagnostics.push(Diagnostic::error(open.path.span, message).with_help("open it once"));
        }
        self.model.modules[module].arguments = arguments;
    }

    /// Makes a copy visible to the module that opens it.
    fn link(&mut self, pending: &Pending, module: ModuleId) {
        let Pending { opener, file, ref open, ref alias, ref label } = *pending;
        self.links.push(Link { opener, alias: label.clone(), module });
        let tree = self.files.tree(file);
        // A module goes by its first path from the root, unless the root opens it too.
        let known_opener = self.model.modules[module].opened_by;
        if known_opener.is_none() || opener == ModuleId::ROOT && known_opener != Some(opener) {
            let prefix =
                if opener == ModuleId::ROOT { String::new() } else { self.model.modules[opener].alias.clone() + "/" };
            self.model.modules[module].alias = prefix + alias;
            self.model.modules[module].opened_by = Some(opener);
        }
        if let Some(index) = &mut self.environment.index {
            index.references.push((
                open.path.span,
                tree.header.as_ref().map_or(Span { file, start: 0, end: 1 }, |header| header.name.span),
            ));
        }
        self.environment.names.add_open(opener, Opened { alias: alias.clone(), module, is_private: open.is_private });
    }

    /// Nothing gives the root arguments, so its parameters are signatures of its own.
    fn declare_root_parameters(&mut self, file: FileId) {
        for parameter in parameters(&self.files.tree(file)) {
            let sig = Sig::new(Name::new(&parameter.name.text, parameter.name.span), SigKind::TopLevel);
            self.add_sig(Sig { is_exact: parameter.is_exact, ..sig });
        }
    }

    /// Declares the signatures of a new copy, and queues its opens.
    fn fill(&mut self, module: ModuleId, file: FileId, further: &[&ast::Expr]) {
        let tree = self.files.tree(file);
        self.modules.trees.push(tree.clone());
        self.environment.names.add_module();
        for (position, paragraph) in tree.paragraphs.iter().enumerate() {
            self.add_sigs(module, position, paragraph);
        }
        let opens = self.opens_of(&tree, file, further);
        if let Some(excess) = opens.get(MAX_MODULES) {
            let message = format!("a module may have at most the limit of {MAX_MODULES} opens");
            return self
                .diagnostics
                .push(Diagnostic::error(excess.arguments.first().unwrap_or(&excess.path).span, message));
        }
        let aliases = self.aliases(&opens);
        let mut labels = labels::aliases(&tree).into_iter();
        for (open, alias) in opens.into_iter().zip(aliases) {
            let label = labels.next().unwrap_or_else(|| alias.clone());
            match self.files.open(file, &open.path, self.diagnostics) {
                Ok(file) => self.pending.push_back(Pending { opener: module, file, open, alias, label }),
                // Only `util/integer` and what it opens can fail to open `util/integer`.
                Err(_) if open.path.span.is_generated() && open.path.text == INTEGERS => {}
                Err(error) => self.diagnostics.push(error),
            }
        }
    }

    fn add_sigs(&mut self, module: ModuleId, position: usize, paragraph: &ast::Paragraph) {
        let plain = |name| Sig::new(name_of(name, module, paragraph), SigKind::TopLevel);
        match &paragraph.kind {
            ParagraphKind::Sig(sig) => {
                let multiplicity = crate::expr::multiplicity(sig.multiplicity.unwrap_or(ast::Multiplicity::Set));
                for name in &sig.names {
                    let id = self.add_sig(Sig {
                        multiplicity,
                        is_abstract: sig.is_abstract,
                        is_var: sig.is_var,
                        ..plain(name)
                    });
                    self.modules.sigs.push((id, position));
                }
            }
            ParagraphKind::Enum { name, constants } => {
                if constants.is_empty() {
                    self.diagnostics.push(Diagnostic::error(name.span, "an enum needs at least one constant"));
                }
                let kind = SigKind::Extends(self.add_sig(Sig { is_abstract: true, is_enum: true, ..plain(name) }));
                for constant in constants {
                    let mut sig =
                        Sig { kind: kind.clone(), multiplicity: alnico_ir::Multiplicity::One, ..plain(constant) };
                    sig.name.comment = None;
                    self.add_sig(sig);
                }
            }
            _ => {}
        }
    }

    fn add_sig(&mut self, sig: Sig) -> SigId {
        let Name { text, module, span, is_private, .. } = sig.name.clone();
        let id = self.model.sigs.push(sig);
        self.name_sig(module, &text, span, id, is_private);
        id
    }

    fn name_sig(&mut self, module: ModuleId, name: &str, span: Span, sig: SigId, is_private: bool) {
        match self.environment.names.own(module, name, |_| true).first() {
            Some(Entity::Sig(earlier)) => {
                self.diagnostics.push(declared_twice(name, span, self.model.sigs[*earlier].name.span))
            }
            _ => self.environment.names.add(module, name, Entity::Sig(sig), is_private),
        }
    }

    /// The written opens, then those that enums, sequences and integers imply.
    fn opens_of(&mut self, tree: &ast::Module, file: FileId, further: &[&ast::Expr]) -> Vec<Open> {
        let implied = |path: &str, arguments, alias| Open {
            path: Ident::new(path, Span::default()),
            arguments,
            alias,
            is_private: false,
        };
        let mut opens = tree.opens.clone();
        for paragraph in &tree.paragraphs {
            if let ParagraphKind::Enum { name, .. } = &paragraph.kind {
                opens.push(implied("util/ordering", vec![Ident::new(format!("this/{}", name.text), name.span)], None));
            }
        }
        let mut uses_seq = false;
        for expr in tree.paragraphs.iter().flat_map(ast::Paragraph::expressions).chain(further.iter().copied()) {
            expr.walk(&mut |expr| match &expr.kind {
                ExprKind::Unary(UnaryOp::Seq, _) => uses_seq = true,
                ExprKind::Name(name) | ExprKind::Global(name) => {
                    self.modules.uses_meta |= name.text.contains('$');
                    uses_seq |= name.text.starts_with("seq/") && builtin_sig(&name.text).is_none();
                }
                _ => {}
            });
        }
        if uses_seq {
            opens.push(implied("util/sequniv", Vec::new(), Some(Ident::new("seq", Span::default()))));
        }
        let source = &self.files.sources[file];
        if !(source.is_builtin && source.path.ends_with("util/integer.als")) {
            opens.push(implied(INTEGERS, Vec::new(), None));
        }
        opens
    }

    /// An open without an alias gets the last segment of its path, numbered if another has taken that.
    fn aliases<'o>(&mut self, opens: &'o [Open]) -> Vec<String> {
        let mut taken: FxHashMap<String, &Open> = FxHashMap::default();
        let identity = |open: &Open| {
            std::iter::once(&open.path).chain(&open.arguments).map(|name| name.text.clone()).collect::<Vec<_>>()
        };
        for (open, alias) in opens.iter().filter_map(|open| Some((open, open.alias.as_ref()?))) {
            if let Some(earlier) =
                taken.insert(alias.text.clone(), open).filter(|earlier| identity(earlier) != identity(open))
            {
                let error = Diagnostic::error(alias.span, format!("two modules have the alias `{}`", alias.text));
                self.diagnostics.push(error.with_related(earlier.path.span, "the other"));
            }
        }
        let mut number = 1;
        let mut alias_of = |open: &'o Open| {
            let Open { alias: None, path, .. } = open else { return open.alias.clone().unwrap_or_default().text };
            let segment = path.text.rsplit('/').next().unwrap_or_default();
            let mut alias = segment.to_owned();
            while taken.get(&alias).is_some_and(|other| identity(other) != identity(open)) {
                number += 1;
                alias = format!("{segment}_{number}");
            }
            taken.insert(alias.clone(), open);
            alias
        };
        opens.iter().map(&mut alias_of).collect()
    }
}

fn parameters(tree: &ast::Module) -> &[ast::ModuleParameter] {
    tree.header.as_ref().map_or(&[], |header| &header.parameters)
}

fn sig_names(paragraph: &ast::Paragraph) -> Vec<&Ident> {
    match &paragraph.kind {
        ParagraphKind::Sig(sig) => sig.names.iter().collect(),
        ParagraphKind::Enum { name, constants } => constants.iter().chain([name]).collect(),
        _ => Vec::new(),
    }
}

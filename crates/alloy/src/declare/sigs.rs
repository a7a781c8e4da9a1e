//! The hierarchy of signatures, and their facts.

use alnico_ir::{Arena, Id, SigFact, SigId, SigKind, Span};
use alnico_syntax::Diagnostic;
use alnico_syntax::ast::{self, Ident, ParagraphKind, Parents};

use super::Modules;
use crate::Checker;
use crate::checker::Place;
use crate::index::label;
use crate::names::{Entity, builtin_sig};
use crate::types::Ty;

/// How long a chain of `extends` and `in` may be.
pub const MAX_HIERARCHY_DEPTH: u32 = 200;

/// Signatures with their paragraphs, each after its parents.
pub(super) type Declared<'m> = Vec<(SigId, &'m ast::Sig)>;

impl Checker<'_> {
    /// The one signature that a name means.
    pub(crate) fn find_sig(&mut self, name: &Ident) -> Result<SigId, Diagnostic> {
        if let Some(sig) = builtin_sig(&name.text) {
            return Ok(sig);
        }
        match self.environment.names.lookup(self.frame.module, &name.text, |entity| matches!(entity, Entity::Sig(_)))[..]
        {
            [Entity::Sig(sig)] => {
                self.refer(name.span, self.model.sigs[sig].name.span);
                Ok(sig)
            }
            [Entity::Sig(first), Entity::Sig(second), ..] => {
                let (first, second) = (label(self.model, first), label(self.model, second));
                let error = Diagnostic::error(name.span, format!("`{}` may be `{first}` or `{second}`", name.text));
                Err(error.with_help("qualify it with a module's alias or `this/`"))
            }
            _ => Err(self.unknown("signature", name)),
        }
    }

    /// Gives each signature its parents and its type. After an error there is no hierarchy to check the rest against.
    pub(super) fn arrange_sigs<'m>(&mut self, modules: &'m Modules) -> Option<Declared<'m>> {
        let mut trees: Arena<SigId, Option<&ast::Sig>> = self.model.sigs.ids().map(|_| None).collect();
        for &(id, position) in &modules.sigs {
            let module = self.model.sigs[id].name.module;
            if let ParagraphKind::Sig(tree) = &modules.trees[module].paragraphs[position].kind {
                self.enter(module, Place::Body);
                self.model.sigs[id].kind = self.sig_kind(&tree.parents).unwrap_or(SigKind::TopLevel);
                trees[id] = Some(tree);
            }
        }
        for &(sig, span) in &modules.exact {
            self.make_exact(sig, span);
        }
        let mut order = Vec::new();
        let mut depths: Arena<SigId, Option<u32>> = self.model.sigs.ids().map(|_| None).collect();
        for sig in self.model.sigs.ids() {
            self.place_after_parents(sig, &mut Vec::new(), &mut depths, &mut order)?;
        }
        self.environment.sig_types = self.model.sigs.ids().map(|sig| Ty::of(&[sig])).collect();
        for sig in self.model.sigs.values().skip(SigId::STRING.index() + 1) {
            self.environment.hierarchy.parents.push(if let SigKind::Extends(parent) = sig.kind {
                parent
            } else {
                SigId::UNIV
            });
        }
        for &sig in &order {
            self.check_parents(sig);
        }
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            return None;
        }
        Some(order.into_iter().filter_map(|sig| Some((sig, trees[sig]?))).collect())
    }

    pub(super) fn define_sig_facts(&mut self, sigs: &Declared) {
        for (sig, fact) in sigs.iter().filter_map(|(sig, tree)| Some((*sig, tree.fact.as_ref()?))) {
            let this = self.enter_sig(sig, Place::SigBody(sig));
            self.model.sigs[sig].fact = Some(SigFact { this, body: self.formula(fact) });
        }
    }

    /// Starts checking inside a signature, and returns the variable `this`.
    pub(super) fn enter_sig(&mut self, sig: SigId, place: Place) -> alnico_ir::VarId {
        let name = &self.model.sigs[sig].name;
        let this = Ident::new("this", name.span);
        self.enter(name.module, place);
        self.push_variable(&this, &self.environment.sig_types[sig].clone())
    }

    fn sig_kind(&mut self, parents: &Parents) -> Option<SigKind> {
        let mut find = |name: &Ident| self.find_sig(name).map_err(|error| self.report(error)).ok();
        match parents {
            Parents::None => None,
            Parents::Extends(parent) => find(parent).filter(|&parent| parent != SigId::UNIV).map(SigKind::Extends),
            Parents::In(names) | Parents::Equal(names) => {
                let is_equal = matches!(parents, Parents::Equal(_));
                Some(SigKind::Subset { parents: names.iter().filter_map(find).collect(), is_equal })
            }
        }
    }

    fn make_exact(&mut self, sig: SigId, span: Span) {
        if self.model.sigs[sig].is_var {
            let message =
                format!("`{}` is `var`, so it cannot be passed for an `exactly` parameter", label(self.model, sig));
            self.report(
                Diagnostic::error(span, message).with_help("pass a static signature, and declare a `var` subset of it"),
            );
        }
        self.model.sigs[sig].is_exact |= matches!(self.model.sigs[sig].kind, SigKind::TopLevel | SigKind::Extends(_));
    }

    fn parents(&self, sig: SigId) -> Vec<SigId> {
        match &self.model.sigs[sig].kind {
            SigKind::Builtin | SigKind::TopLevel => Vec::new(),
            SigKind::Extends(parent) => vec![*parent],
            SigKind::Subset { parents, .. } => parents.clone(),
        }
    }

    /// Adds `sig` to `order` after its ancestors and returns its depth. `below` holds the descendants on the way here.
    fn place_after_parents(
        &mut self,
        sig: SigId,
        below: &mut Vec<SigId>,
        depths: &mut Arena<SigId, Option<u32>>,
        order: &mut Vec<SigId>,
    ) -> Option<u32> {
        if depths[sig].is_some() {
            return depths[sig];
        }
        let span = self.model.sigs[sig].name.span;
        if below.contains(&sig) {
            self.error(span, format!("`{}` is its own ancestor", label(self.model, sig)));
            return None;
        }
        let mut depth = if below.len() as u32 > MAX_HIERARCHY_DEPTH { u32::MAX } else { 0 };
        below.push(sig);
        for parent in if depth == 0 { self.parents(sig) } else { Vec::new() } {
            depth = depth.max(self.place_after_parents(parent, below, depths, order)? + 1);
        }
        below.pop();
        if depth > MAX_HIERARCHY_DEPTH {
            self.error(
                span,
                format!("the hierarchy is deeper than the limit of {MAX_HIERARCHY_DEPTH} signatures here"),
            );
            return None;
        }
        order.push(sig);
        depths[sig] = Some(depth);
        depths[sig]
    }

    fn check_parents(&mut self, id: SigId) {
        let sig = &self.model.sigs[id];
        let (span, is_var, is_extension) = (sig.name.span, sig.is_var, matches!(sig.kind, SigKind::Extends(_)));
        let problem = match &sig.kind {
            SigKind::Extends(parent) => match &self.model.sigs[*parent] {
                parent if matches!(parent.kind, SigKind::Builtin | SigKind::Subset { .. }) => {
                    Some(format!("`{}` cannot be extended; write `in` to declare a subset of it", parent.name.text))
                }
                parent if parent.is_enum && sig.multiplicity != alnico_ir::Multiplicity::One => {
                    Some(format!("only a `one sig` can extend the enum `{}`", parent.name.text))
                }
                _ => None,
            },
            SigKind::Subset { parents, .. } => {
                let environment = &mut *self.environment;
                let merge = |ty, parent: &SigId| environment.hierarchy.merge(ty, &environment.sig_types[*parent]);
                environment.sig_types[id] = parents.iter().fold(Ty::default(), merge);
                sig.is_abstract.then(|| "a subset signature cannot be abstract".to_owned())
            }
            SigKind::Builtin | SigKind::TopLevel => None,
        };
        self.enter(sig.name.module, Place::Body);
        if let Some(message) = problem {
            self.error(span, message);
        }
        self.note_type(span, &self.environment.sig_types[id].clone());
        for parent in self.parents(id) {
            let (parent_name, parent_is_var) = (label(self.model, parent), self.model.sigs[parent].is_var);
            if !is_var && parent_is_var {
                self.warn(Diagnostic::warning(
                    span,
                    format!("this signature is static, so its atoms can never leave `{parent_name}`"),
                ));
            } else if is_var && !parent_is_var && is_extension {
                let message = format!("this signature cannot change, since it extends the static `{parent_name}`");
                self.warn(Diagnostic::warning(span, message).with_help("write `in` for a subset that changes"));
            }
        }
    }
}

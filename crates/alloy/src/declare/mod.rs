//! Paragraphs, checked in the order in which they may depend on one another.

mod commands;
mod fields;
mod files;
mod functions;
mod labels;
mod meta;
mod modules;
mod naming;
mod sigs;

use alnico_ir::{Command, ModuleId, Name, Paragraph, Span};
use alnico_syntax::ast::{self, ParagraphKind};

pub use self::modules::MAX_MODULES;
pub(crate) use self::modules::Modules;
use self::naming::{declared_twice, name_of};
pub use self::sigs::MAX_HIERARCHY_DEPTH;
use crate::checker::{Frame, Place};
use crate::names::Entity;
use crate::{Checker, Setup};

impl Checker<'_> {
    /// Checks every paragraph of every module, and returns the root's commands.
    pub(crate) fn declare_all(&mut self, modules: &Modules, setup: Setup) -> Vec<Command> {
        let Some(sigs) = self.arrange_sigs(modules) else { return Vec::new() };
        self.declare_macros(modules);
        self.declare_fields(&sigs, false);
        self.declare_free_fields(setup.variables);
        let functions = self.declare_functions(modules);
        self.declare_fields(&sigs, true);
        if modules.uses_meta {
            self.declare_meta();
        }
        self.define_functions(&functions);
        self.define_sig_facts(&sigs);
        self.declare_facts(modules);
        self.reject_circular_fields();
        self.environment.is_declared_whole = true;
        self.environment.is_temporal = self.has_temporal_declarations();
        self.enter(ModuleId::ROOT, Place::Body);
        let paragraphs = modules.trees[ModuleId::ROOT].paragraphs.iter();
        let commands = paragraphs.filter_map(|paragraph| match &paragraph.kind {
            ParagraphKind::Command(command) => Some((command, paragraph.comment.clone())),
            _ => None,
        });
        commands.enumerate().map(|(position, (command, comment))| self.command(command, position, comment)).collect()
    }

    fn enter(&mut self, module: ModuleId, place: Place) {
        self.frame = Frame::new(module, place);
    }

    fn declare_facts(&mut self, modules: &Modules) {
        for (module, paragraph) in modules.paragraphs() {
            let (ParagraphKind::Fact { name, body } | ParagraphKind::Assert { name, body }) = &paragraph.kind else {
                continue;
            };
            self.enter(module, Place::Body);
            let keyword = Span { end: body.span.start.max(paragraph.span.start), ..paragraph.span };
            let name = name_of(&name.clone().unwrap_or(ast::Ident::new("", keyword)), module, paragraph);
            let checked = Paragraph { body: self.formula(body), name };
            if matches!(paragraph.kind, ParagraphKind::Fact { .. }) {
                self.model.facts.push(checked);
                continue;
            }
            if !checked.name.text.is_empty() {
                self.add_unique(&checked.name, Entity::Assertion(self.model.assertions.len()));
            }
            self.model.assertions.push(checked);
        }
    }

    /// Declares a macro or assertion, of which a module may have only one by each name.
    fn add_unique(&mut self, name: &Name, entity: Entity) {
        let is_same_kind = |other| std::mem::discriminant(&other) == std::mem::discriminant(&entity);
        let earlier = match self.environment.names.own(name.module, &name.text, is_same_kind).first() {
            Some(Entity::Macro(id)) => self.environment.macros[*id].1.name.span,
            Some(Entity::Assertion(id)) => self.model.assertions[*id].name.span,
            _ => return self.environment.names.add(name.module, &name.text, entity, name.is_private),
        };
        self.report(declared_twice(&name.text, name.span, earlier));
    }
}

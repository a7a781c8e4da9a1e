//! The state shared by every stage of checking, and what a front end may ask of it.

use std::rc::Rc;
use std::sync::Arc;

use alnico_ir::{Arena, Decl, FieldId, FunctionId, Model, ModuleId, SigId, Span, Term, TermId, Type, VarId, Variable};
use alnico_syntax::{Diagnostic, Dialect, Sources, ast};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expr::{MAX_WORK, Node};
use crate::index::Index;
use crate::names::Names;
use crate::types::{Hierarchy, Ty};

/// What is known about the declarations, beyond the model itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Environment {
    pub names: Names,
    pub hierarchy: Hierarchy,
    pub sig_types: Arena<SigId, Ty>,
    pub field_types: Arena<FieldId, Ty>,
    pub signatures: Arena<FunctionId, Signature>,
    pub macros: Vec<(ModuleId, Arc<ast::Macro>)>,
    /// `sig$` and `field$`, where they exist.
    pub meta_roots: Vec<SigId>,
    pub dialect: Dialect,
    pub is_electrum: bool,
    /// Whether the declarations and facts alone make every command temporal.
    pub is_temporal: bool,
    pub is_declared_whole: bool,
    /// The signatures whose scope has been said to rise, with their size, since many commands may share the cause.
    pub raised_scopes: FxHashSet<(SigId, u32)>,
    pub index: Option<Index>,
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub parameters: Vec<(VarId, Ty)>,
    pub result: Ty,
    /// Whether the result's bound mentions a parameter, so that its type depends on the arguments.
    pub is_generic: bool,
}

/// Checks text in one module. It reports to the diagnostics that it was made with and goes on after an error.
pub struct Checker<'a> {
    pub model: &'a mut Model,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub(crate) environment: &'a mut Environment,
    pub(crate) sources: &'a Sources,
    pub(crate) frame: Frame,
    /// The steps taken so far, which macros and overloading could make exponential.
    pub(crate) work: u32,
    /// While a reading of a name is only tried, nothing is recorded for it.
    pub(crate) is_trial: bool,
    /// The penalties of the readings picked so far.
    pub(crate) penalty: u32,
    /// For each `let` whose body is being checked, its value and the part of its type that can matter to some use.
    pub(crate) let_values: FxHashMap<VarId, (Rc<Node>, Ty)>,
}

/// Where an expression stands.
pub(crate) struct Frame {
    pub module: ModuleId,
    pub place: Place,
    pub locals: Vec<Local>,
    pub macro_depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Body,
    /// The parameters and result of a function.
    Signature,
    FieldBound(SigId),
    /// A signature's fact, or the value of one of its defined fields.
    SigBody(SigId),
}

pub(crate) struct Local {
    pub name: String,
    pub span: Span,
    pub value: Value,
    pub is_used: bool,
}

pub(crate) enum Value {
    Var(VarId, Ty),
    /// The argument of a macro, or the atom that a quantifier over meta atoms is expanded for.
    Node(Rc<Node>),
}

impl Frame {
    pub fn new(module: ModuleId, place: Place) -> Frame {
        Frame { module, place, locals: Vec::new(), macro_depth: 0 }
    }
}

impl<'a> Checker<'a> {
    /// Checks a formula.
    pub fn formula(&mut self, expr: &ast::Expr) -> TermId {
        let node = self.infer(expr);
        self.resolve_formula(&node)
    }

    /// Checks a set, relation or number. `expected` picks among overloaded names and is not enforced.
    pub fn relation(&mut self, expr: &ast::Expr, expected: Option<&Type>) -> Option<(TermId, Type)> {
        let node = self.infer(expr);
        let value = match expected {
            Some(expected) if self.require_relation(&node) => self.resolve(&node, &Ty::from(expected)),
            Some(_) => return None,
            None => self.resolve_relation(&node),
        };
        (!value.ty.is_error()).then(|| (value.term, value.ty.to_ir()))
    }

    /// Checks a formula or a relation.
    pub fn any(&mut self, expr: &ast::Expr) -> Option<(TermId, Type)> {
        let node = self.infer(expr);
        let value = self.resolve(&node, &node.ty);
        (!value.ty.is_error()).then(|| (value.term, value.ty.to_ir()))
    }

    /// Checks declarations and brings their variables into scope, until [`Checker::clear_locals`].
    pub fn declare(&mut self, decls: &[ast::Decl]) -> Vec<Decl> {
        decls.iter().map(|decl| self.declare_variables(decl)).collect()
    }

    /// Lets `name` stand for a variable of the model.
    pub fn bind(&mut self, name: &str, var: VarId) {
        let Variable { span, ty, .. } = &self.model.vars[var];
        let value = Value::Var(var, Ty::from(ty));
        self.frame.locals.push(Local { name: name.to_owned(), span: *span, value, is_used: true });
    }

    pub fn clear_locals(&mut self) {
        self.frame.locals.clear();
    }

    /// Whether a value of type `value` may be passed for a `parameter`: one arity, and an overlap unless either is empty.
    pub fn fits(&self, value: &Type, parameter: &Type) -> bool {
        self.environment.hierarchy.fits(&Ty::from(value), &Ty::from(parameter))
    }

    /// Whether the root module sees a declaration of this name.
    pub fn is_declared(&self, name: &str) -> bool {
        !self.environment.names.lookup(ModuleId::ROOT, name, |_| true).is_empty()
    }

    /// Notes, for an editor, that the name at `usage` was declared at `definition`.
    pub fn refer(&mut self, usage: Span, definition: Span) {
        if let Some(index) = self.environment.index.as_mut().filter(|_| !self.is_trial && !definition.is_generated()) {
            index.references.push((usage, definition));
        }
    }

    /// Counts steps against [`crate::MAX_WORK`], and says whether to go on.
    pub fn spend(&mut self, steps: usize, span: Span) -> bool {
        let work = self.work.saturating_add(steps.try_into().unwrap_or(u32::MAX));
        if work > MAX_WORK {
            let message = format!("with this, checking the model takes more than the limit of {MAX_WORK} steps");
            let help = "macros, overloaded names and unions of many signatures multiply the steps";
            self.report(Diagnostic::error(span, message).with_help(help));
        }
        self.work = work;
        work <= MAX_WORK
    }

    pub(crate) fn new(
        model: &'a mut Model,
        environment: &'a mut Environment,
        sources: &'a Sources,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Checker<'a> {
        let (frame, let_values) = (Frame::new(ModuleId::ROOT, Place::Body), FxHashMap::default());
        Checker { model, diagnostics, environment, sources, frame, work: 0, is_trial: false, penalty: 0, let_values }
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        // Past the limit on work every expression is abandoned, and what follows from that is no news.
        if self.work <= MAX_WORK {
            self.diagnostics.push(diagnostic);
        }
    }

    /// A macro or a library module is written for any types, so what is odd in one use of it is no mistake.
    pub(crate) fn wants_warnings(&self) -> bool {
        !self.is_trial && self.frame.macro_depth == 0 && !self.model.modules[self.frame.module].is_library
    }

    pub(crate) fn warn(&mut self, warning: Diagnostic) {
        if self.wants_warnings() && !warning.span.is_generated() {
            self.report(warning);
        }
    }

    pub(crate) fn note_type(&mut self, span: Span, ty: &Ty) {
        if let Some(index) = self.environment.index.as_mut().filter(|_| !self.is_trial && !ty.is_error()) {
            index.types.push((span, ty.to_ir()));
        }
    }

    pub(crate) fn term(&mut self, term: Term, span: Span) -> TermId {
        self.model.terms.add(term, span)
    }

    /// Makes a variable and brings it into scope.
    pub(crate) fn push_variable(&mut self, name: &ast::Ident, ty: &Ty) -> VarId {
        let var = self.model.vars.push(Variable { name: name.text.clone(), span: name.span, ty: ty.to_ir() });
        self.push_local(name, Value::Var(var, ty.clone()));
        self.note_type(name.span, ty);
        var
    }

    pub(crate) fn push_local(&mut self, name: &ast::Ident, value: Value) {
        self.frame.locals.push(Local { name: name.text.clone(), span: name.span, value, is_used: false });
    }

    pub(crate) fn describe(&self, ty: &Ty) -> String {
        let arities = ty.arities().map(|arity| crate::describe_type(self.model, &ty.of_arity(arity).to_ir()));
        let parts: Vec<String> = arities.map(|text| format!("`{text}`")).collect();
        if parts.is_empty() { "a formula".to_owned() } else { parts.join(" or ") }
    }
}

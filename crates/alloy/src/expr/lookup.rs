//! The readings of a name.

use std::rc::Rc;

use alnico_ir::{FieldId, FunctionId, SigId, SigKind, Span, Term};
use alnico_syntax::Diagnostic;
use alnico_syntax::ast::Ident;

use super::{Call, Callee, Kind, Node};
use crate::Checker;
use crate::checker::{Place, Value};
use crate::names::{Entity, builtin_sig, closest};
use crate::types::Ty;

/// Past this many diagnostics nobody reads the suggestions, which take a search of all names.
const MAX_SUGGESTIONS: usize = 100;

impl Checker<'_> {
    /// `is_global` is for `@name`, which skips locals, macros and the implicit `this`.
    pub(super) fn infer_name(&mut self, name: &Ident, is_global: bool) -> Rc<Node> {
        if !self.spend(self.frame.locals.len() / 64, name.span) {
            return Node::error(name.span);
        }
        if !is_global && let Some(local) = self.local(&name.text, name.span) {
            return local;
        }
        if let Some(builtin) = builtin(&name.text, name.span) {
            return builtin;
        }
        let found = self.environment.names.lookup(self.frame.module, &name.text, |_| true);
        if !self.spend(found.len(), name.span) {
            return Node::error(name.span);
        }
        let mut macros =
            found.iter().filter_map(|entity| if let Entity::Macro(id) = entity { Some(*id) } else { None });
        if !is_global && let Some(id) = macros.next() {
            if macros.next().is_some() {
                self.error(name.span, format!("several modules have a macro `{}`; qualify it", name.text));
                return Node::error(name.span);
            }
            self.refer(name.span, self.environment.macros[id].1.name.span);
            return self.expand(id, Vec::new(), name.span);
        }
        let mut readings = Vec::new();
        for &entity in &found {
            match entity {
                Entity::Sig(sig) => readings.push(self.sig_node(sig, name.span)),
                Entity::Field(field) => readings.extend(self.field_reading(field, is_global, name.span)),
                Entity::Function(function) => self.function_readings(function, name.span, &mut readings),
                Entity::Macro(_) | Entity::Assertion(_) => {}
            }
        }
        match readings.is_empty() {
            true => self.fallback(name),
            false => self.choice(name.span, readings, name.span),
        }
    }

    pub(super) fn sig_node(&self, sig: SigId, span: Span) -> Rc<Node> {
        leaf(Term::Sig(sig), self.model.sigs[sig].name.span, &self.environment.sig_types[sig], span, 0)
    }

    fn local(&mut self, name: &str, span: Span) -> Option<Rc<Node>> {
        let local = self.frame.locals.iter_mut().rev().find(|local| local.name == name)?;
        local.is_used = true;
        Some(match &local.value {
            Value::Var(var, ty) => leaf(Term::Var(*var), local.span, ty, span, 0),
            Value::Node(node) => {
                let (node, definition) = (node.clone(), local.span);
                self.refer(span, definition);
                node
            }
        })
    }

    fn field_reading(&mut self, id: FieldId, is_global: bool, span: Span) -> Option<Rc<Node>> {
        let field = &self.model.fields[id];
        let whole = |penalty| leaf(Term::Field(id), field.name.span, &self.environment.field_types[id], span, penalty);
        let (Place::FieldBound(sig) | Place::SigBody(sig)) = self.frame.place else { return Some(whole(0)) };
        if !field.owner.is_some_and(|owner| self.inherits(sig, owner.sig)) {
            return matches!(self.frame.place, Place::SigBody(_)).then(|| whole(1));
        }
        let whole = whole(0);
        if is_global || whole.ty.is_error() {
            return Some(whole);
        }
        let this = self.local("this", span)?;
        Some(self.join(this, whole, span))
    }

    /// Whether `sig` has the fields of `ancestor`, through `extends` or `in`.
    fn inherits(&self, sig: SigId, ancestor: SigId) -> bool {
        let (mut pending, mut seen) = (vec![sig], Vec::new());
        while let Some(next) = pending.pop().filter(|_| !seen.contains(&ancestor)) {
            if !seen.contains(&next) {
                seen.push(next);
                match &self.model.sigs[next].kind {
                    SigKind::Extends(parent) => pending.push(*parent),
                    SigKind::Subset { parents, .. } => pending.extend(parents),
                    SigKind::Builtin | SigKind::TopLevel => {}
                }
            }
        }
        seen.contains(&ancestor)
    }

    fn function_readings(&mut self, function: FunctionId, span: Span, readings: &mut Vec<Rc<Node>>) {
        if matches!(self.frame.place, Place::Signature | Place::FieldBound(_)) {
            return;
        }
        let signature = &self.environment.signatures[function];
        if signature.result.is_error() || signature.parameters.iter().any(|(_, ty)| ty.is_error()) {
            return readings.push(Node::error(span));
        }
        if let Place::SigBody(sig) = self.frame.place
            && let Some((_, first)) = signature.parameters.first()
            && self.environment.hierarchy.overlap(first, &self.environment.sig_types[sig])
            && let Some(this) = self.local("this", span)
        {
            readings.push(self.call(Call { function, arguments: vec![this], name: span }, span, 1));
        }
        readings.push(self.call(Call { function, arguments: Vec::new(), name: span }, span, 0));
    }

    /// A name that nothing visible declares.
    fn fallback(&mut self, name: &Ident) -> Rc<Node> {
        match name.text.as_str() {
            "disjoint" => Node::new(Kind::Partial(Callee::Disjoint, Vec::new()), Ty::default(), name.span),
            "sig$" | "field$" | "static$" | "var$" => self.finish(Term::Empty(1), Ty::empty(1), name.span),
            _ => {
                let error = self.unknown("name", name);
                self.report(error);
                Node::error(name.span)
            }
        }
    }

    /// The error for a `name` that is no `kind` of declaration, with the likely reason.
    pub(crate) fn unknown(&self, kind: &str, name: &Ident) -> Diagnostic {
        let mut error = Diagnostic::error(name.span, format!("cannot find the {kind} `{}`", name.text));
        let names = &self.environment.names;
        let visible = names.lookup(self.frame.module, &name.text, |_| true);
        let last = name.text.rsplit('/').next().unwrap_or_default();
        error.help = match (visible.first(), self.frame.place) {
            (Some(Entity::Function(_)), Place::Signature | Place::FieldBound(_)) if kind == "name" => {
                Some("a declaration cannot call a function; state this in a fact or in the body".to_owned())
            }
            (Some(Entity::Field(_)), Place::FieldBound(_)) => {
                Some("a field's bound sees only inherited and earlier fields of its signature".to_owned())
            }
            (Some(entity), _) => Some(format!("`{}` is declared by `{}`", name.text, entity.kind(self.model))),
            _ if last == "this" => {
                Some("`this` exists only in a signature and in a function with a receiver".to_owned())
            }
            _ if last != name.text && !names.lookup(self.frame.module, last, |_| true).is_empty() => {
                Some(format!("write `{last}`, or check the alias before it"))
            }
            _ if !names.anywhere(last).is_empty() => {
                Some("it is private to its module, or that is not opened here".to_owned())
            }
            _ if self.diagnostics.len() > MAX_SUGGESTIONS || self.is_trial => None,
            (_, place) => {
                let locals = self.frame.locals.iter().map(|local| local.name.as_str());
                let globals = names.all_visible(self.frame.module).map(|(name, _)| name);
                let near = closest(last, locals.chain(globals).chain(["Int", "String", "univ", "none", "iden"]));
                near.map(|near| format!("did you mean `{near}`?")).or_else(|| advice(last, place).map(str::to_owned))
            }
        };
        error
    }
}

fn advice(name: &str, place: Place) -> Option<&'static str> {
    match name {
        "true" | "false" => Some("a true formula is `{}` and a false one is `some none`"),
        "Bool" | "True" | "False" => Some("add `open util/boolean`"),
        "first" | "last" => Some("add `open util/ordering[S]` for the signature `S` to be ordered"),
        _ if matches!(place, Place::FieldBound(_)) && name.starts_with(char::is_lowercase) => {
            Some("a field's bound sees only inherited and earlier fields of its signature")
        }
        _ => None,
    }
}

fn leaf(term: Term, definition: Span, ty: &Ty, span: Span, penalty: u32) -> Rc<Node> {
    match ty.is_error() {
        true => Node::error(span),
        false => Node::penalised(Kind::Leaf(term, definition), ty.clone(), span, penalty),
    }
}

fn builtin(name: &str, span: Span) -> Option<Rc<Node>> {
    let function = |callee| Some(Node::new(Kind::Partial(callee, Vec::new()), Ty::default(), span));
    let (term, ty) = match name {
        "none" => (Term::Empty(1), Ty::empty(1)),
        "iden" => (Term::Iden, Ty::of(&[SigId::UNIV; 2])),
        "fun/min" => (Term::IntMin, Ty::int()),
        "fun/max" => (Term::IntMax, Ty::int()),
        "fun/next" => (Term::IntNext, Ty::of(&[SigId::INT; 2])),
        "int" => return function(Callee::SumOf),
        "disj" => return function(Callee::Disjoint),
        "pred/totalOrder" => return function(Callee::TotalOrder),
        _ => builtin_sig(name).map(|sig| (Term::Sig(sig), Ty::of(&[sig])))?,
    };
    Some(leaf(term, Span::default(), &ty, span, 0))
}

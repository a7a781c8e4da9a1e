//! Picking one reading of an overloaded name, and saying why there is none.

use std::rc::Rc;

use alnico_ir::{FunctionId, Span, Term};
use alnico_syntax::Diagnostic;
use itertools::Itertools;

use super::{Call, Callee, Kind, MAX_WORK, Node, Typed};
use crate::Checker;
use crate::index::{label, qualified};
use crate::types::Ty;

/// How many readings a message lists.
const MAX_LISTED: usize = 6;

/// A reading, with the type and penalty that it has as far as it has been resolved.
struct Candidate<'n> {
    reading: &'n Node,
    ty: Ty,
    penalty: u32,
}

impl<'n> Candidate<'n> {
    fn untried(reading: &'n Node) -> Candidate<'n> {
        Candidate { reading, ty: reading.ty.clone(), penalty: reading.penalty }
    }
}

impl Checker<'_> {
    pub(super) fn choice(&self, name: Span, readings: Vec<Rc<Node>>, span: Span) -> Rc<Node> {
        if readings.iter().any(|reading| matches!(reading.kind, Kind::Error)) {
            return Node::error(span);
        }
        if let [only] = &readings[..] {
            return only.clone();
        }
        let ty = readings.iter().fold(Ty::default(), |ty, reading| self.environment.hierarchy.merge(ty, &reading.ty));
        Node::new(Kind::Choice(name, readings), ty, span)
    }

    pub(super) fn resolve_choice(&mut self, node: &Node, name: Span, readings: &[Rc<Node>], relevant: &Ty) -> Typed {
        let mut best =
            self.best_readings(readings.iter().map(|reading| Candidate::untried(reading)).collect(), relevant);
        if best.len() > 1 {
            // Resolving each may narrow its type, raise its penalty, or show that it is itself ambiguous.
            let tried: Vec<_> = best.iter().map(|candidate| self.try_reading(candidate.reading, relevant)).collect();
            let narrowed = self.best_readings(tried, relevant);
            best = if narrowed.is_empty() { best.into_iter().take(1).collect() } else { narrowed };
        }
        match &best[..] {
            [only] => return self.resolve(only.reading, relevant),
            [] => self.report_no_reading(node, name, readings, relevant),
            [Candidate { ty: first, .. }, ..]
                if best
                    .iter()
                    .all(|Candidate { ty, .. }| !ty.has_tuples() && !ty.is_formula && ty.arity() == first.arity()) =>
            {
                let message = format!("this is always empty, whichever `{}` is meant", self.sources.snippet(name));
                self.warn(Diagnostic::warning(node.span, message));
                return self.typed(Term::Empty(first.arity() as u32), Ty::empty(first.arity()), node.span);
            }
            _ => {
                let error = Diagnostic::error(name, format!("`{}` is ambiguous here", self.sources.snippet(name)))
                    .with_help("qualify it with a module's alias or `this/`, or narrow a field as in `S <: f`");
                let error = self.list_readings(error, best.iter().map(|candidate| candidate.reading));
                self.report(error);
            }
        }
        self.failure()
    }

    /// Whether each name in a relation has one reading, though nothing narrows it.
    pub(super) fn is_resolvable(&mut self, node: &Node) -> bool {
        !self.try_reading(node, &node.ty.without_formula()).ty.is_error()
    }

    /// Those that overlap `relevant`, or else those of a fitting arity; of these, those with the least penalty.
    fn best_readings<'n>(&self, mut candidates: Vec<Candidate<'n>>, relevant: &Ty) -> Vec<Candidate<'n>> {
        let matches = |Candidate { ty, .. }: &Candidate| {
            ty.is_formula && relevant.is_formula || self.environment.hierarchy.overlap(ty, relevant)
        };
        match candidates.iter().any(matches) {
            true => candidates.retain(matches),
            false => candidates.retain(|candidate| candidate.ty.shares_arity(relevant)),
        }
        candidates.into_iter().min_set_by_key(|candidate| candidate.penalty)
    }

    fn try_reading<'n>(&mut self, reading: &'n Node, relevant: &Ty) -> Candidate<'n> {
        if !reading.is_open {
            return Candidate::untried(reading);
        }
        let (was_trial, reported) = (std::mem::replace(&mut self.is_trial, true), self.diagnostics.len());
        let outer_penalty = std::mem::take(&mut self.penalty);
        let ty = self.resolve(reading, relevant).ty;
        self.is_trial = was_trial;
        let has_failed = self.work > MAX_WORK || self.diagnostics.drain(reported..).count() > 0;
        Candidate {
            reading,
            ty: if has_failed { Ty::default() } else { ty },
            penalty: std::mem::replace(&mut self.penalty, outer_penalty),
        }
    }

    fn report_no_reading(&mut self, node: &Node, name: Span, readings: &[Rc<Node>], relevant: &Ty) {
        let text = self.sources.snippet(name);
        let is_own = |reading: &&Rc<Node>| self.declaration(reading).is_some_and(|(_, span)| span.file == name.file);
        if node.ty.is_error()
            && let Ok(only) = readings.iter().filter(is_own).exactly_one()
        {
            self.resolve(only, relevant);
            return;
        }
        let message = match node.ty.is_error() {
            true => format!("no declaration of `{text}` fits these arguments"),
            false => format!("no declaration of `{text}` fits here, where {} is needed", self.describe(relevant)),
        };
        let error =
            self.list_readings(Diagnostic::error(node.span, message), readings.iter().map(|reading| &**reading));
        self.report(error);
    }

    fn list_readings<'n>(&self, mut error: Diagnostic, readings: impl Iterator<Item = &'n Node>) -> Diagnostic {
        let declarations: Vec<_> =
            readings.filter_map(|reading| self.declaration(reading)).unique().take(MAX_LISTED).collect();
        error.message += &format!(": it may be {}", declarations.iter().map(|(text, _)| text).join(", or "));
        let is_written = |span: &Span| self.sources.get(span.file).is_some_and(|file| !file.is_builtin);
        error
            .related
            .extend(declarations.into_iter().filter(|(_, span)| is_written(span)).map(|(text, span)| (span, text)));
        error
    }

    /// What a reading takes its name to be, and where that is declared.
    fn declaration(&self, mut reading: &Node) -> Option<(String, Span)> {
        while let Kind::Binary(_, _, right) = &reading.kind {
            reading = right;
        }
        match &reading.kind {
            Kind::Leaf(Term::Sig(sig), span) => Some((format!("the signature `{}`", label(self.model, *sig)), *span)),
            Kind::Leaf(Term::Field(field), span) => {
                let field = &self.model.fields[*field];
                let owner = field.owner.map(|owner| label(self.model, owner.sig) + " <: ").unwrap_or_default();
                Some((format!("the field `{owner}{}`", field.name.text), *span))
            }
            Kind::Call(call) => Some((self.heading(call.function), self.model.functions[call.function].name.span)),
            _ => None,
        }
    }

    /// `` `name[A, B -> C]` ``
    fn heading(&self, function: FunctionId) -> String {
        let parameters = self.environment.signatures[function].parameters.iter();
        let types = parameters.map(|(_, ty)| crate::describe_type(self.model, &ty.to_ir())).join(", ");
        format!("`{}[{types}]`", qualified(self.model, &self.model.functions[function].name))
    }

    /// Says what is wrong with the arguments of a call.
    pub(super) fn report_call(&mut self, call: &Call, span: Span) {
        let function = &self.model.functions[call.function];
        let (definition, heading) = (function.name.span, self.heading(call.function));
        let parameters = &self.environment.signatures[call.function].parameters;
        let mut pairs = call.arguments.iter().zip(parameters);
        let mut error = match pairs.find(|(argument, (_, ty))| !self.environment.hierarchy.fits(&argument.ty, ty)) {
            Some((argument, (var, ty))) if call.arguments.len() == parameters.len() => {
                let (name, wanted, given) =
                    (&self.model.vars[*var].name, self.describe(ty), self.describe(&argument.ty));
                Diagnostic::error(argument.span, format!("{heading} needs {wanted} for `{name}`, but this is {given}"))
            }
            _ => Diagnostic::error(span, missing_arguments(&heading, parameters.len(), call.arguments.len())),
        };
        if self
            .sources
            .get(span.file)
            .and_then(|file| file.text.get(span.end as usize..))
            .is_some_and(|rest| rest.starts_with('('))
        {
            error = error.with_help("a call takes brackets, not parentheses");
        }
        self.refer(call.name, definition);
        self.report(error);
    }

    pub(super) fn report_partial(&mut self, callee: Callee, given: usize, span: Span) {
        let (name, wanted) = match callee {
            Callee::Macro(id) => {
                let definition = &self.environment.macros[id].1;
                (definition.name.text.as_str(), definition.parameters.len())
            }
            Callee::SumOf => ("sum", 1),
            Callee::Disjoint => ("disj", 2),
            Callee::TotalOrder => ("pred/totalOrder", 3),
        };
        self.error(span, missing_arguments(&format!("`{name}`"), wanted, given));
    }
}

fn missing_arguments(callee: &str, wanted: usize, given: usize) -> String {
    format!("{callee} takes {wanted} argument{}, but has {given}", if wanted == 1 { "" } else { "s" })
}

//! Turns a formula that stands in a state into plain Alloy over the model's `var` relations.

use std::collections::BTreeMap;

use alnico_syntax::ast::{BinaryOp, Expr, ExprKind, Ident, UnaryOp};
use alnico_syntax::{Diagnostic, Span};

use super::{Chart, Kind, NodeId, Reach};
use crate::check::scoped::{Scoped, Wanted, is_temporal};
use crate::make;
use crate::names::internal;

/// Predicates may expand to this many nodes in all.
const MAX_EXPANSION: usize = 1_000_000;
const MAX_PRED_DEPTH: usize = 100;

/// Which copies of a variable a formula concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Copies {
    Own,
    All,
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub expr: Expr,
    /// The same over the next internal variables and the present inputs. `None` if it reads no input.
    pub with_next_variables: Option<Expr>,
    pub mentions: BTreeMap<NodeId, Copies>,
    pub primes: BTreeMap<NodeId, Copies>,
}

impl Formula {
    /// The formula of the next internal variables and the present inputs. `call` stands for it in the present.
    pub fn ahead(&self, call: Expr) -> Expr {
        self.with_next_variables.clone().unwrap_or_else(|| make::unary(UnaryOp::After, call))
    }
}

/// What resolving leaves behind, besides the formulas.
#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// Names that were left to Alloy, and what to say if it does not know them either.
    pub explanations: Vec<Diagnostic>,
    /// The names that were left to Alloy.
    pub alloy_names: Vec<Ident>,
    expanded: usize,
}

struct Resolver<'a> {
    chart: &'a Chart,
    context: NodeId,
    /// What the formula is, if it may have no prime.
    unprimed: Option<&'static str>,
    reads_next: bool,
    locals: Vec<String>,
    expanding: Vec<NodeId>,
    mentions: BTreeMap<NodeId, Copies>,
    primes: BTreeMap<NodeId, Copies>,
    report: &'a mut Report,
}

impl Chart {
    /// `unprimed` says what `expr` is, unless primes may stand in it.
    pub(super) fn resolve(
        &self,
        expr: &Expr,
        wanted: Wanted,
        context: NodeId,
        unprimed: Option<&'static str>,
        report: &mut Report,
    ) -> Formula {
        let mut read = |reads_next| {
            let (locals, expanding, mentions, primes) = Default::default();
            let mut resolver =
                Resolver { chart: self, context, unprimed, reads_next, locals, expanding, mentions, primes, report };
            let mut expr = expr.clone();
            resolver.visit(&mut expr, wanted);
            Formula { expr, with_next_variables: None, mentions: resolver.mentions, primes: resolver.primes }
        };
        let formula = read(false);
        let reads_input = unprimed.is_some() && formula.mentions.keys().any(|id| self[*id].kind.is_env());
        Formula { with_next_variables: reads_input.then(|| read(true).expr), ..formula }
    }

    /// Whether `index` is just the variable of the replicated state `copy`.
    pub fn is_own(&self, index: &Expr, copy: NodeId, context: NodeId) -> bool {
        matches!(&index.kind, ExprKind::Name(name) if name.text == self.parameter(copy)) && self.encloses(copy, context)
    }
}

impl Scoped for Resolver<'_> {
    fn locals(&mut self) -> &mut Vec<String> {
        &mut self.locals
    }

    fn declare(&mut self, name: &Ident) {
        if self.enclosing_copy(&name.text).is_some() {
            self.error(name.span, format!("`{}` is the index of this copy, and cannot be declared again", name.text));
        }
        self.locals.push(name.text.clone());
    }

    fn visit(&mut self, expr: &mut Expr, wanted: Wanted) {
        self.report.expanded += usize::from(!self.expanding.is_empty());
        if let Some(modern) = self.old_buffer_call(expr, wanted) {
            *expr = modern;
        }
        let span = expr.span;
        let resolved = match &mut expr.kind {
            ExprKind::Unary(UnaryOp::Prime, operand) => Some(self.primed(operand, span)),
            ExprKind::Name(_) | ExprKind::Foreign(..) => self.reference(expr, wanted),
            ExprKind::Global(name) => return self.report.alloy_names.push(name.clone()),
            kind if is_temporal(kind) => {
                Some(self.failed(span, "a temporal operator cannot stand inside a state".into()))
            }
            _ => return self.descend(expr, wanted),
        };
        if let Some(resolved) = resolved {
            *expr = Expr { span, ..resolved };
        }
    }
}

impl Resolver<'_> {
    /// `None` for a name of Alloy's.
    fn reference(&mut self, expr: &Expr, wanted: Wanted) -> Option<Expr> {
        if let ExprKind::Name(name) = &expr.kind
            && let Some(copy) = self.enclosing_copy(&name.text)
        {
            return Some(make::name(&self.chart.parameter(copy)));
        }
        match self.target(expr) {
            Ok(Some((node, indices))) if self.chart[node].kind.has_value() => Some(self.value(node, indices, false)),
            Ok(Some((node, indices))) => Some(self.expand(node, &indices, expr.span, wanted)),
            Ok(None) => {
                self.leave_to_alloy(expr);
                None
            }
            Err(error) => Some(self.refuse(error)),
        }
    }

    /// The variable, buffer or predicate that `expr` names, with the indices written.
    fn target(&self, expr: &Expr) -> Result<Option<(NodeId, Vec<Expr>)>, Diagnostic> {
        let (chart, context) = (self.chart, self.context);
        match &expr.kind {
            ExprKind::Name(name) if !self.locals.contains(&name.text) => {
                Ok(chart.find(name, is_usable, context, Reach::OwnCopy)?.map(|node| (node, Vec::new())))
            }
            ExprKind::Foreign(path, indices) => {
                let path =
                    path.first().ok_or_else(|| Diagnostic::error(expr.span, "CTL cannot stand inside a state"))?;
                let found = chart.find(path, is_usable, context, Reach::Anywhere)?;
                let node = found.ok_or_else(|| chart.unknown(path, "variable", Kind::has_value))?;
                chart.check_indices(node, path, indices.len())?;
                Ok(Some((node, indices.clone())))
            }
            _ => Ok(None),
        }
    }

    fn value(&mut self, variable: NodeId, mut indices: Vec<Expr>, is_primed: bool) -> Expr {
        let (chart, node) = (self.chart, &self.chart[variable]);
        for index in indices.iter_mut() {
            self.visit(index, Wanted::Set);
        }
        let is_own = indices.iter().zip(&node.copies).all(|(index, copy)| chart.is_own(index, *copy, self.context));
        let copies = if is_own { Copies::Own } else { Copies::All };
        for record in [Some(&mut self.mentions), is_primed.then_some(&mut self.primes)].into_iter().flatten() {
            record.entry(variable).and_modify(|known| *known = copies.max(*known)).or_insert(copies);
        }
        let mut relation = make::name(&internal(&node.generated));
        if is_primed || self.reads_next && !node.kind.is_env() {
            relation = make::unary(UnaryOp::Prime, relation);
        }
        if is_own {
            return make::select(chart.arguments(variable), relation);
        }
        // With the place of the index, so that the checker points at one of the wrong type.
        indices.into_iter().fold(relation, |rest, index| Expr { span: index.span, ..make::join(index, rest) })
    }

    fn primed(&mut self, operand: &Expr, span: Span) -> Expr {
        if let Some(place) = self.unprimed {
            return self.failed(span, format!("a prime cannot stand in {place}"));
        }
        match self.target(operand) {
            Ok(Some((node, _))) if self.chart[node].kind.is_env() => {
                let message = format!("`{}` is an input, so the model cannot write it", self.chart.label(node));
                let error = Diagnostic::error(span, message).with_related(self.chart[node].name.span, "declared `env`");
                self.refuse(error)
            }
            Ok(Some((node, indices))) if self.chart[node].kind.has_value() => self.value(node, indices, true),
            Ok(_) => match self.explanation(operand) {
                Some(error) => self.refuse(error),
                None => self.failed(span, "only a variable or a buffer can be primed".into()),
            },
            Err(error) => self.refuse(error),
        }
    }

    fn expand(&mut self, pred: NodeId, indices: &[Expr], span: Span, wanted: Wanted) -> Expr {
        let (label, Kind::Pred(body)) = (self.chart.label(pred), &self.chart[pred].kind) else { unreachable!() };
        let problem = if !indices.is_empty() {
            format!("`{label}` is expanded where it is used, so it takes no index")
        } else if self.expanding.contains(&pred) {
            format!("`{label}` expands to itself")
        } else if self.report.expanded > MAX_EXPANSION || self.expanding.len() >= MAX_PRED_DEPTH {
            if self.report.diagnostics.iter().any(Diagnostic::is_error) {
                return make::all_of([]);
            }
            format!("predicates expand past the limit of {MAX_EXPANSION} terms or {MAX_PRED_DEPTH} levels")
        } else {
            let mut body = body.clone();
            self.expanding.push(pred);
            self.visit(&mut body, wanted);
            self.expanding.pop();
            return body;
        };
        self.failed(span, problem)
    }

    /// Older dialects update a buffer without naming its next value: `q.add[e]`, `q.removeFirst`.
    fn old_buffer_call(&self, expr: &Expr, wanted: Wanted) -> Option<Expr> {
        let (target, arguments) = match &expr.kind {
            ExprKind::Apply(target, arguments) => (&**target, &arguments[..]),
            _ => (expr, &[][..]),
        };
        let ExprKind::Binary(BinaryOp::Join, buffer, operation) = &target.kind else { return None };
        let ExprKind::Name(operation) = &operation.kind else { return None };
        let (node, _) = self.target(buffer).ok()??;
        let Kind::Buffer { .. } = self.chart[node].kind else { return None };
        let (before, after) = (Expr::clone(buffer), Expr::unary(UnaryOp::Prime, Expr::clone(buffer), buffer.span));
        let modern = match (operation.text.as_str(), arguments, wanted) {
            ("add" | "Add", [element], Wanted::Formula) => make::call("add", vec![before, after, element.clone()]),
            ("addFirst", [element], Wanted::Formula) => make::call("addFirst", vec![before, after, element.clone()]),
            (text @ ("remove" | "removeFirst"), [], Wanted::Formula) => make::call(text, vec![before, after]),
            ("delete", [Expr { kind: ExprKind::Number(0), .. }], _) => make::call("removeFirst", vec![before, after]),
            ("first", [], _) => make::call("firstElem", vec![before]),
            ("Count", [], _) => make::unary(UnaryOp::Count, before),
            _ => return None,
        };
        Some(Expr { span: expr.span, ..modern })
    }

    fn enclosing_copy(&self, name: &str) -> Option<NodeId> {
        let state = name.strip_prefix("this")?;
        let mut copies = self.chart[self.context].copies.iter().rev().copied();
        copies.find(|copy| state.is_empty() || self.chart[*copy].name.text == state)
    }

    fn leave_to_alloy(&mut self, expr: &Expr) {
        if let ExprKind::Name(name) = &expr.kind
            && !self.locals.contains(&name.text)
        {
            self.report.explanations.extend(self.explanation(expr));
            self.report.alloy_names.push(name.clone());
        }
    }

    /// Why a name that looks like one of the statechart's cannot be used here.
    fn explanation(&self, expr: &Expr) -> Option<Diagnostic> {
        let (chart, ExprKind::Name(name)) = (self.chart, &expr.kind) else { return None };
        let error = |message| Some(Diagnostic::error(name.span, message));
        if let Some(node) = chart.named(&name.text).max_by_key(|node| is_usable(&chart[*node].kind)) {
            return match is_usable(&chart[node].kind) {
                true => chart.check_indices(node, name, 0).err(),
                false => {
                    error(format!("the {} `{}` cannot be tested in a formula", chart[node].kind.noun(), name.text))
                }
            };
        }
        match name.text.strip_prefix("this")? {
            "" => error("`this` is the index of a replicated state, and none encloses this place".into()),
            state if chart.named(state).next().is_none() => None,
            state => error(format!("`{state}` is not a replicated state that encloses this place")),
        }
    }

    fn error(&mut self, span: Span, message: String) {
        self.report.diagnostics.push(Diagnostic::error(span, message));
    }

    fn failed(&mut self, span: Span, message: String) -> Expr {
        self.refuse(Diagnostic::error(span, message))
    }

    fn refuse(&mut self, error: Diagnostic) -> Expr {
        self.report.diagnostics.push(error);
        make::name("none")
    }
}

fn is_usable(kind: &Kind) -> bool {
    kind.has_value() || matches!(kind, Kind::Pred(_))
}

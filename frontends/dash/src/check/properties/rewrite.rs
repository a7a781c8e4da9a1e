//! Turns a property into plain Alloy over today's generated names.

use alnico_syntax::Diagnostic;
use alnico_syntax::ast::{BinaryOp, Binder, Expr, ExprKind, Ident, Paragraph, ParagraphKind, Scope};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::plain_names;
use crate::check::chart::{Chart, Kind, NodeId};
use crate::check::scoped::{Scoped, Wanted};
use crate::lower::{Clock, Controls, part};
use crate::names::{Control, SNAPSHOT, STABLE, buffer_index, internal, modern, step_name};
use crate::{Method, make};

/// The snapshot that the atomic formulas under a CTL prefix speak of.
const CURRENT: &str = "snapshot\"";

pub struct Rewriter<'a> {
    controls: &'a Controls<'a>,
    method: Method,
    declared: &'a FxHashSet<String>,
    generated: FxHashMap<&'a str, NodeId>,
    /// Aliases that the user gave to an order on the snapshots.
    pub path_aliases: Vec<String>,
    /// Whether the user opened a module that has `PathNode`.
    pub has_path_nodes: bool,
    /// Whether the user opened one with fairness, whose `ctl_mc` has another name.
    pub has_fairness: bool,
    /// The snapshot that the statechart's own names refer to, where they may be used.
    clock: Option<Clock<'static>>,
    locals: Vec<String>,
    /// The names that are left after rewriting.
    pub mentioned: FxHashSet<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Rewriter<'a> {
    pub fn new(controls: &'a Controls<'a>, method: Method, declared: &'a FxHashSet<String>) -> Rewriter<'a> {
        let generated = controls.chart.nodes.iter().map(|(id, node)| (node.generated.as_str(), id)).collect();
        let (path_aliases, locals, mentioned, diagnostics) = Default::default();
        let (has_path_nodes, has_fairness, clock) = (false, false, None);
        Rewriter {
            controls,
            method,
            declared,
            generated,
            path_aliases,
            has_path_nodes,
            has_fairness,
            clock,
            locals,
            mentioned,
            diagnostics,
        }
    }

    /// A `helper` is called by the statechart, and so is plain Alloy.
    pub fn rewrite(&mut self, paragraph: &mut Paragraph, is_helper: bool) {
        let is_property = !is_helper && !matches!(paragraph.kind, ParagraphKind::Sig(_));
        self.clock = (self.method == Method::Electrum && is_property).then_some(Clock::Now);
        self.paragraph(paragraph, Rewriter::body);
        if let ParagraphKind::Command(command) = &mut paragraph.kind {
            self.scope(&mut command.scope);
            for next in &mut command.follow_ups {
                self.scope(&mut next.scope);
            }
        }
        for name in plain_names(paragraph) {
            self.respell(name);
        }
    }

    /// Text typed into the evaluator, with `locals` in scope.
    pub fn query(&mut self, expr: &mut Expr, locals: Vec<String>, clock: Clock<'static>) {
        (self.locals, self.clock) = (locals, Some(clock));
        self.visit(expr, Wanted::Formula);
    }

    pub fn respell(&mut self, name: &mut Ident) {
        let qualified = name.text.split_once('/').filter(|(alias, _)| self.path_aliases.iter().any(|own| own == alias));
        let respelled = qualified.map(|(_, inner)| format!("{SNAPSHOT}/{inner}")).or_else(|| modern(&name.text));
        let is_own = self.declared.contains(&name.text) || self.generated.contains_key(name.text.as_str());
        if let Some(text) = respelled.filter(|_| !is_own) {
            name.text = text;
        }
        self.mentioned.insert(name.text.clone());
    }

    /// A buffer's name stands for its index signature. What older translators needed a scope for has none now.
    pub fn scope(&mut self, scope: &mut Scope) {
        let chart = self.controls.chart;
        for entry in std::mem::take(&mut scope.entries) {
            let text = entry.subject.text.as_str();
            let is_free = !entry.is_steps && !self.declared.contains(text);
            if is_free && (text == "EventLabel" || text == "PathNode" && !self.has_path_nodes) {
                continue;
            }
            let number =
                |node: NodeId| if let Kind::Buffer { number, .. } = chart[node].kind { Some(number) } else { None };
            let buffers = chart.named(text).chain(self.generated.get(text).copied()).filter_map(number).unique();
            let mut subjects = buffers.filter(|_| is_free).map(buffer_index).collect_vec();
            if subjects.is_empty() {
                subjects.push(text.into());
            }
            let rename = |text| alnico_syntax::ast::ScopeEntry {
                subject: Ident::new(text, entry.subject.span),
                ..entry.clone()
            };
            scope.entries.extend(subjects.into_iter().map(rename));
        }
    }

    /// A formula with a CTL prefix holds of every initial snapshot.
    fn body(&mut self, expr: &mut Expr, wanted: Wanted) {
        let mut has_prefix = false;
        expr.walk(&mut |inner| has_prefix |= matches!(&inner.kind, ExprKind::Foreign(path, _) if path.is_empty()));
        if !has_prefix || self.method != Method::Tcmc {
            return self.visit(expr, wanted);
        }
        self.clock = Some(Clock::At(CURRENT));
        let set = self.snapshots_where(expr.clone());
        let holds_initially = if self.has_fairness { "ctlfc_mc" } else { "ctl_mc" };
        *expr = Expr { span: expr.span, ..make::call(holds_initially, vec![set]) };
        self.clock = None;
    }

    fn snapshots_where(&mut self, mut formula: Expr) -> Expr {
        self.visit(&mut formula, Wanted::Formula);
        make::binder(Binder::Comprehension, vec![make::decl(CURRENT, make::name(SNAPSHOT))], formula)
    }

    /// `None` if the expression stays as it is, but for its operands.
    fn translate(&mut self, expr: &Expr, wanted: Wanted) -> Result<Option<Expr>, Diagnostic> {
        let chart = self.controls.chart;
        match (&expr.kind, self.clock) {
            (ExprKind::Foreign(path, parts), clock) if path.is_empty() => {
                let (Some(Clock::At(_)), [operator, operand]) = (clock, &parts[..]) else {
                    return Err(Diagnostic::error(expr.span, "a CTL operator needs the `tcmc` method"));
                };
                let set = ExprKind::Apply(Box::new(operator.clone()), vec![self.snapshots_where(operand.clone())]);
                Ok(Some(make::within(make::name(CURRENT), Expr::new(set, expr.span))))
            }
            (ExprKind::Foreign(..), None) => {
                Err(Diagnostic::error(expr.span, "this name needs a snapshot to refer to")
                    .with_help("use it in a temporal property, or join a snapshot with the generated name"))
            }
            (ExprKind::Foreign(path, indices), Some(clock)) => {
                let found = self.find(&path[0], wanted)?.ok_or_else(|| chart.unknown(&path[0], "name", |_| true))?;
                self.reference(found, &path[0], indices, wanted, clock).map(Some)
            }
            (ExprKind::Binary(BinaryOp::Join, left, right), _)
                if self.free(left).is_some_and(|it| it.text == "Variables") =>
            {
                let mut variable = Expr::clone(right);
                self.visit(&mut variable, wanted);
                Ok(Some(variable))
            }
            (ExprKind::Apply(target, arguments), _) => self.applied(target, arguments, wanted),
            _ => self.applied(expr, &[], wanted),
        }
    }

    fn applied(&mut self, target: &Expr, arguments: &[Expr], wanted: Wanted) -> Result<Option<Expr>, Diagnostic> {
        let (chart, Some(name)) = (self.controls.chart, self.free(target)) else { return Ok(None) };
        if let Some(clock) = self.clock {
            let fits =
                |node: &NodeId| arguments.is_empty() || wanted == Wanted::Formula && !chart[*node].kind.has_value();
            let is_indexed = |node: &NodeId| arguments.is_empty() || chart[*node].level() > 0;
            if let Some(node) = self.find(name, wanted)?.filter(fits).filter(is_indexed) {
                return self.reference(node, name, arguments, wanted, clock).map(Some);
            }
            match (name.text.as_str(), arguments, clock) {
                ("stable", [], _) if wanted == Wanted::Formula => return Ok(Some(self.controls.is_stable(clock))),
                ("enabled", [transition], Clock::Now) => return self.enabled(transition).map(Some),
                (text, [], Clock::At(_)) => {
                    let field = modern(text).unwrap_or_else(|| text.into());
                    let is_variable = self.generated.get(text).is_some_and(|node| chart[*node].kind.has_value());
                    if is_variable || field == STABLE || Control::parse(&field).is_some() {
                        let read = clock.read(&field);
                        self.mentioned.insert(field);
                        return Ok(Some(read));
                    }
                }
                _ => {}
            }
        }
        let snapshots = if self.method == Method::Electrum { 0 } else { 2 };
        let is_step =
            |node: &&NodeId| chart[**node].kind.is_transition() && arguments.len() == snapshots + chart[**node].level();
        if wanted == Wanted::Set || self.generated.get(name.text.as_str()).filter(is_step).is_none() {
            return Ok(None);
        }
        let mut call = make::call(&step_name(&name.text), arguments.to_vec());
        self.visit(&mut call, wanted);
        Ok(Some(call))
    }

    /// The name that `expr` is, unless it is local or the model's Alloy part declares it.
    fn free<'e>(&self, expr: &'e Expr) -> Option<&'e Ident> {
        let ExprKind::Name(name) = &expr.kind else { return None };
        (!self.locals.contains(&name.text) && !self.declared.contains(&name.text)).then_some(name)
    }

    fn find(&self, path: &Ident, wanted: Wanted) -> Result<Option<NodeId>, Diagnostic> {
        let chart = self.controls.chart;
        let is_tested = |kind: &Kind| kind.is_state() || kind.is_event() || kind.is_transition();
        let (tested, valued) =
            (|| chart.find_from_outside(path, is_tested), || chart.find_from_outside(path, Kind::has_value));
        let (first, second): (&dyn Fn() -> _, &dyn Fn() -> _) = match wanted {
            Wanted::Formula => (&tested, &valued),
            Wanted::Set if path.text.contains('/') || matches!(self.clock, Some(Clock::At(_))) => (&valued, &tested),
            Wanted::Set => return valued(),
        };
        first()?.map_or_else(second, |node| Ok(Some(node)))
    }

    fn reference(
        &mut self,
        node: NodeId,
        path: &Ident,
        written: &[Expr],
        wanted: Wanted,
        clock: Clock,
    ) -> Result<Expr, Diagnostic> {
        let indices = self.indices(node, path, written)?;
        let controls = self.controls;
        Ok(match wanted {
            _ if controls.chart[node].kind.has_value() => {
                make::select(indices, clock.read(&controls.chart[node].generated))
            }
            Wanted::Formula => controls.holds(node, &indices, clock),
            Wanted::Set => make::tuples(indices, make::global(&controls.sig_name(Control::Conf, node))),
        })
    }

    fn indices(&mut self, node: NodeId, path: &Ident, written: &[Expr]) -> Result<Vec<Expr>, Diagnostic> {
        let chart = self.controls.chart;
        if !written.is_empty() {
            chart.check_indices(node, path, written.len())?;
        }
        let index = |(index, copy): (&Expr, &NodeId)| {
            let mut index = index.clone();
            self.visit(&mut index, Wanted::Set);
            Expr { span: index.span, ..make::meet(index, chart.domain(*copy)) }
        };
        Ok(written.iter().zip(&chart[node].copies).map(index).collect())
    }

    fn enabled(&mut self, argument: &Expr) -> Result<Expr, Diagnostic> {
        let chart: &Chart = self.controls.chart;
        let (path, written) = match &argument.kind {
            ExprKind::Name(path) => (path, &[][..]),
            ExprKind::Foreign(path, indices) if !path.is_empty() => (&path[0], &indices[..]),
            _ => return Err(Diagnostic::error(argument.span, "`enabled` takes a transition")),
        };
        let found = chart.find_from_outside(path, Kind::is_transition)?;
        let node = found.ok_or_else(|| chart.unknown(path, "transition", Kind::is_transition))?;
        let copies = chart.completed(node, &self.indices(node, path, written)?);
        let names = (0..copies.len()).map(|level| internal(&format!("copy{level}"))).collect_vec();
        let pre = make::call(&part(chart, node, "pre"), names.iter().map(|name| make::name(name)).collect());
        Ok(make::binder(Binder::Some, names.iter().zip(copies).map(|(name, set)| make::decl(name, set)).collect(), pre))
    }

    /// Alloy's name wins, which the writer of a temporal property may not expect.
    fn warn_if_hiding(&mut self, name: &Ident) {
        let chart = self.controls.chart;
        let hidden = chart.named(&name.text).find(|node| chart[*node].kind.has_value());
        if let Some(node) = hidden.filter(|_| self.clock.is_some() && self.declared.contains(&name.text)) {
            let path =
                chart.upward(node).take(2).map(|id| &chart[id].name.text).collect_vec().into_iter().rev().join("/");
            let warning =
                Diagnostic::warning(name.span, format!("this is Alloy's `{}`, not the statechart's", name.text));
            self.diagnostics.push(warning.with_help(format!("write `{path}` for the variable, or `@{}`", name.text)));
        }
    }
}

impl Scoped for Rewriter<'_> {
    fn locals(&mut self) -> &mut Vec<String> {
        &mut self.locals
    }

    fn visit(&mut self, expr: &mut Expr, wanted: Wanted) {
        match (self.translate(expr, wanted), &mut expr.kind) {
            (Ok(Some(plain)), _) => *expr = Expr { span: expr.span, ..plain },
            (Err(error), _) => self.diagnostics.push(error),
            (_, ExprKind::Name(name)) if self.locals.contains(&name.text) => {}
            (_, ExprKind::Name(name)) => {
                self.warn_if_hiding(name);
                self.respell(name);
            }
            (_, ExprKind::Global(name)) => self.respell(name),
            _ => self.descend(expr, wanted),
        }
    }
}

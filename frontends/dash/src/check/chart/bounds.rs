//! The declared bound of each variable and buffer, as that of one relation for all its copies.

use alnico_syntax::Diagnostic;
use alnico_syntax::ast::{BinaryOp, Binder, Expr, ExprKind, Multiplicity, UnaryOp};
use rustc_hash::FxHashMap;

use super::formulas::Report;
use super::{Chart, Kind, NodeId};
use crate::check::scoped::Wanted;
use crate::make;
use crate::names::{buffer_alias, buffer_index, internal};

const MAX_DEPENDENCY_DEPTH: usize = 8;

#[derive(Clone, Debug)]
pub struct Storage {
    pub variable: NodeId,
    /// It names no variable.
    pub bound: Expr,
    /// What `bound` cannot say; true of every snapshot.
    pub constraint: Option<Expr>,
}

/// One copy's multiplicity and bound, with references resolved.
struct Declared {
    multiplicity: Multiplicity,
    bound: Expr,
    is_dependent: bool,
}

impl Chart {
    pub(super) fn storage(&self, report: &mut Report) -> Vec<Storage> {
        let declared: Vec<_> = self.all(Kind::has_value).map(|id| (id, self.declared(id, report))).collect();
        let by_name = declared.iter().map(|entry| (internal(&self[entry.0].generated), entry)).collect();
        let mut loosener = Loosener { chart: self, by_name, depth: 0, report };
        let store = |entry @ (variable, Declared { multiplicity, bound, is_dependent }): &(NodeId, Declared)| {
            let value = make::select(self.arguments(*variable), make::name(&internal(&self[*variable].generated)));
            let constraint = match self[*variable].kind {
                Kind::Buffer { number, .. } => Some(make::call(&(buffer_alias(number) + "/hasNoGap"), vec![value])),
                _ => is_dependent.then(|| make::within(value, counted(*multiplicity, bound.clone()))),
            };
            Storage {
                variable: *variable,
                bound: match is_dependent {
                    true => counted(Multiplicity::Set, loosener.whole(entry)),
                    false => self.for_all_copies(*variable, *multiplicity, bound.clone()),
                },
                constraint: constraint.map(|body| make::binder(Binder::All, self.parameters(*variable), body)),
            }
        };
        declared.iter().map(store).collect()
    }

    fn declared(&self, variable: NodeId, report: &mut Report) -> Declared {
        let written = match &self[variable].kind {
            Kind::Buffer { number, element } => {
                let bound =
                    make::arrow(make::name(&buffer_index(*number)), Multiplicity::Lone, Expr::name(element.clone()));
                return Declared { multiplicity: Multiplicity::Set, bound, is_dependent: false };
            }
            Kind::Variable { bound, .. } => bound,
            _ => unreachable!("only variables and buffers have values"),
        };
        let (multiplicity, bound) = match &written.kind {
            ExprKind::Unary(UnaryOp::Multiplicity(multiplicity), bound) => (*multiplicity, &**bound),
            ExprKind::Name(_) => (Multiplicity::One, written),
            _ => (Multiplicity::Set, written),
        };
        let owner = self[variable].parent.unwrap_or(variable);
        let resolved = self.resolve(bound, Wanted::Set, owner, Some("a declaration"), report);
        let mut is_dependent = !resolved.mentions.is_empty();
        resolved.expr.walk(&mut |expr| {
            is_dependent |= self[owner].copies.iter().any(|copy| self.is_own(expr, *copy, owner));
        });
        Declared { multiplicity, bound: resolved.expr, is_dependent }
    }

    fn for_all_copies(&self, variable: NodeId, multiplicity: Multiplicity, bound: Expr) -> Expr {
        let mut domains = self.completed(variable, &[]);
        let Some(innermost) = domains.pop() else { return counted(multiplicity, bound) };
        make::tuples(domains.into_iter().rev(), make::arrow(innermost, multiplicity, bound))
    }
}

fn counted(multiplicity: Multiplicity, bound: Expr) -> Expr {
    let is_wide = matches!(bound.kind, ExprKind::Arrow(..) | ExprKind::Unary(UnaryOp::Seq, _));
    if is_wide && multiplicity == Multiplicity::Set { bound } else { make::counted(multiplicity, bound) }
}

/// Widens a bound that names variables to one that does not.
struct Loosener<'a> {
    chart: &'a Chart,
    by_name: FxHashMap<String, &'a (NodeId, Declared)>,
    depth: usize,
    report: &'a mut Report,
}

impl Loosener<'_> {
    fn whole(&mut self, (variable, declared): &(NodeId, Declared)) -> Expr {
        let mut bound = declared.bound.clone();
        if self.depth < MAX_DEPENDENCY_DEPTH && !self.report.diagnostics.iter().any(Diagnostic::is_error) {
            self.depth += 1;
            self.loosen(&mut bound, *variable);
            self.depth -= 1;
        } else if self.depth == MAX_DEPENDENCY_DEPTH {
            let message = format!("this bound depends on itself, or on over {MAX_DEPENDENCY_DEPTH} others in a chain");
            self.report.diagnostics.push(Diagnostic::error(bound.span, message));
        }
        make::tuples(self.chart.completed(*variable, &[]).into_iter().rev(), bound)
    }

    fn loosen(&mut self, expr: &mut Expr, variable: NodeId) {
        let union = |a: &Expr, b: &Expr| make::binary(BinaryOp::Union, a.clone(), b.clone());
        *expr = match &mut expr.kind {
            ExprKind::Name(name) => {
                let copy = self.chart[variable].copies.iter().find(|copy| self.chart.parameter(**copy) == name.text);
                match (copy, self.by_name.get(&name.text).copied()) {
                    (Some(copy), _) => *expr = self.chart.domain(*copy),
                    (_, Some(other)) => *expr = self.whole(other),
                    _ => {}
                }
                return;
            }
            ExprKind::Binary(BinaryOp::Difference, kept, _) => Expr::clone(kept),
            ExprKind::Binary(BinaryOp::Override, a, b) | ExprKind::If(_, a, b) => union(a, b),
            ExprKind::Unary(UnaryOp::Seq, element) => make::tuples([make::name("seq/Int")], Expr::clone(element)),
            ExprKind::Unary(UnaryOp::Count | UnaryOp::SumOf, _) | ExprKind::Binder(Binder::Sum, ..) => {
                make::name("Int")
            }
            ExprKind::Binder(Binder::Comprehension, decls, _) => {
                let columns = decls.iter().flat_map(|decl| decl.names.iter().map(|_| decl.bound.clone()));
                columns.reduce(|left, right| make::tuples([left], right)).unwrap_or_else(|| make::name("none"))
            }
            kind => {
                if let ExprKind::Arrow(_, left, right, _) = kind {
                    (*left, *right) = (Multiplicity::Set, Multiplicity::Set);
                }
                return expr.for_each_child_mut(|child| self.loosen(child, variable));
            }
        };
        self.loosen(expr, variable);
    }
}

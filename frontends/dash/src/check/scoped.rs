//! A walk over an expression that knows the local names, and whether a formula or a set is wanted.

use alnico_ir::with_stack;
use alnico_syntax::ast::{BinaryOp, Binder, Expr, ExprKind, Ident, Paragraph, ParagraphKind, Target, UnaryOp};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Formula,
    Set,
}

pub trait Scoped {
    fn locals(&mut self) -> &mut Vec<String>;

    /// Calls [`Scoped::descend`] for what it leaves alone.
    fn visit(&mut self, expr: &mut Expr, wanted: Wanted);

    fn declare(&mut self, name: &Ident) {
        self.locals().push(name.text.clone());
    }

    fn descend(&mut self, expr: &mut Expr, wanted: Wanted) {
        let outer = self.locals().len();
        with_stack(|| match &mut expr.kind {
            ExprKind::Let(name, value, body) => {
                self.visit(value, Wanted::Formula);
                self.declare(name);
                self.visit(body, wanted);
            }
            ExprKind::Binder(binder, decls, body) => {
                for decl in decls {
                    self.visit(&mut decl.bound, Wanted::Set);
                    for name in &decl.names {
                        self.declare(name);
                    }
                }
                self.visit(body, if *binder == Binder::Sum { Wanted::Set } else { Wanted::Formula });
            }
            ExprKind::If(condition, then, otherwise) => {
                self.visit(condition, Wanted::Formula);
                self.visit(then, wanted);
                self.visit(otherwise, wanted);
            }
            ExprKind::Block(members) if members.len() == 1 => self.visit(&mut members[0], wanted),
            kind => {
                let of_operands = if is_connective(kind) { Wanted::Formula } else { Wanted::Set };
                expr.for_each_child_mut(|child| self.visit(child, of_operands));
            }
        });
        self.locals().truncate(outer);
    }

    /// Visits each expression of a paragraph. `body` is given those that are a whole formula or definition.
    fn paragraph(&mut self, paragraph: &mut Paragraph, body: fn(&mut Self, &mut Expr, Wanted)) {
        match &mut paragraph.kind {
            ParagraphKind::Sig(sig) => {
                for field in &mut sig.fields {
                    self.visit(&mut field.bound, Wanted::Set);
                }
                if let Some(fact) = &mut sig.fact {
                    self.visit(fact, Wanted::Formula);
                }
            }
            ParagraphKind::Enum { .. } => {}
            ParagraphKind::Fact { body: formula, .. } | ParagraphKind::Assert { body: formula, .. } => {
                body(self, formula, Wanted::Formula);
            }
            ParagraphKind::Function(function) => {
                for decl in &mut function.parameters {
                    self.visit(&mut decl.bound, Wanted::Set);
                    for name in &decl.names {
                        self.declare(name);
                    }
                }
                if let Some(result) = &mut function.result {
                    self.visit(result, Wanted::Set);
                }
                body(self, &mut function.body, if function.result.is_some() { Wanted::Set } else { Wanted::Formula });
            }
            ParagraphKind::Macro(definition) => {
                for name in &definition.parameters {
                    self.declare(name);
                }
                body(self, &mut definition.body, Wanted::Formula);
            }
            ParagraphKind::Command(command) => {
                let follow_ups = command.follow_ups.iter_mut().map(|next| &mut next.target);
                for target in follow_ups.chain([&mut command.target]) {
                    if let Target::Block(formula) = target {
                        body(self, formula, Wanted::Formula);
                    }
                }
            }
        }
        self.locals().clear();
    }
}

pub fn is_temporal(kind: &ExprKind) -> bool {
    use {BinaryOp::*, UnaryOp::*};
    matches!(
        kind,
        ExprKind::Unary(Always | Eventually | After | Historically | Once | Before, _)
            | ExprKind::Binary(Then | Until | Releases | Since | Triggered, ..)
    )
}

fn is_connective(kind: &ExprKind) -> bool {
    is_temporal(kind)
        || matches!(kind, ExprKind::Block(_) | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Unary(UnaryOp::Not, _))
        || matches!(kind, ExprKind::Binary(BinaryOp::Iff | BinaryOp::Implies, ..))
}

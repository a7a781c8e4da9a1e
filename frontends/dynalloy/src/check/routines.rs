//! The names and types inside each action, program and assertion.

use alnico_alloy::{Checker, closest, describe_type};
use alnico_ir::{
    Arena, BinaryOp, CommandError, Decl, FieldValue, Name, Span, Term, TermId, Type, VarId, Variable, with_stack,
};
use alnico_syntax::ast::{self as alloy, Expr, ExprKind, Ident, UnaryOp};
use alnico_syntax::{Diagnostic, Sources};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{self, Body};
use crate::parse::entry_name;
use crate::program::{Place, Routine, RoutineId, RoutineKind, Statement, StatementKind};
use crate::terms::{subterms, variables};

/// A log shows this many characters of a statement.
const MAX_TEXT: usize = 100;

struct Scope<'s, 'c> {
    checker: &'s mut Checker<'c>,
    sources: &'s Sources,
    trees: &'s [ast::Routine],
    /// Actions and programs by name.
    callable: FxHashMap<&'s str, Vec<RoutineId>>,
    parameters: Arena<RoutineId, Vec<Decl>>,
    /// The parameters and locals of the routine in hand.
    assignable: Vec<VarId>,
}

pub(super) fn check_all(checker: &mut Checker, sources: &Sources, trees: &[ast::Routine]) -> Arena<RoutineId, Routine> {
    let mut scope = Scope {
        checker,
        sources,
        trees,
        callable: FxHashMap::default(),
        parameters: Arena::default(),
        assignable: Vec::new(),
    };
    let mut errors = Vec::new();
    for tree in trees {
        let first = scope.checker.diagnostics.len();
        let parameters = scope.checker.declare(&tree.parameters);
        scope.checker.clear_locals();
        let id = scope.parameters.push(parameters);
        if !matches!(tree.body, Body::Assertion { .. }) {
            scope.callable.entry(&tree.name.text).or_default().push(id);
        }
        errors.push(scope.error_since(first));
    }
    scope.parameters.ids().zip(errors).map(|(id, error)| scope.routine(id, error)).collect()
}

impl Scope<'_, '_> {
    fn routine(&mut self, id: RoutineId, earlier_error: Option<CommandError>) -> Routine {
        let (tree, parameters) = (&self.trees[id.0 as usize], self.parameters[id].clone());
        let first = self.checker.diagnostics.len();
        let own: Vec<VarId> = parameters.iter().flat_map(|decl| decl.vars.clone()).collect();
        self.assignable.clone_from(&own);
        for &var in own.iter() {
            self.checker.bind(&self.checker.model.vars[var].name.clone(), var);
        }
        let local_trees = if let Body::Program { locals, .. } = &tree.body { &locals[..] } else { &[] };
        self.checker.reject_repeats(tree.parameters.iter().chain(local_trees).flat_map(|decl| &decl.names));
        let locals = self.checker.declare(local_trees);
        self.assignable.extend(locals.iter().flat_map(|decl| &decl.vars));
        if !self.checker.spend(self.assignable.len().pow(2) / 16, tree.name.span) {
            self.assignable.clear();
        }
        self.reject_dependent_bounds(parameters.iter().chain(&locals));
        let mut entry_values: Vec<_> =
            self.assignable.clone().into_iter().map(|var| (self.twin(var, entry_name), var)).collect();
        let mut primed = Vec::new();
        let first_term = self.checker.model.terms.len();
        let mut post = |this: &mut Self, post: &Expr| {
            primed = own.iter().map(|&var| this.twin(var, |name| format!("{name}'"))).collect();
            this.checker.formula(post)
        };
        let kind = match &tree.body {
            Body::Action { pre, post: formula } => {
                RoutineKind::Action { pre: self.checker.formula(pre), post: post(self, formula) }
            }
            Body::Program { statement, .. } => RoutineKind::Program(self.statement(statement)),
            Body::Assertion { pre, statement, post: formula } => {
                let (pre, body) = (self.checker.formula(pre), self.statement(statement));
                let formula = self.with_field_primes(formula, &tree.parameters);
                let post = post(self, &formula);
                self.reject_other_primes(post);
                RoutineKind::Assertion { pre, body, post }
            }
        };
        self.checker.clear_locals();
        self.explain_primes(first);
        let terms = &self.checker.model.terms;
        let made: FxHashSet<&Term> =
            terms.ids().rev().take(terms.len() - first_term).map(|term| &terms[term]).collect();
        entry_values.retain(|&(var, _)| made.contains(&Term::Var(var)));
        let name = Name { comment: tree.comment.clone(), ..Name::new(&tree.name.text, tree.name.span) };
        let error = earlier_error.or(self.error_since(first));
        Routine { name, kind, parameters, locals, primed, entry_values, is_written: vec![false; own.len()], error }
    }

    /// Brings into scope another variable of the same type. A parameter that has its name already keeps it.
    fn twin(&mut self, var: VarId, rename: impl Fn(&str) -> String) -> VarId {
        let vars = &mut self.checker.model.vars;
        let name = rename(&vars[var].name);
        let is_taken = self.assignable.iter().any(|&other| vars[other].name == name);
        let twin = vars.push(Variable { name: name.clone(), ..vars[var].clone() });
        if !is_taken {
            self.checker.bind(&name, twin);
        }
        twin
    }

    fn error_since(&self, first: usize) -> Option<CommandError> {
        let error = self.checker.diagnostics[first..].iter().find(|diagnostic| diagnostic.is_error())?;
        Some(CommandError { message: error.message.clone(), span: error.span })
    }

    fn error(&mut self, span: Span, message: String) {
        self.checker.diagnostics.push(Diagnostic::error(span, message));
    }

    fn reject_dependent_bounds<'d>(&mut self, decls: impl Iterator<Item = &'d Decl>) {
        for term in decls.flat_map(|decl| decl.bound.terms()) {
            let model = &*self.checker.model;
            let mentioned = variables(model, term).find(|var| self.assignable.contains(var));
            if let Some(var) = mentioned {
                let message = format!("a declaration cannot mention the variable `{}`", model.vars[var].name);
                self.error(model.terms.span(term), message);
            }
        }
    }

    /// Reads each `f'` that nothing declares as the field `f`, primed.
    fn with_field_primes(&self, post: &Expr, parameters: &[alloy::Decl]) -> Expr {
        fn go(expr: &mut Expr, is_field_prime: &dyn Fn(&str) -> bool) {
            match &expr.kind {
                ExprKind::Name(name) if is_field_prime(&name.text) => {
                    let field = Ident::new(&name.text[..name.text.len() - 1], name.span);
                    *expr = Expr::unary(UnaryOp::Prime, Expr::new(ExprKind::Global(field), name.span), expr.span);
                }
                _ => expr.for_each_child_mut(|child| go(child, is_field_prime)),
            }
        }
        let names = parameters.iter().flat_map(|decl| &decl.names);
        let mut declared: FxHashSet<String> =
            names.flat_map(|name| [name.text.clone(), format!("{}'", name.text)]).collect();
        post.walk(&mut |expr| match &expr.kind {
            ExprKind::Let(name, ..) => declared.extend([name.text.clone()]),
            ExprKind::Binder(_, decls, _) => {
                declared.extend(decls.iter().flat_map(|decl| &decl.names).map(|name| name.text.clone()))
            }
            _ => {}
        });
        let is_new = |name: &str| !declared.contains(name) && !self.checker.is_declared(name);
        let mut post = post.clone();
        go(&mut post, &|name| {
            name.strip_suffix('\'').is_some_and(|stem| is_new(name) && self.checker.is_declared(stem))
        });
        post
    }

    fn reject_other_primes(&mut self, post: TermId) {
        let model = &*self.checker.model;
        let misplaced = subterms(model, post).find_map(|term| match *term {
            Term::Prime(operand) if !matches!(model.terms[operand], Term::Field(_)) => Some(model.terms.span(operand)),
            _ => None,
        });
        if let Some(span) = misplaced {
            self.error(span, "only a parameter or a field has a last value".to_owned());
        }
    }

    fn explain_primes(&mut self, first: usize) {
        for error in self.checker.diagnostics[first..].iter_mut().filter(|error| error.message.ends_with("'`")) {
            error.help = Some("`x'` is the next value of a parameter `x`, and only inside `post`".to_owned());
        }
    }

    fn statement(&mut self, tree: &ast::Statement) -> Statement {
        let mut head = tree.span;
        let skip = |span| Statement { kind: StatementKind::Sequence(Vec::new()), span, text: "skip".to_owned() };
        let kind = with_stack(|| match &tree.kind {
            ast::StatementKind::Skip => None,
            ast::StatementKind::Assume(formula) => Some(StatementKind::Assume(self.checker.formula(formula))),
            ast::StatementKind::Assign(target, value) => self.assignment(target, value),
            ast::StatementKind::Invoke(name, arguments) => self.invocation(name, arguments, tree.span),
            ast::StatementKind::Sequence(parts) => {
                Some(StatementKind::Sequence(parts.iter().map(|part| self.statement(part)).collect()))
            }
            ast::StatementKind::Choice(parts) => {
                Some(StatementKind::Choice(parts.iter().map(|part| self.statement(part)).collect()))
            }
            ast::StatementKind::If(condition, then, otherwise) => {
                head = tree.span.to(condition.span);
                let (condition, then) = (self.checker.formula(condition), self.statement(then));
                let otherwise = otherwise.as_ref().map_or_else(|| skip(head), |otherwise| self.statement(otherwise));
                Some(StatementKind::If(condition, Box::new([then, otherwise])))
            }
            ast::StatementKind::Loop(condition, body) => {
                head = condition.as_ref().map_or(head, |condition| tree.span.to(condition.span));
                let condition = condition.as_ref().map(|condition| self.checker.formula(condition));
                Some(StatementKind::Loop(condition, Box::new(self.statement(body))))
            }
        });
        kind.map_or_else(
            || skip(tree.span),
            |kind| Statement { kind, span: head, text: one_line(self.sources.snippet(head)) },
        )
    }

    fn assignment(&mut self, target: &Expr, value: &Expr) -> Option<StatementKind> {
        let (term, ty) = self.checker.relation(target, None)?;
        let model = &*self.checker.model;
        let (row, whole) = match model.terms[term] {
            Term::Binary(BinaryOp::Join, row, whole) => (Some(row), whole),
            _ => (None, term),
        };
        let (place, arity) = match model.terms[whole] {
            Term::Var(var) if self.assignable.contains(&var) => (Some(Place::Variable(var)), model.vars[var].ty.arity),
            Term::Field(field) if row.is_some() && matches!(model.fields[field].value, FieldValue::Within(_)) => {
                (Some(Place::Field(field)), model.fields[field].ty.arity)
            }
            _ => (None, 0),
        };
        let Some(place) = place.filter(|_| row.is_none() || arity == ty.arity + 1) else {
            self.error(target.span, "only a parameter, a local or `set.field` can be assigned".to_owned());
            return None;
        };
        let value = self.value(value, &ty, self.sources.snippet(target.span))?;
        Some(StatementKind::Assign { place, row, value })
    }

    /// Checks an expression that `receiver`, of the type `wanted`, is to hold.
    fn value(&mut self, expr: &Expr, wanted: &Type, receiver: &str) -> Option<TermId> {
        let (term, ty) = self.checker.relation(expr, Some(wanted).filter(|wanted| wanted.arity > 0))?;
        if !self.checker.fits(&ty, wanted) && wanted.arity > 0 {
            let (wanted_text, given) =
                (describe_type(self.checker.model, wanted), describe_type(self.checker.model, &ty));
            let error =
                Diagnostic::error(expr.span, format!("`{receiver}` holds `{wanted_text}`, but this is `{given}`"));
            // Only the declaration that creates a variable constrains it, so disjoint types may yet have runs.
            let severity = if ty.arity == wanted.arity { alnico_syntax::Severity::Warning } else { error.severity };
            self.checker.diagnostics.push(Diagnostic { severity, ..error });
        }
        Some(term)
    }

    fn invocation(&mut self, name: &Ident, arguments: &[Expr], span: Span) -> Option<StatementKind> {
        let variables = |id: RoutineId| self.parameters[id].iter().flat_map(|decl| decl.vars.clone()).collect_vec();
        let named = self.callable.get(name.text.as_str()).map_or(&[][..], Vec::as_slice);
        let error = match named.iter().copied().filter(|&id| variables(id).len() == arguments.len()).at_most_one() {
            Ok(Some(id)) => {
                let parameters = variables(id);
                self.checker.refer(name.span, self.trees[id.0 as usize].name.span);
                let check = |(argument, var): (&Expr, VarId)| {
                    let Variable { name, ty, .. } = self.checker.model.vars[var].clone();
                    self.value(argument, &ty, &name)
                };
                let arguments: Vec<_> = arguments.iter().zip(parameters).map(check).collect();
                return Some(StatementKind::Invoke(id, arguments.into_iter().collect::<Option<_>>()?));
            }
            Ok(None) if named.is_empty() => {
                let candidates = self
                    .callable
                    .keys()
                    .copied()
                    .take_while(|_| self.checker.diagnostics.len() < alnico_syntax::MAX_DIAGNOSTICS);
                let near = closest(&name.text, candidates).map(|near| format!("did you mean `{near}`?"));
                let as_test =
                    self.checker.is_declared(&name.text).then(|| "to test a predicate, write `[p[x]]?`".to_owned());
                Diagnostic {
                    help: as_test.or(near),
                    ..Diagnostic::error(name.span, format!("cannot find the action or program `{}`", name.text))
                }
            }
            Ok(None) => {
                let counts = named.iter().map(|&id| variables(id).len()).join(" or ");
                Diagnostic::error(
                    span,
                    format!("the number of arguments of `{}` is {counts}, not {}", name.text, arguments.len()),
                )
            }
            Err(_) => {
                Diagnostic::error(name.span, format!("`{}` is declared twice with this many parameters", name.text))
            }
        };
        self.checker.diagnostics.push(error);
        None
    }
}

fn one_line(text: &str) -> String {
    let words = text.split_whitespace().flat_map(|word| [" ", word]).skip(1);
    let mut line: String = words.flat_map(str::chars).take(MAX_TEXT + 1).collect();
    if line.chars().count() > MAX_TEXT {
        line.pop();
        line.push('…');
    }
    line
}

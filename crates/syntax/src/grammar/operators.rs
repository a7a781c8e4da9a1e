//! Operator precedence, by climbing. One look at the next token picks the rule, whatever the number of levels.

use alnico_stack::with_stack;
use chumsky::error::EmptyErr;
use chumsky::primitive::custom;

use super::*;
use crate::ast::{BinaryOp, Binder, Comparison, ExprKind, Ident, Multiplicity, UnaryOp};
use crate::lexer::{number_value, string_value};
use crate::{Diagnostic, Dialect, Kind, Level, Span, kind_at};

/// How deep brackets, binders and right operands may nest.
pub const MAX_NESTING: u32 = 1000;

/// How tall an expression's tree may be. A chain such as `a + b + c` adds one for each operator; `and` and `or` do not.
pub const MAX_HEIGHT: u32 = 5000;

/// What may follow an operand.
#[derive(Clone, Copy)]
enum Suffix {
    Binary(BinaryOp),
    And,
    Or,
    Arrow(Multiplicity),
    Apply,
    Prime,
}

impl Suffix {
    fn level(self) -> Level {
        match self {
            Suffix::Binary(op) => op.level(),
            Suffix::And => Level::And,
            Suffix::Or => Level::Or,
            Suffix::Arrow(_) => Level::Arrow,
            Suffix::Apply => Level::Apply,
            Suffix::Prime => Level::Closure,
        }
    }
}

pub(super) struct Operators<'a> {
    pub foreign: Option<Part<'a, Expr>>,
    pub ends_before: Option<Lookahead<'a>>,
    pub group: Part<'a, Expr>,
    pub block: Part<'a, Expr>,
    pub comprehension: Part<'a, Expr>,
    pub arguments: Part<'a, Vec<Expr>>,
    pub decls: Part<'a, Vec<Decl>>,
    pub bindings: Part<'a, Vec<(Ident, Expr)>>,
}

impl<'a> Operators<'a> {
    pub fn expression(&self, input: &mut Input<'a, '_>) -> Parsed<Expr> {
        self.climb(input, Level::Then)
    }

    /// An expression whose operators are at `level` or tighter.
    fn climb(&self, input: &mut Input<'a, '_>, level: Level) -> Parsed<Expr> {
        let outer_height = std::mem::take(&mut input.state().height);
        let expr = one_deeper(input, |input| self.chain(input, level));
        let state = input.state();
        state.height = outer_height.max(state.height + 1);
        expr
    }

    fn chain(&self, input: &mut Input<'a, '_>, level: Level) -> Parsed<Expr> {
        let mut left = self.operand(input)?;
        loop {
            if input.state().height > MAX_HEIGHT {
                return Err(past_limit(
                    input,
                    format!("this chain is longer than the limit of {MAX_HEIGHT} operators"),
                ));
            }
            let tokens = rest(input);
            let has_sequence = input.state().dialect != Dialect::Alloy5;
            let Some((suffix, length)) = suffix(tokens, has_sequence) else { return Ok(left) };
            if suffix.level() < level || self.ends_before.as_ref().is_some_and(|ends_before| ends_before(tokens)) {
                return Ok(left);
            }
            for _ in 0..length {
                input.skip();
            }
            let start = left.span;
            let is_flat =
                matches!((suffix, &left.kind), (Suffix::And, ExprKind::And(_)) | (Suffix::Or, ExprKind::Or(_)));
            input.state().height += u32::from(!is_flat);
            let kind = self.apply_suffix(input, left, suffix)?;
            left = Expr::new(kind, start.to(last_span(input)));
        }
    }

    fn apply_suffix(&self, input: &mut Input<'a, '_>, left: Expr, suffix: Suffix) -> Parsed<ExprKind> {
        let level = suffix.level().right_operand();
        Ok(match (suffix, left.kind) {
            (Suffix::And, ExprKind::And(mut all)) => {
                all.push(self.climb(input, level)?);
                ExprKind::And(all)
            }
            (Suffix::Or, ExprKind::Or(mut all)) => {
                all.push(self.climb(input, level)?);
                ExprKind::Or(all)
            }
            (suffix, kind) => {
                let left = Expr::new(kind, left.span);
                match suffix {
                    Suffix::And => ExprKind::And(vec![left, self.climb(input, level)?]),
                    Suffix::Or => ExprKind::Or(vec![left, self.climb(input, level)?]),
                    Suffix::Prime => ExprKind::Unary(UnaryOp::Prime, Box::new(left)),
                    Suffix::Apply => {
                        let arguments = input.parse(&self.arguments)?;
                        input.state().height += arguments.len() as u32;
                        ExprKind::Apply(Box::new(left), arguments)
                    }
                    Suffix::Arrow(before) => {
                        let after = multiplicity(kind_at(rest(input), 0)).inspect(|_| input.skip());
                        let right = self.climb(input, level)?;
                        ExprKind::Arrow(Box::new(left), before, after.unwrap_or(Multiplicity::Set), Box::new(right))
                    }
                    Suffix::Binary(op) => {
                        let right = Box::new(self.climb(input, level)?);
                        match op == BinaryOp::Implies && eat(input, Kind::Else) {
                            true => ExprKind::If(Box::new(left), right, Box::new(self.climb(input, level)?)),
                            false => ExprKind::Binary(op, Box::new(left), right),
                        }
                    }
                }
            }
        })
    }

    fn operand(&self, input: &mut Input<'a, '_>) -> Parsed<Expr> {
        if let Some(foreign) = &self.foreign {
            let checkpoint = input.save();
            match input.parse(foreign) {
                Ok(operand) => return Ok(operand),
                Err(_) => input.rewind(checkpoint),
            }
        }
        if let Some(path) = take_path(input) {
            return Ok(Expr::name(path));
        }
        let tokens = rest(input);
        let Some((first, following)) = tokens.split_first() else { return Err(refuse(input, "")) };
        let next = kind_at(following, 0);
        let previous = kind_at(input.full_slice(), position(input).wrapping_sub(1));
        let kind = match first.kind {
            Kind::LeftParen => return input.parse(&self.group),
            Kind::LeftBrace if starts_decl(following) => return input.parse(&self.comprehension),
            Kind::LeftBrace => return input.parse(&self.block),
            Kind::Let => return self.binding(input),
            Kind::Number | Kind::Minus if first.kind == Kind::Number || next == Kind::Number => {
                let sign = if eat(input, Kind::Minus) { -1 } else { 1 };
                let digits = input.next().map_or("", |number| number.text);
                ExprKind::Number(sign * i64::from(number_value(digits).unwrap_or(0)))
            }
            Kind::Str => {
                input.skip();
                ExprKind::Str(string_value(first.text).unwrap_or_default())
            }
            Kind::At => {
                input.skip();
                ExprKind::Global(take_path(input).ok_or_else(|| refuse(input, Kind::Name.description()))?)
            }
            Kind::Int | Kind::Sum | Kind::Disj if next == Kind::LeftBracket || previous == Kind::Dot => {
                input.skip();
                ExprKind::Name(Ident::new(if first.kind == Kind::Disj { "disj" } else { "int" }, first.span))
            }
            kind => match binder(kind).filter(|_| !matches!(previous, Kind::Colon | Kind::Disj)) {
                Some(binder) if binder == Binder::All || starts_decl(following) => {
                    input.skip();
                    let decls = input.parse(&self.decls)?;
                    ExprKind::Binder(binder, decls, Box::new(self.body(input)?))
                }
                _ => {
                    let (op, level) = prefix(kind).ok_or_else(|| refuse(input, "an expression"))?;
                    input.skip();
                    ExprKind::Unary(op, Box::new(self.climb(input, level)?))
                }
            },
        };
        Ok(Expr::new(kind, first.span.to(last_span(input))))
    }

    /// `let a = e, b = f | body`, as one `let` inside another.
    fn binding(&self, input: &mut Input<'a, '_>) -> Parsed<Expr> {
        let start = input.next().map_or_else(Span::default, |keyword| keyword.span);
        let bindings = input.parse(&self.bindings)?;
        let body = self.body(input)?;
        input.state().height += bindings.len() as u32;
        if input.state().height > MAX_HEIGHT {
            return Err(past_limit(input, format!("this `let` has more than the limit of {MAX_HEIGHT} bindings")));
        }
        let span = start.to(body.span);
        let bind = |body, (name, value)| Expr::new(ExprKind::Let(name, Box::new(value), Box::new(body)), span);
        Ok(bindings.into_iter().rev().fold(body, bind))
    }

    fn body(&self, input: &mut Input<'a, '_>) -> Parsed<Expr> {
        if !eat(input, Kind::Bar) {
            refuse(input, Kind::Bar.description());
            return input.parse(&self.block);
        }
        let level = if input.state().dialect == Dialect::Electrum1 { Level::Then } else { Level::Or };
        self.climb(input, level)
    }
}

/// Counts each use of a recursive parser against [`MAX_NESTING`].
pub fn nested<'a, T: 'a>(parser: Part<'a, T>) -> Part<'a, T> {
    custom(move |input: &mut Input<'a, '_>| one_deeper(input, |input| input.parse(&parser))).boxed()
}

fn one_deeper<'a, 'p, T>(input: &mut Input<'a, 'p>, parse: impl FnOnce(&mut Input<'a, 'p>) -> Parsed<T>) -> Parsed<T> {
    if input.state().nesting >= MAX_NESTING {
        return Err(past_limit(input, format!("this is nested deeper than the limit of {MAX_NESTING} levels")));
    }
    input.state().nesting += 1;
    let parsed = with_stack(|| parse(input));
    input.state().nesting -= 1;
    parsed
}

fn last_span(input: &mut Input) -> Span {
    input.full_slice()[position(input) - 1].span
}

fn past_limit(input: &mut Input, message: String) -> EmptyErr {
    let span = last_span(input);
    let error = Diagnostic::error(span, message).with_help("give a part of it a name of its own");
    input.state().cause.get_or_insert(error);
    refuse(input, "")
}

/// Whether the tokens start with an optional `disj`, names and a colon.
fn starts_decl(tokens: &[Token]) -> bool {
    let mut at = usize::from(kind_at(tokens, 0) == Kind::Disj);
    while kind_at(tokens, at) == Kind::Name && kind_at(tokens, at + 1) == Kind::Comma {
        at += 2;
    }
    // `:=` is an assignment in DynAlloy, and no bound starts with `=`.
    kind_at(tokens, at) == Kind::Name
        && kind_at(tokens, at + 1) == Kind::Colon
        && kind_at(tokens, at + 2) != Kind::Equal
}

pub(super) fn multiplicity(kind: Kind) -> Option<Multiplicity> {
    match kind {
        Kind::Set => Some(Multiplicity::Set),
        Kind::Lone => Some(Multiplicity::Lone),
        Kind::One => Some(Multiplicity::One),
        Kind::Some => Some(Multiplicity::Some),
        _ => None,
    }
}

fn binder(kind: Kind) -> Option<Binder> {
    match kind {
        Kind::All => Some(Binder::All),
        Kind::No => Some(Binder::No),
        Kind::Some => Some(Binder::Some),
        Kind::One => Some(Binder::One),
        Kind::Lone => Some(Binder::Lone),
        Kind::Sum => Some(Binder::Sum),
        _ => None,
    }
}

/// A prefix operator and the level of its operand.
fn prefix(kind: Kind) -> Option<(UnaryOp, Level)> {
    Some(match kind {
        Kind::Not => (UnaryOp::Not, Level::Not),
        Kind::Always => (UnaryOp::Always, Level::Not),
        Kind::Eventually => (UnaryOp::Eventually, Level::Not),
        Kind::After => (UnaryOp::After, Level::Not),
        Kind::Historically => (UnaryOp::Historically, Level::Not),
        Kind::Once => (UnaryOp::Once, Level::Not),
        Kind::Before => (UnaryOp::Before, Level::Not),
        Kind::No => (UnaryOp::No, Level::Shift),
        Kind::Seq => (UnaryOp::Seq, Level::Shift),
        Kind::Hash => (UnaryOp::Count, Level::Count),
        Kind::Int | Kind::Sum => (UnaryOp::SumOf, Level::Count),
        Kind::Tilde => (UnaryOp::Transpose, Level::Closure),
        Kind::Caret => (UnaryOp::Closure, Level::Closure),
        Kind::Star => (UnaryOp::ReflexiveClosure, Level::Closure),
        kind => (UnaryOp::Multiplicity(multiplicity(kind)?), Level::Shift),
    })
}

fn comparison(kind: Kind) -> Option<Comparison> {
    match kind {
        Kind::In => Some(Comparison::In),
        Kind::Equal => Some(Comparison::Equal),
        Kind::Less => Some(Comparison::Less),
        Kind::LessEqual => Some(Comparison::LessEqual),
        Kind::Greater => Some(Comparison::Greater),
        Kind::GreaterEqual => Some(Comparison::GreaterEqual),
        _ => None,
    }
}

/// The operator at the start of `tokens`, and the tokens to skip.
fn suffix(tokens: &[Token], has_sequence: bool) -> Option<(Suffix, usize)> {
    let (first, second) = (kind_at(tokens, 0), kind_at(tokens, 1));
    let binary = |op| Some((Suffix::Binary(op), 1));
    let compare = |kind, is_negated| {
        let op = BinaryOp::Compare { op: comparison(kind)?, is_negated };
        Some((Suffix::Binary(op), 1 + usize::from(is_negated)))
    };
    match first {
        Kind::Semicolon if has_sequence => binary(BinaryOp::Then),
        Kind::Or => Some((Suffix::Or, 1)),
        Kind::Iff => binary(BinaryOp::Iff),
        Kind::Implies if matches!(second, Kind::Run | Kind::Check) => None,
        Kind::Implies => binary(BinaryOp::Implies),
        Kind::And => Some((Suffix::And, 1)),
        Kind::Until => binary(BinaryOp::Until),
        Kind::Releases => binary(BinaryOp::Releases),
        Kind::Since => binary(BinaryOp::Since),
        Kind::Triggered => binary(BinaryOp::Triggered),
        Kind::Not => compare(second, true),
        Kind::ShiftLeft => binary(BinaryOp::ShiftLeft),
        Kind::ShiftRight => binary(BinaryOp::ShiftRight),
        Kind::ShiftRightUnsigned => binary(BinaryOp::ShiftRightUnsigned),
        Kind::Plus => binary(BinaryOp::Union),
        Kind::Minus => binary(BinaryOp::Difference),
        Kind::FunAdd => binary(BinaryOp::Add),
        Kind::FunSub => binary(BinaryOp::Subtract),
        Kind::FunMul => binary(BinaryOp::Multiply),
        Kind::FunDiv => binary(BinaryOp::Divide),
        Kind::FunRem => binary(BinaryOp::Remainder),
        Kind::Override => binary(BinaryOp::Override),
        Kind::Ampersand => binary(BinaryOp::Intersection),
        Kind::Arrow => Some((Suffix::Arrow(Multiplicity::Set), 1)),
        Kind::Domain => binary(BinaryOp::Domain),
        Kind::Range => binary(BinaryOp::Range),
        Kind::LeftBracket => Some((Suffix::Apply, 0)),
        Kind::Dot => binary(BinaryOp::Join),
        Kind::Prime => Some((Suffix::Prime, 1)),
        _ if second == Kind::Arrow => Some((Suffix::Arrow(multiplicity(first)?), 2)),
        _ => compare(first, false),
    }
}

//! Formulas and expressions, with the parentheses that Alloy's own grammar needs.

use alnico_ir::{
    ArithmeticOp, BinaryOp, Bound, CompareOp, Decl, FieldId, Multiplicity, Relation, SigId, SigKind, Term, TermId,
    UnaryOp, VarId, with_stack,
};
use alnico_syntax::Level;
use alnico_syntax::ast::BinaryOp as Written;
use alnico_transform::port::MAX_PRINTED_TERMS;

use super::words::{binary_temporal_word, comparison, keyword, quantifier_word, temporal_word};
use super::{Doc, INDENT, Printer, braces, list, text};

/// A binder reaches as far to the right as it can.
const BINDER: Level = Level::Then;

type Leveled = (Level, Doc);

impl Printer<'_> {
    pub fn term(&mut self, term: TermId) -> Doc {
        self.at(BINDER, term)
    }

    /// The term in braces, with a line for each conjunct.
    pub fn block(&mut self, term: TermId) -> Doc {
        braces(self.operands(term).into_iter().map(|part| self.term(part)).collect())
    }

    pub fn relation(&self, relation: Relation) -> &str {
        self.names.relations.get(&relation).unwrap_or(&self.model.name(relation).text)
    }

    /// After the colon of a field or variable, with its multiplicity always spelled out.
    pub fn bound(&mut self, bound: &Bound) -> Doc {
        match bound {
            Bound::Of(Multiplicity::Set, term) if self.model.arity(*term) > 1 => self.at(Level::Union, *term),
            Bound::Of(multiplicity, term) => {
                text(keyword(*multiplicity)).append(" ").append(self.at(Level::Union, *term))
            }
            Bound::Seq(element) => text("seq ").append(self.factor(element, Level::Arrow)),
            Bound::Arrow(..) => self.factor(bound, Level::Arrow),
        }
    }

    /// Brings the variables into scope, until [`Printer::scoped`] ends.
    pub(super) fn decls(&mut self, decls: &[Decl]) -> Vec<Doc> {
        let print = |decl: &Decl| {
            let bound = match &decl.bound {
                Bound::Of(Multiplicity::One, set) => self.at(Level::Union, *set),
                other => self.bound(other),
            };
            let names: Vec<String> = decl.vars.iter().map(|var| self.declare(*var)).collect();
            text(format!("{}{}: ", if decl.disjoint { "disj " } else { "" }, names.join(", "))).append(bound)
        };
        decls.iter().map(print).collect()
    }

    pub(super) fn scoped<T>(&mut self, print: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let printed = print(self);
        self.locals.truncate(outer);
        printed
    }

    pub(super) fn sig(&self, sig: SigId) -> String {
        let declared = &self.model.sigs[sig];
        match declared.kind {
            SigKind::Builtin => declared.name.text.clone(),
            _ => self.names.qualified(&declared.name, self.names.relations.get(&Relation::Sig(sig))),
        }
    }

    fn declare(&mut self, var: VarId) -> String {
        // `@x` does not reach a variable of Dash+ or DynAlloy. A generated parameter is one that stands for it.
        let may_hide = self.model.vars[var].span.is_generated();
        let is_taken = |name: &str| {
            self.locals.iter().any(|(_, local)| local == name) || !may_hide && self.names.variables.contains(name)
        };
        let name = self.names.reserved.free(&self.model.vars[var].name, is_taken);
        self.locals.push((var, name.clone()));
        name
    }

    fn global(&self, name: String) -> Doc {
        text(if self.locals.iter().any(|(_, local)| *local == name) { format!("@{name}") } else { name })
    }

    fn at(&mut self, level: Level, term: TermId) -> Doc {
        self.written += 1;
        if self.written > MAX_PRINTED_TERMS {
            return Doc::nil();
        }
        enclosed(level, with_stack(|| self.leveled(term)))
    }

    fn leveled(&mut self, id: TermId) -> Leveled {
        let model = self.model;
        let atom = |word: &str| (Level::Atom, text(word));
        match &model.terms[id] {
            Term::Sig(sig) => (Level::Atom, self.global(self.sig(*sig))),
            Term::Field(field) => self.field(*field, true),
            Term::Var(var) => {
                let free = if self.names.is_excerpt { &model.vars[*var].name } else { "this" };
                atom(self.locals.iter().rfind(|(local, _)| local == var).map_or(free, |(_, name)| name))
            }
            Term::Empty(1) => atom("none"),
            Term::Empty(arity) => (Level::Arrow, text(vec!["none"; *arity as usize].join(" -> "))),
            Term::Iden => atom("iden"),
            Term::Str(value) => {
                atom(&format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")))
            }
            Term::IntNext => atom("integer/next"),
            Term::IntMin => atom("fun/min"),
            Term::IntMax => atom("fun/max"),
            Term::Number(number) => (if *number < 0 { Level::Shift } else { Level::Atom }, text(number.to_string())),
            Term::Bool(true) => (Level::Compare, text("no none")),
            Term::Bool(false) => (Level::Compare, text("some none")),
            Term::Unary(op, operand) => {
                let symbol = match op {
                    UnaryOp::Transpose => "~",
                    UnaryOp::Closure => "^",
                    UnaryOp::ReflexiveClosure => "*",
                };
                (Level::Closure, text(symbol).append(self.at(Level::Atom, *operand)))
            }
            Term::Prime(operand) | Term::History(operand) => {
                (Level::Closure, self.at(Level::Atom, *operand).append("'"))
            }
            Term::Binary(op, left, right) => self.binary(id, *op, *left, *right),
            Term::Count(operand) => (Level::Count, text("#").append(self.at(Level::Apply, *operand))),
            Term::SumOf(operand) => self.call("int".into(), &[*operand]),
            Term::Arithmetic(op, left, right) => self.arithmetic(*op, *left, *right),
            Term::Not(operand) => match model.terms[*operand] {
                Term::Compare(CompareOp::In, left, right) => self.infix(Level::Compare, "not in", left, right),
                Term::Compare(CompareOp::Equal, left, right) => self.infix(Level::Compare, "!=", left, right),
                _ => self.prefix("not", *operand),
            },
            Term::And(_) => self.chain(Level::And, "and", id),
            Term::Or(_) => self.chain(Level::Or, "or", id),
            Term::Implies(premise, conclusion) => (Level::Implies, self.implication(*premise, *conclusion).group()),
            Term::If(condition, then, otherwise) => {
                let otherwise = text("else ").append(self.body(Level::Implies, *otherwise));
                (
                    Level::Implies,
                    self.implication(*condition, *then).group().append(Doc::line()).append(otherwise).group(),
                )
            }
            Term::Iff(left, right) => self.infix(Written::Iff.level(), "iff", *left, *right),
            Term::Compare(op, left, right) => self.infix(Level::Compare, comparison(*op), *left, *right),
            Term::Test(quantifier, operand) => {
                (Level::Compare, text(quantifier_word(*quantifier)).append(" ").append(self.at(Level::Union, *operand)))
            }
            Term::Conforms(value, bound) => {
                let (value, printed) = (self.at(Level::Union, *value), self.bound(bound));
                let level = if matches!(bound, Bound::Arrow(..)) { Level::Arrow } else { Level::Compare };
                (Level::Compare, value.append(" in ").append(enclosed(Level::Union, (level, printed))))
            }
            Term::Disjoint(operands) => self.call("disj".into(), operands),
            Term::TotalOrder { set, first, next } => self.call("pred/totalOrder".into(), &[*set, *first, *next]),
            Term::Quantified(quantifier, decls, body) => self.binder(quantifier_word(*quantifier), decls, *body),
            Term::Sum(decls, body) => self.binder("sum", decls, *body),
            Term::Comprehension(decls, body) => self.scoped(|this| {
                let head = list("{ ", this.decls(decls), " |");
                (Level::Atom, head.append(indented(this.term(*body))).append(" }").group())
            }),
            Term::Let(var, value, body) => {
                let value = self.at(Level::Or, *value);
                self.scoped(|this| {
                    let head = text(format!("let {} = ", this.declare(*var))).append(value);
                    (BINDER, head.append(" |").append(indented(this.body(BINDER, *body))).group())
                })
            }
            Term::Temporal(op, operand) => self.prefix(temporal_word(*op), *operand),
            Term::TemporalBinary(op, left, right) => self.infix(Level::Until, binary_temporal_word(*op), *left, *right),
            Term::Call(function, arguments) => {
                let name = self.names.qualified(&model.functions[*function].name, self.names.functions.get(function));
                self.call(name, arguments)
            }
        }
    }

    /// Without a join to pick among fields of one name, `needs_owner` says whose it is.
    fn field(&self, id: FieldId, needs_owner: bool) -> Leveled {
        let name = self.relation(Relation::Field(id)).to_owned();
        let owner = self.model.fields[id].owner.filter(|_| needs_owner && self.names.is_overloaded(&name));
        let whole = if self.inside.is_some() { text(format!("@{name}")) } else { self.global(name) };
        match owner {
            Some(owner) => (Level::Domain, self.global(self.sig(owner.sig)).append(" <: ").append(whole)),
            None => (Level::Atom, whole),
        }
    }

    fn binary(&mut self, id: TermId, op: BinaryOp, left: TermId, right: TermId) -> Leveled {
        let model = self.model;
        let (written, symbol) = match op {
            BinaryOp::Union => return self.chain(Written::Union.level(), "+", id),
            BinaryOp::Product => return self.chain(Level::Arrow, "->", id),
            BinaryOp::Difference => (Written::Difference, "-"),
            BinaryOp::Intersection => (Written::Intersection, "&"),
            BinaryOp::Override => (Written::Override, "++"),
            BinaryOp::Domain => (Written::Domain, "<:"),
            BinaryOp::Range => (Written::Range, ":>"),
            BinaryOp::Join => (Written::Join, "."),
        };
        let level = written.level();
        let (primed, suffix) = if let Term::Prime(operand) = model.terms[right] { (operand, "'") } else { (right, "") };
        let field = if let Term::Field(field) = model.terms[primed] { Some(field) } else { None };
        if let Some((field, (sig, this))) = field.zip(self.inside).filter(|_| op == BinaryOp::Join)
            && model.terms[left] == Term::Var(this)
            && model.fields[field].owner.is_some_and(|owner| model.ancestors(sig).any(|it| it == owner.sig))
            && let name = self.relation(Relation::Field(field))
            && self.locals.iter().all(|(_, local)| local != name)
        {
            return (if suffix.is_empty() { Level::Atom } else { Level::Closure }, text(format!("{name}{suffix}")));
        }
        if self.names.is_excerpt
            && op == BinaryOp::Join
            && matches!(model.terms[right], Term::Binary(BinaryOp::Join, ..))
        {
            let relation = self.at(Level::Apply, right);
            return (Level::Apply, relation.append(list("[", vec![self.term(left)], "]")));
        }
        let operand = match field.filter(|_| matches!(op, BinaryOp::Join | BinaryOp::Domain)) {
            Some(field) => self.field(field, false).1.append(suffix),
            None => self.at(operand_level(level), right),
        };
        let left = self.at(level, left);
        match op {
            BinaryOp::Join => (level, left.append(symbol).append(operand)),
            _ => (level, left.append(Doc::softline().append(format!("{symbol} ")).append(operand).nest(INDENT))),
        }
    }

    fn arithmetic(&mut self, op: ArithmeticOp, left: TermId, right: TermId) -> Leveled {
        let function = match op {
            ArithmeticOp::ShiftLeft => return self.infix(Written::ShiftLeft.level(), "<<", left, right),
            ArithmeticOp::ShiftRight => return self.infix(Written::ShiftRight.level(), ">>", left, right),
            ArithmeticOp::ShiftRightUnsigned => {
                return self.infix(Written::ShiftRightUnsigned.level(), ">>>", left, right);
            }
            ArithmeticOp::Add => "plus",
            ArithmeticOp::Subtract => "minus",
            ArithmeticOp::Multiply => "mul",
            ArithmeticOp::Divide => "div",
            ArithmeticOp::Remainder => "rem",
        };
        self.call(format!("integer/{function}"), &[left, right])
    }

    fn call(&mut self, name: String, arguments: &[TermId]) -> Leveled {
        if arguments.is_empty() {
            return (Level::Atom, self.global(name));
        }
        let arguments = arguments.iter().map(|argument| self.at(Level::Or, *argument)).collect();
        (Level::Apply, self.global(name).append(list("[", arguments, "]")))
    }

    fn infix(&mut self, level: Level, symbol: &str, left: TermId, right: TermId) -> Leveled {
        let [left, right] = [left, right].map(|operand| self.at(operand_level(level), operand));
        (level, left.append(format!(" {symbol}")).append(Doc::softline().append(right).nest(INDENT)))
    }

    fn prefix(&mut self, word: &str, operand: TermId) -> Leveled {
        // A comparison needs no parentheses here, but reads better with them.
        let level = if matches!(self.model.terms[operand], Term::Compare(..)) { Level::Shift } else { Level::Not };
        (Level::Not, text(format!("{word} ")).append(self.body(level, operand)))
    }

    fn implication(&mut self, premise: TermId, conclusion: TermId) -> Doc {
        let premise = self.at(Level::And, premise).append(" implies");
        let printed = self.body(Level::And, conclusion);
        premise.append(if self.is_block(conclusion) { text(" ").append(printed) } else { indented(printed) })
    }

    fn binder(&mut self, word: &str, decls: &[Decl], body: TermId) -> Leveled {
        self.scoped(|this| {
            let head = text(format!("{word} ")).append(list("", this.decls(decls), ""));
            let printed = this.body(BINDER, body);
            (
                BINDER,
                head.append(if this.is_block(body) {
                    text(" ").append(printed)
                } else {
                    text(" |").append(indented(printed))
                })
                .group(),
            )
        })
    }

    fn body(&mut self, level: Level, term: TermId) -> Doc {
        if self.is_block(term) { self.block(term) } else { self.at(level, term) }
    }

    fn is_block(&self, term: TermId) -> bool {
        matches!(self.model.terms[term], Term::And(_)) && self.operands(term).len() > 2
    }

    /// An operator that is associative, over all its operands.
    fn chain(&mut self, level: Level, symbol: &str, term: TermId) -> Leveled {
        let mut operands = self.flattened(term).into_iter().map(|operand| self.at(operand_level(level), operand));
        let Some(first) = operands.next() else {
            return (Level::Compare, text(if level == Level::And { "no none" } else { "some none" }));
        };
        // Connectives go one to a line; the operands of an expression fill their lines, each whole if it fits.
        let place = |operand| Doc::line().append(format!("{symbol} ")).append(operand);
        let rest = Doc::concat(operands.map(place).map(|part| if level <= Level::And { part } else { part.group() }));
        (level, first.append(rest.nest(if level <= Level::And { 0 } else { INDENT })).group())
    }

    /// The conjuncts of a formula, or else the term itself.
    fn operands(&self, term: TermId) -> Vec<TermId> {
        match self.model.terms[term] {
            Term::And(_) => self.flattened(term),
            Term::Bool(true) => Vec::new(),
            _ => vec![term],
        }
    }

    fn flattened(&self, term: TermId) -> Vec<TermId> {
        let is_same = |inner: &Term| match (&self.model.terms[term], inner) {
            (Term::Binary(ours, ..), Term::Binary(theirs, ..)) => ours == theirs,
            (ours, theirs) => std::mem::discriminant(ours) == std::mem::discriminant(theirs),
        };
        let (mut operands, mut pending) = (Vec::new(), vec![term]);
        while let Some(next) = pending.pop().filter(|_| operands.len() <= MAX_PRINTED_TERMS) {
            match &self.model.terms[next] {
                inner if is_same(inner) => pending.extend(inner.children().into_iter().rev()),
                _ => operands.push(next),
            }
        }
        operands
    }

    fn factor(&mut self, bound: &Bound, level: Level) -> Doc {
        let side = |multiplicity| {
            if multiplicity == Multiplicity::Set { String::new() } else { format!("{} ", keyword(multiplicity)) }
        };
        match bound {
            Bound::Of(_, term) => self.at(level, *term),
            Bound::Seq(_) => enclosed(level, (Level::Compare, self.bound(bound))),
            Bound::Arrow(left, m, n, right) => {
                let left = self.factor(left, Level::Domain).append(format!(" {}-> {}", side(*m), side(*n)));
                enclosed(level, (Level::Arrow, left.append(self.factor(right, Level::Arrow))))
            }
        }
    }
}

fn enclosed(wanted: Level, (level, doc): Leveled) -> Doc {
    if level >= wanted { doc } else { text("(").append(doc.nest(INDENT)).append(")") }
}

fn indented(doc: Doc) -> Doc {
    Doc::line().append(doc).nest(INDENT)
}

/// What may stand bare as an operand at `level`. It is stricter than the grammar where that helps a reader.
fn operand_level(level: Level) -> Level {
    use Level::*;
    match level {
        // Mixed connectives are easier to read with parentheses, and `not` is lower than it looks.
        Then | Or | Iff | Implies | And | Until => Not,
        Not | Compare => Union,
        Shift | Union | Multiply | Count => Override,
        _ => level.tighter(),
    }
}

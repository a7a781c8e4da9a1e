//! Formulas as SMT-LIB, and what a solver says of them.

use std::fmt::Write;

use alnico_ir::with_stack;
use alnico_kernel::{Control, Limit};
use easy_smt::{Context, ContextBuilder, SExpr};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::logic::{Formula, Logic, Meaning, Node, Operator, Part, Sort, SymbolId, Term, TermNode, Variable};

/// A part that costs this much, and is used twice, gets a definition.
const WORTH_SHARING: u32 = 60;

/// Any solver that reads SMT-LIB 2.6. Its word that formulas contradict each other is taken on trust.
pub trait SmtSolver: std::fmt::Debug + Send + Sync {
    /// What it prints for a script.
    fn answer(&self, script: &str, control: &Control) -> Result<String, Limit>;
}

/// `None` if the solver cannot tell.
pub fn is_satisfiable(solver: &dyn SmtSolver, script: &str, control: &Control) -> Result<Option<bool>, Limit> {
    let output = solver.answer(script, control)?;
    let lines = output.lines().map(str::trim).filter(|line| !line.is_empty() && *line != "success");
    match lines.collect_vec()[..] {
        ["unsat"] => Ok(Some(false)),
        ["sat"] => Ok(Some(true)),
        ["unknown" | "timeout"] => Ok(None),
        ref other => {
            let said = other.first().map_or("nothing".to_owned(), |line| format!("`{line:.200}`"));
            Err(Limit::Solver(format!("the SMT solver answered {said}, where `sat`, `unsat` or `unknown` was due")))
        }
    }
}

/// One problem, with one `check-sat`. Each group of formulas stands under its comment.
pub fn script(logic: &Logic, groups: &[(&str, &[Formula])]) -> String {
    let context = ContextBuilder::new().build().expect("no solver is started");
    let formulas = groups.iter().flat_map(|(_, formulas)| formulas.iter().copied()).collect_vec();
    let mut writer =
        Writer { logic, context, text: String::new(), uses: FxHashMap::default(), written: FxHashMap::default() };
    writer.command("set-logic", vec![writer.context.atom("ALL")]);
    for sort in logic.sorts.ids().skip(1) {
        writer.command("declare-sort", vec![writer.sort(sort), writer.context.numeral(0)]);
    }
    for symbol in writer.count_uses(&formulas) {
        writer.declare(symbol);
    }
    for (comment, formulas) in groups.iter().filter(|(_, formulas)| !formulas.is_empty()) {
        _ = writeln!(writer.text, "; {comment}");
        for &formula in *formulas {
            let assertion = writer.formula(formula);
            writer.command("assert", vec![assertion]);
        }
    }
    writer.command("check-sat", Vec::new());
    writer.text
}

struct Writer<'a> {
    logic: &'a Logic,
    context: Context,
    text: String,
    uses: FxHashMap<Part, u32>,
    written: FxHashMap<Part, SExpr>,
}

impl Writer<'_> {
    /// Gives the symbols that occur.
    fn count_uses(&mut self, formulas: &[Formula]) -> IndexSet<SymbolId> {
        let (mut pending, mut symbols) = (formulas.iter().map(|&it| Part::from(it)).collect_vec(), IndexSet::new());
        while let Some(part) = pending.pop() {
            if *self.uses.entry(part).and_modify(|uses| *uses += 1).or_insert(1) == 1 {
                pending.extend(self.logic.children(part));
                symbols.extend(self.logic.head(part));
            }
        }
        symbols.sort();
        symbols
    }

    fn command(&mut self, name: &str, operands: Vec<SExpr>) {
        let command = self.context.list([vec![self.context.atom(name)], operands].concat());
        _ = writeln!(self.text, "{}", self.context.display(command));
    }

    fn declare(&mut self, id: SymbolId) {
        let symbol = &self.logic.symbols[id];
        let arguments = self.context.list(symbol.arguments.iter().map(|&sort| self.sort(sort)).collect());
        let result = symbol.result.map_or(self.context.bool_sort(), |sort| self.sort(sort));
        if symbol.meaning != Meaning::Free {
            self.text += "; Its axioms are true in every finite structure.\n";
        }
        self.command("declare-fun", vec![self.symbol(id), arguments, result]);
    }

    /// Only letters and digits of a user's name get through, and the number keeps it apart from all others.
    fn name(&self, text: &str, separator: char, number: u32) -> SExpr {
        let text = text.replace('\'', "^").replace(|it: char| !it.is_ascii_alphanumeric() && !"_.^".contains(it), "_");
        let start = if text.starts_with(|it: char| it.is_ascii_alphabetic()) { "" } else { "x" };
        self.context.atom(format!("{start}{text}{separator}{number}"))
    }

    fn sort(&self, sort: Sort) -> SExpr {
        if sort == Sort::INTEGERS { self.context.int_sort() } else { self.name(&self.logic.sorts[sort], '$', sort.0) }
    }

    fn symbol(&self, symbol: SymbolId) -> SExpr {
        self.name(&self.logic.symbols[symbol].name, '%', symbol.0)
    }

    fn variable(&self, variable: Variable) -> SExpr {
        self.context.atom(format!("x{}_{}", variable.index, variable.sort.0))
    }

    fn declarations(&self, variables: &[Variable]) -> SExpr {
        self.context
            .list(variables.iter().map(|&it| self.context.list(vec![self.variable(it), self.sort(it.sort)])).collect())
    }

    fn applied(&self, head: SExpr, arguments: Vec<SExpr>) -> SExpr {
        if arguments.is_empty() { head } else { self.context.list([vec![head], arguments].concat()) }
    }

    fn formula(&mut self, formula: Formula) -> SExpr {
        let unsigned = self.part(formula.into());
        if formula.is_negated() { self.context.not(unsigned) } else { unsigned }
    }

    fn part(&mut self, part: Part) -> SExpr {
        if let Some(&known) = self.written.get(&part) {
            return known;
        }
        let (mut written, sort) = with_stack(|| match part {
            Part::Formula(formula) => (self.unsigned(formula), self.context.bool_sort()),
            Part::Term(term) => (self.term(term), self.sort(self.logic.sort_of(term))),
        });
        let facts = self.logic.facts(part);
        if self.uses[&part] > 1 && facts.cost >= WORTH_SHARING {
            let name = self.name("shared", '!', self.written.len() as u32);
            self.command("define-fun", vec![name, self.declarations(&facts.free), sort, written]);
            written = self.applied(name, facts.free.iter().map(|&variable| self.variable(variable)).collect());
        }
        self.written.insert(part, written);
        written
    }

    fn terms(&mut self, terms: &[Term]) -> Vec<SExpr> {
        terms.iter().map(|&term| self.part(term.into())).collect()
    }

    fn unsigned(&mut self, formula: Formula) -> SExpr {
        let atoms = self.context.atoms();
        let (head, operands) = match self.logic[formula] {
            Node::True => return self.context.true_(),
            Node::Holds(symbol, ref arguments) => (self.symbol(symbol), self.terms(arguments)),
            Node::Equal(left, right) => (atoms.eq, self.terms(&[left, right])),
            Node::Less(left, right) => (atoms.lt, self.terms(&[left, right])),
            Node::And(ref conjuncts) => (atoms.and, conjuncts.iter().map(|&part| self.formula(part)).collect()),
            Node::Iff(left, right) => (atoms.eq, vec![self.formula(left), self.formula(right)]),
            Node::Exists(variable, body) => (atoms.exists, vec![self.declarations(&[variable]), self.formula(body)]),
        };
        self.applied(head, operands)
    }

    fn term(&mut self, term: Term) -> SExpr {
        match self.logic[term] {
            TermNode::Variable(variable) => self.variable(variable),
            TermNode::Apply(symbol, ref arguments) => {
                let arguments = self.terms(arguments);
                self.applied(self.symbol(symbol), arguments)
            }
            TermNode::Number(value) if value < 0 => self.context.negate(self.context.numeral(value.unsigned_abs())),
            TermNode::Number(value) => self.context.numeral(value),
            TermNode::Arithmetic(operator, left, right) => {
                let (left, right) = (self.part(left.into()), self.part(right.into()));
                self.arithmetic(operator, left, right)
            }
            TermNode::If(condition, then, otherwise) => {
                let (condition, branches) = (self.formula(condition), self.terms(&[then, otherwise]));
                self.context.ite(condition, branches[0], branches[1])
            }
        }
    }

    fn arithmetic(&self, operator: Operator, left: SExpr, right: SExpr) -> SExpr {
        let context = &self.context;
        match operator {
            Operator::Add => context.plus(left, right),
            Operator::Subtract => context.sub(left, right),
            Operator::Multiply => context.times(left, right),
            // SMT-LIB's `div` rounds towards zero only for a dividend that is not negative.
            Operator::Divide => {
                let [a, b] = ["dividend", "divisor"].map(|name| context.atom(name));
                let divide = |dividend| context.list(vec![context.atom("div"), dividend, b]);
                let is_negative = context.lt(a, context.numeral(0));
                let quotient = context.ite(is_negative, context.negate(divide(context.negate(a))), divide(a));
                let bindings = context.list(vec![context.list(vec![a, left]), context.list(vec![b, right])]);
                context.list(vec![context.atom("let"), bindings, quotient])
            }
        }
    }
}

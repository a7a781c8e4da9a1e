//! Each axiom that some models give rise to, written as an Alloy check and put to the bounded kernel.

use std::fmt::Write;

use alnico_alloy::Checked;
use alnico_ir::{Command, Semantics, Sizes};
use alnico_kernel::{Control, Move, Options, Outcome, Search};
use alnico_syntax::{Memory, Sources};

use super::*;
use crate::Task;
use crate::conditions::Cases;
use crate::logic::Operator;
use crate::reading::Reading;
use crate::system::System;

#[test]
fn those_of_closures_hold() {
    let count = assert_valid(
        "sig Node { left, right: set Node, via: Node -> Node } sig Marked in Node {}
         check { all a, b: Node | b in a.^(left + right) and b in a.^(a.via) implies b in Marked + a.*left }",
    );
    assert!(count.paths >= 10 && count.inductions >= 10 && count.extremes > 0, "{count:?}");
}

#[test]
fn those_of_orders_hold() {
    let count = assert_valid(
        "open util/ordering[Slot] sig Thing {} sig Slot extends Thing { var holds: set Thing }
         fact { no holds and always holds' = holds + max[holds.Thing].next -> min[Slot - holds.Thing] }
         check { always all s: holds.Thing | s != last }",
    );
    assert!(count.basic >= 4 && count.extremes >= 3 && count.inductions >= 3, "{count:?}");
}

#[test]
fn those_of_counts_and_majorities_hold() {
    let count = assert_valid(
        "sig Voter { backers: set Voter } sig Present in Voter {}
         check { all a, b: Voter {
           mul[2, #a.backers] > #Voter and #b.backers > div[#Voter, 2] implies mul[#Present, 3] >= plus[#Voter, 1]
           mul[2, #Present] >= #Voter or #a.backers > 7 or minus[mul[3, #b.backers], 1] > mul[2, #Present]
         } }",
    );
    assert!(count.basic >= 8 && count.sums >= 20 && count.counts >= 10, "{count:?}");
}

#[test]
fn those_of_sums_and_sequences_hold() {
    let count = assert_valid(
        "sig Item { cost, price: one Int } one sig Cart { items: seq Item }
         check { (sum i: Item | i.cost) <= (sum i: Cart.items.elems | i.price) or Cart.items.lastIdx < #Cart.items }",
    );
    assert!(count.sums >= 10 && count.extremes > 0, "{count:?}");
}

#[test]
fn those_of_the_lengths_of_sequences_hold() {
    let mut checked = load("sig A { items: seq A, pairs: seq (A -> A) } check {} for 2 but 3 seq");
    let lengths = lengths(&mut checked.model);
    assert_eq!(lengths.len(), 2);
    for formula in lengths {
        assert!(!has_counterexample(&checked, &Command { formula, ..checked.commands[0].clone() }));
    }
}

#[test]
fn one_that_is_false_would_be_noticed() {
    let mut system = system_of(&load("sig Node { link: set Node } check { no ^link & iden }"));
    let closure = system.logic.symbols.ids().find(|&it| system.logic.symbols[it].meaning != Meaning::Free).unwrap();
    let Axiom { premise, conclusion, .. } = closure::basic(&mut system.logic, closure).remove(0);
    let converse = Axiom::universal(conclusion, premise).formula(&mut system.logic);
    assert_eq!(refuted(&mut system.logic, &[converse]).len(), 1);
}

/// How many there were in each group.
#[derive(Debug, Default)]
struct Count {
    basic: usize,
    paths: usize,
    extremes: usize,
    inductions: usize,
    sums: usize,
    counts: usize,
}

fn assert_valid(model: &str) -> Count {
    let (mut system, mut count, mut all) = (system_of(&load(model)), Count::default(), Vec::new());
    let claims = system.claims.clone();
    for condition in Cases::of(&mut system).conditions(&mut system, &claims, &Default::default()) {
        let basic = basic(&mut system.logic, &condition.formulas());
        let Axioms { paths, extremes, inductions, sums, counts } =
            Axioms::of(&mut system.logic, &condition, system.kinds.greatest);
        let Count { basic: a, paths: b, extremes: c, inductions: d, sums: e, counts: f } = &mut count;
        for (total, group) in [(a, basic), (b, paths), (c, extremes), (d, inductions), (e, sums), (f, counts)] {
            *total += group.len();
            all.extend(group.iter().map(|axiom| axiom.formula(&mut system.logic)));
        }
    }
    assert_eq!(refuted(&mut system.logic, &all.into_iter().unique().collect_vec()), [""; 0]);
    count
}

fn load(text: &str) -> Checked {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let checked = alnico_electrum::load("m.als".as_ref(), &Memory(&[("m.als", text)]), &mut sources, &mut diagnostics);
    checked.unwrap_or_else(|| panic!("{diagnostics:?}\n{text}"))
}

fn system_of(checked: &Checked) -> System {
    let (model, command) = (&checked.model, &checked.commands[0]);
    let (sizes, semantics) = (&Sizes::derive(model, command).unwrap(), Semantics::default());
    let task = Task {
        model,
        command,
        sizes,
        semantics,
        kept: &[],
        lemmas: &[],
        choices: &[],
        infers: false,
        solver: None,
        wants_script: false,
    };
    System::new(&task, &Reading::of(&task).unwrap(), &[], &Control::default()).unwrap()
}

/// Those that have a counterexample with three elements in each sort, whatever the free symbols are.
fn refuted(logic: &mut Logic, formulas: &[Formula]) -> Vec<String> {
    let mut text = String::new();
    for sort in logic.sorts.ids().skip(1).filter(|&sort| logic.order_on(sort).is_some()) {
        _ = writeln!(text, "open util/ordering[S{0}] as o{0}", sort.0);
    }
    for sort in logic.sorts.ids().skip(1) {
        _ = writeln!(text, "some sig S{} {{}}", sort.0);
    }
    text += "one sig V {\n";
    for (id, symbol) in logic.symbols.iter().filter(|(_, symbol)| symbol.meaning == Meaning::Free) {
        let value = symbol.result.map_or("set V".to_owned(), |sort| format!("one {}", sort_name(sort)));
        let columns = symbol.arguments.iter().map(|&sort| format!("{} -> ", sort_name(sort))).join("");
        let keys =
            if symbol.arguments.len() > 1 { format!("({}) -> ", columns.trim_end_matches(" -> ")) } else { columns };
        _ = writeln!(text, "  f{}: {keys}{value},", id.0);
    }
    text += "}\n";
    let checks = formulas.iter().map(|&formula| as_alloy(logic, formula)).collect_vec();
    let checked = load(&(text + &checks.iter().map(|check| format!("check {{ {check} }} for 3 but 2 Int\n")).join("")));
    let refuted =
        checks.into_iter().zip(&checked.commands).filter(|(_, command)| has_counterexample(&checked, command));
    refuted.map(|(check, _)| check).collect()
}

fn has_counterexample(checked: &Checked, command: &Command) -> bool {
    let (sizes, control) = (Sizes::derive(&checked.model, command).unwrap(), Control::default());
    let mut search = Search::new(&checked.model, command, &sizes, &Options::default(), &control).unwrap();
    match search.find(Move::Next, &control) {
        Outcome::Stopped(limit) => panic!("{limit}"),
        outcome => matches!(outcome, Outcome::Found(_)),
    }
}

fn sort_name(sort: Sort) -> String {
    if sort == Sort::INTEGERS { "Int".to_owned() } else { format!("S{}", sort.0) }
}

fn declared(variables: &[Variable]) -> String {
    variables.iter().map(|it| format!("x{}: {}", it.index, sort_name(it.sort))).join(", ")
}

fn applied(logic: &mut Logic, symbol: SymbolId, arguments: &[Term]) -> String {
    format!(
        "V.f{}{}",
        symbol.0,
        arguments.iter().map(|&argument| format!("[{}]", term_as_alloy(logic, argument))).join("")
    )
}

fn as_alloy(logic: &mut Logic, formula: Formula) -> String {
    let text = match logic[formula].clone() {
        Node::True => "no none".to_owned(),
        Node::Equal(left, right) => format!("{} = {}", term_as_alloy(logic, left), term_as_alloy(logic, right)),
        Node::Less(left, right) => format!("{} < {}", term_as_alloy(logic, left), term_as_alloy(logic, right)),
        Node::And(parts) => parts.into_iter().map(|part| as_alloy(logic, part)).join(" and "),
        Node::Iff(left, right) => format!("{} iff {}", as_alloy(logic, left), as_alloy(logic, right)),
        Node::Exists(variable, body) => format!("some {} | {}", declared(&[variable]), as_alloy(logic, body)),
        Node::Holds(symbol, arguments) => match logic.symbols[symbol].meaning {
            Meaning::Order { members } => {
                let first = logic.symbols[symbol].parameters()[0];
                let [from, to] = [0, 1].map(|end| term_as_alloy(logic, arguments[end]));
                let members = [0, 1].map(|end| logic.substitute(members, &[(first, arguments[end])]));
                format!(
                    "o{}/lt[{from}, {to}] and {}",
                    first.sort.0,
                    members.map(|it| as_alloy(logic, it)).join(" and ")
                )
            }
            Meaning::Closure { edge } => {
                let (parameters, ends) = arguments.split_at(arguments.len() - 2);
                let (step, terms) = fresh::<2>(logic, logic.index_above([formula]), logic.sort_of(ends[0]));
                let edge = logic.substitute(edge, &logic.arguments_for(symbol, &[parameters, &terms].concat()));
                let [from, to] = [0, 1].map(|end| term_as_alloy(logic, ends[end]));
                format!("{from} -> {to} in ^{{ {} | {} }}", declared(&step), as_alloy(logic, edge))
            }
            _ => format!("some {}", applied(logic, symbol, &arguments)),
        },
    };
    if formula.is_negated() { format!("(not ({text}))") } else { format!("({text})") }
}

fn term_as_alloy(logic: &mut Logic, term: Term) -> String {
    match logic[term].clone() {
        TermNode::Variable(variable) => format!("x{}", variable.index),
        TermNode::Number(value) => format!("({value})"),
        TermNode::Arithmetic(operator, left, right) => {
            let name = match operator {
                Operator::Add => "plus",
                Operator::Subtract => "minus",
                Operator::Multiply => "mul",
                Operator::Divide => "div",
            };
            format!("{name}[{}, {}]", term_as_alloy(logic, left), term_as_alloy(logic, right))
        }
        TermNode::If(condition, then, otherwise) => {
            let [then, otherwise] = [then, otherwise].map(|branch| term_as_alloy(logic, branch));
            format!("({} implies {then} else {otherwise})", as_alloy(logic, condition))
        }
        TermNode::Apply(symbol, arguments) => match logic.symbols[symbol].meaning.clone() {
            Meaning::Sum { over, weight } => {
                let own = numbered(logic.index_above([term]), over.iter().map(|variable| variable.sort));
                let mut values = logic.arguments_for(symbol, &arguments);
                values.extend(over.into_iter().zip(logic.variables(&own)));
                let weight = logic.substitute_in_term(weight, &values);
                format!("(sum {} | {})", declared(&own), term_as_alloy(logic, weight))
            }
            _ => applied(logic, symbol, &arguments),
        },
    }
}

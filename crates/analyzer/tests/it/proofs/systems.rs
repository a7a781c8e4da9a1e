//! Random transition systems with temporal goals, over the sets `S`, `T` and `K` of two interchangeable atoms.

use std::fmt::{Display, Formatter, Result};

use fastrand::Rng;
use itertools::Itertools;

/// `S`, `T` and the static `K`, each as two bits.
pub type State = [u8; 3];

#[derive(Clone)]
pub enum Set {
    /// One of the three, and whether it is primed.
    Relation(usize, bool),
    All,
    /// The atom `a` of the nearest quantifier.
    Atom,
    Binary(char, Box<[Set; 2]>),
}

#[derive(Clone)]
pub enum Formula {
    In(Set, Set),
    Equal(Set, Set),
    Some(Set),
    /// `not`, `all`, `some` or a temporal operator.
    Unary(&'static str, Box<Formula>),
    Binary(&'static str, Box<[Formula; 2]>),
}

pub struct System {
    pub init: Formula,
    /// Over a state and the next.
    pub step: Formula,
    pub fairness: Option<Formula>,
    pub goal: Formula,
}

fn unary(op: &'static str, operand: Formula) -> Formula {
    Formula::Unary(op, Box::new(operand))
}

fn binary(op: &'static str, left: Formula, right: Formula) -> Formula {
    Formula::Binary(op, Box::new([left, right]))
}

fn set(rng: &mut Rng, has_atom: bool, depth: u32) -> Set {
    match rng.u8(..if depth == 0 { 8 } else { 14 }) {
        0..=2 if has_atom => Set::Atom,
        3 => rng.choice([Set::All, Set::Relation(2, false)]).unwrap(),
        0..=7 => Set::Relation(rng.usize(..2), false),
        _ => {
            Set::Binary(rng.choice(['+', '-', '&']).unwrap(), Box::new([(); 2].map(|()| set(rng, has_atom, depth - 1))))
        }
    }
}

fn condition(rng: &mut Rng, has_atom: bool) -> Formula {
    let formula = match rng.bool() {
        true => Formula::Some(set(rng, has_atom, 1)),
        false => Formula::In(if has_atom { Set::Atom } else { set(rng, false, 1) }, set(rng, false, 1)),
    };
    if rng.bool() { unary("not", formula) } else { formula }
}

fn temporal(rng: &mut Rng, has_atom: bool, depth: u32) -> Formula {
    let Some(less) = depth.checked_sub(1) else { return condition(rng, has_atom) };
    let prefixes = ["not", "always", "always", "eventually", "eventually", "after", "before", "once", "historically"];
    let infixes = ["and", "or", "implies", "implies", "until", "releases", "since", "triggered"];
    match rng.u8(..8) {
        0 if !has_atom => unary(rng.choice(["all", "some"]).unwrap(), temporal(rng, true, less.min(2))),
        0..=4 => unary(rng.choice(prefixes).unwrap(), temporal(rng, has_atom, less)),
        _ => binary(rng.choice(infixes).unwrap(), temporal(rng, has_atom, less.min(1)), temporal(rng, has_atom, less)),
    }
}

fn action(rng: &mut Rng) -> Formula {
    let [first, second] = [0, 1].map(|relation| {
        let (now, next) = (Set::Relation(relation, false), Set::Relation(relation, true));
        match rng.u8(..8) {
            0 | 1 => Formula::Equal(next, now),
            2..=5 => {
                Formula::Equal(next, Set::Binary(rng.choice(['+', '+', '-']).unwrap(), Box::new([now, Set::Atom])))
            }
            6 => Formula::Equal(next, set(rng, true, 1)),
            _ => Formula::In(next, set(rng, true, 1)),
        }
    });
    unary("some", binary("and", condition(rng, true), binary("and", first, second)))
}

/// With `is_safety` the goal is to reach a state, and no run deadlocks.
pub fn system(rng: &mut Rng, is_safety: bool) -> System {
    let keeps = |relation| Formula::Equal(Set::Relation(relation, true), Set::Relation(relation, false));
    let stutter = (is_safety || rng.bool()).then(|| binary("and", keeps(0), keeps(1)));
    let actions: Vec<Formula> = (0..rng.usize(1..=3)).map(|_| action(rng)).chain(stutter).collect();
    let step = actions.into_iter().reduce(|a, b| binary("or", a, b)).unwrap();
    let empty = |relation| unary("not", Formula::Some(Set::Relation(relation, false)));
    let init = binary("and", empty(0), if rng.bool() { empty(1) } else { condition(rng, false) });
    let recurs = |rng: &mut Rng| unary("always", unary("eventually", condition(rng, false)));
    let fairness = (!is_safety && rng.u8(..3) == 0).then(|| recurs(rng));
    let goal = match is_safety || rng.u8(..4) == 0 {
        true => unary("eventually", binary("and", condition(rng, false), condition(rng, false))),
        false => temporal(rng, false, 3),
    };
    System { init, step, fairness, goal }
}

impl Set {
    pub fn value(&self, now: State, next: State, atom: u8) -> u8 {
        match self {
            Set::Relation(relation, is_primed) => (if *is_primed { next } else { now })[*relation],
            Set::All => 3,
            Set::Atom => atom,
            Set::Binary(op, parts) => {
                let [a, b] = parts.each_ref().map(|part| part.value(now, next, atom));
                [a | b, a & !b, a & b]["+-&".find(*op).unwrap()]
            }
        }
    }
}

impl System {
    /// A check whose counterexamples are the traces that meet the goal.
    pub fn text(&self, steps: &str) -> String {
        let System { init, step, fairness, goal } = self;
        let sigs = "sig A {}\nvar sig S, T in A {}\nsig K in A {}";
        let fairness = fairness.iter().join("");
        format!(
            "{sigs}\nfact {{\n{init}\nalways {step}\n{fairness}\n}}\ncheck {{ not {goal} }} for exactly 2 A, {steps} steps"
        )
    }
}

impl Display for Set {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Set::Relation(relation, is_primed) => {
                write!(f, "{}{}", ["S", "T", "K"][*relation], if *is_primed { "'" } else { "" })
            }
            Set::All => f.write_str("A"),
            Set::Atom => f.write_str("a"),
            Set::Binary(op, parts) => write!(f, "({} {op} {})", parts[0], parts[1]),
        }
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Formula::In(a, b) => write!(f, "({a} in {b})"),
            Formula::Equal(a, b) => write!(f, "({a} = {b})"),
            Formula::Some(set) => write!(f, "(some {set})"),
            Formula::Unary(op @ ("all" | "some"), body) => write!(f, "({op} a: A | {body})"),
            Formula::Unary(op, operand) => write!(f, "({op} {operand})"),
            Formula::Binary(op, parts) => write!(f, "({} {op} {})", parts[0], parts[1]),
        }
    }
}

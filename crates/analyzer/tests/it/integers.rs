//! The default integers against the machine's wider arithmetic, and the rules for numbers that must become atoms.

use alnico_analyzer::ir::{AtomKind, IntMode, Semantics};
use alnico_analyzer::{Options, Settings, Verdict};
use fastrand::Rng;

use crate::{load, solve};

fn verdict(text: &str, ints: IntMode) -> Verdict {
    let options = Options { semantics: Semantics { ints, unrolls: None }, ..Options::default() };
    solve(&load(text), &Settings { options, notes: false, ..Settings::default() }).1.verdict
}

type Operation = dyn Fn(i128, i128) -> Option<i128>;

/// An expression over `x` and `y`, with its value for each; `None` for a division by zero.
fn expression(rng: &mut Rng, depth: u32) -> (String, Box<Operation>) {
    let literal = rng.i128(-40..40);
    match rng.u8(..if depth == 0 { 3 } else { 12 }) {
        0 => ("X".into(), Box::new(|x, _| Some(x))),
        1 => ("Y".into(), Box::new(|_, y| Some(y))),
        2 => (literal.to_string(), Box::new(move |_, _| Some(literal))),
        _ => {
            let operations: [(&str, &'static Operation); 5] = [
                ("plus", &i128::checked_add),
                ("minus", &i128::checked_sub),
                ("mul", &i128::checked_mul),
                ("div", &i128::checked_div),
                ("rem", &i128::checked_rem),
            ];
            let (name, operation) = rng.choice(operations).unwrap();
            let ((a, left), (b, right)) = (expression(rng, depth - 1), expression(rng, depth - 1));
            (format!("{name}[{a}, {b}]"), Box::new(move |x, y| operation(left(x, y)?, right(x, y)?)))
        }
    }
}

#[test]
fn exact_arithmetic_is_unbounded_arithmetic() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let ((a, left), (b, right)) = (expression(&mut rng, 3), expression(&mut rng, 2));
        let (sign, order) = rng.choice([("<", -1), ("=", 0), (">", 1)]).unwrap();
        let text = format!("one sig X, Y in Int {{}} run {{ {a} {sign} {b} }} for 3 Int");
        let (instances, ..) =
            solve(&load(&text), &Settings { repeat: usize::MAX, notes: false, ..Settings::default() });
        let pair = |instance: &alnico_analyzer::Instance| {
            let listing = instance.listing();
            ["X", "Y"].map(|name| {
                match instance.trace().universe[listing.row(name).unwrap().at(0).unwrap().atoms()[0]] {
                    AtomKind::Int(number) => i128::from(number),
                    _ => unreachable!(),
                }
            })
        };
        let mut found: Vec<_> = instances.iter().map(pair).collect();
        found.sort();
        let pairs = (-4..4).flat_map(|x| (-4..4).map(move |y| [x, y]));
        let holds = |&[x, y]: &[i128; 2]| left(x, y).zip(right(x, y)).is_some_and(|(a, b)| (a - b).signum() == order);
        assert_eq!(found, pairs.filter(holds).collect::<Vec<_>>(), "{text}");
    }
}

#[test]
fn the_modes_differ_where_the_bit_width_is_passed() {
    use Verdict::{Sat, Unsat};
    for (text, exact, wrap) in [
        ("sig A {} run { #A = 9 } for 9", Sat, Sat),
        ("sig A {} run { #A > 8 } for 8", Unsat, Sat),
        ("sig A {} check { #A >= 0 } for 12", Unsat, Sat),
        ("check { all i: Int | plus[i, 1] > i }", Unsat, Sat),
        ("check { mul[100, 100] = 10000 }", Unsat, Unsat),
        ("one sig A { n: Int } run { A.n = plus[7, 1] }", Unsat, Sat),
        ("one sig A { n: Int } check { A.n != plus[7, 1] }", Sat, Sat),
        ("fun twice[n: Int]: Int { mul[n, 2] } run { let m = twice[7] | (some none => 0 else m) > 7 }", Sat, Unsat),
        ("check { 1 << 3 = -8 }", Unsat, Unsat),
        // An undefined comparison is neither true nor false.
        ("run { some plus[7, 1] & Int }", Unsat, Sat),
        ("run { no plus[7, 1] & Int }", Unsat, Unsat),
        ("run { no none or div[1, 0] = 5 }", Sat, Sat),
        ("run { div[1, 0] != 5 }", Unsat, Sat),
        ("run { all i: Int | plus[i, 1] + i != i and i != 9 }", Sat, Unsat),
        ("run { some n: Int | (plus[n, 1] >= 0 or plus[n, 1] < 0) implies some none }", Unsat, Unsat),
    ] {
        assert_eq!((verdict(text, IntMode::Exact), verdict(text, IntMode::Wrap)), (exact, wrap), "{text}");
    }
}

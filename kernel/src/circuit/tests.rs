//! Every form of number against native arithmetic, for every value of the inputs.

use alnico_ir::ArithmeticOp::{self, *};
use itertools::{Itertools, iproduct};

use super::{Circuit, Gate, Lit, Number};

/// The value of every gate. Both halves of a twin must agree.
fn simulate(circuit: &Circuit, true_inputs: &[Lit]) -> impl Fn(Lit) -> bool + use<> {
    let mut values = vec![true];
    for gate in (1..circuit.len()).map(Lit::of_gate) {
        let operands: Vec<bool> =
            circuit.operands(gate).iter().map(|lit| values[lit.gate()] != lit.is_negated()).collect();
        values.push(match circuit.gate(gate) {
            Gate::Input => true_inputs.contains(&gate),
            Gate::And => !operands.contains(&false),
            Gate::Xor => operands[0] != operands[1],
            Gate::Ite => operands[if operands[0] { 1 } else { 2 }],
            _ => operands.into_iter().all_equal_value().expect("the halves of a twin agree"),
        });
    }
    move |lit| values[lit.gate()] != lit.is_negated()
}

fn value_of(number: &Number, holds: &impl Fn(Lit) -> bool) -> i128 {
    let value = match number {
        Number::Cases(cases) => cases.iter().filter(|case| holds(case.1)).exactly_one().expect("one case holds").0,
        Number::Tally { base, lits } => base + lits.iter().filter(|&&lit| holds(lit)).count() as i128,
        Number::Bits { bits, .. } => {
            let weight = |bit: usize| if bit == bits.len() - 1 { -(1 << bit) } else { 1 << bit };
            (0..bits.len()).filter(|&bit| holds(bits[bit])).map(weight).sum()
        }
    };
    assert!((number.range().0..=number.range().1).contains(&value));
    value
}

/// A number in one of the three forms, and each set of its inputs that may be true together.
fn operand(circuit: &mut Circuit, form: usize) -> (Number, Vec<Vec<Lit>>) {
    let inputs: Vec<_> = (0..4).map(|_| circuit.input(false)).collect();
    let subsets = inputs.iter().copied().powerset().collect();
    match form {
        0 => (
            circuit.cases([-8, 0, 1, 7].into_iter().zip(inputs.clone())),
            inputs.iter().map(|&lit| vec![lit]).collect(),
        ),
        1 => (Number::tally(-1, inputs), subsets),
        _ => (Number::Bits { bits: inputs, low: -8, high: 7 }, subsets),
    }
}

fn expected(op: ArithmeticOp, a: i128, b: i128) -> i128 {
    let at_width_4 = |value: i128| (value + 8).rem_euclid(16) - 8;
    match op {
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide => {
            if b == 0 {
                -a.signum()
            } else {
                a / b
            }
        }
        Remainder => {
            if b == 0 {
                a
            } else {
                a % b
            }
        }
        ShiftLeft => at_width_4(a << (b & 3)),
        ShiftRight => a >> (b & 3),
        ShiftRightUnsigned => at_width_4((a & 15) >> (b & 3)),
    }
}

#[test]
fn arithmetic_and_comparisons_are_exact_in_every_form() {
    for (left_form, right_form) in iproduct!(0..3, 0..3) {
        let mut circuit = Circuit::default();
        let ((a, a_inputs), (b, b_inputs)) = (operand(&mut circuit, left_form), operand(&mut circuit, right_form));
        let results =
            [Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, ShiftRightUnsigned].map(|op| {
                let exact = circuit.arithmetic(op, &a, &b, 4).ok().expect("the numbers are small");
                (op, circuit.wrap(exact.clone(), 3), exact)
            });
        let (is_less, is_same) = (circuit.less(&a, &b), circuit.same_number(&a, &b));
        let least = circuit.choose_number(is_less, &a, &b);
        for (a_true, b_true) in iproduct!(&a_inputs, &b_inputs) {
            let holds = simulate(&circuit, &[&a_true[..], b_true].concat());
            let (x, y) = (value_of(&a, &holds), value_of(&b, &holds));
            assert_eq!((holds(is_less), holds(is_same), value_of(&least, &holds)), (x < y, x == y, x.min(y)));
            for (op, wrapped, exact) in &results {
                assert_eq!(value_of(exact, &holds), expected(*op, x, y), "{op:?} of {x} and {y}");
                assert_eq!(value_of(wrapped, &holds), (expected(*op, x, y) + 4).rem_euclid(8) - 4);
            }
        }
    }
}

#[test]
fn counters_count() {
    for length in [0, 1, 2, 7, 21] {
        let mut circuit = Circuit::default();
        let inputs: Vec<_> = (0..length).map(|_| circuit.input(false)).collect();
        let at_most_one = circuit.at_most_one(&inputs);
        let at_least: Vec<_> = (0..=length + 1).map(|count| circuit.at_least(&inputs, count)).collect();
        let few = inputs.iter().copied().powerset().take(300);
        for chosen in few.flat_map(|few| [inputs.iter().copied().filter(|lit| !few.contains(lit)).collect(), few]) {
            let holds = simulate(&circuit, &chosen);
            assert_eq!(holds(at_most_one), chosen.len() <= 1);
            assert!(at_least.iter().enumerate().all(|(count, &lit)| holds(lit) == (chosen.len() >= count)));
        }
    }
}

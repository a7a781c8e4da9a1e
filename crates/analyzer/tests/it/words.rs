//! Integers of more bits than could ever be listed.

use alnico_analyzer::{Settings, Verdict};

use crate::{load, load_as, solve};

fn verdict(path: &str, text: &str) -> Verdict {
    let (_, answer, _) = solve(&load_as(path, text), &Settings::default());
    assert!(answer.fault.is_none(), "{text}\n{:?}", answer.fault);
    answer.verdict
}

#[test]
fn the_one_solution_is_found_at_32_bits() {
    for (formula, value) in [
        ("plus[A.n, 1000000000] = 5", -999_999_995),
        ("A.n = max", 2_147_483_647),
        ("A.n = min.next", -2_147_483_647),
        ("A.n = max[70000 + 3 + A.m] and A.m = 9", 70_000),
        ("A.n = (sum i: 100000 + 200000 | mul[i, 2])", 600_000),
        ("some i: Int | i > 99999 and i < 100001 and A.n = i", 100_000),
    ] {
        let spec = load(&format!("one sig A {{ n, m: Int }} run {{ {formula} }} for 32 Int"));
        let instance = crate::first_instance(&spec);
        let (field, _) = instance.problem().model().fields.iter().find(|(_, field)| field.name.text == "n").unwrap();
        let trace = instance.trace();
        let atom = trace.states[0].fields[field].atoms()[1];
        assert_eq!(trace.universe.integer(atom), Some(value), "{formula}");
    }
}

#[test]
fn checks_are_decided_at_32_bits() {
    for (assertion, expected) in [
        ("all a: A | a.n in Int", Verdict::Unsat),
        ("all i: Int | i <= max", Verdict::Unsat),
        ("all i: Int | i != 123456789", Verdict::Sat),
        ("all a: A | a.n <= max[A.n] and a.n >= min[A.n]", Verdict::Unsat),
        ("#A.n <= #A", Verdict::Unsat),
        ("#A.n = #A", Verdict::Sat),
    ] {
        let text = format!("sig A {{ n: Int }} check {{ {assertion} }} for 3 but 32 Int");
        assert_eq!(verdict("m.als", &text), expected, "{assertion}");
    }
}

#[test]
fn every_notation_has_wide_state() {
    for (limit, expected) in [(3_000_000, Verdict::Sat), (4_000_000, Verdict::Unsat)] {
        let step = "C.n < 3000000 and C.n' = plus[C.n, 1000000] or n' = n";
        let electrum = format!(
            "one sig C {{ var n: Int }} fact {{ C.n = 0 and always ({step}) }} check {{ always C.n < {limit} }} for 32 Int, 1.. steps"
        );
        assert_eq!(verdict("m.als", &electrum), expected);
        let dynalloy = format!(
            "assertCorrectness p[x: Int] {{ pre {{ x = 0 }} program {{ while (x < 3000000) do {{ x := add[x, 1000000] }} }}
             post {{ x' < {limit} }} }} check p for 32 Int lurs 4"
        );
        assert_eq!(verdict("m.dals", &dynalloy), expected);
        let dash = format!(
            "state S {{ n: one Int init {{ n = 0 }} default state A {{ trans up {{ when n < 3000000 do n' = plus[n, 1000000] }}
             trans stay {{}} }} }} check {{ always n < {limit} }} for 32 Int"
        );
        assert_eq!(verdict("m.dsh", &dash), expected);
    }
}

#[test]
fn what_needs_every_integer_is_refused() {
    let (_, answer, _) = solve(&load("sig S in Int {} run { #S = 2 } for 32 Int"), &Settings::default());
    assert_eq!(answer.verdict, Verdict::Unknown);
}

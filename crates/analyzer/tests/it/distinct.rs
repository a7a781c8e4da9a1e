//! One instance of each isomorphism class.

use alnico_analyzer::{Options, Settings};

use crate::{load, solve};

fn count(text: &str, symmetry: u32) -> usize {
    let options = Options { symmetry, ..Options::default() };
    solve(&load(text), &Settings { options, repeat: usize::MAX, distinct: true, ..Settings::default() }).1.count
}

fn counts(facts: &str, expected: &[usize]) {
    for (size, &expected) in (1..).zip(expected) {
        let text = format!("sig N {{ e: set N }} run {{ {facts} }} for exactly {size} N");
        assert_eq!(count(&text, 20), expected, "{text}");
        assert!(size > 4 || count(&text, 0) == expected, "{text} without symmetry breaking");
    }
}

#[test]
fn rooted_trees() {
    counts("no ^e & iden and e in N lone -> N and one N - N.e", &[1, 1, 2, 4, 9, 20]);
}

#[test]
fn partial_orders() {
    counts("no e & iden and e.e in e", &[1, 2, 5, 16, 63]);
}

#[test]
fn simple_graphs() {
    counts("no e & iden and e = ~e", &[1, 2, 4, 11, 34]);
}

#[test]
fn graphs_that_refinement_cannot_tell_apart() {
    // A hexagon, or two triangles.
    assert_eq!(
        count("sig N { e: set N } run { no e & iden and e = ~e and all n: N | #n.e = 2 } for exactly 6 N", 0),
        2
    );
}

#[test]
fn unused_atoms_make_no_difference_and_integers_do() {
    assert_eq!(count("sig A {} run {} for 4", 0), 5);
    assert_eq!(count("sig A { n: Int } run {} for exactly 2 A, 2 Int", 0), 10);
}

#[test]
fn traces_are_renamed_as_a_whole() {
    // The token stays, moves once, or moves back and forth.
    assert_eq!(count("sig A {} var one sig T in A {} run {} for exactly 2 A, 2 steps", 0), 3);
}

//! A formula and its proof as text, as other checkers read them.

use std::str::FromStr;

use crate::{Checker, ClauseId, Flaw, Literal};

/// Clauses without a solution, and the proof of that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refutation {
    /// One clause to a line.
    pub dimacs: String,
    /// One step to a line.
    pub lrat: String,
}

impl Refutation {
    /// Checks every step. The last must be the empty clause.
    pub fn check(&self) -> Result<(), Flaw> {
        let (mut checker, mut last) = (Checker::default(), 0);
        for line in self.dimacs.lines().filter(|line| !line.starts_with(['c', 'p'])) {
            last += 1;
            checker.give(last, &until_zero(&mut line.split_whitespace(), line)?)?;
        }
        for line in self.lrat.lines() {
            let mut words = line.split_whitespace();
            last += 1;
            if words.next() != Some(&last.to_string()) {
                return Err(Flaw::Unreadable(line.to_owned()));
            }
            let clause: Vec<Literal> = until_zero(&mut words, line)?;
            let hints: Vec<ClauseId> = until_zero(&mut words, line)?;
            checker.derive(last, &clause, &hints)?;
        }
        checker.conclude(last, &[])
    }
}

fn until_zero<'a, T: FromStr>(words: &mut impl Iterator<Item = &'a str>, line: &str) -> Result<Vec<T>, Flaw> {
    words
        .take_while(|&word| word != "0")
        .map(|word| word.parse().map_err(|_| Flaw::Unreadable(line.to_owned())))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL_FOUR: &str = "p cnf 2 4\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n";

    fn check(dimacs: &str, lrat: &str) -> Result<(), Flaw> {
        Refutation { dimacs: dimacs.to_owned(), lrat: lrat.to_owned() }.check()
    }

    #[test]
    fn a_proof_passes() {
        assert_eq!(check(ALL_FOUR, "5 1 0 1 2 0\n6 0 5 3 4 0\n"), Ok(()));
    }

    #[test]
    fn a_proof_with_one_step_changed_fails() {
        for (lrat, flaw) in [
            ("5 -1 0 1 2 0\n6 0 5 3 4 0\n", Flaw::Unjustified(5)),
            ("5 1 0 1 0\n6 0 5 3 4 0\n", Flaw::Unjustified(5)),
            ("5 1 0 1 2 0\n6 0 3 5 4 0\n", Flaw::Unjustified(6)),
            ("5 1 0 1 6 0\n6 0 5 3 4 0\n", Flaw::Missing(6)),
            ("5 1 0 1 2 0\n6 2 0 5 3 0\n", Flaw::Inconclusive),
        ] {
            assert_eq!(check(ALL_FOUR, lrat), Err(flaw), "{lrat}");
        }
    }

    #[test]
    fn only_clauses_that_follow_are_derived() {
        // Every pair of clauses over three variables, as the hints for every third.
        let clause = |code: u32| -> Vec<Literal> {
            (0..3)
                .filter_map(|at| [None, Some(at + 1), Some(-at - 1)][(code / 3u32.pow(at as u32) % 3) as usize])
                .collect()
        };
        let holds =
            |clause: &[Literal], values: u32| clause.iter().any(|&it| (values >> (it.abs() - 1) & 1 == 1) == (it > 0));
        let mut derived = 0;
        for code in 0..27u32.pow(3) {
            let ([first, second, third], mut checker) =
                ([1, 27, 729].map(|unit| clause(code / unit % 27)), Checker::default());
            checker.give(1, &first).and(checker.give(2, &second)).unwrap();
            if checker.derive(3, &third, &[1, 2]).is_ok() {
                derived += 1;
                assert!((0..8).all(|it| !holds(&first, it) || !holds(&second, it) || holds(&third, it)), "{code}");
            }
        }
        assert!(derived > 1000);
    }
}

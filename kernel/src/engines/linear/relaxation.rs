//! Refutes rows by adding them up, which settles the pigeonhole problems that take a SAT solver for ever.
//!
//! Weights for the rows come from the linear relaxation, by the primal-dual method of Pock and Chambolle (ICCV 2011). They
//! are only a guess. What counts is the weighted sum, in integers: if no values can meet it, the rows have no solution.
//! A small problem is also split on its variables, as in branch and bound.

use alnico_ir::with_stack;

use super::rows::{Linear, Rows, Term};
use crate::{Control, Limit};

/// A problem with more variables is not split.
const MOST_VARIABLES_TO_SPLIT: usize = 2000;

const ITERATIONS_PER_ROUND: usize = 20;
const ROUNDS_AT_THE_ROOT: usize = 500;
/// Rows that say only part of a command are seldom worth that.
const ROUNDS_FOR_A_PART: usize = 30;
const ROUNDS_PER_SPLIT: usize = 3;

/// How much longer the steps of the point are than those of the weights.
const PRIMAL: f32 = 2.0;

/// The weight 1 as an integer.
const UNIT: f32 = (1 << 20) as f32;
const LITERALS_PER_WORK: usize = 1500;

pub enum Verdict {
    Refuted,
    /// A value for each variable.
    Solved(Vec<bool>),
    Open,
}

/// What is left of the rows once some variables have values.
#[derive(Clone)]
struct Node {
    rows: Rows,
    weights: Vec<f32>,
    /// For each variable, from 0 to 1.
    point: Vec<f32>,
    values: Vec<Option<bool>>,
}

/// The weighted sum of the rows.
struct Sum {
    /// For each term, its coefficient.
    coefficients: Vec<i64>,
    /// How far the sum can exceed what it must reach.
    slack: i64,
}

pub fn decide(linear: &Linear, control: &Control) -> Result<Verdict, Limit> {
    let (rows, variables) = (linear.rows.clone(), linear.gates.len());
    // Splitting pays where there is a budget to exceed. Clauses and single choices are a SAT solver's job.
    let has_budget = rows.iter().any(|(terms, at_least)| 1 < at_least && at_least as usize + 1 < terms.len());
    let may_split = linear.is_whole && has_budget && variables <= MOST_VARIABLES_TO_SPLIT;
    let root =
        Node { weights: vec![0.0; rows.len()], rows, point: vec![0.0; variables], values: vec![None; variables] };
    root.decide(if linear.is_whole { ROUNDS_AT_THE_ROOT } else { ROUNDS_FOR_A_PART }, may_split, control)
}

impl Node {
    fn decide(mut self, rounds: usize, may_split: bool, control: &Control) -> Result<Verdict, Limit> {
        for _ in 0..rounds {
            let Some(simpler) = self.simplified(control)? else { return Ok(Verdict::Refuted) };
            self = simpler;
            let is_feasible = self.iterate(control)?;
            let sum = self.sum();
            if sum.slack < 0 {
                return Ok(Verdict::Refuted);
            }
            for (value, pair) in self.values.iter_mut().zip(sum.coefficients.chunks(2)) {
                // The other value alone would cost more than there is to spare.
                if (pair[0] - pair[1]).abs() > sum.slack {
                    *value = Some(pair[0] > pair[1]);
                }
            }
            if is_feasible {
                break;
            }
        }
        if may_split { self.split(control) } else { Ok(Verdict::Open) }
    }

    fn split(self, control: &Control) -> Result<Verdict, Limit> {
        let Some(node) = self.simplified(control)? else { return Ok(Verdict::Refuted) };
        let mut shares = vec![0.0; node.values.len()];
        for ((terms, _), weight) in node.rows.iter().zip(&node.weights) {
            for &term in terms {
                shares[variable(term)] += weight + 0.001;
            }
        }
        let doubt = |&it: &usize| shares[it] * (node.point[it].min(1.0 - node.point[it]) + 0.001);
        let open = (0..shares.len()).filter(|&it| shares[it] > 0.0);
        let Some(chosen) = open.max_by(|a, b| doubt(a).total_cmp(&doubt(b))) else {
            return Ok(Verdict::Solved(node.values.iter().map(|value| value.unwrap_or(false)).collect()));
        };
        for value in [true, false] {
            let mut half = node.clone();
            half.values[chosen] = Some(value);
            match with_stack(|| half.decide(ROUNDS_PER_SPLIT, true, control))? {
                Verdict::Refuted => {}
                verdict => return Ok(verdict),
            }
        }
        Ok(Verdict::Refuted)
    }

    /// Without the variables that have or must have a value, and the rows that are met. `None` if one cannot be.
    fn simplified(mut self, control: &Control) -> Result<Option<Node>, Limit> {
        loop {
            control.spend(1 + self.rows.literals() / LITERALS_PER_WORK)?;
            let (mut rows, mut weights, mut is_settled) = (Rows::default(), Vec::new(), true);
            let mut open = Vec::new();
            for ((terms, mut at_least), &weight) in self.rows.iter().zip(&self.weights) {
                open.clear();
                for &term in terms {
                    match self.values[variable(term)] {
                        None => open.push(term),
                        Some(value) => at_least = at_least.saturating_sub((value == is_plain(term)).into()),
                    }
                }
                if at_least as usize > open.len() {
                    return Ok(None);
                }
                if at_least as usize == open.len() {
                    for &term in &open {
                        (self.values[variable(term)], is_settled) = (Some(is_plain(term)), false);
                    }
                }
                if at_least > 0 {
                    rows.push(open.iter().copied(), at_least);
                    weights.push(weight);
                }
            }
            (self.rows, self.weights) = (rows, weights);
            if is_settled {
                return Ok(Some(self));
            }
        }
    }

    /// Moves the point towards the rows, and the weights towards those that it breaks. Says whether it all but meets them.
    fn iterate(&mut self, control: &Control) -> Result<bool, Limit> {
        let mut steps = vec![0f32; self.point.len()];
        let (mut pulls, mut ahead) = (vec![0f32; 2 * self.point.len()], vec![0f32; 2 * self.point.len()]);
        for ((terms, _), weight) in self.rows.iter().zip(&self.weights) {
            for &term in terms {
                steps[variable(term)] += 1.0;
                pulls[term as usize] += weight;
            }
        }
        let mut worst = 0f32;
        for _ in 0..ITERATIONS_PER_ROUND {
            control.spend((self.rows.literals() + self.point.len()) / LITERALS_PER_WORK)?;
            for (variable, value) in self.point.iter_mut().enumerate() {
                let pull = pulls[2 * variable] - pulls[2 * variable + 1];
                let next = (*value + PRIMAL * pull / steps[variable].max(1.0)).clamp(0.0, 1.0);
                ahead[2 * variable] = 2.0 * next - *value;
                ahead[2 * variable + 1] = 1.0 - ahead[2 * variable];
                *value = next;
            }
            worst = 0.0;
            for ((terms, at_least), weight) in self.rows.iter().zip(&mut self.weights) {
                let lack = at_least as f32 - terms.iter().map(|&term| ahead[term as usize]).sum::<f32>();
                let change = (*weight + lack / (PRIMAL * terms.len() as f32)).clamp(0.0, 1.0) - *weight;
                if change != 0.0 {
                    *weight += change;
                    terms.iter().for_each(|&term| pulls[term as usize] += change);
                }
                worst = worst.max(lack);
            }
        }
        Ok(worst < 1e-4)
    }

    fn sum(&self) -> Sum {
        let (mut coefficients, mut needed) = (vec![0; 2 * self.point.len()], 0);
        for ((terms, at_least), weight) in self.rows.iter().zip(&self.weights) {
            let weight = (weight * UNIT).max(0.0) as i64;
            needed += weight * i64::from(at_least);
            terms.iter().for_each(|&term| coefficients[term as usize] += weight);
        }
        let most: i64 = coefficients.chunks(2).map(|pair| pair[0].max(pair[1])).sum();
        Sum { coefficients, slack: most - needed }
    }
}

fn variable(term: Term) -> usize {
    term as usize / 2
}

fn is_plain(term: Term) -> bool {
    term.is_multiple_of(2)
}

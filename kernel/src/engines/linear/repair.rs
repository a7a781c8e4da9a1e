//! Local search for values that meet all the rows, with weights as in PAWS (Thornton, Pham, Bain and Ferreira, AAAI 2004).
//!
//! It flips the variable that mends the most. Where none mends anything, the broken rows gain weight until one does. This
//! finds the colourings and assignments that lie where a SAT solver does not look, but never shows that there is none.

use fastrand::Rng;
use itertools::Itertools;

use super::rows::{Linear, Rows, Term};
use crate::{Control, Limit};

/// The rows that have gained weight lose a unit after this many rises.
const RISES_PER_FALL: usize = 6;
/// How often, in a hundred, a flip that changes nothing is made in place of a rise.
const SIDEWAYS_PERCENT: u32 = 15;
const VISITS_PER_WORK: usize = 1000;

struct Repair<'a> {
    rows: &'a Rows,
    /// For each term, the rows that it stands in.
    places: Vec<Vec<u32>>,
    values: Vec<bool>,
    /// For each row, how many more of its terms are true than must be.
    surplus: Vec<i32>,
    weights: Vec<i32>,
    /// For each variable, by how much its flip would lessen the weighted lack.
    gains: Vec<i32>,
    broken: Bag,
    /// The variables whose gain is positive.
    promising: Bag,
    heavy: Vec<u32>,
    visits: usize,
}

/// A set of small numbers.
struct Bag {
    members: Vec<u32>,
    places: Vec<Option<u32>>,
}

/// It gives up after a number of rises that grows with the square of the variables.
pub fn solve(linear: &Linear, control: &Control) -> Result<Option<Vec<bool>>, Limit> {
    let (mut repair, mut rng, mut rises) = (Repair::new(linear), Rng::with_seed(0), 0usize);
    while !repair.broken.members.is_empty() {
        if let Some(variable) = repair.best(&mut rng) {
            repair.flip(variable);
        } else if let Some(variable) = (rng.u32(..100) < SIDEWAYS_PERCENT).then(|| repair.sideways(&mut rng)).flatten()
        {
            repair.flip(variable);
        } else if rises > 20 * linear.gates.len().pow(2) {
            return Ok(None);
        } else {
            rises += 1;
            repair.raise_broken();
            if rises.is_multiple_of(RISES_PER_FALL) {
                repair.lower_heavy();
            }
        }
        if repair.visits > 100 * VISITS_PER_WORK {
            control.spend(std::mem::take(&mut repair.visits) / VISITS_PER_WORK)?;
        }
    }
    Ok(Some(repair.values))
}

impl<'a> Repair<'a> {
    fn new(Linear { rows, gates, .. }: &'a Linear) -> Repair<'a> {
        let mut repair = Repair {
            rows,
            places: vec![Vec::new(); 2 * gates.len()],
            values: vec![false; gates.len()],
            surplus: Vec::new(),
            weights: vec![1; rows.len()],
            gains: vec![0; gates.len()],
            broken: Bag::new(rows.len()),
            promising: Bag::new(gates.len()),
            heavy: Vec::new(),
            visits: 0,
        };
        for ((terms, at_least), row) in rows.iter().zip(0..) {
            terms.iter().for_each(|&term| repair.places[term as usize].push(row));
            repair.surplus.push(terms.iter().filter(|&&term| repair.holds(term)).count() as i32 - at_least as i32);
            repair.broken.set(row, repair.surplus[row as usize] < 0);
            repair.credit(row, 1);
        }
        repair
    }

    fn holds(&self, term: Term) -> bool {
        self.values[term as usize / 2] == term.is_multiple_of(2)
    }

    /// Adds a row to the gains of its variables, with this weight.
    fn credit(&mut self, row: u32, weight: i32) {
        let (terms, surplus) = (self.rows.get(row as usize).0, self.surplus[row as usize]);
        self.visits += 2;
        if surplus > 0 {
            return;
        }
        self.visits += 2 * terms.len();
        for &term in terms {
            let gain = if self.holds(term) { -weight } else { weight * i32::from(surplus < 0) };
            if gain != 0 {
                self.gains[term as usize / 2] += gain;
                self.promising.set(term / 2, self.gains[term as usize / 2] > 0);
            }
        }
    }

    fn best(&mut self, rng: &mut Rng) -> Option<u32> {
        // A sample does as well as all of them.
        const SAMPLE: usize = 32;
        let members = &self.promising.members;
        let sample = (0..SAMPLE.min(2 * members.len())).map(|_| members[rng.usize(..members.len())]);
        sample.max_by_key(|&variable| self.gains[variable as usize])
    }

    fn sideways(&mut self, rng: &mut Rng) -> Option<u32> {
        let terms = self.broken.members.iter().flat_map(|&row| self.rows.get(row as usize).0);
        let level = terms.filter(|&&term| !self.holds(term) && self.gains[term as usize / 2] == 0);
        rng.choice(level.map(|term| term / 2).collect::<Vec<_>>())
    }

    fn flip(&mut self, variable: u32) {
        let lost = (2 * variable + u32::from(!self.values[variable as usize])) as usize;
        let [losing, gaining] = [lost, lost ^ 1].map(|term| std::mem::take(&mut self.places[term]));
        // A variable may stand in a row twice, and the row counts once.
        let rows = || losing.iter().merge(&gaining).dedup();
        for &row in rows() {
            self.credit(row, -self.weights[row as usize]);
        }
        self.values[variable as usize] ^= true;
        losing.iter().for_each(|&row| self.surplus[row as usize] -= 1);
        gaining.iter().for_each(|&row| self.surplus[row as usize] += 1);
        for &row in rows() {
            self.credit(row, self.weights[row as usize]);
            self.broken.set(row, self.surplus[row as usize] < 0);
        }
        (self.places[lost], self.places[lost ^ 1]) = (losing, gaining);
    }

    fn raise_broken(&mut self) {
        for place in 0..self.broken.members.len() {
            let row = self.broken.members[place];
            self.heavy.extend((self.weights[row as usize] == 1).then_some(row));
            self.weights[row as usize] += 1;
            self.credit(row, 1);
        }
    }

    fn lower_heavy(&mut self) {
        let mut heavy = std::mem::take(&mut self.heavy);
        heavy.retain(|&row| {
            self.weights[row as usize] -= 1;
            self.credit(row, -1);
            self.weights[row as usize] > 1
        });
        self.heavy = heavy;
    }
}

impl Bag {
    fn new(size: usize) -> Bag {
        Bag { members: Vec::new(), places: vec![None; size] }
    }

    fn set(&mut self, number: u32, is_member: bool) {
        match (self.places[number as usize], is_member) {
            (None, true) => {
                self.places[number as usize] = Some(self.members.len() as u32);
                self.members.push(number);
            }
            (Some(place), false) => {
                self.places[self.members[self.members.len() - 1] as usize] = Some(place);
                self.members.swap_remove(place as usize);
                self.places[number as usize] = None;
            }
            _ => {}
        }
    }
}

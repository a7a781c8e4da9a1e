//! Solving the static configurations one by one (after Macedo, Cunha and Pessoa, ATVA 2017).
//!
//! With its frozen cells fixed, a system shrinks, and its lemmas need not tell one configuration from another. This
//! only ever shows that there is no trace: a case that has one leaves it to the undivided search. A bounded
//! search of each case does not pay.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::engine::{Conclusion, Engine};
use crate::circuit::{Gate, Lit};
use crate::engines::bounded::{Cells, first_states};
use crate::engines::prove::{Proof, prove};
use crate::sat::symmetry::swaps;
use crate::translate::system::System;
use crate::{Control, Limit};

/// With more configurations than this, up to symmetry, the undivided problem is the better bet.
const MOST_CASES: usize = 2000;
/// A case takes at least about this long. The more cases there are, the later they can be done, so the engines that may
/// be done sooner get this much of a start for each.
const TIME_PER_CASE: Duration = Duration::from_millis(2);
/// How many renamings of one configuration are remembered, so as to skip them.
const MOST_RENAMINGS: usize = 5040;

/// The cases of a command, shared by the threads that solve them.
pub struct Cases {
    system: Arc<System>,
    symmetry: u32,
    /// The frozen inputs that the static relations are made of.
    inputs: Vec<Lit>,
    /// The first thread works it out. It has no cases if the command is not worth splitting.
    split: Mutex<Option<Arc<Split>>>,
    next: AtomicUsize,
    has_trace: AtomicBool,
    settled: Mutex<Vec<Proof>>,
}

#[derive(Default)]
struct Split {
    cases: Vec<Case>,
    /// Every configuration that the search for cases met. Each is a renaming of a case.
    met: Vec<Configuration>,
}

/// A value for each of [`Cases::inputs`].
type Configuration = Vec<bool>;

/// A swap of two atoms: the first of them, and the positions in a configuration that trade places.
type Exchange = (u32, Vec<(usize, usize)>);

struct Case {
    configuration: Configuration,
    /// The first atoms of the swaps that leave the configuration as it is.
    symmetries: Vec<u32>,
}

/// Each thread solves cases until none is left, and the one that settles the last reports.
impl Engine for Arc<Cases> {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let split = self.split(control)?;
        while !self.has_trace.load(Relaxed)
            && let Some(case) = split.cases.get(self.next.fetch_add(1, Relaxed))
        {
            let Some(proof) = self.refute(case, control)? else {
                self.has_trace.store(true, Relaxed);
                break;
            };
            let mut settled = self.settled.lock();
            settled.push(proof);
            if settled.len() == split.cases.len() {
                let proofs = std::mem::take(&mut *settled);
                drop(settled);
                assert!(self.is_complete(&split, control)?, "the cases of a proof failed their re-check");
                return Ok(Some(Conclusion::Proved(proofs)));
            }
        }
        Ok(None)
    }
}

impl Cases {
    pub fn new(system: Arc<System>, symmetry: u32) -> Cases {
        let mut inputs = Cells::new(&system).configuration;
        inputs.retain(|&cell| system.circuit.gate(cell) == Gate::Input);
        let (split, next, has_trace, settled) = Default::default();
        Cases { system, symmetry, inputs, split, next, has_trace, settled }
    }

    fn split(&self, control: &Control) -> Result<Arc<Split>, Limit> {
        let mut split = self.split.try_lock().unwrap_or_else(|| control.away(|| self.split.lock()));
        match &*split {
            Some(split) => Ok(Arc::clone(split)),
            None => Ok(Arc::clone(split.insert(Arc::new(self.enumerate(control)?)))),
        }
    }

    /// `None` if the case has a trace of some length.
    fn refute(&self, case: &Case, control: &Control) -> Result<Option<Proof>, Limit> {
        let mut system = System::clone(&self.system);
        let units = self.inputs.iter().zip(&case.configuration).map(|(input, &value)| input.negated_if(!value));
        system.fix(units.collect());
        let runs = case.symmetries.chunk_by(|a, b| a + 1 == *b);
        system.layout.classes = runs.map(|run| run[0]..run[run.len() - 1] + 2).collect();
        prove(&system.compacted(), self.symmetry, None, &mut |_, _| Ok(false), &control.unwatched())
    }

    fn exchanges(&self) -> Vec<Exchange> {
        let positions: FxHashMap<Lit, usize> =
            self.inputs.iter().enumerate().map(|(position, &input)| (input, position)).collect();
        let place = |&(a, b): &(Lit, Lit)| Some((*positions.get(&a)?, *positions.get(&b)?));
        let leaves = |&(a, b): &(Lit, Lit)| {
            !a.is_constant() && !b.is_constant() && positions.contains_key(&a) != positions.contains_key(&b)
        };
        let mut exchanges = Vec::new();
        for swap in swaps(&self.system, usize::MAX).into_iter().flatten() {
            let pairs = || swap.frozen.iter().chain(&swap.changing);
            if !pairs().any(leaves) {
                exchanges.push((swap.first, pairs().filter_map(place).collect()));
            }
        }
        exchanges
    }

    /// One configuration from each orbit, or a few.
    fn enumerate(&self, control: &Control) -> Result<Split, Limit> {
        let (exchanges, (mut sat, variables)) =
            (self.exchanges(), first_states(&self.system, self.symmetry, &self.inputs, control)?);
        let (mut split, mut seen) = (Split::default(), FxHashSet::default());
        while !variables.is_empty() && sat.solve(&[], control)? {
            let values: Configuration = variables.iter().map(|&variable| sat.value(variable)).collect();
            sat.rule_out(&variables, &values);
            split.met.push(values.clone());
            control.give_way_until(TIME_PER_CASE * split.cases.len().max(split.met.len() / 8) as u32)?;
            if split.cases.len() > MOST_CASES || split.met.len() > 20 * MOST_CASES {
                return Ok(Split::default());
            }
            if !seen.contains(&values) {
                let fixes =
                    |(first, pairs): &Exchange| pairs.iter().all(|&(a, b)| values[a] == values[b]).then_some(*first);
                let mut symmetries: Vec<_> = exchanges.iter().filter_map(fixes).collect();
                symmetries.sort_unstable();
                split.cases.push(Case { configuration: values.clone(), symmetries });
                remember_renamings(values, &exchanges, &mut seen);
            }
        }
        tracing::debug!(cases = split.cases.len(), solutions = split.met.len(), "configurations");
        Ok(if split.cases.len() > 1 { split } else { Split::default() })
    }

    /// Asks a fresh solver whether every configuration is a renaming of some case.
    fn is_complete(&self, split: &Split, control: &Control) -> Result<bool, Limit> {
        let (exchanges, mut covered) = (self.exchanges(), FxHashSet::default());
        for case in &split.cases {
            remember_renamings(case.configuration.clone(), &exchanges, &mut covered);
            control.check()?;
        }
        let (mut sat, variables) = first_states(&self.system, self.symmetry, &self.inputs, control)?;
        for configuration in split.met.iter().filter(|&configuration| covered.contains(configuration)) {
            sat.rule_out(&variables, configuration);
        }
        Ok(!sat.solve(&[], control)?)
    }
}

fn remember_renamings(values: Configuration, exchanges: &[Exchange], seen: &mut FxHashSet<Configuration>) {
    // Past some hundred megabytes, repeats are cheaper than remembering.
    let most = (seen.len() + MOST_RENAMINGS).min((1 << 26) / (values.len() + 64));
    seen.insert(values.clone());
    let mut pending = vec![values];
    while let Some(values) = pending.pop().filter(|_| seen.len() < most) {
        for (_, pairs) in exchanges {
            let mut image = values.clone();
            for &(a, b) in pairs {
                image.swap(a, b);
            }
            if seen.insert(image.clone()) {
                pending.push(image);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_incomplete_set_of_cases_is_rejected() {
        let (cases, control) = (Cases::new(Arc::new(crate::samples::shift_register(false)), 20), Control::default());
        let mut split = cases.enumerate(&control).unwrap();
        assert_eq!(split.cases.len(), 4);
        assert!(cases.is_complete(&split, &control).unwrap());
        split.cases.pop();
        assert!(!cases.is_complete(&split, &control).unwrap());
        split.met.pop();
        assert!(!cases.is_complete(&split, &control).unwrap());
    }
}

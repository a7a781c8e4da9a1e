//! Solving the static configurations one by one (after Macedo, Cunha and Pessoa, ATVA 2017).
//!
//! With its frozen cells fixed, a system shrinks, and its lemmas need not tell one configuration from another. This
//! only ever shows that there is no trace: a case that has one leaves it to the undivided search.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::bounded::{Cells, Encoding};
use crate::circuit::{Gate, Lit};
use crate::prove::{Proof, prove};
use crate::sat::{Sat, Tuning};
use crate::symmetry::swaps;
use crate::system::System;
use crate::turns::lock;
use crate::{Control, Limit};

/// With more configurations than this, up to symmetry, the undivided problem is the better bet.
const MOST_CASES: usize = 2000;
/// A case takes at least about this long, so the other engines get that much of a start for each.
const TIME_PER_CASE: Duration = Duration::from_millis(2);
/// How many renamings of one configuration are remembered, so as to skip them.
const MOST_RENAMINGS: usize = 5040;

/// The cases of a command, shared by the threads that solve them.
pub struct Cases {
    system: Arc<System>,
    symmetry: u32,
    started: Instant,
    is_claimed: AtomicBool,
    /// Empty if the command is not worth splitting.
    cases: OnceLock<Vec<Case>>,
    next: AtomicUsize,
    has_trace: AtomicBool,
    settled: Mutex<Vec<Proof>>,
}

struct Case {
    units: Vec<Lit>,
    /// The first atoms of the swaps that leave the configuration as it is.
    symmetries: Vec<u32>,
}

impl Cases {
    pub fn new(system: Arc<System>, symmetry: u32) -> Cases {
        let (is_claimed, cases, next, has_trace, settled) = Default::default();
        Cases { system, symmetry, started: Instant::now(), is_claimed, cases, next, has_trace, settled }
    }

    /// Solves cases until none is left. The thread that settles the last one reports.
    pub fn work(&self, control: &Control) -> Result<Option<Vec<Proof>>, Limit> {
        if !self.is_claimed.swap(true, Relaxed) {
            _ = self.cases.set(self.enumerate(control)?);
        }
        let cases = loop {
            match self.cases.get() {
                Some(cases) => break cases,
                None => control.rest_until(Instant::now() + TIME_PER_CASE)?,
            }
        };
        while let Some(case) = cases.get(self.next.fetch_add(1, Relaxed)).filter(|_| !self.has_trace.load(Relaxed)) {
            let Some(proof) = self.refute(case, control)? else {
                self.has_trace.store(true, Relaxed);
                break;
            };
            let mut settled = lock(&self.settled);
            settled.push(proof);
            if settled.len() == cases.len() {
                return Ok(Some(std::mem::take(&mut settled)));
            }
        }
        Ok(None)
    }

    /// `None` if the case has a trace of some length.
    fn refute(&self, case: &Case, control: &Control) -> Result<Option<Proof>, Limit> {
        let mut system = System::clone(&self.system);
        system.fix(case.units.clone());
        let runs = case.symmetries.chunk_by(|a, b| a + 1 == *b);
        system.layout.classes = runs.map(|run| run[0]..run[run.len() - 1] + 2).collect();
        prove(&system.compacted(), self.symmetry, control)
    }

    /// One configuration from each orbit, or a few.
    fn enumerate(&self, control: &Control) -> Result<Vec<Case>, Limit> {
        let system = &self.system;
        let mut inputs = Cells::new(system).configuration;
        inputs.retain(|&cell| system.circuit.gate(cell) == Gate::Input);
        let positions: FxHashMap<Lit, usize> =
            inputs.iter().enumerate().map(|(position, &input)| (input, position)).collect();
        let place = |&(a, b): &(Lit, Lit)| Some((*positions.get(&a)?, *positions.get(&b)?));
        let leaves = |&(a, b): &(Lit, Lit)| {
            !a.is_constant() && !b.is_constant() && positions.contains_key(&a) != positions.contains_key(&b)
        };
        let mut exchanges: Vec<(u32, Vec<_>)> = Vec::new();
        for swap in swaps(system, usize::MAX).into_iter().flatten() {
            let pairs = || swap.frozen.iter().chain(&swap.changing);
            exchanges.extend((!pairs().any(leaves)).then(|| (swap.first.0, pairs().filter_map(place).collect())));
        }

        let mut unrolling =
            Encoding::new(Arc::clone(system), Sat::new(Tuning::Queries), self.symmetry, control)?.unrolling;
        let variables: Vec<_> = inputs.iter().map(|&input| unrolling.implying(input, 0)).collect();
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        let mut solutions = 0;
        while !inputs.is_empty() && unrolling.sat.solve(&[], control)? {
            let values: Vec<bool> = variables.iter().map(|&variable| unrolling.sat.value(variable)).collect();
            let differs: Vec<_> = variables
                .iter()
                .zip(&values)
                .map(|(&variable, &value)| if value { -variable } else { variable })
                .collect();
            unrolling.sat.add(&differs);
            solutions += 1;
            control.rest_until(self.started + TIME_PER_CASE * cases.len().max(solutions / 8) as u32)?;
            if cases.len() > MOST_CASES || solutions > 20 * MOST_CASES {
                return Ok(Vec::new());
            }
            if !seen.contains(&values) {
                let fixes = |(first, pairs): &(u32, Vec<(usize, usize)>)| {
                    pairs.iter().all(|&(a, b)| values[a] == values[b]).then_some(*first)
                };
                let mut symmetries: Vec<_> = exchanges.iter().filter_map(fixes).collect();
                symmetries.sort_unstable();
                let units = inputs.iter().zip(&values).map(|(input, &value)| input.negated_if(!value)).collect();
                cases.push(Case { units, symmetries });
                remember_renamings(values, &exchanges, &mut seen);
            }
        }
        tracing::debug!(cases = cases.len(), solutions, "configurations");
        Ok(if cases.len() > 1 { cases } else { Vec::new() })
    }
}

fn remember_renamings(values: Vec<bool>, exchanges: &[(u32, Vec<(usize, usize)>)], seen: &mut FxHashSet<Vec<bool>>) {
    // Past some hundred megabytes, repeats are cheaper than remembering.
    let most = (seen.len() + MOST_RENAMINGS).min((1 << 26) / (values.len() + 64));
    seen.insert(values.clone());
    let mut pending = vec![values];
    while let Some(values) = pending.pop().filter(|_| seen.len() < most) {
        for (_, pairs) in exchanges {
            let mut image = values.clone();
            pairs.iter().for_each(|&(a, b)| image.swap(a, b));
            if seen.insert(image.clone()) {
                pending.push(image);
            }
        }
    }
}

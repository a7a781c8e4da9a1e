//! Which lengths to try, in the search for a shortest trace and then for others.

use std::sync::Arc;
use std::time::Instant;

use alnico_ir::Trace;
use rustc_hash::{FxHashMap, FxHashSet};

use super::encoding::{Encoding, equate};
use super::solution::{Cells, Solution};
use super::{Floor, pins, shard};
use crate::circuit::{Gate, Horizon, Lit};
use crate::engines::engine::Found;
use crate::sat::{Sat, SatLit};
use crate::translate::system::{Goal, System};
use crate::{Control, Levers, Limit, Move, Options};

/// Lengths are tried in turn until one takes more than this, and one more for so many clauses of a state, since a jump multiplies
/// those.
const CONFLICTS_BEFORE_JUMP: u32 = 200;
const CLAUSES_PER_CONFLICT: usize = 12;
const CONFLICTS_TO_CLOSE: u32 = 100;
/// A jump doubles the length and adds this, so that a generous bound costs nothing if the trace is short.
const SHORTEST_JUMP: usize = 8;
/// How many states a given path may take to close its loop.
const CLOSING_STATES: usize = 16;

pub struct Lengths {
    pub encoding: Encoding,
    cells: Cells,
    found: Vec<Solution>,
    /// For each length, how many of `found` are ruled out at it.
    blocked: FxHashMap<usize, usize>,
    /// No trace at all has fewer states.
    shortest_possible: usize,
    /// No trace that is still to be found has fewer states.
    shortest_left: usize,
    /// Whether `shortest_possible` takes the milestone into account.
    has_reached_milestone: bool,
    is_shard: bool,
    must_be_shortest: bool,
    floor: Floor,
}

/// One question, and what is known of its answer. It survives being interrupted.
pub struct Query {
    assumptions: Vec<SatLit>,
    /// No answer has fewer states.
    pub low: usize,
    best: Option<(Solution, Trace)>,
    has_jumped: bool,
    is_unrestricted: bool,
    started: Instant,
}

impl Lengths {
    pub fn new(
        system: Arc<System>,
        sat: Sat,
        options: &Options,
        floor: &Floor,
        control: &Control,
    ) -> Result<Lengths, Limit> {
        let (shortest, cells) = (system.goal.lengths().0, Cells::new(&system));
        let mut encoding = Encoding::new(system, sat, options.symmetry, control)?;
        if let Some(shard) = options.shard {
            shard::restrict(&mut encoding.unrolling, &cells, shard);
        }
        Ok(Lengths {
            encoding,
            cells,
            found: Vec::new(),
            blocked: FxHashMap::default(),
            shortest_possible: shortest,
            shortest_left: shortest,
            has_reached_milestone: false,
            is_shard: options.shard.is_some(),
            must_be_shortest: options.shortest || options.shard.is_some(),
            floor: floor.clone(),
        })
    }

    /// Counts a trace that another engine gave as found.
    pub fn adopt(&mut self, found: &Found) {
        self.found.push(Solution::of_trace(&self.encoding.unrolling.system, &found.trace));
        self.has_reached_milestone = true;
        if found.is_shortest {
            self.shortest_left = found.trace.states.len();
        }
    }

    /// See [`super::Follower::follow`]. `end` must hold in the last state of the path.
    pub fn along(
        &mut self,
        path: &[Vec<Lit>],
        end: Lit,
        started: Instant,
        control: &Control,
    ) -> Result<Option<Found>, Limit> {
        self.has_reached_milestone = true;
        let goal = self.encoding.unrolling.system.goal;
        let mut guided = self.pose(Move::Next, control)?;
        guided.low = guided.low.max(path.len());
        let closing = if let Goal::Lasso(_) = goal { CLOSING_STATES } else { 0 };
        let longest = (guided.low + closing).min(goal.lengths().1.unwrap_or(usize::MAX));
        let cells = path.iter().enumerate().flat_map(|(state, cells)| cells.iter().map(move |&cell| (cell, state)));
        guided.assumptions = cells.map(|(cell, state)| self.encoding.unrolling.implying(cell, state)).collect();
        guided.assumptions.push(self.encoding.unrolling.implying(end, path.len() - 1));
        guided.is_unrestricted = false;
        // What the path says nothing of is easiest to fill in if it may stand still.
        let still = self.standing_still(&path[0], guided.low);
        let mut quiet = Query { assumptions: [&guided.assumptions[..], &[still]].concat(), best: None, ..guided };
        let found = match self.answer(&mut quiet, Some(longest), control)? {
            None => self.answer(&mut guided, Some(longest), control)?,
            found => found,
        };
        let Some(Found { trace, .. }) = found else { return Ok(None) };
        // Another path may be shorter, or close its loop sooner.
        let mut shorter = Query { started, ..self.pose(Move::Next, control)? };
        shorter.best = self.found.pop().map(|solution| (solution, trace));
        self.answer(&mut shorter, Some(longest), control)
    }

    /// A literal that keeps the changing cells, but for `moving`, as they are over this many steps.
    fn standing_still(&mut self, moving: &[Lit], steps: usize) -> SatLit {
        let (unrolling, moving) =
            (&mut self.encoding.unrolling, FxHashSet::from_iter(moving.iter().map(|it| it.gate())));
        let still = unrolling.sat.fresh();
        for &cell in self.cells.changing.iter().filter(|cell| !moving.contains(&cell.gate())) {
            for state in 0..steps {
                let [before, after] = [state, state + 1].map(|state| unrolling.exactly(cell, state));
                equate(&mut unrolling.sat, still, before, after);
            }
        }
        still
    }

    pub fn pose(&mut self, wanted: Move, control: &Control) -> Result<Query, Limit> {
        let mut query = Query {
            assumptions: Vec::new(),
            low: self.shortest_left,
            best: None,
            has_jumped: false,
            is_unrestricted: false,
            started: Instant::now(),
        };
        let differs = self.encoding.unrolling.sat.fresh();
        let system = Arc::clone(&self.encoding.unrolling.system);
        let unrolling = &mut self.encoding.unrolling;
        let mut differ_from = |cells: &[Lit], state| {
            let clause: Vec<_> = cells.iter().map(|&cell| unrolling.implying(!cell, state)).chain([-differs]).collect();
            unrolling.sat.add(&clause);
        };
        match wanted {
            Move::Next => query.is_unrestricted = true,
            Move::NewConfiguration => {
                for found in &self.found {
                    differ_from(&found.configuration, 0);
                }
            }
            Move::Fitting { like, unlike } => {
                query.assumptions = pins::assumptions(unrolling, like, unlike, differs);
                let pins = like.iter().chain(unlike.iter().flatten());
                query.low = pins.map(|pin| pin.state + 1).fold(query.low, usize::max);
            }
            Move::Fork { from, state } => {
                let from = Solution::of_trace(&system, from);
                let shares_prefix = |found: &&Solution| {
                    found.configuration == from.configuration
                        && (0..state).all(|earlier| found.state(earlier) == from.state(earlier))
                };
                for cells in self.found.iter().filter(shares_prefix).filter_map(|found| found.state(state)) {
                    differ_from(cells, state);
                }
                let prefix = (0..state).flat_map(|earlier| {
                    from.state(earlier).unwrap_or(&[Lit::FALSE]).iter().map(move |&cell| (cell, earlier))
                });
                let kept = prefix.chain(from.configuration.iter().map(|&cell| (cell, 0)));
                query.assumptions = kept.map(|(cell, state)| unrolling.implying(cell, state)).collect();
                query.low = query.low.max(state + 1);
            }
        }
        if !query.is_unrestricted {
            query.assumptions.push(differs);
        }
        control.check()?;
        Ok(query)
    }

    /// A shortest trace of at most `longest` states that answers the query and was not found before.
    pub fn answer(
        &mut self,
        query: &mut Query,
        longest: Option<usize>,
        control: &Control,
    ) -> Result<Option<Found>, Limit> {
        let system = Arc::clone(&self.encoding.unrolling.system);
        let is_lasso = matches!(system.goal, Goal::Lasso(_));
        let is_incremental = self.encoding.unrolling.sat.is_incremental();
        query.has_jumped |= !is_incremental;
        if is_lasso && is_incremental && system.levers.has(Levers::PREFIXES) {
            let prefix = self.seek_milestone(longest, control)?;
            query.low = query.low.max(self.shortest_possible);
            if let Some(prefix) = prefix.filter(|_| query.is_unrestricted) {
                query.best = self.close_loop(&prefix, query, control)?;
            }
        }
        // A lasso is also one with a state more, so a refutation settles every shorter length.
        let may_jump = is_lasso && system.levers.has(Levers::JUMP);
        let mut shortening = None;
        loop {
            if query.is_unrestricted && self.found.is_empty() {
                self.floor.raise(query.low);
                // Until it has a trace, the search learns more from the short lengths than it spends on them.
                query.low = if query.best.is_some() { self.floor.get() } else { query.low };
            }
            if query.is_unrestricted {
                self.shortest_left = query.low;
            }
            let high = query.best.as_ref().map(|(solution, _)| solution.states.len() - 1).or(longest);
            if high.is_some_and(|high| query.low > high) {
                break;
            }
            let leap = longest
                .filter(|_| !is_incremental)
                .unwrap_or(2 * query.low + SHORTEST_JUMP)
                .min(longest.unwrap_or(usize::MAX));
            let (states, conflicts) = match &query.best {
                Some((best, _)) if is_lasso => (query.low.midpoint(best.states.len() - 1), None),
                Some(_) => (query.low, None),
                None if !may_jump => (query.low, None),
                None if query.has_jumped || query.low == leap => (leap, None),
                None => {
                    let allowance = self.encoding.unrolling.sat.clauses() / (CLAUSES_PER_CONFLICT * query.low);
                    (query.low, Some(CONFLICTS_BEFORE_JUMP + allowance as u32))
                }
            };
            if query.best.is_some() && !self.must_be_shortest {
                shortening.get_or_insert_with(|| control.for_shortening(query.started.elapsed()));
            }
            let answer = self.try_length(query, states, conflicts, shortening.as_ref().unwrap_or(control));
            if shortening.is_some() && matches!(answer, Err(Limit::Timeout | Limit::Work)) {
                break;
            }
            match answer? {
                Some(true) => query.best = Some(self.read(states)),
                Some(false) => query.low = states + 1,
                None => query.has_jumped = true,
            }
        }
        let Some((solution, trace)) = query.best.take() else { return Ok(None) };
        self.found.push(solution);
        Ok(Some(Found { is_shortest: query.low >= trace.states.len(), trace }))
    }

    fn read(&self, states: usize) -> (Solution, Trace) {
        let solution = Solution::read(&self.encoding, &self.cells, states);
        let trace = solution.decode(&self.encoding);
        (solution, trace)
    }

    /// A lasso of the least length that starts with the prefix, if one is easy to find.
    fn close_loop(
        &mut self,
        prefix: &[SatLit],
        query: &Query,
        control: &Control,
    ) -> Result<Option<(Solution, Trace)>, Limit> {
        let seeded = Query { assumptions: prefix.to_vec(), best: None, is_unrestricted: false, ..*query };
        let answer = self.try_length(&seeded, query.low, Some(CONFLICTS_TO_CLOSE), control)?;
        Ok((answer == Some(true)).then(|| self.read(query.low)))
    }

    /// Raises `shortest_possible` until a plain path reaches the milestone, and gives the values of its cells. Such a
    /// path need not be part of a lasso.
    fn seek_milestone(&mut self, longest: Option<usize>, control: &Control) -> Result<Option<Vec<SatLit>>, Limit> {
        let system = Arc::clone(&self.encoding.unrolling.system);
        let Some(milestone) = system.constraints.milestone.filter(|milestone| milestone.is_local) else {
            return Ok(None);
        };
        let extra_states = usize::from(system.circuit.horizon(milestone.reached) == Horizon::Step);
        // Shorter paths matter even when shorter lassos do not.
        let mut state = if self.shortest_possible == system.goal.lengths().0 { 0 } else { self.shortest_possible - 1 };
        while !self.has_reached_milestone && longest.is_none_or(|longest| state < longest) {
            control.report(|progress| progress.length = state + 1);
            self.encoding.path(state + 1 + extra_states, control)?;
            let reached = self.encoding.unrolling.implying(milestone.reached, state);
            let mut assumptions = vec![reached];
            if let Some(moves) = system.constraints.moves.filter(|_| !self.is_shard) {
                // Had an idle step led here, a shorter path would have. The first state may hold more than latches.
                assumptions.extend((1..state).map(|earlier| self.encoding.unrolling.implying(moves, earlier)));
            }
            self.has_reached_milestone = self.encoding.unrolling.sat.solve(&assumptions, control)?;
            tracing::debug!(state, reached = self.has_reached_milestone, "path");
            if self.has_reached_milestone {
                return Ok(Some(self.values_up_to(state + extra_states)));
            }
            let missed = self.encoding.unrolling.implying(!milestone.reached, state);
            self.encoding.unrolling.sat.add(&[missed]);
            state += 1;
            self.shortest_possible = self.shortest_possible.max(state + 1);
            self.floor.raise(self.shortest_possible);
        }
        Ok(None)
    }

    fn values_up_to(&self, last: usize) -> Vec<SatLit> {
        let (unrolling, cells) = (&self.encoding.unrolling, &self.cells);
        let frozen = cells.configuration.iter().chain(&cells.skolems).map(|&cell| (cell, 0));
        let changing = (0..=last).flat_map(|state| cells.changing.iter().map(move |&cell| (cell, state)));
        let inputs = frozen.chain(changing).filter(|cell| unrolling.system.circuit.gate(cell.0) == Gate::Input);
        let variables = inputs.filter_map(|(cell, state)| unrolling.known(cell, state));
        variables.map(|variable| if unrolling.sat.value(variable) { variable } else { -variable }).collect()
    }

    /// See [`super::Bounded::refute`].
    pub fn refute(&mut self, cells: &[Lit], control: &Control) -> Result<Option<Vec<usize>>, Limit> {
        let goal = self.encoding.unrolling.system.goal;
        let (shortest, longest) = (goal.lengths().0, goal.lengths().1.expect("there is a bound"));
        let (mut needed, shortest) = (Vec::new(), if let Goal::Lasso(_) = goal { longest } else { shortest });
        for states in shortest..=longest {
            let mut assumptions: Vec<_> = cells.iter().map(|&cell| self.encoding.unrolling.implying(cell, 0)).collect();
            assumptions.push(self.encoding.trace(states, control)?);
            let Some(core) = self.encoding.unrolling.sat.refute(&assumptions, None, control)? else { return Ok(None) };
            needed.extend(core.into_iter().filter(|&position| position < cells.len()));
        }
        Ok(Some(needed))
    }

    fn try_length(
        &mut self,
        query: &Query,
        states: usize,
        conflicts: Option<u32>,
        control: &Control,
    ) -> Result<Option<bool>, Limit> {
        control.report(|progress| progress.length = states);
        let end = self.encoding.trace(states, control)?;
        self.block_found(states, end);
        let sat = &mut self.encoding.unrolling.sat;
        let assumptions: Vec<_> =
            [end].into_iter().filter(|&end| end != Sat::TRUE).chain(query.assumptions.iter().copied()).collect();
        let answer = sat.solve_within(&assumptions, conflicts, control)?;
        tracing::debug!(states, ?answer, variables = sat.variables(), clauses = sat.clauses(), "trace");
        if answer == Some(false) && query.is_unrestricted {
            sat.add(&[-end]);
        }
        Ok(answer)
    }

    /// Rules out each way to spell a trace that was found with this many states.
    fn block_found(&mut self, states: usize, end: SatLit) {
        let already = self.blocked.insert(states, self.found.len()).unwrap_or(0);
        for found in &self.found[already..] {
            let spellings: Vec<_> = match found.loop_to {
                Some(_) => (0..states)
                    .filter(|&head| found.repeats_from(states, head))
                    .map(|head| self.encoding.loops_to(head))
                    .collect(),
                None if found.states.len() == states => vec![Sat::TRUE],
                None => Vec::new(),
            };
            let frozen = found.configuration.iter().chain(&found.skolems).map(|&cell| (cell, 0));
            let changing =
                (0..states).flat_map(|state| found.state(state).into_iter().flatten().map(move |&cell| (cell, state)));
            for spelling in spellings {
                let differences = frozen
                    .clone()
                    .chain(changing.clone())
                    .map(|(cell, state)| self.encoding.unrolling.implying(!cell, state));
                let clause: Vec<_> = differences.chain([-end, -spelling]).collect();
                self.encoding.unrolling.sat.add(&clause);
            }
        }
    }
}

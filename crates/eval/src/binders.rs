//! Quantifiers, comprehensions and sums.

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use alnico_ir::{Bound, CompareOp, Decl, Multiplicity, Quantifier, Term, TermId, TupleSet, VarId, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bounds::Extent;
use crate::env::CALLS;
use crate::formulas::admits;
use crate::plan::{Hints, Plan};
use crate::shapes::Shape;
use crate::{Env, Evaluated, Evaluator, Gap, Value};

/// Takes each complete binding, and a gap for bindings that could not be listed.
type Visitor<'v, 'a> = &'v mut dyn FnMut(&mut Evaluator<'a>, Evaluated<&Env>) -> ControlFlow<()>;

/// One pass over the bindings of some declarations.
struct Sweep<'v, 'a> {
    plan: Option<Rc<Plan>>,
    time: usize,
    skips_undefined: bool,
    visit: Visitor<'v, 'a>,
}

/// How far a sweep has come: the declarations left, and how many variables are bound, in the first and in all.
#[derive(Clone, Copy)]
struct Position<'d> {
    decls: &'d [Decl],
    within_decl: usize,
    overall: usize,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn quantified(
        &mut self,
        quantifier: Quantifier,
        decls: &[Decl],
        body: TermId,
        env: &Env,
        time: usize,
    ) -> Evaluated<bool> {
        let enough = if matches!(quantifier, Quantifier::One | Quantifier::Lone) { 2 } else { 1 };
        let (mut count, mut doubts, mut gap) = (0, 0, None);
        self.for_each_solution((decls, body), quantifier != Quantifier::All, env, time, &mut |solution| {
            match solution {
                Ok(_) => count += 1,
                Err((why, at_most)) => (doubts, gap) = (doubts + at_most, gap.max(Some(why))),
            }
            if count < enough { Continue(()) } else { Break(()) }
        });
        let verdict = admits(quantifier, count);
        let is_settled = (count..=enough.min(count + doubts)).all(|count| admits(quantifier, count) == verdict);
        gap.filter(|_| !is_settled).map_or(Ok(verdict), Err)
    }

    pub(crate) fn comprehension(
        &mut self,
        decls: &[Decl],
        body: TermId,
        env: &Env,
        time: usize,
    ) -> Evaluated<TupleSet> {
        let vars = || decls.iter().flat_map(|decl| &decl.vars);
        let (mut atoms, mut gap) = (Vec::new(), None);
        self.for_each_solution((decls, body), true, env, time, &mut |solution| {
            match solution {
                Ok(env) => atoms.extend(vars().filter_map(|&var| env.get(var)).flat_map(TupleSet::atoms)),
                Err((why, _)) => gap = Some(why),
            }
            if gap.is_none() { Continue(()) } else { Break(()) }
        });
        gap.map_or_else(|| Ok(TupleSet::from_unsorted(vars().count() as u32, atoms)), Err)
    }

    pub(crate) fn sum(&mut self, decls: &[Decl], body: TermId, env: &Env, time: usize) -> Evaluated<i128> {
        let skips_undefined = self.skips_undefined(decls);
        let mut total = Ok(0i128);
        let visit: Visitor = &mut |this, binding| {
            total = match binding.map(|env| this.number(body, env, time)) {
                Ok(Err(Gap::Undefined)) if skips_undefined => total,
                Ok(Ok(number)) => total.and_then(|total| total.checked_add(number).ok_or(Gap::Unknown)),
                Ok(Err(gap)) | Err(gap) => Err(gap),
            };
            if total.is_ok() { Continue(()) } else { Break(()) }
        };
        let start = Position { decls, within_decl: 0, overall: 0 };
        let _ = self.sweep(&mut Sweep { plan: None, time, skips_undefined, visit }, start, None, env);
        total
    }

    /// The first binding under which `body` has no value.
    pub(crate) fn undefined_binding(&mut self, decls: &[Decl], body: TermId, env: &Env, time: usize) -> Option<Env> {
        let mut found = None;
        let visit: Visitor = &mut |this, binding| {
            found = binding.ok().filter(|env| this.eval(body, env, time) == Err(Gap::Undefined)).cloned();
            if found.is_none() { Continue(()) } else { Break(()) }
        };
        let start = Position { decls, within_decl: 0, overall: 0 };
        let _ = self.sweep(&mut Sweep { plan: None, time, skips_undefined: false, visit }, start, None, env);
        found
    }

    pub(crate) fn search(
        &mut self,
        binder: (&[Decl], TermId),
        wanted: bool,
        limit: usize,
        env: &Env,
        time: usize,
    ) -> (Vec<Env>, Option<Gap>) {
        let (mut found, mut gap) = (Vec::new(), None);
        self.for_each_solution(binder, wanted, env, time, &mut |solution| {
            match solution {
                Ok(env) => found.push(env.clone()),
                Err((why, _)) => gap = gap.max(Some(why)),
            }
            if found.len() < limit { Continue(()) } else { Break(()) }
        });
        (found, gap)
    }

    /// Reports each binding under which the body is `wanted`, and each gap with how many solutions it may hide, where
    /// two stands for any number.
    fn for_each_solution(
        &mut self,
        (decls, body): (&[Decl], TermId),
        wanted: bool,
        env: &Env,
        time: usize,
        report: &mut impl FnMut(Result<&Env, (Gap, usize)>) -> ControlFlow<()>,
    ) {
        let skips_undefined = self.skips_undefined(decls);
        let plan = self.plan(decls, body, wanted).filter(|_| !self.may_hide_an_undefined_range(decls, env, time));
        let visit: Visitor = &mut |this, binding| match binding.map(|env| (env, this.truth(body, env, time))) {
            Ok((env, Ok(truth))) if truth == wanted => report(Ok(env)),
            Ok((_, Ok(_))) => Continue(()),
            Ok((_, Err(Gap::Undefined))) if skips_undefined => Continue(()),
            Ok((_, Err(gap))) => report(Err((gap, 1))),
            Err(gap) => report(Err((gap, 2))),
        };
        let start = Position { decls, within_decl: 0, overall: 0 };
        let _ = self.sweep(&mut Sweep { plan, time, skips_undefined, visit }, start, None, env);
    }

    /// A plan passes over bindings without reading the later ranges, though an undefined one counts whatever the body
    /// says. Higher-order variables cannot do without a plan.
    fn may_hide_an_undefined_range(&mut self, decls: &[Decl], env: &Env, time: usize) -> bool {
        if decls.iter().any(|decl| !matches!(decl.bound, Bound::Of(Multiplicity::One, _))) {
            return false;
        }
        decls.iter().skip(1).flat_map(|decl| decl.bound.terms()).any(|range| {
            let Shape { has_numbers, free, .. } = self.shapes[range].clone();
            let is_no_set = |var| matches!(self.variable(var, env, time), Ok(Value::Number(_)) | Err(Gap::Undefined));
            has_numbers || free.into_iter().filter(|&var| var != CALLS).any(is_no_set)
        })
    }

    fn skips_undefined(&self, decls: &[Decl]) -> bool {
        decls.iter().flat_map(|decl| &decl.vars).any(|&var| self.model.vars[var].ty.is_integer())
    }

    /// Binds the variables from `at` on. The variables of one declaration share its `extent`.
    fn sweep(
        &mut self,
        sweep: &mut Sweep<'_, 'a>,
        at: Position,
        extent: Option<&Extent>,
        env: &Env,
    ) -> ControlFlow<()> {
        let Some((decl, later)) = at.decls.split_first() else { return (sweep.visit)(self, Ok(env)) };
        let Some(&var) = decl.vars.get(at.within_decl) else {
            return self.sweep(sweep, Position { decls: later, within_decl: 0, ..at }, None, env);
        };
        let Some(extent) = extent else {
            return match self.extent(&decl.bound, env, sweep.time) {
                Ok(extent) => with_stack(|| self.sweep(sweep, at, Some(&extent), env)),
                Err(Gap::Undefined) if sweep.skips_undefined && at.overall > 0 => Continue(()),
                Err(gap) => (sweep.visit)(self, Err(gap)),
            };
        };

        let plan = sweep.plan.clone();
        let hints = plan.as_ref().map(|plan| &plan.0[at.overall]);
        let forced = hints.and_then(|hints| hints.definition).and_then(|term| self.set(term, env, sweep.time).ok());
        let next = Position { within_decl: at.within_decl + 1, overall: at.overall + 1, ..at };
        let earlier = if decl.disjoint { &decl.vars[..at.within_decl] } else { &[] };
        let outcome = self.for_each_value(var, extent, forced, &mut |this, value| {
            if !earlier.iter().filter_map(|&other| env.get(other)).all(|other| other.is_disjoint(&value)) {
                return Continue(());
            }
            let env = env.with(var, value);
            let mut guards = hints.iter().flat_map(|hints| &hints.guards);
            if guards.any(|&(guard, must)| this.eval_compound(guard, &env, sweep.time, true) == Ok(Value::Bool(!must)))
            {
                return Continue(());
            }
            this.sweep(sweep, next, Some(extent), &env)
        });
        outcome.unwrap_or_else(|gap| (sweep.visit)(self, Err(gap)))
    }

    /// Visits each value within `extent` once, witnesses first. Fails if it had to leave some out.
    fn for_each_value(
        &mut self,
        var: VarId,
        extent: &Extent,
        forced: Option<Rc<TupleSet>>,
        visit: &mut dyn FnMut(&mut Self, Rc<TupleSet>) -> ControlFlow<()>,
    ) -> Evaluated<ControlFlow<()>> {
        if let Some(value) = forced {
            return Ok(if extent.admits(&value)? { visit(self, value) } else { Continue(()) });
        }
        let witnesses = self.witnesses.get(&var).cloned().unwrap_or_default();
        for witness in &witnesses {
            if extent.admits(witness)? && visit(self, Rc::clone(witness)).is_break() {
                return Ok(Break(()));
            }
        }

        let is_scalar = matches!(extent, Extent::Of(Multiplicity::One, _));
        if (!is_scalar || extent.is_vast()) && self.enumeration_budget.is_none() {
            return Err(Gap::Unknown);
        }
        let all = extent.build()?;
        let mut offer = |this: &mut Self, value: TupleSet| {
            this.poll()?;
            Ok(witnesses.iter().all(|witness| **witness != value) && visit(this, Rc::new(value)).is_break())
        };
        if let Extent::Of(Multiplicity::One | Multiplicity::Lone, _) = extent {
            for tuple in all.tuples().chain((!is_scalar).then_some(&[][..])) {
                if offer(self, TupleSet::from_sorted(all.arity(), tuple.to_vec()))? {
                    return Ok(Break(()));
                }
            }
            return Ok(Continue(()));
        }
        let subsets = 1usize.checked_shl(all.len() as u32).ok_or(Gap::Unknown)?;
        self.enumeration_budget =
            Some(self.enumeration_budget.and_then(|left| left.checked_sub(subsets)).ok_or(Gap::Unknown)?);
        for subset in 0..subsets {
            let mut bits = (0..).map(|index| subset >> index & 1 == 1);
            let value = all.filter(|_| bits.next() == Some(true));
            if extent.admits(&value)? && offer(self, value)? {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    }

    fn poll(&mut self) -> Evaluated<()> {
        self.bindings_tried = self.bindings_tried.wrapping_add(1);
        if self.bindings_tried.is_multiple_of(1024) {
            self.is_stopped |= self.should_stop.is_some_and(|should_stop| should_stop());
        }
        if self.is_stopped { Err(Gap::Unknown) } else { Ok(()) }
    }

    /// `None` for a single first-order variable, which is quick enough without.
    fn plan(&mut self, decls: &[Decl], body: TermId, wanted: bool) -> Option<Rc<Plan>> {
        if matches!(decls, [] | [Decl { bound: Bound::Of(Multiplicity::One, _), .. }] if decls.iter().all(|decl| decl.vars.len() == 1))
        {
            return None;
        }
        let vars = || decls.iter().flat_map(|decl| &decl.vars).copied();
        let key = (body, wanted, vars().collect());
        if let Some(plan) = self.plans.get(&key) {
            return Some(Rc::clone(plan));
        }

        let positions: FxHashMap<VarId, usize> = vars().zip(0..).collect();
        let latest = |term| self.shapes[term].free.iter().filter_map(|var| positions.get(var)).max().copied();
        let mut hints = vec![Hints::default(); vars().count()];
        for (part, must) in self.necessary_parts(body, wanted) {
            let position = latest(part).unwrap_or(0);
            if position + 1 < hints.len() {
                hints[position].guards.push((part, must));
            }
            if let (&Term::Compare(CompareOp::Equal, left, right), true) = (&self.model.terms[part], must) {
                for (side, other) in [(left, right), (right, left)] {
                    if matches!(self.model.terms[side], Term::Var(_)) && latest(other) < latest(side) {
                        hints[position].definition = Some(other);
                    }
                }
            }
        }
        let plan = Rc::new(Plan(hints));
        self.plans.insert(key, Rc::clone(&plan));
        Some(plan)
    }

    /// Subformulas, each with the value it must have for `formula` to be `wanted`.
    fn necessary_parts(&self, formula: TermId, wanted: bool) -> Vec<(TermId, bool)> {
        let (mut parts, mut pending, mut seen) = (Vec::new(), vec![(formula, wanted)], FxHashSet::default());
        while let Some((term, must)) = pending.pop() {
            if !seen.insert((term, must)) {
                continue;
            }
            match self.model.terms[term].demands(must) {
                Some(demands) => pending.extend(demands.into_iter().rev()),
                None => parts.push((term, must)),
            }
        }
        parts
    }
}

//! An instant is an atom of a state signature, and each `var` relation is a field of that signature.

use alnico_ir::{BinaryOp, FieldId, FunctionId, Quantifier, Relation, SigId, Term, TermId, UnaryOp};
use rustc_hash::FxHashMap;

use super::{Retimed, Retimer, Sweep, Timeline};

pub struct StateAtoms {
    pub sig: SigId,
    /// For each `var` relation, the field that has its value in each state.
    pub fields: FxHashMap<Relation, FieldId>,
    /// Temporal operators need the states to form one.
    pub lasso: Option<StateLasso>,
}

#[derive(Clone, Copy)]
pub struct StateLasso {
    /// The order of the states.
    pub next: TermId,
    pub last: TermId,
    /// The state that follows the last.
    pub head: TermId,
    /// `next`, and the step from `last` to `head`.
    pub successor: TermId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateInstant {
    now: TermId,
    next: Option<TermId>,
    lap: u32,
}

impl StateInstant {
    pub fn at(now: TermId) -> StateInstant {
        StateInstant::on(0, now)
    }

    /// For a formula about one step, if there is a `next`.
    pub fn stepping(now: TermId, next: Option<TermId>) -> StateInstant {
        StateInstant { now, next, lap: 0 }
    }

    fn on(lap: u32, now: TermId) -> StateInstant {
        StateInstant { now, next: None, lap }
    }
}

impl Timeline for StateAtoms {
    type Instant = StateInstant;

    fn read(pass: &mut Retimer<Self>, relation: Relation, at: StateInstant) -> Retimed<TermId> {
        let field = pass.model.generate(Term::Field(pass.timeline.fields[&relation]));
        Ok(pass.model.binary(BinaryOp::Join, at.now, field))
    }

    fn in_next(pass: &mut Retimer<Self>, operand: TermId, at: StateInstant) -> Retimed<TermId> {
        let next = pass.following(operand, at)?;
        let on_this_lap = pass.term(operand, StateInstant::on(at.lap, next))?;
        if at.lap >= pass.reads.of(pass.model, operand).laps {
            return Ok(on_this_lap);
        }
        let StateLasso { last, head, .. } = pass.lasso(operand)?;
        let (is_last, on_next_lap) =
            (pass.model.equal(at.now, last), pass.term(operand, StateInstant::on(at.lap + 1, head))?);
        Ok(pass.model.generate(Term::If(is_last, on_next_lap, on_this_lap)))
    }

    fn call(pass: &mut Retimer<Self>, id: FunctionId, arguments: Vec<TermId>, at: StateInstant) -> Retimed<TermId> {
        let usage = pass.reads.of_function(pass.model, id);
        let is_step = usage.prime_depth == 1 && !usage.is_temporal;
        let (states, lap) = (pass.model.generate(Term::Sig(pass.timeline.sig)), at.lap.min(usage.laps));
        let copy = pass.copy(id, Some(StateInstant::on(lap, states)), |pass| {
            let (mut decl, now) = pass.model.declare_atom("s", pass.timeline.sig, states);
            let next = is_step.then(|| pass.model.declare_atom("sn", pass.timeline.sig, states));
            decl.vars.extend(next.iter().flat_map(|(second, _)| &second.vars));
            (vec![decl], StateInstant { now, next: next.map(|(_, next)| next), lap })
        })?;
        let mut instant = vec![at.now];
        if is_step {
            instant.push(pass.following(pass.model.functions[id].body, at)?);
        }
        Ok(pass.model.generate(Term::Call(copy, [instant, arguments].concat())))
    }

    fn in_previous(pass: &mut Retimer<Self>, operand: TermId, at: StateInstant) -> Retimed<TermId> {
        let StateLasso { next, last, head, .. } = pass.lasso(operand)?;
        let previous = pass.model.binary(BinaryOp::Join, next, at.now);
        let earlier = pass.over(false, previous, at.lap, operand)?;
        let Some(lap) = at.lap.checked_sub(1) else { return Ok(earlier) };
        let (is_head, last) = (pass.model.equal(at.now, head), pass.term(operand, StateInstant::on(lap, last))?);
        Ok(pass.model.generate(Term::If(is_head, last, earlier)))
    }

    fn sweep(pass: &mut Retimer<Self>, sweep: Sweep, at: StateInstant) -> Retimed<TermId> {
        let StateLasso { next, head, successor, .. } = pass.lasso(sweep.term)?;
        let (all, looping) = (pass.model.generate(Term::Sig(pass.timeline.sig)), pass.reached(head, next));
        let steps = match sweep.is_past {
            true => pass.model.generate(Term::Unary(UnaryOp::Transpose, next)),
            false if at.lap < sweep.last_lap => next,
            false => successor,
        };
        let mut near = pass.reached(at.now, steps);
        if sweep.is_past && at.lap > 0 {
            near = pass.model.binary(BinaryOp::Intersection, near, looping);
        }
        // From the furthest lap to the present one: its number, and its states.
        let further: Vec<_> = match sweep.is_past {
            true => (0..at.lap).map(|lap| (lap, if lap == 0 { all } else { looping })).collect(),
            false => (at.lap + 1..=sweep.last_lap).rev().map(|lap| (lap, looping)).collect(),
        };
        let mut rest = None;
        for (lap, states) in further.into_iter().chain([(at.lap, near)]) {
            let mut ways = vec![pass.within_lap(sweep, states, lap, steps, (steps == successor).then_some(at.now))?];
            if let Some(rest) = rest {
                let throughout = sweep.meanwhile.map(|left| pass.over(!sweep.is_universal, states, lap, left));
                let parts = throughout.transpose()?.into_iter().chain([rest]).collect();
                ways.push(pass.connect(!sweep.is_universal, parts));
            }
            rest = Some(pass.connect(sweep.is_universal, ways));
        }
        Ok(rest.expect("there is a present lap"))
    }

    fn within_laps(at: StateInstant, last: u32) -> StateInstant {
        StateInstant { lap: at.lap.min(last), ..at }
    }
}

impl Retimer<'_, StateAtoms> {
    /// The sweep over `states` alone, which `steps` lead through. If they form a loop, `entry` is the first.
    fn within_lap(
        &mut self,
        sweep: Sweep,
        states: TermId,
        lap: u32,
        steps: TermId,
        entry: Option<TermId>,
    ) -> Retimed<TermId> {
        let Some(left) = sweep.meanwhile else { return self.over(sweep.is_universal, states, lap, sweep.goal) };
        let (decl, end) = self.model.declare_atom("end", self.timeline.sig, states);
        let on_the_way = match entry {
            Some(entry) => {
                let [start, others] = [entry, states].map(|it| self.model.binary(BinaryOp::Difference, it, end));
                let steps = self.model.binary(BinaryOp::Range, steps, others);
                self.reached(start, steps)
            }
            None => {
                let beyond = self.reached(end, steps);
                self.model.binary(BinaryOp::Difference, states, beyond)
            }
        };
        let parts = vec![
            self.term(sweep.goal, StateInstant::on(lap, end))?,
            self.over(!sweep.is_universal, on_the_way, lap, left)?,
        ];
        let body = self.connect(!sweep.is_universal, parts);
        Ok(self.model.quantified(quantifier(sweep.is_universal), vec![decl], body))
    }

    /// `formula` in all or some of `states`.
    fn over(&mut self, is_all: bool, states: TermId, lap: u32, formula: TermId) -> Retimed<TermId> {
        let (decl, state) = self.model.declare_atom("s", self.timeline.sig, states);
        let body = self.term(formula, StateInstant::on(lap, state))?;
        Ok(self.model.quantified(quantifier(is_all), vec![decl], body))
    }

    fn lasso(&self, term: TermId) -> Retimed<StateLasso> {
        self.timeline.lasso.ok_or_else(|| self.refuse(term, "this needs an infinite trace"))
    }

    fn following(&mut self, term: TermId, at: StateInstant) -> Retimed<TermId> {
        let next = at.next.or_else(|| Some(self.model.binary(BinaryOp::Join, at.now, self.timeline.lasso?.successor)));
        next.ok_or_else(|| self.refuse(term, "this looks further ahead than is possible here"))
    }

    fn reached(&mut self, start: TermId, steps: TermId) -> TermId {
        let closure = self.model.generate(Term::Unary(UnaryOp::ReflexiveClosure, steps));
        self.model.binary(BinaryOp::Join, start, closure)
    }
}

fn quantifier(is_all: bool) -> Quantifier {
    if is_all { Quantifier::All } else { Quantifier::Some }
}

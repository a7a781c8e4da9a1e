//! An instant is a term for each `var` relation. A function takes those that it reads as parameters, or else is copied
//! for each state of a lasso.

use alnico_ir::{CommandError, FunctionId, Relation, Term, TermId};
use rustc_hash::FxHashMap;

use super::{Retimed, Retimer, Sweep, Timeline};

#[derive(Default)]
pub struct PassedValues {
    tables: Vec<Table>,
}

struct Table {
    /// The value of each relation, by how many states ahead it is read.
    values: FxHashMap<(Relation, u32), TermId>,
    lasso: Option<Lasso>,
}

/// A trace written out state by state. Its table has one state more, which equals the head of the loop.
#[derive(Clone)]
pub struct Lasso {
    /// For each state, the formula that says that the loop starts there.
    pub is_head: Vec<TermId>,
    /// For each state, the formula that says that it is in the loop.
    pub is_in_loop: Vec<TermId>,
    /// Whether the values are global, so that functions are copied for each state instead of being passed them.
    pub is_global: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Passed {
    table: usize,
    ahead: u32,
    lap: u32,
}

impl PassedValues {
    pub fn instant(&mut self, values: impl IntoIterator<Item = ((Relation, u32), TermId)>) -> Passed {
        self.tables.push(Table { values: values.into_iter().collect(), lasso: None });
        Passed { table: self.tables.len() - 1, ahead: 0, lap: 0 }
    }

    /// The first state of a lasso.
    pub fn lasso(&mut self, values: impl IntoIterator<Item = ((Relation, u32), TermId)>, lasso: Lasso) -> Passed {
        let first = self.instant(values);
        self.tables[first.table].lasso = Some(lasso);
        first
    }
}

impl Timeline for PassedValues {
    type Instant = Passed;

    fn read(pass: &mut Retimer<Self>, relation: Relation, at: Passed) -> Retimed<TermId> {
        pass.timeline.tables[at.table].values.get(&(relation, at.ahead)).copied().ok_or_else(|| {
            let name = pass.model.name(relation);
            CommandError { message: format!("`{}` is read further ahead than is possible", name.text), span: name.span }
        })
    }

    fn in_next(pass: &mut Retimer<Self>, operand: TermId, at: Passed) -> Retimed<TermId> {
        let usage = pass.reads.of(pass.model, operand);
        let heads = pass.timeline.tables[at.table].lasso.iter().flat_map(|lasso| lasso.is_head.clone());
        let mut heads: Vec<TermId> = heads.collect();
        if at.ahead as usize + 1 != heads.len() || usage.prime_depth == 0 && !usage.is_temporal {
            return pass.term(operand, Passed { ahead: at.ahead + 1, ..at });
        }
        heads.pop();
        let at = Passed { lap: at.lap + 1, ..at };
        let last = pass.term(operand, at)?;
        heads.into_iter().enumerate().try_rfold(last, |otherwise, (state, is_head)| {
            let there = pass.term(operand, Passed { ahead: state as u32, ..at })?;
            Ok(pass.model.generate(Term::If(is_head, there, otherwise)))
        })
    }

    fn call(pass: &mut Retimer<Self>, id: FunctionId, arguments: Vec<TermId>, at: Passed) -> Retimed<TermId> {
        let usage = pass.reads.of_function(pass.model, id);
        if let Some(lasso) = &pass.timeline.tables[at.table].lasso {
            if lasso.is_global {
                let copy = pass.copy(id, Some(at), |_| (Vec::new(), at))?;
                pass.model.functions[copy].name.text = format!("{}_{}", pass.model.functions[id].name.text, at.ahead);
                return Ok(pass.model.generate(Term::Call(copy, arguments)));
            }
            if usage.is_temporal || (at.ahead + usage.prime_depth) as usize > lasso.is_head.len() {
                let body = pass.term(pass.model.functions[id].body, at)?;
                let values: Vec<_> = alnico_ir::declared(&pass.model.functions[id].parameters).zip(arguments).collect();
                return Ok(pass.model.substitute(body, &values));
            }
        }
        let relations = usage.relations();
        let copy = pass.copy(id, None, |pass| {
            let declare = |&(relation, ahead): &(Relation, u32)| {
                let ty = pass.model.type_of(relation);
                let bound = pass.model.bound_of(&ty);
                let name = pass.model.name(relation).text.clone() + &"_next".repeat(ahead as usize);
                pass.model.declare(name, ty, bound)
            };
            let (decls, values): (Vec<_>, Vec<_>) = relations.iter().map(declare).unzip();
            (decls, pass.timeline.instant(relations.iter().copied().zip(values)))
        })?;
        let read =
            |&(relation, ahead): &(Relation, u32)| Self::read(pass, relation, Passed { ahead: at.ahead + ahead, ..at });
        let values: Vec<TermId> = relations.iter().map(read).collect::<Retimed<_>>()?;
        Ok(pass.model.generate(Term::Call(copy, [values, arguments].concat())))
    }

    fn in_previous(pass: &mut Retimer<Self>, operand: TermId, at: Passed) -> Retimed<TermId> {
        let Lasso { is_head, .. } = pass.lasso(operand, at)?;
        let earlier = at.ahead.checked_sub(1).map(|ahead| pass.term(operand, Passed { ahead, ..at })).transpose()?;
        let at_last = |lap| pass.term(operand, Passed { ahead: is_head.len() as u32 - 1, lap, ..at });
        Ok(match (at.lap.checked_sub(1).map(at_last).transpose()?, earlier) {
            (Some(last), Some(earlier)) => pass.model.generate(Term::If(is_head[at.ahead as usize], last, earlier)),
            (last, earlier) => last.or(earlier).unwrap_or_else(|| pass.model.disjoin(Vec::new())),
        })
    }

    fn sweep(pass: &mut Retimer<Self>, sweep: Sweep, at: Passed) -> Retimed<TermId> {
        let Sweep { is_universal, meanwhile, goal, .. } = sweep;
        let Lasso { is_in_loop, .. } = pass.lasso(sweep.term, at)?;
        let mut further = Vec::new();
        for (instant, needs_loop) in at.swept(sweep, is_in_loop.len() as u32).into_iter().rev() {
            let there = |pass: &mut Retimer<Self>, formula, is_all| {
                let (formula, counts) = (pass.term(formula, instant)?, is_in_loop[instant.ahead as usize]);
                Retimed::Ok(match (needs_loop, is_all) {
                    (false, _) => formula,
                    (true, true) => pass.model.generate(Term::Implies(counts, formula)),
                    (true, false) => pass.model.conjoin(vec![counts, formula]),
                })
            };
            if let Some(left) = meanwhile.filter(|_| !further.is_empty()) {
                let parts = vec![there(pass, left, !is_universal)?, pass.connect(is_universal, further)];
                further = vec![pass.connect(!is_universal, parts)];
            }
            further.insert(0, there(pass, goal, is_universal)?);
        }
        Ok(pass.connect(is_universal, further))
    }

    fn within_laps(at: Passed, last: u32) -> Passed {
        Passed { lap: at.lap.min(last), ..at }
    }
}

impl Retimer<'_, PassedValues> {
    fn lasso(&self, term: TermId, at: Passed) -> Retimed<Lasso> {
        let lasso = self.timeline.tables[at.table].lasso.clone();
        lasso.ok_or_else(|| self.refuse(term, "a temporal operator cannot stand here"))
    }
}

impl Passed {
    /// The instants in the order of the sweep, each with whether it counts only if its state is in the loop.
    fn swept(self, sweep: Sweep, length: u32) -> Vec<(Passed, bool)> {
        let of = |states: std::ops::Range<u32>, lap, needs_loop| {
            states.map(move |ahead| (Passed { ahead, lap, ..self }, needs_loop))
        };
        if sweep.is_past {
            let earlier = (0..self.lap).flat_map(|lap| of(0..length, lap, lap > 0));
            return earlier.chain(of(0..self.ahead + 1, self.lap, self.lap > 0)).rev().collect();
        }
        let later = (self.lap + 1..=sweep.last_lap).flat_map(|lap| of(0..length, lap, true));
        let again = of(0..if self.lap == sweep.last_lap { self.ahead } else { 0 }, self.lap, true);
        of(self.ahead..length, self.lap, false).chain(later).chain(again).collect()
    }
}

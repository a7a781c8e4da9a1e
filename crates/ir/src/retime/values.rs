//! An instant is a term for each `var` relation, and a function takes those that it reads as parameters.

use rustc_hash::FxHashMap;

use super::{Retimed, Retimer, Timeline};
use crate::{Bound, CommandError, FunctionId, Multiplicity, Relation, Term, TermId};

#[derive(Default)]
pub struct PassedValues {
    tables: Vec<Table>,
}

/// The value of each relation, by how many states ahead it is read.
type Table = FxHashMap<(Relation, u32), TermId>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Passed {
    table: usize,
    pub ahead: u32,
}

impl PassedValues {
    pub fn instant(&mut self, values: impl IntoIterator<Item = ((Relation, u32), TermId)>) -> Passed {
        self.tables.push(values.into_iter().collect());
        Passed { table: self.tables.len() - 1, ahead: 0 }
    }
}

impl Timeline for PassedValues {
    type Instant = Passed;

    fn read(pass: &mut Retimer<Self>, relation: Relation, at: Passed) -> Retimed<TermId> {
        pass.timeline.tables[at.table].get(&(relation, at.ahead)).copied().ok_or_else(|| {
            let name = pass.model.name(relation);
            CommandError { message: format!("`{}` is read further ahead than is possible", name.text), span: name.span }
        })
    }

    fn next(_: &mut Retimer<Self>, at: Passed) -> Option<Passed> {
        Some(Passed { ahead: at.ahead + 1, ..at })
    }

    fn call(pass: &mut Retimer<Self>, id: FunctionId, arguments: Vec<TermId>, at: Passed) -> Retimed<Term> {
        let footprint = pass.footprints.of_function(pass.model, id);
        let copy = pass.copy(id, None, |pass| {
            let declare = |&(relation, ahead): &(Relation, u32)| {
                let ty = pass.model.type_of(relation);
                let bound = Bound::Of(Multiplicity::Set, pass.model.extent_of(&ty));
                let name = pass.model.name(relation).text.clone() + &"_next".repeat(ahead as usize);
                pass.model.declare(name, ty, bound)
            };
            let (decls, values): (Vec<_>, Vec<_>) = footprint.reads.iter().map(declare).unzip();
            (decls, pass.timeline.instant(footprint.reads.iter().copied().zip(values)))
        })?;
        let read =
            |&(relation, ahead): &(Relation, u32)| Self::read(pass, relation, Passed { ahead: at.ahead + ahead, ..at });
        let values: Vec<TermId> = footprint.reads.iter().map(read).collect::<Retimed<_>>()?;
        Ok(Term::Call(copy, [values, arguments].concat()))
    }
}

//! The evaluator that users type into.

use alnico_eval::{Env, Evaluator, Gap, Value};
use alnico_ir::{TupleSet, Type};
use alnico_kernel::Control;
use alnico_syntax::{Diagnostic, Sources};
use itertools::Itertools;

use crate::{Listing, RowKind};

/// The value of an expression or formula that the user typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Of a formula.
    Truth(bool),
    /// Of arithmetic or a count. It need not fit the bit width.
    Number(i128),
    /// Of any other expression.
    Tuples(TupleSet),
    /// It has none, or finding it is too much work.
    Gap(Gap),
}

impl Listing {
    /// Evaluates `text` at a moment. In a trace that loops, the moment may lie on a later lap.
    ///
    /// The text may name atoms (`A$0`), witnesses (`$p_x`) and the notation's variables. It is added to `sources`,
    /// which must be those of the model or a copy, so that errors can point into it.
    pub fn evaluate(
        &self,
        text: &str,
        moment: usize,
        sources: &mut Sources,
        control: &Control,
    ) -> Result<Reading, Vec<Diagnostic>> {
        let (problem, trace) = (self.instance.problem(), self.instance.trace());
        let shown = self.moment_at(moment);
        let time = if moment == shown || trace.loop_to.is_none() { self.story.moments[shown].state } else { moment };

        let is_named = |kind| matches!(kind, RowKind::Variable | RowKind::Witness | RowKind::Function);
        let rows = self.rows.iter().filter(|row| is_named(row.kind));
        let rows = rows.filter_map(|row| Some((row.name.as_str(), row.at(shown)?.clone())));
        let atoms = trace.universe.ids().map(|atom| (self.atom_name(atom), TupleSet::singleton(atom)));
        let is_atom_name = |name: &str| name.contains('$') && !name.starts_with('"');
        let known = rows.chain(atoms.filter(|(name, _)| is_atom_name(name) && text.contains(name)));
        let (names, values): (Vec<_>, Vec<_>) =
            known.map(|(name, value)| ((name.to_owned(), self.type_of(&value)), value)).unzip();

        crate::with_large_stack(|| {
            let expression = problem.lowered.expression(text, &names, sources)?;
            let env =
                expression.vars.iter().zip(values).fold(Env::default(), |env, (&var, value)| env.with(var, value));
            let should_stop = || control.check().is_err();
            let evaluator =
                Evaluator::new(&expression.model, problem.command(), problem.sizes(), problem.semantics(), trace);
            Ok(match evaluator.stop_when(&should_stop).value(expression.term, &env, time) {
                Ok(Value::Bool(truth)) => Reading::Truth(truth),
                Ok(Value::Number(number)) => Reading::Number(number),
                Ok(Value::Set(tuples)) => Reading::Tuples(TupleSet::clone(&tuples)),
                Ok(Value::Vast(region)) => {
                    region.build().map_or_else(Reading::Gap, |set| Reading::Tuples(TupleSet::clone(&set)))
                }
                Err(gap) => Reading::Gap(gap),
            })
        })
    }

    /// The moment that stands for this position on the unrolled trace.
    pub fn moment_at(&self, position: usize) -> usize {
        let length = self.story.moments.len();
        match self.story.loop_to {
            Some(head) if position >= length => head + (position - head) % (length - head),
            _ => position.min(length - 1),
        }
    }

    /// As the evaluator prints it.
    pub fn format_reading(&self, reading: &Reading) -> String {
        match reading {
            Reading::Truth(truth) => truth.to_string(),
            Reading::Number(number) => number.to_string(),
            Reading::Tuples(tuples) => self.format(tuples, false),
            Reading::Gap(gap) => gap.to_string(),
        }
    }

    /// The products of signatures that its tuples lie in; `univ` in each column if it has none.
    pub fn type_of(&self, value: &TupleSet) -> Type {
        let products = value.tuples().map(|tuple| tuple.iter().map(|&atom| self.atom_sig(atom)).collect_vec());
        let anything = value.is_empty().then(|| vec![alnico_ir::SigId::UNIV; value.arity() as usize]);
        Type { arity: value.arity(), products: products.unique().chain(anything).collect() }
    }
}

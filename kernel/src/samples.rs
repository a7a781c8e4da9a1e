//! Small systems for the tests of the engines.

use alnico_ir::{
    Bound, Command, CommandKind, Field, FieldValue, Model, Multiplicity, Name, Quantifier, Scopes, SigId, Sizes, Span,
    Steps, Term, TermId, Time, Type,
};

use crate::translate::system::System;
use crate::{Control, Options};

/// Three latches, of which the first keeps its value and each other takes that of the one before. The goal is to set
/// the last. Two static flags have no bearing on it, and give it four configurations.
pub fn shift_register(starts_set: bool) -> System {
    let mut model = Model::default();
    let latches = [true; 3].map(|is_var| flag(&mut model, is_var));
    for _ in 0..2 {
        flag(&mut model, false);
    }
    let [first, second, last] = latches.map(|latch| model.generate(Term::Test(Quantifier::Some, latch)));
    let start =
        vec![if starts_set { first } else { model.negation(first) }, model.negation(second), model.negation(last)];
    let shifts = [(0, 0), (1, 0), (2, 1)].map(|(to, from)| {
        let next = model.generate(Term::Prime(latches[to]));
        model.equal(next, latches[from])
    });
    let time = Time::Run { step: model.conjoin(shifts.into()), end: last, steps: Steps { min: 1, max: None } };
    let (name, formula) = (Name::new("shift", Span::default()), model.conjoin(start));
    let command = Command { name, kind: CommandKind::Run, formula, scopes: Scopes::default(), time, expect: None };
    let sizes = Sizes::derive(&model, &command).unwrap();
    System::translate(&model, &command, &sizes, &Options::default(), None, &Control::default()).unwrap()
}

/// A new relation that holds one atom or none.
fn flag(model: &mut Model, is_var: bool) -> TermId {
    let value = FieldValue::Within(Bound::Of(Multiplicity::Set, model.generate(Term::Number(0))));
    let field = model.fields.push(Field {
        name: Name::new("flag", Span::default()),
        owner: None,
        value,
        ty: Type { arity: 1, products: vec![vec![SigId::INT]] },
        is_var,
        is_disjoint_across_owners: false,
        disjoint_from: Vec::new(),
    });
    model.generate(Term::Field(field))
}

//! A sequence has no gap. First-order logic cannot get from that to its first index or its length, so it is told.

use alnico_ir::{BinaryOp, Bound, CompareOp, FieldId, FieldValue, Model, Quantifier, SigId, Term, TermId};
use itertools::Itertools;

/// For each `seq` field, that its indices are the numbers from 0 below its length. They hold in every state.
pub fn lengths(model: &mut Model) -> Vec<TermId> {
    let is_sequence = |&field: &FieldId| matches!(model.fields[field].value, FieldValue::Within(Bound::Seq(_)));
    model.fields.ids().filter(is_sequence).collect_vec().into_iter().map(|field| length(model, field)).collect()
}

fn length(model: &mut Model, field: FieldId) -> TermId {
    let mut decls = Vec::new();
    let mut any = |model: &mut Model, name, sig| {
        let atoms = model.generate(Term::Sig(sig));
        let (decl, atom) = model.declare_atom(name, sig, atoms);
        decls.push(decl);
        atom
    };
    let mut sequence = model.generate(Term::Field(field));
    if let Some(owner) = model.fields[field].owner {
        let owner = any(model, "owner", owner.sig);
        sequence = model.binary(BinaryOp::Join, owner, sequence);
    }
    let index = any(model, "index", SigId::INT);
    let [element, zero, length] =
        [Term::Binary(BinaryOp::Join, index, sequence), Term::Number(0), Term::Count(sequence)]
            .map(|it| model.generate(it));
    let bounds = [Term::Compare(CompareOp::LessEqual, zero, index), Term::Compare(CompareOp::Less, index, length)];
    let bounds = bounds.map(|bound| model.generate(bound));
    let (is_used, is_within) = (model.generate(Term::Test(Quantifier::Some, element)), model.conjoin(bounds.into()));
    let rule = model.generate(Term::Iff(is_used, is_within));
    model.quantified(Quantifier::All, decls, rule)
}

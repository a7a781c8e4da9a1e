//! Declares variables, which have no owner, in the ways that Alloy has. The traces stay the same.

use alnico_ir::{
    BinaryOp, Bound, FieldId, FieldValue, Model, Multiplicity, Owner, Relation, Sig, SigId, SigKind, TemporalOp, Term,
    TermId,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Document;

impl Document {
    /// Makes each set a subset signature, and each wider variable a field of its first column, as far as their bounds
    /// allow. Gives those signatures.
    pub fn settle_variables(&mut self) -> FxHashMap<FieldId, SigId> {
        let (model, mut sigs) = (&mut self.model, FxHashMap::default());
        for id in model.variables().collect_vec() {
            let field = model.fields[id].clone();
            let FieldValue::Within(bound) = field.value else { continue };
            if let Bound::Of(multiplicity, set) = bound
                && let Some(parents) = summands(model, set)
            {
                let sig = Sig::new(field.name, SigKind::Subset { parents, is_equal: false });
                sigs.insert(id, model.sigs.push(Sig { multiplicity, is_var: field.is_var, ..sig }));
            } else if let Some((sig, row)) = rows(model, &bound).filter(|_| model.is_plain(&bound)) {
                let all = model.generate(Term::Sig(sig));
                let this = model.declare_atom("this", sig, all).0.vars[0];
                (model.fields[id].owner, model.fields[id].value) = (Some(Owner { sig, this }), FieldValue::Within(row));
            }
        }
        let mut as_sig = |model: &mut Model, term: &Term| match term {
            Term::Field(id) => Some(model.generate(Term::Sig(*sigs.get(id)?))),
            _ => None,
        };
        self.rewrite(true, &mut |model, term, _| model.replace(term, &mut as_sig));
        for id in sigs.keys() {
            self.model.retire(Relation::Field(*id));
        }
        sigs
    }

    /// Makes the variables that `is_wanted` fields of a new `one` signature.
    pub fn house_variables(&mut self, name: &str, is_wanted: impl Fn(&alnico_ir::Field) -> bool) {
        let model = &mut self.model;
        let fields: Vec<FieldId> = model.variables().filter(|id| is_wanted(&model.fields[*id])).collect();
        if fields.is_empty() {
            return;
        }
        for &id in &fields {
            if let FieldValue::Within(bound) = model.fields[id].value.clone()
                && !model.is_plain(&bound)
            {
                let whole = model.generate(Term::Field(id));
                let conforms = model.generate(Term::Conforms(whole, bound));
                let body = if model.fields[id].is_var {
                    model.generate(Term::Temporal(TemporalOp::Always, conforms))
                } else {
                    conforms
                };
                model.add_fact("", body);
                model.fields[id].value = FieldValue::Within(model.bound_of(&model.fields[id].ty.clone()));
            }
        }
        let holder = model.add_sig(name, SigKind::TopLevel, Multiplicity::One);
        let mut owned = |model: &mut Model, term: &Term| {
            let read = if let Term::Prime(operand) = term { &model.terms[*operand] } else { term };
            matches!(read, Term::Field(id) if fields.contains(id)).then(|| {
                let (holder, read) = (model.generate(Term::Sig(holder)), model.generate(term.clone()));
                model.binary(BinaryOp::Join, holder, read)
            })
        };
        self.rewrite(true, &mut |model, term, _| model.replace(term, &mut owned));
        for field in fields {
            self.model.adopt(field, holder);
        }
    }
}

/// Whether the signature is in the `extends` tree, and a port declares it with braces that can hold fields.
pub(super) fn takes_fields(model: &Model, id: SigId) -> bool {
    let is_closed = model.ancestors(id).any(|sig| model.sigs[sig].is_enum) || model.is_library(&model.sigs[id].name);
    !is_closed && matches!(model.sigs[id].kind, SigKind::TopLevel | SigKind::Extends(_))
}

/// The signatures that `set` is the union of.
fn summands(model: &Model, set: TermId) -> Option<Vec<SigId>> {
    let (mut sigs, mut pending) = (Vec::new(), vec![set]);
    while let Some(term) = pending.pop() {
        match model.terms[term] {
            Term::Binary(BinaryOp::Union, left, right) => pending.extend([right, left]),
            Term::Sig(sig) if !model.sigs[sig].name.is_private => sigs.push(sig),
            _ => return None,
        }
    }
    Some(sigs.into_iter().unique().collect())
}

/// The signature of a bound's first column, if it may take fields, and the bound of the row of each of its atoms.
fn rows(model: &Model, bound: &Bound) -> Option<(SigId, Bound)> {
    let (first, row) = match bound {
        Bound::Arrow(left, Multiplicity::Set, multiplicity, right) => match (&**left, &**right, multiplicity) {
            (Bound::Of(_, first), Bound::Of(_, rest), _) => (*first, Bound::Of(*multiplicity, *rest)),
            (Bound::Of(_, first), wide, Multiplicity::Set) => (*first, wide.clone()),
            _ => return None,
        },
        Bound::Of(Multiplicity::Set, product) => match model.terms[*product] {
            Term::Binary(BinaryOp::Product, first, rest) => (first, Bound::Of(Multiplicity::Set, rest)),
            _ => return None,
        },
        _ => return None,
    };
    let Term::Sig(id) = model.terms[first] else { return None };
    takes_fields(model, id).then_some((id, row))
}

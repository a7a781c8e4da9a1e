//! Turns the defined fields that depend on time into functions. Every term keeps its meaning.
//!
//! Such a field is no part of the state: it is worked out where it is read, in that state, as a call is.

use alnico_ir::{FieldId, FieldValue, Model, Reads, Relation, Term, TermId};
use rustc_hash::FxHashMap;

use super::Document;

impl Document {
    /// Afterwards a defined field has the same value in every state.
    pub(super) fn call_timed_definitions(&mut self) {
        // A definition that reads one of these fields is seen to depend on time once it calls the function instead.
        loop {
            let calls = functions_for_timed_definitions(&mut self.model);
            if calls.is_empty() {
                return;
            }
            let mut call = |_: &mut Model, term: &Term| match term {
                Term::Field(id) => calls.get(id).copied(),
                _ => None,
            };
            self.rewrite(true, &mut |model, term, _| model.replace(term, &mut call));
        }
    }
}

/// Retires each such field, and gives the call that stands for it.
fn functions_for_timed_definitions(model: &mut Model) -> FxHashMap<FieldId, TermId> {
    let (mut reads, mut calls) = (Reads::as_written(), FxHashMap::default());
    for id in model.fields.ids() {
        let field = &model.fields[id];
        let (&FieldValue::Defined(row), Some(owner)) = (&field.value, field.owner) else { continue };
        if field.is_var || model.sigs[owner.sig].is_var || reads.of(model, row).is_timed() {
            let (name, ty) = (model.fields[id].name.clone(), model.fields[id].ty.clone());
            let body = model.all_rows(owner, row, &ty);
            let result = (model.bound_of(&ty), ty);
            calls.insert(id, model.add_function(name, Some(result), body));
            model.retire(Relation::Field(id));
        }
    }
    calls
}

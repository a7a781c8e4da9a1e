//! The variables that the programs of a file share, and how much of their bounds a declaration may say.

use std::collections::BTreeMap;

use alnico_ir::{Bound, FieldId, FieldValue, Model, Name, Quantifier, Term, TermId, Type};
use alnico_transform::port::Document;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::terms::or_empty;

#[derive(Default)]
pub struct Variables {
    /// Programs share those that have the same name and type, and either both change or both do not.
    fields: FxHashMap<(String, Type, bool), FieldId>,
    /// For each program that has the variable: its bound there, and whether each complete run shows a value within it.
    uses: BTreeMap<FieldId, Vec<(Bound, bool)>>,
}

impl Variables {
    /// To be called once for each program that has it. Until [`Variables::declare`] it is bound by its type alone.
    pub fn get(&mut self, model: &mut Model, name: Name, ty: Type, is_var: bool, usage: (Bound, bool)) -> TermId {
        let bound = model.bound_of(&ty);
        let field = self.field(model, name, ty, is_var, bound);
        self.uses.entry(field).or_default().push((unplaced(model, &usage.0), usage.1));
        model.generate(Term::Field(field))
    }

    /// One of the machine's own, whose bound always admits a value.
    pub fn control(&mut self, model: &mut Model, name: Name, ty: Type, bound: Bound) -> TermId {
        let field = self.field(model, name, ty, true, bound);
        model.generate(Term::Field(field))
    }

    fn field(&mut self, model: &mut Model, name: Name, ty: Type, is_var: bool, bound: Bound) -> FieldId {
        let key = (name.text.clone(), ty.clone(), is_var);
        *self.fields.entry(key).or_insert_with(|| model.add_variable(name, ty, bound, is_var))
    }

    /// Moves the bounds from the steps to the declarations. These bind every command, so a bound that may admit no
    /// value moves whole only if each of the file's `subjects` needs a value too.
    pub fn declare(self, document: &mut Document, subjects: usize) {
        let mut declared = FxHashMap::default();
        for (field, uses) in self.uses {
            let Ok(bound) = uses.iter().map(|(bound, _)| bound).all_equal_value() else { continue };
            if document.model.is_plain(bound) {
                let is_needed = uses.iter().filter(|(_, is_inhabited)| *is_inhabited).count() == subjects;
                let bound = if is_needed { bound.clone() } else { or_empty(bound) };
                document.model.fields[field].value = FieldValue::Within(bound.clone());
                declared.insert(field, bound);
            }
        }
        let mut without_declared = |model: &mut Model, term: &Term| {
            let Term::Conforms(value, bound) = term else { return None };
            let name = if let Term::Prime(operand) = model.terms[*value] { operand } else { *value };
            let Term::Field(field) = model.terms[name] else { return None };
            match (declared.get(&field)?, unplaced(model, bound)) {
                (declared, bound) if *declared == bound => Some(model.conjoin(Vec::new())),
                (declared, bound @ Bound::Of(..)) if *declared == or_empty(&bound) => {
                    Some(model.generate(Term::Test(Quantifier::Some, *value)))
                }
                _ => None,
            }
        };
        document.rewrite(false, &mut |model, term, _| model.replace(term, &mut without_declared));
    }
}

/// Bounds that read the same are then equal, wherever they were written.
fn unplaced(model: &mut Model, bound: &Bound) -> Bound {
    fn of_term(model: &mut Model, term: TermId) -> TermId {
        let term = alnico_ir::with_stack(|| model.terms[term].clone().map_children(|child| of_term(model, child)));
        model.generate(term)
    }
    if model.is_plain(bound) { bound.map_terms(&mut |term| of_term(model, term)) } else { bound.clone() }
}

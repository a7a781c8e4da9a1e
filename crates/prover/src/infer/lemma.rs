//! A universal clause over the features, as a formula and in the IR.

use alnico_ir::{CompareOp, Model, Quantifier, Term, TermId};
use itertools::Itertools;
use smallvec::SmallVec;

use super::Feature;
use super::instance::{State, position};
use crate::logic::{Formula, Logic, Sort, numbered};
use crate::system::System;
use crate::translate::Kind;

/// A feature, of some of a lemma's variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atom {
    pub feature: usize,
    pub variables: SmallVec<[usize; 4]>,
}

/// No atoms of the signatures of these sorts give all the atoms these values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lemma {
    pub sorts: Vec<Sort>,
    pub forbidden: Vec<(Atom, bool)>,
}

impl Atom {
    pub fn formula(&self, logic: &mut Logic, features: &[Feature]) -> Formula {
        let feature = &features[self.feature];
        let arguments =
            self.variables.iter().zip(&feature.sorts).map(|(&index, &sort)| numbered(index as u32, [sort])[0]);
        let arguments = logic.variables(&arguments.collect_vec());
        let values = numbered(0, feature.sorts.iter().copied()).into_iter().zip(arguments).collect_vec();
        logic.substitute(feature.formula, &values)
    }

    /// Its value where the variables are these elements.
    pub fn holds(&self, features: &[Feature], state: &State, elements: &[usize]) -> bool {
        let tuple = self.variables.iter().map(|&variable| elements[variable]);
        state.tables[self.feature][position(&state.sizes, &features[self.feature].sorts, tuple)]
    }

    fn term(&self, model: &mut Model, features: &[Feature], variables: &[TermId]) -> TermId {
        let (feature, mut open) = (&features[self.feature], self.variables.iter());
        let value = |&(parameter, kind): &(_, Kind)| match kind {
            Kind::Sig(sig) => (parameter, model.generate(Term::Sig(sig))),
            _ => (parameter, variables[*open.next().expect("each open parameter has a variable")]),
        };
        let values = feature.parameters.iter().map(value).collect_vec();
        model.substitute(feature.term, &values)
    }
}

impl Lemma {
    /// Of its atoms.
    pub fn weight(&self, features: &[Feature]) -> usize {
        self.forbidden.iter().map(|(atom, _)| features[atom.feature].weight).sum()
    }

    pub fn size(&self, features: &[Feature]) -> usize {
        self.sorts.len() + self.weight(features)
    }

    pub fn holds(&self, features: &[Feature], state: &State) -> bool {
        let mut is_broken = false;
        super::template::for_each_assignment(&self.sorts, state, &mut |elements| {
            is_broken |= self.forbidden.iter().all(|(atom, value)| atom.holds(features, state, elements) == *value);
        });
        !is_broken
    }

    pub fn formula(&self, system: &mut System) -> Formula {
        let (logic, variables) = (&mut system.logic, numbered(0, self.sorts.iter().copied()));
        let mut cube = Vec::new();
        for &variable in &variables {
            let renaming = [(numbered(0, [variable.sort])[0], logic.variable(variable))];
            cube.push(logic.substitute(system.memberships[variable.sort], &renaming));
        }
        cube.extend(
            self.forbidden.iter().map(|(atom, value)| atom.formula(logic, &system.features).negated_if(!value)),
        );
        let cube = logic.and(cube);
        !logic.for_some(&variables, cube)
    }

    /// As `all x: A | p and q implies r or s`.
    pub fn term(&self, system: &System, model: &mut Model) -> TermId {
        let (mut decls, mut variables) = (Vec::<alnico_ir::Decl>::new(), Vec::new());
        let initials = self.sorts.iter().map(|&sort| initial(&system.logic.sorts[sort])).collect_vec();
        for (position, (&sort, initial)) in self.sorts.iter().zip(&initials).enumerate() {
            let name = match initials.iter().filter(|&other| other == initial).count() {
                1 => initial.clone(),
                _ => format!("{initial}{}", initials[..=position].iter().filter(|&other| other == initial).count()),
            };
            let sig = system.kinds.sigs[sort];
            let atoms = model.generate(Term::Sig(sig));
            let (decl, variable) = model.declare_atom(name, sig, atoms);
            match decls.last_mut() {
                Some(last) if last.bound == decl.bound => last.vars.extend(decl.vars),
                _ => decls.push(decl),
            }
            variables.push(variable);
        }
        let (mut premises, mut conclusions) = (Vec::new(), Vec::new());
        for (atom, value) in &self.forbidden {
            let term = atom.term(model, &system.features, &variables);
            if *value { &mut premises } else { &mut conclusions }.push(term);
        }
        if conclusions.is_empty()
            && let Some(last) = premises.pop()
        {
            conclusions.push(negation(model, last));
        }
        let (is_conditional, conclusion) = (!premises.is_empty(), model.disjoin(conclusions));
        let premise = model.conjoin(premises);
        let body = if is_conditional { model.generate(Term::Implies(premise, conclusion)) } else { conclusion };
        model.quantified(Quantifier::All, decls, body)
    }
}

fn initial(name: &str) -> String {
    name.chars().find(char::is_ascii_alphabetic).unwrap_or('x').to_ascii_lowercase().to_string()
}

fn negation(model: &mut Model, formula: TermId) -> TermId {
    match model.terms[formula] {
        Term::Test(Quantifier::Some, set) => model.generate(Term::Test(Quantifier::No, set)),
        Term::Test(Quantifier::No, set) => model.generate(Term::Test(Quantifier::Some, set)),
        Term::Compare(CompareOp::Less, left, right) => {
            model.generate(Term::Compare(CompareOp::GreaterEqual, left, right))
        }
        _ => model.negation(formula),
    }
}

//! Guesses at the next values of the variables, written over the present ones.

use alnico_ir::{
    AtomKind, BinaryOp, Bound, CompareOp, Decl, FieldId, FieldValue, Model, Multiplicity, Quantifier, Relation, SigId,
    TemporalOp, Term, TermId, Trace, TupleSet, declared, with_stack,
};
use alnico_transform::retime::{Passed, PassedValues, Retimer};
use itertools::Itertools;
use rustc_hash::FxHashMap;

const MAX_GUESSES: usize = 16;
const MAX_UNFOLDINGS: usize = 200;
/// An imitation is tried on every choice of this many atoms.
const MAX_ATOMS: usize = 5;

/// For some values of `decls`, the updates in turn. A variable without one keeps its value.
#[derive(Clone, Default)]
pub struct Guess {
    decls: Vec<Decl>,
    updates: Vec<Update>,
}

/// Its terms may have primes, which read what the guess has come to so far.
#[derive(Clone)]
struct Update {
    conditions: Vec<TermId>,
    field: FieldId,
    /// The part of the field that changes, outermost first.
    indices: Vec<TermId>,
    /// `None` replaces that part.
    op: Option<BinaryOp>,
    value: TermId,
}

pub struct Guesser<'m> {
    pass: Retimer<'m, PassedValues>,
    known: Vec<(Relation, TermId)>,
    unfoldings: usize,
}

impl Guess {
    pub fn imitating(model: &mut Model, trace: &Trace, changes: &[(FieldId, BinaryOp, TupleSet)]) -> Option<Guess> {
        let (mut guess, mut names) = (Guess::default(), FxHashMap::default());
        for &atom in changes.iter().flat_map(|(.., tuples)| tuples.atoms()).unique() {
            let any = |model: &mut Model, sig| {
                let all = model.generate(Term::Sig(sig));
                model.declare_atom("atom", sig, all)
            };
            let (decl, name) = match (model.constant(trace, atom), &trace.universe[atom]) {
                (None, &AtomKind::Object(sig)) => any(model, sig),
                (_, AtomKind::Int(_)) if guess.decls.len() < 2 => any(model, SigId::INT),
                (constant, _) => {
                    names.insert(atom, constant?);
                    continue;
                }
            };
            guess.decls.push(decl);
            names.insert(atom, name);
        }
        for (field, op, tuples) in changes {
            let value = model.literal(tuples, &names);
            guess.updates.push(Update {
                conditions: Vec::new(),
                field: *field,
                indices: Vec::new(),
                op: Some(*op),
                value,
            });
        }
        (guess.decls.len() <= MAX_ATOMS).then_some(guess)
    }
}

impl<'m> Guesser<'m> {
    /// `known` has the next values that need no guessing.
    pub fn new(model: &'m mut Model, known: Vec<(Relation, TermId)>) -> Guesser<'m> {
        Guesser { pass: Retimer::new(model, PassedValues::default()), known, unfoldings: 0 }
    }

    /// The guesses that the equations of a formula suggest; at least one.
    pub fn suggested_by(&mut self, formula: TermId) -> Vec<Guess> {
        self.suggest(formula, false)
    }

    /// A formula of the present that implies `goal` for some next values. `first` is a set of equations to start from.
    pub fn meets(&mut self, guess: &Guess, first: TermId, goal: TermId) -> Option<TermId> {
        let start = self.suggested_by(first).pop()?;
        let model = &mut *self.pass.model;
        let variables = model.relations().filter(|relation| model.is_var(*relation)).collect_vec();
        let now: FxHashMap<_, _> =
            variables.into_iter().map(|relation| (relation, model.relation_term(relation))).collect();
        let mut next = now.clone();
        // A second round lets an update read one that comes after it.
        for _ in 0..2 {
            let at = self.instant(&now, &next);
            next.clone_from(&now);
            for update in start.updates.iter().chain(&guess.updates) {
                let relation = Relation::Field(update.field);
                next.insert(relation, self.applied(update, next[&relation], at)?);
            }
        }
        let at = self.instant(&now, &next);
        let mut parts = vec![self.pass.term(goal, at).ok()?];
        for field in guess.updates.iter().map(|update| update.field).unique() {
            let FieldValue::Within(bound) = self.pass.model.fields[field].value.clone() else { continue };
            parts.push(self.pass.model.generate(Term::Conforms(next[&Relation::Field(field)], bound)));
        }
        let unchanged = self.instant(&now, &now);
        let (decls, body) = (self.pass.decls(&guess.decls, unchanged).ok()?, self.pass.model.conjoin(parts));
        Some(self.pass.model.quantified(Quantifier::Some, decls, body))
    }

    fn instant(&mut self, now: &FxHashMap<Relation, TermId>, next: &FxHashMap<Relation, TermId>) -> Passed {
        let known = self.known.iter().map(|(relation, value)| (relation, value));
        let ahead = next.iter().chain(known).map(|(relation, value)| ((*relation, 1), *value));
        self.pass.timeline.instant(now.iter().map(|(relation, value)| ((*relation, 0), *value)).chain(ahead))
    }

    fn applied(&mut self, update: &Update, old: TermId, at: Passed) -> Option<TermId> {
        let mut present =
            |terms: &[TermId]| terms.iter().map(|term| self.pass.term(*term, at).ok()).collect::<Option<Vec<_>>>();
        let (conditions, indices, mut value) =
            (present(&update.conditions)?, present(&update.indices)?, present(&[update.value])?[0]);
        let model = &mut *self.pass.model;
        let ty = &model.fields[update.field].ty;
        if ty.arity as usize == indices.len() + 1
            && ty.products.iter().any(|columns| columns.last() == Some(&SigId::INT))
        {
            // A number that does not fit must come out as no atom, and not as undefined.
            let integers = model.generate(Term::Sig(SigId::INT));
            let (decl, atom) = model.declare_atom("number", SigId::INT, integers);
            let is_it = model.generate(Term::Compare(CompareOp::In, atom, value));
            value = model.generate(Term::Comprehension(vec![decl], is_it));
        }
        let placed = model.product_of([&indices[..], &[value]].concat());
        let new = match update.op {
            Some(op) => model.binary(op, old, placed),
            None if indices.is_empty() => placed,
            None => {
                let part = indices.iter().fold(old, |rest, index| model.binary(BinaryOp::Join, *index, rest));
                let replaced = model.product_of([&indices[..], &[part]].concat());
                let others = model.binary(BinaryOp::Difference, old, replaced);
                model.binary(BinaryOp::Union, others, placed)
            }
        };
        let condition = model.conjoin(conditions);
        Some(model.generate(Term::If(condition, new, old)))
    }

    /// With `is_ahead`, the formula stands under `after`.
    fn suggest(&mut self, formula: TermId, is_ahead: bool) -> Vec<Guess> {
        let nothing = vec![Guess::default()];
        if self.pass.reads.of(self.pass.model, formula).prime_depth == 0 && !is_ahead {
            return nothing;
        }
        let mut guesses = with_stack(|| match self.pass.model.terms[formula].clone() {
            Term::And(parts) => parts.into_iter().fold(nothing, |all, part| both(&all, &self.suggest(part, is_ahead))),
            Term::Or(parts) => parts.into_iter().flat_map(|part| self.suggest(part, is_ahead)).collect(),
            Term::Implies(condition, then) => self.provided(condition, then, is_ahead),
            Term::If(condition, then, otherwise) => {
                let fails = self.pass.model.negation(condition);
                both(&self.provided(condition, then, is_ahead), &self.provided(fails, otherwise, is_ahead))
            }
            Term::Temporal(TemporalOp::After, operand) => self.suggest(operand, true),
            Term::Call(..) | Term::Let(..) if self.unfoldings < MAX_UNFOLDINGS => {
                self.unfoldings += 1;
                let body = self.pass.model.unfold(formula);
                self.suggest(body, is_ahead)
            }
            Term::Quantified(quantifier, decls, body) if decls.iter().all(|decl| self.range(decl).is_some()) => {
                let inner = self.suggest(body, is_ahead).into_iter();
                match quantifier {
                    Quantifier::All => {
                        inner.filter(|it| it.decls.is_empty()).map(|it| self.for_all(it, &decls)).collect()
                    }
                    Quantifier::No => nothing,
                    _ => inner
                        .map(|it| Guess { decls: [decls.clone(), it.decls].concat(), ..it })
                        .chain(nothing)
                        .collect(),
                }
            }
            term => vec![Guess { decls: Vec::new(), updates: self.update(&term, is_ahead).into_iter().collect() }],
        });
        guesses.resize(guesses.len().clamp(1, MAX_GUESSES), Guess::default());
        guesses
    }

    fn provided(&mut self, condition: TermId, formula: TermId, is_ahead: bool) -> Vec<Guess> {
        let condition =
            if is_ahead { self.pass.model.generate(Term::Temporal(TemporalOp::After, condition)) } else { condition };
        let mut guesses = self.suggest(formula, is_ahead);
        for update in guesses.iter_mut().flat_map(|guess| &mut guess.updates) {
            update.conditions.push(condition);
        }
        guesses
    }

    /// Keeps the updates that are the same for every value of `decls`, but for their indices.
    fn for_all(&mut self, mut guess: Guess, decls: &[Decl]) -> Guess {
        for decl in decls.iter().rev() {
            let ranges =
                declared(std::slice::from_ref(decl)).filter_map(|var| Some((var, self.range(decl)?))).collect_vec();
            guess.updates.retain_mut(|update| {
                for index in &mut update.indices {
                    *index = self.pass.model.substitute(*index, &ranges);
                }
                let mut others = update.conditions.iter().chain([&update.value]);
                others
                    .all(|term| decl.vars.iter().all(|var| !self.pass.reads.of(self.pass.model, *term).has_free(*var)))
            });
        }
        guess
    }

    /// The set that a first-order declaration ranges over.
    fn range(&self, decl: &Decl) -> Option<TermId> {
        if let Bound::Of(Multiplicity::One, set) = decl.bound { Some(set) } else { None }
    }

    fn update(&mut self, term: &Term, is_ahead: bool) -> Option<Update> {
        let (target, op, value) = match *term {
            Term::Test(Quantifier::No, target) => (target, None, target),
            Term::Compare(CompareOp::Equal | CompareOp::In, target, value)
                if self.place(target, is_ahead).is_some() =>
            {
                (target, None, value)
            }
            Term::Compare(CompareOp::Equal, value, target) => (target, None, value),
            Term::Compare(CompareOp::In, value, target) => (target, Some(BinaryOp::Union), value),
            _ => return None,
        };
        let (field, indices) = self.place(target, is_ahead)?;
        let model = &mut *self.pass.model;
        if value == target {
            let value = model.generate(Term::Empty(model.fields[field].ty.arity - indices.len() as u32));
            return Some(Update { conditions: Vec::new(), field, indices, op: None, value });
        }
        let value = if is_ahead { model.generate(Term::Prime(value)) } else { value };
        Some(Update { conditions: Vec::new(), field, indices, op, value })
    }

    /// The variable and the indices, if `term` is a part of a next value.
    fn place(&self, term: TermId, is_ahead: bool) -> Option<(FieldId, Vec<TermId>)> {
        let model = &*self.pass.model;
        match model.terms[term] {
            Term::Prime(operand) => self.place(operand, true),
            Term::Field(field) if is_ahead && model.fields[field].is_var => Some((field, Vec::new())),
            Term::Binary(BinaryOp::Join, index, rest) if model.arity(index) == 1 => {
                self.place(rest, is_ahead).map(|(field, outer)| (field, [outer, vec![index]].concat()))
            }
            _ => None,
        }
    }
}

fn both(left: &[Guess], right: &[Guess]) -> Vec<Guess> {
    let merge = |(a, b): (&Guess, &Guess)| Guess {
        decls: a.decls.iter().chain(b.decls.iter().filter(|decl| !a.decls.contains(decl))).cloned().collect(),
        updates: [&a.updates[..], &b.updates].concat(),
    };
    left.iter().cartesian_product(right).take(MAX_GUESSES).map(merge).collect()
}

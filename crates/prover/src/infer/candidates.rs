//! The formulas that lemmas are made of, in the IR.
//!
//! A lemma is a universal clause, but its atoms may be any of these. So it gets its existential quantifiers, its quorums
//! and its counts from the model's own guards and assertion, and reads like them.

use alnico_ir::{
    BinaryOp, Bound, CompareOp, Decl, FieldId, Model, ModuleId, Multiplicity, Quantifier, Reads, Relation, SigId,
    SigKind, Term, TermId, Type, UnaryOp, VarId, declared, with_stack,
};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::reading::{Reading, speaks_of_the_future};

const MAX_PARAMETERS: usize = 4;
/// Of a formula that is taken from the model.
const MAX_TERMS: usize = 80;
const MAX_CANDIDATES: usize = 400;
/// Calls and `let`s are opened this many times at most, which ends recursion.
const MAX_UNFOLDINGS: u32 = 2000;
/// No more numbers than this are compared with one another.
const MAX_NUMBERS: usize = 6;

/// The weights of a relation, an order or equality, and of any other formula.
pub const PLAIN: usize = 2;
pub const COMPOUND: usize = 3;

pub struct Candidate {
    pub term: TermId,
    /// Its free variables, each of which is one atom.
    pub parameters: Vec<VarId>,
    /// What it adds to the size of a lemma.
    pub weight: usize,
}

/// The plainest come first. None reads one of `choices`. Adds terms to the model.
pub fn candidates(reading: &mut Reading, choices: &[FieldId]) -> Vec<Candidate> {
    let Reading { model, facts, premises, breaches } = reading;
    let frozen = declared(&facts.frozen).chain(declared(&premises.frozen)).collect_vec();
    let (reads, found, seen, scope) = Default::default();
    let mut miner = Miner { model, choices, frozen: &frozen, reads, found, seen, scope, unfoldings: 0, weight: PLAIN };
    miner.comparisons();
    miner.relations();
    for breach in breaches.iter() {
        miner.walk(breach.term);
    }
    for &step in facts.steps.iter().chain(&premises.steps) {
        let step = miner.with_choices_as_variables(step);
        miner.walk(step);
    }
    miner.found
}

struct Miner<'a> {
    model: &'a mut Model,
    choices: &'a [FieldId],
    frozen: &'a [VarId],
    reads: Reads,
    found: Vec<Candidate>,
    seen: FxHashSet<TermId>,
    /// The variables around the present term that are single atoms, each with a declaration of its own.
    scope: Vec<Decl>,
    unfoldings: u32,
    /// Of what is offered now.
    weight: usize,
}

impl Miner<'_> {
    /// That a tuple is in a relation, and that some tuple is, whatever it has in some neighbouring columns.
    fn relations(&mut self) {
        let is_visible = |&relation: &Relation| {
            let owner = if let Relation::Field(field) = relation { self.model.fields[field].owner } else { None };
            let mut names =
                [relation].into_iter().chain(owner.map(|it| Relation::Sig(it.sig))).map(|it| self.model.name(it));
            names.all(|name| !name.is_private || name.module == ModuleId::ROOT)
        };
        let relations =
            self.model.relations().filter(is_visible).filter(|&it| !self.model.is_retired(it)).collect_vec();
        let mut wholes =
            relations.iter().map(|&it| (self.model.relation_term(it), self.model.type_of(it))).collect_vec();
        wholes.extend(
            self.frozen.iter().map(|&var| (self.model.generate(Term::Var(var)), self.model.vars[var].ty.clone())),
        );
        for (whole, ty) in wholes.iter().filter(|(_, ty)| ty.arity as usize <= MAX_PARAMETERS + 1) {
            self.membership(*whole, ty);
        }
        self.weight = COMPOUND;
        for (whole, ty) in wholes.iter().filter(|(_, ty)| ty.arity as usize <= MAX_PARAMETERS + 1) {
            for (start, end) in (0..=ty.arity as usize).tuple_combinations() {
                self.within(ty, |miner, atoms| {
                    let rest = miner.after(&atoms[..start], *whole);
                    let rest =
                        atoms[end..].iter().rfold(rest, |rest, &atom| miner.model.binary(BinaryOp::Join, rest, atom));
                    Term::Test(Quantifier::Some, rest)
                });
            }
        }
    }

    /// Equality, the orders, and how the integers that fields hold compare with zero and with each other.
    fn comparisons(&mut self) {
        let pair = |sig| Type { arity: 2, products: vec![vec![sig; 2]] };
        for sig in self.model.top_level_sigs().collect_vec() {
            self.within(&pair(sig), |_, atoms| Term::Compare(CompareOp::Equal, atoms[0], atoms[1]));
        }
        for id in self.model.functions.ids() {
            let name = &self.model.functions[id].name;
            let module = &self.model.modules[name.module];
            if let ("lt", "util/ordering", &[sig]) = (&*name.text, &*module.path, &module.arguments[..]) {
                self.within(&pair(sig), |_, atoms| Term::Call(id, atoms.to_vec()));
            }
        }
        let holds_integers = |ty: &Type| ty.arity <= 2 && ty.products.iter().all(|it| it.last() == Some(&SigId::INT));
        let is_number = |field: &FieldId| {
            let field = &self.model.fields[*field];
            holds_integers(&field.ty) && !field.name.span.is_generated()
                || field.owner.is_none() && holds_integers(&field.ty) && !field.name.text.contains('#')
        };
        let fields = self
            .model
            .fields
            .ids()
            .filter(is_number)
            .filter(|it| !self.choices.contains(it))
            .take(MAX_NUMBERS)
            .collect_vec();
        let numbers = fields.into_iter().map(Some).chain([None]).collect_vec();
        for (&left, &right) in numbers.iter().cartesian_product(&numbers) {
            let outer = self.scope.len();
            let [left, right] = [left, right].map(|field| match field {
                None => self.model.generate(Term::Number(0)),
                Some(field) => {
                    let (whole, ty) = (self.model.generate(Term::Field(field)), self.model.fields[field].ty.clone());
                    let keys = (1..ty.arity as usize).map(|column| self.declare(&ty, column - 1)).collect_vec();
                    self.after(&keys, whole)
                }
            });
            let is_less = self.model.generate(Term::Compare(CompareOp::Less, left, right));
            self.offer(is_less);
            self.scope.truncate(outer);
        }
    }

    /// An atom that a program chooses for one step is to a guard what a parameter is to an action.
    fn with_choices_as_variables(&mut self, step: TermId) -> TermId {
        let is_atom = |field: &&FieldId| {
            let value = &self.model.fields[**field].value;
            self.model.fields[**field].ty.arity == 1
                && matches!(value, alnico_ir::FieldValue::Within(Bound::Of(Multiplicity::One | Multiplicity::Lone, _)))
        };
        let atoms = self.choices.iter().filter(is_atom).copied().collect_vec();
        let variables =
            atoms.into_iter().map(|field| (Term::Field(field), self.declare(&self.model.fields[field].ty.clone(), 0)));
        let variables = variables.collect_vec();
        self.model.replace(step, &mut |_, term| variables.iter().find(|(field, _)| field == term).map(|it| it.1))
    }

    fn walk(&mut self, term: TermId) {
        if !self.seen.insert(term) || self.found.len() >= MAX_CANDIDATES {
            return;
        }
        let (node, outer) = (self.model.terms[term].clone(), self.scope.len());
        match node {
            Term::Compare(..) | Term::Test(..) | Term::Quantified(..) => self.offer(term),
            Term::Temporal(..) | Term::TemporalBinary(..) => self.offer(term),
            Term::Call(function, _) => match self.model.functions[function].result.clone() {
                None => self.offer(term),
                Some((_, ty)) if ty.arity <= 2 && !ty.is_integer() && self.is_users(function) => {
                    self.membership(term, &ty)
                }
                Some(_) => {}
            },
            Term::Unary(UnaryOp::Closure | UnaryOp::ReflexiveClosure, pairs) => {
                let closure = self.model.generate(Term::Unary(UnaryOp::Closure, pairs));
                for sig in self.model.top_level_sigs().collect_vec() {
                    self.membership(closure, &Type { arity: 2, products: vec![vec![sig; 2]] });
                }
            }
            Term::And(_) if self.looks_ahead(term) => self.guards(term, 0),
            _ => {}
        }
        if let Term::Quantified(_, decls, _) | Term::Comprehension(decls, _) | Term::Sum(decls, _) = &node {
            for decl in decls {
                if matches!(decl.bound, Bound::Of(Multiplicity::One, set) if self.model.arity(set) == 1) {
                    self.scope.extend(decl.vars.iter().map(|&var| Decl {
                        vars: vec![var],
                        disjoint: false,
                        bound: decl.bound.clone(),
                    }));
                }
            }
        }
        if let Term::Quantified(Quantifier::Some, _, body) = node
            && !self.looks_ahead(body)
        {
            self.guards(body, outer);
        }
        let is_library =
            matches!(node, Term::Call(function, _) if self.model.is_library(&self.model.functions[function].name));
        let parts = match node {
            Term::Call(..) | Term::Let(..) if !is_library => self.unfolded(term).into_iter().collect(),
            _ => node.children(),
        };
        for part in parts {
            with_stack(|| self.walk(part));
        }
        self.scope.truncate(outer);
    }

    /// The conjuncts about the present state, for some values of one or two variables that the others do not record.
    /// Those are among the variables from this position in the scope.
    fn guards(&mut self, conjunction: TermId, first: usize) {
        let (reads, unfoldings) = (&mut self.reads, &mut self.unfoldings);
        let conjuncts = self.model.conjuncts(conjunction, |model, term| {
            let opens = *unfoldings < MAX_UNFOLDINGS && reads.of(model, term).lookahead() > 0;
            *unfoldings += u32::from(opens);
            opens
        });
        let (effects, guards): (Vec<_>, Vec<_>) =
            conjuncts.into_iter().partition(|&conjunct| self.looks_ahead(conjunct));
        let (effect, guard) = (self.model.conjoin(effects), self.model.conjoin(guards.clone()));
        let mut variables = self.scope[first..].to_vec();
        variables.retain(|decl| self.mentions(guard, decl) && !self.mentions(effect, decl));
        for hidden in (1..=2).flat_map(|count| variables.iter().cloned().combinations(count)).take(20) {
            let about = guards.iter().copied().filter(|&guard| hidden.iter().any(|decl| self.mentions(guard, decl)));
            let about = about.collect();
            let body = self.model.conjoin(about);
            let projection = self.model.quantified(Quantifier::Some, hidden, body);
            self.offer(projection);
        }
    }

    fn membership(&mut self, whole: TermId, ty: &Type) {
        self.within(ty, |miner, atoms| {
            let (last, keys) = atoms.split_last().expect("a relation has a column");
            Term::Compare(CompareOp::In, *last, miner.after(keys, whole))
        });
    }

    /// Offers a formula about a new variable for each column.
    fn within(&mut self, ty: &Type, formula: impl FnOnce(&mut Self, &[TermId]) -> Term) {
        let outer = self.scope.len();
        let atoms = (0..ty.arity as usize).map(|column| self.declare(ty, column)).collect_vec();
        let formula = formula(self, &atoms);
        let formula = self.model.generate(formula);
        self.offer(formula);
        self.scope.truncate(outer);
    }

    fn declare(&mut self, ty: &Type, column: usize) -> TermId {
        let ty =
            Type { arity: 1, products: ty.products.iter().map(|product| vec![product[column]]).unique().collect() };
        let bound = Bound::Of(Multiplicity::One, self.model.extent_of(&ty));
        let (decl, atom) = self.model.declare("x", ty, bound);
        self.scope.push(decl);
        atom
    }

    /// What the relation has after these atoms.
    fn after(&mut self, keys: &[TermId], whole: TermId) -> TermId {
        keys.iter().fold(whole, |rest, &key| self.model.binary(BinaryOp::Join, key, rest))
    }

    fn offer(&mut self, formula: TermId) {
        if self.looks_ahead(formula)
            || self.reads.of(self.model, formula).is_temporal && speaks_of_the_future(self.model, formula)
        {
            return;
        }
        let Some(term) = self.in_the_users_words(formula, &mut 0) else { return };
        let scope = self.scope.clone();
        let parameters =
            declared(&scope.into_iter().filter(|decl| self.mentions(term, decl)).collect_vec()).unique().collect_vec();
        let is_its_own_sig = matches!(self.model.terms[term], Term::Compare(CompareOp::In, atom, set)
            if matches!((&self.model.terms[atom], &self.model.terms[set]), (Term::Var(_), Term::Sig(sig)) if self.model.sigs[*sig].kind == SigKind::TopLevel));
        if parameters.len() <= MAX_PARAMETERS && !is_its_own_sig {
            self.found.push(Candidate { term, parameters, weight: self.weight });
        }
    }

    /// The term with the calls opened that a user cannot write. `None` if it is too large, or reads a choice.
    fn in_the_users_words(&mut self, term: TermId, size: &mut usize) -> Option<TermId> {
        *size += 1;
        let node = self.model.terms[term].clone();
        match node {
            _ if *size > MAX_TERMS => None,
            Term::Field(field) if self.choices.contains(&field) => None,
            Term::Call(function, _) if !self.is_users(function) && !self.is_public_in_library(function) => {
                let body = self.model.unfold(term);
                self.in_the_users_words(body, size)
            }
            _ => {
                let mut children = node.children().into_iter().map(|child| self.in_the_users_words(child, size));
                let mut children = children.by_ref().collect::<Option<Vec<_>>>()?.into_iter();
                let node = node.map_children(|child| children.next().unwrap_or(child));
                Some(self.model.terms.add(node, self.model.terms.span(term)))
            }
        }
    }

    fn is_users(&self, function: alnico_ir::FunctionId) -> bool {
        let name = &self.model.functions[function].name;
        // A copy has the place of its original, and comes after it.
        let original = self.model.functions.iter().find(|(_, other)| other.name.span == name.span);
        name.module == ModuleId::ROOT && !name.span.is_generated() && original.is_some_and(|(id, _)| id == function)
    }

    fn is_public_in_library(&self, function: alnico_ir::FunctionId) -> bool {
        let name = &self.model.functions[function].name;
        self.model.is_library(name) && !name.is_private
    }

    fn unfolded(&mut self, term: TermId) -> Option<TermId> {
        self.unfoldings += 1;
        (self.unfoldings <= MAX_UNFOLDINGS).then(|| self.model.unfold(term))
    }

    fn looks_ahead(&mut self, term: TermId) -> bool {
        self.reads.of(self.model, term).lookahead() > 0
    }

    fn mentions(&mut self, term: TermId, decl: &Decl) -> bool {
        self.reads.of(self.model, term).has_free(decl.vars[0])
    }
}

//! What a term needs of time.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{FunctionId, Model, Relation, TemporalOp, Term, TermId, VarId, declared, with_stack};

/// Only a recursive function comes near these: one that primes its own result or its argument.
const MAX_LOOKAHEAD: u32 = 64;
pub const MAX_LAPS: u32 = 32;
const MAX_INLINED: usize = 100_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// The `var` relations, each with how many states ahead it is read.
    pub reads: BTreeSet<(Relation, u32)>,
    /// How deep primes and `after` nest.
    pub lookahead: u32,
    /// Whether it has another temporal operator, and so reads at any distance.
    pub is_temporal: bool,
    /// How deep past operators nest. After that many laps of a loop its value is the same on each.
    pub laps: u32,
    pub free: BTreeSet<VarId>,
    /// The free variables that stand under a prime or a temporal operator.
    moved: BTreeSet<VarId>,
}

#[derive(Default)]
pub struct Footprints {
    terms: FxHashMap<TermId, Rc<Footprint>>,
    functions: FxHashMap<FunctionId, Rc<Footprint>>,
    /// For each function being analysed, what is known of it so far.
    unfinished: FxHashMap<FunctionId, Rc<Footprint>>,
    recursive: FxHashSet<FunctionId>,
    inlined: FxHashMap<TermId, TermId>,
}

impl Footprint {
    /// Whether the term depends on time or mentions it.
    pub fn is_timed(&self) -> bool {
        !self.reads.is_empty() || self.lookahead > 0 || self.is_temporal
    }

    fn absorb(&mut self, other: &Footprint) {
        self.reads.extend(&other.reads);
        self.lookahead = self.lookahead.max(other.lookahead);
        self.is_temporal |= other.is_temporal;
        self.laps = self.laps.max(other.laps);
        self.free.extend(&other.free);
        self.moved.extend(&other.moved);
    }

    fn bind(&mut self, var: VarId) {
        self.free.remove(&var);
        self.moved.remove(&var);
    }
}

impl Footprints {
    pub fn of(&mut self, model: &mut Model, term: TermId) -> Rc<Footprint> {
        if let Some(known) = self.terms.get(&term) {
            return known.clone();
        }
        let footprint = with_stack(|| match self.inlined(model, term) {
            Some(inlined) => self.of(model, inlined),
            None => Rc::new(self.compute(model, term)),
        });
        self.terms.insert(term, footprint.clone());
        footprint
    }

    /// Of the body and the bounds. The parameters are free in it.
    pub fn of_function(&mut self, model: &mut Model, id: FunctionId) -> Rc<Footprint> {
        if let Some(known) = self.functions.get(&id) {
            return known.clone();
        }
        if let Some(so_far) = self.unfinished.get(&id) {
            self.recursive.insert(id);
            return so_far.clone();
        }
        let function = &model.functions[id];
        let bounds = function.parameters.iter().map(|decl| &decl.bound).chain(function.result.iter().map(|r| &r.0));
        let terms: Vec<TermId> = bounds.flat_map(|bound| bound.terms()).chain([function.body]).collect();
        let mut so_far = Rc::<Footprint>::default();
        loop {
            self.unfinished.insert(id, so_far.clone());
            let mut footprint = Footprint::clone(&so_far);
            terms.iter().for_each(|term| footprint.absorb(&self.of(model, *term)));
            let is_final = !self.recursive.contains(&id) || footprint == *so_far;
            so_far = Rc::new(footprint);
            if is_final {
                self.unfinished.remove(&id);
                self.functions.insert(id, so_far.clone());
                return so_far;
            }
            self.terms.clear();
            self.functions.clear();
        }
    }

    /// The values of a `let` or a call that vary and are used in other states: these cannot be passed by value.
    pub fn moving_values(&mut self, model: &mut Model, term: TermId) -> bool {
        let moved = self.moved_values(model, term);
        moved.into_iter().any(|value| self.of(model, value).is_timed())
    }

    /// The body of such a `let` or call, with its values in place.
    pub fn inlined(&mut self, model: &mut Model, term: TermId) -> Option<TermId> {
        if let Some(&known) = self.inlined.get(&term) {
            return Some(known);
        }
        if self.inlined.len() >= MAX_INLINED || !self.moving_values(model, term) {
            return None;
        }
        let inlined = model.unfold(term);
        // A recursive call that passes its argument on is its own body again, unless it is cut off here.
        let is_recursive = matches!(model.terms[term], Term::Call(function, _) if self.recursive.contains(&function));
        (!is_recursive).then(|| *self.inlined.entry(term).or_insert(inlined))
    }

    fn moved_values(&mut self, model: &mut Model, term: TermId) -> Vec<TermId> {
        let inner = match model.terms[term] {
            Term::Let(_, _, body) => self.of(model, body),
            Term::Call(function, _) => self.of_function(model, function),
            _ => return Vec::new(),
        };
        let values = model.bindings(term).into_iter().flat_map(|(_, values)| values);
        values.filter(|(var, _)| inner.moved.contains(var)).map(|(_, value)| value).collect()
    }

    fn compute(&mut self, model: &mut Model, id: TermId) -> Footprint {
        let term = model.terms[id].clone();
        let mut footprint = Footprint::default();
        if let Term::Call(function, _) = term {
            let inner = self.of_function(model, function);
            footprint = Footprint { free: BTreeSet::new(), moved: BTreeSet::new(), ..Footprint::clone(&inner) };
        }
        term.for_each_child(|child| footprint.absorb(&self.of(model, child)));
        for value in self.moved_values(model, id) {
            footprint.moved.extend(&self.of(model, value).free);
        }
        let mut read = |relation| footprint.reads.extend(model.is_var(relation).then_some((relation, 0)));
        match term {
            Term::Sig(sig) => read(Relation::Sig(sig)),
            Term::Field(field) => read(Relation::Field(field)),
            Term::Var(var) => footprint.free.extend([var]),
            Term::Let(var, ..) => footprint.bind(var),
            Term::Comprehension(decls, _) | Term::Sum(decls, _) | Term::Quantified(_, decls, _) => {
                declared(&decls).for_each(|var| footprint.bind(var));
            }
            Term::Prime(_) | Term::Temporal(TemporalOp::After, _) if footprint.lookahead < MAX_LOOKAHEAD => {
                footprint.reads = footprint.reads.iter().map(|(relation, ahead)| (*relation, ahead + 1)).collect();
                footprint.lookahead += 1;
                footprint.moved.extend(&footprint.free);
            }
            Term::Prime(_) | Term::Temporal(..) | Term::TemporalBinary(..) => {
                footprint.is_temporal = true;
                footprint.laps = (footprint.laps + u32::from(term.is_past())).min(MAX_LAPS);
                footprint.moved.extend(&footprint.free);
            }
            _ => {}
        }
        footprint
    }
}

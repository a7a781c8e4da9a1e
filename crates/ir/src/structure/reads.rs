//! Which `var` relations a term reads, and in which states.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::{FieldValue, FunctionId, Model, Relation, SigId, TemporalOp, Term, TermId, UnaryOp, VarId, with_stack};

/// Bit `n` says that something is read `n` states ahead; the top bit stands for that far or further.
type Offsets = u8;

#[derive(Clone, Debug, Default)]
pub struct Usage {
    relations: BTreeMap<Relation, Offsets>,
    vars: BTreeMap<VarId, Offsets>,
    /// Whether it has a temporal operator other than `after` and the prime, or is recursive.
    pub is_temporal: bool,
}

/// Finds and remembers the [`Usage`] of the terms of one model.
#[derive(Default)]
pub struct Reads {
    known: FxHashMap<TermId, Rc<Usage>>,
    open: Vec<FunctionId>,
}

impl Usage {
    pub fn is_static(&self) -> bool {
        self.relations.is_empty() && !self.is_temporal
    }

    /// How many states ahead it reads.
    pub fn lookahead(&self) -> u32 {
        self.relations.values().map(|offsets| offsets.ilog2()).max().unwrap_or(0)
    }

    pub fn has_free_variables(&self) -> bool {
        !self.vars.is_empty()
    }

    pub fn mentions(&self, relation: Relation) -> bool {
        self.relations.contains_key(&relation)
    }

    pub fn primes(&self, relation: Relation) -> bool {
        self.relations.get(&relation).is_some_and(|&offsets| offsets > 1)
    }

    /// Adds `part`, read at each of `offsets`.
    fn absorb(&mut self, part: &Usage, offsets: Offsets) {
        let shifted = |inner: Offsets| {
            let wide = (0..8).filter(|ahead| offsets >> ahead & 1 == 1).fold(0, |all, n| all | u16::from(inner) << n);
            wide as Offsets | Offsets::from(wide > 0xff) << 7
        };
        for (&relation, &inner) in &part.relations {
            *self.relations.entry(relation).or_default() |= shifted(inner);
        }
        for (&var, &inner) in &part.vars {
            *self.vars.entry(var).or_default() |= shifted(inner);
        }
        self.is_temporal |= part.is_temporal;
    }
}

impl Reads {
    pub fn of(&mut self, model: &Model, term: TermId) -> Rc<Usage> {
        if let Some(known) = self.known.get(&term) {
            return Rc::clone(known);
        }
        let usage = Rc::new(with_stack(|| self.work_out(model, term)));
        self.known.insert(term, Rc::clone(&usage));
        usage
    }

    fn work_out(&mut self, model: &Model, term: TermId) -> Usage {
        let node = &model.terms[term];
        let mut usage = Usage::default();
        match *node {
            Term::Let(var, value, body) => return self.substituted(model, body, [(var, value)]),
            Term::Call(function, _) if self.open.contains(&function) => usage.is_temporal = true,
            Term::Call(function, ref arguments) => {
                let definition = &model.functions[function];
                arguments.iter().for_each(|&argument| drop(self.of(model, argument)));
                self.open.push(function);
                let parameters = definition.parameters.iter().flat_map(|decl| decl.vars.iter().copied());
                usage = self.substituted(model, definition.body, parameters.zip(arguments.iter().copied()));
                self.open.pop();
                return usage;
            }
            Term::Var(var) => drop(usage.vars.insert(var, 1)),
            Term::Sig(sig) if model.sigs[sig].is_var => drop(usage.relations.insert(Relation::Sig(sig), 1)),
            Term::Field(id) => {
                let field = &model.fields[id];
                if let FieldValue::Defined(definition) = field.value {
                    usage.absorb(&self.of(model, definition), 1);
                    usage.vars.clear();
                }
                usage.relations.extend(field.is_var.then_some((Relation::Field(id), 1)));
            }
            Term::Sig(SigId::UNIV) | Term::Iden | Term::Unary(UnaryOp::ReflexiveClosure, _)
                if model.sigs.values().any(|sig| sig.is_var) =>
            {
                usage.relations.insert(Relation::Sig(SigId::UNIV), 1);
            }
            Term::Temporal(TemporalOp::After, _) => {}
            Term::Temporal(..) | Term::TemporalBinary(..) => usage.is_temporal = true,
            _ => {}
        }
        let offsets = if matches!(node, Term::Prime(_) | Term::Temporal(TemporalOp::After, _)) { 2 } else { 1 };
        node.for_each_child(|child| usage.absorb(&self.of(model, child), offsets));
        if let Term::Quantified(_, decls, _) | Term::Comprehension(decls, _) | Term::Sum(decls, _) = node {
            usage.vars.retain(|var, _| decls.iter().all(|decl| !decl.vars.contains(var)));
        }
        usage
    }

    fn substituted(&mut self, model: &Model, body: TermId, values: impl IntoIterator<Item = (VarId, TermId)>) -> Usage {
        let mut usage = Usage::clone(&self.of(model, body));
        let read: Vec<_> =
            values.into_iter().filter_map(|(var, value)| Some((usage.vars.remove(&var)?, value))).collect();
        for (offsets, value) in read {
            usage.absorb(&self.of(model, value), offsets);
        }
        usage
    }
}

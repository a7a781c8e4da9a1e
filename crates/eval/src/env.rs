//! What the variables in scope stand for.

use std::cell::RefCell;
use std::rc::Rc;

use alnico_ir::{FunctionId, SigId, TermId, TupleSet, VarId};
use rustc_hash::FxHashMap;

use crate::{Evaluated, Value};

/// A variable that no term names. The value of a recursive call depends on it.
pub(crate) const CALLS: VarId = VarId(u32::MAX);

/// Bindings of variables. It also remembers values, so use it with one [`crate::Evaluator`] only.
#[derive(Clone, Default)]
pub struct Env(Option<Rc<Frame>>);

struct Frame {
    var: VarId,
    binding: Binding,
    outer: Env,
    /// Whether this variable or an outer one moves in time.
    varies: bool,
    past_depth: u32,
    memo: Memo,
}

pub(crate) enum Binding {
    Value(Rc<TupleSet>),
    /// An argument or the value of a `let`, with its value at the time it was last read.
    Term {
        term: TermId,
        env: Env,
        last: RefCell<Option<(usize, Value)>>,
    },
    /// `this` in the fact of a `one` signature.
    Sig(SigId),
    /// The recursive functions that are being evaluated.
    Calls(Vec<FunctionId>),
}

/// A term, a time, and whether higher-order variables were enumerated.
type MemoKey = (TermId, u32, bool);

#[derive(Default)]
pub(crate) struct Memo(RefCell<FxHashMap<MemoKey, Evaluated<Value>>>);

impl Env {
    /// These bindings, and `var` with a value that stays the same over time.
    pub fn with(&self, var: VarId, value: impl Into<Rc<TupleSet>>) -> Env {
        self.push(var, Binding::Value(value.into()), false, 0)
    }

    /// The value of a variable bound by [`Env::with`] or by a quantifier.
    pub fn get(&self, var: VarId) -> Option<&TupleSet> {
        match self.lookup(var)? {
            Binding::Value(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn push(&self, var: VarId, binding: Binding, varies: bool, past_depth: u32) -> Env {
        let (varies, past_depth) = (varies || self.varies(), past_depth.max(self.past_depth()));
        Env(Some(Rc::new(Frame { var, binding, outer: self.clone(), varies, past_depth, memo: Memo::default() })))
    }

    pub(crate) fn lookup(&self, var: VarId) -> Option<&Binding> {
        self.innermost_of(&[var]).0.as_ref().map(|frame| &frame.binding)
    }

    pub(crate) fn active_calls(&self) -> &[FunctionId] {
        match self.lookup(CALLS) {
            Some(Binding::Calls(active)) => active,
            _ => &[],
        }
    }

    /// Drops the bindings inside the innermost of `vars`, which are sorted.
    pub(crate) fn innermost_of(&self, vars: &[VarId]) -> &Env {
        if vars.is_empty() {
            return &Env(None);
        }
        let mut env = self;
        while let Some(frame) = env.0.as_ref().filter(|frame| vars.binary_search(&frame.var).is_err()) {
            env = &frame.outer;
        }
        env
    }

    pub(crate) fn is(&self, other: &Env) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    pub(crate) fn varies(&self) -> bool {
        self.0.as_ref().is_some_and(|frame| frame.varies)
    }

    pub(crate) fn past_depth(&self) -> u32 {
        self.0.as_ref().map_or(0, |frame| frame.past_depth)
    }

    pub(crate) fn memo(&self) -> Option<&Memo> {
        self.0.as_ref().map(|frame| &frame.memo)
    }
}

impl Drop for Frame {
    /// Unlinks in a loop, since a long chain would overflow the stack.
    fn drop(&mut self) {
        let mut outer = self.outer.0.take();
        while let Some(mut frame) = outer.and_then(Rc::into_inner) {
            outer = frame.outer.0.take();
        }
    }
}

impl Memo {
    pub(crate) fn get(&self, key: MemoKey) -> Option<Evaluated<Value>> {
        self.0.borrow().get(&key).cloned()
    }

    pub(crate) fn insert(&self, key: MemoKey, value: Evaluated<Value>) {
        self.0.borrow_mut().insert(key, value);
    }
}

//! Small operations on terms.

use alnico_ir::{Bound, Model, Multiplicity, SigId, Term, TermId, Type, VarId};
use rustc_hash::FxHashSet;

/// `root` and its subterms, each once. Called functions are not entered.
pub(crate) fn subterms(model: &Model, root: TermId) -> impl Iterator<Item = &Term> {
    let (mut pending, mut seen) = (vec![root], FxHashSet::default());
    std::iter::from_fn(move || {
        let term = &model.terms[pending.pop()?];
        term.for_each_child(|child| pending.extend(seen.insert(child).then_some(child)));
        Some(term)
    })
}

pub(crate) fn variables(model: &Model, root: TermId) -> impl Iterator<Item = VarId> {
    subterms(model, root).filter_map(|term| if let Term::Var(var) = term { Some(*var) } else { None })
}

/// Replaces free variables.
pub(crate) fn substitute(model: &mut Model, root: TermId, value: impl Fn(VarId) -> Option<TermId>) -> TermId {
    model.replace(root, &mut |_, term| if let Term::Var(var) = term { value(*var) } else { None })
}

/// [`Model::conjuncts`], looking inside the calls and `let`s that `enters` picks as far as that is cheap.
pub(crate) fn inner_conjuncts(
    model: &mut Model,
    formula: TermId,
    enters: &dyn Fn(&Model, TermId) -> bool,
) -> Vec<TermId> {
    // Predicates that each call the next twice would otherwise take exponential time.
    let mut budget = 256;
    model.conjuncts(formula, |model, term| {
        let calls_itself = || matches!(model.terms[term], Term::Call(function, _) if is_recursive(model, function));
        let opens = budget > 0 && enters(model, term) && !calls_itself();
        budget -= u32::from(opens);
        opens
    })
}

fn is_recursive(model: &Model, function: alnico_ir::FunctionId) -> bool {
    let calls_it = |term| matches!(model.terms[term], Term::Call(callee, _) if callee == function);
    model.reachable([model.functions[function].body]).into_iter().any(calls_it)
}

/// The tightest bound that admits all that `bound` does, and the empty relation.
pub(crate) fn or_empty(bound: &Bound) -> Bound {
    let weaken = |multiplicity| match multiplicity {
        Multiplicity::One | Multiplicity::Lone => Multiplicity::Lone,
        Multiplicity::Some | Multiplicity::Set => Multiplicity::Set,
    };
    match bound {
        Bound::Of(multiplicity, term) => Bound::Of(weaken(*multiplicity), *term),
        Bound::Arrow(left, m, n, right) => {
            Bound::Arrow(Box::new(or_empty(left)), weaken(*m), weaken(*n), Box::new(or_empty(right)))
        }
        Bound::Seq(element) => Bound::Seq(Box::new(or_empty(element))),
    }
}

/// Whether a value of this type may be a number.
pub(crate) fn may_be_number(ty: &Type) -> bool {
    ty.arity == 1 && ty.products.iter().any(|product| matches!(product[0], SigId::UNIV | SigId::INT | SigId::SEQ_INT))
}

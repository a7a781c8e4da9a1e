//! The part of a false formula that makes it false.

use itertools::Itertools;

use alnico_ir::{Blame, NamedValue, Quantifier, TemporalOp, Term, TermId, TupleSet, VarId};

use crate::{Env, Evaluator, Gap};

impl Evaluator<'_> {
    /// Follows a formula that is false or undefined at `time` down to one part, binding and state.
    ///
    /// [`Blame::moment`] is a state of the trace.
    pub fn blame(&mut self, formula: TermId, env: &Env, time: usize) -> Blame {
        self.shapes.analyse(formula);
        let is_undefined = self.holds(formula, env, time) == Err(Gap::Undefined);
        let mut at = Suspect { term: formula, is_true: false, env: env.clone(), time };
        let mut bindings = Vec::new();
        let mut blame = Blame::default();
        loop {
            let span = self.model.terms.span(at.term);
            // `a !in b` is two terms at one place, and the outer one is what the user wrote.
            if !span.is_generated() && span != blame.span {
                blame = Blame {
                    span,
                    is_true: at.is_true,
                    is_undefined,
                    moment: self.trace.state_at(at.time),
                    bindings: Vec::new(),
                };
            }
            let part =
                if is_undefined { self.narrow_undefined(&at, &mut bindings) } else { self.narrow(&at, &mut bindings) };
            match part {
                Some(part) => at = part,
                None => return Blame { bindings, ..blame },
            }
        }
    }

    fn narrow(&mut self, at: &Suspect, bindings: &mut Vec<NamedValue>) -> Option<Suspect> {
        let Suspect { is_true, ref env, time, .. } = *at;
        let model = self.model;
        let part = |term| Suspect { term, ..at.clone() };
        match (&model.terms[at.term], is_true) {
            (Term::Not(operand), _) => Some(Suspect { is_true: !is_true, ..part(*operand) }),
            (Term::And(parts) | Term::Or(parts), _) if parts.len() == 1 => Some(part(parts[0])),
            (Term::And(parts), false) | (Term::Or(parts), true) => {
                parts.iter().find(|&&term| self.holds(term, env, time) == Ok(is_true)).map(|&term| part(term))
            }
            (Term::Implies(_, conclusion), false) => Some(part(*conclusion)),
            (Term::If(condition, then, otherwise), _) => {
                Some(part(if self.holds(*condition, env, time).ok()? { *then } else { *otherwise }))
            }
            (Term::Let(var, value, body), _) => {
                Some(Suspect { env: self.substitute(*var, *value, env), ..part(*body) })
            }
            (Term::Call(function, arguments), _) => {
                let definition = &model.functions[*function];
                let is_library = model.modules[definition.name.module].is_library;
                let env = self.enter(*function, arguments, env).filter(|_| !is_library)?;
                let inner = Suspect { env, ..part(definition.body) };
                for &var in definition.parameters.iter().flat_map(|decl| &decl.vars) {
                    if let Ok(value) = self.variable(var, &inner.env, time).and_then(|value| self.to_set(value)) {
                        self.record(var, (*value).clone(), bindings);
                    }
                }
                Some(inner)
            }
            (Term::Quantified(quantifier @ (Quantifier::All | Quantifier::No), decls, body), false)
            | (Term::Quantified(quantifier @ Quantifier::Some, decls, body), true) => {
                let is_true = *quantifier != Quantifier::All;
                let env = self.solutions((decls, *body), is_true, 1, env, time).ok()?.pop()?;
                for &var in decls.iter().flat_map(|decl| &decl.vars) {
                    self.record(var, env.get(var)?.clone(), bindings);
                }
                Some(Suspect { term: *body, is_true, env, time })
            }
            (Term::Temporal(TemporalOp::After, operand), _) => {
                Some(Suspect { time: self.next(time)?, ..part(*operand) })
            }
            (Term::Temporal(TemporalOp::Always, operand), false)
            | (Term::Temporal(TemporalOp::Eventually, operand), true) => {
                let mut times = time..self.horizon(time, self.past_depth(*operand, env));
                let time = times.find(|&time| self.holds(*operand, env, time) == Ok(is_true))?;
                // `always eventually p` fails as a whole, not in any one state.
                let is_recurrence = matches!(model.terms[*operand], Term::Temporal(TemporalOp::Eventually, _));
                (is_true || !is_recurrence).then(|| Suspect { time, ..part(*operand) })
            }
            _ => None,
        }
    }

    /// An operand that is undefined too, under some binding and at some time.
    fn narrow_undefined(&mut self, at: &Suspect, bindings: &mut Vec<NamedValue>) -> Option<Suspect> {
        let Suspect { ref env, time, .. } = *at;
        let part = |term, time| Suspect { term, time, ..at.clone() };
        let node = &self.model.terms[at.term];
        let times = match node {
            Term::Let(..) => return self.narrow(at, bindings),
            Term::Call(..) if let Some(body) = self.narrow(at, bindings) => return Some(body),
            Term::Quantified(_, decls, body) | Term::Comprehension(decls, body) | Term::Sum(decls, body) => {
                let env = self.undefined_binding(decls, *body, env, time)?;
                for &var in decls.iter().flat_map(|decl| &decl.vars) {
                    self.record(var, env.get(var)?.clone(), bindings);
                }
                return Some(Suspect { env, ..part(*body, time) });
            }
            Term::Prime(_) | Term::Temporal(TemporalOp::After, _) => time + 1..time + 2,
            _ if node.is_past() => 0..time + 1,
            Term::Temporal(..) | Term::TemporalBinary(..) => time..self.horizon(time, self.past_depth(at.term, env)),
            _ => time..time + 1,
        };
        let mut candidates = times.cartesian_product(node.children());
        let (time, term) = candidates.find(|&(time, term)| self.value(term, env, time) == Err(Gap::Undefined))?;
        Some(part(term, time))
    }

    /// An inner variable hides an outer one of the same name.
    fn record(&self, var: VarId, value: TupleSet, bindings: &mut Vec<NamedValue>) {
        let variable = &self.model.vars[var];
        if !variable.span.is_generated() {
            bindings.retain(|binding| binding.name != variable.name);
            bindings.push(NamedValue { name: variable.name.clone(), value });
        }
    }
}

/// A subformula with the value that lets the whole formula down.
#[derive(Clone)]
struct Suspect {
    term: TermId,
    is_true: bool,
    env: Env,
    time: usize,
}

//! Quantifiers, comprehensions and sums, as nested binders of one variable each.

use alnico_ir::{BinaryOp, Decl, Quantifier, SigId, TermId, VarId};

use super::declarations::Shape;
use super::lower::{Lowered, Lowering, error};
use super::value::{Truth, Value};
use super::{Binder, Level, Levels, Logic, Node, Ref};
use crate::Probe;

/// One variable of a declaration list.
pub(super) struct Variable {
    pub var: VarId,
    /// Stands for the variable.
    pub node: Ref,
    /// The atoms it may be, or for a higher-order variable the tuples it may hold.
    pub range: Ref,
    pub is_higher_order: bool,
    /// What else its declaration asks of it.
    pub guard: Ref,
    /// Where its bound has no value.
    pub undefined: Ref,
}

impl Lowering<'_> {
    /// Binds each variable to the node that `name` makes for it, and runs `inside`.
    pub(super) fn declare<T>(
        &mut self,
        decls: &[Decl],
        name: &mut dyn FnMut(&mut Self, VarId, &Shape) -> Lowered<Ref>,
        variables: &mut Vec<Variable>,
        inside: &mut dyn FnMut(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let Some((decl, rest)) = decls.split_first() else { return inside(self) };
        let (shape, undefined) = self.shape(&decl.bound)?;
        let (range, is_higher_order) = (self.ceiling(&shape), !shape.is_one_atom(&self.logic));
        let mut nodes = Vec::new();
        for &var in &decl.vars {
            let node = name(self, var, &shape)?;
            let columns = self.model.vars[var].ty.products.concat();
            if !is_higher_order && columns.iter().any(|column| [SigId::INT, SigId::UNIV].contains(column)) {
                self.logic.note_integer_variable(range, var);
            }
            let mut guards = vec![if is_higher_order { self.conforms(node, &shape)? } else { Ref::TRUE }];
            if decl.disjoint {
                guards.extend(nodes.iter().map(|&earlier| self.disjoint(&[earlier, node])));
            }
            variables.push(Variable { var, node, range, is_higher_order, guard: self.logic.and(guards), undefined });
            nodes.push(node);
        }
        let bindings = decl.vars.iter().zip(nodes).map(|(&var, node)| (var, Value::set(node, Ref::FALSE)));
        self.with(bindings, |lowering| lowering.declare(rest, name, variables, inside))
    }

    /// The variables with their levels, innermost first, and what `inside` makes of the body.
    fn open<T>(
        &mut self,
        decls: &[Decl],
        first_level: Level,
        mut inside: impl FnMut(&mut Self) -> Lowered<T>,
    ) -> Lowered<(Vec<(Level, Variable)>, T)> {
        let (mut variables, mut levels) = (Vec::new(), Vec::new());
        let mut name = |lowering: &mut Self, _, shape: &Shape| {
            let level = lowering.checked_level(first_level + levels.len() as Level)?;
            levels.push(level);
            Ok(lowering.logic.var(level, shape.arity(&lowering.logic)))
        };
        let body = self.declare(decls, &mut name, &mut variables, &mut inside)?;
        Ok((levels.into_iter().zip(variables).rev().collect(), body))
    }

    /// Whether the bindings with an undefined body are skipped.
    pub(super) fn skips_undefined(&self, decls: &[Decl]) -> bool {
        decls.iter().flat_map(|decl| &decl.vars).any(|&var| self.model.vars[var].ty.is_integer())
    }

    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        decls: &[Decl],
        body: TermId,
        level: Level,
    ) -> Lowered<Truth> {
        let (variables, mut body) = self.open(decls, level, |lowering| lowering.formula(body))?;
        if self.skips_undefined(decls) {
            body = if quantifier == Quantifier::All { !self.skipping(!body) } else { self.skipping(body) };
        }
        Ok(match quantifier {
            Quantifier::All => self.for_all(&variables, body),
            Quantifier::No => self.for_all(&variables, !body),
            Quantifier::Some => !self.for_all(&variables, !body),
            Quantifier::One | Quantifier::Lone => {
                let (surely, possibly) =
                    (self.solutions(&variables, body.must)?, self.solutions(&variables, body.may)?);
                let [must, may] = [&possibly, &surely].map(|sets| {
                    let are_lone: Vec<_> = sets.iter().map(|&set| self.test(Quantifier::Lone, set)).collect();
                    self.logic.and(are_lone)
                });
                let mut holds = Truth { must, may };
                if quantifier == Quantifier::One {
                    let [must, may] = [surely, possibly].map(|sets| self.logic.some(sets[0]));
                    holds = self.conjunction(&[holds, Truth { must, may }]);
                }
                // A probe cannot see the waivers inside a count.
                let is_waived =
                    if self.probe.and_then(Probe::hazard).is_some() { self.where_undefined(body) } else { Ref::FALSE };
                let undefined = self.any_undefined(&variables, is_waived);
                self.unless_undefined(holds, [undefined])
            }
        })
    }

    /// Whether a binding is a witness, where those with an undefined body are none. To a probe for hazards such a
    /// binding is ruled out like anything else, but only where a witness is wanted.
    fn skipping(&mut self, body: Truth) -> Truth {
        match self.probe {
            Some(Probe::Occurs { counts_skipped: false, .. }) => {
                Truth { must: !self.logic.excusing(!body.must), may: body.may }
            }
            Some(Probe::Occurs { .. }) => body,
            Some(Probe::Undefined(_)) => {
                Truth { must: !self.logic.excusing(!body.must), may: self.logic.strictly(body.may) }
            }
            None => Truth::definite(body.must),
        }
    }

    fn for_all(&mut self, variables: &[(Level, Variable)], body: Truth) -> Truth {
        variables.iter().fold(body, |body, &(level, ref variable)| {
            let holds = body.map(|body| {
                let body = self.logic.or([!variable.guard, body]);
                match variable.is_higher_order {
                    true if body == Ref::TRUE => body,
                    true => {
                        self.logic.scalar(Node::AllSubsets(Binder { level, set: variable.range, body }, variable.var))
                    }
                    false => self.logic.all(level, variable.range, body),
                }
            });
            self.unless_undefined(holds, [variable.undefined])
        })
    }

    /// Sets that each have a member if the body has a solution, and all have at most one if it has at most one.
    ///
    /// For several variables these are the values that each takes in some solution. Unlike the set of all solutions,
    /// they need not cost the product of the ranges.
    fn solutions(&mut self, variables: &[(Level, Variable)], body: Ref) -> Lowered<Vec<Ref>> {
        let own = variables.iter().fold(0, |levels: Levels, (level, _)| levels | 1 << level);
        let is_dependent = |logic: &Logic, variable: &Variable| logic.facts(variable.range).free & own != 0;
        let is_bound_by_its_type = |(_, variable): &(Level, Variable)| {
            // A range that depends on other variables gives way to its type, which must then hold it in every state.
            let may_leave_its_type = is_dependent(&self.logic, variable) && self.has_var_sigs();
            !variable.is_higher_order && !may_leave_its_type
        };
        if variables.len() < 3 || !variables.iter().all(is_bound_by_its_type) {
            return Ok(vec![self.gather(variables, body)?]);
        }
        let (mut conjuncts, mut ranges) = (vec![body], Vec::new());
        for (level, variable) in variables {
            let mut range = variable.range;
            conjuncts.push(variable.guard);
            if is_dependent(&self.logic, variable) {
                conjuncts.push(self.logic.subset(variable.node, range));
                range = self.union_of(self.model.vars[variable.var].ty.products.iter().map(|product| product[0]));
            }
            ranges.push((*level, range));
        }
        let conjuncts = self.logic.conjuncts(&conjuncts);
        let values = |&(level, range): &(Level, Ref)| {
            let others = ranges.iter().copied().filter(|other| other.0 != level).collect();
            let has_solution = self.logic.eliminate(others, conjuncts.clone());
            self.logic.gather(level, range, has_solution)
        };
        Ok(ranges.iter().map(values).collect())
    }

    fn has_var_sigs(&self) -> bool {
        self.model.sigs.values().any(|sig| sig.is_var)
    }

    fn gather(&mut self, variables: &[(Level, Variable)], body: Ref) -> Lowered<Ref> {
        if let Some((_, variable)) = variables.iter().find(|(_, variable)| variable.is_higher_order) {
            let variable = &self.model.vars[variable.var];
            let message = format!("`{}` ranges over sets, which cannot be counted or collected", variable.name);
            return Err(error(message, variable.span));
        }
        let body = self.logic.and(variables.iter().map(|(_, variable)| variable.guard).chain([body]));
        Ok(variables.iter().fold(body, |body, (level, variable)| self.logic.gather(*level, variable.range, body)))
    }

    /// Where a bound has no value, or `undefined` holds for some binding.
    fn any_undefined(&mut self, variables: &[(Level, Variable)], undefined: Ref) -> Ref {
        variables.iter().fold(undefined, |undefined, (level, variable)| {
            let guarded = self.logic.and([variable.guard, undefined]);
            let somewhere = self.logic.exists(*level, variable.range, guarded);
            self.logic.or([variable.undefined, somewhere])
        })
    }

    pub(super) fn comprehension(&mut self, decls: &[Decl], body: TermId, level: Level) -> Lowered<Value> {
        let (variables, body) = self.open(decls, level, |lowering| lowering.formula(body))?;
        let undefined = if self.skips_undefined(decls) { Ref::FALSE } else { self.where_undefined(body) };
        Ok(Value::set(self.gather(&variables, body.must)?, self.any_undefined(&variables, undefined)))
    }

    pub(super) fn sum(&mut self, decls: &[Decl], body: TermId, level: Level) -> Lowered<Value> {
        let (variables, body) = self.open(decls, level, |lowering| lowering.number(body))?;
        let zero = self.logic.scalar(Node::Constant(0));
        let term = self.logic.conditional(!body.undefined, body.node, zero);
        let sum = variables.iter().fold(term, |term, &(level, ref variable)| {
            let body = self.logic.conditional(variable.guard, term, zero);
            self.logic.scalar(Node::Sum(Binder { level, set: variable.range, body }))
        });
        let undefined = if self.skips_undefined(decls) { Ref::FALSE } else { body.undefined };
        Ok(Value::number(sum, self.any_undefined(&variables, undefined)))
    }

    pub(super) fn disjoint(&mut self, sets: &[Ref]) -> Ref {
        let Some((&first, rest)) = sets.split_first() else { return Ref::TRUE };
        let mut earlier = first;
        let mut apart = Vec::new();
        for &set in rest {
            let shared = self.logic.binary(BinaryOp::Intersection, earlier, set);
            apart.push(!self.logic.some(shared));
            earlier = self.logic.binary(BinaryOp::Union, earlier, set);
        }
        self.logic.and(apart)
    }
}

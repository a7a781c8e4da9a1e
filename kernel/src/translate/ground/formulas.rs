//! Grounding of formulas: exactly, or where they need only be implied, with skolems for their existentials.

use std::rc::Rc;

use alnico_ir::{BinaryOp, CommandError};

use super::{Cached, FIRST_VALUE, Grounded, Grounder, WitnessCells};
use crate::Levers;
use crate::circuit::{Lit, Lits};
use crate::translate::logic::{Binder, Node, Ref};

/// At which moments of a trace a formula may be needed. That decides whether its skolems must change over time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum When {
    Initially,
    /// At one moment, which the solver chooses.
    Once,
    Repeatedly,
}

impl Grounder<'_> {
    /// A literal equivalent to the formula.
    pub(super) fn formula(&mut self, formula: Ref) -> Grounded<Lit> {
        let lit = self.cached_formula(formula.unsigned(), None, |grounder| grounder.exactly(formula.unsigned()))?;
        Ok(lit.negated_if(formula.is_negated()))
    }

    /// A literal that implies the formula, and that some choice of skolems makes true wherever the formula is.
    pub(super) fn implicant(&mut self, formula: Ref, when: When) -> Grounded<Lit> {
        let facts = self.logic.facts(formula);
        if !facts.has_quantifier {
            return self.formula(formula);
        }
        let when = if facts.is_dynamic || self.has_changing_binding(formula) { when } else { When::Initially };
        self.cached_formula(formula, Some(when), |grounder| grounder.with_skolems(formula, when))
    }

    fn has_changing_binding(&self, formula: Ref) -> bool {
        let free = self.logic.facts(formula).free;
        let changes = |binding: u32| match binding.checked_sub(FIRST_VALUE) {
            Some(skolem) => self.values[skolem as usize].cells.iter().any(|&(tuple, lit)| {
                let mut elements = self.values[skolem as usize].elements(tuple);
                !self.circuit.is_frozen(lit) || elements.any(|element| self.is_changing_word(element))
            }),
            None => self.is_changing_word(binding),
        };
        let levels = (0..(u128::BITS - free.leading_zeros()) as usize).filter(|level| free >> level & 1 == 1);
        levels.map(|level| self.bindings[level]).any(changes)
    }

    fn cached_formula(
        &mut self,
        formula: Ref,
        when: Option<When>,
        ground: impl FnOnce(&mut Self) -> Grounded<Lit>,
    ) -> Grounded<Lit> {
        match self.cached(formula, when, |grounder| ground(grounder).map(Cached::Formula))? {
            Cached::Formula(lit) => Ok(lit),
            _ => unreachable!("a node has one sort"),
        }
    }

    fn exactly(&mut self, formula: Ref) -> Grounded<Lit> {
        Ok(match *self.logic.node(formula) {
            Node::True | Node::CutOff(_) => Lit::TRUE,
            Node::And(_)
            | Node::All(_)
            | Node::If(..)
            | Node::After(_)
            | Node::Until(..)
            | Node::Before(_)
            | Node::Since(..) => self.connective(formula, &mut |grounder, part, _| grounder.formula(part))?,
            Node::Iff(left, right) => {
                let (left, right) = (self.formula(left)?, self.formula(right)?);
                self.circuit.iff(left, right)
            }
            Node::In(left, right) => self.subset(left, right)?,
            Node::Equal(left, right) => self.equal(left, right)?,
            Node::Some(set) => match self.cycle_test(formula)? {
                Some(has_cycle) => has_cycle,
                None => self.some(set)?,
            },
            Node::Lone(set) => {
                let lits: Vec<_> = self.countable_set(set)?.lits().collect();
                self.circuit.at_most_one(&lits)
            }
            Node::Less(left, right) => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                self.circuit.less(&left, &right)
            }
            Node::SameNumber(left, right) => self.same_number(left, right)?,
            Node::Fits(number) => self.fits(number)?,
            Node::Divides(number) => self.divides(number)?,
            Node::Waiver(occurs, ..) => self.formula(occurs)?,
            Node::Mark(ahead) => {
                let mark = *self.mark.get_or_insert_with(|| self.circuit.input(true));
                if ahead == 0 { mark } else { self.circuit.next(mark) }
            }
            Node::AllSubsets(_, var) => {
                let variable = &self.model.vars[var];
                let message = format!(
                    "`{}` ranges over sets of tuples, which can be searched only where one witness is enough: as `some` in a \
                     fact or run, or `all` in a check, and not under `iff`, a condition or a comprehension",
                    variable.name
                );
                return Err(CommandError { message, span: variable.span }.into());
            }
            _ => unreachable!("not a formula"),
        })
    }

    fn with_skolems(&mut self, formula: Ref, when: When) -> Grounded<Lit> {
        match self.logic.node(formula).clone() {
            Node::All(_) if let Some(has_no_cycle) = self.cycle_test(formula)? => {
                Ok(has_no_cycle.negated_if(formula.is_negated()))
            }
            Node::AllSubsets(binder, var) if formula.is_negated() => {
                if when == When::Repeatedly && self.is_held(binder) {
                    let variable = &self.model.vars[var];
                    let message = format!(
                        "`{}` ranges over sets, and cannot be both chosen anew in each state and read in others",
                        variable.name
                    );
                    return Err(CommandError { message, span: variable.span }.into());
                }
                let ceiling = self.hull(binder.set)?;
                let cells = self.variables(&ceiling, when == When::Repeatedly, 0)?;
                self.witnesses.push(WitnessCells { var, label: None, cells: cells.clone() });
                self.with_value(formula, binder, cells, when)
            }
            Node::All(binder) if formula.is_negated() && self.is_worth_a_skolem(binder, when)? => {
                let ceiling = self.hull(binder.set)?;
                let choice = self.variables(&ceiling, when == When::Repeatedly, 1)?;
                let lits: Vec<_> = choice.lits().collect();
                self.invariant.extend([self.circuit.at_most_one(&lits), self.circuit.any(lits.iter().copied())]);
                let range = if self.is_vast(binder.set) { self.region(binder.set)? } else { self.cells(ceiling) };
                let mut conjuncts = Lits::new();
                for &(atom, chosen) in &choice.cells {
                    let is_in = self.contains(&range, atom)?;
                    conjuncts.push(self.circuit.implies(chosen, is_in));
                }
                if when != When::Repeatedly && !self.is_vast(binder.set) && self.words.is_concrete(&choice) {
                    self.choices.push(choice.clone());
                }
                // The evaluator cannot try every word.
                if !self.words.is_concrete(&choice) {
                    let variables = self.logic.variables_over(binder.set);
                    self.witnesses.extend(variables.map(|var| WitnessCells {
                        var,
                        label: None,
                        cells: choice.clone(),
                    }));
                }
                conjuncts.push(self.with_value(formula, binder, choice, when)?);
                Ok(self.circuit.all(conjuncts))
            }
            Node::And(_)
            | Node::All(_)
            | Node::If(..)
            | Node::After(_)
            | Node::Until(..)
            | Node::Before(_)
            | Node::Since(..) => {
                self.connective(formula, &mut |grounder, part, moments| grounder.implicant(part, when.max(moments)))
            }
            _ => self.formula(formula),
        }
    }

    /// Whether one witness for each state of a lasso could be too few. With past operators, in the range or in
    /// the body, it may differ by lap.
    fn is_held(&self, binder: Binder) -> bool {
        let (range, body) = (self.logic.facts(binder.set), self.logic.facts(binder.body));
        body.held & (1 << binder.level) != 0 || body.has_past || range.has_past
    }

    /// A skolem makes one copy of the body serve every atom, which pays where nothing multiplies it.
    fn is_worth_a_skolem(&mut self, binder: Binder, when: When) -> Grounded<bool> {
        let under_atoms =
            (0..u128::BITS as usize).any(|level| self.in_scope >> level & 1 == 1 && self.bindings[level] < FIRST_VALUE);
        let lever = if when == When::Repeatedly { Levers::STEP_SKOLEMS } else { Levers::SKOLEMS };
        let is_sound = when != When::Repeatedly || !self.is_held(binder);
        if self.is_vast(binder.set) {
            return Ok(is_sound);
        }
        Ok(self.levers.has(lever) && is_sound && !under_atoms && self.set(binder.set)?.cells.len() > 1)
    }

    fn with_value(&mut self, formula: Ref, binder: Binder, value: super::Matrix, when: When) -> Grounded<Lit> {
        let binding = FIRST_VALUE + self.values.len() as u32;
        self.values.push(Rc::new(value));
        self.bound(formula, binder, binding, |grounder| grounder.implicant(!binder.body, when))
    }

    /// Grounds an operator that is monotone in its operands, negated or not. `part` grounds an operand that has the
    /// sign it is needed in, and is told at how many moments it is needed for each moment of the whole.
    fn connective(
        &mut self,
        formula: Ref,
        part: &mut dyn FnMut(&mut Self, Ref, When) -> Grounded<Lit>,
    ) -> Grounded<Lit> {
        let negated = formula.is_negated();
        let mut operand = |grounder: &mut Self, operand: Ref, moments| {
            Ok::<_, crate::Failure>(part(grounder, operand.negated_if(negated), moments)?.negated_if(negated))
        };
        let (throughout, at_the_end) =
            if negated { (When::Once, When::Repeatedly) } else { (When::Repeatedly, When::Once) };
        let lit = match self.logic.node(formula).clone() {
            Node::And(parts) => {
                let mut lits = Lits::new();
                for part in parts {
                    lits.push(operand(self, part, When::Initially)?);
                    if lits.last() == Some(&Lit::FALSE) {
                        break;
                    }
                }
                self.circuit.all(lits)
            }
            Node::All(binder) => match self.scoped(formula.unsigned()) {
                scoped if scoped != formula.unsigned() => operand(self, scoped, When::Initially)?,
                _ if let Some(has_no_cycle) = self.cycle_test(formula)? => has_no_cycle,
                _ => {
                    let mut lits = Lits::new();
                    for &(atom, is_in) in &self.range(binder, !binder.body)?.cells {
                        let holds = self.bound(formula, binder, atom as u32, |grounder| {
                            operand(grounder, binder.body, When::Initially)
                        })?;
                        lits.push(self.circuit.implies(is_in, holds));
                        if lits.last() == Some(&Lit::FALSE) {
                            break;
                        }
                    }
                    self.circuit.all(lits)
                }
            },
            Node::If(condition, then, otherwise) => match self.formula(condition)? {
                Lit::TRUE => operand(self, then, When::Initially)?,
                Lit::FALSE => operand(self, otherwise, When::Initially)?,
                condition => {
                    let (then, otherwise) =
                        (operand(self, then, When::Initially)?, operand(self, otherwise, When::Initially)?);
                    self.circuit.ite(condition, then, otherwise)
                }
            },
            Node::After(later) => operand(self, later, When::Once).map(|later| self.circuit.next(later))?,
            Node::Before(earlier) => operand(self, earlier, When::Once).map(|earlier| self.circuit.before(earlier))?,
            Node::Until(holds, goal) => {
                let (holds, goal) = (operand(self, holds, throughout)?, operand(self, goal, at_the_end)?);
                self.circuit.until(holds, goal)
            }
            Node::Since(holds, origin) => {
                let (holds, origin) = (operand(self, holds, throughout)?, operand(self, origin, at_the_end)?);
                self.circuit.since(holds, origin)
            }
            _ => unreachable!("not a connective"),
        };
        Ok(lit.negated_if(negated))
    }

    fn scoped(&mut self, quantifier: Ref) -> Ref {
        if self.levers.has(Levers::MINISCOPE) { self.logic.miniscope(quantifier) } else { quantifier }
    }

    fn subset(&mut self, left: Ref, right: Ref) -> Grounded<Lit> {
        let (left, right) = self.set_and_region(left, right)?;
        let pairs = left.cells.iter().map(|&(tuple, lit)| Ok((lit, self.contains(&right, tuple)?)));
        let pairs: Vec<_> = pairs.collect::<Grounded<_>>()?;
        let clauses: Lits = pairs.iter().map(|&(lit, is_in)| self.circuit.implies(lit, is_in)).collect();
        let holds = self.circuit.all(clauses);
        if !(left.is_lone() && self.levers.has(Levers::SHAPES)) {
            return Ok(holds);
        }
        let outside: Vec<_> = pairs.into_iter().map(|(lit, is_in)| (lit, !is_in)).collect();
        Ok(!self.circuit.select(&outside))
    }

    fn equal(&mut self, left: Ref, right: Ref) -> Grounded<Lit> {
        let (left, right) = (self.set(left)?, self.set(right)?);
        if !self.words.is_concrete(&left) || !self.words.is_concrete(&right) {
            let (left, right) = (self.listed(left)?, self.listed(right)?);
            let mut clauses = Lits::new();
            for (part, whole) in [(&left, &right), (&right, &left)] {
                let whole = self.cells(Rc::clone(whole));
                for &(tuple, lit) in &part.cells {
                    let is_in = self.contains(&whole, tuple)?;
                    clauses.push(self.circuit.implies(lit, is_in));
                }
            }
            return Ok(self.circuit.all(clauses));
        }
        let same: Lits = left.pairs(&right).map(|(_, a, b)| self.circuit.iff(a, b)).collect();
        let holds = self.circuit.all(same);
        let are_choices = [&left, &right].iter().all(|side| side.is_lone() && side.cells.len() > 2);
        if !(are_choices && self.levers.has(Levers::SHAPES)) {
            return Ok(holds);
        }
        // Two sets of at most one atom differ when they share none and are not both empty.
        let mut reasons: Lits = left.pairs(&right).map(|(_, a, b)| self.circuit.and(a, b)).collect();
        reasons.push(!self.circuit.any(left.lits().chain(right.lits())));
        let by_cases = self.circuit.any(reasons);
        Ok(self.circuit.twin(holds, by_cases))
    }

    fn some(&mut self, set: Ref) -> Grounded<Lit> {
        if let (&Node::Binary(BinaryOp::Intersection, left, right), true) =
            (self.logic.node(set), self.levers.has(Levers::SHAPES))
            && self.logic.arity(set) == 1
            && !self.is_vast(left)
            && !self.is_vast(right)
        {
            let (left, right) = (self.set(left)?, self.set(right)?);
            let (choice, other) = if left.is_lone() { (left, right) } else { (right, left) };
            if choice.is_lone() {
                let other = self.cells(other);
                let choices = choice.cells.iter().map(|&(atom, lit)| Ok((lit, self.contains(&other, atom)?)));
                let choices: Vec<_> = choices.collect::<Grounded<_>>()?;
                return Ok(self.circuit.select(&choices));
            }
        }
        let set = self.set(set)?;
        Ok(self.circuit.any(set.lits()))
    }
}

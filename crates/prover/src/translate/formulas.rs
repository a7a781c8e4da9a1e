//! Formulas, temporal ones included.

use std::rc::Rc;

use alnico_kernel::logic::{Binder, Node, Ref};

use super::columns::united;
use super::{Atom, Binding, Origin, Translated, Translator};
use crate::logic::Formula;

impl Translator<'_> {
    pub fn formula(&mut self, node: Ref) -> Translated<Formula> {
        let formula =
            self.remembered_formula((node.unsigned(), None), &[], |this| this.formula_anew(node.unsigned()))?;
        Ok(formula.negated_if(node.is_negated()))
    }

    /// That the set has this many tuples, or more, besides those `taken`.
    pub(super) fn at_least(&mut self, count: i64, set: Ref, taken: &[&[Atom]]) -> Translated<Formula> {
        if count <= 0 {
            return Ok(Formula::TRUE);
        }
        let columns = self.columns(set);
        self.some_tuple(&columns, &mut |this, tuple| {
            // Tuples of different kinds are taken in ascending order.
            let kinds = |tuple: &[Atom]| tuple.iter().map(|atom| atom.kind).collect::<Vec<_>>();
            if taken.last().is_some_and(|last| kinds(last) > kinds(tuple)) {
                return Ok(Formula::FALSE);
            }
            let mut parts = vec![this.member(set, tuple)?];
            for other in taken {
                let columns: Vec<_> = tuple.iter().zip(*other).map(|(&a, &b)| this.same(a, b)).collect();
                parts.push(!this.logic.and(columns));
            }
            if !parts.contains(&Formula::FALSE) {
                parts.push(this.at_least(count - 1, set, &[taken, &[tuple]].concat())?);
            }
            Ok(this.logic.and(parts))
        })
    }

    fn formula_anew(&mut self, node: Ref) -> Translated<Formula> {
        Ok(match *self.core.node(node) {
            Node::True => Formula::TRUE,
            Node::And(ref conjuncts) => {
                let conjuncts = conjuncts.iter().map(|&part| self.formula(part)).collect::<Translated<Vec<_>>>()?;
                self.logic.and(conjuncts)
            }
            Node::Iff(left, right) => {
                let (left, right) = (self.formula(left)?, self.formula(right)?);
                self.logic.iff(left, right)
            }
            Node::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.formula(condition)?, self.formula(then)?, self.formula(otherwise)?);
                self.logic.branch(condition, then, otherwise)
            }
            Node::In(left, right) if let Some(atom) = self.as_atom(left) => self.member(right, &[atom])?,
            Node::In(left, right) => {
                let columns = self.columns(left);
                !self.some_tuple(&columns, &mut |this, tuple| {
                    let is_outside = [this.member(left, tuple)?, !this.member(right, tuple)?];
                    Ok(this.logic.and(is_outside))
                })?
            }
            Node::Equal(left, right) if let (Some(a), Some(b)) = (self.as_atom(left), self.as_atom(right)) => {
                self.same(a, b)
            }
            Node::Equal(left, right) => {
                let columns = united(&self.columns(left), &self.columns(right));
                !self.some_tuple(&columns, &mut |this, tuple| {
                    let (in_left, in_right) = (this.member(left, tuple)?, this.member(right, tuple)?);
                    Ok(!this.logic.iff(in_left, in_right))
                })?
            }
            Node::Some(set) => self.at_least(1, set, &[])?,
            Node::Lone(set) => !self.at_least(2, set, &[])?,
            Node::Less(left, right) => self.less(left, right)?,
            Node::SameNumber(left, right) => self.same_number(left, right)?,
            Node::Fits(number) => self.number(number).map(|number| self.is_integer_atom(number))?,
            Node::Divides(divisor) => {
                let (divisor, zero) = (self.number(divisor)?, self.logic.number(0));
                !self.logic.equal(divisor, zero)
            }
            Node::All(Binder { level, set, body }) => {
                let columns = self.columns(set);
                !self.some_tuple(&columns, &mut |this, atom| {
                    let is_in_range = this.member(set, atom)?;
                    let holds = this.bound(level, Binding::Atom(atom[0]), |this| this.formula(body))?;
                    Ok(this.logic.and([is_in_range, !holds]))
                })?
            }
            // New symbols stand for a set that makes the body false, if there is one.
            Node::AllSubsets(Binder { level, set, body }, _) => {
                let columns = self.columns(set);
                let (family, arguments) = self.family(node, columns);
                self.bound(level, Binding::Set(family, arguments), |this| this.formula(body))?
            }
            Node::After(_) | Node::Until(..) | Node::Before(_) | Node::Since(..) => self.temporal(node)?,
            _ => unreachable!("only a probe has other formulas"),
        })
    }

    /// A new changing predicate, with the rule that ties its value in each state to that in the next.
    fn temporal(&mut self, node: Ref) -> Translated<Formula> {
        if self.free_levels(node).any(|level| matches!(self.bindings[level], Binding::Set(..))) {
            return Err(self.refusal(node, "a temporal formula about a variable that ranges over sets"));
        }
        let operands = self.core.node(node).children().into_iter().map(|operand| self.formula(operand));
        let operands = operands.collect::<Translated<Vec<_>>>()?;
        if let Node::After(_) = self.core.node(node) {
            return Ok(self.logic.shifted(operands[0]));
        }
        let known = self.families.len();
        let (family, arguments) = self.family(node, Rc::default());
        let holds = self.predicate(Origin::Family(family), &arguments, &[]);
        if self.families.len() > known {
            self.define_temporal(node)?;
        }
        Ok(holds)
    }

    /// The rule is stated over new variables, since those of one occurrence may coincide.
    fn define_temporal(&mut self, node: Ref) -> Translated<()> {
        let (levels, outer) = (self.free_levels(node).collect::<Vec<_>>(), self.bindings.clone());
        let kind = |&level: &usize| if let Binding::Atom(atom) = outer[level] { Some(atom.kind) } else { None };
        let parts = self.with_atoms(&levels.iter().filter_map(kind).collect::<Vec<_>>(), |this, atoms, _| {
            for (&level, &atom) in levels.iter().zip(atoms) {
                this.bindings[level] = Binding::Atom(atom);
            }
            let nodes = [node].into_iter().chain(this.core.node(node).children());
            nodes.map(|node| this.formula(node)).collect::<Translated<Vec<_>>>()
        });
        self.bindings = outer;
        let (now, logic) = (parts?, &mut self.logic);
        let next: Vec<_> = now.iter().map(|&part| logic.shifted(part)).collect();
        let unfolds = |logic: &mut crate::logic::Logic, [own, meanwhile, event]: [Formula; 3], neighbour| {
            let goes_on = logic.and([meanwhile, neighbour]);
            let value = logic.or([event, goes_on]);
            logic.iff(own, value)
        };
        let (initial, step) = match self.core.node(node) {
            Node::Before(_) => (!now[0], logic.iff(next[0], now[1])),
            Node::Since(..) => (logic.iff(now[0], now[2]), unfolds(logic, [next[0], next[1], next[2]], now[0])),
            _ => (Formula::TRUE, unfolds(logic, [now[0], now[1], now[2]], next[0])),
        };
        self.standing.initial.push(logic.closed(initial));
        self.standing.always.push(logic.closed(step));
        Ok(())
    }
}

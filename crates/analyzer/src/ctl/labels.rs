//! The states in which each part of a formula holds.

use alnico_dash::ctl::{Formula, Operator};
use alnico_ir::{Atom, Span, with_stack};
use alnico_kernel::{Control, StateGraph};

use super::conditions::{Bindings, Conditions};
use crate::{Fault, Problem};

/// A formula, with a copy of each quantifier's body for each atom.
pub(super) struct Label {
    pub operator: Operator,
    pub operands: Vec<Label>,
    pub span: Span,
    /// By state.
    pub holds: Vec<bool>,
    /// For an operand of [`Operator::Exists`], the value of its variable.
    pub atom: Option<Atom>,
}

pub(super) struct Labeller<'a> {
    pub graph: &'a StateGraph,
    pub control: &'a Control,
    conditions: Conditions<'a>,
    /// The one set of states that an endless path must visit again and again.
    pub fairness: [Vec<bool>; 1],
}

impl<'a> Labeller<'a> {
    pub fn new(
        paths: &'a Problem,
        graph: &'a StateGraph,
        fair: Option<&Formula>,
        control: &'a Control,
    ) -> Result<Labeller<'a>, Fault> {
        let conditions = Conditions::new(paths, graph, control);
        let mut labeller = Labeller { graph, control, conditions, fairness: [vec![true; graph.states()]] };
        if let Some(fair) = fair {
            labeller.fairness = [labeller.label(fair, &[])?.holds];
        }
        Ok(labeller)
    }

    pub fn label(&mut self, formula: &Formula, bindings: &Bindings) -> Result<Label, Fault> {
        let (&Formula { operator, span, .. }, steps) = (formula, self.graph.steps());
        let operands = with_stack(|| self.operands(formula, bindings))?;
        let each = |holds: &dyn Fn(usize) -> bool| (0..self.graph.states()).map(holds).collect();
        let holds = match (operator, &operands[..]) {
            (Operator::Condition(condition), _) => self.conditions.holding(condition, bindings, span)?,
            (Operator::Not, [p]) => each(&|state| !p.holds[state]),
            (Operator::And, _) => each(&|state| operands.iter().all(|p| p.holds[state])),
            (Operator::Or | Operator::Exists { .. }, _) => each(&|state| operands.iter().any(|p| p.holds[state])),
            (Operator::Next, [p]) => steps.before(&p.holds),
            (Operator::Until, [p, q]) => {
                let later = steps.leading_to(&q.holds, &p.holds);
                each(&|state| q.holds[state] || later[state])
            }
            (Operator::Globally, [p]) => steps.fair(p.holds.clone(), &self.fairness, self.control)?,
            (Operator::Fair, _) => self.starts_of_fair_paths()?,
            (Operator::Initially, [p]) => self.in_configurations_of(&p.holds[..self.graph.initial()]),
            (Operator::Somewhere, [p]) => self.in_configurations_of(&p.holds),
            _ => unreachable!("each operator has its number of operands"),
        };
        self.control.check()?;
        Ok(Label { operator, operands, span, holds, atom: None })
    }

    pub fn starts_of_fair_paths(&self) -> Result<Vec<bool>, Fault> {
        Ok(self.graph.steps().fair(vec![true; self.graph.states()], &self.fairness, self.control)?)
    }

    pub fn configuration(&self, state: u32) -> u32 {
        self.conditions.configurations.of_state[state as usize]
    }

    fn operands(&mut self, formula: &Formula, bindings: &Bindings) -> Result<Vec<Label>, Fault> {
        let Operator::Exists { var, domain } = formula.operator else {
            return formula.operands.iter().map(|operand| self.label(operand, bindings)).collect();
        };
        let mut copies = Vec::new();
        for (atom, is_member) in self.conditions.members(domain, bindings, formula.span)? {
            let body = self.label(&formula.operands[0], &[bindings, &[(var, atom)]].concat())?;
            let holds = is_member.iter().zip(&body.holds).map(|(&is_member, &holds)| is_member && holds).collect();
            let (operator, span) = (Operator::Condition(domain), Span::default());
            let membership = Label { operator, operands: Vec::new(), span, holds: is_member, atom: None };
            copies.push(Label {
                operator: Operator::And,
                operands: vec![membership, body],
                span,
                holds,
                atom: Some(atom),
            });
        }
        Ok(copies)
    }

    /// All the states with the configuration of one of these.
    fn in_configurations_of(&self, states: &[bool]) -> Vec<bool> {
        let configurations = &self.conditions.configurations;
        let mut has_one = vec![false; configurations.members.len()];
        for (&configuration, &is_chosen) in configurations.of_state.iter().zip(states) {
            has_one[configuration as usize] |= is_chosen;
        }
        configurations.of_state.iter().map(|&configuration| has_one[configuration as usize]).collect()
    }
}

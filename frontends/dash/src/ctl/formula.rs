//! CTL, reduced to the operators that ask for a path.

use alnico_ir::{Span, TermId, VarId, with_stack};

/// Holds of some snapshots.
#[derive(Clone, Debug)]
pub struct Formula {
    pub operator: Operator,
    pub operands: Vec<Formula>,
    /// The text that means just this, if there is any.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// A formula about one state of a run.
    Condition(TermId),
    Not,
    And,
    Or,
    /// The operand holds if `var` is some atom of the value that `domain` has in this snapshot.
    Exists {
        var: VarId,
        domain: TermId,
    },
    /// It holds in some successor.
    Next,
    /// Some path has the second operand in its last snapshot, and the first in all others.
    Until,
    /// It holds throughout some endless path that is fair.
    Globally,
    /// Some endless path is fair.
    Fair,
    /// It holds in some initial snapshot of this configuration.
    Initially,
    /// It holds in some reachable snapshot of this configuration.
    Somewhere,
}

impl Operator {
    pub(super) fn of(self, operands: impl Into<Vec<Formula>>) -> Formula {
        Formula { operator: self, operands: operands.into(), span: Span::default() }
    }

    /// Whether it looks at other snapshots.
    pub(super) fn reads_graph(self) -> bool {
        use Operator::*;
        matches!(self, Next | Until | Globally | Fair | Initially | Somewhere)
    }
}

impl Formula {
    pub(super) fn truth() -> Formula {
        Formula::all(Vec::new())
    }

    pub(super) fn all(operands: Vec<Formula>) -> Formula {
        Operator::And.of(operands)
    }

    pub(super) fn negated(self) -> Formula {
        Operator::Not.of([self])
    }

    pub(super) fn implies(self, conclusion: Formula) -> Formula {
        Operator::Or.of([self.negated(), conclusion])
    }

    /// Tells of each operator, and whether it stands under an even number of negations.
    pub(super) fn visit(&self, is_positive: bool, visit: &mut dyn FnMut(Operator, bool)) {
        visit(self.operator, is_positive);
        for operand in &self.operands {
            with_stack(|| operand.visit(is_positive != (self.operator == Operator::Not), visit));
        }
    }

    /// Whether having this value comes down to something being true of some initial or reachable snapshot.
    pub(super) fn asks_for_a_start(&self, value: bool) -> bool {
        let operands_do = |value| self.operands.iter().any(|operand| with_stack(|| operand.asks_for_a_start(value)));
        match self.operator {
            Operator::Initially | Operator::Somewhere => value,
            Operator::Not => operands_do(!value),
            Operator::And | Operator::Or => operands_do(value),
            Operator::Exists { .. } => value && operands_do(value),
            _ => false,
        }
    }
}

//! How tightly each operator binds. The parser and the printer both go by it.

use crate::ast::BinaryOp;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Then,
    Or,
    Iff,
    Implies,
    And,
    Until,
    Not,
    Compare,
    Shift,
    Union,
    Multiply,
    Count,
    Override,
    Intersection,
    Arrow,
    Domain,
    Range,
    Apply,
    Join,
    Closure,
    /// No operator at all.
    Atom,
}

impl Level {
    /// The next level up.
    pub fn tighter(self) -> Level {
        use Level::*;
        match self {
            Then => Or,
            Or => Iff,
            Iff => Implies,
            Implies => And,
            And => Until,
            Until => Not,
            Not => Compare,
            Compare => Shift,
            Shift => Union,
            Union => Multiply,
            Multiply => Count,
            Count => Override,
            Override => Intersection,
            Intersection => Arrow,
            Arrow => Domain,
            Domain => Range,
            Range => Apply,
            Apply => Join,
            Join => Closure,
            Closure | Atom => Atom,
        }
    }

    /// The loosest operator that may stand, without parentheses, to the right of an infix operator of this level.
    pub fn right_operand(self) -> Level {
        let groups_to_the_right = matches!(self, Level::Then | Level::Implies | Level::Arrow);
        if groups_to_the_right { self } else { self.tighter() }
    }
}

impl BinaryOp {
    pub fn level(self) -> Level {
        use BinaryOp::*;
        match self {
            Then => Level::Then,
            Iff => Level::Iff,
            Implies => Level::Implies,
            Until | Releases | Since | Triggered => Level::Until,
            Compare { .. } => Level::Compare,
            ShiftLeft | ShiftRight | ShiftRightUnsigned => Level::Shift,
            Union | Difference | Add | Subtract => Level::Union,
            Multiply | Divide | Remainder => Level::Multiply,
            Override => Level::Override,
            Intersection => Level::Intersection,
            Domain => Level::Domain,
            Range => Level::Range,
            Join => Level::Join,
        }
    }
}

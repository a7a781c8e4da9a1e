//! What the body of a binder lets a search over its variables skip.

use alnico_ir::{TermId, VarId};
use smallvec::SmallVec;

/// The body of a binder, the value wanted of it, and the variables.
pub(crate) type PlanKey = (TermId, bool, SmallVec<[VarId; 4]>);

/// What the body of a binder says about each of its variables, in order.
pub(crate) struct Plan(pub Vec<Hints>);

#[derive(Clone, Default)]
pub(crate) struct Hints {
    /// Formulas that must have these values, and that can be read as soon as the variable is bound.
    pub guards: Vec<(TermId, bool)>,
    /// An expression over earlier variables that this one must equal.
    pub definition: Option<TermId>,
}

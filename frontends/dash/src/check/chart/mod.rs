//! The statechart: a tree of declarations, and then its formulas and transitions with every reference resolved.

mod behaviour;
mod bounds;
mod declare;
mod formulas;
mod lookup;
mod nodes;

pub use self::behaviour::{Behaviour, Constraint, Index, Instance, Transition};
pub use self::declare::MAX_LEVEL;
pub use self::formulas::{Copies, Formula};
pub use self::lookup::Reach;
use self::nodes::Source;
pub use self::nodes::{Chart, Clauses, Kind, Node, NodeId, ROOT, Uses};

//! CTL, decided on the graph of all reachable snapshots of a statechart.
//!
//! The front end reads the command as CTL, and the kernel finds the graph. `conditions` has the evaluator say in which
//! states the formula's conditions hold, `labels` works upwards from those (Clarke, Emerson and Sistla, TOPLAS 1986), and
//! `evidence` finds the paths that show the outcome. `decision` puts them together.

mod conditions;
mod decision;
mod evidence;
mod labels;
mod shown;

use alnico_dash::{Method, System};

pub(crate) use self::decision::Decision;
use crate::Problem;

/// The graphs that a `tcmc` command of Dash+ speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Graphs {
    /// The one of all reachable snapshots.
    Whole,
    /// Those on any set of snapshots that fits the scope. They may lack the paths that a formula asks for.
    Partial {
        /// The scope of `DshSnapshot`.
        snapshots: u32,
        /// Whether they have just that many.
        is_exact: bool,
    },
}

impl Problem {
    /// `None` unless it is a `tcmc` command.
    pub fn graphs(&self) -> Option<Graphs> {
        let system = self.lowered.statechart().filter(|system| system.method == Method::Tcmc)?;
        let size = self.sizes().sigs[system.snapshot_sig()?];
        Some(match system.asks_about_whole_graph(self.command()) {
            true => Graphs::Whole,
            false => Graphs::Partial { snapshots: size.atoms, is_exact: size.is_exact },
        })
    }

    /// The statechart, if the command is decided here and not as its IR says.
    pub(crate) fn on_whole_graph(&self) -> Option<&System> {
        self.lowered.statechart().filter(|system| system.asks_about_whole_graph(self.command()))
    }
}

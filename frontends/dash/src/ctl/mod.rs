//! A `tcmc` command without a scope on the snapshots, as a question about the graph of all reachable ones.
//!
//! In: a command whose formula has the snapshots as atoms. Out: a [`Property`], which has the runs of the statechart and
//! a CTL formula over conditions on their states. The formula means what `util/tcmc` makes of the command on an instance
//! that has just the reachable snapshots. A command that is not CTL is refused.

mod assumptions;
mod formula;
mod local;
mod reader;
mod runs;

use alnico_ir::{Command, CommandError, CommandKind, Term};

use self::assumptions::Assumptions;
pub use self::formula::{Formula, Operator};
use self::reader::Reader;
pub use self::runs::Runs;
use crate::{Method, System};

/// The command has an instance if `facts`, `premise` and `goal` all hold in some configuration.
pub struct Property {
    pub runs: Runs,
    /// The facts that speak of the whole graph.
    pub facts: Formula,
    /// What a check assumes.
    pub premise: Formula,
    /// What a run asks for, or the negation of what a check asserts.
    pub goal: Formula,
    /// If only some endless paths count, the snapshots that those visit again and again.
    pub fair: Option<Formula>,
}

impl System {
    /// Whether the command speaks of all reachable snapshots, and not of the graphs that fit a scope.
    pub fn asks_about_whole_graph(&self, command: &Command) -> bool {
        self.method == Method::Tcmc && command.scopes.sigs.iter().all(|scope| Some(scope.sig) != self.snapshot_sig())
    }

    /// For a command that [asks about the whole graph](System::asks_about_whole_graph). Fails if it is not CTL.
    pub fn property(&self, command: &Command) -> Result<Property, CommandError> {
        let (timed, snapshots) = self.timed.as_deref().zip(self.snapshot_sig()).expect("the method is `tcmc`");
        let mut reader = Reader::new(timed, snapshots);
        reader.property(command).map_err(|error| match error.span.is_generated() {
            true => CommandError { span: command.name.span, ..error },
            false => error,
        })
    }
}

impl Reader<'_> {
    fn property(&mut self, command: &Command) -> Result<Property, CommandError> {
        self.reject_declarations()?;
        let mut assumptions = Assumptions::default();
        let facts = self.take_facts(&mut assumptions)?;
        let facts = Formula::all(facts.into_iter().map(|fact| self.formula(fact, None)).collect::<Result<_, _>>()?);
        let rest = self.without_assumptions(command.formula, command.kind, &mut assumptions)?;
        let (premise, goal) = match (command.kind, self.model.terms[rest].clone()) {
            (CommandKind::Run, _) => (Formula::truth(), self.formula(rest, None)?),
            (CommandKind::Check, Term::Implies(premise, claim)) => {
                (self.formula(premise, None)?, self.formula(claim, None)?.negated())
            }
            (CommandKind::Check, _) => (Formula::truth(), self.formula(rest, None)?.negated()),
        };
        let fair = self.fair_snapshots(&assumptions, command)?;
        Ok(Property { runs: self.runs(command, assumptions.invariants), facts, premise, goal, fair })
    }
}

impl Property {
    /// Whether an instance remains one if the graph gains steps.
    pub fn is_existential(&self) -> bool {
        let mut is_existential = true;
        self.visit(&mut |operator, is_positive| is_existential &= is_positive || !operator.reads_graph());
        is_existential
    }

    /// Whether one initial snapshot shows an instance, so that those may be left out which are renamings of others.
    pub fn needs_one_start(&self) -> bool {
        let mut starts = 0;
        self.visit(&mut |operator, _| {
            starts += usize::from(matches!(operator, Operator::Initially | Operator::Somewhere))
        });
        starts == 1 && self.goal.asks_for_a_start(true)
    }

    /// Whether the goal asks for a successor or an endless path, which a dead end lacks.
    pub fn needs_steps(&self) -> bool {
        let mut needs_steps = false;
        self.goal.visit(true, &mut |operator, is_positive| {
            needs_steps |= is_positive && matches!(operator, Operator::Next | Operator::Globally | Operator::Fair);
        });
        needs_steps
    }

    fn visit(&self, visit: &mut dyn FnMut(Operator, bool)) {
        for formula in [&self.facts, &self.premise, &self.goal] {
            formula.visit(true, visit);
        }
    }
}

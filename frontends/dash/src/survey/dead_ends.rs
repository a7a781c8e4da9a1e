//! Looks for a reachable snapshot where a transition is enabled and yet has no next snapshot.
//!
//! "No next snapshot" quantifies over relations, so it is refined from guesses. A candidate is a snapshot where no guess
//! meets the action. Solving one step from there either confirms the dead end or teaches one more guess. So both a dead
//! end and its absence are certain, whatever the guesses are worth.

use alnico_eval::Env;
use alnico_ir::{BinaryOp, Command, Note, Quantifier, Relation, Steps, Term, TermId, Time, Trace, declared};
use itertools::Itertools;

use super::guesses::{Guess, Guesser};
use super::{Discovery, Reply, Survey, undecided};
use crate::check::chart::Kind;
use crate::lower::part;
use crate::lower::system::Edge;
use crate::names::{BLOCKS, Control, DEMANDS, NEXT_STATES, internal};

const MAX_ROUNDS: usize = 12;

impl Survey<'_, '_> {
    pub(super) fn dead_end(&mut self, edge: &Edge) -> Option<Discovery> {
        let chart = &self.system.chart;
        let (label, span) = (chart.label(edge.transition), chart[edge.transition].name.span);
        let mut trace = match self.search(edge) {
            Reply::Found(trace) => trace,
            Reply::Unknown => {
                return Some(undecided(span, &format!("whether the action of `{label}` can always be met")));
            }
            Reply::Never | Reply::NotWithinBound => return None,
        };
        trace.witnesses.clear();
        let message = format!("`{label}` is enabled at the end of this run, but its action cannot be met");
        Some(Discovery { note: Note { code: "dead-end", message, span }, trace: Some(trace) })
    }

    fn search(&mut self, edge: &Edge) -> Reply {
        let (system, (parameters, enabled)) = (self.system, &edge.enabled);
        let action = self.for_copy(edge, "do");
        let [next_states, blocks, demands] =
            [NEXT_STATES, BLOCKS, DEMANDS].map(|name| system.call(&mut self.model, &internal(name)).1);
        let (goal, hints) = (self.model.conjoin(vec![action, demands]), self.model.conjoin(vec![action, blocks]));
        let taken = self.taken(edge);
        let mut guesser = Guesser::new(&mut self.model, taken.clone());
        let mut guesses = guesser.suggested_by(hints);
        let (mut unmet, mut shortest) = (vec![*enabled], 1);
        for _ in 0..MAX_ROUNDS {
            let mut guesser = Guesser::new(&mut self.model, taken.clone());
            let met = guesses.drain(..).filter_map(|guess| guesser.meets(&guess, next_states, goal)).collect_vec();
            unmet.extend(met.into_iter().map(|met| self.model.negation(met)));
            let is_candidate = self.model.conjoin(unmet.clone());
            let end = self.model.quantified(Quantifier::Some, parameters.clone(), is_candidate);
            let trace = match self.run_to(end, shortest) {
                Reply::Found(trace) => trace,
                other => return other,
            };
            shortest = trace.states.len();
            let copies =
                self.evaluator(&trace).solutions((parameters, is_candidate), true, 1, &Env::default(), shortest - 1);
            let Some(copy) = copies.ok().and_then(|mut copies| copies.pop()) else { break };
            match self.step_from(&trace, edge, &copy) {
                Reply::Found(step) => guesses.extend(self.imitation(&step)),
                Reply::Never | Reply::NotWithinBound => return Reply::Found(trace),
                Reply::Unknown => break,
            }
            if guesses.is_empty() {
                break;
            }
        }
        Reply::Unknown
    }

    /// A definition of the transition, over the parameters of [`Edge::enabled`]. True if it has none.
    fn for_copy(&mut self, edge: &Edge, role: &str) -> TermId {
        let arguments = declared(&edge.enabled.0).map(|var| self.model.generate(Term::Var(var))).collect();
        let function = self.system.functions.get(&part(&self.system.chart, edge.transition, role));
        self.model.generate(function.map_or(Term::Bool(true), |function| Term::Call(*function, arguments)))
    }

    /// The next value of `taken` at each level.
    fn taken(&mut self, edge: &Edge) -> Vec<(Relation, TermId)> {
        let node = &self.system.chart[edge.transition];
        let sig = self.system.atom_sigs[&edge.transition];
        let vars = declared(&edge.enabled.0).collect_vec().into_iter().rev().map(Term::Var);
        let columns = vars.chain([Term::Sig(sig)]).map(|term| self.model.generate(term)).collect();
        let tuple = self.model.product_of(columns);
        let value = |level: usize| {
            let field = self.system.control(Control::Taken, level)?;
            let value = if level == node.level() { tuple } else { self.model.generate(Term::Empty(level as u32 + 1)) };
            Some((Relation::Field(field), value))
        };
        (0..=crate::check::chart::MAX_LEVEL).filter_map(value).collect()
    }

    /// A step by this copy of the transition from the last snapshot of `trace`.
    fn step_from(&mut self, trace: &Trace, edge: &Edge, copy: &Env) -> Reply {
        let (Time::Run { step, .. }, Some(state)) = (self.command.time, trace.states.last()) else {
            return Reply::Unknown;
        };
        let takes = self.for_copy(edge, "trans");
        let mut model = self.model.clone();
        let relations = model.relations().filter(|relation| !model.is_defined(*relation)).collect_vec();
        model.facts.clear();
        let copies = declared(&edge.enabled.0).filter_map(|var| copy.get(var));
        let values = state.sigs.values().chain(state.fields.values()).chain(copies);
        let atoms = values.flat_map(|value| value.atoms()).sorted_unstable().dedup();
        let names = model.name_atoms(atoms.map(|atom| (*atom, &trace.universe[*atom])), Some);
        for relation in relations {
            let (term, value) = (model.relation_term(relation), model.literal(&state[relation], &names));
            let body = model.equal(term, value);
            model.add_fact("", body);
        }
        let indices = declared(&edge.enabled.0)
            .filter_map(|var| Some((var, model.literal(copy.get(var)?, &names))))
            .collect_vec();
        let takes = model.substitute(takes, &indices);
        let step = model.conjoin(vec![takes, step]);
        let time = Time::Run { step, end: self.command.formula, steps: Steps { min: 2, max: Some(2) } };
        (self.oracle)(&model, &Command { time, ..self.command.clone() })
    }

    /// The guess that adds and removes what this step did, on any atoms.
    fn imitation(&mut self, step: &Trace) -> Option<Guess> {
        let (chart, [before, after]) = (&self.system.chart, &step.states[..]) else { return None };
        let variables = chart.all(Kind::has_value).filter(|variable| !chart[*variable].kind.is_env());
        let fields = variables.map(|variable| self.system.parts[&chart[variable].generated]);
        let changes = fields.flat_map(|field| {
            let (old, new) = (&before.fields[field], &after.fields[field]);
            [(field, BinaryOp::Difference, old.difference(new)), (field, BinaryOp::Union, new.difference(old))]
        });
        let changes = changes.filter(|(.., tuples)| !tuples.is_empty()).collect_vec();
        Guess::imitating(&mut self.model, step, &changes)
    }
}

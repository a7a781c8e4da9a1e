//! Actions that no run takes, so that a passing check says nothing about them.

use alnico_eval::Env;
use alnico_ir::{
    Action, Behaviour, Decl, FieldId, Model, Quantifier, Relation, SigId, TemporalOp, Term, TermId, Time, TupleSet,
};
use alnico_kernel::{Control, Move, Pin};
use itertools::Itertools;

use super::assumptions::Claim;
use super::inquiry::Inquiry;
use super::prefix::{Prefix, flag};
use crate::listing::is_made_of_actions;
use crate::{Fault, Finding, Instance};

/// The actions of a command, with what a run must obey to take them.
struct Repertoire {
    model: Model,
    /// Variables that the assumptions and the actions share.
    frozen: Vec<Decl>,
    assumptions: Vec<TermId>,
    actions: Vec<Action>,
    /// The most states in a run.
    longest: Option<u32>,
}

/// An action that is looked for while its flag is not empty.
struct Quarry {
    action: Action,
    is_wanted: FieldId,
    is_taken: TermId,
}

pub(super) fn examine(inquiry: &mut Inquiry) {
    let Some(repertoire) = Repertoire::of(inquiry) else { return };
    let (mut unseen, budget) = (repertoire.actions.clone(), inquiry.budget());
    let outcome = loop {
        match repertoire.strike_off(inquiry, &mut unseen, &budget) {
            Ok(true) if !unseen.is_empty() => {}
            outcome => break outcome,
        }
    };
    let reach = repertoire.longest.map_or("within the scope".to_owned(), |steps| format!("within {steps} steps"));
    let unseen = unseen.into_iter().map(|action| action.name).unique_by(|name| name.span).collect_vec();
    if outcome.is_ok() {
        for name in unseen {
            inquiry.note("dead-action", format!("the action `{}` can never happen {reach}", name.text), name.span);
        }
    } else if let Some(first) = unseen.first() {
        let names = unseen.iter().map(|name| format!("`{}`", name.text)).join(", ");
        inquiry.leave_open(&format!("whether {names} can happen"), first.span);
    }
}

impl Repertoire {
    fn of(inquiry: &Inquiry) -> Option<Repertoire> {
        let (command, mut model) = (inquiry.problem.command(), inquiry.problem.model().clone());
        let facts = model.conjoin(model.facts.iter().map(|fact| fact.body).collect());
        let mut assumptions = model.conjuncts(facts, |_, _| false);
        let longest = match command.time {
            Time::Lasso(steps) => steps.max,
            Time::Path { snapshots, step } => {
                // What is said of the snapshots as atoms has no meaning on a run of another length.
                let is_of_snapshots = |term: TermId| {
                    matches!(model.terms[term], Term::Sig(sig) if sig == snapshots)
                        || matches!(model.terms[term], Term::Field(field) if model.fields[field].ty.products.concat().contains(&snapshots))
                };
                assumptions.retain(|&fact| !model.reachable([fact]).into_iter().any(is_of_snapshots));
                assumptions.push(model.generate(Term::Temporal(TemporalOp::Always, step)));
                Some(inquiry.problem.sizes().sigs[snapshots].atoms)
            }
            Time::Static | Time::Run { .. } => return None,
        };
        let mut frozen = Vec::new();
        let machine = match model.machine.clone() {
            Some(machine) => machine,
            None => {
                let mut behaviour = Behaviour::of_facts(&mut model);
                if behaviour.steps.is_empty() {
                    let claim = Claim::of(&mut model, command);
                    behaviour = claim.behaviour_of_premises(&mut model);
                    assumptions.extend(claim.premises);
                    frozen = claim.witnesses;
                }
                // A witness of the facts would have to be the same one in the action.
                let machine = behaviour.machine(&mut model).filter(|_| behaviour.frozen.is_empty())?;
                (machine.actions.len() > 1 && is_made_of_actions(&model, &machine)).then_some(machine)?
            }
        };
        let actions = machine.actions.into_iter().filter(|action| !action.name.span.is_generated()).collect_vec();
        // With fewer than two states there is no step to speak of.
        let has_steps = !actions.is_empty() && longest.is_none_or(|states| states > 1);
        has_steps.then_some(Repertoire { model, frozen, assumptions, actions, longest })
    }

    /// Drops from `unseen` the actions that one solver finds runs for. Gives whether a fresh one could find more.
    fn strike_off(&self, inquiry: &Inquiry, unseen: &mut Vec<Action>, budget: &Control) -> Result<bool, Fault> {
        let sizes = inquiry.problem.sizes();
        let mut prefix = Prefix::new(self.model.clone(), sizes);
        let mut parts = self.assumptions.iter().map(|&assumption| prefix.weakly(assumption)).collect_vec();
        let (mut quarries, mut ways) = (Vec::new(), Vec::new());
        for action in unseen.iter() {
            let is_taken = prefix.model.quantified(Quantifier::Some, action.parameters.clone(), action.body);
            let is_taken = prefix.as_a_step(is_taken);
            let is_wanted = flag(&mut prefix.model, sizes, false);
            let model = &mut prefix.model;
            let wanted = model.generate(Term::Field(is_wanted));
            let way = vec![model.generate(Term::Test(Quantifier::Some, wanted)), is_taken];
            ways.push(model.conjoin(way));
            let is_taken = model.quantified(Quantifier::Some, self.frozen.clone(), is_taken);
            quarries.push(Quarry { action: action.clone(), is_wanted, is_taken });
        }
        let mut model = prefix.model;
        let any_way = model.disjoin(ways);
        parts.push(model.generate(Term::Temporal(TemporalOp::Eventually, any_way)));
        let body = model.conjoin(parts);
        let goal = model.quantified(Quantifier::Some, self.frozen.clone(), body);
        let mut command = inquiry.run(goal, Prefix::time(self.longest));
        // A scope of 0 is the way to switch an action off on purpose.
        for scope in command.scopes.sigs.iter_mut().filter(|scope| scope.size == 0) {
            (scope.size, scope.is_exact) = (1, scope.sig == SigId::STRING);
        }
        let mut solver = inquiry.solver(model, command)?;

        let (nothing, mut like) = (TupleSet::empty(1), Vec::new());
        while !quarries.is_empty() {
            let direction = if like.is_empty() { Move::Next } else { Move::Fitting { like: &like, unlike: &[] } };
            let Finding::Instance(run) = solver.find(direction, budget)? else {
                // Without a bound, only the first question to a solver is settled for every length.
                return Ok(self.longest.is_none() && !like.is_empty());
            };
            for seen in quarries.extract_if(.., |quarry| quarry.is_in(&run)) {
                like.push(Pin { relation: Relation::Field(seen.is_wanted), state: 0, value: &nothing });
                // One predicate may be several of the actions.
                unseen.retain(|action| action.name.span != seen.action.name.span);
            }
        }
        Ok(false)
    }
}

impl Quarry {
    fn is_in(&self, run: &Instance) -> bool {
        let mut evaluator = run.problem().evaluator(run.trace());
        (0..run.trace().states.len()).any(|time| evaluator.holds(self.is_taken, &Env::default(), time) == Ok(true))
    }
}

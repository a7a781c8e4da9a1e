//! Whether a temporal check passes only because the runs that break it lead nowhere.

use alnico_ir::{Behaviour, Model, Note, Quantifier, Reads, Steps, Term, TermId, Time};

use super::assumptions::{Claim, assemble, with_only_fact};
use super::inquiry::{Inquiry, Reply};
use super::prefix::{Prefix, is_rule};

const QUESTION: &str = "whether a deadlock hides a counterexample";

/// The assumptions of a check that say what the system can do, as against fairness and what the check excludes.
struct Rules {
    facts: Behaviour,
    premises: Behaviour,
    /// Whether these are all of its assumptions.
    are_all: bool,
}

pub(super) fn examine(inquiry: &mut Inquiry, steps: Steps) {
    let problem = inquiry.problem;
    let mut model = problem.model().clone();
    let claim = Claim::of(&mut model, problem.command());
    let rules = Rules::of(&mut model, &claim);
    let mut prefix = Prefix::new(model.clone(), problem.sizes());
    let violation = prefix.model.conjoin(claim.violations.clone());
    let violation = prefix.strongly(violation);
    if prefix.model.terms[violation] == Term::Bool(false) || rules.can_always_idle(inquiry, model, &claim) {
        return;
    }
    for fact in &problem.model().facts {
        let weak = prefix.weakly(fact.body);
        prefix.model.add_fact("", weak);
    }
    let mut parts: Vec<_> = claim.premises.iter().map(|&premise| prefix.weakly(premise)).collect();
    parts.push(violation);
    let (time, budget) = (Prefix::time(steps.max), inquiry.budget());
    let ask = |mut model: Model, parts: Vec<TermId>| {
        let body = model.conjoin(parts);
        let goal = model.quantified(Quantifier::Some, claim.witnesses.clone(), body);
        inquiry.ask(model, goal, time, &budget)
    };
    let is_stuck = match ask(prefix.model.clone(), parts.clone()) {
        Reply::No => Some(false),
        Reply::Yes(_) if !prefix.is_lossy && rules.are_all => Some(true),
        // Fairness may rule the run out on purpose.
        Reply::Yes(_) if !prefix.is_lossy => {
            let mut model = prefix.model;
            for (id, sig) in problem.model().sigs.iter() {
                model.sigs[id].fact.clone_from(&sig.fact);
            }
            let [facts, premises] = [&rules.facts, &rules.premises].map(|rules| whole(&mut model, rules));
            model.add_fact("", facts);
            parts.insert(0, premises);
            match ask(model, parts) {
                Reply::Yes(_) => Some(false),
                Reply::No => Some(true),
                Reply::Open => None,
            }
        }
        Reply::Yes(_) | Reply::Open => None,
    };
    match is_stuck {
        Some(false) => {}
        Some(true) => {
            let message = format!("the assertion can be broken, but every run that breaks it {}", how_it_ends(steps));
            inquiry.find_vacuous(Note { code: "deadlock", message, span: problem.command().name.span });
        }
        None => inquiry.leave_vacuity_open(QUESTION),
    }
}

pub(super) fn how_it_ends(steps: Steps) -> String {
    match steps.max {
        Some(max) => format!("deadlocks or needs more than {max} steps to loop; only infinite runs count"),
        None => "deadlocks; only infinite runs count".to_owned(),
    }
}

fn whole(model: &mut Model, rules: &Behaviour) -> TermId {
    assemble(model, rules, &[&rules.invariants[..], &rules.steps].concat(), &rules.others)
}

impl Rules {
    fn of(model: &mut Model, claim: &Claim) -> Rules {
        let (mut facts, mut premises) = (Behaviour::of_facts(model), claim.behaviour_of_premises(model));
        let count = |behaviour: &Behaviour| behaviour.invariants.len() + behaviour.others.len();
        let stated = count(&facts) + count(&premises);
        // `always no Crashed implies ...` sets runs aside by design.
        premises.invariants.clear();
        for behaviour in [&mut facts, &mut premises] {
            behaviour.others.retain(|&other| is_rule(model, other));
        }
        Rules { are_all: count(&facts) + count(&premises) == stated, facts, premises }
    }

    /// Whether a step that changes nothing is open to every state, so that no run is stuck. One small question then
    /// saves solving the check a second time.
    fn can_always_idle(&self, inquiry: &Inquiry, mut model: Model, claim: &Claim) -> bool {
        let mut reads = Reads::default();
        let is_timed = |sig: &alnico_ir::Sig| {
            let usage = sig.fact.as_ref().map(|fact| reads.of(&model, fact.body));
            usage.is_some_and(|usage| usage.is_temporal || usage.lookahead() > 0)
        };
        if !self.facts.others.is_empty() || !self.premises.others.is_empty() || model.sigs.values().any(is_timed) {
            return false;
        }
        let decls = [&self.facts.frozen[..], &claim.witnesses, &self.premises.frozen].concat();
        if !decls.iter().flat_map(|decl| decl.bound.terms()).all(|bound| reads.of(&model, bound).is_static()) {
            return false;
        }
        let mut parts = [&self.facts.initial[..], &self.premises.initial].concat();
        parts.retain(|&part| reads.of(&model, part).is_static());
        parts.extend(&self.facts.invariants);
        let step = model.conjoin([&self.facts.steps[..], &self.premises.steps].concat());
        parts.push(model.negation(step));
        let body = model.conjoin(parts);
        let (goal, anything) = (model.quantified(Quantifier::Some, decls, body), model.conjoin(Vec::new()));
        let one_state = Time::Lasso(Steps { min: 1, max: Some(1) });
        inquiry.ask(with_only_fact(model, anything), goal, one_state, &inquiry.budget()).is_no()
    }
}

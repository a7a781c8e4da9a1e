//! Finds the transitions of a port to Dash+, in the facts or in what the commands assume.

use alnico_ir::{Behaviour, Command, CommandError, FunctionId, Model, Name, Span, Term, TermId};
use alnico_transform::port::{Document, Ported, Rule, Rules};
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub struct Statechart {
    pub init: TermId,
    pub invariant: TermId,
    pub transitions: Vec<Rule>,
    /// The predicates that only say which of the transitions a command allows.
    pub menus: Vec<(FunctionId, Vec<usize>)>,
}

/// The machine of the facts, which then leave the model; or else all the machines that the commands assume.
pub fn statechart(document: &mut Document) -> Ported<Statechart> {
    let mut facts = document.model.clone();
    let timed = facts.take_timed_paragraphs().into_iter().map(|fact| (fact.body, true)).collect_vec();
    let standing = Behaviour::of(&mut facts, &timed);
    let is_assumed = standing.steps.is_empty() || !standing.frozen.is_empty();
    let behaviours = if !is_assumed {
        document.model = Model { assertions: std::mem::take(&mut document.model.assertions), ..facts };
        for other in &standing.others {
            document.model.add_fact("", *other);
        }
        vec![standing]
    } else {
        let mut assumed = Vec::new();
        document.port_commands(|model, command| {
            assumed_by(model, &command, &timed).map(|it| assumed.push(it)).map(|()| command)
        });
        assumed
    };
    let model = &mut document.model;
    let mut common = |of: fn(&Behaviour) -> &Vec<TermId>| {
        let mut parts = behaviours.first().map(of).cloned().unwrap_or_default();
        parts.retain(|part| behaviours.iter().all(|behaviour| of(behaviour).contains(part)));
        model.conjoin(parts)
    };
    let (init, invariant) = (common(|it| &it.initial), common(|it| &it.invariants));
    let machines = behaviours.iter().unique_by(|it| &it.steps);
    let machines = machines.filter_map(|it| Some((&it.steps, it.machine(model)?))).collect_vec();
    let (mut rules, mut places) = (Rules::new(model), FxHashMap::default());
    let (mut transitions, mut menus) = (Vec::new(), Vec::new());
    for (steps, machine) in &machines {
        let mut allowed = Vec::new();
        for action in &machine.actions {
            let place = *places.entry((action.body, &action.parameters)).or_insert(transitions.len());
            if place == transitions.len() {
                transitions.push(rules.rule(action)?);
            }
            allowed.push(place);
        }
        menus.extend(generated_step(rules.pass.model, steps).filter(|_| is_assumed).map(|menu| (menu, allowed)));
    }
    if transitions.is_empty() {
        let message = "Dash+ needs transitions, and the model has no `always` over a choice of actions".into();
        let first = document.commands.iter().find_map(|command| command.as_ref().err());
        return Err(CommandError { message, span: first.map_or(Span::default(), |error| error.span) });
    }
    if document.commands.iter().flatten().any(|command| !command.is_lasso()) {
        let anything = rules.pass.model.conjoin(Vec::new());
        let comment = Some("Gives a trace to the commands that do not speak of time.".into());
        let name = Name { comment, ..Name::new("idle", Span::default()) };
        transitions.push(Rule { name, guard: anything, effect: anything });
    }
    let (init, invariant) = (rules.now(init)?, rules.now(invariant)?);
    // The transitions say it now, so the predicates for the actions need not be printed too.
    for (menu, _) in menus.iter() {
        model.functions[*menu].body = model.conjoin(Vec::new());
    }
    Ok(Statechart { init, invariant, transitions, menus })
}

/// The predicate for the whole step, if a translation made it. Then nothing uses it but to assume it of every step.
fn generated_step(model: &Model, steps: &[TermId]) -> Option<FunctionId> {
    let Term::Call(function, _) = model.terms[*steps.iter().exactly_one().ok()?] else { return None };
    model.functions[function].name.span.is_generated().then_some(function)
}

/// What a command and the facts say of every trace, whatever values the command chooses.
fn assumed_by(model: &mut Model, command: &Command, facts: &[(TermId, bool)]) -> Ported<Behaviour> {
    if !command.is_lasso() {
        return Ok(Behaviour::default());
    }
    let goal = (command.formula, command.kind == alnico_ir::CommandKind::Run);
    let mut behaviour = Behaviour::of(model, &[facts, &[goal]].concat());
    let mut reads = alnico_ir::Reads::as_written();
    for parts in [&mut behaviour.initial, &mut behaviour.invariants, &mut behaviour.steps] {
        parts.retain(|part| !reads.of(model, *part).has_free_variables());
    }
    match behaviour.steps.is_empty() {
        true => command.refuse("Dash+ needs transitions, and nothing in this command relates a state to the next"),
        false => Ok(behaviour),
    }
}

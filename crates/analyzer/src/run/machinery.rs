//! A command read as first states and named actions, which make finite runs.

use std::sync::Arc;

use alnico_eval::Evaluator;
use alnico_ir::{
    Action, Behaviour, Bound, Command, CommandKind, FieldId, Machine, Model, Multiplicity, Name, Note, Quantifier,
    Reads, Retelling, SigId, Span, Steps, TemporalOp, Term, TermId, Time, Trace, Type, VarId, declared,
};
use alnico_kernel::{Control, Options, Run, Runner};
use alnico_syntax::Diagnostic;

use crate::explain::{Claim, flag};
use crate::listing::{Narrator, call_in, sole};
use crate::notations::Lowered;
use crate::{Fault, Instance, Problem};

pub(super) struct Machinery {
    pub original: Problem,
    /// Its instances are all the finite runs.
    pub runs: Arc<Problem>,
    pub actions: Vec<Action>,
    /// For each action, that the step takes it.
    pub takes: Vec<TermId>,
    /// What must hold of a step besides.
    others: TermId,
    /// Met by some state or step of every instance of the original.
    pub goal: Option<TermId>,
    /// One for each fact that a finite run is not held to.
    pub notes: Vec<Note>,
}

/// An argument of an action, as a field of the step.
pub(super) struct Argument {
    pub name: String,
    pub ty: Type,
    /// The action's own variable that it is, if it is one.
    pub variable: Option<VarId>,
    pub value: FieldId,
    /// Unless this is empty, `value` is the argument.
    pub is_observed: FieldId,
}

/// The original's notation still tells the story of a run.
struct Runs {
    original: Arc<dyn Lowered>,
    model: Model,
    command: Command,
}

impl Lowered for Runs {
    fn model(&self) -> &Model {
        &self.model
    }

    fn command(&self) -> &Command {
        &self.command
    }

    fn retell(&self, trace: &Trace, evaluator: &mut Evaluator) -> Option<Retelling> {
        self.original.retell(trace, evaluator).map(|story| Retelling { blame: None, ..story })
    }
}

pub(super) const ANY_LENGTH: Steps = Steps { min: 1, max: None };

impl Machinery {
    pub fn of(original: Problem) -> Result<Machinery, Fault> {
        let (mut model, command) = (original.model().clone(), original.command());
        let refuse =
            |message: &str, help: &str| Fault::Error(Diagnostic::error(command.name.span, message).with_help(help));
        let mut behaviour = match command.time {
            _ if original.program().is_some() => {
                return Err(refuse("a program cannot be run step by step", "`exec` searches its runs"));
            }
            Time::Lasso(_) => assumed(&mut model, command),
            Time::Run { step, .. } => Behaviour { steps: vec![step], ..Behaviour::of_facts(&mut model) },
            Time::Static | Time::Path { .. } => {
                let help = "it needs `var` state; for Dash+, state the property with `always` or `eventually`";
                return Err(refuse("this command has no steps to take", help));
            }
        };
        if !behaviour.frozen.is_empty() {
            let help = "make the variable a signature or a field";
            return Err(refuse("the behaviour stands under a quantifier, so it cannot be run", help));
        }
        behaviour.invariants.extend(facts_of_single_atoms(&mut model));
        let invariants = model.conjoin(behaviour.invariants.clone());
        let mut others = vec![model.generate(Term::Temporal(TemporalOp::After, invariants))];
        let machine = match model.machine.clone() {
            Some(machine) => {
                others.extend(&behaviour.steps);
                machine
            }
            None => behaviour.machine(&mut model).ok_or_else(|| {
                refuse("nothing relates a state to the next", "write `fact { init and always (a or b) }`")
            })?,
        };
        let actions: Vec<_> = machine.actions.into_iter().map(|action| opened(&mut model, action)).collect();
        let some = |action: &Action| model.quantified(Quantifier::Some, action.parameters.clone(), action.body);
        let takes: Vec<_> = actions.iter().map(some).collect();
        let (others, any_action) = (model.conjoin(others), model.disjoin(takes.clone()));
        let time = Time::Run {
            step: model.conjoin(vec![any_action, others]),
            end: model.conjoin(Vec::new()),
            steps: ANY_LENGTH,
        };
        let goal = goal(&mut model, command).filter(|_| command.is_lasso());

        let start = model.conjoin([&behaviour.initial[..], &[invariants]].concat());
        model.facts.clear();
        model.add_fact("", start);
        let note = |&fact: &TermId| Note {
            code: "unenforced",
            message: "this looks further than one step, so a finite run is not held to it".to_owned(),
            span: model.terms.span(fact),
        };
        let notes = behaviour.others.iter().map(note).filter(|note| !note.span.is_generated()).collect();
        let command = Command { kind: CommandKind::Run, formula: model.conjoin(Vec::new()), time, ..command.clone() };
        let narrator = Narrator::of_machine(model.clone(), Machine { init: start, actions: actions.clone() });
        let lowered = Arc::new(Runs { original: Arc::clone(&original.lowered), model, command });
        let runs = original.with_lowering(lowered);
        runs.narrator.get_or_init(|| Some(narrator));
        Ok(Machinery { original, runs: Arc::new(runs), actions, takes, others, goal, notes })
    }

    /// With `observes`, each action's arguments become fields of the step, and are given too.
    pub fn runner(
        &self,
        observes: bool,
        options: &Options,
        control: &Control,
    ) -> Result<(Runner, Vec<Vec<Argument>>), Fault> {
        let (mut model, sizes) = (self.runs.model().clone(), self.runs.sizes());
        let (fields, mut switches, mut ways, mut arguments) = (model.fields.len(), Vec::new(), Vec::new(), Vec::new());
        for action in &self.actions {
            let (mut parts, mut own) = (vec![action.body], Vec::new());
            for (var, term) in argument_terms(&mut model, action).into_iter().filter(|_| observes) {
                let (argument, says) = self.observed(&mut model, var, term);
                own.push(argument);
                parts.push(says);
            }
            let (switch, body) = (flag(&mut model, sizes, true), model.conjoin(parts));
            let way =
                vec![is_set(&mut model, switch), model.quantified(Quantifier::Some, action.parameters.clone(), body)];
            ways.push(model.conjoin(way));
            switches.push(switch);
            arguments.push(own);
        }
        let any_way = model.disjoin(ways);
        let (step, never) = (model.conjoin(vec![any_way, self.others]), model.disjoin(Vec::new()));
        let end = self.goal.filter(|_| !observes).unwrap_or(never);
        let command = Command { time: Time::Run { step, end, steps: ANY_LENGTH }, ..self.runs.command().clone() };
        Ok((Runner::new((&model, &command, sizes), fields, &switches, options, control)?, arguments))
    }

    /// Also gives the formula that ties the field to the term.
    fn observed(&self, model: &mut Model, var: VarId, term: TermId) -> (Argument, TermId) {
        let (name, ty) = (model.vars[var].name.clone(), model.vars[var].ty.clone());
        // A set of wide integers would have to list them all.
        let bound = match ty.is_integer() {
            true => Bound::Of(Multiplicity::Lone, model.generate(Term::Sig(SigId::INT))),
            false => model.bound_of(&ty),
        };
        let value = model.add_variable(Name::new("argument", Span::default()), ty.clone(), bound, true);
        let (is_observed, field) = (flag(model, self.runs.sizes(), true), model.generate(Term::Field(value)));
        let says = Term::Implies(is_set(model, is_observed), model.equal(field, term));
        let variable = if let Term::Var(variable) = model.terms[term] { Some(variable) } else { None };
        (Argument { name, ty, variable, value, is_observed }, model.generate(says))
    }

    /// The run, once it has passed the evaluator.
    pub fn instance(&self, runner: &Runner, run: &Run, control: &Control) -> Result<Instance, Fault> {
        let mut instance = Instance::checked(&self.runs, runner.trace(&run.states), None, control)?;
        instance.actions = run.actions.as_slice().into();
        Ok(instance)
    }
}

/// That a flag is not empty.
pub(super) fn is_set(model: &mut Model, flag: FieldId) -> TermId {
    let flag = model.generate(Term::Field(flag));
    model.generate(Term::Test(Quantifier::Some, flag))
}

/// What the facts say, and the premises of a check or the goal of a run. A run is not held to what a witness must meet.
fn assumed(model: &mut Model, command: &Command) -> Behaviour {
    let mut behaviour = Behaviour::of_facts(model);
    let premises = match command.kind {
        CommandKind::Check => Claim::of(model, command).behaviour_of_premises(model),
        CommandKind::Run => Behaviour::of(model, &[(command.formula, true)]),
    };
    let mut reads = Reads::default();
    let mut closed = |parts: Vec<TermId>| {
        parts.into_iter().filter(|&part| !reads.of(model, part).has_free_variables()).collect::<Vec<_>>()
    };
    behaviour.initial.extend(closed(premises.initial));
    behaviour.invariants.extend(closed(premises.invariants));
    behaviour.steps.extend(closed(premises.steps));
    behaviour
}

/// The facts of `one` signatures that speak of a single state. The kernel may choose witnesses for these in each state, and
/// a step must then show that the next has some.
fn facts_of_single_atoms(model: &mut Model) -> Vec<TermId> {
    let (mut facts, mut reads) = (Vec::new(), Reads::default());
    for sig in model.sigs.ids().filter(|&sig| model.sigs[sig].multiplicity == Multiplicity::One).collect::<Vec<_>>() {
        let Some(fact) = model.sigs[sig].fact.clone() else { continue };
        let usage = reads.of(model, fact.body);
        if !usage.is_static() && !usage.is_temporal && usage.lookahead() == 0 {
            let atom = model.generate(Term::Sig(sig));
            facts.push(model.generate(Term::Let(fact.this, atom, fact.body)));
        }
    }
    facts
}

/// `P`, where the command asks for `eventually P` among other things.
fn goal(model: &mut Model, command: &Command) -> Option<TermId> {
    let wanted = Behaviour::of(model, &[(command.formula, command.kind == CommandKind::Run)]);
    let mut reads = Reads::default();
    let goal = wanted.others.iter().rev().find_map(|&other| {
        let goal = match model.terms[other] {
            Term::Temporal(TemporalOp::Eventually, goal) => goal,
            Term::Not(always) if let Term::Temporal(TemporalOp::Always, held) = model.terms[always] => {
                model.negation(held)
            }
            _ => return None,
        };
        let usage = reads.of(model, goal);
        (!usage.is_temporal && usage.lookahead() <= 1).then_some(goal)
    })?;
    // A witness is chosen in the first state, and may have left its range by the time that the goal is met.
    let mut bounds = wanted.frozen.iter().flat_map(|decl| decl.bound.terms());
    let has_fixed_witnesses = bounds.all(|bound| reads.of(model, bound).is_static());
    has_fixed_witnesses.then(|| model.quantified(Quantifier::Some, wanted.frozen, goal))
}

/// A predicate without parameters that starts with `some` has the variables of that for arguments.
fn opened(model: &mut Model, action: Action) -> Action {
    let Some(call) = call_in(model, &action, action.body) else { return action };
    let Some((body, values)) = model.bindings(call) else { return action };
    let (Term::Quantified(Quantifier::Some, decls, inner), []) = (sole(model, body).clone(), &values[..]) else {
        return action;
    };
    let call = model.terms[call].clone();
    let body = model.replace(action.body, &mut |_, term| (*term == call).then_some(inner));
    Action { parameters: [action.parameters, decls].concat(), body, ..action }
}

/// Those of the action's predicate if it has one, or else the variables that it chooses.
fn argument_terms(model: &mut Model, action: &Action) -> Vec<(VarId, TermId)> {
    match call_in(model, action, action.body).and_then(|call| model.bindings(call)) {
        Some((_, arguments)) => arguments,
        None => declared(&action.parameters).map(|var| (var, model.generate(Term::Var(var)))).collect(),
    }
}

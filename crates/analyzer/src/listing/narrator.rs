//! Names each step of a trace after the action that explains it.

use alnico_eval::{Env, Evaluator};
use alnico_ir::{
    Action, Behaviour, Command, Decl, Machine, Model, NamedValue, Quantifier, Reads, Semantics, Sizes, Step, Term,
    TermId, Trace, VarId,
};
use itertools::Itertools;

/// A command's transition structure, over a copy of its model that has the terms for it.
#[derive(Clone)]
pub(crate) struct Narrator {
    model: Model,
    machine: Machine,
    frozen: Vec<Decl>,
}

impl Narrator {
    pub fn new(model: &Model, command: &Command) -> Option<Narrator> {
        let mut model = command.is_lasso().then(|| model.clone())?;
        let behaviour = Behaviour::of_command(&mut model, command);
        let machine = behaviour.machine(&mut model)?;
        is_made_of_actions(&model, &machine).then_some(Narrator { model, machine, frozen: behaviour.frozen })
    }

    pub fn of_machine(model: Model, machine: Machine) -> Narrator {
        Narrator { model, machine, frozen: Vec::new() }
    }

    /// `taken` has the action of each step, as far as they are known.
    pub fn steps(
        &self,
        command: &Command,
        sizes: &Sizes,
        semantics: Semantics,
        trace: &Trace,
        taken: &[usize],
    ) -> Vec<Step> {
        let mut evaluator = Evaluator::new(&self.model, command, sizes, semantics, trace);
        let is_frozen = |var: &VarId| self.frozen.iter().any(|decl| decl.vars.contains(var));
        let witnesses = trace.witnesses.iter().filter(|witness| is_frozen(&witness.var));
        let env = witnesses.rfold(Env::default(), |env, witness| env.with(witness.var, witness.value.clone()));
        let step = |from: usize| {
            let actions =
                taken.get(from).map_or(&self.machine.actions[..], |&taken| &self.machine.actions[taken..=taken]);
            // Ruling an action out may take trying every integer, so the witnesses get a turn at all of them first.
            [true, false].into_iter().cartesian_product(actions).find_map(|(is_quick, action)| {
                evaluator.rely_on_witnesses(is_quick);
                let env = evaluator.solutions((&action.parameters, action.body), true, 1, &env, from).ok()?.pop()?;
                let arguments = self.arguments(action, &mut evaluator, &env, from);
                let (name, span) = (action.name.text.clone(), action.name.span);
                Some(Step { name, span, arguments, from, to: from + 1, ..Step::default() })
            })
        };
        (0..trace.states.len() - usize::from(trace.loop_to.is_none())).filter_map(step).collect()
    }

    /// Those of the action's predicate if it takes any, or else the variables that it chooses.
    fn arguments(&self, action: &Action, evaluator: &mut Evaluator, env: &Env, time: usize) -> Vec<NamedValue> {
        let named = |var: VarId, value| NamedValue { name: self.model.vars[var].name.clone(), value };
        let bound = |decls: &[Decl], env: &Env| -> Vec<NamedValue> {
            decls
                .iter()
                .flat_map(|decl| &decl.vars)
                .filter_map(|&var| Some(named(var, env.get(var)?.clone())))
                .collect()
        };
        let Some(Term::Call(function, arguments)) =
            call_in(&self.model, action, action.body).map(|call| &self.model.terms[call])
        else {
            return bound(&action.parameters, env);
        };
        let function = &self.model.functions[*function];
        if let (Term::Quantified(Quantifier::Some, decls, body), []) =
            (sole(&self.model, function.body), &arguments[..])
        {
            let chosen = evaluator.solutions((decls, *body), true, 1, &Env::default(), time).unwrap_or_default();
            return chosen.first().map(|env| bound(decls, env)).unwrap_or_default();
        }
        let parameters = function.parameters.iter().flat_map(|decl| &decl.vars).zip(arguments);
        parameters.filter_map(|(&var, &term)| Some(named(var, evaluator.tuples(term, env, time).ok()?))).collect()
    }
}

/// The call of the predicate that the action is named after, among the conjuncts of `term`.
pub(crate) fn call_in(model: &Model, action: &Action, term: TermId) -> Option<TermId> {
    match &model.terms[term] {
        Term::And(parts) => parts.iter().find_map(|&part| call_in(model, action, part)),
        Term::Call(function, _) if model.functions[*function].name.span == action.name.span => Some(term),
        _ => None,
    }
}

/// Looks inside a block of one formula.
pub(crate) fn sole(model: &Model, term: TermId) -> &Term {
    match &model.terms[term] {
        Term::And(parts) if parts.len() == 1 => sole(model, parts[0]),
        other => other,
    }
}

/// Whether the user is likely to think of the disjuncts as actions, and not as the cases of a property.
pub(crate) fn is_made_of_actions(model: &Model, machine: &Machine) -> bool {
    let is_named = |action: &Action| model.functions.values().any(|function| function.name.span == action.name.span);
    let mut reads = Reads::default();
    let mut actions = machine.actions.iter();
    actions.clone().any(is_named)
        || actions.len() > 1 && actions.all(|action| reads.of(model, action.body).lookahead() > 0)
}

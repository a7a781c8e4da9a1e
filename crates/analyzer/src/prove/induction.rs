//! Counterexamples to induction. They are instances of commands like any other, so the evaluator checks them.

use std::sync::Arc;

use alnico_eval::{Env, Evaluator};
use alnico_ir::{
    ArithmeticOp, Blame, Command, CommandKind, CompareOp, IntMode, Model, Reads, Relation, Retelling, SigKind, Sizes,
    Step, Steps, Term, TermId, Time, Trace, Type,
};
use alnico_kernel::Control;
use alnico_prover::{Reading, Subject};
use alnico_syntax::{Diagnostic, Sources};
use itertools::Itertools;

use super::hunt::{Catch, instance_at};
use super::{Inputs, Stumble, wording};
use crate::listing::Narrator;
use crate::notations::{Expression, Lowered};
use crate::{Fault, Problem};

/// The work that making a counterexample smaller may take: one to a few seconds.
const SHRINKING_WORK: u64 = 800_000;

pub(super) struct Induction<'a> {
    inputs: &'a Inputs<'a>,
    /// Those about the first state come first.
    questions: Vec<(Subject, Arc<Question>)>,
}

/// Whether a claim can be false in a first state, or after one step from a state where all are true.
#[derive(Clone)]
struct Question {
    model: Arc<Model>,
    command: Command,
    claim: TermId,
    /// The state in which it is false.
    moment: usize,
    /// The check, whose notation names the step.
    origin: Problem,
    hidden: Vec<Relation>,
}

impl<'a> Induction<'a> {
    /// `None` unless the claims are about states and steps, and say nothing of what came before.
    pub fn of(inputs: &'a Inputs<'a>) -> Option<Induction<'a>> {
        let Reading { mut model, facts, premises, breaches } = Reading::of(&inputs.task()).ok()?;
        let mut reads = Reads::default();
        let mut reach = |model: &Model, term| {
            Some(reads.of(model, term))
                .filter(|it| !it.is_temporal && !it.has_free_variables())
                .map(|it| it.lookahead())
        };
        let mut claims = Vec::new();
        for breach in &breaches {
            let ahead = reach(&model, breach.term).filter(|&ahead| ahead <= 1 && !breach.is_initial)?;
            claims.push((breach.subject, model.negation(breach.term), ahead == 1));
        }
        if !(facts.frozen.is_empty()
            && premises.frozen.is_empty()
            && facts.others.is_empty()
            && premises.others.is_empty())
        {
            return None;
        }
        let [initial, invariants, steps] =
            [[facts.initial, premises.initial], [facts.invariants, premises.invariants], [facts.steps, premises.steps]]
                .map(|it| it.concat());
        let initial = initial.into_iter().flat_map(|formula| model.conjuncts(formula, |_, _| false)).collect_vec();
        let lasting = initial.iter().copied().filter(|&formula| !Reads::default().of(&model, formula).is_timed());
        let given = lasting.chain(claims.iter().filter(|claim| !claim.2).map(|claim| claim.1)).collect_vec();
        model.facts.clear();

        let mut commands = Vec::new();
        for (states, &(subject, claim, is_of_a_step)) in
            [1, 2].into_iter().cartesian_product(&claims).filter(|(states, claim)| *states == 2 || !claim.2)
        {
            let (mut step, mut end) = (steps.clone(), invariants.clone());
            if is_of_a_step { &mut step } else { &mut end }.push(model.negation(claim));
            let formula = model.conjoin([if states == 1 { &initial } else { &given }, &invariants[..]].concat());
            let time = Time::Run {
                step: model.conjoin(step),
                end: model.conjoin(end),
                steps: Steps { min: states, max: Some(states) },
            };
            let command = Command { kind: CommandKind::Run, formula, time, ..inputs.problem.command().clone() };
            commands.push((subject, command, claim, if is_of_a_step { 0 } else { states as usize - 1 }));
        }
        let (model, hidden) =
            (Arc::new(model), inputs.choices.iter().map(|&field| Relation::Field(field)).collect_vec());
        let question = |(subject, command, claim, moment)| {
            let (model, origin, hidden) = (Arc::clone(&model), inputs.problem.clone(), hidden.clone());
            (subject, Arc::new(Question { model, command, claim, moment, origin, hidden }))
        };
        Some(Induction { inputs, questions: commands.into_iter().map(question).collect() })
    }

    pub fn questions(&self) -> Vec<Problem> {
        self.questions.iter().map(|(_, question)| question.origin.with_lowering(Arc::clone(question) as _)).collect()
    }

    /// Makes the counterexample small, and says in words what it shows.
    pub fn explain(&self, mut catch: Catch, control: &Control) -> (Stumble, Fault) {
        let (subject, question) = &self.questions[catch.question];
        if let Err(fault) = self.shrink(question, &mut catch, &control.with_budget(SHRINKING_WORK)) {
            tracing::debug!("the counterexample to induction may not be a smallest: {fault}");
        }
        let (broken, span) = wording::subject(*subject, self.inputs);
        let message = match catch.instance.trace().states.len() {
            1 => format!("`{broken}` is false in a first state"),
            _ => format!("`{broken}` is not inductive: this step breaks it, from a state that may not be reachable"),
        };
        (Stumble { broken, instance: catch.instance }, Fault::Unproved { message, span })
    }

    /// The fewest atoms, and among those the fewest tuples in the first state.
    fn shrink(&self, question: &Question, catch: &mut Catch, control: &Control) -> Result<(), Fault> {
        let mut question = question.clone();
        let ask = |question: &Question, scope: &_| {
            let problem = question.origin.with_lowering(Arc::new(question.clone()));
            instance_at(&problem, scope, &self.inputs.options, control)
        };
        for sig in catch.scope.exact_sigs(self.inputs) {
            for size in (1..catch.instance.problem().sizes().sigs[sig].atoms).rev() {
                let smaller = catch.scope.with(sig, size);
                let Ok(Some(instance)) = ask(&question, &smaller) else { break };
                (catch.scope, catch.instance) = (smaller, instance);
            }
        }
        let model = Arc::clone(&question.model);
        let is_top_level =
            |it: &Relation| matches!(*it, Relation::Sig(sig) if model.sigs[sig].kind == SigKind::TopLevel);
        let shown = model
            .relations()
            .filter(|it| !model.is_library(model.name(*it)) && !model.is_defined(*it) && !question.hidden.contains(it));
        let (atoms, tuples): (Vec<_>, Vec<_>) = shown.partition(is_top_level);
        // A count that wraps around is no measure.
        for relations in [atoms, tuples].iter().filter(|_| self.inputs.options.semantics.ints == IntMode::Exact) {
            let size =
                |catch: &Catch| relations.iter().map(|&it| catch.instance.trace().states[0][it].len()).sum::<usize>();
            while let Some(instance) = ask(&question.with_fewer_than(size(catch), relations), &catch.scope)? {
                catch.instance = instance;
            }
            question = question.with_fewer_than(size(catch) + 1, relations);
        }
        Ok(())
    }
}

impl Question {
    /// Limits the tuples that the relations have in the first state, all together.
    fn with_fewer_than(&self, limit: usize, relations: &[Relation]) -> Question {
        let mut model = Model::clone(&self.model);
        let counts = relations.iter().map(|&relation| {
            let relation = model.relation_term(relation);
            model.generate(Term::Count(relation))
        });
        let total = counts
            .collect_vec()
            .into_iter()
            .tree_reduce(|a, b| model.generate(Term::Arithmetic(ArithmeticOp::Add, a, b)));
        let [zero, limit] = [0, limit as i64].map(|number| model.generate(Term::Number(number)));
        let is_fewer = model.generate(Term::Compare(CompareOp::Less, total.unwrap_or(zero), limit));
        let command = Command { formula: model.conjoin(vec![self.command.formula, is_fewer]), ..self.command.clone() };
        Question { model: Arc::new(model), command, ..self.clone() }
    }

    /// The step as the check's notation names it.
    fn action(&self, trace: &Trace, evaluator: &mut Evaluator) -> Vec<Step> {
        if let Some(program) = self.origin.program() {
            return program.first_iteration(evaluator).into_iter().collect();
        }
        let narrator = Narrator::new(self.origin.model(), self.origin.command());
        let sizes: &Sizes = evaluator.sizes();
        narrator.map(|it| it.steps(&self.command, sizes, self.origin.semantics(), trace, &[])).unwrap_or_default()
    }
}

impl Lowered for Question {
    fn model(&self) -> &Model {
        &self.model
    }

    fn command(&self) -> &Command {
        &self.command
    }

    fn retell(&self, trace: &Trace, evaluator: &mut Evaluator) -> Option<Retelling> {
        // A program can be retold only from its start.
        let own = self.origin.program().is_none().then(|| self.origin.lowered.retell(trace, evaluator)).flatten();
        let mut story = own.unwrap_or_else(|| Retelling {
            steps: self.action(trace, evaluator),
            hidden: self.hidden.clone(),
            ..Retelling::plain(trace)
        });
        story.steps.retain(|step| step.to < trace.states.len());
        let blame: Blame = evaluator.blame(self.claim, &Env::default(), self.moment);
        story.blame = Some(blame).filter(|blame| !blame.span.is_generated());
        Some(story)
    }

    fn expression(
        &self,
        text: &str,
        names: &[(String, Type)],
        sources: &mut Sources,
    ) -> Result<Expression, Vec<Diagnostic>> {
        self.origin.lowered.expression(text, names, sources)
    }
}

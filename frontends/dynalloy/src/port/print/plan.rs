//! Turns each temporal command into a program that has a run exactly if the command has a lasso.
//!
//! Where the machine can always stutter, any run can be made a lasso, and the program is just `repeat { a + b }`.
//! Otherwise it guesses the state that the loop returns to, and notes on the way whether what it looks for has happened.

use alnico_ir::{
    Action, Behaviour, Bound, Command, CommandKind, FieldId, Model, Multiplicity, Name, Quantifier, Relation, SigId,
    SigKind, Span, TemporalBinaryOp, TemporalOp, Term, TermId, Time,
};
use alnico_transform::port::{Document, Ported, Rule, Rules};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::goals::{Goals, LIVENESS, Milestone, Start};

#[derive(Default)]
pub struct Plans {
    /// Each with the variables that it mentions.
    pub actions: Vec<(Rule, Vec<FieldId>)>,
    pub programs: Vec<Program>,
    /// For each command that depends on time and could be ported: its program, and its `lurs`.
    pub commands: Vec<Option<(usize, u32)>>,
}

pub struct Program {
    pub name: Name,
    pub variables: Vec<FieldId>,
    pub statements: Vec<Statement>,
    /// The `pre` and `post` of an assertion.
    pub conditions: Option<[TermId; 2]>,
    /// Whether it takes the step that closes the loop too.
    closes_loop: bool,
}

pub enum Statement {
    Assume(TermId),
    Assign(FieldId, TermId),
    If(TermId, Box<Statement>),
    /// Of actions.
    Choice(Vec<usize>),
    Repeat(Vec<Statement>),
}

/// A command, taken apart. Its formulas have no temporal operator, but may look ahead.
struct Demands {
    initial: TermId,
    /// For a check that asks nothing of later states, the part of the first one that breaks it.
    violation: TermId,
    invariant: TermId,
    milestones: Vec<Milestone>,
    actions: Vec<Action>,
}

struct Planner<'m> {
    rules: Rules<'m>,
    plans: Plans,
    /// Those of the model, as opposed to those that a program adds.
    variables: Vec<FieldId>,
    facts: Vec<TermId>,
    added: FxHashMap<String, FieldId>,
    yes: Option<SigId>,
}

impl Plans {
    /// Takes the facts and assertions that depend on time out of the document.
    pub fn new(document: &mut Document) -> Ported<Plans> {
        let facts = document.model.take_timed_paragraphs().into_iter().map(|fact| fact.body).collect();
        let variables = document.model.variables().filter(|id| document.model.fields[*id].is_var).collect();
        let (plans, added, yes) = Default::default();
        let mut planner = Planner { rules: Rules::new(&mut document.model), plans, variables, facts, added, yes };
        let mut known = FxHashMap::default();
        for slot in &mut document.commands {
            let planned = slot.as_ref().ok().and_then(|command| {
                let Time::Lasso(steps) = command.time else { return None };
                let program = known
                    .entry((command.formula, command.kind == CommandKind::Run))
                    .or_insert_with(|| planner.program(command));
                let states = steps.max.map_or_else(|| command.refuse("`lurs` needs a bound on the steps"), Ok);
                Some(
                    program
                        .clone()
                        .and_then(|at| Ok((at, states? - u32::from(!planner.plans.programs[at].closes_loop)))),
                )
            });
            planner.plans.commands.push(planned.transpose().unwrap_or_else(|error| {
                *slot = Err(error);
                None
            }));
        }
        Ok(planner.plans)
    }

    pub fn terms(&self) -> Vec<TermId> {
        let actions = self.actions.iter().flat_map(|(rule, _)| [rule.guard, rule.effect]);
        actions.chain(self.programs.iter().flat_map(Program::terms)).collect()
    }
}

impl Program {
    fn terms(&self) -> Vec<TermId> {
        let (mut terms, mut pending) =
            (self.conditions.into_iter().flatten().collect_vec(), self.statements.iter().collect_vec());
        while let Some(statement) = pending.pop() {
            match statement {
                Statement::Assume(term) | Statement::Assign(_, term) => terms.push(*term),
                Statement::If(condition, then) => {
                    terms.push(*condition);
                    pending.push(then);
                }
                Statement::Repeat(body) => pending.extend(body),
                Statement::Choice(_) => {}
            }
        }
        terms
    }
}

impl Planner<'_> {
    fn program(&mut self, command: &Command) -> Ported<usize> {
        let Demands { initial, violation, invariant, mut milestones, actions } = self.demands(command)?;
        let conditions = milestones.iter().map(|milestone| milestone.condition);
        let forecasts = self.forecasts(conditions.chain([initial, violation, invariant]).collect());
        let now = self.rules.instant(
            forecasts.iter().map(|chain| chain.len() as u32).max().unwrap_or(0),
            |model, id, ahead| {
                let chain =
                    forecasts.iter().find(|chain| chain[0] == id).map_or(std::slice::from_ref(&id), Vec::as_slice);
                Some(model.generate(Term::Field(*chain.get(ahead as usize)?)))
            },
        );
        let (initial, invariant) = (self.rules.pass.term(initial, now)?, self.rules.pass.term(invariant, now)?);
        let violation = self.rules.pass.term(violation, now)?;
        for milestone in milestones.iter_mut() {
            milestone.condition = self.rules.pass.term(milestone.condition, now)?;
        }
        let rules = actions.iter().map(|action| self.rules.rule(action)).collect::<Ported<Vec<_>>>()?;
        let mut used = rules.into_iter().map(|rule| self.action(rule)).collect_vec();
        let mut step = vec![Statement::Choice(used.clone())];
        for chain in &forecasts {
            step.extend(self.advance(chain, &mut used));
        }
        step.extend(self.assumption(invariant));

        let closes_loop =
            !(forecasts.is_empty() && milestones.len() <= 1 && actions.iter().any(|it| self.rules.is_stutter(it)));
        let mut start = vec![initial, invariant];
        let (mut statements, achieved) = match closes_loop {
            false => (
                vec![Statement::Repeat(step)],
                self.model().conjoin(milestones.iter().map(|it| it.condition).collect()),
            ),
            true => {
                let state =
                    self.variables.iter().chain(forecasts.iter().flat_map(|chain| &chain[1..])).copied().collect_vec();
                self.lasso(&state, &milestones, step, &mut start)
            }
        };
        let start = self.model().conjoin(start);
        let conditions = (command.kind == CommandKind::Check).then(|| {
            let mut last = |model: &mut Model, term: &Term| {
                let field = matches!(term, Term::Field(id) if model.fields[*id].is_var)
                    .then(|| model.generate(term.clone()))?;
                Some(model.generate(Term::Prime(field)))
            };
            let achieved = self.model().replace(achieved, &mut last);
            let broken = self.model().conjoin(vec![violation, achieved]);
            [start, self.model().negation(broken)]
        });
        if conditions.is_none() {
            statements =
                self.assumption(start).into_iter().chain(statements).chain(self.assumption(achieved)).collect();
        }
        let name = Name { comment: None, ..command.name.clone() };
        let mut program = Program { name, variables: Vec::new(), statements, conditions, closes_loop };
        let of_actions = used.iter().flat_map(|action| self.plans.actions[*action].1.clone()).collect_vec();
        program.variables = self
            .read(program.terms())
            .into_iter()
            .chain(of_actions)
            .chain(self.variables.clone())
            .sorted()
            .dedup()
            .collect();
        self.plans.programs.push(program);
        Ok(self.plans.programs.len() - 1)
    }

    fn demands(&mut self, command: &Command) -> Ported<Demands> {
        let goal = (command.formula, command.kind == CommandKind::Run);
        let roots = self.facts.iter().map(|fact| (*fact, true)).chain([goal]).collect_vec();
        let model = &mut *self.rules.pass.model;
        let mut behaviour = Behaviour::of(model, &roots);
        let (values, fits) = Goals::new(model).freeze(&behaviour.frozen);
        let Behaviour { initial, invariants, steps, others, .. } = &mut behaviour;
        for term in [initial, invariants, steps, others].into_iter().flatten() {
            *term = model.substitute(*term, &values);
        }
        let Some(mut machine) = behaviour.machine(model) else {
            return command.refuse("DynAlloy needs actions, and nothing in this command relates a state to the next");
        };
        let is_own = |relation: &Relation| self.variables.iter().any(|id| *relation == Relation::Field(*id));
        for action in &mut machine.actions {
            action.changes.retain(is_own);
        }
        let (mut goals, mut initial) = (Goals::new(model), [vec![fits], behaviour.initial].concat());
        for other in behaviour.others {
            match goals.invariant(other) {
                Some(invariant) => behaviour.invariants.push(invariant),
                None => initial.push(goals.demand(other, true, Start::default())?),
            }
        }
        let milestones = goals.milestones;
        let is_promise = |term: &TermId| {
            matches!(
                model.terms[*term],
                Term::Temporal(TemporalOp::Eventually, _) | Term::TemporalBinary(TemporalBinaryOp::Until, ..)
            )
        };
        let promise = model.reachable([command.formula]).into_iter().find(is_promise);
        if let Some(promise) = promise.filter(|_| command.kind == CommandKind::Check && milestones.is_empty()) {
            return Err(alnico_ir::CommandError { message: LIVENESS.into(), span: model.terms.span(promise) });
        }
        // The negated assertion comes last. In the `pre`, it would leave a check that passes without any run.
        let violation = initial.pop_if(|_| command.kind == CommandKind::Check && milestones.is_empty());
        let [initial, violation, invariant] =
            [initial, Vec::from_iter(violation), behaviour.invariants].map(|parts| model.conjoin(parts));
        Ok(Demands { initial, violation, invariant, milestones, actions: machine.actions })
    }

    /// For each variable that the formulas read ahead: itself, and guesses at its next values.
    fn forecasts(&mut self, formulas: Vec<TermId>) -> Vec<Vec<FieldId>> {
        let pass = &mut self.rules.pass;
        let reads = formulas.into_iter().flat_map(|formula| pass.reads.of(pass.model, formula).relations());
        let furthest = reads.filter(|(_, ahead)| *ahead > 0).into_grouping_map().max();
        let variables = self.variables.clone();
        let chain = |id: FieldId| {
            let further =
                (1..=*furthest.get(&Relation::Field(id))?).map(|ahead| self.twin(id, &"_next".repeat(ahead as usize)));
            Some([id].into_iter().chain(further.collect_vec()).collect())
        };
        variables.into_iter().filter_map(chain).collect()
    }

    /// After a step: holds the nearest guess to account, and makes a new one.
    fn advance(&mut self, chain: &[FieldId], used: &mut Vec<usize>) -> Vec<Statement> {
        let terms = chain.iter().map(|id| self.model().generate(Term::Field(*id))).collect_vec();
        let mut statements = vec![Statement::Assume(self.model().equal(terms[0], terms[1]))];
        statements
            .extend(chain[1..].iter().zip(&terms[2..]).map(|(guess, further)| Statement::Assign(*guess, *further)));
        let (model, furthest) = (self.model(), terms[terms.len() - 1]);
        let next = model.generate(Term::Prime(furthest));
        let name = Name::new(format!("guess_{}", model.fields[chain[chain.len() - 1]].name.text), Span::default());
        let rule = Rule { name, guard: model.conjoin(Vec::new()), effect: model.equal(next, next) };
        statements.push(Statement::Choice(vec![*used.push_mut(self.action(rule))]));
        statements
    }

    /// The statements, and what holds at their end if the milestones have been passed.
    fn lasso(
        &mut self,
        state: &[FieldId],
        milestones: &[Milestone],
        step: Vec<Statement>,
        start: &mut Vec<TermId>,
    ) -> (Vec<Statement>, TermId) {
        let same = state.iter().map(|id| {
            let [now, head] = [*id, self.twin(*id, "_loop")].map(|id| self.model().generate(Term::Field(id)));
            self.model().equal(now, head)
        });
        let same = same.collect();
        let is_head = self.model().conjoin(same);
        let yes =
            *self.yes.get_or_insert_with(|| self.rules.pass.model.add_sig("Yes", SigKind::TopLevel, Multiplicity::One));
        let (ty, yes) = (self.model().type_of(Relation::Sig(yes)), self.model().generate(Term::Sig(yes)));
        let (mut notes, mut is_set) = (Vec::new(), Vec::new());
        let looped = Milestone { condition: is_head, start: Start::default() };
        for (at, Milestone { condition, start: Start { parent, is_later } }) in
            [&looped].into_iter().chain(milestones).enumerate()
        {
            let (name, model) =
                (if at == 0 { "looped".into() } else { format!("seen{at}") }, &mut *self.rules.pass.model);
            let declare = |name: &String| {
                model.add_variable(
                    Name::new(name, Span::default()),
                    ty.clone(),
                    Bound::Of(Multiplicity::Lone, yes),
                    true,
                )
            };
            let flag = *self.added.entry(name).or_insert_with_key(declare);
            let value = model.generate(Term::Field(flag));
            // What happens in the loop happens again after everything else.
            let is_in_turn = parent.map(|parent| model.disjoin(vec![is_set[parent + 1], is_set[0]]));
            let condition = model.conjoin(is_in_turn.into_iter().chain([*condition]).collect());
            // To wait a state, it looks at its parent's flag before that may be set.
            let of_parent = parent.and_then(|parent| notes.iter().position(|(of, _)| *of == parent + 1));
            let place = of_parent.map(|place| place + usize::from(!is_later));
            notes.insert(
                place.unwrap_or(notes.len()),
                (at, Statement::If(condition, Box::new(Statement::Assign(flag, yes)))),
            );
            start.push(model.generate(Term::Test(Quantifier::No, value)));
            is_set.push(model.generate(Term::Test(Quantifier::Some, value)));
        }
        let round = notes.into_iter().map(|(_, note)| note).chain(step).collect();
        let is_closed = self.model().conjoin(vec![is_set[0], is_head]);
        (vec![Statement::Repeat(round), Statement::Assume(is_closed)], self.model().conjoin(is_set.split_off(1)))
    }

    /// Another variable with the same bound.
    fn twin(&mut self, id: FieldId, suffix: &str) -> FieldId {
        let model = &mut *self.rules.pass.model;
        *self.added.entry(format!("{}{suffix}", id.0)).or_insert_with(|| {
            let name = Name::new(format!("{}{suffix}", model.fields[id].name.text), Span::default());
            model.fields.push(alnico_ir::Field { name, ..model.fields[id].clone() })
        })
    }

    fn action(&mut self, rule: Rule) -> usize {
        let known =
            self.plans.actions.iter().position(|(other, _)| (other.guard, other.effect) == (rule.guard, rule.effect));
        known.unwrap_or_else(|| {
            let variables = self.read(vec![rule.guard, rule.effect]);
            self.plans.actions.push((rule, variables));
            self.plans.actions.len() - 1
        })
    }

    fn read(&mut self, terms: Vec<TermId>) -> Vec<FieldId> {
        let pass = &mut self.rules.pass;
        let reads = terms.into_iter().flat_map(|term| pass.reads.of(pass.model, term).relations());
        reads
            .filter_map(|(relation, _)| if let Relation::Field(id) = relation { Some(id) } else { None })
            .sorted()
            .dedup()
            .collect()
    }

    fn assumption(&mut self, formula: TermId) -> Option<Statement> {
        (self.model().terms[formula] != Term::Bool(true)).then_some(Statement::Assume(formula))
    }

    fn model(&mut self) -> &mut Model {
        self.rules.pass.model
    }
}

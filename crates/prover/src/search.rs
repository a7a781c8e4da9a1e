//! Guesses an invariant and tries to prove it, at growing sizes and with growing effort.

use std::fmt::Write;
use std::rc::Rc;

use alnico_ir::{Model, TermId};
use alnico_kernel::{Control, Limit};

use crate::conditions::{Cases, Condition, Consequences, Occasion};
use crate::decide::{Decider, Decision};
use crate::infer::{Inference, Inferred, Lemma, Sizes, candidates};
use crate::reading::{Reading, speaks_of_the_future};
use crate::system::{Claim, Extent, System};
use crate::{Obstacle, Subject, Task};

/// The sizes at which lemmas are sought. An ordered sort starts with one more, since its ends are special.
const FIRST_SIZE: usize = 3;
const LAST_SIZE: usize = 6;
const MAX_EFFORT: u32 = 5;

/// What came of trying to prove a check.
pub struct Attempt {
    /// `None` if it is proved.
    pub obstacle: Option<Obstacle>,
    /// The task's, with the terms below.
    pub model: Model,
    /// What the given lemmas and the assertion come to for one state or step, where they are about each.
    pub claims: Vec<(Subject, TermId)>,
    /// Those that were inferred.
    pub lemmas: Vec<TermId>,
    /// Whether the proof takes an SMT solver's word.
    pub needs_solver: bool,
    /// The conditions as SMT-LIB, if they were asked for and it came as far as having any.
    pub script: Option<String>,
}

struct Search<'a> {
    task: &'a Task<'a>,
    system: System,
    cases: Cases,
    decider: Decider<'a>,
    lemmas: Vec<Lemma>,
    /// For the claims and the present lemmas.
    conditions: Vec<Condition>,
    control: &'a Control,
}

pub fn prove(task: &Task, control: &Control) -> Attempt {
    let unproved = |obstacle| Attempt {
        obstacle: Some(obstacle),
        model: task.model.clone(),
        claims: Vec::new(),
        lemmas: Vec::new(),
        needs_solver: false,
        script: None,
    };
    attempt(task, control).unwrap_or_else(unproved)
}

fn attempt(task: &Task, control: &Control) -> Result<Attempt, Obstacle> {
    let mut reading = Reading::of(task)?;
    let infers = task.infers && reading.breaches.iter().any(|breach| !breach.is_initial);
    let candidates = if infers { candidates(&mut reading, task.choices) } else { Vec::new() };
    let mut system = System::new(task, &reading, &candidates, control)?;
    tracing::debug!(features = system.features.len(), size = system.logic.size(), "translated to first-order logic");
    let (cases, decider) = (Cases::of(&mut system), Decider::new(task.solver, control));
    let mut search = Search { task, system, cases, decider, lemmas: Vec::new(), conditions: Vec::new(), control };
    let outcome = if infers {
        search.infer_and_decide()
    } else {
        search.adopt(Vec::new(), &Consequences::default()).decide_from(0)
    };

    let is_proved = outcome.is_ok();
    let Reading { mut model, breaches, .. } = reading;
    let breach = breaches.last().expect("the assertion has one");
    let is_liveness = speaks_of_the_future(&model, if breach.is_initial { task.command.formula } else { breach.term });
    let obstacle = outcome.err().map(|obstacle| match (obstacle, search.system.omission.take()) {
        (obstacle @ (Obstacle::Stopped(_) | Obstacle::Error(_)), _) => obstacle,
        _ if is_liveness => Obstacle::Liveness,
        (obstacle, omission) => omission.unwrap_or(obstacle),
    });
    Ok(Attempt {
        obstacle,
        claims: breaches.iter().filter(|it| !it.is_initial).map(|it| (it.subject, model.negation(it.term))).collect(),
        lemmas: search.lemmas.iter().map(|lemma| lemma.term(&search.system, &mut model)).collect(),
        needs_solver: search.conditions.iter().any(|condition| search.decider.needs_solver(condition)),
        script: (task.wants_script && (is_proved || !search.conditions.is_empty())).then(|| search.script()),
        model,
    })
}

impl Search<'_> {
    fn infer_and_decide(&mut self) -> Result<(), Obstacle> {
        let first_size = |(sort, &sig)| match self.task.kept.contains(&sig) {
            true => (self.task.sizes.sigs[sig].atoms as usize).clamp(1, 2 * LAST_SIZE),
            false => FIRST_SIZE + usize::from(self.system.logic.order_on(sort).is_some()),
        };
        let sizes = Rc::new(self.system.kinds.sigs.iter().map(first_size).collect());
        let mut inference = match Inference::new(&mut self.system, sizes, self.control) {
            Err(Limit::Work) => {
                return self.adopt(Vec::new(), &Consequences::default()).decide_from(0).map_err(without_invariant);
            }
            inference => inference?,
        };
        let mut effort = 0;
        loop {
            let lemmas = match inference.run(&mut self.system)? {
                Inferred::Lemmas(lemmas) => lemmas,
                Inferred::Broken(claim) => return Err(Obstacle::Broken(self.system.claims[claim].subject)),
                Inferred::Nothing => return Err(Obstacle::NoInvariant),
            };
            effort = if lemmas == self.lemmas && !self.conditions.is_empty() { effort + 1 } else { 0 };
            let Some((_, decision)) = self.adopt(lemmas, &inference.consequences()?).first_unproved(effort)? else {
                return Ok(());
            };
            let resized =
                self.grown(inference.sizes(), &decision).map(|sizes| inference.resize(&mut self.system, sizes));
            match resized {
                Some(Ok(())) if effort <= 1 || matches!(decision, Decision::Fails(_)) => {}
                Some(Err(limit)) if limit != Limit::Work => return Err(limit.into()),
                _ => return self.decide_from(effort).map_err(without_invariant),
            }
        }
    }

    /// Sizes at which the condition might fail. `None` if they cannot grow.
    fn grown(&self, sizes: &Sizes, decision: &Decision) -> Option<Sizes> {
        let grown = sizes.iter().map(|(sort, &size)| {
            let is_too_small = !matches!(decision, Decision::Fails(needed) if needed[sort.0 as usize] <= size);
            let may_grow = sort.0 > 0 && size < LAST_SIZE && !self.task.kept.contains(&self.system.kinds.sigs[sort]);
            size + usize::from(is_too_small && may_grow)
        });
        Some(Rc::new(grown.collect())).filter(|grown| grown != sizes)
    }

    fn adopt(&mut self, lemmas: Vec<Lemma>, consequences: &Consequences) -> &mut Self {
        let mut claims = self.system.claims.clone();
        for (position, lemma) in lemmas.iter().enumerate() {
            let formula = lemma.formula(&mut self.system);
            claims.push(Claim { subject: Subject::Inferred(position), formula, extent: Extent::EveryState });
        }
        (self.conditions, self.lemmas) = (self.cases.conditions(&mut self.system, &claims, consequences), lemmas);
        self
    }

    fn decide_from(&mut self, mut effort: u32) -> Result<(), Obstacle> {
        while let Some((position, decision)) = self.first_unproved(effort)? {
            let condition = &self.conditions[position];
            effort += 1;
            return Err(match decision {
                Decision::Fails(_) => Obstacle::NotInductive(condition.subject),
                _ if self.task.solver.is_none() && self.decider.needs_solver(condition) => Obstacle::NeedsSolver,
                Decision::Open if effort <= MAX_EFFORT => continue,
                _ => Obstacle::Undecided(condition.subject),
            });
        }
        Ok(())
    }

    fn first_unproved(&mut self, effort: u32) -> Result<Option<(usize, Decision)>, Limit> {
        for (position, condition) in self.conditions.iter().enumerate() {
            match self.decider.decide(&mut self.system, condition, effort)? {
                Decision::Holds => {}
                decision => return Ok(Some((position, decision))),
            }
        }
        Ok(None)
    }

    fn script(&mut self) -> String {
        let mut text = String::new();
        for (number, condition) in self.conditions.iter().enumerate() {
            let subject = match condition.subject {
                Subject::Assertion => "The assertion".to_owned(),
                Subject::Lemma(position) => format!("Given lemma {}", position + 1),
                Subject::Inferred(position) => format!("Inferred lemma {}", position + 1),
            };
            let place = match condition.occasion {
                Occasion::FirstState => "at first".to_owned(),
                Occasion::Step(kind) => format!("after a step of kind {}", kind + 1),
                Occasion::Consequence => "wherever the lemmas do".to_owned(),
            };
            text += if number > 0 { "(reset)\n" } else { "" };
            _ = writeln!(text, "\n; Condition {} of {}: {subject} holds {place}.", number + 1, self.conditions.len());
            text += &self.decider.script(&mut self.system, condition);
        }
        text
    }
}

/// Where inferred lemmas are not inductive, it is the inference that has failed.
fn without_invariant(obstacle: Obstacle) -> Obstacle {
    if let Obstacle::NotInductive(_) = obstacle { Obstacle::NoInvariant } else { obstacle }
}

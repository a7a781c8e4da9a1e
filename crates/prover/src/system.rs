//! A check as a first-order transition system, with the claims to prove of it.

use alnico_ir::{Arena, ArithmeticOp, Behaviour, Model, SigId, TemporalBinaryOp, TemporalOp, Term, TermId};
use alnico_kernel::Control;
use alnico_kernel::logic::{Ref, Unscoped};

use crate::infer::{Candidate, Feature};
use crate::logic::{Formula, Logic, Sort};
use crate::reading::Reading;
use crate::translate::{Kinds, Translated, Translator};
use crate::{Obstacle, Subject, Task};

pub struct System {
    pub logic: Logic,
    pub kinds: Kinds,
    /// That the variable 0 of a sort is an atom of its signature.
    pub memberships: Arena<Sort, Formula>,
    pub initial: Vec<Formula>,
    /// About one state, and true in each.
    pub invariants: Vec<Formula>,
    /// True in each state that has a next.
    pub steps: Vec<Formula>,
    /// See [`crate::translate::Standing::widths`].
    pub widths: Vec<Formula>,
    pub claims: Vec<Claim>,
    /// What lemmas may be made of.
    pub features: Vec<Feature>,
    /// The first assumption that was left out, since it could not be translated.
    pub omission: Option<Obstacle>,
}

/// Something to prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub subject: Subject,
    pub formula: Formula,
    pub extent: Extent,
}

/// Where a claim is to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    FirstState,
    EveryState,
    EveryStep,
}

/// The assumptions in the core logic.
#[derive(Default)]
struct Assumed {
    initial: Vec<Ref>,
    always: Vec<Ref>,
    steps: Vec<Ref>,
}

impl System {
    pub fn new(task: &Task, reading: &Reading, candidates: &[Candidate], control: &Control) -> Translated<System> {
        let model = &reading.model;
        let mut unscoped = Unscoped::new(model, task.sizes, task.semantics, control);
        let (declarations, mut assumed) = (unscoped.declarations()?, Assumed::default());
        assumed.initial.push(unscoped.freeze(&[&reading.facts.frozen[..], &reading.premises.frozen].concat())?);
        assumed.add(model, &reading.facts, |term| Ok(unscoped.definitely(term, &[])?))?;
        // A number fits at a larger width, but a division by zero stays undefined, and then the assertion does not hold.
        let mut of_goal =
            |term| Ok(if divides(model, term) { unscoped.possibly(term)? } else { unscoped.definitely(term, &[])? });
        assumed.add(model, &reading.premises, &mut of_goal)?;
        let breaches = reading.breaches.iter().map(|breach| of_goal(breach.term)).collect::<Translated<Vec<_>>>()?;
        if let Some(span) = unscoped.cut_off_call() {
            return Err(Obstacle::Untranslatable { what: "a recursive call".to_owned(), span });
        }
        let lower = |candidate: &Candidate| unscoped.definitely(candidate.term, &candidate.parameters).ok();
        let lowered: Vec<_> = candidates.iter().map(lower).collect();

        let mut translator = Translator::new(task, model, (&unscoped, &declarations), control);
        let mut claims = Vec::new();
        for (breach, node) in reading.breaches.iter().zip(breaches) {
            let holds = !translator.formula(node)?;
            // A claim that is plainly true still gets its condition.
            for formula in if holds == Formula::TRUE { vec![holds] } else { translator.logic.conjuncts(holds) } {
                let extent = match translator.logic.looks_ahead(formula) {
                    _ if breach.is_initial => Extent::FirstState,
                    true => Extent::EveryStep,
                    false => Extent::EveryState,
                };
                claims.push(Claim { subject: breach.subject, formula, extent });
            }
        }
        let (core, mut omission) = (unscoped.logic(), None);
        let always = [translator.declared(), core.conjuncts(&assumed.always)].concat();
        let mut initial = translate_all(&mut translator, &core.conjuncts(&assumed.initial), &mut omission)?;
        let mut always = translate_all(&mut translator, &always, &mut omission)?;
        let mut steps = translate_all(&mut translator, &core.conjuncts(&assumed.steps), &mut omission)?;
        // The last state of a finite run takes no step, so there a step's guards need not hold.
        if task.command.is_lasso() {
            always.append(&mut steps);
        }
        translator.state_hierarchy();
        for &sig in task.kept.iter().filter(|&&sig| sig != SigId::STRING) {
            translator.keep(sig);
        }
        let features = Feature::all(&mut translator, model, candidates.iter().zip(lowered))?;
        let memberships = translator.memberships().into_iter().collect();

        let Translator { mut logic, kinds, standing, .. } = translator;
        initial.extend(standing.initial);
        always.extend(standing.always);
        let [initial, always, mut steps] = [initial, always, steps].map(|formulas| {
            let all = logic.and(formulas);
            logic.conjuncts(all)
        });
        let (onward, mut invariants): (Vec<_>, Vec<_>) = always.into_iter().partition(|&it| logic.looks_ahead(it));
        steps.extend(onward);
        let (lasting, initial): (Vec<_>, _) = initial.into_iter().partition(|&it| logic.facts(it).ahead.is_none());
        invariants.extend(lasting);
        Ok(System {
            logic,
            kinds,
            memberships,
            initial,
            invariants,
            steps,
            widths: standing.widths,
            claims,
            features,
            omission,
        })
    }

    /// What holds of any two successive states.
    pub fn transition(&mut self) -> Vec<Formula> {
        let next = self.invariants.iter().map(|&invariant| self.logic.shifted(invariant));
        next.chain(self.steps.iter().copied()).collect()
    }
}

impl Assumed {
    fn add(
        &mut self,
        model: &Model,
        behaviour: &Behaviour,
        mut lower: impl FnMut(TermId) -> Translated<Ref>,
    ) -> Translated<()> {
        let others = behaviour.others.iter().filter(|&&term| !promises_an_event(model, term));
        for &term in behaviour.initial.iter().chain(others) {
            self.initial.push(lower(term)?);
        }
        for &term in &behaviour.invariants {
            self.always.push(lower(term)?);
        }
        for &term in &behaviour.steps {
            self.steps.push(lower(term)?);
        }
        Ok(())
    }
}

/// Leaving out an assumption is safe, so one that cannot be translated is only noted.
fn translate_all(
    translator: &mut Translator,
    nodes: &[Ref],
    omission: &mut Option<Obstacle>,
) -> Translated<Vec<Formula>> {
    let mut formulas = Vec::new();
    for &node in nodes {
        match translator.formula(node) {
            Ok(formula) => formulas.push(formula),
            Err(refusal @ Obstacle::Untranslatable { .. }) => _ = omission.get_or_insert(refusal),
            Err(other) => return Err(other),
        }
    }
    Ok(formulas)
}

fn divides(model: &Model, term: TermId) -> bool {
    let is_division =
        |part| matches!(model.terms[part], Term::Arithmetic(ArithmeticOp::Divide | ArithmeticOp::Remainder, ..));
    model.reachable([term]).into_iter().any(is_division)
}

/// As fairness does, which no invariant can use.
fn promises_an_event(model: &Model, term: TermId) -> bool {
    model.reachable([term]).into_iter().any(|part| {
        matches!(
            model.terms[part],
            Term::Temporal(TemporalOp::Eventually, _) | Term::TemporalBinary(TemporalBinaryOp::Until, ..)
        )
    })
}

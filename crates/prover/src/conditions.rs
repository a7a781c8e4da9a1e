//! The conditions under which some claims are an inductive invariant, each as formulas that must contradict each other.

use alnico_ir::with_stack;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Subject;
use crate::logic::{Definitions, Formula, Logic, Meaning, Node, SymbolId, TermNode};
use crate::system::{Claim, Extent, System};

/// A step is split into no more cases than this.
const MAX_CASES: usize = 48;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub subject: Subject,
    pub occasion: Occasion,
    pub assumptions: Vec<Formula>,
    /// The negation of what is to follow.
    pub denial: Formula,
}

/// For the positions of some stated claims, the inferred lemmas that each is to follow from without induction.
pub type Consequences = FxHashMap<usize, Vec<usize>>;

/// Where a condition shows that its claim holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Occasion {
    FirstState,
    /// After a step of this kind, from 0.
    Step(usize),
    /// Wherever the lemmas do.
    Consequence,
}

/// Some formulas, with the predicates that they define replaced by their definitions.
pub struct Case {
    formulas: Vec<Formula>,
    /// To be expanded one after another.
    definitions: Vec<Definitions>,
}

/// The first states and the kinds of step.
pub struct Cases {
    start: Case,
    steps: Vec<Case>,
}

impl Condition {
    pub fn formulas(&self) -> Vec<Formula> {
        [self.denial].into_iter().chain(self.assumptions.iter().copied()).collect()
    }
}

impl Cases {
    pub fn of(system: &mut System) -> Cases {
        let start = Case::new(&mut system.logic, [&system.initial[..], &system.invariants].concat(), 0);
        let transition = system.transition();
        let mut cases = Vec::new();
        split(&mut system.logic, transition, MAX_CASES, &mut cases);
        Cases { start, steps: cases.into_iter().map(|formulas| Case::new(&mut system.logic, formulas, 1)).collect() }
    }

    /// Where all these hold, so does each claim in all of its extent.
    pub fn conditions(&self, system: &mut System, claims: &[Claim], consequences: &Consequences) -> Vec<Condition> {
        let of_extent = |extent, claims: &[Claim]| {
            claims.iter().filter(|it| it.extent == extent).map(|it| it.formula).collect_vec()
        };
        let (lasting, transition) = (of_extent(Extent::EveryState, claims), system.transition());
        let (logic, mut conditions) = (&mut system.logic, Vec::new());
        let mut known_in_a_step = [&system.invariants[..], &lasting].concat();
        let anywhere = Case { formulas: system.invariants.clone(), definitions: Vec::new() };
        // Once a given lemma has its conditions, those of later claims may build on it, in the same state.
        let mut shown_at_first = Vec::new();
        for (position, &Claim { subject, formula, extent }) in claims.iter().enumerate() {
            let mut add = |logic: &mut Logic, occasion, given: &[Formula], formula: Formula| {
                let case = match occasion {
                    Occasion::FirstState => &self.start,
                    Occasion::Step(kind) => &self.steps[kind],
                    Occasion::Consequence => &anywhere,
                };
                let (assumptions, denial) = case.apply(logic, given, !formula);
                for denial in ways(logic, denial) {
                    conditions.push(Condition { subject, occasion, assumptions: assumptions.clone(), denial });
                }
            };
            match extent {
                // Only infinite traces have such a claim and steps, so the first state has a next.
                Extent::FirstState => {
                    let lemmas = claims[..position].iter().filter(|it| it.subject != subject).copied().collect_vec();
                    add(
                        logic,
                        Occasion::FirstState,
                        &[&transition[..], &lasting, &of_extent(extent, &lemmas)].concat(),
                        formula,
                    );
                    continue;
                }
                Extent::EveryState if let Some(needed) = consequences.get(&position) => {
                    let lemmas =
                        claims.iter().filter(|it| matches!(it.subject, Subject::Inferred(at) if needed.contains(&at)));
                    add(logic, Occasion::Consequence, &lemmas.map(|lemma| lemma.formula).collect_vec(), formula);
                    continue;
                }
                Extent::EveryState => add(logic, Occasion::FirstState, &shown_at_first, formula),
                Extent::EveryStep => {}
            }
            let after = if extent == Extent::EveryState { logic.shifted(formula) } else { formula };
            for case in 0..self.steps.len() {
                add(logic, Occasion::Step(case), &known_in_a_step, after);
            }
            if extent == Extent::EveryState && matches!(subject, Subject::Lemma(_)) {
                shown_at_first.push(formula);
                known_in_a_step.push(after);
            }
        }
        conditions
    }
}

impl Case {
    /// Looks for definitions of the predicates that are read this many states ahead, in terms of earlier ones.
    fn new(logic: &mut Logic, mut formulas: Vec<Formula>, ahead: u32) -> Case {
        let mut definitions = Vec::new();
        loop {
            formulas = formulas.into_iter().flat_map(|formula| logic.conjuncts(formula)).unique().collect();
            let found: Definitions = formulas.iter().filter_map(|&formula| definition(logic, formula, ahead)).collect();
            if found.is_empty() {
                return Case { formulas, definitions };
            }
            formulas = logic.expanded(&formulas, &found);
            definitions.push(found);
        }
    }

    fn apply(&self, logic: &mut Logic, given: &[Formula], denial: Formula) -> (Vec<Formula>, Formula) {
        let mut formulas = [given, &[denial]].concat();
        for definitions in &self.definitions {
            formulas = logic.expanded(&formulas, definitions);
        }
        let denial = formulas.pop().expect("it was put there");
        let assumptions = self.formulas.iter().chain(&formulas).flat_map(|&formula| logic.conjuncts(formula));
        (assumptions.unique().collect(), denial)
    }
}

/// Formulas of which one holds exactly where the denial does. An equation between closures has a different proof in
/// each direction, so it is split.
fn ways(logic: &mut Logic, denial: Formula) -> Vec<Formula> {
    let is_closure = |symbol| matches!(logic.symbols[symbol].meaning, Meaning::Closure { .. });
    if !logic.symbols_in(&[denial]).into_iter().any(is_closure) {
        return vec![denial];
    }
    let (variables, mut conjuncts) = logic.prenex(denial);
    let Some(position) = conjuncts.iter().position(|&conjunct| matches!(logic[conjunct], Node::Iff(..))) else {
        return vec![denial];
    };
    let equation = conjuncts.swap_remove(position);
    let Node::Iff(left, right) = logic[equation] else { unreachable!("it was found as one") };
    let way = |is_false| {
        let sides = [left.negated_if(is_false), right.negated_if(is_false != equation.is_negated())];
        let body = logic.and(conjuncts.iter().copied().chain(sides));
        logic.for_some(&variables, body)
    };
    [false, true].map(way).into()
}

/// Names the witnesses of a step, and splits it where each alternative says something of the next state.
fn split(logic: &mut Logic, mut pending: Vec<Formula>, room: usize, cases: &mut Vec<Vec<Formula>>) {
    let mut formulas = Vec::new();
    while let Some(formula) = pending.pop() {
        if let Some((variable, body)) = logic.as_existential(formula).filter(|_| logic.looks_ahead(formula)) {
            let witness = logic.constant(&logic.sorts[variable.sort].to_lowercase(), variable.sort);
            pending.push(logic.substitute(body, &[(variable, witness)]));
        } else if let conjuncts @ ([] | [_, _, ..]) = &logic.conjuncts(formula)[..] {
            pending.extend(conjuncts);
        } else {
            formulas.push(formula);
        }
    }
    let is_choice = |&position: &usize| {
        let choices = logic.disjuncts(formulas[position]);
        (2..=room).contains(&choices.len()) && choices.iter().all(|&choice| defines_something(logic, choice))
    };
    let Some(position) = (0..formulas.len()).filter(is_choice).max_by_key(|&at| logic.facts(formulas[at]).cost) else {
        return cases.push(formulas);
    };
    let (choices, limit) = (logic.disjuncts(formulas.swap_remove(position)), cases.len() + room);
    for (done, &choice) in choices.iter().enumerate() {
        let room = limit - cases.len() - (choices.len() - done - 1);
        with_stack(|| split(logic, [&formulas[..], &[choice]].concat(), room, cases));
    }
}

/// Whether it has an equation for the next state, under nothing but connectives and existential quantifiers.
fn defines_something(logic: &Logic, formula: Formula) -> bool {
    let (mut pending, mut seen) = (vec![formula], FxHashSet::default());
    while let Some(part) = pending.pop() {
        match (&logic[part], part.is_negated()) {
            _ if !logic.looks_ahead(part) || !seen.insert(part) => {}
            (Node::And(parts), negated) => pending.extend(parts.iter().map(|part| part.negated_if(negated))),
            (&Node::Exists(_, body), false) => pending.push(body),
            _ if matches!(logic[under_universals(logic, part)], Node::Iff(..)) => return true,
            _ => {}
        }
    }
    false
}

fn under_universals(logic: &Logic, mut formula: Formula) -> Formula {
    while let Some((_, body)) = logic.as_existential(!formula) {
        formula = !body;
    }
    formula
}

/// Reads a closed formula as `all x, y | p(x, y) iff definition`.
fn definition(logic: &mut Logic, formula: Formula, ahead: u32) -> Option<(SymbolId, Formula)> {
    let body = under_universals(logic, formula);
    let readings = match logic[body] {
        Node::Iff(left, right) => vec![(left, right), (right, left)],
        _ => vec![(body.unsigned(), Formula::TRUE)],
    };
    readings.into_iter().find_map(|(atom, value)| {
        let Node::Holds(predicate, arguments) = logic[atom].clone() else { return None };
        let symbol = &logic.symbols[predicate];
        let as_variable = |&term| if let TermNode::Variable(variable) = logic[term] { Some(variable) } else { None };
        let variables: Vec<_> = arguments.iter().map(as_variable).collect::<Option<_>>()?;
        let is_definition = symbol.meaning == Meaning::Free
            && symbol.ahead == Some(ahead)
            && logic.facts(value).ahead < Some(ahead)
            && variables.iter().all_unique()
            && variables.len() == logic.facts(body).free.len();
        let parameters = is_definition.then(|| symbol.parameters())?;
        let renaming = variables.into_iter().zip(logic.variables(&parameters)).collect_vec();
        Some((predicate, logic.substitute(value.negated_if(body.is_negated()), &renaming)))
    })
}

//! What a program means, by running it on every state. It shares nothing with the front end.

use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};

use super::generate::{Body, Case, Expr, Formula, Set, Size, Statement};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    /// `P.f` and `Q.f`.
    f: [Set; 2],
    cells: Vec<Set>,
}

type States = BTreeSet<State>;

#[derive(Clone, Copy)]
enum Binding {
    Cell(usize, Size),
    Value(Set),
}

struct Frame {
    bindings: Vec<Binding>,
    entry: State,
}

/// The count and whether it is exact; `None` for no bound.
pub type Bound = Option<(u32, bool)>;

struct Interpreter<'c> {
    case: &'c Case,
    bound: Bound,
}

pub fn has_counterexample(case: &Case, bound: Bound) -> bool {
    let bindings: Vec<Binding> = case.sizes.iter().enumerate().map(|(cell, size)| Binding::Cell(cell, *size)).collect();
    iproduct!(values(Size::Lone), values(Size::Lone), values(case.sizes[0]), values(case.sizes[1])).any(
        |(p, q, x0, x1)| {
            let first = State { f: [p, q], cells: vec![x0, x1] };
            let frame = Frame { bindings: bindings.clone(), entry: first.clone() };
            frame.holds(&case.pre, &first, &first)
                && (Interpreter { case, bound }.run(&case.program, &frame, [first.clone()].into()).iter())
                    .any(|last| !frame.holds(&case.post, &first, last))
        },
    )
}

fn values(size: Size) -> impl Iterator<Item = Set> + Clone {
    [1..3, 0..3, 0..4][size as usize].clone()
}

impl Frame {
    fn value(&self, expr: &Expr, now: &State, next: &State) -> Set {
        let read = |variable: usize, state: &State| match self.bindings[variable] {
            Binding::Cell(cell, _) => state.cells[cell],
            Binding::Value(value) => value,
        };
        let image = |set: &Expr, state: &State| {
            (0..2).filter(|atom| self.value(set, now, next) >> atom & 1 == 1).fold(0, |all, atom| all | state.f[atom])
        };
        match expr {
            Expr::Constant(set) => *set,
            Expr::Variable(variable, is_primed) => read(*variable, if *is_primed { next } else { now }),
            Expr::Entry(variable) => read(*variable, &self.entry),
            Expr::Union(parts) => self.value(&parts[0], now, next) | self.value(&parts[1], now, next),
            Expr::Difference(parts) => self.value(&parts[0], now, next) & !self.value(&parts[1], now, next),
            Expr::Image(set, _) => image(set, now),
            Expr::LastImage(set) => image(set, next),
        }
    }

    fn holds(&self, formula: &Formula, now: &State, next: &State) -> bool {
        match formula {
            Formula::Equal(left, right) => self.value(left, now, next) == self.value(right, now, next),
            Formula::In(left, right) => self.value(left, now, next) & !self.value(right, now, next) == 0,
            Formula::Not(formula) => !self.holds(formula, now, next),
            Formula::And(parts) => parts.iter().all(|part| self.holds(part, now, next)),
        }
    }

    fn select(&self, states: &States, formula: &Formula, truth: bool) -> States {
        states.iter().filter(|state| self.holds(formula, state, state) == truth).cloned().collect()
    }
}

impl Interpreter<'_> {
    fn run(&self, statement: &Statement, frame: &Frame, states: States) -> States {
        match statement {
            Statement::Skip => states,
            Statement::Test(formula) => frame.select(&states, formula, true),
            Statement::Assign(variable, value) => {
                let Binding::Cell(cell, size) = frame.bindings[*variable] else { unreachable!() };
                let assign = |mut state: State| {
                    state.cells[cell] = frame.value(value, &state, &state);
                    values(size).contains(&state.cells[cell]).then_some(state)
                };
                states.into_iter().filter_map(assign).collect()
            }
            Statement::AssignField(row, value) => {
                let assign = |mut state: State| {
                    let (rows, value) =
                        (frame.value(&Expr::Variable(*row, false), &state, &state), frame.value(value, &state, &state));
                    (0..2).filter(|atom| rows >> atom & 1 == 1).for_each(|atom| state.f[atom] = value);
                    (!state.f.contains(&3)).then_some(state)
                };
                states.into_iter().filter_map(assign).collect()
            }
            Statement::Invoke(callee, arguments) => {
                states.iter().flat_map(|state| self.invoke(*callee, arguments, frame, state)).collect()
            }
            Statement::Sequence(parts) => self.run(&parts[1], frame, self.run(&parts[0], frame, states)),
            Statement::Choice(parts) => {
                &self.run(&parts[0], frame, states.clone()) | &self.run(&parts[1], frame, states)
            }
            Statement::If(condition, parts) => {
                let branch =
                    |truth: bool| self.run(&parts[usize::from(!truth)], frame, frame.select(&states, condition, truth));
                &branch(true) | &branch(false)
            }
            Statement::While(condition, body) => {
                let reached =
                    self.iterate(states, false, |states| self.run(body, frame, frame.select(&states, condition, true)));
                frame.select(&reached, condition, false)
            }
            Statement::Star(body) => {
                self.iterate(states, self.bound.is_some_and(|bound| bound.1), |states| self.run(body, frame, states))
            }
        }
    }

    fn iterate(&self, mut states: States, is_exact: bool, step: impl Fn(States) -> States) -> States {
        for _ in 0..self.bound.map_or(u32::MAX, |bound| bound.0) {
            let next = if is_exact { step(states.clone()) } else { &states | &step(states.clone()) };
            if std::mem::replace(&mut states, next) == states {
                break;
            }
        }
        states
    }

    fn invoke(&self, callee: usize, arguments: &[Expr], caller: &Frame, state: &State) -> States {
        let routine = &self.case.routines[callee];
        let bind = |(argument, is_written): (&Expr, bool)| match argument {
            Expr::Variable(variable, _) if is_written => caller.bindings[*variable],
            _ => Binding::Value(caller.value(argument, state, state)),
        };
        let bindings: Vec<Binding> = arguments.iter().zip(routine.is_written).map(bind).collect();
        match &routine.body {
            Body::Action(pre, post) => {
                let frame = Frame { bindings, entry: state.clone() };
                let mut candidates = vec![state.clone()];
                for binding in &frame.bindings {
                    let Binding::Cell(cell, size) = *binding else { continue };
                    let set = |(mut next, value): (State, Set)| {
                        next.cells[cell] = value;
                        next
                    };
                    candidates = iproduct!(candidates, values(size)).map(set).collect();
                }
                candidates
                    .into_iter()
                    .filter(|next| frame.holds(pre, state, state) && frame.holds(post, state, next))
                    .collect()
            }
            Body::Program(local, body) => {
                let size = local.unwrap_or(Size::One);
                let run = |value| {
                    let entry = State { cells: [&state.cells[..], &[value]].concat(), ..*state };
                    let frame =
                        Frame { bindings: [&bindings[..], &[Binding::Cell(state.cells.len(), size)]].concat(), entry };
                    self.run(body, &frame, [frame.entry.clone()].into())
                };
                values(size).flat_map(run).update(|last| last.cells.truncate(state.cells.len())).collect()
            }
        }
    }
}

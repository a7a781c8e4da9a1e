//! The unbounded reading: a state is a visit to a loop head, and a step is all that happens until the next.
//!
//! What comes before the first head is part of the initial condition, and what comes after the last is part of the end
//! condition. So a program with one loop has no program counter, and its state is just the slots that the loop needs.

use alnico_ir::{Action, CommandError, CompareOp, FieldId, Machine, Name, Relation, Span, Steps, Term, TermId, Time};

use super::execution::{Execution, Flow, Loops};
use super::liveness;
use crate::Narrator;
use crate::flat::{LoopId, Node, Origin, SlotId};
use crate::terms::or_empty;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Segment {
    /// From the start to a head.
    First,
    /// From a head to a head.
    Middle,
    /// From a head to the end.
    Last,
}

/// Executes the whole program once, for the runs of one segment.
struct Cutting<'c> {
    segment: Segment,
    /// The runs that are at each loop head when the segment starts.
    heads: &'c [Flow],
    /// The runs that end the segment, by the index of their head.
    arrivals: Vec<(usize, Flow)>,
}

/// A slot that is part of the state.
struct Register {
    slot: SlotId,
    field: FieldId,
    term: TermId,
}

pub(super) fn lower(execution: &mut Execution) -> Result<(TermId, Time, Narrator), CommandError> {
    let flat = execution.flat;
    let liveness = liveness::analyse(&execution.model, flat);
    execution.chooses_per_state = true;
    let mut registers = Vec::new();
    for (id, slot) in flat.slots.iter().filter(|(id, _)| liveness.live.contains(id) && liveness.written.contains(id)) {
        // A local that has not begun is empty.
        let bound = if slot.origin == Origin::Local { or_empty(&slot.bound) } else { slot.bound.clone() };
        let (field, term) = execution.slot_relation(id, slot.name.clone(), bound);
        registers.push(Register { slot: id, field, term });
    }

    execution.chooses_per_state = false;
    let is_first_value = |slot| !liveness.written_outside_loops.contains(&slot) && !liveness.remembered.contains(&slot);
    let start = execution.start(|slot| {
        registers.iter().find(|register| register.slot == slot && is_first_value(slot)).map(|register| register.term)
    });
    let (mut arrivals, finished) = Cutting::execute(execution, Segment::First, &[], start.clone())?;
    // A run that meets no loop needs a point of its own.
    let has_shortcut = !execution.is_dead(&finished);
    arrivals.push((flat.loops.len(), finished));
    let points = flat.loops.len() + usize::from(has_shortcut);
    execution.chooses_per_state = true;
    let counters: Vec<_> =
        (0..points).filter(|_| points > 1).map(|point| execution.boolean(format!("at#{point}"))).collect();
    let init = arrive(execution, arrivals, &registers, &counters, false).0;
    let first_log = std::mem::take(&mut execution.log);

    let mut state = start.clone();
    for register in registers.iter() {
        state.values[register.slot] = register.term;
    }
    let at = |point: usize| Flow { path: counters.get(point).map_or(start.path, |counter| counter.1), ..state.clone() };
    let heads: Vec<Flow> = (0..points).map(at).collect();
    let nowhere = Flow { path: execution.model.any_of([]), ..state.clone() };
    let (arrivals, _) = Cutting::execute(execution, Segment::Middle, &heads, nowhere.clone())?;
    let (step, constant) = arrive(execution, arrivals, &registers, &counters, true);
    for field in constant {
        execution.model.fields[field].is_var = false;
    }
    let middle_log = std::mem::take(&mut execution.log);

    execution.chooses_per_state = false;
    let (_, finished) = Cutting::execute(execution, Segment::Last, &heads, nowhere)?;
    let last = execution.merge([finished].into_iter().chain(heads.get(flat.loops.len()).cloned()).collect());
    let post = flat.post.map(|post| execution.evaluate(post, &start.values, &last.values));
    let fails = post.map(|post| execution.model.negation(post));
    let end = execution.conclude([last.path].into_iter().chain(fails));

    let changes =
        execution.new_fields().filter(|&field| execution.model.fields[field].is_var).map(Relation::Field).collect();
    let action = Action { name: Name::new("iteration", Span::default()), parameters: Vec::new(), body: step, changes };
    execution.model.machine = Some(Machine { init, actions: vec![action] });
    let logs = [first_log, middle_log, std::mem::take(&mut execution.log)];
    Ok((init, Time::Run { step, end, steps: Steps { min: 1, max: None } }, Narrator::new(execution, logs, post)))
}

/// The formula that the state, or the next one, is that of some arrival; and the registers that no arrival changes.
fn arrive(
    execution: &mut Execution,
    arrivals: Vec<(usize, Flow)>,
    registers: &[Register],
    counters: &[(TermId, TermId)],
    is_next: bool,
) -> (TermId, Vec<FieldId>) {
    if arrivals.is_empty() {
        let never = execution.model.any_of([]);
        return (execution.conclude([never]), Vec::new());
    }
    let mut equations = Vec::new();
    for (point, &(counter, _)) in counters.iter().enumerate() {
        let is_here = execution.model.any_of(arrivals.iter().filter(|(at, _)| *at == point).map(|(_, flow)| flow.path));
        equations.push((counter, execution.as_relation(is_here)));
    }
    let merged = execution.merge(arrivals.into_iter().map(|(_, flow)| flow).collect());
    let (kept, changed): (Vec<_>, Vec<_>) =
        registers.iter().partition(|register| merged.values[register.slot] == register.term);
    equations.extend(changed.iter().map(|register| (register.term, merged.values[register.slot])));
    let mut parts = vec![merged.path];
    for (relation, value) in equations {
        let relation = if is_next { execution.model.generate(Term::Prime(relation)) } else { relation };
        parts.push(execution.model.generate(Term::Compare(CompareOp::Equal, relation, value)));
    }
    (execution.conclude(parts), kept.iter().map(|register| register.field).collect())
}

impl Cutting<'_> {
    /// The runs that come to a head, and those that come to the end.
    fn execute(
        execution: &mut Execution,
        segment: Segment,
        heads: &[Flow],
        start: Flow,
    ) -> Result<(Vec<(usize, Flow)>, Flow), CommandError> {
        let mut cutting = Cutting { segment, heads, arrivals: Vec::new() };
        let finished = execution.run(&execution.flat.body, start, &mut cutting)?;
        Ok((cutting.arrivals, finished))
    }
}

impl Loops for Cutting<'_> {
    fn run(
        &mut self,
        execution: &mut Execution,
        id: LoopId,
        condition: Option<TermId>,
        body: &Node,
        flow: Flow,
    ) -> Result<Flow, CommandError> {
        let point = id.0 as usize;
        let nowhere = Flow { path: execution.model.any_of([]), ..flow.clone() };
        self.arrivals.push((point, flow));
        let Some(mut head) = self.heads.get(point).cloned() else { return Ok(nowhere) };
        if self.segment == Segment::Last {
            if condition.is_some() {
                execution.split(&mut head, condition);
            }
            return Ok(head);
        }
        let may_leave = execution.flat.loops[id].may_loop_after;
        let onward =
            if may_leave || condition.is_some() { execution.split(&mut head, condition) } else { head.clone() };
        let again = execution.iterate(id, body, onward, self)?;
        self.arrivals.push((point, again));
        Ok(if may_leave { head } else { nowhere })
    }
}

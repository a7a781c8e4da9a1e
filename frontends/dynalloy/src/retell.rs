//! A trace told as an execution of the program.

use std::collections::BTreeMap;

use alnico_eval::{Env, Evaluator};
use alnico_ir::{Arena, Blame, FieldId, Moment, NamedValue, Relation, Retelling, Step, TermId, TupleSet};
use rustc_hash::FxHashSet;

use crate::flat::{Label, Origin, SlotId};
use crate::lower::{Event, Execution};

/// Knows which terms of a lowered command say what its run did.
#[derive(Clone, Debug)]
pub struct Narrator {
    /// What may happen before the first state, from each state to the next, and after the last.
    logs: [Vec<(TermId, Event)>; 3],
    names: Arena<SlotId, String>,
    hidden: Vec<Relation>,
    post: Option<TermId>,
    continuations: Vec<(u32, FieldId)>,
}

struct Telling<'t, 'e> {
    narrator: &'t Narrator,
    evaluator: &'t mut Evaluator<'e>,
    moments: Vec<Moment>,
    decisions: Vec<(usize, FieldId)>,
    values: BTreeMap<SlotId, TupleSet>,
    /// The calls and iterations in progress, inside one that stands for the whole run.
    open: Vec<Step>,
    state: usize,
}

impl Narrator {
    pub(crate) fn new(execution: &Execution, logs: [Vec<(TermId, Event)>; 3], post: Option<TermId>) -> Narrator {
        let slots = &execution.flat.slots;
        let assigned =
            slots.values().filter_map(|slot| if let Origin::Field(field) = slot.origin { Some(field) } else { None });
        let hidden = execution.new_fields().chain(assigned).map(Relation::Field).collect();
        Narrator {
            logs,
            names: slots.values().map(|slot| slot.name.clone()).collect(),
            hidden,
            post,
            continuations: execution.continuations.clone(),
        }
    }

    /// The relations that are empty in every run whose `*` loops iterate at most `limit` times.
    pub fn continuations_past(&self, limit: u32) -> Vec<FieldId> {
        self.continuations.iter().filter(|(done, _)| *done >= limit).map(|&(_, field)| field).collect()
    }

    /// The statements between the first two states of a trace, as one step. The trace need not start where a run does.
    pub fn first_iteration(&self, evaluator: &mut Evaluator) -> Step {
        let labels = self.logs[1].iter().filter_map(|(path, event)| match event {
            Event::Step(label, _) if evaluator.holds(*path, &Env::default(), 0) == Ok(true) => Some(label),
            _ => None,
        });
        let (texts, spans): (Vec<_>, Vec<_>) = labels.map(|label| (label.text.as_str(), label.span)).unzip();
        Step {
            name: texts.join("; "),
            span: spans.last().copied().unwrap_or_default(),
            from: 0,
            to: 1,
            ..Step::default()
        }
    }

    /// `evaluator` reads a trace of `states` states.
    pub fn retell(&self, evaluator: &mut Evaluator, states: usize) -> Retelling {
        let mut telling = Telling {
            narrator: self,
            evaluator,
            moments: Vec::new(),
            decisions: Vec::new(),
            values: BTreeMap::new(),
            open: vec![Step::default()],
            state: 0,
        };
        let [first, middle, last] = &self.logs;
        for (state, log) in
            [(0, first)].into_iter().chain((0..states - 1).map(|state| (state, middle))).chain([(states - 1, last)])
        {
            telling.state = state;
            for (path, event) in log {
                if telling.holds(*path) == Some(true) {
                    telling.tell(event);
                }
            }
        }
        let moment = telling.moments.len() - 1;
        let blame =
            self.post.map(|post| Blame { moment, ..telling.evaluator.blame(post, &Env::default(), states - 1) });
        let steps = telling.open.swap_remove(0).inner;
        Retelling {
            moments: telling.moments,
            steps,
            blame,
            decisions: telling.decisions,
            hidden: self.hidden.clone(),
            ..Retelling::default()
        }
    }
}

impl Telling<'_, '_> {
    fn tell(&mut self, event: &Event) {
        match event {
            Event::Start(values) => self.add_moment(values),
            Event::Step(label, writes) => {
                let step = self.begin(label);
                if !writes.is_empty() {
                    self.add_moment(writes);
                }
                self.end(step);
            }
            Event::Decide(field) => self.decisions.push((self.moments.len(), *field)),
            Event::Enter(label) => {
                let step = self.begin(label);
                self.open.push(step);
            }
            Event::Iterate(span) => {
                let earlier = self.open.last().into_iter().flat_map(|open| open.inner.iter().rev());
                let number = earlier.take_while(|step| step.span == *span && step.is_iteration).count() + 1;
                let step = self.begin(&Label::new(format!("iteration {number}"), *span));
                self.open.push(Step { is_iteration: true, ..step });
            }
            Event::Leave(locals) => {
                self.values.retain(|slot, _| !locals.contains(slot));
                if let Some(step) = self.open.pop_if(|step| !step.name.is_empty()) {
                    self.end(step);
                }
            }
        }
    }

    fn begin(&mut self, label: &Label) -> Step {
        let argument =
            |(name, term): &(String, TermId)| Some(NamedValue { name: name.clone(), value: self.value(*term)? });
        let arguments = label.arguments.iter().filter_map(argument).collect();
        Step { name: label.text.clone(), span: label.span, arguments, from: self.moments.len() - 1, ..Step::default() }
    }

    fn end(&mut self, step: Step) {
        if let Some(outer) = self.open.last_mut() {
            outer.inner.push(Step { to: self.moments.len() - 1, ..step });
        }
    }

    fn add_moment(&mut self, writes: &[(SlotId, TermId)]) {
        for &(slot, term) in writes {
            if let Some(value) = self.value(term) {
                self.values.insert(slot, value);
            }
        }
        // A local keeps the number that makes its name unique only while a namesake is in sight.
        let mut taken = FxHashSet::default();
        let named = |(slot, value): (&SlotId, &TupleSet)| {
            let unique = self.narrator.names[*slot].as_str();
            let plain = unique.split('#').next().filter(|plain| taken.insert(*plain));
            NamedValue { name: plain.unwrap_or(unique).to_owned(), value: value.clone() }
        };
        self.moments.push(Moment {
            state: self.state,
            values: self.values.iter().map(named).collect(),
            ..Moment::default()
        });
    }

    fn holds(&mut self, formula: TermId) -> Option<bool> {
        self.evaluator.holds(formula, &Env::default(), self.state).ok()
    }

    fn value(&mut self, term: TermId) -> Option<TupleSet> {
        self.evaluator.tuples(term, &Env::default(), self.state).ok()
    }
}

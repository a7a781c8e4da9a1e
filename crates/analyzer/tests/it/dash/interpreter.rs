//! The small-step semantics of Dash+, read straight from its definition, over explicit sets of instances.

use std::collections::BTreeSet;

use itertools::Itertools;

/// A state, variable, event or transition, with one index out of two for each replicated state around it.
pub type Instance = (usize, Vec<u8>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Index {
    Own,
    Fixed(u8),
    Every,
}

pub type Reference = (usize, Vec<Index>);

#[derive(Debug, Default)]
pub struct State {
    pub parent: Option<usize>,
    pub is_default: bool,
    pub is_concurrent: bool,
    pub is_replicated: bool,
}

/// A variable, which is true or false, or an event.
#[derive(Debug)]
pub struct Member {
    pub owner: usize,
    pub is_env: bool,
}

#[derive(Debug)]
pub enum Value {
    Constant(bool),
    Of(Reference),
    Any,
}

#[derive(Debug)]
pub struct Transition {
    pub owner: usize,
    pub source: Reference,
    pub target: Reference,
    pub trigger: Option<Reference>,
    pub sends: Option<Reference>,
    pub guard: Option<(Reference, bool)>,
    pub writes: Vec<(Reference, Value)>,
}

#[derive(Debug, Default)]
pub struct Chart {
    pub states: Vec<State>,
    pub variables: Vec<Member>,
    pub events: Vec<Member>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Snapshot {
    pub conf: BTreeSet<Instance>,
    pub true_variables: BTreeSet<Instance>,
    pub events: BTreeSet<Instance>,
    pub taken: Option<Instance>,
    pub used: BTreeSet<Instance>,
    pub is_stable: bool,
}

fn instances((node, indices): &Reference, own: &[u8]) -> Vec<Instance> {
    let values = indices.iter().enumerate().map(|(level, index)| match *index {
        Index::Own => vec![own[level]],
        Index::Fixed(value) => vec![value],
        Index::Every => vec![0, 1],
    });
    values.multi_cartesian_product().map(|copy| (*node, copy)).collect()
}

fn only(reference: &Reference, own: &[u8]) -> Instance {
    instances(reference, own).remove(0)
}

fn subsets(items: Vec<Instance>) -> Vec<BTreeSet<Instance>> {
    items.into_iter().powerset().map(BTreeSet::from_iter).collect()
}

impl Chart {
    /// The replicated states at or above a state, outermost first.
    pub fn copies(&self, state: usize) -> Vec<usize> {
        let upward = std::iter::successors(Some(state), |state| self.states[*state].parent);
        upward.filter(|state| self.states[*state].is_replicated).sorted().collect()
    }

    pub fn is_flat(&self) -> bool {
        self.states.iter().all(|state| !state.is_concurrent)
    }

    pub fn all(&self, members: &[Member], is_env: bool) -> Vec<Instance> {
        let wanted = members.iter().enumerate().filter(|(_, member)| member.is_env == is_env);
        wanted
            .flat_map(|(at, member)| instances(&(at, vec![Index::Every; self.copies(member.owner).len()]), &[]))
            .collect()
    }

    pub fn initial(&self) -> Vec<Snapshot> {
        let start = Snapshot { conf: self.enter(&(0, Vec::new()), &[]), is_stable: true, ..Snapshot::default() };
        let values = subsets(self.all(&self.variables, false)).into_iter();
        values.flat_map(|true_variables| self.with_any_inputs(Snapshot { true_variables, ..start.clone() })).collect()
    }

    pub fn successors(&self, now: &Snapshot) -> BTreeSet<Snapshot> {
        let ready = self.copies_of_transitions().filter(|t| self.is_ready(t, now)).collect_vec();
        let source = |(t, own): &Instance| only(&self.transitions[*t].source, own);
        let is_enabled = |t: &&Instance| {
            !ready.iter().any(|u| source(u) != source(t) && self.upward(&source(t)).contains(&source(u)))
        };
        if ready.is_empty() {
            return self
                .with_any_inputs(Snapshot { taken: None, events: BTreeSet::new(), ..now.clone() })
                .into_iter()
                .collect();
        }
        ready.iter().filter(is_enabled).flat_map(|t| self.take(t, now)).collect()
    }

    fn take(&self, taken @ (t, own): &Instance, now: &Snapshot) -> Vec<Snapshot> {
        let (transition, scope) = (&self.transitions[*t], self.scope(taken));
        let kept = now.conf.iter().filter(|leaf| !self.upward(leaf).contains(&scope)).cloned();
        let conf = kept.chain(self.enter(&scope, &instances(&transition.target, own))).collect();
        let lasts = |event: &&Instance| !self.is_flat() && (!now.is_stable || self.events[event.0].is_env);
        let sent = transition.sends.iter().flat_map(|event| instances(event, own));
        let events = now.events.iter().filter(lasts).cloned().chain(sent).collect();
        let used = now.used.iter().cloned().chain([self.region(taken)]).collect();
        let next = Snapshot { conf, events, used, taken: Some(taken.clone()), is_stable: false, ..now.clone() };
        let settle = |true_variables| {
            let next = Snapshot { true_variables, ..next.clone() };
            if !self.is_flat() && self.copies_of_transitions().any(|u| self.is_ready(&u, &next)) {
                return vec![next];
            }
            self.with_any_inputs(Snapshot { used: BTreeSet::new(), is_stable: true, ..next })
        };
        self.next_values(taken, now).into_iter().flat_map(settle).collect()
    }

    fn next_values(&self, (t, own): &Instance, now: &Snapshot) -> Vec<BTreeSet<Instance>> {
        let writes = &self.transitions[*t].writes;
        let is_free = |variable: &Instance| {
            let frees = |written: &Reference| {
                written.1.iter().any(|index| *index != Index::Own) || only(written, own) == *variable
            };
            writes.iter().any(|(written, _)| written.0 == variable.0 && frees(written))
        };
        let kept = now.true_variables.iter().filter(|variable| !is_free(variable)).cloned();
        let meets = |next: &BTreeSet<Instance>| {
            writes.iter().all(|(written, value)| match value {
                Value::Constant(value) => next.contains(&only(written, own)) == *value,
                Value::Of(read) => next.contains(&only(written, own)) == now.true_variables.contains(&only(read, own)),
                Value::Any => true,
            })
        };
        let chosen = subsets(self.all(&self.variables, false).into_iter().filter(is_free).collect()).into_iter();
        chosen.map(|chosen| kept.clone().chain(chosen).collect()).filter(meets).collect()
    }

    fn with_any_inputs(&self, mut snapshot: Snapshot) -> Vec<Snapshot> {
        snapshot.events.retain(|event| !self.events[event.0].is_env);
        snapshot.true_variables.retain(|variable| !self.variables[variable.0].is_env);
        let inputs = subsets(self.all(&self.events, true))
            .into_iter()
            .cartesian_product(subsets(self.all(&self.variables, true)));
        let with = |(events, values): (BTreeSet<_>, BTreeSet<_>)| Snapshot {
            events: &snapshot.events | &events,
            true_variables: &snapshot.true_variables | &values,
            ..snapshot.clone()
        };
        inputs.map(with).collect()
    }

    fn is_ready(&self, copy @ (t, own): &Instance, now: &Snapshot) -> bool {
        let Transition { source, trigger, guard, .. } = &self.transitions[*t];
        let carries = self.is_flat() || self.events.iter().all(|event| !event.is_env);
        let is_present = |event: &Reference| {
            now.events.contains(&only(event, own)) && (self.events[event.0].is_env || !now.is_stable || carries)
        };
        now.conf.iter().any(|leaf| self.upward(leaf).contains(&only(source, own)))
            && guard.iter().all(|(variable, value)| now.true_variables.contains(&only(variable, own)) == *value)
            && self.upward(&self.region(copy)).iter().all(|region| !now.used.contains(region))
            && trigger.iter().all(is_present)
    }

    fn copies_of_transitions(&self) -> impl Iterator<Item = Instance> {
        let copies = |(t, transition): (usize, &Transition)| {
            instances(&(t, vec![Index::Every; self.copies(transition.owner).len()]), &[])
        };
        self.transitions.iter().enumerate().flat_map(copies)
    }

    fn scope(&self, (t, own): &Instance) -> Instance {
        let targets = instances(&self.transitions[*t].target, own);
        let mut around = self.upward(&only(&self.transitions[*t].source, own)).into_iter();
        around.find(|state| targets.iter().all(|target| self.upward(target).contains(state))).unwrap()
    }

    fn region(&self, transition: &Instance) -> Instance {
        self.upward(&self.scope(transition))
            .into_iter()
            .find(|(state, _)| self.states[*state].is_concurrent || *state == 0)
            .unwrap()
    }

    /// The leaves that are active once `state` is entered on the way to `targets`.
    fn enter(&self, state: &Instance, targets: &[Instance]) -> BTreeSet<Instance> {
        let children = self.states.iter().positions(|child| child.parent == Some(state.0)).flat_map(|child| {
            let own = self.states[child].is_replicated.then_some(Index::Every);
            instances(&(child, vec![Index::Own; state.1.len()].into_iter().chain(own).collect()), &state.1)
        });
        let children = children.collect_vec();
        let on_the_way = children.iter().find(|child| targets.iter().any(|target| self.upward(target).contains(child)));
        let Some(chosen) = on_the_way.or(children.iter().find(|(child, _)| self.states[*child].is_default)) else {
            return BTreeSet::from([state.clone()]);
        };
        let is_entered = |child: &&Instance| {
            *child == chosen || self.states[chosen.0].is_concurrent && self.states[child.0].is_concurrent
        };
        children.iter().filter(is_entered).flat_map(|child| self.enter(child, targets)).collect()
    }

    fn upward(&self, instance: &Instance) -> Vec<Instance> {
        let parent = |(state, copy): &Instance| {
            self.states[*state].parent.map(|parent| (parent, copy[..self.copies(parent).len()].to_vec()))
        };
        std::iter::successors(Some(instance.clone()), parent).collect()
    }
}

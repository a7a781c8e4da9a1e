//! The small-step semantics of Dash+, read straight from its definition, over explicit sets of instances.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::chart::{
    Block, Chart, Index, Instance, Occasion, Operation, Reference, Test, Transition, Value, instances, only,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Snapshot {
    pub conf: BTreeSet<Instance>,
    pub true_variables: BTreeSet<Instance>,
    pub buffers: BTreeMap<Instance, Vec<u8>>,
    pub events: BTreeSet<Instance>,
    pub taken: Option<Instance>,
    pub used: BTreeSet<Instance>,
    pub is_stable: bool,
}

fn subsets(items: Vec<Instance>) -> Vec<BTreeSet<Instance>> {
    items.into_iter().powerset().map(BTreeSet::from_iter).collect()
}

/// A block, with the indices of one copy of its owner.
type BlockCopy<'a> = (&'a Block, Vec<u8>);

/// The variables or the buffers that a step primes, each with the indices that are its writer's own.
#[derive(Default)]
struct Primes<'a>(Vec<(&'a Reference, &'a [u8])>);

impl Primes<'_> {
    /// An index that is not the writer's own frees every copy.
    fn frees(&self, instance: &Instance) -> bool {
        let frees_copy =
            |primed: &Reference, own| primed.1.iter().any(|it| *it != Index::Own) || only(primed, own) == *instance;
        self.0.iter().any(|&(primed, own)| primed.0 == instance.0 && frees_copy(primed, own))
    }
}

impl Snapshot {
    fn passes(&self, test: &Test, own: &[u8]) -> bool {
        match test {
            Test::Variable(variable, value) => self.true_variables.contains(&only(variable, own)) == *value,
            Test::IsEmpty(buffer, is_empty) => self.buffers[&only(buffer, own)].is_empty() == *is_empty,
            Test::StartsWith(buffer, element) => self.buffers[&only(buffer, own)].first() == Some(element),
        }
    }

    fn obeys(&self, (block, own): &BlockCopy) -> bool {
        block.tests.iter().any(|test| self.passes(test, own))
    }
}

/// `None` if it cannot be done.
fn updated(mut queue: Vec<u8>, operation: Operation, capacity: usize) -> Option<Vec<u8>> {
    match operation {
        Operation::Add(element) if queue.len() < capacity => queue.push(element),
        Operation::Add(_) => {}
        Operation::AddFirst(element) if queue.len() < capacity => queue.insert(0, element),
        Operation::AddFirst(_) => return None,
        Operation::Remove => queue.truncate(queue.len().saturating_sub(1)),
        Operation::RemoveFirst => queue = queue.into_iter().skip(1).collect(),
    }
    Some(queue)
}

impl Chart {
    pub fn initial(&self) -> Vec<Snapshot> {
        let start = Snapshot { conf: self.enter(&(0, Vec::new()), &[]), is_stable: true, ..Snapshot::default() };
        let mut blocks = self.blocks_on(Occasion::Enter);
        blocks.retain(|(block, own)| self.is_active(&(block.owner, own.clone()), &start));
        blocks.extend([Occasion::Init, Occasion::Invariant].into_iter().flat_map(|it| self.blocks_on(it)));
        let values = self.with_any_values(&start, |_| true, |_| true).into_iter();
        let snapshots = values.flat_map(|snapshot| self.with_any_inputs(snapshot));
        snapshots.filter(|snapshot| blocks.iter().all(|block| snapshot.obeys(block))).collect()
    }

    pub fn successors(&self, now: &Snapshot) -> BTreeSet<Snapshot> {
        let (mut successors, invariants) = (self.moves(now), self.blocks_on(Occasion::Invariant));
        successors.retain(|next| invariants.iter().all(|invariant| next.obeys(invariant)));
        successors
    }

    fn moves(&self, now: &Snapshot) -> BTreeSet<Snapshot> {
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
        let settle = |next: Snapshot| {
            if !self.is_flat() && self.copies_of_transitions().any(|u| self.is_ready(&u, &next)) {
                return vec![next];
            }
            self.with_any_inputs(Snapshot { used: BTreeSet::new(), is_stable: true, ..next })
        };
        self.act(taken, now, &next).into_iter().flat_map(settle).collect()
    }

    /// Gives `next` the values that the action, the blocks of the states that come and go, and the frame rule allow.
    fn act(&self, (t, own): &Instance, now: &Snapshot, next: &Snapshot) -> Vec<Snapshot> {
        let Transition { writes, update, .. } = &self.transitions[*t];
        let mut blocks = Vec::new();
        for (occasion, with, without) in [(Occasion::Enter, next, now), (Occasion::Exit, now, next)] {
            blocks.extend(self.blocks_on(occasion).into_iter().filter(|(block, own)| {
                let state = (block.owner, own.clone());
                self.is_active(&state, with) && !self.is_active(&state, without)
            }));
        }

        let (mut variables, mut buffers) = (Primes::default(), Primes::default());
        variables.0.extend(writes.iter().map(|(written, _)| (written, &own[..])));
        buffers.0.extend(update.iter().map(|(buffer, _)| (buffer, &own[..])));
        for (block, own) in &blocks {
            for test in &block.tests {
                match test {
                    Test::Variable(variable, _) => variables.0.push((variable, own)),
                    Test::IsEmpty(buffer, _) | Test::StartsWith(buffer, _) => buffers.0.push((buffer, own)),
                }
            }
        }

        let is_written = |next: &Snapshot, (written, value): &(Reference, Value)| {
            let is_true = next.true_variables.contains(&only(written, own));
            match value {
                Value::Constant(value) => is_true == *value,
                Value::Of(read) => is_true == now.true_variables.contains(&only(read, own)),
                Value::Any => true,
            }
        };
        let is_updated = |next: &Snapshot, (buffer, operation): &(Reference, Operation)| {
            let (copy, capacity) = (only(buffer, own), self.buffers[buffer.0].capacity);
            updated(now.buffers[&copy].clone(), *operation, capacity).as_ref() == Some(&next.buffers[&copy])
        };
        let mut snapshots = self.with_any_values(next, |it| variables.frees(it), |it| buffers.frees(it));
        snapshots.retain(|next| {
            writes.iter().all(|write| is_written(next, write))
                && update.iter().all(|update| is_updated(next, update))
                && blocks.iter().all(|block| next.obeys(block))
        });
        snapshots
    }

    /// With each value for the internal variables and the buffers that are free.
    fn with_any_values(
        &self,
        snapshot: &Snapshot,
        is_free_variable: impl Fn(&Instance) -> bool,
        is_free_buffer: impl Fn(&Instance) -> bool,
    ) -> Vec<Snapshot> {
        let free: BTreeSet<Instance> = self.all(&self.variables, false).into_iter().filter(is_free_variable).collect();
        let kept = &snapshot.true_variables - &free;
        let with_values = |chosen| Snapshot { true_variables: &kept | &chosen, ..snapshot.clone() };
        let mut snapshots = subsets(Vec::from_iter(free)).into_iter().map(with_values).collect_vec();
        for buffer in self.all_buffers().into_iter().filter(is_free_buffer) {
            let lengths = 0..=self.buffers[buffer.0].capacity;
            let queues =
                lengths.flat_map(|length| vec![0..2u8; length].into_iter().multi_cartesian_product()).collect_vec();
            let with_queue = |(mut snapshot, queue): (Snapshot, Vec<u8>)| {
                snapshot.buffers.insert(buffer.clone(), queue);
                snapshot
            };
            snapshots = snapshots.into_iter().cartesian_product(queues).map(with_queue).collect();
        }
        snapshots
    }

    fn blocks_on(&self, occasion: Occasion) -> Vec<BlockCopy<'_>> {
        let blocks = self.blocks.iter().filter(|block| block.occasion == occasion);
        blocks.flat_map(|block| self.each(0, block.owner).into_iter().map(move |(_, own)| (block, own))).collect()
    }

    fn is_active(&self, state: &Instance, snapshot: &Snapshot) -> bool {
        snapshot.conf.iter().any(|leaf| self.upward(leaf).contains(state))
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
        self.is_active(&only(source, own), now)
            && guard.iter().all(|test| now.passes(test, own))
            && self.upward(&self.region(copy)).iter().all(|region| !now.used.contains(region))
            && trigger.iter().all(is_present)
    }

    fn copies_of_transitions(&self) -> impl Iterator<Item = Instance> {
        self.transitions.iter().enumerate().flat_map(|(t, transition)| self.each(t, transition.owner))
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

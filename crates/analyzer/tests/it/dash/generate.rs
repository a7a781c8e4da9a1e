//! Random statecharts.

use fastrand::Rng;
use itertools::Itertools;

use super::chart::{
    Block, Buffer, Chart, Index, Member, Occasion, Operation, Reference, State, Test, Transition, Value,
};

/// Of inputs and of variables, which keeps the sets of successors small.
const MAX_INSTANCES: usize = 4;
const MAX_BUFFERS: usize = 2;

pub fn random_chart(rng: &mut Rng) -> Chart {
    let mut chart = Chart { states: vec![State::default()], ..Chart::default() };
    let concurrency = rng.f32();
    for _ in 0..rng.usize(2..9) {
        let (parent, is_concurrent) = (rng.usize(..chart.states.len()), rng.f32() < concurrency);
        let is_replicated = is_concurrent && rng.bool() && chart.copies(parent).len() < 2;
        let first = chart.states.iter().find(|state| state.parent == Some(parent));
        let is_default = first.is_none_or(|first| first.is_concurrent && is_concurrent);
        chart.states.push(State { parent: Some(parent), is_default, is_concurrent, is_replicated });
    }
    for is_event in [true, false, true, false, true] {
        let member = Member { owner: rng.usize(..chart.states.len()), is_env: rng.u8(..3) == 0 };
        let inputs = chart.all(&chart.events, true).len() + chart.all(&chart.variables, true).len();
        let others =
            if member.is_env { inputs } else { chart.all(&chart.variables, false).len() * usize::from(!is_event) };
        if others + (1 << chart.copies(member.owner).len()) <= MAX_INSTANCES {
            if is_event { &mut chart.events } else { &mut chart.variables }.push(member);
        }
    }
    for _ in 0..rng.usize(..3) {
        let owner = rng.usize(..chart.states.len());
        let copies = 1 << chart.copies(owner).len();
        if chart.all_buffers().len() + copies <= MAX_BUFFERS {
            // Several buffers that start with any content would make too many initial snapshots.
            if !chart.buffers.is_empty() || copies > 1 || rng.bool() {
                let own = (chart.buffers.len(), vec![Index::Own; chart.copies(owner).len()]);
                chart.blocks.push(Block { owner, occasion: Occasion::Init, tests: vec![Test::IsEmpty(own, true)] });
            }
            chart.buffers.push(Buffer { owner, capacity: rng.choice([1, 2, 2]).unwrap() });
        }
    }
    for _ in 0..rng.usize(..5) {
        chart.blocks.extend(random_block(&chart, rng));
    }
    chart.transitions = (0..rng.usize(2..9)).map(|_| random_transition(&chart, rng)).collect();
    chart
}

fn random_transition(chart: &Chart, rng: &mut Rng) -> Transition {
    let owner = rng.usize(..chart.states.len());
    let indices = |rng: &mut Rng, state: usize| random_indices(chart, owner, state, rng);
    let member = |rng: &mut Rng, members: &[Member], may_be_env: bool| {
        random_member(chart, owner, members, may_be_env, rng).filter(|_| rng.bool())
    };
    let from = if rng.bool() { owner } else { rng.usize(..chart.states.len()) };
    let sibling =
        rng.choice(chart.states.iter().positions(|state| state.parent == chart.states[from].parent).collect_vec());
    let to = sibling.filter(|_| rng.bool()).unwrap_or_else(|| rng.usize(..chart.states.len()));
    let (source, mut target) = (indices(rng, from), indices(rng, to));
    let shared = chart.copies(from).into_iter().zip(chart.copies(to)).take_while(|(a, b)| a == b).count();
    target[..shared].copy_from_slice(&source[..shared]);
    let is_outside = chart.copies(to)[shared..].iter().all(|copy| !chart.copies(owner).contains(copy));
    if is_outside && rng.bool() && target[..shared].iter().all(|index| *index == Index::Own) {
        target[shared..].fill(Index::Every);
    }
    let mut sends = member(rng, &chart.events, false);
    for index in sends.iter_mut().flat_map(|(_, indices)| indices) {
        if rng.u8(..4) == 0 {
            *index = Index::Every;
        }
    }
    let element = rng.u8(..2);
    let operations = [
        Operation::Add(element),
        Operation::Add(element),
        Operation::AddFirst(element),
        Operation::Remove,
        Operation::RemoveFirst,
    ];
    let write = |rng: &mut Rng| {
        let other = if rng.u8(..4) == 0 { Value::Any } else { Value::Constant(rng.bool()) };
        Some((member(rng, &chart.variables, false)?, member(rng, &chart.variables, true).map_or(other, Value::Of)))
    };
    Transition {
        owner,
        source: (from, source),
        target: (to, target),
        trigger: member(rng, &chart.events, true),
        sends,
        guard: random_test(chart, owner, true, rng).filter(|_| rng.u8(..5) < 2),
        update: random_buffer(chart, owner, rng).filter(|_| rng.u8(..4) > 0).zip(rng.choice(operations)),
        writes: [write(rng), write(rng)].into_iter().flatten().collect(),
    }
}

fn random_block(chart: &Chart, rng: &mut Rng) -> Option<Block> {
    use Occasion::{Enter, Exit, Invariant};
    let (owner, occasion) = (rng.usize(..chart.states.len()), rng.choice([Invariant, Enter, Enter, Exit, Exit])?);
    // An invariant of one test would just fix a value. The other blocks write, which an input cannot be.
    let count = if occasion == Invariant { 2 } else { rng.usize(1..=2) };
    let tests = (0..count).map(|_| random_test(chart, owner, occasion == Invariant, rng)).collect::<Option<_>>()?;
    Some(Block { owner, occasion, tests })
}

fn random_test(chart: &Chart, from: usize, may_read_input: bool, rng: &mut Rng) -> Option<Test> {
    match random_buffer(chart, from, rng).filter(|_| rng.u8(..3) == 0) {
        Some(buffer) if rng.u8(..3) == 0 => Some(Test::StartsWith(buffer, rng.u8(..2))),
        Some(buffer) => Some(Test::IsEmpty(buffer, rng.bool())),
        None => Some(Test::Variable(random_member(chart, from, &chart.variables, may_read_input, rng)?, rng.bool())),
    }
}

fn random_member(chart: &Chart, from: usize, members: &[Member], may_be_env: bool, rng: &mut Rng) -> Option<Reference> {
    let at = rng.choice(members.iter().positions(|member| may_be_env || !member.is_env).collect_vec())?;
    Some((at, random_indices(chart, from, members[at].owner, rng)))
}

fn random_buffer(chart: &Chart, from: usize, rng: &mut Rng) -> Option<Reference> {
    let at = rng.choice(0..chart.buffers.len())?;
    Some((at, random_indices(chart, from, chart.buffers[at].owner, rng)))
}

/// Of a copy of `state`, as the state `from` may name it.
fn random_indices(chart: &Chart, from: usize, state: usize, rng: &mut Rng) -> Vec<Index> {
    let index = |copy: &usize| {
        if chart.copies(from).contains(copy) && rng.u8(..4) > 0 { Index::Own } else { Index::Fixed(rng.u8(..2)) }
    };
    chart.copies(state).iter().map(index).collect()
}

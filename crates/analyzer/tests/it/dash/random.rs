//! Random statecharts have the same initial snapshots and successors under each method as in the interpreter.

use std::collections::BTreeSet;

use alnico_analyzer::{Options, Settings, Verdict};
use fastrand::Rng;
use itertools::Itertools;

use super::interpreter::{Chart, Index, Instance, Member, Reference, Snapshot, State, Transition, Value};
use crate::{load_as, seeds, solve};

/// Of inputs and of variables, which keeps the sets of successors small.
const MAX_INSTANCES: usize = 4;

#[test]
fn random_statecharts_agree_with_the_interpreter() {
    for seed in seeds(0..120) {
        let rng = &mut Rng::with_seed(seed);
        let chart = random_chart(rng);
        let (mut path, mut next) = (Vec::new(), BTreeSet::from_iter(chart.initial()));
        for _ in 0..rng.usize(0..7) {
            // Most inputs enable nothing, so a walk prefers the snapshots that lead somewhere.
            let candidates = rng.choose_multiple(next.iter().cloned(), 3).into_iter();
            let Some(chosen) = candidates.max_by_key(|it| chart.successors(it).iter().any(|then| then.taken.is_some()))
            else {
                break;
            };
            next = chart.successors(&chosen);
            path.push(chosen);
        }
        compare(&chart, &path, &next, seed);
    }
}

/// A statechart, and for each method a command that asks whether one of its transitions is taken.
pub fn with_each_method(rng: &mut Rng) -> String {
    let chart = random_chart(rng);
    let (model, wanted) = (model_text(&chart), rng.usize(..chart.transitions.len()));
    let owner = chart.transitions[wanted].owner;
    let (atom, level) = (format!("{}_t{wanted}", generated(&chart, owner)), chart.copies(owner).len());
    let is_taken = |at: &str| format!("some {at}dsh_taken{level} :> {atom}");
    let [now, then] = ["", "s."].map(is_taken);
    let size = rng.u8(2..5);
    format!(
        "{model}
        check {{ all s: DshSnapshot | not {then} }} for {size} DshSnapshot
        run {{ eventually {now} }} for 3 but {size} steps
        run {{ dsh_reachability and ctl_mc[ef[{{ s: DshSnapshot | {then} }}]] }} for {size} DshSnapshot"
    )
}

fn model_text(chart: &Chart) -> String {
    format!("abstract sig Id {{}}\none sig I0, I1 extends Id {{}}\none sig V {{}}\n{}", state_text(chart, 0))
}

/// `next` are the snapshots that can follow `path`.
fn compare(chart: &Chart, path: &[Snapshot], next: &BTreeSet<Snapshot>, seed: u64) {
    let model = model_text(chart);
    let settings = Settings {
        repeat: usize::MAX,
        notes: false,
        options: Options { symmetry: 0, ..Options::default() },
        ..Settings::default()
    };
    let expect = |command: String, count: usize| {
        let text = format!("{model}\n{command}");
        let (_, answer, _) = solve(&load_as("m.dsh", &text), &settings);
        let verdict = if count == 0 { Verdict::Unsat } else { Verdict::Sat };
        assert_eq!((answer.verdict, answer.count), (verdict, count), "seed {seed}: {:?}\n{text}", answer.fault);
    };
    let is_next =
        |at: &str| next.iter().map(|snapshot| describe(chart, snapshot, at)).chain(["some none".into()]).join("\n or ");
    let at = |position: usize| format!("DshSnapshot/first{}.", ".(DshSnapshot/next)".repeat(position));
    let prefix =
        path.iter().enumerate().map(|(position, snapshot)| describe(chart, snapshot, &at(position))).join("\n");
    let scope = format!("for {} DshSnapshot", path.len() + 1);
    expect(format!("run {{ {prefix} no DshSnapshot/back }} {scope}"), next.len());
    expect(format!("check {{ {{ {prefix} }} implies ({}) }} {scope}", is_next(&at(path.len()))), 0);
    if let Some(last) = path.last() {
        let (now, then) = (describe(chart, last, "s."), is_next("sn."));
        expect(
            format!("check {{ all s, sn: DshSnapshot | {now} implies (s -> sn in ks_sigma iff ({then})) }} for 3"),
            0,
        );
        expect(
            format!(
                "check {{ always ({} implies after ({})) }} for 3 but 8 steps",
                describe(chart, last, ""),
                is_next("")
            ),
            0,
        );
    }
}

fn describe(chart: &Chart, snapshot: &Snapshot, at: &str) -> String {
    let relation = |name: String, arity: usize, tuples: Vec<String>| {
        format!("{at}{name} = {}", if tuples.is_empty() { vec!["none"; arity].join("->") } else { tuples.join(" + ") })
    };
    let control = |name: &str, members: Vec<&Instance>, atom: &dyn Fn(usize) -> String| {
        let tuple = |(node, copy): &&Instance| {
            copy.iter().rev().map(|index| format!("I{index}")).chain([atom(*node)]).join("->")
        };
        let level = |level| members.iter().filter(|(_, copy)| copy.len() == level).map(tuple).collect();
        (0..3).map(|at| relation(format!("dsh_{name}{at}"), at + 1, level(at))).join(" and ")
    };
    let mut parts = vec![
        control("conf", snapshot.conf.iter().collect(), &|state| generated(chart, state)),
        control("sc_used", snapshot.used.iter().collect(), &|state| generated(chart, state) + "_Scope"),
        control("events", snapshot.events.iter().collect(), &|e| {
            format!("{}_e{e}", generated(chart, chart.events[e].owner))
        }),
        control("taken", snapshot.taken.iter().collect(), &|t| {
            format!("{}_t{t}", generated(chart, chart.transitions[t].owner))
        }),
        format!("{at}dsh_stable = {}", if snapshot.is_stable { "True" } else { "False" }),
    ];
    for (x, Member { owner, .. }) in chart.variables.iter().enumerate() {
        let copies = snapshot.true_variables.iter().filter(|(variable, _)| *variable == x);
        let tuples =
            copies.map(|(_, copy)| copy.iter().map(|index| format!("I{index}")).chain(["V".into()]).join("->"));
        parts.push(relation(
            format!("{}_x{x}", generated(chart, *owner)),
            chart.copies(*owner).len() + 1,
            tuples.collect(),
        ));
    }
    format!("({})", parts.join(" and "))
}

fn generated(chart: &Chart, state: usize) -> String {
    chart.states[state].parent.map(|parent| generated(chart, parent) + "_").unwrap_or_default() + &format!("S{state}")
}

fn state_text(chart: &Chart, id: usize) -> String {
    let State { is_default, is_concurrent, is_replicated, .. } = chart.states[id];
    let own = |members: &[Member], text: fn(usize) -> String| {
        let own = members.iter().enumerate().filter(|(_, member)| member.owner == id);
        own.map(|(at, member)| format!("{}{}\n", if member.is_env { "env " } else { "" }, text(at))).join("")
    };
    let mut text = format!(
        "{}{} S{id}{} {{\n{}{}",
        if is_default { "default " } else { "" },
        if is_concurrent { "conc" } else { "state" },
        if is_replicated { " [Id]" } else { "" },
        own(&chart.variables, |x| format!("x{x}: lone V")),
        own(&chart.events, |e| format!("event e{e} {{}}"))
    );
    for (t, transition) in chart.transitions.iter().enumerate().filter(|(_, transition)| transition.owner == id) {
        text += &format!("trans t{t} {{ {} }}\n", clauses(chart, transition));
    }
    text + &chart
        .states
        .iter()
        .positions(|state| state.parent == Some(id))
        .map(|child| state_text(chart, child))
        .join("")
        + "}\n"
}

fn clauses(chart: &Chart, transition: &Transition) -> String {
    let copies = chart.copies(transition.owner);
    let bracket = |indices: &[Index], is_event: bool| {
        if indices.iter().all(|index| *index == Index::Own || *index == Index::Every && !is_event) {
            return String::new();
        }
        let index = |(level, index): (usize, &Index)| match index {
            Index::Own => format!("thisS{}", copies[level]),
            Index::Fixed(value) => format!("I{value}"),
            Index::Every => "Id".into(),
        };
        format!("[{}]", indices.iter().enumerate().map(index).join(", "))
    };
    let state = |(state, indices): &Reference| format!("S{state}{}", bracket(indices, false));
    let event = |(event, indices): &Reference| format!("e{event}{}", bracket(indices, true));
    let variable = |(x, indices): &Reference| format!("S{}{}/x{x}", chart.variables[*x].owner, bracket(indices, false));
    let test = |value: bool| if value { "some" } else { "no" };
    let mut text = format!("from {} goto {}", state(&transition.source), state(&transition.target));
    text.extend(transition.trigger.iter().map(|trigger| format!(" on {}", event(trigger))));
    text.extend(transition.sends.iter().map(|sent| format!(" send {}", event(sent))));
    text.extend(transition.guard.iter().map(|(read, value)| format!(" when {} {}", test(*value), variable(read))));
    let writes = transition.writes.iter().map(|(written, value)| match value {
        Value::Constant(value) => format!("{} {}'", test(*value), variable(written)),
        Value::Of(read) => format!("{}' = {}", variable(written), variable(read)),
        Value::Any => format!("lone {}'", variable(written)),
    });
    text + &format!(" do {{ {} }}", writes.format("  "))
}

fn random_chart(rng: &mut Rng) -> Chart {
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
    chart.transitions = (0..rng.usize(2..9)).map(|_| random_transition(&chart, rng)).collect();
    chart
}

fn random_transition(chart: &Chart, rng: &mut Rng) -> Transition {
    let owner = rng.usize(..chart.states.len());
    let indices = |rng: &mut Rng, state: usize| {
        let index = |copy: &usize| {
            if chart.copies(owner).contains(copy) && rng.u8(..4) > 0 { Index::Own } else { Index::Fixed(rng.u8(..2)) }
        };
        chart.copies(state).iter().map(index).collect_vec()
    };
    let member = |rng: &mut Rng, members: &[Member], may_be_env: bool| {
        let at = rng
            .choice(members.iter().positions(|member| may_be_env || !member.is_env).collect_vec())
            .filter(|_| rng.bool())?;
        Some((at, indices(rng, members[at].owner)))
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
    sends
        .iter_mut()
        .flat_map(|(_, indices)| indices)
        .filter(|_| rng.u8(..4) == 0)
        .for_each(|index| *index = Index::Every);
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
        guard: member(rng, &chart.variables, true).map(|read| (read, rng.bool())),
        writes: [write(rng), write(rng)].into_iter().flatten().collect(),
    }
}

//! A statechart and its snapshots, written in Dash+.

use itertools::Itertools;

use super::chart::{Block, Chart, Index, Instance, Member, Operation, Reference, State, Test, Transition, Value};
use super::interpreter::Snapshot;

pub fn model_text(chart: &Chart) -> String {
    format!("abstract sig Id {{}}\none sig I0, I1 extends Id {{}}\none sig V {{}}\n{}", state_text(chart, 0))
}

/// To follow another scope.
pub fn buffer_scopes(chart: &Chart) -> String {
    chart.buffers.iter().enumerate().map(|(q, buffer)| format!(", {} q{q}", buffer.capacity)).collect()
}

/// A formula that holds of just this snapshot. `at` stands before each field.
pub fn describe(chart: &Chart, snapshot: &Snapshot, at: &str) -> String {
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
    for ((q, copy), queue) in &snapshot.buffers {
        let whole = format!("{at}{}_q{q}", generated(chart, chart.buffers[*q].owner));
        let buffer = copy.iter().fold(whole, |buffer, index| format!("I{index}.({buffer})"));
        parts.push(match queue[..] {
            [] => format!("no {buffer}"),
            [only] => format!("one {buffer} and firstElem[{buffer}] = I{only}"),
            [first, last] => {
                format!("not lone {buffer} and firstElem[{buffer}] = I{first} and lastElem[{buffer}] = I{last}")
            }
            _ => unreachable!("a buffer holds two elements at most"),
        });
    }
    format!("({})", parts.join(" and "))
}

pub fn generated(chart: &Chart, state: usize) -> String {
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
    for q in chart.buffers.iter().positions(|buffer| buffer.owner == id) {
        text += &format!("q{q}: buf[Id]\n");
    }
    let names = Names { chart, from: id };
    for Block { occasion, tests, .. } in chart.blocks.iter().filter(|block| block.owner == id) {
        let keyword = format!("{occasion:?}").to_lowercase();
        text += &format!("{keyword} {{ {} }}\n", tests.iter().map(|test| names.test(test)).join(" or "));
    }
    for (t, transition) in chart.transitions.iter().enumerate().filter(|(_, transition)| transition.owner == id) {
        text += &format!("trans t{t} {{ {} }}\n", names.clauses(transition));
    }
    text + &chart
        .states
        .iter()
        .positions(|state| state.parent == Some(id))
        .map(|child| state_text(chart, child))
        .join("")
        + "}\n"
}

/// How things are named inside one state.
struct Names<'a> {
    chart: &'a Chart,
    from: usize,
}

impl Names<'_> {
    fn clauses(&self, transition: &Transition) -> String {
        let state = |(state, indices): &Reference| format!("S{state}{}", self.bracket(indices, false));
        let event = |(event, indices): &Reference| format!("e{event}{}", self.bracket(indices, true));
        let mut text = format!("from {} goto {}", state(&transition.source), state(&transition.target));
        text.extend(transition.trigger.iter().map(|trigger| format!(" on {}", event(trigger))));
        text.extend(transition.sends.iter().map(|sent| format!(" send {}", event(sent))));
        text.extend(transition.guard.iter().map(|guard| format!(" when {}", self.test(guard))));
        let writes = transition.writes.iter().map(|(written, value)| match value {
            Value::Constant(value) => format!("{} {}'", some_or_no(*value), self.variable(written)),
            Value::Of(read) => format!("{}' = {}", self.variable(written), self.variable(read)),
            Value::Any => format!("lone {}'", self.variable(written)),
        });
        let update = transition.update.iter().map(|(buffer, operation)| {
            let both = format!("{0}, {0}'", self.buffer(buffer));
            match operation {
                Operation::Add(element) => format!("add[{both}, I{element}]"),
                Operation::AddFirst(element) => format!("addFirst[{both}, I{element}]"),
                Operation::Remove => format!("remove[{both}]"),
                Operation::RemoveFirst => format!("removeFirst[{both}]"),
            }
        });
        text + &format!(" do {{ {} }}", writes.chain(update).format("  "))
    }

    fn test(&self, test: &Test) -> String {
        match test {
            Test::Variable(variable, value) => format!("{} {}", some_or_no(*value), self.variable(variable)),
            Test::IsEmpty(buffer, true) => format!("isEmpty[{}]", self.buffer(buffer)),
            Test::IsEmpty(buffer, false) => format!("some elems[{}]", self.buffer(buffer)),
            Test::StartsWith(buffer, element) => format!("firstElem[{}] = I{element}", self.buffer(buffer)),
        }
    }

    fn variable(&self, (x, indices): &Reference) -> String {
        format!("S{}{}/x{x}", self.chart.variables[*x].owner, self.bracket(indices, false))
    }

    fn buffer(&self, (q, indices): &Reference) -> String {
        format!("S{}{}/q{q}", self.chart.buffers[*q].owner, self.bracket(indices, false))
    }

    fn bracket(&self, indices: &[Index], is_event: bool) -> String {
        if indices.iter().all(|index| *index == Index::Own || *index == Index::Every && !is_event) {
            return String::new();
        }
        let index = |(level, index): (usize, &Index)| match index {
            Index::Own => format!("thisS{}", self.chart.copies(self.from)[level]),
            Index::Fixed(value) => format!("I{value}"),
            Index::Every => "Id".into(),
        };
        format!("[{}]", indices.iter().enumerate().map(index).join(", "))
    }
}

fn some_or_no(value: bool) -> &'static str {
    if value { "some" } else { "no" }
}

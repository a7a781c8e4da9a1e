//! CTL on all reachable snapshots of random statecharts agrees with a plain checker on the interpreter's graph.

use std::collections::BTreeMap;

use alnico_analyzer::{Levers, Options, Settings, Verdict};
use fastrand::Rng;
use itertools::Itertools;

use super::chart::Chart;
use super::ctl_checker::{Condition, Ctl, Graph, Part};
use super::generate::random_chart;
use super::text::{buffer_scopes, generated, model_text};
use crate::{load_as, seeds, solve};

const FORMULAS_PER_CHART: usize = 6;

/// The configurations: the values of `sig Chosen in Id`, over which the quantifiers range.
const CHOSEN: [&[u8]; 4] = [&[], &[0], &[1], &[0, 1]];

#[test]
fn random_statecharts_agree_with_a_plain_ctl_checker() {
    let mut verdicts = BTreeMap::new();
    for seed in seeds(0..150) {
        let rng = &mut Rng::with_seed(seed);
        let chart = random_chart(rng);
        let Some(mut graph) = Graph::of(&chart) else { continue };
        let mut header = String::new();
        if rng.u8(..3) == 0 {
            let fair = Ctl::Condition(condition(&chart, &graph, false, rng));
            let variant = rng.choice(["", "_path", "_subgraph"]).unwrap();
            header = format!("open util/tcmcfc{variant}[DshSnapshot]\nfact {{ fc = {} }}\n", text(&chart, &fair, ""));
            graph.fair = Some(graph.holds(&fair, &[], None));
        }
        let (holds_initially, suffix) = if graph.fair.is_some() { ("ctlfc_mc", "_") } else { ("ctl_mc", "_ctl") };
        let (model, buffers) = (model_text(&chart), buffer_scopes(&chart).replacen(',', " but", 1));
        for _ in 0..FORMULAS_PER_CHART {
            let (formula, is_check) = (formula(&chart, &graph, 3, false, rng), rng.u8(..4) > 0);
            let (keyword, set) = (if is_check { "check" } else { "run" }, text(&chart, &formula, suffix));
            let text = format!(
                "{header}{model}\nsig Chosen in Id {{}}\n{keyword} {{ {holds_initially}[{set}] }} for 3{buffers}"
            );
            let is_instance = |chosen| {
                let holds = graph.holds(&formula, chosen, None);
                graph.initial > 0 && (0..graph.initial).all(|snapshot| holds.contains(&snapshot)) != is_check
            };
            let expected = if CHOSEN.into_iter().any(is_instance) { Verdict::Sat } else { Verdict::Unsat };

            // Without `EXPLICIT` the solver finds the successors.
            let levers = if rng.bool() { Levers::ALL } else { Levers::from_bits_truncate(rng.u32(..)) };
            let settings = Settings { options: Options { levers, ..Options::default() }, ..Settings::default() };
            let (_, answer, _) = solve(&load_as("m.dsh", &text), &settings);
            assert_eq!(answer.verdict, expected, "seed {seed}, {levers:?}: {:?}\n{text}", answer.fault);
            *verdicts.entry(expected.name()).or_insert(0) += 1;
        }
    }
    println!("{verdicts:?}");
    assert_eq!(verdicts.len(), 2, "both verdicts come up");
}

fn formula(chart: &Chart, graph: &Graph, depth: u8, is_quantified: bool, rng: &mut Rng) -> Ctl {
    if depth == 0 || depth < 3 && rng.u8(..4) == 0 {
        return Ctl::Condition(condition(chart, graph, is_quantified, rng));
    }
    match rng.u8(..14) {
        0..7 => {
            let name = rng.choice(["not", "ex", "ax", "ef", "ag", "eg", "af"]).unwrap();
            Ctl::Unary(name, Box::new(formula(chart, graph, depth - 1, is_quantified, rng)))
        }
        7..12 => {
            let name = rng.choice(["and", "or", "imp", "eu", "au"]).unwrap();
            Ctl::Binary(name, Box::new([(); 2].map(|()| formula(chart, graph, depth - 1, is_quantified, rng))))
        }
        _ => Ctl::Quantified(rng.choice(["all", "some"]).unwrap(), Box::new(formula(chart, graph, depth, true, rng))),
    }
}

/// One that tells the snapshots apart, if there is any.
fn condition(chart: &Chart, graph: &Graph, is_quantified: bool, rng: &mut Rng) -> Condition {
    let leaves = graph.snapshots.iter().flat_map(|it| &it.conf).map(|(leaf, _)| (Part::Leaf, *leaf, *leaf)).unique();
    let taken = chart.transitions.iter().enumerate().map(|(node, it)| (Part::Taken, node, it.owner));
    let events = chart.events.iter().enumerate().map(|(node, it)| (Part::Event, node, it.owner));
    let variables = chart.variables.iter().enumerate().map(|(node, it)| (Part::Variable, node, it.owner));
    let condition = |(part, node, owner)| Condition {
        part,
        node,
        owner,
        is_of_copy: is_quantified && !chart.copies(owner).is_empty(),
    };
    let all = leaves.chain(taken).chain(events).chain(variables).chain([(Part::Stable, 0, 0)]);
    let mut conditions = all.map(condition).collect_vec();
    rng.shuffle(&mut conditions);
    let varies = |it: &Condition| !graph.snapshots.iter().map(|snapshot| it.holds(snapshot, Some(0))).all_equal();
    conditions.into_iter().max_by_key(|it| (varies(it), it.is_of_copy)).unwrap()
}

/// As a set of snapshots. The connectives end in `suffix`.
fn text(chart: &Chart, formula: &Ctl, suffix: &str) -> String {
    let spelled =
        |name: &str| format!("{name}{}", if ["not", "and", "or", "imp"].contains(&name) { suffix } else { "" });
    match formula {
        Ctl::Condition(condition) => format!("{{ s: DshSnapshot | {} }}", condition_text(chart, condition)),
        Ctl::Unary(name, p) => format!("{}[{}]", spelled(name), text(chart, p, suffix)),
        Ctl::Binary(name, both) => {
            format!("{}[{}]", spelled(name), both.iter().map(|p| text(chart, p, suffix)).join(", "))
        }
        Ctl::Quantified(name, p) => {
            format!("{{ s: DshSnapshot | {name} i: Chosen | s in {} }}", text(chart, p, suffix))
        }
    }
}

fn condition_text(chart: &Chart, &Condition { part, node, owner, is_of_copy }: &Condition) -> String {
    let (path, level) = (generated(chart, owner), chart.copies(owner).len());
    // The outermost index is the last before the atom in a control relation, and the first in a variable.
    let control = |relation: &str, atom: String| match is_of_copy {
        true => format!("some s.dsh_{relation}{level}.{atom} :> i"),
        false => format!("some s.dsh_{relation}{level} :> {atom}"),
    };
    match part {
        Part::Stable => "s.dsh_stable = True".to_owned(),
        Part::Leaf => control("conf", path),
        Part::Taken => control("taken", format!("{path}_t{node}")),
        Part::Event => control("events", format!("{path}_e{node}")),
        Part::Variable => format!("some {}(s.{path}_x{node})", if is_of_copy { "i." } else { "" }),
    }
}

//! The analyzer's results in the terms of the schema.

use std::hash::{DefaultHasher, Hash, Hasher};

use alnico_analyzer::ir::{self, NamedValue, TupleSet};
use alnico_analyzer::{
    Answer, Discovery, Heading, Listing, Options, Remarks, RowKind, Shard, Simulation, Sources, Span, Spec,
};

use super::schema::{Core, Excerpt, Instance, Line, Millis, Note, Share, Step, Values, Verdict, Violation};
use crate::summary;
use crate::words::place;

impl<I> Line<I> {
    /// The line of a whole command. That of a share also needs [`Line::shard`].
    pub fn of(answer: &Answer, remarks: &Remarks, instances: Vec<I>, sources: &Sources) -> Line<I> {
        let times = [answer.statistics.translating, answer.statistics.solving, answer.elapsed];
        let generality = answer.generality.as_ref();
        let proof = generality.filter(|_| answer.verdict == alnico_analyzer::Verdict::Unsat);
        Line {
            index: answer.heading.index,
            name: answer.heading.name.clone(),
            kind: answer.heading.keyword().to_owned(),
            verdict: answer.verdict.into(),
            reason: answer.fault.as_ref().map(|fault| summary::reason(fault, sources)),
            complete: answer.is_complete,
            expected: answer.is_expected(),
            states: answer.states,
            shortest: answer.is_shortest,
            checked_steps: answer.checked_steps,
            count: answer.count,
            bitwidth: answer.bitwidth,
            graphs: answer
                .graphs
                .map(|it| if it == alnico_analyzer::Graphs::Whole { "whole" } else { "partial" }.into()),
            certified: answer.is_certified,
            every_scope: generality.map(|_| proof.is_some()),
            invariant: proof.map(|proof| proof.invariant.clone()),
            smt: proof.map(|proof| proof.trusts_solver),
            kept: generality.map(|it| it.kept.clone()).unwrap_or_default(),
            scope: generality.and_then(|it| it.scope.clone()),
            not_inductive: generality.and_then(|it| Some(it.stumble.as_ref()?.broken.clone())),
            caveats: answer.caveats.iter().map(|caveat| caveat.name().to_owned()).collect(),
            notes: remarks.notes.iter().map(|it| note(it, sources)).collect(),
            findings: remarks.findings.iter().map(|it| finding(it, sources)).collect(),
            core: remarks.core.as_ref().map(|core| Core {
                minimal: core.is_minimal,
                members: core.members.iter().map(|&span| excerpt(span, sources)).collect(),
            }),
            shard: None,
            coverage: None,
            traces: None,
            distinct_states: None,
            millis: Millis::rounded(times.map(|time| time.as_secs_f64() * 1e3)),
            instances,
        }
    }

    /// The line of a simulation. Runs that settle nothing are as expected.
    pub fn of_simulation(simulation: &Simulation, instances: Vec<I>, sources: &Sources) -> Line<I> {
        let remarks = Remarks { notes: simulation.notes.clone(), ..Remarks::default() };
        Line {
            expected: simulation.is_expected(),
            coverage: Some(simulation.coverage.clone().into_iter().collect()),
            traces: Some(simulation.traces),
            distinct_states: simulation.distinct_states,
            ..Line::of(&simulation.answer, &remarks, instances, sources)
        }
    }
}

impl From<alnico_analyzer::Verdict> for Verdict {
    fn from(verdict: alnico_analyzer::Verdict) -> Verdict {
        match verdict {
            alnico_analyzer::Verdict::Sat => Verdict::Sat,
            alnico_analyzer::Verdict::Unsat => Verdict::Unsat,
            alnico_analyzer::Verdict::Unknown => Verdict::Unknown,
            alnico_analyzer::Verdict::Error => Verdict::Error,
        }
    }
}

impl Share {
    /// For the command `heading`, one of `commands`. `None` unless `options` ask for a shard.
    pub fn of(
        spec: &Spec,
        method: Option<&str>,
        options: &Options,
        commands: &[usize],
        heading: &Heading,
    ) -> Option<Share> {
        let Shard { index, count } = options.shard?;
        let mut hasher = DefaultHasher::new();
        for (_, file) in spec.sources().iter() {
            file.text.hash(&mut hasher);
        }
        let Options { semantics, symmetry, unbounded, levers, .. } = options;
        let search = format!("{semantics:?}{symmetry}{unbounded}{levers:?}");
        (env!("CARGO_PKG_VERSION"), spec.notation(), method, search).hash(&mut hasher);
        Some(Share {
            index: index + 1,
            count,
            fingerprint: format!("{:016x}", hasher.finish()),
            commands: commands.to_vec(),
            expects_instance: heading.expects_instance(),
        })
    }
}

impl Instance {
    /// All that the listing shows.
    pub fn of(listing: &Listing, sources: &Sources) -> Instance {
        let story = &listing.story;
        let moments = 0..story.moments.len();
        let mut active = Vec::new();
        if !story.chart.is_empty() {
            active.extend(moments.clone().map(|moment| listing.active_states(moment)));
        }
        Instance {
            states: moments.map(|moment| rows(listing, moment, |kind| kind != RowKind::Witness)).collect(),
            loop_to: story.loop_to,
            witnesses: rows(listing, 0, |kind| kind == RowKind::Witness),
            steps: story.steps.iter().map(|it| step(listing, it, sources)).collect(),
            active,
            violated: story.blame.as_ref().map(|blame| violation(listing, blame, sources)),
        }
    }
}

fn note(note: &ir::Note, sources: &Sources) -> Note {
    let location = place(note.span, sources);
    Note { code: note.code.to_owned(), message: note.message.clone(), location, instance: None }
}

fn finding(finding: &Discovery, sources: &Sources) -> Note {
    let instance = finding.run.as_ref().map(|run| Instance::of(&run.listing(), sources));
    Note { instance, ..note(&finding.note, sources) }
}

fn step(listing: &Listing, told: &ir::Step, sources: &Sources) -> Step {
    let to = listing.target(told);
    let changes = listing.changes(told.from, to);
    Step {
        name: (!told.name.is_empty()).then(|| told.name.clone()),
        location: place(told.span, sources),
        arguments: bindings(listing, &told.arguments),
        from: told.from,
        to,
        changes: Values(changes.iter().map(|it| (it.row.name.clone(), tuples(listing, it.value))).collect()),
        steps: told.inner.iter().map(|inner| step(listing, inner, sources)).collect(),
    }
}

fn violation(listing: &Listing, blame: &ir::Blame, sources: &Sources) -> Violation {
    let Excerpt { text, location } = excerpt(blame.span, sources);
    let value = (!blame.is_undefined).then_some(blame.is_true);
    Violation { text, location, value, state: blame.moment, bindings: bindings(listing, &blame.bindings) }
}

fn rows(listing: &Listing, moment: usize, is_wanted: fn(RowKind) -> bool) -> Values {
    let rows = listing.shown().filter(|row| is_wanted(row.kind));
    Values(rows.filter_map(|row| Some((row.name.clone(), tuples(listing, row.at(moment)?)))).collect())
}

fn bindings(listing: &Listing, values: &[NamedValue]) -> Values {
    Values(values.iter().map(|it| (it.name.clone(), tuples(listing, &it.value))).collect())
}

fn tuples(listing: &Listing, value: &TupleSet) -> Vec<Vec<String>> {
    let names = |tuple: &[ir::Atom]| tuple.iter().map(|&atom| listing.atom_name(atom).to_owned()).collect();
    listing.sorted(value).into_iter().map(names).collect()
}

fn excerpt(span: Span, sources: &Sources) -> Excerpt {
    Excerpt { text: sources.snippet(span).to_owned(), location: sources.locate(span) }
}

//! Verdicts, notes and cores in words.

use alnico_analyzer::ir::{CommandKind, Time};
use alnico_analyzer::{
    Answer, Caveat, Core, Fault, Generality, Graphs, Heading, Instance, Remarks, Simulation, Sources, Span, Verdict,
};
use itertools::Itertools;

use crate::palette::{BAD, DOUBTFUL, FAINT, GOOD, Palette, STRONG};
use crate::words::{counted, place};

/// All there is to say of a command that was asked for one instance. The first line is the verdict.
pub fn result(
    given: &Answer,
    instance: Option<&Instance>,
    made: &Remarks,
    sources: &Sources,
    palette: Palette,
) -> String {
    let mut text = match instance {
        Some(instance) => found(&given.heading, instance, None, palette),
        None => answer(given, sources, palette),
    };
    if let Some(shown) = instance.or(given.illustration()) {
        text += &crate::text::instance(&shown.listing(), sources, palette);
    }
    text + &remarks(made, sources, palette)
}

/// The line before an instance, which has a `number` from 1 when it is one of several.
pub fn found(heading: &Heading, instance: &Instance, number: Option<usize>, palette: Palette) -> String {
    let mut words = match number {
        Some(number) => format!("{} {number}", noun(heading)),
        None => format!("{} found", noun(heading)),
    };
    if instance.problem().command().time != Time::Static {
        words += &format!(", {}", counted(instance.trace().states.len(), "state"));
    }
    if let Some(scope) = instance.scope() {
        words += &format!(", at the scope `{scope}`");
    }
    if instance.may_be_shortened() {
        words += "; there may be a shorter one";
    }
    let problem = instance.problem();
    words += &problem.graphs().map(partial_graphs).unwrap_or_default();
    if let Some(stated) = problem.widened_from() {
        words += &format!("; it needs `{} Int`, as a number does not fit `{stated} Int`", problem.sizes().bitwidth);
    }
    line(heading, &judged(heading, heading.expects_instance(), &words, palette))
}

/// The line of a command's verdict, and under it the invariant of a proof for every scope.
pub fn answer(answer: &Answer, sources: &Sources, palette: Palette) -> String {
    let invariant =
        answer.generality.iter().flat_map(|it| &it.invariant).map(|formula| format!("    {formula}\n")).join("");
    let title =
        if invariant.is_empty() { String::new() } else { format!("  {}\n", palette.paint(STRONG, "Invariant")) };
    line(&answer.heading, &verdict(answer, sources, palette)) + &title + &invariant
}

/// The verdict, without the command's name.
pub fn verdict(answer: &Answer, sources: &Sources, palette: Palette) -> String {
    let heading = &answer.heading;
    let reason = answer.fault.as_ref().map(|fault| reason(fault, sources)).unwrap_or_default();
    let width = answer.widened_from.and(answer.bitwidth).map(|bits| format!(" at `{bits} Int`")).unwrap_or_default();
    let total = counted(answer.count, noun(heading));
    let width = width + &answer.graphs.map(partial_graphs).unwrap_or_default();
    match answer.verdict {
        Verdict::Sat if answer.fault.is_some() => palette.paint(DOUBTFUL, format!("{total} so far; {reason}")),
        Verdict::Sat => judged(heading, answer.is_expected(), &(total + &width), palette),
        Verdict::Unsat => {
            let words = format!("no {}{width}{}", noun(heading), reach(answer));
            judged(heading, answer.is_expected(), &words, palette)
        }
        Verdict::Unknown => {
            let none_within = |steps| format!("; no {} within {}", noun(heading), counted(steps as usize, "step"));
            let cleared = answer.generality.as_ref().and_then(|it| it.scope.as_ref());
            let cleared = cleared.map(|scope| format!("; no {} up to the scope `{scope}`", noun(heading)));
            let checked = cleared.or(answer.checked_steps.map(none_within)).unwrap_or_default();
            palette.paint(DOUBTFUL, format!("unknown{width}: {reason}{checked}"))
        }
        Verdict::Error => palette.paint(BAD, format!("error: {reason}")),
    }
}

/// Which graphs a verdict of the published `tcmc` method speaks of.
fn partial_graphs(graphs: Graphs) -> String {
    let Graphs::Partial { snapshots, is_exact } = graphs else { return String::new() };
    let size = counted(snapshots as usize, "snapshot");
    format!(" among the partial graphs of {} {size}", if is_exact { "exactly" } else { "at most" })
}

/// What a simulation came to, but for an instance that it found: its verdict, its coverage and its notes.
pub fn simulation(simulation: &Simulation, sources: &Sources, palette: Palette) -> String {
    let Simulation { answer: given, coverage, notes, .. } = simulation;
    let done = match simulation.distinct_states {
        Some(states) => counted(states, "state"),
        None => counted(simulation.traces, "run"),
    };
    let mut text = match given.verdict {
        Verdict::Sat => String::new(),
        Verdict::Unknown if given.fault.is_none() => {
            line(&given.heading, &palette.paint(DOUBTFUL, format!("unknown: {done} met no {}", noun(&given.heading))))
        }
        _ => answer(given, sources, palette),
    };
    if !coverage.is_empty() {
        let [names, digits] = [
            coverage.keys().map(|name| name.chars().count()).max(),
            coverage.values().map(|count| count.to_string().len()).max(),
        ]
        .map(Option::unwrap_or_default);
        text += &format!("  steps taken in {done}:\n");
        text.extend(coverage.iter().map(|(name, count)| format!("    {name:names$}  {count:digits$}\n")));
    }
    text + &remarks(&Remarks { notes: notes.clone(), ..Remarks::default() }, sources, palette)
}

/// How far the lack of an instance goes.
fn reach(answer: &Answer) -> String {
    let is_cut_off = answer.caveats.contains(&Caveat::CutOffRecursion);
    // A pass with a caveat is not to be called a proof.
    let is_sound_check = answer.heading.kind == CommandKind::Check && answer.caveats.is_empty();
    let mut words = match answer.bound {
        _ if let Some(generality) = &answer.generality => every_scope(generality, answer.is_temporal, is_sound_check),
        _ if answer.graphs == Some(Graphs::Whole) => " in the graph of all reachable snapshots".to_owned(),
        Some(steps) => format!(" within {}", counted(steps as usize, "step")),
        None if !answer.is_temporal || is_cut_off => String::new(),
        None if !answer.is_complete => " within the bound on iterations".to_owned(),
        None if is_sound_check => "; holds for any number of steps".to_owned(),
        None => " with any number of steps".to_owned(),
    };
    if answer.is_certified == Some(true) {
        words += "; certified";
    }
    for caveat in &answer.caveats {
        words += match caveat {
            Caveat::Vacuous => "; the pass is vacuous",
            Caveat::PerhapsVacuous => "; whether it passes for the right reason is left open",
            Caveat::LimitedByWidth => "; limited by the bit width, as larger numbers are left out",
            Caveat::PerhapsLimitedByWidth => "; perhaps limited by the bit width, which is left open",
            Caveat::CutOffRecursion => "; limited by the recursion depth",
        };
    }
    words
}

fn every_scope(generality: &Generality, is_temporal: bool, is_sound: bool) -> String {
    let kept =
        if generality.kept.is_empty() { String::new() } else { format!(" with `{}`", generality.kept.join(", ")) };
    let steps = if is_temporal { " and any number of steps" } else { "" };
    format!("{} for every scope{kept}{steps}", if is_sound { "; holds" } else { "" })
}

/// The notes, findings and core, indented to follow the verdict.
pub fn remarks(remarks: &Remarks, sources: &Sources, palette: Palette) -> String {
    let mut text = String::new();
    let findings = remarks.findings.iter().map(|finding| ("finding", &finding.note, finding.run.as_ref()));
    for (kind, note, run) in remarks.notes.iter().map(|note| ("note", note, None)).chain(findings) {
        let place = place(note.span, sources).map(|place| palette.paint(FAINT, format!(" ({place})")));
        let label = palette.paint(DOUBTFUL, format!("{kind}[{}]:", note.code));
        text += &format!("  {label} {}{}\n", note.message, place.unwrap_or_default());
        if let Some(run) = run {
            for line in crate::text::instance(&run.listing(), sources, palette).lines() {
                text += &format!("  {line}\n");
            }
        }
    }
    if let Some(found) = &remarks.core {
        text += &core(found, sources, palette);
    }
    text
}

/// Why a command has no verdict, and where.
pub fn reason(fault: &Fault, sources: &Sources) -> String {
    fault.span().map_or_else(|| fault.to_string(), |span| format!("{fault} ({})", sources.locate(span)))
}

fn core(core: &Core, sources: &Sources, palette: Palette) -> String {
    let title = match (core.members.len(), core.is_minimal) {
        (0, _) => "core: the signatures and the scope alone rule one out".to_owned(),
        (1, true) => "core: this constraint rules one out".to_owned(),
        (count, true) => format!("core: these {count} constraints rule one out, and each is needed"),
        (count, false) => format!("core: {}, not all known to be needed", counted(count, "constraint")),
    };
    let members = core.members.iter().map(|&member| underlined(member, sources, palette));
    format!("  {}\n{}", palette.paint(STRONG, title), members.format(""))
}

/// The place of a span, then its lines with its own text underlined.
fn underlined(span: Span, sources: &Sources, palette: Palette) -> String {
    let file = &sources[span.file];
    let mut text = format!("    {}\n", palette.paint(FAINT, sources.locate(span)));
    let (first, last) = (file.position(span.start).line, file.position(span.end.max(span.start + 1) - 1).line);
    let starts = file.line_starts();
    for number in first as usize..=last as usize {
        let start = starts[number - 1] as usize;
        let end =
            start + file.text[start..starts.get(number).map_or(file.text.len(), |&at| at as usize)].trim_end().len();
        let (from, to) = (span.range().start.clamp(start, end), span.range().end.clamp(start, end));
        let [before, own, after] = [start..from, from..to, to..end].map(|part| file.text[part].replace('\t', "    "));
        text += &format!("    {number:>4} | {before}{}{after}\n", palette.paint(DOUBTFUL, &own));
        if first == last {
            let (gap, marks) = (" ".repeat(before.chars().count()), "^".repeat(own.chars().count()));
            text += &format!("         | {gap}{}\n", palette.paint(DOUBTFUL, marks));
        }
    }
    text
}

fn noun(heading: &Heading) -> &'static str {
    match heading.kind {
        CommandKind::Run => "instance",
        CommandKind::Check => "counterexample",
    }
}

/// The words in the colour of good or bad news, and how they stand to an `expect`.
fn judged(heading: &Heading, is_expected: bool, words: &str, palette: Palette) -> String {
    let comment = match heading.expect {
        Some(_) if is_expected => ", as expected",
        Some(_) => ", contrary to `expect`",
        None => "",
    };
    palette.paint(if is_expected { GOOD } else { BAD }, format!("{words}{comment}"))
}

fn line(heading: &Heading, words: &str) -> String {
    format!("{heading}: {words}\n")
}

//! The case studies: each command comes out as it expects, no pass is vacuous, and every port is faithful.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use alnico_analyzer::ir::CommandKind;
use alnico_analyzer::{Batch, Control, Event, Heading, Idiom, Notation, Settings, Spec, Target};
use itertools::Itertools;
use rayon::prelude::*;

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).sorted().collect()
}

/// The models of each case, in the order of their notations.
fn cases() -> Vec<Vec<Spec>> {
    let folders = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus"));
    let open = |path: &PathBuf| Spec::open(path).unwrap_or_else(|rejected| panic!("{rejected}"));
    let case = |folder: &PathBuf| entries(folder).iter().map(open).sorted_by_key(Spec::notation).collect();
    folders.iter().filter(|path| path.is_dir()).map(case).collect()
}

fn faults(spec: &Spec) -> Vec<String> {
    let indices = (0..spec.commands().len()).collect_vec();
    let warnings = spec.warnings().iter().cloned().chain(spec.frame_warnings(&indices));
    let mut faults = warnings.map(|warning| warning.summary(spec.sources())).collect_vec();
    let Ok(()) = Batch::new(spec, &indices, &Settings::default(), &Arc::default()).run(|heading, event| {
        let mut add = |fault: &str| faults.push(format!("{}: {heading}: {fault}", spec.path().display()));
        match event {
            Event::Answered(_) if heading.expect.is_none() => add("no `expect`"),
            Event::Answered(answer) if !answer.is_expected() => add(answer.verdict.name()),
            Event::Remarked(remarks) => remarks.notes.iter().for_each(|note| add(&note.message)),
            Event::Answered(_) | Event::Found(_) => {}
        }
        Ok::<(), std::convert::Infallible>(())
    });
    faults
}

#[test]
fn every_command_is_as_expected_without_a_note_or_warning() {
    let models = cases().into_iter().flatten().collect_vec();
    assert!(models.len() > 30);
    assert_eq!(models.par_iter().flat_map(faults).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_model_shows_progress_a_pass_and_a_caught_bug() {
    for spec in cases().iter().flatten().filter(|spec| !spec.path().ends_with("trash.als")) {
        let expecting = |kind, expect| spec.commands().iter().filter(move |it| (it.kind, it.expect) == (kind, expect));
        let catches = |sound: &Heading| {
            expecting(CommandKind::Check, Some(true)).any(|buggy| buggy.name == format!("{}Bug", sound.name))
        };
        assert!(expecting(CommandKind::Run, Some(true)).next().is_some(), "{:?}", spec.path());
        assert!(expecting(CommandKind::Check, Some(false)).any(catches), "{:?}", spec.path());
    }
}

#[test]
fn the_notations_of_a_case_share_their_commands() {
    let outline = |spec: &Spec| spec.commands().iter().map(|it| (it.to_string(), it.expect)).collect_vec();
    for case in cases() {
        let all = case.iter().map(outline).max_by_key(Vec::len).unwrap();
        for spec in &case {
            assert!(outline(spec).iter().all(|command| all.contains(command)), "{:?}", spec.path());
        }
        assert!(case.iter().map(Spec::notation).all_unique());
        assert!(case.len() == 1 || case[0].notation() == Notation::Electrum);
    }
}

/// Every model with every target but its own notation.
fn ports(models: &[Spec]) -> Vec<(&Spec, Target)> {
    let notations = [Notation::Electrum, Notation::DynAlloy, Notation::Dash].map(Target::Notation);
    let pairs = models.iter().cartesian_product(notations.into_iter().chain(Idiom::ALL.map(Target::Alloy)));
    pairs.filter(|(spec, target)| *target != Target::Notation(spec.notation())).collect()
}

#[test]
fn every_port_has_the_same_verdicts_and_traces() {
    let models = cases().into_iter().flatten().collect_vec();
    let faults = ports(&models).into_par_iter().flat_map_iter(|(spec, target)| {
        let port = spec.port(target).unwrap_or_else(|errors| panic!("{:?} to {target:?}: {errors:?}", spec.path()));
        (0..port.origins.len()).filter_map(move |index| {
            let found = port.verify(spec, index, &Settings::default(), &Control::default());
            let fault = || format!("{:?} to {target:?}: {}: {:?}", spec.path(), found.ported.heading, found.replays);
            let is_renamed = found.ported.heading.name != found.original.heading.name;
            (found.agrees() != Some(true) || is_renamed || !found.ported.is_expected()).then(fault)
        })
    });
    assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn ports_leave_out_only_what_the_target_cannot_say() {
    let liveness = "Settles BecomesIdeal EveryoneIsAnswered EventuallyElected EventuallySpans Terminates Ends \
        ColdRoomsGetHeat FaultStopsFurnace";
    for (spec, target) in ports(&cases().into_iter().flatten().collect_vec()) {
        for (heading, why) in spec.port(target).unwrap().refused {
            let is_excused = match (spec.path().file_name().unwrap().to_str().unwrap(), heading.name.as_str()) {
                // It has no bound.
                ("trash.als", "NoSuddenLoss") => target != Target::Notation(Notation::Dash),
                (_, name) => target == Target::Notation(Notation::DynAlloy) && liveness.split(' ').contains(&name),
            };
            assert!(is_excused, "{:?} to {target:?}: {}", spec.path(), why.message);
        }
    }
}

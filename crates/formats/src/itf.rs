//! The Informal Trace Format of Apalache, with the action of each step as Quint's test drivers read it.

use alnico_analyzer::ir::{Atom, AtomKind, Step, TupleSet};
use alnico_analyzer::{Listing, RowKind, Spec};
use itertools::Itertools;
use serde_json::{Map, Value, json};

pub(crate) const ACTION: &str = "mbt::actionTaken";
pub(crate) const ARGUMENTS: &str = "mbt::nondetPicks";

/// The name of the action that the first state has, and of a step that no action explains.
pub(crate) const START: &str = "init";
pub(crate) const UNNAMED: &str = "";

/// One line. A relation is a set of atoms or of tuples, and an atom is its name or its number.
pub fn trace(listing: &Listing, spec: &Spec) -> String {
    let rows = listing.shown().filter(|row| !matches!(row.kind, RowKind::Witness | RowKind::Function)).collect_vec();
    let steps = listing.innermost_steps();
    let parameters =
        steps.iter().flat_map(|step| &step.arguments).map(|argument| &argument.name).unique().collect_vec();
    let into = steps
        .iter()
        .filter(|step| step.from < step.to)
        .map(|step| (step.to, *step))
        .into_grouping_map()
        .reduce(|_, _, last| last);
    let state = |moment: usize| {
        let step: Option<&Step> = into.get(&moment).copied();
        let mut state = Map::new();
        state.insert("#meta".into(), json!({ "index": moment }));
        for row in &rows {
            state.insert(row.name.clone(), row.at(moment).map_or(json!({ "#set": [] }), |value| set(listing, value)));
        }
        state.insert(ACTION.into(), step.map_or(if moment == 0 { START } else { UNNAMED }, |step| &step.name).into());
        let pick = |name: &&String| {
            let pick = match step.and_then(|step| step.arguments.iter().find(|argument| argument.name == **name)) {
                Some(argument) => json!({ "tag": "Some", "value": argument_value(listing, &argument.value) }),
                None => json!({ "tag": "None", "value": { "#tup": [] } }),
            };
            (String::clone(name), pick)
        };
        state.insert(ARGUMENTS.into(), Value::Object(parameters.iter().map(pick).collect()));
        state
    };
    let description = listing.instance.problem().heading().to_string();
    let mut trace = json!({
        "#meta": { "format": "ITF", "source": spec.path().to_string_lossy(), "description": description },
        "vars": rows.iter().map(|row| row.name.as_str()).chain([ACTION, ARGUMENTS]).collect_vec(),
        "states": (0..listing.story.moments.len()).map(state).collect_vec(),
    });
    if let Some(head) = listing.story.loop_to.filter(|_| listing.is_timed()) {
        trace["loop"] = head.into();
    }
    format!("{trace}\n")
}

/// One atom stands by itself.
fn argument_value(listing: &Listing, value: &TupleSet) -> Value {
    if let &[only] = value.atoms() { atom(listing, only) } else { set(listing, value) }
}

fn set(listing: &Listing, value: &TupleSet) -> Value {
    let tuple = |tuple: &[Atom]| match *tuple {
        [only] => atom(listing, only),
        _ => json!({ "#tup": tuple.iter().map(|&it| atom(listing, it)).collect_vec() }),
    };
    json!({ "#set": listing.sorted(value).into_iter().map(tuple).collect_vec() })
}

fn atom(listing: &Listing, atom: Atom) -> Value {
    let universe = &listing.instance.trace().universe;
    match universe.integer(atom) {
        Some(number) => json!({ "#bigint": number.to_string() }),
        None if let AtomKind::Str(text) = &universe[atom] => text.to_string().into(),
        None => listing.atom_name(atom).into(),
    }
}

//! Which relation of a port stands for which of the original.

use alnico_electrum::Layout;
use alnico_ir::{Command, ModuleId, Relation, SigId, SigKind};
use alnico_transform::port::{Document, Part};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Port;
use crate::{Fault, Notation, Spec};

/// The original and the port, in that order wherever there are two of something.
pub(super) struct Pairing<'p> {
    pub sides: [Side; 2],
    pub pairs: Vec<[Place; 2]>,
    /// The top-level signatures, whose atoms the values are made of.
    pub tops: Vec<[SigId; 2]>,
    pub layout: Option<&'p Layout>,
}

/// One command of one version.
pub(super) struct Side {
    pub document: Document,
    pub command: Command,
    /// Which of its version's models the document is.
    part: usize,
    pub notation: Notation,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Relation(Relation),
    /// A field of a `one` signature, without that signature's column.
    Housed(alnico_ir::FieldId),
    /// The variable at this position of a [`Layout`].
    Unrolled(usize),
}

impl<'p> Pairing<'p> {
    pub fn new(port: &'p Port, commands: [(&Spec, usize); 2]) -> Result<Pairing<'p>, Fault> {
        // The document must be the one that was printed, for its relations to have the same ids.
        let chosen = [port.indices.clone(), (0..port.origins.len()).collect()];
        let [ours, theirs] = [0, 1].map(|side| {
            let (spec, index) = commands[side];
            let mut parts = spec.frontend.parts(&chosen[side])?;
            let part = parts.iter().position(|part| part.indices.contains(&index)).expect("the command was ported");
            let Part { mut document, indices, .. } = parts.swap_remove(part);
            document.commands = vec![document.commands.swap_remove(indices.partition_point(|other| *other < index))];
            document.give_time_to_static_commands();
            Ok::<_, Fault>(Side { command: document.commands[0].clone()?, document, part, notation: spec.notation() })
        });
        let mut pairing =
            Pairing { sides: [ours?, theirs?], pairs: Vec::new(), tops: Vec::new(), layout: port.layout.as_ref() };
        pairing.pair_declared(port);
        pairing.pair_libraries();
        Ok(pairing)
    }

    fn pair_declared(&mut self, port: &Port) {
        let [ours, theirs] = &self.sides;
        let (old, new) = (&ours.document.model, &theirs.document.model);
        let candidates = theirs
            .relations()
            .filter(|it| new.name(*it).module == ModuleId::ROOT)
            .into_group_map_by(|it| &new.name(*it).text);
        let owner = |relation| match relation {
            Relation::Field(id) => new.fields[id].owner.map(|owner| &new.sigs[owner.sig].name.text),
            Relation::Sig(_) => None,
        };
        let find = |printed: Relation| {
            let namesakes = candidates.get(port.names.get(&printed)?)?;
            namesakes.iter().copied().find(|it| owner(*it) == port.owners.get(&printed))
        };
        let images = &port.images[ours.part];
        for relation in ours.relations() {
            let mut printed = images[&relation];
            if let (Relation::Sig(sig), Relation::Sig(image)) = (relation, printed) {
                if let (SigKind::TopLevel, Some(Relation::Sig(other))) = (&old.sigs[sig].kind, find(printed)) {
                    self.tops.push([sig, other]);
                }
                if let Some(variables) = port.sig_variables.as_ref().filter(|_| old.sigs[sig].is_var) {
                    let Some(variable) = variables.get(&image) else { continue };
                    printed = Relation::Field(*variable);
                }
            }
            let position =
                self.layout.and_then(|it| it.variables.iter().position(|id| Relation::Field(*id) == printed));
            let place = position.map(Place::Unrolled).or_else(|| {
                Some(match find(printed)? {
                    Relation::Field(id) if new.fields[id].ty.arity > old.type_of(relation).arity => Place::Housed(id),
                    other => Place::Relation(other),
                })
            });
            self.pairs.extend(place.map(|place| [Place::Relation(relation), place]));
        }
    }

    /// Both versions open the same modules, so their relations go by module, arguments and name.
    fn pair_libraries(&mut self) {
        let [old, new] = [0, 1].map(|side| &self.sides[side].document.model);
        let sigs = self.pairs.iter().filter_map(|pair| match pair {
            [Place::Relation(Relation::Sig(ours)), Place::Relation(Relation::Sig(theirs))] => Some((*ours, *theirs)),
            _ => None,
        });
        let mut sigs: FxHashMap<SigId, SigId> = sigs.chain([(SigId::INT, SigId::INT)]).collect();
        let paired: FxHashSet<Relation> = self
            .pairs
            .iter()
            .filter_map(|[ours, _]| if let Place::Relation(it) = ours { Some(*it) } else { None })
            .collect();
        for relation in self.sides[0].relations().filter(|it| old.is_library(old.name(*it)) && !paired.contains(it)) {
            let (name, module) = (&old.name(relation).text, &old.modules[old.name(relation).module]);
            let arguments: Option<Vec<SigId>> = module.arguments.iter().map(|sig| sigs.get(sig).copied()).collect();
            let is_it = |other: &Relation| {
                let other = (new.name(*other), &new.modules[new.name(*other).module]);
                other.0.text == *name && other.1.path == module.path && Some(&other.1.arguments) == arguments.as_ref()
            };
            let Some(other) = self.sides[1].relations().find(is_it) else { continue };
            self.pairs.push([relation, other].map(Place::Relation));
            if let (Relation::Sig(ours), Relation::Sig(theirs)) = (relation, other) {
                sigs.insert(ours, theirs);
                self.tops.extend((old.sigs[ours].kind == SigKind::TopLevel).then_some([ours, theirs]));
            }
        }
    }
}

impl Side {
    /// Those that the command gives a value of their own.
    fn relations(&self) -> impl Iterator<Item = Relation> {
        let model = &self.document.model;
        let read =
            model.reachable([self.command.formula]).into_iter().filter_map(|term| model.terms[term].as_relation());
        let read: FxHashSet<Relation> = read.collect();
        // The document of a DynAlloy file has the variables of all its programs, and a machine to run them.
        let is_foreign = move |relation: &Relation| {
            let is_variable = matches!(relation, Relation::Field(id) if model.fields[*id].owner.is_none());
            self.notation == Notation::DynAlloy
                && (model.name(*relation).span.is_generated() || is_variable && !read.contains(relation))
        };
        model.relations().filter(move |it| !model.is_defined(*it) && !model.is_retired(*it) && !is_foreign(it))
    }
}

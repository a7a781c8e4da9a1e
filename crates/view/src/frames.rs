//! An instance as graphs: one for each moment and each choice of projected atoms. Nothing here has a position yet.

use std::collections::{BTreeMap, BTreeSet};

use alnico_analyzer::ir::{Atom, AtomKind, Model, Multiplicity, Relation, SigId, SigKind, TupleSet};
use alnico_analyzer::{Listing, Row, RowKind};
use itertools::Itertools;

use crate::theme::{Look, Theme, Tint};

/// Projecting over more combinations of atoms than this shows only the first.
const MAX_COMBINATIONS: usize = 256;

pub struct Frames {
    /// The relations that are drawn as arrows.
    pub arrows: Vec<Arrow>,
    /// Each projected signature, with its atoms.
    pub projected: Vec<(String, Vec<Atom>)>,
    /// By moment, and within one by the projected atoms, the last of which turns fastest.
    pub frames: Vec<Frame>,
}

pub struct Arrow {
    pub name: String,
    pub look: Look,
}

#[derive(Default)]
pub struct Frame {
    pub moment: usize,
    pub projection: Vec<Atom>,
    /// The frame that changes are shown against.
    pub previous: Option<usize>,
    pub nodes: BTreeMap<Atom, Node>,
    /// With the atoms between the ends of each tuple, for a relation of more than two columns.
    pub edges: BTreeMap<Edge, Vec<String>>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Node {
    pub title: String,
    /// The sets that it is in, and its attributes.
    pub lines: Vec<String>,
    pub look: Look,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    /// Into [`Frames::arrows`].
    pub arrow: usize,
    pub from: Atom,
    pub to: Atom,
}

impl Frames {
    pub fn new(listing: &Listing, theme: &Theme) -> Frames {
        let sig_rows = || listing.rows.iter().filter(|row| matches!(row.kind, RowKind::Sig(_)));
        let atoms_of = |row: &Row| listing.sorted(&ever(listing, row)).concat();
        let projected =
            sig_rows().filter(|row| theme.projected.contains(&row.name)).map(|row| (row.name.clone(), atoms_of(row)));
        let projected: Vec<_> = projected.filter(|(_, atoms)| !atoms.is_empty()).collect();
        let combinations = projected.iter().map(|(_, atoms)| atoms.iter().copied()).multi_cartesian_product();
        let combinations: Vec<Vec<Atom>> = combinations.take(MAX_COMBINATIONS).collect();

        let mut artist = Artist {
            listing,
            model: listing.instance.problem().model(),
            theme,
            projected: projected.iter().flat_map(|(_, atoms)| atoms.iter().copied()).collect(),
            arrows: Vec::new(),
            looks: BTreeMap::new(),
        };
        let mut frames = Vec::new();
        let moments = listing.story.moments.len();
        for (moment, projection) in (0..moments).cartesian_product(&combinations) {
            // In a static instance, the projected atoms usually stand for time.
            let previous = frames.len().checked_sub(if moments > 1 { combinations.len() } else { 1 });
            frames.push(Frame { previous, ..artist.frame(moment, projection) });
        }
        Frames { arrows: artist.arrows.into_iter().map(|(_, arrow)| arrow).collect(), projected, frames }
    }
}

impl Frame {
    /// Which frame it is, in words; empty for the only one.
    pub fn caption(&self, listing: &Listing) -> String {
        let state = listing.is_timed().then(|| format!("State {}", self.moment));
        state.into_iter().chain(self.projection.iter().map(|&atom| listing.atom_name(atom).to_owned())).join(", ")
    }
}

struct Artist<'a> {
    listing: &'a Listing,
    model: &'a Model,
    theme: &'a Theme,
    projected: BTreeSet<Atom>,
    arrows: Vec<(&'a str, Arrow)>,
    /// Of the signatures met so far, with the colours they were given in turn.
    looks: BTreeMap<SigId, Look>,
}

impl<'a> Artist<'a> {
    fn frame(&mut self, moment: usize, projection: &[Atom]) -> Frame {
        let listing = self.listing;
        let mut frame = Frame { moment, projection: projection.to_vec(), ..Frame::default() };
        let is_top =
            |row: &&Row| matches!(row.kind, RowKind::Sig(sig) if self.model.sigs[sig].kind == SigKind::TopLevel);
        let atoms = listing.shown().filter(is_top).filter_map(|row| row.at(moment)).flat_map(TupleSet::atoms);
        for &atom in atoms.collect_vec() {
            if !self.projected.contains(&atom) {
                self.node(&mut frame, atom);
            }
        }
        for row in listing.shown() {
            let is_tree =
                matches!(row.kind, RowKind::Sig(sig) if !matches!(self.model.sigs[sig].kind, SigKind::Subset { .. }));
            if let Some(value) = row.at(moment).filter(|_| !is_tree) {
                self.add_row(&mut frame, row, value);
            }
        }

        frame.nodes.retain(|_, node| node.look.is_visible != Some(false));
        frame.edges.retain(|edge, _| frame.nodes.contains_key(&edge.from) && frame.nodes.contains_key(&edge.to));
        let connected: BTreeSet<Atom> = frame.edges.keys().flat_map(|edge| [edge.from, edge.to]).collect();
        frame.nodes.retain(|&atom, node| {
            let is_dispensable = node.look.hides_unconnected.unwrap_or(node.lines.is_empty() && self.is_constant(atom));
            connected.contains(&atom) || !is_dispensable
        });
        frame
    }

    fn add_row(&mut self, frame: &mut Frame, row: &'a Row, value: &TupleSet) {
        let listing = self.listing;
        let (name, owner) = match row.kind {
            RowKind::Field(field) => (&self.model.fields[field].name.text, self.model.fields[field].owner),
            _ => (&row.name, None),
        };
        let themed = self.theme.of_relation(name, &self.first_types(row));
        let look = themed.cloned().unwrap_or_default().within(&self.theme.default_edge);
        let label = look.label.clone().unwrap_or_else(|| name.clone());
        // The one atom that owns a wide field says nothing, so the arrows start at the next column.
        let has_sole_owner = owner.is_some_and(|owner| self.model.sigs[owner.sig].multiplicity == Multiplicity::One);

        let mut attributes: BTreeMap<Atom, Vec<String>> = BTreeMap::new();
        for tuple in listing.sorted(value) {
            if tuple.iter().any(|atom| self.projected.contains(atom) && !frame.projection.contains(atom)) {
                continue;
            }
            let kept: Vec<Atom> = tuple.iter().copied().filter(|atom| !self.projected.contains(atom)).collect();
            let is_owner_idle = themed.is_none() && has_sole_owner && kept.len() > 2 && kept[0] == tuple[0];
            let names = |atoms: &[Atom]| atoms.iter().map(|&atom| listing.atom_name(atom)).join("->");
            match kept[usize::from(is_owner_idle)..] {
                [] => {}
                [atom] => self.tag(frame, atom, name),
                [from, ref middle @ .., to] => {
                    let is_attribute = look.is_attribute.unwrap_or(themed.is_none() && self.is_constant(to));
                    if is_attribute {
                        attributes.entry(from).or_default().push(names(&[middle, &[to]].concat()));
                    }
                    if look.is_visible.unwrap_or(themed.is_some() || !is_attribute) {
                        let edge = Edge { arrow: self.arrow(row, &label, &look), from, to };
                        frame.edges.entry(edge).or_default().extend((!middle.is_empty()).then(|| names(middle)));
                        self.node(frame, from);
                        self.node(frame, to);
                    }
                }
            }
        }
        for (atom, values) in attributes {
            let prefix = if label.is_empty() { String::new() } else { format!("{label}: ") };
            let lines = values.chunks(4).map(|chunk| format!("{prefix}{}", chunk.join(", ")));
            self.node(frame, atom).lines.extend(lines);
        }
    }

    /// The types that a theme may give to the first column of a field. Only fields can share a name.
    fn first_types(&self, row: &Row) -> Vec<String> {
        let RowKind::Field(field) = row.kind else { return Vec::new() };
        let field = &self.model.fields[field];
        let Some(owner) = field.owner else { return Vec::new() };
        // Alloy leaves the projected columns out of a relation's type.
        let is_kept = |sig: &SigId| !self.type_names(*sig).iter().any(|name| self.theme.projected.contains(name));
        let firsts = field.ty.products.iter().filter_map(|product| product.iter().copied().find(is_kept));
        firsts.chain([owner.sig]).flat_map(|sig| self.type_names(sig)).collect()
    }

    /// The names of a signature and of its ancestors.
    fn type_names(&self, sig: SigId) -> Vec<String> {
        self.lineage(sig).into_iter().map(|sig| self.listing.sig_name(sig)).collect()
    }

    fn lineage(&self, sig: SigId) -> Vec<SigId> {
        std::iter::successors(Some(sig), |&sig| self.parent(sig)).chain([SigId::UNIV]).collect()
    }

    fn parent(&self, sig: SigId) -> Option<SigId> {
        if let SigKind::Extends(parent) = self.model.sigs[sig].kind { Some(parent) } else { None }
    }

    /// Marks an atom as a member of a set.
    fn tag(&mut self, frame: &mut Frame, atom: Atom, set: &str) {
        let look = self.theme.of_set(set, &self.type_names(self.listing.atom_sig(atom))).cloned().unwrap_or_default();
        let shows_label = look.shows_label.or(self.theme.default_node.shows_label).unwrap_or(true);
        let node = self.node(frame, atom);
        let label = look.label.clone().unwrap_or_else(|| set.to_owned());
        node.lines.extend((shows_label && !label.is_empty()).then(|| format!("({label})")));
        node.look = look.within(&node.look);
    }

    fn node<'f>(&mut self, frame: &'f mut Frame, atom: Atom) -> &'f mut Node {
        frame.nodes.entry(atom).or_insert_with(|| {
            let (name, sig) = (self.listing.atom_name(atom), self.listing.atom_sig(atom));
            let look = self.look(sig);
            let number = name.rsplit_once('$').filter(|_| self.model.sigs[sig].kind != SigKind::Builtin);
            let title = match (&look.label, number, look.numbers_atoms == Some(false)) {
                (label, Some((own, _)), true) => label.clone().unwrap_or(own.to_owned()),
                (Some(label), Some((_, number)), false) => format!("{label}{number}"),
                _ => name.to_owned(),
            };
            Node { title, lines: Vec::new(), look }
        })
    }

    fn look(&mut self, sig: SigId) -> Look {
        if let Some(look) = self.looks.get(&sig) {
            return look.clone();
        }
        let lineage = self.lineage(sig);
        let themed = |&sig: &SigId| self.theme.of_type(&self.listing.sig_name(sig));
        let own = themed(&sig).cloned().unwrap_or_default();
        let mut look = lineage.iter().filter_map(themed).chain([&self.theme.default_node]).fold(own, Look::within);
        // Singletons take after their parent, or an enumeration would use up the colours.
        let family = lineage
            .iter()
            .find(|&&sig| self.model.sigs[sig].multiplicity != Multiplicity::One || self.parent(sig).is_none());
        look.tint = look.tint.or(match family.copied().unwrap_or(sig) {
            family if self.model.sigs[family].kind == SigKind::Builtin => Some(Tint::PLAIN),
            family if family != sig => self.look(family).tint,
            _ => Some(Tint::automatic(
                self.looks.values().filter_map(|look| look.tint).map(|tint| tint.fill).unique().count(),
            )),
        });
        self.looks.insert(sig, look.clone());
        look
    }

    fn arrow(&mut self, row: &'a Row, label: &str, look: &Look) -> usize {
        self.arrows.iter().position(|(name, _)| *name == row.name).unwrap_or_else(|| {
            let look = Look { tint: look.tint.or(Some(Tint::automatic(self.arrows.len()))), ..look.clone() };
            self.arrows.push((&row.name, Arrow { name: label.to_owned(), look }));
            self.arrows.len() - 1
        })
    }

    /// Whether the atom is a plain value, best written inside the nodes that have it: a number, a string, a member of an
    /// enumeration without fields, or part of a notation's encoding.
    fn is_constant(&self, atom: Atom) -> bool {
        let AtomKind::Object(top) = self.listing.instance.trace().universe[atom] else { return true };
        let sig = self.listing.atom_sig(atom);
        let has_fields =
            self.model.fields.values().filter_map(|field| field.owner).any(|owner| [sig, top].contains(&owner.sig));
        let is_member =
            self.model.sigs[sig].multiplicity == Multiplicity::One && sig != top && self.model.sigs[top].is_abstract;
        let is_enumeration =
            || self.model.children(top).all(|child| self.model.sigs[child].multiplicity == Multiplicity::One);
        self.listing.story.hidden.contains(&Relation::Sig(top)) || is_member && !has_fields && is_enumeration()
    }
}

/// The atoms that are in a signature at some moment.
fn ever(listing: &Listing, row: &Row) -> TupleSet {
    let values = (0..listing.story.moments.len()).filter_map(|moment| row.at(moment));
    values.fold(TupleSet::empty(1), |all, value| all.union(value))
}

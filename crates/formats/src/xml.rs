//! Alloy's instance XML, which its visualizer and Sterling read.

use alnico_analyzer::ir::{
    Arena, Atom, AtomKind, FieldId, Id, Model, Multiplicity, Relation, SigId, SigKind, Time, TupleSet, Type,
};
use alnico_analyzer::{Listing, Row, RowKind, Spec};
use itertools::Itertools;

/// The ids of the built-in signatures, in the order of their [`SigId`]s, as Alloy numbers them.
const BUILTIN_IDS: [usize; 4] = [2, 1, 0, 3];

/// One XML document, with the text of the model in it.
pub fn instance(listing: &Listing, spec: &Spec) -> String {
    let model = listing.instance.problem().model();
    let mut writer = Writer { listing, model, children: model.child_lists(), moment: 0, xml: String::new() };
    writer.open("alloy", &[("builddate", concat!("alnico ", env!("CARGO_PKG_VERSION")))]);
    for moment in 0..listing.story.moments.len() {
        writer.moment = moment;
        writer.state(spec);
    }
    for (_, file) in spec.sources().iter().filter(|(_, file)| !file.is_builtin) {
        writer.empty("source", &[("filename", &absolute(&file.path)), ("content", &file.text)]);
    }
    writer.close("alloy");
    writer.xml
}

/// Text as the content of an XML element or of an attribute in double quotes.
///
/// A reader would turn plain line breaks in an attribute into spaces, and XML has no other control characters.
pub fn escape(text: &str) -> String {
    let text = html_escape::encode_double_quoted_attribute(text);
    let text = text.replace('\n', "&#10;").replace('\r', "&#13;").replace('\t', "&#9;");
    text.replace(|it: char| it < ' ' || matches!(it, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

struct Writer<'a> {
    listing: &'a Listing,
    model: &'a Model,
    children: Arena<SigId, Vec<SigId>>,
    moment: usize,
    xml: String,
}

impl<'a> Writer<'a> {
    fn state(&mut self, spec: &Spec) {
        let (listing, model) = (self.listing, self.model);
        let (problem, length) = (listing.instance.problem(), listing.story.moments.len());
        // The format knows only lassos, so a finite run stays in its last state.
        let head = listing.story.loop_to.unwrap_or(length - 1);
        let (min, max) = match problem.command().time {
            Time::Lasso(steps) => (steps.min.into(), steps.max.unwrap_or(i32::MAX as u32).into()),
            _ if length > 1 => (1, length as i64),
            _ => (-1i64, -1i64),
        };
        let heading = problem.heading();
        let keyword = if heading.keyword() == "run" { "Run" } else { "Check" };
        self.open(
            "instance",
            &[
                ("bitwidth", &problem.sizes().bitwidth.to_string()),
                ("maxseq", &problem.sizes().max_seq.to_string()),
                ("mintrace", &min.to_string()),
                ("maxtrace", &max.to_string()),
                ("command", &format!("{keyword} {}", heading.name)),
                ("filename", &absolute(spec.path())),
                ("tracelength", &length.to_string()),
                ("backloop", &head.to_string()),
                ("looplength", &(length - head).to_string()),
            ],
        );
        for sig in [SigId::SEQ_INT, SigId::INT, SigId::STRING].into_iter().chain(model.top_level_sigs()) {
            self.sig(sig);
        }
        self.sig(SigId::UNIV);
        for (id, sig) in model.sigs.iter() {
            if matches!(sig.kind, SigKind::Subset { .. }) {
                self.sig(id);
            }
        }
        let is_free_standing = |row: &&Row| match row.kind {
            RowKind::Sig(_) => false,
            RowKind::Field(field) => model.fields[field].owner.is_none(),
            _ => true,
        };
        for (number, row) in listing.shown().filter(is_free_standing).enumerate() {
            self.skolem(number, row);
        }
        self.close("instance");
    }

    /// Its descendants, itself, then its fields.
    fn sig(&mut self, id: SigId) {
        let (listing, model) = (self.listing, self.model);
        for child in self.children[id].clone() {
            self.sig(child);
        }
        let sig = &model.sigs[id];
        let is_builtin = sig.kind == SigKind::Builtin;
        let is_subset = matches!(sig.kind, SigKind::Subset { .. });
        let module = &model.modules[sig.name.module];
        let path = module.label.as_ref().unwrap_or(&module.alias);
        let prefix = if is_builtin { String::new() } else { format!("{path}/") };
        let parent = match sig.kind {
            SigKind::Extends(parent) => Some(parent),
            _ if id == SigId::SEQ_INT => Some(SigId::INT),
            _ => (id != SigId::UNIV && !is_subset).then_some(SigId::UNIV),
        };
        let (label, own_id, parent_id) = (prefix + &sig.name.text, sig_id(id), parent.map(sig_id));
        let mut attributes = vec![("label", label.as_str()), ("ID", &own_id)];
        attributes.extend(parent_id.as_deref().map(|parent| ("parentID", parent)));
        attributes.extend(flags(&[
            ("builtin", is_builtin),
            ("abstract", sig.is_abstract),
            ("one", sig.multiplicity == Multiplicity::One),
            ("lone", sig.multiplicity == Multiplicity::Lone),
            ("some", sig.multiplicity == Multiplicity::Some),
            ("private", sig.name.is_private || listing.story.hidden.contains(&Relation::Sig(id))),
            ("meta", sig.is_meta),
            ("enum", sig.is_enum),
            ("exact", matches!(sig.kind, SigKind::Subset { is_equal: true, .. })),
            ("var", sig.is_var || id == SigId::UNIV && model.sigs.values().any(|sig| sig.is_var)),
        ]));
        self.open("sig", &attributes);
        for atom in listing.sorted(self.value(Relation::Sig(id))) {
            if is_subset || listing.atom_sig(atom[0]) == id && id != SigId::INT {
                self.empty("atom", &[("label", &self.atom_label(atom[0]))]);
            }
        }
        if let SigKind::Subset { parents, .. } = &sig.kind {
            for &parent in parents {
                self.empty("type", &[("ID", &sig_id(parent))]);
            }
        }
        self.close("sig");
        let owned = model.fields.iter().filter(|(_, field)| field.owner.is_some_and(|owner| owner.sig == id));
        for (field, _) in owned {
            self.field(field, id);
        }
    }

    fn field(&mut self, id: FieldId, owner: SigId) {
        let (field, sig) = (&self.model.fields[id], &self.model.sigs[owner]);
        if field.ty.products.is_empty() || self.listing.story.hidden.contains(&Relation::Field(id)) {
            return;
        }
        let (own_id, owner_id) = ((self.model.sigs.len() + id.index()).to_string(), sig_id(owner));
        let mut attributes = vec![("label", field.name.text.as_str()), ("ID", &own_id), ("parentID", &owner_id)];
        let is_private = field.name.is_private || sig.name.is_private;
        attributes.extend(flags(&[("private", is_private), ("meta", sig.is_meta), ("var", field.is_var)]));
        self.open("field", &attributes);
        self.tuples(self.value(Relation::Field(id)), &field.ty);
        self.close("field");
    }

    fn skolem(&mut self, number: usize, row: &Row) {
        let values = (0..self.listing.story.moments.len()).filter_map(|moment| row.at(moment));
        let Some(arity) = values.clone().next().map(TupleSet::arity) else { return };
        let nothing = TupleSet::empty(arity);
        let ever = values.filter(|value| value.arity() == arity).fold(nothing.clone(), |all, value| all.union(value));
        let label = match (row.kind, row.name.strip_prefix('$')) {
            (RowKind::Function, Some(name)) if !name.contains('/') => format!("$this/{name}"),
            (_, name) => format!("${}", name.unwrap_or(&row.name)),
        };
        self.open("skolem", &[("label", &label), ("ID", &format!("m{number}"))]);
        let value = row.at(self.moment).filter(|value| value.arity() == arity);
        self.tuples(value.unwrap_or(&nothing), &self.listing.type_of(&ever));
        self.close("skolem");
    }

    fn tuples(&mut self, value: &TupleSet, ty: &Type) {
        for tuple in self.listing.sorted(value) {
            let atoms = tuple.iter().map(|&atom| format!("<atom label=\"{}\"/>", escape(&self.atom_label(atom))));
            let atoms: String = atoms.collect();
            self.xml += &format!("<tuple>{atoms}</tuple>\n");
        }
        for product in &ty.products {
            let columns = product.iter().map(|&sig| format!("<type ID=\"{}\"/>", sig_id(sig)));
            self.xml += &format!("<types>{}</types>\n", columns.format(""));
        }
    }

    /// Alloy finds a string by its text between quotes, without escapes.
    fn atom_label(&self, atom: Atom) -> String {
        match &self.listing.instance.trace().universe[atom] {
            AtomKind::Str(text) => format!("\"{text}\""),
            _ => self.listing.atom_name(atom).to_owned(),
        }
    }

    fn value(&self, relation: Relation) -> &'a TupleSet {
        &self.listing.instance.trace().states[self.listing.story.moments[self.moment].state][relation]
    }

    fn open(&mut self, name: &str, attributes: &[(&str, &str)]) {
        self.tag(name, attributes, ">");
    }

    fn empty(&mut self, name: &str, attributes: &[(&str, &str)]) {
        self.tag(name, attributes, "/>");
    }

    fn tag(&mut self, name: &str, attributes: &[(&str, &str)], end: &str) {
        let attributes = attributes.iter().map(|(key, value)| format!(" {key}=\"{}\"", escape(value)));
        self.xml += &format!("<{name}{}{end}\n", attributes.format(""));
    }

    fn close(&mut self, name: &str) {
        self.xml += &format!("</{name}>\n");
    }
}

fn sig_id(sig: SigId) -> String {
    BUILTIN_IDS.get(sig.index()).copied().unwrap_or(sig.index()).to_string()
}

fn flags<'f>(flags: &[(&'f str, bool)]) -> Vec<(&'f str, &'f str)> {
    flags.iter().filter(|(_, is_set)| *is_set).map(|&(name, _)| (name, "yes")).collect()
}

fn absolute(path: &std::path::Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).display().to_string()
}

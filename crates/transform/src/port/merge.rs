//! Makes one document of several that were read from the same text, each for some of its commands.
//!
//! A fact that not all of them have becomes a premise of the commands that it was for. What only the others declare is
//! then unconstrained, and has one atom or one state.

use alnico_ir::{CommandKind, Model, ModuleId, Multiplicity, Name, Paragraph, Relation, SigId, Span, Term, TermId};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Document;
use super::import::Import;
use super::tidy::Shapes;

/// A model, for some of the commands of its text.
pub struct Part {
    pub document: Document,
    /// The place of each of its commands in the text, ascending.
    pub indices: Vec<usize>,
    /// For the predicate that holds the facts which are its own.
    pub name: String,
}

/// What each relation of a part is in the merged document.
pub type Images = FxHashMap<Relation, Relation>;

/// For each fact, assertion and command of a merged document, the part that it comes from.
#[derive(Default)]
struct Owners {
    facts: Vec<usize>,
    assertions: Vec<usize>,
    commands: Vec<usize>,
}

impl Part {
    pub fn whole(document: Document, indices: &[usize]) -> Vec<Part> {
        vec![Part { document, indices: indices.to_vec(), name: String::new() }]
    }
}

impl Document {
    /// The commands are in the order of the text. A module that `is_opened` keeps its facts, since no printer writes
    /// them out. The parts must agree on each declaration that they share.
    pub fn merge(mut parts: Vec<Part>, is_opened: fn(&Model, ModuleId) -> bool) -> (Document, Vec<Images>) {
        if let [only] = &parts[..] {
            let images = only.document.model.relations().map(|it| (it, it)).collect();
            return (parts.remove(0).document, vec![images]);
        }
        let (mut merged, mut images, mut owners) =
            (Document::new(Model::default(), Vec::new()), Vec::new(), Owners::default());
        for (at, Part { document, .. }) in parts.iter_mut().enumerate() {
            document.spell_out_univ(&document.model.top_level_sigs().collect_vec());
            let (source, import) = (&document.model, Import::new(&mut merged.model, &document.model));
            merged.model.facts.extend(source.facts.iter().map(|fact| import.paragraph(fact)));
            merged.model.assertions.extend(source.assertions.iter().map(|assertion| import.paragraph(assertion)));
            merged.commands.extend(document.commands.iter().map(|it| it.clone().map(|it| import.command(&it))));
            images.push(source.relations().map(|it| (it, import.relation(it))).collect());
            owners.facts.resize(merged.model.facts.len(), at);
            owners.assertions.resize(merged.model.assertions.len(), at);
            owners.commands.resize(merged.commands.len(), at);
        }
        merged.tidy();
        let premises = take_premises(&mut merged.model, &parts, &owners.facts, is_opened);
        merged.assume(&premises, &owners);
        for (command, owner) in merged.commands.iter_mut().zip(&owners.commands) {
            let idle = idle_sigs(&merged.model, &images[*owner]);
            if let Ok(command) = command {
                for sig in idle.iter() {
                    command.add_scope(*sig, 1);
                }
            }
        }
        let placed = parts.iter().flat_map(|part| &part.indices).zip(merged.commands);
        merged.commands = placed.sorted_by_key(|(index, _)| **index).map(|(_, command)| command).collect();
        (merged, images)
    }

    fn assume(&mut self, premises: &[TermId], owners: &Owners) {
        let model = &mut self.model;
        for (at, owner) in owners.assertions.iter().enumerate() {
            model.assertions[at].body = model.generate(Term::Implies(premises[*owner], model.assertions[at].body));
        }
        for (command, owner) in self.commands.iter_mut().zip(&owners.commands) {
            let Ok(command) = command else { continue };
            command.formula = match command.kind {
                CommandKind::Run => model.conjoin(vec![premises[*owner], command.formula]),
                CommandKind::Check => model.generate(Term::Implies(premises[*owner], command.formula)),
            };
        }
    }
}

/// Leaves the facts that hold for all the parts, and gives each part a predicate with its others.
fn take_premises(
    model: &mut Model,
    parts: &[Part],
    owners: &[usize],
    is_opened: fn(&Model, ModuleId) -> bool,
) -> Vec<TermId> {
    let mut shapes = Shapes::default();
    let facts = std::mem::take(&mut model.facts).into_iter().zip(owners);
    let facts = facts.map(|(fact, owner)| (shapes.of(model, fact.body), *owner, fact)).collect_vec();
    let holders = facts.iter().map(|(shape, owner, _)| (*shape, *owner)).unique().counts_by(|(shape, _)| shape);
    let (mut own, mut kept): (Vec<Vec<Paragraph>>, _) = (vec![Vec::new(); parts.len()], FxHashSet::default());
    for (shape, owner, fact) in facts {
        if holders[&shape] < parts.len() && !is_opened(model, fact.name.module) {
            own[owner].push(fact);
        } else if kept.insert(shape) {
            model.facts.push(fact);
        }
    }
    let define = |(part, facts): (&Part, Vec<Paragraph>)| {
        let stated = |fact: Paragraph| match fact.name.text.is_empty() || fact.name.span.is_generated() {
            true => fact.body,
            false => model.add_function(fact.name, None, fact.body),
        };
        let body = facts.into_iter().map(stated).collect();
        let body = model.conjoin(body);
        model.add_function(Name::new(&part.name, Span::default()), None, body)
    };
    parts.iter().zip(own).map(define).collect()
}

/// The signatures that only other parts have, and that would take the default scope.
fn idle_sigs(model: &Model, images: &Images) -> Vec<SigId> {
    let is_idle = |sig: &SigId| !images.values().contains(&Relation::Sig(*sig));
    let takes_default =
        |sig: &SigId| model.sigs[*sig].multiplicity == Multiplicity::Set && model.children(*sig).next().is_none();
    model.top_level_sigs().filter(is_idle).filter(takes_default).collect()
}

//! The state of printing, the functions that a text needs, and the finished text.

use alnico_ir::{Field, FunctionId, Model, Relation, SigId, Span, TermId, VarId};
use alnico_transform::port::{MAX_PRINTED_TERMS, Ported, Printed, too_long};
use itertools::Itertools;
use pretty::RcDoc;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Names;
use super::{Namespace, Style, is_standard};

pub type Doc = RcDoc<'static>;

const WIDTH: usize = 100;
pub(super) const INDENT: isize = 2;

pub struct Printer<'m> {
    pub(super) model: &'m Model,
    pub(super) names: Names,
    pub(super) functions: Vec<FunctionId>,
    /// What stands in the braces of some functions, in place of their bodies.
    pub(super) bodies: FxHashMap<FunctionId, Doc>,
    pub(super) locals: Vec<(VarId, String)>,
    /// In the fact or a field of a signature: that signature, and its `this`.
    pub(super) inside: Option<(SigId, VarId)>,
    pub(super) written: usize,
}

impl<'m> Printer<'m> {
    /// `roots` are the terms that will be printed besides the model's declarations, facts and assertions.
    pub fn new(model: &'m mut Model, style: Style, roots: impl IntoIterator<Item = TermId>) -> Printer<'m> {
        let functions = needed_functions(model, style, roots.into_iter().collect());
        Printer {
            names: Names::new(model, style, &functions),
            model,
            functions,
            bodies: FxHashMap::default(),
            locals: Vec::new(),
            inside: None,
            written: 0,
        }
    }

    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// The names of the signatures, fields and functions, from which further ones are to be kept apart.
    pub fn globals(&self) -> Namespace {
        self.names.globals.clone()
    }

    /// Gives a function a body that only the target notation can say.
    pub fn redefine(&mut self, function: FunctionId, body: Doc) {
        self.bodies.insert(function, body);
    }

    /// The text of some paragraphs, with a blank line after each that has several lines.
    pub fn finish(self, paragraphs: Vec<Doc>, commands: Vec<Ported<()>>) -> Ported<Printed> {
        if self.written > MAX_PRINTED_TERMS {
            return Err(too_long(Span::default()));
        }
        let texts =
            paragraphs.iter().map(|paragraph| paragraph.pretty(WIDTH).to_string()).filter(|text| !text.is_empty());
        let (mut text, mut previous) = (String::new(), String::new());
        for paragraph in texts {
            let kind = |text: &str| {
                text.split(' ').find(|word| ["sig", "open", "run", "check"].contains(word)).map(|word| word.len())
            };
            let is_list = !(previous.contains('\n') || paragraph.contains('\n'))
                && kind(&previous).is_some()
                && kind(&previous) == kind(&paragraph);
            text += if text.is_empty() || is_list { "" } else { "\n" };
            text.extend(paragraph.lines().flat_map(|line| [line.trim_end(), "\n"]));
            previous = paragraph;
        }
        let owner = |(id, field): (_, &Field)| {
            Some((Relation::Field(id), self.names.relations.get(&Relation::Sig(field.owner?.sig))?.clone()))
        };
        let owners = self.model.fields.iter().filter_map(owner).collect();
        Ok(Printed { text, commands, names: self.names.relations, owners })
    }
}

/// Those that are called, and the user's others as far as the notation can have them.
fn needed_functions(model: &mut Model, style: Style, mut roots: Vec<TermId>) -> Vec<FunctionId> {
    let mut reads = alnico_ir::Reads::as_written();
    let (mut needed, mut places) = (FxHashSet::default(), FxHashSet::default());
    for id in model.functions.ids() {
        let name = &model.functions[id].name;
        let is_users = !name.span.is_generated() && name.module == alnico_ir::ModuleId::ROOT && !name.is_private;
        // A copy has the place of its original, and comes after it.
        if is_users && places.insert(name.span) {
            let reads_retired = |model: &Model| {
                let terms = model.reachable([model.functions[id].body]).into_iter();
                terms.filter_map(|term| model.terms[term].as_relation()).any(|relation| model.is_retired(relation))
            };
            if (style.keeps_uncalled || !reads.of_function(model, id).is_timed()) && !reads_retired(model) {
                needed.insert(id);
                roots.push(model.functions[id].body);
            }
        }
    }
    roots.extend(model.standing_constraints());
    roots.extend(model.assertions.iter().filter(|it| !model.is_library(&it.name)).map(|assertion| assertion.body));
    let called = model.reachable(roots).into_iter().filter_map(|term| match model.terms[term] {
        alnico_ir::Term::Call(function, _) => Some(function),
        _ => None,
    });
    needed
        .into_iter()
        .chain(called)
        .filter(|id| !is_standard(model, model.functions[*id].name.module))
        .sorted()
        .dedup()
        .collect()
}

pub fn text(text: impl Into<String>) -> Doc {
    Doc::text(text.into())
}

/// `{ a }` on one line if it fits, and otherwise one member to a line.
pub fn braces(members: Vec<Doc>) -> Doc {
    if members.is_empty() {
        return text("{}");
    }
    let inside = Doc::line().append(Doc::intersperse(members, Doc::hardline())).nest(INDENT);
    text("{").append(inside).append(Doc::line()).append("}").group()
}

/// Items with commas between them, filling the lines between two brackets.
pub fn list(open: &'static str, items: Vec<Doc>, close: &'static str) -> Doc {
    let place =
        |(at, item): (usize, Doc)| if at == 0 { item } else { text(",").append(Doc::line().append(item).group()) };
    text(open).append(Doc::concat(items.into_iter().enumerate().map(place)).nest(2 * INDENT)).append(close)
}

/// A paragraph under its comment.
pub fn commented(comment: Option<&str>, paragraph: Doc) -> Doc {
    let lines = comment.into_iter().flat_map(str::lines);
    Doc::concat(lines.map(|line| text(format!("// {line}")).append(Doc::hardline()))).append(paragraph)
}

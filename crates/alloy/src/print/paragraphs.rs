//! Opens, signatures, functions, facts, assertions and commands.

use alnico_ir::{
    Command, CommandKind, FieldId, FieldValue, FunctionId, Multiplicity, Name, Quantifier, Relation, SigId, SigKind,
    Sizes, Steps, Term, Time,
};
use itertools::Itertools;

use super::names::{is_opened, is_standard};
use super::words::keyword;
use super::{Doc, INDENT, Printer, braces, commented, list, text};

impl Printer<'_> {
    /// The `open`s and the signatures.
    pub fn declarations(&mut self) -> Vec<Doc> {
        let model = self.model;
        let opened = model.modules.iter().filter(|(id, module)| is_opened(model, *id) && module.path != "util/integer");
        let open = |(id, module): (_, &alnico_ir::Module)| {
            let arguments = module.arguments.iter().map(|sig| self.sig(*sig)).join(", ");
            let arguments = if arguments.is_empty() { arguments } else { format!("[{arguments}]") };
            text(format!("open {}{arguments} as {}", module.path, self.names.aliases[id]))
        };
        let mut paragraphs = opened.map(open).collect_vec();
        let sigs = model.sigs.ids().filter(|sig| self.names.relations.contains_key(&Relation::Sig(*sig))).collect_vec();
        let (children, fields) =
            (model.child_lists(), model.fields.ids().into_group_map_by(|id| model.fields[*id].owner.map(|it| it.sig)));
        let fields = |sig: SigId| fields.get(&Some(sig)).map_or(&[][..], Vec::as_slice);
        let is_alike = |a: &SigId, b: &SigId| {
            let (first, second) = (&model.sigs[*a], &model.sigs[*b]);
            [a, b]
                .iter()
                .all(|id| fields(**id).is_empty() && children[**id].is_empty() && model.sigs[**id].fact.is_none())
                && (second.name.comment.is_none() || second.name.comment == first.name.comment)
                && (&first.kind, first.multiplicity, first.is_var, first.is_abstract)
                    == (&second.kind, second.multiplicity, second.is_var, second.is_abstract)
        };
        for group in sigs.chunk_by(is_alike) {
            let sig = &model.sigs[group[0]];
            let names = |sigs: &[SigId]| sigs.iter().map(|sig| text(self.relation(Relation::Sig(*sig)))).collect_vec();
            let paragraph = match sig.kind {
                SigKind::Extends(parent) if model.sigs[parent].is_enum => continue,
                _ if sig.is_enum => {
                    list("enum ", names(group), " ").append(list("{ ", names(&children[group[0]]), " }"))
                }
                _ => self.signature(group[0], names(group), fields(group[0])),
            };
            paragraphs.push(commented(sig.name.comment.as_deref(), paragraph));
        }
        paragraphs
    }

    /// The functions, facts and assertions, in the order of the source.
    pub fn definitions(&mut self) -> Vec<Doc> {
        let model = self.model;
        let mut paragraphs: Vec<(&Name, Doc)> = Vec::new();
        for id in self.functions.clone() {
            paragraphs.push((&model.functions[id].name, self.function(id)));
        }
        for fact in model.facts.iter().filter(|fact| !is_standard(model, fact.name.module)) {
            let name = Some(&fact.name.text).filter(|name| !name.is_empty());
            let name = name.map(|name| self.names.reserved.free(name, |_| false) + " ").unwrap_or_default();
            paragraphs.push((&fact.name, text(format!("fact {name}")).append(self.block(fact.body))));
        }
        for (assertion, name) in self.assertions() {
            paragraphs.push((&assertion.name, text(format!("assert {name} ")).append(self.block(assertion.body))));
        }
        let is_assertion = |name: &Name| model.assertions.iter().any(|it| std::ptr::eq(&it.name, name));
        paragraphs.sort_by_key(|(name, _)| match name.span.is_generated() {
            true => (1 + u8::from(is_assertion(name)), false, name.span),
            false => (if is_assertion(name) { 2 } else { 0 }, name.module == alnico_ir::ModuleId::ROOT, name.span),
        });
        paragraphs.into_iter().map(|(name, paragraph)| commented(name.comment.as_deref(), paragraph)).collect()
    }

    pub fn command(&mut self, command: &Command) -> Doc {
        let model = self.model;
        let target = match (command.kind, &model.terms[command.formula]) {
            (CommandKind::Check, _) => {
                let stated = self.assertions().into_iter().filter(|(it, _)| it.body == command.formula);
                let own = stated.max_by_key(|(it, _)| it.name.text == command.name.text).map(|(_, name)| name);
                let of_library =
                    model.assertions.iter().find(|it| it.body == command.formula && is_standard(model, it.name.module));
                own.or(of_library.map(|it| format!("{}/{}", self.names.aliases[it.name.module], it.name.text)))
            }
            (_, Term::Call(id, arguments)) if arguments.is_empty() => self.names.functions.get(id).cloned(),
            (_, Term::Quantified(Quantifier::Some, decls, body)) => {
                let is_it = |id: &&FunctionId| {
                    model.functions[**id].body == *body && model.functions[**id].parameters == *decls
                };
                self.functions.iter().find(is_it).map(|id| self.names.functions[id].clone())
            }
            _ => None,
        };
        let label = self.label(command, target.as_deref()).map(|label| label + " ").unwrap_or_default();
        let goal = target.map_or_else(|| self.block(command.formula), text);
        let steps = if let Time::Lasso(steps) = command.time { Some(steps) } else { None };
        let head = text(format!("{} {label}", if command.kind == CommandKind::Check { "check" } else { "run" }));
        commented(command.name.comment.as_deref(), head.append(goal).append(self.bounds(command, steps, "")))
    }

    /// The command's name, unless it has none of its own or `target` says it.
    pub fn label(&self, command: &Command, target: Option<&str>) -> Option<String> {
        let name = command.name.text.as_str();
        (!name.contains(['$', '/']) && Some(name) != target).then(|| self.names.reserved.free(name, |_| false))
    }

    /// What follows the goal of a command: ` for ...`, then `more`, then ` expect ...`.
    pub fn bounds(&self, command: &Command, steps: Option<Steps>, more: &str) -> Doc {
        let (model, scopes) = (self.model, &command.scopes);
        let mut entries = Vec::new();
        // An `exactly` parameter has no say once its module is written into this one.
        let is_ordered = |sig| {
            model.modules.ids().any(|id| {
                is_standard(model, id)
                    && model.modules[id].path == "util/ordering"
                    && model.modules[id].arguments == [sig]
            })
        };
        let exact = model.sigs.ids().filter(|sig| model.sigs[*sig].is_exact && !is_ordered(*sig)).collect_vec();
        for scope in scopes.sigs.iter().filter(|scope| !exact.contains(&scope.sig)) {
            let exactly = if scope.is_exact { "exactly " } else { "" };
            let growth = scope.growth.map(|growth| format!("..{}:{}", growth.last, growth.step)).unwrap_or_default();
            entries.push(format!("{exactly}{}{growth} {}", scope.size, self.sig(scope.sig)));
        }
        let mut overall = scopes.overall;
        if let Some(sizes) = (!exact.is_empty()).then(|| Sizes::derive(model, command).ok()).flatten() {
            overall = overall.or(scopes.sigs.is_empty().then_some(3));
            entries.extend(exact.iter().map(|sig| format!("exactly {} {}", sizes.sigs[*sig].atoms, self.sig(*sig))));
        }
        entries.extend(scopes.bitwidth.map(|width| format!("{width} Int")));
        entries.extend(scopes.max_seq.map(|length| format!("{length} seq")));
        entries.extend(steps.map(|steps| match (steps.min, steps.max) {
            (1, Some(max)) => format!("{max} steps"),
            (min, max) => format!("{min}..{} steps", max.map(|max| max.to_string()).unwrap_or_default()),
        }));
        let start = match (overall, entries.is_empty()) {
            (None, true) => String::new(),
            (None, false) => " for ".into(),
            (Some(overall), is_all) => format!(" for {overall}{}", if is_all { "" } else { " but " }),
        };
        let expect = command.expect.map(|expect| format!(" expect {}", u8::from(expect))).unwrap_or_default();
        text(start).append(list("", entries.into_iter().map(text).collect(), "")).append(format!("{more}{expect}"))
    }

    fn assertions<'m>(&self) -> Vec<(&'m alnico_ir::Paragraph, String)>
    where
        Self: 'm,
    {
        let (model, mut names) = (self.model, self.names.reserved.clone());
        let own = model.assertions.iter().filter(|it| !model.is_library(&it.name) && !it.name.text.is_empty());
        own.map(|assertion| (assertion, names.fresh(&assertion.name.text))).collect()
    }

    fn signature(&mut self, id: SigId, names: Vec<Doc>, fields: &[FieldId]) -> Doc {
        let sig = &self.model.sigs[id];
        let multiplicity = Some(keyword(sig.multiplicity)).filter(|_| sig.multiplicity != Multiplicity::Set);
        let words = [sig.is_var.then_some("var"), sig.is_abstract.then_some("abstract"), multiplicity, Some("sig ")];
        let parents = match &sig.kind {
            SigKind::Extends(parent) => text(format!(" extends {}", self.sig(*parent))),
            SigKind::Subset { parents, is_equal } => {
                let names = parents.iter().map(|parent| text(self.sig(*parent)));
                let union = Doc::intersperse(names, Doc::softline().append("+ ")).nest(2 * INDENT);
                text(if *is_equal { " = " } else { " in " }).append(union)
            }
            SigKind::TopLevel | SigKind::Builtin => Doc::nil(),
        };
        let model = self.model;
        let groups = fields.chunk_by(|a, b| model.fields[*b].disjoint_from.contains(a));
        let fields = groups.map(|group| self.fields(group)).collect_vec();
        let body = match fields.is_empty() {
            true => text("{}"),
            false => {
                let inside = Doc::line().append(Doc::intersperse(fields, text(",").append(Doc::hardline())));
                text("{").append(inside.nest(INDENT)).append(Doc::line()).append("}").group()
            }
        };
        let fact = sig.fact.as_ref().map(|fact| {
            self.inside = Some((id, fact.this));
            text(" ").append(self.block(fact.body))
        });
        self.inside = None;
        text(words.into_iter().flatten().join(" "))
            .append(list("", names, ""))
            .append(parents)
            .append(" ")
            .append(body)
            .append(fact)
    }

    /// One field, or several that are `disj`.
    fn fields(&mut self, group: &[FieldId]) -> Doc {
        let field = &self.model.fields[group[0]];
        self.inside = field.owner.map(|owner| (owner.sig, owner.this));
        let names = group.iter().map(|id| self.relation(Relation::Field(*id))).join(", ");
        let head =
            [field.is_var.then_some("var "), (group.len() > 1).then_some("disj ")].into_iter().flatten().join("")
                + &names;
        match &field.value {
            FieldValue::Defined(value) => text(head + " = ").append(self.term(*value)),
            FieldValue::Within(bound) => {
                text(head + if field.is_disjoint_across_owners { ": disj " } else { ": " }).append(self.bound(bound))
            }
        }
    }

    fn function(&mut self, id: FunctionId) -> Doc {
        let function = &self.model.functions[id];
        self.scoped(|this| {
            let mut head = text(if function.result.is_some() { "fun " } else { "pred " })
                .append(this.names.functions[&id].clone());
            if !function.parameters.is_empty() {
                head = head.append(list("[", this.decls(&function.parameters), "]"));
            }
            let result = function.result.as_ref().map(|(bound, _)| text(": ").append(this.bound(bound)));
            let body = this.bodies.remove(&id).map_or_else(|| this.block(function.body), |body| braces(vec![body]));
            head.append(result).append(" ").append(body)
        })
    }
}

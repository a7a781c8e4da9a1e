//! Puts the user's paragraphs and the lowered statechart into one Alloy module, and checks it.

use alnico_alloy::{Checked, Setup};
use alnico_syntax::ast::{Ident, Module, Open, Paragraph, ParagraphKind, Sig};
use alnico_syntax::{Diagnostic, FileId, Loader, Sources};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::check::chart::{Behaviour, Chart, Kind};
use crate::check::properties::{Outline, Part, Rewriter};
use crate::lower::{Controls, Interface, Needs, lower};
use crate::names::{SNAPSHOT, STABLE};
use crate::{Method, make};

const BOOLEAN_NAMES: [&str; 11] =
    ["Bool", "True", "False", "isTrue", "isFalse", "Not", "And", "Or", "Xor", "Nand", "Nor"];

/// The files of a model, read as one.
pub struct Whole<'a> {
    pub module: &'a Module,
    pub file: FileId,
    pub chart: &'a Chart,
    pub behaviour: &'a Behaviour,
    pub outline: &'a Outline,
    pub loader: &'a dyn Loader,
    pub is_indexed: bool,
}

impl Whole<'_> {
    /// `None` if the properties could not be turned into Alloy. The result may still have had errors.
    pub fn check(
        &self,
        part: &Part,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<(Checked, Interface)> {
        let (method, declared) = (part.method, &self.outline.declared);
        let controls = Controls::new(self.chart, self.behaviour);
        let mut rewriter = Rewriter::new(&controls, method, declared);
        let (mut opens, graph) = self.opens(method, &mut rewriter);
        let mut paragraphs: Vec<Paragraph> = Vec::new();
        for &at in &part.paragraphs {
            rewriter.rewrite(paragraphs.push_mut(self.module.paragraphs[at].clone()), self.outline.is_helper[at]);
        }
        let Rewriter { mut mentioned, diagnostics: mut found, .. } = rewriter;
        let is_sound = !found.iter().any(Diagnostic::is_error);
        diagnostics.append(&mut found);
        if !is_sound {
            return None;
        }
        let elements = self.chart.nodes.values().filter_map(|node| match &node.kind {
            Kind::Buffer { element, .. } => Some(element),
            _ => node.index(),
        });
        mentioned.extend(self.behaviour.alloy_names.iter().chain(elements).map(|name| name.text.clone()));
        let is_boolean =
            |name: &String| name == STABLE || name.starts_with("boolean/") || BOOLEAN_NAMES.contains(&&**name);
        let is_open = opens.iter().any(|open| open.path.text == "util/boolean" && open.alias.is_none());
        if !is_open && mentioned.iter().any(|name| is_boolean(name) && !declared.contains(name)) {
            opens.push(make::open("util/boolean", Vec::new(), "boolean"));
        }
        let is_surveyed = !self.outline.has_commands();
        let needs = Needs { method, mentioned: &mentioned, declared, graph: &graph, is_surveyed };
        let generated = lower(&controls, self.behaviour, needs);
        opens.extend(generated.opens);
        paragraphs.extend(self.index_sigs(sources).into_iter().chain(generated.paragraphs));
        let root = Module { header: self.module.header.clone(), opens, paragraphs, ..Module::default() };
        let setup = Setup { variables: &generated.variables, is_indexed: self.is_indexed, ..Setup::default() };
        let checked = alnico_alloy::check(root, self.file, setup, self.loader, sources, &mut found);
        let explain = |error: Diagnostic| {
            let explanation = self.behaviour.explanations.iter().find(|it| it.span == error.span && error.is_error());
            explanation.cloned().unwrap_or(error)
        };
        // An error in generated code only follows from one in the user's.
        let is_located = found.iter().any(|error| error.is_error() && !error.span.is_generated());
        diagnostics.extend(found.into_iter().filter(|error| !(is_located && error.span.is_generated())).map(explain));
        Some((checked, generated.interface))
    }

    /// The user's `open`s and the method's own, with the alias of the CTL module.
    fn opens(&self, method: Method, rewriter: &mut Rewriter) -> (Vec<Open>, String) {
        let (mut opens, mut graph) = (Vec::new(), None);
        for mut open in self.module.opens.iter().cloned() {
            for argument in &mut open.arguments {
                rewriter.respell(argument);
            }
            let path = open.path.text.as_str();
            let alias = open.alias.as_ref().map_or(path.rsplit('/').next().unwrap_or(path), |alias| &alias.text);
            if !open.arguments.iter().any(|argument| argument.text == SNAPSHOT) {
                opens.push(open);
            } else if matches!(path, "util/ordering" | "util/traces") {
                rewriter.path_aliases.push(alias.into());
            } else if path.starts_with("util/tcmc") && method == Method::Tcmc {
                rewriter.has_path_nodes |= path.ends_with("_path");
                rewriter.has_fairness |= path.starts_with("util/tcmcfc");
                graph = Some(alias.to_owned());
                opens.push(open);
            } else if !is_ctl_module(&open) && method != Method::Electrum {
                opens.push(open);
            }
        }
        let snapshots = vec![make::ident(SNAPSHOT)];
        match method {
            Method::Traces => opens.push(make::open("util/traces", snapshots, SNAPSHOT)),
            Method::Tcmc if graph.is_none() => opens.push(make::open("util/tcmc", snapshots, "tcmc")),
            _ => {}
        }
        (opens, graph.unwrap_or("tcmc".into()))
    }

    /// A declaration for each index signature that has none.
    fn index_sigs(&self, sources: &Sources) -> Vec<Paragraph> {
        let is_known = |name: &str| {
            self.outline.declared.contains(name)
                || name.contains('/')
                || matches!(name, "Int" | "String" | "univ" | "Bool")
        };
        let indices = self.chart.nodes.values().filter_map(|node| node.index()).unique_by(|index| &index.text);
        let mut missing: Vec<&Ident> = indices.filter(|index| !is_known(&index.text)).collect();
        let opens = self.module.opens.iter().filter(|open| open.arguments.is_empty()).cloned().collect_vec();
        if !missing.is_empty() && !opens.is_empty() {
            let libraries = Module { header: self.module.header.clone(), opens, ..Module::default() };
            let checked = alnico_alloy::check(
                libraries,
                self.file,
                Setup::default(),
                self.loader,
                &mut sources.clone(),
                &mut Vec::new(),
            );
            let visible: FxHashSet<_> = checked.visible_names().into_iter().collect();
            missing.retain(|index| !visible.contains(&(index.text.as_str(), "sig")));
        }
        let declare = |index: &Ident| Sig { names: vec![index.clone()], ..Sig::default() };
        missing.into_iter().map(|index| make::paragraph(ParagraphKind::Sig(declare(index)))).collect()
    }
}

pub fn is_ctl_module(open: &Open) -> bool {
    open.path.text.starts_with("util/tcmc") || open.path.text.starts_with("util/ctl")
}

//! How the paragraphs depend on one another, and so which method each needs.

use alnico_syntax::ast::{Expr, ExprKind, Ident, Paragraph, ParagraphKind, Parents, Target, UnaryOp};
use alnico_syntax::{Diagnostic, Span};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Method;
use crate::check::chart::{Behaviour, Chart};
use crate::check::scoped::{Scoped, Wanted, is_temporal};
use crate::names::{Control, INITIAL, SNAPSHOT, STABLE, STEP, modern};

/// Names that only `tcmc` has.
const GRAPH_NAMES: [&str; 5] = ["ctl_mc", "ctlfc_mc", "ks_s0", "ks_sigma", "dsh_reachability"];

/// Names that suggest it in a model that has one of the above.
const CTL_NAMES: [&str; 13] = [
    "ex",
    "ef",
    "eg",
    "eu",
    "ax",
    "af",
    "ag",
    "au",
    "not_ctl",
    "and_ctl",
    "or_ctl",
    "imp_ctl",
    "dsh_enough_operations",
];

/// How the paragraphs depend on one another. It goes by names alone, so it may see too much but never too little.
pub struct Outline {
    /// The signatures, fields, functions and macros of the root module.
    pub declared: FxHashSet<String>,
    declarations: Vec<Ident>,
    kinds: Vec<Role>,
    uses: Vec<FxHashSet<String>>,
    callees: Vec<Vec<usize>>,
    /// By paragraph: whether the statechart's own formulas call it.
    pub is_helper: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Part of every command.
    Standing,
    Definition,
    Command,
}

/// The paragraphs that are checked together under one method.
pub struct Part {
    pub method: Method,
    pub paragraphs: Vec<usize>,
}

impl Outline {
    pub fn new(paragraphs: &mut [Paragraph], behaviour: &Behaviour) -> Outline {
        let declarations = paragraphs.iter().flat_map(declared_names).cloned().collect_vec();
        let declared: FxHashSet<String> = declarations.iter().map(|name| name.text.clone()).collect();
        let uses = paragraphs.iter_mut().map(|paragraph| FreeNames::of(paragraph, &declared)).collect_vec();
        let named = paragraphs.iter().enumerate().filter_map(|(at, paragraph)| Some((definition_name(paragraph)?, at)));
        let definitions: FxHashMap<&str, Vec<usize>> = named.into_group_map().into_iter().collect();
        let defining = |name: &str| definitions.get(name.trim_start_matches("this/")).cloned().unwrap_or_default();
        let callees = uses.iter().map(|names| names.iter().flat_map(|name| defining(name)).collect()).collect_vec();
        let called = behaviour.alloy_names.iter().flat_map(|name| defining(&name.text));
        let is_code = |at: &usize| !matches!(paragraphs[*at].kind, ParagraphKind::Assert { .. });
        let is_helper = closure(called.filter(is_code), &callees);
        let kinds = paragraphs.iter().map(|paragraph| match paragraph.kind {
            ParagraphKind::Command(_) => Role::Command,
            ParagraphKind::Sig(_) | ParagraphKind::Enum { .. } | ParagraphKind::Fact { .. } => Role::Standing,
            _ => Role::Definition,
        });
        Outline { declared, declarations, kinds: kinds.collect(), uses, callees, is_helper }
    }

    pub fn has_commands(&self) -> bool {
        self.kinds.contains(&Role::Command)
    }

    /// `chosen` is the method of every command; `hinted` is that of the commands that speak of snapshots.
    pub fn parts(&self, chosen: Option<Method>, hinted: Option<Method>) -> Vec<Part> {
        let all = || 0..self.kinds.len();
        if let Some(method) = chosen.filter(|_| self.has_commands()) {
            return vec![Part { method, paragraphs: all().collect() }];
        }
        let needs = self.needs(hinted);
        let standing = all().filter(|at| self.kinds[*at] == Role::Standing).filter_map(|at| needs[at]).max();
        let commands = all().filter(|at| self.kinds[*at] == Role::Command);
        let method_of = |at: usize| needs[at].max(standing).unwrap_or(Method::Electrum);
        let mut methods = commands.clone().map(method_of).sorted().dedup().collect_vec();
        if methods.is_empty() {
            methods.push(Method::Electrum);
        }
        let part = |&method: &Method| {
            let belongs = |at: &usize| match (self.kinds[*at], needs[*at]) {
                (Role::Command, _) => method_of(*at) == method,
                (Role::Standing, need) => need.is_none() || method != Method::Electrum,
                (Role::Definition, None) => self.is_helper[*at] || method == methods[0],
                (Role::Definition, Some(need)) => need == method || need < method && !methods.contains(&need),
            };
            let is_kept = closure(all().filter(belongs), &self.callees);
            Part { method, paragraphs: all().filter(|at| is_kept[*at]).collect() }
        };
        methods.iter().map(part).collect()
    }

    /// What would be wrong under any method: a generated name that is taken, or a formula of a state that reaches
    /// for more than the snapshot it is about.
    pub fn errors(&self, paragraphs: &[Paragraph], chart: &Chart, behaviour: &Behaviour) -> Vec<Diagnostic> {
        let named = chart.nodes.iter().filter(|(_, node)| !matches!(node.kind, crate::check::chart::Kind::Pred(_)));
        let generated: FxHashMap<&str, _> = named.map(|(id, node)| (node.generated.as_str(), id)).collect();
        let mut errors = Vec::new();
        for name in &self.declarations {
            if let Some(&node) = generated.get(name.text.as_str()) {
                let (noun, label) = (chart[node].kind.noun(), chart.label(node));
                let message = format!("`{}` is also the name that properties use for the {noun} `{label}`", name.text);
                errors.push(Diagnostic::error(name.span, message).with_related(chart[node].name.span, "declared here"));
            }
        }
        let is_timed = |name: &str| {
            let is_variable = generated.get(name).is_some_and(|node| chart[*node].kind.has_value());
            let is_control = Control::parse(name).is_some() || [SNAPSHOT, STABLE, INITIAL, STEP].contains(&name);
            (is_variable || is_control) && !self.declared.contains(name)
        };
        let for_properties = |name: &Ident| {
            Diagnostic::error(name.span, format!("`{}` is for properties; a state's formulas cannot use it", name.text))
        };
        errors.extend(behaviour.alloy_names.iter().filter(|name| is_timed(&name.text)).map(for_properties));
        let helpers = paragraphs.iter().zip(&self.is_helper).filter(|(_, is_helper)| **is_helper);
        for (helper, _) in helpers {
            for expr in helper.expressions() {
                expr.walk(&mut |expr| match &expr.kind {
                    ExprKind::Name(name) if is_timed(&name.text) => errors.push(for_properties(name)),
                    kind if is_temporal(kind) || matches!(kind, ExprKind::Unary(UnaryOp::Prime, _)) => {
                        let message = "the statechart calls this, so it can have no prime or temporal operator";
                        errors.push(
                            Diagnostic::error(expr.span, message).with_help("pass `x` and `x'` as two arguments"),
                        );
                    }
                    _ => {}
                });
            }
        }
        errors
    }

    /// By paragraph: the method that its names call for, if it speaks of snapshots.
    fn needs(&self, hinted: Option<Method>) -> Vec<Option<Method>> {
        let mut callers = vec![Vec::new(); self.callees.len()];
        for (at, callees) in self.callees.iter().enumerate() {
            for to in callees.iter() {
                callers[*to].push(at);
            }
        }
        let using = |is_word: &dyn Fn(&str) -> bool| {
            let is_wanted = |name: &String| is_word(name) && !self.declared.contains(name);
            closure(self.uses.iter().positions(|names| names.iter().any(is_wanted)), &callers)
        };
        let of_graph = |name: &str| GRAPH_NAMES.contains(&name) || name.starts_with("tcmc/");
        let has_graph = using(&of_graph).contains(&true);
        let needs_graph = using(&|name| of_graph(name) || has_graph && CTL_NAMES.contains(&name));
        let needs_snapshots = using(&|name| name.split('/').next() == Some(SNAPSHOT));
        let need = |(graph, snapshots): (bool, bool)| match hinted.filter(|method| *method != Method::Electrum) {
            _ if !graph && !snapshots => None,
            None => Some(if graph { Method::Tcmc } else { Method::Traces }),
            hinted => hinted,
        };
        needs_graph.into_iter().zip(needs_snapshots).map(need).collect()
    }
}

/// By position: whether `edges` lead there from `start`.
fn closure(start: impl Iterator<Item = usize>, edges: &[Vec<usize>]) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; edges.len()], start.collect_vec());
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut is_reached[at], true) {
            pending.extend(&edges[at]);
        }
    }
    is_reached
}

pub fn declared_names(paragraph: &Paragraph) -> Vec<&Ident> {
    match &paragraph.kind {
        ParagraphKind::Sig(sig) => sig.names.iter().chain(sig.fields.iter().flat_map(|field| &field.names)).collect(),
        ParagraphKind::Enum { name, constants } => constants.iter().chain([name]).collect(),
        ParagraphKind::Function(function) => vec![&function.name],
        ParagraphKind::Macro(definition) => vec![&definition.name],
        _ => Vec::new(),
    }
}

fn definition_name(paragraph: &Paragraph) -> Option<&str> {
    match &paragraph.kind {
        ParagraphKind::Function(function) => Some(&function.name.text),
        ParagraphKind::Macro(definition) => Some(&definition.name.text),
        ParagraphKind::Assert { name, .. } => Some(&name.as_ref()?.text),
        _ => None,
    }
}

/// The names that a paragraph has outside its expressions.
pub(super) fn plain_names(paragraph: &mut Paragraph) -> Vec<&mut Ident> {
    match &mut paragraph.kind {
        ParagraphKind::Sig(sig) => match &mut sig.parents {
            Parents::None => Vec::new(),
            Parents::Extends(parent) => vec![parent],
            Parents::In(parents) | Parents::Equal(parents) => parents.iter_mut().collect(),
        },
        ParagraphKind::Command(command) => {
            let target = if let Target::Named(name) = &mut command.target { Some(name) } else { None };
            command.scope.entries.iter_mut().map(|entry| &mut entry.subject).chain(target).collect()
        }
        _ => Vec::new(),
    }
}

struct FreeNames<'a> {
    declared: &'a FxHashSet<String>,
    locals: Vec<String>,
    found: FxHashSet<String>,
}

impl FreeNames<'_> {
    /// In today's spelling.
    fn of(paragraph: &mut Paragraph, declared: &FxHashSet<String>) -> FxHashSet<String> {
        let mut names = FreeNames { declared, locals: Vec::new(), found: FxHashSet::default() };
        names.paragraph(paragraph, FreeNames::visit);
        for name in plain_names(paragraph) {
            names.note(name, Wanted::Set);
        }
        names.found
    }

    fn note(&mut self, name: &Ident, wanted: Wanted) {
        // As a formula, `Snapshot` can only be a state of that name.
        let is_old = !self.declared.contains(&name.text) && (wanted == Wanted::Set || name.text != "Snapshot");
        self.found.extend(modern(&name.text).filter(|_| is_old));
        self.found.insert(name.text.clone());
    }
}

impl Scoped for FreeNames<'_> {
    fn locals(&mut self) -> &mut Vec<String> {
        &mut self.locals
    }

    fn visit(&mut self, expr: &mut Expr, wanted: Wanted) {
        match &expr.kind {
            ExprKind::Name(name) if self.locals.contains(&name.text) => {}
            ExprKind::Name(name) | ExprKind::Global(name) => self.note(name, wanted),
            ExprKind::Foreign(path, _) if path.is_empty() => self.note(&Ident::new("ctl_mc", Span::default()), wanted),
            _ => {}
        }
        self.descend(expr, wanted);
    }
}

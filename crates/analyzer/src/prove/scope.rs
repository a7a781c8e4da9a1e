//! The scopes that stand in for the command's, and their text.

use alnico_ir::{Bound, FieldValue, MAX_BITWIDTH, Multiplicity, Scopes, SigId, SigKind, SigScope, Span, Term, Time};
use itertools::Itertools;

use super::Inputs;

const DEFAULT_BITWIDTH: u32 = 4;
/// The overall scope grows by one up to the first of these, and then by a quarter up to the second.
const GRADUAL_UP_TO: u32 = 12;
const LARGEST: u32 = 100;
/// Wider integers are tried with no more atoms than this.
const ATOMS_FOR_WIDTHS: u32 = 3;

#[derive(Clone, Debug)]
pub(super) struct Scope(pub Scopes);

impl Scope {
    /// One atom in each signature, but for those that keep their scopes.
    pub fn first(inputs: &Inputs) -> Scope {
        let (task, sizes, stated) = (inputs.task(), inputs.problem.sizes(), &inputs.problem.command().scopes);
        let takes_a_scope = |sig: SigId| {
            let declared = &inputs.model.sigs[sig];
            let is_given = declared.is_enum || declared.is_meta || declared.multiplicity == Multiplicity::One;
            matches!(declared.kind, SigKind::TopLevel | SigKind::Extends(_)) && !is_given
        };
        let own = |sig: SigId| stated.sigs.iter().find(|scope| scope.sig == sig);
        let kept = inputs
            .model
            .sigs
            .ids()
            .filter(|&sig| takes_a_scope(sig) && task.keeps(sig) || sig == SigId::STRING && own(sig).is_some());
        let kept = kept.map(|sig| SigScope {
            is_exact: own(sig).is_some_and(|it| it.is_exact),
            ..sized(sig, sizes.sigs[sig].atoms)
        });
        Scope(Scopes {
            overall: Some(1),
            sigs: kept.collect(),
            bitwidth: Some(sizes.bitwidth),
            max_seq: task.keeps(SigId::SEQ_INT).then_some(sizes.max_seq),
            ..stated.clone()
        })
    }

    pub fn overall(&self) -> u32 {
        self.0.overall.unwrap_or_default()
    }

    /// With more atoms, and integers enough to count them.
    pub fn next(&self, inputs: &Inputs) -> Option<Scope> {
        let overall = self.overall() + if self.overall() < GRADUAL_UP_TO { 1 } else { self.overall() / 4 };
        let width = self.0.bitwidth.map(|width| if may_widen(inputs) { width.max(overall.ilog2() + 2) } else { width });
        (overall <= LARGEST).then(|| Scope(Scopes { overall: Some(overall), bitwidth: width, ..self.0.clone() }))
    }

    /// What this scope does not contain, and no larger one: fewer atoms in a signature whose scope is exact. And more
    /// integers than its turn would bring.
    pub fn variants(&self, inputs: &Inputs) -> Vec<Scope> {
        let sizes = self.exact_sigs(inputs).into_iter().cartesian_product(0..self.overall().min(GRADUAL_UP_TO));
        let mut variants = sizes.map(|(sig, size)| self.with(sig, size)).collect_vec();
        let (least, overall) = (inputs.problem.sizes().bitwidth, Some(self.overall().min(ATOMS_FOR_WIDTHS)));
        let width = least + self.overall() - 1;
        if may_widen(inputs) && (least + 1..=MAX_BITWIDTH).contains(&width) {
            variants.insert(0, Scope(Scopes { overall, bitwidth: Some(width), ..self.0.clone() }));
        }
        variants
    }

    /// Those that an ordering makes exact, and that do not keep their scopes.
    pub fn exact_sigs(&self, inputs: &Inputs) -> Vec<SigId> {
        let exact =
            inputs.model.sigs.iter().filter(|(id, sig)| sig.is_exact && !sig.is_enum && !inputs.task().keeps(*id));
        exact.map(|(id, _)| id).collect()
    }

    pub fn with(&self, sig: SigId, size: u32) -> Scope {
        let others = self.0.sigs.iter().filter(|scope| scope.sig != sig).cloned();
        Scope(Scopes { sigs: others.chain([sized(sig, size)]).collect(), ..self.0.clone() })
    }

    /// Its parts that no larger scope changes, for the first scope.
    pub fn kept(&self, inputs: &Inputs) -> Vec<String> {
        self.parts(inputs, inputs.task().keeps(SigId::INT))
    }

    /// As it stands after `for`. `states` is the length of the trace to find, or `None` for any.
    pub fn text(&self, inputs: &Inputs, states: Option<usize>) -> String {
        let mut parts = self.parts(inputs, self.0.bitwidth != Some(DEFAULT_BITWIDTH));
        let time = inputs.problem.command().time;
        if let Time::Lasso(_) = time {
            parts.push(states.map_or("1.. steps".to_owned(), |states| format!("{states} steps")));
        }
        let exceptions = if parts.is_empty() { String::new() } else { format!(" but {}", parts.join(", ")) };
        let iterations =
            states.filter(|_| matches!(time, Time::Run { .. })).map(|states| format!(" lurs {}", states - 1));
        format!("{}{exceptions}{}", self.overall(), iterations.unwrap_or_default())
    }

    fn parts(&self, inputs: &Inputs, shows_width: bool) -> Vec<String> {
        let part = |scope: &SigScope| {
            let name = inputs.model.qualified(&inputs.model.sigs[scope.sig].name);
            format!("{}{} {name}", if scope.is_exact { "exactly " } else { "" }, scope.size)
        };
        let width = self.0.bitwidth.filter(|_| shows_width).map(|width| format!("{width} Int"));
        self.0.sigs.iter().map(part).chain(width).chain(self.0.max_seq.map(|length| format!("{length} seq"))).collect()
    }
}

fn sized(sig: SigId, size: u32) -> SigScope {
    SigScope { sig, size, is_exact: false, growth: None, span: Span::default() }
}

/// Whether the bit width can matter, and is not kept.
fn may_widen(inputs: &Inputs) -> bool {
    let model = inputs.problem.model();
    let is_about_integers = |term| {
        matches!(
            model.terms[term],
            Term::Sig(SigId::INT | SigId::SEQ_INT | SigId::UNIV)
                | Term::Count(_)
                | Term::Arithmetic(..)
                | Term::IntNext
                | Term::IntMin
                | Term::IntMax
        ) || matches!(model.terms[term], Term::Number(number) if number != 0)
    };
    let holds_integers = |sig: &alnico_ir::Sig| matches!(&sig.kind, SigKind::Subset { parents, .. } if parents.iter().any(|it| model.sigs[*it].kind == SigKind::Builtin));
    let is_sequence = |field: &alnico_ir::Field| matches!(field.value, FieldValue::Within(Bound::Seq(_)));
    !inputs.task().keeps(SigId::INT)
        && (model.sigs.values().any(holds_integers)
            || model.fields.values().any(is_sequence)
            || model.reachable(model.constraints(inputs.problem.command())).into_iter().any(is_about_integers))
}

//! Other bounds for a model's commands than those it was written with.

use alnico_ir::{Command, CommandKind, Model, Multiplicity, Name, Scopes, SigId, SigScope, Sizes, Span, Steps, Time};

/// New bounds for every command. `None` keeps what each says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resize {
    /// The overall scope, the `N` of `for N but ...`. Where that governs no signature, each signature's own scope.
    pub scope: Option<u32>,
    /// The length of runs in states, at least 1: so many `steps` or snapshots, or one fewer `lurs`.
    pub steps: Option<u32>,
}

impl Resize {
    /// The scope of `snapshots` is a length, so it follows `steps` and not `scope`.
    pub(crate) fn command(self, model: &Model, command: &mut Command, snapshots: Option<SigId>) {
        self.scopes(model, &mut command.scopes, snapshots);
        let Some(length) = self.steps else { return };
        if let Time::Lasso(steps) | Time::Run { steps, .. } = &mut command.time {
            let min = if steps.min > 1 && steps.max == Some(steps.min) { length } else { steps.min.min(length) };
            *steps = Steps { min, max: Some(length) };
        }
        if let Some(sig) = snapshots {
            let stated = &mut command.scopes.sigs;
            let is_exact = stated.extract_if(.., |scope| scope.sig == sig).filter(|scope| scope.is_exact).count() > 0;
            stated.push(SigScope { sig, size: length, is_exact, growth: None, span: Span::default() });
            command.scopes.overall.get_or_insert(Scopes::DEFAULT_OVERALL);
        }
    }

    pub(crate) fn scopes(self, model: &Model, scopes: &mut Scopes, snapshots: Option<SigId>) {
        let Some(size) = self.scope else { return };
        let is_own = |sig: SigId| Some(sig) != snapshots && !BUILT_IN.contains(&sig);
        if let Some(sig) = snapshots.filter(|&sig| scopes.sigs.iter().all(|scope| scope.sig != sig)) {
            let size = scopes.overall.unwrap_or(Scopes::DEFAULT_OVERALL);
            scopes.sigs.push(SigScope { sig, size, is_exact: false, growth: None, span: Span::default() });
        }
        if sizes_at(model, scopes, size, is_own) == sizes_at(model, scopes, size.saturating_add(PROBE), is_own) {
            let can_grow = |sig| matches!(model.sigs[sig].multiplicity, Multiplicity::Set | Multiplicity::Some);
            for scope in scopes.sigs.iter_mut().filter(|it| is_own(it.sig) && it.size > 0 && can_grow(it.sig)) {
                (scope.size, scope.growth) = (size, None);
            }
        }
        scopes.overall = Some(size);
    }
}

const BUILT_IN: [SigId; 3] = [SigId::INT, SigId::SEQ_INT, SigId::STRING];

/// A rise in the overall scope that shows even in a signature whose `one` children already exceed it.
const PROBE: u32 = 1000;

/// The sizes of the chosen signatures under this overall scope.
fn sizes_at(model: &Model, scopes: &Scopes, overall: u32, is_chosen: impl Fn(SigId) -> bool) -> Option<Vec<u32>> {
    let command = Command {
        name: Name::new("", Span::default()),
        kind: CommandKind::Run,
        formula: model.terms.ids().next()?,
        scopes: Scopes { overall: Some(overall), ..scopes.clone() },
        time: Time::Static,
        expect: None,
    };
    let sizes = Sizes::derive(model, &command).ok()?;
    Some(sizes.sigs.iter().filter(|(sig, _)| is_chosen(*sig)).map(|(_, size)| size.atoms).collect())
}

//! The size of every signature, derived from a command's scopes.

use std::collections::BTreeSet;

use crate::{Arena, Command, CommandError, Model, Multiplicity, Scopes, SigId, SigKind, SigScope, Term, TermId};

const DEFAULT_BITWIDTH: u32 = 4;
const DEFAULT_MAX_SEQ: u32 = 4;
/// The largest scope of `Int`.
pub const MAX_BITWIDTH: u32 = 32;
const MAX_STRINGS: u32 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes {
    /// Meaningful for top-level and `extends` signatures.
    pub sigs: Arena<SigId, Size>,
    pub bitwidth: u32,
    pub max_seq: u32,
    /// The atoms of `String`, without quotes: the reachable literals and any padding.
    pub strings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub atoms: u32,
    pub is_exact: bool,
}

impl Sizes {
    /// Takes a growing scope at its first size.
    pub fn derive(model: &Model, command: &Command) -> Result<Sizes, CommandError> {
        if let Some(span) = command.scopes.steps_when_static {
            let message = "nothing in this command is `var` or temporal, so it takes no `steps` scope".to_owned();
            return Err(CommandError { message, span });
        }
        let scopes = &command.scopes;
        let error = |message| Err(CommandError { message, span: command.name.span });
        let bitwidth = scopes.bitwidth.unwrap_or(DEFAULT_BITWIDTH);
        if bitwidth > MAX_BITWIDTH {
            return error(format!("the scope of `Int` is a bit width, at most {MAX_BITWIDTH}, not {bitwidth}"));
        }
        let largest = ((1u64 << bitwidth) / 2).saturating_sub(1) as u32;
        let max_seq = scopes.max_seq.unwrap_or(scopes.overall.unwrap_or(DEFAULT_MAX_SEQ).min(largest));
        if max_seq > largest {
            let needed = max_seq.ilog2() + 2;
            return error(format!(
                "at bit width {bitwidth} a sequence has at most {largest} elements; `{max_seq} seq` needs `{needed} Int`"
            ));
        }

        let mut derivation = Derivation::from_stated(model, command)?;
        derivation.fill_in(command)?;
        let strings = string_atoms(model, command, derivation.atoms[SigId::STRING].unwrap_or(0));
        let mut sigs = derivation.finish();
        for (sig, atoms) in [
            (SigId::INT, u32::try_from(1u64 << bitwidth).unwrap_or(u32::MAX) & !1),
            (SigId::SEQ_INT, max_seq),
            (SigId::STRING, strings.len() as u32),
        ] {
            sigs[sig] = Size { atoms, is_exact: true };
        }
        Ok(Sizes { sigs, bitwidth, max_seq, strings })
    }

    /// The integers that exist as atoms; empty at bit width 0.
    pub fn integers(&self) -> std::ops::Range<i64> {
        let half = (1i64 << self.bitwidth) / 2;
        -half..half
    }
}

/// The scopes known so far.
struct Derivation<'a> {
    model: &'a Model,
    children: Arena<SigId, Vec<SigId>>,
    atoms: Arena<SigId, Option<u32>>,
    is_exact: Arena<SigId, bool>,
}

impl<'a> Derivation<'a> {
    /// The command's own scopes, and those of static `one` and `lone` signatures.
    fn from_stated(model: &'a Model, command: &Command) -> Result<Self, CommandError> {
        let mut this = Derivation {
            model,
            children: model.child_lists(),
            atoms: model.sigs.ids().map(|_| None).collect(),
            is_exact: model.sigs.ids().map(|_| false).collect(),
        };
        for scope in &command.scopes.sigs {
            let name = &model.sigs[scope.sig].name.text;
            let clash = this.atoms[scope.sig].filter(|&earlier| earlier != scope.size);
            let fault = clash
                .map(|earlier| format!("`{name}` already has a scope of {earlier}"))
                .or_else(|| fault_in_scope(model, command, scope));
            if let Some(message) = fault {
                let span = if scope.span.is_generated() { command.name.span } else { scope.span };
                return Err(CommandError { message, span });
            }
            this.atoms[scope.sig] = Some(scope.size);
            this.is_exact[scope.sig] |= scope.is_exact;
        }
        for (id, sig) in model.sigs.iter() {
            if sig.is_var || !matches!(sig.kind, SigKind::TopLevel | SigKind::Extends(_)) {
                continue;
            }
            if matches!(sig.multiplicity, Multiplicity::One | Multiplicity::Lone) {
                this.atoms[id].get_or_insert(1);
                this.is_exact[id] |= sig.multiplicity == Multiplicity::One;
            }
        }
        Ok(this)
    }

    fn fill_in(&mut self, command: &Command) -> Result<(), CommandError> {
        while self.balance_abstract_sigs() || self.apply_overall(command)? || self.inherit_from_parents() {}
        Ok(())
    }

    /// An abstract signature is the sum of its children, so any one of these scopes follows from the others.
    fn balance_abstract_sigs(&mut self) -> bool {
        let mut changed = false;
        for (id, sig) in self.model.sigs.iter() {
            let children = &self.children[id];
            if !sig.is_abstract || children.is_empty() {
                continue;
            }
            let sum = children.iter().filter_map(|&child| self.atoms[child]).fold(0, u32::saturating_add);
            let mut missing = children.iter().filter(|&&child| self.atoms[child].is_none());
            match (self.atoms[id], missing.next(), missing.next()) {
                (None, None, _) => self.atoms[id] = Some(sum),
                (Some(total), Some(&child), None) => self.atoms[child] = Some(total.saturating_sub(sum)),
                _ => continue,
            }
            changed = true;
        }
        changed
    }

    fn apply_overall(&mut self, command: &Command) -> Result<bool, CommandError> {
        let overall = command.scopes.overall.or(command.scopes.sigs.is_empty().then_some(Scopes::DEFAULT_OVERALL));
        let mut changed = false;
        for id in self.model.top_level_sigs() {
            let sig = &self.model.sigs[id];
            if self.atoms[id].is_some() {
                continue;
            }
            // An enum or meta signature gets here only without members.
            let atoms = if sig.is_enum || sig.is_meta { Some(0) } else { overall };
            self.atoms[id] = Some(atoms.ok_or_else(|| CommandError {
                message: format!(
                    "`{}` has no scope; give it one, or start with an overall scope: `for {} but ...`",
                    sig.name.text,
                    Scopes::DEFAULT_OVERALL
                ),
                span: command.name.span,
            })?);
            changed = true;
        }
        Ok(changed)
    }

    fn inherit_from_parents(&mut self) -> bool {
        let mut changed = false;
        let mut pending: Vec<SigId> = self.model.top_level_sigs().collect();
        while let Some(parent) = pending.pop() {
            for &child in &self.children[parent] {
                changed |= self.atoms[child].is_none();
                self.atoms[child] = self.atoms[child].or(self.atoms[parent]);
                pending.push(child);
            }
        }
        changed
    }

    fn finish(&self) -> Arena<SigId, Size> {
        let mut sizes = self.model.sigs.ids().map(|_| Size::default()).collect();
        for sig in self.model.top_level_sigs() {
            self.raise(sig, &mut sizes);
        }
        sizes
    }

    /// Makes room in `sig` for its exact descendants. Returns how many atoms it is sure to have.
    fn raise(&self, sig: SigId, sizes: &mut Arena<SigId, Size>) -> u32 {
        let owned = self.children[sig].iter().map(|&child| self.raise(child, sizes)).fold(0, u32::saturating_add);
        let atoms = self.atoms[sig].unwrap_or(0).max(owned);
        let is_exact = self.is_exact[sig] || self.model.sigs[sig].is_exact;
        sizes[sig] = Size { atoms, is_exact };
        if is_exact { atoms } else { owned }
    }
}

fn fault_in_scope(model: &Model, command: &Command, scope: &SigScope) -> Option<String> {
    let sig = &model.sigs[scope.sig];
    let name = &sig.name.text;
    let largest = scope.growth.map_or(scope.size, |growth| growth.last);
    let is_child = matches!(sig.kind, SigKind::Extends(_));
    Some(match (&sig.kind, sig.multiplicity) {
        _ if scope.sig == SigId::STRING && !scope.is_exact => {
            format!("the scope of `String` must be exact: `exactly {} String`", scope.size)
        }
        _ if scope.sig == SigId::STRING && largest > MAX_STRINGS => {
            format!("the scope of `String` is past the limit of {MAX_STRINGS}")
        }
        _ if scope.sig == SigId::STRING => return None,
        (SigKind::Builtin, _) => format!("`{name}` takes no scope"),
        (SigKind::Subset { .. }, _) => format!("`{name}` is a subset signature, which takes no scope"),
        _ if sig.is_enum => format!("`{name}` is an enum, which takes no scope"),
        _ if sig.is_var && scope.is_exact => format!("`{name}` is `var`, so its scope cannot be exact"),
        _ if sig.is_var && is_child && !command.scopes.may_scope_var_children => {
            format!("`{name}` is `var` and not top-level, so it takes no scope")
        }
        (_, Multiplicity::One) if !sig.is_var && (scope.size, largest) != (1, 1) => {
            format!("`{name}` is a `one` signature, so its scope must be 1")
        }
        (_, Multiplicity::Lone) if !sig.is_var && largest > 1 => {
            format!("`{name}` is a `lone` signature, so its scope must be 0 or 1")
        }
        (_, Multiplicity::One | Multiplicity::Some) if scope.size == 0 => {
            format!("`{name}` is never empty, so its scope must be at least 1")
        }
        _ => return None,
    })
}

/// The literals that the command can reach, padded to `at_least` atoms.
fn string_atoms(model: &Model, command: &Command, at_least: u32) -> Vec<String> {
    let literal = |term: TermId| match &model.terms[term] {
        Term::Str(text) => Some(text.clone()),
        _ => None,
    };
    let mut strings = BTreeSet::new();
    if model.terms.ids().any(|term| literal(term).is_some()) {
        strings.extend(model.reachable(model.constraints(command)).into_iter().filter_map(literal));
    }
    let missing = (at_least as usize).saturating_sub(strings.len());
    let padding = (0..).map(|index| format!("String{index}")).filter(|text| !strings.contains(text)).take(missing);
    strings.iter().cloned().chain(padding).collect()
}

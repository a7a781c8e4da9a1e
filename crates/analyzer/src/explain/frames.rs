//! Actions that forget to say what stays the same.

use alnico_ir::{Behaviour, Model, ModuleId, Relation};
use alnico_syntax::Diagnostic;
use itertools::Itertools;

use crate::listing::is_made_of_actions;
use crate::{Notation, Spec};

impl Spec {
    /// Warns of each Electrum action that leaves a `var` relation free to take any value in these commands.
    pub fn frame_warnings(&self, indices: &[usize]) -> Vec<Diagnostic> {
        let (mut scratch, mut warnings) = (None, Vec::new());
        for &index in indices.iter().filter(|_| self.notation() == Notation::Electrum) {
            let Ok(lowered) = self.frontend.lower(index, false) else { continue };
            if !lowered.command().is_lasso() {
                continue;
            }
            // The commands of an Electrum model all speak of the same terms.
            let model = scratch.get_or_insert_with(|| lowered.model().clone());
            let behaviour = Behaviour::of_command(model, lowered.command());
            // A lone step formula is as likely to be a property as a transition relation.
            let machine = behaviour.machine(model).filter(|it| it.actions.len() > 1 && is_made_of_actions(model, it));
            let Some(machine) = machine else { continue };
            for slip in behaviour.unconstrained(model, &machine) {
                let names = slip.relations.iter().map(|&relation| spellings(model, relation)).collect_vec();
                let list = names.iter().map(|(name, _)| format!("`{name}`")).join(", ");
                let frames = names.iter().map(|(name, operand)| format!("{operand}' = {name}")).join(" and ");
                let message = format!("the action `{}` leaves {list} free to change", slip.action.text);
                warnings.push(Diagnostic::warning(slip.action.span, message).with_help(format!("add `{frames}`")));
            }
        }
        warnings.into_iter().unique().collect()
    }
}

/// A name, and an operand of the prime, that mean this relation and nothing else.
fn spellings(model: &Model, relation: Relation) -> (String, String) {
    let name = model.name(relation);
    let others = model.relations().filter(|&other| other != relation).map(|other| model.name(other));
    let functions = model.functions.values().filter(|function| function.parameters.is_empty());
    let is_shared = others.chain(functions.map(|function| &function.name)).any(|other| other.text == name.text);
    match relation {
        Relation::Field(field) if is_shared && let Some(owner) = model.fields[field].owner => {
            let text = format!("{}<:{}", spellings(model, Relation::Sig(owner.sig)).0, name.text);
            (text.clone(), format!("({text})"))
        }
        Relation::Field(_) => (name.text.clone(), name.text.clone()),
        Relation::Sig(_) => {
            let prefix = if is_shared && name.module == ModuleId::ROOT { "this/" } else { "" };
            let text = format!("{prefix}{}", model.qualified(name));
            (text.clone(), text)
        }
    }
}

//! Checked model in, commands to solve out. The checker's terms are already those of the IR.

use alnico_alloy::Checked;

/// A model without commands gets the default one.
pub(crate) fn lower(mut checked: Checked) -> Checked {
    if checked.commands.is_empty() {
        checked.commands = vec![checked.default_command()];
    }
    checked
}

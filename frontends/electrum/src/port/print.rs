//! Prints a model as Alloy 6.

use alnico_alloy::print::{Printer, Style};
use alnico_ir::Relation;
use alnico_transform::port::{Document, Ported, Printed};

/// See [`Style::avoids_overloading`].
pub fn print(mut document: Document, avoids_overloading: bool) -> Ported<Printed> {
    let sigs = document.settle_variables();
    if document.model.variables().next().is_some() {
        document.spell_out_univ(&document.model.top_level_sigs().collect::<Vec<_>>());
        document.house_variables("Now", |_| true);
    }
    document.give_time_to_static_commands();
    let Document { mut model, commands, .. } = document;
    let style = Style { avoids_overloading, keeps_uncalled: true, ..Style::default() };
    let mut printer = Printer::new(&mut model, style, commands.iter().flatten().map(|command| command.formula));
    let mut paragraphs = [printer.declarations(), printer.definitions()].concat();
    paragraphs.extend(commands.iter().flatten().map(|command| printer.command(command)));
    let mut printed = printer.finish(paragraphs, commands.into_iter().map(|command| command.map(drop)).collect())?;
    for (variable, sig) in sigs {
        printed.names.insert(Relation::Field(variable), printed.names[&Relation::Sig(sig)].clone());
    }
    Ok(printed)
}

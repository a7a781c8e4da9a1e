//! Prints a model with an initial condition and a choice of actions as DynAlloy.

mod goals;
mod plan;

use alnico_alloy::print::{Doc, Namespace, Printer, Style, braces, commented, list, text};
use alnico_ir::{CommandKind, FieldId, FieldValue, Relation};
use alnico_transform::port::{Document, Ported, Printed};
use itertools::Itertools;

use self::plan::{Plans, Statement};

const RESERVED: [&str; 16] = [
    "act",
    "action",
    "program",
    "prog",
    "assertCorrectness",
    "pre",
    "post",
    "skip",
    "assume",
    "call",
    "if",
    "while",
    "do",
    "repeat",
    "lurs",
    "lblpos",
];

struct Writer<'m> {
    printer: Printer<'m>,
    /// For each action, its call.
    calls: Vec<Doc>,
}

/// The document's variables must have been separated. See [`Style::avoids_overloading`].
pub fn print(mut document: Document, avoids_overloading: bool) -> Ported<Printed> {
    let plans = Plans::new(&mut document)?;
    let Document { mut model, commands, .. } = document;
    let plain = commands.iter().zip(&plans.commands).filter(|(_, plan)| plan.is_none());
    let roots = plans.terms().into_iter().chain(plain.flat_map(|(command, _)| command).map(|command| command.formula));
    let printer =
        Printer::new(&mut model, Style { reserved: &RESERVED, avoids_overloading, ..Style::default() }, roots);
    let (mut actions, mut programs) = (Namespace::new(&RESERVED), printer.globals());
    for assertion in printer.model().assertions.iter() {
        programs.fresh(&assertion.name.text);
    }
    let mut writer = Writer { printer, calls: Vec::new() };
    let mut paragraphs = [writer.printer.declarations(), writer.printer.definitions()].concat();
    for (rule, variables) in &plans.actions {
        let name = actions.fresh(&rule.name.text);
        let arguments = variables.iter().map(|id| text(writer.printer.relation(Relation::Field(*id)))).collect();
        writer.calls.push(text(&name).append(list("[", arguments, "]")));
        let parts = [("pre ", rule.guard), ("post ", rule.effect)]
            .map(|(word, part)| text(word).append(writer.printer.block(part)));
        let paragraph = writer.head("act", &name, variables).append(braces(parts.into()));
        paragraphs.push(commented(rule.name.comment.as_deref(), paragraph));
    }
    let mut names = Vec::new();
    for program in &plans.programs {
        let name =
            std::iter::repeat_with(|| programs.fresh(&program.name.text)).find(|name| actions.fresh(name) == *name);
        let (name, statements) = (name.unwrap_or_default(), writer.sequence(&program.statements));
        let paragraph = match program.conditions {
            None => writer.head("program", &name, &program.variables).append(statements),
            Some([pre, post]) => {
                let [pre, post] =
                    [("pre ", pre), ("post ", post)].map(|(word, part)| text(word).append(writer.printer.block(part)));
                let parts = vec![pre, text("program ").append(statements), post];
                writer.head("assertCorrectness", &name, &program.variables).append(braces(parts))
            }
        };
        paragraphs.push(commented(program.name.comment.as_deref(), paragraph));
        names.push(name);
    }
    for (command, plan) in commands.iter().zip(&plans.commands) {
        paragraphs.extend(command.iter().map(|command| match plan {
            None => writer.printer.command(command),
            Some((program, lurs)) => {
                let verb = if command.kind == CommandKind::Check { "check" } else { "run" };
                let bounds = writer.printer.bounds(command, None, &format!(" lurs {lurs}"));
                let name = &names[*program];
                let label = writer.printer.label(command, Some(name)).map(|label| label + ": ").unwrap_or_default();
                commented(command.name.comment.as_deref(), text(format!("{label}{verb} {name}")).append(bounds))
            }
        }));
    }
    writer.printer.finish(paragraphs, commands.into_iter().map(|command| command.map(drop)).collect())
}

impl Writer<'_> {
    fn head(&mut self, keyword: &str, name: &str, variables: &[FieldId]) -> Doc {
        let declare = |id: &FieldId| {
            let FieldValue::Within(bound) = &self.printer.model().fields[*id].value else { return None };
            Some(text(self.printer.relation(Relation::Field(*id))).append(": ").append(self.printer.bound(bound)))
        };
        text(format!("{keyword} {name}")).append(list("[", variables.iter().filter_map(declare).collect(), "] "))
    }

    fn sequence(&mut self, statements: &[Statement]) -> Doc {
        let last = statements.len().saturating_sub(1);
        let end = |at| if at == last { "" } else { ";" };
        braces(statements.iter().enumerate().map(|(at, statement)| self.statement(statement).append(end(at))).collect())
    }

    fn statement(&mut self, statement: &Statement) -> Doc {
        match statement {
            Statement::Assume(formula) => text("assume (").append(self.printer.term(*formula).nest(4)).append(")"),
            Statement::Assign(variable, value) => {
                text(self.printer.relation(Relation::Field(*variable))).append(" := ").append(self.printer.term(*value))
            }
            Statement::If(condition, then) => {
                let condition = text("if (").append(self.printer.term(*condition).nest(4)).append(") ");
                condition.append(self.sequence(std::slice::from_ref(then)))
            }
            Statement::Choice(actions) => {
                match actions.iter().map(|action| self.calls[*action].clone()).exactly_one() {
                    Ok(only) => only,
                    Err(calls) => {
                        text("(").append(Doc::intersperse(calls, Doc::line().append("+ ")).nest(1)).append(")").group()
                    }
                }
            }
            Statement::Repeat(body) => text("repeat ").append(self.sequence(body)),
        }
    }
}

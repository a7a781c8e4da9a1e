//! Prints a model with an initial condition and a choice of actions as Dash+: one state, with a transition per action.
//!
//! Commands keep their temporal formulas, which name the variables directly. A snapshot also has the transition that led
//! to it, so no loop can return to the first one, and each command gets one step more. A copy of the previous values
//! makes that step repeat an earlier one, so lassos of k states and of k + 1 snapshots match one for one.

mod statechart;

use alnico_alloy::print::{Doc, Printer, Style, braces, commented, text};
use alnico_ir::{
    BinaryOp, Field, FieldValue, Model, Multiplicity, Name, Quantifier, Relation, SigKind, Span, TemporalOp, Term,
    TermId, Time,
};
use alnico_transform::port::{Document, Ported, Printed};
use itertools::Itertools;

use self::statechart::statechart;

const WHY_PREVIOUS: &str = "A snapshot holds the transition that led to it, so each command has one step more than in the\n\
    original. With the previous values in each snapshot, that step can only repeat an earlier one.";

/// The document's variables must have been separated. See [`Style::avoids_overloading`].
pub fn print(mut document: Document, avoids_overloading: bool) -> Ported<Printed> {
    document.house_variables("Given", |variable| !variable.is_var);
    let chart = statechart(&mut document)?;
    document.give_time_to_static_commands();
    let mut is_bounded = false;
    document.port_commands(|_, mut command| {
        if let Time::Lasso(steps) = &mut command.time {
            (steps.min, steps.max) = (1, steps.max.map(|max| max.saturating_add(1)));
            is_bounded |= steps.max.is_some();
        }
        command.within_limits()
    });
    let Document { mut model, commands, has_ample_steps } = document;
    if is_bounded && !has_ample_steps {
        remember_previous_values(&mut model);
    }
    let rules = chart.transitions.iter().flat_map(|rule| [rule.guard, rule.effect]);
    let roots =
        rules.chain([chart.init, chart.invariant]).chain(commands.iter().flatten().map(|command| command.formula));
    let style = Style { reserved: &["buf", "DshSnapshot", "DshStates"], avoids_overloading, ..Style::default() };
    let mut printer = Printer::new(&mut model, style, roots);
    let (model, mut names) = (printer.model(), printer.globals());
    let root = names.fresh("System");
    let mut names = alnico_alloy::print::Namespace::new(&[]);
    let mut items = Vec::new();
    for id in model.variables() {
        let FieldValue::Within(bound) = &model.fields[id].value else { continue };
        let name = printer.relation(Relation::Field(id)).to_owned();
        names.fresh(&name);
        items.push(text(name + ": ").append(printer.bound(bound)));
    }
    let clause = |printer: &mut Printer, word: &str, formula: TermId| {
        (model.terms[formula] != Term::Bool(true)).then(|| text(format!("{word} ")).append(printer.block(formula)))
    };
    let mut parts = [("init", chart.init), ("invariant", chart.invariant)]
        .map(|(word, formula)| clause(&mut printer, word, formula))
        .into_iter()
        .flatten()
        .collect_vec();
    let titles = chart.transitions.iter().map(|rule| names.fresh(&rule.name.text)).collect_vec();
    for (menu, allowed) in &chart.menus {
        let taken = allowed.iter().map(|at| text(format!("{root}/{}", titles[*at])));
        let choice = Doc::intersperse(taken, Doc::softline().append("or ")).nest(4);
        printer.redefine(*menu, text("after (").append(choice).append(")"));
    }
    for (rule, title) in chart.transitions.iter().zip(&titles) {
        let clauses =
            [("when", rule.guard), ("do", rule.effect)].map(|(word, formula)| clause(&mut printer, word, formula));
        let transition = text(format!("trans {title} ")).append(braces(clauses.into_iter().flatten().collect()));
        parts.push(commented(rule.name.comment.as_deref(), transition));
    }
    items.extend(parts.into_iter().map(|part| Doc::hardline().append(part)));
    let mut paragraphs = printer.declarations();
    paragraphs.push(text(format!("state {root} ")).append(braces(items)));
    let why = "A statechart rests when no transition is enabled, which the original does not.";
    paragraphs.push(commented(Some(why), text("fact { dsh_strong_no_stutter }")));
    paragraphs.extend(printer.definitions());
    paragraphs.extend(commands.iter().flatten().map(|command| printer.command(command)));
    let mut printed = printer.finish(paragraphs, commands.into_iter().map(|command| command.map(drop)).collect())?;
    for id in model.variables() {
        printed.names.entry(Relation::Field(id)).and_modify(|name| *name = format!("{root}_{name}"));
    }
    Ok(printed)
}

fn remember_previous_values(model: &mut Model) {
    let variables = model.variables().collect_vec();
    if variables.is_empty() {
        return;
    }
    let holder = model.add_sig("Previous", SigKind::TopLevel, Multiplicity::One);
    model.sigs[holder].name.comment = Some(WHY_PREVIOUS.into());
    let (mut starts, mut follows) = (Vec::new(), Vec::new());
    for id in variables {
        let Field { name, ty, .. } = model.fields[id].clone();
        let bound = model.bound_of(&ty);
        let copy = model.add_variable(Name::new(format!("{}_was", name.text), Span::default()), ty, bound, true);
        model.adopt(copy, holder);
        let [holder, copy, now] = [Term::Sig(holder), Term::Field(copy), Term::Field(id)].map(|it| model.generate(it));
        let [was, next] = [copy, model.generate(Term::Prime(copy))].map(|it| model.binary(BinaryOp::Join, holder, it));
        starts.push(model.generate(Term::Test(Quantifier::No, was)));
        follows.push(model.equal(next, now));
    }
    let follows = model.conjoin(follows);
    starts.push(model.generate(Term::Temporal(TemporalOp::Always, follows)));
    let body = model.conjoin(starts);
    model.add_fact("previous", body);
}

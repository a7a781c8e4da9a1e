//! The names that the user gave, looked up in the model.

use alnico_ir::{
    Decl, FieldId, Model, ModuleId, Name, Quantifier, Reads, Relation, SigId, SigKind, Span, Term, TermId, Time,
    declared,
};
use alnico_kernel::Options;
use alnico_prover::Task;
use alnico_syntax::Diagnostic;
use itertools::Itertools;

use super::Proving;
use crate::{Fault, Problem};

pub(super) struct Inputs<'a> {
    /// For runs of any length, at the command's own scope.
    pub problem: Problem,
    pub as_stated: Problem,
    pub options: Options,
    pub proving: &'a Proving,
    /// The problem's, with the lemmas, and with names for a program's variables that can be written.
    pub model: Model,
    pub lemmas: Vec<TermId>,
    /// Where each lemma is named.
    pub places: Vec<Span>,
    pub kept: Vec<SigId>,
    /// See [`Task::choices`].
    pub choices: Vec<FieldId>,
}

impl<'a> Inputs<'a> {
    pub fn new(
        problem: Problem,
        as_stated: Problem,
        options: Options,
        proving: &'a Proving,
    ) -> Result<Inputs<'a>, Fault> {
        let mut model = problem.model().clone();
        let choices = match problem.command().time {
            Time::Run { step, .. } => name_variables(&mut model, step),
            _ => Vec::new(),
        };
        let refuse = |message| Fault::Error(Diagnostic::error(problem.heading().span, message));
        let is_program = problem.program().is_some();
        let lemmas = proving.lemmas.iter().map(|name| lemma(&mut model, name, is_program).map_err(refuse));
        let (lemmas, places) = lemmas.collect::<Result<_, _>>()?;
        let kept = proving.kept.iter().map(|name| scoped_sig(&model, name).map_err(refuse)).try_collect()?;
        Ok(Inputs { problem, as_stated, options, proving, model, lemmas, places, kept, choices })
    }

    pub fn task(&self) -> Task<'_> {
        Task {
            model: &self.model,
            command: self.problem.command(),
            sizes: self.problem.sizes(),
            semantics: self.problem.semantics(),
            kept: &self.kept,
            lemmas: &self.lemmas,
            choices: &self.choices,
            infers: !self.proving.is_by_induction,
            solver: self.proving.solver.as_deref(),
            wants_script: false,
        }
    }
}

fn is_named(model: &Model, declared: &Name, name: &str) -> bool {
    model.qualified(declared) == name || declared.text == name && !model.is_library(declared)
}

/// A predicate's parameters stand for any values, or in a program for the variables of the same names.
fn lemma(model: &mut Model, name: &str, is_program: bool) -> Result<(TermId, Span), String> {
    let predicates = model.functions.iter().filter(|(_, it)| it.result.is_none() && is_named(model, &it.name, name));
    let Some((id, predicate)) = predicates.min_by_key(|(_, it)| it.name.module != ModuleId::ROOT) else {
        let assertion = model.assertions.iter().find(|assertion| is_named(model, &assertion.name, name));
        return assertion
            .map(|it| (it.body, it.name.span))
            .ok_or(format!("there is no predicate or assertion `{name}` to use as a lemma"));
    };
    let (parameters, span) = (predicate.parameters.clone(), predicate.name.span);
    let mut variables = Vec::new();
    for var in declared(&parameters).filter(|_| is_program) {
        let (own, mut fields) = (&model.vars[var], model.variables());
        match fields.find(|&field| model.fields[field].name.text == own.name) {
            Some(field) if model.fields[field].ty.arity == own.ty.arity => variables.push((var, field)),
            Some(_) => {
                return Err(format!("`{}` has another arity in the lemma `{name}` than in the program", own.name));
            }
            None => {}
        }
    }
    let values = variables.into_iter().map(|(var, field)| (var, model.generate(Term::Field(field)))).collect_vec();
    let arguments = declared(&parameters).map(|var| model.generate(Term::Var(var))).collect();
    let is_free = |var: &_| values.iter().all(|(bound, _)| bound != var);
    let free = parameters
        .iter()
        .map(|decl| Decl { vars: decl.vars.iter().copied().filter(is_free).collect(), ..decl.clone() });
    let call = model.terms.add(Term::Call(id, arguments), span);
    let general = model.quantified(Quantifier::All, free.filter(|decl| !decl.vars.is_empty()).collect(), call);
    Ok((model.substitute(general, &values), span))
}

fn scoped_sig(model: &Model, name: &str) -> Result<SigId, String> {
    let found =
        model.sigs.iter().find(|(id, sig)| is_named(model, &sig.name, name) || (*id, name) == (SigId::SEQ_INT, "seq"));
    match found {
        None => Err(format!("there is no signature `{name}` to keep")),
        Some((id, sig)) if id == SigId::UNIV || matches!(sig.kind, SigKind::Subset { .. }) => {
            Err(format!("`{name}` has no scope to keep"))
        }
        Some((id, _)) => Ok(id),
    }
}

/// Gives the fields that only record choices. A changing variable `x` keeps its name, and its first value is `old_x`.
/// Where the first value is a field `f`, the changing one is `now_f`.
fn name_variables(model: &mut Model, step: TermId) -> Vec<FieldId> {
    let usage = Reads::default().of(model, step);
    let is_choice =
        |&field: &FieldId| model.fields[field].name.text.contains('#') && !usage.primes(Relation::Field(field));
    let (choices, variables): (Vec<_>, Vec<_>) = model.variables().partition(is_choice);
    let names = variables.iter().map(|&id| {
        let field = &model.fields[id];
        let twins = model.fields.iter().filter(|(other, twin)| *other != id && twin.name.text == field.name.text);
        let prefix = match twins.map(|(other, twin)| (other < id, twin.owner.is_some())).next() {
            Some((_, true)) => "now_",
            // The changing one is declared first.
            Some((true, false)) => "old_",
            _ => "",
        };
        format!("{prefix}{}", field.name.text.replace(|it: char| !it.is_alphanumeric(), "_"))
    });
    for (id, name) in variables.iter().copied().zip(names).collect_vec() {
        model.fields[id].name.text = name;
    }
    choices
}

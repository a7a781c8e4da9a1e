//! Plain Alloy without `var`, in the three state idioms of Sullivan, Wang, Khurshid and Marinov (SQAMIA 2017).
//!
//! A lasso of at most k states is also one of exactly k, so each idiom writes out k states and the head of the loop.

use alnico_alloy::print::{Printer, Style};
use alnico_ir::{
    BinaryOp, Command, CommandKind, CompareOp, Decl, FieldId, FieldValue, Model, ModuleId, Multiplicity, Name,
    Quantifier, Relation, SigId, SigKind, Span, Term, TermId, Time, Type, UnaryOp, declared,
};
use alnico_transform::port::{Document, Ported, Printed};
use alnico_transform::retime::{Lasso, PassedValues, Retimer, StateAtoms, StateInstant, StateLasso};
use itertools::Itertools;

/// How many states the idioms that copy may write out.
const MAX_COPIED_STATES: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idiom {
    /// A `State` signature, and one more column for each relation that changes.
    State,
    /// One copy of each such relation, and of each predicate that reads it, for each state.
    Duplicate,
    /// Such relations are parameters of the predicates, and variables of the commands.
    Parameter,
}

/// Where a port in an idiom keeps its trace.
#[derive(Clone, Debug)]
pub struct Layout {
    idiom: Idiom,
    /// Those of the document, in the order in which the port has them.
    pub variables: Vec<FieldId>,
    /// The names of the signature whose fields hold the values, and of the one for the head of the loop.
    carrier: String,
    head: String,
}

/// The terms for a trace in a port that has been read again.
pub struct Unrolled {
    /// By state, then by variable.
    pub values: Vec<Vec<TermId>>,
    /// For each state, the formula that says that the loop starts there.
    pub is_head: Vec<TermId>,
    /// The command's variables, which are free in `values`, and its formula below them.
    pub binders: (Vec<Decl>, TermId),
}

impl Idiom {
    pub const ALL: [Idiom; 3] = [Idiom::State, Idiom::Duplicate, Idiom::Parameter];

    pub fn name(self) -> &'static str {
        match self {
            Idiom::State => "state",
            Idiom::Duplicate => "duplicate",
            Idiom::Parameter => "parameter",
        }
    }

    /// The document's variables must have been separated. There is no layout if nothing in it depends on time.
    pub fn print(self, mut document: Document, avoids_overloading: bool) -> Ported<(Printed, Option<Layout>)> {
        let variables = document.model.variables().filter(|id| document.model.fields[*id].is_var).collect_vec();
        let is_timed = !variables.is_empty() || document.commands.iter().flatten().any(Command::is_lasso);
        let sigs = match self {
            _ if !is_timed => None,
            Idiom::State => Some(with_state_atoms(&mut document, &variables)?),
            _ => Some(with_copies(&mut document, &variables, self == Idiom::Duplicate)),
        };
        for id in variables.iter() {
            document.model.retire(Relation::Field(*id));
        }
        document.house_variables("Given", |_| true);
        document.tidy();
        let Document { mut model, commands, .. } = document;
        let style = Style { avoids_overloading, ..Style::default() };
        let mut printer = Printer::new(&mut model, style, commands.iter().flatten().map(|command| command.formula));
        let mut paragraphs = [printer.declarations(), printer.definitions()].concat();
        paragraphs.extend(commands.iter().flatten().map(|command| printer.command(command)));
        let layout = sigs.map(|sigs| {
            let [carrier, head] = sigs.map(|sig| printer.relation(Relation::Sig(sig)).to_owned());
            Layout { idiom: self, variables, carrier, head }
        });
        Ok((printer.finish(paragraphs, commands.into_iter().map(|command| command.map(drop)).collect())?, layout))
    }
}

/// Gives the signatures of the states and of the head of the loop.
fn with_state_atoms(document: &mut Document, variables: &[FieldId]) -> Ported<[SigId; 2]> {
    let model = &mut document.model;
    let sig = model.add_sig("State", SigKind::TopLevel, Multiplicity::Set);
    let order = model.add_order(sig, "states");
    let head = add_head(model, sig);
    let back = model.generate(Term::Sig(head));
    let closing = model.binary(BinaryOp::Product, order.last, back);
    let (ty, body) =
        (Type { arity: 2, products: vec![vec![sig, sig]] }, model.binary(BinaryOp::Union, order.next, closing));
    let result = (model.bound_of(&ty), ty);
    let successor = model.add_function(Name::new("successor", Span::default()), Some(result), body);
    let lasso = Some(StateLasso { next: order.next, last: order.last, head: back, successor });
    let columns = variables.iter().map(|id| (Relation::Field(*id), copy_of(model, *id, "", sig)));
    let fields = columns.collect();

    let (mut facts, assertions) = (std::mem::take(&mut model.facts), std::mem::take(&mut model.assertions));
    let (mut pass, first) =
        (Retimer::new(model, StateAtoms { sig, fields, lasso }).for_printing(), StateInstant::at(order.first));
    for fact in &mut facts {
        fact.body = pass.term(fact.body, first)?;
    }
    pass.model.facts = facts;
    for assertion in assertions {
        let body = pass.term(assertion.body, first).ok();
        pass.model.assertions.extend(body.map(|body| alnico_ir::Paragraph { body, ..assertion }));
    }
    for slot in &mut document.commands {
        *slot = slot.clone().and_then(|mut command| {
            command.add_scope(sig, length(&command)?);
            Ok(Command { formula: pass.term(command.formula, first)?, time: Time::Static, ..command })
        });
    }
    Ok([sig, head])
}

/// Each state has its own values: fields of a `one` signature if they `are_global`, and otherwise a command's variables.
fn with_copies(document: &mut Document, variables: &[FieldId], are_global: bool) -> [SigId; 2] {
    document.port_commands(|_, command| match length(&command)? > MAX_COPIED_STATES {
        true => command.refuse(format!("this idiom writes out each state, up to the limit of {MAX_COPIED_STATES}")),
        false => Ok(command),
    });
    let longest = document.commands.iter().flatten().filter_map(|command| length(command).ok()).max().unwrap_or(1);
    let model = &mut document.model;
    let (instant, instants) = model.add_constants("Instant", (0..longest).map(|state| format!("T{state}")));
    model.sigs[instant].is_enum = true;
    let (order, head) = (model.add_order(instant, "instants"), add_head(model, instant));
    let start = model.generate(Term::Sig(head));
    let onward = model.generate(Term::Unary(UnaryOp::ReflexiveClosure, order.next));
    let (ty, body) = (model.type_of(Relation::Sig(instant)), model.binary(BinaryOp::Join, start, onward));
    let result = (model.bound_of(&ty), ty);
    let looping = model.add_function(Name::new("loop", Span::default()), Some(result), body);
    let instants = instants.into_iter().map(|sig| model.generate(Term::Sig(sig))).collect_vec();
    let is_head = instants.iter().map(|state| model.equal(start, *state)).collect_vec();
    let is_in_loop =
        instants.iter().map(|state| model.generate(Term::Compare(CompareOp::In, *state, looping))).collect_vec();

    let carrier = if are_global { model.add_sig("Trace", SigKind::TopLevel, Multiplicity::One) } else { instant };
    let mut decls = Vec::new();
    let mut value = |id: FieldId, state: u32| {
        if are_global {
            let terms = [Term::Sig(carrier), Term::Field(copy_of(model, id, &format!("_{state}"), carrier))];
            let [trace, field] = terms.map(|term| model.generate(term));
            return model.binary(BinaryOp::Join, trace, field);
        }
        let field = model.fields[id].clone();
        let FieldValue::Within(bound) = field.value else { unreachable!("a variable has a bound") };
        let (decl, value) = model.declare(format!("{}_{state}", field.name.text), field.ty, bound);
        decls.push(decl);
        value
    };
    let values = (0..=longest).map(|state| variables.iter().map(|id| value(*id, state)).collect_vec()).collect_vec();

    let facts = timed_facts(model);
    let mut pass = Retimer::new(model, PassedValues::default()).for_printing();
    let mut lassos = rustc_hash::FxHashMap::default();
    for slot in &mut document.commands {
        *slot = slot.clone().and_then(|command| {
            let length = length(&command)? as usize;
            let (first, closes) = *lassos.entry(length).or_insert_with(|| {
                let table = values[..=length].iter().zip(0..).flat_map(|(state, ahead)| {
                    variables.iter().zip(state).map(move |(id, value)| ((Relation::Field(*id), ahead), *value))
                });
                let (is_head, is_in_loop) = (is_head[..length].to_vec(), is_in_loop[..length].to_vec());
                let closes = closing(pass.model, &values, &is_head, are_global);
                (pass.timeline.lasso(table, Lasso { is_head, is_in_loop, is_global: are_global }), closes)
            });
            let mut premises = facts.iter().map(|fact| pass.term(*fact, first)).collect::<Ported<Vec<_>>>()?;
            premises.push(closes);
            let (goal, model) = (pass.term(command.formula, first)?, &mut *pass.model);
            let (quantifier, body) = match command.kind {
                CommandKind::Run => (Quantifier::Some, model.conjoin([premises, vec![goal]].concat())),
                CommandKind::Check => {
                    let premise = model.conjoin(premises);
                    (Quantifier::All, model.generate(Term::Implies(premise, goal)))
                }
            };
            let decls = decls.iter().take((length + 1) * variables.len()).cloned().collect();
            Ok(Command { formula: model.quantified(quantifier, decls, body), time: Time::Static, ..command })
        });
    }
    [carrier, head]
}

/// That the state after the last one is the head of the loop.
fn closing(model: &mut Model, values: &[Vec<TermId>], is_head: &[TermId], is_global: bool) -> TermId {
    let returns = |(state, is_head): (&Vec<TermId>, &TermId), model: &mut Model, beyond: &[TermId]| {
        let same = beyond.iter().zip(state).map(|(next, value)| model.equal(*next, *value)).collect_vec();
        model.conjoin([vec![*is_head], same].concat())
    };
    let cases = values.iter().zip(is_head).map(|case| returns(case, model, &values[is_head.len()])).collect();
    let closes = model.disjoin(cases);
    let name = Name::new(format!("loopsAfter{}", is_head.len()), Span::default());
    if is_global { model.add_function(name, None, closes) } else { closes }
}

/// Takes the facts that depend on time out of the model, each as the call of a predicate.
fn timed_facts(model: &mut Model) -> Vec<TermId> {
    let timed = model.take_timed_paragraphs();
    let call = |mut fact: alnico_ir::Paragraph| {
        fact.name.text = if fact.name.text.is_empty() { "behaviour".into() } else { fact.name.text };
        model.add_function(fact.name, None, fact.body)
    };
    timed.into_iter().map(call).collect()
}

fn add_head(model: &mut Model, states: SigId) -> SigId {
    let head = model.add_sig("Loop", SigKind::Subset { parents: vec![states], is_equal: false }, Multiplicity::One);
    model.sigs[head].name.comment = Some("The last state steps back to this one.".into());
    head
}

fn copy_of(model: &mut Model, variable: FieldId, suffix: &str, owner: SigId) -> FieldId {
    let mut field = model.fields[variable].clone();
    field.name.text += suffix;
    let copy = model.fields.push(alnico_ir::Field { is_var: false, ..field });
    model.adopt(copy, owner);
    copy
}

fn length(command: &Command) -> Ported<u32> {
    match command.time {
        Time::Lasso(steps) => steps.max.map_or_else(|| command.refuse("plain Alloy needs a bound on the steps"), Ok),
        _ => Ok(1),
    }
}

impl Layout {
    /// `model` and `command` are those of the port. `length` is the number of states that it writes out.
    pub fn unrolled(&self, model: &mut Model, command: &Command, length: usize) -> Option<Unrolled> {
        let find =
            |name: &str| model.sigs.iter().find(|(_, sig)| sig.name.text == name && sig.name.module == ModuleId::ROOT);
        let (carrier, head) = (find(&self.carrier)?.0, find(&self.head)?.0);
        let fields = model.fields.ids().filter(|id| model.fields[*id].owner.is_some_and(|owner| owner.sig == carrier));
        let fields = fields.collect_vec().into_iter().map(|id| model.generate(Term::Field(id))).collect_vec();
        let SigKind::Subset { parents, .. } = model.sigs[head].kind.clone() else { return None };
        let [first, next] = ["first", "next"].map(|name| {
            let is_it = |name_of: &Name| name_of.text == name && model.modules[name_of.module].arguments == parents;
            let function = model.functions.iter().find(|(_, function)| is_it(&function.name))?.0;
            Some(model.generate(Term::Call(function, Vec::new())))
        });
        let (next, [carrier, head]) = (next?, [carrier, head].map(|sig| model.generate(Term::Sig(sig))));
        let states = std::iter::successors(first, |state| Some(model.binary(BinaryOp::Join, *state, next)))
            .take(length)
            .collect_vec();
        let binders = match model.terms[command.formula].clone() {
            Term::Quantified(_, decls, body) if self.idiom == Idiom::Parameter && !self.variables.is_empty() => {
                (decls, body)
            }
            _ => (Vec::new(), command.formula),
        };
        let bound = declared(&binders.0).map(|var| model.generate(Term::Var(var))).collect_vec();
        let count = self.variables.len();
        let mut value = |state: usize, variable: usize| match self.idiom {
            Idiom::State => Some(model.binary(BinaryOp::Join, states[state], *fields.get(variable)?)),
            Idiom::Duplicate => Some(model.binary(BinaryOp::Join, carrier, *fields.get(state * count + variable)?)),
            Idiom::Parameter => bound.get(state * count + variable).copied(),
        };
        let values = (0..length)
            .map(|state| (0..count).map(|variable| value(state, variable)).collect())
            .collect::<Option<_>>()?;
        Some(Unrolled { values, is_head: states.into_iter().map(|state| model.equal(head, state)).collect(), binders })
    }
}

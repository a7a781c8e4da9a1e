//! Reasons to doubt a check that passed. Blocking is silent, so a check may pass because little or nothing runs.

use alnico_ir::{
    Bound, Command, CommandKind, Model, Multiplicity, Note, Quantifier, Question, Scopes, Span, Term, TermId, Time,
    Type, Variable, with_stack,
};
use itertools::Itertools;

use crate::flat::{Flat, Node, Origin, Slot, Step};
use crate::lower::{Execution, Unrolled, execute, unit};
use crate::program::{Lurs, Query, RoutineKind, Subject};
use crate::terms::subterms;
use crate::{Loaded, Reading};

/// Each question holds a model, and nobody reads notes on more loops than this.
const MAX_LOOPS: usize = 16;

struct Inquiry<'q> {
    query: &'q Query,
    scopes: &'q Scopes,
    /// `None` for any number of iterations.
    lurs: Option<Lurs>,
    model: Model,
    flat: Flat,
}

impl Loaded {
    /// The note that the text alone shows to apply to the command at `index`.
    pub fn evident_note(&self, index: usize) -> Option<Note> {
        let Subject::Routine { routine, .. } = self.commands[index].subject else { return None };
        let (routine, model) = (&self.routines[routine], &self.alloy.model);
        let RoutineKind::Assertion { post, .. } = routine.kind else { return None };
        let is_primed = |term: &Term| {
            matches!(term, Term::Prime(_)) || matches!(term, Term::Var(var) if routine.primed.contains(var))
        };
        let message = "the postcondition has no primed name, so it speaks only of the first state".to_owned();
        (!subterms(model, post).any(is_primed)).then(|| Note {
            code: "no-prime",
            message,
            span: model.terms.span(post),
        })
    }

    /// What to ask after the command at `index` had no instance under `reading`, most telling first.
    pub fn questions(&self, index: usize, reading: Reading) -> Vec<Question> {
        let query = &self.commands[index];
        let (Subject::Routine { scopes, lurs, .. }, Some(Ok((model, flat)))) = (&query.subject, self.flatten(index))
        else {
            return Vec::new();
        };
        let inquiry = Inquiry { query, scopes, lurs: reading.bound(*lurs), model, flat: Flat { post: None, ..flat } };
        // A loop that was inlined at several calls is one loop to the user.
        let loops = inquiry.flat.loops.values().map(|found| found.span).sorted().dedup().take(MAX_LOOPS).collect_vec();
        let mut questions = Vec::new();
        if query.kind == CommandKind::Check {
            questions.extend(inquiry.no_run());
            questions.extend(loops.iter().filter_map(|&span| inquiry.dead_loop(span)));
        }
        questions.extend(loops.iter().filter_map(|&span| inquiry.cut_off(span)));
        questions
    }
}

impl Inquiry<'_> {
    fn no_run(&self) -> Option<Question> {
        let message = format!("no run from the precondition comes to the end{}, so nothing was checked", self.within());
        self.unless_found(self.model.clone(), &self.flat, Note { code: "no-run", message, span: self.query.name.span })
    }

    /// Asks for a run in which the loop's body has set a flag.
    fn dead_loop(&self, span: Span) -> Option<Question> {
        let is_exact = self.lurs.is_some_and(|lurs| lurs.is_exact);
        let must_iterate = self
            .flat
            .loops
            .values()
            .any(|found| found.span == span && is_exact && !found.is_while && !found.is_optional);
        if must_iterate || self.lurs.is_some_and(|lurs| lurs.count == 0) {
            return None;
        }
        let (mut model, mut flat) = (self.model.clone(), self.flat.clone());
        let (atom, sig) = unit(&mut model, self.scopes)?;
        let (name, ty) = ("iterated".to_owned(), Type { arity: 1, products: vec![vec![sig]] });
        let [now, next] =
            [(); 2].map(|()| model.vars.push(Variable { name: name.clone(), span: Span::default(), ty: ty.clone() }));
        let flag = flat.add_slot(Slot {
            name,
            origin: Origin::Copy,
            now,
            next,
            bound: Bound::Of(Multiplicity::Set, atom),
            is_inhabited: true,
        });
        let set = Step { label: None, chosen: Vec::new(), defined: vec![(flag, atom)], guard: model.all_of([]) };
        prepend(&mut flat.body, &|id| self.flat.loops[id].span == span, &set);
        let last = model.generate(Term::Var(next));
        flat.post = Some(model.generate(Term::Test(Quantifier::No, last)));
        let message = format!("no complete run{} executes the body of this loop", self.within());
        self.unless_found(model, &flat, Note { code: "dead-loop", message, span })
    }

    fn cut_off(&self, span: Span) -> Option<Question> {
        let copies = self
            .flat
            .loops
            .iter()
            .filter(|(_, found)| found.span == span && found.is_while)
            .map(|(id, _)| id)
            .collect_vec();
        let lurs = self.lurs.filter(|_| !copies.is_empty())?;
        let mut execution = Execution::new(self.model.clone(), &self.flat, self.scopes, span).ok()?;
        let cut_off = Unrolled::new(&mut execution, lurs).ok()?.loops.cut_off;
        let is_cut = execution.model.any_of(copies.iter().flat_map(|&id| cut_off[id].iter().copied()));
        let command = self.command(execution.conclude([is_cut]), Time::Static);
        let message = format!("some runs of this `while` do not end{}, and were left out", self.within());
        Some(Question {
            model: execution.model,
            command,
            applies_if_found: true,
            note: Note { code: "cut-off", message, span },
        })
    }

    fn unless_found(&self, model: Model, flat: &Flat, note: Note) -> Option<Question> {
        let mut execution = Execution::new(model, flat, self.scopes, note.span).ok()?;
        let (goal, time, _) = execute(&mut execution, self.lurs).ok()?;
        Some(Question { model: execution.model, command: self.command(goal, time), applies_if_found: false, note })
    }

    fn command(&self, formula: TermId, time: Time) -> Command {
        Command {
            name: self.query.name.clone(),
            kind: CommandKind::Run,
            formula,
            scopes: self.scopes.clone(),
            time,
            expect: None,
        }
    }

    fn within(&self) -> String {
        let lurs = self.lurs.filter(|_| !self.flat.loops.is_empty());
        lurs.map(|lurs| format!(" within `lurs {}{}`", if lurs.is_exact { "exactly " } else { "" }, lurs.count))
            .unwrap_or_default()
    }
}

/// Puts `step` at the start of the body of each loop that `is_watched`.
fn prepend(node: &mut Node, is_watched: &dyn Fn(crate::flat::LoopId) -> bool, step: &Step) {
    let parts: &mut [Node] = match node {
        Node::Step(_) => &mut [],
        Node::Loop(id, _, body) if is_watched(*id) => {
            let rest = std::mem::replace(&mut **body, Node::Sequence(Vec::new()));
            return **body = Node::Sequence(vec![Node::Step(step.clone()), rest]);
        }
        Node::Sequence(parts) | Node::Choice(parts) => parts,
        Node::If(_, _, parts) => &mut parts[..],
        Node::Loop(_, _, body) | Node::Call(_, _, body) => std::slice::from_mut(body),
    };
    for part in parts {
        with_stack(|| prepend(part, is_watched, step));
    }
}

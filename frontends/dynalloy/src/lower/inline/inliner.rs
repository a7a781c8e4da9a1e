//! The walk over the statements, and the slots that it declares.

use alnico_ir::{Arena, Bound, CommandError, Decl, FunctionId, Model, Span, Term, TermId, VarId, Variable, with_stack};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flat::{Flat, Label, Loop, Node, Origin, Slot, SlotId, Step};
use crate::lower::liveness::read_first;
use crate::program::{Place, Routine, RoutineId, RoutineKind, Statement, StatementKind};
use crate::terms::substitute;

/// How many statements a command's program may have once its calls are inlined.
pub const MAX_INLINED_STATEMENTS: usize = 100_000;

/// How deep statements may nest, counting those of called programs.
pub const MAX_CALL_DEPTH: usize = 1000;

/// What each variable of the routine in hand stands for.
pub(super) type Frame = FxHashMap<VarId, TermId>;

pub(super) struct Inliner<'i> {
    pub(super) model: &'i mut Model,
    pub(super) routines: &'i Arena<RoutineId, Routine>,
    pub(super) flat: Flat,
    names: FxHashMap<String, usize>,
    pub(super) assigned_fields: Vec<(alnico_ir::FieldId, SlotId)>,
    /// The copy of a function that takes the assigned fields as further parameters, if it reads any.
    pub(super) specialised: FxHashMap<FunctionId, Option<FunctionId>>,
    /// The slots of each `disj` declaration.
    pub(super) disjoint_groups: Vec<Vec<SlotId>>,
    statements: usize,
    depth: usize,
    enclosing_loops: usize,
    /// Whether some complete run may pass by the statement in hand.
    is_optional: bool,
}

/// Adds to `model` the variables and terms of the program.
pub(crate) fn flatten(
    model: &mut Model,
    routines: &Arena<RoutineId, Routine>,
    root: RoutineId,
) -> Result<Flat, CommandError> {
    let routine = &routines[root];
    if let Some(error) = &routine.error {
        return Err(error.clone());
    }
    let (pre, body) = (model.all_of([]), Node::Sequence(Vec::new()));
    let flat = Flat {
        slots: Arena::default(),
        loops: Arena::default(),
        pre,
        body,
        post: None,
        by_variable: FxHashMap::default(),
    };
    let (names, assigned_fields, specialised, disjoint_groups) = Default::default();
    let mut inliner = Inliner {
        model,
        routines,
        flat,
        names,
        assigned_fields,
        specialised,
        disjoint_groups,
        statements: 0,
        depth: 0,
        enclosing_loops: 0,
        is_optional: false,
    };
    inliner.root(root)?;
    Ok(inliner.flat)
}

impl Inliner<'_> {
    fn root(&mut self, id: RoutineId) -> Result<(), CommandError> {
        let routine = &self.routines[id];
        let mut frame = Frame::default();
        let parameters = self.declare(&routine.parameters, Origin::Parameter, &mut frame);
        self.declare_assigned_fields(id);
        self.flat.pre = self.disjointness(&[], &parameters);
        let label = Label { routine: Some(id), ..Label::new(&routine.name.text, routine.name.span) };
        self.flat.body = match routine.kind {
            RoutineKind::Action { .. } => self.action(routine, frame.clone(), label),
            _ => self.body(routine, frame.clone(), Vec::new())?.1,
        };
        if let RoutineKind::Assertion { pre, post, .. } = routine.kind {
            let pre = substitute(self.model, pre, |var| frame.get(&var).copied());
            self.flat.pre = self.model.all_of([self.flat.pre, pre]);
            for (&primed, slot) in routine.primed.iter().zip(parameters) {
                frame.insert(primed, self.next(slot));
            }
            let last = self.last_values(post);
            self.flat.post = Some(self.model.replace(post, &mut |_, term| match *term {
                Term::Var(var) => frame.get(&var).copied(),
                Term::Prime(field) => last.get(&field).copied(),
                _ => None,
            }));
        }
        Ok(())
    }

    /// The locals and the statements of a program. `copies` are made on entry.
    pub(super) fn body(
        &mut self,
        routine: &Routine,
        mut frame: Frame,
        mut copies: Vec<(SlotId, TermId)>,
    ) -> Result<(Vec<SlotId>, Node), CommandError> {
        let locals = self.declare(&routine.locals, Origin::Local, &mut frame);
        let mut guards = vec![self.disjointness(&locals, &locals)];
        for &(entry, var) in &routine.entry_values {
            let value = match self.slot_of(frame[&var]) {
                Some(slot) if locals.contains(&slot) || copies.iter().any(|(copy, _)| *copy == slot) => self.next(slot),
                _ => frame[&var],
            };
            frame.insert(entry, self.copy(entry, value, &mut copies));
        }
        // Like any variable, a copy can hold only the numbers that are atoms.
        guards.extend(copies.iter().map(|&(slot, _)| self.is_within_bound(slot)));
        let guard = self.model.all_of(guards);
        let mut entry = Step { label: None, chosen: locals.clone(), defined: copies, guard };
        let body = routine.body().map_or(Ok(Node::Sequence(Vec::new())), |body| self.statement(body, &frame))?;
        // The first values of the locals are worth showing only if they are read.
        if let Some(&first) = locals.first()
            && read_first(self.model, &self.flat, &body).iter().any(|slot| locals.contains(slot))
        {
            let names =
                routine.locals.iter().flat_map(|decl| &decl.vars).map(|&var| &self.model.vars[var].name).join(", ");
            let span = self.model.vars[self.flat.slots[first].now].span;
            entry.label = Some(Label::new(format!("var [{names}]"), span));
        }
        Ok((locals, Node::Sequence(vec![Node::Step(entry), body])))
    }

    fn statement(&mut self, statement: &Statement, frame: &Frame) -> Result<Node, CommandError> {
        self.statements += 1;
        let excess = match () {
            _ if self.statements > MAX_INLINED_STATEMENTS => {
                format!("has more than the limit of {MAX_INLINED_STATEMENTS} statements")
            }
            _ if self.depth > MAX_CALL_DEPTH => format!("nests deeper than the limit of {MAX_CALL_DEPTH} statements"),
            _ => {
                let was_optional = self.is_optional;
                self.is_optional |= matches!(statement.kind, StatementKind::Choice(_) | StatementKind::If(..));
                self.depth += 1;
                let node = with_stack(|| self.statement_kind(statement, frame));
                self.depth -= 1;
                self.is_optional = was_optional;
                return node;
            }
        };
        Err(CommandError { message: format!("with its calls inlined, the program {excess}"), span: statement.span })
    }

    fn statement_kind(&mut self, statement: &Statement, frame: &Frame) -> Result<Node, CommandError> {
        let label = Label::new(&statement.text, statement.span);
        Ok(match &statement.kind {
            StatementKind::Assume(formula) => {
                let guard = self.read(*formula, frame);
                Node::Step(Step { label: Some(label), chosen: Vec::new(), defined: Vec::new(), guard })
            }
            StatementKind::Assign { place, row, value } => {
                let slot = match place {
                    Place::Variable(var) => self.slot_of(frame[var]),
                    Place::Field(field) => self.slot_of_field(*field),
                };
                let (row, value) = (row.map(|row| self.read(row, frame)), self.read(*value, frame));
                self.assignment(slot.expect("what is assigned is passed by reference"), row, value, label)
            }
            StatementKind::Invoke(callee, arguments) => {
                let arguments = arguments.iter().map(|&argument| self.read(argument, frame)).collect();
                self.invocation(*callee, arguments, label)?
            }
            StatementKind::Sequence(parts) => {
                Node::Sequence(parts.iter().map(|part| self.statement(part, frame)).try_collect()?)
            }
            StatementKind::Choice(parts) => {
                Node::Choice(parts.iter().map(|part| self.statement(part, frame)).try_collect()?)
            }
            StatementKind::If(condition, branches) => {
                let branches = [self.statement(&branches[0], frame)?, self.statement(&branches[1], frame)?];
                Node::If(self.read(*condition, frame), label, Box::new(branches))
            }
            StatementKind::Loop(condition, body) => self.iteration(*condition, body, statement.span, frame)?,
        })
    }

    fn iteration(
        &mut self,
        condition: Option<TermId>,
        body: &Statement,
        span: Span,
        frame: &Frame,
    ) -> Result<Node, CommandError> {
        let is_nested = self.enclosing_loops > 0;
        if !is_nested && let Some(earlier) = self.flat.loops.ids().rev().find(|&id| !self.flat.loops[id].may_loop_after)
        {
            self.flat.loops[earlier].may_loop_after = true;
        }
        let id = self.flat.loops.push(Loop {
            span,
            is_while: condition.is_some(),
            is_optional: self.is_optional,
            may_loop_after: is_nested,
        });
        self.enclosing_loops += 1;
        self.is_optional = true;
        let body = self.statement(body, frame)?;
        self.enclosing_loops -= 1;
        Ok(Node::Loop(id, condition.map(|condition| self.read(condition, frame)), Box::new(body)))
    }

    fn invocation(&mut self, id: RoutineId, arguments: Vec<TermId>, mut label: Label) -> Result<Node, CommandError> {
        let callee = &self.routines[id];
        label.routine = Some(id);
        let passed = || callee.parameter_variables().zip(arguments.iter().copied()).zip(&callee.is_written);
        let by_value = passed().filter(|(_, is_written)| !**is_written).map(|(pair, _)| pair).collect_vec();
        let is_shown = |(_, value): &&(VarId, TermId)| self.flat.reads(self.model, *value).next().is_some();
        label.arguments =
            by_value.iter().filter(is_shown).map(|&(var, value)| (self.model.vars[var].name.clone(), value)).collect();
        if !label.arguments.is_empty() {
            label.text.clone_from(&callee.name.text);
        }
        let mut frame: Frame = passed().map(|(pair, _)| pair).collect();
        if matches!(callee.kind, RoutineKind::Action { .. }) {
            return Ok(self.action(callee, frame, label));
        }
        // An argument stays a term unless the callee may change what it reads.
        let written = passed().filter(|(_, is_written)| **is_written).filter_map(|((_, value), _)| self.slot_of(value));
        let changing: FxHashSet<SlotId> = written.chain(self.assigned_fields.iter().map(|(_, slot)| *slot)).collect();
        let mut copies = Vec::new();
        for (var, value) in by_value {
            if self.flat.reads(self.model, value).any(|(slot, _)| changing.contains(&slot)) {
                frame.insert(var, self.copy(var, value, &mut copies));
            }
        }
        let (locals, body) = self.body(callee, frame, copies)?;
        Ok(Node::Call(label, locals, Box::new(body)))
    }

    /// A term for `value` as it is now, under the name of `var`.
    fn copy(&mut self, var: VarId, value: TermId, copies: &mut Vec<(SlotId, TermId)>) -> TermId {
        let mut variable = self.model.vars[var].clone();
        // The declaration of a callee's parameter constrains nothing, so its type may be too narrow.
        variable.ty = self.type_of(value).unwrap_or(alnico_ir::Type {
            products: vec![vec![alnico_ir::SigId::UNIV; variable.ty.arity as usize]],
            ..variable.ty
        });
        let bound = self.model.bound_of(&variable.ty);
        let slot = self.add_slot(variable, Origin::Copy, bound);
        copies.push((slot, value));
        self.now(slot)
    }

    /// The type of a plain variable, or of a join with one or with a field.
    fn type_of(&self, value: TermId) -> Option<alnico_ir::Type> {
        let of_name = |term| match self.model.terms[term] {
            Term::Var(var) => Some(&self.model.vars[var].ty),
            Term::Field(field) => Some(&self.model.fields[field].ty),
            _ => None,
        };
        match self.model.terms[value] {
            Term::Binary(alnico_ir::BinaryOp::Join, left, right) if of_name(left)?.arity == 1 => {
                let whole = of_name(right)?;
                let products = whole.products.iter().map(|product| product[1..].to_vec()).unique().collect();
                Some(alnico_ir::Type { arity: whole.arity - 1, products })
            }
            _ => of_name(value).cloned(),
        }
    }

    fn declare(&mut self, decls: &[Decl], origin: Origin, frame: &mut Frame) -> Vec<SlotId> {
        let mut slots = Vec::new();
        for decl in decls {
            let first = slots.len();
            for &var in &decl.vars {
                let slot = self.add_slot(self.model.vars[var].clone(), origin, decl.bound.clone());
                frame.insert(var, self.now(slot));
                slots.push(slot);
            }
            if decl.disjoint {
                self.disjoint_groups.push(slots[first..].to_vec());
            }
        }
        slots
    }

    pub(super) fn add_slot(&mut self, variable: Variable, origin: Origin, bound: Bound) -> SlotId {
        let namesakes = self.names.entry(variable.name.clone()).or_default();
        *namesakes += usize::from(origin != Origin::Copy);
        let name = match origin {
            Origin::Copy => format!("{}#entry{}", variable.name, self.flat.slots.len()),
            _ if *namesakes > 1 => format!("{}#{namesakes}", variable.name),
            _ => variable.name.clone(),
        };
        let next = self.model.vars.push(Variable { name: format!("{name}'"), ..variable.clone() });
        let now = self.model.vars.push(Variable { name: name.clone(), ..variable });
        let is_inhabited = origin != Origin::Local || !self.is_optional;
        self.flat.add_slot(Slot { name, origin, now, next, bound, is_inhabited })
    }

    pub(super) fn now(&mut self, slot: SlotId) -> TermId {
        self.model.generate(Term::Var(self.flat.slots[slot].now))
    }

    pub(super) fn next(&mut self, slot: SlotId) -> TermId {
        self.model.generate(Term::Var(self.flat.slots[slot].next))
    }

    /// The slot whose present value a term is.
    pub(super) fn slot_of(&self, term: TermId) -> Option<SlotId> {
        let Term::Var(var) = self.model.terms[term] else { return None };
        self.flat.by_variable.get(&var).filter(|(_, is_next)| !is_next).map(|(slot, _)| *slot)
    }

    /// A term of a routine, over slots.
    pub(super) fn read(&mut self, term: TermId, frame: &Frame) -> TermId {
        let term = self.with_current_fields(term);
        substitute(self.model, term, |var| frame.get(&var).copied())
    }
}

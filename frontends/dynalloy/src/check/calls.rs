//! What follows from who invokes whom: recursion, the written parameters, and the errors that a routine reaches.

use alnico_alloy::Checker;
use alnico_ir::{Arena, CommandError, Span, Term, VarId, with_stack};
use alnico_syntax::Diagnostic;

use crate::program::{Place, Routine, RoutineId, RoutineKind, StatementKind};
use crate::terms::variables;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Started,
    Done,
}

struct Linker<'l, 'c> {
    checker: &'l mut Checker<'c>,
    routines: &'l mut Arena<RoutineId, Routine>,
    progress: Arena<RoutineId, Progress>,
}

pub(super) fn link(checker: &mut Checker, routines: &mut Arena<RoutineId, Routine>) {
    let progress = routines.ids().map(|_| Progress::Waiting).collect();
    let mut linker = Linker { checker, routines, progress };
    for id in linker.routines.ids() {
        linker.visit(id);
    }
}

impl Linker<'_, '_> {
    fn visit(&mut self, id: RoutineId) {
        if self.progress[id] != Progress::Waiting {
            return;
        }
        self.progress[id] = Progress::Started;
        let mut written: Vec<VarId> = Vec::new();
        let mut invocations = Vec::new();
        let routine = &self.routines[id];
        if let RoutineKind::Action { post, .. } = routine.kind {
            let mentioned: Vec<VarId> = variables(self.checker.model, post).collect();
            let parameters = routine.parameter_variables().zip(&routine.primed);
            written.extend(parameters.filter(|(_, primed)| mentioned.contains(primed)).map(|(var, _)| var));
        }
        for statement in routine.body().into_iter().flat_map(|body| body.descendants()) {
            match &statement.kind {
                StatementKind::Assign { place: Place::Variable(var), .. } => written.push(*var),
                StatementKind::Invoke(callee, arguments) => {
                    invocations.push((*callee, arguments.clone(), statement.span))
                }
                _ => {}
            }
        }
        for (callee, arguments, span) in invocations {
            with_stack(|| self.visit(callee));
            self.inherit(id, callee, span);
            let passed = arguments.into_iter().zip(self.routines[callee].parameter_variables());
            let by_reference: Vec<_> = passed
                .zip(&self.routines[callee].is_written)
                .filter_map(|(pair, is_written)| is_written.then_some(pair))
                .collect();
            for (argument, parameter) in by_reference {
                let model = &*self.checker.model;
                match model.terms[argument] {
                    Term::Var(var) if !self.routines[id].entry_values.iter().any(|&(entry, _)| entry == var) => {
                        written.push(var)
                    }
                    _ => {
                        let message = format!(
                            "`{}` writes `{}`, so this argument must be a variable",
                            self.routines[callee].name.text, model.vars[parameter].name
                        );
                        self.fail(id, model.terms.span(argument), message);
                    }
                }
            }
        }
        let routine = &mut self.routines[id];
        routine.is_written = routine.parameter_variables().map(|var| written.contains(&var)).collect();
        self.progress[id] = Progress::Done;
    }

    fn inherit(&mut self, caller: RoutineId, callee: RoutineId, span: Span) {
        if self.progress[callee] == Progress::Started {
            self.fail(
                caller,
                span,
                format!("`{}` calls itself, and a program cannot be recursive", self.routines[callee].name.text),
            );
        } else if self.routines[caller].error.is_none() {
            self.routines[caller].error = self.routines[callee].error.clone();
        }
    }

    fn fail(&mut self, routine: RoutineId, span: Span, message: String) {
        self.checker.diagnostics.push(Diagnostic::error(span, &message));
        self.routines[routine].error.get_or_insert(CommandError { message, span });
    }
}

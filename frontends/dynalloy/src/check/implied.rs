//! The commands of a file that has none. TACO writes such files, and means their assertions to be checked.

use alnico_alloy::Checked;
use alnico_ir::{Arena, Command, CommandKind, ModuleId, Name, Scopes};

use crate::ast::Lurs;
use crate::program::{Query, Routine, RoutineId, RoutineKind, Subject};

/// A `check` of each assertion at the default bounds, in source order, or else `run {}`.
pub(super) fn commands(alloy: &mut Checked, routines: &Arena<RoutineId, Routine>) -> Vec<Query> {
    let default = alloy.default_command();
    let mut queries = Vec::new();
    for (id, routine) in routines.iter().filter(|(_, routine)| matches!(routine.kind, RoutineKind::Assertion { .. })) {
        let subject = Subject::Routine { routine: id, scopes: Scopes::default(), lurs: Lurs::default() };
        let name = Name::new(&routine.name.text, routine.name.span);
        queries.push(Query { name, kind: CommandKind::Check, expect: None, subject });
    }
    for assertion in alloy.model.assertions.iter().filter(|assertion| assertion.name.module == ModuleId::ROOT) {
        let name = Name::new(&assertion.name.text, assertion.name.span);
        queries.push(Query::from(Command {
            name,
            kind: CommandKind::Check,
            formula: assertion.body,
            ..default.clone()
        }));
    }
    queries.sort_by_key(|query| query.name.span);
    for (position, query) in queries.iter_mut().enumerate().filter(|(_, query)| query.name.text.is_empty()) {
        let name = format!("check${}", position + 1);
        if let Subject::Alloy(command) = &mut query.subject {
            command.name.text.clone_from(&name);
        }
        query.name.text = name;
    }
    if queries.is_empty() {
        queries.push(Query::from(default));
    }
    queries
}

//! Which of the four programs this process is.

use std::ffi::OsString;

use alnico_analyzer::Notation;

/// Each launcher in `bin/` starts `alnico` with `--as=NAME` before the user's arguments.
const LAUNCHED: [Program; 3] = [
    Program { name: "electrum", notation: Some(Notation::Electrum) },
    Program { name: "dynalloy", notation: Some(Notation::DynAlloy) },
    Program { name: "dashplus", notation: Some(Notation::Dash) },
];

#[derive(Clone, Copy)]
pub struct Program {
    /// For the help and the messages.
    pub name: &'static str,
    /// That of every file, whatever its extension.
    pub notation: Option<Notation>,
}

impl Program {
    /// Takes a launcher's argument out of the command line, if it has one.
    pub fn take_from(arguments: &mut Vec<OsString>) -> Program {
        let name = arguments.get(1).and_then(|first| first.to_str()?.strip_prefix("--as="));
        match LAUNCHED.into_iter().find(|program| Some(program.name) == name) {
            Some(program) => {
                arguments.remove(1);
                program
            }
            None => Program { name: "alnico", notation: None },
        }
    }
}

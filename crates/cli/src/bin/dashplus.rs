//! Reads every file as Dash+.

fn main() -> std::process::ExitCode {
    alnico::main("dashplus", Some(alnico::Notation::Dash))
}

//! Reads every file as DynAlloy.

fn main() -> std::process::ExitCode {
    alnico::main("dynalloy", Some(alnico::Notation::DynAlloy))
}

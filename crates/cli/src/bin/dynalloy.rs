//! Reads every file as DynAlloy.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::run_as("dynalloy")
}

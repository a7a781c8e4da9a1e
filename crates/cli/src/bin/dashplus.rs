//! Reads every file as Dash+.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::run_as("dashplus")
}

//! Reads every file as Alloy 6 or Electrum.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::run_as("electrum")
}

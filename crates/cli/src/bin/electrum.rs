//! Reads every file as Alloy 6 or Electrum.

fn main() -> std::process::ExitCode {
    alnico::main("electrum", Some(alnico::Notation::Electrum))
}

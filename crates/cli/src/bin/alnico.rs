//! Takes the notation from the file's extension.

fn main() -> std::process::ExitCode {
    alnico::main("alnico", None)
}

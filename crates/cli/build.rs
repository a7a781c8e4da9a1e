//! Spares the dynamic loader work on Linux, where it can be a third of a small model's whole run.

use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_native_gnu_linux = variable("TARGET") == variable("HOST") && variable("TARGET").ends_with("linux-gnu");
    if !is_native_gnu_linux || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return;
    }
    // Without LTO every call between crates has an address to relocate, and the loader would patch them all at each
    // start. The price is that the program's own code lies at a fixed address; its heap and stacks do not.
    println!("cargo::rustc-link-arg-bins=-no-pie");

    // The linker takes a library from the first folder that has it, and this one has no shared versions.
    println!("cargo::rustc-link-search=native={}", variable("OUT_DIR"));
    // A shared C++ library would bring its own unwinder, and a process should have only one.
    if offer("libstdc++.a", "libstdc++.a") {
        offer("libgcc_eh.a", "libgcc_s.a");
    }
}

/// Copies one of the C++ compiler's archives to where the linker finds it as `name`, and says whether there is one.
fn offer(archive: &str, name: &str) -> bool {
    let Ok(found) = Command::new("c++").arg(format!("-print-file-name={archive}")).output() else { return false };
    let path = PathBuf::from(String::from_utf8_lossy(&found.stdout).trim());
    path.is_absolute() && std::fs::copy(path, Path::new(&variable("OUT_DIR")).join(name)).is_ok()
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

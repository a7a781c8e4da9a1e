//! Links the C++ library statically where it can be: loading it takes a third of a small model's whole run.

use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| std::env::var(name).unwrap_or_default();
    if variable("TARGET") != variable("HOST") || !variable("TARGET").ends_with("linux-gnu") {
        return;
    }
    let Ok(found) = Command::new("c++").arg("-print-file-name=libstdc++.a").output() else { return };
    let archive = PathBuf::from(String::from_utf8_lossy(&found.stdout).trim());
    // The linker takes a library from the first folder that has it, and this one has no shared version.
    if archive.is_absolute() && std::fs::copy(archive, Path::new(&variable("OUT_DIR")).join("libstdc++.a")).is_ok() {
        println!("cargo::rustc-link-search=native={}", variable("OUT_DIR"));
    }
}

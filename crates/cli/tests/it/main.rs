//! The binaries, run as a user would run them.

mod compare;
mod endings;
mod evaluator;
mod exec;
mod export;
mod folders;
mod formats;
mod inputs;
mod launchers;
mod neovim;
mod pictures;
mod port;
mod protocol;
mod prove;
mod runs;
mod scaling_out;
mod server;
mod tutorial;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const LAMP: &str = "one sig Lamp {}
var sig Lit in Lamp {}
pred on[l: Lamp] { no Lit and Lit' = l }
pred off { some Lit and no Lit' }
fact { no Lit and always (off or some l: Lamp | on[l]) }
run Blinks {}
check StaysDark { always no Lit }
check AtMostOne { always lone Lit } for 1.. steps
";

/// Too hard to finish: 30 pigeons in 29 holes, each pigeon with a name so that no symmetry helps.
fn hard() -> String {
    let pigeons: Vec<_> = (0..30).map(|number| format!("P{number}")).collect();
    let holes: Vec<_> = (0..29).map(|number| format!("H{number}")).collect();
    let pinned: Vec<_> = (0..29).map(|n| format!("H{n} != P{n}.hole and H{n} != P{}.hole", (n * n + 3) % 30)).collect();
    format!(
        "abstract sig Hole {{}} abstract sig Pigeon {{ hole: one Hole }}
        one sig {} extends Pigeon {{}} one sig {} extends Hole {{}}
        run Easy {{}} run Hard {{ {} and all disj a, b: Pigeon | a.hole != b.hole }}",
        pigeons.join(", "),
        holes.join(", "),
        pinned.join(" and ")
    )
}

/// Whether a program that a test needs is installed. `.ci/run` installs them all, and there none may be missing.
fn has_tool(name: &str) -> bool {
    let is_there =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(name).is_file());
    assert!(is_there || std::env::var_os("ALNICO_ALL_TOOLS").is_none(), "{name} is not installed");
    is_there
}

/// A folder with models in it, in which programs run.
struct Desk(TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    /// Holds the model as `m.als`.
    fn with(model: &str) -> Desk {
        let desk = Desk(TempDir::new().unwrap());
        desk.write("m.als", model);
        desk
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_alnico"), arguments)
    }

    fn command_of(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The arguments are split at spaces.
    fn run(&self, arguments: &str) -> Outcome {
        self.type_into(arguments, "")
    }

    fn type_into(&self, arguments: &str, input: &str) -> Outcome {
        let mut child = self.command(&arguments.split_whitespace().collect::<Vec<_>>()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Outcome {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Outcome {
    fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One member of each line of JSON.
    fn column(&self, key: &str) -> Value {
        self.json().iter().map(|line| line[key].clone()).collect()
    }
}

//! Runs the `alnico` binary as a user would, and reads its JSON.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use alnico_formats::json;
use anyhow::{Context, Result};
use serde::de::IgnoredAny;
use wait4::Wait4;

/// How long a process may outlive its own `--timeout` before it is killed.
const GRACE: Duration = Duration::from_secs(10);

pub struct Alnico {
    binary: PathBuf,
    timeout: Duration,
}

/// One command, or all those of a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    pub files: Vec<PathBuf>,
    pub method: Option<String>,
    pub index: Option<usize>,
    pub flags: Vec<String>,
}

/// A line of JSON, whose instances no chore looks at.
pub type Answer = json::Line<IgnoredAny>;

/// What became of one process.
#[derive(Debug, Default)]
pub struct Run {
    pub answers: Vec<Answer>,
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub was_killed: bool,
    pub stderr: String,
    pub elapsed: Duration,
    /// In user and kernel mode, on all threads.
    pub processor_time: Duration,
    pub peak_bytes: u64,
}

impl Alnico {
    /// Uses `binary`, or else builds one.
    pub fn new(binary: Option<&Path>, release: bool, timeout_seconds: f64) -> Result<Alnico> {
        let binary = match binary {
            Some(binary) => binary.to_owned(),
            None => {
                crate::cargo(&["build", "--bin", "alnico", "--profile", if release { "release" } else { "dev" }])?;
                binary_path(if release { "release" } else { "debug" })?
            }
        };
        Ok(Alnico { binary, timeout: Duration::try_from_secs_f64(timeout_seconds).context("invalid time-out")? })
    }

    pub fn solve(&self, question: &Question) -> Result<Run> {
        let mut arguments = question.arguments("exec");
        arguments.extend(["-t", "json", "--timeout", &self.timeout.as_secs_f64().to_string()].map(OsString::from));
        // The notes may take as long again as the verdict.
        let (mut run, stdout) = self.run(&arguments, self.timeout * 2 + GRACE)?;
        match json::read(&String::from_utf8_lossy(&stdout)) {
            Ok(answers) => run.answers = answers,
            Err(error) => run.stderr += &format!("error: unreadable JSON: {error}"),
        }
        Ok(run)
    }

    /// Solves the command's port to Electrum. If there is none, the run is that of `port`.
    pub fn solve_ported(&self, question: &Question) -> Result<Run> {
        let mut arguments = Question { flags: Vec::new(), ..question.clone() }.arguments("port");
        arguments.extend(["--to", "electrum"].map(OsString::from));
        let (run, text) = self.run(&arguments, self.timeout + GRACE)?;
        if run.status != Some(0) {
            return Ok(run);
        }
        let port = tempfile::NamedTempFile::with_suffix(".als")?;
        std::fs::write(&port, text)?;
        self.solve(&Question { files: vec![port.path().into()], flags: question.flags.clone(), ..Question::default() })
    }

    pub fn load(&self, question: &Question) -> Result<Run> {
        Ok(self.run(&question.arguments("commands"), self.timeout + GRACE)?.0)
    }

    fn run(&self, arguments: &[OsString], limit: Duration) -> Result<(Run, Vec<u8>)> {
        let mut stderr = tempfile::tempfile()?;
        let mut command = Command::new(&self.binary);
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let start = Instant::now();
        let mut child = command.spawn().with_context(|| format!("cannot start {}", self.binary.display()))?;
        let stdout = child.stdout.take().expect("piped above");
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(read_all(stdout)));
        let printed = receiver.recv_timeout(limit).ok();
        let was_killed = printed.is_none();
        if was_killed {
            child.kill()?;
        }
        let ended = child.wait4()?;
        let elapsed = start.elapsed();
        stderr.rewind()?;
        let stderr = String::from_utf8_lossy(&read_all(stderr)?).into_owned();
        let (status, peak_bytes) = (ended.status.code(), ended.rusage.maxrss);
        let processor_time = ended.rusage.utime + ended.rusage.stime;
        let run = Run { answers: Vec::new(), status, was_killed, stderr, elapsed, processor_time, peak_bytes };
        Ok((run, printed.transpose()?.unwrap_or_default()))
    }
}

impl Question {
    fn arguments(&self, verb: &str) -> Vec<OsString> {
        let mut arguments = vec![verb.into()];
        arguments.extend(self.files.iter().map(OsString::from));
        arguments.extend(self.method.iter().flat_map(|method| ["--method".into(), method.into()]));
        arguments.extend(self.index.iter().flat_map(|index| ["-c".into(), index.to_string().into()]));
        arguments.extend(self.flags.iter().map(OsString::from));
        arguments
    }

    /// The arguments that ask it again.
    pub fn command_line(&self) -> String {
        self.arguments("")[1..].join(" ".as_ref()).to_string_lossy().into_owned()
    }
}

impl Run {
    /// The one answer of a run that ended in an orderly way with a verdict.
    pub fn decided(&self) -> Option<&Answer> {
        match (self.status, self.answers.as_slice()) {
            (Some(0 | 1), [answer]) if answer.verdict.is_decided() => Some(answer),
            _ => None,
        }
    }

    pub fn gave_up(&self) -> bool {
        self.was_killed || self.status == Some(3)
    }

    /// One line on why there is no verdict.
    pub fn complaint(&self) -> String {
        if self.was_killed {
            return format!("killed after {:.0} s", self.elapsed.as_secs_f64());
        }
        if let Some(reason) = self.answers.iter().find_map(|answer| answer.reason.as_ref()) {
            return reason.clone();
        }
        let is_cause = |line: &&str| line.to_lowercase().starts_with("error") || line.contains("panicked");
        let lines: Vec<_> = self.stderr.lines().skip_while(|line| !is_cause(line)).take(2).map(str::trim).collect();
        let ending = self.status.map_or("ended by a signal".into(), |status| format!("exit status {status}"));
        if lines.is_empty() { ending } else { lines.join(" ") }
    }
}

/// Where cargo puts `alnico`, given that it put this program in the same target folder.
pub fn binary_path(profile_folder: &str) -> Result<PathBuf> {
    let this = std::env::current_exe()?;
    let target = this.ancestors().nth(2).context("xtask is not in a target folder")?;
    Ok(target.join(profile_folder).join("alnico").with_extension(std::env::consts::EXE_EXTENSION))
}

fn read_all(mut source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(bytes)
}

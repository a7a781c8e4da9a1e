//! Alloy in a long-lived JVM, driven by `Peer.java`.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use alnico_formats::json::Verdict;
use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::report::Measurement;

/// The native solvers print on standard output too, so the driver marks its own lines.
const MARKER: &str = "peer> ";
const START_LIMIT: Duration = Duration::from_secs(120);

pub struct Peer {
    jvm: Option<Jvm>,
    jar: PathBuf,
    scratch: TempDir,
    timeout: Duration,
}

struct Jvm {
    process: Child,
    replies: Receiver<String>,
}

impl Peer {
    pub fn new(jar: &Path, modules: Option<&Path>, timeout: Duration) -> Result<Peer> {
        ensure!(jar.is_file(), "{} is not a file", jar.display());
        let scratch = tempfile::tempdir()?;
        std::fs::write(scratch.path().join("Peer.java"), include_str!("Peer.java"))?;
        // Alloy looks for its library on the class path.
        let library = scratch.path().join("models/util");
        std::fs::create_dir_all(&library)?;
        for entry in modules.map(std::fs::read_dir).transpose().context("--peer-modules")?.into_iter().flatten() {
            let entry = entry?;
            if entry.path().is_file() {
                std::fs::copy(entry.path(), library.join(entry.file_name()))?;
            }
        }
        Ok(Peer { jvm: None, jar: jar.to_owned(), scratch, timeout })
    }

    pub fn solve(&mut self, file: &Path, index: usize, solver: &str) -> Result<Measurement> {
        let mut jvm = self.jvm.take().map_or_else(|| self.start(), Ok)?;
        let requests = jvm.process.stdin.as_mut().expect("piped at start");
        writeln!(requests, "{}\t{index}\t{solver}", std::path::absolute(file)?.display())?;
        // A native solver cannot be interrupted, so the JVM is kept only if it answers.
        let reply = match jvm.replies.recv_timeout(self.timeout) {
            Ok(reply) => reply,
            Err(RecvTimeoutError::Timeout) => {
                let millis = Some(self.timeout.as_secs_f64() * 1000.0);
                return Ok(Measurement { verdict: Verdict::Unknown, millis, peak_bytes: jvm.peak_bytes() });
            }
            Err(RecvTimeoutError::Disconnected) => "the JVM stopped".into(),
        };
        let (verdict, millis) = match reply.split_once(' ') {
            Some(("sat", millis)) => (Verdict::Sat, millis.parse()?),
            Some(("unsat", millis)) => (Verdict::Unsat, millis.parse()?),
            _ => {
                eprintln!("Alloy failed on {}: {reply}", file.display());
                return Ok(Measurement { verdict: Verdict::Error, millis: None, peak_bytes: None });
            }
        };
        let peak_bytes = jvm.peak_bytes();
        self.jvm = Some(jvm);
        Ok(Measurement { verdict, millis: Some(millis), peak_bytes })
    }

    fn start(&self) -> Result<Jvm> {
        let scratch = self.scratch.path();
        let mut process = Command::new("java")
            .args(["-Xmx6g", "-Xss64m"])
            .args(["java.library.path", "java.io.tmpdir"].map(|key| format!("-D{key}={}", scratch.display())))
            .arg("-cp")
            .arg(std::env::join_paths([self.jar.as_path(), scratch])?)
            .arg(scratch.join("Peer.java"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start `java`; a JDK 17 or later is needed")?;
        let printed = BufReader::new(process.stdout.take().expect("piped above"));
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = printed.lines().map_while(Result::ok);
            lines.filter_map(|line| Some(line.split_once(MARKER)?.1.to_owned())).try_for_each(|line| sender.send(line))
        });
        let jvm = Jvm { process, replies };
        match jvm.replies.recv_timeout(START_LIMIT) {
            Ok(_) => Ok(jvm),
            Err(_) => bail!("Alloy did not start from {}", self.jar.display()),
        }
    }
}

impl Jvm {
    /// The most resident memory since the driver reset the mark, where the system tells.
    fn peak_bytes(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim_end_matches("kB");
        Some(kibibytes.trim().parse::<u64>().ok()? * 1024)
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

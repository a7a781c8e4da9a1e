//! A SAT or SMT solver that is another program.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use alnico_kernel::{Control, ExternalSolver, Limit};
use alnico_prover::SmtSolver;
use itertools::Itertools;

/// Stands for the path of the problem in an argument.
const PLACEHOLDER: &str = "{}";

/// How long a solver may take to tidy up after it is asked to stop.
const GRACE: Duration = Duration::from_millis(500);

/// A program and its arguments. No shell is involved.
#[derive(Clone, Debug)]
pub struct SolverCommand {
    program: String,
    arguments: Vec<String>,
}

/// A running solver. Dropping it ends the solver and whatever that started.
struct Running(Child);

impl std::str::FromStr for SolverCommand {
    type Err = &'static str;

    fn from_str(line: &str) -> Result<SolverCommand, &'static str> {
        let mut words = split(line).ok_or("a quote is not closed")?.into_iter();
        Ok(SolverCommand {
            program: words.next().ok_or("expected a program, such as 'kissat -q'")?,
            arguments: words.collect(),
        })
    }
}

/// Into words, as a shell would, except that a path stays whole.
fn split(line: &str) -> Option<Vec<String>> {
    if line.contains(std::path::is_separator) && Path::new(line).is_file() {
        return Some(vec![line.to_owned()]);
    }
    if !cfg!(windows) && !line.split_whitespace().any(is_windows_path) {
        return shlex::split(line);
    }
    // No argument can hold a NUL, so it is free to stand in for the backslashes.
    let words = shlex::split(&line.replace('\\', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

fn is_windows_path(word: &str) -> bool {
    let after_drive = word.trim_start_matches(['"', '\'']).strip_prefix(|letter: char| letter.is_ascii_alphabetic());
    after_drive.is_some_and(|rest| rest.starts_with(":\\"))
}

impl ExternalSolver for SolverCommand {
    fn solve(&self, dimacs: &str, control: &Control) -> Result<Option<Vec<i32>>, Limit> {
        let (status, output, errors) = self.ask(dimacs, ".cnf", control)?;
        // The output format of the SAT competitions.
        let after = |tag: &'static str| output.lines().filter_map(move |line| line.strip_prefix(tag)).map(str::trim);
        match after("s ").all_equal_value() {
            Ok("SATISFIABLE") => {
                Ok(Some(after("v ").flat_map(str::split_whitespace).filter_map(|word| word.parse().ok()).collect()))
            }
            Ok("UNSATISFIABLE") => Ok(None),
            // MiniSat's descendants have their own word for it.
            Ok("UNKNOWN" | "INDETERMINATE") => Err(Limit::GaveUp { solver: self.program.clone() }),
            _ => {
                let last_line = errors.lines().rfind(|line| !line.trim().is_empty());
                let last_words = last_line.map(|line| format!(": {line:.200}")).unwrap_or_default();
                Err(self.failure(&format!("gave no `s SATISFIABLE` or `s UNSATISFIABLE` line ({status}){last_words}")))
            }
        }
    }
}

impl SmtSolver for SolverCommand {
    fn answer(&self, script: &str, control: &Control) -> Result<String, Limit> {
        let mut command = self.clone();
        // z3 reads standard input only when told to, and every solver reads a file.
        if !self
            .arguments
            .iter()
            .any(|argument| argument.contains(PLACEHOLDER) || ["-in", "--in", "-"].contains(&&**argument))
        {
            command.arguments.push(PLACEHOLDER.to_owned());
        }
        let (_, output, errors) = command.ask(script, ".smt2", control)?;
        Ok(if output.trim().is_empty() { errors } else { output })
    }
}

impl SolverCommand {
    /// z3 or else cvc5, if one is on the `PATH`.
    pub fn installed_smt_solver() -> Option<SolverCommand> {
        let folders = std::env::split_paths(&std::env::var_os("PATH")?).collect_vec();
        let is_there = |name: &str| {
            folders.iter().any(|it| it.join(name).with_extension(std::env::consts::EXE_EXTENSION).is_file())
        };
        // Without its option, cvc5 gives up on most quantifiers at once.
        let known = [("z3", None), ("cvc5", Some("--full-saturate-quant"))];
        let (program, option) = known.into_iter().find(|(program, _)| is_there(program))?;
        Some(SolverCommand { program: program.to_owned(), arguments: option.into_iter().map(str::to_owned).collect() })
    }

    /// Its first word.
    pub fn program(&self) -> &str {
        &self.program
    }

    fn failure(&self, what: &str) -> Limit {
        Limit::Solver(format!("the solver `{}` {what}", self.program))
    }

    fn ask(&self, problem: &str, suffix: &str, control: &Control) -> Result<(ExitStatus, String, String), Limit> {
        self.run(problem, suffix, control).map_err(|error| self.failure(&format!("cannot be run: {error}")))?
    }

    /// How it ended and what it wrote, unless `control` stopped it. Files stand in for pipes, which could fill up.
    fn run(
        &self,
        problem: &str,
        suffix: &str,
        control: &Control,
    ) -> io::Result<Result<(ExitStatus, String, String), Limit>> {
        let mut file = tempfile::Builder::new().prefix("alnico-").suffix(suffix).tempfile()?;
        file.write_all(problem.as_bytes())?;
        let (output, errors, path) = (tempfile::tempfile()?, tempfile::tempfile()?, file.path().to_string_lossy());
        let is_named = self.arguments.iter().any(|argument| argument.contains(PLACEHOLDER));
        let mut command = Command::new(&self.program);
        command.args(self.arguments.iter().map(|argument| argument.replace(PLACEHOLDER, &path)));
        command.stdin(if is_named { Stdio::null() } else { file.reopen()?.into() });
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut running = Running(command.stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?);
        Ok(match running.wait_until(|| control.check().is_err())? {
            Some(status) => Ok((status, read_back(output)?, read_back(errors)?)),
            None => Err(control.check().err().unwrap_or(Limit::Cancelled)),
        })
    }
}

impl Running {
    fn wait_until(&mut self, should_stop: impl Fn() -> bool) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            let status = self.0.try_wait()?;
            if status.is_some() || should_stop() {
                return Ok(status);
            }
            std::thread::sleep((started.elapsed() / 10).clamp(Duration::from_micros(200), Duration::from_millis(20)));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !matches!(self.0.try_wait(), Ok(None)) {
            return;
        }
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            // A launcher such as `mpirun` needs the first signal to stop its remote processes.
            let (group, asked) = (Pid::from_child(&self.0), Instant::now());
            _ = kill_process_group(group, Signal::TERM);
            _ = self.wait_until(|| asked.elapsed() > GRACE);
            _ = kill_process_group(group, Signal::KILL);
        }
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

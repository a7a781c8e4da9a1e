//! The line that says what a long search is doing.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use alnico_analyzer::{Heading, Progress};

use crate::terminal;

const INTERVAL: Duration = Duration::from_millis(200);

/// So that the line fits a narrow terminal, where it could not be erased if it wrapped.
const MAX_NAME_CHARS: usize = 24;
const MAX_LINE_CHARS: usize = 79;

/// Does `work`, and on a terminal shows what `watch` says meanwhile: the command, and how far each engine has got.
pub fn while_doing<'a, T>(
    is_wanted: bool,
    watch: impl Fn() -> Option<(&'a Heading, Progress)> + Send,
    work: impl FnOnce() -> T,
) -> T {
    if !is_wanted || !io::stderr().is_terminal() {
        return work();
    }
    let (started, (working, done)) = (Instant::now(), mpsc::channel::<()>());
    let result = std::thread::scope(|scope| {
        scope.spawn(move || {
            while done.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let Some((heading, progress)) = watch() else { continue };
                let (name, seconds) = (heading.to_string(), started.elapsed().as_secs_f32());
                let line = format!("{name:.MAX_NAME_CHARS$}: {seconds:.1} s, {}", describe(progress));
                terminal::show_progress(&format!("{line:.MAX_LINE_CHARS$}"));
            }
        });
        let _working = working;
        work()
    });
    terminal::clear_progress();
    result
}

fn describe(Progress { length, frames, depth, states, walks }: Progress) -> String {
    let engines = [
        (length > 1).then(|| format!("SAT depth {length}")),
        (frames > 0).then(|| format!("PDR {frames}")),
        (states > 0).then(|| format!("explicit {depth}: {} states", rounded(states))),
        (walks > 0).then(|| format!("{} walks", rounded(walks))),
    ];
    let engines: Vec<String> = engines.into_iter().flatten().collect();
    if engines.is_empty() { "solving".to_owned() } else { engines.join(", ") }
}

fn rounded(count: usize) -> String {
    match count {
        ..10_000 => count.to_string(),
        10_000..10_000_000 => format!("{}k", count / 1000),
        _ => format!("{}M", count / 1_000_000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_names_the_engines_that_have_started() {
        assert_eq!(describe(Progress { length: 1, ..Progress::default() }), "solving");
        let progress = Progress { length: 12, frames: 7, depth: 15, states: 296_448, walks: 0 };
        assert_eq!(describe(progress), "SAT depth 12, PDR 7, explicit 15: 296k states");
    }
}

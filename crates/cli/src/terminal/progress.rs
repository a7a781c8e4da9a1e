//! The line that says what a long search is doing.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use alnico_analyzer::Heading;

use crate::terminal;

const INTERVAL: Duration = Duration::from_millis(200);

/// So that the line fits a narrow terminal, where it could not be erased if it wrapped.
const MAX_NAME_CHARS: usize = 36;

/// Does `work`, and on a terminal shows what `watch` says meanwhile: the command, and the trace length being tried.
pub fn while_doing<'a, T>(
    is_wanted: bool,
    watch: impl Fn() -> Option<(&'a Heading, u32)> + Send,
    work: impl FnOnce() -> T,
) -> T {
    if !is_wanted || !io::stderr().is_terminal() {
        return work();
    }
    let (started, (working, done)) = (Instant::now(), mpsc::channel::<()>());
    let result = std::thread::scope(|scope| {
        scope.spawn(move || {
            while done.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let Some((heading, states)) = watch() else { continue };
                let stage = if states > 1 { format!("trying {states} states") } else { "solving".to_owned() };
                let (name, seconds) = (heading.to_string(), started.elapsed().as_secs_f32());
                terminal::show_progress(&format!("{name:.MAX_NAME_CHARS$}: {stage}, {seconds:.1} s"));
            }
        });
        let _working = working;
        work()
    });
    terminal::clear_progress();
    result
}

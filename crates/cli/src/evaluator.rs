//! The evaluator in a terminal: queries on an instance, and moves to other instances.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use alnico_analyzer::{Control, Event, Exploration, Explorer, Heading, Settings, Spec};
use anyhow::Result;
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

use crate::interrupts::{self, SIGINT};
use crate::output::reporter::Reporter;
use crate::status::Status;
use crate::terminal::{self, progress};

const HELP: &str = "\
Type an expression or formula; it may be temporal, and may name atoms such as A$0.
  :state N   evaluate at state N; past the end it goes round the loop (also :+ and :-)
  :show      print the instance
  :next      another instance
  :config    one with other static relations
  :init      one with the same static relations and another first state
  :fork      one that is the same up to the present state, and then differs
  :choose N  Dash+: take a transition or give an input; without N, list them
  :back      the instance before the last move
  :quit      go on to the next command (also Ctrl-D)
";

pub fn run(spec: &Spec, indices: &[usize], settings: &Settings, reporter: &mut Reporter) -> Result<Status> {
    let interrupted = &interrupts::catch(&[SIGINT])?;
    let mut editor = DefaultEditor::with_config(Config::builder().auto_add_history(true).build())?;
    let is_interactive = std::io::IsTerminal::is_terminal(&std::io::stdin());
    let history = history_file().filter(|_| is_interactive);
    if let Some(file) = &history {
        // There is none on the first run.
        let _ = editor.load_history(file);
    }
    for &index in indices {
        let heading = &spec.commands()[index];
        let mut session = Session { spec, heading, settings, interrupted, reporter, position: 0 };
        if let Some(mut explorer) = session.start()? {
            if is_interactive {
                terminal::eprint("Type an expression, or :help.\n");
            }
            while session.read_and_obey(&mut editor, &mut explorer)? {}
        }
        if interrupted.load(Relaxed) {
            return Ok(Status::Interrupted);
        }
    }
    if let Some(file) = &history {
        // Losing the history is no reason to fail.
        if let Some(folder) = file.parent() {
            let _ = std::fs::create_dir_all(folder);
        }
        let _ = editor.append_history(file);
    }
    Ok(reporter.status)
}

fn history_file() -> Option<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    Some(state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("alnico/history"))
}

/// The evaluator on one command.
struct Session<'a, 'r> {
    spec: &'a Spec,
    heading: &'a Heading,
    settings: &'a Settings,
    interrupted: &'a Arc<AtomicBool>,
    reporter: &'a mut Reporter<'r>,
    /// On the unrolled trace.
    position: usize,
}

impl Session<'_, '_> {
    fn control(&self) -> Control {
        Control::from_flag(Arc::clone(self.interrupted))
    }

    /// Solves the command and reports on it as usual.
    fn start(&mut self) -> Result<Option<Explorer>> {
        let control = self.control();
        let solve = || Explorer::start(self.spec, self.heading.index, self.settings, &control);
        let (answer, explorer) = progress::while_doing(true, || Some((self.heading, control.progress())), solve);
        if let Some(listing) = explorer.as_ref().and_then(Explorer::current) {
            self.reporter.report(self.heading, Event::Found(listing.instance.clone()))?;
        }
        self.reporter.report(self.heading, Event::Answered(answer.clone()))?;
        let remarks = explorer.as_ref().map(|explorer| explorer.remarks(&answer, &control));
        self.reporter.report(self.heading, Event::Remarked(remarks.unwrap_or_default()))?;
        Ok(explorer.filter(|explorer| explorer.current().is_some()))
    }

    /// Whether to go on.
    fn read_and_obey(&mut self, editor: &mut DefaultEditor, explorer: &mut Explorer) -> Result<bool> {
        let Some(listing) = explorer.current() else { return Ok(false) };
        let has_states = listing.story.moments.len() > 1 || listing.instance.problem().command().is_lasso();
        let last = if listing.story.loop_to.is_some() { u32::MAX as usize } else { listing.story.moments.len() - 1 };
        let prompt = if has_states { format!("state {}> ", self.position) } else { "> ".to_owned() };
        let line = match editor.readline(&prompt) {
            Err(ReadlineError::Interrupted) => return Ok(true),
            Err(ReadlineError::Eof) => return Ok(false),
            line => line?,
        };
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [":quit" | ":q"] => return Ok(false),
            [":help" | ":h" | ":?"] => terminal::print(HELP)?,
            [":+"] => self.position = last.min(self.position + 1),
            [":-"] => self.position = self.position.saturating_sub(1),
            [":state", number] => match number.parse().ok().filter(|&number| number <= last) {
                Some(number) => self.position = number,
                None => terminal::eprint(&format!("there is no state {number}\n")),
            },
            [":show"] => self.show(explorer)?,
            [":next"] => self.explore(explorer, Exploration::Next)?,
            [":config"] => self.explore(explorer, Exploration::NewConfiguration)?,
            [":init"] => self.explore(explorer, Exploration::NewInitialState)?,
            [":fork"] => self.explore(explorer, Exploration::Fork(self.position))?,
            [":choose"] => {
                let choices = listing.story.moments[listing.moment_at(self.position)].choices.iter().enumerate();
                let lines = choices.map(|(number, it)| {
                    format!("{number}  {}{}\n", if it.is_input { "input " } else { "" }, listing.format_choice(it))
                });
                terminal::print(&lines.collect::<String>())?;
            }
            [":choose", number] if let Ok(choice) = number.parse() => {
                self.explore(explorer, Exploration::Choose { position: self.position, choice })?;
            }
            [":back"] => self.explore(explorer, Exploration::Back)?,
            [word, ..] if word.starts_with(':') => terminal::eprint(&format!("cannot do `{line}`; try :help\n")),
            _ => {
                let (mut sources, control) = (self.spec.sources().clone(), self.control().child(self.settings.timeout));
                match listing.evaluate(&line, self.position, &mut sources, &control) {
                    Ok(reading) => terminal::print(&(listing.format_reading(&reading) + "\n"))?,
                    Err(diagnostics) => terminal::show_diagnostics(&diagnostics, &sources),
                }
            }
        }
        self.interrupted.store(false, Relaxed);
        Ok(true)
    }

    fn explore(&mut self, explorer: &mut Explorer, exploration: Exploration) -> Result<()> {
        let control = self.control();
        let watch = || Some((self.heading, control.progress()));
        match progress::while_doing(true, watch, || explorer.explore(exploration, &control)) {
            Ok(true) => {
                self.position = explorer.focus();
                self.show(explorer)?;
            }
            Ok(false) => terminal::print(&format!("{}\n", exploration.exhausted()))?,
            Err(fault) => terminal::eprint(&format!("{fault}\n")),
        }
        Ok(())
    }

    fn show(&self, explorer: &Explorer) -> Result<()> {
        let text = explorer.current().map(|listing| self.reporter.render(&listing.instance)).unwrap_or_default();
        Ok(terminal::print(&(text.trim_end().to_owned() + "\n"))?)
    }
}

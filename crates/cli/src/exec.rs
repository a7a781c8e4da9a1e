//! The `exec` verb.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use alnico_analyzer::{Answer, Batch, Event, Fault, Heading, Instance, Notation, Remarks, Spec, Verdict};
use alnico_view::Theme;
use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::arguments::{Exec, Format};
use crate::destination::Folder;
use crate::formats::{json, summary, table, text, xml};
use crate::lone_document::LoneDocument;
use crate::shards::Share;
use crate::terminal::{self, Palette};
use crate::{Status, input, overwrite, progress, repl, view};

pub fn run(arguments: &Exec, notation: Option<Notation>) -> Result<Status> {
    anyhow::ensure!(
        arguments.shard.is_none() || arguments.format == Format::Json,
        "a shard is written as JSON, for `merge`"
    );
    let spec = arguments.input.load(notation)?;
    let (indices, settings) = (input::select(spec, &arguments.command)?, arguments.settings());
    if settings.notes && !arguments.input.quiet {
        terminal::show_diagnostics(&spec.frame_warnings(&indices), spec.sources());
    }
    let mut reporter = Reporter::new(spec, &indices, arguments)?;
    let interrupted = Arc::new(AtomicBool::new(false));
    if arguments.evaluator {
        return repl::run(spec, &indices, &settings, &mut reporter, &interrupted);
    }

    catch_interrupts(&interrupted, &[SIGINT, SIGTERM])?;
    let batch = Batch::new(spec, &indices, &settings, &interrupted);
    let report = |heading: &Heading, event: Event| {
        let is_last = matches!(event, Event::Remarked(_)) && indices.last() == Some(&heading.index);
        reporter.report(heading, event)?;
        if is_last {
            // Freeing a solver takes time that nobody need wait for.
            std::process::exit(reporter.conclude(interrupted.load(Relaxed)).code().into());
        }
        anyhow::Ok(())
    };
    progress::while_doing(!arguments.input.quiet, || batch.progress(), || batch.run(report))?;
    Ok(reporter.status)
}

/// The first signal sets the flag; one more while it is set ends the program at once.
pub fn catch_interrupts(flag: &Arc<AtomicBool>, signals: &[i32]) -> Result<()> {
    for &signal in signals {
        signal_hook::flag::register_conditional_shutdown(signal, Status::Interrupted.code().into(), Arc::clone(flag))?;
        signal_hook::flag::register(signal, Arc::clone(flag))?;
    }
    Ok(())
}

/// Sends results to standard output or a folder, and verdicts to wherever a person will see them.
pub struct Reporter<'a> {
    spec: &'a Spec,
    arguments: &'a Exec,
    indices: Vec<usize>,
    folder: Option<Folder>,
    document: Option<LoneDocument>,
    theme: Theme,
    pub status: Status,
    /// Whether a command may have several instances to tell apart.
    is_numbered: bool,
    /// What has been said of the present command, when it is written in one piece.
    pending: String,
    count: usize,
    /// How many instances have gone to standard output as XML.
    xml_documents: usize,
    answer: Option<Answer>,
}

impl<'a> Reporter<'a> {
    fn new(spec: &'a Spec, indices: &[usize], arguments: &'a Exec) -> Result<Reporter<'a>> {
        let theme = view::read_theme(arguments.theme.as_deref())?;
        overwrite::refuse_stdout(arguments.theme.as_slice())?;
        let extension = arguments.format.extension().filter(|_| arguments.output != Path::new("-"));
        let folder = extension.map(|extension| Folder::open(arguments, spec, indices, extension)).transpose()?;
        // The evaluator shows each instance as it is asked for.
        let document = LoneDocument::new(arguments.format).filter(|_| folder.is_none() && !arguments.evaluator);
        Ok(Reporter {
            spec,
            arguments,
            indices: indices.to_vec(),
            folder,
            document,
            theme,
            status: Status::AsExpected,
            is_numbered: arguments.is_repeated(),
            pending: String::new(),
            count: 0,
            xml_documents: 0,
            answer: None,
        })
    }

    pub fn report(&mut self, heading: &Heading, event: Event) -> Result<()> {
        match event {
            Event::Found(instance) => self.found(heading, &instance),
            Event::Answered(answer) => self.answered(answer),
            Event::Remarked(remarks) => self.remarked(heading, &remarks),
        }
    }

    /// One instance in the chosen format.
    pub fn render(&self, instance: &Instance) -> String {
        let palette = if self.folder.is_none() { Palette::of_stdout() } else { Palette::default() };
        match self.arguments.format {
            Format::None => String::new(),
            Format::Text => text::instance(&instance.listing(), self.spec.sources(), palette),
            Format::Table => table::instance(&instance.listing(), self.spec.sources(), palette),
            Format::Json => json::instance(&instance.listing(), self.spec.sources()),
            Format::Xml => xml::instance(&instance.listing(), self.spec),
            Format::Dot => alnico_view::dot(&instance.listing(), &self.theme),
            Format::Svg => alnico_view::svg(&instance.listing(), &self.theme),
            Format::Html => alnico_view::html(&instance.listing(), self.spec, &self.theme),
        }
    }

    fn found(&mut self, heading: &Heading, instance: &Instance) -> Result<()> {
        if !self.is_numbered || self.arguments.format.is_prose() {
            let count = self.is_numbered.then_some(self.count + 1);
            self.say(|palette| summary::found(heading, instance, count, palette))?;
        }
        self.write_instance(heading, instance)
    }

    fn write_instance(&mut self, heading: &Heading, instance: &Instance) -> Result<()> {
        let number = self.count;
        self.count += 1;
        let text = self.render(instance);
        match (&mut self.folder, self.arguments.format) {
            (_, Format::None) => {}
            (_, Format::Json) => self.pending.extend([if number > 0 { "," } else { "" }, &text]),
            (Some(_), Format::Text | Format::Table) => self.pending += &text,
            (Some(folder), _) => folder.write(heading.index, Some(number), &text)?,
            (None, _) => self.print_instance(text)?,
        }
        Ok(())
    }

    fn print_instance(&mut self, text: String) -> Result<()> {
        if let Some(document) = &mut self.document {
            return document.add_instance(text);
        }
        // Alloy's command line prints one after another too, and scripts split them.
        self.xml_documents += usize::from(self.arguments.format == Format::Xml);
        if self.xml_documents == 2 && !self.arguments.input.quiet {
            terminal::eprint("warning: each instance is an XML document of its own; `-o DIR` gives each a file\n");
        }
        Ok(terminal::print(&text)?)
    }

    fn answered(&mut self, answer: Answer) -> Result<()> {
        self.status = self.status.max(match answer.verdict {
            Verdict::Error => Status::Error,
            // One share's verdict is not the command's.
            Verdict::Sat | Verdict::Unsat if !answer.is_expected() && self.arguments.shard.is_none() => {
                Status::Unexpected
            }
            _ if answer.fault.is_some() => Status::Unknown,
            _ => Status::AsExpected,
        });
        if let Some(Fault::Error(diagnostic)) = &answer.fault {
            terminal::show_diagnostics([diagnostic], self.spec.sources());
        }
        if answer.verdict != Verdict::Sat || self.is_numbered {
            let sources = self.spec.sources();
            self.say(|palette| summary::answer(&answer, sources, palette))?;
        }
        if let Some(instance) = &answer.undefined_on {
            self.write_instance(&answer.heading, instance)?;
        }
        self.answer = Some(answer);
        Ok(())
    }

    fn remarked(&mut self, heading: &Heading, remarks: &Remarks) -> Result<()> {
        let (sources, format) = (self.spec.sources(), self.arguments.format);
        self.say(|palette| summary::remarks(remarks, sources, palette))?;
        self.count = 0;
        let mut text = std::mem::take(&mut self.pending);
        let Some(answer) = self.answer.take() else { return Ok(()) };
        if format == Format::Json {
            let (method, options) = (self.arguments.input.method.as_deref(), self.arguments.settings().options);
            let share = Share::of(self.spec, method, &options, &self.indices, heading);
            text = json::line(&answer, remarks, share, &text, sources);
        }
        if let Some(document) = self.document.take_if(|_| self.indices.last() == Some(&heading.index)) {
            text = document.finish();
        }
        let Some(folder) = &mut self.folder else { return Ok(terminal::print(&text)?) };
        // A command that was cut short must not wipe out the results of one that was not.
        let is_cancelled = matches!(answer.fault, Some(Fault::Stopped(alnico_analyzer::Limit::Cancelled)));
        if !text.is_empty() && !is_cancelled {
            folder.write(heading.index, None, &text)?;
        }
        if answer.fault.is_none() {
            folder.drop_stale(heading.index)?;
        }
        Ok(())
    }

    /// Verdicts and notes go to standard output unless a program is reading it.
    fn say(&mut self, words: impl Fn(Palette) -> String) -> Result<()> {
        let (format, is_quiet) = (self.arguments.format, self.arguments.input.quiet);
        if let Some(document) = &mut self.document {
            document.add_verdict(&words(Palette::default()));
        }
        match &self.folder {
            Some(_) if format.is_prose() => self.pending += &words(Palette::default()),
            None if format.is_prose() => return Ok(terminal::print(&words(Palette::of_stdout()))?),
            None if format == Format::Json => return Ok(()),
            _ => {}
        }
        // With `-t none` the verdicts are the whole result, unless the evaluator's answers are.
        if !is_quiet || format == Format::None && !self.arguments.evaluator {
            terminal::eprint(&words(Palette::of_stderr()));
        }
        Ok(())
    }

    fn conclude(&self, was_interrupted: bool) -> Status {
        terminal::eprint(if was_interrupted { "interrupted\n" } else { "" });
        if was_interrupted { Status::Interrupted } else { self.status }
    }
}

impl Format {
    /// Whether verdicts and instances make one text, for a person to read.
    fn is_prose(self) -> bool {
        matches!(self, Format::Text | Format::Table)
    }

    fn extension(self) -> Option<&'static str> {
        Some(match self {
            Format::Text | Format::Table => "txt",
            Format::Json => "json",
            Format::Xml => "xml",
            Format::Dot => "dot",
            Format::Svg => "svg",
            Format::Html => "html",
            Format::None => return None,
        })
    }
}

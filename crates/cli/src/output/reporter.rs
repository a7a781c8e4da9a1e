//! Writes the events of each command as they come.

use std::path::Path;

use alnico_analyzer::{Answer, Event, Fault, Heading, Instance, Limit, Remarks, Settings, Simulation, Spec, Verdict};
use alnico_formats::json::{self, RawValue};
use alnico_formats::palette::Palette;
use alnico_formats::{itf, summary, table, text, xml};
use alnico_view::Theme;
use anyhow::Result;

use super::folder::Folder;
use super::format::{Format, Output};
use super::lone_document::LoneDocument;
use super::overwrite;
use crate::options::input::Input;
use crate::options::theme;
use crate::status::Status;
use crate::terminal;

/// What the user has asked for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub input: &'a Input,
    pub output: &'a Output,
    pub settings: &'a Settings,
    /// The commands, in the order in which they are reported.
    pub indices: &'a [usize],
    /// Whether the evaluator is opened on each instance.
    pub is_evaluating: bool,
}

/// Sends results to standard output or a folder, and verdicts to wherever a person will see them.
pub struct Reporter<'a> {
    spec: &'a Spec,
    request: Request<'a>,
    folder: Option<Folder>,
    document: Option<LoneDocument>,
    theme: Theme,
    pub status: Status,
    /// Whether a command may have several instances to tell apart.
    is_numbered: bool,
    /// What has been said of the present command, when it is written in one piece.
    pending: String,
    json_instances: Vec<Box<RawValue>>,
    /// How many instances the present command has had.
    count: usize,
    /// How many instances have gone to standard output as XML.
    xml_documents: usize,
    answer: Option<Answer>,
}

impl<'a> Reporter<'a> {
    pub fn new(spec: &'a Spec, request: Request<'a>) -> Result<Reporter<'a>> {
        let output = request.output;
        let theme = theme::read(output.theme.as_deref())?;
        overwrite::refuse_stdout(output.theme.as_slice())?;
        let folder = match output.format.extension() {
            Some(extension) if output.path != Path::new("-") => Some(Folder::open(request, spec, extension)?),
            _ => None,
        };
        // The evaluator shows each instance as it is asked for.
        let document = if folder.is_some() || request.is_evaluating { None } else { LoneDocument::new(output.format) };
        Ok(Reporter {
            spec,
            request,
            folder,
            document,
            theme,
            status: Status::AsExpected,
            is_numbered: request.settings.repeat != 1,
            pending: String::new(),
            json_instances: Vec::new(),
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

    /// One run of a simulation, which is no instance of its command.
    pub fn report_run(&mut self, heading: &Heading, run: &Instance) -> Result<()> {
        if self.request.output.format.is_prose() {
            let number = self.count + 1;
            self.say(|_| format!("{heading}: run {number}\n"))?;
        }
        self.write_instance(heading, run)
    }

    /// The end of a simulation, after its runs.
    pub fn report_simulation(&mut self, simulation: &Simulation) -> Result<()> {
        let (answer, sources) = (&simulation.answer, self.spec.sources());
        self.status =
            self.status.max(Status::of_command(answer.verdict.into(), answer.is_expected(), answer.fault.is_some()));
        if let Some(Fault::Error(diagnostic)) = &answer.fault {
            terminal::show_diagnostics([diagnostic], sources);
        }
        if let Some(found) = &simulation.found {
            self.say(|palette| summary::found(&answer.heading, found, None, palette))?;
            self.write_instance(&answer.heading, found)?;
        }
        self.say(|palette| summary::simulation(simulation, sources, palette))?;
        self.finish(answer, |instances| json::Line::of_simulation(simulation, instances, sources))
    }

    /// One instance in the chosen format.
    pub fn render(&self, instance: &Instance) -> String {
        let palette = if self.folder.is_none() { terminal::stdout_palette() } else { Palette::Plain };
        match self.request.output.format {
            Format::None => String::new(),
            Format::Text => text::instance(&instance.listing(), self.spec.sources(), palette),
            Format::Table => table::instance(&instance.listing(), self.spec.sources(), palette),
            Format::Json => self.as_json(instance).to_string(),
            Format::Xml => xml::instance(&instance.listing(), self.spec),
            Format::Itf => itf::trace(&instance.listing(), self.spec),
            Format::Dot => alnico_view::dot(&instance.listing(), &self.theme),
            Format::Svg => alnico_view::svg(&instance.listing(), &self.theme),
            Format::Html => alnico_view::html(&instance.listing(), self.spec, &self.theme),
        }
    }

    fn as_json(&self, instance: &Instance) -> Box<RawValue> {
        json::Instance::of(&instance.listing(), self.spec.sources()).to_raw()
    }

    fn found(&mut self, heading: &Heading, instance: &Instance) -> Result<()> {
        if !self.is_numbered || self.request.output.format.is_prose() {
            let count = self.is_numbered.then_some(self.count + 1);
            self.say(|palette| summary::found(heading, instance, count, palette))?;
        }
        self.write_instance(heading, instance)
    }

    fn write_instance(&mut self, heading: &Heading, instance: &Instance) -> Result<()> {
        let number = self.count;
        self.count += 1;
        let format = self.request.output.format;
        if format == Format::Json {
            self.json_instances.push(self.as_json(instance));
            return Ok(());
        }
        let text = self.render(instance);
        match &mut self.folder {
            Some(_) if format.is_prose() => self.pending += &text,
            Some(folder) => folder.write(heading.index, Some(number), &text)?,
            None if format == Format::None => {}
            None => self.print_instance(text)?,
        }
        Ok(())
    }

    fn print_instance(&mut self, text: String) -> Result<()> {
        if let Some(document) = &mut self.document {
            return document.add_instance(text);
        }
        // Alloy's command line prints one after another too, and scripts split them.
        if self.request.output.format == Format::Xml {
            self.xml_documents += 1;
        }
        if self.xml_documents == 2 && !self.request.input.quiet {
            terminal::eprint("warning: each instance is an XML document of its own; `-o DIR` gives each a file\n");
        }
        Ok(terminal::print(&text)?)
    }

    fn answered(&mut self, answer: Answer) -> Result<()> {
        // One share's verdict is not the command's.
        let is_expected = answer.is_expected() || self.request.settings.options.shard.is_some();
        self.status = self.status.max(Status::of_command(answer.verdict.into(), is_expected, answer.fault.is_some()));
        if let Some(Fault::Error(diagnostic)) = &answer.fault {
            terminal::show_diagnostics([diagnostic], self.spec.sources());
        }
        if answer.verdict != Verdict::Sat || self.is_numbered {
            let sources = self.spec.sources();
            self.say(|palette| summary::answer(&answer, sources, palette))?;
        }
        if let Some(instance) = answer.illustration() {
            self.write_instance(&answer.heading, instance)?;
        }
        self.answer = Some(answer);
        Ok(())
    }

    fn remarked(&mut self, heading: &Heading, remarks: &Remarks) -> Result<()> {
        let (spec, Request { input, settings, indices, .. }) = (self.spec, self.request);
        self.say(|palette| summary::remarks(remarks, spec.sources(), palette))?;
        let Some(answer) = self.answer.take() else { return Ok(()) };
        self.finish(&answer, |instances| {
            let shard = json::Share::of(spec, input.method.as_deref(), &settings.options, indices, heading);
            json::Line { shard, ..json::Line::of(&answer, remarks, instances, spec.sources()) }
        })
    }

    /// Writes what is left to write of a command.
    fn finish(
        &mut self,
        answer: &Answer,
        line: impl FnOnce(Vec<Box<RawValue>>) -> json::Line<Box<RawValue>>,
    ) -> Result<()> {
        let (heading, mut text) = (&answer.heading, std::mem::take(&mut self.pending));
        self.count = 0;
        if self.request.output.format == Format::Json {
            text = line(std::mem::take(&mut self.json_instances)).to_text();
        }
        if let Some(document) = self.document.take_if(|_| self.request.indices.last() == Some(&heading.index)) {
            text = document.finish();
        }
        let Some(folder) = &mut self.folder else { return Ok(terminal::print(&text)?) };
        // A command that was cut short must not wipe out the results of one that was not.
        let is_cancelled = matches!(answer.fault, Some(Fault::Stopped(Limit::Cancelled)));
        if !text.is_empty() && !is_cancelled {
            folder.write(heading.index, None, &text)?;
        }
        if answer.is_certified == Some(true) {
            folder.write_refutations(heading.index, &answer.refutations)?;
        }
        if answer.fault.is_none() {
            folder.drop_stale(heading.index)?;
        }
        Ok(())
    }

    /// Verdicts and notes go to standard output unless a program is reading it.
    fn say(&mut self, words: impl Fn(Palette) -> String) -> Result<()> {
        let (format, is_quiet) = (self.request.output.format, self.request.input.quiet);
        if let Some(document) = &mut self.document {
            document.add_verdict(&words(Palette::Plain));
        }
        match &self.folder {
            Some(_) if format.is_prose() => self.pending += &words(Palette::Plain),
            None if format.is_prose() => return Ok(terminal::print(&words(terminal::stdout_palette()))?),
            None if format == Format::Json => return Ok(()),
            _ => {}
        }
        // With `-t none` the verdicts are the whole result, unless the evaluator's answers are.
        if !is_quiet || format == Format::None && !self.request.is_evaluating {
            terminal::eprint(&words(terminal::stderr_palette()));
        }
        Ok(())
    }
}

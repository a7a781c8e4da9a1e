//! What the server holds: the model as last saved, and the command being explored.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use alnico_analyzer::ir::CommandKind;
use alnico_analyzer::{
    Answer, Control, Diagnostic, Disk, Exploration, Explorer, Instance, Listing, LoadOptions, Proved, Proving, Remarks,
    Settings, Spec, Verdict,
};
use alnico_formats::palette::Palette;
use alnico_formats::summary;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Theme;
use crate::scene::{File, Place, Scene};

/// An expression typed into the page may take this long.
const EVALUATION_TIME: std::time::Duration = std::time::Duration::from_secs(5);

/// What to serve.
pub struct Project {
    pub files: Vec<PathBuf>,
    pub options: LoadOptions,
    pub settings: Settings,
    /// With this, a check is proved for every scope instead of solved at its own.
    pub proving: Option<Proving>,
    pub theme: Theme,
}

/// What the page may ask. `serial` names the instance that it is showing.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum Request {
    Status,
    Model,
    Solve { version: u64, command: usize },
    Cancel,
    Remarks { serial: u64, core: bool },
    Explore { serial: u64, way: Way },
    Evaluate { serial: u64, texts: Vec<String>, position: usize },
    Restyle { serial: u64, theme: Option<String>, projected: Option<Vec<String>> },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(tag = "move", rename_all = "camelCase")]
pub enum Way {
    Next,
    Configuration,
    Initial,
    Fork { position: usize },
    Choose { position: usize, choice: usize },
    Back,
}

pub struct Workspace {
    project: Project,
    state: Mutex<State>,
    /// Held for as long as a search takes, so never together with `state` unless taken first.
    session: Mutex<Option<Session>>,
}

/// The last command that was answered.
struct Session {
    answer: Answer,
    /// A proof has none.
    explorer: Option<Explorer>,
    /// Those that came with a proof.
    remarks: Remarks,
}

#[derive(Default)]
struct State {
    /// Counts the readings of the model.
    version: u64,
    spec: Option<Arc<Spec>>,
    description: Value,
    stamps: Vec<(PathBuf, Option<(SystemTime, u64)>)>,
    theme: Theme,
    /// Of the search under way, or the last one.
    control: Control,
    serial: u64,
    shown: Option<(Arc<Spec>, Option<Arc<Listing>>)>,
}

impl Workspace {
    pub fn new(project: Project) -> Workspace {
        let workspace = Workspace { state: Mutex::default(), session: Mutex::default(), project };
        workspace.state.lock().theme = workspace.project.theme.clone();
        workspace.read_model(&mut workspace.state.lock());
        workspace
    }

    pub fn title(&self) -> String {
        self.project.files.first().map(|file| file.display().to_string()).unwrap_or_default()
    }

    /// The error is a sentence for the user.
    pub fn answer(&self, request: Request) -> Result<Value, String> {
        match request {
            Request::Status => {
                let mut state = self.state.lock();
                if state.stamps.iter().any(|(path, known)| stamp(path) != *known) {
                    self.read_model(&mut state);
                }
                Ok(json!({ "version": state.version, "states": state.control.progress().length }))
            }
            Request::Model => Ok(self.state.lock().description.clone()),
            Request::Solve { version, command } => self.solve(version, command),
            Request::Cancel => Ok(json!(self.state.lock().control.cancel())),
            Request::Remarks { serial, core } => self.remarks(serial, core),
            Request::Explore { serial, way } => self.explore(serial, way),
            Request::Evaluate { serial, texts, position } => self.evaluate(serial, &texts, position),
            Request::Restyle { serial, theme, projected } => {
                let theme = theme.map(|text| Theme::parse(&text)).transpose();
                let theme = theme.map_err(|error| format!("Cannot read the theme: {error}."))?;
                let mut state = self.state.lock();
                state.theme = theme.unwrap_or_else(|| state.theme.clone());
                state.theme.projected = projected.unwrap_or_else(|| state.theme.projected.clone());
                drop(state);
                let (spec, listing) = self.shown(serial)?;
                Ok(json!(listing.map(|listing| self.scene(&listing, &spec))))
            }
        }
    }

    fn read_model(&self, state: &mut State) {
        let Project { files, options, .. } = &self.project;
        // Taken first, so that a save during the reading is noticed next time.
        let mut stamps: Vec<_> = files
            .iter()
            .chain(state.stamps.iter().map(|(path, _)| path))
            .map(|path| (path.clone(), stamp(path)))
            .collect();
        let (spec, sources, diagnostics) = match Spec::load(files, &Disk, options) {
            Ok(spec) => {
                let frames = spec.frame_warnings(&(0..spec.commands().len()).collect::<Vec<_>>());
                let (sources, warnings) = (spec.sources().clone(), [spec.warnings(), &frames].concat());
                (Some(Arc::new(spec)), sources, warnings)
            }
            Err(rejected) => (None, rejected.sources, rejected.diagnostics),
        };
        stamps.extend(
            sources.iter().filter(|(_, file)| !file.is_builtin).map(|(_, file)| (file.path.clone(), stamp(&file.path))),
        );
        state.stamps = itertools::Itertools::unique_by(stamps.into_iter(), |(path, _)| path.clone()).collect();
        state.version += 1;
        let commands = spec.iter().flat_map(|spec| spec.commands());
        let diagnostic = |it: &Diagnostic| json!({ "isError": it.is_error(), "text": sentence(it), "place": Place::of(it.span, &sources) });
        state.description = json!({
            "version": state.version,
            "files": File::all(&sources),
            "commands": commands.map(|heading| heading.to_string()).collect::<Vec<_>>(),
            "diagnostics": diagnostics.iter().map(diagnostic).collect::<Vec<_>>(),
        });
        state.spec = spec;
    }

    fn solve(&self, version: u64, command: usize) -> Result<Value, String> {
        let spec =
            Some(self.state.lock()).filter(|state| state.version == version).and_then(|state| state.spec.clone());
        let spec = spec.filter(|spec| command < spec.commands().len()).ok_or("The model has changed.")?;
        let control = self.take_over();
        let mut session = self.session.lock();
        let (started, shown) = self.start(&spec, command, &control);
        let Session { answer, explorer, .. } = session.insert(started);
        let mut result = self.show(&spec, explorer.as_ref(), shown.map(|instance| Arc::new(instance.listing())));
        let mut words = summary::verdict(answer, spec.sources(), Palette::Plain);
        if let Some(scope) =
            answer.generality.as_ref().and_then(|it| it.scope.as_ref()).filter(|_| answer.verdict == Verdict::Sat)
        {
            words += &format!(", at the scope `{scope}`");
        }
        // The page has only looked for one instance, so it does not count them.
        result["words"] = json!(words.trim_start_matches("1 ").trim_end());
        result["isUnsat"] = json!(answer.verdict == Verdict::Unsat && explorer.is_some());
        result["mood"] = json!(match answer.verdict {
            Verdict::Unknown => "doubtful",
            _ if answer.is_expected() => "good",
            _ => "bad",
        });
        Ok(result)
    }

    /// Also gives the instance to show, if the session has no explorer to ask.
    fn start(&self, spec: &Spec, command: usize, control: &Control) -> (Session, Option<Instance>) {
        let Project { settings, proving, .. } = &self.project;
        let Some(proving) = proving.as_ref().filter(|_| spec.commands()[command].kind == CommandKind::Check) else {
            let (answer, explorer) = Explorer::start(spec, command, settings, control);
            return (Session { answer, explorer, remarks: Remarks::default() }, None);
        };
        let Proved { answer, instance, remarks } = spec.prove(command, settings, proving, control);
        let shown = instance.or_else(|| answer.illustration().cloned());
        (Session { answer, explorer: None, remarks }, shown)
    }

    fn remarks(&self, serial: u64, core: bool) -> Result<Value, String> {
        let (spec, _) = self.shown(serial)?;
        let control = self.take_over();
        let session = self.session.lock();
        self.shown(serial)?;
        let Some(Session { answer, explorer, remarks }) = session.as_ref() else {
            return Ok(json!({ "notes": [], "core": null }));
        };
        let (remarks, sources) =
            (explorer.as_ref().map_or_else(|| remarks.clone(), |it| it.remarks(answer, &control)), spec.sources());
        let invariant = answer
            .generality
            .iter()
            .flat_map(|it| &it.invariant)
            .map(|formula| json!({ "text": format!("invariant: {formula}"), "place": null }));
        let excerpt = |&span: &_| json!({ "text": sources.snippet(span), "place": Place::of(span, sources) });
        let notes = remarks.notes.iter().chain(remarks.findings.iter().map(|finding| &finding.note)).map(|note| json!({ "text": format!("{}: {}", note.code, note.message), "place": Place::of(note.span, sources) }));
        let core = explorer.as_ref().filter(|_| core && answer.verdict == Verdict::Unsat).map(|it| it.core(&control));
        let core = core.map(|core| json!({ "isMinimal": core.is_minimal, "members": core.members.iter().map(excerpt).collect::<Vec<_>>() }));
        Ok(json!({ "notes": notes.chain(invariant).collect::<Vec<_>>(), "core": core }))
    }

    fn explore(&self, serial: u64, way: Way) -> Result<Value, String> {
        let (spec, listing) = self.shown(serial)?;
        let control = self.take_over();
        let mut session = self.session.lock();
        self.shown(serial)?;
        let explorer = session.as_mut().and_then(|session| session.explorer.as_mut()).filter(|_| listing.is_some());
        let explorer = explorer.ok_or("There is no instance to move from.")?;
        let exploration = match way {
            Way::Next => Exploration::Next,
            Way::Configuration => Exploration::NewConfiguration,
            Way::Initial => Exploration::NewInitialState,
            Way::Fork { position } => Exploration::Fork(position),
            Way::Choose { position, choice } => Exploration::Choose { position, choice },
            Way::Back => Exploration::Back,
        };
        match explorer.explore(exploration, &control) {
            Ok(true) => Ok(self.show(&spec, Some(explorer), None)),
            Ok(false) => Err(exploration.exhausted().to_owned()),
            Err(fault) => Err(format!("The search stopped: {fault}.")),
        }
    }

    fn evaluate(&self, serial: u64, texts: &[String], position: usize) -> Result<Value, String> {
        let (spec, listing) = self.shown(serial)?;
        let listing = listing.ok_or("There is no instance to evaluate in.")?;
        let read = |text: &String| {
            let control = Control::default().child(Some(EVALUATION_TIME));
            match listing.evaluate(text, position, &mut spec.sources().clone(), &control) {
                Ok(reading) => json!({ "isError": false, "text": listing.format_reading(&reading) }),
                Err(diagnostics) => json!({ "isError": true, "text": diagnostics.first().map(sentence) }),
            }
        };
        Ok(texts.iter().map(read).collect())
    }

    /// Makes the explorer's instance the one that is shown, or else `other`.
    fn show(&self, spec: &Arc<Spec>, explorer: Option<&Explorer>, other: Option<Arc<Listing>>) -> Value {
        let listing = explorer.and_then(Explorer::current).or(other.as_ref());
        let serial = {
            let mut state = self.state.lock();
            (state.serial, state.shown) = (state.serial + 1, Some((Arc::clone(spec), listing.cloned())));
            state.serial
        };
        json!({
            "serial": serial,
            "scene": listing.map(|listing| self.scene(listing, spec)),
            "number": explorer.map(Explorer::number),
            "focus": explorer.map(Explorer::focus),
            "canGoBack": explorer.is_some_and(Explorer::can_go_back),
        })
    }

    fn scene(&self, listing: &Listing, spec: &Spec) -> Scene {
        let theme = self.state.lock().theme.clone();
        Scene::new(listing, spec.sources(), &theme)
    }

    fn shown(&self, serial: u64) -> Result<(Arc<Spec>, Option<Arc<Listing>>), String> {
        let state = self.state.lock();
        state
            .shown
            .clone()
            .filter(|_| state.serial == serial)
            .ok_or("This result is no longer the current one; solve the command again.".to_owned())
    }

    /// Cancels the search under way, and gives the control of the next.
    fn take_over(&self) -> Control {
        let control = Control::default();
        std::mem::replace(&mut self.state.lock().control, control.clone()).cancel();
        control
    }
}

fn stamp(path: &std::path::Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn sentence(diagnostic: &Diagnostic) -> String {
    diagnostic.help.iter().fold(diagnostic.message.clone(), |message, help| format!("{message}; {help}"))
}

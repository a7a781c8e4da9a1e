//! The message loop.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::Duration;

use alnico_syntax::{Disk, Loader};
use itertools::Itertools;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde_json::{Value, from_value, json, to_value};

use crate::analysis::{Analysis, Buffers, Document, notation_of};
use crate::places::path_of;
use crate::runs::{self, Describe, Run};

pub type Error = Box<dyn std::error::Error + Send + Sync>;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

struct Server {
    connection: Connection,
    describe: Describe,
    timeout: Duration,
    buffers: Buffers,
    documents: HashMap<PathBuf, Document>,
    runs: Vec<(RequestId, Arc<AtomicBool>, JoinHandle<()>)>,
}

/// Serves one client until it says `exit`. Leaving without `shutdown` is an error.
pub fn serve(connection: Connection, describe: Describe) -> Result<(), Error> {
    let (id, parameters) = connection.initialize_start()?;
    let seconds = parameters.pointer("/initializationOptions/timeout").and_then(Value::as_f64);
    let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or(DEFAULT_TIMEOUT);
    let about = json!({ "name": "alnico", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about }))?;
    let (buffers, documents, runs) = Default::default();
    let mut server = Server { connection, describe, timeout, buffers, documents, runs };
    let outcome = server.listen();
    for (_, cancelled, thread) in server.runs {
        cancelled.store(true, Relaxed);
        // A run that panicked has said so on standard error.
        let _ = thread.join();
    }
    outcome
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::FULL, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentSymbolProvider": true,
        "completionProvider": { "triggerCharacters": ["."] },
        "codeLensProvider": { "resolveProvider": false },
        "codeActionProvider": true,
        "executeCommandProvider": { "commands": [runs::COMMAND] },
    })
}

impl Server {
    fn listen(&mut self) -> Result<(), Error> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => return Ok(()),
                Message::Request(request) => {
                    self.refresh()?;
                    self.answer(request)?;
                }
                Message::Notification(notification) if notification.method == notice::Exit::METHOD => break,
                // Nobody waits for the answer to a malformed notification.
                Message::Notification(notification) => drop(self.take_notice(notification)),
                Message::Response(_) => {}
            }
            // Of a burst of edits only the last is checked.
            if self.connection.receiver.is_empty() {
                self.refresh()?;
            }
        }
        Err("the client left without `shutdown`".into())
    }

    fn take_notice(&mut self, Notification { method, params }: Notification) -> Result<(), Error> {
        match method.as_str() {
            notice::DidOpenTextDocument::METHOD => {
                let TextDocumentItem { uri, language_id, version, text } =
                    from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                let (key, notation) = (key(&uri), notation_of(&path_of(&uri), &language_id));
                self.documents
                    .insert(key.clone(), Document { uri, version, notation, analysis: None, last_sound: None });
                self.set_text(key, Some(text));
            }
            notice::DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, mut content_changes } = from_value(params)?;
                let key = key(&text_document.uri);
                if let (Some(document), Some(change)) = (self.documents.get_mut(&key), content_changes.pop()) {
                    document.version = text_document.version;
                    document.invalidate();
                    self.set_text(key, Some(change.text));
                }
            }
            notice::DidCloseTextDocument::METHOD => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.documents.remove(&key(&uri));
                self.set_text(key(&uri), None);
                self.publish(PublishDiagnosticsParams::new(uri, Vec::new(), None))?;
            }
            // Files that are not open may have changed too.
            notice::DidSaveTextDocument::METHOD | notice::DidChangeWatchedFiles::METHOD => {
                self.documents.values_mut().for_each(Document::invalidate);
            }
            notice::Cancel::METHOD => {
                let id: RequestId = from_value(params["id"].clone())?;
                self.runs
                    .iter()
                    .filter(|(run, ..)| *run == id)
                    .for_each(|(_, cancelled, _)| cancelled.store(true, Relaxed));
            }
            _ => {}
        }
        Ok(())
    }

    fn set_text(&mut self, key: PathBuf, text: Option<String>) {
        let is_affected = |document: &&mut Document| document.analysis.as_ref().is_some_and(|it| it.depends_on(&key));
        self.documents.values_mut().filter(is_affected).for_each(Document::invalidate);
        match text {
            Some(text) => self.buffers.0.insert(key, text),
            None => self.buffers.0.remove(&key),
        };
    }

    /// Checks the documents that have changed, and publishes their diagnostics.
    fn refresh(&mut self) -> Result<(), Error> {
        let mut news = Vec::new();
        for document in self.documents.values_mut().filter(|document| document.analysis.is_none()) {
            let analysis = Analysis::new(document, &self.buffers);
            news.push(PublishDiagnosticsParams::new(
                document.uri.clone(),
                analysis.diagnostics(),
                Some(document.version),
            ));
            document.analysis = Some(analysis);
        }
        news.into_iter().try_for_each(|diagnostics| self.publish(diagnostics))
    }

    fn publish(&self, diagnostics: PublishDiagnosticsParams) -> Result<(), Error> {
        Ok(self
            .connection
            .sender
            .send(Notification::new(notice::PublishDiagnostics::METHOD.into(), diagnostics).into())?)
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Result<(), Error> {
        let outcome = match method.as_str() {
            request::ExecuteCommand::METHOD => match self.start_run(&id, params) {
                Ok(()) => return Ok(()),
                Err(error) => Err(error),
            },
            _ => self.look_up(&method, params),
        };
        let response = match outcome {
            Ok(Some(result)) => Response::new_ok(id, result),
            Ok(None) => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("no method {method}")),
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        };
        Ok(self.connection.sender.send(response.into())?)
    }

    fn look_up(&self, method: &str, params: Value) -> Result<Option<Value>, Error> {
        let document = || self.document(&from_value(params["textDocument"]["uri"].clone())?);
        let position = || from_value::<Position>(params["position"].clone());
        let result = match method {
            request::HoverRequest::METHOD => to_value(document()?.1.hover(position()?)),
            request::GotoDefinition::METHOD => to_value(document()?.1.definitions(position()?)),
            request::References::METHOD => {
                let with_declaration = params["context"]["includeDeclaration"] == true;
                let declared = document()?.1.declaration_key(position()?);
                let analyses =
                    self.documents.values().filter_map(|document| Some((document.analysis.as_ref()?, declared?)));
                let uses = analyses.flat_map(|(analysis, declared)| analysis.uses_of(declared, with_declaration));
                to_value(
                    uses.sorted_by_key(|place| (place.uri.as_str().to_owned(), place.range.start))
                        .dedup()
                        .collect_vec(),
                )
            }
            request::DocumentSymbolRequest::METHOD => to_value(document()?.1.outline()),
            request::Completion::METHOD => to_value(document()?.1.completions(position()?, document()?.0)),
            request::CodeLensRequest::METHOD => to_value(document()?.1.lenses(&document()?.0.uri)),
            // For editors without code lenses.
            request::CodeActionRequest::METHOD => {
                let line = from_value::<Range>(params["range"].clone())?.start.line;
                let lenses = document()?.1.lenses(&document()?.0.uri).into_iter();
                let here = lenses.filter(|lens| (lens.range.start.line..=lens.range.end.line).contains(&line));
                to_value(here.filter_map(|lens| lens.command).collect_vec())
            }
            _ => return Ok(None),
        };
        Ok(Some(result?))
    }

    fn document(&self, uri: &Uri) -> Result<(&Document, &Analysis), Error> {
        let document = self.documents.get(&key(uri)).and_then(|document| Some((document, document.analysis.as_ref()?)));
        document.ok_or_else(|| format!("{} is not open", uri.as_str()).into())
    }

    fn start_run(&mut self, id: &RequestId, params: Value) -> Result<(), Error> {
        let ExecuteCommandParams { command, arguments, .. } = from_value(params)?;
        if command != runs::COMMAND {
            return Err(format!("no command {command}").into());
        }
        let (uri, index): (Uri, usize) = from_value(arguments.into())?;
        let (document, analysis) = self.document(&uri)?;
        let (paths, buffers) = (analysis.paths.clone(), self.buffers.clone());
        let run = Run { paths, notation: document.notation, buffers, index, timeout: self.timeout };
        let cancelled = Arc::new(AtomicBool::new(false));
        let (sender, describe, flag, reply) =
            (self.connection.sender.clone(), self.describe, cancelled.clone(), id.clone());
        let thread = std::thread::Builder::new().spawn(move || {
            let report = run.execute(describe, &flag);
            let typ = if report.expected { MessageType::INFO } else { MessageType::WARNING };
            let verdict = ShowMessageParams { typ, message: report.text.lines().next().unwrap_or_default().to_owned() };
            let details = LogMessageParams { typ, message: report.text.clone() };
            let messages: [Message; 3] = [
                Notification::new(notice::LogMessage::METHOD.into(), details).into(),
                Notification::new(notice::ShowMessage::METHOD.into(), verdict).into(),
                Response::new_ok(reply, report).into(),
            ];
            // The client may have left.
            let _ = messages.into_iter().try_for_each(|message| sender.send(message).map_err(drop));
        })?;
        self.runs.retain(|(.., thread)| !thread.is_finished());
        self.runs.push((id.clone(), cancelled, thread));
        Ok(())
    }
}

/// What a document is filed under, the same however the editor spells its path.
fn key(uri: &Uri) -> PathBuf {
    Disk.identity(&path_of(uri))
}

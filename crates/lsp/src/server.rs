//! The message loop.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::Duration;

use alnico_syntax::{Disk, Loader};
use crossbeam_channel::RecvTimeoutError;
use itertools::Itertools;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json, to_value};
use tempfile::TempDir;

use crate::analysis::{Analysis, Document, notation_of};
use crate::buffers::Buffers;
use crate::client::Client;
use crate::places::path_of;
use crate::runs::{self, Run};
use crate::{Error, lifecycle, results};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// How long an edit waits for the next, so that of a burst only the last is checked.
const PAUSE: Duration = Duration::from_millis(30);

/// How often an idle server looks for files that have changed on disk.
const POLL: Duration = Duration::from_secs(1);

struct Server {
    connection: Connection,
    client: Client,
    timeout: Duration,
    buffers: Buffers,
    documents: HashMap<PathBuf, Document>,
    runs: Vec<(RequestId, Arc<AtomicBool>, JoinHandle<()>)>,
    /// For the results that the editor is asked to open. Made at the first run.
    results: Option<TempDir>,
}

/// Serves one client until it says `exit`. Leaving without `shutdown` is an error.
pub fn serve(connection: Connection) -> Result<(), Error> {
    let parameters = lifecycle::initialize(&connection)?;
    let seconds = parameters.pointer("/initializationOptions/timeout").and_then(Value::as_f64);
    let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or(DEFAULT_TIMEOUT);
    let client = Client::new(&parameters);
    let (buffers, documents, runs) = Default::default();
    let mut server = Server { connection, client, timeout, buffers, documents, runs, results: None };
    let shutdown = server.listen();
    for (_, cancelled, thread) in server.runs {
        cancelled.store(true, Relaxed);
        // A run that panicked has said so on standard error.
        let _ = thread.join();
    }
    // An editor may kill the server as soon as it has its answer.
    drop(server.results);
    server.connection.sender.send(Response::new_ok(shutdown?, ()).into())?;
    lifecycle::await_exit(&server.connection)
}

impl Server {
    /// Until the request to shut down, whose id it returns.
    fn listen(&mut self) -> Result<RequestId, Error> {
        loop {
            let has_edits = self.documents.values().any(|document| document.analysis.is_none());
            match self.connection.receiver.recv_timeout(if has_edits { PAUSE } else { POLL }) {
                Ok(Message::Request(request)) => {
                    self.refresh()?;
                    if request.method == request::Shutdown::METHOD {
                        return Ok(request.id);
                    }
                    self.answer(request)?;
                }
                Ok(Message::Notification(notification)) if notification.method == notice::Exit::METHOD => break,
                Ok(Message::Notification(notification)) => {
                    let method = notification.method.clone();
                    // A notification gets no response, so the log is the only place to say it.
                    if let Err(error) = self.take_notice(notification) {
                        let message = format!("{method} was ignored: {error}");
                        self.notify(
                            notice::LogMessage::METHOD,
                            json!({ "type": MessageType::ERROR, "message": message }),
                        )?;
                    }
                }
                Ok(Message::Response(_)) => {}
                Err(RecvTimeoutError::Timeout) => self.refresh()?,
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Err(lifecycle::LEFT_EARLY.into())
    }

    fn take_notice(&mut self, Notification { method, params }: Notification) -> Result<(), Error> {
        let item = &params["textDocument"];
        match method.as_str() {
            notice::Initialized::METHOD if self.client.watches_files => self.ask_to_watch()?,
            notice::DidOpenTextDocument::METHOD => {
                let (uri, text): (String, String) = (member(item, "uri")?, member(item, "text")?);
                let notation = notation_of(&path_of(&uri), item["languageId"].as_str().unwrap_or_default());
                let (key, version) = (key(&uri), member(item, "version")?);
                self.documents
                    .insert(key.clone(), Document { uri, version, notation, analysis: None, last_sound: None });
                self.set_text(key, Some(text));
            }
            notice::DidChangeTextDocument::METHOD => {
                let key = key(&member::<String>(item, "uri")?);
                let mut changes: Vec<TextDocumentContentChangeEvent> = member(&params, "contentChanges")?;
                if let (Some(document), Some(change)) = (self.documents.get_mut(&key), changes.pop()) {
                    document.version = member(item, "version")?;
                    document.invalidate();
                    self.set_text(key, Some(change.text));
                }
            }
            notice::DidCloseTextDocument::METHOD => {
                let uri: String = member(item, "uri")?;
                self.documents.remove(&key(&uri));
                self.set_text(key(&uri), None);
                self.notify(notice::PublishDiagnostics::METHOD, json!({ "uri": uri, "diagnostics": [] }))?;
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

    fn ask_to_watch(&self) -> Result<(), Error> {
        let options = json!({ "watchers": [{ "globPattern": "**/*.{als,ele,md,dals,dsh,ver}" }] });
        let watch =
            json!({ "id": "models", "method": notice::DidChangeWatchedFiles::METHOD, "registerOptions": options });
        let method = request::RegisterCapability::METHOD.into();
        let request = Request::new("watch".to_owned().into(), method, json!({ "registrations": [watch] }));
        Ok(self.connection.sender.send(request.into())?)
    }

    /// Checks the documents that have changed, or whose modules have, and publishes their diagnostics.
    fn refresh(&mut self) -> Result<(), Error> {
        let mut news = Vec::new();
        for document in self.documents.values_mut() {
            if document.analysis.as_ref().is_some_and(|analysis| !analysis.stamps.are_outdated()) {
                continue;
            }
            document.invalidate();
            let analysis = Analysis::new(document, &self.buffers);
            let diagnostics = analysis.diagnostics(self.client.shows_related_places);
            news.push(json!({ "uri": document.uri, "version": document.version, "diagnostics": diagnostics }));
            document.analysis = Some(analysis);
        }
        news.into_iter().try_for_each(|params| self.notify(notice::PublishDiagnostics::METHOD, params))
    }

    fn notify(&self, method: &str, params: Value) -> Result<(), Error> {
        Ok(self.connection.sender.send(Notification::new(method.into(), params).into())?)
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Result<(), Error> {
        let outcome = match method.as_str() {
            request::Initialize::METHOD => {
                let refusal = Response::new_err(id, ErrorCode::InvalidRequest as i32, "initialized already".into());
                return Ok(self.connection.sender.send(refusal.into())?);
            }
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
        let document = || self.document(&member::<String>(&params["textDocument"], "uri")?);
        let position = || from_value::<Position>(params["position"].clone());
        let result = match method {
            request::HoverRequest::METHOD => {
                to_value(document()?.1.hover(position()?, self.client.hover_format.clone()))
            }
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
            request::DocumentSymbolRequest::METHOD => {
                Ok(self.client.outline(document()?.1.outline(), &document()?.0.uri))
            }
            request::Completion::METHOD => {
                to_value(self.client.completions(document()?.1.completions(position()?, document()?.0)))
            }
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

    fn document(&self, uri: &str) -> Result<(&Document, &Analysis), Error> {
        let document = self.documents.get(&key(uri)).and_then(|document| Some((document, document.analysis.as_ref()?)));
        document.ok_or_else(|| format!("{uri} is not open").into())
    }

    fn start_run(&mut self, id: &RequestId, params: Value) -> Result<(), Error> {
        let ExecuteCommandParams { command, arguments, .. } = from_value(params)?;
        if ![runs::EXECUTE, runs::PROVE].contains(&&*command) {
            return Err(format!("no command {command}").into());
        }
        let (uri, index): (String, usize) = from_value(arguments.into())?;
        let (document, analysis) = self.document(&uri)?;
        let (paths, buffers) = (analysis.paths.clone(), self.buffers.clone());
        let run = Run {
            paths,
            notation: document.notation,
            buffers,
            index,
            is_proof: command == runs::PROVE,
            timeout: self.timeout,
        };
        let (cancelled, folder) = (Arc::new(AtomicBool::new(false)), self.results_folder());
        let (sender, flag, reply) = (self.connection.sender.clone(), cancelled.clone(), id.clone());
        let thread = std::thread::Builder::new().spawn(move || {
            let report = run.execute(&flag);
            let mut messages = results::messages(&report, folder.as_deref());
            messages.push(Response::new_ok(reply, report).into());
            // The client may have left.
            let _ = messages.into_iter().try_for_each(|message| sender.send(message).map_err(drop));
        })?;
        self.runs.retain(|(.., thread)| !thread.is_finished());
        self.runs.push((id.clone(), cancelled, thread));
        Ok(())
    }

    /// `None` if the client cannot open a result, or there is nowhere to save one.
    fn results_folder(&mut self) -> Option<PathBuf> {
        if self.results.is_none() && self.client.shows_documents {
            self.results = TempDir::with_prefix("alnico-").ok();
        }
        self.results.as_ref().map(|folder| folder.path().to_owned())
    }
}

fn member<T: DeserializeOwned>(object: &Value, name: &str) -> Result<T, Error> {
    T::deserialize(&object[name]).map_err(|error| format!("`{name}`: {error}").into())
}

/// What a document is filed under, the same however the editor spells its path.
fn key(uri: &str) -> PathBuf {
    Disk.identity(&path_of(uri))
}

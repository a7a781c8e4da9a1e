//! What comes before `initialize` and after `shutdown`.

use lsp_server::{Connection, ErrorCode, Message, Response};
use lsp_types::TextDocumentSyncKind;
use lsp_types::notification::{Exit, Notification as _};
use lsp_types::request::{Initialize, Request as _};
use serde_json::{Value, json};

use crate::{Error, runs};

pub const LEFT_EARLY: &str = "the client left without `shutdown`";

/// Answers `initialize` and returns its parameters. Nothing else is served until then.
pub fn initialize(connection: &Connection) -> Result<Value, Error> {
    for message in &connection.receiver {
        match message {
            Message::Request(request) if request.method == Initialize::METHOD => {
                let about = json!({ "name": "alnico", "version": env!("CARGO_PKG_VERSION") });
                let result = json!({ "capabilities": capabilities(), "serverInfo": about });
                connection.sender.send(Response::new_ok(request.id, result).into())?;
                return Ok(request.params);
            }
            Message::Request(request) => {
                let (code, reason) = (ErrorCode::ServerNotInitialized, "`initialize` must come first");
                connection.sender.send(Response::new_err(request.id, code as i32, reason.into()).into())?;
            }
            Message::Notification(notification) if notification.method == Exit::METHOD => break,
            _ => {}
        }
    }
    Err(LEFT_EARLY.into())
}

/// Refuses every request until the client says `exit`, or leaves.
pub fn await_exit(connection: &Connection) -> Result<(), Error> {
    for message in &connection.receiver {
        match message {
            Message::Request(request) => {
                let (code, reason) = (ErrorCode::InvalidRequest, "the server has been shut down");
                connection.sender.send(Response::new_err(request.id, code as i32, reason.into()).into())?;
            }
            Message::Notification(notification) if notification.method == Exit::METHOD => break,
            _ => {}
        }
    }
    Ok(())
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
        "executeCommandProvider": { "commands": [runs::EXECUTE, runs::PROVE] },
    })
}

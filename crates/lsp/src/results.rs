//! Puts the result of a run before the user's eyes. Editors hide the log, so that is not enough.

use std::io::Write;
use std::path::Path;

use lsp_server::{Message, Notification, Request};
use lsp_types::notification::{LogMessage, Notification as _, ShowMessage};
use lsp_types::request::{Request as _, ShowDocument};
use lsp_types::{LogMessageParams, MessageType, ShowMessageParams, Uri};
use serde_json::json;

use crate::places;
use crate::runs::Report;

/// With a `folder`, a result of several lines is saved there for the editor to open. Otherwise it is one message.
pub fn messages(report: &Report, folder: Option<&Path>) -> Vec<Message> {
    let typ = if report.expected { MessageType::INFO } else { MessageType::WARNING };
    let show = |message: &str| {
        Notification::new(ShowMessage::METHOD.into(), ShowMessageParams { typ, message: message.into() }).into()
    };
    let log = Notification::new(LogMessage::METHOD.into(), LogMessageParams { typ, message: report.text.clone() });
    let text = report.text.trim_end();
    if let Some((verdict, _)) = text.split_once('\n')
        && let Some(uri) = folder.and_then(|folder| save(&report.text, folder))
    {
        // Without the focus, Neovim and Helix open it beside the model.
        let parameters = json!({ "uri": uri, "takeFocus": false });
        let open = Request::new(uri.as_str().to_owned().into(), ShowDocument::METHOD.into(), parameters);
        return vec![log.into(), open.into(), show(verdict)];
    }
    vec![log.into(), show(text)]
}

/// Under a new name each time, since an editor would not read a file again that it has open.
fn save(text: &str, folder: &Path) -> Option<Uri> {
    let mut file = tempfile::Builder::new().prefix("result-").suffix(".txt").tempfile_in(folder).ok()?;
    file.write_all(text.as_bytes()).ok()?;
    places::uri_of(&file.keep().ok()?.1)
}

//! Messages on standard input and output.
//!
//! Unlike `lsp_server`'s own transport, this one reads ahead of the server, and outlives a malformed message.

use std::io::{self, BufRead, Read, Write};
use std::thread::JoinHandle;

use crossbeam_channel::Sender;
use lsp_server::{Connection, ErrorCode, Message};
use serde_json::{Value, from_value, json};

/// Also gives the thread that writes, which ends once the connection is dropped and everything is written.
pub fn stdio() -> (Connection, JoinHandle<io::Result<()>>) {
    let (incoming, receiver) = crossbeam_channel::unbounded();
    let (sender, outgoing) = crossbeam_channel::unbounded::<Message>();
    // Nobody joins it: it may wait for input for as long as the program lives.
    std::thread::spawn(move || read_all(&incoming));
    let writer =
        std::thread::spawn(move || outgoing.iter().try_for_each(|message| message.write(&mut io::stdout().lock())));
    (Connection { sender, receiver }, writer)
}

fn read_all(incoming: &Sender<Message>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    while let Some(body) = read_body(&mut input)? {
        match parse(&body) {
            Ok(Some(message)) => incoming.send(message).map_err(io::Error::other)?,
            Ok(None) => {}
            // A `Message` cannot have the null id that this may need.
            Err(refusal) => {
                let (text, mut output) = (refusal.to_string(), io::stdout().lock());
                write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
                output.flush()?;
            }
        }
    }
    Ok(())
}

/// `None` at the end of the input. Whatever precedes a `Content-Length` is skipped, to get past a broken header.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length: Option<u64> = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(body));
        }
    }
}

/// The error is the response that JSON-RPC prescribes. A response that cannot be read gets none, and is dropped.
fn parse(body: &[u8]) -> Result<Option<Message>, Value> {
    let refusal = |id: &Value, code: ErrorCode, error: serde_json::Error| {
        let error = json!({ "code": code as i32, "message": error.to_string() });
        json!({ "jsonrpc": "2.0", "id": id, "error": error })
    };
    let value: Value =
        serde_json::from_slice(body).map_err(|error| refusal(&Value::Null, ErrorCode::ParseError, error))?;
    if value.get("result").is_some() || value.get("error").is_some() {
        return Ok(from_value(value).ok().map(Message::Response));
    }
    let id = value["id"].clone();
    let message = match id {
        Value::Null => from_value(value).map(Message::Notification),
        _ => from_value(value).map(Message::Request),
    };
    message.map(Some).map_err(|error| refusal(&id, ErrorCode::InvalidRequest, error))
}

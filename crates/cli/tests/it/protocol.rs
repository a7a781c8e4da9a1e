//! The language server on standard input and output: framing, order and exit status.

use serde_json::{Value, json};

use crate::Desk;

fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn request(id: u32, method: &str) -> String {
    framed(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": {} }).to_string())
}

fn notification(method: &str, params: Value) -> String {
    framed(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string())
}

fn exit() -> String {
    notification("exit", Value::Null)
}

/// The exit status and the server's messages.
fn session(input: &[String]) -> (i32, Vec<Value>) {
    let outcome = Desk::with("").type_into("lsp", &input.concat());
    let bodies = outcome.stdout.split("Content-Length: ").skip(1).map(|frame| frame.split_once("\r\n\r\n").unwrap().1);
    (outcome.status, bodies.map(|body| serde_json::from_str(body).unwrap()).collect())
}

/// The id and the code of each error, sorted by code.
fn errors(messages: &[Value]) -> Value {
    let mut errors: Vec<&Value> = messages.iter().filter(|message| message["error"].is_object()).collect();
    errors.sort_by_key(|message| message["error"]["code"].as_i64());
    errors.iter().map(|message| json!([message["id"], message["error"]["code"]])).collect()
}

#[test]
fn a_burst_of_edits_is_checked_once() {
    let document =
        |version| json!({ "uri": "untitled:m", "languageId": "alloy", "version": version, "text": "run {}" });
    let mut input =
        vec![request(1, "initialize"), notification("textDocument/didOpen", json!({ "textDocument": document(0) }))];
    for version in 1..=50 {
        let change = json!({ "textDocument": document(version), "contentChanges": [{ "text": "sig A {} run {}" }] });
        input.push(notification("textDocument/didChange", change));
    }
    input.extend([request(2, "shutdown"), exit()]);
    let (_, messages) = session(&input);
    let versions: Vec<_> = messages.iter().filter_map(|message| message["params"]["version"].as_u64()).collect();
    assert_eq!(versions, [50]);
}

#[test]
fn requests_out_of_turn_are_refused() {
    let methods = ["textDocument/hover", "initialize", "initialize", "shutdown", "textDocument/hover"];
    let mut input: Vec<String> = (1..).zip(methods).map(|(id, method)| request(id, method)).collect();
    input.push(exit());
    let (status, messages) = session(&input);
    assert_eq!((status, errors(&messages)), (0, json!([[3, -32600], [5, -32600], [1, -32002]])));
}

#[test]
fn exit_without_shutdown_has_status_1() {
    assert_eq!(session(&[exit()]).0, 1);
    assert_eq!(session(&[request(1, "initialize"), exit()]).0, 1);
}

#[test]
fn a_malformed_message_is_refused_and_the_next_is_served() {
    let (status, messages) = session(&[
        request(1, "initialize"),
        framed("{ not JSON"),
        framed(r#"{"jsonrpc":"2.0","id":7,"method":5}"#),
        "Content-Length: many\r\n\r\n{}".to_owned(),
        request(2, "shutdown"),
        exit(),
    ]);
    assert_eq!((status, errors(&messages)), (0, json!([[null, -32700], [7, -32600]])));
}

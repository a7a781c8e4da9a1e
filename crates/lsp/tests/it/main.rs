//! The server, spoken to over the protocol.

mod editors;

use std::thread::JoinHandle;

use alnico_lsp::{Connection, serve};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

struct Client {
    connection: Connection,
    server: JoinHandle<bool>,
    requests: i32,
    notifications: Vec<Notification>,
    /// What the server has asked of the client.
    asked: Vec<Request>,
}

impl Client {
    fn start() -> Client {
        let text = json!({
            "hover": { "contentFormat": ["markdown"] },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
        });
        Client::introduced_by(json!({ "capabilities": { "textDocument": text } }))
    }

    fn introduced_by(parameters: Value) -> Client {
        let (connection, other) = Connection::memory();
        let server = std::thread::spawn(move || serve(other).is_ok());
        let mut client = Client { connection, server, requests: 0, notifications: Vec::new(), asked: Vec::new() };
        client.request("initialize", parameters);
        client.notify("initialized", json!({}));
        client
    }

    fn with(name: &str, text: &str) -> Client {
        let client = Client::start();
        client.open(name, text);
        client
    }

    fn notify(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    fn send(&mut self, method: &str, params: Value) {
        self.requests += 1;
        self.connection.sender.send(Request::new(self.requests.into(), method.into(), params).into()).unwrap();
    }

    /// The result, or the error's message.
    fn response(&mut self) -> Value {
        loop {
            match self.connection.receiver.recv().unwrap() {
                Message::Notification(notification) => self.notifications.push(notification),
                Message::Request(request) => self.asked.push(request),
                message => {
                    let message = serde_json::to_value(message).unwrap();
                    return message.pointer("/error/message").unwrap_or(&message["result"]).clone();
                }
            }
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        self.response()
    }

    fn open(&self, name: &str, text: &str) {
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": uri(name), "languageId": "alloy", "version": 0, "text": text } }),
        );
    }

    fn change(&self, name: &str, text: &str) {
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": uri(name), "version": 1 }, "contentChanges": [{ "text": text }] }),
        );
    }

    fn ask(&mut self, method: &str, name: &str, line: u32, character: u32) -> Value {
        let position = json!({ "line": line, "character": character });
        let params = json!({
            "textDocument": { "uri": uri(name) },
            "position": position,
            "range": { "start": position, "end": position },
            "context": { "includeDeclaration": true },
        });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The latest of a document, each with where it starts.
    fn diagnostics(&mut self, name: &str) -> Vec<String> {
        self.ask("documentSymbol", name, 0, 0);
        let latest = self.notifications.iter().rfind(|notification| notification.params["uri"] == uri(name)).unwrap();
        each(&latest.params["diagnostics"], |found| format!("{} {}", start(found), found["message"].as_str().unwrap()))
    }
}

/// A name that starts with `/` is a real file.
fn uri(name: &str) -> String {
    if name.starts_with('/') { format!("file://{name}") } else { format!("file:///no%20such%20folder/{name}") }
}

fn each(list: &Value, show: impl Fn(&Value) -> String) -> Vec<String> {
    list.as_array().unwrap().iter().map(show).collect()
}

fn start(item: &Value) -> String {
    format!("{}:{}", item["range"]["start"]["line"], item["range"]["start"]["character"])
}

fn texts(list: &Value, field: &str) -> Vec<String> {
    each(list, |item| item.pointer(field).unwrap().as_str().unwrap().to_owned())
}

const LIST: &str =
    "// A cell.\nsig Node { next: lone Node }\npred last[n: Node] { no n.next }\nrun last\ncheck { no Node }";

#[test]
fn diagnostics_follow_edits_in_utf16_columns() {
    let mut client = Client::with("m.als", "sig Node {}\r\nrun { /* 🙂 */ some Nod }");
    assert_eq!(client.diagnostics("m.als"), ["1:20 cannot find the name `Nod`\nhelp: did you mean `Node`?"]);
    client.change("m.als", "one sig Node {}\nrun {} for 2 Node");
    assert_eq!(client.diagnostics("m.als").len(), 1, "a scope error");
    client.change("m.als", LIST);
    assert!(client.diagnostics("m.als").is_empty());
}

#[test]
fn an_opened_module_is_read_from_its_buffer() {
    let mut client = Client::with("m.als", "open lib\nrun { some Box }");
    assert_eq!(client.diagnostics("m.als").len(), 1);
    client.open("lib.als", "\nsig Box {}");
    assert!(client.diagnostics("m.als").is_empty());
    assert_eq!(client.ask("definition", "m.als", 1, 12)[0]["uri"], uri("lib.als"));
    assert_eq!(each(&client.ask("references", "lib.als", 1, 5), start), ["1:4", "1:11"]);
    client.change("lib.als", "sig Box {");
    assert!(client.diagnostics("m.als")[0].contains("lib.als:1:9"));
}

#[test]
fn hover_shows_declaration_type_and_comment() {
    let mut client = Client::with("m.als", LIST);
    let mut hover = |line, character| client.ask("hover", "m.als", line, character)["contents"]["value"].clone();
    assert_eq!(hover(2, 14), "```alloy\nsig Node\n```\n\ntype: `Node`\n\n```text\nA cell.\n```");
    assert!(hover(2, 27).as_str().unwrap().ends_with("type: `Node -> Node`"));
    assert_eq!(hover(2, 22), "type: `formula`");
    assert_eq!(hover(99, 99), hover(4, 17));
}

#[test]
fn overloaded_names_lead_to_the_declaration_meant() {
    let mut client = Client::with("m.als", "sig A { f: A }\nsig B { f: B }\nrun { some B.f and some A.f }");
    assert_eq!(each(&client.ask("definition", "m.als", 2, 13), start), ["1:8"]);
    assert_eq!(each(&client.ask("references", "m.als", 0, 8), start), ["0:8", "2:26"]);
}

#[test]
fn outline_and_completion_survive_a_syntax_error() {
    let mut client = Client::with("m.als", &format!("{LIST}\nfact {{ all m: Node | m. "));
    assert_eq!(texts(&client.ask("documentSymbol", "m.als", 0, 0), "/name"), ["Node", "last", "last", "check$2"]);
    let names = texts(&client.ask("completion", "m.als", 5, 23), "/label");
    assert!(["next", "plus", "eventually", "m"].iter().all(|name| names.contains(&name.to_string())), "{names:?}");
}

#[test]
fn a_lens_runs_its_command() {
    let mut client = Client::with("m.als", LIST);
    let lenses = client.ask("codeLens", "m.als", 0, 0);
    assert_eq!(texts(&lenses, "/command/title"), ["Execute last", "Execute check$2", "Prove check$2"]);
    assert_eq!(client.ask("codeAction", "m.als", 4, 3)[0], lenses[1]["command"]);
    let report = client.request("workspace/executeCommand", lenses[1]["command"].clone());
    assert_eq!((&report["verdict"], &report["expected"]), (&json!("sat"), &json!(false)));
    assert!(report["text"].as_str().unwrap().starts_with("check check$2: counterexample found\n  Node = "), "{report}");
    assert_eq!(client.notifications.last().unwrap().method, "window/showMessage");
}

#[test]
fn a_lens_proves_a_check_for_every_scope() {
    let mut client = Client::with("m.als", "sig A { f: set A } check Twice { ~~f = f }");
    let command = client.ask("codeLens", "m.als", 0, 0)[1]["command"].clone();
    let report = client.request("workspace/executeCommand", command);
    assert_eq!(report["text"], "check Twice: no counterexample; holds for every scope\n");
}

#[test]
fn a_run_can_be_cancelled() {
    let pigeons =
        "sig P { h: one H } sig H {} run { all disj a, b: P | a.h != b.h and #(a.h.~h) < 2 and #h > #H } for 40";
    let mut client = Client::with("m.als", pigeons);
    client.send("workspace/executeCommand", json!({ "command": "alnico.run", "arguments": [uri("m.als"), 0] }));
    client.notify("$/cancelRequest", json!({ "id": client.requests }));
    assert_eq!(client.response()["verdict"], "unknown");
}

#[test]
fn dynalloy() {
    let text = "sig A {}\nact pick[x: A] { pre {} post { x' != x } }\nprogram p[y: A] { pick[y]* }\nrun p lurs 2";
    let mut client = Client::with("m.dals", text);
    assert_eq!(each(&client.ask("definition", "m.dals", 2, 19), start), ["1:4"]);
    assert_eq!(each(&client.ask("references", "m.dals", 1, 9), start), ["1:9", "1:31", "1:37"]);
    assert_eq!(texts(&client.ask("documentSymbol", "m.dals", 0, 0), "/name"), ["A", "pick", "p", "p"]);
    let command = client.ask("codeLens", "m.dals", 0, 0)[0]["command"].clone();
    assert_eq!(client.request("workspace/executeCommand", command)["verdict"], "sat");
}

#[test]
fn bad_requests_get_errors_and_the_server_goes_on() {
    let mut client = Client::with("m.als", LIST);
    client.notify("textDocument/didChange", json!(7));
    assert_eq!(client.request("textDocument/rename", json!({})), "no method textDocument/rename");
    assert_eq!(client.ask("hover", "other.als", 0, 0), format!("{} is not open", uri("other.als")));
    let report =
        client.request("workspace/executeCommand", json!({ "command": "alnico.run", "arguments": [uri("m.als"), 9] }));
    assert_eq!(report["verdict"], "error");
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    client.notify("exit", Value::Null);
    assert!(client.server.join().unwrap());
}

#[test]
fn dash() {
    let text = "sig Id {}\nstate Door {\n  keys: set Id\n  default state Shut { trans open_ { when some keys goto Ajar } }\n  state Ajar {}\n}\nrun {}";
    let mut client = Client::with("m.dsh", text);
    assert_eq!(client.diagnostics("m.dsh"), [""; 0]);
    assert_eq!(each(&client.ask("definition", "m.dsh", 3, 59), start), ["4:8"]);
    assert_eq!(each(&client.ask("references", "m.dsh", 2, 3), start), ["2:2", "3:47"]);
    assert!(client.ask("hover", "m.dsh", 3, 48)["contents"]["value"].as_str().unwrap().contains("keys: set Id"));
    assert_eq!(texts(&client.ask("documentSymbol", "m.dsh", 0, 0)[1]["children"], "/name"), ["keys", "Shut", "Ajar"]);
    client.change("m.dsh", &text.replace("goto Ajar", "goto"));
    assert_eq!(client.diagnostics("m.dsh").len(), 1);
    assert!(texts(&client.ask("completion", "m.dsh", 3, 56), "/label").contains(&"Ajar".to_owned()));
}

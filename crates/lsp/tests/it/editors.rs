//! What differs from one editor to the next.

use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value, json};

use crate::{Client, LIST, each, texts, uri};

fn execute(client: &mut Client) {
    client.open("m.als", LIST);
    client.request("workspace/executeCommand", json!({ "command": "alnico.run", "arguments": [uri("m.als"), 0] }));
}

#[test]
fn a_uri_may_leave_brackets_and_letters_unescaped() {
    let mut client = Client::with("[é]/m.als", "open lib\nrun { some Box }");
    assert_eq!(client.diagnostics("[é]/m.als").len(), 1);
    client.open("%5B%C3%A9%5D/lib.als", "sig Box {}");
    assert_eq!(client.diagnostics("[é]/m.als"), [""; 0]);
    let command = client.ask("codeLens", "[é]/m.als", 0, 0)[0]["command"].clone();
    assert_eq!(client.request("workspace/executeCommand", command)["verdict"], "sat");
}

#[cfg(unix)]
#[test]
fn a_module_that_appears_or_changes_on_disk_is_noticed_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let client = Client::with(folder.path().join("m.als").to_str().unwrap(), "open lib\nrun { some Box }");
    let next_errors = || match client.connection.receiver.recv_timeout(Duration::from_secs(30)).unwrap() {
        Message::Notification(published) => texts(&published.params["diagnostics"], "/message"),
        other => panic!("{other:?}"),
    };
    // The server must never see half a file.
    let save = |text| {
        std::fs::write(folder.path().join("draft"), text).unwrap();
        std::fs::rename(folder.path().join("draft"), folder.path().join("lib.als")).unwrap();
    };
    assert_eq!(next_errors().len(), 1);
    save("sig Box {}");
    assert_eq!(next_errors(), [""; 0]);
    save("sig Crate {}");
    assert!(next_errors()[0].contains("`Box`"));
}

#[test]
fn only_a_client_that_can_watch_files_is_asked_to() {
    for can in [true, false] {
        let workspace = json!({ "didChangeWatchedFiles": { "dynamicRegistration": can } });
        let mut client = Client::introduced_by(json!({ "capabilities": { "workspace": workspace } }));
        client.request("shutdown", Value::Null);
        let methods: Vec<_> = client.asked.iter().map(|it| &it.params["registrations"][0]["method"]).collect();
        assert_eq!(methods, vec!["workspace/didChangeWatchedFiles"; usize::from(can)]);
    }
}

#[test]
fn a_client_without_capabilities_gets_the_plain_forms() {
    let mut client = Client::introduced_by(json!({ "capabilities": {} }));
    client.open("m.als", LIST);
    let hover = client.ask("hover", "m.als", 2, 14);
    assert_eq!(hover["contents"], json!({ "kind": "plaintext", "value": "sig Node\n\ntype: Node\n\nA cell." }));
    let symbols = client.ask("documentSymbol", "m.als", 0, 0);
    assert_eq!(each(&symbols, |symbol| symbol["kind"].to_string()), ["5", "8", "12", "14", "14"]);
    assert_eq!((&symbols[1]["containerName"], &symbols[1]["location"]["uri"]), (&json!("Node"), &json!(uri("m.als"))));

    client.change("m.als", "sig A {}\nsig A {}\nrun {}");
    assert_eq!(client.diagnostics("m.als").len(), 1);
    assert_eq!(client.notifications.last().unwrap().params["diagnostics"][0].get("relatedInformation"), None);
}

/// Whether it is the verdict of `run last`, and then an instance.
fn is_whole_result(text: &str) -> bool {
    text.starts_with("run last: instance found\n") && text.contains("\n  Node = {Node$0")
}

#[cfg(unix)]
#[test]
fn an_instance_is_opened_in_an_editor_that_can() {
    let declared = json!({ "capabilities": { "window": { "showDocument": { "support": true } } } });
    for parameters in [declared, json!({ "capabilities": {}, "clientInfo": { "name": "helix" } })] {
        let mut client = Client::introduced_by(parameters);
        execute(&mut client);
        let shown = client.asked.pop().unwrap();
        assert_eq!(shown.method, "window/showDocument");
        let path = shown.params["uri"].as_str().unwrap().trim_start_matches("file://");
        let path = percent_encoding::percent_decode_str(path).decode_utf8().unwrap().into_owned();
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(is_whole_result(&text), "{text}");
        client.request("shutdown", Value::Null);
        assert!(!std::fs::exists(path).unwrap());
    }
}

#[test]
fn any_other_editor_gets_the_instance_as_a_message() {
    let mut client = Client::start();
    execute(&mut client);
    let shown = client.notifications.pop().unwrap();
    assert_eq!(shown.method, "window/showMessage");
    assert!(is_whole_result(shown.params["message"].as_str().unwrap()), "{shown:?}");
    assert!(client.asked.is_empty());
}

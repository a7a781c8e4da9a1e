//! Whom `alnico view` answers.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use crate::{Desk, LAMP};

const JSON: &str = "Content-Type: application/json";

struct Viewer {
    process: Child,
    address: String,
    /// With a slash at each end.
    root: String,
}

impl Viewer {
    fn start(desk: &Desk) -> Viewer {
        Viewer::with(desk, &[])
    }

    fn with(desk: &Desk, options: &[&str]) -> Viewer {
        let mut process = desk.command(&[&["view", "m.als"], options].concat()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (address, path) = url.trim_start_matches("http://").split_once('/').unwrap();
        Viewer { process, address: address.to_owned(), root: format!("/{path}") }
    }

    fn status(&self, start: &str, headers: &str) -> u16 {
        let (mut stream, body) = (TcpStream::connect(&self.address).unwrap(), r#"{"ask":"model"}"#);
        write!(stream, "{start} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap()[9..12].parse().unwrap()
    }

    fn ask(&self, body: &str) -> serde_json::Value {
        let (Viewer { address, root, .. }, mut reply) = (self, String::new());
        let mut stream = TcpStream::connect(address).unwrap();
        let headers = format!("Host: {address}\r\n{JSON}\r\nConnection: close\r\nContent-Length: {}", body.len());
        write!(stream, "POST {root}ask HTTP/1.1\r\n{headers}\r\n\r\n{body}").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        serde_json::from_str::<serde_json::Value>(reply.split_once("\r\n\r\n").unwrap().1).unwrap()["value"].take()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn only_its_own_page_on_loopback() {
    let desk = Desk::with(LAMP);
    let viewer = Viewer::start(&desk);
    let Viewer { address, root, .. } = &viewer;
    let statuses = [
        ("GET", "", format!("Host: {address}")),
        ("POST", "ask", format!("Host: {address}\r\nOrigin: http://{address}\r\n{JSON}")),
        ("GET", "", "Host: example.invalid".to_owned()),
        ("GET", "", "Host: localhost.example.invalid".to_owned()),
        ("POST", "ask", format!("Host: {address}\r\nOrigin: http://example.invalid\r\n{JSON}")),
        ("POST", "ask", format!("Host: {address}\r\nOrigin: null\r\n{JSON}")),
        ("POST", "ask", format!("Host: {address}\r\nContent-Type: text/plain")),
        ("GET", "m.als", format!("Host: {address}")),
    ]
    .map(|(method, path, headers)| viewer.status(&format!("{method} {root}{path}"), &headers));
    assert!(address.starts_with("127.0.0.1:"));
    assert_eq!(statuses, [200, 200, 403, 403, 403, 403, 404, 404]);
}

#[test]
fn every_request_needs_the_secret_of_this_run() {
    let desk = Desk::with(LAMP);
    let (viewer, other) = (Viewer::start(&desk), Viewer::start(&desk));
    let headers = format!("Host: {}\r\n{JSON}", viewer.address);
    let shortened = format!("{}/", &viewer.root[..32]);
    for (root, status) in [(viewer.root.as_str(), 200), ("/", 403), ("//", 403), (&other.root, 403), (&shortened, 403)]
    {
        let starts = [format!("GET {root}"), format!("GET {root}page.js"), format!("POST {root}ask")];
        assert_eq!(starts.map(|start| viewer.status(&start, &headers)), [status; 3], "{root}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_gets_the_secret_in_a_private_file() {
    use std::os::unix::fs::PermissionsExt;

    if !crate::has_tool("script") {
        return;
    }
    let desk = Desk::with(LAMP);
    let folder = desk.0.path();
    desk.write("xdg-open", "#!/bin/sh\necho \"$@\" > arguments; kill $(cat pid)\n");
    std::fs::set_permissions(folder.join("xdg-open"), std::fs::Permissions::from_mode(0o755)).unwrap();
    // `script` supplies the terminal, and the stand-in for a browser ends the server.
    let mut script = std::process::Command::new("script");
    script.args(["-qc", r#"echo $$ > pid; PATH="$PWD:$PATH" exec "$ALNICO" view -q m.als"#, "/dev/null"]);
    script.env("ALNICO", env!("CARGO_BIN_EXE_alnico")).env("TMPDIR", folder).env("SHELL", "/bin/sh");
    let url = String::from_utf8(script.current_dir(folder).output().unwrap().stdout).unwrap();
    let arguments = std::fs::read_to_string(folder.join("arguments")).unwrap();
    let file = std::path::Path::new(arguments.trim());
    assert!(url.starts_with("http://") && std::fs::read_to_string(file).unwrap().contains(url.trim()), "{url}");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn a_missing_file_is_an_error_at_once() {
    let outcome = Desk::with("").run("view none.als");
    assert!(outcome.status == 2 && outcome.stderr.contains("cannot read none.als"));
}

#[test]
fn it_shows_a_counterexample_to_induction() {
    let desk = Desk::with(
        "var sig A, B {} pred swap { A' = A and (some B' iff some A) } fact { no A + B and always swap } check { always no B }",
    );
    let solved = Viewer::with(&desk, &["--induction"]).ask(r#"{"ask":"solve","version":1,"command":0}"#);
    assert!(solved["words"].as_str().unwrap().contains("is not inductive"), "{solved}");
    assert_eq!(solved["scene"]["stops"].as_array().unwrap().len(), 2);
}

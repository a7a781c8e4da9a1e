//! Whom `alnico view` answers.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use crate::{Desk, LAMP};

#[test]
fn only_its_own_page_on_loopback() {
    let desk = Desk::with(LAMP);
    let mut server = desk.command(&["view", "m.als"]).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = url.trim_start_matches("http://").trim_end_matches('/');
    let status = |(start, headers): (&str, String)| {
        let (mut stream, body) = (TcpStream::connect(address).unwrap(), r#"{"ask":"model"}"#);
        write!(stream, "{start} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap()[9..12].to_owned()
    };
    let json = "Content-Type: application/json";
    let statuses = [
        ("GET /", format!("Host: {address}")),
        ("POST /ask", format!("Host: {address}\r\nOrigin: http://{address}\r\n{json}")),
        ("GET /", "Host: example.invalid".to_owned()),
        ("GET /", "Host: localhost.example.invalid".to_owned()),
        ("POST /ask", format!("Host: {address}\r\nOrigin: http://example.invalid\r\n{json}")),
        ("POST /ask", format!("Host: {address}\r\nOrigin: null\r\n{json}")),
        ("POST /ask", format!("Host: {address}\r\nContent-Type: text/plain")),
        ("GET /m.als", format!("Host: {address}")),
    ]
    .map(status);
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    assert_eq!(statuses, ["200", "200", "403", "403", "403", "403", "404", "404"]);
}

#[test]
fn a_missing_file_is_an_error_at_once() {
    let outcome = Desk::with("").run("view none.als");
    assert!(outcome.status == 2 && outcome.stderr.contains("cannot read none.als"));
}

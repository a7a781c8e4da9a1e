//! HTTP on the loopback interface, for one user's browser.
//!
//! Any user of the machine can connect, so every path starts with a secret. A cookie would not do: a browser sends
//! it to every port of the host.

use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;

use constant_time_eq::constant_time_eq;
use serde_json::json;
use tiny_http::{Header, Method, Request, Response};

use crate::workspace::Workspace;
use crate::{Project, page};

/// A request holds a few expressions or a theme.
const MAX_BODY_BYTES: u64 = 4 << 20;

/// The page may load its own script and talk to its own server, and nobody may frame it.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; \
                      img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

/// The server behind `alnico view`.
pub struct Server {
    http: tiny_http::Server,
    address: SocketAddr,
    secret: String,
    workspace: Arc<Workspace>,
}

impl Server {
    /// Reads the model and listens on 127.0.0.1. Port 0 takes any that is free.
    pub fn bind(project: Project, port: u16) -> io::Result<Server> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        // Connections inherit this. Without it, the body of each reply waits 40 ms behind its headers.
        socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
        let address = listener.local_addr()?;
        let http = tiny_http::Server::from_listener(listener, None).map_err(io::Error::other)?;
        let secret = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
        Ok(Server { http, address, secret, workspace: Arc::new(Workspace::new(project)) })
    }

    /// The address of the page. Whoever knows it can read the model.
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.secret)
    }

    /// Serves until the program ends. Each request has a thread, so that a search can be watched and cancelled.
    pub fn run(self) {
        for mut request in self.http.incoming_requests() {
            let (workspace, secret) = (Arc::clone(&self.workspace), self.secret.clone());
            std::thread::spawn(move || {
                let (status, kind, body) =
                    alnico_analyzer::with_large_stack(|| route(&mut request, &secret, &workspace));
                let headers = [
                    ("Content-Type", format!("{kind}; charset=utf-8")),
                    ("Content-Security-Policy", POLICY.to_owned()),
                    ("X-Content-Type-Options", "nosniff".to_owned()),
                    ("Cross-Origin-Resource-Policy", "same-origin".to_owned()),
                    ("Referrer-Policy", "same-origin".to_owned()),
                    ("Cache-Control", "no-store".to_owned()),
                ];
                let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
                let response = Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
                // A browser that has gone needs no answer.
                let _ = request.respond(headers.fold(response, Response::with_header));
            });
        }
    }
}

fn route(request: &mut Request, secret: &str, workspace: &Workspace) -> (u16, &'static str, String) {
    let refuse = |status, reason: &str| (status, "text/plain", format!("{reason}\n"));
    let header =
        |name| request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str());
    // Another name for this address would be some site's, rebound to it. The port is free, for the sake of tunnels.
    let is_loopback = |host: &&str| matches!(host.split(':').next(), Some("127.0.0.1" | "localhost"));
    let Some(host) = header("Host").filter(is_loopback) else {
        return refuse(403, "this server answers only to 127.0.0.1 and localhost");
    };
    if header("Origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return refuse(403, "this server answers only its own page");
    }
    let is_secret = |(given, _): &(&str, &str)| constant_time_eq(given.as_bytes(), secret.as_bytes());
    let Some((_, path)) = request.url().trim_start_matches('/').split_once('/').filter(is_secret) else {
        return refuse(403, "open the whole address that `alnico view` printed; it is new each time");
    };
    let is_json = header("Content-Type") == Some("application/json");
    match (request.method(), path.split('?').next()) {
        (Method::Get, Some("")) => (200, "text/html", page::served(&workspace.title())),
        (Method::Get, Some("page.js")) => (200, "text/javascript", page::script()),
        (Method::Post, Some("ask")) if is_json => {
            match serde_json::from_reader(io::BufReader::new(request.as_reader().take(MAX_BODY_BYTES))) {
                Ok(question) => {
                    let reply = workspace
                        .answer(question)
                        .map_or_else(|error| json!({ "error": error }), |value| json!({ "value": value }));
                    (200, "application/json", reply.to_string())
                }
                Err(error) => refuse(400, &error.to_string()),
            }
        }
        _ => refuse(404, "there is nothing here"),
    }
}

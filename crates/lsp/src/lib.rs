//! A language server for Electrum, DynAlloy and Dash+.
//!
//! Checking a whole model takes milliseconds, so every edit checks it afresh and nothing is incremental. Only solving
//! a command runs on another thread.

mod analysis;
mod buffers;
mod client;
mod error;
mod features;
mod lifecycle;
mod places;
mod results;
mod runs;
mod server;
mod stamps;
mod transport;

pub use lsp_server::Connection;

pub use self::error::Error;
pub use self::server::serve;

/// Serves one client on standard input and output until it says `exit`.
pub fn serve_stdio() -> Result<(), Error> {
    let (connection, writer) = transport::stdio();
    let outcome = serve(connection);
    writer.join().map_err(|_| "the thread that writes to the client panicked")??;
    outcome
}

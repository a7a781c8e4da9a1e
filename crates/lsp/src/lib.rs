//! A language server for Electrum, DynAlloy and Dash+.
//!
//! Checking a whole model takes milliseconds, so every edit checks it afresh and nothing is incremental. Only solving
//! a command runs on another thread.

mod analysis;
mod features;
mod places;
mod runs;
mod server;

pub use lsp_server::Connection;

pub use self::runs::Describe;
pub use self::server::{Error, serve};

/// Serves one client on standard input and output until it says `exit`.
pub fn serve_stdio(describe: Describe) -> Result<(), Error> {
    let (connection, threads) = Connection::stdio();
    serve(connection, describe)?;
    Ok(threads.join()?)
}

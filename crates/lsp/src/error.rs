//! Why the server, or one request, failed.

/// It is only ever shown, to the client or on standard error.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

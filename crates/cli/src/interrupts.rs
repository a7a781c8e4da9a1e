//! Signals that ask the program to stop.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
pub use signal_hook::consts::{SIGINT, SIGTERM};

use crate::status::Status;

/// A flag that the first of these signals sets. One more while it is set ends the program at once.
pub fn catch(signals: &[i32]) -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for &signal in signals {
        signal_hook::flag::register_conditional_shutdown(signal, Status::Interrupted.code().into(), Arc::clone(&flag))?;
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}

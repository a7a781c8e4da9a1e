//! Hides the `CADICAL_*` variables from the built-in solver, which would read its options from them.

use std::ffi::OsString;
use std::sync::OnceLock;

static HIDDEN: OnceLock<Vec<(OsString, OsString)>> = OnceLock::new();

/// Must be called before the program starts a thread.
pub fn hide_solver_options() {
    let is_option = |(name, _): &(OsString, OsString)| name.as_encoded_bytes().starts_with(b"CADICAL_");
    for (name, _) in HIDDEN.get_or_init(|| std::env::vars_os().filter(is_option).collect()) {
        #[expect(unsafe_code, reason = "CaDiCaL's binding cannot reset every option")]
        // SAFETY: There is no other thread yet that could read the environment.
        unsafe {
            std::env::remove_var(name);
        }
    }
}

/// The hidden variables, for a solver that the user has named.
pub fn solver_options() -> Vec<(OsString, OsString)> {
    HIDDEN.get().cloned().unwrap_or_default()
}

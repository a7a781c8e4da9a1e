//! The built-in `util/` modules.

macro_rules! modules {
    ($($name:literal)*) => { &[$((concat!("util/", $name), include_str!(concat!("../util/", $name, ".als")))),*] };
}

/// The path and the text of each built-in module.
pub const LIBRARY: &[(&str, &str)] = modules!(
    "boolean" "graph" "integer" "natural" "ordering" "relation" "seqrel" "sequence" "sequniv" "ternary" "time"
);

//! The built-in `util/` modules.

macro_rules! modules {
    ($($name:literal)*) => { &[$((concat!("util/", $name), include_str!(concat!("../util/", $name, ".als")))),*] };
}

/// The path and the text of each built-in module.
pub const LIBRARY: &[(&str, &str)] = modules!(
    "boolean" "graph" "integer" "natural" "ordering" "relation" "seqrel" "sequence" "sequniv" "ternary" "time"
    "buffer" "ring" "traces" "kripke" "tcmc" "tcmcfc" "tcmc_path" "tcmcfc_path" "tcmc_subgraph" "tcmcfc_subgraph"
    "ctl_part" "ctl_plain" "ctl_fair" "ctl_path" "ctl_subgraph"
);

//! The Alloy parser in each of its dialects, and the type checker.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = if bytes.len() % 4 == 0 { "model.ele" } else { "model.als" };
    alnico_fuzz::load(name, bytes, alnico_electrum::load);
});

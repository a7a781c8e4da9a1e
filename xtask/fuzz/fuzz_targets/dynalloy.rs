//! The DynAlloy parser, its checker and both of its readings.
#![no_main]

use alnico_dynalloy::Reading;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(loaded) = alnico_fuzz::load("model.dals", bytes, alnico_dynalloy::load) else { return };
    for index in 0..loaded.commands.len().min(3) {
        for reading in [Reading::UnrolledTo(2), Reading::Automaton] {
            let _ = loaded.lower(index, reading);
        }
    }
});

//! The Dash+ parser, its statechart checks and its lowering.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    alnico_fuzz::load("model.dsh", bytes, |path, loader, sources, diagnostics| {
        alnico_dash::load(&[path.to_owned()], alnico_dash::Options::default(), loader, sources, diagnostics)
    });
});

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| polyshade_fuzz::preprocess(bytes));

//! The native format of `clock`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| engine_fuzz::solve_native("clock", bytes));

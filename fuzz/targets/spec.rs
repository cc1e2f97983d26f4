//! Whole specs, of any problem.

#![no_main]

libfuzzer_sys::fuzz_target!(|spec: &str| {
    // With an `input` field, the fuzzer would choose which file is read.
    if !spec.contains("input") {
        engine_fuzz::solve(spec);
    }
});

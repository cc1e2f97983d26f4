//! Whole specs, of any problem.

#![no_main]

libfuzzer_sys::fuzz_target!(|spec: &str| {
    // With one of these fields, the fuzzer would choose which file is read.
    let names_a_file =
        spec.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == "input" || word == "log");
    if !names_a_file {
        engine_fuzz::solve(spec);
    }
});

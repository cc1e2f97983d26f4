//! FlatZinc files. What follows a zero byte is the `.ozn` file beside one.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    for (name, part) in ["model.fzn", "model.ozn"].into_iter().zip(bytes.splitn(2, |&byte| byte == 0)) {
        std::fs::write(folder.path().join(name), part).expect("the temporary file can be written");
    }
    engine_fuzz::solve(&format!("(problem: \"flatzinc\", input: {:?})", folder.path().join("model.fzn")));
});

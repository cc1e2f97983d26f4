//! `bindgen FILE.wasm FOLDER` writes the engine's JavaScript bindings. Sharing the playground's lock file, it has the same
//! version as the `wasm-bindgen` in that file, and it needs none of the full command's other crates.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, file, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: bindgen FILE.wasm FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen
        .input_path(file)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}

//! The engine for a web worker. A request goes in as JSON, and messages come out as they are ready.
//! `web/protocol.ts` has their shapes.

mod actions;
mod files;
mod host;
mod progress;

use wasm_bindgen::prelude::*;

pub use files::Files;
use host::Message;

/// Lets the memory limit see every allocation.
#[global_allocator]
static METER: engine::Meter = engine::Meter;

/// Carries out one request.
#[wasm_bindgen]
pub fn run(request: &str, files: &Files) {
    std::panic::set_hook(Box::new(|panic| Message::Panic { cause: panic.to_string() }.post()));
    let request = serde_json::from_str(request).map_err(engine::Error::new);
    if let Err(error) = request.and_then(|request| actions::carry_out(&request, files)) {
        host::report(&error);
    }
}

/// A file's text, decoded as the command does it.
#[wasm_bindgen]
pub fn decode(name: &str, content: &[u8]) {
    match engine::session::decode(name, content) {
        Ok(text) => Message::Spec { text }.post(),
        Err(error) => host::report(&error),
    }
}

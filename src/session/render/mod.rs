//! Turns an outcome into typed values, text, JSON, CSV, a picture or a page.

mod book;
pub(super) mod chance_json;
pub(super) mod collector;
mod fitted;
pub(super) mod followed;
pub(super) mod history;
pub(super) mod json;
pub(super) mod origin;
pub(super) mod page;
pub(super) mod picture;
pub(super) mod pretty;
pub(super) mod rendering;
pub(super) mod reply;
pub(super) mod table;

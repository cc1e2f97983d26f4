//! A network behind the engine's questions: its names, its answers, and its constraints read literally.

mod best;
mod predicates;
mod questions;
mod steering;

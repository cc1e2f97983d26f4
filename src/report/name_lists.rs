//! The names of each step's states. Steps mostly share them, so a page stores each list once.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::answer::names::Names;

#[derive(Default)]
pub(super) struct NameLists {
    pub lists: Vec<Value>,
    /// About how much room they take.
    pub bytes: usize,
    known: HashMap<Vec<String>, usize>,
}

impl NameLists {
    /// The index of a step's list, which is added if it is new.
    pub fn index(&mut self, names: &dyn Names, step: usize) -> usize {
        let list = Vec::from_iter((0..names.states(step)).map(|state| names.name(step, state)));
        *self.known.entry(list).or_insert_with_key(|list| {
            self.bytes += list.iter().map(|name| name.len() + 3).sum::<usize>();
            self.lists.push(json!(list));
            self.lists.len() - 1
        })
    }
}

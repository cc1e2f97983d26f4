//! Solves a network as a person would: each step uses as few constraints as it can.
//!
//! | file | its job |
//! |---|---|
//! | `pencil` | the values left |
//! | `graph` | which constraints read which variables, and a few of them as a network of their own |
//! | `oracle` | what those few allow |
//! | `singles` | the quick way to a step: one constraint's propagation |
//! | `groups` | the thorough way: ever more constraints together, by search |
//! | `stepper` | takes the steps, and finds what each rests on |
//! | `words` | a step as a sentence |
//! | `course` | a whole explanation, or a hint |

mod course;
mod graph;
mod groups;
mod oracle;
mod pencil;
mod singles;
mod stepper;
mod words;

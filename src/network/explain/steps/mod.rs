//! Solves a network as a person would: the easiest deduction first, and pencil marks only where one needs them.
//!
//! | file | its job |
//! |---|---|
//! | `pencil`, `notes` | the values left, and why each of the others has gone |
//! | `graph` | which constraints read which variables, and a few of them as a network of their own |
//! | `oracle` | what those few allow |
//! | `lead`, `load` | a deduction with its score, and the least that it must hold in mind |
//! | `singles`, `chains` | find deductions: of one constraint, and of several |
//! | `deducer` | takes the easiest, again and again |
//! | `teller` | makes steps of those that settle a variable, and of what they rest on |
//! | `words` | a step as a sentence |
//! | `course` | a whole explanation, or a hint |

mod chains;
mod course;
mod deducer;
mod graph;
mod lead;
mod load;
mod notes;
mod oracle;
mod pencil;
mod singles;
mod teller;
mod words;

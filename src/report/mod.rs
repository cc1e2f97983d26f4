//! One case as a self-contained HTML page, or as an SVG file.
//!
//! | files | their job |
//! |---|---|
//! | `page`, `markup` | put sections together into a page; users' text and data as HTML |
//! | `steps`, `map`, `chart` | the sections that have a script: a puzzle's steps, the passes, and a log over time |
//! | `name_lists`, `time_axis` | parts of their data |
//! | `shapes`, `inline`, `svg` | a figure's shapes, in a page and in a file |
//! | `graph`, `table` | figures for cases whose plugin draws none |
//! | `assets/` | the templates, the style, and a script for each job |

pub(crate) mod book;
pub(crate) mod chart;
pub(crate) mod forecast;
pub(crate) mod graph;
mod inline;
pub(crate) mod map;
mod markup;
mod name_lists;
pub(crate) mod page;
mod shapes;
pub(crate) mod steps;
pub(crate) mod svg;
pub(crate) mod table;
mod time_axis;

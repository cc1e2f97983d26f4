//! When a case's looks were taken and what they read, for a chart.

/// The values of one reading, look by look.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub(crate) name: String,
    pub(crate) values: Vec<Option<f64>>,
    pub(crate) words: Vec<String>,
}

impl Series {
    /// A value is `None` where its look read none. Unless `words` is empty, a value is an index into it.
    pub fn new(name: impl Into<String>, values: Vec<Option<f64>>, words: Vec<String>) -> Self {
        Self { name: name.into(), values, words }
    }
}

/// When the looks were taken and what they read. By default they are one move apart and read nothing.
#[derive(Debug, Default)]
pub(crate) struct Logbook {
    /// For each look, the fewest moves from the start.
    pub moves: Vec<f64>,
    /// How long a move takes.
    pub move_seconds: Option<f64>,
    pub series: Vec<Series>,
}

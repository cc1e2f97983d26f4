//! The section that replays the passes on a map of steps and states or, where that cannot be, quotes the trace.

use serde_json::{Value, json};

use super::name_lists::NameLists;
use super::page::{FIGURES_SCRIPT, Section, ZOOM_CONTROLS, ZOOM_SCRIPT};
use super::{inline, markup};
use crate::answer::event::{Event, Listener, Verbosity};
use crate::answer::names::{Names, Order};
use crate::base::error::{Error, Result};
use crate::plugin::Figure;

const MOST_STATES: usize = 10_000;
const MOST_STEPS: usize = 12_000;
/// Bounds on steps × states, and on the bytes of the passes, the names and the shares.
const MOST_CELLS: usize = 2_000_000;
const MOST_BYTES: usize = 1_200_000;
const MOST_LINES: usize = 200;

/// Whether a step with this many states can have a row in the map.
pub(crate) fn fits(states: usize) -> bool {
    states <= MOST_STATES
}

/// Keeps events until the page has no room for more.
#[derive(Default)]
pub(crate) struct Recorder {
    events: Vec<Event>,
    bytes: usize,
    /// Events of this step and later ones are left out. It falls as room runs short.
    horizon: Option<usize>,
    /// The first lines of the trace, its last, and how many there are.
    lines: Vec<String>,
    last_line: String,
    all_lines: usize,
    /// A limit ended the trace.
    pub is_cut_short: bool,
}

fn bytes(event: &Event) -> usize {
    16 + event.removed.len() * 5 + if event.grouped { event.cause.len() / 8 } else { event.cause.len() + 40 }
}

impl Listener for Recorder {
    fn wants_names(&self) -> bool {
        false
    }

    fn hear(&mut self, mut event: Event) -> Result<()> {
        if self.last_line != event.sentence() {
            self.read(&event.sentence());
        }
        if event.step >= self.horizon.unwrap_or(MOST_STEPS) {
            return Ok(());
        }
        if event.removed.last().is_some_and(|run| !fits(run.end)) {
            event.removed = Vec::new();
        }
        self.bytes += bytes(&event);
        self.events.push(event);
        while self.bytes > MOST_BYTES {
            let horizon = self.events.iter().map(|event| event.step).max().unwrap_or(0) * 7 / 8;
            self.events.retain(|event| event.step < horizon);
            (self.bytes, self.horizon) = (self.events.iter().map(bytes).sum(), Some(horizon));
        }
        Ok(())
    }

    fn verbosity(&self) -> Verbosity {
        Verbosity::Passes
    }

    fn read(&mut self, line: &str) {
        self.lines.extend((self.lines.len() < MOST_LINES).then(|| line.into()));
        self.all_lines += 1;
        line.clone_into(&mut self.last_line);
    }

    fn cut_short(&mut self, _: &Error) {
        self.is_cut_short = true;
    }
}

impl Recorder {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    fn notes(&self) -> Vec<String> {
        let note = "The later passes take too long for a page, so more may go than is shown. `engine solve -v` tells them all.";
        Vec::from_iter(self.is_cut_short.then(|| note.into()))
    }

    /// The trace as text, if there is any.
    pub fn transcript(&self, open: bool) -> Option<Section> {
        let mut notes = self.notes();
        if self.lines.len() < self.all_lines {
            let (shown, all) = (self.lines.len(), self.all_lines);
            notes.push(format!(
                "These are the first {shown} of {all} lines. `engine solve -v` prints them all."
            ));
        }
        (!self.is_empty()).then(|| {
            Section::folded("trace", "How the answer follows", &self.lines.join("\n"), (open, &notes))
        })
    }

    /// `None` if no pass removed anything, or if there are too many states. The cells of `replays` fill in pass by
    /// pass. A section that is not `open` shows only its heading at first.
    pub fn map(
        &self,
        names: &dyn Names,
        shares: &[Vec<f64>],
        replays: &[Figure],
        open: bool,
    ) -> Option<Section> {
        let steps = names.steps().min(self.horizon.unwrap_or(MOST_STEPS));
        let widest = (0..steps).map(|step| names.states(step)).max().filter(|&it| it > 0 && fits(it))?;
        let (mut lists, mut rows) = (NameLists::default(), Vec::new());
        for step in 0..steps.min(MOST_CELLS / widest) {
            let index = lists.index(names, step);
            if lists.bytes > MOST_BYTES {
                lists.lists.pop();
                break;
            }
            rows.push(json!([names.step_name(step), index]));
        }
        if rows.is_empty() || self.events.is_empty() {
            return None;
        }
        let (mut notes, is_whole) = (self.notes(), rows.len() == names.steps());
        if !is_whole {
            let (shown, all) = (rows.len(), names.steps());
            notes.push(format!("The map has the first {shown} of {all} steps, and the passes that narrow them. `engine solve -v` tells of them all."));
        }
        let data = json!({
            "shares": thousandths(shares, rows.len()),
            "passes": self.passes(rows.len()),
            "rows": rows,
            "names": lists.lists,
            "isOrdered": names.order() != Order::Arbitrary,
        });
        let replays = replays.iter().filter(|_| is_whole).map(|figure| inline::changing(figure, None));
        let html = format!(
            include_str!("assets/map.html"),
            open = if open { " open" } else { "" },
            notes = markup::notes(&notes),
            replays = String::from_iter(replays),
            zoom = ZOOM_CONTROLS,
            data = markup::data(data),
        );
        Some(Section { html, scripts: &[FIGURES_SCRIPT, ZOOM_SCRIPT, include_str!("assets/map.js")] })
    }

    /// Each pass as its title, then for each step that it narrowed: the step, and the lengths of
    /// the kept and the removed runs in turn.
    fn passes(&self, rows: usize) -> Vec<Value> {
        let events = Vec::from_iter(self.events.iter().filter(|event| event.step < rows));
        let passes = events.chunk_by(|a, b| a.grouped && b.grouped && a.cause == b.cause).map(|events| {
            let title = events[0].sentence();
            let removals = events.iter().map(|event| {
                let (mut numbers, mut end) = (vec![event.step], 0);
                for run in &event.removed {
                    numbers.extend([run.start - end, run.len()]);
                    end = run.end;
                }
                json!(numbers)
            });
            std::iter::once(json!(title)).chain(removals).collect()
        });
        passes.collect()
    }
}

/// For each row, its candidates' shares in thousandths.
fn thousandths(shares: &[Vec<f64>], rows: usize) -> Vec<Vec<u16>> {
    let thousandths = |row: &Vec<f64>| row.iter().map(|share| (share * 1000.0).round() as u16).collect();
    shares.iter().take(rows).map(thousandths).collect()
}

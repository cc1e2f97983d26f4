//! The start of a cycle written out flat, so that a jump into it is a look-up.

use super::{COUNT, Cycle, Item, LENGTH, LIMIT, Size, advanced};

/// This many fit a processor's nearest caches, and are written out in microseconds.
const MOST_ROWS: usize = 1024;
/// With this many signposts to a row, most of them point straight at the right one.
const SIGNPOSTS_PER_ROW: i64 = 4;

#[derive(Debug)]
pub(super) struct Table {
    turn: Size,
    /// Below these positions, no result can pass the limit.
    safe: Size,
    rows: Vec<Row>,
    signposts: [Signposts; 2],
}

/// A run of equal items.
#[derive(Debug)]
struct Row {
    start: Size,
    end: Size,
    item: Size,
    label: i64,
}

/// For every position that is a multiple of `1 << shift`, its row.
#[derive(Debug)]
struct Signposts {
    shift: u32,
    rows: Vec<u16>,
}

impl Table {
    pub fn new(cycle: &Cycle) -> Self {
        let mut rows = Vec::new();
        write_out(cycle, 1, &mut rows);
        let (turn, safe_turns) = (cycle.size, LIMIT / cycle.size[LENGTH].max(cycle.size[COUNT]).max(1));
        Self {
            turn,
            safe: advanced([0; 2], safe_turns, turn),
            signposts: [LENGTH, COUNT].map(|measure| Signposts::new(&rows, measure)),
            rows,
        }
    }

    /// The item at a position, if that is not negative and the table goes far enough into its turn.
    #[inline(always)]
    pub fn look_up<const BY: usize>(&self, position: i64) -> Option<Item> {
        let (position, turn, signposts) = (position as u64, self.turn[BY] as u64, &self.signposts[BY]);
        if position >= self.safe[BY] as u64 {
            return None;
        }
        let (turns, left) = ((position / turn) as i64, (position % turn) as i64);
        let mut index = usize::from(*signposts.rows.get((left >> signposts.shift) as usize)?);
        while left >= self.rows.get(index)?.end[BY] {
            index += 1;
        }
        let (row, into) = (&self.rows[index], left - self.rows[index].start[BY]);
        let times = if row.item[BY] > 1 { into / row.item[BY] } else { into };
        let [start, count] = advanced(advanced(row.start, times, row.item), turns, self.turn);
        Some(Item { index: count + row.item[COUNT] - 1, start, length: row.item[LENGTH], label: row.label })
    }
}

/// Appends the rows of some copies of a part, and tells whether there was room for all.
///
/// A part that is not one run has items that differ, so each copy adds a row and this ends soon.
fn write_out(part: &Cycle, times: i64, rows: &mut Vec<Row>) -> bool {
    match part.runs.as_deref() {
        Some([only]) => write_out(&only.part, only.times * times, rows),
        Some(runs) => (0..times).all(|_| runs.iter().all(|run| write_out(&run.part, run.times, rows))),
        None => {
            let start = rows.last().map_or([0; 2], |row| row.end);
            let end = super::advanced(start, times, part.size);
            match rows.last_mut() {
                Some(last) if (last.item, last.label) == (part.size, part.label) => last.end = end,
                _ => rows.push(Row { start, end, item: part.size, label: part.label }),
            }
            rows.len() < MOST_ROWS
        }
    }
}

impl Signposts {
    fn new(rows: &[Row], measure: usize) -> Self {
        let end = rows.last().map_or(0, |row| row.end[measure]);
        let apart = end / (SIGNPOSTS_PER_ROW * rows.len().max(1) as i64);
        let (shift, mut signposts) = (apart.max(1).ilog2(), Vec::new());
        for (index, row) in (0..).zip(rows) {
            signposts.resize(row.end[measure].unsigned_abs().div_ceil(1 << shift) as usize, index);
        }
        Self { shift, rows: signposts }
    }
}

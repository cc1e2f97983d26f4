//! The start of a cycle written out flat, so that a jump into it is a look-up.

use super::measure::{COUNT, Item, LENGTH, LIMIT, Size, advanced};

/// This many fit a processor's nearest caches, and are written out in microseconds.
const MOST_ROWS: usize = 1024;
/// With this many signposts to a row, most of them point straight at the right one.
const SIGNPOSTS_PER_ROW: i64 = 4;

#[derive(Debug)]
pub(super) struct Table {
    turn: Size,
    /// Below these positions, no result can pass the limit.
    safe: Size,
    rows: Vec<TableRow>,
    signposts: [Signposts; 2],
}

/// A run of equal items.
#[derive(Debug)]
pub(super) struct TableRow {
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
    pub fn new(turn: Size, rows: Vec<TableRow>) -> Self {
        let safe_turns = LIMIT / turn[LENGTH].max(turn[COUNT]).max(1);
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

/// Appends some copies of an item, and tells whether there is room for more rows.
pub(super) fn append(rows: &mut Vec<TableRow>, (item, label): (Size, i64), times: i64) -> bool {
    let start = rows.last().map_or([0; 2], |row| row.end);
    let end = advanced(start, times, item);
    match rows.last_mut() {
        Some(last) if (last.item, last.label) == (item, label) => last.end = end,
        _ => rows.push(TableRow { start, end, item, label }),
    }
    rows.len() < MOST_ROWS
}

impl Signposts {
    fn new(rows: &[TableRow], measure: usize) -> Self {
        let end = rows.last().map_or(0, |row| row.end[measure]);
        let apart = end / (SIGNPOSTS_PER_ROW * rows.len().max(1) as i64);
        let (shift, mut signposts) = (apart.max(1).ilog2(), Vec::new());
        for (index, row) in (0..).zip(rows) {
            signposts.resize(row.end[measure].unsigned_abs().div_ceil(1 << shift) as usize, index);
        }
        Self { shift, rows: signposts }
    }
}

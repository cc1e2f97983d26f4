//! The `.non` format, in both Steve Simpson's dialect and that of nonogram-db.

mod axis;
mod colours;
mod pictures;
mod runs;
mod text;
mod write;

use engine::{Error, Input, Mark, Result};

use super::clue::{self, total};
use super::puzzle::{self, Puzzle};
use super::{palette, source};
use axis::{Axis, Block};
use colours::Colours;
use pictures::{Pictures, Role};
pub use write::write;

pub(super) const DIVIDER: &str = "====";
const KEYS: [&str; 6] = ["width", "height", "rows", "columns", "goal", "given"];
const CREDITS: [&str; 5] = ["catalogue", "title", "by", "copyright", "license"];

/// What a line of numbers would belong to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    None,
    /// The block of this axis.
    Clues(usize),
    Picture(Role),
    Saved,
}

/// One puzzle, as far as it has been read.
struct Reader {
    axes: [Axis; 2],
    section: Section,
    pictures: Pictures,
    colours: Colours,
    credits: Vec<(&'static str, String)>,
    /// Whether there was a key that only a puzzle has.
    begun: bool,
    /// The first line of numbers that belongs to nothing. It is blamed only if the puzzle is faulty.
    stray: Option<Error>,
    /// The first clue with a `?` for a length. That is a remark, unless the puzzle is faulty without it.
    blot: Option<Error>,
}

/// A line's first word in lower case, and the rest. A colon or `=` may follow a key.
fn key_and_value(line: &str) -> (String, &str) {
    if let Some((key, value)) = line.split_once([':', '=']) {
        let (key, value) = (key.trim_end().to_ascii_lowercase(), value.trim_start());
        // A remark may begin in the same way: `Goal: find the cat`.
        let is_data = !text::uncommented(value).contains(char::is_alphabetic) || is_one_string(value);
        if CREDITS.contains(&&*key) || KEYS.contains(&&*key) && is_data {
            return (key, value);
        }
    }
    let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (key.to_ascii_lowercase(), value.trim_start())
}

/// Whether the line is `rows` or `columns`, which no other format has.
pub(super) fn opens_block(line: &str) -> bool {
    let (key, value) = key_and_value(line);
    matches!(&key[..], "rows" | "columns") && text::uncommented(value).is_empty()
}

/// Whether the line gives a size or a goal.
pub(super) fn is_key(line: &str) -> bool {
    matches!(&key_and_value(line).0[..], "width" | "height" | "rows" | "columns" | "goal")
}

/// Reads a puzzle up to a divider or the end of the file.
pub(super) fn read(input: &mut Input) -> Result<Option<Puzzle>> {
    let (mut reader, start) = (Reader::new(), input.mark());
    // Comments may follow a pack's last divider, but they cannot be the whole file.
    let mut only_comments = start != Input::from_text("").mark();
    while let Some(line) = input.line()?.map(str::to_owned) {
        let text = line.trim();
        // A longer rule is only decoration until both blocks are there.
        let is_whole = reader.axes.iter().all(|axis| axis.block.is_some());
        if (text == DIVIDER && reader.begun) || (text.starts_with(DIVIDER) && is_whole) {
            break;
        }
        only_comments &= text.starts_with(DIVIDER) || text::uncommented(text).is_empty();
        let mark = input.mark().plus(line.len() - line.trim_start().len());
        let section = reader.section;
        reader.line(text, mark, input)?;
        if reader.section != section {
            reader.close(section, input);
        }
    }
    if only_comments {
        return Ok(None);
    }
    reader.finish(input).map(Some).map_err(|error| input.place(start, error))
}

impl Reader {
    fn new() -> Self {
        Self {
            axes: [Axis::new("rows", "height"), Axis::new("columns", "width")],
            section: Section::None,
            pictures: Pictures::default(),
            colours: Colours::default(),
            credits: Vec::new(),
            begun: false,
            stray: None,
            blot: None,
        }
    }

    /// The width and the height.
    fn size(&self) -> Option<(usize, usize)> {
        self.axes[1].size.zip(self.axes[0].size)
    }

    fn line(&mut self, text: &str, mark: Mark, input: &Input) -> Result<()> {
        let bare = text::uncommented(text);
        if bare.is_empty() && !text.is_empty() {
            return Ok(());
        }
        if self.key(text, mark, input)? {
            self.begun = true;
            return Ok(());
        }
        let size = self.size();
        match self.section {
            Section::Clues(axis) => return self.in_block(axis, bare, mark, input),
            Section::Picture(role) if self.pictures.extend(role, bare, size) => {}
            Section::Saved if pictures::is_bits(bare) => {}
            _ => {
                self.section = Section::None;
                if runs::begins(bare) {
                    self.note_stray(mark, input);
                }
            }
        }
        Ok(())
    }

    /// Takes the line if it has a known key.
    fn key(&mut self, text: &str, mark: Mark, input: &Input) -> Result<bool> {
        let (key, value) = key_and_value(text);
        let (bare, value_mark) = (text::uncommented(value), mark.plus(text.len() - value.len()));
        if let Some(index) = self.axes.iter().position(|axis| key == axis.block_key || key == axis.size_key) {
            let axis = &mut self.axes[index];
            if key == axis.block_key && bare.is_empty() {
                axis.open_block(mark)?;
                self.section = Section::Clues(index);
            } else if key == axis.size_key || runs::begins(bare) {
                axis.set_size(bare).map_err(|error| input.place(value_mark, error))?;
                self.section = Section::None;
            } else {
                return Ok(false);
            }
            return Ok(true);
        }
        if let Some(credit) = CREDITS.into_iter().find(|credit| *credit == key) {
            self.credits.retain(|(earlier, _)| *earlier != credit);
            self.credits.push((credit, text::string(value)));
        }
        match &key[..] {
            "title" => {}
            "color" | "colour" => self.colours.declare(value, value_mark, input),
            "goal" => self.begin_picture(Role::Goal, value, mark)?,
            // A remark may begin with this word too.
            "given"
                if bare.is_empty()
                    || bare.contains('?')
                    || pictures::is_bits(bare)
                    || is_one_string(bare) =>
            {
                self.begin_picture(Role::Given, value, mark)?;
            }
            "saved" => self.section = Section::Saved,
            _ => return Ok(false),
        }
        self.leave_finished_block();
        Ok(true)
    }

    fn begin_picture(&mut self, role: Role, value: &str, mark: Mark) -> Result<()> {
        let is_closed = value.matches('"').count() > 1;
        self.section = if is_closed { Section::None } else { Section::Picture(role) };
        self.pictures.begin(role, value, mark)
    }

    fn in_block(&mut self, axis: usize, text: &str, mark: Mark, input: &Input) -> Result<()> {
        let Some(block) = &mut self.axes[axis].block else { return Ok(()) };
        if self.blot.is_none() && !block.is_full() && runs::has_blot(text) {
            self.blot = Some(input.place(mark, source::blotted("`?`")));
        }
        if !runs::begins(text) && !runs::is_blank(text) {
            self.colours.see_label(text, mark);
            block.skip(text, mark, input);
            if text.starts_with(char::is_alphabetic) {
                self.leave_finished_block();
            }
        } else if block.may_end() && runs::has_words(text) {
            if !block.is_full() {
                self.colours.see_words(text, mark);
            }
            self.note_stray(mark, input);
        } else {
            match runs::read(text, mark, input, &mut self.colours) {
                Ok(clue) => {
                    // After the last clue of a black-and-white puzzle, a line such as `3D` is a remark.
                    let has_letters = clue.iter().any(|run| run.colour.is_alphabetic());
                    if !block.is_full() || !has_letters || self.colours.has_letters {
                        self.colours.has_letters |= has_letters;
                        block.push(clue)?;
                    }
                }
                Err(_) if block.is_full() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// A key may stand among the clues, so it ends a block only if that has lines enough.
    fn leave_finished_block(&mut self) {
        if let Section::Clues(axis) = self.section
            && self.axes[axis].block.as_ref().is_some_and(Block::may_end)
        {
            self.section = Section::None;
        }
    }

    fn close(&mut self, section: Section, input: &Input) {
        if let Section::Clues(axis) = section
            && let Some(block) = &mut self.axes[axis].block
        {
            block.close(input);
        }
    }

    fn note_stray(&mut self, mark: Mark, input: &Input) {
        self.stray.get_or_insert_with(|| {
            let error = Error::new("this clue is outside the `rows` and `columns` blocks")
                .help("put a line `rows` or `columns` before the clues, and give each as many as its size");
            input.place(mark, error)
        });
    }

    fn finish(mut self, input: &Input) -> Result<Puzzle> {
        self.close(self.section, input);
        self.colours.check(input)?;
        let is_picture = self.pictures.has_goal() && self.axes.iter().all(|axis| axis.block.is_none());
        let mut puzzle = if is_picture && self.stray.is_none() {
            self.pictures.puzzle(self.size(), input)?
        } else {
            let mut puzzle =
                clues(self.axes, self.stray).map_err(|error| self.blot.clone().unwrap_or(error))?;
            if let Some(blot) = self.blot.filter(|_| !totals_agree(&puzzle)) {
                return Err(blot);
            }
            self.colours.drop_undeclared_signs(&mut puzzle);
            puzzle
        };
        self.pictures.finish(&mut puzzle, input)?;
        self.colours.paint(&mut puzzle)?;
        puzzle.credits = self.credits;
        Ok(if is_picture { puzzle.plain_if_one_colour() } else { puzzle })
    }
}

fn clues(axes: [Axis; 2], stray: Option<Error>) -> Result<Puzzle> {
    let [rows, columns] = axes.map(|axis| axis.finish(stray.as_ref()));
    let ((rows, rows_doubt), (columns, columns_doubt)) = (rows?, columns?);
    let puzzle = Puzzle::new(rows, columns);
    // A blank or ignored line may hide a missing clue. The totals tell whether it does.
    match stray.or(rows_doubt).or(columns_doubt) {
        Some(doubt) if !totals_agree(&puzzle) => Err(doubt),
        _ => Ok(puzzle),
    }
}

fn totals_agree(puzzle: &Puzzle) -> bool {
    total(puzzle.rows.iter().flatten()) == total(puzzle.columns.iter().flatten())
}

fn is_one_string(value: &str) -> bool {
    value.starts_with('"') && !value.contains(char::is_whitespace)
}

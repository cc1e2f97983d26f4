//! The `.non` format, in both Steve Simpson's dialect and that of nonogram-db.

use engine::{Error, Input, Mark, Result};

use super::puzzle::{MOST_LINES, Puzzle, check_clue};

/// The rows or the columns, as far as they have been read.
struct Axis {
    block_key: &'static str,
    size_key: &'static str,
    size: Option<usize>,
    clues: Option<Vec<Vec<usize>>>,
    /// Set if the clues are complete only thanks to blank lines at their end.
    doubt: Option<Error>,
}

/// Reads a puzzle up to a line of `=` or the end of the file. A `goal` is skipped like any unknown key.
pub(super) fn read(input: &mut Input) -> Result<Option<Puzzle>> {
    let mut axes = [("rows", "height"), ("columns", "width")].map(|(block_key, size_key)| Axis {
        block_key,
        size_key,
        size: None,
        clues: None,
        doubt: None,
    });
    let mut start = None;
    while let Some(line) = input.line()?.map(str::to_owned) {
        let text = line.trim();
        match (text.starts_with("===="), start) {
            (true, Some(_)) => break,
            (false, _) if !text.is_empty() => start = start.or(Some(input.mark())),
            _ => continue,
        }
        if text.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(Error::new("this clue is outside the `rows` and `columns` blocks")
                .help("put a line `rows` or `columns` before the clues, and no other key among them"));
        }
        let (key, value) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let (key, value) = (key.to_ascii_lowercase(), value.trim_start());
        let value_mark = input.mark().plus(line.trim_end().len() - value.len());
        match axes.iter_mut().find(|axis| key == axis.block_key || key == axis.size_key) {
            Some(axis) if key == axis.block_key && value.is_empty() => axis.read_block(input)?,
            Some(axis) => axis.set_size(value).map_err(|error| input.place(value_mark, error))?,
            None if key == "title" => {
                input.name_case(html_escape::decode_html_entities(value.trim_matches('"')))
            }
            None => {}
        }
    }
    start.map(|start| finish(axes).map_err(|error| input.place(start, error))).transpose()
}

fn finish([mut rows, mut columns]: [Axis; 2]) -> Result<Puzzle> {
    let puzzle = Puzzle { rows: rows.take_clues()?, columns: columns.take_clues()? };
    let total = |clues: &[Vec<usize>]| clues.iter().flatten().map(|&length| length as u128).sum::<u128>();
    // A blank line after a block may be an empty last line, or hide a missing one. The totals tell which.
    match rows.doubt.or(columns.doubt) {
        Some(missing) if total(&puzzle.rows) != total(&puzzle.columns) => Err(missing),
        _ => Ok(puzzle),
    }
}

impl Axis {
    fn set_size(&mut self, value: &str) -> Result<()> {
        let (key, mut words) = (self.size_key, Input::from_text(value));
        let size = words.int(&format!("the {key}"), 1..=MOST_LINES as i64)? as usize;
        if !words.at_end()? {
            return Err(Error::new(format_args!("the {key} must be one number")));
        }
        match self.size.replace(size) {
            Some(earlier) if earlier != size => Err(repeated(key)),
            _ => Ok(()),
        }
    }

    /// Blank lines are skipped if the other lines are enough, and otherwise stand for empty clues.
    fn read_block(&mut self, input: &mut Input) -> Result<()> {
        let (block, key, start) = (self.block_key, self.size_key, input.mark());
        if self.clues.is_some() {
            return Err(repeated(block));
        }
        let size = self.size.ok_or_else(|| {
            Error::new(format_args!("`{block}` comes before the {key} is known"))
                .help(format_args!("put a line such as `{key} 10` before it"))
        })?;
        let miscount = |found: &str| {
            Error::new(format_args!("the {key} is {size}, but `{block}` has {found}"))
                .help("give each line one clue, and write 0 for a line with no runs")
        };
        let (mut written, mut with_blanks, mut reach) = (Vec::new(), Vec::new(), 0);
        while let Some(clue) = next_clue(input)? {
            if with_blanks.len() <= size {
                with_blanks.push(clue.clone());
            }
            if !clue.is_empty() {
                if written.len() == size {
                    return Err(miscount("more clues"));
                }
                written.push(clue);
                reach = with_blanks.len();
            }
        }
        if written.len() < size {
            let missing = input.place(start, miscount(&format!("clues for only {}", written.len())));
            if !(reach..=with_blanks.len()).contains(&size) {
                return Err(missing);
            }
            self.doubt = (reach < size).then_some(missing);
            with_blanks.truncate(size);
            written = with_blanks;
        }
        self.clues = Some(written);
        Ok(())
    }

    fn take_clues(&mut self) -> Result<Vec<Vec<usize>>> {
        self.clues.take().ok_or_else(|| {
            Error::new(format_args!("this puzzle has no `{}` block", self.block_key))
                .help("a .non puzzle has `width` and `height`, then `rows` and `columns`, each followed by its clues")
        })
    }
}

fn repeated(key: &str) -> Error {
    Error::new(format_args!("`{key}` is given twice")).help("put a line `====` between two puzzles")
}

/// The numbers on the next line, unless it ends the block.
fn next_clue(input: &mut Input) -> Result<Option<Vec<usize>>> {
    let line = loop {
        match input.line()? {
            Some(comment) if comment.trim_start().starts_with('#') => {}
            Some(line) => break line.to_owned(),
            None => return Ok(None),
        }
    };
    if line.trim_start().starts_with(|first: char| first.is_alphabetic() || first == '=') {
        input.unread_line();
        return Ok(None);
    }
    let (mut clue, mut marks, mut mark): (_, Vec<Mark>, _) = (Vec::new(), Vec::new(), input.mark());
    for word in line.split([',', ' ', '\t']) {
        if !word.is_empty() {
            clue.push(length(word).map_err(|error| input.place(mark, error))?);
            marks.push(mark);
        }
        mark = mark.plus(word.len() + 1);
    }
    check_clue(&clue).map_err(|(run, error)| input.place(marks[run], error))?;
    Ok(Some(clue))
}

fn length(word: &str) -> Result<usize> {
    let colour = word.trim_start_matches(|digit: char| digit.is_ascii_digit());
    if colour.len() < word.len() && colour.starts_with(char::is_alphabetic) {
        return Err(Error::new("this is a colour puzzle: a letter follows the length of a run")
            .help("only black-and-white nonograms can be solved"));
    }
    let length = Input::from_text(word).int("the length of a run", 0..=u32::MAX.into());
    Ok(length.map_err(|error| error.help("write whole numbers with commas or spaces between them"))? as usize)
}

pub(super) fn write(puzzle: &Puzzle) -> String {
    let block = |clues: &[Vec<usize>]| -> String {
        let line = |clue: &Vec<usize>| clue.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        clues.iter().map(|clue| if clue.is_empty() { "0\n".into() } else { line(clue) + "\n" }).collect()
    };
    let (width, height) = (puzzle.width(), puzzle.height());
    format!(
        "width {width}\nheight {height}\n\nrows\n{}\ncolumns\n{}",
        block(&puzzle.rows),
        block(&puzzle.columns)
    )
}

//! Every pair of lines on a small board, straight from the problem's statement.

use std::collections::BTreeSet;

use engine::Random;

pub type Board = Vec<Vec<i64>>;
/// Left, down, right and up.
pub type Sums = [i64; 4];

pub const REGIONS: [&str; 4] = ["left", "down", "right", "up"];

pub fn board(random: &mut Random, side: usize, most: i64) -> Board {
    (0..side).map(|_| (0..side).map(|_| random.range(-most..=most)).collect()).collect()
}

/// Every word of `side` steps `R` and `side` vertical ones.
fn words(side: usize, vertical: char) -> Vec<String> {
    let masks = (0u32..1 << (2 * side)).filter(|mask| mask.count_ones() as usize == side);
    masks
        .map(|mask| (0..2 * side).map(|at| if mask >> at & 1 == 1 { 'R' } else { vertical }).collect())
        .collect()
}

/// The points, as row and column, that a line visits from the left wall, `row` rows down.
pub fn points(word: &str, mut row: usize) -> Vec<(usize, usize)> {
    let (mut points, mut column) = (vec![(row, 0)], 0);
    for step in word.chars() {
        match step {
            'R' => column += 1,
            'D' => row += 1,
            _ => row -= 1,
        }
        points.push((row, column));
    }
    points
}

/// The regions' sums, found column by column from the height at which each line passes.
pub fn sums(board: &Board, falling: &str, rising: &str) -> Sums {
    let heights = |word, start| -> Vec<usize> {
        points(word, start).windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0).collect()
    };
    let (falling, rising, mut sums) = (heights(falling, 0), heights(rising, board.len()), [0; 4]);
    assert_eq!((falling.len(), rising.len()), (board.len(), board.len()));
    for (row, cells) in board.iter().enumerate() {
        for (column, cell) in cells.iter().enumerate() {
            let below = (row >= falling[column], row >= rising[column]);
            let regions = [(true, false), (true, true), (false, true), (false, false)];
            sums[regions.iter().position(|&region| region == below).unwrap()] += cell;
        }
    }
    sums
}

/// All the sums that lines can give, each with every point at which such lines meet.
pub fn divisions(board: &Board) -> BTreeSet<(Sums, (usize, usize))> {
    let mut found = BTreeSet::new();
    for falling in words(board.len(), 'D') {
        let visited = points(&falling, 0);
        for rising in words(board.len(), 'U') {
            let shared = points(&rising, board.len()).into_iter().filter(|point| visited.contains(point));
            let sums = sums(board, &falling, &rising);
            found.extend(shared.map(|point| (sums, point)));
        }
    }
    found
}

/// Some sums that lines give, with a little moved between the regions.
pub fn near(random: &mut Random, mut sums: Sums, spread: i64) -> Sums {
    for _ in 0..random.below(3) {
        let amount = random.range(1..=spread);
        sums[random.below(4)] += amount;
        sums[random.below(4)] -= amount;
    }
    sums
}

pub fn case(board: &Board, [left, down, right, up]: Sums) -> String {
    format!("(board: {board:?}, left: {left}, down: {down}, right: {right}, up: {up})")
}

pub fn spec(most: i64, cases: &[(&Board, Sums)]) -> String {
    let cases: String = cases.iter().map(|&(board, sums)| case(board, sums) + ",\n").collect();
    format!("(problem: \"polylines\", rules: (values: (-{most}, {most})), cases: [\n{cases}])")
}

pub fn native(cases: &[(&Board, Sums)]) -> String {
    let line = |numbers: &[i64]| numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(" ") + "\n";
    let case = |(board, sums): &(&Board, Sums)| {
        format!("{} {}{}", board.len(), line(sums), board.iter().map(|row| line(row)).collect::<String>())
    };
    format!("{}\n{}", cases.len(), cases.iter().map(case).collect::<String>())
}

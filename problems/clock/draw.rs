//! Clock faces for a terminal and for a report.

use engine::Figure;

use super::bus::Sighting;
use super::face::{Display, Face, segments, time_name};

const FACES_ACROSS: usize = 4;
const MOST_FIGURES: usize = 200;

/// The faces of a timeline, a few across. With colour, segments that the look could not see are dimmed.
pub fn faces(display: &Display, sightings: &[Sighting], times: &[i64], color: bool) -> String {
    let face = |(sighting, &time): (&Sighting, &i64)| {
        let shown = Face { lit: display.shows(time as usize), dark: !0 };
        let mut cells = vec![vec![" ".to_string(); 16]; 5];
        for (index, (digit, letter)) in
            segments().enumerate().filter(|(index, _)| shown.lit >> index & 1 == 1)
        {
            let ((column, row), mark) = (position(letter), shown.mark(index));
            let shade = if sighting.face.mark(index) == '?' { 2 } else { 91 };
            cells[row][digit * 4 + column] =
                if color { format!("\x1b[{shade}m{mark}\x1b[0m") } else { mark.into() };
        }
        cells[2][7] = ":".into();
        let lines = cells.iter().map(|row| row.concat());
        lines.chain([format!("{:^16}", time_name(time as usize))]).collect::<Vec<_>>()
    };
    let faces: Vec<_> = sightings.iter().zip(times).map(face).collect();
    let lines = faces.chunks(FACES_ACROSS).flat_map(|faces| {
        (0..6).map(move |line| faces.iter().map(|face| &*face[line]).collect::<Vec<_>>().join("    "))
    });
    lines.map(|line| line.trim_end().to_string()).collect::<Vec<_>>().join("\n")
}

/// The column and row of a segment in a digit of three by five.
fn position(letter: char) -> (usize, usize) {
    [(1, 0), (2, 1), (2, 3), (1, 4), (0, 3), (0, 1), (1, 2)][letter as usize - 'a' as usize]
}

/// A face for each look, as it was seen.
pub fn figures(sightings: &[Sighting], times: Option<&[i64]>) -> Vec<Figure> {
    const PANEL: u32 = 0x14181f;
    const LIT: u32 = 0xff4d3d;
    const DARK: u32 = 0x232a35;
    const HIDDEN: u32 = 0x7c8696;

    let figure = |(look, sighting): (usize, &Sighting)| {
        let gap = if look == 0 { String::new() } else { format!(", {} min later", sighting.after) };
        let mut figure = Figure::new(format!("look {}{gap}", look + 1), 34, 17);
        figure.scale(5.0).rectangle((0.0, 0.0), (34.0, 14.0), PANEL);
        for (index, (digit, letter)) in segments().enumerate() {
            let (column, row) = position(letter);
            let x = [2.0, 9.0, 19.0, 26.0][digit] + [0.0, 1.0, 4.8][column];
            let y = 1.4 + [0.0, 1.0, 5.1, 6.1, 10.2][row];
            let color = match sighting.face.mark(index) {
                '?' => HIDDEN,
                '.' => DARK,
                _ => LIT,
            };
            figure.rectangle((x, y), if column == 1 { (3.8, 1.0) } else { (1.0, 4.1) }, color);
        }
        figure.rectangle((16.4, 4.4), (1.0, 1.0), LIT).rectangle((16.4, 8.6), (1.0, 1.0), LIT);
        if let Some(times) = times {
            figure.text(
                (17.0, 15.8),
                2.3,
                0x566173,
                &format!("one timeline: {}", time_name(times[look] as usize)),
            );
        }
        figure
    };
    let part = match sightings.len() {
        all if all > MOST_FIGURES => format!(" These are the first {MOST_FIGURES} of {all} looks."),
        _ => String::new(),
    };
    let note = Figure::note(format!("Red segments are lit, and grey ones hidden.{part}"));
    sightings.iter().enumerate().take(MOST_FIGURES).map(figure).chain([note]).collect()
}

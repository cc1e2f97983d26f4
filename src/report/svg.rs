//! Figures as an SVG file.

use std::fmt::Write;

use super::markup::escaped;
use super::shapes::{element, is_seen, painted};
use crate::plugin::figure::{Figure, wrapped};

/// In pixels: the room around each figure, the height of a title's line, and the width allowed for its letters.
const BORDER: f64 = 12.0;
const HEADING: f64 = 22.0;
const LETTER: f64 = 7.5;
/// The letters in a line of a title.
const LONGEST_HEADING: usize = 70;

/// The figures, one below the other. `states` are those of the solution to be shown.
pub(crate) fn file(title: &str, figures: &[Figure], states: Option<&[usize]>) -> String {
    let (mut body, mut right, mut bottom) = (String::new(), 0.0f64, BORDER);
    for figure in figures {
        let title = Vec::from_iter(figure.title.chars());
        for line in wrapped(&title, LONGEST_HEADING).into_iter().filter(|line| !line.is_empty()) {
            let (y, text) = (bottom + 14.0, escaped(&String::from_iter(line)));
            let _ = writeln!(body, r#"<text x="{BORDER}" y="{y:.1}" font-size="14">{text}</text>"#);
            (right, bottom) = (right.max(LETTER * line.len() as f64), bottom + HEADING);
        }
        let (((x, y), (width, height)), scale) = (figure.frame(), figure.scale);
        let _ = writeln!(
            body,
            r#"<g transform="translate({:.2} {:.2}) scale({scale})">"#,
            BORDER - x * scale,
            bottom - y * scale
        );
        for ink in painted(figure, states).iter().chain(&figure.shapes).filter(|ink| is_seen(ink, states)) {
            let _ = writeln!(body, "{}", element(ink, scale));
        }
        body.push_str("</g>\n");
        (right, bottom) = (right.max(width * scale), bottom + height * scale + BORDER);
    }
    let (width, height) = ((right + 2.0 * BORDER).ceil(), bottom.ceil());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"Helvetica, Arial, sans-serif\">\n<title>{}</title>\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#ffffff\"/>\n{body}</svg>\n",
        escaped(title)
    )
}

//! A figure's cells and shapes as SVG elements.

use super::markup::escaped;
use crate::plugin::figure::{Anchor, Figure, Ink, Showing, Stroke};

/// Whether a shape belongs in the solution with these states or, without one, in the blank figure.
pub(super) fn is_seen(ink: &Ink, solution: Option<&[usize]>) -> bool {
    match (&ink.showing, solution) {
        (Showing::Always, _) | (Showing::InSolution, Some(_)) => true,
        (Showing::Among { variable, states }, Some(own)) => {
            own.get(*variable).is_some_and(|it| states.contains(it))
        }
        (_, None) => false,
    }
}

/// Each cell's index in the palette.
pub(super) fn tones(figure: &Figure, solution: Option<&[usize]>) -> Vec<usize> {
    match solution.filter(|_| figure.replayed) {
        Some(states) => states.to_vec(),
        None => figure.cells.bytes().map(|tone| usize::from(tone - b'a')).collect(),
    }
}

/// The cells as rectangles, one for each run of a colour in a row.
pub(super) fn painted(figure: &Figure, solution: Option<&[usize]>) -> Vec<Ink> {
    let tones = tones(figure, solution);
    let mut inks = Vec::new();
    for (y, row) in tones.chunks(figure.size.0.max(1)).take(figure.size.1).enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            if let Some(&color) = figure.palette.get(run[0]).filter(|&&it| it != 0xffffff) {
                let stroke =
                    Stroke::Rectangle { corner: (x as f64, y as f64), size: (run.len() as f64, 1.0) };
                inks.push(Ink { stroke, color, showing: Showing::Always });
            }
            x += run.len();
        }
    }
    inks
}

/// `magnified` is how much its lines will be thickened.
pub(super) fn element(Ink { stroke, color, .. }: &Ink, magnified: f64) -> String {
    match stroke {
        Stroke::Rectangle { corner: (x, y), size: (width, height) } => format!(
            r##"<rect x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}" fill="#{color:06x}" shape-rendering="crispEdges"/>"##
        ),
        Stroke::Disc { centre: (x, y), radius } => {
            format!(r##"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.3}" fill="#{color:06x}"/>"##)
        }
        Stroke::Line { points, pixels, is_dashed } => {
            let points: String = points.iter().map(|(x, y)| format!("{x:.2},{y:.2} ")).collect();
            let dashes = if *is_dashed {
                format!(r#" stroke-dasharray="{:.4}""#, 3.0 / magnified)
            } else {
                String::new()
            };
            format!(
                r##"<polyline points="{points}" fill="none" stroke="#{color:06x}" stroke-width="{:.4}" stroke-linecap="round" stroke-linejoin="round"{dashes}/>"##,
                pixels / magnified
            )
        }
        // A letter of a monospaced font is 0.6 of its size wide.
        Stroke::Typed { at: (x, y), text } => format!(
            r##"<text transform="translate({x:.2} {y:.2}) scale(0.1041)" y="5.6" font-size="16" font-family="monospace" xml:space="preserve" fill="#{color:06x}">{}</text>"##,
            escaped(text)
        ),
        // Browsers lay out tiny fonts badly, so the text is set large and scaled down.
        Stroke::Text { at: (x, y), anchor, size, text } => format!(
            r##"<text transform="translate({x:.2} {y:.2}) scale({:.4}){}" y="5.6" font-size="16" text-anchor="{}" fill="#{color:06x}">{}</text>"##,
            size / 16.0,
            if *anchor == Anchor::Foot { " rotate(-90)" } else { "" },
            match anchor {
                Anchor::Middle => "middle",
                Anchor::Start | Anchor::Foot => "start",
                Anchor::End => "end",
            },
            escaped(text)
        ),
    }
}

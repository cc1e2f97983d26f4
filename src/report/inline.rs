//! Figures within a page.

use super::markup::{escaped, notes};
use super::shapes::{element, is_seen, painted, tones};
use crate::plugin::figure::{Anchor, Figure, Ink, Showing, Stroke};

/// The pixels of height that text needs to be read with ease.
const LEGIBLE: f64 = 11.0;
/// With more cells than this, a script paints them, as shapes would take too much room.
const MOST_CELLS_AS_SHAPES: usize = 4096;
const INDEX: u32 = 0x6b7785;

/// A figure with the solution that has these states, if there is one.
pub(super) fn still(figure: &Figure, states: Option<&[usize]>) -> String {
    let seen = figure.shapes.iter().filter(|ink| is_seen(ink, states)).map(|ink| element(ink, 1.0));
    let tones = tones(figure, states);
    if tones.len() <= MOST_CELLS_AS_SHAPES {
        let cells = painted(figure, states);
        return framed(
            figure,
            None,
            &String::from_iter(cells.iter().map(|ink| element(ink, 1.0)).chain(seen)),
        );
    }
    let letter =
        |&tone: &usize| u32::try_from(tone).ok().and_then(|it| char::from_u32(it.checked_add('a'.into())?));
    let cells = String::from_iter(tones.iter().map(|tone| letter(tone).unwrap_or('!')));
    framed(figure, Some(&format!("data-cells=\"{cells}\"")), &String::from_iter(seen))
}

/// A figure that a script changes from step to step. Until then it shows the solution that has these states.
pub(super) fn changing(figure: &Figure, states: Option<&[usize]>) -> String {
    let conditional = |ink: &Ink| {
        let condition = match &ink.showing {
            Showing::Always => return element(ink, 1.0),
            Showing::InSolution => String::new(),
            Showing::Among { variable, states } => format!("[{variable},{states:?}]"),
        };
        let style = if is_seen(ink, states) { "" } else { r#" style="display:none""# };
        format!(r#"<g data-when="{condition}"{style}>{}</g>"#, element(ink, 1.0))
    };
    let cells = match figure.replayed {
        true => Some("data-replayed".into()),
        false => (!figure.cells.is_empty()).then(|| format!("data-cells=\"{}\"", figure.cells)),
    };
    framed(figure, cells.as_deref(), &String::from_iter(figure.shapes.iter().map(conditional)))
}

/// `cells` is the attribute that tells a script how to paint the cells, if one has to.
fn framed(figure: &Figure, cells: Option<&str>, shapes: &str) -> String {
    if figure.is_note() {
        return notes(std::slice::from_ref(&figure.title));
    }
    let sizes = figure.shapes.iter().filter_map(|ink| match ink.stroke {
        Stroke::Text { size, .. } => Some(size),
        _ => None,
    });
    let own_size = sizes.reduce(f64::min);
    let index_size = figure.indexes.iter().any(|it| !it.is_empty()).then(|| index_size(figure));
    let least_scale = own_size.or(index_size).map_or(0.0, |size| figure.scale.min(LEGIBLE / size));
    let indexes = indexes(figure);
    let ((x, y), (width, height)) = indexes.frame();
    let (columns, rows) = figure.size;
    let canvas = cells.filter(|_| columns * rows > 0).map_or(String::new(), |cells| {
        let [left, across] = [-x, columns as f64].map(|it| 100.0 * it / width);
        let [top, down] = [-y, rows as f64].map(|it| 100.0 * it / height);
        format!(
            r#"<canvas width="{columns}" height="{rows}" style="left:{left:.3}%;top:{top:.3}%;width:{across:.3}%;height:{down:.3}%" data-palette="{:?}" {cells}></canvas>"#,
            figure.palette
        )
    });
    format!(
        r#"<figure><figcaption>{}</figcaption><div class="frame"><div class="drawing{}" style="width:{:.0}px" data-legible="{:.0}" data-focus="{:.3}">{canvas}<svg viewBox="{x} {y} {width} {height}"><g class="indexes">{}</g>{shapes}</svg></div></div></figure>"#,
        escaped(&figure.title),
        if figure.palette.is_empty() && own_size.is_some() { "" } else { " painted" },
        width * figure.scale,
        width * least_scale,
        (figure.focus - x) / width,
        String::from_iter(indexes.shapes.iter().map(|ink| element(ink, 1.0))),
    )
}

fn index_size(figure: &Figure) -> f64 {
    (LEGIBLE / figure.scale).max(0.3)
}

/// The numbers of a figure's rows and columns, as a figure of the same grid whose margins have room for them.
fn indexes(figure: &Figure) -> Figure {
    let (mut indexes, [top, right, bottom, left]) =
        (Figure::new("", figure.size.0, figure.size.1), figure.margins);
    let ([rows, columns], size) = (&figure.indexes, index_size(figure));
    let width =
        |numbers: &[usize]| numbers.last().map_or(0.0, |last| 0.62 * size * last.to_string().len() as f64);
    for (y, number) in rows.iter().enumerate() {
        indexes.anchored_text((-left - 0.1, y as f64 + 0.5), Anchor::End, size, INDEX, &number.to_string());
    }
    let is_crowded = width(columns) > 0.95;
    for (x, number) in columns.iter().enumerate().filter(|(_, number)| !is_crowded || *number % 5 == 0) {
        indexes.text((x as f64 + 0.5, -top - 0.6 * size), size, INDEX, &number.to_string());
    }
    let above = if columns.is_empty() { 0.0 } else { 1.2 * size };
    let beside = if rows.is_empty() { 0.0 } else { width(rows) + 0.15 };
    indexes.margins([top + above, right, bottom, left + beside]);
    indexes
}

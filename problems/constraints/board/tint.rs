//! Lines, arrows, shades and discs: marks in a colour, beneath the digits.

use engine::{Error, Figure, Result};

use super::Square;

/// A disc that is lighter than this in each of its colours gets an outline.
const LIGHT: u32 = 0xf0;
const OUTLINE: u32 = 0x1f2328;

#[derive(Clone, Default)]
pub(super) struct Tint {
    color: Option<u32>,
    /// For the values from 0. `None` draws nothing.
    colors: Vec<Option<u32>>,
    /// In cells.
    width: Option<f64>,
}

fn color(name: &str) -> Result<u32> {
    let no_color = |_| {
        Error::new(format_args!("`{}` is no colour", engine::lang::excerpt(name)))
            .help("write one such as `lightgrey` or `#c8ccd2`")
    };
    let color::Rgba8 { r, g, b, .. } =
        color::parse_color(name).map_err(no_color)?.to_alpha_color::<color::Srgb>().to_rgba8();
    Ok(u32::from_be_bytes([0, r, g, b]))
}

fn middle((row, column): Square) -> (f64, f64) {
    (column as f64 + 0.5, row as f64 + 0.5)
}

impl Tint {
    pub fn parse(is_allowed: bool, one: Option<String>, each: &[String], width: Option<f64>) -> Result<Self> {
        if !is_allowed && (one.is_some() || !each.is_empty() || width.is_some()) {
            return Err(Error::new(
                "only a `Line`, an `Arrow`, a `Shade` or a `Disc` has a colour and a width",
            ));
        } else if width.is_some_and(|it| !(it > 0.0 && it <= 1.0)) {
            return Err(Error::new("a width is in cells, above 0 and at most 1").within("width"));
        }
        let colors = each
            .iter()
            .map(|name| (!name.is_empty()).then(|| color(name)).transpose())
            .collect::<Result<_>>();
        Ok(Self {
            color: one.as_deref().map(color).transpose().map_err(|it| it.within("color"))?,
            colors: colors.map_err(|it| it.within("colors"))?,
            width,
        })
    }

    /// `None` if the value is not drawn.
    pub fn color(&self, value: i64, usual: u32) -> Option<u32> {
        let listed = usize::try_from(value).ok().and_then(|it| self.colors.get(it));
        listed.copied().unwrap_or_else(|| (value != 0).then(|| self.color.unwrap_or(usual)))
    }

    pub fn shade(&self, at: Square, color: u32, figure: &mut Figure) {
        let (side, (x, y)) = (self.width.unwrap_or(1.0), middle(at));
        figure.rectangle((x - side / 2.0, y - side / 2.0), (side, side), color);
    }

    pub fn disc(&self, at: Square, color: u32, figure: &mut Figure) {
        let radius = self.width.unwrap_or(0.72) / 2.0;
        match color.to_be_bytes()[1..].iter().all(|&part| u32::from(part) >= LIGHT) {
            true => figure.disc(middle(at), radius, OUTLINE).disc(
                middle(at),
                (radius - 0.04).max(radius / 2.0),
                color,
            ),
            false => figure.disc(middle(at), radius, color),
        };
    }

    /// `pixels` are those of a cell.
    pub fn line(&self, path: &[Square], (color, pixels): (u32, f64), figure: &mut Figure) {
        figure.line(
            path.iter().chain(&path[..usize::from(path.len() == 1)]).copied().map(middle),
            self.width.unwrap_or(0.3) * pixels,
            color,
        );
    }

    /// It leaves a ring round its first cell, and has its head in its last.
    pub fn arrow(&self, path: &[Square], (color, pixels): (u32, f64), figure: &mut Figure) {
        const RING: f64 = 0.4;
        let (mut points, width) =
            (Vec::from_iter(path.iter().copied().map(middle)), self.width.unwrap_or(0.05) * pixels);
        points.dedup();
        let (centre, turn) = (points[0], |step: u8| f64::from(step) / 32.0 * std::f64::consts::TAU);
        figure.line(
            (0..=32).map(|step| (centre.0 + RING * turn(step).cos(), centre.1 + RING * turn(step).sin())),
            width,
            color,
        );
        let way = |from: (f64, f64), to: (f64, f64)| {
            [to.0 - from.0, to.1 - from.1].map(|it| it / (to.0 - from.0).hypot(to.1 - from.1))
        };
        if let ([first, second, ..], [.., before, last]) = (&points[..], &points[..]) {
            let (out, [x, y]) = (way(*first, *second), way(*before, *last).map(|it| 0.16 * it));
            let tip = (last.0 + x, last.1 + y);
            let shaft = [(centre.0 + RING * out[0], centre.1 + RING * out[1])]
                .into_iter()
                .chain(points[1..].iter().copied());
            figure.line(shaft.chain([tip]), width, color).line(
                [(last.0 - y, last.1 + x), tip, (last.0 + y, last.1 - x)],
                width,
                color,
            );
        }
    }
}

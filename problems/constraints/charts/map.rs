//! A map: places at their coordinates, and the arcs that a plan takes between them.

use engine::lang::{Checker, Datum, Expr, Field, Node, Scalar, Scope, Written};
use engine::{Anchor, Budget, Error, Figure, Result};
use serde::Deserialize;

use super::ink::{FAINT, INK, LETTER, LINES, MOST_MARKS, Reader, widest};

/// The longer side.
const SIDE: f64 = 640.0;

/// The `map` of a `show`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MapRules {
    x: Option<Written>,
    y: Option<Written>,
    /// A pair for each place, instead of those two.
    coordinates: Option<Written>,
    arcs: Written,
    #[serde(alias = "label")]
    labels: Option<Written>,
}

/// The same, parsed or checked.
pub struct Map<T> {
    /// Both axes, or the pairs.
    coordinates: Vec<T>,
    /// A square of bools, or the next of each place.
    arcs: T,
    labels: Option<T>,
}

impl MapRules {
    pub fn parse(self, field: &Field) -> Result<Map<Node>> {
        let coordinates = match (self.x, self.y, self.coordinates) {
            (Some(x), Some(y), None) => {
                vec![field.inner("x").expression(&x)?, field.inner("y").expression(&y)?]
            }
            (None, None, Some(pairs)) => vec![field.inner("coordinates").expression(&pairs)?],
            _ => {
                return Err(Error::new("a map needs `x` and `y`, or else `coordinates`")
                    .within("map")
                    .within("show"));
            }
        };
        let labels = self.labels.map(|it| field.inner("labels").expression(&it)).transpose()?;
        Ok(Map { coordinates, arcs: field.inner("arcs").expression(&self.arcs)?, labels })
    }
}

impl Map<Node> {
    pub fn check(&self, checker: &mut Checker) -> Result<Map<Expr>> {
        let arcs = checker.check(&self.arcs)?;
        let places = match (&arcs.ty.scalar, &arcs.ty.lengths[..]) {
            (Scalar::Bool, &[places, across]) if places == across => places,
            (Scalar::Int | Scalar::Row(_), &[places]) => places,
            _ => {
                return Err(self
                    .arcs
                    .start()
                    .error("expected a square array of bools, or the next of each place"));
            }
        };
        let mut shaped = |node: &Node, lengths: &[usize], what: &str, suits: fn(&Scalar) -> bool| {
            let expr = checker.check(node)?;
            let fits = suits(&expr.ty.scalar)
                && (expr.ty.lengths == lengths || expr.ty.is_ragged() || arcs.ty.is_ragged());
            fits.then_some(expr).ok_or_else(|| {
                node.start().error(format_args!("expected {what} for each of the places that the arcs join"))
            })
        };
        let (lengths, what) = if self.coordinates.len() == 1 {
            (&[places, 2][..], "a pair of numbers")
        } else {
            (&[places][..], "a number")
        };
        let is_number = |it: &Scalar| matches!(it, Scalar::Int | Scalar::Decimal(_) | Scalar::Real);
        let coordinates =
            self.coordinates.iter().map(|it| shaped(it, lengths, what, is_number)).collect::<Result<_>>()?;
        let labels = self.labels.as_ref().map(|it| shaped(it, &[places], "a label", |_| true)).transpose()?;
        Ok(Map { coordinates, arcs, labels })
    }
}

impl Map<Expr> {
    pub fn figure(&self, scope: &Scope, state: &[Datum]) -> Figure {
        let why_not = || {
            format!(
                "The map is not drawn: it must have 1 to {MOST_MARKS} places, and a value in each field for each."
            )
        };
        self.draw(&Reader { scope, state, budget: Budget::brief() })
            .unwrap_or_else(|| Figure::note(why_not()))
    }

    fn points(&self, reader: &Reader) -> Option<Vec<(f64, f64)>> {
        let numbers = |expr: &Expr| {
            let scale = 10f64.powi(expr.ty.scalar.places().into());
            Some(Vec::from_iter(reader.scalars(expr)?.iter().map(|it| it.real() / scale)))
        };
        Some(match &self.coordinates[..] {
            [x, y] => numbers(x)?.into_iter().zip(numbers(y)?).collect(),
            pairs => numbers(&pairs[0])?.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect(),
        })
    }

    /// For each place, those that it leads to.
    fn exits(&self, reader: &Reader, places: usize) -> Option<Vec<Vec<usize>>> {
        let (arcs, is_square) = (reader.scalars(&self.arcs)?, self.arcs.ty.scalar == Scalar::Bool);
        let exits = |from: usize| match is_square {
            true => (0..places).filter(|&to| to != from && arcs[from * places + to].int() != 0).collect(),
            false => {
                Vec::from_iter(usize::try_from(arcs[from].int()).ok().filter(|&to| to != from && to < places))
            }
        };
        (arcs.len() == if is_square { places * places } else { places })
            .then(|| (0..places).map(exits).collect())
    }

    fn draw(&self, reader: &Reader) -> Option<Figure> {
        let points = self.points(reader).filter(|it| (1..=MOST_MARKS).contains(&it.len()))?;
        let mut exits = self.exits(reader, points.len())?;
        let labels = reader.labels(self.labels.as_ref(), &self.arcs, points.len())?;
        let ends = |of: fn(&(f64, f64)) -> f64| {
            points.iter().map(of).fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)))
        };
        let ((left, right), (bottom, top)) = (ends(|it| it.0), ends(|it| it.1));
        let zoom = Some(SIDE / (right - left).max(top - bottom)).filter(|it| it.is_finite()).unwrap_or(0.0);
        let at = |place: usize| ((points[place].0 - left) * zoom, (top - points[place].1) * zoom);
        let mut figure = Figure::new(
            "The routes",
            ((right - left) * zoom) as usize + 1,
            ((top - bottom) * zoom) as usize + 1,
        );
        figure.scale(1.0).margins([2.0 * LETTER, widest(&labels) + LETTER, LETTER, LETTER]);

        // Each route has a colour, from a depot until it is back.
        let degrees = Vec::from_iter(exits.iter().map(Vec::len));
        let (mut order, mut colors) = (Vec::from_iter(0..points.len()), LINES.into_iter().cycle());
        order.sort_by_key(|&place| degrees[place] < 2);
        for first in order {
            while !exits[first].is_empty() {
                let (mut from, color) = (first, colors.next()?);
                while let Some(to) = exits[from].pop() {
                    arrow(&mut figure, [at(from), at(to)], color);
                    from = to;
                    if degrees[to] > 1 {
                        break;
                    }
                }
            }
        }
        for (place, label) in labels.iter().enumerate() {
            let (x, y) = at(place);
            match degrees[place] {
                0 | 1 => figure.disc((x, y), 3.5, if degrees[place] == 0 { 0xaab1bb } else { INK }),
                _ => figure.rectangle((x - 5.0, y - 5.0), (10.0, 10.0), INK),
            };
            figure.anchored_text((x + 5.0, y - 9.0), Anchor::Start, LETTER, FAINT, label);
        }
        Some(figure)
    }
}

/// A line, with a head at its middle if it is long enough for one.
fn arrow(figure: &mut Figure, [from, to]: [(f64, f64); 2], color: u32) {
    let (across, down) = (to.0 - from.0, to.1 - from.1);
    figure.line([from, to], 1.8, color);
    if let Some(length) = Some(across.hypot(down)).filter(|&length| length > 20.0) {
        let (tip, (x, y)) =
            ((from.0 + across / 2.0, from.1 + down / 2.0), (across / length * 3.5, down / length * 3.5));
        figure.line(
            [(tip.0 - 2.0 * x - y, tip.1 - 2.0 * y + x), tip, (tip.0 - 2.0 * x + y, tip.1 - 2.0 * y - x)],
            1.8,
            color,
        );
    }
}

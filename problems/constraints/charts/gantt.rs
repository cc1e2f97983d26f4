//! A Gantt chart: a bar for each task, in its lane.

use std::collections::BTreeMap;

use engine::lang::{Checker, Datum, Expr, Field, Node, Scalar, Scope, Written};
use engine::{Anchor, Budget, Figure, Result};
use serde::Deserialize;

use super::ink::{FAINT, FILLS, INK, LETTER, MOST_MARKS, RULE, Reader, widest, width};

const WIDTH: f64 = 900.0;
const ROW: f64 = 24.0;

/// The `gantt` of a `show`. Each field has a value for each task.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GanttRules {
    #[serde(alias = "start")]
    starts: Written,
    #[serde(alias = "length")]
    lengths: Written,
    #[serde(alias = "lane")]
    lanes: Option<Written>,
    #[serde(alias = "label")]
    labels: Option<Written>,
    present: Option<Written>,
}

/// The same, parsed or checked.
pub struct Gantt<T> {
    starts: T,
    lengths: T,
    lanes: Option<T>,
    labels: Option<T>,
    present: Option<T>,
}

struct Bar {
    start: i128,
    end: i128,
    label: String,
}

impl GanttRules {
    pub fn parse(self, field: &Field) -> Result<Gantt<Node>> {
        let optional =
            |name, text: Option<Written>| text.map(|it| field.inner(name).expression(&it)).transpose();
        Ok(Gantt {
            starts: field.inner("starts").expression(&self.starts)?,
            lengths: field.inner("lengths").expression(&self.lengths)?,
            lanes: optional("lanes", self.lanes)?,
            labels: optional("labels", self.labels)?,
            present: optional("present", self.present)?,
        })
    }
}

impl Gantt<Node> {
    pub fn check(&self, checker: &mut Checker) -> Result<Gantt<Expr>> {
        let mut tasks = None;
        let mut column = |node: &Node, wanted: &str, suits: fn(&Scalar) -> bool| {
            let expr = checker.check(node)?;
            let count = (!expr.ty.is_ragged()).then(|| expr.ty.cells());
            match count.zip(tasks) {
                _ if !expr.ty.is_array() || !suits(&expr.ty.scalar) && expr.ty.scalar != Scalar::Never => {
                    Err(node
                        .start()
                        .error(format_args!("expected an array of {wanted}, with one for each task")))
                }
                Some((count, tasks)) if count != tasks => Err(node
                    .start()
                    .error(format_args!("expected a value for each of {tasks} tasks, found {count}"))),
                _ => Ok((tasks = tasks.or(count), expr).1),
            }
        };
        let mut starts = column(&self.starts, "numbers or dates", |it| {
            matches!(it, Scalar::Int | Scalar::Decimal(_) | Scalar::Date)
        })?;
        let mut lengths =
            column(&self.lengths, "numbers", |it| matches!(it, Scalar::Int | Scalar::Decimal(_)))?;
        let present =
            self.present.as_ref().map(|it| column(it, "bools", |it| *it == Scalar::Bool)).transpose()?;
        let [lanes, labels] = [&self.lanes, &self.labels].map(|node| {
            node.as_ref()
                .map(|it| column(it, "names or integers", |it| !matches!(it, Scalar::Set | Scalar::Real)))
                .transpose()
        });
        if starts.ty.scalar == Scalar::Date && lengths.ty.scalar.places() > 0 {
            return Err(self.lengths.start().error("a task that starts on a date lasts whole days"));
        }
        checker.align(vec![&mut starts, &mut lengths])?;
        Ok(Gantt { starts, lengths, lanes: lanes?, labels: labels?, present })
    }
}

impl Gantt<Expr> {
    pub fn figure(&self, scope: &Scope, state: &[Datum]) -> Figure {
        let reader = &Reader { scope, state, budget: Budget::brief() };
        let why_not = || {
            format!(
                "The Gantt chart is not drawn: it must have 1 to {MOST_MARKS} tasks, and a value in each field for each."
            )
        };
        self.lanes(reader).map_or_else(|| Figure::note(why_not()), |lanes| self.draw(lanes, reader))
    }

    /// Each lane's name, and its bars in rows, so that those which overlap stand below each other.
    fn lanes(&self, reader: &Reader) -> Option<Vec<(String, Vec<Vec<Bar>>)>> {
        let starts = reader.scalars(&self.starts).filter(|it| it.len() <= MOST_MARKS)?;
        let column = |expr: &Expr| reader.scalars(expr).filter(|it| it.len() == starts.len());
        let optional = |expr: &Option<Expr>| expr.as_ref().map_or(Some(None), |it| column(it).map(Some));
        let (lengths, places, present) =
            (column(&self.lengths)?, optional(&self.lanes)?, optional(&self.present)?);
        let labels = reader.labels(self.labels.as_ref(), &self.starts, starts.len())?;
        let mut tasks = Vec::from_iter(
            (0..starts.len()).filter(|&task| present.as_ref().is_none_or(|it| it[task].int() != 0)),
        );
        tasks.sort_by_key(|&task| starts[task].int());
        let mut lanes = BTreeMap::<i64, (String, Vec<Vec<Bar>>)>::new();
        for task in tasks {
            let (key, name) = match self.lanes.as_ref().zip(places.as_ref()) {
                Some((lanes, places)) => (places[task].int(), reader.word(lanes, &places[task])),
                None => (task as i64, labels[task].clone()),
            };
            let start = i128::from(starts[task].int());
            let bar = Bar {
                start,
                end: start + i128::from(lengths[task].int().max(0)),
                label: labels[task].clone(),
            };
            let rows = &mut lanes.entry(key).or_insert((name, Vec::new())).1;
            match rows.iter_mut().find(|row| row.last().is_some_and(|last| last.end <= start)) {
                Some(row) => row.push(bar),
                None => rows.push(vec![bar]),
            }
        }
        (!lanes.is_empty()).then(|| lanes.into_values().collect())
    }

    fn draw(&self, lanes: Vec<(String, Vec<Vec<Bar>>)>, reader: &Reader) -> Figure {
        let bars = || lanes.iter().flat_map(|lane| lane.1.iter().flatten());
        let (first, last) =
            (bars().map(|it| it.start).min().unwrap_or(0), bars().map(|it| it.end).max().unwrap_or(0));
        let x = |time: i128| (time - first) as f64 / (last - first).max(1) as f64 * WIDTH;
        let height = ROW * lanes.iter().map(|lane| lane.1.len()).sum::<usize>() as f64;
        let mut figure = Figure::new("The schedule", WIDTH as usize, height as usize);
        let name_of = |time: i128| {
            reader.word(&self.starts, &Datum::Int(time.clamp(i64::MIN.into(), i64::MAX.into()) as i64))
        };
        let room = widest([first, last].map(name_of)) + 2.0 * LETTER;
        figure.scale(1.0).margins([
            ROW,
            room / 2.0,
            2.0,
            (widest(lanes.iter().map(|it| &it.0)) + LETTER).max(room / 2.0),
        ]);

        let steps = (0..20).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i128.pow(power)));
        let step =
            steps.into_iter().find(|&step| x(first + step) >= room.max(50.0)).unwrap_or(i64::MAX.into());
        let ticks = std::iter::successors(Some(first + (-first).rem_euclid(step)), |tick| Some(tick + step));
        for tick in ticks.take_while(|&tick| tick <= last) {
            figure.line([(x(tick), -3.0), (x(tick), height)], 1.0, RULE).text(
                (x(tick), -LETTER),
                LETTER,
                FAINT,
                &name_of(tick),
            );
        }
        let (mut top, mut fills) = (0.0, BTreeMap::new());
        for (name, rows) in &lanes {
            figure.line([(0.0, top), (WIDTH, top)], 1.0, RULE);
            figure.anchored_text((-6.0, top + ROW * rows.len() as f64 / 2.0), Anchor::End, LETTER, INK, name);
            for row in rows {
                for Bar { start, end, label } in row {
                    let (left, length, next) = (x(*start), (x(*end) - x(*start)).max(2.0), fills.len());
                    let fill = FILLS[*fills.entry(label).or_insert(next) % FILLS.len()];
                    figure.rectangle((left, top + 2.0), (length, ROW - 4.0), FAINT);
                    figure.rectangle((left + 0.5, top + 3.0), (length - 1.0, ROW - 6.0), fill);
                    let size = LETTER * ((length - 2.0) / width(label).max(1.0)).min(1.0);
                    if size >= LETTER * 0.6 {
                        figure.text((left + length / 2.0, top + ROW / 2.0), size, INK, label);
                    }
                }
                top += ROW;
            }
        }
        figure.line([(0.0, top), (WIDTH, top)], 1.0, RULE);
        figure
    }
}

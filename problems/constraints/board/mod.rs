//! A puzzle's board: which values stand where.
//!
//! [`layout`] checks the rules' `show`. A [`Board`] gives each scalar of that its place, and [`text`] and
//! [`figure`] draw it.

mod figure;
mod layout;
mod text;
mod tint;

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use engine::Budget;
use engine::flatten::Flattener;
use engine::lang::{Datum, Evaluator, Expr, Partial, Scalar, Scope};

pub use layout::{FOLD, Layout, Show, Shown};
use layout::{Grouping, Layer, Place};

/// A board is not drawn if it has more cells or marks.
pub const MOST_CELLS: usize = 10_000;
pub const MOST_MARKS: usize = 60_000;
/// A mark is drawn before the whole solution is known only if its variable has no more values than this.
const MOST_STATES: usize = 64;

/// A row and a column.
type Square = (usize, usize);

/// One scalar of a layer.
struct Mark<'b> {
    layer: &'b Layer,
    at: Square,
    /// The other end of a link, or the far corner of a path.
    to: Square,
    path: &'b [Square],
    /// A clue's name, such as `given[0][2]`.
    name: Option<String>,
    /// A constant's or a clue's, or else that in the solution.
    value: Option<i64>,
    /// The variable that alone decides the value, and the value for each of its states.
    decider: Option<(usize, Vec<i64>)>,
}

/// For each cell, the number of its group.
type Groups = BTreeMap<Square, i64>;

pub struct Board<'b> {
    scope: &'b Scope,
    rows: usize,
    columns: usize,
    regions: Groups,
    /// The regions are part of the solution.
    has_found_regions: bool,
    cages: Groups,
    marks: Vec<Mark<'b>>,
    /// The cells that have a block or a printed value, and so no room for a solver's.
    taken: BTreeSet<Square>,
    is_ruled: bool,
    budget: Budget,
}

impl<'b> Board<'b> {
    /// Evaluates a layout. `None` if the board is empty, too large or too slow to work out.
    pub fn new(layout: &'b Layout, scope: &'b Scope, solution: Option<&[Datum]>) -> Option<Self> {
        let exprs = layout
            .layers
            .iter()
            .map(|it| &it.expr)
            .chain(layout.regions.iter().chain(&layout.cages).map(|it| &it.expr));
        let cells = exprs.filter(|it| !it.ty.is_ragged()).map(|it| it.ty.cells());
        if cells.fold(0, usize::saturating_add) > MOST_MARKS {
            return None;
        }
        let budget = Budget::brief();
        let groups = |grouping: &Option<Grouping>| -> Groups {
            let evaluated =
                |expr: &Expr| evaluate(expr, scope, solution.or(expr.is_constant().then_some(&[]))?, &budget);
            let value = grouping.as_ref().and_then(|it| it.given().or_else(|| evaluated(&it.expr)));
            value.iter().flat_map(scalars).map(|(path, group)| ((path[0], path[1]), group)).collect()
        };
        let (regions, cages) = (groups(&layout.regions), groups(&layout.cages));
        let marks = layout.layers.iter().flat_map(|it| marks(it, scope, solution, &cages, &budget));
        let marks = Vec::from_iter(marks.take(MOST_MARKS + 1));
        let cells = regions.keys().chain(cages.keys()).map(|&(row, column)| (row + 1, column + 1));
        let extents = marks.iter().flat_map(|it| [it.at, it.to].map(|at| it.layer.place.extent(at)));
        let (rows, columns) = cells.chain(extents).fold((0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        if !(1..=MOST_CELLS).contains(&(rows * columns))
            || marks.len() > MOST_MARKS
            || budget.tick(marks.len()).is_err()
        {
            return None;
        }
        let has_found_regions =
            layout.regions.as_ref().is_some_and(|it| !it.expr.is_constant() && it.given().is_none());
        let has_lines =
            layout.layers.iter().any(|it| matches!(it.place, Place::Across | Place::Down | Place::Link));
        let (taken, is_ruled) = (BTreeSet::new(), layout.ruled.unwrap_or(!has_lines));
        let mut board =
            Self { scope, rows, columns, regions, has_found_regions, cages, marks, taken, is_ruled, budget };
        board.taken = board.marks.iter().filter(|it| board.takes_cell(it)).map(|it| it.at).collect();
        Some(board)
    }

    fn takes_cell(&self, &Mark { layer, value, .. }: &Mark) -> bool {
        value.filter(|_| layer.is_printed()).is_some_and(|value| match layer.place {
            Place::Cell | Place::Circle if !layer.is_shading() => !self.word(layer, value).is_empty(),
            Place::Block => value != 0,
            _ => false,
        })
    }

    /// Finds the marks that one variable decides, so that they can be drawn as soon as it is settled.
    pub fn find_deciders(&mut self) {
        let (scope, budget) = (self.scope, &self.budget);
        let Ok(mut flattener) = Flattener::new(scope, &[], budget) else { return };
        let count = |slot| {
            usize::try_from(scope.owner(slot).last_code()).map_or(usize::MAX, |it| it.saturating_add(1))
        };
        for marks in self.marks.chunk_by_mut(|a, b| std::ptr::eq(a.layer, b.layer)) {
            let layer = marks[0].layer;
            let deciders = (!layer.is_printed()).then(|| flattener.deciders(&layer.expr).ok()).flatten();
            let deciders = Vec::from_iter(
                deciders.into_iter().flatten().map(|it| it.filter(|&it| count(it) <= MOST_STATES)),
            );
            if deciders.iter().flatten().map(|&slot| count(slot)).sum::<usize>() > MOST_MARKS {
                continue;
            }
            let codes = 0..deciders.iter().flatten().map(|&slot| count(slot) as u64).max().unwrap_or(0);
            let tables =
                codes.map(|code| Some(evaluate(&layer.expr, scope, &all_at(scope, code), budget)?.scalars()));
            let Some(tables) = tables.collect::<Option<Vec<_>>>() else { continue };
            for (index, (mark, slot)) in zip(marks, deciders).enumerate() {
                let values =
                    |slot| tables[..count(slot)].iter().map(|it| Some(it.get(index)?.int())).collect();
                mark.decider = slot.and_then(|slot| Some(slot).zip(values(slot)));
            }
        }
    }

    /// Gives a mark its value where all the states left to its variable agree.
    pub fn settle<S: Iterator<Item = usize>>(&mut self, states_left: impl Fn(usize) -> S) {
        for mark in &mut self.marks {
            if let Some((slot, values)) = &mark.decider {
                let left = BTreeSet::from_iter(states_left(*slot).map(|state| values[state]));
                mark.value = left.first().copied().filter(|_| left.len() == 1);
            }
        }
    }

    fn word(&self, layer: &Layer, value: i64) -> String {
        let own = usize::try_from(value).ok().and_then(|it| layer.words.get(it));
        own.map_or_else(
            || match layer.expr.ty.scalar {
                Scalar::Bool => [".", "#"][usize::from(value != 0)].into(),
                ref scalar => self.scope.show(scalar, &value.into()),
            },
            |word| engine::printable(word).into_owned(),
        )
    }

    fn is_covered(&self, Mark { layer, at, .. }: &Mark) -> bool {
        layer.place == Place::Cell && !layer.is_printed() && self.taken.contains(at)
    }

    fn has(&self, places: &[Place]) -> bool {
        self.marks.iter().any(|it| places.contains(&it.layer.place))
    }

    /// Each side of a cell that parts it from another group or from the outside, as the cell and the way out of it.
    fn borders(groups: &Groups) -> impl Iterator<Item = (Square, (isize, isize))> {
        let sides = groups.keys().flat_map(|&cell| [(-1, 0), (0, 1), (1, 0), (0, -1)].map(|way| (cell, way)));
        sides.filter(|&(cell, way)| !joins(groups, cell, way))
    }
}

/// Whether the cell that lies this way is in the same group.
fn joins(groups: &Groups, cell: Square, (down, right): (isize, isize)) -> bool {
    let other = cell.0.checked_add_signed(down).zip(cell.1.checked_add_signed(right));
    other.and_then(|it| groups.get(&it)) == groups.get(&cell)
}

fn evaluate(expr: &Expr, scope: &Scope, state: &[Datum], budget: &Budget) -> Option<Datum> {
    Evaluator::new(scope, state, budget).value(expr).ok()
}

/// The state in which each variable has the value with this code, or else its last.
fn all_at(scope: &Scope, code: u64) -> Vec<Datum> {
    let variables = scope.variables().iter();
    variables.flat_map(|it| it.slots.clone().map(|_| it.value(code.min(it.last_code())))).collect()
}

/// The scalars of a value, each with the indexes that lead to it.
fn scalars(value: &Datum) -> Vec<(Vec<usize>, i64)> {
    let Datum::Array(elements) = value else { return vec![(Vec::new(), value.int())] };
    let inner =
        |(at, element)| scalars(element).into_iter().map(move |(path, it)| ([&[at], &path[..]].concat(), it));
    elements.iter().enumerate().flat_map(inner).collect()
}

fn revealed(clue: &Partial, path: &[usize]) -> Option<i64> {
    match (clue, path) {
        (Partial::Known(value), _) => Some(value.int()),
        (Partial::Row(parts, _), [at, inner @ ..]) => revealed(parts.get(*at)?, inner),
        _ => None,
    }
}

fn marks<'b>(
    layer: &'b Layer,
    scope: &Scope,
    solution: Option<&[Datum]>,
    cages: &Groups,
    budget: &Budget,
) -> Vec<Mark<'b>> {
    let solved = solution.and_then(|state| evaluate(&layer.expr, scope, state, budget));
    let is_known = solved.is_some() || layer.expr.is_constant();
    // Any state gives the shape.
    let shape = solved.or_else(|| evaluate(&layer.expr, scope, &all_at(scope, 0), budget)).or_else(|| {
        let ty = &layer.expr.ty;
        (ty.cells() <= MOST_MARKS).then(|| Datum::shaped(&ty.lengths, &mut std::iter::empty()))
    });
    let first_cells = BTreeMap::from_iter(cages.iter().rev().map(|(&cell, &cage)| (cage, cell)));
    let first_cells = Vec::from_iter(first_cells.into_values());
    let mark = |(index, (path, value)): (usize, (Vec<usize>, i64))| {
        let [at, to] = match (&layer.at, &path[..]) {
            (Some(squares), _) => *squares.get(index)?,
            (None, &[cage]) if layer.place == Place::Corner => [*first_cells.get(cage)?; 2],
            (None, &[row]) if matches!(layer.place, Place::Left | Place::Right) => [(row, 0); 2],
            (None, &[column]) => [(0, column); 2],
            (None, _) => [(*path.first()?, *path.get(1)?); 2],
        };
        let name = layer
            .clue
            .as_ref()
            .map(|(name, _)| path.iter().fold(name.clone(), |name, it| format!("{name}[{it}]")));
        let value = layer.clue.as_ref().map_or(is_known.then_some(value), |(_, clue)| revealed(clue, &path));
        Some(Mark {
            layer,
            at,
            to,
            path: layer.paths.get(index).map_or(&[], Vec::as_slice),
            name,
            value,
            decider: None,
        })
    };
    shape.iter().flat_map(scalars).enumerate().filter_map(mark).collect()
}

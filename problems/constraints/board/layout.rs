//! The rules' `show`: as it is written, parsed, and checked under a case's constants.

use engine::lang::{
    Checker, Datum, Entries, Evaluator, Expr, Field, Node, Origin, Partial, Scalar, Scope, Site, Type,
    Written,
};
use engine::{Error, Result};
use serde::Deserialize;

use super::super::charts::{Charts, GanttRules, MapRules};
use super::super::clues::{Clue, plain};
use super::Square;
use super::tint::Tint;

/// `at` names no later row or column.
const LAST_LINE: usize = 999;
/// A panel with a longer row is drawn in rows of `FOLD` cells.
const LONGEST_ROW: usize = 12;
pub const FOLD: usize = 10;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Show {
    grid: Option<Written>,
    regions: Option<Written>,
    cages: Option<Written>,
    marks: Vec<Marks>,
    notes: Entries,
    ruled: Option<bool>,
    gantt: Option<GanttRules>,
    map: Option<MapRules>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Marks {
    value: Option<Written>,
    clue: Option<String>,
    r#as: Place,
    at: Option<Written>,
    words: Vec<String>,
    #[serde(alias = "colour")]
    color: Option<String>,
    #[serde(alias = "colours")]
    colors: Vec<String>,
    width: Option<f64>,
}

/// Where the values of an array stand, and how they look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Place {
    #[default]
    Cell,
    Circle,
    Corner,
    Block,
    SumRight,
    SumDown,
    Top,
    Bottom,
    Left,
    Right,
    Across,
    Down,
    Beside,
    Below,
    Link,
    Line,
    Arrow,
    Shade,
    Disc,
}

impl Place {
    pub const MARGINS: [Self; 4] = [Self::Top, Self::Right, Self::Bottom, Self::Left];

    /// Whether it is drawn in a colour beneath the digits, where its value is not 0.
    pub fn is_tint(self) -> bool {
        matches!(self, Self::Line | Self::Arrow | Self::Shade | Self::Disc)
    }

    fn is_path(self) -> bool {
        matches!(self, Self::Line | Self::Arrow)
    }

    /// The rows and columns that a board needs for a mark here.
    pub fn extent(self, (row, column): Square) -> Square {
        match self {
            Self::Across | Self::Top | Self::Bottom => (row, column + 1),
            Self::Down | Self::Left | Self::Right => (row + 1, column),
            Self::Beside => (row + 1, column + 2),
            Self::Below => (row + 2, column + 1),
            _ => (row + 1, column + 1),
        }
    }
}

/// A [`Show`] with its strings parsed.
pub struct Shown {
    grid: Option<Node>,
    regions: Option<Node>,
    cages: Option<Node>,
    marks: Vec<ParsedMarks>,
    notes: Vec<(String, Node)>,
    ruled: Option<bool>,
}

struct ParsedMarks {
    /// An expression, or the name of a clue. A tint may have only its `at`.
    source: Option<Node>,
    is_clue: bool,
    place: Place,
    at: Option<Node>,
    words: Vec<String>,
    tint: Tint,
}

impl Show {
    pub fn parse(self, field: &Field) -> Result<(Option<Shown>, Charts<Node>)> {
        let optional = |field: Field, text: Option<&str>| text.map(|text| field.expression(text)).transpose();
        let charts = Charts::parse(self.gantt, self.map, field)?;
        if self.grid.is_none() && self.regions.is_none() && self.marks.is_empty() {
            let is_for_board =
                self.cages.is_some() || self.ruled.is_some() || self.notes.iter().next().is_some();
            return match charts.is_empty() {
                true => Err(Error::new("`show` needs a `grid`, `regions`, `marks`, a `gantt` or a `map`")
                    .within("show")),
                false if is_for_board => {
                    Err(Error::new("`cages`, `notes` and `ruled` need a `grid`, `regions` or `marks`")
                        .within("show"))
                }
                false => Ok((None, charts)),
            };
        }
        let marks = |(index, it): (usize, Marks)| {
            let field = field.inner("marks").inner(index);
            let source = match (&it.value, &it.clue) {
                (Some(value), None) => Some(field.inner("value").expression(value)?),
                (None, Some(clue)) => Some(field.inner("clue").expression(clue)?),
                (None, None) if it.r#as.is_tint() && it.at.is_some() => None,
                _ => {
                    let error = Error::new("a mark needs either a `value` or a `clue`");
                    return Err(error.within(index).within("marks").within("show"));
                }
            };
            let at = optional(field.inner("at"), it.at.as_deref())?;
            let tint = Tint::parse(it.r#as.is_tint(), it.color, &it.colors, it.width)
                .map_err(|error| error.within(index).within("marks").within("show"))?;
            Ok(ParsedMarks { tint, source, is_clue: it.clue.is_some(), place: it.r#as, at, words: it.words })
        };
        let note = |(label, text): (&str, &str)| {
            Ok((label.into(), field.inner("notes").inner(label).expression(text)?))
        };
        let board = Shown {
            ruled: self.ruled,
            notes: self.notes.iter().map(note).collect::<Result<_>>()?,
            grid: optional(field.inner("grid"), self.grid.as_deref())?,
            regions: optional(field.inner("regions"), self.regions.as_deref())?,
            cages: optional(field.inner("cages"), self.cages.as_deref())?,
            marks: self.marks.into_iter().enumerate().map(marks).collect::<Result<_>>()?,
        };
        Ok((Some(board), charts))
    }
}

#[derive(Default)]
pub struct Layout {
    pub(super) regions: Option<Grouping>,
    pub(super) cages: Option<Grouping>,
    pub(super) layers: Vec<Layer>,
    /// Lines of text that stand below the board.
    pub notes: Vec<String>,
    /// Whether there are lines between the cells, if the spec says.
    pub(super) ruled: Option<bool>,
    is_plain: bool,
}

/// Rows with a value for each cell. Neighbours with the same value are in one group.
pub(super) struct Grouping {
    pub expr: Expr,
    /// If it is a clue, as a generated layout is: its name and what is revealed of it.
    pub clue: Option<(String, Partial)>,
}

impl Grouping {
    fn of(expr: Option<Expr>, node: &Option<Node>, clues: &[Clue]) -> Option<Self> {
        let clue = node.as_ref().and_then(|node| clues.iter().find(|it| it.is_of(node.start().text())));
        Some(Self { expr: expr?, clue: clue.map(|it| (it.name.clone(), it.revealed.clone())) })
    }

    /// Its value, if the blank puzzle shows all of it.
    pub fn given(&self) -> Option<Datum> {
        fn whole(part: &Partial) -> Option<Datum> {
            match part {
                Partial::Hidden => None,
                Partial::Known(value) => Some(value.clone()),
                Partial::Row(parts, _) => parts.iter().map(whole).collect(),
            }
        }
        whole(&self.clue.as_ref()?.1)
    }
}

/// An array of values that are drawn alike.
pub(super) struct Layer {
    pub expr: Expr,
    /// Its name and what is revealed of it.
    pub clue: Option<(String, Partial)>,
    pub place: Place,
    /// Both ends of each scalar, where its indexes do not give them.
    pub at: Option<Vec<[Square; 2]>>,
    pub words: Vec<String>,
    pub tint: Tint,
    /// For a line or an arrow, the cells of each scalar.
    pub paths: Vec<Vec<Square>>,
}

impl Layer {
    fn cells(expr: Expr, clue: Option<&Clue>) -> Self {
        let clue = clue.map(|it| (it.name.clone(), it.revealed.clone()));
        Self {
            expr,
            clue,
            place: Place::Cell,
            at: None,
            words: Vec::new(),
            tint: Tint::default(),
            paths: Vec::new(),
        }
    }

    /// Whether the blank puzzle shows it.
    pub fn is_printed(&self) -> bool {
        self.clue.is_some() || self.expr.is_constant()
    }

    /// Whether it shades cells and writes nothing.
    pub fn is_shading(&self) -> bool {
        self.place == Place::Cell && self.expr.ty.scalar == Scalar::Bool && self.words.is_empty()
    }
}

impl Layout {
    /// The expression of a `show` that has a `grid` and nothing else.
    pub fn plain_grid(&self) -> Option<&Expr> {
        self.layers.first().filter(|_| self.is_plain).map(|it| &it.expr)
    }

    pub fn draws(&self, clue: &Clue) -> bool {
        let groupings = self.regions.iter().chain(&self.cages).filter(|it| it.given().is_some());
        let mut drawn = self.layers.iter().map(|it| &it.clue).chain(groupings.map(|it| &it.clue)).flatten();
        drawn.any(|it| it.0 == clue.name)
    }

    pub fn words_of(&self, clue: &str) -> &[String] {
        let own = self.layers.iter().find(|it| it.clue.as_ref().is_some_and(|it| it.0 == clue));
        own.map_or(&[], |it| &it.words)
    }

    /// A grid, with the clues that are the same expression.
    fn of_grid(grid: Expr, text: &str, clues: &[Clue]) -> Self {
        let givens =
            clues.iter().filter(|it| it.is_of(text)).map(|it| Layer::cells(it.expr.clone(), Some(it)));
        let layers = [Layer::cells(grid, None)].into_iter().chain(givens).collect();
        Self { layers, is_plain: true, ..Self::default() }
    }

    /// Cuts a panel's long row into rows of ten, so that it fits a page. Tells whether it had one.
    pub fn fold(&mut self) -> bool {
        let [length] = self.layers[0].expr.ty.lengths[..] else { return false };
        let is_long = length > LONGEST_ROW && !self.layers[0].expr.ty.is_ragged();
        for layer in self.layers.iter_mut().filter(|_| is_long) {
            layer.at = Some((0..length).map(|index| [(index / FOLD, index % FOLD); 2]).collect());
        }
        is_long
    }

    /// The layout of a spec without `show`: a titled panel for each variable and clue that is a row or a grid.
    pub fn panels(scope: &Scope, clues: &[Clue], site: &Site) -> Vec<(String, Self)> {
        let variables = scope.variables().iter().zip(scope.expressions(site));
        let variables = variables.map(|(it, expr)| (it.name.clone(), Self::of_grid(expr, &it.name, clues)));
        let others =
            clues.iter().filter(|clue| scope.variables().iter().all(|it| !clue.is_of(&it.name))).map(|it| {
                let layers = vec![Layer::cells(it.expr.clone(), Some(it))];
                (it.name.clone(), Self { layers, ..Self::default() })
            });
        let has_shape = |(_, it): &(_, Self)| {
            let ty = &it.layers[0].expr.ty;
            (1..=2).contains(&ty.lengths.len()) && !ty.has_named_axis()
        };
        others.chain(variables).filter(has_shape).collect()
    }
}

impl Shown {
    pub fn check(&self, checker: &mut Checker, clues: &[Clue]) -> Result<Layout> {
        let mut rows =
            |node: &Option<Node>| node.as_ref().map(|node| plain(checker, node)?.into_grid(node)).transpose();
        let (grid, regions, cages) = (rows(&self.grid)?, rows(&self.regions)?, rows(&self.cages)?);
        let (regions, cages) =
            (Grouping::of(regions, &self.regions, clues), Grouping::of(cages, &self.cages, clues));
        if let Some(cages) = cages.as_ref().filter(|it| !it.expr.is_constant() && it.clue.is_none()) {
            let error = cages.expr.site.beginning().error("`cages` cannot depend on a variable");
            return Err(error.help("to generate the cages, make the same expression a clue"));
        }
        let grid =
            grid.zip(self.grid.as_ref()).map(|(it, node)| Layout::of_grid(it, node.start().text(), clues));
        let mut layers = grid.map(|it| it.layers).unwrap_or_default();
        for marks in &self.marks {
            let layer = marks.check(checker, clues, cages.is_some())?;
            // A clue that `marks` names is drawn only as that says.
            let name = |it: &Layer| it.clue.as_ref().map(|it| it.0.clone());
            layers.retain(|it| it.clue.is_none() || name(it) != name(&layer) || it.place != Place::Cell);
            layers.push(layer);
        }
        let is_plain = regions.is_none() && cages.is_none() && self.marks.is_empty();
        let note = |(label, node): &(String, Node)| {
            let expr = checker.as_constant(|checker| checker.check(node))?;
            let value = Evaluator::new(checker.scope(), &[], checker.budget()).value(&expr)?;
            Ok(format!("{label}: {}", checker.scope().show(&expr.ty.scalar, &value)))
        };
        let notes = self.notes.iter().map(note).collect::<Result<_>>()?;
        Ok(Layout { regions, cages, layers, notes, ruled: self.ruled, is_plain })
    }
}

impl ParsedMarks {
    fn check(&self, checker: &mut Checker, clues: &[Clue], has_cages: bool) -> Result<Layer> {
        let place = self.place;
        let (source, at) = match (&self.source, &self.at) {
            (Some(paths), None) if place.is_path() && !self.is_clue => return self.constant(checker, paths),
            (None, Some(at)) => return self.constant(checker, at),
            (Some(source), at) => (source, at),
            (None, None) => unreachable!("parsing has refused it"),
        };
        let site = source.start();
        let clue =
            self.is_clue.then(|| Clue::named(site.text().trim(), clues).map_err(|error| site.place(error)));
        let clue = clue.transpose()?;
        let expr = clue.map_or_else(|| plain(checker, source), |it| Ok(it.expr.clone()))?;
        let (depth, is_margin) = (expr.ty.lengths.len(), Place::MARGINS.contains(&place));
        let is_line = matches!(place, Place::Across | Place::Down | Place::Link);
        let wanted = match at {
            Some(at) if is_margin => return Err(at.start().error("a mark in a margin takes no `at`")),
            None if place == Place::Link => Some("`at`, with the two cells that each link joins"),
            None if place.is_path() => Some("`at`, with the cells of each path"),
            _ if place.is_tint() && !matches!(expr.ty.scalar, Scalar::Bool | Scalar::Int) => {
                Some("bools or integers")
            }
            None if is_margin && depth != 1 => Some("one row of values"),
            None if !is_margin && depth != 2 && !(depth == 1 && place == Place::Corner && has_cages) => {
                Some("rows of values, or `at` with a cell for each")
            }
            _ if place == Place::Block && expr.ty.scalar != Scalar::Bool => Some("bools"),
            _ if is_line && !matches!(expr.ty.scalar, Scalar::Bool | Scalar::Int) => {
                Some("bools or numbers of lines")
            }
            _ if !self.words.is_empty() && (is_line || place == Place::Block) => Some("no `words`"),
            _ if !self.words.is_empty() && matches!(expr.ty.scalar, Scalar::Symbol(_)) => {
                Some("bools or integers, by which its `words` are chosen")
            }
            _ => None,
        };
        if let Some(wanted) = wanted {
            return Err(site.error(format_args!("a mark `as: {place:?}` takes {wanted}")));
        }
        let paths = at.as_ref().map(|at| squares(checker, at, place)).transpose()?;
        if let Some((at, paths)) =
            at.as_ref().zip(paths.as_ref()).filter(|it| !expr.ty.is_ragged() && it.1.len() != expr.ty.cells())
        {
            return Err(at.start().error(format_args!(
                "expected a place for each of {} values, found {}",
                expr.ty.cells(),
                paths.len()
            )));
        }
        Ok(self.layer(expr, clue, paths))
    }

    /// A tint that is always there, at these cells or along these paths.
    fn constant(&self, checker: &mut Checker, at: &Node) -> Result<Layer> {
        let paths = squares(checker, at, self.place)?;
        let all = checker
            .check(&Field::top(Origin::Rules, "show").expression(&format!("[true; {}]", paths.len()))?)?;
        Ok(self.layer(all, None, Some(paths)))
    }

    fn layer(&self, expr: Expr, clue: Option<&Clue>, paths: Option<Vec<Vec<Square>>>) -> Layer {
        let far_corner =
            |path: &[Square]| path.iter().fold((0, 0), |far: Square, it| (far.0.max(it.0), far.1.max(it.1)));
        let ends = |path: &Vec<Square>| {
            [path[0], if self.place.is_path() { far_corner(path) } else { path[path.len() - 1] }]
        };
        let (at, words, tint) = (
            paths.as_ref().map(|paths| paths.iter().map(ends).collect()),
            self.words.clone(),
            self.tint.clone(),
        );
        Layer {
            place: self.place,
            at,
            words,
            tint,
            paths: paths.unwrap_or_default(),
            ..Layer::cells(expr, clue)
        }
    }
}

/// For each value, its cell, the two that its link joins, or those of its path. A single path needs no list around it.
fn squares(checker: &mut Checker, node: &Node, place: Place) -> Result<Vec<Vec<Square>>> {
    let (cell, is_single) =
        (Type::INT.array(2), place.is_path() && checker.check(node)?.ty.lengths.len() == 2);
    let each = match place {
        Place::Link => cell.array(2),
        _ if place.is_path() && !is_single => cell.array(Type::RAGGED),
        _ => cell,
    };
    let items = checker.constant(node, &each.array(Type::RAGGED))?;
    let path = |item: &Datum| {
        let lines =
            item.scalars().into_iter().map(|it| usize::try_from(it.int()).ok().filter(|&it| it <= LAST_LINE));
        let lines = lines.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty() && it.len() % 2 == 0);
        let error =
            || node.start().error(format_args!("a cell is `[row, column]`, each from 0 to {LAST_LINE}"));
        Ok(lines.ok_or_else(error)?.chunks(2).map(|it| (it[0], it[1])).collect())
    };
    if is_single { path(&items).map(|it| vec![it]) } else { items.elements().iter().map(path).collect() }
}

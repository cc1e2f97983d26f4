//! A solution as text, as JSON and as a drawing.

use engine::lang::{Axis, Datum, Expr, Scalar, Scope, Term, Variable, stops};
use engine::{Budget, Figure, Look, Style, Value, ValueGrid};

use super::board::{Board, FOLD, Layout, MOST_CELLS, MOST_MARKS};
use super::charts::Roster;
use super::checked::Checked;
use super::clues::Clue;
use super::costs::Bill;

pub fn state(values: &[i64]) -> Vec<Datum> {
    values.iter().copied().map(Datum::Int).collect()
}

pub fn json(checked: &Checked, values: &[i64]) -> Value {
    checked.scope.json(&state(values))
}

pub fn text(checked: &Checked, values: &[i64], style: Style) -> String {
    let (scope, state) = (&checked.scope, &state(values));
    let shown = checked.layout.as_ref().and_then(|layout| match layout.plain_grid() {
        Some(&Expr { term: Term::Variable(index), .. }) if style.pretty => {
            Some(variables_text(checked, state, style, |it| it.name == scope.variables()[index].name))
        }
        Some(grid) => {
            let cells = ValueGrid::of(grid, scope, state)?;
            Some(
                Roster::of(scope, &grid.ty, &cells.cells)
                    .map_or_else(|| cells.rows(), |it| it.lines(style.pretty))
                    .join("\n"),
            )
        }
        None => Some(Board::new(layout, scope, Some(state))?.text()),
    });
    let shown = shown.unwrap_or_else(|| variables_text(checked, state, style, |_| true));
    let has_wishes = style.pretty && checked.constraints.iter().any(|it| it.soft.is_some());
    match has_wishes.then(|| Bill::of(checked, state, &Budget::default()).ok()).flatten() {
        Some(bill) => format!("{shown}\n{}", bill.wishes_in_words()),
        None => shown,
    }
}

/// A line for each route, if the variable is the arcs of some.
fn routes_text(checked: &Checked, variable: &Variable, state: &[Datum]) -> Option<Vec<String>> {
    let mut stated = checked.constraints.iter().filter_map(|it| it.holds.routes());
    let (_, depot) = stated.find(|it| checked.scope.variables()[it.0].name == variable.name)?;
    let routes = stops(&Vec::from_iter(state[variable.slots.clone()].iter().map(|it| it.int() != 0)), depot)?;
    let name = |&place: &usize| variable.ty.axes.first().unwrap_or(&Axis::Position).label(place);
    let line = |(number, stops): (usize, &Vec<usize>)| {
        let places = Vec::from_iter([&depot].into_iter().chain(stops).chain([&depot]).map(name));
        format!("route {number}: {}", engine::printable(&places.join(" → ")))
    };
    Some(if routes.is_empty() { vec!["no route".into()] } else { (1..).zip(&routes).map(line).collect() })
}

fn variables_text(
    checked: &Checked,
    state: &[Datum],
    style: Style,
    is_wanted: impl Fn(&Variable) -> bool,
) -> String {
    let scope = &checked.scope;
    let variable = |it: &Variable| {
        let value = it.value_in(state);
        let routes = style.pretty.then(|| routes_text(checked, it, state)).flatten();
        let rows = match routes.or_else(|| Some(Roster::of(scope, &it.ty, &value)?.lines(style.pretty))) {
            Some(lines) => lines,
            None if it.ty.lengths.len() == 2 && !it.slots.is_empty() => {
                let grid = ValueGrid { scope, scalar: &it.ty.scalar, cells: value };
                if style.pretty { grid.indexed_rows() } else { grid.rows() }
            }
            None => return format!("{} = {}", it.name, listed(scope, &it.ty.scalar, &value)),
        };
        let indented = rows.iter().flat_map(|row| [if row.is_empty() { "\n" } else { "\n  " }, row]);
        format!("{} ={}", it.name, String::from_iter(indented))
    };
    Vec::from_iter(scope.variables().iter().filter(|it| is_wanted(it)).map(variable)).join("\n")
}

fn listed(scope: &Scope, scalar: &Scalar, value: &Datum) -> String {
    match value {
        Datum::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|it| listed(scope, scalar, it))).join(", "))
        }
        _ => engine::printable(&scope.show(scalar, value)).into_owned(),
    }
}

/// The values in a [`text`], as the variables name them. A grid of `show` has them only if it is the variables.
pub fn names_in(checked: &Checked, text: &str) -> Vec<String> {
    let values = text
        .lines()
        .filter(|line| !line.starts_with("+-"))
        .map(|line| line.split_once(" =").filter(|_| checked.layout.is_none()).map_or(line, |it| it.1));
    let name = |word| match word {
        "#" => "true",
        "." => "false",
        _ => word,
    };
    values
        .flat_map(|line| line.split([' ', ',', '[', ']', '|']))
        .filter(|word| !word.is_empty())
        .map(|word| name(word).into())
        .collect()
}

/// The board of a layout, or `None` if it is too large to draw.
fn board<'b>(layout: &'b Layout, scope: &'b Scope, state: Option<&[Datum]>) -> Option<Board<'b>> {
    let mut board = Board::new(layout, scope, state)?;
    board.find_deciders();
    Some(board)
}

/// What `show` asks for. Without it, each array is drawn.
pub fn figures(checked: &Checked, values: Option<&[i64]>) -> Vec<Figure> {
    let (scope, state) = (&checked.scope, values.map(state));
    let mut figures = state.as_ref().map(|state| checked.charts.figures(scope, state)).unwrap_or_default();
    match checked.layout.as_ref().map(|it| it.plain_grid().filter(|grid| grid.ty.has_named_axis())) {
        Some(Some(grid)) => {
            let cells = state.and_then(|state| ValueGrid::of(grid, scope, &state));
            figures.extend(cells.and_then(|it| Roster::of(scope, &grid.ty, &it.cells)?.figure("The roster")));
        }
        None if !checked.charts.is_empty() => {}
        _ => figures.extend(boards(checked, state)),
    }
    figures
}

/// The board of `show` or, without one, a titled panel for each array.
fn boards(checked: &Checked, state: Option<Vec<Datum>>) -> Vec<Figure> {
    // Whatever belongs to the puzzle and has no place on its board is written below it.
    let is_drawn = |clue: &Clue| match &checked.layout {
        Some(layout) => layout.draws(clue),
        None => (1..=2).contains(&clue.expr.ty.lengths.len()) && !clue.expr.ty.has_named_axis(),
    };
    let undrawn = checked.clues.iter().filter(|it| it.shows_some() && !is_drawn(it));
    let undrawn = undrawn.map(|it| format!("{}: {}", it.name, it.spell(&it.revealed, &checked.scope)));
    let of_rules = checked.layout.iter().flat_map(|it| it.notes.clone());
    let mut notes = Vec::from_iter(of_rules.chain(undrawn).chain(checked.own_names()));
    let scope = &checked.scope;
    let mut draw = |title: &str, layout: &Layout, numbering| {
        Some(board(layout, scope, state.as_deref())?.figure(title, &std::mem::take(&mut notes), numbering))
    };
    if let Some(layout) = &checked.layout {
        let too_large = format!(
            "The board is not drawn: it must have 1 to {MOST_CELLS} cells and at most {MOST_MARKS} marks, and take about a second to work out."
        );
        // Only a grid of variables has names that go by a row and a column.
        let grids = scope.variables().iter().filter(|it| it.ty.lengths.len() >= 2);
        let numbering = grids.map(|it| checked.first_index(&it.name)).max().map(|first| (first, 1));
        return vec![draw("The board", layout, numbering).unwrap_or(Figure::note(too_large))];
    }
    let (mut figures, mut drawn) = (Vec::new(), Vec::new());
    for (title, mut layout) in Layout::panels(scope, &checked.clues, &checked.costs[0].site) {
        let (heading, stride) =
            if layout.fold() { (format!("{title}, {FOLD} to a row"), FOLD) } else { (title.clone(), 1) };
        let numbering = Some((checked.first_index(&title), stride));
        figures.extend(draw(&heading, &layout, numbering).inspect(|_| drawn.push(title)));
    }
    for (variable, state) in scope.variables().iter().flat_map(|it| Some(it).zip(state.as_ref())) {
        let roster = Roster::of(scope, &variable.ty, &variable.value_in(state))
            .and_then(|it| it.figure(&variable.name));
        figures.extend(roster.inspect(|_| drawn.push(variable.name.clone())));
    }
    // The panels must not pass for the whole solution.
    let others =
        state.map(|state| variables_text(checked, &state, Style::default(), |it| !drawn.contains(&it.name)));
    let others = others.filter(|text| !text.is_empty() && !figures.is_empty());
    figures.extend(others.map(|text| Figure::listing("The other variables", &text)));
    figures
}

pub fn candidates(checked: &Checked, looks: &[Look]) -> Option<String> {
    let text = |layout: &Layout| {
        let mut board = board(layout, &checked.scope, None)?;
        board.settle(|slot| looks[slot].states().iter());
        Some(board.text())
    };
    if let Some(layout) = &checked.layout {
        return text(layout);
    }
    let panels = Layout::panels(&checked.scope, &checked.clues, &checked.costs[0].site);
    let titled = |(title, layout): &(String, Layout)| {
        Some(format!("{title} =\n  {}", text(layout)?.replace('\n', "\n  ")))
    };
    let texts = Vec::from_iter(panels.iter().filter_map(titled));
    (!texts.is_empty()).then(|| texts.join("\n"))
}

//! A solution as text, as JSON and as a drawing.

use engine::lang::{Datum, Expr, Scope, Term, Variable};
use engine::{Figure, Look, Style, Value, ValueGrid};

use super::board::{Board, FOLD, Layout, MOST_CELLS, MOST_MARKS};
use super::checked::Checked;
use super::clues::Clue;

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
            Some(variables_text(scope, state, style, |it| it.name == scope.variables()[index].name))
        }
        Some(grid) => Some(ValueGrid::of(grid, scope, state)?.rows().join("\n")),
        None => Some(Board::new(layout, scope, Some(state))?.text()),
    });
    if let Some(shown) = shown {
        return shown;
    }
    variables_text(scope, state, style, |_| true)
}

fn variables_text(
    scope: &Scope,
    state: &[Datum],
    style: Style,
    is_wanted: impl Fn(&Variable) -> bool,
) -> String {
    let variable = |it: &Variable| match (it.ty.lengths.len(), it.value_in(state)) {
        (2, cells) if !it.slots.is_empty() => {
            let grid = ValueGrid { scope, scalar: &it.ty.scalar, cells };
            let rows = if style.pretty { grid.indexed_rows() } else { grid.rows() };
            format!("{} =\n  {}", it.name, rows.join("\n  "))
        }
        (_, value) => format!("{} = {}", it.name, scope.show(&it.ty.scalar, &value).replace(',', ", ")),
    };
    Vec::from_iter(scope.variables().iter().filter(|it| is_wanted(it)).map(variable)).join("\n")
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

/// The board of `show` or, without one, a titled panel for each array.
pub fn figures(checked: &Checked, values: Option<&[i64]>) -> Vec<Figure> {
    // Whatever belongs to the puzzle and has no place on its board is written below it.
    let is_drawn = |clue: &Clue| match &checked.layout {
        Some(layout) => layout.draws(clue),
        None => (1..=2).contains(&clue.expr.ty.lengths.len()),
    };
    let undrawn = checked.clues.iter().filter(|it| it.shows_some() && !is_drawn(it));
    let undrawn = undrawn.map(|it| format!("{}: {}", it.name, it.spell(&it.revealed, &checked.scope)));
    let of_rules = checked.layout.iter().flat_map(|it| it.notes.clone());
    let mut notes = Vec::from_iter(of_rules.chain(undrawn).chain(checked.own_names()));
    let (scope, state) = (&checked.scope, values.map(state));
    let mut draw = |title: &str, layout: &Layout, stride| {
        Some(board(layout, scope, state.as_deref())?.figure(title, &std::mem::take(&mut notes), stride))
    };
    if let Some(layout) = &checked.layout {
        let too_large = format!(
            "The board is not drawn: it must have 1 to {MOST_CELLS} cells and at most {MOST_MARKS} marks, and take about a second to work out."
        );
        // Only a grid of variables has names that go by a row and a column.
        let has_grid = scope.variables().iter().any(|it| it.ty.lengths.len() >= 2);
        return vec![draw("The board", layout, has_grid.then_some(1)).unwrap_or(Figure::note(too_large))];
    }
    let (mut figures, mut drawn) = (Vec::new(), Vec::new());
    for (title, mut layout) in Layout::panels(scope, &checked.clues, &checked.cost.site) {
        let (heading, stride) =
            if layout.fold() { (format!("{title}, {FOLD} to a row"), FOLD) } else { (title.clone(), 1) };
        figures.extend(draw(&heading, &layout, Some(stride)).inspect(|_| drawn.push(title)));
    }
    // The panels must not pass for the whole solution.
    let others =
        state.map(|state| variables_text(scope, &state, Style::default(), |it| !drawn.contains(&it.name)));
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
    let panels = Layout::panels(&checked.scope, &checked.clues, &checked.cost.site);
    let titled = |(title, layout): &(String, Layout)| {
        Some(format!("{title} =\n  {}", text(layout)?.replace('\n', "\n  ")))
    };
    let texts = Vec::from_iter(panels.iter().filter_map(titled));
    (!texts.is_empty()).then(|| texts.join("\n"))
}

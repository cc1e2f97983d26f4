//! A new puzzle under a spec's rules, written as a case.

use engine::lang::{Definition, Evaluator, Partial, Scalar, Scope};
use engine::{Budget, Draft, Error, Generator, Result, Value};

use super::checked::Checked;
use super::clues::Clue;
use super::show::state;
use super::spec::{Case, Declarations};

/// The case gives constants and further constraints. Its clues play no part.
pub fn puzzle(rules: &Declarations, case: &Case, generator: &mut Generator) -> Result<Draft> {
    if rules.clues.is_empty() {
        return Err(Error::new("the rules have no `clues` to make a puzzle of")
            .help(r#"say what a puzzle may reveal, as in clues: { "given": "cell" }"#));
    }
    let budget = generator.budget();
    let mut checked = Checked::new(rules, case, budget)?;
    checked.clues.iter_mut().for_each(|clue| clue.revealed = Partial::Hidden);
    let unclued = checked.network(budget)?;
    let (solution, shown) = generator.puzzle(&unclued, |solution, budget| {
        fill_in(&mut checked, solution, &mut || true, budget)?;
        checked.network(budget)
    })?;
    let mut shown = shown.into_iter();
    fill_in(&mut checked, &solution, &mut || shown.next() == Some(true), generator.budget())?;

    let setting = case.parse()?;
    let constants = rules.consts.changed(case.own_constants(&setting));
    let draft = Draft::new(ron(&checked, &constants, case));
    Ok(match json(&checked, &constants).filter(|_| setting.constraints.is_empty()) {
        Some(line) => draft.native(format!("{line}\n")),
        None => draft,
    })
}

/// Gives each clue its value in a solution. `shows` is asked about each entry that is no secret.
fn fill_in(
    checked: &mut Checked,
    solution: &[i64],
    shows: &mut dyn FnMut() -> bool,
    budget: &Budget,
) -> Result<()> {
    fn hide(part: &mut Partial, secret: Option<&Partial>, shows: &mut dyn FnMut() -> bool) {
        let is_open = secret.is_none_or(|it| matches!(it, Partial::Known(truth) if truth.int() == 0));
        match part {
            Partial::Row(parts, _) => {
                (0..).zip(parts).for_each(|(at, part)| hide(part, secret.map(|it| it.entry(at)), shows))
            }
            Partial::Known(_) if is_open && shows() => {}
            _ => *part = Partial::Hidden,
        }
    }
    let state = &state(solution);
    let mut evaluator = Evaluator::new(&checked.scope, state, budget);
    for clue in &mut checked.clues {
        let secret = clue.secret.as_ref().map(|it| evaluator.defined_part(it)).transpose()?;
        clue.revealed = evaluator.defined_part(&clue.expr)?;
        hide(&mut clue.revealed, secret.as_ref(), shows);
    }
    Ok(())
}

fn ron(checked: &Checked, constants: &[&Definition], case: &Case) -> String {
    let scope = &checked.scope;
    let constant = |it: &&Definition| match (it.value.start().text(), scope.constant(&it.name)) {
        ("", Some((ty, value))) => format!("{:?}: {:?}", it.name, scope.spell(&ty.scalar, value)),
        (written, _) => format!("{:?}: \"{}\"", it.name, written.replace('\\', "\\\\").replace('"', "\\\"")),
    };
    let clue = |it: &Clue| {
        let rows = match &it.revealed {
            Partial::Row(rows, _) if it.expr.ty.lengths.len() > 1 => {
                let row = |row| format!("        {},\n", it.spell(row, scope));
                format!("[\n{}    ]", String::from_iter(rows.iter().map(row)))
            }
            whole => it.spell(whole, scope),
        };
        format!("    {:?}: \"{rows}\",\n", it.name)
    };
    let field = |name, (open, close), items: Vec<String>| match items.is_empty() {
        true => String::new(),
        false => format!("{name}: {open}{}{close}, ", items.join(", ")),
    };
    format!(
        "({}{}clues: {{\n{}}})",
        field("consts", ("{ ", " }"), constants.iter().map(constant).collect()),
        field("constraints", ("[", "]"), case.written_constraints()),
        String::from_iter(checked.clues.iter().filter(|it| it.shows_some()).map(clue)),
    )
}

/// The puzzle as a data file. `None` if some constant is a set, or has the name of a case's field.
fn json(Checked { scope, clues, .. }: &Checked, constants: &[&Definition]) -> Option<Value> {
    fn partial(revealed: &Partial, scalar: &Scalar, scope: &Scope) -> Value {
        match revealed {
            Partial::Hidden => Value::Null,
            Partial::Known(value) => scope.json_of(scalar, value),
            Partial::Row(parts, _) => parts.iter().map(|it| partial(it, scalar, scope)).collect(),
        }
    }
    let constant = |it: &&Definition| {
        let (ty, value) = scope.constant(&it.name).filter(|_| !["name", "clues"].contains(&&*it.name))?;
        (ty.scalar != Scalar::Set).then(|| (it.name.clone(), scope.json_of(&ty.scalar, value)))
    };
    let clues = clues.iter().map(|it| (&*it.name, partial(&it.revealed, &it.expr.ty.scalar, scope)));
    constants.iter().map(constant).chain([Some(("clues".into(), clues.collect()))]).collect()
}

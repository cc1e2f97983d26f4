//! A new puzzle under a spec's rules, written as a case.

use std::collections::BTreeMap;

use engine::lang::{Definition, Evaluator, Partial, Scalar, Scope};
use engine::{Budget, Draft, Error, Generator, Result, Symmetry, Value};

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
    let (symmetry, words) = (generator.symmetry(), checked.phrasebook(rules, budget)?);
    if symmetry.is_some() && checked.clues.iter().all(|it| image(it, [0, 0], symmetry).is_none()) {
        return Err(Error::new("no clue of the rules is a grid that can have this symmetry")
            .help("it needs rows of entries, and `diagonal` as many rows as columns"));
    }
    generator.use_phrasebook(words);
    let (solution, shown) = generator.puzzle(&unclued, |solution, budget| {
        let twins = fill_in(&mut checked, solution, symmetry, budget)?;
        let mut network = checked.network(budget)?;
        twins.into_iter().for_each(|[first, second]| network.pair_clues(first, second));
        Ok(network)
    })?;
    let mut shown = shown.into_iter();
    fill_in(&mut checked, &solution, symmetry, generator.budget())?;
    for clue in &mut checked.clues {
        keep(&mut clue.revealed, &mut Vec::new(), &mut |_| shown.next() == Some(true));
    }

    let setting = case.parse()?;
    let constants = rules.consts.changed(case.own_constants(&setting));
    let draft = Draft::new(ron(&checked, &constants, case));
    Ok(match json(&checked, &constants).filter(|_| setting.constraints.is_empty()) {
        Some(line) => draft.native(format!("{line}\n")),
        None => draft,
    })
}

/// The entry that goes with one, if the clue is a grid that can have the symmetry.
fn image(clue: &Clue, at: [usize; 2], symmetry: Option<Symmetry>) -> Option<[usize; 2]> {
    symmetry?.image(at, clue.expr.ty.lengths[..].try_into().ok().filter(|_| !clue.expr.ty.is_ragged())?)
}

/// Hides the known entries that fail a test, which gets their indexes.
fn keep(part: &mut Partial, path: &mut Vec<usize>, is_kept: &mut dyn FnMut(&[usize]) -> bool) {
    match part {
        Partial::Row(parts, _) => {
            for (at, part) in parts.iter_mut().enumerate() {
                path.push(at);
                keep(part, path, is_kept);
                path.pop();
            }
        }
        Partial::Known(_) if is_kept(path) => {}
        _ => *part = Partial::Hidden,
    }
}

/// Gives each clue its value in a solution, but for the entries that are secret or whose images are. Returns each
/// entry and its image, by their positions among all that are left.
fn fill_in(
    checked: &mut Checked,
    solution: &[i64],
    symmetry: Option<Symmetry>,
    budget: &Budget,
) -> Result<Vec<[usize; 2]>> {
    let (state, mut twins, mut count) = (&state(solution), Vec::new(), 0);
    let mut evaluator = Evaluator::new(&checked.scope, state, budget);
    for clue in &mut checked.clues {
        let secret = clue.secret.as_ref().map(|it| evaluator.defined_part(it)).transpose()?;
        let (all, mut positions) = (evaluator.defined_part(&clue.expr)?, BTreeMap::new());
        let is_open = |path: &[usize]| {
            let [value, secret] = [Some(&all), secret.as_ref()]
                .map(|whole| whole.map(|whole| path.iter().fold(whole, |part, &at| part.entry(at))));
            matches!(value, Some(Partial::Known(_)))
                && secret.is_none_or(|it| matches!(it, Partial::Known(truth) if truth.int() == 0))
        };
        let mut revealed = all.clone();
        keep(&mut revealed, &mut Vec::new(), &mut |path| {
            let twin = path.try_into().ok().and_then(|at| image(clue, at, symmetry));
            let is_kept = is_open(path) && twin.is_none_or(|it| is_open(&it));
            if is_kept {
                twins.extend(twin.and_then(|it| Some([*positions.get(&it[..])?, count])));
                positions.insert(path.to_vec(), count);
                count += 1;
            }
            is_kept
        });
        clue.revealed = revealed;
    }
    Ok(twins)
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

//! Random small models, and all of their runs, listed one by one.

use std::fmt::Write;

use engine::Random;

use super::expression::{Expr, Names, Value, Writer, apply, number};

const STATE: &str = r#"
    consts: { "table": "[[1, 0], [2, -1]]" },
    state: { "x": "-1..=2", "on": "bool", "hue": "{red, green, blue}", "tint": "{blue, red}", "pair": "[0..2; 2]" },"#;
const VARIABLES: [&str; 5] = ["x", "on", "hue", "tint", "pair"];

/// The values of each variable, in order.
fn types() -> [Vec<Value>; 5] {
    let pair = |bits: i64| Value::Array(vec![Value::Int(bits / 2), Value::Int(bits % 2)]);
    [
        (-1..=2).map(Value::Int).collect(),
        [false, true].map(Value::Bool).into(),
        ["red", "green", "blue"].map(Value::Symbol).into(),
        ["blue", "red"].map(Value::Symbol).into(),
        (0..4).map(pair).collect(),
    ]
}

/// For each variable, the position of its value in its type.
pub type State = [usize; 5];

fn names(state: State) -> Names {
    let table = [[1, 0], [2, -1]].map(|row| Value::Array(row.map(Value::Int).into()));
    let variables = VARIABLES
        .iter()
        .zip(types())
        .zip(state)
        .map(|((name, values), at)| (name.to_string(), values[at].clone()));
    variables.chain([("table".into(), Value::Array(table.into()))]).collect()
}

fn listing(names: &[(String, Value)], joint: &str) -> String {
    names.iter().map(|(name, value)| format!("{name}={}", value.text())).collect::<Vec<_>>().join(joint)
}

pub fn name(state: State) -> String {
    listing(&names(state)[..5], " ")
}

fn holds(condition: &Expr, state: State) -> Option<bool> {
    Some(condition.value(&names(state))? == Value::Bool(true))
}

struct Move {
    each: Vec<(String, Expr)>,
    when: Expr,
    /// A variable, perhaps an index, and the new value.
    set: Vec<(usize, Option<Expr>, Expr)>,
    cost: Expr,
}

pub enum Seen {
    Look(Expr),
    Gap(usize, usize),
}

pub struct Model {
    start: [Option<usize>; 5],
    moves: Vec<Move>,
    always: Expr,
    goal: Expr,
    pub seen: Vec<Seen>,
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    pub states: Vec<State>,
    pub moves: Vec<String>,
    pub gaps: Vec<usize>,
    pub looks: Vec<State>,
    pub cost: i128,
}

impl Move {
    fn random(writer: &mut Writer) -> Self {
        let each = (0..writer.pick(&[0, 0, 1, 1, 2])).map(|_| writer.bind(1)).collect();
        let mut set = Vec::new();
        for variable in 0..5 {
            let small = |writer: &mut Writer, modulus| apply("%", writer.int(2), number(modulus));
            match variable {
                _ if writer.random.chance(55) => {}
                0 if writer.random.chance(50) => set.push((0, None, writer.int(2))),
                0 => set.push((0, None, small(writer, 3))),
                1 => set.push((1, None, writer.bool(2))),
                2 | 3 => set.push((variable, None, writer.symbol(1))),
                _ if writer.random.chance(30) => set.push((4, None, writer.pair(1))),
                _ => set.push((4, Some(writer.index(1)), small(writer, 2))),
            }
        }
        if writer.random.chance(writer.daring) {
            set.push((4, Some(apply("-", number(1), number(1))), number(1)));
        }
        let cost = [number(2), apply("&", writer.int(1), number(3)), writer.int(2)];
        let made =
            Self { each, when: apply("||", writer.bool(2), writer.bool(1)), set, cost: writer.pick(&cost) };
        writer.integers.truncate(1);
        made
    }

    /// The next state, if it is within the types.
    fn assign(&self, names: &Names) -> Option<Option<State>> {
        let (mut values, mut assigned) = (names.clone(), Vec::new());
        for (variable, index, value) in &self.set {
            let (value, place) = (value.value(names)?, &mut values[*variable].1);
            let cells = match (index, place) {
                (Some(index), Value::Array(items)) => {
                    let index = index.value(names)?.int() as usize;
                    *items.get_mut(index)? = value;
                    index..index + 1
                }
                (_, place) => {
                    *place = value;
                    0..2
                }
            };
            for cell in cells.map(|cell| (variable, cell)) {
                (!assigned.contains(&cell)).then(|| assigned.push(cell))?;
            }
        }
        let positions =
            types().into_iter().zip(&values).map(|(all, (_, value))| all.iter().position(|it| it == value));
        Some(positions.collect::<Option<Vec<_>>>().map(|positions| positions.try_into().unwrap()))
    }
}

impl Model {
    pub fn random(random: &mut Random) -> Self {
        let daring = if random.chance(20) { 10 } else { 0 };
        let writer = &mut Writer { random, integers: vec!["x".into()], daring };
        let likely = |writer: &mut Writer| apply("||", writer.bool(3), writer.bool(1));
        let seen = |writer: &mut Writer| match (writer.random.below(2), writer.random.below(2)) {
            _ if writer.random.chance(55) => Seen::Look(likely(writer)),
            (min, more) => Seen::Gap(min, min + more),
        };
        Self {
            seen: (0..writer.random.below(5)).map(|_| seen(writer)).collect(),
            start: types().map(|values| writer.random.chance(70).then(|| writer.random.below(values.len()))),
            moves: (0..=writer.random.below(3)).map(|_| Move::random(writer)).collect(),
            always: apply("||", likely(writer), writer.bool(1)),
            goal: likely(writer),
        }
    }

    pub fn rules(&self) -> String {
        let mut text = format!("{STATE}\n    start: {{");
        for ((name, values), start) in VARIABLES.iter().zip(types()).zip(self.start) {
            start.iter().for_each(|&at| write!(text, " {name:?}: {:?},", values[at].text()).unwrap());
        }
        text += " },\n    moves: [\n";
        for (index, Move { each, when, set, cost }) in self.moves.iter().enumerate() {
            write!(text, "(name: \"m{index}\", when: {:?}, cost: {:?}, each: {{", when.text(), cost.text())
                .unwrap();
            each.iter().for_each(|(name, domain)| write!(text, "{name:?}: {:?},", domain.text()).unwrap());
            text += "}, set: {";
            for (variable, index, value) in set {
                let index = index.as_ref().map(|index| format!("[{}]", index.text())).unwrap_or_default();
                write!(text, "\"{}{index}\": {:?},", VARIABLES[*variable], value.text()).unwrap();
            }
            text += "}),\n";
        }
        text + &format!("], always: [{:?}], goal: {:?}", self.always.text(), self.goal.text())
    }

    pub fn timeline(&self) -> String {
        let entries = self.seen.iter().map(|seen| match seen {
            Seen::Look(condition) => format!("Look({:?})", condition.text()),
            Seen::Gap(min, max) => format!("Gap({min}, {max})"),
        });
        format!("seen: [{}]", entries.collect::<Vec<_>>().join(", "))
    }

    pub fn is_goal(&self, state: State) -> Option<bool> {
        holds(&self.goal, state)
    }

    /// `None`, here and below, for a fault.
    pub fn starts(&self) -> Option<Vec<State>> {
        let mut starts = Vec::new();
        for code in 0..192 {
            let state = [code / 48, code / 24 % 2, code / 8 % 3, code / 4 % 2, code % 4];
            let agrees =
                state.iter().zip(self.start).all(|(&at, start)| start.is_none_or(|start| start == at));
            if agrees && holds(&self.always, state)? {
                starts.push(state);
            }
        }
        Some(starts)
    }

    pub fn successors(&self, state: State) -> Option<Vec<(String, State, i128)>> {
        let mut found = Vec::new();
        for (index, rule) in self.moves.iter().enumerate() {
            let mut choices = vec![names(state)];
            for (parameter, domain) in &rule.each {
                for names in std::mem::take(&mut choices) {
                    let items = domain.value(&names)?.items().into_iter();
                    choices.extend(items.map(|item| [&names[..], &[(parameter.clone(), item)]].concat()));
                }
            }
            for names in choices {
                if rule.when.value(&names)? == Value::Bool(true)
                    && let Some(next) = rule.assign(&names)?
                    && holds(&self.always, next)?
                {
                    let arguments = if rule.each.is_empty() {
                        String::new()
                    } else {
                        format!("({})", listing(&names[6..], ", "))
                    };
                    found.push((format!("m{index}{arguments}"), next, rule.cost.value(&names)?.int().into()));
                }
            }
        }
        Some(found)
    }

    fn extend(&self, runs: &[Run]) -> Option<Vec<Run>> {
        let (mut longer, mut known) = (Vec::new(), std::collections::BTreeMap::new());
        for run in runs {
            let last = *run.states.last().unwrap();
            for (name, state, cost) in known.entry(last).or_insert_with(|| self.successors(last)).clone()? {
                let mut run = run.clone();
                run.moves.push(name);
                run.states.push(state);
                run.cost += cost;
                longer.push(run);
            }
        }
        Some(longer)
    }

    /// Every run of the timeline, believing only the looks that pass `believed`, by their numbers.
    pub fn runs(&self, believed: impl Fn(usize) -> bool) -> Option<Vec<Run>> {
        let keep = |runs: Vec<Run>, condition: &Expr| {
            let mut known = std::collections::BTreeMap::new();
            let mut test = |state: State| *known.entry(state).or_insert_with(|| holds(condition, state));
            let tested = runs.into_iter().map(|run| Some(test(*run.states.last()?)?.then_some(run)));
            Some(tested.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        };
        let mut runs: Vec<Run> =
            self.starts()?.into_iter().map(|state| Run { states: vec![state], ..Run::default() }).collect();
        let mut looks = 0;
        for (index, seen) in self.seen.iter().enumerate() {
            match *seen {
                Seen::Look(ref condition) => {
                    if let [.., Seen::Look(_)] = self.seen[..index] {
                        runs = self.extend(&runs)?;
                    }
                    looks += 1;
                    runs.iter_mut().for_each(|run| run.looks.extend(run.states.last()));
                    runs = if believed(looks) { keep(runs, condition)? } else { runs };
                }
                Seen::Gap(min, max) => {
                    let mut layer = std::mem::take(&mut runs);
                    for length in 0..=max {
                        layer = if length == 0 { layer } else { self.extend(&layer)? };
                        let ended = layer.iter().filter(|_| length >= min);
                        runs.extend(
                            ended.map(|run| Run { gaps: [&run.gaps[..], &[length]].concat(), ..run.clone() }),
                        );
                    }
                }
            }
        }
        keep(runs, &self.goal)
    }
}

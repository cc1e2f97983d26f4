//! The `.ozn` file that MiniZinc writes beside a FlatZinc file. Since its version 2.7.8, only that has the
//! model's names and shapes. It is a MiniZinc model with an item a line, of which only these matter:
//!
//! ```text
//! array [1..4] of int: X_INTRODUCED_0_;
//! array [1..2,1..2] of int: cell = array2d(1..2,1..2,X_INTRODUCED_0_);
//! ```

use engine::{Budget, Result};
use foldhash::{HashMap, HashSet};

use super::program::{Interval, Operand, Output, Program, Slice, indexed};
use super::scanner::Scanner;

const MOST_NESTING: usize = 32;

/// What a name of the model stands for, in the variables of the FlatZinc file.
enum Value {
    Scalar {
        operand: Operand,
        is_bool: bool,
    },
    Array(Vec<Interval>, Vec<Value>),
    /// A tuple or a record.
    Fields(Vec<(String, Value)>),
}

struct Resolver<'a> {
    program: &'a Program,
    outputs: HashMap<&'a str, &'a Output>,
    definitions: HashMap<&'a str, &'a str>,
    budget: &'a Budget,
}

/// Gives the outputs the model's names. Those of which the text says nothing that is understood keep their own.
pub fn rename(program: &mut Program, text: &str, budget: &Budget) -> Result<()> {
    let declarations = Vec::from_iter(text.lines().filter_map(declaration));
    let outputs = HashMap::from_iter(program.outputs.iter().map(|it| (program.name(it.name), it)));
    // The two files are of one compilation only if they agree on what passes between them.
    let passed = HashSet::from_iter(declarations.iter().filter(|it| it.1.is_none()).map(|it| it.0));
    if !passed.iter().all(|name| outputs.contains_key(name)) {
        return Ok(());
    }
    let definitions = declarations.iter().filter_map(|&(name, value)| Some((name, value?))).collect();
    let (resolver, mut parts) = (Resolver { program, outputs, definitions, budget }, Vec::new());
    for &(name, _) in declarations.iter().filter(|it| !it.0.starts_with("X_INTRODUCED_")) {
        budget.tick(50)?;
        if let Some(value) = resolver.named(name, 0) {
            take_apart(name.trim_matches('\'').into(), value, &mut parts);
        }
    }
    budget.tick(0)?;

    let covered = HashSet::from_iter(parts.iter().flat_map(|it| &it.operands).filter_map(|it| it.variable()));
    let is_left = |it: &&Output| {
        program.operands[it.operands.range()]
            .iter()
            .filter_map(|it| it.variable())
            .any(|it| !covered.contains(&it))
    };
    let left = Vec::from_iter(program.outputs.iter().filter(is_left).cloned());
    let mut pooled = |Part { name, is_bool, dimensions, operands }| {
        let slice = |start: usize, length: usize| Slice { start: start as u32, end: (start + length) as u32 };
        let (at, slots) =
            (slice(program.names.len(), name.len()), slice(program.operands.len(), operands.len()));
        program.names.push_str(&name);
        program.operands.extend(operands);
        Output { name: at, is_bool, dimensions, operands: slots }
    };
    let renamed = parts.into_iter().map(&mut pooled).chain(left).collect();
    program.own_outputs = std::mem::replace(&mut program.outputs, renamed);
    Ok(())
}

/// A line's name, and what follows its `=`.
fn declaration(line: &str) -> Option<(&str, Option<&str>)> {
    let line = line
        .trim_end()
        .strip_suffix(';')
        .filter(|_| !line.starts_with("output") && !line.starts_with("function"))?;
    let (head, value) = line.split_once(" = ").map_or((line, None), |(head, value)| (head, Some(value)));
    Some((head.rsplit_once(": ")?.1, value))
}

impl Resolver<'_> {
    fn named(&self, name: &str, depth: usize) -> Option<Value> {
        let Some(&Output { is_bool, ref dimensions, operands, .. }) = self.outputs.get(name).copied() else {
            let scanner = &mut Scanner::new(self.definitions.get(name)?, 1);
            return self.value(scanner, depth + 1).filter(|_| scanner.is_at_end());
        };
        self.budget.tick(operands.range().len()).ok()?;
        let mut items =
            self.program.operands[operands.range()].iter().map(|&operand| Value::Scalar { operand, is_bool });
        if dimensions.is_empty() {
            items.next()
        } else {
            Some(Value::Array(dimensions.clone(), items.collect()))
        }
    }

    fn value(&self, scanner: &mut Scanner, depth: usize) -> Option<Value> {
        self.budget.tick(10).ok().filter(|()| depth < MOST_NESTING)?;
        let constant = |value, is_bool| Some(Value::Scalar { operand: Operand::Constant(value), is_bool });
        if scanner.is_at_number() {
            return constant(scanner.number().ok()??, false);
        } else if scanner.eat("[") {
            let items = list(scanner, "]", |scanner, _| self.value(scanner, depth + 1))?;
            return Some(Value::Array(vec![(1, items.len() as i64)], items));
        } else if scanner.eat("(") {
            return list(scanner, ")", |scanner, at| self.field(scanner, at, depth + 1)).map(Value::Fields);
        }
        match scanner.word("a name").ok()? {
            "true" => constant(1, true),
            "false" => constant(0, true),
            function if scanner.eat("(") => self.call(function, scanner, depth + 1),
            name => self.named(name, depth),
        }
    }

    fn field(&self, scanner: &mut Scanner, index: usize, depth: usize) -> Option<(String, Value)> {
        let start = scanner.at;
        let name = scanner.word("a name").ok().filter(|_| scanner.eat(":")).map(String::from);
        if name.is_none() {
            scanner.at = start;
        }
        Some((name.unwrap_or_else(|| (index + 1).to_string()), self.value(scanner, depth)?))
    }

    fn call(&self, function: &str, scanner: &mut Scanner, depth: usize) -> Option<Value> {
        let mut dimensions = Vec::new();
        while function.starts_with("array") && scanner.is_at_number() {
            let first = scanner.number().ok()??;
            scanner.expect("..").ok()?;
            dimensions.push((first, scanner.number().ok()??));
            scanner.expect(",").ok()?;
        }
        let value = self.value(scanner, depth).filter(|_| scanner.eat(")"))?;
        let lengths =
            dimensions.iter().map(|&(first, last)| (i128::from(last) - i128::from(first) + 1).max(0));
        match value {
            // A set is shown as a bool for each member that it may have.
            bools if function == "reverse_map_ab2si" => Some(bools),
            Value::Array(_, items) if !dimensions.is_empty() => (lengths.fold(1, i128::saturating_mul)
                == items.len() as i128)
                .then_some(Value::Array(dimensions, items)),
            _ => None,
        }
    }
}

fn list<T>(
    scanner: &mut Scanner,
    close: &str,
    mut item: impl FnMut(&mut Scanner, usize) -> Option<T>,
) -> Option<Vec<T>> {
    let mut items = Vec::new();
    while !scanner.eat(close) {
        items.push(item(scanner, items.len())?);
        scanner.eat(",");
    }
    Some(items)
}

/// An output that is not in the program's pools yet.
struct Part {
    name: String,
    is_bool: bool,
    dimensions: Vec<Interval>,
    operands: Vec<Operand>,
}

/// Adds the scalars and the arrays of scalars in a value, but for those that are all constants.
fn take_apart(name: String, value: Value, parts: &mut Vec<Part>) {
    let scalar = |it: &Value| {
        if let Value::Scalar { operand, is_bool } = *it { Some((operand, is_bool)) } else { None }
    };
    let (dimensions, items) = match value {
        Value::Fields(fields) => {
            return fields
                .into_iter()
                .for_each(|(field, value)| take_apart(format!("{name}.{field}"), value, parts));
        }
        Value::Array(dimensions, items) => (dimensions, items),
        scalar => (Vec::new(), vec![scalar]),
    };
    let Some(scalars) = items.iter().map(scalar).collect::<Option<Vec<_>>>() else {
        let named =
            items.into_iter().enumerate().map(|(place, item)| (indexed(&name, &dimensions, place), item));
        return named.for_each(|(name, item)| take_apart(name, item, parts));
    };
    if let Some(&(_, is_bool)) = scalars.iter().find(|it| it.0.variable().is_some()) {
        parts.push(Part {
            name,
            is_bool,
            dimensions,
            operands: scalars.into_iter().map(|it| it.0).collect(),
        });
    }
}

//! Reads a FlatZinc file item by item, and checks each.

use engine::lang::excerpt;
use engine::{Budget, Error, Result};
use foldhash::HashMap;

use super::builtins::{BUILTINS, Builtin, CONNECTIVES, Form, Kind};
use super::program::{Argument, Constraint, Operand, Output, Program, Slice, UNBOUNDED, Variable};
use super::scanner::Scanner;
use super::values::{Reader, Type, Typed, unsupported_float};

/// Places in the pools have 32 bits.
const MOST_BYTES: usize = 1 << 31;

/// The type in a declaration.
struct Declared {
    length: Option<usize>,
    is_variable: bool,
    ty: Type,
    domain: Option<Slice>,
}

/// Parses a whole file. An error comes with its offset in bytes.
pub fn parse(text: &str, line: u32, budget: &Budget) -> Result<Program, (usize, Error)> {
    if text.len() > MOST_BYTES {
        return Err((0, Error::new("the file is over the limit of 2 GiB")));
    }
    let truths = [("false", Typed::constant(0, Type::Bool)), ("true", Typed::constant(1, Type::Bool))];
    let mut reader = Reader {
        scanner: Scanner::new(text, line),
        program: Program::default(),
        declared: HashMap::from_iter(truths),
        budget,
    };
    reader.items().map_err(|error| (reader.scanner.at, error)).map(|()| reader.program)
}

impl<'t> Reader<'t> {
    fn items(&mut self) -> Result<()> {
        let builtins = HashMap::from_iter(BUILTINS.iter().map(|builtin| (builtin.name, builtin)));
        while !self.scanner.eat_word("solve") {
            self.budget.tick(50)?;
            if self.scanner.eat_word("constraint") {
                self.constraint(&builtins)?;
            } else if self.scanner.eat_word("predicate") {
                self.scanner.word("a name")?;
                self.scanner.skip_brackets()?;
            } else {
                self.declaration()?;
            }
            self.scanner.expect(";")?;
        }
        while self.scanner.eat("::") {
            self.search(0)?;
        }
        self.goal()?;
        self.scanner.expect(";")?;
        if self.scanner.is_at_end() {
            Ok(())
        } else {
            Err(self.scanner.expected("nothing after the `solve` item"))
        }
    }

    fn goal(&mut self) -> Result<()> {
        let is_least = self.scanner.eat_word("minimize");
        if !is_least && !self.scanner.eat_word("maximize") {
            return if self.scanner.eat_word("satisfy") {
                Ok(())
            } else {
                Err(self.scanner.expected("`satisfy`, `minimize` or `maximize`"))
            };
        }
        match (self.scanner.place(), self.value()?) {
            (_, Typed { argument: Argument::Scalar(cost), ty: Type::Int | Type::Bool, .. }) => {
                self.program.objective = Some((cost, is_least))
            }
            (place, Typed { ty: Type::Float, .. }) => {
                return self.scanner.fail_at(place, unsupported_float("the objective is a float"));
            }
            (place, _) => return self.scanner.fail_at(place, Error::new("the objective must be an integer")),
        }
        Ok(())
    }

    fn declared_type(&mut self) -> Result<Declared> {
        let mut length = None;
        if self.scanner.eat_word("array") {
            self.scanner.expect("[")?;
            let (place, (first, last)) = (self.scanner.place(), self.interval()?);
            if first != 1 {
                return self.scanner.fail_at(place, Error::new("an array's indexes must start at 1"));
            }
            length = Some(usize::try_from(last).unwrap_or(0));
            ["]", "of"].into_iter().try_for_each(|sign| self.scanner.expect(sign))?;
        }
        let is_variable = self.scanner.eat_word("var");
        let is_set = self.scanner.eat_word("set") && self.scanner.expect("of").map(|()| true)?;
        let (ty, domain) = match [("int", Type::Int), ("bool", Type::Bool), ("float", Type::Float)]
            .into_iter()
            .find(|it| self.scanner.eat_word(it.0))
        {
            Some((_, ty)) => (ty, None),
            None if !self.scanner.is_at_number() && self.scanner.peek() != b'{' => {
                let help = "`minizinc -c --solver engine` compiles a MiniZinc model to FlatZinc";
                return Err(self.scanner.expected("a type, `constraint` or `solve`").help(help));
            }
            None => match (self.scanner.place(), self.value()?) {
                (_, Typed { argument: Argument::Set(domain), .. }) => (Type::Int, Some(domain)),
                (_, Typed { ty: Type::Float, .. }) => (Type::Float, None),
                (place, _) => {
                    return self.scanner.fail_at(place, Error::new("expected a range or a set of integers"));
                }
            },
        };
        Ok(Declared { length, is_variable, ty: if is_set { Type::Set } else { ty }, domain })
    }

    fn declaration(&mut self) -> Result<()> {
        let (line, declared) = (self.scanner.place(), self.declared_type()?);
        self.scanner.expect(":")?;
        let (place, name) = (self.scanner.place(), self.scanner.word("a name")?);
        let complaint = |text: &str| Error::new(format_args!("`{}` {text}", excerpt(name)));
        match declared.ty {
            Type::Float if declared.is_variable => {
                return self.scanner.fail_at(
                    line,
                    unsupported_float(format_args!("`{}` is a float variable", excerpt(name))),
                );
            }
            Type::Set if declared.is_variable => {
                let help = "compile with `--solver engine`, whose library rewrites sets";
                return self
                    .scanner
                    .fail_at(line, complaint("is a set variable, which is not supported").help(help));
            }
            _ => {}
        }
        let annotations = self.annotations()?;
        let value = if declared.is_variable && declared.length.is_none() && self.scanner.peek() != b'=' {
            let mut bounds = [if declared.ty == Type::Bool { (0, 1) } else { UNBOUNDED }];
            let (domain, name) = (declared.domain.unwrap_or_else(|| self.set(&mut bounds)), self.name(name));
            let argument = Argument::Scalar(Operand::Variable(self.program.variables.len() as u32));
            self.program.variables.push(Variable {
                name,
                domain,
                is_bool: declared.ty == Type::Bool,
                is_introduced: annotations.is_introduced,
            });
            Typed { argument, ty: declared.ty, is_fixed: false }
        } else {
            self.scanner.expect("=")?;
            self.assigned(&declared)?
        };
        if self.declared.len() == self.declared.capacity() {
            self.budget.reserve(3 * self.declared.len() * size_of::<(&str, Typed)>())?;
        }
        if self.declared.insert(name, value).is_some() {
            return self.scanner.fail_at(place, complaint("is declared twice"));
        }
        let Some(dimensions) = annotations.output else { return Ok(()) };
        let operands = match value.argument {
            Argument::Array(operands) => operands,
            Argument::Scalar(operand) => self.pooled(operand),
            Argument::Set(_) => Slice::default(),
        };
        let lengths =
            dimensions.iter().map(|&(first, last)| (i128::from(last) - i128::from(first) + 1).max(0));
        if !matches!(declared.ty, Type::Int | Type::Bool)
            || lengths.fold(1, i128::saturating_mul) != operands.range().len() as i128
        {
            return self.scanner.fail_at(
                place,
                complaint("does not have the type or the size that its output annotation needs"),
            );
        }
        let output =
            Output { name: self.name(name), is_bool: declared.ty == Type::Bool, dimensions, operands };
        self.program.outputs.push(output);
        Ok(())
    }

    fn pooled(&mut self, operand: Operand) -> Slice {
        self.program.operands.push(operand);
        Slice { start: self.program.operands.len() as u32 - 1, end: self.program.operands.len() as u32 }
    }

    /// The value after `=`. A declared domain becomes a constraint on it.
    fn assigned(&mut self, declared: &Declared) -> Result<Typed> {
        let (place, line, value) = (self.scanner.place(), self.scanner.line, self.value()?);
        let (length, operands) = match value.argument {
            Argument::Array(slice) => (Some(slice.range().len()), slice),
            Argument::Scalar(operand) if declared.domain.is_some() => (None, self.pooled(operand)),
            _ => (None, Slice::default()),
        };
        let has_type = [declared.ty, Type::Any].contains(&value.ty)
            || (declared.ty, value.ty) == (Type::Float, Type::Int);
        if !has_type || length != declared.length || !(value.is_fixed || declared.is_variable) {
            return self
                .scanner
                .fail_at(place, Error::new("this value does not have the declared type or length"));
        }
        let within = BUILTINS.iter().find(|builtin| builtin.kind == Kind::Within);
        if let (Some(domain), Some(builtin), Type::Int) = (declared.domain, within, declared.ty) {
            for at in operands.range() {
                let start = self.program.arguments.len() as u32;
                self.program
                    .arguments
                    .extend([Argument::Scalar(self.program.operands[at]), Argument::Set(domain)]);
                let arguments = Slice { start, end: start + 2 };
                self.program.constraints.push(Constraint {
                    builtin,
                    form: Form::Plain,
                    arguments,
                    line,
                    name: Slice::default(),
                });
            }
        }
        Ok(Typed { ty: declared.ty, ..value })
    }

    fn constraint(&mut self, builtins: &HashMap<&str, &'static Builtin>) -> Result<()> {
        let (place, line, name) =
            (self.scanner.place(), self.scanner.line, self.scanner.word("a predicate")?);
        let mut forms = [Form::Reified, Form::HalfReified, Form::Plain].into_iter();
        let Some((builtin, mut form)) =
            forms.find_map(|form| Some((*builtins.get(name.strip_suffix(form.suffix())?)?, form)))
        else {
            return self.scanner.fail_at(place, unknown_predicate(name));
        };
        self.scanner.expect("(")?;
        let (start, signature) = (self.program.arguments.len(), builtin.signature.as_bytes());
        self.list(")", |reader| {
            let (at, place, value) =
                (reader.program.arguments.len() - start, reader.scanner.place(), reader.value()?);
            let letter = signature.get(at).copied().unwrap_or(b'b');
            reader.program.arguments.push(value.argument);
            if value.fits(letter)
                || at > signature.len()
                || (at == signature.len() && form == Form::Plain && !CONNECTIVES.contains(&name))
            {
                return Ok(());
            }
            reader.scanner.fail_at(
                place,
                Error::new(format_args!("argument {} of `{name}` must be {}", at + 1, noun(letter))),
            )
        })?;
        let given = self.program.arguments.len() - start;
        if form == Form::Plain && given > signature.len() && CONNECTIVES.contains(&name) {
            form = Form::Reified;
        }
        let wanted = signature.len() + usize::from(form != Form::Plain);
        let arguments = Slice { start: start as u32, end: (start + given) as u32 };
        let constraint = Constraint { builtin, form, arguments, line, name: self.annotations()?.name };
        let complaint = if given == wanted {
            self.misshapen(&constraint).map(Into::into)
        } else {
            Some(format!("takes {wanted} arguments, not {given}"))
        };
        self.program.constraints.push(constraint);
        complaint.map_or(Ok(()), |complaint| {
            self.scanner.fail_at(place, Error::new(format_args!("`{name}` {complaint}")))
        })
    }

    fn misshapen(&self, constraint: &Constraint) -> Option<&'static str> {
        let (call, kind) = (self.program.call(constraint), constraint.builtin.kind);
        let length = |at| call.array(at).len();
        match kind {
            _ if kind.parallel_arrays().any(|at| length(at) != length(kind.parallel_arrays().start)) => {
                Some("has arrays of different lengths")
            }
            Kind::Extremum { .. } if length(1) == 0 => Some("has no operands"),
            Kind::Table if length(0) == 0 || length(1) % length(0) != 0 => {
                Some("has a table that is not made of whole rows")
            }
            Kind::Regular => {
                let [states, letters, start] = [1, 2, 4].map(|at| call.constant(at));
                let is_whole = letters > 0 && states.checked_mul(letters) == Some(length(3) as i64);
                let is_closed =
                    (1..=states).contains(&start) && call.constants(3).all(|to| (0..=states).contains(&to));
                (!is_whole || !is_closed)
                    .then_some("has a start or transitions that do not suit its states and letters")
            }
            _ => None,
        }
    }
}

fn unknown_predicate(name: &str) -> Error {
    if name.contains("float") {
        return unsupported_float(format_args!("`{}` is on floats", excerpt(name)));
    }
    Error::new(format_args!("the predicate `{}` is not supported", excerpt(name)))
        .help("compile the model with `--solver engine`, so that MiniZinc rewrites it")
}

fn noun(letter: u8) -> &'static str {
    match letter {
        b'i' => "an integer",
        b'b' => "a bool",
        b'c' => "a constant integer",
        b's' => "a constant set of integers",
        b'I' => "an array of integers",
        b'B' => "an array of bools",
        _ => "an array of constant integers",
    }
}

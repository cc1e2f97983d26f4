//! The assignments of a data file as trees.

use super::tokens::{DznToken, DznTokens, no_number};
use super::value::{DznResult, DznValue};
use crate::base::text::shortened;
use crate::base::{Budget, Error};

const MOST_NESTING: usize = 64;

/// Binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 12] = [
    &["<->"],
    &["->", "<-"],
    &["\\/", "xor"],
    &["/\\"],
    &["=", "==", "!=", "<", "<=", ">", ">="],
    &["in", "subset", "superset"],
    &["union", "∪", "diff", "symdiff", "intersect", "∩"],
    &[".."],
    &["+", "-"],
    &["*", "/", "div", "mod"],
    &["^"],
    &["++"],
];

pub(super) struct DznAssignment<'t> {
    pub at: usize,
    pub name: &'t str,
    pub value: DznExpr<'t>,
}

pub(super) struct DznExpr<'t> {
    pub at: usize,
    pub form: DznForm<'t>,
}

pub(super) enum DznForm<'t> {
    Literal(DznValue<'t>),
    Name(&'t str),
    /// `[a, b]`
    List(Vec<DznExpr<'t>>),
    /// `[| a, b | c, d |]`, as its rows, or the same with three dimensions as its layers.
    Rows(Vec<DznExpr<'t>>),
    /// `[0: a, 1: b]`, as keys and values in turn.
    Keyed(Vec<DznExpr<'t>>),
    /// `{a, b}`, as the list or comprehension of its members.
    Set(Box<DznExpr<'t>>),
    Comprehension(Box<DznExpr<'t>>, Vec<DznGenerator<'t>>),
    /// A first operand, and operators of one level with their offsets and operands.
    Chain(Box<DznExpr<'t>>, Vec<(&'static str, usize, DznExpr<'t>)>),
    /// An array and its indexes.
    Index(Vec<DznExpr<'t>>),
    /// Conditions and values in turn, and then the last value.
    If(Vec<DznExpr<'t>>),
    /// A function or a unary operator.
    Call(&'t str, Vec<DznExpr<'t>>),
}

pub(super) enum DznGenerator<'t> {
    /// `i, j in 1..n`
    Over(Vec<&'t str>, DznExpr<'t>),
    Where(DznExpr<'t>),
}

pub(super) fn assignments<'t>(text: &'t str, budget: &Budget) -> DznResult<Vec<DznAssignment<'t>>> {
    let mut parser =
        DznParser { tokens: DznTokens::new(text), at: 0, token: DznToken::End, nesting: 0, budget };
    let mut assignments = Vec::new();
    parser.advance()?;
    while parser.token != DznToken::End {
        let help = |(at, error): (usize, Error)| {
            let help = error.fix().unwrap_or("a data file has only assignments: `name = value;`").to_owned();
            (at, error.help(help))
        };
        let (at, name) = (parser.at, parser.name().map_err(help)?);
        parser.expect("=").map_err(help)?;
        assignments.push(DznAssignment { at, name, value: parser.expression()? });
        if parser.token != DznToken::End {
            parser.expect(";")?;
        }
    }
    Ok(assignments)
}

#[derive(Clone)]
struct DznParser<'t, 'b> {
    tokens: DznTokens<'t>,
    /// The token that comes next, and its offset.
    token: DznToken<'t>,
    at: usize,
    nesting: usize,
    budget: &'b Budget,
}

impl<'t> DznParser<'t, '_> {
    fn advance(&mut self) -> DznResult<()> {
        self.budget.tick(20).map_err(|limit| (self.at, limit))?;
        (self.at, self.token) = self.tokens.next()?;
        Ok(())
    }

    fn sees(&self, sign: &str) -> bool {
        matches!(self.token, DznToken::Sign(own) | DznToken::Word(own) if own == sign)
    }

    fn eat(&mut self, sign: &str) -> DznResult<bool> {
        if self.sees(sign) { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn expect(&mut self, sign: &str) -> DznResult<()> {
        if self.eat(sign)? { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn expected(&self, what: &str) -> (usize, Error) {
        let error = match self.tokens.text[self.at..].split_whitespace().next() {
            Some(found) => Error::new(format_args!("expected {what}, found `{}`", shortened(found))),
            None => Error::new(format_args!("the file ends where {what} should be")),
        };
        let is_comment = ["#", "//"].iter().any(|sign| self.tokens.text[self.at..].starts_with(sign));
        (self.at, if is_comment { error.help("a comment starts with `%`") } else { error })
    }

    fn name(&mut self) -> DznResult<&'t str> {
        let (DznToken::Word(name) | DznToken::Quoted(name)) = self.token else {
            return Err(self.expected("a name"));
        };
        self.advance().map(|()| name)
    }

    fn expression(&mut self) -> DznResult<DznExpr<'t>> {
        self.operands(0)
    }

    fn level(&self) -> Option<(usize, &'static str)> {
        if matches!(self.token, DznToken::Sign("," | "|" | "]" | ";")) {
            return None;
        }
        (0..)
            .zip(LEVELS)
            .find_map(|(level, signs)| Some((level, *signs.iter().find(|sign| self.sees(sign))?)))
    }

    /// Operands joined by operators of this level or tighter.
    fn operands(&mut self, loosest: usize) -> DznResult<DznExpr<'t>> {
        let mut left = self.operand()?;
        while let Some((level, _)) = self.level().filter(|it| it.0 >= loosest) {
            let mut rest = Vec::new();
            while let Some((_, sign)) = self.level().filter(|it| it.0 == level) {
                let at = self.at;
                self.advance()?;
                rest.push((sign, at, self.operands(level + 1)?));
            }
            left = DznExpr { at: left.at, form: DznForm::Chain(left.into(), rest) };
        }
        Ok(left)
    }

    fn operand(&mut self) -> DznResult<DznExpr<'t>> {
        let (at, outer) = (self.at, self.nesting);
        self.nest()?;
        let mut expr = DznExpr { at, form: self.form()? };
        while self.eat("[")? {
            self.nest()?;
            expr = DznExpr { at, form: DznForm::Index(self.items(vec![expr], "]")?) };
        }
        self.nesting = outer;
        Ok(expr)
    }

    fn nest(&mut self) -> DznResult<()> {
        self.nesting += 1;
        if self.nesting > MOST_NESTING + 1 {
            return Err((
                self.at,
                Error::new(format_args!("the value is over the nesting limit of {MOST_NESTING}")),
            ));
        }
        Ok(())
    }

    fn form(&mut self) -> DznResult<DznForm<'t>> {
        use DznToken::{Int, Quoted, Real, Sign, Text, Word};
        let (at, token, before) = (self.at, self.token, self.clone());
        let int = |number: i128| {
            i64::try_from(number).map(DznValue::Int).map_err(|_| (at, no_number(&number.to_string())))
        };
        self.advance()?;
        Ok(match (token, self.token) {
            (Int(number), _) => DznForm::Literal(int(number.into())?),
            (Sign("-"), Int(number)) => self.advance().and(int(-i128::from(number))).map(DznForm::Literal)?,
            (Real(number), _) => DznForm::Literal(DznValue::Real(number)),
            (Text(text), _) => {
                DznForm::Literal(DznValue::Text(unescaped(text).map_err(|error| (at, error))?.into()))
            }
            (Word(truth @ ("true" | "false")), _) => DznForm::Literal(DznValue::Bool(truth == "true")),
            (Word("_") | Sign("<>"), _) => DznForm::Literal(DznValue::Absent),
            (Sign(sign @ ("-" | "+")) | Word(sign @ "not"), _) => DznForm::Call(sign, vec![self.operand()?]),
            (Word("if"), _) => self.conditional()?,
            (Word(word @ ("let" | "infinity")), _) => {
                return Err((
                    at,
                    Error::new(format_args!("`{word}` cannot be read in a data file"))
                        .help("write the value out, as a finite one"),
                ));
            }
            (Word(function), Sign("(")) => self.advance().and_then(|()| self.call(function))?,
            (Word(name) | Quoted(name), _) => DznForm::Name(name),
            (Sign("("), _) => {
                let inner = self.expression()?;
                self.expect(")").map(|()| inner.form)?
            }
            (Sign("["), Sign("|")) => self.advance().and_then(|()| self.rows())?,
            (Sign("["), _) => self.list("]")?,
            (Sign("{"), _) => DznForm::Set(DznExpr { at, form: self.list("}")? }.into()),
            _ => return Err(before.expected("a value")),
        })
    }

    fn conditional(&mut self) -> DznResult<DznForm<'t>> {
        let mut parts = Vec::new();
        while parts.is_empty() || self.eat("elseif")? {
            parts.push(self.expression()?);
            self.expect("then")?;
            parts.push(self.expression()?);
        }
        self.expect("else")?;
        parts.push(self.expression()?);
        self.expect("endif").map(|()| DznForm::If(parts))
    }

    /// Parses a call, such as `f(a, b)` or `f(i in 1..n)(a)`.
    fn call(&mut self, function: &'t str) -> DznResult<DznForm<'t>> {
        let mut ahead = self.clone();
        while ahead.name().is_ok() && ahead.eat(",")? {}
        if !ahead.sees("in") || !["sum", "product", "min", "max", "forall", "exists"].contains(&function) {
            return Ok(DznForm::Call(function, self.items(Vec::new(), ")")?));
        }
        let (at, generators) = (self.at, self.generators(")")?);
        self.expect("(")?;
        let form = DznForm::Comprehension(self.expression()?.into(), generators);
        self.expect(")").map(|()| DznForm::Call(function, vec![DznExpr { at, form }]))
    }

    fn generators(&mut self, close: &str) -> DznResult<Vec<DznGenerator<'t>>> {
        let mut generators = Vec::new();
        while generators.is_empty() || self.eat(",")? && !self.sees(close) {
            let mut names = Vec::new();
            while names.is_empty() || self.eat(",")? {
                self.nest()?;
                names.push(self.name()?);
            }
            self.expect("in")?;
            generators.push(DznGenerator::Over(names, self.expression()?));
            if self.eat("where")? {
                generators.push(DznGenerator::Where(self.expression()?));
            }
        }
        self.expect(close).map(|()| generators)
    }

    fn list(&mut self, close: &str) -> DznResult<DznForm<'t>> {
        if self.eat(close)? {
            return Ok(DznForm::List(Vec::new()));
        }
        let mut items = vec![self.expression()?];
        if self.eat("|")? {
            return Ok(DznForm::Comprehension(items.remove(0).into(), self.generators(close)?));
        } else if !self.sees(":") {
            self.separator(close)?;
            return self.items(items, close).map(DznForm::List);
        }
        // Only the first value needs its index.
        while self.eat(":")? {
            items.push(self.expression()?);
            self.separator(close)?;
            while !self.sees(close) {
                let item = self.expression()?;
                if self.sees(":") {
                    items.push(item);
                    break;
                }
                items.extend([DznExpr { at: item.at, form: DznForm::Literal(DznValue::Absent) }, item]);
                self.separator(close)?;
            }
        }
        self.expect(close).map(|()| DznForm::Keyed(items))
    }

    /// Parses the rows that follow `[|`. Three dimensions are written `[| |1, 2|3, 4|, |5, 6|7, 8| |]`.
    fn rows(&mut self) -> DznResult<DznForm<'t>> {
        let (mut rows, mut ahead) = (Vec::new(), self.clone());
        if ahead.eat("|")? && ahead.eat("]")? {
            *self = ahead;
        } else if self.sees("|") {
            while self.eat("|")? && !self.sees("]") {
                let (at, mut layer) = (self.at, Vec::new());
                while !self.eat(",")? && !self.sees("|") {
                    layer.push(self.row()?);
                }
                rows.push(DznExpr { at, form: DznForm::Rows(layer) });
            }
            self.expect("]")?;
        } else {
            while !self.eat("]")? {
                rows.push(self.row()?);
            }
        }
        Ok(DznForm::Rows(rows))
    }

    fn row(&mut self) -> DznResult<DznExpr<'t>> {
        Ok(DznExpr { at: self.at, form: DznForm::List(self.items(Vec::new(), "|")?) })
    }

    /// Values with commas between them, and perhaps one after the last.
    fn items(&mut self, mut items: Vec<DznExpr<'t>>, close: &str) -> DznResult<Vec<DznExpr<'t>>> {
        while !self.eat(close)? {
            items.push(self.expression()?);
            self.separator(close)?;
        }
        Ok(items)
    }

    fn separator(&mut self, close: &str) -> DznResult<()> {
        if self.eat(",")? || self.sees(close) {
            return Ok(());
        }
        let (at, error) = self.expected(&format!("`,` or `{close}`"));
        Err((
            at,
            if self.sees(":") {
                error.help("write the array without its indexes, or with `array2d`")
            } else {
                error
            },
        ))
    }
}

fn unescaped(text: &str) -> Result<String, Error> {
    let (mut plain, mut characters) = (String::new(), text.chars());
    while let Some(c) = characters.next() {
        match (c, if c == '\\' { characters.next() } else { None }) {
            (_, Some('(')) => return Err(Error::new("a string in a data file cannot hold an expression")),
            (_, Some('n')) => plain.push('\n'),
            (_, Some('t')) => plain.push('\t'),
            (_, Some(c @ ('"' | '\'' | '\\'))) | (c, None) => plain.push(c),
            (_, Some(other)) => plain.extend([c, other]),
        }
    }
    Ok(plain)
}

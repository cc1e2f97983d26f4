//! Expressions as trees. Types and places are written in the same grammar, and told apart later.

use std::sync::Arc;

use super::lexer::{Token, tokens, too_large};
use super::source::{Site, Source};
use crate::base::{Error, Result};
use crate::lang::eval::packed::PackedArray;

const MOST_NESTING: usize = 256;
/// A chain such as `a + b + c` or `else if` is not nested as written, but its tree is as tall as it is long.
pub(crate) const MOST_HEIGHT: usize = 5000;

/// Binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 11] = [
    &["=>"],
    &["..", "..="],
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">=", "in"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const IMPLICATIONS: usize = 0;
const RANGES: usize = 1;
const COMPARISONS: usize = 4;
const QUANTIFIERS: [&str; 6] = ["all", "any", "count", "sum", "min", "max"];

/// A parsed expression, type or place, whose names are not yet resolved.
#[derive(Clone, Debug)]
pub struct Node {
    /// The operator, or else the first character.
    pub(crate) site: Site,
    pub(crate) syntax: Syntax,
    pub(crate) children: Vec<Node>,
    height: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Syntax {
    Number(i64),
    /// With the fewest places that it has as a decimal, unless it is written with an exponent.
    Real(f64, Option<u8>),
    Bool(bool),
    Name(String),
    /// A string of a data file, or a text in quotes.
    Quoted(String),
    Unary(&'static str),
    Binary(&'static str),
    /// A condition and two branches.
    If,
    /// `[a, b]`
    List,
    /// An array of data that comes as a buffer.
    Packed(Box<PackedArray>),
    /// A flat list of data, and then the index set of each dimension that it is to have.
    Reshape,
    /// `[value; length]`
    Repeat,
    /// An element, and then its clauses.
    Comprehension,
    /// The clause `for name in domain`.
    For(String),
    /// The clause `if condition`.
    Filter,
    /// An array and an index.
    Index,
    /// A column of a row.
    Column(String),
    /// `{a, b}` or `{1, 5}`
    Braces,
    Call(String),
    /// `function(variable in domain, body)`, with the children of a comprehension.
    Quantified(String),
}

impl Node {
    /// The name that it is.
    ///
    /// # Errors
    /// If it is something else.
    pub fn name(&self) -> Result<&str> {
        if let Syntax::Name(name) = &self.syntax {
            Ok(name)
        } else {
            Err(self.start().error("expected a name"))
        }
    }

    /// Whether it, or some part of it, passes the test.
    pub(crate) fn has(&self, test: &impl Fn(&Syntax) -> bool) -> bool {
        test(&self.syntax) || self.children.iter().any(|child| child.has(test))
    }

    /// Whether it is written as an exponential or a density, or as a multiple of one.
    pub(crate) fn is_curve(&self) -> bool {
        match &self.syntax {
            Syntax::Call(function) => {
                ["exp", "normal", "poisson", "binomial", "exponential", "gamma", "lognormal"]
                    .contains(&&**function)
            }
            Syntax::Binary("*") => self.children.iter().any(Self::is_curve),
            Syntax::Binary("/") => self.children[0].is_curve(),
            _ => false,
        }
    }

    /// The first character.
    pub fn start(&self) -> &Site {
        let mut node = self;
        while matches!(node.syntax, Syntax::Binary(_) | Syntax::Index | Syntax::Column(_)) {
            node = &node.children[0];
        }
        &node.site
    }
}

/// Whether a real stands for exactly one integer.
pub(crate) fn is_whole(real: f64) -> bool {
    real.fract() == 0.0 && real.abs() <= (1u64 << 53) as f64
}

pub(crate) fn parse(source: Arc<Source>) -> Result<Node> {
    let mut tokens = tokens(&source.text).map_err(|error| source.place(error))?;
    tokens.reverse();
    let mut parser = Parser { source, tokens, nesting: 0 };
    let node = parser.expression()?;
    if *parser.peek() == Token::End { Ok(node) } else { Err(parser.expected("an operator or the end")) }
}

struct Parser {
    source: Arc<Source>,
    /// The tokens still to come, last first. The end is never removed.
    tokens: Vec<(Token, usize)>,
    nesting: usize,
}

pub(crate) fn node(site: Site, syntax: Syntax, children: Vec<Node>) -> Result<Node> {
    let height = children.iter().map(|child| child.height + 1).max().unwrap_or(0);
    if height > MOST_HEIGHT {
        let message = format!("the expression is over the limit of {MOST_HEIGHT} operators in a chain");
        return Err(site.error_with(message, "put the data in an array, and use `sum`, `all` or `any` on it"));
    }
    Ok(Node { site, syntax, children, height })
}

impl Parser {
    fn peek(&self) -> &Token {
        &self.tokens[self.tokens.len() - 1].0
    }

    fn site(&self) -> Site {
        Site { source: self.source.clone(), at: self.tokens[self.tokens.len() - 1].1 }
    }

    fn eat(&mut self, sign: &'static str) -> bool {
        self.tokens.pop_if(|(token, _)| *token == Token::Sign(sign)).is_some()
    }

    fn expect(&mut self, sign: &'static str) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn expected(&self, what: &str) -> Error {
        let error = Error::new(format_args!("expected {what}, found {}", self.peek()));
        self.site().place(match self.peek() {
            Token::Sign("=") => error.help("compare with `==`"),
            Token::Name(name) if ["and", "or", "not"].contains(&name.as_str()) => {
                error.help("write `&&`, `||` and `!`")
            }
            _ => error,
        })
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Node> {
        if self.nesting == MOST_NESTING {
            return Err(self
                .site()
                .error(format_args!("the expression is over the nesting limit of {MOST_NESTING}")));
        }
        self.nesting += 1;
        let node = parse(self);
        self.nesting -= 1;
        node
    }

    fn expression(&mut self) -> Result<Node> {
        self.nested(|parser| parser.binary(0))
    }

    /// Operands joined by operators of this level or tighter ones.
    fn binary(&mut self, loosest: usize) -> Result<Node> {
        let (mut left, mut previous) = (self.unary()?, None);
        while let Token::Sign(sign) = *self.peek()
            && let Some(level) = (loosest..LEVELS.len()).find(|&level| LEVELS[level].contains(&sign))
        {
            let site = self.site();
            match previous.replace(level).filter(|&previous| previous == level) {
                Some(COMPARISONS) => {
                    return Err(site.error_with("comparisons cannot be chained", "write `a < b && b < c`"));
                }
                Some(RANGES) => return Err(site.error("a range has only two ends")),
                _ => self.expect(sign)?,
            }
            let mut right = if level == IMPLICATIONS { self.expression()? } else { self.binary(level + 1)? };
            if let ("in", Token::Sign(dots @ (".." | "..="))) = (sign, self.peek().clone()) {
                let site = self.site();
                self.expect(dots)?;
                right = node(site, Syntax::Binary(dots), vec![right, self.binary(level + 1)?])?;
            }
            left = node(site, Syntax::Binary(sign), vec![left, right])?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Node> {
        let site = self.site();
        let Some(sign) = ["-", "!"].into_iter().find(|sign| self.eat(sign)) else { return self.indexed() };
        if sign == "-"
            && self.tokens.pop_if(|(token, _)| *token == Token::Number(i64::MIN.unsigned_abs())).is_some()
        {
            return node(site, Syntax::Number(i64::MIN), Vec::new());
        }
        node(site, Syntax::Unary(sign), vec![self.nested(Self::unary)?])
    }

    fn indexed(&mut self) -> Result<Node> {
        let mut array = self.primary()?;
        loop {
            if self.eat("[") {
                let index = self.closed_by("]")?;
                array = node(index.start().clone(), Syntax::Index, vec![array, index])?;
            } else if self.eat(".") {
                let (site, column) = (self.site(), self.name()?);
                if *self.peek() == Token::Sign("(") {
                    return Err(
                        site.error_with("a value has no methods", "functions are called as in `len(a)`")
                    );
                }
                array = node(site, Syntax::Column(column), vec![array])?;
            } else {
                return Ok(array);
            }
        }
    }

    fn name(&mut self) -> Result<String> {
        let Token::Name(name) = self.peek().clone() else { return Err(self.expected("a name")) };
        self.tokens.pop();
        Ok(name)
    }

    fn primary(&mut self) -> Result<Node> {
        let (site, token) = (self.site(), self.peek().clone());
        if !matches!(
            token,
            Token::Number(_)
                | Token::Real(..)
                | Token::Text(_)
                | Token::Name(_)
                | Token::Sign("true" | "false" | "(" | "[" | "{" | "if")
        ) {
            return Err(self.expected("a value"));
        }
        self.tokens.pop();
        let (syntax, children) = match token {
            Token::Number(number) => {
                (Syntax::Number(number.try_into().map_err(|_| site.place(too_large(number)))?), Vec::new())
            }
            Token::Real(bits, places) => (Syntax::Real(f64::from_bits(bits), places), Vec::new()),
            Token::Text(text) => (Syntax::Quoted(text), Vec::new()),
            Token::Name(function) if self.eat("(") => self.call(function)?,
            Token::Name(name) => (Syntax::Name(name), Vec::new()),
            Token::Sign("(") => return self.closed_by(")"),
            Token::Sign("if") => return self.conditional(site),
            Token::Sign("[") => self.array()?,
            Token::Sign("{") => (Syntax::Braces, self.items(Vec::new(), "}")?),
            _ => (Syntax::Bool(token == Token::Sign("true")), Vec::new()),
        };
        node(site, syntax, children)
    }

    fn closed_by(&mut self, close: &'static str) -> Result<Node> {
        let inner = self.expression()?;
        self.expect(close).map(|()| inner)
    }

    /// The rest of a list with commas, of which the last is optional.
    fn items(&mut self, mut items: Vec<Node>, close: &'static str) -> Result<Vec<Node>> {
        loop {
            let separated = items.is_empty() || self.eat(",");
            if self.eat(close) {
                return Ok(items);
            }
            if !separated {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(self.expression()?);
        }
    }

    fn array(&mut self) -> Result<(Syntax, Vec<Node>)> {
        if self.eat("]") {
            return Ok((Syntax::List, Vec::new()));
        }
        let first = self.expression()?;
        if self.eat(";") {
            return Ok((Syntax::Repeat, vec![first, self.closed_by("]")?]));
        }
        if self.is_at_for() {
            return Ok((Syntax::Comprehension, self.clauses(first)?));
        }
        Ok((Syntax::List, self.items(vec![first], "]")?))
    }

    /// `for` is no keyword, so a variable may have that name.
    fn is_at_for(&self) -> bool {
        matches!(self.peek(), Token::Name(name) if name == "for")
    }

    /// Parses the clauses of a comprehension, after its element.
    fn clauses(&mut self, element: Node) -> Result<Vec<Node>> {
        let mut parts = vec![element];
        while !self.eat("]") {
            let site = self.site();
            let syntax = if parts.len() > MOST_NESTING {
                return Err(
                    site.error(format_args!("the comprehension is over the limit of {MOST_NESTING} clauses"))
                );
            } else if self.eat("if") {
                Syntax::Filter
            } else if self.is_at_for() {
                self.tokens.pop();
                let name = self.name()?;
                self.expect("in")?;
                Syntax::For(name)
            } else {
                return Err(self.expected("`for`, `if` or `]`"));
            };
            parts.push(node(site, syntax, vec![self.expression()?])?);
        }
        Ok(parts)
    }

    fn call(&mut self, function: String) -> Result<(Syntax, Vec<Node>)> {
        let (true, [.., (Token::Sign("in"), _), (Token::Name(variable), _)]) =
            (QUANTIFIERS.contains(&&*function), &self.tokens[..])
        else {
            return Ok((Syntax::Call(function), self.items(Vec::new(), ")")?));
        };
        let (site, syntax) = (self.site(), Syntax::For(variable.clone()));
        self.tokens.truncate(self.tokens.len() - 2);
        let mut parts = vec![node(site, syntax, vec![self.expression()?])?];
        loop {
            let site = self.site();
            if parts.len() > MOST_NESTING {
                return Err(
                    site.error(format_args!("`{function}` is over the limit of {MOST_NESTING} clauses"))
                );
            } else if self.eat("if") {
                parts.push(node(site, Syntax::Filter, vec![self.expression()?])?);
                continue;
            }
            self.expect(",")?;
            // Only what follows `j in b` tells whether it is a further loop or the body.
            let mut next = self.expression()?;
            let goes_on = match &self.tokens[..] {
                [.., (Token::Sign(")"), _), (Token::Sign(","), _)] => false,
                _ => matches!(self.peek(), Token::Sign("," | "if")),
            };
            match (&next.syntax, next.children.first().map(|it| &it.syntax)) {
                (Syntax::Binary("in"), Some(Syntax::Name(name))) if goes_on => {
                    let syntax = Syntax::For(name.clone());
                    parts.push(node(next.start().clone(), syntax, next.children.split_off(1))?);
                }
                _ => {
                    self.eat(",");
                    parts.insert(0, next);
                    return self.expect(")").map(|()| (Syntax::Quantified(function), parts));
                }
            }
        }
    }

    /// Parses what follows an `if`.
    fn conditional(&mut self, mut site: Site) -> Result<Node> {
        let mut branches = Vec::new();
        loop {
            branches.push((site, self.closed_by("{")?, self.closed_by("}")?));
            self.expect("else")?;
            site = self.site();
            if !self.eat("if") {
                break;
            }
        }
        self.expect("{")?;
        branches.into_iter().try_rfold(self.closed_by("}")?, |otherwise, (site, condition, then)| {
            node(site, Syntax::If, vec![condition, then, otherwise])
        })
    }
}

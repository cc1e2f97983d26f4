//! Resolves names and checks types, in code that will run and in code that will not.

use std::sync::Arc;

use super::acceptor::Acceptor;
use super::axis::Axis;
use super::expr::{Dependence, Domain, Expr, Remainder, Term};
use super::remainder::demand_exact;
use super::scope::{Role, Scope};
use super::ty::{MOST_ELEMENTS, Scalar, Type};
use crate::base::error::unless_faulty;
use crate::base::{Budget, Decimal, Error, Result, dates};
use crate::lang::eval::datum::Datum;
use crate::lang::eval::evaluator::Evaluator;
use crate::lang::eval::packed::PackedArray;
use crate::lang::syntax::field::Def;
use crate::lang::syntax::parser::{MOST_HEIGHT, Node, Syntax};
use crate::lang::syntax::source::{Origin, Site, excerpt};

const MOST_DIMENSIONS: usize = 256;
/// For all expressions together. Defs that call each other twice can grow far beyond their text.
pub(super) const MOST_NODES: usize = 1 << 23;

/// The machines that `follows` may name.
pub trait Automata {
    /// Their names.
    fn names(&self) -> Vec<&str>;

    /// Checks the machine with this index, as it reads values of this type. See [`Checker::nested`].
    ///
    /// # Errors
    /// If its rules are bad.
    fn check<'b>(&'b self, index: usize, read: &Type, outer: &mut Checker<'b>) -> Result<Arc<dyn Acceptor>>;
}

/// A parameter or a quantifier's variable.
pub(crate) struct Binding {
    pub name: String,
    pub ty: Type,
    pub dependence: Dependence,
    /// The value of a def's argument that is a constant.
    pub value: Option<Expr>,
}

/// Turns parsed expressions into typed ones, within one [`Scope`].
pub struct Checker<'b> {
    pub(crate) scope: Scope,
    pub(crate) budget: &'b Budget,
    pub(crate) defs: Vec<&'b Def>,
    /// For each of those, its nodes with the defs that it calls written out.
    pub(super) def_sizes: Vec<usize>,
    pub(super) automata: Option<&'b dyn Automata>,
    /// Outermost first.
    pub(crate) locals: Vec<Binding>,
    /// Inside a def: how many of the locals are its caller's, which it cannot see.
    pub(super) hidden_locals: usize,
    /// Inside an expression that must be constant: how many of the locals are from outside it.
    constant_from: Option<usize>,
    /// Inside `len`, where a constant may mention what varies: whether it has.
    pub(super) measures_varying: Option<bool>,
    /// Inside a chance.
    pub(crate) reals_vary: bool,
    /// The names that mean something else inside a chance. See [`Function::Given`](crate::lang::Function::Given).
    pub(super) givens: Vec<(String, Expr)>,
    /// Inside a constant that has overflowed as a decimal.
    pub(super) decimals_are_reals: bool,
    /// Some constants come from a data file.
    pub(super) has_data: bool,
    /// The real constant that was named last, which is the likely cause where a real is out of place.
    last_real: Option<String>,
    depth: usize,
    nodes: usize,
}

impl<'b> Checker<'b> {
    pub(crate) fn empty(budget: &'b Budget) -> Self {
        let (scope, defs, automata, locals, constant_from, measures_varying) = Default::default();
        Self {
            scope,
            budget,
            defs,
            def_sizes: Vec::new(),
            automata,
            locals,
            hidden_locals: 0,
            constant_from,
            measures_varying,
            reals_vary: false,
            givens: Vec::new(),
            decimals_are_reals: false,
            has_data: false,
            last_real: None,
            depth: 0,
            nodes: 0,
        }
    }

    /// Lets `follows` name these machines.
    #[must_use]
    pub fn with_automata(self, automata: &'b dyn Automata) -> Self {
        Self { automata: Some(automata), ..self }
    }

    /// The limits on checking.
    pub fn budget(&self) -> &'b Budget {
        self.budget
    }

    /// The names, and which of them have been used so far.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Ends the checking.
    pub fn into_scope(self) -> Scope {
        self.scope
    }

    /// Checks an expression whose type must mix with `wanted`.
    ///
    /// # Errors
    /// At an unknown name or a wrong type.
    pub fn expect(&mut self, node: &Node, wanted: &Type) -> Result<Expr> {
        self.check(node).and_then(|expr| self.fitted(expr, wanted, node))
    }

    /// Holds an expression that has been checked to a type, as [`expect`](Self::expect) does.
    pub(super) fn fitted(&self, expr: Expr, wanted: &Type, node: &Node) -> Result<Expr> {
        let expr = self.resolved(expr, &wanted.scalar)?;
        let joined = self.join(wanted, &expr, node)?;
        let mismatch = || self.mismatch(&self.scope.describe(wanted), &expr, node);
        if joined.scalar.has_fractions() && joined.scalar != wanted.scalar {
            let help = "a point makes a number a decimal; `round` gives an integer";
            return Err(mismatch().help(self.real_culprit().unwrap_or(help.into())));
        }
        if joined.is_ragged() && !wanted.is_ragged() {
            Err(mismatch())
        } else {
            self.widened(expr, &wanted.scalar)
        }
    }

    /// Checks an integer or a decimal, such as a cost.
    ///
    /// # Errors
    /// As for [`expect`](Self::expect).
    pub fn amount(&mut self, node: &Node) -> Result<Expr> {
        let expr = self.check(node)?;
        self.scope.has_varying_decimals |= expr.ty.scalar.places() > 0;
        let ty = Type::of(Scalar::with_places(expr.ty.scalar.places()));
        self.fitted(expr, &ty, node)
    }

    /// Gives some amounts the same places, and tells those.
    ///
    /// # Errors
    /// If a constant then overflows.
    pub fn align(&self, amounts: Vec<&mut Expr>) -> Result<u8> {
        let places = amounts.iter().map(|it| it.ty.scalar.places()).max().unwrap_or(0);
        for amount in amounts.into_iter().filter(|it| it.ty.scalar.places() < places) {
            *amount = self.widened(amount.clone(), &Scalar::Decimal(places))?;
        }
        Ok(places)
    }

    /// The type that holds both, whose known lengths must agree.
    pub(crate) fn join(&self, wanted: &Type, found: &Expr, node: &Node) -> Result<Type> {
        wanted.join(&found.ty).filter(|_| !wanted.clashes_with(&found.ty)).ok_or_else(|| {
            let error = self.mismatch(&self.scope.describe(wanted), found, node);
            match (&wanted.scalar, &found.ty.scalar) {
                _ if wanted.clashes_with(&found.ty) => {
                    error.help("an array's length is part of its type; pad the shorter one")
                }
                _ if wanted.is_array() || found.ty.is_array() => error,
                (Scalar::Row(table), Scalar::Int) => error.help(format_args!(
                    "a row is named by its key in single quotes, or as `{}[0]`",
                    table.name()
                )),
                (Scalar::Date, Scalar::Int) => error.help("a date is written `date(2027, 3, 7)`"),
                (Scalar::Symbol(_), Scalar::Text) => error.help("a symbol is written without quotes"),
                (Scalar::Bool, Scalar::Int) => error.help("compare it, as in `x != 0`"),
                (Scalar::Int, Scalar::Bool) => error.help("write `int(condition)` for 1 or 0"),
                _ => error,
            }
        })
    }

    /// Checks an integer or a real, and gives its type too.
    pub(crate) fn number(&mut self, node: &Node) -> Result<(Expr, Type)> {
        let number = self.check(node)?;
        self.join(&Type::INT, &number, node).map(|ty| (number, ty))
    }

    pub(super) fn mismatch(&self, wanted: &str, found: &Expr, node: &Node) -> Error {
        node.start().error(format_args!("expected {wanted}, found {}", self.scope.describe(&found.ty)))
    }

    /// Runs a check in which the state and the locals so far may not be read.
    ///
    /// # Errors
    /// Those of the check.
    pub fn as_constant<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = (self.constant_from.replace(self.locals.len()), self.measures_varying.take());
        let checked = check(self);
        (self.constant_from, self.measures_varying) = outer;
        checked
    }

    /// Checks and evaluates an expression that may use only constants.
    ///
    /// # Errors
    /// As for [`expect`](Self::expect) and [`Evaluator::value`].
    pub fn constant(&mut self, node: &Node, wanted: &Type) -> Result<Datum> {
        let expr = self.as_constant(|checker| checker.expect(node, wanted))?;
        Evaluator::new(&self.scope, &[], self.budget).value(&expr)
    }

    pub(crate) fn integer(&mut self, node: &Node) -> Result<i64> {
        Ok(self.constant(node, &Type::INT)?.int())
    }

    /// The type `[element; length]`, and that length. A table, some dates or some symbols may stand for it.
    pub(super) fn repeated(&mut self, element: Type, length: &Node) -> Result<(Type, usize)> {
        match self.collection(length)? {
            Some(integers) if integers.axis == Axis::Position => {
                return Err(length
                    .start()
                    .error_with("integers cannot size an array", "write its length; it counts from 0"));
            }
            Some(it) => {
                return Ok((array_along(element, (it.axis.clone(), it.len()), length.start())?, it.len()));
            }
            None => {}
        }
        let value = self.integer(length)?;
        let negative = |_| length.start().error(format_args!("an array cannot have the length {value}"));
        let value = usize::try_from(value).map_err(negative)?;
        Ok((array_type(element, value, length.start())?, value))
    }

    /// Checks an expression of any type.
    ///
    /// # Errors
    /// As for [`expect`](Self::expect).
    pub fn check(&mut self, node: &Node) -> Result<Expr> {
        self.budget.tick(20)?;
        self.check_size(1, &node.site)?;
        (self.depth, self.nodes) = (self.depth + 1, self.nodes + 1);
        let expr = self.check_syntax(node);
        self.depth -= 1;
        let mut expr = expr?;
        if expr.ty.scalar.places() > 0 && (self.reals_vary || self.decimals_are_reals) {
            expr = self.widened(expr, &Scalar::Real)?;
        }
        self.scope.has_decimals |= expr.ty.scalar.places() > 0;
        self.scope.has_varying_decimals |=
            expr.ty.scalar.places() > 0 && expr.dependence == Dependence::Variables;
        match expr {
            expr if expr.ty.scalar == Scalar::Real
                && expr.dependence == Dependence::Variables
                && !self.reals_vary =>
            {
                let help = self
                    .real_culprit()
                    .unwrap_or("reals are for constants and chances; use decimals without `/`, or `round` the constant part".into());
                Err(node.site.error_with("a real cannot depend on a variable", help))
            }
            expr if expr.ty.is_ragged() && expr.is_constant() && !matches!(expr.term, Term::Constant(_)) => {
                self.folded(expr)
            }
            expr => Ok(expr),
        }
    }

    /// Refuses so many further nodes if they would be too many.
    pub(super) fn check_size(&self, more: usize, site: &Site) -> Result<()> {
        if self.depth > MOST_HEIGHT || self.nodes.saturating_add(more) > MOST_NODES {
            let limits = format!("{MOST_NODES} operators, or {MOST_HEIGHT} in a chain");
            return Err(site.error(format_args!(
                "with their defs written out, the expressions are over the limit of {limits}"
            )));
        }
        Ok(())
    }

    /// Names the entry of the last real constant that is no integer.
    fn real_culprit(&self) -> Option<String> {
        let mut name = self.last_real.clone()?;
        let (Type { scalar, .. }, mut value) = self.scope.constant(&name)?;
        let unit = Decimal::scale(scalar.places()) as f64;
        let has_fraction = |it: &Datum| it.scalars().iter().any(|it| (it.real() / unit).fract() != 0.0);
        while let Some(first) = value.elements().first() {
            let (at, part) =
                value.elements().iter().enumerate().find(|it| has_fraction(it.1)).unwrap_or((0, first));
            (name, value) = (format!("{name}[{at}]"), part);
        }
        let kind = self.scope.describe(&Type::of(scalar.clone()));
        Some(format!(
            "`{}` is {}, {kind}; give it an integer, or use `round`",
            excerpt(&name),
            self.scope.show(scalar, value)
        ))
    }

    /// Computes a constant expression, and remembers whether that drops a remainder.
    pub(super) fn literal_of(&self, expr: &mut Expr) -> Result<Expr> {
        let value = |expr: &Expr| Evaluator::new(&self.scope, &[], self.budget).value(expr);
        let (known, mut ty) = (value(expr)?, expr.ty.clone());
        if ty.is_ragged() {
            ty = ty.fitted_to(&known);
        }
        let divides = demand_exact(expr);
        let remainder = match divides.and_then(|divides| divides.then(|| value(expr)).transpose()) {
            Ok(_) => Remainder::Unknown,
            Err(limit) if limit.is_limit() => return Err(limit),
            Err(dropped) => Remainder::Dropped(dropped),
        };
        Ok(Expr { remainder, ..Expr::literal(ty, known, &expr.site) })
    }

    /// A constant expression as its value, whose lengths are known. A fault is left for when it runs.
    pub(super) fn folded(&self, mut expr: Expr) -> Result<Expr> {
        Ok(unless_faulty(self.literal_of(&mut expr))?.unwrap_or(expr))
    }

    fn check_syntax(&mut self, node: &Node) -> Result<Expr> {
        let (site, children) = (&node.site, &node.children[..]);
        let (ty, term) = match &node.syntax {
            Syntax::Number(number) => (Type::INT, Term::Constant(Datum::Int(*number))),
            &Syntax::Real(real, places) => match places.and_then(|places| Decimal::of_real(real, places)) {
                Some(Decimal { units, places }) => {
                    (Type::of(Scalar::Decimal(places)), Term::Constant(units.into()))
                }
                None => (Type::REAL, Term::Constant(Datum::Real((real + 0.0).to_bits()))),
            },
            Syntax::Bool(truth) => (Type::BOOL, Term::Constant((*truth).into())),
            Syntax::Name(name) => return self.name(name, node),
            Syntax::Quoted(text) => return self.quoted(text, node),
            Syntax::Binary("in") => self.membership(children)?,
            Syntax::Unary(sign) => self.unary(sign, node)?,
            Syntax::Binary(sign) => self.binary(sign, node)?,
            Syntax::If => self.conditional(children)?,
            Syntax::List => self.list(node)?,
            Syntax::Packed(array) => self.packed(array, site)?,
            Syntax::Reshape => self.reshaped(node)?,
            Syntax::Repeat => {
                let part = self.check(&children[0])?;
                let (ty, times) = self.repeated(part.ty.clone(), &children[1])?;
                (ty, Term::Array { parts: vec![part], times })
            }
            Syntax::Index => self.index(node)?,
            Syntax::Column(column) => self.cell(column, node)?,
            Syntax::Braces | Syntax::For(_) | Syntax::Filter => {
                return Err(site.error_with(
                    "`{…}` is a type, not a value",
                    "an array is `[a, b]`, and a set `set([a, b])`",
                ));
            }
            Syntax::Comprehension => self.comprehension(node)?,
            Syntax::Call(function) => return self.call(function, node),
            Syntax::Quantified(function) => return self.quantified(function, node),
        };
        Ok(Expr::new(ty, term, site))
    }

    /// In data, a string is a symbol or a date if it can be.
    fn quoted(&mut self, text: &str, node: &Node) -> Result<Expr> {
        if node.site.source.origin == Origin::Data {
            if self.scope.numbers.contains_key(text) {
                return self.name(text, node);
            } else if let Some(day) = dates::parse(text) {
                return Ok(Expr::literal(Type::DATE, day, &node.site));
            } else if self.scope.columns.is_empty() {
                let error =
                    Error::new(format_args!("\"{}\" is no symbol of a variable's type", excerpt(text)));
                let help =
                    "numbers and bools go without quotes, and labels that the rules do not use are left out";
                return Err(node.site.place(error.help(help).suggest(text, &self.scope.symbols)));
            }
        }
        Ok(Expr::literal(Type::of(Scalar::Text), self.scope.number_text(text), &node.site))
    }

    fn name(&mut self, name: &str, node: &Node) -> Result<Expr> {
        let site = &node.site;
        let varies = || {
            let help = "constants, types, start values, lengths of arrays, and a constraint's `each` and `when` may use only constants";
            site.error_with(format_args!("`{name}` is not a constant"), help)
        };
        if let Some(index) =
            (self.hidden_locals..self.locals.len()).rfind(|&index| self.locals[index].name == name)
        {
            let Binding { ty, dependence, value, .. } = &self.locals[index];
            if let Some(value) = value {
                return Ok(Expr { site: site.clone(), ..value.clone() });
            }
            if self.constant_from.is_some_and(|from| index < from) {
                *self.measures_varying.as_mut().ok_or_else(varies)? = true;
            }
            return Ok(Expr {
                dependence: *dependence,
                ..Expr::new(ty.clone(), Term::Local(self.locals.len() - 1 - index), site)
            });
        }
        if let Some((_, given)) = self.givens.iter().find(|it| it.0 == name) {
            let constant = self.scope.globals.get_mut(name).map(|it| it.is_used = true);
            match (constant, self.measures_varying) {
                (Some(()), Some(_)) => {}
                _ if self.reals_vary && self.constant_from.is_none() => {
                    return Ok(Expr { site: site.clone(), ..given.clone() });
                }
                (Some(()), None) => {
                    return Err(
                        site.error(format_args!("`{name}` changes in a fit, so only a chance may use it"))
                    );
                }
                (None, _) => {
                    return Err(site.error(format_args!(
                        "`{name}` is a column of the log, so only a chance may use it"
                    )));
                }
            }
        }
        let Some(global) = self.scope.globals.get_mut(name) else {
            return Err(self.unknown_name(
                name,
                site,
                self.locals[self.hidden_locals..]
                    .iter()
                    .rev()
                    .map(|local| &*local.name)
                    .chain(self.givens.iter().map(|it| &*it.0)),
            ));
        };
        global.is_used = true;
        if let Some(collection) = &global.collection {
            self.budget.tick(collection.len().min(MOST_ELEMENTS))?;
            return collection.array(site);
        }
        match (&global.meaning, global.role) {
            (_, Role::Def(index)) => self.expand(index, node),
            (None, Role::Variable) => Err(varies()),
            (Some((ty, term)), role) => {
                if role == Role::Variable && self.constant_from.is_some() {
                    *self.measures_varying.as_mut().ok_or_else(varies)? = true;
                }
                if role == Role::Constant && ty.scalar.has_fractions() {
                    self.last_real = Some(name.into());
                }
                Ok(Expr { remainder: global.remainder.clone(), ..Expr::new(ty.clone(), term.clone(), site) })
            }
            (None, _) => {
                let help = "a constant may use only the constants before it";
                Err(site.error_with(format_args!("`{name}` is used before it is defined"), help))
            }
        }
    }

    pub(super) fn unknown_name<'n>(
        &'n self,
        name: &str,
        site: &Site,
        locals: impl Iterator<Item = &'n str>,
    ) -> Error {
        if name == "_" {
            return site.error_with(
                "a value is missing",
                "`_`, or `null` in JSON, hides an entry of a clue, and nothing else",
            );
        }
        let known = locals.chain(self.scope.globals.keys().map(String::as_str));
        let truths = ["true", "false"].into_iter().filter(|truth| truth.eq_ignore_ascii_case(name));
        let lack = if self.has_data { ": neither the rules nor the data have it" } else { "" };
        site.place(
            Error::new(format_args!("unknown name `{}`{lack}", excerpt(name)))
                .suggest(name, known.chain(truths)),
        )
    }

    fn conditional(&mut self, nodes: &[Node]) -> Result<(Type, Term)> {
        let (condition, branches) =
            (self.expect(&nodes[0], &Type::BOOL)?, [self.check(&nodes[1])?, self.check(&nodes[2])?]);
        let ty = self.join_rows(&branches[0].ty, &branches, &nodes[2])?;
        let [then, otherwise] = branches.map(|it| self.widened(it, &ty.scalar));
        Ok((ty, Term::If(Box::new([condition, then?, otherwise?]))))
    }

    fn list(&mut self, node: &Node) -> Result<(Type, Term)> {
        let (mut element, mut parts) = (Type::NEVER, Vec::with_capacity(node.children.len()));
        for child in &node.children {
            parts.push(self.check(child)?);
            element = self.join_rows(&element, &parts[parts.len() - 1..], child)?;
        }
        if element.scalar.has_fractions() {
            parts =
                parts.into_iter().map(|part| self.widened(part, &element.scalar)).collect::<Result<_>>()?;
        }
        Ok((array_type(element, parts.len(), &node.site)?, Term::Array { parts, times: 1 }))
    }

    fn packed(&self, array: &PackedArray, site: &Site) -> Result<(Type, Term)> {
        self.budget
            .reserve(array.lengths.iter().fold(size_of::<Datum>(), |size, &it| size.saturating_mul(it)))?;
        let places = array.places();
        let element = places.map_or(array.scalar.clone(), |places| Type::of(Scalar::Decimal(places)));
        let ty = array.lengths.iter().try_rfold(element, |ty, &it| array_type(ty, it, site))?;
        Ok((ty, Term::Constant(array.unpacked(places, self.budget)?)))
    }

    /// An index set is given by its size, or by an array or a set of that size.
    fn reshaped(&mut self, node: &Node) -> Result<(Type, Term)> {
        let mut lengths = Vec::new();
        for set in &node.children[1..] {
            if let Syntax::Name(name) = &set.syntax
                && !self.scope.globals.contains_key(name)
            {
                return Err(set.site.error_with(
                    format_args!("the index set `{name}` is neither in the data file nor among the constants"),
                    format_args!("add a line such as `{name} = 1..n;` to the file, or give the spec a constant `{name}` with its size"),
                ));
            }
            let expr = self.check(set)?;
            let size = Evaluator::new(&self.scope, &[], self.budget).value(&expr)?;
            lengths.push(if expr.ty == Type::INT { size.int().max(0) as usize } else { size.length() });
        }
        let (flat, (_, element)) = self.array(&node.children[0], "an array")?;
        let values = Evaluator::new(&self.scope, &[], self.budget).value(&flat)?;
        if lengths.iter().fold(1, |cells: usize, &it| cells.saturating_mul(it)) != values.length() {
            let shape = Vec::from_iter(lengths.iter().map(usize::to_string)).join(" by ");
            return Err(node.site.error(format_args!(
                "the array has {} values, but its index sets are {shape}",
                values.length()
            )));
        }
        let ty = lengths.iter().try_rfold(element, |ty, &it| array_type(ty, it, &node.site))?;
        Ok((ty, Term::Constant(Datum::shaped(&lengths, &mut values.elements().iter().cloned()))))
    }

    /// The type that holds `known` and the last of the rows. It may be ragged if the rows are constant.
    fn join_rows(&self, known: &Type, rows: &[Expr], node: &Node) -> Result<Type> {
        let last = &rows[rows.len() - 1];
        let ragged =
            known.join(&last.ty).filter(|_| rows.iter().all(|row| row.dependence == Dependence::Nothing));
        ragged.map_or_else(|| self.join(known, last, node), Ok)
    }

    /// Checks an array, and gives its length and the type of its elements too.
    pub(crate) fn array(&mut self, node: &Node, wanted: &str) -> Result<(Expr, (usize, Type))> {
        let array = self.check(node)?;
        let elements = array.ty.elements().ok_or_else(|| self.mismatch(wanted, &array, node))?;
        Ok((array, elements))
    }

    /// Checks a range, an array or a set, and adds a parameter that runs over it.
    ///
    /// # Errors
    /// As for [`expect`](Self::expect).
    pub fn bind(&mut self, variable: &str, node: &Node) -> Result<Domain> {
        self.bind_along(variable, node).map(|it| it.0)
    }

    /// Also gives the axis of an array with an entry for each value.
    pub(super) fn bind_along(&mut self, variable: &str, node: &Node) -> Result<(Domain, Axis)> {
        let (domain, ty, axis) = self.domain(node)?;
        self.locals.push(Binding { name: variable.into(), ty, dependence: domain.dependence(), value: None });
        Ok((domain, axis))
    }

    /// Adds a parameter whose value is not known in advance. See [`Evaluator::with_locals`].
    pub fn bind_input(&mut self, name: &str, ty: Type) {
        self.locals.push(Binding { name: name.into(), ty, dependence: Dependence::Variables, value: None });
    }

    /// Removes the parameters that have been added, and returns their names and types.
    pub fn unbind(&mut self) -> Vec<(String, Type)> {
        self.locals.drain(..).map(|local| (local.name, local.ty)).collect()
    }

    /// Checks what can be assigned to: a variable, or an element of one.
    ///
    /// # Errors
    /// If it is something else, and as for [`expect`](Self::expect).
    pub fn place(&mut self, node: &Node) -> Result<Expr> {
        let mut root = node;
        while matches!(root.syntax, Syntax::Index) {
            root = &root.children[0];
        }
        let Syntax::Name(name) = &root.syntax else {
            return Err(root.start().error("expected a variable, or an element such as `peg[d]`"));
        };
        if self.locals.iter().any(|local| local.name == *name) {
            return Err(root
                .site
                .error(format_args!("`{name}` is a parameter here, and only a variable can be set")));
        }
        self.scope.variable(name).map_err(|error| root.site.place(error))?;
        let place = self.check(node)?;
        if !place.is_place() {
            return Err(node.start().error_with("a slice cannot be set", "set each of its elements"));
        }
        Ok(place)
    }
}

pub(super) fn array_type(element: Type, length: usize, site: &Site) -> Result<Type> {
    array_along(element, (Axis::Position, length), site)
}

pub(super) fn array_along(element: Type, (axis, length): (Axis, usize), site: &Site) -> Result<Type> {
    let ty = element.along(axis, length);
    if ty.lengths.len() > MOST_DIMENSIONS {
        return Err(site.error(format_args!("the array is over the nesting limit of {MOST_DIMENSIONS}")));
    }
    // Even `[[0; 0]; n]`, which holds nothing, takes time to print and to loop over.
    if ty
        .lengths
        .iter()
        .filter(|&&length| length != Type::RAGGED)
        .fold(1, |cells, &length| length.max(1).saturating_mul(cells))
        > MOST_ELEMENTS
    {
        return Err(site.error(format_args!("the array is over the limit of {MOST_ELEMENTS} elements")));
    }
    Ok(ty)
}

//! Checks the calls of built-in functions.

use super::check::{Checker, array_type};
use super::expr::{Dependence, Expr, Remainder, Term};
use super::remainder::demand_exact;
use super::scope::Role;
use super::ty::{Scalar, Type};
use crate::base::{Decimal, Error, Result};
use crate::lang::eval::datum::Datum;
use crate::lang::eval::density::Density;
use crate::lang::eval::functions::Function;
use crate::lang::eval::operators::{Arithmetic, Comparison};
use crate::lang::syntax::parser::{Node, Syntax};
use crate::lang::syntax::source::{Site, excerpt};

/// Each function, and the ways to call it.
pub(super) const FUNCTIONS: [(&str, &[&str]); 45] = [
    ("min", &["a, b", "array", "i in 0..n, value"]),
    ("max", &["a, b", "array", "i in 0..n, value"]),
    ("abs", &["a"]),
    ("len", &["array"]),
    ("all", &["i in 0..n, condition", "array"]),
    ("any", &["i in 0..n, condition", "array"]),
    ("count", &["i in 0..n, condition", "array"]),
    ("sum", &["i in 0..n, value", "array"]),
    ("flat", &["array", "a, b, …"]),
    ("int", &["condition"]),
    ("set", &["0..n", "array"]),
    ("insert", &["set, member"]),
    ("remove", &["set, member"]),
    ("subset", &["a, b"]),
    ("real", &["n"]),
    ("exp", &["x"]),
    ("ln", &["x"]),
    ("sqrt", &["x"]),
    ("floor", &["x"]),
    ("ceil", &["x"]),
    ("round", &["x"]),
    ("normal", &["x, mean, sd"]),
    ("poisson", &["k, mean"]),
    ("binomial", &["k, n, p"]),
    ("exponential", &["x, mean"]),
    ("gamma", &["x, shape, scale"]),
    ("lognormal", &["x, mean, sd"]),
    ("date", &["year, month, day"]),
    ("weekday", &["date"]),
    ("region_size", &["grid, row, column"]),
    ("distinct", &["array"]),
    ("table", &["array, rows"]),
    ("circuit", &["next"]),
    ("subcircuit", &["next"]),
    ("routes", &["goes, depot"]),
    ("pack", &["bin, size, load"]),
    ("no_overlap", &["x, y, width, height"]),
    ("inverse", &["a, b"]),
    ("disjunctive", &["start, length", "start, length, present", "start, length, present, setup"]),
    ("cumulative", &["start, length, need, capacity", "start, length, need, capacity, present"]),
    ("connected", &["grid", "on, edges"]),
    ("one_loop", &["used, edges"]),
    ("runs", &["line, lengths"]),
    ("lex_less", &["a, b"]),
    ("follows", &["machine, array"]),
];

impl Checker<'_> {
    pub(crate) fn call(&mut self, function: &str, node: &Node) -> Result<Expr> {
        if let Some(Role::Def(index)) = self.scope.globals.get(function).map(|global| global.role) {
            return self.expand(index, node);
        }
        let (site, nodes) = (&node.site, &node.children[..]);
        let (ty, term) = match (function, nodes) {
            ("min" | "max", [_, _]) => self.binary(function, node)?,
            ("all" | "any" | "count" | "sum" | "min" | "max", [array]) => {
                return self.aggregate(function, array, site);
            }
            ("abs", [operand]) => {
                self.number(operand).map(|(operand, ty)| (ty, Term::Abs(Box::new(operand))))?
            }
            ("len", [collection]) => return self.length(collection, site),
            ("flat", arrays @ [_, ..]) => self.flat(arrays, site)?,
            ("int", [condition]) => {
                let [one, zero] = [true, false].map(|truth| Expr::literal(Type::INT, truth, site));
                (Type::INT, Term::If(Box::new([self.expect(condition, &Type::BOOL)?, one, zero])))
            }
            ("set", [members]) => match self.domain(members)? {
                (domain, element, _) if element == Type::INT || element == Type::NEVER => {
                    (Type::SET, Term::SetOf(Box::new(domain)))
                }
                (domain, ..) => {
                    return Err(self.mismatch(
                        "a range or an array of integers",
                        &domain.parts()[0],
                        members,
                    ));
                }
            },
            ("insert", [_, _]) => {
                (Type::SET, Term::Apply(Function::Insert, self.arguments(nodes, [Type::SET, Type::INT])?))
            }
            ("remove", [_, _]) => {
                (Type::SET, Term::Apply(Function::Remove, self.arguments(nodes, [Type::SET, Type::INT])?))
            }
            ("subset", [part, whole]) => {
                let sets = Box::new([self.expect(part, &Type::SET)?, self.expect(whole, &Type::SET)?]);
                let rest = Expr::new(Type::SET, Term::Arithmetic(Arithmetic::Subtract, sets), site);
                (
                    Type::BOOL,
                    Term::Compare(
                        Comparison::Equal,
                        Box::new([rest, Expr::literal(Type::SET, Datum::set([]), site)]),
                    ),
                )
            }
            ("region_size", [grid, row, column]) => {
                let cells = self.check(grid)?.into_grid(grid)?;
                if cells.ty.is_ragged() || matches!(cells.ty.scalar, Scalar::Set | Scalar::Real) {
                    return Err(self.mismatch("a rectangle of integers, bools or symbols", &cells, grid));
                }
                (
                    Type::INT,
                    Term::Apply(
                        Function::RegionSize,
                        vec![cells, self.expect(row, &Type::INT)?, self.expect(column, &Type::INT)?],
                    ),
                )
            }
            ("real", [_]) => self.on_reals(Function::Real, nodes)?,
            ("exp", [_]) => self.on_reals(Function::Exp, nodes)?,
            ("ln", [_]) => self.on_reals(Function::Ln, nodes)?,
            ("sqrt", [_]) => self.on_reals(Function::Sqrt, nodes)?,
            ("floor", [number]) => return self.rounded(Function::Floor, number, site),
            ("ceil", [number]) => return self.rounded(Function::Ceil, number, site),
            ("round", [number]) => return self.rounded(Function::Round, number, site),
            ("normal", [_, _, _]) => self.on_reals(Function::Normal, nodes)?,

            ("date", [_, _, _]) => (
                Type::DATE,
                Term::Apply(Function::Date, self.arguments(nodes, std::iter::repeat(Type::INT))?),
            ),
            ("weekday", [date]) => return Ok(weekday(self.expect(date, &Type::DATE)?, site)),
            ("follows", [machine, array]) => (Type::BOOL, self.follows(machine, array)?),
            _ => match Density::named(function, nodes.len()) {
                Some(family) => self.on_reals(Function::Density(family), nodes)?,
                None => (Type::BOOL, self.predicate(function, node)?),
            },
        };
        Ok(Expr::new(ty, term, site))
    }

    pub(super) fn arguments(
        &mut self,
        nodes: &[Node],
        types: impl IntoIterator<Item = Type>,
    ) -> Result<Vec<Expr>> {
        nodes.iter().zip(types).map(|(node, ty)| self.expect(node, &ty)).collect()
    }

    fn on_reals(&mut self, function: Function, nodes: &[Node]) -> Result<(Type, Term)> {
        Ok((Type::REAL, Term::Apply(function, self.arguments(nodes, std::iter::repeat(Type::REAL))?)))
    }

    fn rounded(&mut self, function: Function, node: &Node, site: &Site) -> Result<Expr> {
        let (mut number, ty) = self.number(node)?;
        let arguments = match number.term {
            _ if function == Function::Floor && ty == Type::INT && !number.is_constant() => {
                return Ok(Expr { remainder: Remainder::Meant, ..number });
            }
            Term::Arithmetic(Arithmetic::Divide, operands) if ty == Type::INT => Vec::from(*operands),
            _ => {
                if function != Function::Floor {
                    demand_exact(&mut number)?;
                }
                if ty == Type::INT {
                    return Ok(Expr { remainder: Remainder::Meant, ..number });
                }
                let scale = Some(ty.scalar.places()).filter(|&places| places > 0).map(Decimal::scale);
                [number].into_iter().chain(scale.map(|scale| Expr::literal(Type::INT, scale, site))).collect()
            }
        };
        Ok(Expr::new(Type::INT, Term::Apply(function, arguments), site))
    }

    fn length(&mut self, node: &Node, site: &Site) -> Result<Expr> {
        let outer = self.measures_varying.replace(false);
        let collection = self.check(node)?;
        let is_out_of_reach = std::mem::replace(&mut self.measures_varying, outer) == Some(true);
        let length = if collection.ty == Type::SET {
            Some(Type::RAGGED)
        } else {
            collection.ty.elements().map(|it| it.0)
        };
        let length = length.ok_or_else(|| self.mismatch("an array or a set", &collection, node))?;
        // A constant has no state in which to compute such an array.
        if length != Type::RAGGED && (is_out_of_reach || cannot_fault(&collection)) {
            return Ok(Expr::literal(Type::INT, length as i64, site));
        } else if is_out_of_reach {
            return Err(node.start().error("this length is not a constant"));
        }
        let is_chosen = matches!(&collection.term, Term::Index(operands) if operands[1].dependence == Dependence::Variables);
        let varies = collection.ty == Type::SET || (length == Type::RAGGED && is_chosen);
        let dependence =
            collection.dependence.min(if varies { Dependence::Variables } else { Dependence::Lengths });
        Ok(Expr { dependence, ..Expr::new(Type::INT, Term::Length(Box::new(collection)), site) })
    }

    /// Checks an array of integers, bools or symbols, and gives the type of those too.
    pub(super) fn values(&mut self, node: &Node) -> Result<(Expr, Type)> {
        let (array, (_, element)) = self.array(node, "an array")?;
        if element.is_array() || matches!(element.scalar, Scalar::Real | Scalar::Set) {
            let error = self.mismatch("an array of integers, bools or symbols", &array, node);
            return Err(if element.is_array() {
                error.help("`flat(array)` gives all of its values in one row")
            } else {
                error
            });
        }
        Ok((array, element))
    }

    fn flat(&mut self, nodes: &[Node], site: &Site) -> Result<(Type, Term)> {
        let (mut scalar, mut length, mut arrays) = (Type::NEVER, 0, Vec::new());
        for node in nodes {
            let array = self.array(node, "an array")?.0;
            let mismatch = || {
                self.mismatch(
                    &format!("an array in which each is {}", self.scope.describe(&scalar)),
                    &array,
                    node,
                )
            };
            scalar = scalar.join(&Type::of(array.ty.scalar.clone())).ok_or_else(mismatch)?;
            length =
                if array.ty.is_ragged() { Type::RAGGED } else { array.ty.cells().saturating_add(length) };
            arrays.push(array);
        }
        let arrays = arrays.into_iter().map(|it| self.widened(it, &scalar.scalar)).collect::<Result<_>>()?;
        Ok((array_type(scalar, length, site)?, Term::Apply(Function::Flat, arrays)))
    }

    fn follows(&mut self, machine: &Node, array: &Node) -> Result<Term> {
        let names = self.automata.map(|automata| automata.names()).unwrap_or_default();
        let name = if let Syntax::Name(name) = &machine.syntax { &**name } else { "" };
        let Some((automata, index)) = self.automata.zip(names.iter().position(|known| *known == name)) else {
            let error = Error::new("expected the name of a machine")
                .help("declare it under `automata`, in a `constraints` spec");
            return Err(machine.start().place(error.suggest(name, names)));
        };
        let (array, element) = self.values(array)?;
        Ok(Term::Follows(automata.check(index, &element, self)?, Box::new(array)))
    }

    pub(super) fn misuse(&self, function: &str, site: &Site) -> Error {
        let Some((_, forms)) = FUNCTIONS.iter().find(|known| known.0 == function) else {
            if matches!(function, "alldifferent" | "all_different" | "all_distinct") {
                return site.error_with(format_args!("unknown function `{function}`"), "write `distinct(a)`");
            }
            let known = FUNCTIONS.iter().map(|known| known.0).chain(self.defs.iter().map(|def| &*def.name));
            return site.place(
                Error::new(format_args!("unknown function `{}`", excerpt(function))).suggest(function, known),
            );
        };
        let forms = Vec::from_iter(forms.iter().map(|form| format!("`{function}({form})`")));
        site.error_with(
            format_args!("`{function}` has the wrong arguments"),
            format_args!("write {}", forms.join(" or ")),
        )
    }
}

/// From 1 for Monday. Day 0 was a Thursday.
fn weekday(date: Expr, site: &Site) -> Expr {
    [(Arithmetic::Add, 3), (Arithmetic::Remainder, 7), (Arithmetic::Add, 1)].into_iter().fold(
        date,
        |left, (operator, number)| {
            Expr::new(
                Type::INT,
                Term::Arithmetic(operator, Box::new([left, Expr::literal(Type::INT, number, site)])),
                site,
            )
        },
    )
}

fn cannot_fault(expr: &Expr) -> bool {
    match &expr.term {
        Term::Constant(_) | Term::Variable(_) | Term::Local(_) => true,
        Term::Index(operands) => {
            let length = operands[0].ty.lengths.first().map_or(0, |&length| length as i64);
            matches!(&operands[1].term, Term::Constant(index) if (0..length).contains(&index.int()))
                && cannot_fault(&operands[0])
        }
        _ => false,
    }
}

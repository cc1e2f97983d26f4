//! Checks the operators, indexes and slices.

use std::sync::Arc;

use super::axis::Axis;
use super::check::Checker;
use super::expr::{Dependence, Domain, Expr, Term};
use super::ty::{Scalar, Type};
use crate::base::{Decimal, Result};
use crate::lang::eval::datum::Datum;
use crate::lang::eval::operators::{Arithmetic, Comparison};
use crate::lang::syntax::parser::{Node, Syntax, node};

impl Checker<'_> {
    pub(super) fn unary(&mut self, sign: &str, node: &Node) -> Result<(Type, Term)> {
        let operand = self.check(&node.children[0])?;
        if sign == "!" && operand.ty != Type::INT {
            return Ok((self.join(&Type::BOOL, &operand, &node.children[0])?, Term::Not(Box::new(operand))));
        }
        let ty = self.join(&Type::INT, &operand, &node.children[0])?;
        let (operator, left) = if sign == "!" { (Arithmetic::Xor, -1) } else { (Arithmetic::Subtract, 0) };
        let left = Expr::literal(Type::INT, Datum::Int(left), &node.site);
        Ok((ty, Term::Arithmetic(operator, Box::new([left, operand]))))
    }

    pub(crate) fn binary(&mut self, sign: &str, node: &Node) -> Result<(Type, Term)> {
        let (first, second) = (&node.children[0], &node.children[1]);
        if sign.starts_with("..") {
            let help =
                "a range can be a constant or a variable's type, follow `in`, or be what `each` runs over";
            return Err(node.site.error_with("a range is not a value", help));
        } else if ["&&", "||", "=>"].contains(&sign) {
            let (mut left, right) = (self.expect(first, &Type::BOOL)?, self.expect(second, &Type::BOOL)?);
            if sign == "=>" {
                left = Expr::new(Type::BOOL, Term::Not(Box::new(left)), &node.site);
            }
            return Ok((
                Type::BOOL,
                Term::Logic { decisive: sign != "&&", operands: Box::new([left, right]) },
            ));
        }
        let left = self.check(first)?;
        let is_bitwise = ["%", "&", "|", "^", "<<", ">>"].contains(&sign);
        let orders = ["<", "<=", ">", ">=", "min", "max"].contains(&sign);
        let ty = match sign {
            "==" | "!=" => left.ty.clone(),
            "&" | "|" | "^" if left.ty == Type::BOOL => Type::BOOL,
            "&" | "|" | "-" if left.ty == Type::SET => Type::SET,
            "+" | "-" if left.ty == Type::DATE => Type::DATE,
            _ if orders => self.ordered(&left, first)?,
            _ if is_bitwise && left.ty.scalar.has_fractions() => {
                return Err(self.mismatch("an integer", &left, first));
            }
            _ => self.join(&Type::INT, &left, first)?,
        };
        let right = if is_bitwise { self.expect(second, &ty)? } else { self.check(second)? };
        let (ty, operands) = match (sign, &ty.scalar, &right.ty.scalar) {
            ("-", Scalar::Date, Scalar::Date) => (Type::INT, [left, self.fitted(right, &ty, second)?]),
            ("+" | "-", Scalar::Date, _) => (ty, [left, self.fitted(right, &Type::INT, second)?]),
            ("+", Scalar::Int, Scalar::Date) => {
                (Type::DATE, [left, self.fitted(right, &Type::DATE, second)?])
            }
            _ => self.mixed(sign, [left, right], second)?,
        };
        let varies = operands.iter().any(|it| it.dependence == Dependence::Variables);
        let operands = Box::new(operands);
        Ok(match Comparison::named(sign) {
            // The caller refuses it as any real that varies.
            _ if ty.scalar == Scalar::Real && varies && !self.reals_vary => {
                (ty, Term::Arithmetic(Arithmetic::Subtract, operands))
            }
            None => (ty, Term::Arithmetic(Arithmetic::named(sign).unwrap_or(Arithmetic::Subtract), operands)),
            Some((comparison, false)) => (Type::BOOL, Term::Compare(comparison, operands)),
            Some((comparison, true)) => {
                let opposite = Expr::new(Type::BOOL, Term::Compare(comparison, operands), &node.site);
                (Type::BOOL, Term::Not(Box::new(opposite)))
            }
        })
    }

    /// The type of something that has an order: a number, a date or a row.
    pub(super) fn ordered(&self, expr: &Expr, node: &Node) -> Result<Type> {
        match expr.ty.scalar {
            Scalar::Date | Scalar::Row(_) if !expr.ty.is_array() => Ok(expr.ty.clone()),
            _ => self.join(&Type::INT, expr, node),
        }
    }

    /// The type in which an operator works, and its operands as that holds them.
    fn mixed(&self, sign: &str, [left, right]: [Expr; 2], second: &Node) -> Result<(Type, [Expr; 2])> {
        let left = self.resolved(left, &right.ty.scalar)?;
        let right = self.resolved(right, &left.ty.scalar)?;
        let is_number = left.ty == Type::NEVER && !["==", "!="].contains(&sign);
        let ty = self.join(&if is_number { Type::INT } else { left.ty.clone() }, &right, second)?;
        let places = left.ty.scalar.places() + right.ty.scalar.places();
        let ty = match (sign, &ty.scalar) {
            ("*", Scalar::Decimal(_)) if places <= Decimal::MOST_PLACES => {
                return Ok((Type::of(Scalar::Decimal(places)), [left, right]));
            }
            ("*" | "/", Scalar::Decimal(_)) => Type::REAL,
            _ => ty,
        };
        let operands = [self.widened(left, &ty.scalar)?, self.widened(right, &ty.scalar)?];
        Ok((ty, operands))
    }

    pub(super) fn membership(&mut self, nodes: &[Node]) -> Result<(Type, Term)> {
        let (value, (domain, element, _)) = (self.check(&nodes[0])?, self.domain(&nodes[1])?);
        let value = self.resolved(value, &element.scalar)?;
        let (domain, element) = match domain {
            Domain::Elements(array) if array.ty.is_array() => {
                let array = self.resolved(array, &value.ty.scalar)?;
                let element = Type { scalar: array.ty.scalar.clone(), ..element };
                (Domain::Elements(array), element)
            }
            other => (other, element),
        };
        let both = self.join(&element, &value, &nodes[0])?.scalar;
        let is_varying_real =
            both == Scalar::Real && value.dependence == Dependence::Variables && !self.reals_vary;
        if is_varying_real || both.has_fractions() && element.scalar == Scalar::Int {
            return Err(self.mismatch(&self.scope.describe(&element), &value, &nodes[0]));
        }
        let domain = if let Domain::Elements(array) = domain {
            Domain::Elements(self.widened(array, &both)?)
        } else {
            domain
        };
        Ok((Type::BOOL, Term::Member(Box::new(self.widened(value, &both)?), Box::new(domain))))
    }

    pub(super) fn index(&mut self, indexed: &Node) -> Result<(Type, Term)> {
        let (array, index) = (&indexed.children[0], &indexed.children[1]);
        self.scope.note_index(array, index);
        if matches!(index.syntax, Syntax::Binary(".." | "..=")) {
            return self.slice(array, index);
        }
        let (array, (_, element)) = self.array(array, "an array")?;
        let position = self.check(index)?;
        let position = self.position(position, array.ty.axes.first().unwrap_or(&Axis::Position), index)?;
        Ok((element, Term::Index(Box::new([array, position]))))
    }

    /// Where an index lies on an axis.
    pub(super) fn position(&self, index: Expr, axis: &Axis, node: &Node) -> Result<Expr> {
        let site = node.start();
        let (index, offset) = match axis {
            Axis::Position => return self.fitted(index, &Type::INT, node),
            Axis::Rows(table) => return self.fitted(index, &Type::of(Scalar::Row(table.clone())), node),
            Axis::Dates(first) => (self.fitted(index, &Type::DATE, node)?, *first),
            Axis::Symbols(symbols) => {
                let ty = Type::of(Scalar::Symbol(Arc::new(symbols.iter().map(|it| it.0).collect())));
                // A symbol that the axis lacks gets a negative position, which tells the symbol.
                let mut positions =
                    Vec::from_iter((0..self.scope.symbols.len() as i64).map(|number| Datum::Int(!number)));
                (0..).zip(&**symbols).for_each(|(at, it)| positions[it.0 as usize] = Datum::Int(at));
                let positions =
                    Expr::literal(Type::INT.array(positions.len()), Datum::from_iter(positions), site);
                return Ok(Expr::new(
                    Type::INT,
                    Term::Index(Box::new([positions, self.fitted(index, &ty, node)?])),
                    site,
                ));
            }
        };
        let operands = Box::new([index, Expr::literal(Type::INT, offset, site)]);
        Ok(Expr::new(Type::INT, Term::Arithmetic(Arithmetic::Subtract, operands), site))
    }

    /// `a[i..j]` is `[a[k] for k in i..j]`, counted from 0.
    fn slice(&mut self, array: &Node, range: &Node) -> Result<(Type, Term)> {
        // No spec can write this name.
        let (site, name) = (|| range.start().clone(), || String::from(" "));
        let element = node(
            site(),
            Syntax::Index,
            vec![array.clone(), node(site(), Syntax::Name(name()), Vec::new())?],
        )?;
        let clause = node(site(), Syntax::For(name()), vec![range.clone()])?;
        let (mut ty, term) =
            self.comprehension(&node(site(), Syntax::Comprehension, vec![element, clause])?)?;
        ty.axes[0] = Axis::Position;
        Ok((ty, term))
    }
}

//! What a solution costs, and which wishes it breaks, by evaluating the expressions themselves.

use engine::lang::{Datum, Evaluator, Expr};
use engine::{Budget, Decimal, Error, Result};

use super::checked::Checked;

pub struct Bill {
    /// For each priority, with the prices.
    pub totals: Vec<i128>,
    pub broken: Vec<BrokenWish>,
}

pub struct BrokenWish {
    name: String,
    price: Decimal,
    /// The index of its cost.
    priority: usize,
}

/// An expression's value, or `None` where it faults.
pub fn value(
    checked: &Checked,
    state: &[Datum],
    (expr, parameters): (&Expr, &[Datum]),
    budget: &Budget,
) -> Result<Option<i64>> {
    match Evaluator::new(&checked.scope, state, budget).with_locals(parameters.to_vec()).value(expr) {
        Err(error) if error.is_limit() => Err(error),
        value => Ok(value.ok().map(|it| it.int())),
    }
}

impl Bill {
    pub fn of(checked: &Checked, state: &[Datum], budget: &Budget) -> Result<Self> {
        let amount = |expr, parameters: &[Datum]| {
            value(checked, state, (expr, parameters), budget)?
                .ok_or_else(|| Error::new("the cost has no value"))
        };
        let totals = checked.costs.iter().map(|cost| amount(cost, &[]).map(i128::from));
        let mut bill = Self { totals: totals.collect::<Result<_>>()?, broken: Vec::new() };
        checked.each_wish(budget, |wish, (price, priority), parameters| {
            if value(checked, state, (&wish.holds, parameters), budget)? != Some(1) {
                let price = Decimal { units: amount(price, parameters)?, places: price.ty.scalar.places() };
                bill.totals[priority] += i128::from(price.units);
                bill.broken.push(BrokenWish { name: checked.name(wish, parameters), price, priority });
            }
            Ok(())
        })?;
        Ok(bill)
    }

    /// The broken wishes under a heading, the dearest first.
    pub fn wishes_in_words(mut self) -> String {
        self.broken.sort_by_key(|it| (it.priority, std::cmp::Reverse(it.price.units.unsigned_abs())));
        let width = self.broken.iter().map(|it| it.price.to_string().len()).max().unwrap_or(0);
        let line = |it: &BrokenWish| {
            let priority = if self.totals.len() > 1 {
                format!(", at priority {}", it.priority + 1)
            } else {
                String::new()
            };
            format!("\n  {:>width$}  {}{priority}", it.price.to_string(), engine::printable(&it.name))
        };
        let heading = match self.broken.len() {
            0 => "it breaks no wish".into(),
            1 => "it breaks 1 wish, at this price:".into(),
            count => format!("it breaks {count} wishes, at these prices:"),
        };
        self.broken.iter().map(line).fold(heading, |text: String, line| text + &line)
    }
}
